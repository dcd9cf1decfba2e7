"""The jacobi suite: every kernel and transport is held against the reference."""

import json
import re
from pathlib import Path

import pytest

IN_ONE_PROCESS = (
    "single_threaded_copy,multi_threaded_copy,multi_threaded_copy_overlap,"
    "multi_threaded_p2p,multi_threaded_p2p_opt"
)
WITHOUT_GPU_LIBRARIES = f"{IN_ONE_PROCESS},mpi,mpi_overlap"
QUICK = "--iters 2 --eviction-bytes 1MiB"


def sets(words):
    return " ".join(f"--set {word}" for word in words.split())


def solved(gpubench, device, words):
    cases = gpubench.json(f"run --suite jacobi --check-only {device} {sets(words)}", code=None)
    assert {(case["checked"], case.get("reason")) for case in cases["results"]} == {(True, None)}
    return cases["results"]


def counters(cases, name):
    return [case["counters"][name]["value"] for case in cases]


def test_sizes_around_every_edge_of_a_strip_and_a_halo(gpubench, device):
    solved(gpubench, device, "nx=3,5,129,232,233,245,249,1030 ny=3,9,10,25,26,27,77 niter=1,41")
    solved(gpubench, device, "nx=6344,6345,6357 ny=27 niter=17")  # wide strips


def test_the_band_of_subnormal_cells_keeps_its_bits(gpubench, device):
    solved(gpubench, device, "nx=700 ny=30 niter=333")


def test_it_stops_at_the_first_checked_iteration_that_meets_the_tolerance(gpubench, device):
    # The norm of iteration 100 is 0.0096345, and 101 iterations end within a pass of 12.
    words = "nx=37 ny=29 tolerance=0.00964"
    assert counters(solved(gpubench, device, words), "iterations") == [101] * 3
    assert counters(solved(gpubench, device, f"{words} nccheck=63"), "iterations") == [127] * 3


def uneven_rows(ranks):
    """The fewest rows, then an uneven split for each depth of halo, then a tall interior."""
    return ",".join(str(2 + rows * ranks + ranks // 2) for rows in (2, 8, 24, 53))


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_every_transport_gives_the_same_bits(gpubench, device, ranks):
    flags = "p2p=on,off pinned=on,off"
    grid = f"nx=131 ny={uneven_rows(ranks)} niter=29"
    cases = solved(
        gpubench, device, f"variant={WITHOUT_GPU_LIBRARIES} {flags} ranks={ranks} {grid}"
    )
    assert len(cases) == 9 * 4 * 3
    assert all(("no scaling result" in str(case.get("notes"))) == (ranks > 1) for case in cases)


def test_every_transport_stops_within_a_deep_pass(gpubench, device):
    words = f"variant={WITHOUT_GPU_LIBRARIES} ranks=3 nx=37 ny=77 tolerance=0.105,0.12 nccheck=1,7"
    stops = counters(solved(gpubench, device, words), "iterations")
    assert len(set(stops)) > 1 and all(stop % 12 != 0 and stop < 100 for stop in stops)


@pytest.mark.gpu
@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_nccl_and_nvshmem_give_the_same_bits(gpubench, ranks):
    words = (
        f"variant=nccl,nccl_overlap,nccl_graphs,nvshmem norm_overlap=off,on block_comm=off,on "
        f"neighborhood_sync=off,on ranks={ranks} nx=131 ny={25 * ranks + 3} niter=17 "
        "tolerance=1e-8,3"
    )
    results = gpubench.json(f"run --suite jacobi --check-only {sets(words)}", code=None)
    shares = ranks > len(results["context"]["devices"])
    for case in results["results"]:
        if case.get("reason_code") == "missing_library":
            pytest.skip(case["reason"])
        if shares and case["params"].get("neighborhood_sync") == "on":
            assert case["status"] == "skipped" and "share" in case["reason"]
        else:
            assert (case["checked"], case.get("reason")) == (True, None), case["id"]


@pytest.mark.gpu
def test_the_known_norm_of_a_large_grid(gpubench):
    cases = solved(gpubench, "--device gpu", "nx=7168 ny=7168 niter=901")
    assert counters(cases, "norm") == pytest.approx([0.114949] * 3, rel=1e-5)


@pytest.mark.gpu
def test_more_than_2_to_the_31_cells(gpubench):
    words = "variant=single_gpu,multi_threaded_copy_overlap ranks=1,3 nx=50001 ny=43000 niter=17"
    solved(gpubench, "--device gpu", words)


def test_the_ranks_sweep_has_speed_ups_and_the_peers_lines(gpubench):
    words = f"--sweep ranks --device host {sets('kernel=blocked niter=13')} {QUICK}"
    done = gpubench(f"run --suite jacobi {words} --peer-csv peer.csv --json out.json")
    assert re.search(r"median +best .* efficiency % .* speedup", done.stdout)
    cases = json.loads(Path("out.json").read_text())["results"]
    timed = [case for case in cases if case["status"] == "ok"]
    assert {case["params"]["variant"] for case in timed} == set(WITHOUT_GPU_LIBRARIES.split(","))
    for case, line in zip(timed, Path("peer.csv").read_text().splitlines(), strict=True):
        params = case["params"]
        *labels, runtime, serial = line.split(", ")
        p2p = int(params.get("p2p") != "off")
        assert labels == f"{params['variant']} 256 256 13 1 {params['ranks']} {p2p}".split()
        assert float(runtime) == pytest.approx(case["time_us"]["min"] / 1e6, abs=1e-6)
        [speedup], [efficiency] = counters([case], "speedup"), counters([case], "efficiency")
        assert speedup == pytest.approx(float(serial) / float(runtime), rel=0.02)
        assert efficiency == pytest.approx(100 * speedup / params["ranks"])


def test_the_peers_line_for_one_gpu(gpubench):
    words = f"--device host {sets('kernel=plain nx=37 ny=29 niter=5')} {QUICK} --peer-csv -"
    line = gpubench(f"run --suite jacobi {words}").stdout
    assert re.fullmatch(r"single_gpu, 37, 29, 5, 1, \d\.\d{6}\n", line)


def test_under_mpirun_the_ranks_sweep_reaches_all_processes(gpubench, under_mpirun):
    words = f"--sweep ranks --device host {sets('variant=mpi_overlap kernel=blocked niter=13')}"
    results = json.loads(under_mpirun(gpubench, 5, f"run {words} {QUICK} --json -").stdout)
    assert {case["status"] for case in results["results"]} == {"ok"}
    assert results["results"][-1]["params"]["ranks"] == 5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nccheck=0", "nccheck"),
        ("variant=mpi ranks=4 ny=9", "ny must be at least 10"),
        ("variant=multi_threaded_p2p ranks=65", "at most 64"),
    ],
)
def test_what_cannot_be_solved_is_refused(gpubench, words, message):
    assert message in gpubench(f"run --suite jacobi --device host {sets(words)}", code=2).stderr
