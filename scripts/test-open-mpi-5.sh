#!/usr/bin/env bash
# Runs a finished build's quick MPI tests with Open MPI 5, since Debian 12 has version 4.
# Needs micromamba. Arguments go to pytest. GPUBENCH_BUILD names another build folder.
set -euo pipefail
source "$(dirname "$0")/common.sh"

require_conda_package openmpi=5
# On PATH alone, as in a conda environment: gpubench must find the library that goes with it.
PATH=$conda_packages/openmpi/bin:$PATH "$python" -m pytest --quiet -m each_mpi \
  "$root/tests/cli/test_run_ranks.py" "$@"
