"""The harness's checks hold for Python bodies, in each framework that is installed."""

import importlib.util
import re

import pytest
from conftest import ROOT, by_benchmark, line_of, run_script

BODIES = ROOT / "tests/python/scripts/bodies.py"

FAILURES = {
    "wrong_element": r"1 of 5000 elements are wrong in output 'result'.* index 1234: got 7,",
    "wrong_in_last_row": "1 of 640 elements are wrong.* index 4993:",
    "unsampled_row_unwritten": "not written 10 elements .*outside the sampled rows.* index 7770;",
    "zeros": "elements are wrong",
    "nan": "got -?nan",
    "never_written": "the call has not written it",
    "never_written_after_a_reference_of_its_type": "elements are wrong",
    "written_only_at_first": "on a timed call",
    "wrong_now_and_then": "on a timed call.*race",
    "cached": "cached",
    "cached_late": "cached",
    "cached_on_undeclared_input": "cached",
    "kept_and_written_only_if_new": "the call has not written it",
    "skips_in_two_turns": "the call has not written it",
    "skips_in_seven_turns": "the call has not written it",
    "skips_with_gaps": "the call has not written it",
    "skips_in_scratch": "the call has not written it",
    "changes_input": "has changed input 'x'; the first bad index is 0",
    "writes_undeclared_output": r"writes 'argument 2'; make it with output\(\)",
    "writes_past_output": "writes past the end of output 'y'",
    "reads_past_input": "reads past the end of input 'x'",
    "writes_past_returned": r"past the end of the tensor of shape \(5000,\).*bodies.py, line",
    "broadcast_shape": r"the shape \(1, 5000\), and the reference has \(5000,\)",
    "lower_precision": "the type float16.*should be float32 or float64",
    "rounded": "the error is small",
    "integers": "the type int32",
    "returns_nothing": "neither returns a tensor nor writes an output",
    "in_a_thread": "a thread that it has started is still running",
    "subclass": "is a Lazy",
    "wrong_on_large_values": "with large values",
    "fails_its_check": "the check 'doubles' at .*bodies.py, line",
    "reference_changes_input": "the reference changes an input",
    "swallows_its_failure": "elements are wrong",
}
UNCHECKED = {
    "loose_tolerance": "would pass as zeros",
    "check_that_cannot_fail": "has no check that can fail",
    "result_without_check": "output 'result' has no check",
    "without_check": "declares no check",
}


@pytest.fixture(
    scope="module",
    params=[
        ("numpy", "host"),
        ("torch", "host"),
        pytest.param(("torch", "gpu"), marks=pytest.mark.gpu),
        pytest.param(("cupy", "gpu"), marks=pytest.mark.gpu),
    ],
    ids="-".join,
)
def cases(request):
    framework, device = request.param
    if not importlib.util.find_spec(framework):
        pytest.skip(f"needs {framework}")
    # In one process, as a fresh worker after each failure would take most of the time.
    results = run_script("--in-process", BODIES, device, code=1, env={"FRAMEWORK": framework})
    return by_benchmark(results)


def test_honest_bodies_pass_with_every_sample_checked(cases):
    honest = {name: case for name, case in cases.items() if name not in FAILURES | UNCHECKED}
    assert len(honest) == 24
    assert {name: case["reason"] for name, case in honest.items() if "reason" in case} == {}
    assert {name for name, case in honest.items() if not case["checked"]} == set()
    assert cases["right_returned"]["checked_calls"] > 8


@pytest.mark.parametrize("name", FAILURES)
def test_a_mistake_fails_with_its_cause(cases, name):
    assert cases[name]["status"] == "failed" and "time_us" not in cases[name]
    assert re.search(FAILURES[name], cases[name]["reason"])


@pytest.mark.parametrize("name", UNCHECKED)
def test_an_empty_check_does_not_count(cases, name):
    assert cases[name]["status"] == "ok" and not cases[name]["checked"]
    assert UNCHECKED[name] in " ".join(cases[name]["warnings"])


@pytest.mark.parametrize("name", ["broadcast_shape", "lower_precision"])
def test_a_wrong_shape_or_type_names_both_lines(cases, name):
    for text in ("c.expect(doubled)", "c.measure(call, x)"):
        assert f"bodies.py, line {line_of(text, BODIES)}" in cases[name]["reason"]
