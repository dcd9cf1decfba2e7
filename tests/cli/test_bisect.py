"""gpubench bisect, in real repositories. A commit's build only copies a file."""

import json
import os
import shlex
import signal
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from history_samples import commit, date_of, git, history
from processes import processes_with, wait_until
from result_samples import case, write

WORKER = shlex.join(
    [sys.executable, "-S", str(Path(__file__).with_name("scripted_worker.py")), "built"]
)
SCRIPTED = ["--build", "! grep broken source && cp source built", "--program", WORKER]
FAST, SLOW, BROKEN = {"us": 1000}, {"us": 1020}, {"broken": True}


@pytest.fixture(autouse=True)
def repository(in_empty_folder, tmp_path, monkeypatch):
    """Requires that no worktree or temporary file is left, whatever the test does."""
    temporary = tmp_path / "a folder's name"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    git("init", "--quiet", "--initial-branch=main", "repository")
    monkeypatch.chdir("repository")
    Path("source").touch()
    git("add", "source")
    yield
    assert list(temporary.iterdir()) == []
    assert list(Path(".git").glob("worktrees/*")) == []


def commits(*sources):
    hashes = []
    for source in sources:
        Path("source").write_text(json.dumps(source))
        hashes.append(commit(f"change {len(hashes)}"))
    return hashes


def bisect(gpubench, hashes, *flags, code=0):
    return gpubench(
        f"bisect --all --good {hashes[0]} --bad {hashes[-1]}", *SCRIPTED, *flags, code=code
    )


def state_of_checkout():
    refs = git("for-each-ref"), git("reflog"), git("status", "--porcelain", "--branch")
    return refs, Path("source").read_text(), sorted(Path(".git").iterdir())


def test_it_names_the_commit_among_32_by_real_times_on_the_host(fixtures):
    """Sleeps of 3 and 30 ms, so that a busy machine does not decide."""
    hashes = commits(*[1] * 21, *[10] * 11)
    build = f"""printf '#!/bin/sh\\nFIXTURE_SLOWDOWN=%s exec "%s" "$@"' $(cat source) \
        {shlex.quote(fixtures.path)} >'my program' && chmod +x 'my program'"""
    Path("source").write_text("not committed")
    Path(".git/hooks").mkdir(exist_ok=True)
    Path(".git/hooks/post-checkout").write_text("#!/bin/sh\nexit 1\n")
    Path(".git/hooks/post-checkout").chmod(0o755)
    before = state_of_checkout()
    done = fixtures(
        "bisect --good main~31 --bad main --benchmark stretch --set duration=3000 --device host "
        "--warmup 0 --iters 3 --cache hot --eviction-bytes 1MiB --program 'my program' --build",
        build,
        env={"GIT_DIR": str(Path(".git").resolve())},
    )
    assert done.stdout.startswith(f"{hashes[21]} is the first bad commit")
    assert done.stderr.count("building") <= 2 + 5 + 1
    assert state_of_checkout() == before


def test_it_steps_over_commits_that_cannot_be_timed(gpubench):
    lacks, fails = FAST | {"wrong": "lacks"}, FAST | {"wrong": "fails"}
    hashes = commits(FAST, BROKEN, lacks, fails, FAST, SLOW, SLOW)
    done = bisect(gpubench, hashes)
    assert done.stdout.splitlines()[:3] == [
        f"{hashes[5]} is the first bad commit",
        f"  {hashes[5][:12]} change 5",
        "  s/changing[]",
    ]
    assert "against its parent: +2.00%" in done.stdout and "is skipped" in done.stderr


def test_commits_that_cannot_be_timed_beside_the_culprit_are_all_suspects(gpubench):
    hashes = commits(FAST, BROKEN, FAST | {"wrong": "lacks"}, FAST | {"wrong": "fails"}, SLOW, SLOW)
    done = bisect(gpubench, hashes, code=1)
    named = {line.split()[0] for line in done.stdout.splitlines()[1:]}
    assert named == {whole[:12] for whole in hashes[1:5]}
    for reason in ("does not build", "lacks the case", "wrong on purpose"):
        assert reason in done.stderr


def test_it_follows_a_metric_into_a_merged_branch(gpubench):
    [root] = commits(FAST)
    git("checkout", "--quiet", "-b", "topic")
    branch = commits(FAST, *[FAST | {"spills": 8}] * 2)
    git("checkout", "--quiet", "main")
    commit("beside it")
    git("merge", "--quiet", "--no-edit", "topic")
    done = bisect(gpubench, [root, "main"], "--metric", "Spills")
    assert done.stdout.startswith(f"{branch[1]} is the first bad commit")


def test_each_commit_is_built_with_its_own_submodules(gpubench, monkeypatch):
    git("init", "--quiet", "../library")
    monkeypatch.chdir("../library")
    Path("source").touch()
    git("add", "source")
    versions = commits(FAST, FAST, SLOW, SLOW)
    monkeypatch.chdir("../repository")
    git("-c", "protocol.file.allow=always", "submodule", "add", "../library", "a lib")
    hashes = []
    for version in versions:
        git("-C", "a lib", "checkout", "--quiet", version)
        hashes.append(commit("update the library"))
    before = state_of_checkout(), Path(".git/config").read_text()
    words = f"bisect --all --good {hashes[0]} --bad {hashes[-1]}"
    done = gpubench(words, "--build", "cp 'a lib/source' built", "--program", WORKER)
    assert done.stdout.startswith(f"{hashes[2]} is the first bad commit")
    assert (state_of_checkout(), Path(".git/config").read_text()) == before


@pytest.mark.parametrize(
    ("times", "flags", "code", "words"),
    [
        ([1000, 1020, 1000], [], 1, "do not differ"),
        ([1000, 1020], ["--threshold", "3"], 1, "do not differ"),
        ([1000, 1013, 1027, 1040], ["--threshold", "3"], 1, "not confirmed"),
        ([1000, 1040, 1100], [], 0, "Other commits hold the rest"),
        (range(1000, 1200, 20), [], 1, "spread over many"),
    ],
)
def test_it_says_when_no_one_commit_is_to_blame(gpubench, times, flags, code, words):
    hashes = commits(*[{"us": us} for us in times])
    assert words in bisect(gpubench, hashes, *flags, code=code).stdout


@pytest.mark.parametrize(
    ("sources", "flags", "code", "words"),
    [
        ([BROKEN, SLOW], [], 2, "does not build"),
        ([FAST, SLOW | {"wrong": "fails"}], [], 2, "wrong on purpose"),
        ([FAST, SLOW], ["--metric", "typo"], 2, "metric 'typo'"),
        ([FAST, SLOW], ["--repo", ".."], 2, "no checkout"),
        ([FAST], [], 2, "earlier commit"),
        ([FAST, SLOW | {"wrong": "throttles"}], [], 3, "disturbed"),
    ],
)
def test_ends_that_cannot_be_compared_are_errors(gpubench, sources, flags, code, words):
    assert words in bisect(gpubench, commits(*sources), *flags, code=code).stderr


def test_wrong_revisions_and_programs_are_named(gpubench):
    good, bad = commits(FAST, SLOW)
    assert "--bad 'typo'" in bisect(gpubench, [good, "typo"], code=2).stderr
    assert "earlier commit" in bisect(gpubench, [bad, good], code=2).stderr
    done = gpubench(f"bisect --all --good {good} --bad {bad} --build true", code=2)
    assert "--program 'build/gpubench'" in done.stderr


@pytest.mark.parametrize("phase", ["building", "timing"])
def test_ctrl_c_leaves_nothing_behind(gpubench, tmp_path, phase):
    mark = tmp_path / f"mark-{uuid.uuid4()}"
    good, bad = commits(FAST, SLOW | {"wrong": "hangs", "mark": str(mark)})
    build = (
        'grep hangs source && { sleep 600 & touch "$MARK"; wait; }; ' if phase == "building" else ""
    )
    words = f"bisect --all --good {good} --bad {bad} --build"
    command = gpubench.command(words, build + "cp source built", "--program", WORKER)
    with subprocess.Popen(command, env=os.environ | {"MARK": str(mark)}) as process:
        try:
            wait_until(mark.exists)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    wait_until(lambda: not processes_with(mark.name))


def test_a_killed_bisection_ends_its_build_and_the_next_clears_up(gpubench, tmp_path):
    mark = tmp_path / f"mark-{uuid.uuid4()}"
    hashes = commits(FAST, SLOW)
    words = f"bisect --all --good {hashes[0]} --bad {hashes[1]} --build"
    command = gpubench.command(words, 'sleep 600 & touch "$MARK"; wait')
    with subprocess.Popen(command, env=os.environ | {"MARK": str(mark)}) as process:
        try:
            wait_until(mark.exists)
            assert "removing" not in bisect(gpubench, hashes).stderr
        finally:
            process.kill()
    wait_until(lambda: not processes_with(mark.name))
    assert "a killed bisection left" in bisect(gpubench, hashes).stderr


def test_the_command_that_history_prints_finds_the_commit(gpubench):
    hashes = commits(*[FAST] * 6, *[{"us": 950}] * 5)
    for night, index in enumerate(range(0, 11, 2)):
        result = case(median=1000 if index < 6 else 950, benchmark="changing", params={})
        context = {"commit": hashes[index], "date": date_of(night), "settings": {"seed": 42}}
        write(f"runs/{night}.json", [result], **context)
    [change] = history(gpubench, "--repo .")["changes"]
    done = gpubench(change["bisect"].removeprefix("gpubench"), *SCRIPTED)
    assert done.stdout.startswith(f"{hashes[6]} is the first better commit")
