#!/usr/bin/env python3
"""Measures how often real slowdowns of a few percent are called `slower` on this GPU.

The kernels are those of tests/fixtures/slowdowns.cu. false_alarms.py measures the opposite error.
"""

import argparse
import itertools
import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from false_alarms import measure, verdicts

SQUARES = ["--benchmark", "slowdowns/squares"]
CHAIN = ["--benchmark", "slowdowns/chain", "--timer", "graph"]


def slowed(fixtures: Path, folder: Path, percent: int) -> str:
    """A program that stands for a build with this much more work."""
    path = folder / f"more-{percent}"
    program = shlex.quote(str(fixtures))
    path.write_text(f'#!/bin/sh\nFIXTURE_SLOWDOWN={1 + percent / 100} exec {program} "$@"\n')
    path.chmod(0o700)
    return str(path)


def runs_of(program: str, selection: list[str], count: int) -> list[Path]:
    paths = [Path(f"{program}-{number}.json") for number in range(count)]
    for path in paths:
        measure(program, path, selection)
    return paths


def compared(program: str, pairs: Iterable[tuple[Path, Path]]) -> list[str]:
    return [verdict for pair in pairs for verdict, _ in verdicts(program, *pair)]


def against(base: str, new: str) -> list[str]:
    flags = ["--device", "gpu", "--against", base, "--threshold", "0.5", "--format", "json"]
    done = subprocess.run([new, "run", *SQUARES, *flags], capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(done.stderr)
    return [case["verdict"] for case in json.loads(done.stdout)["cases"]]


def report(title: str, found: list[str]) -> None:
    print(f"{title}: {found.count('slower')} of {len(found)} slower", flush=True)


def report_times(title: str, runs: list[Path]) -> None:
    times = [json.loads(run.read_text())["results"][0]["time_us"]["median"] for run in runs]
    print(f"{title}: {min(times):.3f} to {max(times):.3f} µs in {len(runs)} runs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", nargs="?", default="build", type=Path, help="a build with tests")
    fixtures = parser.parse_args().build.resolve() / "tests/fixtures"
    with tempfile.TemporaryDirectory() as folder:
        base, one, three, eight = (slowed(fixtures, Path(folder), more) for more in (0, 1, 3, 8))
        pairs = zip(runs_of(base, SQUARES, 3), runs_of(three, SQUARES, 3), strict=True)
        report("squares, 3% more, compare", compared(base, pairs))
        report("squares, 1% more, --against", against(base, one))
        report("squares, unchanged, --against", against(base, base) + against(base, base))

        before, after = runs_of(base, CHAIN, 16), runs_of(eight, CHAIN, 10)
        report_times("chain", before)
        report_times("chain, 8% more additions", after)
        report("chain, 8% more additions", compared(base, itertools.product(before, after)))
        report("chain, unchanged", compared(base, itertools.permutations(before, 2)))


if __name__ == "__main__":
    main()
