"""How the storage scripts start fio, and read its output."""

import json
from pathlib import Path
from typing import Any


def command(folder: Path, direction: str, jobs: str) -> list[str]:
    """Writes the job file into `folder`. `jobs` may begin with further global settings."""
    settings = f"rw={direction}\nthread\ngroup_reporting\nfile_service_type=sequential\nopenfiles=1"
    file = folder / "jobs.fio"
    # Its buffers get huge pages, as gpubench's do: direct I/O into small pages can be far slower.
    file.write_text(f"[global]\n{settings}\niomem_align=2m\n{jobs}\n")
    huge_pages = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1"
    return ["env", huge_pages, "fio", "--output-format=json", str(file)]


def totals(output: str, direction: str) -> Any:
    """The figures of all jobs together. Warnings may come before the JSON."""
    return json.loads(output[output.index("{") :])["jobs"][0][direction]
