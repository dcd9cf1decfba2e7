"""Tests of the installed package, and of its `gpubench` program."""

import json
import os
import shlex
import subprocess
import sys
import textwrap
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
QUICK = "--iters 8 --warmup 0 --eviction-bytes 64KiB"
PRELUDE = "import numpy as np, gpubench as gb\n"


def gpubench(words, *more, code=0, env=None, **options):
    """Runs to the end, and requires the exit code."""
    done = subprocess.run(
        [Path(sys.executable).with_name("gpubench"), *shlex.split(words), *map(str, more)],
        capture_output=True,
        text=True,
        timeout=600,
        env={**os.environ, **(env or {})},
        **options,
    )
    assert code is None or done.returncode == code, done.stdout + done.stderr
    return done


def write_script(text, name="bench.py"):
    """Its own lines count from 2."""
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(PRELUDE + textwrap.dedent(text).lstrip("\n"))


def run_script(words="", script="bench.py", device="host", **options):
    words = f"run {shlex.quote(str(script))} --device {device} {QUICK} --json - {words}"
    return json.loads(gpubench(words, **options).stdout)


def by_benchmark(results):
    return {case["benchmark"]: case for case in results["results"]}


def line_of(text, path):
    lines = Path(path).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def commit(message, files="*.py"):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", files], ["commit", "--allow-empty", "-m", message]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    return subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()


@cache
def has_gpu():
    return "GPU 0:" in gpubench("devices").stdout


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not has_gpu():
        pytest.skip("needs a GPU")
