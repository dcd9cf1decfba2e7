"""A layer of src sees the headers of those below it, and no others."""

import json
import shlex

import pytest


@pytest.fixture
def include(tools, tmp_path):
    """Preprocesses one #include with the flags of a layer. Returns the compiler's errors."""
    commands = json.loads((tools.own_build / "compile_commands.json").read_text())

    def within(layer, header):
        [command, *_] = [
            entry["command"]
            for entry in commands
            if f"gpubench_{layer}.dir" in entry["command"] and entry["file"].endswith(".cpp")
        ]
        words = shlex.split(command)
        probe = tmp_path / "probe.cpp"
        probe.write_text(f"#include <{header}>\n")
        return tools.run(*words[: words.index("-o")], "-E", probe, code=None).stderr

    return within


@pytest.mark.parametrize(
    ("layer", "allowed", "forbidden"),
    [
        ("support", "src/support/clock.hpp", "src/model/results.hpp"),
        ("model", "src/support/clock.hpp", "src/io/results_json.hpp"),
        ("analysis", "src/model/results.hpp", "src/report/report.hpp"),
        ("driver", "src/protocol/progress.hpp", "src/worker/serve.hpp"),
        ("worker", "src/protocol/progress.hpp", "src/driver/schedule.hpp"),
        ("cli", "src/driver/worker_process.hpp", "suites/device/spin_check.hpp"),
        ("suite_storage", "gpubench/case.hpp", "src/support/clock.hpp"),
    ],
)
def test_a_wrong_include_does_not_build(include, layer, allowed, forbidden):
    assert include(layer, allowed) == ""
    assert forbidden in include(layer, forbidden)


def test_only_the_worker_sees_the_backend(include):
    assert include("worker", "gpubench/backend.hpp") == ""
    assert "#error" in include("driver", "gpubench/backend.hpp")
