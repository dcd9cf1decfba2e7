"""The primitives suite as its users meet it."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from conftest import BUILD, ROOT, Program

MANUAL = ROOT / "docs/primitives.md"


@pytest.fixture(scope="module")
def names(gpubench):
    [suite] = gpubench.json("list --suite primitives")["suites"]
    return [benchmark["name"] for benchmark in suite["benchmarks"]]


@pytest.fixture(scope="module")
def with_variants():
    return Program(BUILD / "tests" / "primitives_variants")


def cases_of(program, words, **options):
    return program.json(f"run --suite primitives {words}", **options)["results"]


def test_all_42_are_there_and_in_the_manual(names):
    assert len(names) == 42
    assert [name for name in names if f"`{name}`" not in MANUAL.read_text()] == []


def test_every_type_and_parameter_passes_its_checks(gpubench, device, names):
    cases = cases_of(gpubench, f"{device} --sweep full --set n=1,2,97,20011 --check-only")
    unchecked = [case["id"] for case in cases if not case.get("checked")]
    assert [case for case in unchecked if "engine=taus88,variant=std" not in case] == []
    assert {case["benchmark"] for case in cases} == set(names)
    variants = {"std"} if "host" in device else {"thrust", "cub", "tuned"}
    assert {case["params"]["variant"] for case in cases} == variants


@pytest.mark.parametrize(
    "words",
    [
        "--filter 'merge|set_' --set split=0,100 --set entropy=0,1",
        "--filter 'bound|binary' --set needles=1,100",
        "--sweep distributions",
        "--filter longest_run --set longest_run=1,65536",
    ],
)
def test_parameters_work_at_the_ends_of_their_ranges(gpubench, device, words):
    cases = cases_of(gpubench, f"{device} {words} --set n=1,3001 --check-only")
    assert all(case["checked"] for case in cases)


@pytest.mark.parametrize(
    ("words", "bytes_per_item"),
    [
        ("fill --set dtype=i8", 1),
        ("reduce --set dtype=i64", 8),
        ("sort", 8),
        ("find --set prefix=0.25", 1),
        ("equal --set prefix=0.5", 4),
        ("copy_if --set selected=0", 4),
        ("copy_if --set selected=0.544", 4 + 4 * 0.544),
        ("copy_if --set selected=1 --set dtype=i8", 2),
        ("partition --set selected=0", 8),
        ("unique --set longest_run=4", 4 + 4 / 2.5),
        ("unique_by_key --set longest_run=8", 4 + 12 / 4.5),
        ("reduce_by_key --set longest_run=8", 8 + 8 / 4.5),
        ("set_intersection --set entropy=0 --set split=25", 4 + 1),
        ("set_difference_by_key --set entropy=0 --set split=75", 4 + 12 / 2),
        ("lower_bound --set needles=50", 12 / 2),
        ("transform --set function=nstream", 16),
    ],
)
def test_bytes_are_those_that_must_move(gpubench, words, bytes_per_item):
    n = 20_000
    timing = "--iters 1 --warmup 0 --cache hot"
    [case] = cases_of(gpubench, f"--device host --benchmark {words} --set n={n} {timing}")
    assert case["traffic_bytes"] == pytest.approx(n * bytes_per_item, rel=0.01)


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("sort --set entropy=0.5", "0.544"),
        ("copy_if --set selected=1.5", "from 0 to 1"),
        ("merge --set split=101", "from 0 to 100"),
        ("unique --set longest_run=0", "from 1 to 65536"),
        ("sort --set keys=ascending", "reversed"),
        ("shuffle --set variant=cub", "takes variant=cub"),
        ("shuffle --set engine=mt19937", "minstd"),
        ("sort_custom --set variant=tuned", "takes variant=tuned"),
    ],
)
def test_a_value_out_of_range_is_refused(gpubench, words, remedy):
    assert remedy in gpubench(f"run --suite primitives --benchmark {words}", code=2).stderr


@pytest.mark.gpu
def test_the_result_names_the_version_of_thrust(gpubench):
    versions = gpubench.json("run --benchmark reduce --set n=9 --check-only")["context"]["versions"]
    assert re.fullmatch(r"\d+\.\d+\.\d+", versions.get("CCCL") or versions["rocThrust"])


# Allocating or freeing would wait for the GPU, and the case would be timed unblocked.
@pytest.mark.gpu
def test_thrust_allocates_nothing_while_it_is_timed(gpubench):
    words = "--benchmark sort,shuffle,exclusive_scan --set variant=thrust --set n=2^20 --iters 6"
    assert [case["method"]["blocked"] for case in cases_of(gpubench, words)] == [True] * 3


def test_partition_has_room_for_other_values_of_its_input(gpubench, device):
    sizes = "--set n=4099,70001,2^20 --set dtype=i8,i32"
    cases = cases_of(gpubench, f"{device} --benchmark partition {sizes} --check-only")
    assert [case["id"] for case in cases if case.get("warnings") or not case["checked"]] == []


def test_an_added_variant_is_held_to_the_same_checks(with_variants):
    words = "--device host --benchmark partition --set n=999 --set variant=stable,unstable"
    stable, unstable = cases_of(with_variants, f"{words} --check-only", code=1)
    assert stable["checked"]
    assert "other items are wrong" in unstable["reason"]


def test_added_variants_are_given_what_the_list_says(with_variants, names):
    spellings = {"dtype": "int", "value_type": "int", "i64": "long", "u8": "unsigned char"}
    listed = re.findall(r"are given ([^;\n]*)", with_variants("list").stdout)
    cases = cases_of(
        with_variants,
        "--device host --set variant=probe --set n=9 --set function=triad --check-only",
        env={"PROBED_BENCHMARKS": " ".join(names)},
        code=3,
    )
    for case, operands in zip(cases, listed, strict=True):
        types = ", ".join(operand.split()[0] for operand in operands.split(", "))
        expected = re.sub(r"\w+", lambda word: spellings.get(word[0], word[0]), types)
        assert f"gives ({expected}) here" in case["reason"].replace("gpubench::", "")


def test_a_checkout_is_known_by_its_own_commit(tmp_path):
    def git(*words):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *words]
        return subprocess.check_output(command, text=True).strip()

    def recorded(source):
        script = ROOT / "suites/primitives/checkout_commit.cmake"
        subprocess.check_call(["cmake", f"-DSOURCE={source}", "-DOUTPUT=commit.hpp", "-P", script])
        return (tmp_path / "commit.hpp").read_text().split('"')[1]

    header = tmp_path / "thrust/version.h"
    header.parent.mkdir()
    header.write_text("1")
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "--message", "First")
    git("tag", "--annotate", "v1", "--message", "v1")
    assert recorded(tmp_path) == git("rev-parse", "HEAD")
    header.write_text("2")
    assert recorded(tmp_path) == git("rev-parse", "HEAD") + "-dirty"
    shutil.copytree(header.parent, tmp_path / "copy/thrust")
    assert recorded(tmp_path / "copy") == "unknown"


def timed(benchmark, dtype, n, variant, median):
    return {
        "id": f"{benchmark}[{dtype},{n},{variant}]",
        "suite": "primitives",
        "benchmark": benchmark,
        "params": {"dtype": dtype, "n": n, "prefix": 1, "variant": variant, "cache": "cold"},
        "status": "ok",
        "time_us": {"median": median},
        "rates": {"ceiling_percent": 95},
    }


def contest(benchmark, dtypes, sizes=(2**24, 2**28), **medians):
    return [
        timed(benchmark, dtype, n, variant, median)
        for dtype in dtypes.split()
        for n in sizes
        for variant, median in medians.items()
    ]


WINNING = [
    *contest("exclusive_scan", "i8 i32 i64", thrust=150, cub=120, tuned=100),
    *contest("sort", "i8", thrust=480, cub=900, tuned=100),
    *contest("find", "i32", thrust=9000, cub=5000, tuned=100),
    *contest("equal", "i32", thrust=9000, cub=5000, tuned=100),
    *contest("fill", "i32", [2**16], thrust=3.0, cub=3.2, tuned=3.4),
    *contest("copy", "i32", thrust=95),
]


def ratios(tmp_path, cases, code):
    (tmp_path / "run.json").write_text(json.dumps({"results": cases}))
    done = Program(sys.executable)("", ROOT / "scripts/primitives_ratios.py", "run.json", code=code)
    return done.stdout + done.stderr


def wide_contests():
    sizes = [100_000_007, 2**28]
    sets = ["set_union", "set_intersection", "set_difference", "set_symmetric_difference"]
    without_cub = ["lower_bound", "upper_bound", "binary_search", "shuffle", *sets]
    cases = contest("sort", "i64", sizes, thrust=200, cub=200, tuned=100)
    for name in [*without_cub, *(f"{name}_by_key" for name in sets)]:
        cases += contest(name, "i32", sizes, thrust=400, tuned=100)
    for name in ["merge", "inclusive_scan_by_key", "exclusive_scan_by_key", "unique_by_key"]:
        cases += contest(name, "i32", sizes, thrust=200, cub=120, tuned=100)
    distributions = [{}, *({"keys": kind} for kind in ["sorted", "reversed", "few", "narrow"])]
    distributions += [{"entropy": entropy} for entropy in [0, 0.201, 0.337, 0.544, 0.811]]
    for name in ["sort", "sort_by_key"]:
        for case in contest(name, "i32", sizes, thrust=200, cub=200, tuned=100):
            cases += [{**case, "params": case["params"] | extra} for extra in distributions]
    return cases


def test_ratios_weigh_algorithms_alike_against_the_faster_library(tmp_path):
    report = ratios(tmp_path, WINNING + wide_contests(), code=1)
    assert report.count("NOT MET") == 1 and "lacking for copy_if, equal," in report
    assert "at least 1.30: 2.400 over 2 algorithms" in report
    assert "at least 1.10: 1.200 over 1 algorithms" in report
    assert "a copy's time: 1.053" in report


def test_ratios_pass_a_whole_file(tmp_path):
    names = "fill reduce min_element find equal inclusive_scan exclusive_scan copy_if partition"
    cases = contest("copy", "i32", thrust=95) + wide_contests()
    for name in [*names.split(), "unique", "reduce_by_key", "sort"]:
        cases += contest(
            name, "i8 i32 i64", [2**16, 2**20, 2**24, 2**28], thrust=200, cub=200, tuned=100
        )
    assert "NOT MET" not in ratios(tmp_path, cases, code=0)
    without_cub = [c for c in cases if (c["benchmark"], c["params"]["variant"]) != ("fill", "cub")]
    assert "lacking for fill" in ratios(tmp_path, without_cub, code=1)
    without_few = [case for case in cases if case["params"].get("keys") != "few"]
    assert "other sorts of i32, at least 1.00: not in" in ratios(tmp_path, without_few, code=1)
    cliff = [
        {**case, "time_us": {"median": 201}}
        for case in cases
        if (case["params"].get("keys"), case["params"]["variant"]) == ("few", "tuned")
    ]
    assert "NOT MET  the other sorts of i32, at least 1.00" in ratios(
        tmp_path, cases + cliff, code=1
    )


def test_ratios_pass_neither_a_loss_nor_a_gap_nor_a_failure(tmp_path):
    loss = contest("reduce", "i8", [2**20], thrust=20, cub=10, tuned=10.6)
    assert "reduce[i8,1048576,tuned]: 10.6 µs against 10.0" in ratios(tmp_path, WINNING + loss, 1)
    without_i64 = [case for case in WINNING if case["params"]["dtype"] != "i64"]
    assert "at least 1.10: not in the file" in ratios(tmp_path, without_i64, code=1)
    assert "failed" in ratios(tmp_path, [*WINNING, {**loss[2], "status": "failed"}], code=2)
    assert "no result of a gpubench run" in ratios(tmp_path, [{}], code=2)
