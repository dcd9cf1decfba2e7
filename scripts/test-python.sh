#!/usr/bin/env bash
# Builds the wheel, installs it in a fresh virtual environment, and tests it outside the checkout.
# Usage: test-python.sh [SOURCE], a folder or a git URL as pip takes it; by default this checkout.
# The environment sees the system's packages. Tests that need others, or a GPU, skip.
set -euo pipefail
source "$(dirname "$0")/common.sh"

require_packages "${build_packages[@]}" "${wheel_packages[@]}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$python" -m venv --system-site-packages "$work/venv"

# With test.sh's compiler, flags and relative paths, so that ccache has all but the binding.
source=${1:-$root}
[[ -d $source ]] && base=$(realpath "$source") || base=$work
CCACHE_BASEDIR=$base TMPDIR=$work CXX=${CXX:-c++} "$work/venv/bin/pip" wheel --quiet --no-deps \
  --disable-pip-version-check --wheel-dir "$work" --config-settings build-dir=build-wheel \
  --config-settings cmake.define.GPUBENCH_WERROR=ON "$source"

wheel=$(echo "$work"/*.whl)
"$work/venv/bin/pip" install --quiet --disable-pip-version-check --no-index "$wheel"
cd "$work"
GPUBENCH_WHEEL=$wheel venv/bin/python -m pytest --quiet "$root/tests/python"
