"""Tells a call that compiles from one that hangs, by what is on the Python stacks."""

import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType

from gpubench import _native

_PERIOD_S = 0.25

# Triton, JAX, CuPy and Numba each have a module `compiler`; nvcc and ninja run under subprocess.
_COMPILER_MODULES = {"compiler", "convert_frame", "compile_fx", "subprocess"}
_TRIAL_MODULE = "triton.testing"  # times each of an autotuner's candidates


def _activity() -> tuple[bool, FrameType | None]:
    """Whether a compiler runs, and the frame of an autotuner's current trial."""
    is_compiling, trial = False, None
    for innermost in sys._current_frames().values():
        for frame, _ in traceback.walk_stack(innermost):
            module = str(frame.f_globals.get("__name__"))
            is_compiling = is_compiling or not _COMPILER_MODULES.isdisjoint(module.split("."))
            trial = frame if module == _TRIAL_MODULE else trial
    return is_compiling, trial


@contextmanager
def reporting_compilation(
    native: _native.Case, doing: str, on_other_inputs: bool
) -> Iterator[None]:
    """The driver allows a compiler a long silence, and the rest of the block the usual one."""
    has_ended = threading.Event()

    def watch() -> None:
        reported: tuple[bool, FrameType | None] = (False, None)
        with suppress(_native.CaseEnded):  # the case keeps the cause
            while not has_ended.wait(_PERIOD_S):
                if (activity := _activity()) != reported:
                    is_compiling, trial = reported = activity
                    detail = "compiling" if is_compiling else "autotuning" if trial else doing
                    native.progress(detail, is_compiling, on_other_inputs)

    native.progress(doing, False, on_other_inputs)
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        has_ended.set()
        watcher.join()
