"""The code that a script runs: where it is imported from, and a digest of its version."""

import hashlib
import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from gpubench._errors import is_users_file


def _users_folders() -> Iterator[tuple[int, Path]]:
    """The entries of sys.path that are not Python's or its libraries', with their positions."""
    for position, entry in enumerate(sys.path):
        folder = Path(entry).resolve()
        if is_users_file(str(folder / "module.py")) and not any(folder.glob("*.dist-info")):
            yield position, folder


def _checkout_of(script: Path) -> Path:
    return next((top for top in script.parents if (top / ".git").exists()), script.parent)


def _modules_installed_from_source() -> Iterator[str]:
    """The top-level modules and packages that pip has installed from a path or a URL.

    Each is given by its file, as `name.py` or `name/__init__.py`.
    """
    for distribution in importlib.metadata.distributions():
        is_of_conda = (distribution.read_text("INSTALLER") or "").strip() == "conda"
        if distribution.read_text("direct_url.json") and not is_of_conda:
            # An editable installation lists no files of its packages.
            for name in (distribution.read_text("top_level.txt") or "").split():
                yield f"{name}/__init__.py"
            yield from map(str, distribution.files or [])


def _sources_of_installed_modules(checkout: Path) -> list[str]:
    """The folders of the checkout from which those can be imported instead."""
    if not (checkout / ".git").exists() or not shutil.which("git"):
        return []
    installed = set(_modules_installed_from_source())
    listing = ["git", "-C", str(checkout), "ls-files", "-z", "--recurse-submodules", "*.py"]
    files = os.fsdecode(subprocess.run(listing, capture_output=True, check=False).stdout)
    folders: dict[str, Path] = {}
    for file in sorted(map(Path, files.split("\0")), key=lambda file: len(file.parts)):
        folder = file.parent.parent if file.name == "__init__.py" else file.parent
        module = str(file.relative_to(folder))
        if module in installed and not (checkout / folder / "__init__.py").exists():
            folders.setdefault(module, checkout / folder)
    return sorted(set(map(str, folders.values())))


def prefer_own_checkout(script: Path, other_script: Path) -> None:
    """For each side of --against, which must not import the kernels that it is compared with.

    Those may be installed, or on PYTHONPATH, from the checkout of `other_script`.
    """
    if script.parent == other_script.parent:
        return
    own, other = _checkout_of(script), _checkout_of(other_script)
    if own != other:
        for position, folder in _users_folders():
            is_own = folder.is_relative_to(own) and own.is_relative_to(other)
            if folder.is_relative_to(other) and not is_own:
                sys.path[position] = str(own / folder.relative_to(other))
        sys.path[:0] = [str(own), str(own / "src"), *_sources_of_installed_modules(own)]
    sys.path.insert(0, str(script.parent / "src"))


def _imported_names(file: Path) -> set[str]:
    """More than it imports, perhaps. Parsing a large package would take seconds."""
    statements = re.findall(r"(?m)^.*import(?:\\\r?\n|.)*", file.read_text("latin-1"))
    return set(re.findall(r"\w+(?:\.\w+)*", " ".join(statements)))


def _paths_of_module(folder: Path, name: str) -> Iterator[Path]:
    """The files and folders that the parts of a dotted name stand for, down to a package."""
    for part in name.split("."):
        if os.path.isfile(module := folder / f"{part}.py"):
            yield module
        folder /= part
        if not os.path.isdir(folder):
            return
        yield folder
        if (folder / "__init__.py").is_file():
            return


def _files_at(path: Path) -> Iterator[Path]:
    """A package counts whole, since any part of it may import another later."""
    if path.is_file():
        yield path
    elif (path / "__init__.py").is_file():
        yield from path.rglob("*.py")
    else:
        yield from path.glob("*.py")
        for package in path.glob("*/__init__.py"):
            yield from package.parent.rglob("*.py")


def _reachable_files(script: Path) -> set[Path]:
    """The user's files that the script imports, within functions too."""
    folders = [folder for _, folder in _users_folders()]
    found, unread = {script}, [script]
    seen_names, seen_paths = set[str](), set[Path]()
    while unread:
        names = _imported_names(unread.pop()) - seen_names
        seen_names |= names
        paths = {p for name in names for top in folders for p in _paths_of_module(top, name)}
        files = {file for path in paths - seen_paths for file in _files_at(path) if file.is_file()}
        seen_paths |= paths
        unread += files - found
        found |= files
    return found


def digest_of_code(script: Path) -> str:
    """Call it once the script has run. Libraries count by their versions, and paths not at all."""
    files = _reachable_files(script)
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
