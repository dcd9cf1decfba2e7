#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. Those that need a GPU skip without one.
# Arguments go to cmake. GPUBENCH_BUILD names another build folder.
set -euo pipefail
source "$(dirname "$0")/common.sh"

folder=${GPUBENCH_BUILD:-$root/build}
require_packages "${test_packages[@]}"
build "$folder" all -DGPUBENCH_TESTS=ON -DGPUBENCH_SUITES= "$@"
run_tests "$folder"
