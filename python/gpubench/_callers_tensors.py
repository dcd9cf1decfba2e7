"""Lets time() work on tensors of which nothing is declared: copies them, and learns their roles."""

import functools
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from gpubench import _native
from gpubench._buffers import Buffer, Buffers
from gpubench._expectation import Expectation
from gpubench._frameworks import Tensor
from gpubench._layout import Layout
from gpubench._native import Role
from gpubench._tensors import Found, with_tensors_replaced


def copies_of(arguments: Sequence[object], buffers: Buffers) -> list[Any]:
    """A tensor that is given twice has one copy."""
    copies: dict[Layout, Tensor] = {}

    def copy(name: str, found: Found) -> Tensor:
        if found.layout.device != buffers.device:
            return found.tensor
        if found.layout not in copies:
            found.require_plain(name)
            copies[found.layout] = buffers.add(
                Role.input, name, found, functools.partial(buffers.copy, found)
            )
        return copies[found.layout]

    return [
        with_tensors_replaced(argument, functools.partial(copy, f"argument {number}"))
        for number, argument in enumerate(arguments, 1)
    ]


def assign_roles(
    native: _native.Case,
    buffers: Buffers,
    arguments: Sequence[object],
    expectation: Expectation | None,
    written: Sequence[Buffer],
) -> None:
    """An argument that the call writes is an output if the reference does not read it.

    An output is poisoned, so a result that the caller has left in it cannot pass for the call's.
    One that holds a single value, such as zero, may be what a sum starts from, and is refilled.
    """
    written = [buffer for buffer in written if buffer.found.framework.is_mutable]
    for buffer in written:
        buffers.change_role(buffer, Role.in_place)
    if expectation is None:
        return

    def reference_with(spoil: Callable[[], object]) -> list[int]:
        for buffer in written:
            buffer.refill()
        spoil()
        native.wait()
        results = expectation.evaluate(arguments, buffers) or [buffer.found for buffer in written]
        digests = []
        for result in map(Found.contiguous, results):
            memory = native.allocate(result.layout.span_bytes)  # a reference may be on the host
            native.copy(memory.address, *result.layout.span)
            digests.append(native.digest([(memory.address, result.layout.span_bytes)]))
        return digests

    candidates = [b for b in written if not native.is_constant(b.layout.elements())]
    right = reference_with(lambda: None) if candidates else []
    outputs = []
    for buffer in candidates:
        start, size = buffer.layout.span
        # Zero is the one integer that is safe as an index.
        spoil = functools.partial(
            native.set_bytes, start, 0xFF if buffer.layout.is_real else 0, size
        )
        with suppress(Exception):  # then it reads that argument
            outputs += [buffer] if reference_with(spoil) == right else []
    for buffer in outputs:
        buffers.change_role(buffer, Role.output)
