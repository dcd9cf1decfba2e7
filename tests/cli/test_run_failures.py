"""A case that goes wrong fails by name, and the rest still run."""

import json
import re
import shlex

import pytest

MISBEHAVE = "run --benchmark misbehave --iters 6 --eviction-bytes 1MiB"

FAILURES = {
    "wrong": (
        "wrong_result",
        "1 of 1000 elements are wrong in output 1 of 1; the first is at index 617: got 1234.5",
    ),
    "unwritten": ("wrong_result", "index 999: got -nan"),
    "hard_input": ("wrong_result", "with large values, 1000 of 1000"),
    "wear_out": ("wrong_result", "the call has not written it"),
    "throw": ("exception", "thrown on purpose"),
    "throw_number": ("exception", "no std::exception"),
    "abort": ("crash", "signal 6"),
    "exit": ("crash", "exited with code 0"),
    "hang": ("timeout", "--case-timeout"),
    "unmeasured": ("exception", "without calling measure()"),
}


def test_each_failure_is_named_and_the_run_goes_on(fixtures, device):
    results = fixtures.json(f"{MISBEHAVE} --case-timeout 3 {device}", code=1)
    cases = {case["params"]["how"]: case for case in results["results"]}
    assert results["complete"]
    for how, (code, words) in FAILURES.items():
        assert (cases[how]["status"], cases[how]["reason_code"]) == ("failed", code), how
        assert words in cases[how]["reason"]
        assert "time_us" not in cases[how] and "samples_us" not in cases[how]
    assert [cases[how]["status"] for how in ("skip", "huge", "print", "well")] == [
        "skipped",
        "skipped",
        "ok",
        "ok",
    ]
    assert cases["huge"]["reason_code"] == "out_of_memory"
    assert re.search(
        r"needs at least 7036\d{10} bytes \(64.* TiB\), and \d+ .* are free",
        cases["huge"]["reason"],
    )


def test_the_rerun_command_repeats_the_failure(fixtures):
    reason = fixtures.json(f"{MISBEHAVE} --set how=wrong --seed 9", code=1)["results"][0]["reason"]
    command = shlex.split(reason.split("rerun with: ")[1])
    assert fixtures.json("", *command[1:], code=1)["results"][0]["reason"] == reason


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("--set how=skip", 3),
        ("--set how=skip,well", 0),
        ("--set how=skip,well --fail-on-skip", 1),
        ("--set how=throw,well --in-process", 1),
        ("--set how=wrong --check-only", 1),
        ("--set how=wrong --json /dev/full", 1),
        ("--set how=well --json /dev/full", 3),
    ],
)
def test_exit_codes(fixtures, flags, code):
    assert " passed, " in fixtures(f"{MISBEHAVE} {flags}", code=code).stdout


@pytest.mark.parametrize("flags", ["", "--in-process"])
def test_what_a_body_prints_stays_out_of_the_results(fixtures, flags):
    done = fixtures(f"{MISBEHAVE} --set how=print --json - {flags}")
    assert json.loads(done.stdout)["complete"]
    assert "printed on purpose" in done.stderr


def test_a_shape_too_large_is_skipped_at_once(gpubench, device):
    results = gpubench.json(
        f"run --suite softmax --set batch=2^34 --set V=2^24 --set variant=tuned {device}", code=3
    )
    assert str(2**61) in results["results"][0]["reason"]
