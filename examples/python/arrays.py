"""NumPy alone, for a machine without a GPU: gpubench run arrays.py --device host"""

import gpubench as gb
import numpy as np


def softmax(x: np.ndarray) -> np.ndarray:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def softmax_into(x: np.ndarray, y: np.ndarray) -> None:
    np.exp(np.subtract(x, x.max(-1, keepdims=True), out=y), out=y)
    y /= y.sum(-1, keepdims=True)


@gb.benchmark(rows=64, cols=[1024, 32000], variant=["into", "plain"])
def forward(c: gb.Case, rows: int, cols: int, variant: str) -> None:
    """Softmax over the last axis, with and without temporary arrays."""
    x = c.input(lambda: np.random.randn(rows, cols).astype("f4"))
    c.work(read=x.nbytes, written=x.nbytes)
    c.expect(lambda x: softmax(x.astype("f8")))
    if variant == "into":
        c.measure(softmax_into, x, c.output(x))
    else:
        c.measure(softmax, x)
