"""Makes this interpreter a gpubench program whose benchmarks are those of a script.

The program starts it with the script, the file that names its suite, the script that it is
compared with if there is one, and a command line.
"""

import faulthandler
import gc
import os
import re
import signal
import sys
import types
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from gpubench import _frameworks, _native
from gpubench._benchmark import Declaration, Value, arguments_for, declarations
from gpubench._case import Case, memos
from gpubench._errors import CaseFailed, describe, print_traceback
from gpubench._sources import digest_of_code, prefer_own_checkout

_first_flags: dict[str, str] = {}


def _record_frameworks() -> None:
    for name, flag in _frameworks.precision_flags().items():
        _first_flags.setdefault(name, flag)
    for name, text in (_frameworks.versions() | _first_flags).items():
        _native.record_version(name, text)


def _run_body(declaration: Declaration, native: _native.Case) -> tuple[str, str, str] | None:
    # What earlier cases have left must not take this one's memory.
    gc.collect()
    for framework in _frameworks.imported_frameworks():
        framework.free_cached_memory()
    values = declaration.values(native.params)
    try:
        with ExitStack() as stack:
            case = Case(native, values, stack)
            _frameworks.seed_all(case.seed)
            declaration.body(case, **arguments_for(declaration.body, values))
    except CaseFailed as failure:
        return "failed", failure.reason_code, describe(failure)
    except (Exception, SystemExit) as error:
        frameworks = _frameworks.imported_frameworks()
        if isinstance(error, MemoryError) or any(f.is_out_of_memory(error) for f in frameworks):
            memos.clear()
            return "skipped", "out_of_memory", f"out of memory: {describe(error)}"
        print_traceback(error)
        return "failed", "exception", describe(error)
    finally:
        _record_frameworks()
    for name, flag in _frameworks.precision_flags().items():
        if flag != _first_flags[name]:
            native.note(f"{name} is {flag}")
    return None


def _is_possible(declaration: Declaration, point: Mapping[str, Value]) -> bool:
    rule = declaration.only_if
    try:
        return rule is None or bool(rule(**arguments_for(rule, declaration.values(point))))
    except Exception as error:
        raise ValueError(f"only_if of {declaration.name}: {describe(error)}") from None


def _register(declaration: Declaration, default_suite: str) -> None:
    suite = declaration.suite or default_suite
    native = _native.Benchmark(suite, declaration.name, partial(_run_body, declaration))
    native.describe((declaration.body.__doc__ or "").strip().partition("\n")[0])
    for name, axis in declaration.axes.items():
        limit, implied = declaration.host_limit.get(name), declaration.implied.get(name)
        native.axis(name, axis.defaults, list(axis.named), limit, implied)
    for name, points in declaration.sweeps.items():
        native.sweep(name, points)
    native.default_run(declaration.default_run)
    native.revision(declaration.revision)
    if declaration.only_if:
        native.only_if(partial(_is_possible, declaration))
    if declaration.compare:
        native.compare(*declaration.compare)
    if not declaration.needs_gpu:
        native.also_on_host()


def _import(script: Path) -> None:
    """As Python runs a script, but for its name: a block under `__main__` is left out."""
    module = sys.modules["__bench__"] = types.ModuleType("__bench__")
    module.__file__ = str(script)
    sys.path.insert(0, str(script.parent))
    exec(compile(script.read_bytes(), script, "exec"), vars(module))


def _load(name: str, namesake: str, rival: str) -> str:
    script = Path(name).resolve()
    if rival:
        prefer_own_checkout(script, Path(rival).resolve())
    try:
        _import(script)
        for declaration in declarations:
            _register(declaration, re.sub(r"[^\w.-]", "_", Path(namesake).stem, flags=re.ASCII))
    except BaseException as error:
        print_traceback(error)
        missing = isinstance(error, ModuleNotFoundError)
        remedy = f"; install it for {sys.executable}, or give --python" if missing else ""
        if rival and isinstance(error, ImportError):
            remedy += (
                "; each side imports from its own checkout, so a package with built parts needs "
                "--against ENVIRONMENT"
            )
        raise ValueError(f"cannot import {name}: {describe(error)}{remedy}") from None
    if not declarations:
        raise ValueError(
            f"{name} has no benchmark; put @gpubench.benchmark(...) on a function, outside any "
            "`if __name__ == '__main__'`"
        )
    _record_frameworks()
    gc.freeze()  # so that the collection before each case is quick
    return digest_of_code(script)


def main() -> None:
    script, namesake, rival, *command_line = sys.argv[1:]
    sys.argv = [script]
    sys.stdout = sys.stderr  # standard output carries the protocol, or results
    if command_line[1:] == ["worker"]:
        sys.stdin = open(os.devnull)  # noqa: SIM115
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR1, chain=True)  # the driver's signal for a hang
    # JAX would take most of the card, which the checks and a second worker need too.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    words = [os.fsencode(word) for word in command_line]
    load = partial(_load, script, namesake, rival)
    sys.exit(_native.run_script(os.fsencode(script), load, words))
