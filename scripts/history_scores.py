#!/usr/bin/env python3
"""Scores `gpubench history` on simulated nights with planted slowdowns, and times it at size."""

import argparse
import json
import math
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from compare_scale import Cost, cost_of

# Case n gets PLANTED[n % 7], in percent. The last is a drift over all nights.
PLANTED = [0, 0, 0.5, 1, 2, 5, 3]
DRIFT = len(PLANTED) - 1
NIGHTS_OFF = 5


class Fleet(NamedTuple):
    noise: float
    cards: int
    wander: float
    found_from_percent: float
    least_found: float
    least_drifts: float
    most_false_alarms: float


FLEETS = {
    "quiet": Fleet(0.0015, 1, 0, 0.5, 0.97, 0.9, 0.02),
    "pool": Fleet(0.0015, 8, 0, 0.5, 0.97, 0.9, 0.02),
    "noisy": Fleet(0.01, 1, 0, 2, 0.95, 0, 0.1),
    "wander": Fleet(0.0015, 1, 0.003, 1, 0.9, 0, 1.0),
}


def night_of_step(case: int, nights: int) -> int:
    return 20 + case * 37 % (nights - 40)


def times_of(case: int, nights: int, fleet: Fleet, rng: random.Random) -> Iterator[float]:
    """On an average card. One night in 50 is slow by 3 to 20%."""
    usual_us = rng.uniform(200, 5000)
    wander = rng.gauss(0, fleet.wander)
    for night in range(nights):
        is_drift = case % len(PLANTED) == DRIFT
        reached = night / nights if is_drift else night >= night_of_step(case, nights)
        wander = 0.8 * wander + rng.gauss(0, fleet.wander * math.sqrt(1 - 0.8**2))
        stall = rng.uniform(0.03, 0.2) if rng.random() < 1 / 50 else 0
        slowdown = reached * PLANTED[case % len(PLANTED)] / 100
        yield usual_us * (1 + slowdown) * (1 + wander + stall + rng.gauss(0, fleet.noise))


def write_nights(folder: str, cases: int, nights: int, fleet: Fleet, seed: int) -> None:
    rng = random.Random(seed)
    cards = [rng.gauss(1, 0.01) for _ in range(fleet.cards)]
    series = [times_of(case, nights, fleet, rng) for case in range(cases)]
    for night in range(nights):
        card = rng.randrange(fleet.cards)
        context = {
            "commit": f"{night:040d}",
            "date": f"{(datetime(2030, 1, 1) + timedelta(night)).isoformat()}Z",
            "devices": [{"backend": "cuda", "name": "simulated", "uuid": f"GPU-{card}"}],
        }
        results = [
            {"id": f"s/b[n={n}]", "suite": "s", "benchmark": "b", "params": {"n": n}}
            | {"status": "ok", "time_us": {"median": next(times) * cards[card]}}
            for n, times in enumerate(series)
        ]
        head = {"format": "gpubench-results", "version": 1, "complete": True, "context": context}
        Path(folder, f"{night}.json").write_text(json.dumps(head | {"results": results}))


def planted_case(change: dict[str, Any], nights: int) -> int | None:
    """The case, if the change is the one that was planted in it."""
    case = int(change["id"][6:-1])
    if PLANTED[case % len(PLANTED)] == 0 or change["change_percent"] < 0:
        return None
    if case % len(PLANTED) == DRIFT:
        return case if change["kind"] == "drift" else None
    is_near = abs(int(change["first_commit"]) - night_of_step(case, nights)) <= NIGHTS_OFF
    return case if change["kind"] == "step" and is_near else None


def score(program: str, name: str, seeds: range, cases: int = 595, nights: int = 200) -> bool:
    fleet = FLEETS[name]
    found = [0] * len(PLANTED)
    reports = 0
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            write_nights(folder, cases, nights, fleet, seed)
            command = [program, "history", folder, "--format", "json"]
            changes = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["changes"]
        reports += len(changes)
        for case in {planted_case(change, nights) for change in changes}:
            if case is not None:
                found[case % len(PLANTED)] += 1
    *steps, drifts = (count * len(PLANTED) / cases / len(seeds) for count in found)
    by_size = {size: share for size, share in zip(PLANTED, steps, strict=False) if size > 0}
    false_alarms = (reports - sum(found)) / cases / len(seeds)
    shares = ", ".join(f"{size}%: {share:.1%}" for size, share in by_size.items())
    print(f"{name:6} steps of {shares}; drifts {drifts:.1%}; false alarms {false_alarms:.3f}")
    least = min(share for size, share in by_size.items() if size >= fleet.found_from_percent)
    return (
        least >= fleet.least_found
        and drifts >= fleet.least_drifts
        and false_alarms <= fleet.most_false_alarms
    )


def cost_at(program: str, nights: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as pages:
        write_nights(folder, 1000, nights, FLEETS["pool"], 0)
        command = [program, "history", folder, "--threshold", "100", "--html", f"{pages}/page"]
        cost = sorted(cost_of(command) for _ in range(3))[1]
    print(f"1,000 series of {nights} nights: {cost.seconds:.2f} s, peak {cost.peak_mib:.0f} MiB")
    return cost


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="build/gpubench")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    # First, since a child's peak memory starts from that of its parent.
    small, large = cost_at(arguments.program, 200), cost_at(arguments.program, 2000)
    bars = [small.seconds <= 10, small.peak_mib <= 1024, large.seconds <= 15 * small.seconds]
    bars += [score(arguments.program, name, range(arguments.seeds)) for name in FLEETS]
    print(f"the bars are {'met' if all(bars) else 'MISSED'}")
    return 0 if all(bars) else 1


if __name__ == "__main__":
    sys.exit(main())
