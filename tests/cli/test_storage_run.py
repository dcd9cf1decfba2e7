"""The emulation, its figures, and what it does with a bad dataset."""

import gzip
import os
import re
import shutil
import signal
import statistics
import subprocess
import time
import zipfile
from pathlib import Path

import pytest
from processes import UNDER_MPI
from storage_samples import Workload, data_files, flip_bit, read_json, require_a_disk, stored_case

numpy = pytest.importorskip("numpy")


def generated(gpubench, model, files, **params):
    workload = Workload(gpubench, model, files, **params)
    workload.datagen()
    return workload


def small_records(gpubench, files=3, **params):
    """resnet50, with 10 records in a file and 3 in a batch."""
    params = {"dataset__num_samples_per_file": 10, "reader__batch_size": 3} | params
    return generated(gpubench, "resnet50", files, **params)


@pytest.mark.parametrize("hosts, count", [(1, 1), (1, 3), (2, 3), (3, 2)])
def test_figures_follow_the_originals_formulas(gpubench, hosts, count):
    flags = f"-n {count} -s {','.join(['127.0.0.1'] * hosts)}"
    done = small_records(gpubench, 7).run(flags, env=UNDER_MPI)
    summary = read_json("out/summary.json")
    ranks = [read_json(f"out/{rank}_output.json") for rank in range(count)]
    steps = 70 // 3 // count
    for epoch in "12":
        for own in (rank[epoch] for rank in ranks):
            load, proc, compute = (own[key]["block1"] for key in ("load", "proc", "compute"))
            assert compute == [0.002] * steps and proc == pytest.approx([w + 0.002 for w in load])
            seconds = steps * 3 / own["throughput"]["block1"]
            assert seconds >= 0.999 * sum(proc)
            assert own["au"]["block1"] == pytest.approx(
                100 * sum(compute[1:]) / (seconds - proc[0])
            )
    au = [statistics.mean(rank[epoch]["au"]["block1"] for rank in ranks) for epoch in "12"]
    rate = [sum(rank[epoch]["throughput"]["block1"] for rank in ranks) for epoch in "12"]
    metric = summary["metric"]
    assert metric["train_au_percentage"] == pytest.approx(au)
    assert metric["train_throughput_stdev_samples_per_second"] == pytest.approx(numpy.std(rate))
    assert metric["train_io_mean_MB_per_second"] == pytest.approx(numpy.mean(rate) * 1e4 / 2**20)
    assert (summary["num_hosts"], len(summary["host_memory_GB"])) == (hosts, hosts)
    assert metric["train_au_meet_expectation"] == ("success" if numpy.mean(au) >= 90 else "fail")
    assert done.stdout.count("not an official MLPerf result") == 1
    assert f"[AU] (%): {numpy.mean(au):.4f} ({numpy.std(au):.4f})\n" in done.stdout
    assert Path("out/dlio.log").read_text().count("processed 3 samples") == 2 * steps * count


def test_a_missed_au_is_exit_1_and_keeps_its_figures(gpubench):
    done = generated(gpubench, "cosmoflow", 60, train__computation_time=1e-7).run(
        "-n 1 --evict", code=1
    )
    assert "[METRIC] train_au_meet_expectation: fail" in done.stdout
    case = stored_case()
    assert (case["status"], case["checked"], case["goal_met"]) == ("ok", True, False)
    assert [name for name, counter in case["counters"].items() if "better" in counter] == ["au"]
    waits = [case["counters"][f"wait_{name}"]["value"] for name in ("p50", "p90", "p99", "max")]
    loads = [w for e in "12" for w in read_json("out/0_output.json")[e]["load"]["block1"][1:]]
    assert waits == pytest.approx(
        1e6 * numpy.percentile(loads, [50, 90, 99, 100], method="inverted_cdf")
    )


def start(workload, flags):
    """Returns once the run has looked at its dataset."""
    command = workload.gpubench.command(f"{workload.words('run')} -r out {flags}")
    process = subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | UNDER_MPI
    )
    assert any(" is on " in line for line in process.stderr)
    return process


def test_lost_time_is_never_made_up(gpubench):
    workload = generated(gpubench, "cosmoflow", 100, train__epochs=1, train__computation_time=0.02)
    with start(workload, "-n 1") as process:
        time.sleep(0.5)
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.5)
        process.send_signal(signal.SIGCONT)
    assert float(read_json("out/per_epoch_stats.json")["1"]["block1"]["duration"]) >= 2.47


@pytest.mark.parametrize("hosts", ["localhost", "localhost,localhost"])
def test_an_interrupted_run_leaves_no_process_and_a_folder_that_can_be_used(gpubench, hosts):
    workload = generated(gpubench, "cosmoflow", 4, train__computation_time=600)
    with start(workload, f"-n 2 -s {hosts}") as process:
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
    assert subprocess.run(["pgrep", "-f", "train[.]computation_time=600"]).returncode == 1
    assert not list(Path("out").iterdir())


@pytest.mark.parametrize("model, threads", [("unet3d", 0), ("unet3d", 4), ("cosmoflow", 4)])
def test_every_file_is_read_once_and_checked(gpubench, model, threads):
    params = {"reader__batch_size": 2, "reader__read_threads": threads, "train__epochs": 1}
    workload = generated(gpubench, model, 12, **params)
    for path in data_files():
        flip_bit(path, path.stat().st_size // 2)
        assert f"{path.name}: it is corrupt" in workload.run("-n 3", code=2).stderr
        flip_bit(path, path.stat().st_size // 2)
    total = sum(path.stat().st_size for path in data_files())
    read = re.search(r"Read ([\d.]+) KiB", workload.run("-n 3").stdout)
    assert float(read[1]) == pytest.approx(total / 1024, rel=1e-3)


def test_every_record_is_checked_when_accelerators_share_a_file(gpubench):
    workload = small_records(gpubench, reader__batch_size=5, train__epochs=1)
    path = data_files()[1]
    for record in range(10):
        offset = path.stat().st_size // 10 * record + (3, 9, 5000, 10040)[record % 4]
        flip_bit(path, offset)
        assert f"record {record} fails its checksum" in workload.run("-n 2", code=2).stderr
        flip_bit(path, offset)


def test_a_rank_that_fails_ends_the_others(gpubench):
    workload = generated(gpubench, "cosmoflow", 6)
    for path in data_files()[:3]:
        flip_bit(path, 99)
        done = workload.run("-n 3 -s localhost,localhost,localhost", code=2, env=UNDER_MPI)
        assert done.stderr.count(path.name) == 1 and "interrupted" not in done.stderr
        flip_bit(path, 99)


@pytest.mark.parametrize("broken", [{"OMPI_MCA_btl": "self"}, {"OMPI_MCA_pml": "absent"}])
def test_a_failure_of_mpi_is_not_taken_for_a_missed_au(gpubench, broken):
    workload = generated(gpubench, "cosmoflow", 6, train__computation_time=0)
    workload.run("-n 2 -s localhost,localhost", code=1, env=UNDER_MPI)
    done = workload.run("-n 2 -s localhost,localhost", code=3, folder="b", env=UNDER_MPI | broken)
    assert "mpirun ended with code" in done.stderr


def test_a_gzipped_tfrecord_is_not_called_corrupt(gpubench):
    workload = generated(gpubench, "cosmoflow", 2)
    for path in data_files():
        path.write_bytes(gzip.compress(path.read_bytes()))
    assert "it is compressed" in workload.run(code=2).stderr


@pytest.mark.parametrize("model", ["unet3d", "cosmoflow", "resnet50"])
@pytest.mark.parametrize("kept", [0, 10, 4000, -1])
def test_a_cut_off_file_is_named(gpubench, model, kept):
    workload = generated(gpubench, model, 7, dataset__num_samples_per_file=1, reader__batch_size=1)
    path = data_files()[3]
    path.write_bytes(path.read_bytes()[:kept])
    assert f"{path.name}: it is cut off" in workload.run(code=2).stderr


def test_no_spoiled_byte_of_an_npz_file_does_worse_than_end_the_run(gpubench):
    params = {"dataset__record_length": 4, "reader__batch_size": 1, "train__epochs": 1}
    workload = generated(gpubench, "unet3d", 1, **params)
    (path,) = data_files()
    whole = path.read_bytes()
    for offset in [*range(0, 55, 3), *range(len(whole) - 124, len(whole), 2)]:
        path.write_bytes(whole[:offset] + b"\xff\xff\xff\xff" + whole[offset + 4 :])
        done = gpubench(f"{workload.words('run')} -n 1 -r out{offset}", code=None)
        assert done.returncode == 1 or (done.returncode == 2 and path.name in done.stderr)


@pytest.mark.parametrize("zip64_from", [zipfile.ZIP64_LIMIT, 10])
def test_numpys_own_files_are_read(gpubench, monkeypatch, zip64_from):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", zip64_from)
    Path("data/train").mkdir(parents=True)
    x = numpy.random.default_rng(1).integers(255, size=(600, 500, 1), dtype="u1")
    for number in range(7):
        numpy.savez(f"data/train/img_{number}_of_7.npz", y=[0], x=x)
    workload = Workload(gpubench, "unet3d", 7)
    workload.run()
    numpy.savez_compressed(data_files()[0], x=x)
    assert "it is compressed" in workload.run(code=2, folder="other").stderr


def test_of_two_generated_sets_the_one_of_the_settings_is_read(gpubench):
    Workload(gpubench, "cosmoflow", 4).datagen()
    for path in Path("data/train").glob("*.tfrecord"):
        path.write_bytes(b"damaged")
    workload = Workload(gpubench, "cosmoflow", 6)
    workload.datagen()
    assert "those named *_of_6.tfrecord are used" in workload.run().stderr


def test_the_folder_must_hold_what_the_settings_say(gpubench):
    workload = Workload(gpubench, "cosmoflow", 6, dataset__num_subfolders_train=3)
    assert "data/train: No such file" in workload.run(code=2).stderr
    workload.datagen()
    assert "too few for one batch" in workload.run("-n 7", code=2).stderr
    assert "has 3 subfolders" in Workload(gpubench, "cosmoflow", 6).run(code=2).stderr
    workload.params["dataset.num_files_train"] = 7
    assert "has 6 tfrecord files" in workload.run(code=2).stderr
    workload.params["dataset.num_files_train"] = 5
    assert "the first are used" in workload.run(folder="fewer").stderr
    shutil.rmtree("data/train/1")
    assert "data/train/1: No such file" in workload.run(code=2).stderr
    assert not Path("out").exists()


@pytest.mark.parametrize("model", ["unet3d", "cosmoflow"])
@pytest.mark.parametrize("flag", ["", "--direct", "--evict"])
def test_a_run_that_the_cache_served_says_so(gpubench, model, flag):
    require_a_disk()
    params = {"dataset__record_length": 3e6, "reader__transfer_size": 300000, "train__epochs": 4}
    done = generated(gpubench, model, 7, **params).run(f"-n 1 {flag}")
    assert ("page cache served" in done.stderr) == (flag == "")
    assert (stored_case()["counters"]["from_device"]["value"] > 90) == (flag != "")


def test_the_checkpoint_is_random_and_replaces_only_its_own_kind(gpubench):
    workload = generated(gpubench, "unet3d", 14, train__epochs=7, checkpoint__model_size=3000000)
    Path("checkpoints/unet3d").mkdir(parents=True)
    Path("checkpoints/unet3d/model-7-2-0.pt").write_text("someone's weights")
    assert "/checkpoints/unet3d is on " in workload.run("-n 1 --runs 2").stdout
    sizes = {path.name: path.stat().st_size for path in Path("checkpoints/unet3d").iterdir()}
    assert sizes == {
        "model-5-2-0.pt": 3000000,
        "model-7-2-0.pt": 17,
        "model-7-2-0.1.pt": 3000000,
        "layer-0-5-2-0.pt": 148798,
        "layer-0-7-2-0.pt": 148798,
    }
    assert Path("checkpoints/unet3d/model-5-2-0.pt").read_bytes().count(0) < 3000000 / 200
    assert stored_case("out/run-2")["counters"]["checkpoint"]["better"] == "higher"
    stats = read_json("out/run-2/per_epoch_stats.json")
    assert [epoch for epoch in stats if "ckpt1" in stats[epoch]] == ["5", "7"]


def test_the_search_runs_the_most_that_pass(gpubench):
    require_a_disk()
    workload = generated(gpubench, "cosmoflow", 150, train__epochs=1)
    assert "of up to 3: 3\n" in workload.run_with_long_steps("-n 3 --search").stdout
    assert read_json("out/summary.json")["num_accelerators"] == 3


def test_the_search_runs_one_accelerator_if_none_passes(gpubench):
    workload = generated(gpubench, "cosmoflow", 150, train__computation_time=0, train__epochs=1)
    assert "of up to 3: 0\n" in workload.run("-n 3 --search", code=1).stdout
    assert read_json("out/summary.json")["num_accelerators"] == 1


def test_the_search_says_when_the_dataset_limits_it(gpubench):
    done = generated(gpubench, "cosmoflow", 149).run("-n 64 --search")
    assert "of up to 2: " in done.stdout and "too small to try more than 2" in done.stderr
