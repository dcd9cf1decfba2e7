# shellcheck shell=bash
# Sourced by gate.sh, which has set $base: checks that commit out as build/base.

# check_out REPOSITORY FOLDER COMMIT. Submodules are cloned from this checkout's, with no network.
check_out() {
  local mode commit path
  if [[ ! -d $2/.git ]]; then
    git clone --quiet --shared --no-checkout --config submodule.active=. "$1" "$2"
  fi
  git -C "$2" checkout --quiet --force --detach "$3"
  while read -r -d '' mode _ commit path; do
    if [[ $mode == 160000 && -e $1/$path/.git ]]; then
      check_out "$1/$path" "$2/$path" "$commit"
    fi
  done < <(git -C "$2" ls-tree -r -z HEAD)
}

check_out "$(git rev-parse --show-toplevel)" build/base "${base:?}"
