"""Which backend a machine gets, from a made-up /dev and /sys."""

import pytest

NO_TOOLKIT = ["-DGPUBENCH_NVCC=OFF", "-DGPUBENCH_HIPCONFIG=OFF", "-DCMAKE_HIP_COMPILER=OFF"]


@pytest.fixture
def configure(tools, tmp_path, monkeypatch):
    for name in ("CUDACXX", "HIPCXX", "GPUBENCH_BACKEND"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(probe NONE)\n"
        f'include("{tools.root}/cmake/Backend.cmake")\n'
    )

    def with_card(vendor, pci_class, *options, code, files=()):
        card = tmp_path / "sys/bus/pci/devices/0000:01:00.0"
        card.mkdir(parents=True)
        (card / "vendor").write_text(f"{vendor}\n")
        (card / "class").write_text(f"{pci_class}\n")
        for name in files:
            (card / name).touch()
        done = tools.configure(tmp_path, f"-DGPUBENCH_SYSTEM_ROOT={tmp_path}", *options, code=code)
        return done.stdout + done.stderr

    return with_card


@pytest.mark.parametrize(
    ("vendor", "pci_class", "code", "said"),
    [
        ("0x10de", "0x030200", 1, "needs the CUDA toolkit"),
        ("0x1002", "0x120000", 1, "needs ROCm"),
        ("0x8086", "0x030000", 0, "backend: NONE"),
    ],
)
def test_a_gpu_without_its_toolkit_is_an_error(configure, vendor, pci_class, code, said):
    assert said in configure(vendor, pci_class, *NO_TOOLKIT, code=code)


@pytest.mark.parametrize(
    ("pci_class", "files", "code", "said"),
    [
        ("0x030000", ["driver"], 0, "backend: NONE"),
        ("0x038000", ["driver"], 0, "backend: NONE"),
        ("0x030000", ["driver", "mem_busy_percent"], 1, "needs ROCm"),
        ("0x038000", [], 1, "needs ROCm"),
    ],
    ids=["integrated", "integrated_and_idle", "radeon", "instinct_without_driver"],
)
def test_integrated_graphics_need_no_rocm(configure, tmp_path, pci_class, files, code, said):
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev/kfd").touch()
    assert said in configure("0x1002", pci_class, *NO_TOOLKIT, code=code, files=files)


def test_a_rocm_that_is_not_on_path_is_asked_for_its_compiler(configure, tmp_path, monkeypatch):
    hipconfig = tmp_path / "rocm/bin/hipconfig"
    hipconfig.parent.mkdir(parents=True)
    hipconfig.write_text('#!/bin/sh\necho "$@" >>"$0.asked"\nexit 1\n')
    hipconfig.chmod(0o755)
    monkeypatch.setenv("ROCM_PATH", str(tmp_path / "rocm"))
    configure("0x1002", "0x120000", code=None)
    assert "--hipclangpath" in hipconfig.with_suffix(".asked").read_text()
