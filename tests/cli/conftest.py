"""Runs the built programs as a user would. GPUBENCH_BUILD names the build folder."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from processes import UNDER_MPI

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUBENCH_BUILD", ROOT / "build")).resolve()


class Program:
    def __init__(self, path):
        self.path = str(path)

    def command(self, words, *more):
        return [self.path, *shlex.split(words), *map(str, more)]

    def __call__(self, words, *more, code=0, env=None, **options):
        """Runs to the end, and requires the exit code."""
        done = subprocess.run(
            self.command(words, *more),
            capture_output=True,
            text=True,
            errors="replace",
            timeout=240,
            env={**os.environ, **(env or {})},
            **options,
        )
        assert code is None or done.returncode == code, done.stdout + done.stderr
        return done

    def json(self, words, *more, **options):
        return json.loads(self(words, *more, "--json", "-", **options).stdout)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def gpubench():
    return Program(BUILD / "gpubench")


@pytest.fixture(scope="session")
def fixtures():
    """gpubench with the benchmarks of tests/fixtures in place of its own."""
    return Program(BUILD / "tests" / "fixtures")


@pytest.fixture(scope="session")
def mpi_version():
    """Of the mpirun on PATH."""
    return re.search(r"\d[\d.]+", Program("mpirun")("--version").stdout)[0]


@pytest.fixture(scope="session")
def mpirun(mpi_version):
    words = "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca btl self,vader"
    return words if int(mpi_version[0]) >= 5 else f"{words} --quiet --mca oob_tcp_if_include lo"


@pytest.fixture(scope="session")
def under_mpirun(mpirun):
    def run(program, processes, words, **options):
        launcher, flags = mpirun.split(" ", 1)
        command = f"{flags} -n {processes} {shlex.quote(program.path)} {words}"
        return Program(launcher)(command, env=UNDER_MPI, **options)

    return run


@pytest.fixture(scope="session")
def has_gpu(gpubench):
    return "GPU 0:" in gpubench("devices").stdout


@pytest.fixture
def cuda_only(gpubench):
    if "This build: cuda" not in gpubench("devices").stdout:
        pytest.skip("CUDA only")


@pytest.fixture(autouse=True)
def skip_without_gpu(request):
    if request.node.get_closest_marker("gpu") and not request.getfixturevalue("has_gpu"):
        pytest.skip("needs a GPU")


@pytest.fixture(params=["host", pytest.param("gpu", marks=pytest.mark.gpu)])
def device(request):
    return f"--device {request.param}"
