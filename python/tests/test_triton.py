"""enable(): dispatch, tuning, fallback and other processes."""

import random
import re
import sys

import numpy
import pytest
import tiletools

triton = pytest.importorskip("triton")

import triton.language as tl
from helpers import Tensor, matmul, normal, scale, zeros
from tiletools._triton import dispatching

LIMIT = tl.constexpr(3)


@pytest.fixture
def slow_launches(monkeypatch):
    """Collects the launches that Triton's own JITFunction.run makes."""
    calls, run = [], dispatching.triton_run
    monkeypatch.setattr(dispatching, "triton_run", lambda *a, **k: calls.append(a) or run(*a, **k))
    return calls


def test_target_and_report(enabled):
    assert triton.runtime.driver.active.get_current_target().backend == "cuda"
    before = len(tiletools.report())
    kernel = scale[(1,)](normal(8), zeros(8), 8, 2.0)
    assert "tt.func public @scale" in kernel.asm["ttir"]
    assert [(entry.name, entry.fallback) for entry in tiletools.report()[before:]] == [("scale", None)]


def test_disable():
    run, compile = triton.JITFunction.run, triton.compile
    tiletools.enable()
    tiletools.enable()
    x = Tensor([1, 2], "f")
    kernel = scale[(1,)](x, x, 2, 2.0)
    tiletools.disable()
    kernel[1, 1, 1](x, x, 2, 2.0, 1, 64, stream=0)  # what is already loaded keeps working
    assert x.array.tolist() == [4, 8]
    assert (triton.JITFunction.run, triton.compile) == (run, compile)
    assert not scale.device_caches and "cpu" not in triton.backends.backends


def test_the_shortcut_picks_the_kernel_that_triton_would(enabled, slow_launches):
    generator = random.Random(0)
    for _ in range(150):
        n, stride = generator.choice([(1, 2), (16, 1), (17, 1), (33, 1), (48, 1), (33, 16), (33, True)])
        dtype, offset, factor = generator.choice([("f", 0, 1), ("f", 0, 1.0), ("f", 1, 1.0), ("d", 0, 2**40)])
        x, out = normal(1024, dtype=dtype, offset=offset), zeros(64, dtype=dtype)
        kernel = scale[lambda named: (triton.cdiv(named["n"], named["BLOCK"]),)](x, out, n, factor, stride=stride)
        assert numpy.array_equal(out.array, numpy.pad(x.array[:: int(stride)][:n] * factor, (0, 64 - n)))
        assert kernel is scale.run(x, out, n, factor, stride=stride, grid=None, warmup=True)
    assert len(slow_launches) <= 150 + 5 * 4 + 1


def test_constants_and_options_are_part_of_the_key(enabled):
    x = normal(64)
    for block, warps in [(32, 1), (64, 1), (64, 2)] * 2:
        out = zeros(64)
        assert scale[(1,)](x, out, 64, 1.0, BLOCK=block, num_warps=warps).metadata.num_warps == warps
        assert numpy.count_nonzero(out.array) == block


def test_launches_keep_no_references(enabled):
    x, n, grid = normal(8), 2**20 + 1, lambda named: (0,)
    kernel = scale[grid](x, x, n, 1.0) and scale[grid](x, x, n, 1.0)
    watched = x, x.dtype, n, grid, kernel, kernel.run
    before = list(map(sys.getrefcount, watched))
    for _ in range(100):
        scale[grid](x, x, n, 1.0)
        kernel[0, 1, 1](x, x, n, 1.0, 1, 64)
    assert list(map(sys.getrefcount, watched)) == before


def test_mistakes_get_tritons_errors(enabled):
    x = normal(8)
    scale[(1,)](x, x, 8, 1.0)
    for error, arguments, keywords in [
        (TypeError, (x, x, 8), {}),
        (TypeError, (x, x, 8, 1.0), {"n": 8}),
        (TypeError, (x, x, 8, 1.0, 1, 64, 0), {}),
        ((TypeError, AttributeError), (x, x.array, 8, 1.0), {}),
        (KeyError, (x, x, 8, 1.0), {"num_wraps": 4}),
    ]:
        with pytest.raises(error):
            scale[(1,)](*arguments, **keywords)
    with pytest.raises(TypeError):
        scale[(1.5,)](x, x, 8, 1.0)
    with pytest.raises(ZeroDivisionError):
        scale[lambda named: 1 // 0](x, x, 8, 1.0)
    scale[(0,)](x, x, 8, 0.0)
    assert x.array.all()


def test_changed_globals_and_cleared_caches(enabled, monkeypatch):
    @triton.jit
    def kernel(out):
        tl.store(out, LIMIT)

    out = zeros(1)
    first = kernel[(1,)](out)
    assert kernel[(1,)](out) is first
    kernel.device_caches[0][0].clear()
    assert kernel[(1,)](out) is not first
    monkeypatch.setitem(globals(), "LIMIT", tl.constexpr(4))
    with pytest.raises(RuntimeError, match="LIMIT has changed"):
        kernel[(1,)](out)


def test_hooks(enabled, monkeypatch):
    x, seen = normal(8), []
    scale[(1,)](x, x, 8, 1.0)
    holder = triton.knobs.runtime if hasattr(triton, "knobs") else triton.compiler.CompiledKernel
    monkeypatch.setattr(holder, "launch_exit_hook", lambda metadata: seen.append(metadata.get()["name"]))
    monkeypatch.setattr(holder, "launch_enter_hook", lambda metadata: seen.append("enter"))
    monkeypatch.setattr(scale, "pre_run_hooks", [lambda *arguments, **keywords: seen.append(arguments[2])])
    scale[(1,)](x, x, 8, 1.0)
    assert seen == [8, "enter", "scale"]


def test_tuples_none_and_annotations(enabled):
    @triton.jit
    def kernel(pair, nothing, wide: tl.int64, flag, exact: tl.float64):
        if nothing is None:
            tl.store(pair[0], tl.where(flag, pair[1][0] + pair[1][1] + wide, 0) + exact)

    for _ in range(2):
        out = zeros(1, dtype="d")
        kernel[(1,)]((out, (1, 20)), None, 300, True, 0.1)
        assert out.array[0] == pytest.approx(
            321.1, rel=1e-7 if triton.__version__.startswith(("3.3", "3.4")) else 1e-15
        )


def test_triton_compile_and_a_launch_of_its_result(enabled):
    types = {"x": "*fp32", "out": "*fp32", "n": "i32", "factor": "fp32", "stride": "constexpr", "BLOCK": "constexpr"}
    kernel = triton.compile(triton.compiler.ASTSource(scale, types, {"stride": 2, "BLOCK": 4}))
    x, out = Tensor(range(8), "f"), zeros(4)
    kernel[(1, 1, 1)](x, out.data_ptr(), 4, 3, 2, 4)
    assert out.array.tolist() == [0, 6, 12, 18]


def test_autotuning(enabled):
    tuned = triton.autotune([triton.Config({"BLOCK": block}) for block in (16, 32)], key=["M"])(matmul)
    a, c = normal(40, 40), zeros(40, 40)
    tuned[lambda named: (triton.cdiv(40, named["BLOCK"]),) * 2](a, a, c, 40, 40, 40)
    numpy.testing.assert_allclose(c.array, a.array @ a.array, atol=1e-4)
    assert all(0 < times[0] < 100 for times in tuned.configs_timings.values()) and len(tuned.configs_timings) == 2


def test_the_variable_reaches_other_processes(run_script):
    source = """
        import site, subprocess, sys, os
        for folder in list(sys.path):  # as Python does with the folder that the package is installed in
            site.addsitedir(folder)
        assert "triton" not in sys.modules
        import importlib.util
        importlib.util.find_spec("triton")
        from helpers import Tensor, scale
        x = Tensor([1, 2], "f")
        scale[(1,)](x, x, 2, 2.0)
        print(x.array, os.environ["TORCHINDUCTOR_USE_STATIC_CUDA_LAUNCHER"])
    """
    assert run_script(source, TILETOOLS="1") == "[2. 4.] 0\n"


def test_launches_on_a_gpu(run_script, mock_cuda):
    source = """
        import ctypes, pytest, tiletools, helpers
        from helpers import matmul, scale, zeros
        tiletools.enable()
        helpers.pretend_gpu()
        x = zeros(128, 128, dtype="float16", is_cuda=True)
        for _ in range(2):
            kernel = matmul[(2, 2)](x, x, zeros(128, 128, is_cuda=True), 128, 128, 128, BLOCK=64)
        assert (kernel.n_regs, kernel.n_spills) == (40, 2)
        assert "wgmma" in kernel.asm["ptx"] and "cubin" not in kernel.asm
        options = {"num_warps": 2, "launch_cooperative_grid": True, "maxnreg": 48, "enable_fp_fusion": False}
        kernel = scale[(5, 3)](x, x, 7, 1.0, **options)
        assert ".maxnreg 48" in kernel.asm["ptx"]

        y = helpers.Tensor([1, 2], "float16")
        for _ in range(2):
            scale[(1,)](y, y, 2, 2.0)
        assert y.array.tolist() == [4, 8]
        with pytest.raises(ValueError, match="argument 1 of scale is on the CPU"):
            scale[(1,)](x, y, 2, 2.0)
    """
    output = run_script(source, LD_LIBRARY_PATH=mock_cuda)
    launches = re.findall("^launch .*", output, re.MULTILINE)
    assert len(launches) == 3 and launches[0] == launches[1] and "tensor map" in output
    assert re.search("scale.*: grid 5 3 1, threads 64.*cooperative", launches[2])


def test_fallback(run_script, mock_cuda):
    source = """
        import warnings, pytest, tiletools, triton, helpers
        tiletools.enable()
        helpers.pretend_gpu(87)
        x = helpers.zeros(8, is_cuda=True)
        with pytest.warns(tiletools.FallbackWarning, match="scale is left to Triton: .*sm_87"):
            for _ in range(2):
                kernel = helpers.scale[(1,)](x, x, 8, 1.0)
        assert "ttgir" in kernel.asm and ["sm_87" in entry.fallback for entry in tiletools.report()] == [True]
    """
    assert run_script(source, LD_LIBRARY_PATH=mock_cuda) == "Triton launches scale\n" * 2


def test_gluon_is_left_to_triton(run_script, mock_cuda):
    pytest.importorskip("triton.experimental.gluon")
    source = """
        import pytest, tiletools, helpers
        from triton.experimental import gluon
        from triton.experimental.gluon import language as gl

        @gluon.jit
        def one(out):
            gl.store(out, 1.0)

        tiletools.enable()
    """
    without_gpu = """
        with pytest.raises(tiletools.Error, match="needs Triton's own compiler.*Gluon"):
            one[(1,)](helpers.zeros(1))
    """
    with_gpu = """
        helpers.pretend_gpu()
        with pytest.warns(tiletools.FallbackWarning, match="Gluon"):
            one[(1,)](helpers.zeros(1, is_cuda=True))
    """
    assert run_script(source + without_gpu) == ""
    assert run_script(source + with_gpu, LD_LIBRARY_PATH=mock_cuda) == "Triton launches one\n"
