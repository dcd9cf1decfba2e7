"""The tbe suite: every option is checked against the reference, and bad input is refused."""

import json
import struct
from pathlib import Path

import pytest
from conftest import BUILD, Program

SMALL = "run --suite tbe --check-only --set rows=300 --set batch=37 --set bag=9 --set requests=2"

OPTIONS = [
    "dim=1,3,4,12,33,64,100,264,1000,2048 weights=f16,f32 alpha=1.15",
    "weights=f32,f16,bf16 output=f32,f16,bf16 dim=20,64",
    "tables=5 mixed=dims,both dim=9,200 lengths=normal bag_spread=12",
    "pooling=sum,mean,none weighted=no,yes tables=2 dim=24 lengths=uniform bag=0",
    "optimizer=sgd,adagrad,rowwise_adagrad rounding=nearest,stochastic weights=f16,bf16,f32 dim=36",
    "index=i32 bounds=check ids=power hitters=0.3+0.1 reuse=0.5 tables=3",
    "rows=1,2,50 alpha=1 batch=1,700 bag=1,150 dim=8 weights=f32",
    "rows=1,2,50 alpha=1 batch=1,700 bag=1 dim=512 weights=f32",
    "rows=1,2,50 alpha=1 batch=1 bag=150 dim=512 weights=f32",
    pytest.param(
        "rows=1,2,50 alpha=1 batch=700 bag=150 dim=512 weights=f32", marks=pytest.mark.bulk
    ),
    "bag=0 dim=8 pooling=sum,none",
    "rows=3 alpha=1 batch=3 bag=200,5000 dim=8 weights=f32,f16 output=f32 pooling=sum,mean",
    "rows=300000 batch=50 alpha=1 dim=4 placement=device,host",
    "tables=6 rows_list=4_0+3e2+2^7 dim_list=5+200 bag_list=0+1+12 alpha_list=1+1.15",
    "tables=3 batch_list=1+70+9 dim_list=24+3+64 pooling=sum,mean weighted=no,yes alpha=1.15",
    "tables=2 batch_list=5+33 lengths=uniform bag_spread_list=0+30 pooling=none dim=16 alpha=1",
]

DECAY_OPTIONS = [
    "decay=l2,decoupled optimizer=sgd,adagrad,rowwise_adagrad weights=f16,f32 dim=21 alpha=1.15",
    "decay=l2,decoupled weight_decay=1 rows=3,3000 alpha=1 batch=200 dim=264 variant=tuned",
]

INFERENCE_OPTIONS = [
    "dim=1,3,12,28,60,64,100,530,2048 alpha=1.15 batch=11",
    "output=f32,bf16 pooling=sum,mean,none weighted=no,yes dim=20 alpha=1 pruning=0.3",
    "tables=10 weights_list=i8+INT4+i2+fp8+fp16 mixed=both dim=9,200 pruning=0,0.5 batch=7",
    "tables=2 batch_list=3+20 dim_list=8+40 lengths=normal bag_spread=60 alpha=1 placement=host",
    "pruning=1 alpha=1 dim=16 index=i64 bounds=check",
]


def options(words):
    """SMALL with these axes in place of its own."""
    axes = dict(word.split("=") for word in SMALL.split() + words.split() if "=" in word)
    return "run --suite tbe --check-only " + " ".join(f"--set {a}={v}" for a, v in axes.items())


def assert_all_checked(results):
    outcomes = {(case["status"], case.get("reason")) for case in results["results"]}
    assert outcomes == {("ok", None)}
    assert all(case["checked"] for case in results["results"])


@pytest.mark.parametrize("words", OPTIONS)
def test_options_agree_with_the_reference(gpubench, device, words):
    # On the host, a step and the two variants only repeat the code of the two passes.
    fewer = "--benchmark forward,backward --set variant=tuned" if "host" in device else ""
    assert_all_checked(gpubench.json(f"{options(words)} {device} {fewer}", code=None))


@pytest.mark.parametrize("words", DECAY_OPTIONS)
def test_weight_decay_agrees_with_the_reference(gpubench, device, words):
    assert_all_checked(gpubench.json(f"{options(words)} --benchmark backward,step {device}"))


@pytest.mark.parametrize("words", INFERENCE_OPTIONS)
def test_inference_agrees_with_the_reference(gpubench, device, words):
    assert_all_checked(gpubench.json(f"{options(words)} --benchmark inference {device}"))


@pytest.mark.parametrize(
    ("name", "words", "mistakes"),
    [
        ("inference", "weights=i8,i4,i2", "high_bits_first,no_bias"),
        ("inference", "weights=fp8", "no_subnormals,largest_is_448"),
        ("inference", "weights=i4,f16 pruning=0.1", "no_pruning"),
        ("step", "decay=l2,decoupled optimizer=adagrad,rowwise_adagrad", "no_decay,other_decay"),
        ("step", "tables=2 batch_list=20", "bags_first,forward_last"),
    ],
)
def test_planted_mistakes_are_caught(name, words, mistakes):
    selection = options(f"{words} dim=32 alpha=1 variant=right,{mistakes}")
    program = Program(BUILD / "tests" / "tbe_variants")
    cases = program.json(f"{selection} --benchmark {name} --device host", code=1)["results"]
    outcomes = {(case["params"]["variant"], case.get("reason_code")) for case in cases}
    assert outcomes == {("right", None)} | {(each, "wrong_result") for each in mistakes.split(",")}


@pytest.mark.gpu
def test_either_sort_groups_keys_of_one_to_four_digits(gpubench):
    words = "rows=200,9000,900000,20000000 batch=5000,19000,40000 bag=55 alpha=1.15 dim=8"
    assert_all_checked(gpubench.json(options(f"{words} variant=tuned"), code=None))


@pytest.mark.gpu
def test_cached_rows_agree_with_the_reference(gpubench):
    words = "placement=cached cache_dtype=f32,f16 weights=f32,f16,bf16 cache_load=0.01,0.9"
    words += " tables=2 mixed=dims dim=40,700 optimizer=adagrad,rowwise_adagrad"
    assert_all_checked(gpubench.json(options(words), code=None))


@pytest.mark.gpu
def test_the_hit_rate_follows_the_size_of_the_cache(gpubench):
    words = "--set rows=20000 --set batch=100 --set alpha=1 --set variant=tuned --iters 10"
    cases = gpubench.json(
        f"run --benchmark tbe/forward --set placement=cached --set cache_load=0.05,1 {words}"
    )["results"]
    small, whole = (case["counters"]["hit_rate"]["value"] for case in cases)
    assert small < 10 and whole > 85


@pytest.mark.gpu
def test_a_table_too_large_names_the_cache(gpubench):
    words = "run --benchmark tbe/forward --set rows=2e9 --set alpha=1 --set variant=tuned"
    reason = gpubench.json(words, code=3)["results"][0]["reason"]
    assert "1024000000000 bytes" in reason and "placement=cached" in reason


def test_both_bandwidths_are_reported(gpubench):
    words = "--set rows=50 --set batch=100 --set bag=10 --set dim=8 --set alpha=1 --iters 6"
    case = gpubench.json(f"run --benchmark tbe/forward --set variant=tuned {words}")["results"][0]
    counters = {name: counter["value"] for name, counter in case["counters"].items()}
    output, request = 100 * 16, 8 * (1000 + 101)
    assert counters["distinct_rows"] == 50
    assert case["traffic_bytes"] == 50 * 16 + output + request
    nominal_bytes = counters["nominal"] * 1e3 * case["time_us"]["median"]
    assert nominal_bytes == pytest.approx(1000 * 16 + output)


def timed_case(gpubench, benchmark, words):
    """The one case, and the bytes behind its nominal rate."""
    sets = " ".join(f"--set {word}" for word in f"{words} alpha=1 variant=tuned".split())
    [case] = gpubench.json(f"run --benchmark tbe/{benchmark} {sets} --iters 6")["results"]
    return case, case["counters"]["nominal"]["value"] * 1e3 * case["time_us"]["median"]


def test_inference_counts_headers_as_traffic_but_not_in_the_nominal_rate(gpubench):
    words = "tables=2 weights_list=i4+fp8 rows=50 batch=100 bag=10 dim=8"
    case, nominal_bytes = timed_case(gpubench, "inference", words)
    output, request = 200 * 16, 4 * (2000 + 201)
    assert case["traffic_bytes"] == 50 * (4 + 4) + 50 * 8 + output + request
    assert nominal_bytes == pytest.approx(1000 * 4 + 1000 * 8 + output)


def test_pruned_rows_count_in_the_nominal_rate_alone(gpubench):
    words = "weights=i8 rows=1000 pruning=0.75 batch=500 bag=10 dim=8"
    case, nominal_bytes = timed_case(gpubench, "inference", words)
    # Ids lie below the 250 kept rows, and three in four of those are pruned.
    assert case["counters"]["distinct_rows"]["value"] == pytest.approx(250 / 4, abs=20)
    assert nominal_bytes == pytest.approx(5000 * 8 + 500 * 16)


def test_a_step_counts_both_passes_of_each_table(gpubench):
    words = "tables=2 rows_list=5+9 dim_list=8+16 batch_list=100+30 bag_list=2+7"
    case, nominal_bytes = timed_case(gpubench, "step", words)
    assert (case["items"], case["counters"]["distinct_rows"]["value"]) == (200 + 210, 5 + 9)
    assert nominal_bytes == pytest.approx(3 * 2 * ((200 + 100) * 8 + (210 + 30) * 16))
    passes = [timed_case(gpubench, name, words)[0] for name in ("forward", "backward")]
    assert case["traffic_bytes"] == sum(each["traffic_bytes"] for each in passes)


def test_the_heading_names_only_the_lists_that_are_given(gpubench):
    words = options("tables=2 dim_list=8+16 alpha=1")
    heading = gpubench(f"{words} --benchmark forward --device host").stdout
    assert "  dim_list=8+16" in heading and "  bounds=none" in heading
    assert "_list=none" not in heading


FIRST_RELEASES_ID = (
    "tbe/backward[tables=1,rows=300,dim=8,mixed=no,weights=f16,output=f16,placement=device,"
    "trace=none,batch=9,bag=5,lengths=fixed,ids=zipf,alpha=1,reuse=0,requests=2,index=i64,"
    "weighted=no,pooling=sum,bounds=none,timing=settled,optimizer=rowwise_adagrad,"
    "rounding=nearest,variant=tuned,cache=cold]"
)


def test_the_first_releases_ids_and_files_still_match(gpubench):
    done = gpubench("run --device host --iters 6 --json new.json --case", FIRST_RELEASES_ID)
    assert "ignored" not in done.stderr
    results = json.loads(Path("new.json").read_text())
    [case] = results["results"]
    for axis in case.pop("implied_params"):
        case["params"].pop(axis, None)
    assert len(case["params"]) == FIRST_RELEASES_ID.count("=")
    case["id"] = FIRST_RELEASES_ID
    Path("old.json").write_text(json.dumps(results))
    compared = json.loads(gpubench("compare old.json new.json --format json").stdout)
    assert [each["verdict"] for each in compared["cases"]] == ["same"]


def test_the_fbgemm_sweep_is_its_two_commands(gpubench):
    words = "--set rows=100 --set batch=2 --set dim=8 --set variant=tuned --set cache_dtype=fp32"
    cases = gpubench.json(f"run --benchmark tbe/forward --sweep fbgemm {words}")["results"]
    assert [
        [case["params"][a] for a in ("ids", "requests", "bounds", "cache")] for case in cases
    ] == [
        ["zipf", 400, "none", "hot"],
        ["power", 10, "check", "hot"],
    ]
    for case in cases:
        assert (case["sampling"]["warmup_calls"], case["sampling"]["samples"]) == (50, 400)
        assert case["counters"]["mean"]["value"] == case["time_us"]["mean"]


def test_fbgemms_names_for_placements_are_accepted(gpubench):
    words = "--set placement=HBM,uvm,managed,managed_caching --set alpha=1 --set variant=tuned"
    cases = gpubench.json(f"run --benchmark tbe/forward --dry-run {words}")["results"]
    assert [case["params"]["placement"] for case in cases] == ["device", "host", "cached"]


def test_a_sum_beyond_the_outputs_range_is_no_error(gpubench, device):
    words = options("rows=1 alpha=1 batch=1 bag=100000")
    assert_all_checked(gpubench.json(f"{words} --benchmark forward {device}"))


def test_a_value_for_an_axis_that_no_case_has_is_noted(gpubench):
    assert "q is ignored" in gpubench("run --suite tbe --dry-run --set q=2").stderr
    assert "ignored" not in gpubench("run --suite tbe --dry-run --set q=2 --set ids=power").stderr


def npy(numbers, descr="<i8", shape=None):
    code = {"i8": "q", "i4": "i", "u2": "H", "f4": "f"}[descr[1:]]
    header = (
        f"{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape or (len(numbers),)}, }}"
    )
    header = (header.ljust(117) + "\n").encode()
    data = struct.pack(f"{descr[0]}{len(numbers)}{code}", *numbers)
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + data


IDS, OFFSETS = [3, 3, 9, 0, 3, 7], [0, 2, 2, 5, 6]
REPLAY = "run --suite tbe --set trace=mine --set tables=2 --set rows=10 --check-only"


def save_trace(ids, offsets):
    Path("mine").mkdir()
    Path("mine/indices.npy").write_bytes(ids)
    Path("mine/offsets.npy").write_bytes(offsets)


@pytest.mark.parametrize("descr", ["<i8", "<i4", ">i4", "<u2"])
def test_a_trace_is_replayed(gpubench, descr):
    save_trace(npy(IDS, descr), npy(OFFSETS, descr))
    results = gpubench.json(REPLAY)
    assert_all_checked(results)
    seen = {(c["items"], c["counters"]["distinct_rows"]["value"]) for c in results["results"]}
    assert seen == {(6, 5)}


@pytest.mark.parametrize(
    ("ids", "offsets", "cause"),
    [
        (
            npy([3, 3, 9, 10, 3, 7]),
            npy(OFFSETS),
            "position 3, the id 10 is outside the 10 rows of table 1",
        ),
        (npy([-1, 3, 9, 0, 3, 7], "<i4"), npy(OFFSETS), "position 0, the id -1"),
        (npy(IDS), npy([0, 3, 2, 5, 6]), "position 2, the offsets fall from 3 to 2"),
        (npy(IDS), npy(OFFSETS[:-1]), "include_last_offset"),
        (npy(IDS), npy([1, 2, 2, 5, 6]), "begin with 0"),
        (npy(IDS), npy([0, 2, 5, 6]), "tables=2"),
        (npy(IDS)[:-3], npy(OFFSETS), "indices.npy: it is cut off in its data"),
        (npy(IDS)[:40], npy(OFFSETS), "cut off in its header"),
        (npy(IDS, shape=(2**40,)), npy(OFFSETS), "limit"),
        (npy(IDS, shape=(2, 3)), npy(OFFSETS), "one dimension"),
        (npy(IDS, "<f4"), npy(OFFSETS), "integers"),
        (b"PK\x03\x04 a torch.save file", npy(OFFSETS), "numpy.save"),
        (b"", npy(OFFSETS), "no .npy file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_trace_is_refused_before_any_case(gpubench, ids, offsets, cause):
    save_trace(ids, offsets)
    message = gpubench(REPLAY, code=2).stderr
    assert cause in message and "[1/" not in message


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("rows=8 alpha=1.15", "9 of a table's 8 rows"),
        ("ids=power hitters=0.7+0.7", "more than 1"),
        ("ids=power hitters=many", "0.1+0.05"),
        ("rows=2e9 tables=3", "rows in all"),
        ("batch=2^20 bag=2^12 alpha=1", "ids"),
        ("dim_list=8+16", "add --set tables=2"),
        ("tables=2 dim_list=8+4096", "'4096' does not fit"),
        ("tables=2 rows_list=10+2.5", "whole numbers"),
        ("tables=2 bag_list=3+", "'' does not fit"),
        ("tables=2 alpha_list=1+nan", "numbers from 0 to 10"),
        ("tables=2 rows_list=300+8 alpha=1.15", "9 of a table's 8 rows"),
        ("tables=2 batch_list=2^30+2^30 bag=1", "as many bags"),
        ("tables=2 weights_list=i4+i3", "'i3' does not fit"),
        ("pruning=0.99 alpha=1.15", "9 of a table's 4 rows"),
        ("trace=absent", "absent/indices.npy"),
    ],
)
def test_an_impossible_workload_is_refused(gpubench, words, cause):
    assert cause in gpubench(options(words), code=2).stderr
