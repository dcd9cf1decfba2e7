"""An outside project that builds gpubench itself, from a git URL."""

import json
import re
import shutil

SOURCES = ["cmake", "include", "kernels", "src", "suites", "tests"]

# ccache knows a file by its path from where the compiler runs, which for Ninja is the build folder.
AS_IN_OWN_BUILD = """#!/bin/bash
words=("${@/#CMakeFiles/$PWD/CMakeFiles}")
cd "$CCACHE_BASEDIR/build" && exec ccache "${words[@]}"
"""


def quickest_options(tools, launcher):
    """Those of gpubench's own build, if ccache has its objects. Otherwise no optimisation."""
    cache = (tools.own_build / "CMakeCache.txt").read_text()
    own = dict(re.findall(r"^(\w+):\w+=(.*)$", cache, flags=re.MULTILINE))
    if not shutil.which(own["GPUBENCH_CCACHE"]):
        return ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=", "-DCMAKE_CUDA_FLAGS_DEBUG="]
    launcher.write_text(AS_IN_OWN_BUILD)
    launcher.chmod(0o755)
    return [f"-D{name}={own[name]}" for name in ("CMAKE_BUILD_TYPE", "GPUBENCH_WERROR")] + [
        f"-DCMAKE_{language}_COMPILER_LAUNCHER={launcher}" for language in ("CXX", "CUDA", "HIP")
    ]


def test_it_builds_only_what_it_names(tools, tmp_path, monkeypatch):
    origin, fetched = tmp_path / "origin", tmp_path / "fetched"
    for folder in SOURCES:
        shutil.copytree(tools.root / folder, origin / folder)
    shutil.copy(tools.root / "CMakeLists.txt", origin)
    (origin / "build").mkdir()  # the clone would otherwise remove the build folder within it
    (origin / "build/empty").touch()
    commit = tools.commit_all(origin)
    tools.run(tools.own_build / "gpubench", "new", "mine", cwd=tmp_path)
    project = tmp_path / "mine"
    (project / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(mine LANGUAGES CXX)
        include(FetchContent)
        FetchContent_Declare(gpubench GIT_REPOSITORY "file://{origin}" GIT_TAG {commit}
                             SOURCE_DIR "{fetched}" BINARY_DIR "{fetched}/build")
        FetchContent_MakeAvailable(gpubench)
        gpubench_add_executable(gpubench SOURCES mine.cu SUITES device)
    """)

    monkeypatch.setenv("CCACHE_BASEDIR", str(fetched))
    commands = tools.build(project, *quickest_options(tools, tmp_path / "launcher"))
    assert "gpubench_suite_device" in commands
    for unasked in ["/tests/", "_suite_softmax", "_suite_storage", "gpubench_kernels_"]:
        assert not [line for line in commands.splitlines() if " -c " in line and unasked in line]

    program = project / "build/gpubench"
    listed = json.loads(tools.run(program, "list", "--json", "-").stdout)
    assert [suite["name"] for suite in listed["suites"]] == ["device", "mine"]
    results = tools.results(program, "--suite", "mine", "--check-only")
    assert all(case["checked"] for case in results["results"])
    assert results["context"]["commit"] == commit
