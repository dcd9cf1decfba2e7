"""The wheel's contents, the project of `gpubench new --python`, and the manual's examples."""

import ast
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import gpubench as gb
import pytest
from conftest import ROOT, commit, gpubench, run_script

PACKAGE = Path(gb.__file__).parent


def test_it_has_the_program_and_its_types():
    assert gpubench("--version").stdout.split()[1] == gb.__version__
    assert run_script("--set bytes=64", script="--benchmark=copy")["results"][0]["checked"]
    assert (PACKAGE / "py.typed").exists()


def test_the_stub_names_what_the_module_has():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    stub = ast.parse((PACKAGE / "_native.pyi").read_text())

    def names_in(node):
        return public(
            getattr(item, "name", None) or getattr(item, "target", None) and item.target.id or "_"
            for item in node.body
        )

    assert names_in(stub) == public(dir(gb._native))
    for node in stub.body:
        if isinstance(node, ast.ClassDef) and not node.bases:
            assert names_in(node) == public(dir(getattr(gb._native, node.name)))


@pytest.mark.parametrize("file", ["bin/gpubench", "_native*.so"])
def test_it_needs_only_the_c_library(file):
    if "This build: hip" in gpubench("devices").stdout:
        pytest.skip("HIP's runtime is a shared library")
    dynamic = subprocess.check_output(["readelf", "--dynamic", *PACKAGE.glob(file)], text=True)
    needed = set(re.findall(r"NEEDED.*\[(?:lib)?([a-z+]+)", dynamic))
    assert "c" in needed and needed <= {"c", "m", "dl", "rt", "pthread", "ld"}


def test_a_new_project_runs_and_its_jobs_gate_it(monkeypatch, tmp_path):
    assert "gpubench run bench.py" in gpubench("new mine --python").stdout
    monkeypatch.chdir("mine")
    assert not [
        file
        for file in Path().rglob("*.*")
        if file.is_file() and re.search("@[A-Z]+@", file.read_text())
    ]
    script = Path("bench.py")
    script.write_text(script.read_text().replace("powers_of_two(16, 28", "powers_of_two(10, 10"))
    Path("requirements.txt").write_text("numpy\n")
    empty = commit("no benchmarks yet", "accepted.txt")
    fast = commit("fast", ".")
    slow = "(__import__('time').sleep(0.003), 2 * x + y)[1], x, y)"
    script.write_text(script.read_text().replace("2 * x + y, x, y)", slow))
    commit("slow", ".")
    subprocess.run(["git", "init", "--quiet", "--bare", tmp_path / "origin"], check=True)
    subprocess.run(["git", "remote", "add", "origin", tmp_path / "origin"], check=True)

    def job(*words, code, **variables):
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        variables = os.environ | {"PATH": path, "GPUBENCH_DEVICE": "host"} | variables
        done = subprocess.run(["bash", *words], capture_output=True, text=True, env=variables)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    assert "not compared" in job("gate.sh", empty, code=0)
    [case] = json.loads(Path("build/new.json").read_text())["results"]
    assert case["id"] == "mine/saxpy[n=1024,cache=cold]" and case["checked"]
    assert "slower" in job("gate.sh", fast, "markdown", "build/summary", code=1)
    assert "no-such-branch" in job("gate.sh", "no-such-branch", code=2)

    # The kernel moves into a submodule, where it is first fast and then slow.
    Path(".gitmodules").write_text('[submodule "lib"]\npath = lib\nurl = ./lib\n')
    paused = "(__import__('lib.pause').pause.pause(), 2 * x + y)[1], x, y)"
    script.write_text(script.read_text().replace(slow, paused))
    Path("lib").mkdir()
    commits = []
    for seconds in (0, 0.003):
        Path("lib/pause.py").write_text(f"import time\ndef pause(): time.sleep({seconds})\n")
        with monkeypatch.context() as inside:
            inside.chdir("lib")
            commit("a pause", ".")
        commits.append(commit("the submodule", "."))
    assert "slower" in job("gate.sh", commits[0], code=1)
    listing = ["git", "-C", "build/base", "ls-files", "--recurse-submodules"]
    assert "lib/pause.py" in subprocess.check_output(listing, text=True)
    job("gate.sh", commits[0], "markdown", "no/such/folder", code=2)

    # With a wheel, the job makes an environment of its own.
    assert "only one run" in job(
        "nightly.sh", code=0, GPUBENCH_PACKAGE=os.environ.get("GPUBENCH_WHEEL", "")
    )
    assert Path("build/page/index.html").exists()


def blocks(language):
    for page in ("README.md", "docs/python.md"):
        yield from re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_manuals_scripts_run():
    pytest.importorskip("torch")
    Path("mine.py").write_text("def softmax(x): return x.exp() / x.exp().sum(-1, keepdim=True)")
    scripts = [block for block in blocks("python") if "import" in block and "@gb.bench" in block]
    assert len(scripts) == 2
    for text in scripts:
        Path("bench.py").write_text(text)
        cases = run_script("--set rows=3")["results"]
        assert cases and all(case["checked"] for case in cases)


def test_the_manuals_notebook_runs():
    [block] = blocks("pycon")
    variables = {}
    for line in re.findall("^>>> (.*)", block, re.MULTILINE):
        exec(line.replace("gb.time", "timing = gb.time"), variables)
    labels = [line.split()[0] for line in repr(variables["timing"]).splitlines()]
    assert labels == [line.split()[0] for line in block.splitlines()[-len(labels) :]]
