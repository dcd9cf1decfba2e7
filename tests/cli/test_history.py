"""gpubench history: what it finds, and when it fails."""

import random

import pytest
from history_samples import card, commit_of, found, history, step, write_nights, write_times
from result_samples import case


@pytest.mark.parametrize("us_per_night", [1, -1])
def test_a_step_within_one_runs_noise_is_not_lost_in_a_drift(gpubench, us_per_night):
    """On the host a run's noise is taken to be 2%."""

    def cases_of(night):
        us = (1000 + us_per_night * night) * (1.05 if night >= 111 else 1)
        return [case(median=us, backend="host")]

    write_nights(120, cases_of)
    assert ("step", 111, "failing") in [
        (kind, night, status)
        for kind, night, _, status in found(history(gpubench, code=1), "status")
    ]


def test_steps_and_drifts_are_found_and_outliers_are_not(gpubench):
    outliers = [1150 if night in (0, 17, 40, 41, 99) else 1000 for night in range(100)]
    ramp = [1000 + 0.4 * night for night in range(100)]
    late_ramp = [1000 + max(0, night - 50) for night in range(100)]
    ramp_and_step = [us + (100 if night >= 95 else 0) for night, us in enumerate(ramp)]
    write_times(outliers, step(30, 70, 1), step(60, 40, -8), ramp, late_ramp, ramp_and_step)
    answer = history(gpubench, code=1)
    by_case = {}
    for *change, name in found(answer, "status", "id"):
        by_case.setdefault(int(name[-2]), []).append(tuple(change))
    [(kind, night, percent, status)] = by_case.pop(4)
    assert (kind, percent, status) == ("drift", 5, "old") and 45 <= night <= 60
    assert by_case == {
        1: [("step", 30, 1, "old")],
        2: [("step", 60, -8, "better")],
        3: [("drift", 0, 4, "old")],
        5: [("step", 95, 10, "failing"), ("drift", 0, 4, "old")],
    }
    assert [entry["id"] for entry in answer["unconfirmed"]] == ["s/b[n=0]"]


def drift(nights):
    """It passes 2% after 40 nights."""
    return [1000 + 0.5 * night for night in range(nights)]


@pytest.mark.parametrize(
    ("times", "flags", "statuses"),
    [
        (step(40, 20, 5), "", ["failing"]),
        (step(39, 21, 5), "", ["old"]),
        (step(39, 21, 5), "--recent 21", ["failing"]),
        (step(58, 2, 5), "", ["failing"]),
        (step(59, 1, 5), "", []),
        (step(600, 2, 5), "", ["failing"]),
        (step(1, 2, 5), "", ["failing"]),
        (step(58, 1, 40) + [1900], "", ["failing"]),
        (step(50, 10, 1.5), "", ["small"]),
        (step(50, 10, 1.5), "--threshold 1", ["failing"]),
        (step(50, 10, 5), "--threshold n=0=6", ["small"]),
        (step(45, 5, 1.5) + [1030] * 10, "", ["failing", "failing"]),
        (step(45, 8, 5) + [1000] * 7, "", ["undone", "better"]),
        (step(45, 8, 20) + [1050] * 7, "", ["failing", "better"]),
        (step(20, 30, -5) + [1000] * 10, "", ["failing", "better"]),
        (drift(38), "", ["old"]),
        (drift(43), "", ["failing"]),
        (drift(59), "", ["failing"]),
        (drift(63), "", ["old"]),
        (drift(63), "--threshold 2.5", ["failing"]),
    ],
)
def test_it_fails_for_what_is_recent_lasting_and_large(gpubench, times, flags, statuses):
    write_times(times)
    answer = history(gpubench, flags, code=int("failing" in statuses))
    assert [change["status"] for change in answer["changes"]] == statuses
    assert answer["passed"] == ("failing" not in statuses)


@pytest.mark.parametrize("times", [[1000], [1000, 1000], [1000, 1100], [1100, 1000]])
def test_two_runs_can_show_no_more_than_an_unconfirmed_slowdown(gpubench, times):
    write_times(times)
    answer = history(gpubench)
    assert answer["changes"] == []
    slow = [round(entry["change_percent"]) for entry in answer["unconfirmed"]]
    assert slow == ([10] if times == [1000, 1100] else [])


def test_the_flips_of_two_modes_are_no_steps_but_a_lasting_one_is(gpubench):
    flips = [1000 + 80 * (night // 6 % 2) for night in range(96)]
    write_times(flips, flips[:66] + [1080] * 30, flips[:90] + [1200] * 6)
    answer = history(gpubench, code=1)
    assert found(answer, "id") == [("step", 90, 20, "s/b[n=2]"), ("step", 66, 8, "s/b[n=1]")]
    assert "two levels" in answer["notes"][0]


def test_outliers_at_a_steps_level_do_not_make_it_a_mode(gpubench):
    stalls = [1050 if night % 30 == 10 else 1000 for night in range(150)]
    write_times(stalls + [1050] * 2, [1050] * 22 + stalls[20:])
    assert found(history(gpubench, code=1)) == [("step", 150, 5), ("step", 22, -5)]


def test_a_range_holds_the_step_where_an_outlier_hides_its_run(gpubench):
    write_times(step(30, 0, 0) + [1500] + [1050] * 30)
    [change] = history(gpubench)["changes"]
    assert (change["good_commit"], change["bad_commit"]) == (commit_of(29), commit_of(31))


@pytest.mark.parametrize("pool", [6, 10_000], ids=["cards that recur", "a new card each night"])
def test_the_card_is_allowed_for(gpubench, pool):
    rng = random.Random(2)
    cards = [rng.randrange(pool) for _ in range(100)]
    slowness = {number: rng.gauss(1, 0.02) for number in cards}
    write_times(
        [us * slowness[number] for us, number in zip(step(60, 40, 1), cards, strict=True)],
        [1000 * slowness[number] for number in cards],
        context_of=lambda night: {
            "devices": card(cards[night], ceilings={"copy_gb_per_s": 3000 / slowness[cards[night]]})
        },
    )
    assert found(history(gpubench), "cause") == [("step", 60, 1, "code")]


@pytest.mark.parametrize("pool", [1, 3])
def test_cards_that_replace_others_stay_a_step(gpubench, pool):
    write_times(
        step(50, 10, 5),
        context_of=lambda night: {"devices": card(night % pool + (10 if night >= 50 else 0))},
    )
    assert found(history(gpubench, code=1), "cause") == [("step", 50, 5, "machine")]
    assert "a new card cannot be told from a step" in gpubench("history runs", code=1).stdout


@pytest.mark.parametrize(
    ("context_of", "cause", "also"),
    [
        (lambda night: {}, "code", []),
        (lambda night: {"host": f"pod-{night}", "build": f"{night}"}, "code", []),
        (lambda night: {"versions": {"driver": "590" if night >= 40 else "580"}}, "code", []),
        (
            lambda night: {"labels": {"flags": "-O2" if night >= 50 else "-O3"}},
            "code",
            ["label flags"],
        ),
        (
            lambda night: {"versions": {"driver": "590" if night >= 50 else "580"}},
            "machine",
            ["driver"],
        ),
        (lambda night: {"build": "d1"}, "machine", ["build"]),
        (
            lambda night: {
                "devices": card(night, ceilings={"copy_gb_per_s": 2860 if night >= 50 else 3000})
            },
            "machine",
            ["ceiling copy_gb_per_s"],
        ),
    ],
)
def test_a_step_in_every_case_is_the_machines_only_with_evidence(gpubench, context_of, cause, also):
    write_times(*[step(50, 10, 5)] * 3, context_of=context_of)
    answer = history(gpubench, code=1)
    assert found(answer, "cause", "group") == [("step", 50, 5, cause, 0)] * 3
    assert [entry["what"] for entry in answer["changes"][0]["also_changed"]] == also


def test_a_yardstick_explains_a_step_of_its_own_size(gpubench):
    def cases_of(night):
        factors = {"copy": 1.05, "tuned": 1.05, "naive": 1.5}
        return [
            case(median=1000 * (factor if night >= 20 else 1), params={"variant": variant})
            for variant, factor in factors.items()
        ]

    write_nights(30, cases_of)
    causes = {c["id"]: c["cause"] for c in history(gpubench, code=1)["changes"]}
    assert (causes["s/b[variant=tuned]"], causes["s/b[variant=naive]"]) == ("machine", "code")


def test_metrics_are_judged_by_their_direction(gpubench):
    def cases_of(night):
        def counter(before, after, better, unit=""):
            return {"value": after if night >= 20 else before, "better": better, "unit": unit}

        counters = {
            "au": counter(95, 85.5, "higher", "%"),
            "spills": counter(0, 16, "lower"),
            "hits": counter(10, 12, "higher"),
            "calls": counter(10, 15, ""),
            "step_p99": counter(10, 15, "lower"),
            "rate": counter(110, 100, "higher"),
            "zero": counter(0, 0, "lower"),
        }
        kernels = [{"name": "k", "registers": 40 if night >= 20 else 32}]
        return [case(1, 1100 if night >= 20 else 1000, counters=counters, kernels=kernels)]

    write_nights(30, cases_of)
    changes = {change["metric"]: change for change in history(gpubench, code=1)["changes"]}
    assert {name: (round(c["change_percent"]), c["status"]) for name, c in changes.items()} == {
        "time": (10, "failing"),
        "au": (-10, "failing"),
        "spills": (100, "failing"),
        "hits": (20, "better"),
        "calls": (50, "not judged"),
        "step_p99": (50, "not judged"),
        "rate": (-9, "not judged"),
    }
    assert changes["time"]["also_changed"] == [{"what": "registers", "before": "32", "after": "40"}]
    assert changes["au"]["bisect"].endswith("--metric au")
    with open("accepted.txt", "w") as file:
        file.writelines(
            change["accept"] + "\n" for change in changes.values() if "accept" in change
        )
    history(gpubench, "--accepted accepted.txt")


def test_the_table_and_markdown_say_what_to_do(gpubench):
    write_times(step(20, 10, 5), step(20, 10, 0), noise=0)
    bisect = f"gpubench bisect --good {commit_of(19)} --bad {commit_of(20)} --case 's/b[n=0]'"
    assert gpubench("history runs", code=1).stdout.splitlines() == [
        "Step at 0020aaaaaaaa (2026-03-21), after 0019aaaaaaaa (2026-03-20); cause: code",
        "  status   change   before    after  case",
        "  failing  +5.00%  1000 µs  1050 µs  s/b[n=0]",
        f"  find the commit: {bisect}",
        "  to accept: s/b[n=0] +7%",
        "",
        "FAIL: 1 failing (2 series, 30 runs ordered by run date; threshold 2%, last 20 runs)",
    ]
    markdown = gpubench("history runs --format markdown", code=1).stdout
    assert markdown.startswith("### gpubench FAIL") and f"`{bisect}`" in markdown
