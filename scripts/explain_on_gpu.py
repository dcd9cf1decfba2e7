#!/usr/bin/env python3
"""Measures what kernel facts and --explain cost on a GPU, and whether they are right.

Prints each figure beside its limit, and exits 1 if one is missed or could not be measured.
"""

import argparse
import csv
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

MAIN_COMMAND = ["--suite", "softmax", "--sweep", "V"]
FAULTS = ["--benchmark", "one_fault"]
SOFTMAX = ["--benchmark", "softmax/forward", "--set", "variant=safe,tuned,copy", "--set", "V=32000"]
ROUNDS = 3


def output_of(*words: object, codes: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True)
    if done.returncode not in codes:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def cases_of(program: Path, *words: str) -> list[Any]:
    text = output_of(program, "run", *words, "--device", "gpu", "--json", "-")
    return list(json.loads(text)["results"])


def judged(holds: bool, line: str) -> bool:
    print("met   " if holds else "MISSED", line)
    return holds


def cost_of_facts(program: Path, before: Path) -> list[bool]:
    seconds: dict[str, list[float]] = {"before": [], "after": []}
    with tempfile.TemporaryDirectory() as folder:
        for number in range(ROUNDS):
            for side, path in sorted(
                {"before": before, "after": program}.items(), reverse=number % 2 == 1
            ):
                file = Path(folder, side, f"{number}.json")
                file.parent.mkdir(exist_ok=True)
                began = time.monotonic()
                output_of(path, "run", *MAIN_COMMAND, "--device", "gpu", "--json", file)
                seconds[side].append(time.monotonic() - began)
        sides = [Path(folder, side) for side in seconds]
        text = output_of(program, "compare", *sides, "--format", "json", codes=(0, 1))
    cases = [case for case in json.loads(text)["cases"] if case["change_percent"] is not None]
    moved = [case["id"] for case in cases if case["verdict"] in ("slower", "faster")]
    shift = statistics.median(case["new_us"] - case["base_us"] for case in cases)
    old, new = (statistics.median(times) for times in seconds.values())
    return [
        judged(new <= 1.05 * old, f"facts: {old:.2f} s → {new:.2f} s (at most 5% more)"),
        judged(not moved, f"medians that moved: {moved}; the typical shift is {shift:+.3f} µs"),
    ]


def durations_s(cases: list[Any]) -> list[float]:
    """Of each case but the first."""
    ends = sorted(case["finished_after_us"] / 1e6 for case in cases)
    return [end - start for start, end in zip(ends, ends[1:], strict=False)]


def ncu_read_bytes(ncu: str, program: Path, case: Any) -> float:
    flags = "--metrics dram__bytes_read.sum --clock-control none --profile-from-start off --csv"
    run = [program, "run", "--case", case["id"], "--profile"]
    lines = output_of(ncu, *flags.split(), "--print-units", "base", *run).splitlines()
    rows = csv.DictReader(line for line in lines if line.startswith('"'))
    return sum(float(row["Metric Value"].replace(",", "")) for row in rows)


def explanations(program: Path, selection: list[str]) -> list[bool]:
    plain = cases_of(program, *selection, "--iters", "20")
    cases = cases_of(program, *selection, "--iters", "20", "--explain")
    if lacking := [case for case in cases if "dram_read" not in case.get("counters", {})]:
        return [judged(False, f"{lacking[0]['id']} has no counters: {lacking[0].get('warnings')}")]
    costs = [b - a for a, b in zip(durations_s(plain), durations_s(cases), strict=True)]
    line = f"--explain adds {statistics.mean(costs):.3f} s a case, and up to {max(costs):.3f}"
    met = [judged(max(costs) <= 0.3, f"{line} (at most 0.3)")]
    for case in cases:
        if fault := case["params"].get("fault"):
            (kernel,) = case["kernels"]
            met.append(judged(kernel["bottleneck"] == fault, f"{fault}: {kernel['explanation']}"))
    ncu = shutil.which("ncu")
    if ncu is None:
        return [*met, judged(False, "DRAM reads: ncu is not on PATH")]
    # ncu empties the cache between kernels. Spills and strides read what L2 happens to have lost.
    for case in cases:
        is_steady = case["params"].get("fault") not in ("spills", "strided_loads")
        if is_steady and case["method"]["launches"] == 1:
            ours, theirs = (
                case["counters"]["dram_read"]["value"],
                ncu_read_bytes(ncu, program, case),
            )
            line = f"{case['id']} reads {ours:.0f} bytes, and {theirs:.0f} in ncu (within 2%)"
            met.append(judged(abs(ours - theirs) <= 0.02 * theirs, line))
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", nargs="?", default="build", type=Path, help="a build with tests")
    parser.add_argument("--before", type=Path, help="a gpubench without facts, with these kernels")
    arguments = parser.parse_args()
    program = arguments.build.resolve() / "gpubench"
    met = explanations(program.parent / "tests" / "fixtures", FAULTS)
    met += explanations(program, SOFTMAX)
    if arguments.before:
        met += cost_of_facts(program, arguments.before.resolve())
    else:
        met.append(judged(False, "the cost of facts: give --before"))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
