"""Small storage workloads, and what their runs leave."""

import functools
import json
import subprocess
from pathlib import Path

import pytest

LONG_STEP_S = 60


class Workload:
    """Its data is in ./data, and its results go to ./out."""

    def __init__(self, gpubench, model, files, **params):
        self.gpubench = gpubench
        self.model = model
        self.params = {
            "dataset.data_folder": "data",
            "dataset.num_files_train": files,
            "dataset.record_length": 10000,
            "train.epochs": 2,
            "train.computation_time": 0.002,
        } | {key.replace("__", "."): value for key, value in params.items()}

    def words(self, command):
        params = " ".join(f"-p '{key}={value}'" for key, value in self.params.items())
        accelerator = "b200" if self.model == "retinanet" else "h100"
        return f"storage {command} -w {self.model} -g {accelerator} -c scaled {params}"

    def datagen(self, more="", **options):
        return self.gpubench(f"{self.words('datagen')} {more}", **options)

    def run(self, more="-n 1", code=None, folder="out", **options):
        """A busy machine may miss the AU, so by default that is no error."""
        done = self.gpubench(f"{self.words('run')} -r {folder} {more}", code=code, **options)
        assert code is not None or "[METRIC]" in done.stdout, done.stderr
        return done

    def run_with_long_steps(self, more="-n 1", code=0, folder="out"):
        """Meets the AU even if the disk stalls. The steps take no real time."""
        self.params["train.computation_time"] = LONG_STEP_S
        return self.run(more, code, folder, env=preloading("fake_clock"))


def require_a_disk():
    kind = subprocess.check_output(["stat", "-f", "-c", "%T", "."], text=True).strip()
    if kind not in ("ext2/ext3", "xfs", "btrfs"):
        pytest.skip(f"needs a disk's file system, and this is {kind}")


@functools.cache
def fake_library(name):
    source = Path(__file__).resolve().parents[1] / f"suites/storage/{name}.cpp"
    library = Path(f"{name}.so").resolve()
    subprocess.run(["c++", "-shared", "-fPIC", "-o", library, source], check=True)
    return str(library)


def preloading(name):
    # AddressSanitizer otherwise insists on being loaded first.
    return {"LD_PRELOAD": fake_library(name), "ASAN_OPTIONS": "verify_asan_link_order=0"}


def fake_file_system(**fakes):
    """The environment for a run on another kind of file system. Its source lists the fakes."""
    return preloading("fake_file_system") | {name: str(value) for name, value in fakes.items()}


def data_files():
    return sorted(path for path in Path("data/train").rglob("*") if path.is_file())


def read_json(path):
    return json.loads(Path(path).read_text())


def stored_case(folder="out"):
    return read_json(f"{folder}/gpubench-results.json")["results"][0]


def flip_bit(path, offset):
    content = bytearray(path.read_bytes())
    content[offset] ^= 1
    path.write_bytes(content)
