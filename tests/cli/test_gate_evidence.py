"""The gate passes no large slowdown, counts all of the evidence, and does not cry wolf."""

import json
import math
import random
from pathlib import Path

import pytest
from history_samples import commit, git
from result_samples import case, compared, failed, save, skipped, verdicts, write

SHARED = {"other_process": True}
UNBLOCKED = {"timer": "events", "blocked": False}


def spread(median, fastest, **more):
    ends = {"min": fastest, "ci_low": fastest, "ci_high": 2 * median - fastest}
    return case(time_us={"median": median, **ends}, **more)


def runs(folder, medians, dated=lambda index: {}):
    for index, median in enumerate(medians):
        write(f"{folder}/{index}.json", [case(median=median)], **dated(index))
    return folder


def of_builds(index):
    return {"commit": str(index) * 40, "date": f"2026-05-01T10:0{index}:00Z"}


def verdict(gpubench, words):
    return compared(gpubench, words, code=None)["cases"][0]["verdict"]


@pytest.mark.parametrize(
    ("base", "new", "expected"),
    [
        (case(), spread(400, 126), "slower"),
        (case(), spread(400, 124), "unclear"),
        (case(), case(median=130, conditions=SHARED), "slower"),
        (case(), case(median=120, conditions=SHARED), "unclear"),
        (case(conditions=SHARED), case(median=130), "slower"),
        (case(), case(median=130, revision=2), "slower"),
        (case(), case(median=110, revision=2), "unclear"),
        (case(items=10), case(median=200, items=20, revision=2), "same"),
        (case(items=10), case(median=100, items=5, revision=2), "slower"),
        (case(median=3), case(median=6, method=UNBLOCKED), "slower"),
        (case(median=30), case(median=35, method=UNBLOCKED), "unclear"),
    ],
)
def test_nothing_excuses_a_large_slowdown(gpubench, base, new, expected):
    write("a.json", [base])
    write("b.json", [new])
    [judged] = compared(gpubench, "a.json b.json", code=int(expected == "slower"))["cases"]
    assert judged["verdict"] == expected
    assert expected == "same" or ";" in judged["reason"], "a cause, then what would settle it"
    gpubench("compare a.json b.json --threshold 400")


@pytest.mark.parametrize(
    ("base", "new", "expected"),
    [
        ([100, 100.1, 105, 99.9, 100], [104.5], "unclear"),
        ([100, 100.1, 105, 99.9, 100], [107], "slower"),
        ([100, 100.1, 160, 99.9, 100], [110], "slower"),
        ([100, 300], [150], "slower"),
        ([100, 101, 99], [190, 400, 800], "slower"),
        ([100], [100, 100, 400, 400, 400], "slower"),
    ],
)
def test_the_spread_of_the_base_runs_counts_but_for_one_stall(gpubench, base, new, expected):
    assert verdict(gpubench, f"{runs('a', base)} {runs('b', new)}") == expected


def test_a_slow_run_is_named_when_it_is_left_out(gpubench):
    [note] = compared(gpubench, f"{runs('a', [100])} {runs('b', [100, 170, 100])}")["notes"]
    assert "170" in note and "outlier" in note


@pytest.mark.parametrize(
    "dated", [of_builds, lambda index: {"date": f"2026-0{index + 1}-01 10:00:00"}]
)
def test_older_files_of_new_do_not_outvote_the_newest(gpubench, dated):
    words = f"{runs('a', [100])} {runs('b', [100, 100, 100, 110], dated)}"
    assert len(compared(gpubench, words, code=1)["notes"]) == 3


def test_base_counts_from_the_last_build_that_changed_the_time(gpubench):
    assert (
        verdict(gpubench, f"{runs('a', [200, 201, 200, 100], of_builds)} {runs('b', [150])}")
        == "slower"
    )
    assert verdict(gpubench, f"{runs('a', [100, 100, 100, 150, 150], of_builds)} b") == "same"


def test_every_file_of_a_folder_is_judged_or_named(gpubench):
    write("a.json", [case()])
    write("new/gpubench-results.json", [case()])
    save("new/summary.json", {"another": "format"})
    write("new/.old/r.json", [case()])
    Path("new/loop").symlink_to(".")
    told = gpubench("compare a.json new").stderr
    assert "new/summary.json" in told and "new/.old" in told
    write("elsewhere/r.json", [failed(2)])
    Path("new/job").symlink_to("../elsewhere")
    write("new/beside.json", [failed(3)])
    write("new/h200.json", [failed(4)], device="H200")
    assert compared(gpubench, "a.json new", code=1)["counts"]["failed"] == 3


def test_no_file_is_its_own_baseline(gpubench):
    runs("all", [100, 104])
    Path("link").symlink_to("all")
    for words in ("all all", "all link", "all/0.json link/0.json"):
        assert "the same files" in gpubench(f"compare {words}", code=2).stderr
    for words in ("all all/1.json", "all/0.json all"):
        assert compared(gpubench, words, code=1)["cases"][0]["change_percent"] == pytest.approx(4)


@pytest.mark.parametrize(
    "detail",
    [
        {"multiprocessors": 16},
        {"power_limit_w": 350},
        {"memory_bytes": 10 << 30},
        {"architecture": "gfx1100"},
    ],
)
def test_a_name_alone_does_not_make_one_model(gpubench, detail):
    card = {"backend": "cuda", "name": "G", "multiprocessors": 132, "power_limit_w": 700}
    card |= {"memory_bytes": 80 << 30, "architecture": "gfx942"}
    write("base/whole.json", [case()], devices=[card])
    write("new.json", [case(median=300)], devices=[card | detail])
    assert "--allow-other-gpu" in gpubench("compare base new.json", code=2).stderr
    write("base/part.json", [case(median=300)], devices=[card | detail])
    assert verdict(gpubench, "base new.json") == "same"


def google(name, times_ns):
    rows = [
        {
            "name": f"BM_{number}",
            "run_type": "iteration",
            "real_time": time * wobble,
            "time_unit": "ns",
        }
        for number, time in enumerate(times_ns)
        for wobble in (0.997, 1, 1.003)
    ]
    return save(name, {"context": {}, "benchmarks": rows})


def test_nanoseconds_count_for_a_tool_that_resolves_them(gpubench):
    words = f"{google('a.json', [50, 2])} {google('b.json', [100, 2.02])}"
    assert verdicts(compared(gpubench, words, code=1)) == {"BM_0": "slower", "BM_1": "same"}


@pytest.mark.bulk
def test_shared_runners_raise_few_false_alarms_and_a_real_slowdown_still_fails(gpubench):
    """Five base runs with 7.5% of noise, of which 6% is common to a run."""
    chance = random.Random(7)
    trials, cases, alarms, found = 150, 20, 0, 0
    for _ in range(trials):
        for name in [*(f"base/{index}.json" for index in range(5)), "new.json"]:
            common = chance.gauss(0, 0.06)
            times = [5000 * math.exp(common + chance.gauss(0, 0.045)) for _ in range(cases + 1)]
            google(name, [times[0] * (1.6 if name == "new.json" else 1), *times[1:]])
        judged = verdicts(compared(gpubench, "base new.json", code=None))
        found += judged.pop("BM_0") == "slower"
        alarms += list(judged.values()).count("slower")
    assert alarms <= 0.02 * trials * cases and found >= 0.98 * trials


def with_metric(value, name="au", better="higher", unit="%", **more):
    return case(counters={name: {"value": value, "unit": unit, "better": better}}, **more)


@pytest.mark.parametrize(
    ("base", "new", "code"),
    [
        ([with_metric(100)], with_metric(79), 1),
        ([with_metric(100)], with_metric(81), 0),
        ([with_metric(100)], with_metric(500), 0),
        ([with_metric(0, better="lower")], with_metric(3, better="lower"), 1),
        ([with_metric(v) for v in (100, 99.8, 100.1)], with_metric(93), 1),
        ([with_metric(v) for v in (100, 80, 120)], with_metric(70), 0),
        ([with_metric(1, "step_p99", "lower")], with_metric(9, "step_p99", "lower"), 0),
        ([with_metric(1, better="")], with_metric(9, better=""), 0),
    ],
)
def test_a_metric_with_a_direction_is_judged_and_every_one_is_shown(gpubench, base, new, code):
    for index, entry in enumerate(base):
        write(f"a/{index}.json", [entry])
    write("b.json", [new])
    [name] = new["counters"]
    for form in ("table", "markdown", "json", "junit"):
        assert name in gpubench(f"compare a b.json --format {form}", code=code).stdout.replace(
            "\\", ""
        )


@pytest.mark.parametrize(
    ("name", "unit", "better", "value", "more", "code"),
    [
        ("energy", "J", "lower", 30, {"revision": 2}, 1),
        ("energy", "J", "lower", 30, {"revision": 2, "items": 300, "median": 300}, 0),
        ("energy", "J", "lower", 10, {"revision": 2, "items": 50, "median": 50}, 1),
        ("au", "%", "higher", 5, {"revision": 2, "items": 50, "median": 50}, 1),
        ("scratch", "MiB", "lower", 10, {"revision": 2, "items": 50, "median": 50}, 0),
        ("scratch", "MiB", "lower", 20, {"revision": 2, "items": 200, "median": 200}, 0),
        ("max_memory", "MiB", "lower", 30, {}, 1),
        ("worst_error", "", "lower", 30, {}, 1),
        ("step_max", "ms", "lower", 30, {}, 0),
        ("max_latency", "", "lower", 30, {}, 0),
        ("energy", "J", "lower", 40, {"median": 25}, 1),
        ("hits", "", "higher", 2.5, {"median": 25}, 1),
    ],
)
def test_no_metric_escapes_as_revised_a_tail_or_derived(
    gpubench, name, unit, better, value, more, code
):
    write("a.json", [with_metric(10, name, better, unit, items=100)])
    write("b.json", [with_metric(value, name, better, unit, **{"items": 100} | more)])
    assert (f"{name} is worse" in gpubench("compare a.json b.json", code=code).stdout) == (
        code == 1
    )


@pytest.mark.parametrize(
    ("unit", "value", "margin", "expected"),
    [
        ("GiB/s", 70, 0.2, "unclear"),
        ("GiB/s", 70, 0.01, "slower"),
        ("GiB/s", 49, 0.9, "slower"),
        ("%", 70, 0.2, "slower"),
    ],
)
def test_a_rate_is_as_noisy_as_the_time_beside_it(gpubench, unit, value, margin, expected):
    write("a.json", [with_metric(100, "read", unit=unit, margin=margin)])
    write("b.json", [with_metric(value, "read", unit=unit, median=101, margin=margin)])
    assert verdict(gpubench, "a.json b.json") == expected


def test_a_metric_that_new_lacks_is_named(gpubench):
    write("a.json", [case(counters={"hits": {"value": 9, "better": "higher"}})])
    write("b.json", [case()])
    assert "NEW lacks the metric hits in 1 of" in gpubench("compare a.json b.json").stdout
    assert "lacks" not in gpubench("compare b.json a.json").stdout


def test_a_rate_that_derives_from_the_time_is_not_judged_again(gpubench):
    write("a.json", [with_metric(100)])
    write("b.json", [with_metric(100 / 1.4, median=140)])
    assert verdict(gpubench, "a.json b.json --threshold 25 --floor 50") == "same"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--threshold n=1", "no percentage"),
        ("--threshold 'b.*n=1'", "no percentage"),
        ("--threshold '(n|rows)=300'", "no percentage"),
        ("--threshold '[mn]=300'", "no percentage"),
        ("--threshold =300", "is empty"),
        ("--threshold 's/b|=300'", "is empty"),
        ("--threshold n==300", "is empty"),
        ("--threshold n=7=5", "matches no id"),
        ("--exclude n=7", "matches no id"),
        ("--filter '(.*)*(.*)*z'", "takes too long"),
        ("--filter '((x?){200}){200}'", "repeats too much"),
    ],
)
def test_a_slip_in_a_pattern_is_exit_2(gpubench, flags, cause):
    for name in ("a.json", "b.json"):
        write(name, [case(benchmark="b" * 40)])
    assert cause in gpubench(f"compare a.json b.json {flags}", code=2).stderr


def test_a_whole_id_works_as_a_pattern_and_shards_may_share_one(gpubench):
    write("a.json", [case(1), case(11)])
    write("b.json", [case(1, 110), case(11)])
    for pattern in ("s/b[n=1]", "s/.*", ".*", "n=(1|2)", "n=1.*"):
        gpubench("compare a.json b.json --threshold", f"{pattern}=15")
    assert verdicts(compared(gpubench, "a.json b.json --exclude S/b[n=1]")) == {"s/b[n=11]": "same"}
    for name in ("a.json", "b.json"):
        write(name, [case(1)], shard={"index": 1, "count": 2})
    gpubench("compare a.json b.json --subset --threshold n=2=5")


def test_a_run_takes_any_pattern_of_its_catalogue(gpubench):
    plan = "run --benchmark softmax/forward --set variant=safe --dry-run --exclude"
    for pattern in ("variant=online", "dtype=bf16", "topk", "batch=4096"):
        gpubench(plan, pattern)
    assert "matches no id" in gpubench(plan, "variant=onlien", code=2).stderr
    assert "matches no id" in gpubench("list --exclude onlien", code=2).stderr


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        ("s/b[n=1] +31%\nn=2 removed\nn=1 au=50%", 0),
        ("\ufeff# meant\r\n S/B[n=1]\t31 %  # wider rows\r\nn=2 REMOVED\r\nn=1 AU=-50%\r\n", 0),
        ("s/b[n=1] +29%\nn=2 removed\nn=1 au=50%", 1),
        ("s/b[n=1] +31%\nn=1 au=50%", 1),
        ("s/b[n=1] +31%\nn=2 removed", 1),
        ("# meant\r'n=1' + 31%\rn=2 removed\rn=1 au = - 50 %\r", 0),
        ('"s/b[n=1]" time=31%\nn=2 removed\nn=1+ au=+50%', 0),
        ("s/b[n=1]", 2),
        ("s/b[n=1] -31%", 2),
    ],
)
def test_a_pull_request_accepts_what_it_means_and_no_more(gpubench, lines, code):
    write("a.json", [with_metric(100), case(2)])
    write("b.json", [with_metric(55, median=130)])
    Path("accepted.txt").write_text(lines, newline="")
    done = gpubench("compare a.json b.json --strict --accept accepted.txt", code=code)
    assert (
        code == 1
        or ("2 accepted" if code == 0 else "accepted.txt, line 1") in done.stdout + done.stderr
    )


@pytest.mark.parametrize(
    ("line", "cause"), [("s/bb +50%", "matches no case"), ("s/b ua=50%", "no metric ua")]
)
def test_a_line_that_can_accept_nothing_is_named(gpubench, line, cause):
    write("a.json", [with_metric(100)])
    write("b.json", [with_metric(100, median=130)])
    Path("accepted.txt").write_text(f"# meant\n{line}\n")
    [note] = compared(gpubench, "a.json b.json --accept accepted.txt", code=1)["notes"]
    assert "accepted.txt, line 2" in note and cause in note


@pytest.mark.parametrize(
    ("before", "most", "code"), [(0, "100%", 0), (0, "99%", 1), (7, "-50%", 1)]
)
def test_a_rise_of_a_metric_is_accepted_from_zero_too(gpubench, before, most, code):
    write("a.json", [with_metric(before, "scratch", "lower")])
    write("b.json", [with_metric(9, "scratch", "lower")])
    Path("accepted.txt").write_text(f"s/b scratch={most}")
    gpubench("compare a.json b.json --accept accepted.txt", code=code)


@pytest.mark.parametrize(
    ("new", "pattern", "code"),
    [
        ([case(3)], "n=[12]", 0),
        ([case(3)], "n=1", 1),
        ([case(3)], "n=7", 2),
        ([], "n=[12]", 2),
        ([case(1), skipped(2)], "n=2", 0),
        ([case(1), failed(2)], "n=2", 1),
    ],
)
def test_cases_may_all_be_renamed_or_now_be_skipped(gpubench, new, pattern, code):
    write("a.json", [case(1), case(2)])
    write("b.json", new)
    Path("accepted.txt").write_text(f"{pattern} removed")
    gpubench("compare a.json b.json --accept accepted.txt", code=code)


def commit_all():
    git("init", "--quiet")
    git("add", ".")
    return commit("test")


def test_an_acceptance_is_spent_once_the_base_has_it(gpubench):
    write("b.json", [case(median=120)])
    before = commit_all()
    Path("accepted.txt").write_text("n=1 +25%\n")
    for base_commit, code in ((before, 0), ("f" * 40, 0), (commit_all(), 1)):
        write("a.json", [case()], commit=base_commit)
        told = gpubench("compare a.json b.json --accept accepted.txt", code=code).stdout
        assert ("is spent" in told) == (code == 1)
    Path("accepted.txt").write_text("n=1 +25%\nn=1 +25%  # and again\n")
    gpubench("compare a.json b.json --accept accepted.txt")


def test_an_acceptance_is_spent_for_each_case_that_the_baseline_has_taken(gpubench):
    write("base.json", [case(1), case(2)], commit=commit_all())
    Path("accepted.txt").write_text("s/b +25%\n")
    write("meant.json", [case(1, 120), case(2, 120)], commit=commit_all())
    gpubench("baseline update base.json meant.json --filter n=1")
    write("again.json", [case(1, 144), case(2, 120)])
    judged = compared(gpubench, "base.json again.json --accept accepted.txt", code=1)
    assert verdicts(judged) == {"s/b[n=1]": "slower", "s/b[n=2]": "accepted"}


@pytest.mark.parametrize(("model", "code"), [("updated", 1), ("not updated", 0)])
def test_an_acceptance_is_spent_for_each_model_by_itself(gpubench, model, code):
    write("base/1.json", [case()], device="not updated", commit=commit_all())
    Path("accepted.txt").write_text("n=1 +25%\n")
    write("base/2.json", [case()], device="updated", commit=commit_all())
    write("new.json", [case(median=120)], device=model)
    gpubench("compare base new.json --accept accepted.txt", code=code)


def test_an_acceptance_stays_spent_when_its_file_is_tidied(gpubench):
    Path("accepted.txt").write_text("n=1 +25%\nn=2 +5%\nn=3 +5%\n")
    write("a.json", [case()], commit=commit_all())
    write("b.json", [case(median=120)])
    Path("ci").mkdir()
    git("mv", "accepted.txt", "ci/meant.txt")
    Path("link.txt").symlink_to("ci/meant.txt")
    Path("link.txt").write_text("n=1   +25%\nn=2 +5%\nn=3 +5%\n")
    for path in ("ci/meant.txt", "link.txt"):
        assert "is spent" in gpubench(f"compare a.json b.json --accept {path}", code=1).stdout


def test_another_build_type_is_named_in_every_format(gpubench):
    results = gpubench.json("run --benchmark spin --set duration=1 --iters 1 --cache hot")
    built_as = results["context"]["versions"]["build_type"]
    save("a.json", results)
    Path("b.json").write_text(json.dumps(results).replace(f'"{built_as}"', '"Debug"'))
    for form in ("table", "markdown", "json", "junit"):
        assert "Debug" in gpubench(f"compare a.json b.json --format {form}").stdout
