"""gpubench compare: the four renderings."""

import re
import shlex
from xml.etree import ElementTree

import pytest
from result_samples import AWKWARD, case, compared, failed, write


@pytest.fixture
def mixed():
    medians = {1: 100, 2: 110, 3: 50, 4: 150}
    write("a.json", [case(n, traffic_bytes=10**8) for n in range(1, 8)])
    changed = [case(n, median, traffic_bytes=10**8) for n, median in medians.items()]
    write("b.json", [*changed, failed(5), case(6, revision=2), case(8)], complete=False)


def test_json_is_worst_first_with_figures(gpubench, mixed):
    result = compared(gpubench, "a.json b.json", code=1)
    assert [entry["id"][-2] for entry in result["cases"]] == list("54276381")
    assert result["cases"][0]["change_percent"] is None
    worst = result["cases"][1]
    assert worst["change_low_percent"] < worst["change_percent"] == 50
    assert worst["change_high_percent"] > 50
    assert worst["base_gb_per_s"] == 1000
    mean = result["suites"][0]["geomean_change_percent"]
    assert mean == pytest.approx(100 * ((1.1 * 0.5 * 1.5) ** 0.2 - 1))


@pytest.mark.parametrize("form", ["table", "Markdown"])
def test_readers_get_figures_and_a_command(gpubench, mixed, form):
    done = gpubench(f"compare a.json b.json --format {form}", code=1)
    for part in ("+50.00%", "1000 → 666.7", "gpubench run --case 's/b[n=4]'", "geometric mean"):
        assert part in done.stdout
    assert "FAIL: 1 failed, 2 slower, 1 missing, 1 unclear, 1 faster, 1 new, 1 same" in done.stdout
    assert done.stderr == ""


@pytest.mark.parametrize(("flag", "failures", "skips"), [("", 5, 1), ("--strict", 6, 0)])
def test_junit_agrees_with_the_exit_code(gpubench, mixed, flag, failures, skips):
    done = gpubench(f"compare a.json b.json --format junit {flag}", code=1)
    root = ElementTree.fromstring(done.stdout)
    assert len(root.findall(".//testcase")) == int(root.get("tests")) == 9
    assert len(root.findall(".//failure")) == int(root.get("failures")) == failures
    assert len(root.findall(".//skipped")) == skips


def test_markdown_fits_a_comment_and_keeps_the_worst(gpubench):
    labels = {f"label {n}": "x" * 100 for n in range(1000)}
    write("a.json", [case(n, suite=f"s{n}") for n in range(5000)], labels=labels)
    write("b.json", [case(n, 100 + n / 50, suite=f"s{n}") for n in range(5000)])
    text = gpubench("compare a.json b.json --format markdown", code=1).stdout
    assert 50_000 < len(text.encode()) < 65_536
    assert "s4999/b[n=4999]" in text
    assert re.search(r"and \d+ more", text)


def test_awkward_names_stay_text(gpubench):
    before = [case(name, suite=name) for name in AWKWARD]
    write("a.json", before, labels={name: name for name in AWKWARD})
    write("b.json", [case(name, 200, suite=name) for name in AWKWARD])

    def rendered(form):
        return gpubench(f"compare a.json b.json --format {form}", code=1).stdout

    for entry, original in zip(
        compared(gpubench, "a.json b.json", code=1)["cases"], before, strict=True
    ):
        assert shlex.split(entry["rerun"])[3] == entry["id"] == original["id"]
    assert "\x1b" not in rendered("table")
    markdown = rendered("markdown")
    assert "<script" not in markdown
    assert "<img" not in markdown
    rows = [re.sub(r"\\.", "", line) for line in markdown.splitlines() if line.startswith("|")]
    assert [row.count("|") for row in rows] == [9] * (len(AWKWARD) + 2)
    names = {
        test.get("name") for test in ElementTree.fromstring(rendered("junit")).iter("testcase")
    }
    assert len(names) == len(AWKWARD)
    assert before[2]["id"] in names
