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
from typing import Any

import seaweedfs

MIB = 2**20
ROUNDS = int(os.environ.get("ROUNDS", "7"))
JPEG_BYTES = 568**2
Measure = Callable[[], float]


def gpubench(words: str) -> float:
    """Runs one of the storage commands. Returns its peak memory in MiB."""
    shutil.rmtree("out", ignore_errors=True)
    command = ["time", "-f", "%M", "-o", "memory", os.environ["GPUBENCH"], "storage"]
    done = subprocess.run(command + words.split(), capture_output=True, text=True, check=False)
    if done.returncode > 1 or (done.returncode == 1 and "[METRIC]" not in done.stdout):
        sys.exit(done.stderr)
    return int(Path("memory").read_text().split()[-1]) / 1024


def metric(name: str) -> float:
    return float(json.loads(Path("out/summary.json").read_text())["metric"][name])


def fio(direction: str, jobs: str) -> Any:
    settings = f"rw={direction}\nthread\ngroup_reporting\nfile_service_type=sequential\nopenfiles=1"
    # Its buffers get huge pages, as gpubench's do: direct I/O into small pages can be far slower.
    Path("jobs.fio").write_text(f"[global]\n{settings}\niomem_align=2m\n{jobs}\n")
    words = "env GLIBC_TUNABLES=glibc.malloc.hugetlb=1 fio --output-format=json jobs.fio"
    text = subprocess.check_output(words.split(), text=True)
    return json.loads(text[text.index("{") :])["jobs"][0][direction]


def spread(values: list[float], digits: int = 0) -> str:
    low, median, high = min(values), statistics.median(values), max(values)
    return f"{median:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def in_turns(title: str, rivals: dict[str, Measure]) -> None:
    """Prints medians and ranges, and gpubench's share of the best peer's rate in the same round."""
    rates: dict[str, list[float]] = {name: [] for name in rivals}
    for number in range(ROUNDS):
        for name in list(rivals)[:: -1 if number % 2 else 1]:
            rates[name].append(rivals[name]())
    best = max(rates.keys() - {"gpubench"}, key=lambda name: statistics.median(rates[name]))
    shares = [100 * own / peer for own, peer in zip(rates["gpubench"], rates[best], strict=True)]
    print(f"{title}: {spread(shares)}% of {best}")
    for name, values in rates.items():
        print(f"  {name}: {spread(values)}", flush=True)


def empty(folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    Path(folder).mkdir()
    subprocess.run(["sync", "--file-system", folder], check=True)


def measure_checkpoint() -> None:
    """llama3-8b at 1/32 of its size: eight ranks, each with a file of 60 MiB and one of 359."""

    def own(direction: str) -> float:
        empty("data")
        gpubench("checkpoint -m llama3-8b -f data -r out --scale 32 --checkpoints 1 --pause 0")
        return 1024 * metric(f"{direction}_checkpoint_io_mean_GB_per_second")

    def fio_writes(settings: str) -> float:
        empty("data")
        jobs = f"[rank]\ndirectory=data\nnumjobs=8\nsize=416m\nend_fsync=1\n{settings}"
        return float(fio("write", jobs)["bw_bytes"] / MIB)

    def fio_reads(block: str) -> float:
        fio_writes("direct=1\nbs=32m")
        jobs = f"direct=1\nbs={block}\nnumjobs=4\nsize=96m\noffset_increment=96m\n"
        jobs += "".join(f"[{path.name}]\nfilename={path}\n" for path in Path("data").iterdir())
        return float(fio("read", jobs)["bw_bytes"] / MIB)

    writers: dict[str, Measure] = {
        "fio, direct 32m": lambda: fio_writes("direct=1\nbs=32m"),
        "fio, direct 1m": lambda: fio_writes("direct=1\nbs=1m"),
        "gpubench": lambda: own("save"),
        "fio, buffered 32m": lambda: fio_writes("bs=32m"),
    }
    in_turns("checkpoint writes, MiB/s", writers)
    readers: dict[str, Measure] = {
        "fio, direct 32m": lambda: fio_reads("32m"),
        "gpubench": lambda: own("load"),
        "fio, direct 1m": lambda: fio_reads("1m"),
    }
    in_turns("checkpoint reads, MiB/s", readers)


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

    def own(flags: str) -> float:
        gpubench(f"run {retinanet} -n 1 -r out -p train.computation_time=0 {flags}")
        return metric("train_throughput_mean_samples_per_second")

    def peer(settings: str) -> float:
        for path in files:
            with path.open() as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        jobs = "".join(f"[reader{job}]\nopendir=data/links/{job}\n" for job in range(8))
        result = fio("read", f"invalidate=0\nfadvise_hint=0\n{settings}\n{jobs}")
        assert result["total_ios"] == len(files)
        return float(result["iops"])

    # A direct read of fio's leaves out the file's last, partial block.
    direct = {"fio": lambda: peer("direct=1\nbs=312k"), "gpubench": lambda: own("--direct")}
    in_turns("small files, direct, files/s", direct)
    cold = {"fio": lambda: peer(f"bs={JPEG_BYTES}"), "gpubench": lambda: own("--evict")}
    in_turns("small files, buffered after eviction, files/s", cold)
    for path in files:
        path.read_bytes()
    aus = []
    for _ in range(ROUNDS):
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

    def rclone(words: str) -> None:
        subprocess.run(f"rclone {words} {flags}".split(), stdout=subprocess.DEVNULL, check=True)

    def rate(work: Callable[[str], object], words: str) -> float:
        start = time.perf_counter()
        work(words)
        return float(size / MIB / (time.perf_counter() - start))

    def copy() -> float:
        with tempfile.TemporaryDirectory(dir="/dev/shm") as memory:
            return rate(rclone, f"copy --ignore-checksum {remote} {memory}")

    rivals: dict[str, Measure] = {
        "rclone copy to tmpfs": copy,
        "gpubench": functools.partial(rate, gpubench, f"run {words}"),
        "rclone hashsum": functools.partial(rate, rclone, f"hashsum crc32 --download {remote}"),
    }
    in_turns(f"S3 reads of {model}, {threads * window} in flight, MiB/s", rivals)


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
        peak = gpubench(f"checkpoint {words}")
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
    print(f"5 million files, datagen: {gpubench(f'datagen {words}'):.0f} MiB", flush=True)
    peak = gpubench(f"run {words} -n 1 -r out -p train.computation_time=0 --direct")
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
