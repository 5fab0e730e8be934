"""All that enable() changes in Triton and PyTorch, and how disable() puts it back."""

import os
import sys
from contextlib import ExitStack
from typing import Any

import triton

from .._native import Error

if tuple(map(int, triton.__version__.split(".")[:2])) < (3, 3):
    raise Error(f"Tiletools needs Triton 3.3 or later, not {triton.__version__}")

from . import compiling, dispatching, launching
from .host import HostDriver

_undo = ExitStack()
_installed: bool | None = None  # the value of `interpret`


def _set(owner: Any, name: str, value: Any) -> None:
    _undo.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)


def _set_item(table: Any, name: str, value: Any) -> None:
    if name in table:
        _undo.callback(table.__setitem__, name, table[name])
    else:
        _undo.callback(table.pop, name, None)
    table[name] = value


def _hook_triton() -> None:
    compiler = triton.compiler.compiler
    for module in (triton, triton.compiler, compiler):
        _set(module, "compile", compiling.compile_or_fall_back)
    for module in (triton.compiler, compiler):
        _set(module, "make_backend", compiling.make_backend)
    _set(compiler.CompiledKernel, "_init_handles", launching.init_handles)
    _set(compiler.CompiledKernel, "launch_metadata", launching.launch_metadata)
    _set(triton.JITFunction, "run", dispatching.run)
    _set(triton.JITFunction, "__getitem__", dispatching.with_grid)
    _set(triton.runtime.Autotuner, "_bench", dispatching.bench)
    _set(triton.runtime.Autotuner, "prune_configs", dispatching.prune_configs)
    _set_item(triton.backends.backends, "cpu", triton.backends.Backend(compiling.HostBackend, HostDriver))
    _undo.callback(dispatching.forget)
    _undo.callback(_forget_host_driver)


def _forget_host_driver() -> None:
    """Triton keeps its choice in `_active` since 3.5, and before that behind a proxy."""
    config = triton.runtime.driver
    active = vars(config).get("_active") or vars(config).get("active")
    if active is not None and HostDriver in type(vars(active).get("_obj", active)).__mro__:
        config.__init__()


def _hook_inductor() -> None:
    """Its settings come from the environment when it is imported, which may be before or after this."""
    tag = os.environ.get("TORCH_COMPILE_CACHE_KEY_TAG", "")
    if compiling.fingerprint() not in tag:
        _set_item(os.environ, "TORCH_COMPILE_CACHE_KEY_TAG", tag + compiling.fingerprint())
    config: Any = sys.modules.get("torch.compiler.config")
    if hasattr(config, "cache_key_tag") and compiling.fingerprint() not in config.cache_key_tag:
        _set(config, "cache_key_tag", config.cache_key_tag + compiling.fingerprint())

    # The static launcher starts a cubin by itself, without variants or tensor maps.
    _set_item(os.environ, "TORCHINDUCTOR_USE_STATIC_CUDA_LAUNCHER", "0")
    config = sys.modules.get("torch._inductor.config")
    if hasattr(config, "use_static_cuda_launcher"):
        _set(config, "use_static_cuda_launcher", False)


def _reset_inductor() -> None:
    """Drops what it remembers of the other compiler: the back end's hash, and workers that have the old environment."""
    for module, name in (
        ("torch.utils._triton", "triton_backend"),
        ("torch.utils._triton", "triton_hash_with_backend"),
        ("torch.utils._triton", "has_triton"),
        ("torch._inductor.async_compile", "CompiledTritonKernels"),
    ):
        if cache := getattr(sys.modules.get(module), name, None):
            cache.cache_clear()
    if shut_down := getattr(sys.modules.get("torch._inductor.async_compile"), "shutdown_compile_workers", None):
        shut_down()


def install(interpret: bool) -> None:
    global _installed
    if _installed == interpret:
        return
    uninstall()
    _undo.callback(_reset_inductor)
    _hook_triton()
    _hook_inductor()
    _set(launching.Host, "interpret", interpret)
    _reset_inductor()
    _installed = interpret


def uninstall() -> None:
    global _installed
    _undo.close()
    _installed = None
