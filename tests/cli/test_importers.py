"""Files of nvbench, Google Benchmark and primbench, in the layouts that those tools write."""

import math
import shlex

import pytest
from result_samples import H100, case, compared, csv_rows, save, verdicts, write

COLD = "nv/cold/time/gpu/"


def state(n=1, us=100.0, *, device=0, figures=None, **more):
    cold = {"nv/cold/sample_size": 400, COLD + "mean": us / 1e6, COLD + "stdev/relative": 0.01}
    return {
        "name": f"Device={device} N={n}",
        "device": device,
        "axis_values": [{"name": "N", "type": "int64", "value": str(n)}],
        "summaries": [
            {"tag": tag, "data": [{"name": "value", "type": "float64", "value": str(value)}]}
            for tag, value in (cold if figures is None else figures).items()
        ],
        "is_skipped": False,
        **more,
    }


def nvbench(*states, devices=(H100,), layout=1):
    return {
        "meta": {"argv": ["./my bench"], "version": {"json": {"major": layout}}},
        "devices": [{"id": index, "name": name} for index, name in enumerate(devices)],
        "benchmarks": [{"name": "sum", "states": states}],
    }


def row(name="Sum/1", time=100.0, unit="us", **more):
    return {"name": name, "real_time": time, "cpu_time": 1, "time_unit": unit, **more}


def aggregate(kind, time):
    keys = {"run_name": "Sum/1", "run_type": "aggregate", "aggregate_name": kind, "repetitions": 9}
    return row(f"Sum/1_{kind}", time, **keys)


def google(*rows):
    return {"context": {"executable": "./bench", "caches": [{"level": 1}]}, "benchmarks": rows}


def primbench(us=100.0, **settings):
    general = {"algorithm": "copy", "gpu": {"name": "MI300X"}, "backend": {"name": "hip"}}
    entry = {"name": "type: int", "meta": {"algo": "copy", "type": "int"}, "noise_percent": 0.05}
    rates = {"items": 1000, "items_per_second": 1e9 / us, "bytes_per_second": 8e9 / us}
    return {
        "context": {"general": general, "settings": {"size": 4000, "hot": False, **settings}},
        "specializations": [{**entry, **rates}],
    }


def read(gpubench, content):
    return csv_rows(gpubench, save("peer.json", content))


def judged(gpubench, base, new, code):
    return compared(gpubench, "", save("a.json", base), save("b.json", new), code=code)


@pytest.mark.parametrize(("us", "verdict"), [(101, "same"), (110, "slower"), (90, "faster")])
@pytest.mark.parametrize(
    ("file_at", "rerun"),
    [
        (lambda us: nvbench(state(us=us)), "'./my bench' --devices 0 --benchmark sum --axis N=1"),
        (lambda us: google(row(time=us)), "./bench --benchmark_filter=^Sum/1$"),
        (primbench, "--filter '^type: int$' --size 4000"),
    ],
    ids=["nvbench", "google", "primbench"],
)
def test_verdict_and_the_peers_own_rerun_command(gpubench, file_at, rerun, us, verdict):
    (entry,) = judged(gpubench, file_at(100), file_at(us), int(verdict == "slower"))["cases"]
    assert entry["verdict"] == verdict
    assert entry["new_us"] == pytest.approx(us)
    words = shlex.split(rerun)
    assert shlex.split(entry["rerun"])[-len(words) :] == words


@pytest.mark.parametrize(
    ("figures", "median", "has_interval"),
    [
        (None, 100, True),
        ({COLD + "mean": 2e-6, COLD + "stdev/relative": "inf"}, 2, False),
        ({COLD + "mean": 2e-6, "nv/batch/time/gpu/mean": 1e-6}, 2, False),
        ({"nv/batch/time/gpu/mean": 1e-6}, 1, False),
        ({"nv/cpu_only/time/cpu/mean": 3e-6}, 3, False),
    ],
)
def test_nvbench_headline_time(gpubench, figures, median, has_interval):
    (entry,) = read(gpubench, nvbench(state(figures=figures)))
    assert float(entry["median_us"]) == pytest.approx(median)
    assert bool(entry["ci_high_us"]) == has_interval


def test_nvbench_states_without_a_time(gpubench):
    new = nvbench(
        state(1, is_skipped=True, skip_reason="too large", summaries=None),
        state(2, is_skipped=True, skip_reason="Unexpected error: bad_alloc", summaries=None),
        state(3, figures={"nv/cold/sample_size": 0, "nv/batch/time/gpu/mean": 1e-4}),
    )
    found = verdicts(judged(gpubench, nvbench(state(1), state(2), state(3)), new, 1))
    assert [found[f"nvbench/sum[N={n}]"] for n in (1, 2, 3)] == ["missing", "failed", "missing"]


def test_nvbench_devices_are_judged_apart(gpubench):
    def file_at(us):
        return nvbench(state(), state(us=us, device=1), devices=(H100, "A100"))

    cases = judged(gpubench, file_at(200), file_at(220), 1)["cases"]
    assert {entry["device"]: entry["verdict"] for entry in cases} == {
        H100: "same",
        "A100": "slower",
    }


def test_nvbench_layout_from_before_2022_matches_todays(gpubench):
    summaries = {"Average GPU Time (Cold)": {"value": {"type": "float64", "value": "1e-4"}}}
    axes = {"N": {"type": "int64", "value": "1"}}
    old = nvbench()
    old["benchmarks"][0]["states"] = {"N=1": {"axis_values": axes, "summaries": summaries}}
    assert verdicts(judged(gpubench, old, nvbench(state()), 0)) == {"nvbench/sum[N=1]": "same"}


def test_google_units_are_per_row(gpubench):
    units = ["ns", "us", "ms", "s"]
    rows = read(gpubench, google(*(row(f"Sum/{n}", 2, unit) for n, unit in enumerate(units))))
    assert [float(entry["median_us"]) for entry in rows] == [0.002, 2, 2000, 2e6]


@pytest.mark.parametrize(
    "rows",
    [
        [row(time=t, run_name="Sum/1") for t in (99, 100, 131)] + [aggregate("cv", math.nan)],
        [aggregate("mean", 110), aggregate("median", 100), aggregate("stddev", 1)],
        [row(time=99), row(time=101), row("Sum/1_mean", 7), row("Sum/1_stddev", 1)],
        [row(time=99), row(time=101), {"name": "Sum_BigO"}, {"name": "Sum_RMS"}],
    ],
    ids=["repetitions", "aggregates only", "aggregates by suffix", "complexity"],
)
def test_google_aggregates_are_not_cases(gpubench, rows):
    (entry,) = read(gpubench, google(*rows))
    assert entry["id"] == "Sum/1"
    assert float(entry["ci_low_us"]) < float(entry["median_us"]) == 100


def test_google_names_give_axes(gpubench):
    first, second = read(gpubench, google(row("Copy/pinned/64/threads:2"), row("Running_mean")))
    assert (first["benchmark"], first["arg1"], first["threads"]) == ("Copy/pinned", "64", "2")
    assert second["benchmark"] == "Running_mean"


def test_google_failed_skipped_and_non_finite_rows(gpubench):
    rows = [
        row("a", 0, error_occurred=True, error_message="said NaN"),
        row("b", 0, skipped=True, skip_message="no GPU"),
        row("c", math.nan),
        row("d", bytes_per_second=math.inf, counter=-math.inf),
    ]
    entries = read(gpubench, google(*rows))
    assert [entry["status"] for entry in entries] == ["failed", "skipped", "failed", "ok"]
    assert [entry["reason"] for entry in entries[:2]] == ["said NaN", "no GPU"]
    assert entries[3]["gb_per_s"] == ""


def test_google_without_repetitions_says_so(gpubench):
    (note,) = judged(gpubench, google(row()), google(row(time=103)), 1)["notes"]
    assert "no spread" in note
    assert "threshold and floor" in note


def test_primbench_rates(gpubench):
    (entry,) = read(gpubench, primbench())
    assert (entry["id"], entry["traffic_bytes"]) == ("primbench/copy[type=int,size=4000]", "8000")
    assert read(gpubench, primbench(math.nan))[0]["status"] == "failed"


@pytest.mark.parametrize(
    ("base", "new", "cause"),
    [
        (primbench(), primbench(size=8000), "no case in common"),
        (primbench(), primbench(hot=True), "no case in common"),
        (primbench(), primbench(dry=True), "dry run"),
        (nvbench(state()), nvbench(state(), devices=["A100"]), "GPU models"),
        (nvbench(state()), nvbench(state(), layout=2), "b.json: at .meta.version.json: layout 2"),
        (nvbench(state()), google(row()), "across tools"),
        (google(row()), google(row(unit="min")), "b.json: at .benchmarks[0].time_unit"),
        (google(row()), google(row(time="1,5")), "b.json: at .benchmarks[0].real_time"),
        (google(row()), google(row(time=-1)), "b.json: at case 1"),
    ],
)
def test_refusals(gpubench, base, new, cause):
    assert cause in gpubench("compare", save("a.json", base), save("b.json", new), code=2).stderr


def test_peer_and_gpubench_files_share_a_report(gpubench):
    rows = csv_rows(gpubench, write("own.json", [case()]), save("peer.json", primbench()))
    assert [entry["source_file"] for entry in rows] == ["own.json", "peer.json"]


def google_rows(name, nanoseconds, **first):
    rows = [{"name": "BM", "run_type": "iteration", "real_time": nanoseconds} for _ in range(4)]
    rows[0] |= first
    return save(name, {"context": {}, "benchmarks": rows})


@pytest.mark.parametrize(
    ("mishap", "as_new"),
    [
        ({"skipped": True, "skip_message": "busy", "real_time": 0}, 0),
        ({"error_occurred": True, "error_message": "busy", "real_time": 0}, 1),
        ({"skipped": 3.0, "error_occurred": 2}, 0),
    ],
)
def test_google_repetitions_count_beside_a_lost_one_or_a_counter(gpubench, mishap, as_new):
    google_rows("odd.json", 1000, **mishap)
    gpubench("compare odd.json", google_rows("slow.json", 2000), code=1)
    gpubench("compare odd.json", google_rows("same.json", 1000))
    gpubench("compare same.json odd.json", code=as_new)


def test_primbench_files_of_other_custom_settings_are_refused(gpubench):
    for name, segments in (("a.json", 4), ("b.json", 4), ("c.json", 64)):
        head = {"general": {"algorithm": "a", "gpu": {}}, "custom_settings": {"segments": segments}}
        timed = {"name": "x", "items": 10, "items_per_second": 1e5}
        save(name, {"context": head, "specializations": [timed]})
    gpubench("compare a.json b.json")
    assert "segments" in gpubench("compare a.json c.json", code=2).stderr


def test_an_nvbench_median_is_not_compared_with_a_mean(gpubench):
    for name, figures in (
        ("old.json", {"mean": 1.2e-4}),
        ("new.json", {"mean": 1.2e-4, "median": 1e-4}),
    ):
        summaries = [
            {"tag": f"nv/cold/time/gpu/{tag}", "data": [{"name": "value", "value": str(value)}]}
            for tag, value in figures.items()
        ]
        save(name, {"benchmarks": [{"name": "b", "states": [{"summaries": summaries}]}]})
    assert float(csv_rows(gpubench, "new.json")[0]["median_us"]) == pytest.approx(100)
    assert compared(gpubench, "new.json old.json")["cases"][0]["change_percent"] == 0
