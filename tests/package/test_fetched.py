"""An outside project that builds gpubench itself, from a git URL."""

import json
import shutil

SOURCES = ["cmake", "include", "kernels", "src", "suites", "tests"]


def test_it_builds_only_what_it_names(tools, tmp_path):
    origin = tmp_path / "origin"
    for folder in SOURCES:
        shutil.copytree(tools.root / folder, origin / folder)
    shutil.copy(tools.root / "CMakeLists.txt", origin)
    commit = tools.commit_all(origin)
    tools.run(tools.own_build / "gpubench", "new", "mine", cwd=tmp_path)
    project = tmp_path / "mine"
    (project / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(mine LANGUAGES CXX)
        include(FetchContent)
        FetchContent_Declare(gpubench GIT_REPOSITORY "file://{origin}" GIT_TAG {commit})
        FetchContent_MakeAvailable(gpubench)
        gpubench_add_executable(gpubench SOURCES mine.cu SUITES device)
    """)

    # Optimising, or debug information, would only double the time.
    plain = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=", "-DCMAKE_CUDA_FLAGS_DEBUG="]
    commands = tools.build(project, *plain)
    assert "gpubench_suite_device" in commands
    for unasked in ["/tests/", "_suite_softmax", "_suite_storage", "gpubench_kernels_"]:
        assert not [line for line in commands.splitlines() if " -c " in line and unasked in line]

    program = project / "build/gpubench"
    listed = json.loads(tools.run(program, "list", "--json", "-").stdout)
    assert [suite["name"] for suite in listed["suites"]] == ["device", "mine"]
    results = tools.results(program, "--suite", "mine", "--check-only")
    assert all(case["checked"] for case in results["results"])
    assert results["context"]["commit"] == commit
