"""gpubench report: the table, Markdown and CSV, and where they go."""

import re
from pathlib import Path

import pytest
from result_samples import AWKWARD, case, csv_rows, failed, skipped, write


@pytest.fixture
def mixed():
    rates = {"gb_per_s": 2500, "ceiling_percent": 82.5}
    write("a.json", [case(1, 12.5, rates=rates), skipped(2), failed(3)], complete=False)


@pytest.mark.parametrize("flags", ["", "--markdown -"])
def test_shows_figures_reasons_and_an_incomplete_run(gpubench, mixed, flags):
    done = gpubench(f"report a.json {flags}")
    for part in ("H100", "12.50 µs", "2500", "82.5%", "needs 2 GPUs", "wrong at 7", "incomplete"):
        assert part in done.stdout
    assert done.stderr == ""


def test_reprints_what_run_wrote(gpubench):
    ran = gpubench("run --benchmark device/spin --device host --iters 6 --json a.json --csv a.csv")
    assert gpubench("report a.json").stdout in ran.stdout
    gpubench("report a.json --csv b.csv")
    assert Path("b.csv").read_bytes() == Path("a.csv").read_bytes()


def test_writes_several_files_at_once_and_prints_nothing(gpubench, mixed):
    assert gpubench("report --html out/r.html a.json --markdown r.md --csv r.csv").stdout == ""
    assert Path("out/r.html").read_text().startswith("<!doctype html>")
    assert Path("r.md").read_text().startswith("## a.json")
    assert Path("r.csv").read_text().startswith("id,")


def test_folders_and_selection(gpubench):
    for name in ("runs/a.json", "runs/b.json"):
        write(name, [case(1), case(2)])
    rows = csv_rows(gpubench, "runs", "--set", "n=2")
    assert [(row["n"], row["source_file"]) for row in rows] == [
        ("2", "runs/a.json"),
        ("2", "runs/b.json"),
    ]
    assert "== runs/b.json" in gpubench("report runs").stdout


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        ("", 2, "report FILE"),
        ("a.json --html ''", 2, "needs a file name"),
        ("--html a.json saved", 2, "looks like a result file"),
        ("saved --csv ./saved", 2, "both name"),
        ("a.json --csv - --markdown -", 2, "both name"),
        ("a.json --filter nowhere --csv r.csv", 2, "no case"),
        ("a.json --html r.html --csv saved/r.csv", 3, "cannot write saved/r.csv"),
    ],
)
def test_refusal_writes_nothing(gpubench, mixed, words, code, cause):
    write("saved", [case()])
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in gpubench(f"report {words}", code=code).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_awkward_names_stay_text(gpubench):
    names = [*AWKWARD, "+1", "-1", "@SUM(A1)", " =1"]
    write("a.json", [case(name, warnings=[name]) for name in names], device=AWKWARD[2])
    assert "\x1b" not in gpubench("report a.json").stdout
    formulas = ("=", "+", "-", "@", " =")
    expected = ["'" + name if name.startswith(formulas) else name for name in names]
    assert [row["n"] for row in csv_rows(gpubench, "a.json")] == expected
    markdown = gpubench("report a.json --markdown -").stdout
    assert "<" not in markdown
    rows = [re.sub(r"\\.", "", line) for line in markdown.splitlines() if line.startswith("|")]
    assert [row.count("|") for row in rows] == [4] * (len(names) + 2)


def test_the_best_of_a_run_is_found_across_its_shards(gpubench):
    for index, cases in [(1, [case(1, 100), failed(3)]), (2, [case(2, 50)])]:
        write(f"run/{index}.json", cases, plan="p", shard={"index": index, "count": 3})
    _, _, row, gap = gpubench("report run --best n").stdout.splitlines()
    assert row.split() == ["n=2", "50.00", "µs", "n=1", "2.000", "×", "1", "failed"]
    assert "shard" in gap and "3" in gap


@pytest.mark.parametrize(("second_us", "is_tie"), [(103, True), (130, False)])
def test_few_samples_decide_only_a_clear_win(gpubench, second_us, is_tie):
    cases = [case(n, None, time_us={"median": us}) for n, us in [(1, 100), (2, second_us)]]
    write("run.json", cases)
    assert ("too close" in gpubench("report run.json --best n").stdout) == is_tie
