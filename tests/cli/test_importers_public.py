"""Files that the peers really wrote. They are others' work, so GPUBENCH_FORMATS names a folder."""

import os
import statistics
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from result_samples import compared, csv_rows, load

FOLDER = Path(os.environ.get("GPUBENCH_FORMATS", "")).resolve()
MEAN = "nv/cold/time/gpu/mean"
pytestmark = pytest.mark.skipif(
    not os.environ.get("GPUBENCH_FORMATS"), reason="GPUBENCH_FORMATS is not set"
)


def nvbench_times(content):
    states = [state for benchmark in content["benchmarks"] for state in benchmark["states"]]
    summaries = [{s["tag"]: s for s in state["summaries"] or []} for state in states]
    return [
        float(tags.get("nv/cold/time/gpu/median", tags[MEAN])["data"][0]["value"]) * 1e6
        for tags in summaries
        if MEAN in tags
    ]


def google_times(content):
    runs = defaultdict(list)
    for row in content["benchmarks"]:
        if not row["name"].endswith(("_mean", "_median", "_stddev", "_cv")):
            unit_us = {"ns": 1e-3, "us": 1, "ms": 1e3, "s": 1e6}[row["time_unit"]]
            runs[row["name"]].append(row["real_time"] * unit_us)
    return [statistics.median(times) for times in runs.values()]


def primbench_times(content):
    return [1e6 * s["items"] / s["items_per_second"] for s in content["specializations"]]


@pytest.mark.parametrize(
    ("tool", "times_of"),
    [
        ("nvbench", nvbench_times),
        ("google-benchmark", google_times),
        ("primbench", primbench_times),
    ],
)
def test_every_time_is_read_and_a_file_equals_itself(gpubench, tool, times_of):
    paths = sorted((FOLDER / tool).glob("*.json"))
    assert paths
    for path in paths:
        read = [float(row["median_us"]) for row in csv_rows(gpubench, path) if row["median_us"]]
        assert sorted(read) == pytest.approx(sorted(times_of(load(path)))), path
        Path("copy.json").write_bytes(path.read_bytes())
        judged = compared(gpubench, "copy.json", path)["cases"]
        assert {entry["verdict"] for entry in judged} == {"same"}


def test_nvbench_skips_are_kept(gpubench):
    rows = csv_rows(gpubench, FOLDER / "nvbench/test_ref.excerpt.json")
    assert Counter(row["status"] for row in rows) == {"ok": 36, "skipped": 38}


def test_two_runs_of_one_nvbench_program_do_not_differ(gpubench):
    runs = [FOLDER / f"nvbench/h100_reduce_run{n}.json" for n in (1, 2)]
    for sides in (runs, runs[::-1]):
        assert compared(gpubench, "", *sides)["counts"]["same"] == 4
