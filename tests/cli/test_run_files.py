"""However a run ends and wherever it writes, nothing is lost."""

import csv
import json
import os
import resource
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

QUICK = "run --benchmark counted --device host --iters 6 --eviction-bytes 1MiB"
SLOW = f"{QUICK} --set index=1:8:1 --set pause_ms=200 --json r.json"


def saved(name="r.json"):
    return json.loads(Path(name).read_text())


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def children_of(process_id):
    found = subprocess.run(["pgrep", "-P", str(process_id)], capture_output=True, text=True)
    return found.stdout.split()


def stop_midway(program, words, how, line="[3/"):
    """Signals the run once it has printed the line. Gives its exit code and its workers' ids."""
    with subprocess.Popen(
        program.command(words), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as run:
        next(text for text in run.stderr if text.startswith(line))
        workers = children_of(run.pid)
        run.send_signal(how)
        run.stderr.read()
    return run.returncode, workers


@pytest.mark.parametrize(
    ("how", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)]
)
def test_a_stopped_run_is_valid_and_resumes(fixtures, how, code):
    exit_code, workers = stop_midway(fixtures, SLOW, how)
    assert exit_code == code
    time.sleep(0.2)
    assert workers and not any(map(is_running, workers))
    partial = saved()
    assert not partial["complete"] and 1 <= len(partial["results"]) < 8

    fixtures(SLOW, "--resume")
    whole = saved()
    assert whole["complete"]
    assert [case["params"]["index"] for case in whole["results"]] == list(range(1, 9))
    assert whole["results"][: len(partial["results"])] == partial["results"]
    assert os.listdir() == ["r.json"]


@pytest.mark.bulk
def test_cases_between_two_saves_outlive_a_kill(fixtures):
    many = f"{QUICK} --set index=1:1500:1 --warmup 0 --json r.json"
    stop_midway(fixtures, many, signal.SIGKILL, line="[1001/")
    assert fixtures(many, "--resume").stderr.count("fixture/counted") <= 500
    assert len(saved()["results"]) == 1500


def test_an_old_file_is_neither_lost_nor_passed_off_as_new(fixtures):
    slow = f"{QUICK} --set pause_ms=1000 --json r.json"
    fixtures(slow)
    before = saved()
    fixtures(slow, "--timer", "kernel", code=3)
    assert saved() == before
    with subprocess.Popen(fixtures.command(slow)) as run:
        while saved()["complete"]:
            time.sleep(0.01)
        run.kill()
    assert (saved()["results"], saved("r.json.replaced")) == ([], before)
    assert "[1/1]" in fixtures(slow, "--resume").stderr
    assert os.listdir() == ["r.json"]


def test_a_run_that_waits_for_a_pipe_can_be_stopped(fixtures):
    os.mkfifo("pipe")
    with subprocess.Popen(fixtures.command(f"{QUICK} --json pipe")) as run:
        time.sleep(0.5)
        run.terminate()
        assert run.wait(timeout=10) == -signal.SIGTERM


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--seed 1", "seed"),
        ("--warmup 2", "warmup"),
        ("--set index=2", "selection"),
        ("--shard 1/1", "shard"),
    ],
)
def test_resume_refuses_another_kind_of_run(fixtures, flags, cause):
    fixtures(f"{QUICK} --json r.json --resume")
    before = saved()
    assert cause in fixtures(f"{QUICK} --json r.json --resume {flags}", code=2).stderr
    assert saved() == before


@pytest.mark.parametrize("change", [{"build": "0"}, {"devices": [{"name": "Other"}]}])
def test_resume_refuses_another_build_or_device(fixtures, change):
    results = fixtures.json(QUICK)
    results["context"].update(change)
    Path("r.json").write_text(json.dumps(results))
    assert "another" in fixtures(f"{QUICK} --json r.json --resume", code=2).stderr


@pytest.mark.parametrize("flag", ["--json", "--csv"])
def test_a_dry_run_replaces_only_a_dry_run(fixtures, flag):
    fixtures(f"{QUICK} {flag} out --dry-run")
    fixtures(f"{QUICK} {flag} out --dry-run")
    fixtures(f"{QUICK} {flag} out")
    before = Path("out").read_text()
    fixtures(f"{QUICK} {flag} out --dry-run", code=2)
    assert Path("out").read_text() == before


def test_a_path_is_tried_before_measuring(fixtures):
    Path("file").touch()
    done = fixtures(f"{QUICK} --json file/r.json", code=3)
    assert "file/r.json" in done.stderr and "[1/1]" not in done.stderr


def test_links_pipes_and_devices_are_written_through(fixtures):
    os.symlink("real.json", "link.json")
    os.mkfifo("pipe")
    with subprocess.Popen(["cat", "pipe"], stdout=subprocess.PIPE, text=True) as reader:
        fixtures(f"{QUICK} --set index=1,2 --json link.json --csv pipe")
        assert len(list(csv.DictReader(reader.stdout))) == 2
    assert Path("link.json").is_symlink() and saved("real.json")["complete"]
    fixtures(f"{QUICK} --json /dev/null --csv /dev/null")
    assert Path("pipe").is_fifo() and Path("/dev/null").is_char_device()


def test_a_full_disk_keeps_the_last_valid_file(fixtures):
    done = fixtures(
        f"{QUICK} --set index=1:40:1 --json r.json",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)),
        code=3,
    )
    assert "r.json" in done.stderr and "median" in done.stdout
    assert saved()["results"] and not saved()["complete"]


@pytest.mark.bulk
def test_commands_that_share_an_output_file_each_write_it_whole(gpubench):
    def write_and_read(_):
        gpubench("list --json r.json")
        return saved()

    whole = gpubench.json("list")
    with ThreadPoolExecutor(max_workers=16) as pool:
        assert all(read == whole for read in pool.map(write_and_read, range(128)))
    assert os.listdir() == ["r.json"]


def test_odd_text_survives_the_worker_and_both_files(fixtures):
    name = '=a"b|<script>é'
    fixtures(f"{QUICK} --json r.json --csv r.csv --set", f"name={name}")
    case = saved()["results"][0]
    assert case["params"]["name"] == name
    with open("r.csv", newline="", encoding="utf-8") as file:
        assert next(csv.DictReader(file))["name"] == "'" + name
    assert fixtures.json("run --dry-run --case", case["id"])["results"][0]["id"] == case["id"]


def test_a_tilde_after_an_equals_sign_is_the_home_folder(gpubench, tmp_path):
    words = "run --benchmark spin --device host --dry-run --json=~/r.json"
    gpubench(words, env={"HOME": str(tmp_path / "home")})
    assert [path.relative_to(tmp_path).parts for path in tmp_path.glob("*/*")] == [
        ("home", "r.json")
    ]
