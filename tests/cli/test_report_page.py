"""gpubench report --html, as Chromium shows it."""

import pytest
from browser import ask_page, needs_chromium
from result_samples import AWKWARD, SAMPLE_V1, case, failed, skipped, write

pytestmark = needs_chromium


@pytest.fixture
def seen(gpubench):
    def look(inputs, actions="", **questions):
        return ask_page(gpubench(f"report {inputs} --html -").stdout, actions, **questions)

    return look


def rival(variant, median, *, benchmark="b", **shape):
    return case(
        median=median,
        benchmark=benchmark,
        params={**shape, "variant": variant},
        sweeps=["n"],
        rivalry={"axis": "variant", "reference": "copy"},
        rates={"ceiling_percent": 500 / median},
        samples_us=[median * (1 + i / 1000) for i in range(-10, 11)],
        conditions={"temperature_c": 40 + median / 10, "clock_mhz": 1980},
        finished_after_us=median * 1e4,
    )


def sweep(factor=1, **shape):
    medians = {"copy": (5, 6, 7), "plain": (10, 20, 80), "tuned": (12, 20, 40)}
    return [
        rival(variant, times[i] * factor, n=n, **shape)
        for i, n in enumerate((1024, 2**16, 2**20))
        for variant, times in medians.items()
    ]


def test_charts_winners_distributions_and_sensors(seen):
    write("a.json", [*sweep(), skipped(1), failed(2)], complete=False)
    page = seen(
        "a.json",
        time="lines('Median')",
        share="lines('Share')",
        intervals="all('.interval').length",
        ticks="texts('[aria-label^=Median] text')",
        winners="rows('.winners')",
        histograms="all('.histogram').length",
        sensors="[...lines('Highest temperature'), ...lines('Lowest clock')].map((l) => l.length)",
        alarms="texts('.bad')",
        requests="performance.getEntriesByType('resource').length",
    )
    assert [len(line) for line in page["time"] + page["share"]] == [3] * 6
    assert page["time"][1] == sorted(page["time"][1], reverse=True), "longer times lie higher"
    assert page["share"][1] == sorted(page["share"][1])
    assert page["intervals"] == 18
    assert page["ticks"][-4:] == ["1024", "2^16", "2^20", "n (log scale)"]
    assert page["winners"] == [
        ["n=1024", "plain", "10.00 µs", "tuned", "1.200 ×", ""],
        ["n=2^16", "plain", "20.00 µs", "tuned", "1.000 ×", "too close to call"],
        ["n=2^20", "tuned", "40.00 µs", "plain", "2.000 ×", ""],
    ]
    assert page["histograms"] == 9
    assert page["sensors"] == [9, 9]
    assert page["alarms"] == ["1", "incomplete ", "FAILED: wrong at 7"]
    assert page["requests"] == 0


def test_files_are_overlaid_and_shards_joined(seen):
    write("a.json", sweep())
    for index, part in enumerate((sweep(2)[:3], sweep(2)[3:]), 1):
        write(f"b/{index}.json", part, plan="p", shard={"index": index, "count": 2})
    page = seen(
        "a.json b",
        time="lines('Median')",
        dashes="all('[aria-label^=Median] .series').map((n) => n.getAttribute('stroke-dasharray'))",
    )
    assert [len(line) for line in page["time"]] == [3] * 6
    assert page["dashes"] == ["none"] * 3 + ["6 3"] * 3


def test_reader_picks_a_slice_and_hides_a_variant(seen):
    write("a.json", sweep(dtype="f32") + sweep(10, dtype="f64"))
    page = seen(
        "a.json",
        "enter('[name=at]', 'dtype=f64', 'change'); all('[type=checkbox]')[0].click()",
        time="lines('Median')",
        winners="rows('.winners')",
    )
    assert len(page["time"]) == 2
    assert page["winners"][0][:3] == ["n=1024  dtype=f64", "plain", "100.0 µs"]


def test_axes_that_move_together_make_one_line(seen):
    write("a.json", [case(params={"nx": n, "ny": n}) for n in (1, 2, 3)])
    assert seen("a.json", points="lines('Median').map((l) => l.length)") == {"points": [3]}


@pytest.mark.bulk
def test_5000_cases_show_a_part_and_can_be_searched(seen):
    write(
        "a.json",
        [
            rival(f"v{v}", 10 + n + v, benchmark=f"b{b}", n=n, k=k)
            for b in range(10)
            for k in range(10)
            for n in range(10)
            for v in range(5)
        ],
    )
    page = seen(
        "a.json",
        """const atFirst = [all('.sweep').length, lines('Median').length, rows('#cases').length];
        all('.sweep')[9].dispatchEvent(new Event('toggle'));
        const opened = lines('Median').length;
        enter('[type=search]', 'B7[ k=3,', 'input');
        all('[name=next]')[0].click()""",
        at_first="atFirst",
        opened="opened",
        found="texts('#cases summary')",
    )
    assert page["at_first"] == [10, 4 * 5, 25]
    assert page["opened"] == 5 * 5
    assert page["found"] == [
        f"s/b7[n={n},k=3,variant=v{v}]" for n in range(5, 10) for v in range(5)
    ]


def test_awkward_names_stay_text(seen):
    names = [*AWKWARD, "<!--<script>", "{script}", "__proto__"]
    cases = [rival(name, 10 + i, n=names[3]) for i, name in enumerate(names)]
    write('"><img src=x>.json', cases, device=names[2], labels={name: name for name in names})
    page = seen(
        ".",
        title="document.title",
        images="all('img').length",
        legend="texts('.legend label')",
        files="texts('#files summary')",
    )
    assert page == {
        "title": "gpubench report",
        "images": 0,
        "legend": names,
        "files": ['./"><img src=x>.json'],
    }


@pytest.mark.parametrize(
    "cases",
    [[], [skipped()], [case(median=0, samples_us=[0])], [case(params={}, time_us={"median": 1})]],
    ids=["none", "untimed", "zero", "no axis and no interval"],
)
def test_sparse_files_draw_without_errors(seen, cases):
    write("a.json", cases, devices=[])
    assert seen("a.json", rows="rows('#cases').length") == {"rows": len(cases)}


def test_real_file(seen):
    page = seen(f"'{SAMPLE_V1}'", time="lines('Median').length", rows="rows('#cases').length")
    assert page == {"time": 2, "rows": 3}
