"""Runs that are killed, faulted or hung at seeded random moments.

GPUBENCH_DISRUPTIONS says at how many.
"""

import contextlib
import csv
import json
import os
import random
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from processes import processes_with, wait_until

CASES = 40
RUN = (
    f"run --benchmark counted --set index=1:{CASES}:1 --set pause_ms=5 --iters 3 --warmup 0 "
    "--eviction-bytes 1MiB --case-timeout 1 --json r.json --csv r.csv"
)

# Who gets which signal, and the exit codes that may follow, besides that of a finished run.
DISRUPTIONS = [
    ("supervisor", signal.SIGKILL, {-9}),
    ("supervisor", signal.SIGTERM, {130, -15}),
    ("all", signal.SIGINT, {130, -2}),
    ("all", signal.SIGKILL, {-9}),
    ("worker", signal.SIGKILL, {1, 3}),
    ("worker", signal.SIGSEGV, {1, 3}),
    ("worker", signal.SIGSTOP, {1, 130}),
]


def announced(messages):
    return re.findall(r"^\[\d+/\d+\] (\S+)", messages, re.MULTILINE)


def stored():
    """Either file may be absent, but one that is there is whole."""
    if Path("r.csv").exists():
        rows = list(csv.reader(Path("r.csv").read_text().splitlines(), strict=True))
        assert len({len(row) for row in rows}) == 1
    return json.loads(Path("r.json").read_text())["results"] if Path("r.json").exists() else []


def disrupted(command, mark, seed):
    """Returns the run's messages."""
    target, how, codes = DISRUPTIONS[seed % len(DISRUPTIONS)]
    chance = random.Random(seed)
    with subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        bufsize=0,
        env={**os.environ, "MARK": mark},
    ) as run:
        lines = chance.choice([0, CASES, *chance.choices(range(CASES), k=6)])
        messages = b"".join(run.stderr.readline() for _ in range(lines))
        time.sleep(chance.uniform(0, 0.02 if lines else 0.1))
        for process in map(int, processes_with(f"MARK={mark}")):
            if target in ("all", "supervisor" if process == run.pid else "worker"):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(process, how)
        try:
            messages += run.communicate(timeout=8)[1]
        except subprocess.TimeoutExpired:
            assert how == signal.SIGSTOP  # between cases, where a worker has minutes to start
            run.send_signal(signal.SIGINT)
            messages += run.communicate(timeout=8)[1]
    assert run.returncode in codes | {0}, messages
    return messages.decode()


@pytest.mark.parametrize("seed", range(int(os.environ.get("GPUBENCH_DISRUPTIONS", "14"))))
@pytest.mark.bulk
def test_no_finished_case_is_lost_no_file_invalid_and_no_process_left(fixtures, tmp_path, seed):
    words = f"{RUN} --device host"
    finished = announced(disrupted(fixtures.command(words), str(tmp_path), seed))
    wait_until(lambda: not processes_with(f"MARK={tmp_path}"))
    kept = stored()

    repeated = announced(fixtures(words, "--resume", code=None).stderr)
    whole = stored()
    kept = [case for case in kept if case.get("reason_code") != "killed"]
    was_killed = DISRUPTIONS[seed % len(DISRUPTIONS)][1] == signal.SIGKILL
    assert len(set(repeated) & set(finished)) <= was_killed
    assert [case["params"]["index"] for case in whole] == list(range(1, CASES + 1))
    assert all(case in whole for case in kept)
    assert sum(case["status"] != "ok" for case in whole) <= 1
    assert sorted(os.listdir()) == ["r.csv", "r.json"]
