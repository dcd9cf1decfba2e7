"""time(), do_bench() and load(), which work in the caller's process."""

import csv
import functools
import itertools
import subprocess
import sys
import time
import types
import weakref

import gpubench as gb
import numpy as np
import pytest
from conftest import QUICK, ROOT, gpubench

quickly = functools.partial(gb.time, iters=8, cache="hot")
GLOBAL = np.zeros(3)


@pytest.fixture
def x():
    return np.random.default_rng(0).standard_normal(1000, "f4")


def double(x):
    return 2 * x


def test_importing_loads_no_framework():
    code = (
        "import sys, gpubench; print({'numpy', 'torch', 'cupy', 'jax', 'triton'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_it_times_the_call_and_not_the_reference(x):
    def after(seconds):
        return lambda x: (time.sleep(seconds), 2 * x)[1]

    timing = quickly(after(0.002), x, reference=after(0.2))
    assert timing.checked and 2000 < timing.median_us < 100_000
    assert len(timing.samples_us) == 8 and timing.host_us > 2000 and timing.launches is None
    assert timing.versions["numpy"] == np.__version__


def test_it_prints_in_a_terminal_and_in_a_notebook(x):
    timing = quickly(lambda x: 2 * x, x, reference=double, read=x.nbytes)
    for text in (repr(timing), timing._repr_html_()):
        assert all(word in text for word in ("median", "µs", "GB/s", "worst error 0"))
    assert "<lambda>" in repr(timing) and "&lt;lambda&gt;" in timing._repr_html_()
    assert "no: give reference=" in repr(quickly(double, x))


def test_explain_holds_for_one_call_and_shows_each_sentence(x):
    timing = quickly(double, x, explain=True)
    assert timing.median_us > 0 and "no hardware counters" in repr(timing)
    assert "counters" not in repr(quickly(double, x))
    timing.result["kernels"] = [{"name": "void at::add<4>(int)", "explanation": "It spills."}]
    assert "add: It spills." in repr(timing)


def test_a_wrong_result_gets_no_time(x):
    with pytest.raises(gb.CaseFailed, match="1000 of 1000 elements are wrong") as failure:
        quickly(lambda x: 3 * x, x, reference=double)
    assert failure.value.reason_code == "wrong_result"
    assert quickly(lambda x: 3 * x, x, reference=double, rtol=0.6, atol=0).checked


def test_the_default_tolerance_is_relative_to_each_element_and_to_their_rms():
    right = np.array([0, 3, 4, 0] * 10, "f4")  # the root of their mean square is 2.5

    def off_by(errors):
        return quickly(lambda: right + np.array(errors * 10, "f4"), reference=right)

    assert off_by([2.4e-4, 5.4e-4, -6.4e-4, 0]).checked
    for errors in ([2.6e-4, 0, 0, 0], [0, 5.6e-4, 0, 0]):
        with pytest.raises(gb.CaseFailed):
            off_by(errors)


@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
@pytest.mark.parametrize(
    "where, huge",
    [
        ([7], 1e6),
        (slice(0, 50), np.geomspace(1e3, 1e9, 50) * np.tile([1, -1], 25)),
        (slice(0, None, 2), -1e3),
        (slice(20, None), 1e4),
        (slice(100, None), np.tile([-1e4, -2e4, -1e9], 300)),
    ],
    ids=["outlier", "outliers", "mask", "mask_on_nearly_all", "masks"],
)
def test_outliers_and_masks_do_not_widen_the_tolerance(x, where, huge, unit):
    right = unit * np.sign(x, dtype="f8")
    right[where] = huge * unit
    ordinary = abs(right) == unit
    options = {"reference": right, "rtol": 0.01}  # with an RMS of 1, that allows 0.02
    assert quickly(lambda: right + 0.019 * unit * ordinary, **options).checked
    with pytest.raises(gb.CaseFailed, match=f"{ordinary.sum()} of 1000 elements are wrong"):
        quickly(lambda: right + 0.021 * unit * ordinary, **options)


@pytest.mark.parametrize(
    "make",
    [lambda x: -1e5 * abs(x), np.exp, lambda x: x * (x > 2), lambda x: x * np.tile([1, 100], 500)],
    ids=["large", "softmax", "sparse", "two_scales"],
)
def test_ordinary_data_keeps_its_whole_rms(x, make):
    right = make(x.astype("f8"))
    allowed = 0.01 * (abs(right) + np.sqrt(np.mean(right**2)))
    assert quickly(lambda: right + 0.999 * allowed, reference=right, rtol=0.01).checked
    with pytest.raises(gb.CaseFailed, match="1000 of 1000"):
        quickly(lambda: right + 1.001 * allowed, reference=right, rtol=0.01)


@pytest.mark.parametrize("options", [{}, {"atol": 0.0101}])
@pytest.mark.parametrize("masked", [0, 1, 900])
def test_a_wrong_factor_fails_though_each_element_passes(masked, options):
    right = np.resize([1.0, -1.0], 20000)
    right[:masked] = -1e4
    exact = right.astype("f2")

    def scaled(factor):
        return lambda: np.where(abs(right) == 1, factor * right, right).astype("f2")

    assert quickly(scaled(1.014), reference=exact, **options).checked
    if options:  # an absolute tolerance also allows as much of a factor
        assert quickly(scaled(1.019), reference=exact, **options).checked
    else:
        with pytest.raises(gb.CaseFailed, match=r"is 1\.018\d times its reference throughout"):
            quickly(scaled(1.019), reference=exact)
        assert quickly(scaled(1.019), reference=exact, rtol=0.01).checked


@pytest.mark.parametrize("rtol", [None, 1e-3])
def test_values_too_small_for_the_type_may_be_zero(x, rtol):
    right = np.exp(20 * (x.astype("f8") - x.max()))  # most are far below f16's smallest
    assert quickly(lambda: right.astype("f2"), reference=right, rtol=rtol, dtype="float16").checked


def test_large_integers_must_be_exact():
    keys = np.arange(100) + (1 << 60)
    assert quickly(np.sort, keys[::-1], reference=keys).checked
    with pytest.raises(gb.CaseFailed):
        quickly(lambda keys: keys + 1, keys, reference=keys)


def test_dtype_allows_a_narrower_result(x):
    def halve(x):
        return x.astype("f2")

    with pytest.raises(gb.CaseFailed, match="has the type float16"):
        quickly(halve, x, reference=x)
    assert quickly(halve, x, reference=x, dtype=np.float16).checked


@pytest.mark.parametrize(
    "call, reference",
    [
        (lambda x: x.sort(), np.sort),
        (lambda x: x.__imul__(2), double),
        (lambda x: np.maximum(x, 0, out=x), lambda x: np.maximum(x, 0, out=x)),
    ],
)
def test_a_call_in_place_gets_the_same_values_each_time_and_leaves_the_callers(x, call, reference):
    before = x.copy()
    assert quickly(call, x, reference=reference).checked
    assert np.array_equal(x, before)


def test_tensors_that_the_function_names_are_put_back_even_after_an_error(x):
    before, calls = x.copy(), itertools.count()

    def spoil():
        x[:] += 1
        assert next(calls) < 5

    with pytest.raises(AssertionError):
        quickly(spoil)
    quickly(x.fill, 7)
    quickly(functools.partial(np.negative, x, out=x))
    assert np.array_equal(x, before)


def test_a_file_that_the_function_changes_through_a_memmap_is_put_back():
    np.save("mine.npy", [3.0, 1.0, 2.0])
    mapped = np.load("mine.npy", mmap_mode="r+")
    quickly(lambda: mapped.sort())
    assert list(np.load("mine.npy")) == [3, 1, 2]


def test_a_subclass_of_torchs_tensor_is_put_back():
    torch = pytest.importorskip("torch")

    class Mine(torch.Tensor):
        pass

    mine = torch.zeros(8).as_subclass(Mine)

    def spoil():
        mine.add_(1)

    quickly(spoil)
    assert not mine.any()


def test_tensors_behind_helpers_and_objects_are_put_back(x):
    class Model:
        def __init__(self):
            self.layers = [types.SimpleNamespace(weight=x)]

        def step(self):
            self.layers[0].weight += 1

    def helper():
        return list(np.add(GLOBAL, 1, out=GLOBAL) for _ in range(1))

    before, model = x.copy(), Model()
    quickly(model.step)
    quickly(Model.step, model)
    quickly(lambda: (model.step(), helper()))
    assert np.array_equal(x, before) and not GLOBAL.any()


def test_a_right_result_left_in_a_kept_tensor_does_not_pass_for_the_calls(x):
    kept = 2 * x

    def double_up_to(end):
        kept[:end] = 2 * x[:end]
        return kept

    assert quickly(double_up_to, 1000, reference=2 * x).checked
    with pytest.raises(gb.CaseFailed, match="index 990.*has not written it"):
        quickly(double_up_to, 990, reference=2 * x)
    assert np.array_equal(kept, 2 * x)


@pytest.mark.parametrize("turns", [1, 3])
def test_results_that_a_library_keeps_are_put_back_after_their_poison(x, turns):
    kept, calls = functools.cache(lambda turn: 2 * x), itertools.count()
    with pytest.raises(gb.CaseFailed, match="has not written it"):
        quickly(lambda: kept(next(calls) % turns), reference=2 * x)
    assert all(np.array_equal(kept(turn), 2 * x) for turn in range(turns))


@pytest.mark.parametrize("reference", [double, lambda x, out: 2 * x])
def test_a_right_result_left_in_an_output_does_not_pass_for_the_calls(x, reference):
    def double_into(end, x, out):
        out[:end] = 2 * x[:end]

    assert quickly(functools.partial(double_into, 1000), x, 2 * x, reference=reference).checked
    with pytest.raises(gb.CaseFailed, match="index 990.*has not written it"):
        quickly(functools.partial(double_into, 990), x, 2 * x, reference=reference)


def test_a_sum_may_start_from_the_callers_zeros(x):
    def add_into(x, total):
        total += x

    assert quickly(add_into, x, np.zeros_like(x), reference=lambda x: x).checked


def test_copies_keep_strides_alignment_and_identity(x):
    seen = set()
    view = x[1:901].reshape(30, 30)[::-2, 1::3]

    def look(a, nested):
        seen.add((a.strides, a.ctypes.data % 16, a is nested["b"][0], a is view))
        return a + 0

    assert quickly(look, view, {"b": [view]}, reference=view).checked
    assert seen == {(view.strides, view.ctypes.data % 16, True, False)}


def test_no_copy_and_no_result_outlives_it(x):
    seen = []

    def watch(x):
        y = 2 * x
        seen.extend([weakref.ref(x), weakref.ref(y)])
        return y

    quickly(watch, x, reference=watch)
    assert seen and not any(tensor() is not None for tensor in seen)


def test_a_call_that_needs_its_own_values_is_warned_of():
    timing = quickly(np.linalg.inv, np.eye(40), reference=np.eye(40))
    assert timing.checked and "not tested for a cached result" in timing.warnings[0]


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError, SystemExit])
@pytest.mark.parametrize("number", [0, 3, 9])
def test_an_exception_reaches_the_caller_and_the_next_call_works(x, error, number):
    calls = itertools.count()

    def fail(x):
        if next(calls) >= number:
            raise error
        return 2 * x

    with pytest.raises(error):
        quickly(fail, x, reference=double)
    assert quickly(double, x, reference=double).checked


@pytest.mark.parametrize(
    "options, message",
    [
        ({"cache": "warm"}, "use cold or hot"),
        ({"timer": "wall"}, "use one of events, kernel, graph"),
        ({"power": "full"}, "use one of burst, sustained"),
        ({"device": "tpu"}, "the device is 'tpu'"),
        ({"device": "cuda:1"}, "one device, and not on cpu and cuda:1"),
        ({"iters": 0}, "must be positive"),
        ({"rtol": 0.1}, "need a reference"),
        ({"reference": double, "rtol": float("nan")}, "must be finite"),
        ({"flop_type": "int4"}, "use one of fp8"),
    ],
)
def test_a_wrong_option_is_named(x, options, message):
    with pytest.raises(ValueError, match=message):
        quickly(double, x, **options)


def test_a_result_in_place_of_the_function_is_refused(x):
    with pytest.raises(TypeError, match=r"as in time\(f, x\)"):
        gb.time(double(x))


def test_jax_on_the_host_is_waited_for_and_checked():
    jax = pytest.importorskip("jax")
    with jax.default_device(jax.devices("cpu")[0]):
        a = jax.random.normal(jax.random.key(0), (300, 300))
    before = np.array(a)
    assert quickly(jax.jit(lambda a: a @ a), a, reference=before.astype("f8") @ before).checked
    with pytest.raises(gb.CaseFailed, match="elements are wrong"):
        quickly(jax.jit(lambda a: a * a), a, reference=lambda a: a @ a)
    assert np.array_equal(a, before)
    key = jax.device_put(jax.random.key(0), a.device)
    assert quickly(lambda key, a: a + 0, key, a, reference=a).checked


def test_do_bench_returns_what_tritons_does():
    def bench(**options):
        return gb.do_bench(lambda: time.sleep(0.002), 1, 40, **options)

    for mode in ("min", "max", "mean", "median"):
        assert 2 < bench(return_mode=mode) < 1000
    assert min(bench(return_mode="all")) > 2
    middle, low, high = bench(quantiles=[0.5, 0.2, 0.8])
    assert 2 < low <= middle <= high
    assert isinstance(bench(quantiles=[0.5]), float)
    with pytest.raises(ValueError, match="return_mode"):
        bench(return_mode="best")


def test_do_bench_takes_a_call_in_place(x):
    assert gb.do_bench(lambda: x.__iadd__(1), rep=1) > 0 and np.isfinite(x).all()


def test_load_gives_the_columns_of_the_csv_file():
    script = ROOT / "examples/python/arrays.py"
    gpubench(f"run --device host {QUICK} --set cols=9 --json runs/a.json --csv a.csv", script)
    with open("a.csv", newline="") as file:
        written = list(csv.DictReader(file))
    rows = gb.load("runs")
    assert [row.pop("source_file") for row in rows] == ["runs/a.json"] * 2
    for row, texts in zip(rows, written, strict=True):
        assert row.keys() == texts.keys() and row["checked"] is True and row["cols"] == 9
        for name, value in row.items():
            is_number = type(value) in (int, float)
            text = "" if value is None else str(value).lower()
            assert float(texts[name]) == value if is_number else texts[name].lower() == text


def test_load_reads_the_first_release_and_names_a_bad_file(tmp_path):
    assert gb.load(ROOT / "tests/samples/results_v1.json")[0]["median_us"] > 0
    (tmp_path / "bad.json").write_text("{")
    for name in ("bad.json", "absent.json"):
        with pytest.raises(ValueError, match=name):
            gb.load(name)


def test_a_timer_that_cannot_be_had_is_a_failed_case():
    with pytest.raises(gb.CaseFailed, match="needs an NVIDIA GPU") as failure:
        gb.time(np.sin, np.ones(8), timer="kernel")
    assert failure.value.reason_code == "timer_refused"
