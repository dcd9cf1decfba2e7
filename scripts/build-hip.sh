#!/usr/bin/env bash
# Compiles and links the HIP build without an AMD GPU or ROCm.
# Usage: build-hip.sh ['gfx90a;gfx942' [TARGET]]
set -euo pipefail
source "$(dirname "$0")/common.sh"

require_packages "${hip_packages[@]}"
rocm=$("$root/scripts/hip-prefix.sh")
folder=$root/build-hip
# Host code and rocThrust's kernels go unoptimised, which saves many minutes.
build "$folder" "gpubench host_tests amd_smi_tests ${2:-}" -DGPUBENCH_BACKEND=HIP \
  -DGPUBENCH_WERROR=ON -DGPUBENCH_TESTS=ON -DCMAKE_BUILD_TYPE=None -DGPUBENCH_PRIMITIVES_FLAGS=-O0 \
  -DCMAKE_HIP_COMPILER=clang++-19 -DCMAKE_HIP_COMPILER_ROCM_ROOT="$rocm" \
  -DCMAKE_HIP_ARCHITECTURES="${1:-gfx942}" \
  -DCMAKE_HIP_FLAGS="-O3 -Xarch_host -O0 --rocm-path=$rocm --rocm-device-lib-path=$rocm/lib/amdgcn/bitcode -L$rocm/lib -Wno-unused-command-line-argument"
