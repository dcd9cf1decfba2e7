"""Which runs may report success, on this disk and on other file systems."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from processes import UNDER_MPI
from storage_samples import (
    Workload,
    data_files,
    fake_file_system,
    read_json,
    require_a_disk,
    stored_case,
)

NETWORK = {"FAKE_NETWORK": 1}
HIDDEN = {"FAKE_HIDES_CACHE": 1}


@pytest.fixture(autouse=True)
def on_a_disk():
    require_a_disk()


def generated(gpubench, files=50, model="cosmoflow", **params):
    workload = Workload(gpubench, model, files, **params)
    workload.datagen()
    return workload


def problems(folder="out"):
    """Whatever the AU was, which a busy machine may miss."""
    own = read_json(f"{folder}/summary.json")["gpubench"]
    assert own["valid"] == (not own["problems"])
    return " ".join(own["problems"])


def test_a_run_that_is_not_valid_fails_and_keeps_mlperfs_keys(gpubench):
    done = generated(gpubench, 4).run_with_long_steps("-n 1 --direct", code=1)
    assert "not valid: an epoch has only 4 steps and needs 50" in done.stderr
    assert "raise dataset.num_files_train to 50" in done.stderr
    assert "expectation: success by AU alone, but the run is not valid\n" in done.stdout
    assert read_json("out/summary.json")["metric"]["train_au_meet_expectation"] == "success"
    case = stored_case()
    assert case["goal_met"] is False and case["counters"]["au"]["value"] > 90


def test_the_case_of_a_run_that_is_not_valid_fails_too(gpubench):
    # Steps long enough to meet the AU, so that exit 1 is for the run's validity.
    generated(gpubench, 4, train__computation_time=0.1).run("-n 1 --direct", code=1)
    assert "only 4 steps" in gpubench("run --case", stored_case()["id"], code=1).stderr


@pytest.mark.parametrize(
    "count, params, needed",
    [
        (1, {}, None),
        (2, {}, 50),
        (1, {"reader__read_threads": 40}, 215),
        (1, {"reader__prefetch_size": 60}, 325),
    ],
)
def test_an_epoch_needs_more_steps_the_more_is_read_ahead(gpubench, count, params, needed):
    generated(gpubench, **params).run(f"-n {count} --direct")
    assert f"steps and needs {needed}," in problems() if needed else not problems()


@pytest.mark.parametrize(
    "flag, fakes, served",
    [
        ("", {}, 100),
        ("--runs 1", {}, 50),
        ("--direct", {}, None),
        ("--evict", {}, None),
        ("--evict", {"FAKE_KEEPS_CACHE": 1}, 100),
        ("--evict", HIDDEN, None),
        ("--evict", HIDDEN | {"FAKE_KEEPS_CACHE": 1}, 100),
        ("", NETWORK, 100),
        ("--runs 1", NETWORK, 50),
        ("--direct", NETWORK, None),
        ("--evict", NETWORK, None),
        ("--evict", NETWORK | {"FAKE_KEEPS_CACHE": 1}, 100),
        ("--evict", NETWORK | HIDDEN, None),
        ("--runs 1", NETWORK | HIDDEN, 50),
    ],
)
def test_only_evidence_of_the_page_cache_counts_against_a_run(gpubench, flag, fakes, served):
    workload = generated(gpubench, dataset__record_length=100000)
    done = workload.run(f"-n 1 {flag}", code=1 if served else None, env=fake_file_system(**fakes))
    found = problems("out/run-1" if "--runs" in flag else "out")
    assert f"page cache served {served}%" in found if served else not found
    assert "FAKE_NETWORK" not in fakes or "(0%) from the device" in done.stdout


@pytest.mark.parametrize("fakes", [{}, NETWORK])
def test_eviction_is_not_enough_for_files_that_an_epoch_reads_again(gpubench, fakes):
    params = {"dataset__num_samples_per_file": 10, "reader__batch_size": 1}
    workload = generated(gpubench, 5, "unet3d", **params)
    workload.run("-n 1 --evict", code=1, env=fake_file_system(**fakes))
    assert "page cache served" in problems()


def test_direct_reads_of_a_file_system_in_memory_are_no_success(gpubench):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        workload = generated(gpubench, dataset__data_folder=folder)
        done = gpubench(f"{workload.words('run')} -n 1 -r out --direct", code=None)
    # Before Linux 6.6, tmpfs refuses O_DIRECT.
    cause = {1: "lies in memory", 3: "has no direct I/O"}[done.returncode]
    assert cause in done.stderr


@pytest.mark.parametrize(
    "model, key, value",
    [
        ("cosmoflow", "dataset.record_length", 12000),
        ("unet3d", "dataset.record_length", 13000),
        ("unet3d", "dataset.num_samples_per_file", 2),
    ],
)
def test_files_smaller_than_the_settings_say_are_refused(gpubench, model, key, value):
    workload = generated(gpubench, model=model)
    workload.params[key] = value
    assert "the same --param as datagen" in workload.run(code=2).stderr
    assert not Path("out").exists()


@pytest.mark.parametrize("hollowed, percent", [(24, 75), (6, 19), (2, None)])
def test_sparse_files_are_refused(gpubench, hollowed, percent):
    workload = generated(gpubench, 24, "retinanet", dataset__record_length=2**20)
    for path in data_files()[-hollowed:]:
        with path.open("wb") as file:  # a hole, a quarter of data, and another hole
            file.seek(2**18)
            file.write(b"x" * 2**18)
            file.truncate(2**20)
    done = workload.run("-n 1 --direct", code=2 if percent else 1)
    assert f"sparse, so {percent}% of" in done.stderr if percent else "[METRIC]" in done.stdout


@pytest.mark.parametrize("flags", ["--direct", "--evict", "--direct -s localhost,localhost"])
def test_files_that_are_only_reserved_are_refused_even_if_cached(gpubench, flags):
    workload = generated(gpubench, 48, "retinanet", dataset__record_length=2**16)
    for path in data_files():
        with path.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, 2**16)
        path.read_bytes()
    done = workload.run(f"-n 2 {flags}", code=2, env=UNDER_MPI)
    assert done.stderr.count("are sparse, so 100% of") == 1


def test_a_minority_of_small_files_is_found_by_what_was_read(gpubench):
    workload = generated(gpubench)
    generated(gpubench, dataset__data_folder="small", dataset__record_length=100)
    for path in data_files()[:15]:
        shutil.copy(Path("small/train", path.name), path)
    workload.run("-n 1 --direct", code=1)
    assert "flatter the storage" in problems()


def test_reportgen_makes_no_report_of_runs_that_are_not_valid(gpubench):
    workload = generated(gpubench, 3, train__epochs=1)
    workload.run_with_long_steps("-n 1 --runs 5", code=1)
    done = gpubench("storage reportgen -r out", code=1)
    assert "run-5 is not valid: an epoch has only 3 steps" in done.stderr
    assert not done.stdout and not Path("mlperf_storage_report.json").exists()


@pytest.mark.parametrize(
    "kept, cache, may_cache, code",
    [
        ("an epoch", "cold", 1, 1),
        ("the page cache", "hot", 1, 1),
        ("the page cache", "cold", 1, 0),
        ("the page cache", "hot", 0, 0),
    ],
)
def test_the_first_releases_runs_are_judged_by_their_warnings(
    gpubench, kept, cache, may_cache, code
):
    sample = Path(__file__).resolve().parents[1] / "samples/storage_v1/run"
    summary = read_json(sample / "summary.json") | {"potential_caching": [may_cache]}
    own = summary["gpubench"]
    own["warnings"] = [warning for warning in own["warnings"] if warning.startswith(kept)]
    own["setup"]["cache"] = cache
    for number in range(5):
        shutil.copytree(sample, f"runs/{number}")
        Path(f"runs/{number}/summary.json").write_text(json.dumps(summary))
    gpubench("storage reportgen -r runs", code=code)
    assert read_json("mlperf_storage_report.json")["gpubench"]["valid"] == (code == 0)


@pytest.mark.parametrize("cache", ["hot", "cold"])
def test_the_quick_run_is_judged_too(gpubench, cache):
    words = f"run --benchmark unet3d --set io=buffered --cache {cache} --iters 2"
    (case,) = gpubench.json(words, code=1 if cache == "hot" else None)["results"]
    assert ("page cache served" in str(case.get("warnings"))) == (cache == "hot")
