#!/usr/bin/env python3
"""Times PyTorch's softmax on the shapes of `--sweep V`, as gpubench would: cold, by events."""

import statistics
from collections.abc import Callable
from functools import partial

import torch

BATCH = 4096
LENGTHS = (32000, 50257, 128256, 151936, 256000)
SAMPLES = 20


def median_us(call: Callable[[], object], eviction: torch.Tensor) -> float:
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    times = []
    for _ in range(3 + SAMPLES):
        # Reading leaves L2 clean, and keeps the GPU busy while the call is queued.
        eviction.sum()
        start.record()
        call()
        stop.record()
        stop.synchronize()
        times.append(1000 * float(start.elapsed_time(stop)))
    return statistics.median(times[3:])


def softmax_then_top_5(x: torch.Tensor) -> object:
    return torch.softmax(x, -1).topk(5)


def main() -> None:
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}, batch {BATCH}")
    eviction = torch.rand(2**27, device="cuda")
    for dtype in (torch.float32, torch.bfloat16, torch.float16):
        for length in LENGTHS:
            x = 4 * torch.randn(BATCH, length, device="cuda", dtype=dtype)
            softmax_us = median_us(partial(torch.softmax, x, -1), eviction)
            top_us = median_us(partial(softmax_then_top_5, x), eviction)
            print(f"{dtype} V={length}: softmax {softmax_us:.1f} µs, with topk(5) {top_us:.1f} µs")


if __name__ == "__main__":
    main()
