"""What a benchmark's body sets up, checks and measures with."""

import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, Literal, NamedTuple, NoReturn, TypeVar, overload

from gpubench import _native
from gpubench._buffers import Buffer, Buffers
from gpubench._errors import CaseFailed, users_line
from gpubench._expectation import Expectation, accepts
from gpubench._frameworks import Framework, Tensor, imported_frameworks, seed_all
from gpubench._measurement import Call, CustomCheck, Measurement, RoleLearner
from gpubench._native import Better, Role
from gpubench._returned import Returned
from gpubench._tensors import Found, tensors_in

T = TypeVar("T")

memos: dict[str, Any] = {}


class CallTime(NamedTuple):
    """Of one call, in microseconds. `best_us` is the shortest sample."""

    median_us: float
    mean_us: float
    best_us: float


def _whole(number: float) -> int:
    """Takes 2e9 as well as an integer."""
    whole = int(number) if isinstance(number, float) else operator.index(number)
    if not 0 <= whole < 1 << 63:
        raise ValueError(f"{number} is negative, or too large for a count")
    return whole


class Case:
    """One benchmark at one point of its axes. Its names are those of the C++ `Case`."""

    def __init__(self, native: _native.Case, values: Mapping[str, Any], stack: ExitStack) -> None:
        self._native = native
        self._values = values
        self._stack = stack
        self._buffers = Buffers(native)
        stack.callback(self._buffers.all.clear)  # their fillers form cycles, which would keep them
        self._expectations: list[Expectation] = []
        self._custom_checks: list[CustomCheck] = []
        self._on_stream: list[Framework] = []
        self._has_measured = False
        self._seed = self._next_seed()
        self._adopt_new_frameworks()

    # Axes and place

    def value(self, axis: str) -> Any:
        """The case's value on an axis. Raises KeyError if there is no such axis."""
        if axis not in self._values:
            raise KeyError(f"there is no axis '{axis}'; the axes are {', '.join(self._values)}")
        return self._values[axis]

    @property
    def device(self) -> str:
        """Where the tensors must be: "cuda:0", or "cpu" on the host."""
        return self._buffers.device

    @property
    def on_host(self) -> bool:
        """Whether the case runs on the CPU."""
        return self._native.gpu is None

    @property
    def stream(self) -> int:
        """The handle of the stream that is timed. It is PyTorch's and CuPy's current one."""
        return self._native.stream

    @property
    def seed(self) -> int:
        """From --seed, for generators that take a key, as JAX's do."""
        return self._seed

    # Tensors. Each is made by a function, or given; the one returned lies between guard bands.

    def input(self, make: Callable[[], Tensor] | Tensor, *, name: str = "") -> Tensor:
        """A tensor that the call must not change."""
        source, again = self._made(make, "the input")
        buffers, size = self._buffers, source.layout.span_bytes

        # Only to show where a call has changed it, which is not worth the memory for a copy.
        def fill(address: int) -> None:
            if (remade := again()).layout.span_bytes == size:
                buffers.copy(remade, address)

        return buffers.add(Role.input, name, source, fill)

    def in_place(self, make: Callable[[], Tensor] | Tensor, *, name: str = "") -> Tensor:
        """A tensor that is given its first values again before each call, untimed."""
        source, _ = self._made(make, "the in-place tensor")
        return self._buffers.add(Role.in_place, name, source, self._buffers.saved(source))

    def output(self, like: Callable[[], Tensor] | Tensor, *, name: str = "") -> Tensor:
        """A tensor with the shape, type and strides of `like`. It is poisoned before each call."""
        return self._buffers.add(Role.output, name, self._made(like, "the output")[0], None)

    def scratch(self, like: Callable[[], Tensor] | Tensor, *, name: str = "") -> Tensor:
        """Working space with the shape, type and strides of `like`. It is zeroed once."""
        return self._buffers.add(Role.scratch, name, self._made(like, "the scratch")[0], None)

    def allow_caching(self, input: Tensor) -> None:
        """For an input that calls are meant to keep parts of, as a software cache does."""
        self._native.allow_caching(self._buffer_of(input, "allow_caching()").layout.start)

    def reserve(self, size: int) -> None:
        """Skips the case unless this many more bytes are free."""
        self._native.reserve(_whole(size))

    # Checks

    @overload
    def expect(
        self,
        reference: object,
        /,
        *,
        rtol: float | None = None,
        atol: float | None = None,
        dtype: object = None,
    ) -> None: ...

    @overload
    def expect(
        self,
        values: Tensor,
        reference: object,
        /,
        *,
        rtol: float | None = None,
        atol: float | None = None,
    ) -> None: ...

    def expect(
        self,
        *given: object,
        rtol: float | None = None,
        atol: float | None = None,
        dtype: object = None,
    ) -> None:
        """Holds what the call returns, or the tensor `values`, against a reference.

        That is a tensor, or a function of the call's arguments other than outputs and scratch. An
        element passes within rtol × |reference| + atol. By default rtol follows the result's type,
        and atol is rtol × the reference's root mean square, without masks and outliers. Unless
        rtol is given, a result of 8 or 16 bits must also not be off by one factor throughout.
        `dtype` is the type that the call must return, where that is neither the reference's nor an
        input's.
        """
        self._expect(given, rtol, atol, dtype, takes_outputs=False)

    def expect_same_as(
        self, *given: object, rtol: float | None = None, atol: float | None = None
    ) -> None:
        """As expect(), with another variant that takes the same arguments as the call."""
        self._expect(given, rtol, atol, None, takes_outputs=True)

    def expect_sampled_rows(
        self, *given: object, rtol: float | None = None, atol: float | None = None
    ) -> None:
        """As expect(), for a costly reference. It gets a list of rows first, and gives only those.

        A row lies along the last axis. 64 are taken: the first, the last, and random ones between.
        """
        self._expect(given, rtol, atol, None, takes_outputs=False)
        self._expectations[-1].row_key = self._native.random_key()

    def check(self, subject: str, is_right: Callable[..., object]) -> None:
        """Any other check. `is_right` may take the call's result; it returns a bool or asserts."""
        self._refuse_after_measuring("check()")
        line = users_line()

        def judge(returned: Returned) -> None:
            try:
                verdict = is_right() if accepts(is_right, ()) else is_right(returned.snapshot())
            except AssertionError as error:
                raise CaseFailed(f"the check '{subject}' at {line} fails: {error}") from None
            if verdict is not None and not verdict:
                raise CaseFailed(f"the check '{subject}' at {line} fails")

        self._custom_checks.append(judge)

    def also_check_with(self, description: str, input: Tensor, make: Callable[[], Tensor]) -> None:
        """Runs the checks once more, untimed, with other contents in `input`."""
        self._refuse_after_measuring("also_check_with()")
        buffer = self._buffer_of(input, "also_check_with()")
        source, _ = self._made(make, "the other input")
        first, other = (
            (layout.shape, layout.strides, layout.dtype)
            for layout in (buffer.layout, source.layout)
        )
        if first != other:
            raise ValueError(f"the shape, strides and type are {other}; the input has {first}")
        if buffer.role == Role.input:
            buffer.fill = self._buffers.saved(buffer.found)
        self._native.add_extra_input(description, buffer.layout.start, self._buffers.saved(source))

    # State

    def before_each(self, hook: Callable[[], object]) -> None:
        """Runs `hook` before every call, untimed, and before the cache is evicted."""
        self._native.before_each(hook)

    def before_check(self, hook: Callable[[], object]) -> None:
        """Runs `hook` only before checked calls, to reset state that builds up between calls."""
        self._native.before_check(hook)

    def rotate_through(self, turns: int) -> None:
        """Has `turn` count from 0 to turns − 1 and start again, for inputs that take turns."""
        self._native.rotate_through(turns)

    @property
    def turn(self) -> int:
        """Which input the call and its checks must use now; see rotate_through()."""
        return self._native.turn

    def memo(self, key: str, make: Callable[[], T]) -> T:
        """Costly, unchanging set-up, made once and shared with later cases."""
        if key not in memos:
            memos[key] = make()
        made: T = memos[key]
        return made

    # Reporting

    def work(
        self,
        *,
        read: float = 0,
        written: float = 0,
        flops: float = 0,
        items: float = 0,
        transferred: float = 0,
        flop_type: str = "f32",
    ) -> None:
        """What one call must do at the least. `read`, `written` and `transferred` are bytes."""
        self._native.work(
            _whole(read),
            _whole(written),
            _whole(flops),
            _whole(items),
            _whole(transferred),
            flop_type,
        )

    def counter(
        self,
        name: str,
        value: float,
        unit: str = "",
        better: Literal["neither", "higher", "lower"] = "neither",
    ) -> None:
        """Records a figure beside the time. `compare` judges it if `better` gives a direction."""
        if better not in Better.__members__:
            raise ValueError(f"better is '{better}'; use one of {', '.join(Better.__members__)}")
        self._native.counter(name, float(value), unit, Better[better])

    def note(self, text: str) -> None:
        """Records a fact that is no number."""
        self._native.note(text)

    def warn(self, text: str) -> None:
        """Records a reason to doubt the result, and prints it."""
        self._native.warn(text)

    def goal(self, is_met: bool) -> None:
        """Whether the case met a target of its own. A miss keeps the figures, and is exit 1."""
        self._native.goal(bool(is_met))

    def skip(self, reason: str) -> NoReturn:
        """Ends the case as skipped."""
        self._native.skip(reason)

    def progress(self, phase: str, *, may_compile: bool = False) -> None:
        """For long work outside measure(), which would otherwise be taken for a hang."""
        self._native.progress(phase, may_compile, False)

    def sampling(
        self,
        *,
        warmup: int | None = None,
        iters: int | None = None,
        stop: Literal["ci", "window", "entropy"] | None = None,
        noise_percent: float | None = None,
        max_time_s: float | None = None,
    ) -> None:
        """Defaults for this case. Each is the flag of the same name, and that wins."""
        self._native.sampling(_native.Sampling(warmup, iters, stop, noise_percent, max_time_s))

    def call_time(self) -> CallTime | None:
        """The time, after measuring. None if none was taken, as under --check-only."""
        time = self._native.call_time()
        return CallTime(*time) if time else None

    # Measuring: the body ends with one of these.

    def measure(self, call: Call, /, *arguments: object, **keywords: object) -> None:
        """Checks and times call(*arguments), which queues its work on the current stream."""
        self._measure({"": call}, arguments, keywords)

    def measure_blocking(self, call: Call, /, *arguments: object, **keywords: object) -> None:
        """As measure(), for a call that waits for its own work. The host's clock times it."""
        self._measure({"": call}, arguments, keywords, is_blocking=True)

    def measure_fastest(self, calls: Mapping[str, Call], /, *arguments: object) -> None:
        """Checks and times each, and reports the fastest by its name."""
        self._measure(calls, arguments, {})

    def _measure(
        self,
        calls: Mapping[str, Call],
        arguments: Sequence[object],
        keywords: Mapping[str, object],
        is_blocking: bool = False,
    ) -> None:
        if not calls or not all(map(callable, calls.values())):
            raise TypeError("measure() takes the function and its arguments, as in measure(f, x)")
        for name, argument in [*enumerate(arguments, 1), *keywords.items()]:
            for found in tensors_in(argument):
                found.require_on(self.device, f"argument {name}")
                if self._is_undeclared(found):
                    self._buffers.add_unguarded_input(found, f"argument {name}")
        for expectation in self._expectations:
            expectation.bind(keywords, self._buffers)
        bound = {
            name: partial(call, **keywords) if keywords else call for name, call in calls.items()
        }
        self._run(bound, arguments, is_blocking, None)

    def _run(
        self,
        calls: Mapping[str, Call],
        arguments: Sequence[object],
        is_blocking: bool,
        learn_roles: RoleLearner | None,
    ) -> None:
        if self._has_measured:
            raise RuntimeError("the body measures twice; give each call an axis value of its own")
        self._adopt_new_frameworks()
        self._has_measured = True
        Measurement(
            self._native,
            self._buffers,
            arguments,
            self._expectations,
            self._custom_checks,
            learn_roles,
        ).run(calls, is_blocking)

    def _is_undeclared(self, found: Found) -> bool:
        return (
            found.layout.device == self.device
            and found.framework.is_plain(found.tensor)
            and found.framework.is_writable(found.tensor)
            and found.layout.memory_order() is not None
            and found.layout.size > 0
            and not self._buffers.holding(found.layout)
        )

    def _expect(
        self,
        given: Sequence[object],
        rtol: float | None,
        atol: float | None,
        dtype: object,
        takes_outputs: bool,
    ) -> None:
        self._refuse_after_measuring("expect()")
        if len(given) not in (1, 2):
            raise TypeError(
                "write expect(reference) or expect(tensor, reference), and rtol= by name"
            )
        buffer = self._buffer_of(given[0], "expect()") if len(given) == 2 else None
        if buffer and buffer.role not in (Role.output, Role.in_place):
            raise ValueError(
                f"expect() needs a tensor from output() or in_place(), not {buffer.label}"
            )
        self._expectations.append(Expectation(buffer, given[-1], rtol, atol, dtype, takes_outputs))

    def _refuse_after_measuring(self, what: str) -> None:
        if self._has_measured:
            raise RuntimeError(f"{what} comes after measure(), where it would never run")

    def _buffer_of(self, tensor: object, caller: str) -> Buffer:
        buffer = self._buffers.of(tensor)
        if buffer is None:
            raise ValueError(
                f"{caller} needs a tensor that input(), output() or in_place() has returned"
            )
        return buffer

    def _next_seed(self) -> int:
        return self._native.random_key() >> 33  # NumPy takes 32 bits, and JAX 31

    def _adopt_new_frameworks(self) -> bool:
        """Puts them on the case's device and stream. A body may import one at any point."""
        new = [f for f in imported_frameworks() if f not in self._on_stream]
        self._on_stream += new
        for framework in new:
            if (gpu := self._native.gpu) is None:
                self._stack.enter_context(framework.using_host())
            else:
                self._stack.enter_context(framework.using_gpu(gpu))
                self._stack.enter_context(framework.using_stream(gpu, self.stream))
        return bool(new)

    def _made(self, make: object, what: str) -> tuple[Found, Callable[[], Found]]:
        """The tensor, and what makes it again."""
        self._refuse_after_measuring(what)
        buffers, seed = self._buffers, self._next_seed()

        def again() -> Found:
            if not callable(make):
                return buffers.examine(make, what)
            seed_all(seed)
            return buffers.examine(make(), what)

        self._adopt_new_frameworks()
        found = again()
        return again() if self._adopt_new_frameworks() else found, again
