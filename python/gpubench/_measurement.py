"""The order of events for a Python call: compile it, learn what it gives, and hand it over."""

import gc
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from gpubench import _native
from gpubench._allocations import GuardedAllocations
from gpubench._buffers import Buffer, Buffers
from gpubench._compiling import reporting_compilation
from gpubench._errors import CaseFailed
from gpubench._expectation import Comparison, Expectation
from gpubench._frameworks import Framework
from gpubench._native import Better, Role
from gpubench._returned import Returned
from gpubench._tensors import tensors_in

_MIN_INTEGERS = 64  # fewer are likely to be sizes or pointers

Call = Callable[..., object]
CustomCheck = Callable[[Returned], None]

# Told after the early calls which inputs they have changed.
RoleLearner = Callable[[list[Buffer]], None]


@contextmanager
def _without_garbage_collector() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Measurement:
    """`learn_roles` is for tensors of the caller's, of which nothing is declared."""

    def __init__(
        self,
        native: _native.Case,
        buffers: Buffers,
        arguments: Sequence[object],
        expectations: Sequence[Expectation],
        custom_checks: Sequence[CustomCheck],
        learn_roles: RoleLearner | None,
    ) -> None:
        self._native = native
        self._buffers = buffers
        self._arguments = arguments
        self._custom_checks = custom_checks
        self._learn_roles = learn_roles
        self._has_checks = bool(expectations or custom_checks)
        self._returned = Returned(native, buffers, is_in_own_process=learn_roles is None)
        self._comparisons = [
            Comparison(native, buffers, self._returned, expectation, arguments)
            for expectation in expectations
        ]
        self._of_result = [
            c
            for c, e in zip(self._comparisons, expectations, strict=True)
            if not e.buffer and e.row_key is None
        ]
        self._frameworks: set[Framework] = {buffer.found.framework for buffer in buffers.all}
        self._frameworks.update(found.framework for found in tensors_in(arguments))
        self._allocations = GuardedAllocations(native, self._frameworks)
        self._can_guard = False
        self._guards_next_call = False
        self._changed: list[Buffer] = []
        self._new_threads: set[threading.Thread] = set()

    def run(self, calls: Mapping[str, Call], is_blocking: bool) -> None:
        native = self._native
        for call in calls.values():
            self._make_first_call(call)
        with self._returned.restoring:
            if self._has_checks or self._learn_roles:
                self._study(list(calls.values())[-1])
            waiting = [framework for framework in self._frameworks if framework.has_own_stream]
            if waiting:
                native.uses_own_stream()
            timed = [(name, self._timed(call, waiting)) for name, call in calls.items()]
            with _without_garbage_collector():
                host_us = native.measure(timed, is_blocking)
        self._returned.value = None
        if any(not thread.is_alive() for thread in self._new_threads):
            raise CaseFailed(
                "the call returns while a thread that it has started is still running, so that "
                "work would go untimed; join it",
                "stray_work",
            )
        self._report(host_us, waits=is_blocking or bool(waiting))

    def _timed(self, call: Call, waiting: Sequence[Framework]) -> Callable[[], None]:
        returned, arguments = self._returned, self._arguments

        def timed() -> None:
            returned.value = None  # first, so that the call can have its memory again
            if self._guards_next_call:
                self._guards_next_call = False
                with self._allocations.active(returned.poison):
                    returned.value = call(*arguments)
            else:
                returned.value = call(*arguments)
            returned.is_new = True
            for framework in waiting:
                framework.wait_for(returned.value)

        return timed

    def _make_early_call(
        self, call: Callable[[], object], on_other_inputs: bool, zeroed: Buffer | None = None
    ) -> None:
        """Leaves the result in `_returned`, and the inputs as they were."""
        native, inputs = self._native, self._buffers.with_role(Role.input)
        errors: list[Exception] = []
        changed: list[Buffer] = []

        def observed() -> None:
            if zeroed:
                native.set_bytes(zeroed.layout.start, 0, zeroed.layout.span_bytes)
            before = [native.digest([buffer.layout.span]) for buffer in inputs]
            try:
                with reporting_compilation(native, "making the first calls", on_other_inputs):
                    self._returned.value = call()
            except Exception as error:
                errors.append(error)  # raised below, once the inputs have their own values again
            native.progress("waiting for the first calls", False, on_other_inputs)
            self._frameworks.update(found.framework for found in tensors_in(self._returned.value))
            native.wait()
            after = [native.digest([buffer.layout.span]) for buffer in inputs]
            changed.extend(
                b for b, old, new in zip(inputs, before, after, strict=True) if old != new
            )

        native.make_early_call(observed, on_other_inputs)
        for buffer in [*changed, zeroed] if zeroed else changed:
            buffer.refill()
        self._changed += changed
        if errors:
            raise errors.pop()

    def _varies_inputs(self) -> bool:
        return self._has_checks and self._native.checks and self._native.varies_inputs

    def _make_first_call(self, call: Call) -> None:
        """On other values of the inputs, so that whatever it keeps is wrong for the real ones."""
        if self._varies_inputs():
            with suppress(Exception):  # if it is the call's own fault, the next one raises it again
                self._make_early_call(lambda: call(*self._arguments), True)
                self._returned.require_on_device(self._returned.results())
                return
            self._native.varies_inputs = False
            self._native.warn(
                "the call fails on other values of its inputs, so it was not tested for a cached "
                "result"
            )
        self._make_early_call(lambda: call(*self._arguments), False)
        self._returned.require_on_device(self._returned.results())

    def _make_guarded_call(self, call: Call) -> set[int]:
        """Returns the addresses of the results that are not allocated anew."""
        earlier = self._returned.results()

        def guarded() -> object:
            threads = set(threading.enumerate())
            with self._allocations.active(self._returned.poison):
                result = call(*self._arguments)
                self._new_threads = set(threading.enumerate()) - threads
            return result

        try:
            self._make_early_call(guarded, self._varies_inputs())
        except CaseFailed:
            raise
        except Exception:  # a compiled function, for one, cannot be given other allocations
            self._make_early_call(lambda: call(*self._arguments), self._varies_inputs())
        else:
            self._can_guard = self._allocations.has_guarded_any
        return {f.layout.address for f in earlier} & {
            f.layout.address for f in self._returned.results()
        }

    def _look_for_writes(self, call: Call) -> None:
        """Writing changes nothing in an argument that holds the right result already."""
        for buffer in self._buffers.all:
            is_data = buffer.layout.is_real or buffer.layout.size >= _MIN_INTEGERS
            if is_data and buffer not in self._changed:
                with suppress(Exception):
                    self._make_early_call(lambda: call(*self._arguments), True, zeroed=buffer)
        if not self._changed:
            self._make_early_call(lambda: call(*self._arguments), False)

    def _study(self, call: Call) -> None:
        """Declares the outputs and the checks, which depend on what the call does."""
        native, returned = self._native, self._returned
        kept = self._make_guarded_call(call) if self._has_checks and native.checks else set()
        if self._learn_roles:
            if self._varies_inputs() and not returned.results():
                self._look_for_writes(call)
            given_back = [self._buffers.of(found.tensor) for found in returned.results()]
            self._learn_roles([b for b in self._buffers.all if b in (*self._changed, *given_back)])
        if not self._has_checks:
            return
        if native.checks and (names := [b.name for b in self._changed if not b.is_declared]):
            raise CaseFailed(f"the call writes {names[0]}; make it with output() or in_place()")
        if self._varies_inputs() and self._shapes_may_differ(kept):
            self._make_early_call(lambda: call(*self._arguments), False)
        returned.declare(kept)
        for comparison in self._comparisons:
            comparison.declare()
        for check in self._custom_checks:
            native.add_check(lambda check=check: check(returned))  # type: ignore[misc]
        if self._can_guard:
            native.add_reference_call(lambda: setattr(self, "_guards_next_call", True))

    def _shapes_may_differ(self, kept: set[int]) -> bool:
        """A selection's result has another shape on other values."""
        results = [f for f in self._returned.results() if not self._buffers.of(f.tensor)]
        if not results:
            return False
        # The reference's results could lie in such memory, which is poisoned before they are used.
        if kept or self._buffers.with_role(Role.in_place, Role.output) or not self._of_result:
            return True
        return self._of_result[0].expected_shapes() != [
            f.layout.shape for f in self._returned.results()
        ]

    def _report(self, host_us: float, waits: bool) -> None:
        native = self._native
        time = native.call_time()
        if time is None:
            return
        native.counter("host_time", round(host_us, 3), "µs", Better.neither)
        if native.launches is not None:
            native.counter("launches", native.launches, "", Better.neither)
        if native.gpu is not None and not waits and host_us > time[0]:
            native.warn(
                "the host takes longer to make the call than the GPU to run it, so a loop of such "
                "calls would be bound by host_time"
            )
