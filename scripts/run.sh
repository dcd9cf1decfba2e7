#!/usr/bin/env bash
# Installs what is missing, builds gpubench, and runs it with these arguments.
# `run --suite NAME` builds that suite beside those that are built already. Any other use builds all.
set -euo pipefail
source "$(dirname "$0")/common.sh"

folder=${GPUBENCH_BUILD:-$root/build}

# The values of --suite, one to a line. Nothing if the command may need other suites too.
named_suites() {
  local names="" previous="" word
  if [[ ${1:-} != run ]]; then
    return
  fi
  for word in "$@"; do
    case $previous,$word in
      *,--case | *,--case=*) return ;;
      *,--suite=*) names+=",${word#*=}" ;;
      --suite,*) names+=",$word" ;;
    esac
    previous=$word
  done
  tr -s ', ' '\n' <<<"${names,,}" | sed '/^$/d'
}

mapfile -t suites < <(named_suites "$@")
for suite in "${suites[@]}"; do
  # Said here, so that a slip costs no build.
  if [[ ! $suite =~ ^[a-z0-9_-]+$ || ! -d $root/suites/$suite ]]; then
    echo "gpubench: there is no suite '$suite'; choose from $(cd "$root/suites" && echo *)" >&2
    exit 2
  fi
done

# An empty list means all suites.
configured=none
if [[ -e $folder/build.ninja ]]; then
  configured=$(sed -n 's/^GPUBENCH_SUITES:[A-Z]*=//p' "$folder/CMakeCache.txt")
fi
wanted=""
if ((${#suites[@]} > 0)) && [[ -n $configured && $configured != all ]]; then
  wanted=$(tr -s ',; ' '\n' <<<"${suites[*]} ${configured#none}" | sed '/^$/d' | sort -u | paste -sd,)
fi

if [[ $wanted == "$configured" ]]; then
  build "$folder" gpubench
else
  build "$folder" gpubench -DGPUBENCH_SUITES="$wanted"
fi
exec "$folder/gpubench" "$@"
