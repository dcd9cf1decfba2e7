"""The decorator that declares a benchmark, with its axes and sweeps."""

import inspect
import itertools
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar, overload

Value: TypeAlias = int | float | str
Body = TypeVar("Body", bound=Callable[..., object])

# Values for some axes, of which every combination is meant; or several such.
Sweep: TypeAlias = Mapping[str, object] | Sequence[Mapping[str, object]]


def powers_of_two(first: int, last: int, step: int = 1) -> list[int]:
    """2**first, 2**(first + step), ... up to 2**last."""
    return [1 << exponent for exponent in range(first, last + 1, step)]


def _text_of(value: object) -> str:
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    if isinstance(value, tuple):
        return "x".join(map(_text_of, value))
    text = str(getattr(value, "__name__", value)).removeprefix("torch.")
    if text.startswith("<") or " at 0x" in text:
        raise ValueError(
            f"the value {text} has no name; give the axis as a dict of names and values"
        )
    return text


def _listed(values: object) -> list[object]:
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )


class Axis:
    """Ids and flags know a value that is no number by its name; the body gets the value itself."""

    def __init__(self, name: str, given: object) -> None:
        self.name = name
        self.named: dict[str, object] = {}
        if isinstance(given, Mapping):
            self.named = {str(key): value for key, value in given.items()}
        values = _listed(given if not self.named else self.named.keys())
        if not values:
            raise ValueError(f"the axis '{name}' has no values")
        self.is_numeric = all(
            isinstance(v, numbers.Real) and not isinstance(v, bool) for v in values
        )
        self.defaults = [self.spelled(value) for value in values]

    def spelled(self, value: Any) -> Value:
        if self.is_numeric:
            if not isinstance(value, numbers.Real):
                raise ValueError(f"the axis '{self.name}' takes numbers, and not {value!r}")
            return int(value) if isinstance(value, numbers.Integral) else float(value)
        if isinstance(value, str) and value in self.named:
            return value
        text = next((key for key, known in self.named.items() if known is value), None)
        text = text or _text_of(value)
        if self.named.setdefault(text, value) != value:
            raise ValueError(f"two values of the axis '{self.name}' are named '{text}'")
        return text

    def meant(self, value: Value) -> object:
        return value if self.is_numeric else self.named[str(value)]


@dataclass
class Declaration:
    body: Callable[..., object]
    suite: str | None
    name: str
    axes: dict[str, Axis]
    sweeps: dict[str, list[dict[str, Value]]]
    default_run: list[str]
    compare: tuple[str, Value] | None
    only_if: Callable[..., object] | None
    host_limit: Mapping[str, int]
    implied: dict[str, Value]
    needs_gpu: bool
    revision: int

    def values(self, point: Mapping[str, Value]) -> dict[str, object]:
        """The axis `cache` is the harness's own."""
        return {n: self.axes[n].meant(v) if n in self.axes else v for n, v in point.items()}


declarations: list[Declaration] = []


def arguments_for(
    function: Callable[..., object], values: Mapping[str, object]
) -> dict[str, object]:
    """The axes that the function names, or all of its own if it takes any keyword."""
    parameters = inspect.signature(function).parameters
    takes_any = any(p.kind == p.VAR_KEYWORD for p in parameters.values())
    return {n: v for n, v in values.items() if n in parameters or (takes_any and n != "cache")}


def _require_signature(body: Callable[..., object], axes: Iterable[str]) -> None:
    values = dict.fromkeys([*axes, "cache"])
    try:
        inspect.signature(body).bind(None, **arguments_for(body, values))
    except TypeError as error:
        raise TypeError(
            f"{body.__name__}() must take the case, and then any of the axes "
            f"({', '.join(values)}): {error}"
        ) from None


def _axis(axes: Mapping[str, Axis], name: str, where: str) -> Axis:
    if name not in axes:
        raise ValueError(f"{where} names the axis '{name}', and the axes are: {', '.join(axes)}")
    return axes[name]


def _points(axes: Mapping[str, Axis], name: str, sweep: Sweep) -> list[dict[str, Value]]:
    points = []
    for part in [sweep] if isinstance(sweep, Mapping) else sweep:
        lists = [
            [_axis(axes, axis, f"the sweep '{name}'").spelled(v) for v in _listed(values)]
            for axis, values in part.items()
        ]
        points += [dict(zip(part, row, strict=True)) for row in itertools.product(*lists)]
    return points


@overload
def benchmark(body: Body, /) -> Body: ...


@overload
def benchmark(
    *,
    name: str | None = None,
    suite: str | None = None,
    sweeps: Mapping[str, Sweep] | None = None,
    default_run: Sequence[str] = (),
    compare: tuple[str, object] | None = None,
    only_if: Callable[..., object] | None = None,
    host_limit: Mapping[str, int] | None = None,
    implied: Mapping[str, object] | None = None,
    needs_gpu: bool = False,
    revision: int = 1,
    **axes: object,
) -> Callable[[Body], Body]: ...


def benchmark(
    body: Body | None = None,
    /,
    *,
    name: str | None = None,
    suite: str | None = None,
    sweeps: Mapping[str, Sweep] | None = None,
    default_run: Sequence[str] = (),
    compare: tuple[str, object] | None = None,
    only_if: Callable[..., object] | None = None,
    host_limit: Mapping[str, int] | None = None,
    implied: Mapping[str, object] | None = None,
    needs_gpu: bool = False,
    revision: int = 1,
    **axes: object,
) -> Body | Callable[[Body], Body]:
    """Declares a benchmark. Its body takes a `Case`, and then any of the axes by name.

    Each other keyword is an axis, with its default values or a dict of names for them.

    name, suite   for ids; by default those of the function and of the script
    sweeps        for --sweep: by name, values for some of the axes, or a list of such dicts
    default_run   the sweeps that run when none is named, in place of the axes' defaults
    compare       an axis, and the value that the others are shown against; by default the last
                  value of the axis `variant`
    only_if       a function of axes; points for which it is false are not planned
    host_limit    for some integer axes, the most that they are on the host
    implied       for a new axis, the value that older result files mean
    needs_gpu     skips the benchmark on the host
    revision      raise it when the work changes, so that old times are not held against the new
    """

    def declare(body: Body) -> Body:
        if not callable(body):
            raise TypeError("benchmark() takes axes and options by name, as in benchmark(n=[1024])")
        declared = {axis: Axis(axis, values) for axis, values in axes.items()}
        _require_signature(body, declared)
        for axis in host_limit or {}:
            if not all(type(v) is int for v in _axis(declared, axis, "host_limit").defaults):
                raise ValueError(f"host_limit needs an axis of integers, and '{axis}' is none")
        against = None
        if compare:
            against = compare[0], _axis(declared, compare[0], "compare").spelled(compare[1])
        elif "variant" in declared:
            against = "variant", declared["variant"].defaults[-1]
        declarations.append(
            Declaration(
                body=body,
                suite=suite,
                name=name or body.__name__,
                axes=declared,
                sweeps={
                    key: _points(declared, key, sweep) for key, sweep in (sweeps or {}).items()
                },
                default_run=[str(sweep) for sweep in _listed(default_run)],
                compare=against,
                only_if=only_if,
                host_limit=host_limit or {},
                implied={
                    a: _axis(declared, a, "implied").spelled(v) for a, v in (implied or {}).items()
                },
                needs_gpu=needs_gpu,
                revision=revision,
            )
        )
        return body

    return declare if body is None else declare(body)
