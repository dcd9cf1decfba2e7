"""What gpubench writes agrees with the JSON Schema of the manual."""

import json
import re

import pytest
from conftest import ROOT

jsonschema = pytest.importorskip("jsonschema")

SCHEMA = json.loads((ROOT / "docs/results.schema.json").read_text())
QUICK = "--iters 6 --eviction-bytes 1MiB"


def records_in(schema):
    if isinstance(schema, dict):
        if schema.get("type") == "object" and "properties" in schema:
            yield schema
        for part in schema.values():
            yield from records_in(part)


def validate(results):
    """More strictly than a reader may: every key must be in the schema."""
    closed = json.loads(json.dumps(SCHEMA))
    for record in list(records_in(closed)):
        record["additionalProperties"] = False
    jsonschema.validate(results, closed)


def test_every_key_of_the_model_is_in_the_schema():
    model = "".join(
        (ROOT / "src/model" / name).read_text() for name in ("results.hpp", "times.hpp")
    )
    written = re.findall(r'field\("(\w+)"', model)
    described = {key for record in records_in(SCHEMA) for key in record["properties"]}
    assert set(written) | {"format", "version"} == described


@pytest.mark.parametrize(
    "words",
    [
        f"--suite softmax --set batch=3 --set V=300 {QUICK} --label a=b --shard 1/1",
        f"--suite jacobi --set variant=mpi --set nx=9 --set ny=9 --set kernel=plain {QUICK}",
        "--suite device --set bytes=4096 --check-only",
        "--all --dry-run --filter 'storage|tbe'",
    ],
)
def test_runs(gpubench, device, words):
    validate(gpubench.json(f"run {words} {device}"))


def test_failures(fixtures):
    validate(fixtures.json(f"run --benchmark misbehave --exclude hang {QUICK}", code=1))


@pytest.mark.parametrize("sample", ["results_v1.json", "storage_v1/run/gpubench-results.json"])
def test_the_stored_samples(sample):
    validate(json.loads((ROOT / "tests/samples" / sample).read_text()))


@pytest.mark.parametrize(
    "spoilt", [{"status": "failed"}, {"time_us": {"median": -1}}, {"params": {"n": [1]}}, {"x": 1}]
)
def test_a_spoilt_case_is_invalid(fixtures, spoilt):
    results = fixtures.json(f"run --benchmark counted --device host {QUICK}")
    results["results"][0] |= spoilt
    with pytest.raises(jsonschema.ValidationError):
        validate(results)
