#!/usr/bin/env python3
"""Measures what the Python package must show on a GPU. Exits 1 if a target is missed.

Run it with an interpreter that has gpubench-kernels, PyTorch, Triton and pytest.
"""

import argparse
import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import gpubench as gb
from false_alarms import measure, verdicts

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = str(Path(gb.__file__).parent / "bin/gpubench")
OWN_PYTHON = ["--python", sys.executable]


def copy(folder: Path, arguments: argparse.Namespace) -> bool:
    """A Triton copy takes the time of the C++ one, within 3% or 0.5 µs."""
    sizes = ["--set", "bytes=" + ",".join(map(str, gb.powers_of_two(14, 30, 2)))]
    script = str(ROOT / "scripts/python_copy.py")
    measure(PROGRAM, folder / "cpp.json", ["--benchmark", "device/copy", *sizes])
    measure(PROGRAM, folder / "triton.json", [script, *OWN_PYTHON, *sizes])
    is_met = True
    for cpp, ours in zip(
        gb.load(folder / "cpp.json"), gb.load(folder / "triton.json"), strict=True
    ):
        gap = ours["median_us"] - cpp["median_us"]
        agrees = ours["checked"] and abs(gap) <= max(0.5, 0.03 * cpp["median_us"])
        is_met = is_met and agrees
        print(
            f"{cpp['bytes']:>11} B  C++ {cpp['median_us']:8.2f} µs  Triton "
            f"{ours['median_us']:8.2f} µs  {gap:+.2f}{'' if agrees else '  MISSED'}"
        )
    return is_met


def wall_time(folder: Path, arguments: argparse.Namespace) -> bool:
    """After the first, one time() of a kernel under 300 µs takes less than 100 ms."""
    import torch

    is_met = True
    for power in (12, 20, 24, 26):
        x, y = torch.randn(2, 1 << power, device="cuda")
        right = x + y  # made beforehand, as the reference does not count
        walls = []
        for _ in range(6):
            start = time.perf_counter()
            timing = gb.time(torch.add, x, y, reference=right)
            walls.append(1000 * (time.perf_counter() - start))
        wall = statistics.median(walls[1:])
        is_met = is_met and timing.checked and wall < 100
        print(
            f"add of 2^{power}: {timing.median_us:7.2f} µs, {len(timing.samples_us)} samples, in "
            f"{wall:.0f} ms (at most {max(walls[1:]):.0f}; the first {walls[0]:.0f})"
        )
    return is_met


def false_times(folder: Path, arguments: argparse.Namespace) -> bool:
    """The mistakes that give false times are caught."""
    command = [sys.executable, "-m", "pytest", "--quiet", "-m", "gpu", str(ROOT / "tests/python")]
    return subprocess.run(command).returncode == 0


def false_alarms(folder: Path, arguments: argparse.Namespace) -> bool:
    """Over repeated runs of the examples, at most 1 comparison in 1,000 says `slower`."""
    script = folder / "examples.py"  # all in one, since importing PyTorch takes most of a run
    shutil.copytree(ROOT / "examples/python", folder, dirs_exist_ok=True)
    script.write_text("import softmax, compiled, matmul\n")
    paths = [folder / f"run{number}.json" for number in range(arguments.runs)]
    for path in paths:
        measure(PROGRAM, path, [str(script), *OWN_PYTHON])
    found: Counter[tuple[str, str]] = Counter()
    for base, new in itertools.permutations(paths, 2):
        found.update(verdicts(PROGRAM, base, new))
    slower = {case: count for (verdict, case), count in found.items() if verdict == "slower"}
    print(f"{sum(slower.values())} slower in {found.total()} comparisons")
    for case, count in slower.items():
        print(f"  {count}: {case}")
    return 1000 * sum(slower.values()) <= found.total()


def first_result(folder: Path, arguments: argparse.Namespace) -> bool:
    """From a fresh environment that has PyTorch to a checked result takes under 60 s."""
    run = partial(subprocess.run, check=True, cwd=folder, stdout=subprocess.DEVNULL)
    run([sys.executable, "-m", "venv", "--without-pip", "venv"])
    [packages] = folder.glob("venv/lib/python*/site-packages")
    (packages / "outer.pth").write_text("\n".join(filter(None, sys.path[1:])))
    start = time.perf_counter()
    install = ["install", "--no-index", "--ignore-installed", str(arguments.wheel.resolve())]
    run(["venv/bin/python", "-m", "pip", *install])
    run(["venv/bin/gpubench", "new", "mine", "--python"])
    run(["venv/bin/gpubench", "run", "mine/bench.py", "--device", "gpu", "--json", "first.json"])
    seconds = time.perf_counter() - start
    print(f"{seconds:.1f} s")
    return seconds < 60 and all(row["checked"] for row in gb.load(folder / "first.json"))


def main() -> None:
    targets: dict[str, Callable[[Path, argparse.Namespace], bool]] = {
        # wall_time() leaves this process on the GPU, where the others' runs would see it.
        target.__name__: target
        for target in (first_result, copy, false_times, false_alarms, wall_time)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=targets, help="default: all")
    parser.add_argument("--wheel", type=Path, help="for first_result")
    parser.add_argument("--runs", type=int, default=10, help="for false_alarms")
    arguments = parser.parse_args()
    chosen = [name for name in targets if name in (arguments.only or targets)]
    if "first_result" in chosen and not arguments.wheel:
        parser.error("first_result needs --wheel")
    if arguments.runs < 2:
        parser.error("--runs must be at least 2")
    missed = []
    for name in chosen:
        print(f"{name}: {targets[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            missed += [] if targets[name](Path(folder), arguments) else [name]
    sys.exit(f"missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
