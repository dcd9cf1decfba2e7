#!/usr/bin/env bash
# Packs a finished build, and builds outside projects on the package and on a git URL.
# GPUBENCH_BUILD names another build folder.
set -euo pipefail
source "$(dirname "$0")/common.sh"

require_packages "${packing_packages[@]}"
"$python" -m pytest --quiet "$root/tests/package" "$@"
