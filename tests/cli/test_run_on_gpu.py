"""What only a GPU can show. Times are held to their order of size alone: bars are benchmarks."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.gpu


def search_path(first):
    return os.pathsep.join([str(first), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])])


def by_how(results):
    return {case["params"]["how"]: case for case in results["results"]}


def test_every_way_of_queueing_is_timed_or_refused(fixtures):
    cases = by_how(fixtures.json("run --benchmark streams --iters 8 --case-timeout 3", code=1))
    failures = {how: case["reason_code"] for how, case in cases.items() if case["status"] != "ok"}
    # Some versions of ROCm abort the process at a fault.
    aborted = "This build: hip" in fixtures("devices").stdout and failures["fault"] == "crash"
    fault = "crash" if aborted else "device_error"
    strays = {"stray", "joined_alone", "forked_alone"}
    if "This build: cuda" in fixtures("devices").stdout:
        strays.add("short_stray")  # it writes nothing, so only the GPU's records show it
    assert failures == {"fault": fault, "hang": "timeout", **dict.fromkeys(strays, "stray_work")}
    assert "fork and join" in cases["stray"]["reason"]
    for how in ("default_stream", "joined", "waits", "many_launches"):
        assert cases[how]["time_us"]["min"] >= 100
    blocked = [cases[how]["method"]["blocked"] for how in ("default_stream", "joined", "waits")]
    assert blocked == [True, True, False]


def test_other_streams_are_found_without_cupti(fixtures, cuda_only, tmp_path):
    for major in (12, 13):
        (tmp_path / f"libcupti.so.{major}").write_text("no library")
    words = "run --benchmark streams --iters 8 --set how=stray,joined_alone,forked_alone,joined"
    cases = fixtures.json(words, code=1, env={"LD_LIBRARY_PATH": search_path(tmp_path)})["results"]
    assert [case.get("reason_code") for case in cases] == ["stray_work"] * 3 + [None]
    assert "launches" not in cases[3]["method"]


def test_lines_that_ask_to_stay_are_evicted(fixtures, cuda_only):
    cases = fixtures.json("run --benchmark staying_in_cache --cache both --iters 20")["results"]
    times = {tuple(case["params"].values()): case["time_us"]["median"] for case in cases}
    halfway = (times["nothing", "cold"] + times["nothing", "hot"]) / 2
    assert times["hint", "cold"] > halfway and times["window", "cold"] > halfway


def test_the_graph_timer_runs_hot_and_refuses_what_it_would_distort(fixtures):
    done = fixtures(
        "run --timer graph --benchmark streams --set how=joined,waits,default_stream --json -"
    )
    joined, *refused = json.loads(done.stdout)["results"]
    assert "the cache is hot" in done.stderr and joined["params"]["cache"] == "hot"
    assert joined["method"]["timer"] == "graph" and 100 <= joined["time_us"]["median"] < 200
    assert joined["checked_calls"] > joined["sampling"]["samples"]
    assert [case["reason_code"] for case in refused] == ["timer_refused"] * 2
    for words in ("lazy", "counted", "streams --set how=joined --set cache=cold"):
        [case] = fixtures.json(f"run --timer graph --benchmark {words}", code=3)["results"]
        assert case["reason_code"] == "timer_refused"


def test_a_large_lazy_kernel_does_all_of_its_work_when_hot(fixtures):
    [case] = fixtures.json("run --benchmark lazy --set n=2^23 --cache hot --iters 9")["results"]
    assert case["time_us"]["min"] >= 2000


def test_overstated_bytes_fail_cold_and_flops_warn(fixtures, cuda_only):
    cases = fixtures.json("run --benchmark overstated --cache both --iters 6", code=1)["results"]
    by = {tuple(case["params"].values()): case for case in cases}
    assert by.pop(("bytes", "cold"))["reason_code"] == "impossible_rate"
    for case in by.values():
        assert "declared" in case["warnings"][0] and "ceiling_percent" not in case["rates"]


def test_a_broken_cublas_costs_the_ceiling_and_not_the_case(fixtures, cuda_only, tmp_path):
    (tmp_path / "libcublas.so.13").symlink_to(
        Path(fixtures.path).parent / "fake_nvml/libnvidia-ml.so.1"
    )
    words = "run --benchmark overstated --set what=flops --iters 6"
    [case] = fixtures.json(words, env={"LD_LIBRARY_PATH": search_path(tmp_path)})["results"]
    assert case["status"] == "ok" and "warnings" not in case


def test_guard_bands_do_not_blind_memcheck(fixtures, cuda_only):
    sanitizer = shutil.which("compute-sanitizer") or pytest.skip("needs compute-sanitizer")
    words = "run --benchmark wrong --set how=read_past_by_max --check-only --in-process"
    done = subprocess.run([sanitizer, *fixtures.command(words)], capture_output=True, text=True)
    assert "Invalid __global__ read of size 4" in done.stdout + done.stderr


def test_compute_sanitizer_sees_no_call_on_other_inputs(fixtures, cuda_only):
    sanitizer = shutil.which("compute-sanitizer") or pytest.skip("needs compute-sanitizer")
    words = "run --benchmark honest --set how=needs_its_own_input --check-only --in-process"
    done = subprocess.run([sanitizer, *fixtures.command(words)], capture_output=True, text=True)
    assert done.returncode == 0 and "0 errors" in done.stdout + done.stderr


def test_a_fault_ends_a_run_within_the_process(fixtures, cuda_only):
    done = fixtures("run --benchmark streams --set how=fault,joined --in-process", code=1)
    assert "cannot use the GPU again" in done.stderr


@pytest.mark.parametrize("env", [{"CUDA_LAUNCH_BLOCKING": "1"}, {"CUDA_MODULE_LOADING": "LAZY"}])
def test_nothing_deadlocks(gpubench, env):
    cases = gpubench.json(
        "run --suite softmax --set batch=2 --set variant=tuned,copy --iters 6", env=env
    )
    assert {case["status"] for case in cases["results"]} == {"ok"}


def test_the_kernel_timer_sees_the_body_alone(fixtures, cuda_only):
    results = fixtures.json(
        "run --benchmark streams --set how=joined,stray --timer kernel --iters 6"
    )
    for case in results["results"]:
        assert case["method"]["timer"] == "kernel"
        assert [kernel["launches"] for kernel in case["kernels"]] == [1, 1]
        spin = next(kernel for kernel in case["kernels"] if "spin_kernel" in kernel["name"])
        assert spin["registers"] > 0 and 100 <= spin["mean_us"] <= case["time_us"]["max"]


def test_the_kernel_timer_sees_copies(gpubench, cuda_only):
    case = gpubench.json("run --benchmark host_to_device --set bytes=1MiB --timer kernel")[
        "results"
    ][0]
    assert [kernel["name"] for kernel in case["kernels"]] == ["memcpy"]


def test_a_cold_copy_to_or_from_the_host_has_one_time(gpubench, cuda_only):
    words = "run --benchmark host_to_device,device_to_host --set bytes=16KiB --iters 200"
    for case in gpubench.json(words)["results"]:
        times = sorted(case["samples_us"])
        assert times[170] - times[30] < 3.5, "queued during the eviction, they are 6 µs apart"


def test_energy_is_a_plausible_power_times_the_call(gpubench):
    devices = gpubench("devices").stdout
    if "This build: hip" in devices and "an energy counter" not in devices:
        pytest.skip("not every AMD card has an energy counter")
    case = gpubench.json("run --benchmark read --set bytes=1GiB --energy")["results"][0]
    joules, watts = (case["counters"][name]["value"] for name in ("energy", "power"))
    assert 5 < watts < 2000
    assert joules == pytest.approx(watts * case["time_us"]["median"] / 1e6, rel=0.5)


def test_a_gate_out_of_reach_warns_or_exits_3(gpubench):
    words = "run --benchmark spin --set duration=1 --min-gpu-temp 119 --thermal-timeout 0.2"
    assert gpubench.json(words.replace("0.2", "2 --case-timeout 1"))["results"][0]["conditions"][
        "gate_missed"
    ]
    assert "did not warm" in gpubench(words, "--thermal", "strict", code=3).stderr
