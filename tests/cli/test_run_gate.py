"""`run --baseline` and `run --against`."""

import json
from pathlib import Path

import pytest

# Sleeps of 20 ms, a threshold of 50% and a slowdown of 4 keep a busy machine from deciding.
STRETCH = (
    "run --benchmark stretch --set duration=20000 --device host --warmup 0 --iters 8 --cache hot"
)
JUDGED = f"{STRETCH} --threshold 50 --format json"


def verdicts(done):
    return [case["verdict"] for case in json.loads(done.stdout)["cases"]]


def first_case(name):
    return json.loads(Path(name).read_text())["results"][0]


def other_build(program, slowdown):
    script = Path("other").resolve()
    script.write_text(
        f'#!/bin/sh\necho hello\nFIXTURE_SLOWDOWN={slowdown} exec {program.path} "$@"\n'
    )
    script.chmod(0o755)
    return script


def test_a_suspect_is_measured_five_times_and_the_files_give_the_same_verdict(fixtures):
    fixtures(f"{STRETCH} --json base.json")
    done = fixtures(
        f"{JUDGED} --baseline base.json --json new.json", env={"FIXTURE_SLOWDOWN": "4"}, code=1
    )
    assert verdicts(done) == ["slower"]
    assert len(first_case("new.json")["attempts"]) == 5
    again = fixtures("compare base.json new.json --threshold 50 --format json", code=1)
    assert json.loads(again.stdout)["cases"] == json.loads(done.stdout)["cases"]


def test_a_faster_case_passes_after_one_attempt(fixtures):
    fixtures(f"{STRETCH} --json base.json", env={"FIXTURE_SLOWDOWN": "4"})
    assert verdicts(fixtures(f"{JUDGED} --baseline base.json --json new.json")) == ["faster"]
    assert "attempts" not in first_case("new.json")


def test_only_the_selected_cases_are_judged(fixtures):
    fixtures(f"{STRETCH} --set duration=10 --json base.json", env={"FIXTURE_SLOWDOWN": "4"})
    assert verdicts(fixtures(f"{JUDGED} --baseline base.json")) == ["faster"]


@pytest.mark.parametrize(
    "flags", ["--baseline absent.json", "--baseline other.json", "--baseline a.json --json a.json"]
)
def test_a_useless_baseline_is_refused_before_measuring(fixtures, flags):
    fixtures("run --benchmark counted --device host --iters 1 --json other.json")
    assert "[1/1]" not in fixtures(f"{STRETCH} {flags}", code=2).stderr


@pytest.mark.parametrize(
    ("slowdown", "verdict", "code", "attempts"), [(0.25, "slower", 1, 5), (4, "faster", 0, 2)]
)
def test_against_judges_pairs(fixtures, slowdown, verdict, code, attempts):
    other = other_build(fixtures, slowdown)
    done = fixtures(
        f"{JUDGED} --json new.json --against-json base.json --against", other, code=code
    )
    assert verdicts(done) == [verdict]
    assert [len(first_case(name)["attempts"]) for name in ("base.json", "new.json")] == [
        attempts
    ] * 2
    order = [line.split(", ")[1] for line in done.stderr.splitlines() if line.startswith("[round")]
    assert order[:4] == ["other build", "this build", "this build", "other build"]
    assert verdicts(
        fixtures("compare base.json new.json --threshold 50 --format json", code=code)
    ) == [verdict]


def test_against_something_else_exits_2(fixtures, gpubench):
    for program in ("./absent", "true", gpubench.path):
        assert f"--against {program}" in fixtures(f"{STRETCH} --against", program, code=2).stderr
