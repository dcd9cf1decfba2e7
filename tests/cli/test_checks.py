"""No wrong kernel gets a time, and no right one is refused: see tests/fixtures/mistakes.cu."""

import re

import pytest

QUICK = "--warmup 1 --iters 40 --eviction-bytes 1MiB"


def cases_of(fixtures, words, code=0):
    results = fixtures.json(f"run {QUICK} --benchmark {words}", code=code)["results"]
    return {case["params"].get("how"): case for case in results}


@pytest.mark.parametrize("from_call", [1, 30])
def test_a_write_outside_any_buffer_names_it_and_the_side(fixtures, device, from_call):
    words = f"run {QUICK} {device} --benchmark write_outside --set from_call={from_call}"
    cases = fixtures.json(words, code=1)["results"]
    assert len(cases) == 12
    names = {"input": "input 'x'", "output": "output 'y'", "scratch": "scratch buffer 1 of 1"}
    for case in cases:
        if case["reason_code"] == "crash":
            pytest.skip("under ASan there are no bands, and it reports the write itself")
        index = case["params"]["index"]
        side = "before the start" if index < 0 else "past the end"
        assert f"writes {side} of {names[case['params']['buffer']]}" in case["reason"]
        assert f"the first bad index is {index}: got 7" in case["reason"]


WRONG = {
    "race": ["on a timed call, 1 of 5003", "in output 'y'", "index 1234: got 7,", "a race"],
    "late_input_change": ["has changed input 'spare'", "index is 9: got 7, where it held 1."],
    "late_input_change_beside_a_hook": ["has changed input 'spare'"],
    "race_beside_a_hook": ["on a timed call, 1 of 5003"],
    "race_in_scratch": ["on a timed call, 1 of 1 totals"],
    "needs_its_reset": ["writes 64 elements of output 'y' in place of 5003"],
    "cached_constant": ["other inputs gave the same result"],
    "cached_by_every_value": ["quicker when its inputs are those of the last"],
    "cached": ["other inputs gave the same result"],
    "cached_late": ["no longer follows the inputs"],
    "cached_by_value": ["quicker when its inputs are those of the last"],
    "unsampled_row_unwritten": ["has not written 1 elements of output 'y'", "index 5001;"],
    "imprecise": ["the first is at index 0", "the tolerance"],
}


@pytest.mark.parametrize("cache", ["cold", "hot"])
def test_a_wrong_kernel_fails_with_its_cause(fixtures, device, cache):
    cases = cases_of(fixtures, f"wrong --set how={','.join(WRONG)} {device} --cache {cache}", 1)
    for how, phrases in WRONG.items():
        assert cases[how].get("reason_code") == "wrong_result" and "time_us" not in cases[how], how
        for phrase in phrases:
            assert phrase in cases[how]["reason"]


def test_a_stray_read_or_a_first_call_s_stray_write_is_named(fixtures, device):
    hows = "read_before,read_past_by_max,first_call_overruns,copies_past"
    cases = cases_of(fixtures, f"wrong --set how={hows} {device}", 1)
    if cases["read_before"]["reason_code"] == "crash":
        pytest.skip("under ASan there are no bands, and it reports the read itself")
    assert "reads before the start of input 'x'" in cases["read_before"]["reason"]
    assert "reads past the end of input 'x'" in cases["read_past_by_max"]["reason"]
    assert "writes past the end of output 'y'" in cases["first_call_overruns"]["reason"]
    assert "writes past the end of output 'y'" in cases["copies_past"]["reason"]
    assert not re.search(
        r"got (\S+), where the guard band held \1;", cases["copies_past"]["reason"]
    )


def test_a_check_that_cannot_fail_does_not_count(fixtures, device):
    cases = cases_of(fixtures, f"weak {device}")
    reasons = {
        "second_output": "output 'z' has no check that can fail",
        "idle_check": "output 'y' has no check that can fail",
        "nan_reference": "output 'y' has a reference that is NaN throughout",
        "check_blind_to_nan": "output 'y' holds NaN, which its check does not notice",
        "zeros_pass": "output 'y' would pass as zeros",
    }
    for how, reason in reasons.items():
        assert not cases[how]["checked"]
        [warning] = cases[how]["warnings"]
        assert reason in warning


@pytest.mark.parametrize("cache", ["cold", "hot"])
def test_unusual_bodies_that_are_right_pass(fixtures, device, cache):
    cases = cases_of(fixtures, f"honest {device} --cache {cache}")
    assert [how for how, case in cases.items() if not case["checked"]] == []
    assert "not tested for a cached result" in cases.pop("needs_its_own_input")["warnings"][0]
    assert [how for how, case in cases.items() if case.get("warnings")] == []
    costly = {name: own["value"] for name, own in cases.pop("costly_check")["counters"].items()}
    # Further checks may take a share of the case's time, so a stalled machine can afford a few.
    assert costly["checks"] in (range(3, 20) if costly["other_time"] > 0.3 else [3])
    for how, case in cases.items():
        assert case["checked_calls"] > (1 if how == "state_in_output" else 40), how


@pytest.mark.parametrize("flags", ["", "--cache hot", "--no-check"])
def test_a_kernel_that_skips_right_output_is_timed_doing_its_work(fixtures, device, flags):
    assert cases_of(fixtures, f"lazy {device} {flags}")[None]["time_us"]["min"] >= 2000


def test_so_it_is_if_a_hook_writes_that_output(fixtures, device):
    assert cases_of(fixtures, f"lazy_with_hook {device}")[None]["time_us"]["min"] >= 2000


def on_one_rank(fixtures, device, hows, code=0):
    words = f"on_one_rank {device} --case-timeout 30 --set how={','.join(hows)}"
    return cases_of(fixtures, words, code)


def test_a_kernel_that_is_wrong_on_one_rank_fails(fixtures, device):
    hows = ["cached", "cached_late", "cached_by_value"]
    hows += ["late_input_change_beside_a_hook", "needs_its_reset"]
    cases = on_one_rank(fixtures, device, hows, 1)
    for how in hows:
        assert cases[how].get("reason_code") == "wrong_result", how
        assert WRONG[how][0] in cases[how]["reason"]


def test_an_output_that_one_rank_does_not_check_makes_the_case_unchecked(fixtures, device):
    cases = on_one_rank(fixtures, device, ["second_output", "no_check"])
    for how, output in [("second_output", "z"), ("no_check", "y")]:
        assert not cases[how]["checked"]
        [warning] = cases[how]["warnings"]
        assert warning.startswith(f"rank 1: unchecked: output '{output}' has no check that can")


def test_unusual_bodies_that_are_right_pass_on_one_rank(fixtures, device):
    hows = (
        "last_bits_vary packed_weights allowed_cache hook_rewrites_input_now_and_then "
        "state_in_output output_for_root_alone lazy_beside_a_hook scratch_changes_once "
        "needs_its_own_input"
    )
    cases = on_one_rank(fixtures, device, hows.split())
    assert [how for how, case in cases.items() if not case["checked"]] == []
    assert "not tested for a cached result" in cases.pop("needs_its_own_input")["warnings"][0]
    assert [how for how, case in cases.items() if case.get("warnings")] == []
    assert cases["lazy_beside_a_hook"]["time_us"]["min"] >= 2000


def test_overstated_bytes_on_the_host_get_a_warning(fixtures):
    case = cases_of(fixtures, "overstated --set what=bytes --device host")[None]
    assert "work() declares too many" in case["warnings"][0]
    assert "ceiling_percent" not in case["rates"]


def test_a_sample_that_is_no_time_fails_its_case_alone(fixtures):
    cases = fixtures.json("run --benchmark own_samples", code=1)["results"]
    assert [case.get("reason_code") for case in cases] == ["bad_sample"] * 3 + [None]


@pytest.mark.parametrize("cache", ["cold", "both"])
def test_the_graph_timer_refuses_a_cold_cache(fixtures, cache):
    done = fixtures(f"run --benchmark lazy --timer graph --cache {cache}", code=2)
    assert "cannot time a cold cache" in done.stderr
