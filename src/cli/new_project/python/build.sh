# shellcheck shell=bash
# Sourced by gate.sh and nightly.sh: makes build/gpubench a program that can run bench.py.

mkdir -p build
if [[ -n ${GPUBENCH_PACKAGE:-} ]]; then
  # It sees the runner's frameworks, even if those are in a virtual environment themselves.
  python3 -m venv build/venv
  packages=(build/venv/lib/python3*/site-packages)
  python3 - >"${packages[0]}/runner.pth" <<'END'
import sys
for folder in sys.path:
    if folder.endswith("-packages"):
        print(f"import site; site.addsitedir({folder!r})")
END
  build/venv/bin/pip install --quiet --ignore-installed "$GPUBENCH_PACKAGE" >&2
  build/venv/bin/pip install --quiet --requirement requirements.txt >&2
  ln -sf venv/bin/gpubench build/gpubench
elif program=$(command -v gpubench); then
  ln -sf "$program" build/gpubench
else
  echo "gpubench is not on PATH; set GPUBENCH_PACKAGE to the path or URL of its wheel." >&2
  exit 3
fi
