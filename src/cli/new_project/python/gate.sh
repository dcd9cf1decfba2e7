#!/usr/bin/env bash
# bash gate.sh TARGET [FORMAT FILE]
# Times this project and the commit at which it left the branch TARGET, in turns. Exits 1 if a case
# is wrong, or slower than accepted.txt allows, and 2 or 3 if it cannot tell. The verdicts also go
# to FILE, as markdown or junit.
#   GPUBENCH_DEVICE   what to time on: gpu by default, so that a machine that has lost its GPU fails
#   GPUBENCH_PACKAGE  the path or URL of gpubench's wheel, where gpubench is not installed
set -eEuo pipefail
trap 'exit 2' ERR # so that a failed build cannot pass for a slow case
cd "$(dirname "$0")"

base=$(git merge-base HEAD "${1:?name the branch to compare with, such as main}")
run=(build/gpubench run bench.py --device "${GPUBENCH_DEVICE:-gpu}" --json build/new.json)

# shellcheck source-path=SCRIPTDIR
source ./build.sh
# shellcheck source=src/cli/new_project/base.sh
source ./base.sh

earlier=build/base/$(git rev-parse --show-prefix)bench.py
if [[ ! -e $earlier ]]; then
  echo "$1 has no benchmarks yet, so the cases are checked and timed, but not compared." >&2
  exec "${run[@]}"
fi

true >>"${3:-/dev/null}" # if FILE cannot be written, exit 2 here: tee's 1 would mean "slower"
trap - ERR
"${run[@]}" --against "$earlier" --against-json build/base.json \
  --accept accepted.txt --format "${2:-table}" | tee "${3:-/dev/null}"
