"""Finds the tensors in arguments and results, which may be nested in tuples, lists and dicts."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from gpubench._errors import CaseFailed
from gpubench._frameworks import PYTHON_NUMBERS, Framework, Tensor, framework_of
from gpubench._layout import HOST, Layout


@dataclass(frozen=True)
class Found:
    tensor: Tensor
    framework: Framework
    layout: Layout

    def contiguous(self, order: tuple[int, ...] | None = None) -> "Found":
        order = tuple(range(len(self.layout.shape))) if order is None else order
        tensor = self.framework.contiguous(self.tensor, order)
        return Found(tensor, self.framework, self.framework.layout(tensor))

    def is_in_place(self) -> bool:
        """Whether the tensor still holds the layout's memory: resize_() would move it."""
        try:
            now = self.framework.layout(self.tensor)
        except RuntimeError:  # a CUDA graph has taken back the memory of its earlier result
            return False
        return now.holds(self.layout) and sum(self.layout.span) <= sum(now.span)

    def require_plain(self, what: str) -> None:
        if not self.framework.is_plain(self.tensor):
            kind = type(self.tensor).__name__
            raise CaseFailed(f"{what} is a {kind}, and a subclass may put off or hide its work")

    def require_on(self, device: str, what: str) -> None:
        """A single number may be on the host."""
        found = self.layout.device
        if found != device and (found != HOST or self.layout.shape):
            remedy = "make it on c.device" + (
                ", or run with --device host" if found == HOST else ""
            )
            raise CaseFailed(
                f"{what} is on the device {found}, and the case runs on {device}; {remedy}",
                "exception",
            )


def as_found(value: object) -> Found | None:
    framework = framework_of(value)
    return Found(value, framework, framework.layout(value)) if framework else None


def _leaves(value: object) -> Iterator[object]:
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value, key=str)]
    if isinstance(value, tuple | list):
        for item in value:
            yield from _leaves(item)
    else:
        yield value


def tensors_in(value: object) -> list[Found]:
    return [found for leaf in _leaves(value) if (found := as_found(leaf))]


def results_in(value: object) -> list[Found]:
    """The same, with numbers as tensors without axes."""
    numpy: Any = sys.modules.get("numpy")
    results = []
    for leaf in _leaves(value):
        if numpy and isinstance(leaf, numpy.number | numpy.bool_):
            leaf = numpy.asarray(leaf)
        elif isinstance(leaf, int | float):
            leaf = PYTHON_NUMBERS.Scalar(leaf)
        results += tensors_in(leaf)
    return results


def with_tensors_replaced(value: Any, replace: Callable[[Found], Tensor]) -> Any:
    """A container that holds no tensor stays the same object."""
    if found := as_found(value):
        return replace(found)
    if not tensors_in(value):
        return value
    if isinstance(value, dict):
        return {key: with_tensors_replaced(item, replace) for key, item in value.items()}
    items = [with_tensors_replaced(item, replace) for item in value]
    return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
