"""Small result files for the tests of compare, baseline and report."""

import csv
import io
import json
from pathlib import Path

SAMPLE_V1 = Path(__file__).resolve().parents[1] / "samples" / "results_v1.json"
H100 = "NVIDIA H100 80GB HBM3"
AWKWARD = [
    'say "hi", twice',
    "a|b\\|c",
    "</script><script>document.title='run'</script>",
    "<img src=x onerror=\"document.title='run'\">",
    "two\nlines\x1b[31m",
    "=1+1",
    "`tick` *star* [link](x) &amp; ]]>",
    "it's $(touch made) \uffff µ",
]


def times(median, margin=0.001):
    return {"median": median, "ci_low": median * (1 - margin), "ci_high": median * (1 + margin)}


def case(n=1, median=100.0, *, margin=0.001, suite="s", benchmark="b", params=None, **more):
    params = {"n": n} if params is None else params
    spelled = ",".join(f"{axis}={value}" for axis, value in params.items())
    return {
        "id": f"{suite}/{benchmark}[{spelled}]",
        "suite": suite,
        "benchmark": benchmark,
        "params": params,
        "backend": "cuda",
        "status": "ok",
        "checked": True,
        **({} if median is None else {"time_us": times(median, margin)}),
        **more,
    }


def skipped(n=1):
    return case(n, None, status="skipped", reason="needs 2 GPUs", reason_code="devices")


def failed(n=1):
    return case(n, None, status="failed", reason="wrong at 7", reason_code="mismatch")


def document(cases, *, device=H100, complete=True, **context):
    return {
        "format": "gpubench-results",
        "version": 1,
        "complete": complete,
        "context": {"devices": [{"backend": "cuda", "name": device}], **context},
        "results": cases,
    }


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(json.dumps(content))
    return name


def write(name, cases, **context):
    return save(name, document(cases, **context))


def load(name):
    return json.loads(Path(name).read_text())


def compared(gpubench, words, *more, code=0):
    return json.loads(gpubench(f"compare {words} --format json", *more, code=code).stdout)


def verdicts(comparison):
    return {entry["id"]: entry["verdict"] for entry in comparison["cases"]}


def csv_rows(gpubench, *inputs):
    return list(csv.DictReader(io.StringIO(gpubench("report --csv -", *inputs).stdout)))
