"""torch.compile beside eager PyTorch: gpubench run compiled.py"""

import gpubench as gb
import torch


def gated_rms_norm(x: torch.Tensor, gate: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    h = x * torch.nn.functional.silu(gate)
    return h * torch.rsqrt(h.square().mean(-1, keepdim=True) + 1e-6) * weight


@gb.benchmark(
    tokens=[16, 8192], hidden=4096, variant=["compiled", "eager"], host_limit={"tokens": 16}
)
def norm(c: gb.Case, tokens: int, hidden: int, variant: str) -> None:
    """A gated RMS norm, which the compiler can make one kernel of."""
    x = c.input(lambda: torch.randn(tokens, hidden, device=c.device))
    gate = c.input(lambda: torch.randn(tokens, hidden, device=c.device))
    weight = c.input(lambda: torch.randn(hidden, device=c.device))
    c.work(read=x.nbytes + gate.nbytes + weight.nbytes, written=x.nbytes)
    c.expect(lambda *tensors: gated_rms_norm(*(tensor.double() for tensor in tensors)))

    # Or a case would depend on the shapes before it: after eight, PyTorch stops compiling.
    torch.compiler.reset()
    call = torch.compile(gated_rms_norm, dynamic=False) if variant == "compiled" else gated_rms_norm
    c.measure(call, x, gate, weight)
