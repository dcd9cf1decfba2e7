"""Tells a call that compiles from one that hangs, by what is on the Python stacks."""

import subprocess
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType

from gpubench import _native

_PERIOD_S = 0.25

# Triton, JAX, CuPy and Numba each have a module `compiler`.
_COMPILER_MODULES = {"compiler", "convert_frame", "compile_fx"}
_TRIAL_MODULE = "triton.testing"  # times each of an autotuner's candidates


class _Stacks:
    def __init__(self) -> None:
        self._first_runs: dict[str, object] = {}  # by command line

    def activity(self) -> tuple[bool, FrameType | None]:
        """Whether a compiler runs, and the frame of an autotuner's current trial."""
        is_compiling, trial = False, None
        for innermost in sys._current_frames().values():
            for frame, _ in traceback.walk_stack(innermost):
                module = str(frame.f_globals.get("__name__"))
                is_compiling |= not _COMPILER_MODULES.isdisjoint(module.split("."))
                is_compiling |= module == "subprocess" and self._is_first_run(frame)
                trial = frame if module == _TRIAL_MODULE else trial
        return is_compiling, trial

    def _is_first_run(self, frame: FrameType) -> bool:
        """Any program may be a compiler, but one that is run again is polled or retried."""
        process = frame.f_locals.get("self")
        if not isinstance(process, subprocess.Popen) or not hasattr(process, "args"):
            return False
        return self._first_runs.setdefault(str(process.args), process) is process


@contextmanager
def reporting_compilation(
    native: _native.Case, doing: str, on_other_inputs: bool
) -> Iterator[None]:
    """The driver allows the block's compilers a long time in all, and the rest the usual one."""
    has_ended = threading.Event()

    def watch() -> None:
        stacks, reported, last_trial = _Stacks(), doing, None
        with suppress(_native.CaseEnded):  # the case keeps the cause
            while not has_ended.wait(_PERIOD_S):
                is_compiling, trial = stacks.activity()
                detail = "compiling" if is_compiling else "autotuning" if trial else doing
                if trial and trial is not last_trial:
                    native.progress(detail, is_compiling, on_other_inputs)
                elif detail != reported:
                    native.activity(detail, is_compiling, on_other_inputs)
                reported, last_trial = detail, trial or last_trial

    native.progress(doing, False, on_other_inputs)
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        has_ended.set()
        watcher.join()
