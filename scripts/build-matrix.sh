#!/usr/bin/env bash
# Compiles for the architectures, and with the CUDA version, that CI has no time for.
# Needs micromamba.
set -euo pipefail
source "$(dirname "$0")/common.sh"

build "$root/build-matrix" gpubench -DGPUBENCH_BACKEND=CUDA -DGPUBENCH_WERROR=ON \
  -DCMAKE_CUDA_ARCHITECTURES="100;120"

# Compiled together, a file can lean on another's includes.
build "$root/build-separate" all -DGPUBENCH_BACKEND=CUDA -DGPUBENCH_WERROR=ON -DGPUBENCH_UNITY=OFF

# A newer card runs this one from its PTX, and so takes the paths of a card without clusters.
cuda12=${XDG_CACHE_HOME:-$HOME/.cache}/gpubench/cuda12
if [[ ! -d $cuda12 ]]; then
  micromamba create --yes --quiet --prefix "$cuda12" --file "$root/environment.yml"
fi
micromamba run --prefix "$cuda12" cmake -S "$root" -B "$root/build-cuda12" -G Ninja \
  -DGPUBENCH_BACKEND=CUDA -DCMAKE_CUDA_ARCHITECTURES=80
micromamba run --prefix "$cuda12" cmake --build "$root/build-cuda12" --parallel "$(nproc)"

ROCM_HEADERS=7 "$root/scripts/build-hip.sh" gfx950
"$root/scripts/build-hip.sh" "gfx90a;gfx1201" all
"$root/scripts/test-hip.sh"
