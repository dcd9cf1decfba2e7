"""A reference function, and the comparison of a call's results with what it gives."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from gpubench import _native
from gpubench._benchmark import arguments_for
from gpubench._buffers import Buffer, Buffers
from gpubench._compiling import reporting_compilation
from gpubench._errors import CaseFailed, users_line
from gpubench._layout import HOST, Layout
from gpubench._native import Number, Role
from gpubench._returned import Returned, Target
from gpubench._tensors import Found, results_in

# For each type: the default rtol, and the spacing of its smallest values.
_TOLERANCES = {
    Number.f64: (1e-12, 2.0**-1074),
    Number.f32: (1e-4, 2.0**-126),
    Number.f16: (1e-2, 2.0**-24),
    Number.bf16: (2.0**-4, 2.0**-126),
    Number.e4m3: (2.0**-3, 2.0**-9),
    Number.e5m2: (2.0**-2, 2.0**-16),
}

# A narrow type's rtol must allow for chains of roundings: bf16's would pass a result that is 6% too
# large. Roundings cancel over many elements, though, whereas a wrong factor does not. 0.016 is the
# rtol of torch.testing.assert_close for bf16. In fp8 one rounding of a constant can be further off.
_MAX_FACTOR_ERRORS = {Number.f16: 0.016, Number.bf16: 0.016, Number.e4m3: 2**-4, Number.e5m2: 2**-3}


def _default_rtol(layout: Layout) -> float:
    return _TOLERANCES.get(layout.number, (0.0, 0.0))[0]


def _spacing(layout: Layout) -> float:
    return _TOLERANCES.get(layout.number, (0.0, 0.0))[1]


def accepts(function: Callable[..., object], arguments: Sequence[object]) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        return False
    except ValueError:  # a built-in function need not have a signature
        return True
    return True


@dataclass
class Expectation:
    """As the body has declared it."""

    buffer: Buffer | None  # None for whatever the call returns or writes
    reference: object  # a function, or its result
    rtol: float | None
    atol: float | None
    dtype: object
    takes_outputs: bool = False
    row_key: int | None = None  # picks the rows, where only a sample of them is checked
    line: str = field(default_factory=users_line)

    def __post_init__(self) -> None:
        for tolerance in (self.rtol, self.atol):
            if tolerance is not None and not 0 <= tolerance < math.inf:
                raise ValueError(f"a tolerance is {tolerance}; it must be finite and not negative")
        if not callable(self.reference) and not results_in(self.reference):
            raise TypeError("the reference must be a function or a tensor")

    def bind(self, keywords: Mapping[str, object], buffers: Buffers) -> None:
        """Gives the reference those of the call's keywords that it names."""
        hidden = [] if self.takes_outputs else buffers.with_role(Role.output, Role.scratch)
        offered = {k: value for k, value in keywords.items() if buffers.of(value) not in hidden}
        with suppress(ValueError):  # a built-in function need not have a signature
            if callable(self.reference) and (named := arguments_for(self.reference, offered)):
                self.reference = partial(self.reference, **named)

    def evaluate(
        self, arguments: Sequence[object], buffers: Buffers, rows: list[int] | None = None
    ) -> list[Found]:
        """The reference is given the first of these lists of arguments that it takes."""
        if not callable(self.reference):
            return results_in(self.reference)

        def without(*roles: Role) -> list[object]:
            return [a for a in arguments if not (b := buffers.of(a)) or b.role not in roles]

        choices = [without(Role.output, Role.scratch), list(arguments)]
        choices = choices[::-1] if self.takes_outputs else choices
        choices += [without(Role.output, Role.scratch, Role.in_place), []]
        choices = choices if rows is None else [[rows, *choice] for choice in choices]
        taken = [choice for choice in choices if accepts(self.reference, choice)] or choices
        if inspect.isbuiltin(self.reference):  # it may have no signature, and is asked by a call
            for choice in taken:
                with suppress(TypeError):
                    return results_in(self.reference(*choice))
        return results_in(self.reference(*taken[0]))


@dataclass
class _Kept:
    """Outside the framework's memory, where no later tensor can come upon it."""

    memory: _native.Allocation
    layout: Layout
    rtol: float
    atol: float
    rms: float  # without masks and outliers
    size_limit: float  # above which those lie


class Comparison:
    def __init__(
        self,
        native: _native.Case,
        buffers: Buffers,
        returned: Returned,
        expectation: Expectation,
        arguments: Sequence[object],
    ) -> None:
        self._native = native
        self._buffers = buffers
        self._returned = returned
        self._expectation = expectation
        self._arguments = arguments
        self._kept: list[_Kept] = []
        self._kept_for: tuple[int, int] | None = None  # the turn, and the digest of the inputs
        self._targets: list[Target] = []
        self._rows: list[int] | None = None
        self._early: tuple[tuple[int, int], list[Found]] | None = None

    def _key(self) -> tuple[int, int]:
        return self._native.turn, self._buffers.digest(Role.input, Role.in_place)

    def _evaluate(self) -> list[Found]:
        inputs = self._buffers.digest(Role.input)
        with reporting_compilation(self._native, "computing the reference", False):
            results = self._expectation.evaluate(self._arguments, self._buffers, self._rows)
        self._native.progress("checking", False, False)
        self._native.wait()
        self._returned.has_other_free_blocks = True
        if self._buffers.digest(Role.input) != inputs:
            raise self._failure(
                "the reference changes an input; have it work on a copy", "exception"
            )
        return results

    def expected_shapes(self) -> list[tuple[int, ...]]:
        """For a call that writes no buffer. The first check uses the same results."""
        self._early = self._key(), self._evaluate()
        return [found.layout.shape for found in self._early[1]]

    def declare(self) -> None:
        self._targets = self._find_targets()
        if self._expectation.row_key is not None:
            self._choose_rows()
        self._native.add_reference_call(self._refresh)
        for index, target in enumerate(self._targets):
            if target.layout.number == Number.other:
                raise self._failure(
                    f"{target.label} has the type {target.layout.dtype}, which expect() cannot "
                    "compare; use check()",
                    "exception",
                )
            self._native.add_expectation(target.layout.elements(), partial(self._judge, index))

    def _choose_rows(self) -> None:
        layout = self._targets[0].layout
        is_contiguous = layout.contiguous_at(layout.address, layout.device) == layout
        if len(self._targets) > 1 or not layout.shape or not layout.size or not is_contiguous:
            raise self._failure("expect_sampled_rows() needs one contiguous tensor", "exception")
        self._rows = _native.sampled_rows(layout.numbers, self._row_sample(layout))
        if len(self._rows) * layout.shape[-1] < layout.size:
            self._native.note(f"checked on {len(self._rows)} sampled rows")

    def _row_sample(self, layout: Layout) -> _native.RowSample:
        if self._expectation.row_key is None:
            return _native.RowSample(max(layout.numbers, 1), 0)
        row_length = layout.numbers // layout.size * layout.shape[-1]
        return _native.RowSample(row_length, self._expectation.row_key)

    def _find_targets(self) -> list[Target]:
        if self._expectation.buffer:
            written = [self._expectation.buffer]
        elif self._returned.targets:
            return self._returned.targets
        else:
            written = self._buffers.with_role(Role.output) or self._buffers.with_role(Role.in_place)
        if not written:
            raise self._failure("the call neither returns a tensor nor writes an output")
        return [Target(buffer.layout, buffer.label) for buffer in written]

    def _failure(self, reason: str, code: str = "wrong_result") -> CaseFailed:
        return CaseFailed(f"{reason}; the reference is given at {self._expectation.line}", code)

    def _refresh(self) -> None:
        key = self._key()
        if key == self._kept_for:
            return
        self._kept = []
        early, self._early = self._early, None
        results = early[1] if early and early[0] == key and early[1] else self._evaluate()
        if (
            not results
            and self._rows is None
            and not any(target.is_returned for target in self._targets)
        ):
            # It has written the same buffers as the call does.
            results = [b.found for t in self._targets if (b := self._buffers.holding(t.layout))]
        if len(results) != len(self._targets):
            labels = ", ".join(target.label for target in self._targets)
            raise self._failure(f"the reference gives {len(results)} results for {labels}")
        self._kept = [self._keep(t, found) for t, found in zip(self._targets, results, strict=True)]
        self._kept_for = key

    def _keep(self, target: Target, reference: Found) -> _Kept:
        if reference.layout.device != HOST:
            reference.require_on(self._buffers.device, "the reference")
        label, shape = target.label, target.layout.shape
        if self._rows is not None:
            label, shape = f"the sample of {label}", (len(self._rows), shape[-1])
        if reference.layout.shape != shape:
            raise self._failure(
                f"{label} has the shape {shape}, and the reference has {reference.layout.shape}"
            )
        self._require_right_type(target, reference.layout)
        order = target.layout.memory_order()
        if order is None:
            raise self._failure(
                f"{target.label} has gaps between its elements; declare the whole tensor, and give "
                "the call a view of it",
                "exception",
            )
        contiguous = reference.contiguous(order if self._rows is None else None)
        memory = self._native.allocate(contiguous.layout.span_bytes)
        self._native.copy(memory.address, *contiguous.layout.span)
        layout = contiguous.layout.contiguous_at(memory.address, self._buffers.device)
        rtol, atol = self._rtol(target), self._expectation.atol
        rms, size_limit = 0.0, 0.0
        if (rtol and atol is None) or self._tests_factor(target):  # it takes several passes
            rms, size_limit = self._native.ordinary_size(layout.elements())
        if atol is None:
            atol = max(rtol * rms, _spacing(target.layout)) if rtol else 0.0
        return _Kept(memory, layout, rtol, atol, rms, size_limit)

    def _inputs(self) -> list[Layout]:
        return [buffer.layout for buffer in self._buffers.with_role(Role.input, Role.in_place)]

    def _require_right_type(self, target: Target, reference: Layout) -> None:
        """The tolerance follows the result's type, so the call must not be free to choose that."""
        got = target.layout
        if reference.number == Number.other or got.is_complex != reference.is_complex:
            allowed = [reference.dtype] if reference.number != Number.other else []
        elif self._expectation.dtype is not None:
            dtype = self._expectation.dtype
            allowed = [getattr(dtype, "__name__", str(dtype).removeprefix("torch."))]
        elif not target.is_returned or target.is_python_number:
            return
        else:
            allowed = self._types_for(got, reference)
        if got.dtype not in allowed:
            raise self._failure(
                f"{target.label} has the type {got.dtype}, and the reference has "
                f"{reference.dtype}; it should be {' or '.join(allowed) or 'a number'}, unless "
                "dtype= names another"
            )

    def _types_for(self, got: Layout, reference: Layout) -> list[str]:
        """A reference may be wider than the result, which then has the type of an input."""
        allowed = [reference.dtype]
        if got.is_real != reference.is_real or got.itemsize >= reference.itemsize:
            return allowed
        alike = [layout for layout in self._inputs() if layout.is_real]
        if not got.is_real or not alike:
            return [got.dtype]
        is_wider = got.itemsize >= 4 and any(_default_rtol(got) <= _default_rtol(a) for a in alike)
        return sorted({*(a.dtype for a in alike), *([got.dtype] if is_wider else []), *allowed})

    def _rtol(self, target: Target) -> float:
        if self._expectation.rtol is not None:
            return self._expectation.rtol
        if target.is_python_number and target.layout.is_real:
            return max(map(_default_rtol, [target.layout, *self._inputs()]))
        return _default_rtol(target.layout)

    def _tests_factor(self, target: Target) -> bool:
        return self._expectation.rtol is None and target.layout.number in _MAX_FACTOR_ERRORS

    def _judge(self, index: int, max_elements: int) -> _native.Findings:
        if self._returned.problem:
            raise self._returned.problem
        if not self._buffers.with_role(Role.in_place):
            self._refresh()  # a hook may have changed the inputs
        kept, layout = self._kept[index], self._targets[index].layout
        sample, reference = self._row_sample(layout), kept.layout.elements(max_elements)
        found = self._native.compare(layout.elements(), sample, reference, kept.rtol, kept.atol)
        if not found.wrong and kept.rms and self._tests_factor(self._targets[index]):
            self._require_right_factor(self._targets[index], kept, reference)
        return found

    def _require_right_factor(
        self, target: Target, kept: _Kept, reference: _native.Elements
    ) -> None:
        layout = target.layout
        error, count = self._native.scale_error(
            layout.elements(), self._row_sample(layout), reference, kept.size_limit
        )
        chance = 2 * kept.rtol / math.sqrt(count)
        absolute = (self._expectation.atol or _spacing(layout)) / kept.rms
        if abs(error) > _MAX_FACTOR_ERRORS[layout.number] + chance + absolute:
            raise self._failure(
                f"{target.label} is {1 + error:.4f} times its reference throughout; look for a "
                f"wrong factor or divisor, or for a sum that is rounded to {layout.dtype} before "
                "it is used; if that error is meant, give rtol="
            )
