"""The tensors that a call returns. Each is copied into an output of the harness, to be checked."""

import gc
from dataclasses import dataclass

from gpubench import _native
from gpubench._buffers import Buffers
from gpubench._errors import CaseFailed
from gpubench._frameworks import PYTHON_NUMBERS, Framework
from gpubench._layout import HOST, Layout
from gpubench._native import Role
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
    is_kept: bool = False  # the call returns the same memory each time


class Returned:
    def __init__(self, native: _native.Case, buffers: Buffers, is_in_own_process: bool) -> None:
        self._native = native
        self._buffers = buffers
        self._is_in_own_process = is_in_own_process
        self._copies: list[_Copy] = []
        self._count = 0
        self._latest_spans: set[tuple[int, int]] = set()
        self.targets: list[Target] = []
        self.kept: list[Found] = []  # results in memory that the call returns each time
        self.value: object = None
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
            is_kept = found.layout.address in kept_addresses
            self._copies.append(_Copy(index, target, found.framework, found.layout, is_kept))
            if is_kept and self._can_poison(self._copies[-1]):
                self.kept += [found] if found.framework.is_writable(found.tensor) else []
        self._native.returns_result(self.fetch, self.release)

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

    def release(self) -> tuple[list[tuple[int, int]], object]:
        """Frees the result. Returns the spans to poison, and what keeps them until then.

        The result's own memory may belong to a tensor that lives on. So this takes blocks of its
        size from the allocator, until that memory comes back: the next call will get one of them.
        """
        value, self.value, self.is_new = self.value, None, False
        gc.collect(0)  # the collector is off, and a cycle may hold a tensor
        copies = [copy for copy in self._copies if self._can_poison(copy)]
        if self.kept and value is not None:
            self._latest_spans = {found.layout.span for found in results_in(value)}
        spans = [f.layout.span for f in self.kept if f.layout.span in self._latest_spans]
        owners: list[object] = []
        del value
        for copy in copies:
            for _ in range(0 if copy.is_kept else _MAX_BLOCKS):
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

    def _can_poison(self, copy: _Copy) -> bool:
        return (
            copy.framework.is_mutable
            and copy.source.device == self._buffers.device
            and copy.source.size > 0
            and not self._buffers.holding(copy.source)
            and (not copy.is_kept or copy.source.memory_order() is not None)
        )
