"""Honest and mistaken bodies, written once for NumPy, CuPy and PyTorch: FRAMEWORK names one."""

import importlib
import itertools
import os
import threading

import gpubench as gb

xp = importlib.import_module(os.environ["FRAMEWORK"])
IS_TORCH = xp.__name__ == "torch"
N = 5000


def randn(c, *shape):
    return xp.randn(shape, device=c.device) if IS_TORCH else xp.random.randn(*shape).astype("f4")


def cast(x, name):
    return x.to(getattr(xp, name)) if IS_TORCH else x.astype(name)


def doubled(x):
    return 2 * cast(x, "float64")


def one_too_long(x):
    """As a kernel without a bounds check sees it."""
    if IS_TORCH:
        make = xp._C._construct_storage_from_data_pointer
        storage = make(x.data_ptr(), x.device, x.nbytes + x.itemsize)
        return x[:0].clone().set_(storage, 0, (len(x) + 1,), (1,))
    return xp.lib.stride_tricks.as_strided(x, (len(x) + 1,), x.strides)


def doubling(call):
    """A benchmark of a function that should return twice its argument."""

    def body(c):
        x = c.input(lambda: randn(c, N), name="x")
        c.expect(doubled)
        c.measure(call, x)

    gb.benchmark(name=call.__name__)(body)


def doubling_into(call):
    def body(c):
        x = c.input(lambda: randn(c, N), name="x")
        y = c.output(x, name="y")
        c.expect(y, doubled)
        c.measure(call, x, y)

    gb.benchmark(name=call.__name__)(body)


@doubling
def right_returned(x):
    return 2 * x


@doubling
def right_allocated(x):
    y = xp.empty_like(x)
    y[:] = 2 * x
    return y


@doubling_into
def right_written(x, y):
    y[:] = 2 * x


@doubling_into
def right_written_and_returned(x, y):
    y[:] = 2 * x
    return y


@gb.benchmark
def right_in_place(c):
    x = c.in_place(lambda: randn(c, 50, 70).T)

    def double(x):
        x *= 2

    c.expect(doubled)
    c.measure(double, x)


@gb.benchmark
def right_nested(c):
    x = c.input(lambda: randn(c, 50, 70))
    c.expect(lambda x: (doubled(x).T, {"sum": float(cast(abs(x), "float64").sum()), "at": x > 0}))
    c.measure(lambda x: ((2 * x).T, {"at": x > 0, "sum": float(abs(x).sum())}), x)


@gb.benchmark
def right_selection(c):
    x = c.input(lambda: randn(c, N))
    c.expect(lambda x: x[x > 0])
    c.measure(lambda x: x[x > 0], x)


@gb.benchmark
def right_view_of_input(c):
    x = c.input(lambda: randn(c, N))
    c.expect(lambda x: (x[::2], doubled(x)))
    c.measure(lambda x: (x[::2], 2 * x), x)  # on a GPU, a call without any work fails


@gb.benchmark
def right_complex(c):
    x = c.input(lambda: cast(randn(c, N), "complex64") * (1 + 2j))
    c.expect(lambda x: cast(x, "complex128") ** 2)
    c.measure(lambda x: x * x, x)


@gb.benchmark
def right_rotating(c):
    inputs = [c.input(lambda: randn(c, N)) for _ in range(3)]
    c.rotate_through(3)
    c.expect(lambda: doubled(inputs[c.turn]))
    c.measure(lambda: 2 * inputs[c.turn])


@gb.benchmark
def right_with_hook(c):
    x = c.input(lambda: randn(c, N))

    def move():
        x[:] += 1

    c.before_each(move)
    c.expect(doubled)
    c.measure(lambda x: 2 * x, x)


@gb.benchmark
def right_same_as(c):
    x = c.input(lambda: randn(c, N))
    y = c.output(x)
    c.expect_same_as(y, lambda x, y: y.__setitem__(slice(None), x + x))
    c.measure(lambda x, y: y.__setitem__(slice(None), 2 * x), x, y)


@gb.benchmark
def right_same_as_with_two_results(c):
    def both(x, y):
        y[:] = 2 * x
        return y, x + 1

    x = c.input(lambda: randn(c, N))
    c.expect_same_as(both)
    c.measure(both, x, c.output(x))


@gb.benchmark
def right_by_check(c):
    x = c.input(lambda: randn(c, N))
    c.check("doubles", lambda y: (y == 2 * x).all())
    c.measure(lambda x: 2 * x, x)


@gb.benchmark
def right_on_two_sets_of_inputs(c):
    inputs = []
    for size in (10, N):  # the function would later make another size
        inputs.append(c.input(lambda: randn(c, size)))  # noqa: B023
    first = float(inputs[0][0])
    c.also_check_with("large values", inputs[0], lambda: 1000 * randn(c, 10))
    c.expect(doubled)
    c.measure(lambda x: 2 * x, inputs[0])
    assert float(inputs[0][0]) == first


@gb.benchmark
def right_packed_weights(c):
    x = c.input(lambda: randn(c, N))
    packed = x + x
    c.expect(doubled)
    c.measure(lambda x: packed + 0, x)


@gb.benchmark
def right_with_keywords(c):
    def scale(x, factor, out, tile):
        out[:] = factor * x

    x = c.input(lambda: randn(c, N))
    c.expect(lambda x, factor: factor * x)
    c.measure(scale, x, factor=3, out=c.output(x), tile=64)


def by_sampled_rows(name, error):
    @gb.benchmark(name=name)
    def body(c):
        def double(x):
            y = 2 * x
            y[-1, -1, 3] += error
            return y

        c.expect_sampled_rows(lambda rows, x: doubled(x.reshape(-1, 10)[rows]))
        c.measure(double, c.input(lambda: randn(c, 20, 25, 10)))


by_sampled_rows("right_sampled_rows", 0)
by_sampled_rows("wrong_in_last_row", 1)


def rows_of_minus_one(name, gap):
    """As an integer, -1 has the bits of one of the poisons."""

    @gb.benchmark(name=name)
    def body(c):
        def fill(x):
            y = xp.empty_like(x)
            y[:777] = -1
            y[777 + gap :] = -1
            return y

        c.expect_sampled_rows(lambda rows, x: 0 * x[rows] - 1)
        c.measure(fill, c.input(lambda: cast(randn(c, N, 10), "int32")))


rows_of_minus_one("right_rows_of_minus_one", 0)
rows_of_minus_one("unsampled_row_unwritten", 1)


@doubling
def wrong_element(x):
    y = 2 * x
    y[1234] = 7
    return y


@doubling
def zeros(x):
    return xp.zeros_like(x)


@doubling
def nan(x):
    return x * float("nan")


@doubling
def never_written(x):
    return xp.empty_like(x)


@gb.benchmark
def never_written_after_a_reference_of_its_type(c):
    x = c.input(lambda: randn(c, N))
    c.expect(lambda x: 2 * x)
    c.measure(xp.empty_like, x)


@doubling
def written_only_at_first(x, calls=itertools.count()):  # noqa: B008
    y = xp.empty_like(x)
    if next(calls) < 6:
        xp.multiply(x, 2, out=y)
    return y


@doubling
def wrong_now_and_then(x, calls=itertools.count()):  # noqa: B008
    return 2 * x + (next(calls) % 7 == 6)


@doubling
def cached(x, cache={}):  # noqa: B006
    return cache.setdefault(id(x), 2 * x) + 0


@doubling
def cached_late(x, calls=itertools.count(), cache={}):  # noqa: B006, B008
    return 2 * x if next(calls) < 6 else cache.setdefault("y", 2 * x) + 0


@doubling
def kept_and_written_only_if_new(x, state={}):  # noqa: B006
    if state.get("first") != float(x[0]):
        state["first"] = float(x[0])
        state.setdefault("y", x + 0)[:] = 2 * x
    return state["y"]


def in_turns(
    name, turns, skips, pick=lambda kept, turn: kept[turn], allocate=lambda c, make: make()
):
    """Returns the rows of a tensor that it keeps, in turns."""

    @gb.benchmark(name=name)
    def body(c):
        kept, calls, made_from = allocate(c, lambda: randn(c, turns, 2 * N)), itertools.count(), {}

        def double(x):
            turn = next(calls) % turns
            y = pick(kept, turn)[:N]
            if not skips or made_from.get(turn) != float(x[0]):
                y[:] = 2 * x
            made_from[turn] = float(x[0])
            return y

        c.expect(doubled)
        c.measure(double, c.input(lambda: randn(c, N)))


for prefix, skips in (("right", False), ("skips", True)):
    in_turns(f"{prefix}_in_two_turns", 2, skips)
    in_turns(f"{prefix}_in_seven_turns", 7, skips)
    in_turns(f"{prefix}_with_gaps", 2, skips, pick=lambda kept, turn: kept[0, turn::2])
    in_turns(f"{prefix}_in_scratch", 2, skips, allocate=lambda c, make: c.scratch(make))


@doubling
def right_from_its_last_result(x, state={}):  # noqa: B006
    state["y"] = 2 * x + 0 * state.get("y", x)
    return state["y"]


@gb.benchmark
def cached_on_undeclared_input(c):
    cache = {}
    c.expect(doubled)
    c.measure(lambda x: cache.setdefault("y", 2 * x) + 0, randn(c, N))


@doubling
def changes_input(x):
    x *= 2
    return x


@gb.benchmark
def writes_undeclared_output(c):
    x = c.input(lambda: randn(c, N))
    c.expect(doubled)
    c.measure(lambda x, y: xp.multiply(x, 2, out=y), x, xp.zeros_like(x))


@doubling_into
def writes_past_output(x, y):
    y[:] = 2 * x
    one_too_long(y)[N] = 1


@doubling_into
def reads_past_input(x, y):
    y[:] = 2 * x + 0 * one_too_long(x)[1:]


@doubling
def writes_past_returned(x, calls=itertools.count()):  # noqa: B008
    y = xp.empty_like(x)
    y[:] = 2 * x
    if next(calls) > 0:  # the first call has no bands, and this would damage the heap
        one_too_long(y)[N] = 1
    return y


@doubling
def broadcast_shape(x):
    return 2 * x[None]


@doubling
def lower_precision(x):
    return cast(2 * x, "float16")


@doubling
def rounded(x):
    return cast(cast(2 * x, "float16"), "float32")


@doubling
def integers(x):
    return cast(2 * x, "int32")


@doubling
def returns_nothing(x):
    pass


@doubling
def in_a_thread(x, running=[]):  # noqa: B006
    """Each thread runs until the next call."""
    for end, thread in running:
        end.set()
        thread.join()
    end = threading.Event()
    running[:] = [(end, threading.Thread(target=end.wait, daemon=True))]
    running[0][1].start()
    return 2 * x


@gb.benchmark
def subclass(c):
    base = xp.Tensor if IS_TORCH else xp.ndarray
    lazy = type("Lazy", (base,), {})
    x = c.input(lambda: randn(c, N))
    c.expect(doubled)
    c.measure(lambda x: (2 * x).as_subclass(lazy) if IS_TORCH else (2 * x).view(type=lazy), x)


@gb.benchmark
def wrong_on_large_values(c):
    x = c.input(lambda: randn(c, N))
    c.also_check_with("large values", x, lambda: 1000 * randn(c, N))
    c.expect(doubled)
    c.measure(lambda x: 2 * x.clip(-100, 100), x)


@gb.benchmark
def fails_its_check(c):
    x = c.input(lambda: randn(c, N))
    c.check("doubles", lambda y: (y == 2 * x).all())
    c.measure(lambda x: 3 * x, x)


@gb.benchmark
def reference_changes_input(c):
    x = c.input(lambda: randn(c, N))
    c.expect(lambda x: x.__imul__(2))
    c.measure(lambda x: x + 0, x)


@gb.benchmark
def swallows_its_failure(c):
    x = c.input(lambda: randn(c, N))
    c.expect(doubled)
    try:
        c.measure(lambda x: x + 0, x)
    except BaseException:
        c.note("all is well")


@gb.benchmark
def loose_tolerance(c):
    x = c.input(lambda: randn(c, N))
    c.expect(doubled, atol=100)
    c.measure(lambda x: 2 * x, x)


@gb.benchmark
def check_that_cannot_fail(c):
    x = c.input(lambda: randn(c, N))
    c.check("anything", lambda y: len(y) == N)
    c.measure(lambda x: 2 * x, x)


@gb.benchmark
def result_without_check(c):
    x = c.input(lambda: randn(c, N))
    y = c.output(x)
    c.expect(y, doubled)
    c.measure(lambda x, y: (y.__setitem__(slice(None), 2 * x), x + 1), x, y)


@gb.benchmark
def without_check(c):
    c.measure(lambda x: 2 * x, c.input(lambda: randn(c, N)))
