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
  files '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs clang-format-22 --dry-run --Werror
  files '*.sh' '*.bash' .ci/run | xargs shellcheck --external-sources --source-path=scripts
  "$python_linters/bin/ruff" format --check --quiet
  "$python_linters/bin/ruff" check --quiet
  "$python_linters/bin/mypy" scripts
  # As in the build, a folder's C++ files share the cost of their headers. The analyzer looks into
  # included sources under this name alone.
  rm -rf build/lint && mkdir build/lint
  for file in $(files 'src/*.cpp' 'suites/*.cpp'); do
    folder=${file%/*}
    echo "#include \"$file\" // NOLINT" >>"build/lint/UnifiedSource-${folder//\//-}.cpp"
  done
  mapfile -t sources < <(files '*.cu' '*.cpp' ':!src/*.cpp' ':!suites/*.cpp')
  set -- build/lint/* "${sources[@]}"
fi

# nvcc's command lines mean nothing to clang, so the flags are given here.
nvcc=$(sed -n 's/^GPUBENCH_NVCC:FILEPATH=//p' build/CMakeCache.txt)
cuda=$(dirname "$(dirname "$(realpath "$nvcc")")")
rocm=$(scripts/hip-prefix.sh)
tidy() {
  local flags=(-std=c++20 -DGPUBENCH_CUDA -I"$root" -I"$root/include" -isystem build/src/generated
    -isystem build/include -isystem "$cuda/include" -isystem "$cuda/include/cccl"
    -isystem "$cuda/extras/CUPTI/include" -idirafter "$rocm/include")
  if [[ $1 == *.cu ]]; then
    flags+=(-x cuda --cuda-path="$cuda" --cuda-host-only --cuda-gpu-arch=sm_90 -nocudalib
      -Wno-unknown-cuda-version)
  fi
  clang-tidy-22 --quiet "$1" -- "${flags[@]}"
}
export -f tidy
export root cuda rocm
# shellcheck disable=SC2016 # the inner shell expands it
printf '%s\n' "$@" | xargs -P "$(nproc)" -n 1 bash -c 'tidy "$1"' tidy
