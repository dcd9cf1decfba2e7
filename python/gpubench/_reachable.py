"""Finds the tensors that a function can change without being given them."""

import functools
import inspect
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace

from gpubench._errors import is_users_file
from gpubench._frameworks import imported_frameworks
from gpubench._tensors import Found, as_found

_ATOMS = {bool, int, float, str, bytes, type(None)}


def _is_users_module(module: object) -> bool:
    facts = getattr(module, "__dict__", {})  # getattr() would wake a lazy module
    path = facts.get("__file__")
    return is_users_file(path) if isinstance(path, str) else facts.get("__name__") == "__main__"


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _parts_of_function(function: FunctionType) -> list[object]:
    parts: list[object] = [function.__defaults__, function.__kwdefaults__]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it has no value yet
            parts.append(cell.cell_contents)
    path = function.__globals__.get("__file__")
    if not isinstance(path, str) or is_users_file(path):
        names = set(_names_in(function.__code__))
        parts += [function.__globals__.get(name) for name in names]
        modules = [p for p in parts if isinstance(p, ModuleType) and _is_users_module(p)]
        parts += [vars(module).get(name) for module in modules for name in names]
    return parts


def _parts_of(value: object) -> list[object]:
    """A library's own objects and globals are left alone: their state is not the caller's."""
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, tuple | list | set | frozenset | deque):
        return list(value)
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, FunctionType):
        return _parts_of_function(value)
    if isinstance(value, MethodType):
        return [value.__self__, value.__func__]
    if inspect.isbuiltin(value):
        return [value.__self__]
    parts = [part for framework in imported_frameworks() for part in framework.state_of(value)]
    kind = value if isinstance(value, type) else type(value)
    if kind is SimpleNamespace or _is_users_module(sys.modules.get(kind.__module__)):
        parts += [*getattr(value, "__dict__", {}).values(), *kind.__mro__]
    return parts


def tensors_reachable_from(*roots: object) -> list[Found]:
    """Through closures, globals, containers, the user's objects, and PyTorch's modules."""
    found: list[Found] = []
    seen: dict[int, object] = {}  # holds them too, so that no id is used again
    unread = list(roots)
    while unread:
        value = unread.pop()
        if type(value) in _ATOMS or id(value) in seen:
            continue
        seen[id(value)] = value
        # A deleted, sharded or fake tensor has no address, and the call need not use it.
        with suppress(Exception):
            unread += _parts_of(value)
            found += filter(None, [as_found(value)])
    return found
