"""The manual's commands work, and its links lead somewhere.

Those that build are left to tests/package, and those of scripts to tests/python. The others run as
written, but shrunk.
"""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]

STAND_INS = {
    r"--device (gpu|[\d,]+)": "--device host",
    "/mnt/data": "data",
    "variant=cudnn,": "variant=safe,",
    "host1,host2": "localhost",
    "num_files_train=28000": "num_files_train=56",
    "--set rows=5e6": "--set rows=50",
}

# A busy machine may give the verdict of exit code 1. A table of skips is of cases for a GPU.
PRELUDE = """
set -e
gpubench() {
  local quick="--iters 1 --warmup 0 --eviction-bytes 1MiB" code=0
  case "$*" in
    "run --suite storage"* | *"--sweep accelerators"*) quick=--dry-run ;;
    "run --suite jacobi"*) quick+=" --set niter=2" ;;
    "run --suite softmax"*) quick+=" --set batch=1" ;;
    "run --suite primitives"*) quick+=" --set n=100" ;;
    "run --suite tbe --set trace"*) ;;
    "run --suite tbe"*) quick+=" --set rows=1000 --set batch=8" ;;
    run*) ;;
    "storage datagen"* | "storage run"*)
      quick="-c scaled -p dataset.record_length=10000 -p train.computation_time=0.001"
      quick+=" -p checkpoint.model_size=1024" ;;
    *) quick= ;;
  esac
  "$PROGRAM" "$@" $quick >output || code=$?
  case "$code $*" in
    0* | "1 compare"* | "1 run"*" --baseline"* | "1 run"*" --against"*) ;;
    "1 storage run"* | "1 storage reportgen"*) ;;
    *) grep -qw "0 passed, 0 failed" output ;;
  esac
}
"""


def blocks():
    for page in PAGES:
        for number, block in enumerate(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)):
            if not re.search(r"cmake|scripts/|build/|pip |\.py\b", block):
                yield pytest.param(block, id=f"{page.stem}-{number}")


@pytest.fixture(scope="module")
def result_file(gpubench, tmp_path_factory):
    path = tmp_path_factory.mktemp("manual") / "results.json"
    words = "--benchmark softmax/forward,topk --set batch=1 --set V=9 --device host --iters 6"
    gpubench(f"run {words} --eviction-bytes 1MiB --json", path)
    return path


@pytest.fixture
def files_of_the_examples(result_file):
    names = "base new results before after baselines/h100 shards/1 runs/1"
    for path in (Path(f"{name}.json") for name in names.split()):
        path.parent.mkdir(exist_ok=True)
        shutil.copy(result_file, path)
    for folder in ("data", "mine"):
        Path(folder).mkdir()
    np.save("mine/indices.npy", np.arange(16))
    np.save("mine/offsets.npy", np.arange(17))


@pytest.mark.parametrize("block", blocks())
@pytest.mark.bulk
def test_a_block_of_commands_runs(gpubench, files_of_the_examples, block):
    if "gpubench new" in block:
        shutil.rmtree("mine")
    for written, used in STAND_INS.items():
        block = re.sub(written, used, block)
    environment = os.environ | {"PROGRAM": gpubench.path}
    done = subprocess.run(
        ["bash", "-c", PRELUDE + block], capture_output=True, text=True, env=environment
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.bulk
def test_the_runs_behind_the_figures_can_be_planned(gpubench):
    text = "".join(page.read_text() for page in PAGES)
    commands = re.findall(r"`gpubench (run --(?:suite|benchmark|sweep|all)[^`]*)`", text)
    assert len(commands) > 5
    for command in commands:
        words = shlex.split(re.sub(r"\bN(AME)?\b", "64", command).replace("--device gpu", ""))
        gpubench("", *words, "--dry-run")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, heading in re.findall(r"\]\((?!http)([^)# ]*)#?([^) ]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize(
    ("page", "start"),
    [
        ("README.md", "void square"),
        ("docs/writing-benchmarks.md", "#include <gpubench/gpubench.hpp>"),
    ],
)
def test_whole_benchmarks_are_those_of_the_examples_which_ci_builds(page, start):
    examples = "".join(path.read_text() for path in ROOT.glob("examples/*.cu"))
    shown = re.findall(f"```cpp\n({start}.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert shown and [block for block in shown if block not in examples] == []
