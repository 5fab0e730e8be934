"""export(): the C is compiled with warnings as errors, linked with the runtime library and run."""

import itertools
import subprocess

import pytest
import tiletools

triton = pytest.importorskip("triton")

import triton.language as tl
from helpers import matmul, normal, scale, zeros
from tiletools.__main__ import c_flags
from tiletools._triton import heuristics

pytestmark = pytest.mark.usefixtures("enabled")


def run_c(folder, body, **variables):
    """Runs the body of a main() that sees every header in the folder."""
    includes = "".join(f'#include "{header.name}"\n' for header in folder.glob("*.h"))
    (folder / "main.c").write_text(f"{includes}#include <stdio.h>\nint main(void) {{\n{body}\n}}\n")
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["cc", *flags, *folder.glob("*.c"), *c_flags(), "-o", folder / "main"], check=True)
    return subprocess.run([folder / "main"], env=variables, check=True, capture_output=True, text=True).stdout


def test_winners_are_picked_by_size_and_assumptions(tmp_path):
    times = iter([1, 2, 3, 2, 1, 3])  # 16 wins for the small size, and 32 for the large one
    configs = [triton.Config({"BLOCK": block}) for block in (16, 32, 64)]
    tuned = triton.heuristics({"EVEN": lambda named: named["K"] % named["BLOCK"] == 0})(matmul)
    tuned = triton.autotune(configs, ["M"], do_bench=lambda launch, quantiles: launch() or [next(times)])(tuned)
    for size in (16, 128):
        tuned[(1, 1)](normal(size, 32), normal(32, 16), zeros(size, 16), size, 16, 32)
    assert tiletools.export(tmp_path) == [tmp_path / "matmul.h"]
    body = """
        static _Alignas(16) float a[96 * 64], b[64 * 16], c[96 * 16];
        for (int i = 0; i < 96 * 64; i++)
          a[i] = i / 64, b[i % (64 * 16)] = 1;
        tt_error error;
        matmul_arguments all[] = {{a, b, c, 32, 16, 64}, {a, b, c, 96, 16, 48}, {a + 1, b, c, 96, 16, 64},
                                  {a, b, c, 96, 17, 64}, {a, b, c, 1ll << 32, 16, 64}, {a, b, c, 96, 16, 64}};
        for (int i = 0; i < 6; i++) {
          const matmul_variant *variant = matmul_pick(&all[i], &error);
          variant ? printf("%d\\n", (int)variant->BLOCK) : puts(strchr(error.message, ';'));
        }
        printf("%d ", matmul_launch(&all[5], (int64_t[]){3, 1, 1}, NULL, &error));
        printf("%g\\n", c[95 * 16]);
    """
    assert run_c(tmp_path, body).splitlines() == [
        "16",
        "16",  # 32 does not divide K
        "; the first assumes a % 16 == 0",
        "; the first assumes N % 16 == 0",
        "; the first assumes M >= -2147483648 && M <= 2147483647",
        "32",
        f"1 {95 * 64}",
    ]
    assert (tmp_path / "matmul.c").read_text().count("static const unsigned char") == 2


def test_ones_nones_types_constants_and_names(tmp_path):
    @triton.jit
    def delete(double, größe, int, MODE: tl.constexpr):
        value = int if größe is None else int + tl.load(größe)
        tl.store(double, value * 2 if MODE == 'twice "??/' else value)

    delete[(1,)](zeros(1), None, 1, "once")
    delete[(1,)](zeros(1, dtype="d"), zeros(1), 5, 'twice "??/')
    tiletools.export(tmp_path)
    body = r"""
        _Alignas(16) float f = 0, bias = 3;
        _Alignas(16) double d = 0;
        tt_error error;
        const char *twice = "twice \"?\?/";
        delete__arguments all[] = {{&f, NULL, 1, "fp32", "once"}, {&d, &bias, 7, "fp64", twice},
                                         {&f, NULL, 2, "fp32", "once"}, {&f, &bias, 7, "fp32", twice},
                                         {&d, NULL, 7, "fp64", twice}, {&d, &bias, 7, "fp64", NULL}};
        for (int i = 0; i < 6; i++)
          printf("%d ", delete__launch(&all[i], (int64_t[]){1, 1, 1}, NULL, &error));
        printf("%g %g", f, d);
    """
    assert run_c(tmp_path, body) == "1 1 0 0 0 0 1 20"


def test_names_of_macros_headers_and_words_of_cpp(tmp_path):
    @triton.jit
    def features(xor, noexcept, INT8_MAX: tl.constexpr, SIZE_MAX: tl.constexpr):
        tl.store(xor, noexcept + INT8_MAX + SIZE_MAX)

    features[(1,)](zeros(1), 2, 127, 1000)
    (header,) = tiletools.export(tmp_path)
    subprocess.run(["c++", "-std=c++20", "-fsyntax-only", "-xc++", c_flags()[0], header], check=True)
    body = """
        _Alignas(16) float sum;
        features_arguments arguments = {.xor_ = &sum, .noexcept_ = 3};
        features_launch(&arguments, (int64_t[]){1, 1, 1}, NULL, &(tt_error){0});
        printf("%g %d", sum, (int)features_pick(&arguments, &(tt_error){0})->INT8_MAX_);
    """
    assert run_c(tmp_path, body) == "1130 127"


def test_for_a_gpu(tmp_path, mock_cuda):
    scale[(1,)](normal(8), zeros(8), 8, 2.0, num_warps=2)
    tiletools.export(tmp_path, target="sm_80,sm_90a")
    body = (
        "return !scale_launch(&(scale_arguments){NULL, NULL, 9, 2.5, 1}, (int64_t[]){7, 1, 1}, NULL, &(tt_error){0});"
    )
    assert "grid 7 1 1, threads 32" in run_c(tmp_path, body, LD_LIBRARY_PATH=mock_cuda)


def test_nothing_to_export(tmp_path):
    with pytest.raises(tiletools.Error, match="nothing to export"):
        tiletools.export(tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_heuristics_in_c_agree_with_python(tmp_path):
    rules = [
        lambda named: named["n"] % 4 == 0,
        lambda named: triton.next_power_of_2(abs(named["n"]) + 1),
        lambda named: min(3, triton.cdiv(named["n"], 3)),
        lambda named: (7 - named["n"]) // 4 > 1 or named["n"] / 2 == 4,
        lambda named: -named["n"] % -3 and named["x"] is not None,
    ]
    body, sizes = "", range(-9, 10)
    cases = list(itertools.product(rules, (-5, 0, 8)))
    for rule, n in cases:
        conditions = heuristics.conditions_of(rule, {"n": n}, {"n": "n", "x": None}, rule({"n": n, "x": 0}))
        body += f'for (int64_t n = -9; n < 10; n++) putchar("01"[{" && ".join(conditions)}]);\nputs("");\n'
    (tmp_path / "helpers.h").write_text("#include <stdint.h>\n" + heuristics.HELPERS)
    for (rule, n), line in zip(cases, run_c(tmp_path, body).split(), strict=True):
        accepted = [size for size, bit in zip(sizes, line, strict=True) if bit == "1"]
        assert n in accepted and all(rule({"n": size, "x": 0}) == rule({"n": n, "x": 0}) for size in accepted)
    assert heuristics.conditions_of(lambda named: named["x"].shape[0], {}, {"x": None}, 4) is None
