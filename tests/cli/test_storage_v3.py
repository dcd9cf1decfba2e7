"""Training by the rules of MLPerf Storage v3.0."""

import json
import math
import re
import shutil
from pathlib import Path

import pytest
from storage_samples import Workload, data_files, read_json, require_a_disk, stored_case

yaml = pytest.importorskip("yaml")

REPORT = "mlperf_storage_report.json"


@pytest.mark.parametrize(
    "model, accelerator, files, threads, epochs, au, mib_per_s",
    [
        ("unet3d", "b200", 7200, 4, 5, 0.9, 6041),
        ("retinanet", "b200", 1170301, 8, 8, 0.85, 155.5),
        ("retinanet", "mi355", 1170301, 8, 8, 0.85, 155.5),
    ],
)
def test_the_three_pairs(gpubench, model, accelerator, files, threads, epochs, au, mib_per_s):
    text = gpubench(f"storage configview -w {model} -g {accelerator}").stdout
    view = yaml.safe_load(text)["workload"]
    dataset, reader, train = view["dataset"], view["reader"], view["train"]
    assert (dataset["num_files_train"], reader["read_threads"]) == (files, threads)
    assert (train["epochs"], view["metric"]["au"]) == (epochs, au)
    assert view["workflow"]["checkpoint"] is False
    demand = reader["batch_size"] * dataset["record_length_bytes"] / train["computation_time"]
    assert demand / 2**20 == pytest.approx(mib_per_s, rel=5e-4)


@pytest.mark.parametrize(
    "words, cause",
    [
        ("-w unet3d -g mi355", "its accelerators are h100, a100, b200"),
        ("-w retinanet -g h100", "its accelerators are b200, mi355"),
        ("-w unet3d -g h100 -p reader.odirect=True", "not in MLPerf Storage v1.0's rules"),
        ("-w retinanet -g b200 -c open -p dataset.num_samples_per_file=2", "one sample"),
    ],
)
def test_what_the_rules_lack_is_refused(gpubench, words, cause):
    assert cause in gpubench(f"storage datagen {words}", code=2).stderr


@pytest.mark.parametrize(
    "words, files",
    [
        ("-w retinanet -g b200 -n 1", 4255643),
        ("-w unet3d -g b200 -n 1", 9376),
        ("-w unet3d -g b200 -n 8", 28000),
    ],
)
def test_datasize_rounds_up(gpubench, words, files):
    assert f"Minimum {files} files" in gpubench(f"storage datasize {words} -c 2 -m 128").stdout


def test_a_closed_run_names_each_rule_that_it_breaks_before_and_after(gpubench):
    require_a_disk()
    words = "-w retinanet -g b200 -p dataset.num_files_train=24 -p dataset.data_folder=data"
    gpubench(f"storage datagen {words}")
    assert [path.stat().st_size for path in data_files()] == [568**2] * 24
    assert data_files()[7].name == "img_07_of_24.jpeg"
    done = gpubench(f"storage run {words} -n 1 -r out -p reader.odirect=true", code=1)
    memory = 1024 * int(re.search(r"MemTotal: *(\d+)", Path("/proc/meminfo").read_text())[1])
    files = max(12000, math.ceil(5 * memory / 322957))
    for rule in (f"num_files_train to {files},", "another file system", "for unet3d alone"):
        assert done.stderr.count(rule) == 2
    own = read_json("out/summary.json")["gpubench"]
    assert (own["rules"], own["valid"], own["setup"]["io"]) == ("v3.0", False, "direct")
    case = "run --benchmark retinanet --set category=closed --set folder=data --iters 1"
    case += " --set settings=dataset.num_files_train=24"
    for command in (f"storage run {words} -n 1 -r searched --search", case):
        assert "the run will not be valid" in gpubench(command, code=1).stderr


def test_a_cut_off_jpeg_is_named(gpubench):
    workload = Workload(gpubench, "retinanet", 24)
    workload.datagen()
    data_files()[3].write_bytes(b"x" * 9999)
    assert "img_03_of_24.jpeg: it is cut off" in workload.run(code=2).stderr


@pytest.mark.parametrize("model, edition", [("cosmoflow", "v1.0"), ("retinanet", "v3.0")])
def test_every_result_names_its_rules(gpubench, model, edition):
    workload = Workload(gpubench, model, 24)
    workload.datagen()
    assert f"Rules: MLPerf Storage {edition}" in workload.run().stdout
    assert f"Rules: MLPerf Storage {edition}" in stored_case()["notes"]
    assert read_json("out/summary.json")["gpubench"]["rules"] == edition


def test_six_runs_make_a_report_without_the_first(gpubench):
    require_a_disk()
    params = {"reader__batch_size": 1, "train__epochs": 1, "dataset__record_length_bytes": 100}
    workload = Workload(gpubench, "retinanet", 50, **params)
    workload.datagen()
    assert workload.run_with_long_steps("-n 1 --runs 6 --direct").stdout.count("warm-up") == 1
    compared = sorted(path.parent.name for path in Path("out").glob("*/gpubench-results.json"))
    assert compared == [f"run-{number}" for number in range(2, 7)]
    assert "the warm-up, run-1, is left out" in gpubench("storage reportgen -r out").stdout
    assert list(read_json(REPORT)["runs"]) == [f"run-{number}" for number in range(2, 7)]
    shutil.copytree("out", "copy")
    assert gpubench("report out").stdout.count("storage/retinanet") == 5
    for words in ("history out", "compare out copy"):
        assert gpubench(words, code=None).returncode in (0, 1)


def save_runs(starts, verdicts=("fail",) + ("success",) * 5):
    """As DLIO writes them. Each takes ten minutes, and they are named against their order."""
    for number, (minute, verdict) in enumerate(zip(starts, verdicts, strict=False)):
        folder = Path(f"runs/r{9 - number}")
        (folder / "configs").mkdir(parents=True)
        (folder / "configs/overrides.yaml").write_text("- workload=retinanet_mi355\n")
        summary = {"num_accelerators": 3, "num_files_train": 9, "num_samples_per_file": 1}
        for key, at in (("start", minute), ("end", minute + 10)):
            summary[key] = f"2026-03-01T{at // 60:02}:{at % 60:02}:00.250000"
        summary["metric"] = {
            "train_au_meet_expectation": verdict,
            "train_throughput_mean_samples_per_second": 10 * number,
            "train_io_mean_MB_per_second": number,
        }
        (folder / "summary.json").write_text(json.dumps(summary))


def test_the_warm_up_is_the_earliest_run_and_may_miss_its_au(gpubench):
    save_runs([0, 10, 29, 40, 51, 62])
    assert "(samples/second): 30.00 (14.14)" in gpubench("storage reportgen -r runs").stdout
    assert read_json(REPORT)["gpubench"] == {"rules": "v3.0", "warm_up": "r9"}


@pytest.mark.parametrize(
    "starts, code, cause",
    [
        ([0, 11, 22, 33, 44], 2, "under v3.0 needs exactly 6"),
        ([0, 20, 31, 42, 53, 64], 1, "r9 and r8 are not consecutive: 600 s lie between them"),
        ([0, 11, 22, 33, 44, 50], 1, "they overlap"),
    ],
)
def test_a_report_needs_six_runs_in_a_row(gpubench, starts, code, cause):
    save_runs(starts)
    assert cause in gpubench("storage reportgen -r runs", code=code).stderr
    assert not Path(REPORT).exists()
