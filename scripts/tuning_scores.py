#!/usr/bin/env python3
"""How near `gpubench tune` comes to the best point, and how often it claims a gain that is none.

The times are computed by tests/fixtures/tuning.cu, so the build needs GPUBENCH_TESTS and no GPU.
Exits 1 if a median search ends more than 2% off, or more than 5% of searches claim a false gain.
"""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

LEAST_US = 1000
SPACES = [("bowl", 8), ("valley", 8), ("rugged", 8), ("bowl", 180), ("valley", 180)]


def output_of(program: Path, words: str, *more: str) -> Any:
    command = [str(program), *words.split(), *more, "--eviction-bytes", "64KiB"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def loss_percent(program: Path, shape: str, side: int, seed: int) -> float:
    """By the noiseless time of the point that a search chooses under noise of 0.5%."""
    words = f"tune --benchmark space --search a,b,c,d --budget 400 --seed {seed} --format json"
    words += f" --set shape={shape} --set side={side} --set instance={seed} --set noise=0.5"
    words += "".join(f" --set {axis}=1:{side}" for axis in "abcd")
    best = output_of(program, words)["workloads"][0]["best"].replace("noise=0.5", "noise=0")
    time_us: float = output_of(program, "run --json - --case", best)["results"][0]["time_us"][
        "median"
    ]
    return 100 * (time_us / LEAST_US - 1)


def claims_gain(program: Path, noise: float, seed: int) -> bool:
    words = f"tune --benchmark equal --search point --set point=1:100 --set noise={noise}"
    (found,) = output_of(program, f"{words} --seed {seed} --format json")["workloads"]
    return bool(found["best"] != found["default"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", nargs="?", default="build", help="the build folder")
    parser.add_argument("--searches", type=int, default=21, help="of each space")
    parser.add_argument("--equal-searches", type=int, default=100, help="at each noise")
    arguments = parser.parse_args()
    program = Path(arguments.build, "tests/scripted_spaces").resolve()
    is_met = True
    for shape, side in SPACES if arguments.searches else []:
        losses = [loss_percent(program, shape, side, s + 1) for s in range(arguments.searches)]
        median = statistics.median(losses)
        print(f"{shape}, {side**4} points: median {median:.2f}% off, worst {max(losses):.2f}%")
        is_met = is_met and median <= 2
    for noise in (0.5, 3, 10) if arguments.equal_searches else ():
        claims = sum(claims_gain(program, noise, s) for s in range(arguments.equal_searches))
        print(f"100 equal points, noise {noise}%: {claims} gains in {arguments.equal_searches}")
        is_met = is_met and claims <= 0.05 * arguments.equal_searches
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
