"""Turns exceptions into messages that name the cause and the user's line."""

import os
import sys
import traceback
from collections.abc import Iterable

_PACKAGE = os.path.dirname(__file__) + os.sep
_STDLIB = os.path.dirname(os.__file__) + os.sep
_MAX_MESSAGE_LENGTH = 600
_MAX_PLACES = 4


class CaseFailed(Exception):
    """A call is wrong, or cannot be timed. `reason_code` is that of result files."""

    def __init__(self, reason: str, reason_code: str = "wrong_result") -> None:
        super().__init__(reason)
        self.reason_code = reason_code


CaseFailed.__module__ = "gpubench"


def is_users_file(path: str) -> bool:
    is_installed = "/site-packages/" in path or "/dist-packages/" in path
    return not is_installed and not path.startswith((_PACKAGE, _STDLIB, "<frozen", "<string>"))


def _places(frames: Iterable[traceback.FrameSummary]) -> list[str]:
    """The user's own, innermost first."""
    here = os.getcwd() + os.sep
    return [
        f"{frame.filename.removeprefix(here)}, line {frame.lineno}"
        for frame in reversed(list(frames))
        if is_users_file(frame.filename)
    ]


def users_line() -> str:
    """Where the user's code has called this package."""
    frames = traceback.StackSummary.extract(
        traceback.walk_stack(sys._getframe()), lookup_lines=False
    )
    return next(iter(_places(reversed(frames))), "an unknown line")


def describe(error: BaseException) -> str:
    """One line: the exception, and where the user's code led to it."""
    frames = list(traceback.extract_tb(error.__traceback__))
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        frames.append(traceback.FrameSummary(error.filename, error.lineno, ""))
        message = error.msg
    message = " ".join(message.split())
    # A compiler's message quotes the source first, and ends with the cause.
    if len(message) > _MAX_MESSAGE_LENGTH:
        half = _MAX_MESSAGE_LENGTH // 2
        message = f"{message[:half]} ... {message[-half:]}"
    if not isinstance(error, CaseFailed):
        message = f"{type(error).__name__}: {message}" if message else type(error).__name__
    if places := list(dict.fromkeys(_places(frames)))[:_MAX_PLACES]:
        message += f" (at {', called from '.join(places)})"
    return message.encode(errors="backslashreplace").decode()


def print_traceback(error: BaseException) -> None:
    """To standard error, without this package's frames."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_PACKAGE)]
    sys.stderr.write("".join(report.format()))
