"""Result files as rows."""

import json
import os
from typing import Any

from gpubench import _native

# The columns of `run --csv` after the axes, and where a case holds each.
_COLUMNS = {
    "backend": ("backend",),
    "status": ("status",),
    "reason_code": ("reason_code",),
    "checked": ("checked",),
    "median_us": ("time_us", "median"),
    "mean_us": ("time_us", "mean"),
    "min_us": ("time_us", "min"),
    "ci_low_us": ("time_us", "ci_low"),
    "ci_high_us": ("time_us", "ci_high"),
    "noise_percent": ("sampling", "noise_percent"),
    "sample_count": ("sampling", "samples"),
    "stopped_by": ("sampling", "stopped_by"),
    "blocked": ("method", "blocked"),
    "traffic_bytes": ("traffic_bytes",),
    "gb_per_s": ("rates", "gb_per_s"),
    "tflop_per_s": ("rates", "tflop_per_s"),
    "items_per_s": ("rates", "items_per_s"),
    "ceiling_percent": ("rates", "ceiling_percent"),
    "temperature_c": ("conditions", "temperature_c"),
    "clock_mhz": ("conditions", "clock_mhz"),
    "reason": ("reason",),
    "warnings": ("warnings",),
    "checked_calls": ("checked_calls",),
    "goal_met": ("goal_met",),
}


def _row(source: str, case: dict[str, Any]) -> dict[str, Any]:
    figures = {}
    for column, (*records, key) in _COLUMNS.items():
        figures[column] = (case.get(records[0], {}) if records else case).get(key)
    figures["warnings"] = "; ".join(figures["warnings"] or [])
    figures["source_file"] = source
    row = {key: case[key] for key in ("id", "suite", "benchmark")}

    def add(prefix: str, name: str, value: object) -> None:
        while name in row or name in figures:  # another tool's file may use any name
            name = prefix + name
        row[name] = value

    for name, value in case["params"].items():
        add("param_", name, value)
    row |= figures
    for name, counter in case.get("counters", {}).items():
        add("counter_", name, counter["value"])
    return row


def load(path: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """One dict for each case, with the columns of `run --csv`: `pandas.DataFrame(load(path))`.

    Reads what `gpubench compare` does: a file of gpubench or of another tool, or a folder of them.
    Raises ValueError, which names the file and the place.
    """
    cases = _native.read_cases(os.fsencode(os.path.expanduser(path)))
    return [_row(source, json.loads(text)) for source, text in cases]
