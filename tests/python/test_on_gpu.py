"""What only a GPU shows: streams, timers, launches, and Triton. CuPy and JAX are optional."""

import subprocess
import sys
import time

import gpubench as gb
import pytest
from conftest import ROOT, by_benchmark, gpubench, run_script, write_script

pytestmark = pytest.mark.gpu
torch = pytest.importorskip("torch")


@pytest.fixture(scope="module")
def x():
    return torch.randn(1 << 24, device="cuda")


def double(x):
    return 2 * x


@pytest.fixture(scope="module")
def usual_us(x):
    return gb.time(double, x, reference=double).median_us


def test_a_result_has_its_launches_and_its_host_time(x):
    timing = gb.time(lambda x: x.sin().cos() + 1, x, reference=lambda x: x.double().sin().cos() + 1)
    assert timing.checked and timing.launches == 3 and timing.result["method"]["blocked"]
    assert 1 < timing.host_us < 1000
    assert torch.cuda.current_stream() == torch.cuda.default_stream()


@pytest.mark.parametrize("timer", ["kernel", "graph"])
def test_the_other_timers_agree(x, usual_us, timer):
    timing = gb.time(double, x, reference=double, timer=timer)
    assert timing.checked and timing.result["method"]["timer"] == timer
    assert timing.median_us == pytest.approx(usual_us, rel=0.3)


def test_the_kernel_timer_names_the_kernels_that_ran(x):
    [kernel] = gb.time(double, x, timer="kernel").result["kernels"]
    assert "elementwise" in kernel["name"]


def test_a_frameworks_kernel_has_facts_and_an_explanation(x):
    [kernel] = gb.time(double, x).result["kernels"]
    assert kernel["registers"] > 0 and kernel["spill_bytes"] == 0 and kernel["waves"] > 0
    timing = gb.time(double, x, reference=double, explain=True)
    if any("administrators" in text for text in timing.warnings):
        pytest.skip(timing.warnings[0])
    assert timing.result["counters"]["dram_read"]["value"] == pytest.approx(x.nbytes, rel=0.1)
    assert timing.checked and timing.result["kernels"][0]["explanation"] in repr(timing)


def on_side_stream(forks, joins):
    side = torch.cuda.Stream()

    def call(x):
        current = torch.cuda.current_stream()
        if forks:
            side.wait_stream(current)
        with torch.cuda.stream(side):
            y = 2 * x
        if joins:
            current.wait_stream(side)
        return y

    return call


@pytest.mark.parametrize("forks, joins", [(False, False), (True, False), (False, True)])
def test_work_on_another_stream_fails(x, forks, joins):
    with pytest.raises(gb.CaseFailed) as failure:
        gb.time(on_side_stream(forks, joins), x, reference=double)
    assert failure.value.reason_code == "stray_work"


def test_a_fork_and_join_gets_its_true_time(x, usual_us):
    timing = gb.time(on_side_stream(True, True), x, reference=double)
    assert timing.median_us == pytest.approx(usual_us, rel=0.3)


def test_work_on_the_host_is_reported(x):
    timing = gb.time(lambda x: (time.sleep(0.0005), 2 * x)[1], x, reference=double)
    assert timing.host_us > 500 and "host_time" in " ".join(timing.warnings)


def test_a_call_that_waits_is_timed_without_the_blocking_kernel(x):
    timing = gb.time(lambda x: x.max().item(), x, reference=lambda x: x.max(), iters=20)
    assert timing.checked and not timing.result["method"].get("blocked")


def test_more_bytes_than_the_memory_can_move_fail(x):
    with pytest.raises(gb.CaseFailed, match="declared bytes"):
        gb.time(double, x, read=100 * x.nbytes)


def test_tf32_does_not_pass_for_f32(monkeypatch):
    a, b = torch.randn(2, 1024, 1024, device="cuda")
    monkeypatch.setattr(torch.backends.cuda.matmul, "allow_tf32", True)
    with pytest.raises(gb.CaseFailed, match="look at the precision"):
        gb.time(torch.matmul, a, b, reference=lambda a, b: a.double() @ b.double())


def test_the_callers_tensors_stay_as_they_were(x):
    before = x.clone()
    assert gb.time(torch.relu_, x, reference=torch.relu).checked
    gb.time(lambda: x.add_(1))
    assert torch.equal(x, before)


def test_do_bench_is_near_tritons(x):
    testing = pytest.importorskip("triton.testing")
    theirs = testing.do_bench(lambda: 2 * x, return_mode="median")
    assert gb.do_bench(lambda: 2 * x, return_mode="median") == pytest.approx(theirs, rel=0.3)


def test_a_call_without_gpu_work_is_timed_on_the_host():
    assert gb.do_bench(lambda: time.sleep(0.001)) > 1
    on_host = torch.randn(1000)
    timing = gb.time(lambda: 2 * on_host, reference=2 * on_host)
    assert timing.checked and timing.result["backend"] == "host"


@pytest.mark.filterwarnings("error::DeprecationWarning:gpubench")
def test_cupy_is_timed_by_events():
    cupy = pytest.importorskip("cupy")
    x = cupy.random.rand(1 << 24, dtype="f4")
    timing = gb.time(double, x, reference=double)
    assert timing.checked and timing.launches == 1
    assert timing.median_us == pytest.approx(gb.time(double, x, timer="kernel").median_us, rel=0.3)


def test_pytorchs_profiler_and_the_timers_do_not_spoil_each_other():
    # In a process of its own, as the profiler may keep CUPTI from then on.
    write_script("""
        import torch

        x = torch.randn(1 << 24, device="cuda")

        def use_timers_and_profiler():
            gb.time(lambda x: x.max().item(), x, iters=2)  # detaches CUPTI, where it may
            with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as trace:
                x.neg()
                torch.cuda.synchronize()
            assert any("elementwise" in event.name for event in trace.events())

        use_timers_and_profiler()
        use_timers_and_profiler()
        usual_us = gb.time(torch.neg, x).median_us
        try:
            assert 0.7 < gb.time(torch.neg, x, timer="kernel").median_us / usual_us < 1.3
        except gb.CaseFailed as refusal:
            assert refusal.reason_code == "timer_refused" and "one tool at a time" in str(refusal)
    """)
    subprocess.run([sys.executable, "bench.py"], check=True)


def test_jax_is_timed_by_the_kernel_timer():
    pytest.importorskip("jax")
    write_script("""
        import jax

        @gb.benchmark(factor=[2, 3])
        def scale(c, factor):
            x = c.input(lambda: jax.random.normal(jax.random.key(c.seed), (1 << 24,)))
            c.expect(lambda x: 2 * np.asarray(x, "f8"))
            c.measure(jax.jit(lambda x: factor * x), x)
    """)
    right, wrong = run_script(device="gpu", code=1)["results"]
    assert right["checked"] and right["method"]["timer"] == "kernel"
    assert right["time_us"]["median"] > 10 and wrong["reason_code"] == "wrong_result"


def test_faults_of_triton_kernels_fail_their_cases_alone():
    pytest.importorskip("triton")
    write_script("""
        import torch, triton, triton.language as tl

        @triton.jit
        def kernel(x, y, n, offset, IS_MASKED: tl.constexpr):
            i = tl.program_id(0) * 1024 + tl.arange(0, 1024)
            tl.store(y + offset + i, 2 * tl.load(x + i, i < n), (i < n) | (not IS_MASKED))

        def benchmark(name, offset=0, is_masked=True):
            def double(x):
                y = torch.empty_like(x)
                kernel[(5,)](x, y, len(x), offset, is_masked)
                return y

            @gb.benchmark(name=name)
            def body(c):
                c.expect(lambda x: 2 * x)
                c.measure(double, c.input(lambda: torch.randn(5000, device=c.device)))

        benchmark("a_fault", offset=1 << 44)
        benchmark("b_right")
        benchmark("c_no_mask", is_masked=False)
    """)
    cases = by_benchmark(run_script(device="gpu", code=1))
    assert "illegal" in cases["a_fault"]["reason"] and cases["b_right"]["checked"]
    assert "writes past the end of the tensor of shape (5000,)" in cases["c_no_mask"]["reason"]


def test_an_array_on_the_host_is_refused():
    done = gpubench("run --device gpu --in-process", ROOT / "examples/python/arrays.py", code=1)
    assert "is on the device cpu, and the case runs on cuda:0" in done.stdout


@pytest.mark.parametrize("example", ["softmax", "compiled", "matmul"])
def test_an_example_is_checked(example):
    pytest.importorskip("triton")
    cases = run_script(script=ROOT / f"examples/python/{example}.py", device="gpu")["results"]
    assert all(case["checked"] and case["counters"]["launches"]["value"] >= 1 for case in cases)
