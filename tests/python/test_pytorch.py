"""PyTorch's own kernels against the default tolerances, and what is peculiar to its tensors."""

import gpubench as gb
import pytest
from conftest import ROOT, run_script, write_script

torch = pytest.importorskip("torch")
F = torch.nn.functional


def layer_norm(x, weight, bias):
    return F.layer_norm(x, x.shape[-1:], weight, bias)


def causal_attention(q, k, v):
    return F.scaled_dot_product_attention(q, k, v, is_causal=True)


def shapes_of(operation, n):
    if operation is torch.matmul:
        return [(n, 2 * n), (2 * n, n)]
    return [(n, 2 * n), (2 * n,), (2 * n,)] if operation is layer_norm else [(2, 4, n, 64)] * 3


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize(
    "operation",
    [torch.matmul, layer_norm, F.scaled_dot_product_attention, causal_attention],
    ids=lambda operation: operation.__name__,
)
def test_its_own_kernels_pass_and_zeros_fail(operation, dtype, device):
    torch.manual_seed(0)
    shapes = shapes_of(operation, 128 if device == "cpu" else 4096)
    tensors = [torch.randn(shape, device=device).to(getattr(torch, dtype)) for shape in shapes]
    options = {"reference": operation(*(tensor.double() for tensor in tensors)), "iters": 2}
    assert gb.time(operation, *tensors, cache="hot", **options).checked
    with pytest.raises(gb.CaseFailed, match="elements are wrong"):
        gb.time(lambda *tensors: 0 * operation(*tensors), *tensors, **options)


@pytest.mark.parametrize("rows", [1, 64])
def test_a_wrong_factor_fails_in_bf16_and_a_chain_of_roundings_does_not(device, rows):
    def norm(x, columns=4000):
        return x * (x.square().sum(-1, keepdim=True) / columns + 1e-6).rsqrt()

    def time(function, **options):
        return gb.time(function, x, reference=lambda x: norm(x.double()), iters=2, **options)

    torch.manual_seed(0)
    x = torch.randn(rows, 4000, device=device).bfloat16()
    assert time(norm).checked
    for wrong in (lambda x: 0.97 * norm(x), lambda x: norm(x, 4300)):
        with pytest.raises(gb.CaseFailed, match="times its reference throughout"):
            time(wrong)
        with pytest.raises(gb.CaseFailed, match="times its reference throughout"):
            time(wrong, atol=0.002)
        assert time(wrong, rtol=0.05).checked


@pytest.mark.parametrize(("name", "factor"), [("float8_e4m3fn", 1.1), ("float8_e5m2", 1.2)])
def test_a_wrong_scale_fails_in_fp8_and_rounding_does_not(device, name, factor):
    def time(x, scale):
        dtype = getattr(torch, name)
        return gb.time(
            lambda x: (scale * x).to(dtype), x, reference=x.clone(), dtype=dtype, iters=2
        )

    x = torch.linspace(1, 2, 10000, device=device)
    for values in (x, x / 300, torch.full_like(x, 1.06), torch.full_like(x, 1.12)):
        assert time(values, 1).checked
    with pytest.raises(gb.CaseFailed, match="times its reference throughout"):
        time(x, factor)


def test_zeros_are_no_softmax_of_a_long_row(device):
    x = torch.randn(2, 128256, device=device).half()
    with pytest.raises(gb.CaseFailed, match="elements are wrong"):
        gb.time(torch.zeros_like, x, reference=lambda x: x.double().softmax(-1))


@pytest.mark.parametrize("dtype", ["float8_e4m3fn", "float8_e5m2"])
def test_every_fp8_value_is_read_exactly(dtype, device):
    x = torch.arange(256, device=device).to(torch.uint8).view(getattr(torch, dtype))
    assert gb.time(torch.clone, x, reference=lambda x: x.double(), rtol=0, iters=2).checked


def test_empty_and_strided_tensors_and_a_built_in_reference(device):
    x = torch.randn(8, 16, device=device)
    assert "median" in repr(gb.time(torch.neg, x[:0], reference=torch.neg, iters=2))
    assert gb.time(torch.relu_, x[:, ::2], reference=torch.relu, iters=2).checked
    into = lambda a, b, out: torch.add(a, b, out=out)  # noqa: E731
    assert gb.time(into, x, 2 * x, 3 * x, reference=torch.add, iters=2).checked


def test_a_backward_pass_gets_gradients(device):
    def gradient(x):
        return torch.autograd.grad(x.square().sum(), x)

    x = torch.randn(100, device=device, requires_grad=True)
    assert gb.time(gradient, x, reference=lambda x: 2 * x, iters=2).checked and x.grad is None


def test_a_training_step_leaves_the_model_as_it_was(device):
    model = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.BatchNorm1d(8)).to(device)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    bias = model[1].bias
    bias.grad = torch.ones_like(bias)
    before = {name: tensor.clone() for name, tensor in model.state_dict().items()}

    def step(x):
        model(x).sin().sum().backward()
        optimizer.step()

    gb.time(step, torch.randn(4, 8, device=device), iters=2)
    assert all(torch.equal(tensor, before[name]) for name, tensor in model.state_dict().items())
    assert model[0].weight.grad is None and bias.grad.eq(1).all()


def test_do_bench_clears_gradients(device):
    x = torch.ones(100, device=device, requires_grad=True)
    gb.do_bench(lambda: x.sum().backward(), rep=5, grad_to_none=[x])
    assert x.grad.max() == 1


def test_a_script_records_its_flags_and_names_a_tensor_on_another_device():
    write_script("""
        import torch

        @gb.benchmark(device=["cpu", "meta"])
        def scale(c, device):
            torch.backends.cuda.matmul.allow_tf32 = True
            c.measure(torch.neg, c.input(lambda: torch.randn(9, device=device)))
    """)
    results = run_script(code=1)
    versions = results["context"]["versions"]
    assert versions["torch"] == torch.__version__ and versions["torch.matmul.allow_tf32"] == "false"
    here, elsewhere = results["results"]
    assert here["notes"] == ["torch.matmul.allow_tf32 is true"]
    assert "is on the device meta, and the case runs on cpu" in elsewhere["reason"]
    assert "bench.py, line 7" in elsewhere["reason"]


@pytest.mark.parametrize("example", ["softmax", "compiled", "matmul"])
def test_an_example_runs_on_the_host(example):
    pytest.importorskip("triton")
    cases = run_script(script=ROOT / f"examples/python/{example}.py")["results"]
    assert all(case["checked"] for case in cases if case["params"]["variant"] != "triton")
