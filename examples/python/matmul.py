"""An autotuned Triton matrix product beside PyTorch's: gpubench run matmul.py"""

import gpubench as gb
import torch
import triton
import triton.language as tl


@triton.autotune(
    [
        triton.Config({"ROWS": 128, "COLS": 256, "DEPTH": 64}, num_warps=8, num_stages=3),
        triton.Config({"ROWS": 64, "COLS": 64, "DEPTH": 64}, num_warps=4, num_stages=4),
    ],
    key=["m", "n", "k"],
)
@triton.jit
def matmul_kernel(a, b, out, m, n, k, ROWS: tl.constexpr, COLS: tl.constexpr, DEPTH: tl.constexpr):
    """One program owns one tile of the result."""
    row = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    col = tl.program_id(1) * COLS + tl.arange(0, COLS)[None, :]
    total = tl.zeros((ROWS, COLS), tl.float32)
    for first in range(0, k, DEPTH):
        depth = first + tl.arange(0, DEPTH)
        left = tl.load(a + row * k + depth[None, :], (row < m) & (depth[None, :] < k), other=0)
        right = tl.load(b + depth[:, None] * n + col, (depth[:, None] < k) & (col < n), other=0)
        total = tl.dot(left, right, total)
    tl.store(out + row * n + col, total, (row < m) & (col < n))


def matmul(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    (m, k), n = a.shape, b.shape[1]
    out = a.new_empty(m, n)
    matmul_kernel[lambda tile: (triton.cdiv(m, tile["ROWS"]), triton.cdiv(n, tile["COLS"]))](
        a, b, out, m, n, k
    )
    return out


@gb.benchmark(
    dtype={"f16": torch.float16},
    m=4096,
    n=4096,
    k=4096,
    variant=["triton", "torch"],
    sweeps={
        "square": [{"m": size, "n": size, "k": size} for size in (512, 4096)],
        "odd": {"m": 1000, "n": 1001, "k": 999},
    },
    default_run=["square", "odd"],
    host_limit={"m": 128, "n": 128, "k": 128},
)
def product(c: gb.Case, dtype: torch.dtype, m: int, n: int, k: int, variant: str) -> None:
    """An m × k matrix times a k × n one."""
    if variant == "triton" and c.on_host:
        c.skip("Triton needs a GPU")
    # Signed inputs: the product of positive ones is nearly constant, and hides mistakes.
    a = c.input(lambda: torch.randn(m, k, dtype=dtype, device=c.device))
    b = c.input(lambda: torch.randn(k, n, dtype=dtype, device=c.device))
    c.work(
        read=a.nbytes + b.nbytes, written=m * n * a.itemsize, flops=2 * m * n * k, flop_type="f16"
    )
    c.expect(lambda a, b: a.double() @ b.double())
    c.measure(matmul if variant == "triton" else torch.matmul, a, b)
