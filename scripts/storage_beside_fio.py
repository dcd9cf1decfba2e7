#!/usr/bin/env python3
"""Measures what the storage suite itself costs, with fio beside it on the same files.

Usage: storage_beside_fio.py GPUBENCH FOLDER. Needs fio, and 9 GiB free in FOLDER.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import fio_jobs

MIB = 2**20
ROUNDS = 5
FILES = {"cosmoflow": 700, "unet3d": 28, "resnet50": 16}
THREADS = {"cosmoflow": 4, "unet3d": 4, "resnet50": 8}
WRITERS = 4


class Bench:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.folder = folder
        self.data = folder / "data"

    def storage(self, command: str, model: str, files: int, *more: str) -> None:
        words = [str(self.program), "storage", command, "-w", model, "-g", "h100", "-c", "scaled"]
        words += ["-p", f"dataset.num_files_train={files}", "-p", "dataset.data_folder=data", *more]
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode > 1:
            sys.exit(done.stderr)

    def run(self, model: str, files: int, *more: str) -> dict[str, float]:
        """The counters, and the rate in MiB/s."""
        shutil.rmtree(self.folder / "run", ignore_errors=True)
        self.storage("run", model, files, "-r", "run", *more)
        case = json.loads((self.folder / "run/gpubench-results.json").read_text())["results"][0]
        counters = {name: counter["value"] for name, counter in case["counters"].items()}
        return {**counters, "rate": case["rates"]["gb_per_s"] * 1e9 / MIB}

    def files(self) -> list[Path]:
        return sorted((self.data / "train").iterdir())

    def empty(self) -> None:
        shutil.rmtree(self.data, ignore_errors=True)
        self.data.mkdir()
        subprocess.run(["sync"], check=True)

    def fio(self, direction: str, jobs: str) -> float:
        words = fio_jobs.command(self.folder, direction, jobs)
        output = subprocess.check_output(words, cwd=self.folder, text=True)
        return float(fio_jobs.totals(output, direction)["bw_bytes"] / MIB)

    def fio_reads(self, threads: int, size: str) -> float:
        links = self.folder / "links"
        shutil.rmtree(links, ignore_errors=True)
        jobs = f"direct=1\nbs={size}\nioengine=psync\nloops=2\n"
        for job in range(threads):
            (links / str(job)).mkdir(parents=True)
            for path in self.files()[job::threads]:
                (links / str(job) / path.name).hardlink_to(path)
            jobs += f"[reader{job}]\nopendir=links/{job}\n"
        return self.fio("read", jobs)

    def fio_writes(self, files: int, size: int, direct: int) -> float:
        self.empty()
        return self.fio(
            "write",
            f"[writer]\ndirectory=data\nbs=1m\nnumjobs={WRITERS}\nnrfiles={files // WRITERS}\n"
            f"filesize={round(size / files / MIB)}m\ndirect={direct}\ncreate_on_open=1\n"
            "refill_buffers\nend_fsync=1",
        )

    def generates(self, model: str) -> float:
        self.empty()
        start = time.perf_counter()
        self.storage("datagen", model, FILES[model], "-n", str(WRITERS))
        seconds = time.perf_counter() - start
        return sum(path.stat().st_size for path in self.files()) / MIB / seconds


def in_turns(title: str, rivals: dict[str, Callable[[], float]]) -> None:
    rounds = [[measure() for measure in rivals.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(rates) for rates in zip(*rounds, strict=True)]
    rates = ", ".join(f"{name} {rate:.0f}" for name, rate in zip(rivals, medians, strict=True))
    print(f"{title}, MiB/s: {rates}; {medians[-1] / max(medians[:-1]):.0%}", flush=True)


def measure_rates(bench: Bench, model: str) -> None:
    bench.generates(model)
    files, size = FILES[model], sum(path.stat().st_size for path in bench.files())
    writers = {
        "fio": lambda: bench.fio_writes(files, size, 0),
        "fio direct": lambda: bench.fio_writes(files, size, 1),
        "gpubench": lambda: bench.generates(model),
    }
    in_turns(f"{model} datagen", writers)
    flags = ["-n", "1", "--direct", "-p", "train.computation_time=0", "-p", "train.epochs=2"]
    readers = {
        "fio 256k": lambda: bench.fio_reads(THREADS[model], "256k"),
        "fio 1m": lambda: bench.fio_reads(THREADS[model], "1m"),
        "gpubench": lambda: bench.run(model, files, *flags)["rate"],
    }
    in_turns(f"{model} direct reads", readers)
    print(f"{model} CPU: {bench.run(model, files, *flags)['cpu']:.3f} s/GiB")


def measure_loop(bench: Bench) -> None:
    bench.generates("cosmoflow")
    for path in bench.files():
        path.read_bytes()
    runs = [bench.run("cosmoflow", FILES["cosmoflow"], "-n", "1") for _ in range(ROUNDS)]
    print("cosmoflow, cached: AU", ", ".join(f"{run['au']:.2f}%" for run in runs))
    bench.empty()
    small = ["-p", "dataset.record_length=64KiB", "-p", "train.computation_time=0.02"]
    bench.storage("datagen", "cosmoflow", 6400, *small)
    for flags in ([], ["--direct"]):
        au = bench.run("cosmoflow", 6400, "-n", "64", *small, *flags)["au"]
        print(f"64 accelerators, 64 KiB, 20 ms {' '.join(flags)}: AU {au:.2f}%")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(dir=sys.argv[2]) as folder:
        bench = Bench(Path(sys.argv[1]).resolve(), Path(folder).resolve())
        for model in FILES:
            measure_rates(bench, model)
        measure_loop(bench)


if __name__ == "__main__":
    main()
