"""gpubench compare: verdicts, exit codes, and which files may meet."""

import shutil

import pytest
from result_samples import (
    H100,
    case,
    compared,
    document,
    failed,
    save,
    skipped,
    times,
    verdicts,
    write,
)

THROTTLED = {"conditions": {"throttled": True}}


@pytest.mark.parametrize(
    ("base", "new", "verdict", "code"),
    [
        (case(), case(median=101), "same", 0),
        (case(), case(median=103), "slower", 1),
        (case(), case(median=50), "faster", 0),
        (case(median=4), case(median=4.4), "same", 0),
        (case(median=4), case(median=5), "slower", 1),
        (case(margin=0.1), case(median=105, margin=0.1), "unclear", 0),
        (case(margin=0.1), case(median=100.1, margin=0.1), "unclear", 0),
        (case(margin=0.1), case(margin=0.1), "same", 0),
        (case(), case(median=115, **THROTTLED), "unclear", 0),
        (case(conditions={"other_process": True}), case(median=115), "unclear", 0),
        (case(), case(median=150, conditions={"power_capped": True}), "slower", 1),
        (case(), case(median=115, revision=2), "unclear", 0),
        (case(median=0), case(), "unclear", 0),
        (case(), None, "missing", 1),
        (case(), skipped(), "missing", 1),
        (case(), case(median=None), "missing", 1),
        (case(), failed(), "failed", 1),
        (None, failed(), "failed", 1),
        (case(), case(checked=False), "failed", 1),
        (case(checked=False), case(checked=False), "same", 0),
        (case(), case(goal_met=False), "failed", 1),
        (None, case(), "new", 0),
        (skipped(), case(), "new", 0),
        (failed(), case(), "new", 0),
        (skipped(), skipped(), "same", 0),
    ],
)
def test_verdict_and_exit_code(gpubench, base, new, verdict, code):
    for name, entry in (("a.json", base), ("b.json", new)):
        write(name, [case(0), *([entry] if entry else [])])
    result = compared(gpubench, "a.json b.json", code=code)
    assert verdicts(result) == {"s/b[n=0]": "same", "s/b[n=1]": verdict}
    assert result["passed"] == (code == 0)
    gpubench("compare a.json b.json --strict", code=int(code or verdict == "unclear"))
    if verdict == "unclear":
        assert ";" in result["cases"][0]["reason"], "a cause, then what to do"


@pytest.mark.parametrize(
    ("flags", "slower"),
    [
        ("", [1, 2]),
        ("--threshold 6", []),
        ("--threshold ' 6 %'", []),
        ("--threshold N=1=6", [2]),
        ("--threshold n=1=2 --threshold 10", [1]),
        ("--threshold s/b=9 --threshold n=2=1", [2]),
        ("--floor 6", []),
        ("--floor 4000NS", [1, 2]),
        ("--exclude n=1", [2]),
    ],
)
def test_threshold_and_floor(gpubench, flags, slower):
    write("a.json", [case(1), case(2)])
    write("b.json", [case(1, 105), case(2, 105)])
    found = verdicts(compared(gpubench, f"a.json b.json {flags}", code=int(bool(slower))))
    assert [i for i, v in found.items() if v == "slower"] == [f"s/b[n={n}]" for n in slower]


@pytest.mark.parametrize(
    "flag",
    ["--threshold=-1", "--threshold=nan", "--threshold=2,5", "--threshold=[=2", "--floor=1kg"],
)
def test_bad_flag_is_named(gpubench, flag):
    write("a.json", [case()])
    assert flag.split("=")[0] in gpubench(f"compare a.json a.json {flag}", code=2).stderr


@pytest.mark.parametrize(
    ("base", "new", "cause"),
    [
        (document([skipped()]), document([case()]), "no timed case"),
        (document([]), document([case()]), "no case in common"),
        (document([case(1)]), document([case(2)]), "no case in common"),
        (document([case()]), {**document([skipped()]), "dry_run": True}, "dry run"),
        (document([case()]), document([case(backend="host")]), "backends"),
        (document([case()]), document([case()], devices=[{"backend": "hip"}]), "backends"),
        (
            document([case(method={"timer": "events"})]),
            document([case(method={"timer": "kernel"})]),
            "timers",
        ),
        (
            document([case()], settings={"timer": "events"}),
            document([case()], settings={"timer": "kernel"}),
            "timers",
        ),
    ],
)
def test_never_passes_by_comparing_nothing(gpubench, base, new, cause):
    done = gpubench("compare --allow-other-gpu", save("a.json", base), save("b.json", new), code=2)
    assert cause in done.stderr
    assert done.stdout == ""


def test_another_model_needs_a_flag(gpubench):
    write("a.json", [case()])
    write("b.json", [case()], device="NVIDIA H200")
    assert "--allow-other-gpu" in gpubench("compare a.json b.json", code=2).stderr
    assert f"{H100} → NVIDIA H200" in gpubench("compare a.json b.json --allow-other-gpu").stdout


def test_shows_what_else_changed(gpubench):
    for name, n, copy in (("a.json", 1, 3000), ("b.json", 2, 2800)):
        ceilings = {"copy": copy, "read": 3100 + n}
        card = {"backend": "cuda", "name": H100, "uuid": f"GPU-{n}", "ceilings": ceilings}
        versions = {"driver": f"58{n}", "compiler": "gcc 12"}
        write(name, [case()], devices=[card], versions=versions, settings={"seed": n})
    changed = {d["what"]: d["new"] for d in compared(gpubench, "a.json b.json")["differences"]}
    assert changed == {
        "card": "GPU-2",
        "driver": "582",
        "setting seed": "2",
        "ceiling copy": "2800",
    }


def test_incomplete_file_fails_on_either_side(gpubench):
    write("a.json", [case()])
    write("b.json", [case()], complete=False)
    for sides in ("a.json b.json", "b.json a.json"):
        assert "b.json is incomplete" in gpubench(f"compare {sides}", code=1).stdout


def test_every_shard_must_be_there(gpubench):
    write("a.json", [case(1), case(2)])
    write("new/one/r.json", [case(1)], plan="p", shard={"index": 1, "count": 3})
    write("new/two/r.JSON", [case(2)], plan="p", shard={"index": 3, "count": 3})
    assert "NEW lacks shard 2/3" in gpubench("compare a.json new", code=1).stdout
    assert verdicts(compared(gpubench, "a.json new/one --subset")) == {"s/b[n=1]": "same"}
    write("new/empty.json", [], plan="another", shard={"index": 2, "count": 3})
    gpubench("compare a.json new", code=1)
    write("new/empty.json", [], plan="p", shard={"index": 2, "count": 3})
    gpubench("compare a.json new")


@pytest.mark.parametrize(
    ("base", "new", "verdict"),
    [
        ([100, 100.1, 99.9], [104], "slower"),
        ([100, 105, 95], [104], "unclear"),
        ([100], [130, 100, 100.1], "same"),
        ([100], [104, 104.1, 100], "slower"),
    ],
)
def test_repeated_files_and_attempts_are_runs(gpubench, base, new, verdict):
    for side, medians in (("a", base), ("b", new)):
        for index, median in enumerate(medians):
            write(f"{side}/{index}.json", [case(median=median)])
        write(f"{side}.json", [case(attempts=[{"time_us": times(m)} for m in medians])])
    folders = compared(gpubench, "a b", code=None)
    assert folders["cases"][0]["verdict"] == verdict
    assert folders == compared(gpubench, "a.json b.json", code=None)


def test_files_of_one_pairing_are_judged_in_pairs(gpubench):
    def side(name, factor, pairing):
        attempts = [{"time_us": times(drift * factor)} for drift in (200, 204, 196, 202, 198)]
        write(name, [case(attempts=attempts)], settings={"pairing": pairing})

    side("a.json", 1, "x")
    side("b.json", 1.01, "x")
    side("c.json", 1.01, "y")
    assert compared(gpubench, "a.json b.json --threshold 0.5", code=1)["counts"]["slower"] == 1
    assert compared(gpubench, "a.json c.json --threshold 0.5")["counts"]["unclear"] == 1


def test_folder_of_models_uses_the_matching_one(gpubench):
    write("base/h100.json", [case()])
    write("base/a100.json", [case(median=200)], device="A100")
    write("b.json", [case(median=110)])
    write("c.json", [case()], device="MI300X")
    assert compared(gpubench, "base b.json", code=1)["cases"][0]["base_us"] == 100
    assert "A100" in gpubench("compare base c.json --allow-other-gpu", code=2).stderr
    shutil.copytree("base", "copy")
    assert {entry["device"] for entry in compared(gpubench, "base copy")["cases"]} == {H100, "A100"}


def test_identity_survives_key_order_spelling_and_a_later_axis(gpubench):
    write("a.json", [case(params={"n": 1e3, "k": 2})])
    later = [
        case(params={"k": 2, "n": 1000, "mode": mode}, implied_params={"mode": "plain"})
        for mode in ("plain", "fancy")
    ]
    write("b.json", later)
    assert verdicts(compared(gpubench, "a.json b.json")) == {
        "s/b[k=2,n=1000,mode=plain]": "same",
        "s/b[k=2,n=1000,mode=fancy]": "new",
    }


def test_a_folder_matches_an_older_files_that_ends_in_a_slash(gpubench):
    write("a.json", [case(params={"folder": "/data/", "op": op}) for op in ("x", "y/")])
    write("b.json", [case(params={"folder": "/data", "op": op}) for op in ("x", "y/", "y")])
    assert verdicts(compared(gpubench, "a.json b.json")) == {
        "s/b[folder=/data,op=x]": "same",
        "s/b[folder=/data,op=y/]": "same",
        "s/b[folder=/data,op=y]": "new",
    }


def test_without_spread_threshold_and_floor_decide(gpubench):
    write("a.json", [case(time_us={"median": 100})])
    write("b.json", [case(time_us={"median": 102.1})])
    assert "no spread" in gpubench("compare a.json b.json", code=1).stdout
    write("b.json", [case()])
    assert "no spread" in gpubench("compare a.json b.json").stdout


def test_between_compares_within_one_file(gpubench):
    medians = {"cudnn": 300, "tuned": 100, "naive": 900}
    cases = [case(median=m, params={"n": 1, "variant": v}) for v, m in medians.items()]
    write("a.json", [*cases, case(benchmark="other")])
    result = compared(gpubench, "a.json --between 'Variant = CUDNN, tuned'")
    assert verdicts(result) == {"s/b[n=1,variant=tuned]": "faster"}
    gpubench("compare a.json --between variant=tuned,cudnn", code=1)
    assert "'tuned'" in gpubench("compare a.json --between variant=cudnn,tund", code=2).stderr
    for wrong in ("", "--between variant=tuned", "a.json --between variant=cudnn,tuned"):
        gpubench(f"compare a.json {wrong}", code=2)


def timed_by(timer, median, **method):
    return case(median=median, method={"timer": timer, "blocked": True, **method})


def test_the_graph_timer_has_its_own_floor_and_events_point_to_it(gpubench):
    for timer, code in (("graph", 1), ("events", 0)):
        write("a.json", [timed_by(timer, 2.3)], settings={"timer": timer})
        write("b.json", [timed_by(timer, 2.392)], settings={"timer": timer})
        notes = compared(gpubench, "a.json b.json", code=code).get("notes", [])
        assert any("--timer graph" in note for note in notes) == (timer == "events")


@pytest.mark.parametrize(("median", "verdict"), [(4.1, "unclear"), (4.3, "slower")])
def test_a_short_kernel_may_shift_for_a_whole_process(gpubench, median, verdict):
    write("a.json", [timed_by("events", 3.36)])
    write("b.json", [timed_by("events", median)])
    assert verdicts(compared(gpubench, "a.json b.json", code=None)) == {"s/b[n=1]": verdict}


@pytest.mark.parametrize(("timer", "verdict"), [("events", "slower"), ("host", "unclear")])
def test_a_gpu_call_that_waits_has_the_noise_of_the_host(gpubench, timer, verdict):
    write("a.json", [timed_by(timer, 21)])
    write("b.json", [timed_by(timer, 22.5)])
    assert verdicts(compared(gpubench, "a.json b.json", code=None)) == {"s/b[n=1]": verdict}


@pytest.mark.parametrize(("launches", "verdict"), [(1, "slower"), (20, "unclear")])
def test_each_launch_adds_to_the_noise_of_events(gpubench, launches, verdict):
    write("a.json", [timed_by("events", 60)])
    write("b.json", [timed_by("events", 63, launches=launches)])
    assert verdicts(compared(gpubench, "a.json b.json", code=None)) == {"s/b[n=1]": verdict}


def test_power_policies_do_not_mix_and_an_older_file_is_burst(gpubench):
    write("old.json", [case(conditions={"power_capped": True}), case(2)])
    for policy in ("burst", "sustained"):
        write(f"{policy}.json", [case(), case(2)], settings={"power": policy})
    for base in ("old", "burst"):
        assert "--power" in gpubench(f"compare {base}.json sustained.json", code=2).stderr
    [note] = compared(gpubench, "old.json burst.json")["notes"]
    assert "s/b[n=1] met the power cap in old.json" in note
