"""Whatever the installed release of Triton writes for the parts of its language is read, and computes rightly."""

import math

import numpy
import pytest
import tiletools

triton = pytest.importorskip("triton")

import triton.language as tl
from helpers import Tensor, matmul, normal, zeros
from triton.language.extra import libdevice

pytestmark = pytest.mark.usefixtures("everywhere")
close = numpy.testing.assert_allclose
make_descriptor = getattr(tl, "make_tensor_descriptor", None) or tl._experimental_make_tensor_descriptor


RELEASE = tuple(map(int, triton.__version__.split(".")[:2]))


def needs(*release):
    return pytest.mark.skipif(release > RELEASE, reason="Triton is older")


@triton.jit
def tile(pointer, ROWS: tl.constexpr = 16, COLUMNS: tl.constexpr = 32):
    return pointer + tl.arange(0, ROWS)[:, None] * COLUMNS + tl.arange(0, COLUMNS)[None, :]


def test_matmul():
    a, b, c = normal(70, 80, dtype="float16"), normal(80, 48, dtype="float16", seed=1), zeros(70, 48)
    matmul[(2, 1)](a, b, c, 70, 48, 80, BLOCK=64)
    close(c.array, a.array.astype("f") @ b.array.astype("f"), atol=1e-3)


def test_math():
    @triton.jit
    def kernel(x, out):
        v = tl.load(tile(x), cache_modifier=".cg")
        w = tl.exp(v) + tl.log2(tl.abs(v)) + tl.sqrt_rn(v * v) + tl.erf(v) + libdevice.tanh(v) + tl.floor(v)
        w += tl.clamp(v, -1, 1) + tl.maximum(v, 0, tl.PropagateNan.ALL) + tl.div_rn(v, 3.0) + tl.fma(v, v, v)
        w += tl.sigmoid(v) + tl.sin(v) + tl.rsqrt(v * v + 1) + tl.fdiv(v, 2.0) + -v + tl.exp2(v)
        tl.store(tile(out), w, eviction_policy="evict_first")

    x, out = normal(16, 32), zeros(16, 32)
    kernel[(1,)](x, out)
    v = x.array.astype("d")
    w = numpy.exp(v) + numpy.log2(abs(v)) + abs(v) + numpy.vectorize(math.erf)(v) + numpy.tanh(v) + numpy.floor(v)
    w += v.clip(-1, 1) + v.clip(0) + v / 3 + v * v + v
    w += 1 / (1 + numpy.exp(-v)) + numpy.sin(v) + (v * v + 1) ** -0.5 + v / 2 - v + 2**v
    close(out.array, w, atol=1e-4)


def test_reductions_and_scans():
    @triton.jit
    def kernel(x, sums, places, scans, ordered):
        v = tl.load(tile(x))
        tl.store(sums + tl.arange(0, 16), tl.sum(v, 1) + tl.max(v))
        tl.store(places + tl.arange(0, 32), tl.argmin(v, 0))
        tl.store(tile(scans), tl.cumsum(v, 1, reverse=True) + tl.flip(v, 1))
        tl.store(tile(ordered), tl.sort(v))

    x, sums, places, scans, ordered = normal(16, 32), zeros(16), zeros(32, dtype="int32"), zeros(16, 32), zeros(16, 32)
    kernel[(1,)](x, sums, places, scans, ordered)
    v = x.array
    close(sums.array, v.sum(1) + v.max(), atol=1e-5)
    close(places.array, v.argmin(0))
    close(scans.array, v[:, ::-1].cumsum(1)[:, ::-1] + v[:, ::-1], atol=1e-5)
    close(ordered.array, numpy.sort(v))


def test_shapes():
    @triton.jit
    def kernel(x, out, counts, both):
        v = tl.load(tile(x))
        even, odd = tl.split(tl.reshape(v, (16, 16, 2)))
        order = tl.broadcast_to((15 - tl.arange(0, 16))[None, :], (32, 16))
        tl.store(tile(out, 32, 16), tl.gather(tl.trans(tl.interleave(odd, even)), order, 1))
        tl.store(counts + tl.arange(0, 32), tl.histogram(tl.arange(0, 128) % 8, 32))
        tl.store(both + tl.arange(0, 256), tl.cat(tl.arange(0, 128), tl.arange(128, 256), can_reorder=True))

    x, out, counts, both = normal(16, 32), zeros(32, 16), zeros(32, dtype="int32"), zeros(256, dtype="int32")
    kernel[(1,)](x, out, counts, both)
    close(out.array, x.array.reshape(16, 16, 2)[..., ::-1].reshape(16, 32).T[:, ::-1])
    assert counts.array.tolist() == [16] * 8 + [0] * 24
    assert sorted(both.array) == list(range(256))


def test_conversions():
    @triton.jit
    def kernel(x, out, bits, big):
        v = tl.load(tile(x))
        narrow = v.to(tl.float8e4nv).to(tl.float32) + v.to(tl.bfloat16, fp_downcast_rounding="rtz") + v.to(tl.int8)
        tl.store(tile(out), narrow)
        address = bits.to(tl.int64).to(tl.pointer_type(tl.uint32))
        tl.store(tile(address), tl.umulhi(v.to(tl.uint32, bitcast=True), tl.full((), big >> 40, tl.uint32)))

    x, out, bits = (
        Tensor(numpy.arange(512).reshape(16, 32) % 16 - 8, "float32"),
        zeros(16, 32),
        zeros(16, 32, dtype="I"),
    )
    kernel[(1,)](x, out, bits, 2**63)
    close(out.array, 3 * x.array)
    close(bits.array, x.array.view("I") >> 9)


@triton.jit(noinline=True)
def steps(n):
    count = 0
    while n > 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        count += 1
    return count


def test_control_flow_and_atomics():
    @triton.jit
    def kernel(out, largest, n):
        i = tl.program_id(0)
        if i >= n:
            return
        tl.assume(n > 0)
        total = 0
        for j in tl.range(0, i + 1, num_stages=2, loop_unroll_factor=2):
            total += j
        tl.debug_barrier()
        tl.atomic_add(out, total + steps(i + 1), sem="relaxed")
        tl.atomic_max(largest, i * 0.5)
        tl.atomic_cas(out + 1, 0, 7)

    out, largest = zeros(2, dtype="int32"), zeros(1)
    kernel[(9,)](out, largest, 4)
    assert (out.array.tolist(), largest.array[0]) == ([10 + 0 + 1 + 7 + 2, 7], 1.5)


def test_random_numbers_and_assembly():
    @triton.jit
    def kernel(out, bits):
        i = tl.arange(0, 1024)
        tl.store(out + i, tl.rand(5, i))
        tl.store(bits + i, tl.inline_asm_elementwise("shl.b32 $0, $1, 2;", "=r,r", [i], tl.int32, True, 1))

    out, bits = zeros(1024), zeros(1024, dtype="int32")
    tiletools.enable(interpret=True)  # the CPU's code cannot hold PTX
    kernel[(1,)](out, bits)
    assert abs(out.array.mean() - 0.5) < 0.05 and len(set(out.array)) > 1000
    close(bits.array, 4 * numpy.arange(1024))


@needs(3, 9)
def test_atomic_loads_and_stores():
    @triton.jit
    def kernel(x, out, flag):
        i = tl.arange(0, 8)
        tl.atomic_store(out + i, tl.fdiv(tl.atomic_load(x + i), 2.0, approx=True), i < 7)
        tl.atomic_store(flag, tl.atomic_load(flag) + 1)

    x, out, flag = normal(8), zeros(8), Tensor([4], "int32")
    kernel[(1,)](x, out, flag)
    close(out.array, [*x.array[:7] / 2, 0], rtol=1e-6)
    assert flag.array[0] == 5


@pytest.mark.skipif(RELEASE >= (3, 9), reason="Triton is newer")
@pytest.mark.filterwarnings("ignore:.*make_block_ptr")
def test_block_pointers():
    @triton.jit
    def kernel(x, out, rows):
        block = tl.make_block_ptr(x, (rows, 32), (32, 1), (0, 0), (16, 32), (1, 0))
        tl.store(tile(out), tl.load(tl.advance(block, (8, 0)), boundary_check=(0,), padding_option="zero"))

    x, out = normal(20, 32), normal(16, 32)
    kernel[(1,)](x, out, 20)
    close(out.array, numpy.pad(x.array[8:], ((0, 4), (0, 0))))


@pytest.mark.parametrize("dtype", ["float16", "int32", "uint8"])
def test_descriptors_made_in_the_kernel(dtype):
    @triton.jit
    def kernel(x, out, rows):
        source = make_descriptor(x, [rows, 32], [32, 1], [16, 32])
        make_descriptor(out, [12, 32], [32, 1], [16, 32]).store([0, 0], source.load([8, 0]) + 1)

    x, out = Tensor(numpy.arange(18 * 32).reshape(18, 32) % 100, dtype), zeros(16, 32, dtype=dtype)
    kernel[(1,)](x, out, 18)
    close(out.array, numpy.pad(numpy.pad(x.array[8:], ((0, 2), (0, 0))) + 1, ((0, 4), (0, 0))))


@needs(3, 4)
def test_descriptors_from_the_host():
    from triton.tools.tensor_descriptor import TensorDescriptor

    @triton.jit
    def kernel(a, b, c, K):
        total = tl.zeros((64, 64), tl.float32)
        for k in range(0, K, 64):
            total = tl.dot(a.load([0, k]), b.load([0, k]).T, total)
        c.atomic_add([0, 0], total)

    tensors = (
        normal(50, 96, dtype="float16"),
        normal(64, 96, dtype="float16", seed=1),
        Tensor(numpy.ones((50, 64), "f")),
    )
    kernel[(1,)](*(TensorDescriptor(x, x.shape, [x.shape[1], 1], [64, 64]) for x in tensors), 96)
    a, b, c = (x.array.astype("f") for x in tensors)
    close(c, a @ b.T + 1, atol=1e-3)


@needs(3, 5)  # 3.4 has gdc_wait, but its front end cannot call it
def test_dependent_launch():
    @triton.jit
    def kernel(out):
        tl.extra.cuda.gdc_wait()
        tl.store(out, 1.0)
        tl.extra.cuda.gdc_launch_dependents()

    tiletools.enable(interpret=True)
    out = zeros(1)
    kernel[(1,)](out, launch_pdl=True)
    assert out.array[0] == 1


def test_scaled_dot():
    @triton.jit
    def kernel(x, exponents, out):
        v = tl.load(tile(x, 32, 32)).to(tl.float8e5)
        tl.store(tile(out, 32, 32), tl.dot_scaled(v, tl.load(tile(exponents, 32, 1)), "e5m2", v, None, "e5m2"))

    x, out = Tensor(numpy.arange(1024).reshape(32, 32) % 5, "float16"), zeros(32, 32)
    kernel[(1,)](x, Tensor([128] * 32, "uint8"), out)
    close(out.array, 2 * x.array.astype("f") @ x.array.astype("f"))


def test_printing_and_assertions(capfd):
    @triton.jit(debug=True)
    def kernel(n):
        tl.device_print("n is", n)
        tl.device_assert(n < 5, "too many")

    kernel[(1,)](3)
    with pytest.raises(RuntimeError, match="too many"):
        kernel[(1,)](7)
