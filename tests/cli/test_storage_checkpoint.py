"""gpubench storage checkpoint, and its case, on folders."""

import json
import lzma
import os
import resource
import shutil
import signal
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from processes import UNDER_MPI, wait_until
from storage_samples import fake_file_system, flip_bit, read_json, require_a_disk, stored_case

SMALL = "storage checkpoint -m llama3-8b -f ck --scale 20000 --checkpoints 2 --pause 0"


def layout(gpubench, words):
    lines = gpubench(f"storage checkpoint --dry-run {words}").stdout.splitlines()[1:]
    return [(int(rank), int(size), name) for rank, size, name in map(str.split, lines)]


def written():
    return sorted(Path("ck").rglob("*.pt"))


def start(gpubench, words, env=UNDER_MPI):
    """Returns once the first checkpoint has been begun."""
    process = subprocess.Popen(
        gpubench.command(words), stderr=subprocess.PIPE, text=True, env=os.environ | env
    )
    wait_until(lambda: len(written()) >= 16)
    return process


@pytest.mark.parametrize(
    "model, ranks, optimizer, model_bytes, total, files",
    [
        ("llama3-8b", 8, 12045637632, 2007565312, 112425623552, 16),
        ("Llama3-70B", 64, 13103482368, 2184120320, 978406572032, 128),
        ("405b", 512, 9513171840, 3187933184, 5682508791808, 1544),
        ("1T", 1024, 13865244924, 4595488128, 16564174094592, 2072),
    ],
)
def test_each_models_bytes_and_files(gpubench, model, ranks, optimizer, model_bytes, total, files):
    rows = layout(gpubench, f"-m {model}")
    assert (sum(size for _, size, _ in rows), len({name for *_, name in rows})) == (total, files)
    assert [size for _, size, name in rows if "optim" in name] == [optimizer] * ranks
    by_rank = Counter()
    for rank, size, name in rows:
        by_rank[rank] += size if "model_states" in name else 0
    assert statistics.mode(size for size in by_rank.values() if size) == model_bytes


def test_stages_take_their_layers_in_order_and_only_the_first_copy_writes_them(gpubench):
    rows = layout(gpubench, "-m 405b")

    def names(wanted):
        return [name.removesuffix("_states.pt") for rank, _, name in rows if rank == wanted]

    assert names(1)[:-1] == [f"layer_{layer}-model_1_model" for layer in range(5)]
    assert names(255)[:-1] == [f"layer_{layer}-model_255_model" for layer in range(124, 129)]
    assert names(257) == ["zero_pp_rank_1_mp_rank_1_optim"]


@pytest.mark.parametrize("hosts", ["localhost", "localhost,localhost,localhost"])
def test_a_run_writes_the_layout_and_reports_by_the_formulas(gpubench, hosts):
    require_a_disk()
    done = gpubench(f"{SMALL} -s {hosts} -r out --keep", env=UNDER_MPI)
    sizes = {name: size for _, size, name in layout(gpubench, "-m 8b --scale 20000")}
    assert {(path.parent.name, path.name, path.stat().st_size) for path in written()} == {
        (f"global_epoch1_step{step}", *file) for step in (1, 2) for file in sizes.items()
    }
    summary = read_json("out/summary.json")
    gib = sum(sizes.values()) / 2**30
    for verb in ("save", "load"):
        rates = [gib / seconds for seconds in summary["gpubench"][f"{verb}_seconds"]]
        mean, deviation = (
            summary["metric"][f"{verb}_checkpoint_io_{figure}_GB_per_second"]
            for figure in ("mean", "stdev")
        )
        assert [mean, deviation] == pytest.approx(
            [statistics.mean(rates), statistics.pstdev(rates)]
        )
        assert f"{verb} I/O Throughput (GiB/second): {mean:.4f} ({deviation:.4f})" in done.stdout
    assert "Rules: MLPerf Storage v3.0\nCategory: scaled" in done.stdout
    case = stored_case()
    assert case["checked"] and case["goal_met"] and case["traffic_bytes"] == sum(sizes.values())
    assert "earlier run" in gpubench(f"{SMALL} -r out", code=2).stderr


def test_the_bytes_neither_compress_nor_repeat(gpubench):
    gpubench(f"{SMALL} --scale 1e5 --keep".replace("--scale 20000", ""), code=None)
    content = b"".join(path.read_bytes() for path in written())
    assert len(lzma.compress(content, preset=3)) > 0.99 * len(content) > 2e6


def test_a_case_can_be_rerun_and_compared(gpubench):
    require_a_disk()
    gpubench(f"{SMALL} -r out")
    gpubench("run --json again.json --case", stored_case()["id"])
    verdicts = json.loads(gpubench("compare out again.json --format json", code=None).stdout)
    assert [verdict["id"] for verdict in verdicts["cases"]] == [stored_case()["id"]]
    assert "scaled to 1/20000" in gpubench("report out").stdout
    assert not list(Path("ck").iterdir())


def test_each_file_has_one_timed_sync_and_the_slowest_rank_counts(gpubench):
    slow = fake_file_system(FAKE_SLOW_SYNC="step2/zero_pp_rank_7_mp_rank_0_optim")
    slow["ASAN_OPTIONS"] += ":detect_leaks=0"
    done = gpubench(f"{SMALL} -r out -s localhost,localhost", env=slow, code=None)
    assert done.stderr.count("fsync of a checkpoint") == 32
    assert read_json("out/summary.json")["gpubench"]["save_seconds"][1] >= 0.7


@pytest.mark.parametrize(
    "fakes, how, is_valid",
    [
        ({}, "with direct I/O", True),
        ({"FAKE_ALIGNMENT": 0}, "after eviction", True),
        ({"FAKE_ALIGNMENT": 0, "FAKE_KEEPS_CACHE": 1}, "after eviction", False),
    ],
)
def test_the_reads_come_from_the_device_or_the_run_is_not_valid(gpubench, fakes, how, is_valid):
    require_a_disk()
    words = "storage checkpoint -m 8b -n 1 -f ck --scale 1400 --checkpoints 1 --pause 0"
    env = fake_file_system(**fakes)
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_inblock
    done = gpubench(words, env=env, code=0 if is_valid else 1)
    from_device = 512 * (resource.getrusage(resource.RUSAGE_CHILDREN).ru_inblock - before)
    assert f"verified 76.58 MiB, {how}" in done.stdout
    assert from_device > 76 * 2**20 if is_valid else "page cache kept 100%" in done.stderr


def test_a_folder_in_memory_is_not_valid(gpubench):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        done = gpubench(SMALL.replace("-f ck", f"-f {folder}"), code=1)
    assert "not valid: the folder's file system lies in memory" in done.stderr


@pytest.mark.parametrize(
    "spoil, cause",
    [
        (lambda path, other: flip_bit(path, 70001), "byte 70001 is not what was written"),
        (lambda path, other: shutil.copy(other, path), "is not what was written"),
        (lambda path, other: os.truncate(path, 5), "it has 5 bytes"),
    ],
)
def test_wrong_bytes_fail_the_run(gpubench, spoil, cause):
    words = SMALL.replace("--checkpoints 2", "--checkpoints 1")
    Path("hold").touch()
    held = fake_file_system(FAKE_HELD_SYNC="optim_states")
    with start(gpubench, f"{words} -r out", held) as process:
        try:
            path, other = written()[1], written()[3]
            wait_until(lambda: path.stat().st_size == other.stat().st_size == 602282)
            spoil(path, other)
        finally:
            Path("hold").unlink()
        message = process.stderr.read()
    assert process.returncode == 1 and path.name in message and cause in message
    assert stored_case()["reason_code"] == "wrong_result" and not Path("out/summary.json").exists()
    assert path.name in stored_case()["reason"] and cause in stored_case()["reason"]


def test_reportgen_says_that_it_is_not_needed(gpubench):
    gpubench(f"{SMALL} -r out", code=None)
    assert "'gpubench report' shows" in gpubench("storage reportgen -r out", code=2).stderr


@pytest.mark.parametrize(
    "hosts, ending",
    [("localhost", signal.SIGINT), ("localhost", signal.SIGKILL), ("localhost,localhost", 2)],
)
def test_a_stopped_run_removes_its_own_files_and_no_others(gpubench, hosts, ending):
    Path("ck/global_epoch1_step1").mkdir(parents=True)
    older = Path("ck/global_epoch1_step1/weights")
    older.write_text("someone's")
    with start(gpubench, SMALL.replace("2 --pause 0", f"99 --pause 0.2 -s {hosts}")) as process:
        newer = written()[0].with_name("notes")
        newer.write_text("someone's")
        process.send_signal(ending)
        process.wait(20)
    kept = {older, older.parent, newer, newer.parent, newer.parent.parent}
    wait_until(
        lambda: {Path(top, name) for top, *all in os.walk("ck") for name in sum(all, [])} == kept
    )


def test_a_failed_write_is_named_and_leaves_nothing(gpubench):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**18, 2**18))

    done = gpubench(f"{SMALL} --keep", code=3, preexec_fn=limit_files)
    assert "optim_states.pt: cannot be written" in done.stderr and not list(Path("ck").iterdir())


def test_room_is_checked_first(gpubench):
    if shutil.disk_usage(".").free > 150 * 2**40:
        pytest.skip("there is room for ten checkpoints of 1T")
    done = gpubench("storage checkpoint -m 1t -f ck -s localhost,localhost", code=3, env=UNDER_MPI)
    assert done.stderr.count("about 150.7 TiB are needed") == 1
    wait_until(lambda: not list(Path("ck").iterdir()))


@pytest.mark.parametrize(
    "words, cause",
    [
        ("-m 70b -n 12 -f ck", "a multiple of that"),
        ("-m llama3-7b -f ck", "llama3-70b"),
        ("-m 8b", "--checkpoint-folder is required"),
        ("-m 8b -f ck --scale 0", "--scale"),
    ],
)
def test_a_bad_flag_is_refused(gpubench, words, cause):
    assert cause in gpubench(f"storage checkpoint {words}", code=2).stderr
    assert not list(Path().iterdir())
