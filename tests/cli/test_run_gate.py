"""`run --baseline` and `run --against`."""

import json
from pathlib import Path

import pytest
from result_samples import case, write

# Sleeps of 20 ms, a threshold of 50% and a slowdown of 4 keep a busy machine from deciding.
# With 12 samples the median's interval leaves out the two longest, which may be stalls.
STRETCH = (
    "run --benchmark stretch --set duration=20000 --device host --warmup 0 --iters 12 --cache hot"
)
JUDGED = f"{STRETCH} --threshold 50 --format json"


def verdicts(done):
    return [entry["verdict"] for entry in json.loads(done.stdout)["cases"]]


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


def test_a_case_that_has_left_the_build_is_missing_however_it_is_named(fixtures):
    results = fixtures.json(STRETCH, env={"FIXTURE_SLOWDOWN": "4"})
    gone = json.loads(json.dumps(results["results"][0]).replace("stretch", "gone"))
    results["results"].append(gone)
    Path("base.json").write_text(json.dumps(results))
    words = JUDGED.replace("--benchmark stretch", "--suite fixture --filter 'stretch|gone'")
    assert verdicts(fixtures(f"{words} --baseline base.json", code=1)) == ["missing", "faster"]


def test_a_shard_of_new_cases_alone_passes(fixtures):
    fixtures(f"{STRETCH} --json base.json", env={"FIXTURE_SLOWDOWN": "4"})
    words = f"{JUDGED} --set duration=1,2,3 --baseline base.json"
    found = [verdicts(fixtures(f"{words} --shard {i}/6")) for i in range(1, 7)]
    assert sorted(sum(found, [])) == ["faster", "new", "new", "new"]
    assert any(set(shard) == {"new"} for shard in found)


def test_results_may_not_join_the_baseline_folder(fixtures):
    fixtures(f"{STRETCH} --json kept/base.json")
    assert "folder" in fixtures(f"{STRETCH} --baseline kept --json kept/new.json", code=2).stderr


@pytest.mark.parametrize(("added_us", "verdict"), [(4, "unclear"), (6, "slower"), (50, "slower")])
def test_a_launch_delay_excuses_only_a_small_change(fixtures, added_us, verdict):
    results = fixtures.json(STRETCH)
    for name, time_us, blocked in (("base", 20, True), ("new", 20 + added_us, False)):
        results["results"][0].update(
            time_us={"median": time_us, "ci_low": time_us, "ci_high": time_us},
            samples_us=[],
            method={"timer": "events", "blocked": blocked},
        )
        Path(name).write_text(json.dumps(results))
    assert verdicts(fixtures("compare base new --format json", code=None)) == [verdict]


def test_a_gate_does_not_fall_back_on_the_cpu(fixtures, has_gpu):
    if has_gpu:
        pytest.skip("needs a machine without a GPU")
    words = JUDGED.replace("--device host", "")
    assert "--device host" in fixtures(f"{words} --against", fixtures.path, code=3).stderr
    fixtures(f"{STRETCH} --json kept/cpu.json")
    write("kept/gpu.json", [case()])
    assert "--device host" in fixtures(f"{words} --baseline kept", code=3).stderr


def test_both_gates_take_an_acceptance(fixtures):
    Path("accepted.txt").write_text("fixture/stretch +900%\n")
    other = other_build(fixtures, 0.25)
    fixtures(f"{STRETCH} --json base.json", env={"FIXTURE_SLOWDOWN": "0.25"})
    for gate in ("--baseline base.json", f"--against {other}"):
        assert verdicts(fixtures(f"{JUDGED} --accept accepted.txt {gate}")) == ["accepted"]


def test_a_gate_accepts_that_every_case_was_renamed(fixtures):
    fixtures(f"{STRETCH} --json base.json")
    base = Path("base.json")
    base.write_text(
        base.read_text()
        .replace('"benchmark":"stretch"', '"benchmark":"former"')
        .replace("/stretch[", "/former[")
    )
    gate = f"{STRETCH} --baseline base.json"
    fixtures(gate, code=2)
    Path("accepted.txt").write_text("fixture/former removed\n")
    assert "1 accepted, 1 new" in fixtures(f"{gate} --accept accepted.txt").stdout


def test_a_slow_case_that_stays_disturbed_is_measured_again_and_exits_3(fixtures):
    """A temperature that no sensor can confirm is a missed gate."""
    fixtures(f"{STRETCH} --json base.json", env={"FIXTURE_SLOWDOWN": "0.25"})
    done = fixtures(f"{JUDGED} --max-gpu-temp 50 --baseline base.json --json new.json", code=3)
    assert verdicts(done) == ["slower"] and len(first_case("new.json")["attempts"]) == 5
