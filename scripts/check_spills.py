#!/usr/bin/env python3
"""Reads the registers and scratch memory of each kernel in a HIP build.

Fails if one of this project's kernels uses scratch memory, which is where registers spill to, or
takes so many registers that a SIMD holds only one wave.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ARCHITECTURE = "gfx942"
MAX_REGISTERS = 256  # of a SIMD's 512 for each lane; AGPRs count too


@dataclass(frozen=True)
class Kernel:
    symbol: str
    registers: int
    scratch_bytes: int

    def is_within_limits(self) -> bool:
        return self.scratch_bytes == 0 and self.registers <= MAX_REGISTERS


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def kernels_in(object_file: Path) -> Iterator[Kernel]:
    with tempfile.TemporaryDirectory() as folder:
        bundle, code = Path(folder, "bundle"), Path(folder, "code")
        output_of("objcopy", "-O", "binary", "--only-section=.hip_fatbin", object_file, bundle)
        if bundle.stat().st_size == 0:
            return
        output_of(
            "clang-offload-bundler-19",
            "--unbundle",
            "--type=o",
            f"--targets=hipv4-amdgcn-amd-amdhsa--{ARCHITECTURE}",
            f"--input={bundle}",
            f"--output={code}",
        )
        notes = output_of("llvm-readelf-19", "--notes", code)
    for entry in re.split(r"^  - (?=\.)", notes, flags=re.MULTILINE)[1:]:
        fields = dict(re.findall(r"^    \.(\w+): +(\S+)$", entry, flags=re.MULTILINE))
        yield Kernel(
            fields["name"], int(fields["vgpr_count"]), int(fields["private_segment_fixed_size"])
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of a HIP build")
    parser.add_argument("--list", action="store_true", help="print every kernel")
    options = parser.parse_args()

    kernels = [
        kernel
        for object_file in sorted(options.build.glob("CMakeFiles/gpubench_kernels_*/**/*.cu.o"))
        for kernel in kernels_in(object_file)
        if kernel.symbol.startswith("_ZN8gpubench")
    ]
    failed = [kernel for kernel in kernels if not kernel.is_within_limits()]
    for kernel in kernels if options.list else failed:
        name = output_of("llvm-cxxfilt-19", "--no-params", kernel.symbol).strip()
        name = re.sub(r"gpubench::|\(anonymous namespace\)::", "", name)
        print(f"{kernel.registers:3} registers, {kernel.scratch_bytes:3} B of scratch: {name}")
    print(f"{ARCHITECTURE}: {len(failed)} of {len(kernels)} kernels are over the limits")
    return 1 if failed or not kernels else 0


if __name__ == "__main__":
    sys.exit(main())
