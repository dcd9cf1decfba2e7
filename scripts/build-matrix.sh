#!/usr/bin/env bash
# Compiles for the architectures that CI has no time for.
set -euo pipefail
source "$(dirname "$0")/common.sh"

build "$root/build-matrix" gpubench -DGPUBENCH_BACKEND=CUDA -DGPUBENCH_WERROR=ON \
  -DCMAKE_CUDA_ARCHITECTURES="75;80;89;100;120"
"$root/scripts/build-hip.sh" "gfx90a;gfx1100"
