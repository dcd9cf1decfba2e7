#!/usr/bin/env bash
# Runs every test on a GPU, and under CUDA the kernels under compute-sanitizer. Goes on after a
# failure, and ends with a report to paste into a bug. Fails without a GPU.
# Usage: test-gpu.sh [FOLDER], a build made by test.sh, here or on another machine. Without it, this
# builds first.
set -euo pipefail
source "$(dirname "$0")/common.sh"

folder=$(realpath "${1:-$root/build}")
records=$(mktemp -d) # a log and an outcome for each step
steps=100            # so that the files' names sort as numbers
max_background_steps=$(($(nproc) / 2 + 1))

# The lines of a step's log that name what failed.
failures() {
  local log=$1
  # A test that has begun and not ended has crashed or hung.
  awk '/^\[ RUN /{running = $NF} /^\[ *(OK|FAILED|SKIPPED) *\]/{running = ""}
       END {if (running) print "ended during " running}' "$log"
  grep -E '^\[  FAILED  \] .* ms\)$|^(FAILED|ERROR) |error:|[Mm]emory access fault' "$log" ||
    tail -n 3 "$log"
}

run_step() {
  local log=$records/$steps.log outcome=$records/$steps.outcome
  echo "stopped $1" >"$outcome"
  if "${@:2}" 2>&1 | tee "$log"; then
    echo "passed  $1" >"$outcome"
  else
    echo "FAILED  $1" >"$outcome"
    failures "$log" | sed -n '1,12s/^/          /p' | cut -c -160 >>"$outcome"
  fi
}

# step NAME COMMAND...
step() {
  ((++steps))
  run_step "$@"
}

# The same beside other steps, for those that time nothing on the GPU. Its output comes at its end.
background_step() {
  while (($(jobs -r | wc -l) >= max_background_steps)); do
    sleep 0.2
  done
  ((++steps))
  {
    # The shell's background commands would otherwise ignore Ctrl-C.
    run_step "$1" env --default-signal=INT "${@:2}" >/dev/null
    cat "$records/$steps.log"
  } &
}

all_passed() {
  ! grep --quiet --invert-match '^passed' "$records"/*.outcome
}

report() {
  printf '\n=== Report of scripts/test-gpu.sh\n'
  echo "Source: $(git -C "$root" describe --always --dirty 2>/dev/null || echo unknown)"
  echo "System: $(sed -n 's/^PRETTY_NAME="\(.*\)"/\1/p' /etc/os-release), Linux $(uname -r)"
  sed 's/^/ROCm: /' "${ROCM_PATH:-/opt/rocm}/.info/version" 2>/dev/null || true
  "$folder/gpubench" devices 2>&1 | grep -v UUID || true
  cat "$records"/*.outcome
  wait
  rm -r "$records"
}
trap report EXIT

sanitize() {
  PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin background_step "$1 $2 $3" \
    compute-sanitizer --tool "$1" --error-exitcode 1 "$folder/gpubench" run --in-process --check-only "${@:2}"
}

if (($# == 0)); then
  require_packages "${test_packages[@]}"
  step build build "$folder" all -DGPUBENCH_TESTS=ON -DGPUBENCH_SUITES=
  all_passed
fi
export GPUBENCH_BUILD=$folder
cli_tests=("$python" -m pytest --quiet "$root/tests/cli")

step "the device suite" "$folder/gpubench" run --suite device --device gpu --check-only
for program in "$folder"/tests/*_tests; do
  if [[ $program != */gpu_tests ]]; then
    step "${program##*/}" "$program"
  fi
done
step "tests/cli on the GPU" "${cli_tests[@]}" -m gpu

background_step gpu_tests "$folder/tests/gpu_tests"
background_step "tests/cli on the host" "${cli_tests[@]}" -m "not gpu" \
  --numprocesses "$max_background_steps"

if [[ $("$folder/gpubench" devices) == *"This build: cuda"* ]]; then
  # Small and odd shapes that reach each kernel. cuDNN is not ours to test.
  for tool in memcheck racecheck; do
    sanitize "$tool" --benchmark softmax/forward,topk,device/copy,read,write --exclude cudnn \
      --set dtype=f32,bf16 --set batch=3 --set V=1,7,33,257,4099,20001,70001 --set k=1,64 \
      --set bytes=1,4099
    sanitize "$tool" --benchmark topk --sweep rows --set variant=tuned --set batch=2 --set k=64 \
      --set V=1001,70001
    sanitize "$tool" --suite primitives --sweep tuned --set variant=tuned --set n=1,4099,70001
    sanitize "$tool" --sweep distributions --set variant=tuned --set n=4099,20001
    sanitize "$tool" --benchmark lower_bound --set variant=tuned --set n=300001
    sanitize "$tool" --suite tbe --set tables=2 --set rows=300 --set dim=3,264 --set batch=40 \
      --set bag=9 --set alpha=1.15 --set requests=2 --set placement=device,cached
    sanitize "$tool" --suite jacobi --set nx=3,257,6345 --set ny=3,14,77 --set niter=17
    sanitize "$tool" --benchmark tbe/step,tbe/inference --set tables=5 --set rows=300 --set alpha=1 \
      --set dim_list=3+12+24+60+530 --set batch_list=1+9+2+7+3 --set bag=2,70 --set requests=1 \
      --set weights_list=f16+i8+fp8+i2+i4 --set pruning=0.3 --set decay=l2,decoupled
    sanitize "$tool" --suite jacobi --set variant=multi_threaded_copy_overlap,multi_threaded_p2p \
      --set ranks=3 --set nx=257 --set ny=27,78 --set niter=17
  done
  sanitize memcheck --suite primitives --set n=1,4099
fi
wait
all_passed
