#!/usr/bin/env bash
# Assembles just enough of ROCm to compile and link the HIP build on Debian 12, and prints the
# folder. It mixes versions, so it is a compile check only: on AMD hardware, use a real ROCm.
# Needs micromamba. Usage: hip-prefix.sh [6|7], the version of the headers.
set -euo pipefail

# conda-forge has the runtime but not its headers; Debian's later suites have the headers.
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/gpubench/rocm
suite=forky
if [[ ${1:-6} == 7 ]]; then
  prefix+=7
  suite=experimental
fi

unpack_headers() (
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cd "$work"
  mkdir -p lists/partial
  # shellcheck disable=SC2016 # apt expands the field itself
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sort -u)
  for name in forky $suite; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${mirror%%$'\n'*} $name main"
  done | uniq >sources.list
  apt=(apt-get -qq -o "Dir::Etc::sourcelist=$work/sources.list" -o Dir::Etc::sourceparts=-
    -o "Dir::State::lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  "${apt[@]}" download lib{amdhip64,rocprim,rocthrust,hipcub}-dev/"$suite" libamd-smi-dev/forky
  for package in ./*.deb; do
    dpkg -x "$package" unpacked
  done
  cp -r unpacked/usr/include unpacked/usr/share "$prefix"/
)

if [[ ! -e $prefix/.complete ]]; then
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
    hip-runtime-amd=6.3.3 rocm-device-libs=6.4.3 >&2
  unpack_headers >&2
  touch "$prefix/.complete"
fi
echo "$prefix"
