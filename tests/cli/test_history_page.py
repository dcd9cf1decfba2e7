"""gpubench history --html, as Chromium shows it."""

import pytest
from browser import ask_page, needs_chromium
from history_samples import card, step, write_nights, write_times
from result_samples import AWKWARD, case

pytestmark = needs_chromium


def page_of(gpubench, code):
    return gpubench("history runs --html -", code=code).stdout


def test_changes_come_first_and_points_have_their_cards_colours(gpubench):
    write_times(step(30, 0, 0), step(20, 10, 5), context_of=lambda n: {"devices": card(n % 3)})
    page = ask_page(
        page_of(gpubench, 1),
        sections="all('section').map((node) => node.id)",
        alarms="texts('.bad')",
        changes="rows('#changes')",
        advice="texts('#changes pre')",
        titles="texts('figcaption')",
        lines="lines('s/b[n=1]')",
        colours="all('figure .points, .legend svg').map((node) => getComputedStyle(node).color)",
        legend="texts('.legend span')",
        requests="performance.getEntriesByType('resource').length",
    )
    assert page["sections"] == ["changes", "series"]
    assert [text[:7] for text in page["alarms"]] == ["FAIL: 1", "failing"]
    assert [(row[0], row[-1]) for row in page["changes"]] == [("failing", "s/b[n=1]")]
    assert [text.split(":")[0] for text in page["advice"]] == ["to accept", "find the commit"]
    assert page["titles"] == ["s/b[n=1]", "s/b[n=0]"]
    *points, level = page["lines"]
    assert [len(of_card) for of_card in points] == [10] * 3
    assert level[0] == level[1] > level[2] == level[3], "longer times lie higher"
    assert page["legend"] == ["GPU-0", "GPU-1", "GPU-2"]
    assert len(set(page["colours"])) == 3 and page["colours"] == page["colours"][:3] * 3
    assert page["requests"] == 0


@pytest.mark.bulk
def test_1000_series_show_a_part_and_can_be_searched(gpubench):
    write_times(*[step(6, 4, 5 if n < 100 else 0) for n in range(1000)], noise=0)
    page = ask_page(
        page_of(gpubench, 1),
        """const atFirst = [all('figure').length, rows('#changes').length];
        all('#changes [name=next]')[0].click();
        all('#changes a')[9].click();
        const linked = [texts('#changes a')[9], texts('figcaption')[0]];
        enter('[type=search]', 'N=99', 'input')""",
        at_first="atFirst",
        linked="linked",
        found="texts('figcaption')",
    )
    assert page["at_first"] == [12, 10]
    assert page["linked"] == ["s/b[n=19]"] * 2
    assert page["found"] == [f"s/b[n={n}]" for n in (99, *range(990, 1000))]


def test_awkward_names_stay_text_and_one_value_draws(gpubench):
    names = [*AWKWARD, "<!--<script>", "{script}"]

    def cases_of(night):
        steps = [case(name, 1000 if night < 3 else 1100) for name in names]
        return steps + ([case("once", counters={"zero": {"value": 0}})] if night == 0 else [])

    write_nights(6, cases_of, lambda night: {"devices": card(names[2 + night % 2])})
    page = ask_page(
        page_of(gpubench, 1),
        title="document.title",
        images="all('img').length",
        plots="texts('figcaption')",
    )
    plots = [f"s/b[n={name}]" for name in [*names, "once"]] + ["s/b[n=once] zero"]
    assert page == {"title": "gpubench history", "images": 0, "plots": plots}
