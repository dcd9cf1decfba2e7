"""The jacobi suite: each kernel is checked against the reference, from both starts."""

import pytest


def solved(gpubench, device, words):
    sets = " ".join(f"--set {word}" for word in words.split())
    cases = gpubench.json(f"run --suite jacobi --check-only {device} {sets}", code=None)["results"]
    assert {(case["checked"], case.get("reason")) for case in cases} == {(True, None)}
    return cases


def counters(cases, name):
    return [case["counters"][name]["value"] for case in cases]


def test_sizes_around_every_edge_of_a_strip_and_a_halo(gpubench, device):
    solved(gpubench, device, "nx=3,5,104,105,117,129,221,1030 ny=3,6,13,14,15,77 niter=1,41")


def test_the_band_of_subnormal_cells_keeps_its_bits(gpubench, device):
    solved(gpubench, device, "nx=700 ny=20 niter=333")


def test_it_stops_at_the_first_checked_iteration_that_meets_the_tolerance(gpubench, device):
    # The norm of iteration 100 is 0.0096345, and 101 iterations end within a pass of 12.
    words = "nx=37 ny=29 tolerance=0.00964"
    assert counters(solved(gpubench, device, words), "iterations") == [101] * 3
    assert counters(solved(gpubench, device, f"{words} nccheck=63"), "iterations") == [127] * 3


@pytest.mark.gpu
def test_the_known_norm_of_a_large_grid(gpubench):
    cases = solved(gpubench, "--device gpu", "nx=7168 ny=7168 niter=901")
    assert counters(cases, "norm") == pytest.approx([0.114949] * 3, rel=1e-5)


@pytest.mark.gpu
def test_more_than_2_to_the_31_cells(gpubench):
    solved(gpubench, "--device gpu", "nx=50001 ny=43000 niter=17")


def test_checking_no_iteration_is_refused(gpubench):
    assert "nccheck" in gpubench("run --suite jacobi --set nccheck=0", code=2).stderr
