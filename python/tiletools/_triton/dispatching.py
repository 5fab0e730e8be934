"""JITFunction.run with a shortcut in C for launches like an earlier one, and the notes that export() reads."""

import inspect
import threading
import weakref
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import triton
from triton.runtime import Autotuner, JITFunction, driver

from .. import _native
from .._native import dispatch
from . import compiling
from .launching import has_launch_hooks

triton_run = JITFunction.run
triton_bench = Autotuner._bench
triton_prune_configs = Autotuner.prune_configs
_knobs = getattr(triton, "knobs", None)
_STATE = "_tiletools"  # the attribute of a JITFunction that holds its State


@dataclass(frozen=True)
class Launch:
    """A launch that was not for tuning. Of tensors and other objects that are not constants, it keeps nothing."""

    kernel: Any
    values: dict[str, Any]
    is_on_host: bool


@dataclass
class State:
    """What is known of one JITFunction."""

    # For each device: Triton's own cache of kernels, and the table that stands for it until that is cleared.
    tables: dict[int, tuple[dict[str, Any], "_native.Table"]] = field(default_factory=dict)
    tuning_keys: tuple[str, ...] = ()
    tuned: set[str] = field(default_factory=set)  # the names that the autotuner gives values
    launches: dict[Hashable, Launch] = field(default_factory=dict)


# By identity: a JITFunction hashes its source.
_seen: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
_tuning = threading.local()


def states() -> list[tuple[Any, State]]:
    return [(function, getattr(function, _STATE)) for function in _seen.values()]


def forget() -> None:
    for function, _ in states():
        function.device_caches.clear()
        delattr(function, _STATE)
    _seen.clear()


def _state_of(function: Any) -> State:
    if not hasattr(function, _STATE):
        function.device_caches.clear()  # of what Triton compiled before enable()
        setattr(function, _STATE, State())
        _seen[id(function)] = function
    state: State = getattr(function, _STATE)
    return state


def _new_table(function: Any) -> "_native.Table":
    names = tuple(function.arg_names)
    defaults = {p.name: p.default for p in function.params if p.default is not inspect.Parameter.empty}
    constexprs = bytes(p.is_constexpr for p in function.params)
    return names, {name: index for index, name in enumerate(names)}, defaults, constexprs, {}


def _is_plain(function: Any) -> bool:
    """Whether a launch depends on nothing but its arguments."""
    if function.pre_run_hooks or function.debug or has_launch_hooks():
        return False
    if _knobs and (_knobs.runtime.debug or getattr(_knobs.compilation, "instrumentation_mode", "")):
        return False
    for (name, _), (value, scope) in function.used_global_vals.items():
        now = scope.get(name)
        if now is not value and now != value:
            return False
    return True


def _note(function: Any, state: State, kernel: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    given = {**dict(zip(function.arg_names, args, strict=False)), **kwargs}
    values = {p.name: given.get(p.name, p.default) for p in function.params}
    is_on_host = not kernel.kernel or all(v.is_cpu for v in values.values() if hasattr(v, "is_cpu"))
    kept = {name: value for name, value in values.items() if value is None or isinstance(value, (int, float, str))}
    key = (kernel.hash, is_on_host, *(kept.get(name) for name in state.tuning_keys))
    state.launches.setdefault(key, Launch(kernel, kept, is_on_host))


def run(self: Any, *args: Any, grid: Any, warmup: bool, **kwargs: Any) -> Any:
    """Takes the place of JITFunction.run."""
    active = driver.active
    device = active.get_current_device()
    state = self.__dict__.get(_STATE) or _state_of(self)
    kernels = self.device_caches[device][0]
    known = state.tables.get(device)
    if known is None or known[0] is not kernels or not kernels:
        known = state.tables[device] = kernels, _new_table(self)
    key = ()
    if not warmup and _is_plain(self):
        key = dispatch(known[1], grid, active.get_current_stream(device), args, kwargs)
        if type(key) is not tuple:
            return key

    kernel = triton_run(self, *args, grid=grid, warmup=warmup, **kwargs)
    if not warmup and compiling.BINARY in getattr(kernel, "asm", ()):
        if not getattr(_tuning, "active", False):
            _note(self, state, kernel, args, kwargs)
        is_simple = all(p.kind is p.POSITIONAL_OR_KEYWORD for p in self.signature.parameters.values())
        if key and is_simple and isinstance(kernel.run, _native.Launcher):
            known[1][-1][key] = kernel, kernel.run
    return kernel


def jit_function_of(wrapper: Any) -> Any:
    while not isinstance(wrapper, JITFunction) and hasattr(wrapper, "fn"):
        wrapper = wrapper.fn
    return wrapper


def _note_next_launch(tuner: Any) -> None:
    function = jit_function_of(tuner)
    if isinstance(function, JITFunction):
        state = _state_of(function)
        state.tuning_keys = tuple(tuner.keys)
        state.tuned.update(name for config in tuner.configs for name in config.kwargs)
        state.tables.clear()


def prune_configs(tuner: Any, *args: Any, **kwargs: Any) -> Any:
    """Takes the place of Autotuner.prune_configs, which runs for each new key, even if the winner is on disk."""
    _note_next_launch(tuner)
    return triton_prune_configs(tuner, *args, **kwargs)


def bench(tuner: Any, *args: Any, **kwargs: Any) -> Any:
    """Takes the place of Autotuner._bench."""
    _tuning.active = True
    try:
        return triton_bench(tuner, *args, **kwargs)
    finally:
        _tuning.active = False
        _note_next_launch(tuner)
