"""The packages, and outside projects that find them."""

import json
import re
import shlex
import shutil

import pytest

C_LIBRARY = re.compile(r"lib(c|m|dl|rt|pthread)\.so\.\d+|ld-linux.*")

VARIANT = """
#include <gpubench/gpubench.hpp>
#include <gpubench/kernels/jacobi/jacobi.hpp>
#include <gpubench/kernels/primitives/primitives.hpp>
#include <gpubench/kernels/softmax/softmax.hpp>
#include <gpubench/kernels/tbe/tbe.hpp>
#include <cmath>
static_assert(MY_FLAG == 7);
void on_cpu(gpubench::Case& c, gpubench::Buffer<float> x, gpubench::Buffer<float> y) {
  c.measure([&] {
    const float largest = *std::max_element(x.data(), x.data() + x.size());
    double sum = 0;
    for (int i = 0; i < x.size(); ++i) sum += y[i] = std::exp(x[i] - largest);
    for (int i = 0; i < x.size(); ++i) y[i] /= sum;
  });
}
GPUBENCH_VARIANT("softmax", "forward", "on_cpu", on_cpu).also_on_host();
GPUBENCH_VARIANT("softmax", "forward", "idle", [](gpubench::Case& c) { c.measure([] {}); })
    .also_on_host();
"""

USES_KERNELS = """
#include <gpubench/kernels/softmax/softmax.hpp>
int main() { return gpubench::softmax::max_k > 0 ? 0 : gpubench::softmax::scratch_bytes({1, 1}); }
auto* const volatile linked = gpubench::softmax::tuned<float>;
"""


def test_the_program_needs_only_the_c_library(tools, prefix):
    dynamic = tools.run("readelf", "--dynamic", prefix / "bin/gpubench").stdout
    needed = re.findall(r"Shared library: \[(.*)\]", dynamic)
    assert needed and [name for name in needed if not C_LIBRARY.fullmatch(name)] == []


def test_the_deb_runs_the_main_job_from_any_folder(tools, packages, tmp_path):
    [deb] = packages.glob("*.deb")
    assert "libc6" in tools.run("dpkg-deb", "--field", deb, "Depends").stdout
    tools.run("dpkg-deb", "--extract", deb, tmp_path)
    words = shlex.split("--suite softmax --sweep V --iters 1 --set batch=2")
    results = tools.results(tmp_path / "usr/bin/gpubench", *words, cwd="/", env={})
    assert {case["status"] for case in results["results"]} <= {"ok", "skipped"}
    assert (tmp_path / "usr/lib/cmake/gpubench/gpubench-config.cmake").exists()


def test_a_library_that_cannot_be_loaded_removes_only_its_variants(tools, prefix, tmp_path):
    for name in shlex.split(
        "mpi.so.40 nccl.so.2 nvshmem_host.so.3 cudnn.so.9 cublas.so.13 cupti.so.13"
    ):
        (tmp_path / f"lib{name}").write_text("no library")
    words = shlex.split(
        "--suite jacobi --set variant=single_gpu,mpi --set kernel=plain --set niter=2"
    )
    environment = {"LD_LIBRARY_PATH": str(tmp_path)}
    results = tools.results(prefix / "bin/gpubench", *words, "--check-only", env=environment)
    assert [case.get("reason_code") for case in results["results"]] == [None, "missing_library"]


def test_nothing_installed_points_into_the_source(tools, prefix):
    for file in (prefix / "lib/cmake/gpubench").iterdir():
        assert str(tools.root) not in file.read_text(), file


def test_a_variant_with_its_own_flags_targets_and_architecture(tools, prefix, is_cuda, tmp_path):
    (tmp_path / "variant.cu").write_text(VARIANT)
    (tmp_path / "uses_kernels.cpp").write_text(USES_KERNELS)
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(outside LANGUAGES CXX)
        find_package(gpubench REQUIRED)
        add_library(my_flags INTERFACE)
        target_compile_definitions(my_flags INTERFACE MY_FLAG=7)
        gpubench_add_executable(bench SOURCES variant.cu SUITES softmax storage LINK my_flags)
        if({is_cuda})
          set_target_properties(bench PROPERTIES CUDA_ARCHITECTURES 90a)
          add_executable(uses_kernels uses_kernels.cpp)
          target_link_libraries(uses_kernels gpubench::kernels_softmax)
        endif()
    """)
    assert (
        "sm_90a"
        in tools.build(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_BUILD_TYPE=Debug")
    ) == is_cuda
    program = tmp_path / "build/bench"
    assert ("cuda for 90a" in tools.run(program, "devices").stdout) == is_cuda
    assert "Debug build" in tools.run(program, "run", "--all", "--dry-run").stderr
    listed = json.loads(tools.run(program, "list", "--json", "-").stdout)
    assert [suite["name"] for suite in listed["suites"]] == ["softmax", "storage"]
    words = shlex.split(
        "--sweep V --device host --set batch=1 --set variant=on_cpu,idle --check-only"
    )
    cases = tools.results(program, *words, code=1)["results"]
    assert [case.get("reason_code") for case in cases] == [None, "wrong_result"] * 5


def test_a_suite_written_for_the_first_release_still_works(tools, prefix, tmp_path):
    project = shutil.copytree(tools.root / "tests/samples/suite_af88b7d", tmp_path / "released")
    tools.build(project, f"-DCMAKE_PREFIX_PATH={prefix}")
    program = project / "build/gpubench"
    cases = tools.results(program, "--suite", "released", "--iters", "2")["results"]
    passed = {case["benchmark"] for case in cases if case["status"] == "ok"}
    assert passed - {"square"} == {
        "checks",
        "state",
        "yardsticks",
        "own_clock",
    }  # square needs a GPU
    tools.run(program, "released", "save", "--to", tmp_path / "saved.json", "--time", "7")
    assert json.loads((tmp_path / "saved.json").read_text())["results"][0]["samples_us"] == [7]
    assert "after SUITES" in tools.run(program, "run", "--suite", "tbe", code=2).stderr


INLINE_BODY = """
#include <gpubench/gpubench.hpp>
inline void body(gpubench::Case& c) {
  const auto y = c.output<float>(100);
  const auto half = [=] GPUBENCH_HOST_DEVICE(std::int64_t i) { return i / 2.0F; };
  c.expect(y, half);
  c.measure([=, &c] { gpubench::fill(c.place(), y, half); });
}
"""


def test_a_body_in_a_header_may_have_device_lambdas(tools, prefix, tmp_path):
    """The linker keeps a.cu's copy of the lambda's helpers, while b.cu has inlined the body."""
    (tmp_path / "body.hpp").write_text(INLINE_BODY)
    register = '#include "body.hpp"\n{}GPUBENCH("s", "{}", {}).also_on_host();\n'
    inlined = "__attribute__((flatten)) static void own(gpubench::Case& c) { body(c); }\n"
    (tmp_path / "a.cu").write_text(register.format("", "a", "body"))
    (tmp_path / "b.cu").write_text(register.format(inlined, "b", "own"))
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.25)
        project(outside LANGUAGES CXX)
        find_package(gpubench REQUIRED)
        gpubench_add_executable(gpubench SOURCES a.cu b.cu)
    """)
    tools.build(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    [case] = tools.results(tmp_path / "build/gpubench", "--benchmark", "b", "--check-only")[
        "results"
    ]
    assert case["checked"]


def test_an_unknown_suite_is_named(tools, prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.25)
        project(outside LANGUAGES CXX)
        find_package(gpubench REQUIRED)
        gpubench_add_executable(bench SUITES sotfmax)
    """)
    done = tools.configure(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", code=1)
    assert "no suite 'sotfmax'" in done.stderr


def test_the_examples_build_and_pass_where_they_can_run(tools, prefix, is_cuda, tmp_path):
    if not is_cuda:
        pytest.skip("the examples are for CUDA")
    project = shutil.copytree(prefix / "share/doc/gpubench/examples", tmp_path / "examples")
    tools.build(project, f"-DCMAKE_PREFIX_PATH={prefix}")
    words = ["--filter", "^(minimal|layernorm|matmul|from_nvbench)/|variant=mine", "--check-only"]
    cases = tools.results(project / "build/gpubench", *words, code=None)["results"]
    assert len({case["suite"] for case in cases}) == 5
    assert all(case["checked"] or case["reason_code"] == "needs_gpu" for case in cases)
    has_gpu = all(case["checked"] for case in cases)
    done = tools.run(project / "build/sort_and_search", code=0 if has_gpu else 3)
    assert ("123456 keys are below 123456" in done.stdout) == has_gpu


def test_the_tutorials_programs_build(tools, prefix, is_cuda, tmp_path):
    if not is_cuda:
        pytest.skip("the tutorial is for CUDA")
    tutorial = (tools.root / "docs/tutorial.md").read_text()
    first, tuned = re.findall(r"```cpp\n(.*?)```", tutorial, re.DOTALL)
    tools.run(prefix / "bin/gpubench", "new", "mine", cwd=tmp_path)
    project = tmp_path / "mine"
    for source, axis in [(first, "n=1020"), (tuned, "tile=16,rows=16")]:
        (project / "mine.cu").write_text(source)
        tools.build(project)
        plan = tools.run(project / "build/gpubench", "run", "--suite", "mine", "--dry-run").stdout
        assert f"mine/transpose[{axis}," in plan
