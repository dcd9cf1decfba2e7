# shellcheck shell=bash
# Sourced by gate.sh and nightly.sh: builds this project as build/gpubench.

build() {
  cmake -S "$1" -B "$1/build" "${@:2}" >&2
  cmake --build "$1/build" --parallel "$(nproc)" >&2
}

if [[ -n ${GPUBENCH_PACKAGE:-} ]]; then
  mkdir -p build/package
  archive=$GPUBENCH_PACKAGE
  if [[ $archive == *://* ]]; then
    archive=build/package.tar.gz
    curl --fail --silent --show-error --location --output "$archive" "$GPUBENCH_PACKAGE"
  fi
  tar -xf "$archive" --strip-components=1 -C build/package
  build . "-Dgpubench_DIR=$PWD/build/package/lib/cmake/gpubench"
else
  build .
fi
