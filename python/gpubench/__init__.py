"""Times, checks and gates kernels that are called from Python. The manual is docs/python.md."""

from gpubench._benchmark import benchmark, powers_of_two
from gpubench._case import CallTime, Case
from gpubench._errors import CaseFailed
from gpubench._load import load
from gpubench._native import version as _version
from gpubench._timing import Timing, do_bench, time

__version__ = _version
__all__ = [
    "CallTime",
    "Case",
    "CaseFailed",
    "Timing",
    "benchmark",
    "do_bench",
    "load",
    "powers_of_two",
    "time",
]
