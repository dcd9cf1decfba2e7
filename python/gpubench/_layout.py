"""Where a tensor's elements lie and what they are, whichever framework owns them."""

import math
from dataclasses import dataclass, replace

from gpubench._native import Elements, Number

HOST = "cpu"

_MAX_SPANS = 64

_REALS = {
    "float16": Number.f16,
    "bfloat16": Number.bf16,
    "float32": Number.f32,
    "float64": Number.f64,
    "float8_e4m3fn": Number.e4m3,
    "float8_e5m2": Number.e5m2,
    "complex32": Number.f16,
    "complex64": Number.f32,
    "complex128": Number.f64,
}
_INTEGERS = {
    "bool": Number.unsigned,
    **{f"int{bits}": Number.signed for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": Number.unsigned for bits in (8, 16, 32, 64)},
}


def device_name(gpu: int | None) -> str:
    """As PyTorch spells it, for AMD's GPUs too."""
    return HOST if gpu is None else f"cuda:{gpu}"


def contiguous_strides(shape: tuple[int, ...], itemsize: int) -> tuple[int, ...]:
    return tuple(itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclass(frozen=True)
class Layout:
    address: int  # of the element whose indices are all zero
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in bytes
    dtype: str  # as NumPy names it
    itemsize: int
    device: str

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def number(self) -> Number:
        return _REALS.get(self.dtype) or _INTEGERS.get(self.dtype) or Number.other

    @property
    def is_real(self) -> bool:
        return self.dtype in _REALS

    @property
    def is_complex(self) -> bool:
        return self.dtype.startswith("complex")

    def _reaches(self) -> list[int]:
        return [(length - 1) * step for length, step in zip(self.shape, self.strides, strict=True)]

    @property
    def start(self) -> int:
        """The lowest address."""
        return self.address + sum(min(reach, 0) for reach in self._reaches() if self.size)

    @property
    def span_bytes(self) -> int:
        """From there to the end of the last element, with any gaps."""
        return sum(map(abs, self._reaches())) + self.itemsize if self.size else 0

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.span_bytes

    def holds(self, other: "Layout") -> bool:
        return self.device == other.device and 0 <= other.start - self.start < self.span_bytes

    def own_spans(self) -> list[tuple[int, int]]:
        """Its span or, as gaps may hold other data, some elements from the first to the last."""
        if self.memory_order() is not None:
            return [self.span]
        indices = {part * (self.size - 1) // (_MAX_SPANS - 1) for part in range(_MAX_SPANS)}
        return [(self._address_of(index), self.itemsize) for index in indices]

    def _address_of(self, index: int) -> int:
        address = self.address
        for length, step in zip(self.shape[::-1], self.strides[::-1], strict=True):
            index, place = divmod(index, length)
            address += place * step
        return address

    def memory_order(self) -> tuple[int, ...] | None:
        """The axes from the slowest to the fastest. None if the elements have gaps or repeats."""
        order = tuple(sorted(range(len(self.shape)), key=lambda axis: -self.strides[axis]))
        steps = contiguous_strides(tuple(self.shape[axis] for axis in order), self.itemsize)
        is_dense = self.size == 0 or all(
            self.strides[axis] == step or self.shape[axis] == 1
            for axis, step in zip(order, steps, strict=True)
        )
        return order if is_dense else None

    def contiguous_at(self, address: int, device: str) -> "Layout":
        strides = contiguous_strides(self.shape, self.itemsize)
        return replace(self, address=address, strides=strides, device=device)

    @property
    def numbers(self) -> int:
        """In the span; a complex element is two."""
        return self.span_bytes // self.itemsize * (2 if self.is_complex else 1)

    def elements(self, limit: int | None = None) -> Elements:
        count = self.numbers if limit is None else min(self.numbers, limit)
        width = self.itemsize // 2 if self.is_complex else self.itemsize
        return Elements(self.start, count, width, self.number)
