#!/usr/bin/env python3
"""Times `gpubench compare` on generated files, and again on ten times as many cases."""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

SAMPLES = 100
VARIANTS = ["naive", "safe", "online", "tuned", "cudnn"]
MOST_SECONDS = 2.0
MOST_GROWTH = 12.0


class Cost(NamedTuple):
    seconds: float
    peak_mib: float


def case(index: int, rng: random.Random) -> dict[str, Any]:
    """A case with every key that a run on a GPU writes."""
    shape, variant = divmod(index, len(VARIANTS))
    params = {"dtype": "f32", "n": 1024 * (shape + 1), "variant": VARIANTS[variant]}
    spelled = ",".join(f"{axis}={value}" for axis, value in params.items())
    usual_us = 4 + index % 3000
    samples = [round(usual_us * (1 + rng.random() / 100), 3) for _ in range(SAMPLES)]
    ordered = sorted(samples)
    median = ordered[SAMPLES // 2]
    return {
        "id": f"scale/forward[{spelled}]",
        "suite": "scale",
        "benchmark": "forward",
        "params": params,
        "revision": 1,
        "sweeps": ["n"],
        "rivalry": {"axis": "variant", "reference": "naive"},
        "backend": "cuda",
        "status": "ok",
        "checked": True,
        "max_relative_error": rng.random() / 1e6,
        "time_us": {
            "median": median,
            "mean": statistics.fmean(samples),
            "min": ordered[0],
            "max": ordered[-1],
            "ci_low": ordered[39],
            "ci_high": ordered[60],
        },
        "traffic_bytes": usual_us * 2_000_000,
        "rates": {
            "gb_per_s": 2000 * usual_us / median,
            "ceiling": "copy",
            "ceiling_percent": 66 * usual_us / median,
        },
        "method": {"timer": "events", "blocked": True, "eviction_bytes": 209715200},
        "sampling": {
            "warmup_calls": 100,
            "samples": SAMPLES,
            "retaken": 0,
            "stopped_by": "ci",
            "noise_percent": rng.random(),
            "noisy": False,
        },
        "conditions": {
            "temperature_c": 48.0,
            "clock_mhz": 1980.0,
            "power_w": 384.663,
            "power_capped": False,
            "throttled": False,
            "gate_missed": False,
            "other_process": False,
        },
        "finished_after_us": 50_000.0 * index,
        "samples_us": samples,
    }


def write_side(path: Path, cases: int, seed: int) -> None:
    # Case by case: a child's peak memory starts from that of its parent.
    rng = random.Random(seed)
    with path.open("w") as file:
        file.write('{"format":"gpubench-results","version":1,"complete":true,"results":[')
        for index in range(cases):
            file.write(",\n" if index else "\n")
            file.write(json.dumps(case(index, rng), separators=(",", ":")))
        file.write("\n]}\n")


def cost_of(command: list[str]) -> Cost:
    quiet = (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)
    start = time.perf_counter()
    _, status, usage = os.wait4(
        os.posix_spawnp(command[0], command, os.environ, file_actions=[quiet]), 0
    )
    if status != 0:
        sys.exit(f"{' '.join(command)}: exit code {os.waitstatus_to_exitcode(status)}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def measure(program: str, cases: int, repeats: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        sides = [Path(folder, "base.json"), Path(folder, "new.json")]
        for seed, side in enumerate(sides):
            write_side(side, cases, seed)
        costs = sorted(cost_of([program, "compare", *map(str, sides)]) for _ in range(repeats))
        cost = costs[len(costs) // 2]
        print(
            f"{cases:>7} cases, {sides[0].stat().st_size / 2**20:4.0f} MiB a side: "
            f"{cost.seconds:.2f} s ({costs[0].seconds:.2f} to {costs[-1].seconds:.2f}), "
            f"peak {cost.peak_mib:.0f} MiB"
        )
        return cost


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="build/gpubench")
    parser.add_argument("--repeats", type=int, default=5, help="the median of this many counts")
    arguments = parser.parse_args()
    small = measure(arguments.program, 10_000, arguments.repeats)
    large = measure(arguments.program, 100_000, arguments.repeats)
    time_growth = large.seconds / small.seconds
    memory_growth = large.peak_mib / small.peak_mib
    met = small.seconds <= MOST_SECONDS and max(time_growth, memory_growth) <= MOST_GROWTH
    print(f"ten times the cases: {time_growth:.1f} x the time, {memory_growth:.1f} x the memory")
    print(f"the bar of {MOST_SECONDS:g} s and {MOST_GROWTH:g} x is {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
