"""Cases in MPI processes, which gpubench launches or finds itself among."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from processes import UNDER_MPI, processes_with, wait_until

AMONG = "run --benchmark among_ranks --iters 3 --warmup 0 --eviction-bytes 1MiB"
HOST = f"{AMONG} --device host"
DATAGEN = (
    "storage datagen -w cosmoflow -g h100 -c scaled --hosts localhost,localhost "
    "-p dataset.data_folder=data -p dataset.num_files_train=4 -p dataset.record_length=1000"
)

# What MPICH 5's mpiexec gives the first of two processes.
UNDER_HYDRA = {"PMI_RANK": "0", "PMI_SIZE": "2", "MPI_LOCALRANKID": "0", "MPI_LOCALNRANKS": "2"}


def outcomes(results):
    return {case["params"]["how"]: case for case in results["results"]}


@pytest.mark.each_mpi
def test_the_slowest_ranks_time_counts(fixtures, mpi_version):
    results = fixtures.json(f"{HOST} --set ranks=1,3 --set pause_ms=20")
    assert results["context"]["versions"]["Open MPI"] == mpi_version
    cases = results["results"]
    assert [case["counters"]["summed"]["value"] for case in cases] == [1, 3]
    assert [case["processes"] for case in cases] == [1, 3]
    assert cases[0]["time_us"]["min"] >= 20_000
    assert cases[1]["time_us"]["min"] >= 60_000


def test_one_ranks_failure_is_one_message_and_the_run_goes_on(fixtures, device, tmp_path):
    hows = "wrong,throw,huge,abort,desert,well"
    done = fixtures(
        f"{AMONG} {device} --set how={hows} --json -", code=1, env={"MARK": str(tmp_path)}
    )
    cases = outcomes(json.loads(done.stdout))
    for how, status, words in [
        ("wrong", "failed", "rank 2: 1 of 1000 elements are wrong"),
        ("throw", "failed", "rank 2: thrown on purpose"),
        ("huge", "skipped", "rank 2: out of memory"),
        ("abort", "failed", "launcher exited with code 134"),
        ("desert", "failed", "rank 2: left in an exchange"),
    ]:
        assert cases[how]["status"] == status and words in cases[how]["reason"], cases[how]
    assert cases["well"]["status"] == "ok"
    assert "mpirun" not in done.stderr and "Signal" not in done.stderr
    assert not processes_with(f"MARK={tmp_path}")


def test_a_rank_that_hangs_is_ended(fixtures, tmp_path):
    results = fixtures.json(
        f"{HOST} --set how=hang,well --case-timeout 3", code=1, env={"MARK": str(tmp_path)}
    )
    assert [case.get("reason_code") for case in results["results"]] == ["timeout", None]
    assert not processes_with(f"MARK={tmp_path}")


@pytest.mark.each_mpi
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_rank_outlives_the_run(fixtures, tmp_path, ending):
    mark = f"MARK={tmp_path}"
    with subprocess.Popen(
        fixtures.command(f"{HOST} --set how=hang"), env={**os.environ, "MARK": str(tmp_path)}
    ) as run:
        wait_until(lambda: len(processes_with(mark)) >= 6)
        run.send_signal(ending)
    assert run.returncode == (130 if ending == signal.SIGINT else -ending)
    wait_until(lambda: not processes_with(mark))


def test_a_launcher_that_ignores_sigterm_does_not_outlive_a_killed_run(fixtures, tmp_path):
    Path("stuck").write_text("#!/bin/sh\ntrap '' TERM\n: >started\nexec sleep 50\n")
    Path("stuck").chmod(0o755)
    with subprocess.Popen(
        fixtures.command(f"{HOST} --launcher ./stuck"), env={**os.environ, "MARK": str(tmp_path)}
    ) as run:
        wait_until(Path("started").exists)
        run.kill()
    wait_until(lambda: not processes_with(f"MARK={tmp_path}"))


def test_the_launcher_and_its_arguments_can_be_set(fixtures, mpirun):
    Path("my launcher").write_text(f'#!/bin/sh\necho "$@" >words\nshift\nexec {mpirun} "$@"\n')
    Path("my launcher").chmod(0o755)
    fixtures(f"{HOST} --launcher", '"./my launcher" --mine')
    assert Path("words").read_text().startswith("--mine -n 3 /")


def test_without_its_launcher_a_case_is_skipped(fixtures):
    assert "launcher was not found" in fixtures(f"{HOST} --launcher ./none", code=3).stdout


def test_in_process_runs_one_rank_and_skips_more(fixtures):
    cases = fixtures.json(f"{HOST} --set ranks=1,2 --in-process", env=UNDER_MPI)["results"]
    assert [case.get("reason_code") for case in cases] == [None, "too_few_processes"]


@pytest.mark.each_mpi
def test_under_mpirun_only_rank_0_writes(fixtures, under_mpirun):
    words = f"{HOST} --set ranks=2,3,4 --set how=throw,huge,well --json out.json"
    done = under_mpirun(fixtures, 3, words, code=1)
    assert done.stdout.count("2 passed, 2 failed, 5 skipped") == 1
    cases = json.loads(Path("out.json").read_text())["results"]
    assert [case["counters"]["summed"]["value"] for case in cases if "counters" in case] == [2, 3]
    assert sorted(os.listdir()) == ["out.json"]


@pytest.mark.each_mpi
def test_under_mpirun_messages_take_nothing_from_standard_output(fixtures, under_mpirun):
    """The label is longer than mpirun reads at once, and the table follows on standard error."""
    label = "x" * 100_000
    done = under_mpirun(fixtures, 2, f"{HOST} --set ranks=2 --label long={label} --json -")
    assert json.loads(done.stdout)["context"]["labels"]["long"] == label


@pytest.mark.each_mpi
def test_messages_take_nothing_from_a_ranks_reply(fixtures, tmp_path):
    """This mpirun has each rank's replies interrupted by a message."""
    Path("rank").write_text(
        '#!/bin/bash\n"$@" | while IFS= read -r line; do\n'
        'printf %s "${line::5}"; sleep 0.02; echo message >&2; sleep 0.02; echo "${line:5}"\ndone\n'
    )
    Path("mpirun").write_text(
        '#!/bin/bash\n[[ $1 == --version ]] || set -- "${@:1:$#-3}" ./rank "${@: -3}"\n'
        f'exec {shutil.which("mpirun")} "$@"\n'
    )
    for script in ("rank", "mpirun"):
        Path(script).chmod(0o755)
    found = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = fixtures(f"{HOST} --set ranks=1 --case-timeout 10", env=found)
    assert "1 passed" in done.stdout and "message" in done.stderr


def test_under_mpirun_a_call_gets_only_its_own_inputs(fixtures, under_mpirun):
    """This body crashes on any others, and no fresh process could take over."""
    words = HOST.replace("among_ranks", "on_one_rank --set how=needs_its_own_input")
    assert "1 passed" in under_mpirun(fixtures, 2, words).stdout


def test_under_mpirun_a_mistake_is_reported_once(fixtures, under_mpirun):
    done = under_mpirun(fixtures, 3, f"{HOST} --set colour=red", code=2)
    assert done.stderr.count("colour") == 1


def test_under_mpirun_a_deserted_exchange_ends_the_run_and_keeps_its_results(
    fixtures, under_mpirun
):
    done = under_mpirun(fixtures, 3, f"{HOST} --set how=well,desert --json out.json", code=3)
    assert "rank 2: left in an exchange" in done.stderr
    assert outcomes(json.loads(Path("out.json").read_text()))["well"]["status"] == "ok"


@pytest.mark.each_mpi
def test_under_mpirun_different_commands_are_refused_or_run_alone(fixtures, under_mpirun):
    def both(flag, code):
        first, second = (f"{HOST} --set ranks={n} --json {n}.json {flag}" for n in (1, 2))
        return under_mpirun(fixtures, 1, f"{first} : -n 1 {fixtures.path} {second}", code=code)

    assert both("", code=2).stderr.count("add --alone") == 1
    assert not os.listdir()
    both("--alone", code=0)
    for ranks in (1, 2):
        [case] = json.loads(Path(f"{ranks}.json").read_text())["results"]
        assert case["counters"]["summed"]["value"] == ranks


def test_an_mpirun_of_one_process_does_not_count(fixtures, under_mpirun):
    assert "1 passed" in under_mpirun(fixtures, 1, HOST).stdout


def test_the_users_way_of_starting_processes_outlives_an_outer_launcher(fixtures):
    Path("launcher").write_text("#!/bin/sh\nenv >variables\n")
    Path("launcher").chmod(0o755)
    outer = {"OMPI_COMM_WORLD_SIZE": "1", "OMPI_MCA_ess": "pmi", "OMPI_MCA_plm": "isolated"}
    fixtures(f"{HOST} --launcher ./launcher", env=UNDER_MPI | outer, code=1)
    variables = Path("variables").read_text().splitlines()
    assert "OMPI_MCA_plm=isolated" in variables and "OMPI_MCA_ess=pmi" not in variables


@pytest.mark.each_mpi
def test_a_suites_command_is_launched_on_its_hosts(gpubench):
    done = gpubench(DATAGEN, env=UNDER_MPI)
    assert len(list(Path("data").rglob("*.tfrecord"))) == 4
    assert "-----" not in done.stderr


@pytest.mark.parametrize(
    "variables",
    [
        UNDER_HYDRA,
        UNDER_HYDRA | {"MPI_LOCALNRANKS": "1", "SLURM_STEP_NUM_TASKS": "2"},
        {"MPI_LOCALNRANKS": "2"},
    ],
    ids=["plain", "one_on_each_node_of_slurm", "with_pmi_port"],
)
def test_under_mpichs_launcher_nothing_runs_or_is_written(gpubench, fixtures, variables):
    assert "MPICH" in fixtures(f"{HOST} --json out.json", code=3, env=variables).stderr
    assert "MPICH" in gpubench(DATAGEN, code=3, env=variables).stderr
    assert not os.listdir()


def test_srun_is_not_taken_for_mpich(fixtures):
    variables = UNDER_MPI | {"PMI_SIZE": "2", "SLURM_STEP_NUM_TASKS": "2"}
    assert "give srun --mpi=pmix" in fixtures(HOST, code=3, env=variables).stderr


@pytest.mark.parametrize(
    ("flag", "variables"),
    [("--alone", UNDER_HYDRA), ("", UNDER_HYDRA | {"PMI_SIZE": "1", "MPI_LOCALNRANKS": "1"})],
)
def test_under_mpichs_launcher_a_process_may_work_alone(fixtures, flag, variables):
    words = f"{HOST} --set ranks=1 --in-process {flag}"
    assert "1 passed" in fixtures(words, env=UNDER_MPI | variables).stdout


def test_mpichs_launcher_is_never_used(gpubench, fixtures, tmp_path):
    Path("mpirun").write_text('#!/bin/sh\necho "$@" >>asked\necho "HYDRA build details:"\n')
    Path("mpirun").chmod(0o755)
    found = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    assert "MPICH" in fixtures(HOST, code=3, env=found).stdout
    assert "MPICH" in fixtures(f"{HOST} --launcher ./mpirun", code=3).stdout
    assert "MPICH" in gpubench(DATAGEN, code=3, env=found).stderr
    assert set(Path("asked").read_text().split()) == {"--version"}
