"""gpubench baseline update: what is accepted, what is refused, and that nothing is lost."""

from pathlib import Path

import pytest
from result_samples import H100, case, document, failed, load, save, skipped, write

UPDATE = "baseline update base.json new.json"


def medians(name="base.json"):
    return {entry["params"]["n"]: entry["time_us"]["median"] for entry in load(name)["results"]}


@pytest.fixture
def sides():
    write("base.json", [case(1), case(2), case(3)], commit="old")
    write("new.json", [case(2, 120), case(1, 110), case(4, 140)], commit="new")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", {1: 110, 2: 120, 3: 100, 4: 140}),
        ("--case s/b[n=2]", {1: 100, 2: 120, 3: 100}),
        ("--set N=1,2^2", {1: 110, 2: 100, 3: 100, 4: 140}),
        ("--suite s --exclude n=[12]", {1: 100, 2: 100, 3: 100, 4: 140}),
        ("--prune", {1: 110, 2: 120, 4: 140}),
        ("--prune --filter n=3", {1: 100, 2: 100}),
        ("--prune --dry-run", {1: 100, 2: 100, 3: 100}),
    ],
)
def test_only_the_selected_cases_change_and_keep_their_order(gpubench, sides, flags, expected):
    gpubench(f"{UPDATE} {flags}")
    assert list(medians().items()) == list(expected.items())


def test_says_what_it_did_and_the_gate_then_passes(gpubench, sides):
    told = gpubench(UPDATE).stdout
    assert "100.0 µs → 110.0 µs" in told
    assert "1 kept, 1 added, 2 updated" in told
    assert load("base.json")["context"]["commit"] == "old"
    gpubench("compare base.json new.json", code=1)
    gpubench(f"{UPDATE} --prune")
    assert load("base.json")["context"]["commit"] == "new"
    gpubench("compare base.json new.json --strict")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (failed(1), "wrong at 7"),
        (case(1, 50, checked=False), "--no-check"),
        (case(1, 150, conditions={"throttled": True}), "throttling"),
    ],
)
def test_untrustworthy_case_is_refused_and_the_rest_accepted(gpubench, sides, entry, cause):
    write("new.json", [entry, case(2, 120), skipped(3)])
    assert cause in gpubench(UPDATE, code=1).stdout
    assert medians() == {1: 100, 2: 120, 3: 100}


@pytest.mark.parametrize(
    ("new", "flags", "cause"),
    [
        (document([case()], device="A100"), "", "A100"),
        (document([case(backend="host")]), "", "backends"),
        (document([skipped()]), "", "nothing to accept"),
        (document([case()]), "--filter nowhere", "nothing to accept"),
        (document([case()]), "--suite t", "no suite 't'"),
        (document([case()]), "extra", "gpubench baseline update --help"),
        (document([case()], complete=False), "--prune", "incomplete"),
        (document([case()], shard={"index": 1, "count": 2}), "--prune", "shard 2/2"),
        ({**document([skipped()]), "dry_run": True}, "--prune", "dry run"),
        ({"context": {}, "benchmarks": [{"name": "b", "real_time": 1}]}, "", "Google Benchmark"),
    ],
)
def test_refusal_leaves_the_baseline_alone(gpubench, sides, new, flags, cause):
    before = Path("base.json").read_bytes()
    save("new.json", new)
    assert cause in gpubench(f"{UPDATE} {flags}", code=2).stderr
    assert Path("base.json").read_bytes() == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("baseline", "baseline update BASE NEW"),
        ("baseline update base.json", "baseline update BASE NEW"),
        ("baseline updat", "'update'"),
        ("baseline update . new.json", "both name"),
        ("baseline update absent new.json", "absent"),
    ],
)
def test_wrong_command_line(gpubench, sides, words, cause):
    assert cause in gpubench(words, code=2).stderr


def test_starts_a_baseline_from_shards(gpubench):
    for n in (1, 2):
        write(f"new/{n}.json", [case(n)], plan="p", shard={"index": n, "count": 2})
    gpubench("baseline update baselines/h100.json new")
    assert medians("baselines/h100.json") == {1: 100, 2: 100}
    gpubench("compare baselines new --strict")


def test_repeated_runs_become_attempts(gpubench, sides):
    for median in (130, 110, 111):
        write(f"runs/{median}.json", [case(1, median)])
    gpubench("baseline update base.json runs")
    entry = load("base.json")["results"][0]
    assert entry["time_us"]["median"] == 111
    assert sorted(attempt["time_us"]["median"] for attempt in entry["attempts"]) == [110, 111, 130]


def test_in_a_folder_only_the_file_that_holds_the_case_changes(gpubench):
    for name, n, device in (("a", 2, "A100"), ("b", 1, H100), ("c", 2, H100)):
        write(f"base/{name}.json", [case(n)], device=device)
    others = [Path("base/a.json"), Path("base/b.json")]
    before = [path.read_bytes() for path in others]
    gpubench("baseline update base", write("new.json", [case(2, 120)]))
    assert medians("base/c.json") == {2: 120}
    assert [path.read_bytes() for path in others] == before
