"""No command loses timed results, and odd surroundings end in an answer."""

import contextlib
import os
import pty
import resource
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from processes import wait_until
from result_samples import case, csv_rows, document, load, save, write

QUICK = "run --benchmark counted --device host --cache hot"
TIMED = f"{QUICK} --iters 2"


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("--json", f"{QUICK} --check-only --json"),
        ("--json", f"{QUICK} --profile --json"),
        ("--json", f"{TIMED} --csv"),
        ("--json", f"{TIMED} --peer-csv"),
        ("--json", "list --json"),
        ("--json", "report timed.json --html"),
        ("--csv", f"{QUICK} --check-only --csv"),
        ("--csv", f"{QUICK} --check-only --json"),
        ("--csv", "report untimed.json --csv"),
    ],
)
def test_times_are_not_replaced_by_less(fixtures, first, then):
    write("timed.json", [case()])
    write("untimed.json", [case(median=None)])
    fixtures(f"{TIMED} {first} out")
    before = Path("out").read_bytes()
    assert "holds timed results" in fixtures(f"{then} out", code=2).stderr
    assert Path("out").read_bytes() == before


@pytest.mark.parametrize(
    ("words", "source"),
    [
        ("list --json", "bench.py"),
        (f"{TIMED} --json", "bench.py"),
        (f"{TIMED} --csv", "kernel.cu"),
        (f"{TIMED} --peer-csv", "BENCH.PY"),
        (f"{TIMED} --against other --against-json", "bench.py"),
        ("tune --benchmark tiles --search tile --json", "bench.py"),
        ("report timed.json --html", "bench.py"),
        ("report timed.json --markdown", "kernel.hpp"),
        ("report timed.json --csv", "bench.py"),
        ("history timed.json --html", "bench.py"),
    ],
)
def test_an_output_never_replaces_source_code(fixtures, words, source):
    write("timed.json", [case()])
    for name in (source, "plain"):
        Path(name).write_text("someone's work")
    Path("link").symlink_to(source)
    Path("link.py").symlink_to("plain")
    for name in (source, f"absent/../{source}", "link", "link.py"):
        assert f"replace {name}, which is source code" in fixtures(words, name, code=2).stderr
    assert Path(source).read_text() == Path("plain").read_text() == "someone's work"


@pytest.mark.parametrize("form", ["--markdown", "--html"])
def test_a_timed_report_gives_way_only_to_times(fixtures, form):
    write("timed.json", [case()])
    write("untimed.json", [case(median=None)])
    for source in ("untimed", "untimed", "timed", "timed"):
        fixtures(f"report {source}.json {form} out")
    before = Path("out").read_bytes()
    for words in ("list --json", f"report untimed.json {form}", f"{QUICK} --check-only --csv"):
        assert "holds timed results" in fixtures(f"{words} out", code=2).stderr
    assert Path("out").read_bytes() == before


def test_peer_lines_give_way_only_to_times(gpubench):
    run = "run --device host --suite jacobi --set variant=single_gpu --set kernel=plain"
    run += " --set nx=37 --set ny=29 --set niter=5"
    for _ in range(2):
        gpubench(f"{run} --iters 1 --peer-csv out")
    assert "holds timed results" in gpubench(f"{run} --check-only --csv out", code=2).stderr


@pytest.mark.parametrize(
    ("kept", "flags"),
    [
        ("r.json.replaced", "--json r.json --baseline"),
        ("r.json.journal", "--json r.json --baseline"),
        ("r.csv.replaced", "--csv r.csv --baseline"),
        ("r.json.replaced", "--csv r.json --json"),
    ],
)
def test_a_file_that_a_flag_names_is_not_used_for_saving(fixtures, kept, flags):
    fixtures(f"{TIMED} --json {kept}")
    before = Path(kept).read_bytes()
    assert "another name" in fixtures(f"{TIMED} {flags} {kept}", code=2).stderr
    assert Path(kept).read_bytes() == before


def test_a_run_that_times_nothing_keeps_the_earlier_times(fixtures):
    files = "--json r.json --csv r.csv"
    fixtures(f"{TIMED} {files}")
    before = {name: Path(name).read_bytes() for name in ("r.json", "r.csv")}
    for _ in range(2):
        told = fixtures(f"run --benchmark misbehave --set how=wrong {files}", code=1).stderr
        for name, content in before.items():
            assert Path(f"{name}.replaced").read_bytes() == content and f"{name}.replaced" in told
    fixtures(f"{TIMED} {files}")
    assert sorted(os.listdir()) == ["r.csv", "r.json"]


def test_a_fresh_start_moves_an_interrupted_run_aside(fixtures):
    for median, name in ((7, "runs/r.json.interrupted"), (8, "runs/r.json.interrupted-2")):
        write("runs/r.json", [case(median=median)], complete=False)
        assert name in fixtures(f"{TIMED} --json runs/r.json").stderr
        assert load(name)["results"][0]["time_us"]["median"] == median
    assert len(csv_rows(fixtures, "runs")) == 1


@contextlib.contextmanager
def running(program, words):
    with subprocess.Popen(program.command(words), stderr=subprocess.DEVNULL) as run:
        wait_until(Path("r.json").exists)
        yield run


@pytest.mark.parametrize("flags", ["--json r.json", "--json link.json", "--csv r.csv"])
def test_a_second_writer_is_refused_before_it_measures(fixtures, flags):
    Path("link.json").symlink_to("r.json")
    with running(fixtures, f"{TIMED} --set pause_ms=60000 --json r.json --csv r.csv") as first:
        told = fixtures(f"{TIMED} {flags}", code=2).stderr
        first.kill()
    assert "another gpubench is writing" in told and "[1/1]" not in told
    fixtures(f"{TIMED} {flags}")


def test_resume_retries_a_case_whose_worker_was_killed(fixtures):
    words = f"{TIMED} --set pause_ms=1000 --json r.json"
    with running(fixtures, words) as run:
        time.sleep(0.2)
        subprocess.run(["pkill", "-KILL", "-P", str(run.pid)], check=True)
    assert load("r.json")["results"][0]["reason_code"] == "killed"
    fixtures(words, "--resume")
    assert [entry["status"] for entry in load("r.json")["results"]] == ["ok"]


@pytest.mark.parametrize("flag", ["--json", "--csv"])
def test_a_gate_spares_a_baseline_that_it_reaches_through_a_link(fixtures, flag):
    fixtures(f"{TIMED} --json store/v1.json")
    before = Path("store/v1.json").read_bytes()
    Path("kept").mkdir()
    Path("kept/x.json").symlink_to("../store/v1.json")
    fixtures(f"{TIMED} --baseline kept {flag} store/v1.json", code=2)
    assert Path("store/v1.json").read_bytes() == before


def test_updates_at_once_all_land(gpubench):
    write("base/a.json", [case(n) for n in range(400)])
    names = [write(f"new{n}.json", [case(n, 200)]) for n in range(6)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: gpubench("baseline update base", name), names))
    medians = [entry["time_us"]["median"] for entry in load("base/a.json")["results"]]
    assert medians[:7] == [200] * 6 + [100] and os.listdir("base") == ["a.json"]


def test_an_update_keeps_keys_that_it_does_not_know(gpubench):
    kept = case(2, ticket=7, method={"timer": "events", "later": [1, {"a": None}]})
    base = document([case(1), kept], rack="r1") | {"owner": "team"}
    base["context"]["devices"][0]["slot"] = 3
    save("base.json", base)
    write("new.json", [case(1, 200, future="yes")])
    gpubench("baseline update base.json new.json")
    after = load("base.json")
    assert (after["owner"], after["context"]["rack"]) == ("team", "r1")
    assert after["context"]["devices"][0]["slot"] == 3 and after["results"][0]["future"] == "yes"
    assert after["results"][1]["ticket"] == 7
    assert after["results"][1]["method"]["later"] == [1, {"a": None}]


@pytest.mark.parametrize("stream", [0, 2])
def test_a_closed_standard_stream_is_not_needed(fixtures, stream):
    fixtures(f"{TIMED} --json r.json", preexec_fn=lambda: os.close(stream))
    assert load("r.json")["complete"]


def test_a_reader_that_leaves_changes_no_exit_code(gpubench):
    write("a.json", [case()])
    write("b.json", [case(median=200)])
    reader, writer = os.pipe()
    os.close(reader)
    for words, code in (("list", 0), ("report a.json", 0), ("compare a.json b.json", 1)):
        done = subprocess.run(gpubench.command(words), stdout=writer, stderr=subprocess.PIPE)
        assert (done.returncode, done.stderr) == (code, b"")
    os.close(writer)


@pytest.mark.bulk
def test_too_little_memory_is_exit_3(gpubench):
    write("big.json", [case(n, samples_us=[100.5] * 1000) for n in range(2000)])
    codes = set()
    for mebibytes in range(40, 140, 15):

        def limit(size=mebibytes << 20):
            resource.setrlimit(resource.RLIMIT_AS, (size, size))

        if gpubench("--version", preexec_fn=limit, code=None).returncode == 0:
            codes.add(gpubench("report big.json", preexec_fn=limit, code=None).returncode)
    assert 3 in codes and codes <= {0, 3}


@pytest.mark.parametrize(
    "words", ["report a.json", "report a.json --csv -", "compare a.json b.json --format json"]
)
def test_no_control_character_reaches_a_terminal(gpubench, words):
    for name in ("a.json", "b.json"):
        write(name, [case(params={"name": "x\x1b[2J\x9b2J\x07µ"})])
    ours, theirs = pty.openpty()
    subprocess.run(gpubench.command(words), stdout=theirs, stderr=theirs, check=True)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert "2J" in shown and not set(shown) & set("\x1b\x9b\x07")


def test_the_csv_has_every_metric_under_a_name_of_its_own(gpubench):
    counters = {name: {"value": value} for name, value in (("au", 41.5), ("status", 2))}
    params = {"status": "a", "param_status": "b", "au": "c"}
    write("r.json", [case(params=params, counters=counters, goal_met=False)])
    [row] = csv_rows(gpubench, "r.json")
    assert (row["param_param_status"], row["param_status"], row["au"]) == ("a", "b", "c")
    assert (row["counter_au"], row["counter_status"], row["goal_met"]) == ("41.5", "2", "false")
    assert "0 passed, 1 failed" in gpubench("report r.json").stdout


def test_a_list_that_looks_like_one_number_runs_with_a_note(fixtures):
    done = fixtures(f"{QUICK} --dry-run --set index=50,257")
    assert done.stdout.count("index=") == 2 and "separators" in done.stderr
    assert "separators" not in fixtures(f"{QUICK} --dry-run --set index=50,2570").stderr
