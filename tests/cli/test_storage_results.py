"""Results folders, reportgen, and the suite under `gpubench run`."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from storage_samples import LONG_STEP_S, Workload, read_json, require_a_disk, stored_case

yaml = pytest.importorskip("yaml")

REPORT = "mlperf_storage_report.json"


def valid_workload(gpubench):
    require_a_disk()
    workload = Workload(gpubench, "cosmoflow", 51, train__epochs=1)
    workload.datagen()
    return workload


def save_runs(rates=(10, 12, 14, 16, 18)):
    for number, rate in enumerate(rates):
        Path(f"runs/r{number}/configs").mkdir(parents=True)
        Path(f"runs/r{number}/configs/overrides.yaml").write_text(
            "- workload=unet3d_a100\n- ++a=1\n"
        )
        metric = {
            "train_au_meet_expectation": "success",
            "train_throughput_mean_samples_per_second": rate,
            "train_io_mean_MB_per_second": 2 * rate,
        }
        summary = {"num_accelerators": 3, "num_files_train": 9, "num_samples_per_file": 1}
        Path(f"runs/r{number}/summary.json").write_text(json.dumps(summary | {"metric": metric}))


def test_five_runs_make_a_report_that_keeps_their_label(gpubench):
    workload = valid_workload(gpubench)
    workload.run_with_long_steps("-n 1 --runs 5")
    assert "Category: scaled" in gpubench("storage reportgen -r out").stdout
    report = read_json(REPORT)
    assert report["gpubench"]["valid"] is True
    assert list(report["runs"]) == [f"run-{number}" for number in range(1, 6)]
    assert (report["overall"]["model"], report["overall"]["category"]) == ("cosmoflow", "scaled")
    config = yaml.safe_load(Path("out/run-1/configs/config.yaml").read_text())["workload"]
    assert config["train"] == {"epochs": 1, "computation_time": LONG_STEP_S}
    for flags, folder in (("-n 1", "out"), ("-n 1", "out/run-2"), ("-n 1 --runs 2", "out")):
        assert "earlier run" in workload.run(flags, code=2, folder=folder).stderr


def test_a_report_carries_the_runs_warnings_and_needs_one_setup(gpubench):
    workload = valid_workload(gpubench)
    workload.params["dataset.num_files_train"] = 50
    for number in range(5):
        workload.run_with_long_steps("-n 1 --runs 1", folder=f"made/{number}")
        Path("runs").mkdir(exist_ok=True)
        Path(f"runs/{number}").symlink_to(f"../made/{number}/run-1")
    Path("runs/latest").symlink_to("4")
    assert "the first are used" in gpubench("storage reportgen -r runs").stderr
    notes = read_json(REPORT)["gpubench"]
    assert "not an official" in notes["note"] and notes["setup"]["io"] == "buffered"
    assert sum("the first are used" in warning for warning in notes["warnings"]) == 5
    shutil.copy(REPORT, "made")
    gpubench("report made")
    shutil.rmtree("made/2")
    workload.params["reader.read_threads"] = 1
    workload.run_with_long_steps("-n 1 --runs 1", folder="made/2")
    assert "differ in settings" in gpubench("storage reportgen -r runs", code=2).stderr


def test_the_results_folder_may_begin_with_a_tilde_and_loses_no_file(gpubench):
    workload = valid_workload(gpubench)
    Path("home/out").mkdir(parents=True)
    Path("home/out/1_output.json").write_text("someone's")
    done = workload.run("-n 2", code=2, folder="~/out", env={"HOME": str(Path("home").resolve())})
    assert "home/out/1_output.json is there already" in done.stderr


def test_compare_and_report_read_results_folders_and_a_case_can_be_rerun(gpubench):
    workload = valid_workload(gpubench)
    workload.run("-n 2 --runs 2", folder="a")
    workload.run("-n 2", folder="b")
    case = stored_case("b")
    verdicts = json.loads(gpubench("compare a b --format json", code=None).stdout)["cases"]
    assert [verdict["id"] for verdict in verdicts] == [case["id"]]
    assert "not an official MLPerf result" in gpubench("report b").stdout
    again = gpubench.json("run --iters 2 --case", case["id"], code=None)["results"][0]
    assert (again["params"], again["items"], len(again["samples_us"])) == (case["params"], 2, 2)


@pytest.mark.parametrize(
    "save", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_reportgen_sums_up(gpubench, save):
    save_runs()
    for path in (Path("runs/r1/summary.json"), Path("runs/r1/configs/overrides.yaml")):
        path.write_bytes(save(path.read_text()))
    assert "(samples/second): 14.00 (2.83)" in gpubench("storage reportgen -r runs/").stdout
    overall = read_json(REPORT)["overall"]
    assert overall["train_throughput_stdev_MB_per_second"] == pytest.approx(32**0.5)
    assert (overall["accelerator"], overall["train_num_accelerators"]) == ("a100", "3")


@pytest.mark.parametrize(
    "name, old, new, code, cause",
    [
        ("summary.json", "success", "fail", 1, "r3 missed its AU"),
        ("summary.json", ": 9", ": 8", 2, "r0 and r3 differ in num_files_train"),
        ("summary.json", ": 9", ': "9"', 2, "/num_files_train is absent, or of the wrong type"),
        ("summary.json", "}}", "", 2, "r3/summary.json: it is no valid JSON"),
        ("configs/overrides.yaml", "a100", "h100", 2, "differ in accelerator"),
        ("configs/overrides.yaml", "workload", "other", 2, "no line has workload="),
        ("configs/overrides.yaml", "- ", "[", 2, "no list of overrides"),
    ],
)
def test_reportgen_refuses_runs_that_do_not_belong(gpubench, name, old, new, code, cause):
    save_runs()
    path = Path("runs/r3", name)
    path.write_text(path.read_text().replace(old, new))
    assert cause in gpubench("storage reportgen -r runs", code=code).stderr
    assert not Path(REPORT).exists()


def test_reportgen_wants_five_runs_one_level_down(gpubench):
    assert "No such file" in gpubench("storage reportgen -r runs", code=2).stderr
    save_runs()
    assert "RUN/summary.json" in gpubench("storage reportgen -r .", code=2).stderr
    shutil.rmtree("runs/r0")
    assert "holds 4 runs" in gpubench("storage reportgen -r runs", code=2).stderr


@pytest.mark.skipif(not os.environ.get("GPUBENCH_FORMATS"), reason="GPUBENCH_FORMATS is not set")
def test_reportgen_reproduces_a_published_report(gpubench):
    folder = Path(os.environ["GPUBENCH_FORMATS"], "mlperf-storage/unet3d_h100_3hosts")
    gpubench("storage reportgen -r", folder)
    ours, published = read_json(REPORT), read_json(folder / REPORT)
    assert ours["runs"] == published["runs"]
    assert ours["overall"] == pytest.approx(published["overall"], rel=1e-9)


def test_the_quick_run_names_the_file_system_and_leaves_nothing(gpubench):
    Path("a, b").mkdir()
    words = r"run --suite storage --set 'folder=a\, b' --set io=buffered --iters 1"
    done = gpubench(f"{words} --json -", code=None)
    cases = json.loads(done.stdout)["results"]
    names = ["checkpoint", "cosmoflow", "resnet50", "retinanet", "unet3d"]
    assert [case["benchmark"] for case in cases] == names
    assert "llama3-8b, scaled to 1/256" in done.stderr
    assert done.returncode == (0 if all(case["goal_met"] for case in cases) else 1)
    demands = [
        case["traffic_bytes"] / step_s / 2**20
        for case, step_s in zip(cases[1:], (0.0035, 0.0224, 0.04755 / 4, 0.323 / 32), strict=True)
    ]
    assert demands == pytest.approx([771, 195, 155.5, 3030], rel=0.25)
    assert all(case["checked"] and case["backend"] == "host" for case in cases)
    assert "a, b is on " in done.stderr and "no GPU" not in done.stderr
    assert not list(Path("a, b").iterdir())


def test_a_killed_quick_run_leaves_nothing(gpubench):
    with subprocess.Popen(gpubench.command("run --suite storage --set io=buffered")) as process:
        time.sleep(1)
        process.send_signal(signal.SIGKILL)
    assert process.returncode == -signal.SIGKILL and not list(Path().iterdir())


def test_a_cases_data_folder_has_one_source(gpubench):
    words = "run --suite storage --set category=closed --set settings=dataset.data_folder=x"
    assert "set by the axis folder" in gpubench(words, code=2).stderr


def test_the_quick_run_needs_its_folder(gpubench):
    assert "no such folder" in gpubench("run --suite storage --set folder=absent", code=2).stderr


def test_the_first_releases_datasets_and_runs_still_open(gpubench):
    samples = Path(__file__).resolve().parents[1] / "samples" / "storage_v1"
    for model in ("unet3d", "cosmoflow"):
        params = {"dataset__data_folder": samples / model, "dataset__record_length": 100}
        Workload(gpubench, model, 2, reader__batch_size=1, **params).run(folder=model)
    for number in range(5):
        shutil.copytree(samples / "run", f"runs/{number}")
    done = gpubench("storage reportgen -r runs", code=1)
    assert "Category: scaled" in done.stdout and "not valid: an epoch has only 2" in done.stderr
    overall = read_json(REPORT)["overall"]
    assert overall["train_throughput_mean_samples_per_second"] == pytest.approx(4.996253)
    assert "cosmoflow" in gpubench("report runs").stdout
