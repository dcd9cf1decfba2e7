#!/usr/bin/env bash
# Formatters, linters and the type checker. Needs the CUDA build that test.sh makes.
# With file names, only clang-tidy runs, and only on those.
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$root"

require_packages "${lint_packages[@]}"
require_python_linters

files() {
  git ls-files --cached --others --exclude-standard "$@"
}

if (($# == 0)); then
  files '*.cpp' '*.hpp' '*.h' '*.cu' '*.cuh' | xargs clang-format-22 --dry-run --Werror
  files '*.sh' '*.bash' .ci/run | xargs shellcheck --external-sources --source-path=scripts
  "$python_linters/bin/ruff" format --check --quiet
  "$python_linters/bin/ruff" check --quiet
  "$python_linters/bin/mypy" examples/python python/gpubench scripts
  # Files that the build compiles together share the cost of their headers here too. The analyzer
  # looks into included sources only if the name begins with UnifiedSource.
  rm -rf build/lint && mkdir build/lint
  alone=()
  for file in $(files '*.cpp' '*.cu'); do
    IFS=/ read -r top part _ <<<"$file"
    case $file in
      tests/amd_smi/* | tests/cupti/* | tests/nvml/*) alone+=("$file") && continue ;;
      tests/emulator/*) group=emulator ;;
      tests/*_test.*) group=tests ;;
      src/* | suites/* | python/* | kernels/*.cu) group=$top-$part ;;
      *) alone+=("$file") && continue ;;
    esac
    echo "#include \"$file\" // NOLINT" >>"build/lint/UnifiedSource-$group.${file##*.}"
  done
  set -- build/lint/* "${alone[@]}"
fi

# nvcc's command lines mean nothing to clang, so the flags are given here.
nvcc=$(sed -n 's/^GPUBENCH_NVCC:FILEPATH=//p' build/CMakeCache.txt)
cuda=$(dirname "$(dirname "$(realpath "$nvcc")")")
rocm=$(scripts/hip-prefix.sh)
nanobind=$("$python_linters/bin/python" -m nanobind --include_dir)
python_headers=$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')
tidy() {
  local flags=(-std=c++20 -DGPUBENCH_CUDA -I"$root" -I"$root/include" -isystem build/src/generated
    -isystem build/include -isystem "$cuda/include" -isystem "$cuda/include/cccl"
    -isystem "$cuda/extras/CUPTI/include" -isystem "$nanobind" -isystem "$python_headers"
    -idirafter "$rocm/include" -D__HIP_PLATFORM_AMD__)
  if [[ $1 == tests/samples/* ]]; then
    flags+=(-DFACTOR=2) # as the sample's CMakeLists.txt does
  fi
  if [[ $1 == *tests/emulator/* || $1 == *-emulator.* ]]; then
    flags=(-std=c++20 -x c++ -DGPUBENCH_HIP -DEXPECTED_WARP_SIZE=32 -I"$root" -I"$root/include"
      -isystem tests/emulator/include)
  elif [[ $1 == *.cu ]]; then
    flags+=(-x cuda --cuda-path="$cuda" --cuda-host-only --cuda-gpu-arch=sm_90 -nocudalib
      -Wno-unknown-cuda-version)
  fi
  clang-tidy-22 --quiet --experimental-custom-checks "$1" -- "${flags[@]}"
}
export -f tidy
export root cuda rocm nanobind python_headers
# shellcheck disable=SC2016 # the inner shell expands it
printf '%s\n' "$@" | xargs -P "$(nproc)" -n 1 bash -c 'tidy "$1"' tidy
