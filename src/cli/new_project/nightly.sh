#!/usr/bin/env bash
# bash nightly.sh [FORMAT FILE]
# Builds and times this commit, adds the results to a branch of `origin`, and judges all that it
# holds. Exits 1 if a case is wrong, or a recent slowdown is not in accepted.txt. The page goes to
# build/page, and the changes also to FILE, as markdown or json.
#   GPUBENCH_RESULTS  that branch: gpubench-results by default
#   GPUBENCH_DEVICE, GPUBENCH_PACKAGE  as for gate.sh
set -euo pipefail
cd "$(dirname "$0")"

branch=refs/heads/${GPUBENCH_RESULTS:-gpubench-results}
rm -rf build/page build/history build/tonight.json
# shellcheck source-path=SCRIPTDIR
source ./build.sh

# With a wrong case (exit 1), the others' times are still worth keeping.
status=0
build/gpubench run @SELECTION@ --device "${GPUBENCH_DEVICE:-gpu}" --json build/tonight.json || status=$?
((status <= 1)) || exit "$status"

# Commits through an index of its own, so the checkout stays as it is.
name=$(date -u +%Y/%FT%H%M%SZ)-$(git rev-parse --short HEAD)-$RANDOM.json
results_git() {
  GIT_INDEX_FILE=$PWD/build/results.index git -c user.name=gpubench -c user.email= "$@"
}
store() {
  local listed parents=() blob tree
  listed=$(git ls-remote origin "$branch") || return
  if [[ -n $listed ]]; then
    git fetch --quiet origin "$branch" && results_git read-tree FETCH_HEAD || return
    parents=(-p FETCH_HEAD)
  else
    results_git read-tree --empty || return
  fi
  blob=$(git hash-object -w build/tonight.json) &&
    results_git update-index --add --cacheinfo "100644,$blob,$name" &&
    tree=$(results_git write-tree) &&
    stored=$(results_git commit-tree "${parents[@]}" -m "Add $name" "$tree") &&
    git push --quiet origin "$stored:$branch"
}
store || store || store || exit 3 # another runner may push first

mkdir build/history
git archive "$stored" | tar -x -C build/history
build/gpubench history build/history --repo . --accepted accepted.txt \
  --html build/page/index.html --format "${1:-table}" | tee "${2:-/dev/null}"
exit "$status"
