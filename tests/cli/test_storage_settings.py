"""datasize, configview, and the rules for --param."""

import csv
import os
from pathlib import Path

import pytest

yaml = pytest.importorskip("yaml")


def datasize(gpubench, model, accelerator, count, hosts, memory, **options):
    words = f"storage datasize -w {model} -g {accelerator} -n {count} -c {hosts} -m {memory}"
    return gpubench(words, **options)


def test_datasize_prints_the_launchers_lines(gpubench):
    assert datasize(gpubench, "ResNet50", "H100", 8, 2, 128).stdout.splitlines() == [
        "The benchmark will run for approx 69 minutes(best case)",
        "Minimum 9581 files are required which will consume 1279 GB of storage",
        "-" * 46,
        "Set --param dataset.num_files_train=9581 with gpubench storage datagen/run commands",
    ]


@pytest.mark.parametrize(
    "question, answer",
    [
        (("unet3d", "a100", 1, 1, 125.5), "34 minutes(best case)\nMinimum 4595 files"),
        (("unet3d", "h100", 1, 1, 16), "3500 files are required which will consume 477 GB"),
        (("resnet50", "a100", 1, 1, 4), "Minimum 159 files"),
    ],
)
def test_datasize_rounds_down_as_the_launcher_does(gpubench, question, answer):
    assert answer in datasize(gpubench, *question).stdout


@pytest.mark.skipif(not os.environ.get("GPUBENCH_FORMATS"), reason="GPUBENCH_FORMATS is not set")
def test_datasize_gives_the_launchers_recorded_answers(gpubench):
    table = Path(os.environ["GPUBENCH_FORMATS"], "mlperf-storage/datasize.tsv").read_text()
    for *question, files, size in list(csv.reader(table.splitlines(), delimiter="\t"))[1:]:
        answer = f"Minimum {files} files are required which will consume {size} GB"
        assert answer in datasize(gpubench, *question).stdout


@pytest.mark.parametrize("bad", ["0", "-1", "many", "nan", "''", "1e30"])
def test_datasize_refuses_what_is_no_count(gpubench, bad):
    for counts, flag in (
        ((bad, 1, 1), "accelerators"),
        ((1, bad, 1), "hosts"),
        ((1, 1, bad), "gb"),
    ):
        assert flag in datasize(gpubench, "unet3d", "h100", *counts, code=2).stderr


def test_configview_merges_without_checking(gpubench):
    words = "storage configview --workload cosmoflow --accelerator-type a100 --param train.epochs=9"
    view = yaml.safe_load(gpubench(words, "-p", " Dataset.Data_Folder = a: #b ").stdout)["workload"]
    assert view["train"] == {"epochs": 9, "computation_time": 0.00551}
    assert view["dataset"]["data_folder"] == "a: #b"
    assert view["workflow"] == {"generate_data": False, "train": True}
    for key in ("train", "train.epochs.more", "a..b"):
        assert key in gpubench(words, "-p", f"{key}=1", code=2).stderr


@pytest.mark.parametrize(
    "words, cause",
    [
        ("-p train.epochs=1", "needs --category scaled"),
        ("-c open -p reader.batch_size=1", "needs --category scaled"),
        ("-p dataset.format=npz", "needs --category open"),
        ("-p dataset.num_file_train=1", "did you mean 'dataset.num_files_train'"),
        ("-p reader.prefetch_size=3", "at most 2"),
        ("-p dataset.data_folder=", "needs a value"),
        ("-p dataset.data_folder", "KEY=VALUE"),
        ("-p dataset.num_files_train=0", "whole numbers from 1"),
        ("-p storage.storage_type=s3", "'s3'"),
        ("-c open -p dataset.format=hdf5", "'hdf5'"),
        ("-c open -p reader.data_loader=dali", "'dali'"),
        ("-c open -p dataset.format=tfrecord", "pytorch loader reads no tfrecord"),
        ("-c open -p framework=tensorflow", "set both"),
        ("-w cosmoflow", "more than once"),
        ("-s 'a;b'", "--hosts"),
        ("-s localhost:1,localhost:9 -n 4", "shared evenly"),
        ("--hots localhost", "did you mean '--hosts'"),
    ],
)
def test_a_bad_setting_is_refused_before_any_work(gpubench, words, cause):
    assert cause in gpubench(f"storage datagen -w unet3d -g h100 {words}", code=2).stderr
    assert not list(Path().iterdir())
