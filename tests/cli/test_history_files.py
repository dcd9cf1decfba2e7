"""gpubench history: the folder, the order of its runs, and the file of acceptances."""

import subprocess
from pathlib import Path

import pytest
from history_samples import (
    commit,
    commit_of,
    date_of,
    found,
    git,
    history,
    step,
    write_nights,
    write_times,
)
from result_samples import case, failed, save, write


def test_damaged_files_are_all_named(gpubench):
    write_times(step(20, 10, 5))
    cut, empty = Path("runs/9990.json"), Path("runs/9980.json")
    cut.write_text(cut.read_text()[:50])
    empty.write_text("")
    done = gpubench("history runs --html page.html", code=2)
    assert str(cut) in done.stderr and str(empty) in done.stderr
    assert done.stdout == "" and not Path("page.html").exists()
    answer = history(gpubench, "--skip-damaged", code=1)
    assert found(answer) == [("step", 20, 5)] and answer["runs"] == 28
    assert str(cut) in "".join(answer["notes"])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--suite t", "no suite 't'"),
        ("--filter n=7", "no timed case"),
        ("--threshold typo=5", "matches no id"),
        ("--recent 1", "from 2"),
        ("--accepted absent.txt", "absent.txt"),
        ("--repo absent", "absent"),
        ("--html runs/9999.json", "looks like a result file"),
    ],
)
def test_wrong_flags_are_refused(gpubench, flags, cause):
    write_times(step(2, 0, 0))
    assert cause in gpubench(f"history runs {flags}", code=2).stderr


def test_a_folder_without_times_does_not_pass(gpubench):
    write_nights(3, lambda night: [failed()])
    gpubench("history runs", code=2)


def test_only_the_selected_cases_count(gpubench):
    write_times(step(20, 10, 5), step(20, 10, -5))
    assert found(history(gpubench, "--set n=1")) == [("step", 20, -5)]


def test_gaps_and_disturbed_runs_give_no_values(gpubench):
    def cases_of(night):
        if 18 <= night < 22:
            return [failed(0), case(1, 2000, conditions={"throttled": True})]
        return [case(0, 1000 if night < 20 else 1050), case(1, 1000)]

    write_nights(30, cases_of)
    [change] = history(gpubench, code=1)["changes"]
    assert (change["good_commit"], change["bad_commit"]) == (commit_of(17), commit_of(22))


def test_new_names_revisions_timers_and_models_begin_new_series(gpubench):
    def cases_of(night):
        if night < 20:
            return [case(0, 1000), case(1, 1000 if night < 15 else 1100), case(2, 1000)]
        return [case(9, 2000), case(1, 2000, revision=2), case(2, 900, method={"timer": "kernel"})]

    write_nights(30, cases_of)
    write_nights(30, lambda night: [case(0, 3000)], lambda night: {"device": "A100"}, "runs/a100")
    answer = history(gpubench)
    assert found(answer, "status") == [("step", 15, 10, "superseded")]
    assert answer["runs"] == 30
    assert [note.split(": ")[-1] for note in answer["notes"]] == ["s/b[n=0]", "s/b[n=1] and 1 more"]


def test_a_new_axis_continues_the_series(gpubench):
    wider = case(median=1050, params={"n": 1, "k": 4}, implied_params={"k": 4})
    write_nights(30, lambda night: [case(1, 1000) if night < 20 else wider])
    assert found(history(gpubench, code=1), "id") == [("step", 20, 5, wider["id"])]


def test_shards_and_repeats_of_a_night_are_one_run(gpubench):
    for shard, hours in ((1, 0), (2, 0), (1, 1), (1, 2)):
        write_nights(
            30,
            lambda night, n=shard: [case(n, 1050 if night >= {1: 29, 2: 10}[n] else 1000)],
            lambda night, n=shard, h=hours: {
                "shard": {"index": n, "count": 2},
                "date": date_of(night, h),
            },
            f"runs/{shard}-{hours}",
        )
    answer = history(gpubench, code=1)
    assert answer["runs"] == 30 and found(answer) == [("step", 10, 5)]
    assert [entry["id"] for entry in answer["unconfirmed"]] == ["s/b[n=1]"]


def test_a_commit_that_is_measured_every_night_can_show_the_machines_step(gpubench):
    write_times(step(20, 10, 5), context_of=lambda night: {"commit": commit_of(0), "build": "d1"})
    [change] = history(gpubench, code=1)["changes"]
    assert (change["cause"], change["first_date"]) == ("machine", date_of(20))
    assert "bisect" not in change


def test_an_outside_projects_commits_count_and_not_gpubenchs(gpubench):
    def context_of(night):
        return {"commit": "f" * 40, "versions": {"project_commit": commit_of(night) + "-dirty"}}

    write_times(step(20, 10, 5), context_of=context_of)
    [change] = history(gpubench, code=1)["changes"]
    assert (change["first_commit"], change["cause"]) == (commit_of(20), "code")


def test_commit_dates_order_runs_that_were_measured_late(gpubench):
    def context_of(night):
        return {"commit_date": date_of(night).replace("Z", "+02:00"), "date": date_of(99 - night)}

    write_times(step(20, 10, 5), context_of=context_of)
    answer = history(gpubench, code=1)
    assert answer["ordered_by"] == "commit date" and found(answer) == [("step", 20, 5)]


def test_ancestry_outranks_every_date_and_completes_short_hashes(gpubench):
    git("init", "--quiet")
    hashes = [commit(f"{n}", GIT_COMMITTER_DATE=date_of(50 - n)) for n in range(10)]

    def context_of(night):
        return {"commit": hashes[night][:9], "commit_date": date_of(50 - night)}

    write_times(step(6, 4, 5), context_of=context_of)
    write("runs/lost.json", [case(0, 1000)], commit="b" * 40, date=date_of(0))
    assert history(gpubench)["changes"][0]["status"] == "better"
    answer = history(gpubench, "--repo .", code=1)
    assert answer["ordered_by"] == "ancestry"
    assert [change["first_commit"] for change in answer["changes"]] == [hashes[6]]
    assert "lacks 1 of the 11 commits" in answer["notes"][0]


def test_a_line_accepts_only_what_came_before_it_or_with_it(gpubench):
    git("init", "--quiet")
    accepted = Path("accepted.txt")
    accepted.write_text("")
    git("add", accepted.name)
    hashes = [commit(f"{n}") for n in range(6)]
    accepted.write_bytes(b"\xef\xbb\xbfs/b[n=0] +6%  # meant\r\n")
    hashes += [commit(f"{n}") for n in range(6, 16)]
    write_times(step(6, 6, 5) + [1100] * 4, context_of=lambda night: {"commit": hashes[night]})
    changes = history(gpubench, "--accepted accepted.txt", code=1)["changes"]
    assert {change["first_commit"]: change["status"] for change in changes} == {
        hashes[6]: "accepted",
        hashes[12]: "failing",
    }
    accepted.write_text(accepted.read_text() + changes[0]["accept"])
    history(gpubench, "--accepted accepted.txt")


def test_another_tools_programs_of_one_night_are_one_run(gpubench):
    for night in range(30):
        for program in "ab":
            us = 1300 if night >= 12 and program == "a" else 1000
            entry = {"name": program, "iterations": 9, "real_time": us, "time_unit": "us"}
            document = {"context": {"date": date_of(night)}, "benchmarks": [entry]}
            save(f"runs/{program}{night}.json", document)
    answer = history(gpubench, code=1)
    [change] = answer["changes"]
    assert (answer["runs"], change["first_file"]) == (30, "runs/a12.json")
    assert round(change["change_percent"]) == 30 and "bisect" not in change


def test_a_run_records_the_date_of_its_commit(gpubench):
    context = gpubench.json("run --benchmark softmax/forward --device host --dry-run")["context"]
    if "commit" not in context:
        pytest.skip("not built from a git checkout")
    here = str(Path(__file__).parent)
    if subprocess.run(["git", "-C", here, "cat-file", "-e", context["commit"]]).returncode != 0:
        pytest.skip("built from a commit that this checkout lacks")
    assert context["commit_date"] == git("-C", here, "log", "-1", "--format=%cI", context["commit"])
