# shellcheck shell=bash
# Sourced by the other scripts: installing packages, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export CCACHE_BASEDIR=$root # so that a build of a copy of this tree finds its objects in the cache

build_packages=(cmake ninja-build g++ git libboost-dev libcli11-dev libcurl4-openssl-dev
  libfmt-dev libisal-dev libyaml-cpp-dev make nlohmann-json3-dev)
# shellcheck disable=SC2034 # for the scripts that source this
{
  test_packages=(curl libgmock-dev libgtest-dev libopenmpi-dev openmpi-bin openssl procps python3-crc32c
    python3-jsonschema python3-numpy python3-protobuf python3-pytest python3-pytest-xdist python3-yaml)
  emulator_packages=(clang-19 libboost-context-dev libclang-rt-19-dev libgtest-dev)
  packing_packages=(curl dpkg-dev file python3-pytest python3-yaml)
  hip_packages=(clang-19 clang-tools-19 libclang-rt-19-dev libgmock-dev libgtest-dev lld-19 llvm-19)
  lint_packages=(clang-format-22 clang-tidy-22 python3-dev python3-venv shellcheck)
  wheel_packages=(python3-dev python3-jsonschema python3-numpy python3-pytest python3-venv python3-yaml)
}

# Installs those of the named Debian or Ubuntu packages that are missing, saying which first.
require_packages() {
  if [[ -n ${CONDA_PREFIX:-} ]]; then
    echo "In a conda environment nothing is installed; environment.yml lists what a build needs." >&2
    return
  fi
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. Needed, by Debian's names: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then
    return
  fi
  echo "Installing: ${missing[*]}" >&2
  if ((EUID != 0)); then
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get -qq update >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "${missing[@]}" >&2
}

# Debian's Python packages belong to its own interpreter, which may not be the first on PATH.
python=${PYTHON:-${CONDA_PREFIX:-/usr}/bin/python3}

python_linters=${XDG_CACHE_HOME:-$HOME/.cache}/gpubench/lint
require_python_linters() {
  python3 -m venv "$python_linters"
  "$python_linters/bin/pip" install --quiet --disable-pip-version-check mypy==2.5.0 ruff==0.17.8 \
    nanobind==3.1.0
}

# require_conda_package NAME=VERSION installs conda-forge's package in $conda_packages/NAME.
conda_packages=${XDG_CACHE_HOME:-$HOME/.cache}/gpubench/conda
require_conda_package() {
  local prefix=$conda_packages/${1%%=*}
  if [[ ! -e $prefix/.$1 ]]; then
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$1" >&2
    touch "$prefix/.$1"
  fi
}

# build FOLDER 'TARGET...' [CMAKE_OPTION...]. Prints to standard error alone.
build() {
  local folder=$1 targets
  read -ra targets <<<"$2"
  shift 2
  require_packages "${build_packages[@]}"
  if (($# > 0)) || [[ ! -e $folder/build.ninja ]]; then
    CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$folder" "$@" >&2
  fi
  cmake --build "$folder" --target "${targets[@]}" --parallel "$(nproc)" >&2
}

# The tests of a finished build.
run_tests() {
  local folder=$1 program
  for program in "$folder"/tests/*_tests; do
    "$program" --gtest_brief=1
  done
  GPUBENCH_BUILD=$folder "$python" -m pytest --quiet "$root/tests/cli"
}
