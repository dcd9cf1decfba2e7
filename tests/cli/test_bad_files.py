"""Files that are damaged, foreign or only spelled differently, through every command that reads."""

import json
import os
import re
from pathlib import Path

import pytest
from result_samples import SAMPLE_V1, case, compared, document, load, write

GOOD = json.dumps(document([case(1), case(2)]), indent=2)
COMMANDS = [
    "compare bad.json good.json",
    "compare good.json bad.json",
    "report good.json bad.json --csv kept.csv",
    "baseline update good.json bad.json",
    "baseline update bad.json good.json",
]


def with_case(**keys):
    return json.dumps(document([case(1), {**case(2), **keys}])).encode()


def nested(levels):
    return GOOD.replace("{", '{"deep": ' + "[" * (levels - 1) + "]" * (levels - 1) + ",", 1)


BAD = {
    "empty": (b"", "empty"),
    "blank": (b" \r\n", "empty"),
    "cut off": (GOOD[:300].encode(), "cut off: parse error at line"),
    "UTF-16": (GOOD.encode("utf-16"), "at byte 1: the file is UTF-16"),
    "UTF-16 without a mark": (GOOD.encode("utf-16-be"), "at byte 1: the file is UTF-16"),
    "Latin-1": (GOOD.replace("H100", "µ").encode("latin-1"), "UTF-8"),
    "CSV": (b"id,status\r\na,ok\r\n", "not valid JSON: parse error at line 1"),
    "two files joined": ((GOOD + GOOD).encode(), "expected end of input"),
    "foreign object": (b'{"name": "left-pad"}', "at the top level: not a result file"),
    "foreign list": (b"[1, 2]", "at the top level: not a result file"),
    "too deep": (nested(65).encode(), "limit of 64 levels"),
    "brackets only": (b"[" * 1_000_000, "at byte 65"),
    "newer version": (GOOD.replace('"version": 1', '"version": 2').encode(), "format version 2"),
    "unknown status": (with_case(status="fine"), "at .results[1].status: expected one of ok"),
    "text for a time": (with_case(time_us={"median": "1,5"}), ".results[1].time_us.median"),
    "NaN for a time": (with_case(time_us={"median": float("nan")}), ".results[1].time_us.median"),
    "negative time": (with_case(time_us={"median": -1}), "at case 2, s/b[n=2]: a time is negative"),
    "no params": (with_case(params=None), "at .results[1]: 'params' is missing"),
    "one case twice": (with_case(params={"n": 1.0}), "appears twice"),
}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(("content", "cause"), BAD.values(), ids=BAD)
def test_bad_file_is_named_with_its_cause_and_nothing_is_lost(gpubench, command, content, cause):
    files = {"bad.json": content, "good.json": GOOD.encode(), "kept.csv": b"earlier"}
    for name, data in files.items():
        Path(name).write_bytes(data)
    done = gpubench(command, code=2)
    assert "bad.json: " in done.stderr
    assert cause in done.stderr
    assert done.stdout == ""
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == files


def test_absent_file_and_empty_folder(gpubench):
    Path("folder").mkdir()
    assert "absent.json: cannot be read" in gpubench("report absent.json", code=2).stderr
    assert "folder: the folder holds no .json" in gpubench("report folder", code=2).stderr


def test_huge_file_is_refused(gpubench):
    os.truncate(write("huge.json", [case()]), 512 * 2**20 + 1)
    assert "huge.json: larger than the limit of 512" in gpubench("report huge.json", code=2).stderr


def rebuilt(value, change):
    """Applies `change` to every object but those whose keys are data."""
    if isinstance(value, list):
        return [rebuilt(item, change) for item in value]
    if not isinstance(value, dict):
        return value
    data = ("params", "versions", "settings", "ceilings")
    return change({k: v if k in data else rebuilt(v, change) for k, v in value.items()})


SAME = {
    "BOM": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "sorted keys": lambda text: json.dumps(json.loads(text), sort_keys=True),
    "reversed keys": lambda text: json.dumps(
        json.loads(text, object_pairs_hook=lambda pairs: dict(reversed(pairs)))
    ),
    "unknown keys": lambda text: json.dumps(
        rebuilt(json.loads(text), lambda keys: {"later": [{"median": None}], **keys})
    ),
    "whole numbers as reals": lambda text: json.dumps(json.loads(text, parse_int=float)),
}


@pytest.mark.parametrize("respell", SAME.values(), ids=SAME)
def test_another_spelling_changes_nothing(gpubench, respell):
    Path("a.json").write_bytes(respell(SAMPLE_V1.read_text()).encode())
    for words in ("report", "report --csv -"):
        assert gpubench(words, "a.json").stdout == gpubench(words, SAMPLE_V1).stdout
    Path("copy.json").write_bytes(SAMPLE_V1.read_bytes())
    with_itself = compared(gpubench, "copy.json", SAMPLE_V1, code=1)
    assert compared(gpubench, "a.json", SAMPLE_V1, code=1) == with_itself


def test_deepest_nesting_allowed_and_brackets_in_text(gpubench):
    Path("a.json").write_text(nested(64).replace("H100", '\\"NaN' + "[" * 100))
    assert '"NaN[[[' in gpubench("report a.json").stdout


def test_reads_from_a_pipe(gpubench):
    assert "2 passed" in gpubench("report /dev/stdin", input=GOOD).stdout


def holds(whole, part):
    """A later release may write more keys than the sample has."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return all(holds(*pair) for pair in zip(whole, part, strict=True))
    return whole == part


def test_sample_of_version_1_opens_whole(gpubench):
    """The page holds what was read, written again, so it shows any key that was dropped."""
    page = gpubench("report --html -", SAMPLE_V1).stdout
    copy = json.loads(re.search('data-source="[^"]*">(.*?)</script>', page, re.DOTALL)[1])
    sample = load(SAMPLE_V1)
    assert [entry["status"] for entry in sample["results"]] == ["ok", "ok", "failed"]
    assert holds(copy, sample)
