"""JITFunction.run with a shortcut in C for launches like an earlier one, and the notes that export() reads."""

import inspect
import sys
import threading
import weakref
from collections.abc import Hashable
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import triton
from triton.runtime import Autotuner, JITFunction, KernelInterface, driver

from .. import _native
from .._native import bind
from . import compiling
from .launching import hook_holder

triton_run = JITFunction.run
triton_bench = Autotuner._bench
triton_prune_configs = Autotuner.prune_configs
_no_knobs = SimpleNamespace(debug=False, instrumentation_mode="")
_runtime_knobs = triton.knobs.runtime if hasattr(triton, "knobs") else _no_knobs
_compilation_knobs: Any = getattr(getattr(triton, "knobs", None), "compilation", None)
_compilation_knobs = _compilation_knobs if hasattr(_compilation_knobs, "instrumentation_mode") else _no_knobs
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

    driver: Any = None  # Triton's, and two of its functions
    current_device: Any = None
    current_stream: Any = None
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


def _ready(function: Any) -> "tuple[_native.Table, int | None] | None":
    """The table and stream for a launch through C, if nothing but the arguments matters.

    Every step here adds to each launch, so it calls no other Python.
    """
    state = function.__dict__.get(_STATE)
    if state is None or state.driver is not driver.active:
        return None
    device = state.current_device()
    known = state.tables.get(device)
    enter, leave = hook_holder.launch_enter_hook, hook_holder.launch_exit_hook
    if (
        known is None
        or not known[0]
        or known[0] is not function.device_caches[device][0]
        or getattr(enter, "calls", enter)
        or getattr(leave, "calls", leave)
        or function.pre_run_hooks
        or function.debug
        or _runtime_knobs.debug
        or _compilation_knobs.instrumentation_mode
    ):
        return None
    if function.used_global_vals:
        for (name, _), (value, scope) in function.used_global_vals.items():
            now = scope.get(name)
            if now is not value and now != value:
                return None
    return known[1], state.current_stream(device)


def _note(function: Any, state: State, kernel: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    given = {**dict(zip(function.arg_names, args, strict=False)), **kwargs}
    values = {p.name: given.get(p.name, p.default) for p in function.params}
    is_on_host = not kernel.kernel or all(v.is_cpu for v in values.values() if hasattr(v, "is_cpu"))
    kept = {name: value for name, value in values.items() if value is None or isinstance(value, (int, float, str))}
    key = (kernel.hash, is_on_host, *(kept.get(name) for name in state.tuning_keys))
    state.launches.setdefault(key, Launch(kernel, kept, is_on_host))


def _prepare(function: Any) -> tuple[State, "_native.Table"]:
    state, active = _state_of(function), driver.active
    device = active.get_current_device()
    state.driver, state.current_device, state.current_stream = (
        active,
        active.get_current_device,
        active.get_current_stream,
    )
    torch = sys.modules.get("torch")
    if torch and state.current_device is torch.cuda.current_device:
        state.current_device = torch._C._cuda_getDevice  # the rest of that only initializes CUDA, as it just has
    if torch and hasattr(torch.Tensor, "__dlpack_c_exchange_api__"):  # a subclass may have no memory of its own
        _native.set_plain_types(torch.Tensor.__dlpack_c_exchange_api__, torch.Tensor, torch.nn.Parameter)
    kernels = function.device_caches[device][0]
    if not kernels or state.tables.get(device, (None,))[0] is not kernels:
        state.tables[device] = kernels, _new_table(function)
    return state, state.tables[device][1]


def _run_in_triton(function: Any, grid: Any, key: Hashable, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    state, table = _prepare(function)
    kernel = triton_run(function, *args, grid=grid, warmup=False, **kwargs)
    if compiling.BINARY in getattr(kernel, "asm", ()):
        if not getattr(_tuning, "active", False):
            _note(function, state, kernel, args, kwargs)
        if key and isinstance(kernel.run, _native.Launcher):
            parameters = function.signature.parameters.values()
            if all(p.kind is p.POSITIONAL_OR_KEYWORD for p in parameters):
                table[-1][key] = kernel, kernel.run
    return kernel


def run(self: Any, *args: Any, grid: Any, warmup: bool, **kwargs: Any) -> Any:
    """Takes the place of JITFunction.run."""
    if not warmup:
        return bind(_ready, _run_in_triton, self, grid)(*args, **kwargs)
    _prepare(self)
    return triton_run(self, *args, grid=grid, warmup=True, **kwargs)


def with_grid(self: Any, grid: Any) -> Any:
    """Takes the place of JITFunction.__getitem__, and skips run() unless someone has replaced that."""
    if type(self).run is run and "run" not in self.__dict__:
        return bind(_ready, _run_in_triton, self, grid)
    return KernelInterface.__getitem__(self, grid)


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
