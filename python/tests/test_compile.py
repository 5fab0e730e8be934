"""tiletools.compile, which needs no Triton."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
import tiletools

KERNEL = """
tt.func public @axpy(%x: !tt.ptr<f32> {tt.divisibility = 4 : i32}, %y: !tt.ptr<f32>, %a: f32) {
  %i = tt.get_program_id x : i32
  %p = tt.addptr %x, %i : !tt.ptr<f32>, i32
  %q = tt.addptr %y, %i : !tt.ptr<f32>, i32
  %u = tt.load %p : !tt.ptr<f32>
  %v = tt.load %q : !tt.ptr<f32>
  %w = math.fma %a, %u, %v : f32
  tt.store %q, %w : !tt.ptr<f32>
  tt.return
}
"""

FUNCTION = """
func.func @main(%a: tensor<?x3xf32>, %b: tensor<3x2xf32>, %c: tensor<?x2xf32>) -> (tensor<?x2xf32>, index) {
  %product = linalg.matmul ins(%a, %b : tensor<?x3xf32>, tensor<3x2xf32>) outs(%c : tensor<?x2xf32>) -> tensor<?x2xf32>
  %zero = arith.constant 0 : index
  %rows = tensor.dim %a, %zero : tensor<?x3xf32>
  return %product, %rows : tensor<?x2xf32>, index
}
"""


class Foreign:
    """An array that offers nothing but DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def numbers(*shape):
    return numpy.arange(numpy.prod(shape), dtype=numpy.float32).reshape(shape)


@pytest.mark.parametrize("options", [{"target": "cpu"}, {"interpret": True}, {"target": "sm_90a", "interpret": True}])
@pytest.mark.parametrize("wrap", [lambda array: array, Foreign])
def test_kernel(options, wrap):
    x, y = numbers(5), numpy.ones(5, numpy.float32)
    assert tiletools.compile(KERNEL, **options)[4](wrap(x), wrap(y), 2) is None
    assert y.tolist() == [1, 3, 5, 7, 1]


@pytest.mark.parametrize("options", [{"target": "cpu"}, {"interpret": True}])
@pytest.mark.parametrize("rows", [0, 1, 7])
def test_function(options, rows):
    a, b, c = numbers(rows, 3), numbers(3, 2), numbers(rows, 2)
    product, count = tiletools.compile(FUNCTION, **options)(a, b, c)
    assert numpy.array_equal(product, a @ b + numbers(rows, 2))
    assert count == rows


def test_description():
    program = tiletools.compile(KERNEL, "sm_80", num_warps=2, fp_fusion=False)
    assert (program.target, list(program.entries), program.main.threads) == ("sm_80", ["axpy"], 64)
    assert program.main.parameters[0] == tiletools.Parameter("pointer", "f32", 4, 0)
    assert ".entry axpy" in program.assembly


def test_saving():
    program = tiletools.compile("\ufeff" + KERNEL.replace("\n", "\r\n"), "cpu")
    y = numpy.zeros(3, numpy.float32)
    pickle.loads(pickle.dumps(program))(numbers(3), y, numpy.float32(0.5), grid=(3, 1))
    assert y.tolist() == [0, 0.5, 1]
    with pytest.raises(tiletools.Error):
        tiletools.load(bytes(program)[:-1])
    with pytest.raises(tiletools.Error, match="cannot be saved"):
        bytes(tiletools.compile(KERNEL, interpret=True))


def test_bad_text_and_options():
    with pytest.raises(tiletools.Error, match=r"axpy.ttir:8:\d+: error"):
        tiletools.compile(KERNEL.replace("%a, %u", "%b, %u"), "cpu", name="axpy.ttir")
    with pytest.raises(tiletools.Error, match="num-wraps"):
        tiletools.compile(KERNEL, "cpu", num_wraps=4)


@pytest.mark.parametrize("device", [3, 11])
def test_pinned_memory_takes_no_stream(device):
    x, y = Foreign(numbers(4)), numpy.ones(4, numpy.float32)
    x.__dlpack_device__ = lambda: (device, 0)
    tiletools.compile(KERNEL, "cpu")[4](x, y, 2)
    assert y.tolist() == [1, 3, 5, 7]


def test_bad_arguments():
    kernel, x = tiletools.compile(KERNEL, "cpu"), numbers(4)
    for error, message, grid, arguments in [
        (tiletools.Error, "3 parameters", 1, (x, x)),
        (tiletools.Error, "needs elements of f32", 1, (x.astype(numpy.float64), x, 1)),
        (tiletools.Error, "pointer or a tensor", 1, (3, x, 1)),
        (tiletools.Error, "grid", -1, (x, x, 1)),
        (TypeError, "is a list", 1, ([1.0], x, 1)),
        (TypeError, ">f4", 1, (x.astype(">f4"), x, 1)),
        (TypeError, "needs a grid", None, (x, x, 1)),
        (TypeError, "one to three", (1, 1, 1, 1), (x, x, 1)),
    ]:
        with pytest.raises(error, match=message):
            kernel(*arguments, grid=grid)


def test_read_only_arrays():
    kernel, frozen = tiletools.compile(KERNEL, "cpu"), numpy.frombuffer(numbers(4).tobytes(), numpy.float32)
    y = numpy.zeros(4, numpy.float32)
    kernel[4](frozen, y, 1)
    assert y.tolist() == [0, 1, 2, 3]
    with pytest.raises(ValueError, match="argument 1 is read-only"):
        kernel[4](y, frozen, 1)
    assert frozen.tolist() == [0, 1, 2, 3]


def test_threads():
    def work(a):
        y = numpy.zeros(100, numpy.float32)
        tiletools.compile(KERNEL, "cpu", cache=False)[100](numbers(100), y, a)
        return y[99]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [99 * a for a in range(8)]


def test_fork(run_script):
    source = """
        import os, numpy, tiletools
        from test_compile import KERNEL
        kernel, x = tiletools.compile(KERNEL, "cpu"), numpy.ones(10000, numpy.float32)
        kernel[10000](x, x, 1)
        if os.fork():
            os.wait()
        else:
            kernel[10000](x, x, 1)
            print(x.sum())
    """
    assert run_script(source) == "40000.0\n"
