"""Triton's compiler with all stages after Triton IR replaced, and the way back to Triton's own."""

import contextvars
import dataclasses
import functools
import hashlib
import inspect
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from triton.backends.compiler import GPUTarget
from triton.backends.nvidia import compiler as nvidia
from triton.compiler import compiler as triton_compiler

from .. import _native
from .._program import Option, Program, compile_quietly

HOPPER = 90  # what the front end is told where there is no GPU
BINARY = "tiletools"  # the last stage. Nobody may take its file for a cubin
REFUSAL = "_tiletools_refusal"  # an attribute of a kernel that was left to Triton, which survives pickling

triton_compile = triton_compiler.compile
triton_make_backend = triton_compiler.make_backend
_left_to_triton = contextvars.ContextVar("left_to_triton", default=False)


class HostTarget(GPUTarget):  # type: ignore[misc]
    """The target of a machine without a GPU."""


class Refusal(_native.Error):
    """Tiletools cannot compile a kernel that Triton may."""


@functools.cache
def fingerprint() -> str:
    """Changes whenever the compiler may have, so that Triton's and Inductor's caches drop its older output."""
    files = [Path(_native.__file__), Path(__file__)]
    facts = [_native.version, *((file.stat().st_size, file.stat().st_mtime_ns) for file in files)]
    return f"tiletools-{hashlib.sha256(repr(facts).encode()).hexdigest()[:16]}"


def chip_name(capability: int) -> str:
    return "sm_90a" if capability == HOPPER else f"sm_{capability}"


def launch_options(options: Any) -> dict[str, Option]:
    """Ours for Triton's options, or for a compiled kernel's metadata."""
    return {
        "num_warps": options.num_warps,
        "num_stages": max(options.num_stages, 1),
        "num_ctas": options.num_ctas,
        "maxnreg": options.maxnreg,
        "fp_fusion": bool(options.enable_fp_fusion),
        "cooperative": bool(options.launch_cooperative_grid),
        "pdl": bool(getattr(options, "launch_pdl", False)),
    }


def _ptxas(capability: int) -> str:
    """The one that Triton would run, which suits the driver that PyTorch needs."""
    tool = nvidia.get_ptxas(capability) if inspect.signature(nvidia.get_ptxas).parameters else nvidia.get_ptxas()
    return str(tool[0] if isinstance(tool, tuple) else tool.path)


def compile_for_gpu(text: str, name: str, options: Any, capability: int) -> Program:
    libraries = [path for _, path in options.extern_libs if not Path(path).is_relative_to(Path(nvidia.__file__).parent)]
    ours: dict[str, Option] = {
        "target": chip_name(capability),
        "name": f"{name}.ttir",
        "toolkit": _ptxas(capability),
        "tool_options": getattr(options, "ptx_options", None),
        "libraries": ",".join(libraries) or None,
        "cache": False,  # Triton has its own
    }
    return compile_quietly(text, {**ours, **launch_options(options)})[0]  # Triton too keeps ptxas's remarks to itself


def _obstacle(source: Any, options: dict[str, Any]) -> str | None:
    """Why not even to try."""
    if not isinstance(source, triton_compiler.ASTSource):
        return None if str(source).endswith(".ttir") else "its source is not Triton IR"
    if source.ext != "ttir":
        return "it is written in Gluon"
    if os.environ.get("TRITON_STORE_BINARY_ONLY") == "1":
        return "TRITON_STORE_BINARY_ONLY keeps nothing but cubins"
    for name in ("instrumentation_mode", "ir_override", "clc"):
        if options.get(name):
            return f"it has the option {name}"
    return "it takes a raw TMA descriptor" if "nvTmaDesc" in repr(source.signature) else None


class Backend(nvidia.CUDABackend):  # type: ignore[misc]
    """Keeps NVIDIA's front end and options. Code for the host is made later, when CPU tensors come."""

    def __init__(self, target: GPUTarget) -> None:
        self.is_host = isinstance(target, HostTarget) or target.backend == "cpu"
        super().__init__(GPUTarget("cuda", HOPPER, 32) if self.is_host else target)
        self.binary_ext = BINARY

    def hash(self) -> str:
        return f"{fingerprint()}-{'host' if self.is_host else super().hash()}"

    def add_stages(self, stages: dict[str, Callable[[Any, dict[str, Any]], Any]], options: Any, *language: Any) -> None:
        capability = self._parse_arch(options.arch)
        triton_stages: dict[str, Any] = {}
        # For older chips Triton would rewrite descriptors, and with them the kernel's parameters.
        super().add_stages(triton_stages, dataclasses.replace(options, arch=f"sm{max(capability, HOPPER)}"), *language)
        code = b""

        def make_ptx(module: Any, metadata: dict[str, Any]) -> str:
            nonlocal code
            start = time.perf_counter()
            name = module.get_entry_func_name()
            metadata.update(name=name, shared=0, cluster_dims=(1, 1, 1), global_scratch_size=0, tiletools_seconds=0.0)
            if self.is_host:
                return ""
            try:
                program = compile_for_gpu(str(module), name, options, capability)
            except _native.Error as error:
                raise Refusal(str(error)) from None
            code = bytes(program)
            metadata.update(shared=program.main.shared_bytes, tiletools_seconds=time.perf_counter() - start)
            return program.assembly

        stages.update({"ttir": triton_stages["ttir"], "ptx": make_ptx, BINARY: lambda ptx, metadata: code})


class HostBackend(Backend):
    """For Triton's table of back ends, in which Inductor looks for one named "cpu"."""

    @staticmethod
    def supports_target(target: GPUTarget) -> bool:
        return bool(target.backend == "cpu")


def _is_ours(target: GPUTarget) -> bool:
    return target.backend in ("cuda", "cpu")


def make_backend(target: GPUTarget) -> Any:
    return Backend(target) if _is_ours(target) and not _left_to_triton.get() else triton_make_backend(target)


def compile_with_triton(reason: str, *arguments: Any, **keywords: Any) -> Any:
    token = _left_to_triton.set(True)
    try:
        kernel = triton_compile(*arguments, **keywords)
    finally:
        _left_to_triton.reset(token)
    setattr(kernel, REFUSAL, reason)
    return kernel


def _is_for_cpp_wrapper(source: Any) -> bool:
    """AOTInductor and cpp_wrapper load and launch a kernel's cubin by themselves."""
    scope = getattr(getattr(source, "fn", None), "__globals__", None) or {}
    return bool(getattr(scope.get(getattr(source, "name", "")), "inductor_meta", {}).get("store_cubin"))


def compile_or_fall_back(src: Any, target: GPUTarget | None = None, options: Any = None, **keywords: Any) -> Any:
    """Takes the place of triton.compile."""
    target = target or triton_compiler.driver.active.get_current_target()
    reason = _obstacle(src, options or {}) if _is_ours(target) else f"its target is {target.backend}"
    if reason is None and _is_for_cpp_wrapper(src):
        reason = "Inductor's C++ wrapper launches it"
    if reason is None:
        try:
            return triton_compile(src, target, options, **keywords)
        except Refusal as refusal:
            reason = str(refusal)
    if isinstance(target, HostTarget) or target.backend == "cpu":
        raise Refusal(f"{getattr(src, 'name', src)} needs Triton's own compiler, and so a GPU: {reason}")
    return compile_with_triton(reason, src, target, options, **keywords)
