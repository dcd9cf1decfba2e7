# shellcheck shell=bash
# Sourced by gate.sh and nightly.sh: makes build/gpubench a program that can run bench.py.

mkdir -p build
if [[ -n ${GPUBENCH_PACKAGE:-} ]]; then
  python3 -m venv --system-site-packages build/venv
  build/venv/bin/pip install --quiet --force-reinstall "$GPUBENCH_PACKAGE" >&2
  build/venv/bin/pip install --quiet --requirement requirements.txt >&2
  ln -sf venv/bin/gpubench build/gpubench
elif program=$(command -v gpubench); then
  ln -sf "$program" build/gpubench
else
  echo "gpubench is not on PATH; set GPUBENCH_PACKAGE to the path or URL of its wheel." >&2
  exit 3
fi
