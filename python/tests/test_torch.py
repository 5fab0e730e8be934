"""PyTorch's tensors, and torch.compile with Inductor's Triton kernels on the CPU."""

import pytest
import tiletools

torch = pytest.importorskip("torch")
triton = pytest.importorskip("triton")

from helpers import scale
from test_compile import FUNCTION


def test_tensors(everywhere):
    x = torch.arange(40, dtype=torch.bfloat16)
    for source in (x, x[1:], triton.reinterpret(x.view(torch.int16), triton.language.bfloat16)) * 2:
        out = torch.zeros(8, dtype=torch.float16)
        scale[(1,)](source, out, 8, 0.5)
        assert torch.equal(out, torch.arange(8).half() / 2 + (0.5 if source.data_ptr() % 16 else 0))


def test_each_element_type_gets_its_own_kernel(enabled):
    for dtype in (torch.float16, torch.bfloat16, torch.int16, torch.int8, torch.uint8, torch.float32) * 2:
        source = torch.tensor([1, 2, -3, 4]).to(dtype)
        out = torch.zeros(4)
        scale[(1,)](torch.nn.Parameter(source, requires_grad=False), out, 4, 1.0)
        assert torch.equal(out, source.float())


def test_results_are_tensors():
    a, b = torch.randn(5, 3, requires_grad=True), torch.randn(3, 2)
    product, _ = tiletools.compile(FUNCTION, "cpu")(a, b, torch.zeros(5, 2))
    torch.testing.assert_close(product, a @ b)


def test_torch_compile(enabled):
    def function(x, weight):
        return (torch.nn.functional.layer_norm(x, [24], weight).tanh() * x).softmax(-1)[:, ::2].cumsum(0)

    torch.manual_seed(0)
    inputs = [torch.randn(shape, requires_grad=True) for shape in ([9, 24], [24])]
    before = len(tiletools.report())
    with torch._inductor.config.patch(cpu_backend="triton", compile_threads=1):
        results = [f(*inputs) for f in (torch.compile(function), function)]
        gradients = [torch.autograd.grad(result.sum(), inputs) for result in results]
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*gradients)
    assert [kernel.fallback for kernel in tiletools.report()[before:]].count(None) >= 2
