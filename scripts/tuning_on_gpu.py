#!/usr/bin/env python3
"""Tunes the 200 points of softmax/blocks on a GPU, and holds the choice against a full run of all.

Exits 1 unless the choice is within 1% of that run's best, and took at most 10 s; 20 s if the kernel
reaches the power cap.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

BENCHMARK = ["--benchmark", "softmax/blocks", "--device", "gpu"]
VALUES = ["packs=1,2,4,8", "threads=256:1024:32", "read_attempts=64,512"]


def output_of(program: Path, *words: str) -> Any:
    done = subprocess.run([program, *words], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def times_us(program: Path, *words: str) -> dict[str, float]:
    cases = output_of(program, "run", *words, "--json", "-")["results"]
    return {case["id"]: case["time_us"]["median"] for case in cases if "time_us" in case}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", nargs="?", default="build", help="the build folder")
    program = Path(parser.parse_args().build, "gpubench").resolve()
    sets = [word for values in VALUES for word in ("--set", values)]
    axes = ",".join(values.split("=")[0] for values in VALUES)

    # The default threshold of 2% could keep a default that is more than 1% off.
    search = ["--search", axes, "--budget", "200", "--threshold", "0.5", "--format", "json"]
    began = time.monotonic()
    (found,) = output_of(program, "tune", *BENCHMARK, *sets, *search)["workloads"]
    seconds = time.monotonic() - began

    cases = output_of(program, "run", *BENCHMARK, *sets, "--json", "-")["results"]
    timed = sorted((c for c in cases if "time_us" in c), key=lambda c: c["time_us"]["median"])
    limit = 20 if any(case["conditions"]["power_capped"] for case in timed) else 10
    # The least of 200 times is too low by chance, so the leaders are timed again.
    ids = {found["best"], *(case["id"] for case in timed[:5])}
    words = [word for case_id in sorted(ids) for word in ("--case", case_id)]
    runs = [times_us(program, *words, "--device", "gpu") for _ in range(5)]
    medians = {case_id: statistics.median(run[case_id] for run in runs) for case_id in ids}
    loss = 100 * (medians[found["best"]] / min(medians.values()) - 1)

    print(f"{found['tried']} points in {seconds:.1f} s (at most {limit}): {found['best']}")
    print(f"{medians[found['best']]:.2f} µs, {loss:.2f}% above the best of a full run (at most 1)")
    return 0 if loss <= 1 and seconds <= limit else 1


if __name__ == "__main__":
    sys.exit(main())
