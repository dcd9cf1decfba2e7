#!/usr/bin/env python3
"""Holds the tuned primitives against the faster of Thrust and CUB, with a cold cache.

Reads the results of the commands in docs/performance.md. Exits with 1 if a target is missed, or if
the files lack what it takes to tell.
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

Case = dict[str, Any]

LARGE_SIZES = (2**24, 2**28)
# Thrust is so slow at these that they would decide any mean.
SEARCHES = ("find", "equal")
ALGORITHMS = (
    *SEARCHES,
    "fill",
    "reduce",
    "min_element",
    "inclusive_scan",
    "exclusive_scan",
    "copy_if",
    "partition",
    "unique",
    "reduce_by_key",
    "sort",
)

# The algorithms below have tuned kernels for wide types alone, and targets of their own at these.
LARGEST_SIZES = (100_000_007, 2**28)
BOUNDS = ("lower_bound", "upper_bound", "binary_search")
SET_OPERATIONS = tuple(
    f"set_{name}{form}"
    for name in ("union", "intersection", "difference", "symmetric_difference")
    for form in ("", "_by_key")
)
STREAMING = ("merge", "inclusive_scan_by_key", "exclusive_scan_by_key")
NOT_IN_CUB = (*BOUNDS, *SET_OPERATIONS, "shuffle")
SORT_DISTRIBUTIONS = 10


@dataclass(frozen=True)
class Contest:
    tuned: Case
    rival_us: float

    @property
    def algorithm(self) -> str:
        return str(self.tuned["benchmark"]).removesuffix("_max")

    @property
    def tuned_us(self) -> float:
        return median_us(self.tuned)

    @property
    def speedup(self) -> float:
        return self.rival_us / self.tuned_us

    def has(self, dtype: str, n: int) -> bool:
        return bool(self.tuned["params"]["dtype"] == dtype and self.tuned["params"]["n"] == n)

    @property
    def is_uniform(self) -> bool:
        params = self.tuned["params"]
        return bool(params.get("entropy", 1) == 1 and params.get("keys", "random") == "random")


@dataclass(frozen=True)
class Target:
    name: str
    figure: str = "not in the file"
    is_met: bool = False


def median_us(case: Case) -> float:
    return float(case["time_us"]["median"])


def timed_cases(path: Path) -> list[Case]:
    cases = [c for c in json.loads(path.read_text())["results"] if c["suite"] == "primitives"]
    for case in cases:
        if case["status"] == "failed":
            raise ValueError(f"{case['id']} failed")
    return [case for case in cases if "time_us" in case and case["params"]["cache"] == "cold"]


def rivals_of(case: Case) -> set[str]:
    return {"thrust"} if case["benchmark"] in NOT_IN_CUB else {"thrust", "cub"}


def contests_among(cases: list[Case]) -> list[Contest]:
    shapes: dict[str, dict[str, Case]] = defaultdict(dict)
    for case in cases:
        shape = json.dumps([case["benchmark"], {**case["params"], "variant": ""}], sort_keys=True)
        shapes[shape][case["params"]["variant"]] = case
    contests = [
        Contest(tuned, min(median_us(variants[rival]) for rival in rivals_of(tuned)))
        for variants in shapes.values()
        if (tuned := variants.get("tuned")) and variants.keys() >= rivals_of(tuned)
    ]
    if not contests:
        raise ValueError("no shape was timed cold in all of thrust, cub and tuned")
    return contests


def means_by_name(speedups: Iterable[tuple[str, float]]) -> dict[str, float]:
    grouped = defaultdict(list)
    for name, speedup in speedups:
        grouped[name].append(speedup)
    return {name: geometric_mean(group) for name, group in grouped.items()}


def speedups_at(contests: list[Contest], dtype: str, n: int) -> dict[str, float]:
    return means_by_name(
        (c.algorithm, c.speedup) for c in contests if c.has(dtype, n) and c.is_uniform
    )


def large_shapes(*dtypes: str) -> list[tuple[str, int]]:
    return [(dtype, n) for dtype in dtypes for n in LARGE_SIZES]


def print_table(contests: list[Contest]) -> None:
    shapes = large_shapes("i8", "i32", "i64")
    columns = [speedups_at(contests, *shape) for shape in shapes]
    print("| |", " | ".join(f"{dtype} 2^{n.bit_length() - 1}" for dtype, n in shapes), "|")
    print("|---" * (len(shapes) + 1) + "|")
    for algorithm in sorted({contest.algorithm for contest in contests}):
        cells = (f"{column[algorithm]:.2f}" if algorithm in column else "" for column in columns)
        print(f"| `{algorithm}` |", " | ".join(cells), "|")


def mean_target(contests: list[Contest], dtypes: list[str], least: float) -> Target:
    name = f"geometric mean over {', '.join(dtypes)}, at least {least:.2f}"
    counted = [
        c
        for c in contests
        if c.algorithm in set(ALGORITHMS) - set(SEARCHES)
        and (c.algorithm != "sort" or c.tuned["params"]["dtype"] == "i8")
    ]
    columns = [speedups_at(counted, *shape) for shape in large_shapes(*dtypes)]
    if not all(columns):
        return Target(name)
    speedups = means_by_name(cell for column in columns for cell in column.items())
    mean = geometric_mean(speedups.values())
    return Target(name, f"{mean:.3f} over {len(speedups)} algorithms", mean >= least)


def coverage_target(contests: list[Contest]) -> Target:
    lacking = {
        algorithm
        for algorithm in ALGORITHMS
        for dtype in (["i8"] if algorithm == "sort" else ["i8", "i32", "i64"])
        for n in (2**16, 2**20, *LARGE_SIZES)
        if not any(c.algorithm == algorithm and c.has(dtype, n) for c in contests)
    }
    figure = f"shapes or rivals are lacking for {', '.join(sorted(lacking))}" if lacking else "yes"
    return Target("every algorithm in three types and four sizes", figure, not lacking)


def no_loss_target(contests: list[Contest]) -> Target:
    losses = [c for c in contests if c.speedup < 0.97 and c.tuned_us - c.rival_us > 0.5]
    lines = [f"{len(contests) - len(losses)} of {len(contests)} cases"]
    for loss in losses:
        lines.append(f"  {loss.tuned['id']}: {loss.tuned_us:.1f} µs against {loss.rival_us:.1f}")
    return Target("each case at least 0.97, or within 0.5 µs", "\n".join(lines), not losses)


def search_target(contests: list[Contest], algorithm: str) -> Target:
    name = f"{algorithm} over all of 2^28 items, at least 90% of the read ceiling"
    shares = {
        case["params"]["dtype"]: case["rates"]["ceiling_percent"]
        for case in (contest.tuned for contest in contests if contest.algorithm == algorithm)
        if case["params"]["n"] == 2**28 and case["params"]["prefix"] == 1
    }
    if not shares:
        return Target(name)
    figure = ", ".join(f"{dtype} {share:.1f}%" for dtype, share in shares.items())
    return Target(name, figure, min(shares.values()) >= 90)


def scan_target(cases: list[Case]) -> Target:
    name = "exclusive_scan of 2^28 i32, at most 1.10 of a copy's time"
    times = {
        (case["benchmark"], case["params"]["variant"]): median_us(case)
        for case in cases
        if case["params"]["dtype"] == "i32" and case["params"]["n"] == 2**28
    }
    scan_us, copy_us = times.get(("exclusive_scan", "tuned")), times.get(("copy", "thrust"))
    if scan_us is None or copy_us is None:
        return Target(name)
    return Target(name, f"{scan_us / copy_us:.3f}", scan_us <= 1.10 * copy_us)


def largest(
    contests: list[Contest], algorithms: tuple[str, ...], dtype: str = "i32"
) -> list[Contest]:
    return [
        c
        for c in contests
        if c.algorithm in algorithms and any(c.has(dtype, n) for n in LARGEST_SIZES)
    ]


def lowest_target(
    name: str,
    chosen: list[Contest],
    shapes: int,
    least: float,
    figure_of: Callable[[Contest], float] = lambda contest: contest.speedup,
) -> Target:
    """`shapes` is how many contests there must be at each size."""
    name = f"{name}, at least {least:.2f}"
    if len(chosen) < shapes * len(LARGEST_SIZES):
        return Target(name)
    worst = min(chosen, key=figure_of)
    return Target(
        name, f"{figure_of(worst):.2f} for {worst.tuned['id']}", figure_of(worst) >= least
    )


def group_targets(
    name: str, chosen: list[Contest], shapes: int, each: float, mean: float
) -> list[Target]:
    lowest = lowest_target(name, chosen, shapes, each)
    mean_name = f"{name}, geometric mean at least {mean:.2f}"
    if len(chosen) < shapes * len(LARGEST_SIZES):
        return [lowest, Target(mean_name)]
    figure = geometric_mean(contest.speedup for contest in chosen)
    return [lowest, Target(mean_name, f"{figure:.2f}", figure >= mean)]


def wide_targets(contests: list[Contest]) -> list[Target]:
    uniform = [contest for contest in contests if contest.is_uniform]
    other_sorts = [c for c in largest(contests, ("sort",)) if not c.is_uniform]
    other_sorts += largest(contests, ("sort_by_key",))
    return [
        lowest_target("sort of uniform i32", largest(uniform, ("sort",)), 1, 1.5),
        *group_targets("the other sorts of i32", other_sorts, 2 * SORT_DISTRIBUTIONS - 1, 1.0, 1.2),
        lowest_target("sort of uniform i64", largest(uniform, ("sort",), "i64"), 1, 2),
        lowest_target("searches of sorted keys", largest(uniform, BOUNDS), len(BOUNDS), 4),
        *group_targets(
            "set operations", largest(uniform, SET_OPERATIONS), len(SET_OPERATIONS), 1.3, 1.5
        ),
        lowest_target("unique_by_key", largest(uniform, ("unique_by_key",)), 1, 1.15),
        lowest_target("shuffle", largest(uniform, ("shuffle",)), 1, 2),
        lowest_target(
            "merge and the scans by key, as a percentage of the ceiling",
            largest(uniform, STREAMING),
            len(STREAMING),
            95,
            lambda contest: float(contest.tuned["rates"]["ceiling_percent"]),
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    paths = parser.parse_args().files
    named = ", ".join(map(str, paths))
    try:
        cases = [case for path in paths for case in timed_cases(path)]
        contests = contests_among(cases)
        targets = [
            coverage_target(contests),
            mean_target(contests, ["i8", "i32", "i64"], 1.30),
            mean_target(contests, ["i32", "i64"], 1.10),
            no_loss_target(contests),
            *(search_target(contests, algorithm) for algorithm in SEARCHES),
            scan_target(cases),
            *wide_targets(contests),
        ]
    except (KeyError, TypeError):
        parser.error(f"{named} is no result of a gpubench run")
    except (OSError, ValueError) as error:
        parser.error(f"{named}: {error}")
    print_table(contests)
    print()
    for target in targets:
        print(f"{'met' if target.is_met else 'NOT MET':8} {target.name}: {target.figure}")
    sys.exit(0 if all(target.is_met for target in targets) else 1)


if __name__ == "__main__":
    main()
