"""`run`, `list` and `devices` when all goes well, and their refusals."""

import csv
import json
import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

COUNTED = "run --benchmark counted --iters 6 --eviction-bytes 1MiB"


def counters(results):
    return {name: c["value"] for name, c in results["results"][0]["counters"].items()}


def test_softmax_gives_the_promised_files(gpubench, device):
    done = gpubench(
        f"run --suite softmax --set V=1001 --set batch=5 --iters 7 {device} "
        "--json out/a.json --csv out/a.csv --label 'pr = 12'"
    )
    results = json.loads(Path("out/a.json").read_text())
    assert (results["format"], results["version"]) == ("gpubench-results", 1)
    assert results["complete"]
    assert results["context"]["labels"] == {"pr": "12"}
    assert results["context"]["devices"][0]["timer_floor_us"] >= 0
    tuned = results["results"][3]
    assert tuned["id"] == "softmax/forward[dtype=f32,batch=5,V=1001,variant=tuned,cache=cold]"
    assert (tuned["status"], tuned["checked"]) == ("ok", True)
    assert (tuned["traffic_bytes"], tuned["items"]) == (8 * 5005, 5005)
    assert tuned["time_us"]["median"] == sorted(tuned["samples_us"])[3]
    assert 0 < tuned["max_relative_error"] < 2e-5
    with open("out/a.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows] == [case["id"] for case in results["results"]]
    assert float(rows[3]["median_us"]) == tuned["time_us"]["median"]
    assert re.fullmatch(
        r"[67] passed, 0 failed, [01] skipped, \d noisy", done.stdout.splitlines()[-1]
    )
    assert sorted(os.listdir("out")) == ["a.csv", "a.json"]


def test_without_a_gpu_auto_says_so_and_gpu_refuses(gpubench, has_gpu):
    if has_gpu:
        done = gpubench(
            "run --benchmark spin",
            env={"CUDA_VISIBLE_DEVICES": "", "HIP_VISIBLE_DEVICES": ""},
            code=3,
        )
    else:
        assert "no GPU" in gpubench("run --benchmark spin --iters 1").stderr
        done = gpubench("run --benchmark spin --device gpu", code=3)
    assert "no usable GPU: " in done.stderr


def test_hooks_precede_every_call_and_turns_rotate(fixtures, device):
    results = fixtures.json(f"{COUNTED} --warmup 3 {device}")
    seen = counters(results)
    assert seen["hooks"] == seen["calls"] >= 9
    assert seen["calls_in_turn_1"] >= 3
    assert results["results"][0]["sampling"]["warmup_calls"] == 3


def test_the_seed_decides_the_input(fixtures):
    first, again, other = (
        counters(fixtures.json(f"{COUNTED} --seed {seed}"))["first_input"] for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_memo_lasts_between_cases(fixtures):
    cases = fixtures.json(f"{COUNTED} --set index=1,2,3")["results"]
    assert [case["counters"]["memo_uses"]["value"] for case in cases] == [1, 2, 3]


@pytest.mark.parametrize(("mode", "calls"), [("--check-only", 6), ("--profile", 1)])
def test_modes_that_take_no_times(fixtures, device, mode, calls):
    results = fixtures.json(f"run --benchmark counted {mode} {device}")
    case = results["results"][0]
    assert (case["status"], case["checked"], "time_us" in case) == ("ok", True, False)
    # Under ASan there are no guard bands, which take three of the calls.
    assert counters(results)["calls"] in (calls, calls - 3)


def test_no_check_is_recorded(fixtures):
    case = fixtures.json("run --benchmark misbehave --set how=wrong --no-check --iters 1")[
        "results"
    ][0]
    assert (case["status"], case["checked"]) == ("ok", False)


def test_cache_both_evicts_for_cold_alone(fixtures):
    cases = fixtures.json(f"{COUNTED} --cache BOTH")["results"]
    assert {c["params"]["cache"]: c["method"]["eviction_bytes"] for c in cases} == {
        "cold": 2**20,
        "hot": 0,
    }


def test_a_dry_run_lists_the_plan(gpubench):
    results = gpubench.json("run --suite softmax --sweep V --dry-run")
    assert results["dry_run"]
    assert {case["status"] for case in results["results"]} == {"skipped"}
    assert {case["params"]["V"] for case in results["results"]} == {
        32000,
        50257,
        128256,
        151936,
        256000,
    }


def test_an_empty_shard_is_complete(fixtures):
    shards = [fixtures.json(f"{COUNTED} --shard {i}/2") for i in (1, 2)]
    assert sorted(len(shard["results"]) for shard in shards) == [0, 1]
    assert all(shard["complete"] for shard in shards)


def test_list_and_bare_run_name_the_suites(gpubench):
    suites = {
        s["name"]: [b["name"] for b in s["benchmarks"]] for s in gpubench.json("list")["suites"]
    }
    assert suites["softmax"] == ["blocks", "forward", "topk"]
    listed = gpubench("list --suite SOFTMAX").stdout
    assert "--sweep V" in listed and "device/" not in listed
    assert "softmax" in gpubench("run", code=2).stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--suite sofmax", "softmax"),
        ("--suite softmax --set variant=tunned", "tuned"),
        ("--suite softmax --set V=0", "from 1"),
        ("--suite softmax --set batch=2^63", "from 1"),
        ("--suite softmax --set batch=1:400:1 --set V=1:400:1", "100"),
        ("--suite softmax --filter nothing", "no case"),
        ("--suite softmax --itres 3", "--iters"),
        ("--suite softmax --iters 0", "whole number"),
        ("--suite softmax --noise nan", "number"),
        ("--suite softmax --stop entropie", "entropy"),
        ("--suite softmax --iters 3 --max-time 1", "excludes"),
        ("--suite softmax --format junit", "--baseline"),
        ("--suite softmax --iters 1 --iters 2", "more than once"),
        ("--suite softmax --set variant=unfused", "softmax/topk"),
        ("--benchmark reduce --set dtype=bf16", "GPUBENCH_PRIMITIVES_TYPES"),
        ("--suite softmax --resume", "--json"),
        ("--suite softmax --json a --csv ./a", "--csv"),
        ("--suite softmax --json ''", "file name"),
        ("--suite softmax --label x", "KEY=VALUE"),
        ("--suite softmax --device tpu", "auto"),
        ("--suite softmax --shard 0/2", "shard"),
        ("--suite softmax --min-gpu-temp 60 --max-gpu-temp 50", "above"),
    ],
)
def test_mistakes_exit_2_with_the_cause(gpubench, flags, cause):
    done = gpubench(f"run {flags}", code=2)
    assert cause in done.stderr
    assert done.stdout == ""


def test_flag_values_are_read_as_typed(fixtures):
    typed = "--noise ' 5 %' --max-time 0.01s --stop CI --thermal ' Off' --device HOST"
    settings = fixtures.json(f"run --benchmark counted {typed}")["context"]["settings"]
    assert (settings["noise_percent"], settings["max_time_s"], settings["thermal"]) == (
        5,
        0.01,
        "off",
    )


@pytest.mark.parametrize("flags", ["--timer kernel", "--energy", "--thermal strict"])
def test_what_the_host_cannot_do_exits_3(fixtures, flags):
    assert flags.split()[0] in fixtures(f"{COUNTED} --device host {flags}", code=3).stderr


def on_a_terminal(command, **environment):
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, env=env, check=True)
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    return shown


def test_progress_suits_where_it_goes(fixtures):
    words = f"{COUNTED} --set index=1,2"
    shown = on_a_terminal(fixtures.command(words))
    assert "\r\x1b[K[2/2] checking, " in shown and "s left" in shown and "\x1b[32m" in shown
    assert "\x1b[32m" not in on_a_terminal(fixtures.command(words), NO_COLOR="1")
    piped = fixtures(words).stderr
    assert "[2/2] fixture/counted" in piped and "\x1b" not in piped


def test_a_filter_narrows_a_suite_and_alone_searches_everything(gpubench):
    def benchmarks(words):
        planned = gpubench.json(f"run --dry-run {words}")["results"]
        return {case["benchmark"] for case in planned}

    assert benchmarks("--suite softmax --filter tuned") == {"forward"}
    assert benchmarks("--filter softmax.*tuned") == {"forward", "topk"}


@pytest.mark.parametrize("selection", ["--suite softmax", "--benchmark softmax/topk"])
def test_a_program_that_lacks_a_suite_says_how_to_get_it(fixtures, selection):
    assert "scripts/run.sh run --suite softmax" in fixtures(f"run {selection}", code=2).stderr
