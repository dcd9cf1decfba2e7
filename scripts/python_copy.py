"""A Triton copy, to hold against the C++ `device/copy`. python_targets.py runs it."""

import gpubench as gb
import torch
import triton
import triton.language as tl

BLOCK = 1024  # as in the C++ kernel: 256 threads, each with 16 bytes


@triton.jit
def copy_kernel(x, y, n, block: tl.constexpr):
    i = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(y + i, tl.load(x + i, i < n), i < n)


def triton_copy(x: torch.Tensor) -> torch.Tensor:
    y = torch.empty_like(x)
    copy_kernel[(triton.cdiv(len(x), BLOCK),)](x, y, len(x), BLOCK, num_warps=8)
    return y


@gb.benchmark(bytes=gb.powers_of_two(14, 30, 2), needs_gpu=True)
def copy(c: gb.Case, bytes: int) -> None:
    x = c.input(lambda: torch.randn(bytes // 4, device=c.device))
    c.work(read=bytes, written=bytes)
    c.expect(lambda x: x, rtol=0)
    c.measure(triton_copy, x)
