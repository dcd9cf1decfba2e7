"""`gpubench tune` and `report --best`, mostly on the computed times of tests/fixtures/tuning.cu."""

import json
import runpy
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, Program

TILES = "--benchmark tiles --search tile"
SPACE = "--benchmark space --search a,b,c,d " + " ".join(f"--set {x}=1:8" for x in "abcd")
QUICK = "--device host --eviction-bytes 64KiB"


@pytest.fixture(scope="module")
def scripted():
    return Program(BUILD / "tests" / "scripted_spaces")


@pytest.fixture
def tune(scripted):
    def choices(words, *more, **options):
        return json.loads(scripted(f"tune {QUICK} --format json {words}", *more, **options).stdout)

    return choices


def saved(path="all.json"):
    return json.loads(Path(path).read_text())["results"]


def test_a_small_space_is_tried_whole_and_the_gain_is_measured_afresh(scripted, tune):
    (found,) = tune(f"{TILES} --json all.json")["workloads"]
    assert found["point"] == {"tile": 8}
    assert "tile=1," in found["default"]
    assert (found["tried"], found["points"], found["exhaustive"]) == (6, 6, True)
    assert found["change_percent"] == pytest.approx(100 * (1 / 3.25 - 1))
    assert 0 < found["margin_percent"] < 10
    assert found["warnings"] == []
    cases = {case["id"]: case for case in saved()}
    assert saved()[0]["id"] == found["default"]
    assert len(cases[found["best"]]["attempts"]) == len(cases[found["default"]]["attempts"]) >= 3
    rerun = scripted.json("", *shlex.split(found["rerun"])[1:])
    assert [case["id"] for case in rerun["results"]] == [found["best"]]


def test_points_that_go_wrong_are_named_and_never_win(tune):
    ways = "well,wrong,abort,hang,skip,unchecked,wrong_later"
    words = f"--benchmark tiles --search how --set tile=8 --set how={ways} --case-timeout 1"
    (found,) = tune(words)["workloads"]
    assert found["point"] == {"how": "well"}
    assert found["tried"] == 6
    failed = {f["id"].split("how=")[1].split(",")[0]: f["reason_code"] for f in found["failed"]}
    assert failed == {
        "wrong": "wrong_result",
        "abort": "crash",
        "hang": "timeout",
        "wrong_later": "wrong_result",
    }


def test_a_wrong_default_is_a_verdict(tune):
    case = "scripted/tiles[label=none,size=8,noise=0,tile=8,how=wrong,cache=cold]"
    (found,) = tune("--search how --case", case, code=1)["workloads"]
    assert (found["point"], found["change_percent"]) == ({"how": "well"}, None)


def test_equal_points_keep_the_default_and_warn(tune):
    (found,) = tune("--benchmark equal --search point --set point=1:20")["workloads"]
    assert found["best"] == found["default"]
    assert found["change_percent"] == 0
    assert len(found["ties"]) == 4
    assert any("all points tie" in warning for warning in found["warnings"])


def test_points_that_are_raced_late_are_not_charged_for_drift(tune):
    words = "--benchmark warming --search point --set point=1:60 --set best=37 --json all.json"
    (found,) = tune(words)["workloads"]
    raced = [case["params"]["point"] for case in saved()]
    assert raced.index(37) > 20 and found["point"] == {"point": 37} and found["tried"] == 60
    assert found["change_percent"] == pytest.approx(100 * (1.01**-36 - 1))


def test_a_default_outside_the_values_is_still_the_reference(tune):
    (found,) = tune(f"{TILES} --set tile=2:4")["workloads"]
    assert "tile=1," in found["default"]
    assert (found["point"], found["tried"], found["points"]) == ({"tile": 4}, 3, 3)
    assert "end of its range" in found["warnings"][0]


def test_rules_and_filters_cost_no_budget(tune):
    (found,) = tune(f"{TILES} --set tile=1,4,8,65:99 --exclude tile=8, --budget 2")["workloads"]
    assert (found["point"], found["tried"], found["exhaustive"]) == ({"tile": 4}, 2, True)


def test_an_axis_may_exist_only_at_some_points(tune):
    found = tune("--benchmark conditional --search variant,width")["workloads"]
    assert [(w["best"].split("[")[1].split(",noise")[0], w["tried"]) for w in found] == [
        ("variant=plain", 3),
        ("variant=tiled,depth=2,width=2", 3),
    ]


def test_a_huge_space_is_not_listed(tune):
    axes = " ".join(f"--set {axis}=1:1000" for axis in "abcd")
    words = f"--benchmark space --set side=1000 --search a,b,c,d {axes} --budget 60"
    (found,) = tune(words)["workloads"]
    assert (found["tried"], found["points"], found["exhaustive"]) == (60, 10**12, False)
    assert found["change_percent"] < -10


def test_a_short_time_still_compares_two_points_and_says_so(tune):
    (found,) = tune(f"{SPACE} --budget 0.001ms")["workloads"]
    assert found["tried"] == 2
    assert "raise --budget" in found["warnings"][0]


def test_each_workload_gets_its_best_and_all_get_one(scripted, tune):
    label = 'a"\\\\b??/ */ é'
    words = f"{TILES} --set size=2,8,32 --header out/best.hpp --dict best.py --json all.json"
    found = tune(words, "--set", f"label={label}")
    assert [w["point"]["tile"] for w in found["workloads"]] == [2, 8, 32]
    (shared,) = found["for_all"]
    assert shared["point"] == {"tile": 8}
    assert shared["worst_loss_percent"] == pytest.approx(100)

    label = saved()[0]["params"]["label"]
    assert '"\\b' in label
    table = runpy.run_path("best.py")["TUNED"][found["device"]]["scripted/tiles"]
    assert table["for_all"] == {"tile": 8}
    assert [(c["workload"]["label"], c["best"]["tile"]) for c in table["choices"]] == [
        (label, tile) for tile in (2, 8, 32)
    ]
    space = Path("out/best.hpp").read_text().split("namespace ")[1].split()[0]
    Path("main.cpp").write_text(
        f'#include "out/best.hpp"\nextern "C" int puts(const char*);\n'
        f"using namespace {space}::scripted_tiles;\n"
        "static_assert(for_all.tile == 8 && choices[2].best.tile == 32);\n"
        "int main() { puts(choices[0].workload.label); }\n"
    )
    subprocess.run(["c++", "-std=c++17", "-Wall", "-Werror", "main.cpp"], check=True)
    assert subprocess.check_output("./a.out", text=True) == label + "\n"

    rows = scripted("report all.json --best TILE").stdout.splitlines()
    assert [row.split("tile=")[1].split()[0] for row in rows if "size=" in row] == ["2", "8", "32"]
    assert "did you mean 'tile'" in scripted("report all.json --best tiel", code=2).stderr


def test_only_its_own_source_files_are_replaced(scripted):
    words = f"tune {TILES} {QUICK} --dict"
    scripted(words, "best.py")
    scripted(words, "best.py", "--set", "size=4")
    assert '"best": {"tile": 4}' in Path("best.py").read_text()
    other_card = Path("best.py").read_text().replace('tune for "', 'tune for "other ')
    edited = Path("best.py").read_text() + "def pick(n): return 1\n"
    for text in ("my_kernel = 1\n", other_card, edited):
        Path("mine.py").write_text(text)
        assert "name another" in scripted(words, "mine.py", code=2).stderr
        assert Path("mine.py").read_text() == text
    Path("best.py").write_text(
        Path("best.py").read_text().replace("\n", "\r\n").replace("    ", " ")
    )
    scripted(words, "best.py")
    scripted(f"tune {TILES} {QUICK} --header best.py", code=2)
    other = f"tune --benchmark instantiated --search threads {QUICK} --dict best.py"
    assert "another benchmark" in scripted(other, code=2).stderr
    scripted(f"tune {TILES} {QUICK} --json all.json --dict all.json.journal", code=2)


def test_a_search_along_other_axes_is_not_resumed(scripted):
    words = f"tune --benchmark tiles --set size=4,8 {QUICK} --json all.json --search"
    scripted(words, "tile")
    assert "--search tile)" in scripted(words, "size,tile", "--resume", code=2).stderr


def test_a_killed_search_resumes_on_the_same_path(scripted, tune):
    words = f"{SPACE} --budget 120 --json"
    whole = tune(words, "whole.json")
    command = scripted.command(f"tune {QUICK} {words} all.json")
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as killed:
        next(line for line in killed.stderr if line.startswith(b"[point 20/"))
        killed.send_signal(signal.SIGKILL)
    done = scripted(f"tune {QUICK} --format json --resume {words} all.json")
    assert "[point 20/" not in done.stderr
    assert json.loads(done.stdout) == whole
    assert [case["id"] for case in saved()] == [case["id"] for case in saved("whole.json")]

    more = scripted(f"tune {QUICK} {SPACE} --budget 125 --json all.json --resume")
    assert more.stderr.count("[point ") == 5
    refused = scripted(f"tune {QUICK} {words} all.json --resume --set a=9", code=2)
    assert "another selection" in refused.stderr
    assert len(saved()) == 125


def test_constants_reach_the_template(scripted, tune):
    words = "--benchmark instantiated --search threads,unrolls --json all.json"
    assert [w["point"] for w in tune(words)["workloads"]] == [{"threads": 128, "unrolls": 1}] * 2
    assert len(saved()) == 12
    for case in saved():
        params = case["params"]
        size = {"f32": 4, "f64": 8}[params["dtype"]]
        wanted = size * 10_000 + params["threads"] * 10 + params["unrolls"]
        assert case["counters"]["arguments"]["value"] == wanted
    refused = scripted("run --benchmark instantiated --set threads=100", code=2)
    assert "64, 128, 256" in refused.stderr


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        ("--benchmark tiles --search tiel", 2, "did you mean 'tile'"),
        ("--benchmark tiles", 2, "--search needs"),
        ("--search tile", 2, "say what to tune"),
        ("--benchmark tiles --search size", 2, "nothing to search"),
        ("--benchmark tiles --search cache", 2, "--cache"),
        (f"{TILES} --set tile=65:99", 2, "no valid point"),
        (f"{TILES} --set how=wrong", 1, "no valid point"),
        (f"{TILES} --set how=skip", 3, "no valid point"),
        (f"{TILES} --budget 1", 2, "too small"),
        (f"{TILES} --budget 1e6", 2, "too large"),
        (f"{TILES} --budget soon", 2, "as 60s"),
        (f"{TILES} --set size=1:1001", 2, "1000 workloads"),
        (f"{TILES} --json a --dict ./a", 2, "--dict"),
    ],
)
def test_a_search_that_cannot_be_says_why(scripted, words, code, cause):
    assert cause in scripted(f"tune {words} {QUICK} --header best.hpp", code=code).stderr
    assert not Path("best.hpp").exists()


def test_real_calls_are_raced_and_the_yardstick_does_not_compete(gpubench, device):
    words = "--benchmark softmax/forward --set batch=2 --set V=999 --set variant=copy,safe,naive"
    done = gpubench(
        f"tune {words} --search variant {device} --iters 6 --eviction-bytes 64KiB --json all.json"
    )
    assert "2 of 2 points" in done.stdout
    assert [case["params"]["variant"] for case in saved()] == ["naive", "safe"]
    assert all(case["checked"] and case["counters"]["race_time"]["value"] > 0 for case in saved())
