#!/usr/bin/env bash
# Compiles and links the HIP build without an AMD GPU or ROCm.
# Usage: build-hip.sh ['gfx90a;gfx942' [TARGET]]
# ROCM_HEADERS=7 takes ROCm 7's headers, and a compiler that knows gfx950, into build-hip7.
set -euo pipefail
source "$(dirname "$0")/common.sh"

require_packages "${hip_packages[@]}"
rocm=$("$root/scripts/hip-prefix.sh" "${ROCM_HEADERS:-6}")
folder=$root/build-hip
compiler=clang++-19
if [[ ${ROCM_HEADERS:-6} == 7 ]]; then
  require_packages clang-22 clang-tools-22 libclang-rt-22-dev lld-22
  folder+=7
  compiler=clang++-22
fi
# Host code and rocThrust's kernels go unoptimised, which saves many minutes.
build "$folder" "gpubench host_tests amd_smi_tests ${2:-}" -DGPUBENCH_BACKEND=HIP \
  -DGPUBENCH_WERROR=ON -DGPUBENCH_TESTS=ON -DCMAKE_BUILD_TYPE=None -DGPUBENCH_PRIMITIVES_FLAGS=-O0 \
  -DCMAKE_HIP_COMPILER="$compiler" -DCMAKE_HIP_COMPILER_ROCM_ROOT="$rocm" \
  -DCMAKE_HIP_ARCHITECTURES="${1:-gfx942}" \
  -DCMAKE_HIP_FLAGS="-O3 -Xarch_host -O0 --rocm-path=$rocm --rocm-device-lib-path=$rocm/lib/amdgcn/bitcode -L$rocm/lib -Wno-unused-command-line-argument"
