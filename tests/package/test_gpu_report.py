"""The report of scripts/test-gpu.sh, on a build folder of scripted programs."""

import os
import subprocess
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts" / "test-gpu.sh"

CRASH = """
echo '[ RUN      ] Scan.Small'
echo '[  FAILED  ] Scan.Small (3 ms)'
echo '[ RUN      ] Sort.Large'
echo 'Memory access fault by GPU node-2'
exit 134
"""


def report_of(folder: Path, gpu_tests: str) -> tuple[int, str]:
    programs = {
        "gpubench": "echo 'GPU 0: MI300X (gfx942)'; echo '  UUID: GPU-1'; echo '  runtime: 6.4'",
        "python": "true",
        "tests/gpu_tests": gpu_tests,
        "tests/host_tests": "true",
    }
    (folder / "tests").mkdir()
    for name, body in programs.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    environment = os.environ | {"PYTHON": str(folder / "python")}
    done = subprocess.run(
        [SCRIPT, folder], env=environment, capture_output=True, text=True, check=False
    )
    return done.returncode, done.stdout.split("=== Report")[1]


def test_it_gives_the_versions_and_what_passed(tmp_path: Path) -> None:
    status, report = report_of(tmp_path, "true")
    assert status == 0
    assert "GPU 0: MI300X (gfx942)\n  runtime: 6.4\n" in report
    assert report.splitlines()[-4:] == [
        "passed  host_tests",
        "passed  tests/cli on the GPU",
        "passed  gpu_tests",
        "passed  tests/cli on the host",
    ]


def test_it_names_what_failed_and_goes_on(tmp_path: Path) -> None:
    status, report = report_of(tmp_path, CRASH)
    assert status == 1
    assert [line.strip() for line in report.splitlines()[-5:]] == [
        "FAILED  gpu_tests",
        "ended during Sort.Large",
        "[  FAILED  ] Scan.Small (3 ms)",
        "Memory access fault by GPU node-2",
        "passed  tests/cli on the host",
    ]
