"""Tensors without PyTorch, and kernels that several tests use."""

import numpy
import triton
import triton.language as tl


class Type(str):
    """Triton reads a tensor's type from the text of its dtype."""

    @property
    def itemsize(self):
        return numpy.dtype(str(self)).itemsize


class Tensor:
    """A copy of an array, `offset` elements past an aligned address. No GPU reads it, whatever `is_cuda` says."""

    def __init__(self, values, dtype=None, offset=0, is_cuda=False):
        values = numpy.asarray(values, dtype)
        memory = numpy.zeros(values.nbytes + 512, numpy.uint8)
        start = -memory.ctypes.data % 256 + offset * values.itemsize
        self.array = memory[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
        self.array[...] = values
        self.dtype, self.shape = Type(values.dtype.name), values.shape
        self.is_cuda, self.is_cpu = is_cuda, not is_cuda

    def data_ptr(self):
        return self.array.ctypes.data

    def is_pinned(self):
        return False


def normal(*shape, dtype="float32", seed=0, **keywords):
    return Tensor(numpy.random.default_rng(seed).standard_normal(shape), dtype, **keywords)


def zeros(*shape, dtype="float32", **keywords):
    return Tensor(numpy.zeros(shape), dtype, **keywords)


@triton.jit
def scale(x, out, n, factor, stride=1, BLOCK: tl.constexpr = 64):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i * stride, i < n) * factor, i < n)


@triton.jit
def matmul(a, b, c, M, N, K, BLOCK: tl.constexpr, EVEN: tl.constexpr = False):
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)[:, None]
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)[None, :]
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for start in range(0, K, BLOCK):
        k = start + tl.arange(0, BLOCK)
        left = tl.load(a + rows * K + k[None, :], (rows < M) & (EVEN | (k[None, :] < K)), 0.0)
        right = tl.load(b + k[:, None] * N + columns, (columns < N) & (EVEN | (k[:, None] < K)), 0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * N + columns, total, (rows < M) & (columns < N))


def pretend_gpu(capability=90):
    """Makes Triton believe in a GPU, which with the mock of the CUDA driver is enough for our side."""
    from tiletools._triton.host import HostDriver
    from triton.backends.compiler import GPUTarget

    class Driver(HostDriver):
        def get_current_target(self):
            return GPUTarget("cuda", capability, 32)

        def launcher_cls(self, source, metadata):
            return lambda *arguments: print("Triton launches", metadata.name, flush=True)

        def load_binary(self, name, code, shared, device):
            assert code.startswith(b"\x7fELF")
            return (1, 1, 32, 0, 1024)[: 4 if triton.__version__.startswith("3.3") else 5]

        def unload_module(self, module):
            pass

    triton.runtime.driver.set_active(Driver())
