"""A Triton softmax beside PyTorch's: gpubench run softmax.py"""

import gpubench as gb
import torch
import triton
import triton.language as tl


@triton.jit
def softmax_kernel(x, y, cols, BLOCK: tl.constexpr):
    """One program holds one row in its registers."""
    column = tl.arange(0, BLOCK)
    at = tl.program_id(0).to(tl.int64) * cols + column
    row = tl.load(x + at, column < cols, other=-float("inf")).to(tl.float32)
    powers = tl.exp(row - tl.max(row))
    tl.store(y + at, powers / tl.sum(powers), column < cols)


def softmax(x: torch.Tensor) -> torch.Tensor:
    rows, cols = x.shape
    y = torch.empty_like(x)
    block = triton.next_power_of_2(cols)
    softmax_kernel[(rows,)](x, y, cols, BLOCK=block, num_warps=min(max(block // 1024, 4), 32))
    return y


@gb.benchmark(
    dtype={"f32": torch.float32, "bf16": torch.bfloat16},
    rows=[64, 4096],
    cols=[1024, 32000],
    variant=["triton", "torch"],
    host_limit={"rows": 64},
)
def forward(c: gb.Case, dtype: torch.dtype, rows: int, cols: int, variant: str) -> None:
    """Softmax over the last axis."""
    if variant == "triton" and c.on_host:
        c.skip("Triton needs a GPU")
    x = c.input(lambda: torch.randn(rows, cols, dtype=dtype, device=c.device))
    c.work(read=x.nbytes, written=x.nbytes)
    c.expect(lambda x: x.double().softmax(-1))
    c.measure(softmax if variant == "triton" else lambda x: x.softmax(-1), x)
