"""A digest of the code that a script runs, which tells one version of it from another."""

import ast
import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gpubench._errors import is_users_file


def _imported_names(file: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):  # the case that imports such a file says so
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _neighbours(script: Path) -> set[Path]:
    """The files beside and below the script that it imports, within functions too."""
    found, unread = {script}, [script]
    while unread:
        for name in _imported_names(unread.pop()):
            path = script.parent
            for part in name.split("."):
                path /= part
                files = {f for f in (path.with_suffix(".py"), path / "__init__.py") if f.is_file()}
                unread += [file for file in files - found if file.parent == script.parent]
                found |= files
    return found


def digest_of_code(script: Path) -> str:
    """Call it once the script has run. Libraries count by their versions, and paths not at all."""
    files = _neighbours(script)
    parts = set()
    for name, module in list(sys.modules.items()):
        facts = getattr(module, "__dict__", {})  # getattr() would wake a lazy module
        path, version = facts.get("__file__"), facts.get("__version__")
        if isinstance(path, str) and is_users_file(path) and os.path.isfile(path):
            files.add(Path(path))
        elif isinstance(version, str) and "." not in name:
            parts.add(f"{name} {version}")
    parts |= {hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
    return hashlib.sha256("\n".join(sorted(parts)).encode()).hexdigest()[:16]
