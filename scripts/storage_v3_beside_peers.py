#!/usr/bin/env python3
"""Measures checkpoints, small files and S3 reads, in turns with fio and rclone on the same storage.

Usage: storage_v3_beside_peers.py GPUBENCH FOLDER [PART...], where the parts are checkpoint,
small-files, s3, memory and many-files. Needs fio, rclone, GNU time, SeaweedFS (see seaweedfs.py),
and in FOLDER 16 GiB, or for many-files 22 GiB and 5 million inodes.
"""

import contextlib
import functools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import fio_jobs
import seaweedfs

MIB = 2**20
ROUNDS = int(os.environ.get("ROUNDS", "7"))
JPEG_BYTES = 568**2


class Usage(NamedTuple):
    output: str
    seconds: float
    cpu_s: float
    peak_mib: float


class Trial(NamedTuple):
    rates: dict[str, float]  # by unit
    cpu_s: float  # of the whole process, which a busy machine disturbs less than the rates


Measure = Callable[[], Trial]


def run(words: list[str]) -> Usage:
    start = time.perf_counter()
    timed = ["time", "-f", "%U %S %M", "-o", "usage", *words]
    done = subprocess.run(timed, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode > 1 or (done.returncode == 1 and "[METRIC]" not in done.stdout):
        sys.exit(done.stderr)
    user_s, system_s, peak_kib = map(float, Path("usage").read_text().split()[-3:])
    return Usage(done.stdout, seconds, user_s + system_s, peak_kib / 1024)


def gpubench(words: str) -> Usage:
    shutil.rmtree("out", ignore_errors=True)
    return run([os.environ["GPUBENCH"], "storage", *words.split()])


def metric(name: str) -> float:
    return float(json.loads(Path("out/summary.json").read_text())["metric"][name])


def fio(direction: str, jobs: str) -> tuple[Any, float]:
    """Its figures for all jobs together, and its CPU seconds."""
    usage = run(fio_jobs.command(Path.cwd(), direction, jobs))
    return fio_jobs.totals(usage.output, direction), usage.cpu_s


def spread(values: list[float], digits: int = 0) -> str:
    low, median, high = min(values), statistics.median(values), max(values)
    return f"{median:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def in_turns(title: str, rivals: dict[str, Measure]) -> None:
    """Prints medians and ranges, and gpubench's share of the best peer's rate in the same round."""
    trials: dict[str, list[Trial]] = {name: [] for name in rivals}
    for number in range(ROUNDS):
        for name in list(rivals)[:: -1 if number % 2 else 1]:
            trials[name].append(rivals[name]())
    for unit in trials["gpubench"][0].rates:
        rates = {name: [trial.rates[unit] for trial in rounds] for name, rounds in trials.items()}
        _, best = max(
            (statistics.median(rates[name]), name) for name in rates if name != "gpubench"
        )
        shares = [
            100 * own / peer for own, peer in zip(rates["gpubench"], rates[best], strict=True)
        ]
        print(f"{title}, {unit}: {spread(shares)}% of {best}")
        for name, values in rates.items():
            print(f"  {name}: {spread(values)}")
    print(f"{title}, seconds of CPU:")
    for name, rounds in trials.items():
        print(f"  {name}: {spread([trial.cpu_s for trial in rounds], 2)}", flush=True)


def empty(folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    Path(folder).mkdir()
    subprocess.run(["sync", "--file-system", folder], check=True)


def measure_checkpoint() -> None:
    """llama3-8b at 1/32 of its size: eight ranks, each with a file of 60 MiB and one of 359."""

    def own() -> Trial:
        empty("data")
        words = "checkpoint -m llama3-8b -f data -r out --scale 32 --checkpoints 1 --pause 0"
        cpu_s = gpubench(words).cpu_s
        written, read = (
            1024 * metric(f"{verb}_checkpoint_io_mean_GB_per_second") for verb in ("save", "load")
        )
        return Trial({"MiB/s written": written, "MiB/s read": read}, cpu_s)

    def peer(write_block: str, read_block: str) -> Trial:
        empty("data")
        jobs = (
            f"direct=1\nbs={write_block}\n[rank]\ndirectory=data\nnumjobs=8\nsize=416m\nend_fsync=1"
        )
        written, writing_cpu_s = fio("write", jobs)
        jobs = f"direct=1\nbs={read_block}\nnumjobs=4\nsize=104m\noffset_increment=104m\n"
        jobs += "".join(f"[{path.name}]\nfilename={path}\n" for path in Path("data").iterdir())
        read, reading_cpu_s = fio("read", jobs)
        rates = {"MiB/s written": written["bw_bytes"] / MIB, "MiB/s read": read["bw_bytes"] / MIB}
        return Trial(rates, writing_cpu_s + reading_cpu_s)

    # fio first touches a buffer for reads while it is timed, so 32 of a piece's size would slow it.
    rivals: dict[str, Measure] = {
        "fio, 32m and 4m": lambda: peer("32m", "4m"),
        "gpubench": own,
        "fio, 1m": lambda: peer("1m", "1m"),
    }
    in_turns("checkpoints", rivals)


def workload(model: str, files: int, folder: str) -> str:
    params = f"-p dataset.num_files_train={files} -p dataset.data_folder={folder}"
    return f"-w {model} -g b200 -c scaled -p train.epochs=1 {params}"


def measure_small_files() -> None:
    """The smallest retinanet dataset that has 500 steps, on eight threads."""
    empty("data")
    retinanet = workload("retinanet", 12000, "data")
    gpubench(f"datagen {retinanet}")
    files = sorted(Path("data/train").iterdir())
    for number, path in enumerate(files):
        Path(f"data/links/{number % 8}").mkdir(parents=True, exist_ok=True)
        Path(f"data/links/{number % 8}/{path.name}").hardlink_to(path)

    def own(flags: str) -> Trial:
        usage = gpubench(f"run {retinanet} -n 1 -r out -p train.computation_time=0 {flags}")
        return Trial({"files/s": metric("train_throughput_mean_samples_per_second")}, usage.cpu_s)

    def peer(settings: str) -> Trial:
        for path in files:
            with path.open() as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        jobs = "".join(f"[reader{job}]\nopendir=data/links/{job}\n" for job in range(8))
        result, cpu_s = fio("read", f"invalidate=0\nfadvise_hint=0\n{settings}\n{jobs}")
        assert result["total_ios"] == len(files)
        return Trial({"files/s": result["iops"]}, cpu_s)

    # A direct read of fio's leaves out the file's last, partial block.
    direct = {"fio": lambda: peer("direct=1\nbs=312k"), "gpubench": lambda: own("--direct")}
    in_turns("small files, direct", direct)
    cold = {"fio": lambda: peer(f"bs={JPEG_BYTES}"), "gpubench": lambda: own("--evict")}
    in_turns("small files, buffered after eviction", cold)
    for path in files:
        path.read_bytes()
    aus = []
    for _ in range(3):  # 24 s each
        gpubench(f"run {retinanet} -n 1 -r out")
        aus.append(metric("train_au_mean_percentage"))
    print(f"retinanet on one b200, from the page cache, AU: {spread(aus, 2)}%", flush=True)


@contextlib.contextmanager
def s3_server() -> Iterator[None]:
    empty("data")
    with seaweedfs.serve(seaweedfs.find_weed() or sys.exit(__doc__), Path("data")) as variables:
        os.environ.pop("AWS_CA_BUNDLE", None)  # rclone 1.60 fails if it is set
        os.environ |= variables | {
            "RCLONE_CONFIG": os.devnull,
            "RCLONE_S3_PROVIDER": "SeaweedFS",
            "RCLONE_S3_ENDPOINT": variables["AWS_ENDPOINT_URL"],
            "RCLONE_S3_ACCESS_KEY_ID": variables["AWS_ACCESS_KEY_ID"],
            "RCLONE_S3_SECRET_ACCESS_KEY": variables["AWS_SECRET_ACCESS_KEY"],
        }
        yield


def measure_s3_reads(model: str, files: int, threads: int, window: int) -> None:
    """Both are timed from start to exit, with their listings."""
    words = workload(model, files, f"s3://{seaweedfs.BUCKET}/{model}")
    gpubench(f"datagen {words}")
    remote = f":s3:{seaweedfs.BUCKET}/{model}/train"
    size = json.loads(subprocess.check_output(["rclone", "size", "--json", remote]))["bytes"]
    words += f" -n 1 -r out -p train.computation_time=0 -p reader.read_threads={threads}"
    words += f" -p storage.storage_options.prefetch_window={window}"
    flags = f"--transfers {threads * window} --checkers {threads * window} --multi-thread-streams 0"
    flags += " --use-server-modtime --s3-no-head-object --quiet"

    def rclone(words: str) -> Usage:
        return run(f"rclone {words} {flags}".split())

    def rate(work: Callable[[str], Usage], words: str) -> Trial:
        usage = work(words)
        return Trial({"MiB/s": size / MIB / usage.seconds}, usage.cpu_s)

    # A checksum is the least that rclone can do with what it reads: a copy to tmpfs is slower.
    rivals: dict[str, Measure] = {
        "gpubench": functools.partial(rate, gpubench, f"run {words}"),
        "rclone hashsum": functools.partial(rate, rclone, f"hashsum crc32 --download {remote}"),
    }
    in_turns(f"S3 reads of {model}, {threads * window} in flight", rivals)


def measure_s3() -> None:
    with s3_server():
        measure_s3_reads("retinanet", 4800, 8, 1)
        measure_s3_reads("retinanet", 4800, 8, 64)
        measure_s3_reads("unet3d", 14, 2, 1)
        measure_s3_reads("unet3d", 14, 2, 7)


def measure_memory() -> None:
    """With files of at least four pieces, which fill every buffer that a rank has."""

    def report(model: str, ranks: int, scale: int, folder: str) -> None:
        words = f"-m {model} -n {ranks} --scale {scale} -f {folder} --checkpoints 1 --pause 0"
        peak = gpubench(f"checkpoint {words}").peak_mib
        print(f"{words}: {peak:.0f} MiB, {peak / ranks:.1f} for each rank", flush=True)

    empty("data")
    for model, ranks, scale in (("8b", 1, 16), ("8b", 8, 16), ("70b", 64, 96)):
        report(model, ranks, scale, "data")
    with s3_server():
        for model, ranks, scale in (("8b", 1, 64), ("8b", 8, 64)):
            report(model, ranks, scale, f"s3://{seaweedfs.BUCKET}")


def measure_many_files() -> None:
    empty("data")
    words = workload("retinanet", 5_000_000, "data")
    words += " -p dataset.record_length=64 -p dataset.num_subfolders_train=100"
    print(f"5 million files, datagen: {gpubench(f'datagen {words}').peak_mib:.0f} MiB", flush=True)
    peak = gpubench(f"run {words} -n 1 -r out -p train.computation_time=0 --direct").peak_mib
    print(f"5 million files, run: {peak:.0f} MiB", flush=True)


PARTS = {
    "checkpoint": measure_checkpoint,
    "small-files": measure_small_files,
    "s3": measure_s3,
    "memory": measure_memory,
    "many-files": measure_many_files,
}


def main() -> None:
    if len(sys.argv) < 3 or set(sys.argv[3:]) - PARTS.keys():
        sys.exit(__doc__)
    os.environ["GPUBENCH"] = str(Path(sys.argv[1]).resolve())
    with (
        tempfile.TemporaryDirectory(dir=Path(sys.argv[2]).resolve()) as folder,
        contextlib.chdir(folder),
    ):
        for part in sys.argv[3:] or PARTS:
            PARTS[part]()


if __name__ == "__main__":
    main()
