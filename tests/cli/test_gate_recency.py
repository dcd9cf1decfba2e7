"""Which runs of a folder count: a baseline's history, NEW's reruns, and several GPU models."""

import os
import random
from pathlib import Path

import pytest
from result_samples import case, compared, failed, load, save, verdicts, write

BUILD = {"commit": "a" * 40, "build": "1" * 16}
OTHER_BUILD = {"commit": "b" * 40, "build": "2" * 16}


def history(medians, named=True):
    for day, median in enumerate(medians, 1):
        build = {"commit": f"{day:040}"} if named else {}
        write(
            f"base/{day}.json", [case(median=median)], date=f"2026-05-{day:02}T10:00:00Z", **build
        )


@pytest.mark.parametrize(
    ("base", "new", "code"),
    [
        ([90, 91, 89, 60, 61, 59, 30, 30.3, 29.7], 60, 1),
        ([120, 120, 120, 110, 110, 110, 100, 100, 100], 108, 1),
        ([50, 51, 49, 150, 151, 50, 51, 49], 150, 1),
        ([100, 100, 100, 114, 114, 100, 100, 100], 113, 1),
        ([300, 265, 230, 200, 175, 155, 135, 118, 104], 260, 1),
        ([300, 300, 50, 51, 49, 300], 290, 1),
        ([50, 51, 49, 50, 200], 200, 1),
        ([50, 51, 49, 50, 200, 201], 200, 0),
        ([50, 50.5, 49.5, 50, 44], 50, 0),
        ([50, 50.5, 49.5, 50, 44, 44.1], 50, 1),
        ([50, 50.5, 49.5, 50, 25], 50, 1),
        ([50, 52, 48, 200, 50, 50.1], 51.9, 0),
    ],
)
def test_a_history_counts_from_its_last_step_and_a_stall_is_none(gpubench, base, new, code):
    history(base)
    write("new.json", [case(median=new)])
    gpubench("compare base new.json", code=code)


def test_a_lone_slow_run_of_base_is_named(gpubench):
    history([50, 51, 49, 200])
    write("new.json", [case(median=200)])
    assert "counts as a stall" in gpubench("compare base new.json", code=1).stdout


@pytest.mark.parametrize(("earlier", "code"), [(300, 1), (140, 0)])
def test_files_that_name_no_build_need_a_larger_step(gpubench, earlier, code):
    history([earlier, earlier + 1, 100, 101, 99], named=False)
    write("new.json", [case(median=earlier)])
    gpubench("compare base new.json", code=code)


@pytest.mark.bulk
def test_noise_in_a_history_is_rarely_taken_for_a_step(gpubench):
    chance = random.Random(3)

    def cases():
        return [case(n, 100 * chance.lognormvariate(0, 0.075)) for n in range(2000)]

    write("new.json", cases())
    for day in range(1, 13):
        write(f"base/{day}.json", cases(), date=f"2026-05-{day:02}T10:00:00Z", commit=f"{day:040}")
        if day in (5, 12):
            assert compared(gpubench, "base new.json", code=None)["counts"]["slower"] <= 40


@pytest.mark.parametrize(
    ("medians", "build", "last_at", "code"),
    [
        ([100, 100, 300], {}, "08:09", 1),
        ([100, 300], {}, "08:09", 1),
        ([100, 100, 300], BUILD, "15:00", 1),
        ([100, 100, 300], BUILD, "08:09", 0),
        ([100, 100, 115], {}, "08:09", 0),
        ([100, 300, 100], {}, "08:09", 0),
    ],
)
def test_the_newest_run_fails_if_far_slower_unless_it_is_a_repeat(
    gpubench, medians, build, last_at, code
):
    write("base.json", [case()])
    times = [*(f"08:0{index}" for index in range(len(medians) - 1)), last_at]
    for name, median, time in zip("zyx", medians, times, strict=False):
        write(f"new/{name}.json", [case(median=median)], date=f"2026-05-01T{time}:00Z", **build)
    assert ("newest run" in gpubench("compare base.json new", code=code).stdout) == (code == 1)


@pytest.mark.parametrize(("written_s", "code"), [(60, 1), (-60, 0)])
def test_a_run_without_a_date_has_that_of_its_file(gpubench, written_s, code):
    write("base.json", [case()])
    for name, median, offset_s in (("a", 300, written_s), ("b", 100, 0), ("c", 100, 1)):
        os.utime(write(f"new/{name}.json", [case(median=median)]), (1.7e9 + offset_s,) * 2)
    gpubench("compare base.json new", code=code)


def with_rerun(second, build):
    write("base.json", [case(1), case(2)])
    write("new/all.json", [case(1, 300), second], date="2026-05-01T10:00:00Z", **BUILD)
    write("new/one.json", [case(1)], date="2026-05-04T10:00:00Z", **build)


@pytest.mark.parametrize("build", [BUILD, OTHER_BUILD])
@pytest.mark.parametrize("flags", ["", "--subset"])
@pytest.mark.parametrize(("second", "verdict"), [(failed(2), "failed"), (case(2, 150), "slower")])
def test_a_rerun_supersedes_only_its_own_cases(gpubench, build, flags, second, verdict):
    with_rerun(second, build)
    result = compared(gpubench, f"base.json new {flags}", code=1)
    assert [entry["verdict"] for entry in result["cases"]] == [verdict, "same"]


@pytest.mark.parametrize(("build", "verdict"), [(BUILD, "same"), (OTHER_BUILD, "missing")])
def test_an_older_build_does_not_pass_a_case_for_the_newest(gpubench, build, verdict):
    with_rerun(case(2, 101), build)
    assert verdicts(compared(gpubench, "base.json new", code=None))["s/b[n=2]"] == verdict
    gpubench("baseline update base.json new")
    medians = [entry["time_us"]["median"] for entry in load("base.json")["results"]]
    assert medians == [100, 101 if build == BUILD else 100]


@pytest.mark.parametrize(
    "instead", [{"backend": "host", "name": "cpu"}, {"backend": "cuda", "name": "L4"}]
)
def test_a_gpu_that_has_gone_fails_among_several_models(gpubench, instead):
    for side in ("base", "new"):
        write(f"{side}/h100.json", [case()])
    write("base/a100.json", [case()], device="A100")
    gpubench("compare base new")
    write("new/a100.json", [case()], devices=[instead])
    [problem] = compared(gpubench, "base new", code=1)["problems"]
    assert "no run on A100" in problem and "new/a100.json" in problem
    Path("base/a100.json").unlink()
    gpubench("compare base new")


def test_a_pipe_in_a_folder_is_named_and_not_waited_for(gpubench):
    save("new/r.json", load(write("base.json", [case()])))
    os.mkfifo("new/pipe.json")
    Path("new/link.json").symlink_to("pipe.json")
    told = gpubench("compare base.json new").stderr
    assert "new/pipe.json" in told and "new/link.json" in told
