#!/usr/bin/env bash
# Runs the tests of the kernels on the CPU, through their HIP branches; see docs/amd.md.
# Usage: test-emulated.sh [GTEST_FILTER]. Without a filter, all but tests/emulator/slow_tests.txt.
set -euo pipefail
source "$(dirname "$0")/common.sh"

require_packages cmake ninja-build "${emulator_packages[@]}"
folder=$root/build-emulated
cmake -S "$root/tests/emulator" -B "$folder" -G Ninja -DCMAKE_CXX_COMPILER=clang++-19 >&2
cmake --build "$folder" --parallel "$(nproc)" >&2

# The emulator has no graphs.
filter=${1:--*.GraphsReplay:$(paste --serial --delimiters : "$root/tests/emulator/slow_tests.txt")}

# run WIDTH REVERSED RESIDENT_BLOCKS SHARED_KIB. A kernel that waits for ever is ended by its CPU time.
run() (
  echo "$1 lanes, reversed: $2, resident blocks: $3, shared memory: $4 KiB"
  ulimit -t 600
  EMULATOR_REVERSED=$2 EMULATOR_RESIDENT_BLOCKS=$3 EMULATOR_SHARED_KIB=$4 \
    "$folder/emulated_$1" --gtest_brief=1 --gtest_filter="$filter"
)

# Any two of the first three settings meet in all four ways. The largest tiles need much shared
# memory and few multiprocessors.
run 64 0 6 160
run 64 1 200 64
run 32 0 200 64
run 32 1 6 160
