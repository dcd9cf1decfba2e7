"""The tensors that a call returns. Each is copied into an output of the harness, to be checked."""

import gc
from contextlib import ExitStack
from dataclasses import dataclass

from gpubench import _native
from gpubench._buffers import Buffers
from gpubench._errors import CaseFailed
from gpubench._frameworks import PYTHON_NUMBERS, Framework
from gpubench._kept import KeptMemory
from gpubench._layout import HOST, Layout
from gpubench._native import Role
from gpubench._preserving import preserving
from gpubench._tensors import Found, results_in

_MAX_BLOCKS = 3  # of free memory that are poisoned for one result


@dataclass
class Target:
    """Memory that a reference is held against."""

    layout: Layout
    label: str
    is_returned: bool = False
    is_python_number: bool = False


@dataclass
class _Copy:
    index: int  # among the call's results
    target: Target
    framework: Framework
    source: Layout  # of the latest result
    kept: KeptMemory


class Returned:
    def __init__(self, native: _native.Case, buffers: Buffers, is_in_own_process: bool) -> None:
        self._native = native
        self._buffers = buffers
        self._is_in_own_process = is_in_own_process
        self._copies: list[_Copy] = []
        self._count = 0
        self.targets: list[Target] = []
        self.restoring = ExitStack()  # closing it takes the poison out of the caller's memory
        self.value: object = None
        self.poison = 0xFF  # the byte for the next call's memory; the harness has two in turn
        self.is_new = False  # not fetched yet
        self.problem: CaseFailed | None = None  # with the result that was fetched last
        self.has_other_free_blocks = True  # as after a reference

    def results(self) -> list[Found]:
        """A bare number beside an output is taken for a status."""
        if isinstance(self.value, int) and self._buffers.with_role(Role.output, Role.in_place):
            return []
        return results_in(self.value)

    def require_on_device(self, results: list[Found]) -> None:
        for found in results:
            if self._is_in_own_process or found.layout.device != HOST:
                found.require_on(self._buffers.device, "the call's result")

    def declare(self, kept_addresses: set[int]) -> None:
        """Makes the outputs, for results like the latest."""
        results = self.results()
        self._count = len(results)
        for index, found in enumerate(results):
            name = f"result {index + 1}" if len(results) > 1 else "result"
            buffer = self._buffers.holding(found.layout)
            if (
                buffer
                and buffer.role in (Role.output, Role.in_place)
                and buffer.layout == found.layout
                and buffer.layout.memory_order() is not None
            ):
                self.targets.append(Target(buffer.layout, buffer.label))
                continue
            layout = found.layout.contiguous_at(0, self._buffers.device)
            address = self._native.add_output(name, layout.elements())
            layout = layout.contiguous_at(address, layout.device)
            target = Target(layout, f"the call's {name}", True, found.framework is PYTHON_NUMBERS)
            self.targets.append(target)
            copy = _Copy(index, target, found.framework, found.layout, KeptMemory(self._save))
            self._copies.append(copy)
            if self._can_poison(found.framework, found.layout):
                copy.kept.note(found, found.layout.address in kept_addresses)
        self._native.returns_result(self.fetch, self.release)

    def _save(self, kept: Found) -> None:
        if not self._is_in_own_process:
            self.restoring.enter_context(preserving(self._native, self._buffers, [kept]))

    def _watch(self, results: list[Found]) -> None:
        for copy in self._copies if len(results) == self._count else []:
            if self._can_poison(results[copy.index].framework, results[copy.index].layout):
                copy.kept.note(results[copy.index])

    def fetch(self) -> None:
        if not self.is_new or not self._copies:
            return
        self.is_new, self.problem = False, None
        try:
            results = self.results()
            self._require_like_first(results)
        except CaseFailed as problem:
            # Other values of the inputs may give another shape, so only a check objects.
            self.problem = problem.with_traceback(None)
            return
        self._watch(results)
        for copy in self._copies:
            copy.source = results[copy.index].layout
            contiguous = results[copy.index].contiguous()
            self._native.copy(copy.target.layout.start, *contiguous.layout.span)

    def _require_like_first(self, results: list[Found]) -> None:
        if len(results) != self._count:
            raise CaseFailed(f"the call returns {len(results)} results, and at first {self._count}")
        self.require_on_device(results)
        for copy in self._copies:
            found, first = results[copy.index], copy.target.layout
            found.require_plain(copy.target.label)
            if (found.layout.shape, found.layout.dtype) != (first.shape, first.dtype):
                raise CaseFailed(
                    f"{copy.target.label} has the shape {found.layout.shape} and the type "
                    f"{found.layout.dtype}, and at first had {first.shape} and {first.dtype}"
                )

    def snapshot(self) -> object:
        """The result as the outputs hold it, in new tensors: one, or a tuple of them."""
        if self.problem:
            raise self.problem
        results = self.results()
        values = [found.tensor for found in results]
        for copy in self._copies:
            like = results[copy.index].contiguous()
            tensor, layout, _ = copy.framework.empty_with_bands(like.tensor, 0)
            self._native.copy(layout.start, *copy.target.layout.span)
            values[copy.index] = tensor.memory[0] if copy.target.is_python_number else tensor
        return values[0] if len(values) == 1 else tuple(values)

    def release(self, poison: int) -> tuple[list[tuple[int, int]], object]:
        """Frees the result. Returns the spans to poison, and what keeps them until then.

        The result's own memory may belong to a tensor that lives on. So this takes blocks of its
        size from the allocator, until that memory comes back: the next call will get one of them.
        """
        self.poison = poison
        if self.is_new:
            self._watch(self.results())
        self.value, self.is_new = None, False
        gc.collect(0)  # the collector is off, and a cycle may hold a tensor
        spans = [span for copy in self._copies for span in copy.kept.spans_to_poison()]
        owners: list[object] = []
        for copy in self._copies:
            is_freed = (
                self._can_poison(copy.framework, copy.source) and copy.source not in copy.kept
            )
            for _ in range(_MAX_BLOCKS if is_freed else 0):
                size = copy.source.span_bytes
                try:
                    owner, address = copy.framework.allocate(size, copy.source.device)
                except Exception as error:
                    if not copy.framework.is_out_of_memory(error):
                        raise
                    break
                owners.append(owner)
                spans.append((address, size))
                if address == copy.source.start and not self.has_other_free_blocks:
                    break
        self.has_other_free_blocks = False
        return spans, owners

    def _can_poison(self, framework: Framework, result: Layout) -> bool:
        """The harness sees to every declared tensor but scratch."""
        buffer = self._buffers.holding(result)
        return (
            framework.is_mutable
            and result.device == self._buffers.device
            and result.size > 0
            and (buffer is None or buffer.role == Role.scratch)
        )
