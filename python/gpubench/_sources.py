"""A digest of the code that a script runs, which tells one version of it from another."""

import hashlib
import modulefinder
import os
import sys
from contextlib import suppress
from pathlib import Path

from gpubench._errors import is_users_file


def _neighbours(script: Path) -> set[str]:
    """The modules beside the script that it imports, within functions too."""
    finder = modulefinder.ModuleFinder([str(script.parent)])
    with suppress(SyntaxError, ImportError):  # the case that imports such a module says so
        finder.run_script(str(script))
    return {path for module in finder.modules.values() if (path := vars(module)["__file__"])}


def digest_of_code(script: Path) -> str:
    """Call it once the script has run. Libraries count by their versions, and paths not at all."""
    files = _neighbours(script)
    parts = set()
    for name, module in list(sys.modules.items()):
        facts = getattr(module, "__dict__", {})  # getattr() would wake a lazy module
        path, version = facts.get("__file__"), facts.get("__version__")
        if isinstance(path, str) and is_users_file(path) and os.path.isfile(path):
            files.add(path)
        elif isinstance(version, str) and "." not in name:
            parts.add(f"{name} {version}")
    parts |= {hashlib.sha256(Path(path).read_bytes()).hexdigest() for path in files}
    return hashlib.sha256("\n".join(sorted(parts)).encode()).hexdigest()[:16]
