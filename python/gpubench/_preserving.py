"""Puts the caller's tensors back as they were."""

import ctypes
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

from gpubench import _native
from gpubench._buffers import Buffers
from gpubench._layout import HOST
from gpubench._tensors import Found

_MAX_DEVICE_BYTES = 1 << 30  # further copies go to the host, so that a large model still fits

Restorer = Callable[[], None]  # writes only if the tensor has changed, as it may be read-only


def _save_from_host(found: Found) -> Restorer:
    start, size = found.layout.span
    memory = (ctypes.c_char * size).from_address(start)
    saved = memory.raw

    def restore() -> None:
        if memory.raw != saved:
            memory.raw = saved

    return restore


def _save_from_gpu(native: _native.Case, found: Found, to_host: bool) -> Restorer:
    start, size = span = found.layout.span
    copy = ctypes.create_string_buffer(size) if to_host else native.allocate(size)

    def address() -> int:
        return copy.address if isinstance(copy, _native.Allocation) else ctypes.addressof(copy)

    native.copy(address(), start, size)
    digest = native.digest([span])

    def restore() -> None:
        if native.digest([span]) != digest:
            native.copy(start, address(), size)

    return restore


def _restore_unless_moved(found: Found, restore: Restorer) -> None:
    if found.is_in_place():
        restore()


@contextmanager
def preserving(native: _native.Case, buffers: Buffers, tensors: Iterable[Found]) -> Iterator[None]:
    """Covers those on the case's device and on the host."""
    native.wait()
    device_bytes = 0
    with ExitStack() as undo:
        for found in tensors:
            framework, layout = found.framework, found.layout
            if not framework.has_memory(found.tensor) or not framework.is_writable(found.tensor):
                continue
            undo.enter_context(framework.keeping_gradient(found.tensor))
            if layout.size and layout.device == HOST:
                undo.callback(_restore_unless_moved, found, _save_from_host(found))
            elif layout.size and layout.device == buffers.device:
                device_bytes += layout.span_bytes
                restore = _save_from_gpu(native, found, device_bytes > _MAX_DEVICE_BYTES)
                undo.callback(_restore_unless_moved, found, restore)
        undo.callback(native.wait)
        yield
