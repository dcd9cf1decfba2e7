#!/usr/bin/env bash
# Installs what is missing, builds gpubench, and runs it with these arguments.
set -euo pipefail
source "$(dirname "$0")/common.sh"

build "$root/build" gpubench
exec "$root/build/gpubench" "$@"
