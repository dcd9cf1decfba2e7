"""The project that `gpubench new` writes, and its CI jobs."""

import json
import os
import shutil
from xml.etree import ElementTree

import pytest
import yaml

GITHUB = ".github/workflows/benchmarks.yml"
NIGHTLY = ".github/workflows/nightly.yml"
GITLAB = ".gitlab-ci.yml"

# Far above any noise of a busy machine.
SLOWDOWN = "c.measure([&] {\nstd::this_thread::sleep_for(std::chrono::milliseconds(2));"


@pytest.fixture
def project(tools, tmp_path):
    tools.run(tools.own_build / "gpubench", "new", "mine", cwd=tmp_path)
    return tmp_path / "mine"


def test_it_finds_the_build_folder_that_wrote_it(tools, project):
    tools.configure(project)
    assert (
        f"gpubench_DIR:PATH={tools.own_build}\n" in (project / "build/CMakeCache.txt").read_text()
    )


def test_the_manual_shows_its_jobs(tools, project):
    for file in (GITHUB, GITLAB):
        assert (project / file).read_text() in (tools.root / "docs/ci.md").read_text()


def test_actionlint_accepts_its_workflow(tools, project):
    if not shutil.which("actionlint"):
        pytest.skip("needs actionlint")
    tools.run("actionlint", project / GITHUB, project / NIGHTLY)


class Runner:
    """Runs a clone's jobs as the two services do, with their variables and these."""

    def __init__(self, tools, clone, **variables):
        self.tools, self.clone, self.variables = tools, clone, variables

    def run(self, commands, variables, code):
        script = "\n".join(commands)
        environment = os.environ | self.variables | variables
        return self.tools.run("bash", "-ec", script, cwd=self.clone, env=environment, code=code)

    def github(self, target, code, file=GITHUB, **variables):
        job = next(iter(yaml.safe_load((self.clone / file).read_text())["jobs"].values()))
        own = {name: value for name, value in job["env"].items() if "${{" not in value}
        commands = [step["run"] for step in job["steps"] if "run" in step]
        return self.run(commands, own | {"GITHUB_BASE_REF": target} | variables, code)

    def gitlab(self, base, code, name="benchmarks", **variables):
        jobs = yaml.safe_load((self.clone / GITLAB).read_text())
        job = jobs.get(jobs[name].get("extends"), {}) | jobs[name]
        own = job.get("variables", {}) | {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base}
        self.run(job.get("before_script", []) + job["script"], own | variables, code)
        return job["artifacts"]


def check_nightly_jobs(tools, runner, origin, summary):
    """Each service runs one night. The first finds no branch of results."""
    clone = runner.clone
    runner.github("", code=0, file=NIGHTLY, GPUBENCH_DEVICE="host")
    assert "only one run" in summary.read_text()
    runner.gitlab("", code=0, name="nightly", GPUBENCH_DEVICE="host")
    stored = tools.run("git", "-C", origin, "ls-tree", "-r", "--name-only", "gpubench-results")
    kept = [
        str(path.relative_to(clone / "build/history")) for path in clone.glob("build/history/*/*")
    ]
    assert len(kept) == 2 and sorted(kept) == stored.stdout.split()
    assert tools.run("git", "-C", clone, "status", "--porcelain").stdout == ""
    [public] = runner.gitlab("", code=0, name="pages")["paths"]
    assert "ordered by ancestry" in (clone / public / "index.html").read_text()


def test_its_jobs_gate_a_fresh_clone(tools, packages, prefix, tmp_path):
    """One history serves every case, so that only two programs are built."""
    tools.run(prefix / "bin/gpubench", "new", "mine", cwd=tmp_path)
    origin, clone = tmp_path / "origin", tmp_path / "a clone"
    origin.mkdir()
    (origin / "README").touch()
    tools.commit_all(origin)
    tools.run("git", "-C", origin, "branch", "empty")
    shutil.copytree(tmp_path / "mine", origin, dirs_exist_ok=True)
    source = origin / "mine.cu"
    source.write_text(source.read_text().replace("powers_of_two(16, 28", "powers_of_two(10, 10"))
    fast = tools.commit_all(origin)
    tools.run("git", "-C", origin, "branch", "fast")
    source.write_text(
        "#include <thread>\n" + source.read_text().replace("c.measure([&] {", SLOWDOWN)
    )
    slow = tools.commit_all(origin)
    tools.run("git", "clone", origin, clone)
    tools.run("git", "-C", clone, "grep", "--fixed-strings", prefix.parent, code=1)

    # This runner has no gpubench, but a package to fetch.
    [archive] = packages.glob("*.tar.gz")
    summary = tmp_path / "summary"
    runner = Runner(
        tools, clone, GPUBENCH_PACKAGE=archive.as_uri(), GITHUB_STEP_SUMMARY=summary, VERBOSE="1"
    )
    first_day = runner.github("empty", code=0, GPUBENCH_DEVICE="host")
    assert "not compared" in first_day.stderr and "-O3" in first_day.stderr
    results = json.loads((clone / "build/new.json").read_text())
    assert {(case["suite"], case["checked"]) for case in results["results"]} == {("mine", True)}
    assert results["context"]["versions"]["project_commit"] == slow
    committed = tools.run("git", "-C", clone, "log", "-1", "--format=%cI").stdout.strip()
    assert results["context"]["commit_date"] == committed

    check_nightly_jobs(tools, runner, origin, summary)

    artifacts = runner.gitlab(fast, code=1, GPUBENCH_DEVICE="host")
    assert ElementTree.parse(clone / artifacts["reports"]["junit"]).find(".//failure") is not None
    saved = [json.loads((clone / path).read_text()) for path in artifacts["paths"]]
    assert [file["context"]["versions"]["project_commit"] for file in saved] == [fast, slow]

    no_gpu = {"CUDA_VISIBLE_DEVICES": "", "HIP_VISIBLE_DEVICES": "-1"}
    assert "--device" in runner.github("empty", code=3, **no_gpu).stderr
    runner.gitlab(fast, code=3, **no_gpu)

    (clone / "accepted.txt").write_text("saxpy +100000000%\n")
    runner.github("fast", code=0, GPUBENCH_DEVICE="host", GPUBENCH_PACKAGE=archive)
    assert "accepted" in summary.read_text()
    assert f"{slow}-dirty" in tools.run(clone / "build/gpubench", "devices").stdout


def test_its_gate_finds_the_base_below_the_top_of_a_repository(tools, tmp_path):
    """The program is a stand-in, since only gate.sh's paths differ from the test above."""
    project = tmp_path / "benchmarks/mine"
    project.parent.mkdir()
    tools.run(tools.own_build / "gpubench", "new", "mine", cwd=project.parent)
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(mine NONE)\n"
        "configure_file(program gpubench FILE_PERMISSIONS OWNER_READ OWNER_EXECUTE COPYONLY)\n"
    )
    (project / "program").write_text("#!/bin/sh\necho the base\n")
    base = tools.commit_all(tmp_path)
    (project / "program").write_text(
        "#!/bin/bash\nwhile [[ ${1:?} != --against ]]; do shift; done\n"
        'echo "slower than $($2)"\nexit 1\n'
    )
    runner = Runner(tools, tmp_path)
    gate = f"bash benchmarks/mine/gate.sh {base}"
    assert runner.run([gate], {}, code=1).stdout == "slower than the base\n"
    assert "no/folder" in runner.run([f"{gate} markdown no/folder"], {}, code=2).stderr
