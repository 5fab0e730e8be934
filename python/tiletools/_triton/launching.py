"""Gives a compiled kernel its launcher: on the GPU, or with CPU tensors on the CPU or in the interpreter."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import triton
from triton.compiler import ASTSource, CompiledKernel

from .. import _native
from .._program import Program, compile, load
from .._report import Compilation, record
from . import compiling

triton_init_handles = CompiledKernel._init_handles
triton_launch_metadata = CompiledKernel.launch_metadata
hook_holder = triton.knobs.runtime if hasattr(triton, "knobs") else CompiledKernel

# A GPU's code is never unloaded: launches may be in flight, and CUDA graphs refer to it.
_loaded: dict[str, Program] = {}

Path = tuple[int, ...]


def launch_metadata(kernel: Any, *arguments: Any) -> Any:
    """Takes the place of CompiledKernel.launch_metadata, which builds it even if no hook will read it."""
    enter, leave = hook_holder.launch_enter_hook, hook_holder.launch_exit_hook  # None, functions, or chains of them
    is_read = getattr(enter, "calls", enter) or getattr(leave, "calls", leave)
    return triton_launch_metadata(kernel, *arguments) if is_read else None


@dataclass(frozen=True)
class Leaf:
    """An argument, or an element of one that is a tuple."""

    path: Path  # in the arguments of a launch
    type: str  # as Triton spells it, or "constexpr"

    @property
    def is_descriptor(self) -> bool:
        return self.type.startswith("tensordesc")

    @property
    def plan(self) -> str:
        if self.is_descriptor:
            return "p" + "ii" * (self.type[self.type.index("[") : self.type.index("]")].count(",") + 1)
        if self.type == "constexpr":
            return "-"
        return "p" if self.type[0] in "*!" else "i" if self.type[0] in "iu" else "f"

    def pick(self, arguments: Sequence[Any]) -> Any:
        return functools.reduce(lambda value, index: value[index], self.path, arguments)


def leaves_of(source: Any) -> list[Leaf]:
    def walk(path: Path, declared: Path, type: Any) -> Iterator[Leaf]:
        if declared in getattr(source, "constants", ()):
            yield Leaf(path, "constexpr")
        elif isinstance(type, tuple):
            for index, element in enumerate(type):
                yield from walk((*path, index), (*declared, index), element)
        else:
            yield Leaf(path, type)

    # A signature may leave out constants, and a launch then does too.
    position = source.fn.arg_names.index if isinstance(source, ASTSource) else int
    items = enumerate(source.signature.items())
    return [leaf for index, (name, type) in items for leaf in walk((index,), (position(name),), type)]


def _tensor_of(value: Any) -> Any:
    return value.base if isinstance(value, triton.TensorWrapper) else value


class Host:
    """A kernel's launches with CPU tensors."""

    interpret = False

    def __init__(self, kernel: Any, plan: bytes) -> None:
        self._text, self._metadata, self._plan = kernel.asm["ttir"], kernel.metadata, plan

    @functools.cached_property
    def launcher(self) -> Callable[..., None]:
        metadata = self._metadata
        target = compiling.chip_name(int(metadata.arch[2:])) if self.interpret else "cpu"
        options = compiling.launch_options(metadata)
        program = compile(self._text, target, interpret=self.interpret, name=f"{metadata.name}.ttir", **options)
        return _native.Launcher(program._handle, self._plan, None)

    def offer(self, grid: tuple[int, ...], arguments: tuple[Any, ...]) -> bool:
        """Launches if all tensors are on the CPU. Like Triton, lets a GPU have pinned ones."""
        pointers = [(i, _tensor_of(value)) for i, value in enumerate(arguments) if self._plan[i] == ord("p")]
        tensors = [(i, value) for i, value in pointers if hasattr(value, "data_ptr")]
        on_cpu = [(i, tensor) for i, tensor in tensors if getattr(tensor, "is_cpu", False)]
        pageable = [i for i, tensor in on_cpu if tensor.data_ptr() and not tensor.is_pinned()]
        if pageable and len(on_cpu) < len(tensors):
            raise ValueError(f"argument {pageable[0]} of {self._metadata.name} is on the CPU, and others are not")
        if pageable:
            self.launcher(*grid, None, None, None, None, None, None, *arguments)
        return bool(pageable)


class Flattener:
    """A launcher for a kernel that takes tuples or descriptors."""

    def __init__(self, kernel: Any, leaves: list[Leaf], launcher: Callable[..., None]) -> None:
        self._source, self._metadata, self._leaves, self._launcher = kernel.src, kernel.metadata, leaves, launcher

    def __call__(self, *given: Any) -> None:
        leading, arguments = given[:9], given[9:]
        flat = []
        for leaf in self._leaves:
            value = leaf.pick(arguments)
            if leaf.is_descriptor and (
                getattr(value, "padding", "") == "nan" or getattr(value, "round_f32_to_tf32", 0)
            ):
                kernel = self._tritons
                kernel.run(*leading[:4], kernel.function, kernel.packed_metadata, *given[6:])
                return
            flat += [value.base, *value.shape, *value.strides] if leaf.is_descriptor else [value]
        self._launcher(*leading, *flat)

    @functools.cached_property
    def _tritons(self) -> Any:
        reason = "a descriptor from the host pads with NaN or rounds to tf32"
        if isinstance(triton.runtime.driver.active.get_current_target(), compiling.HostTarget):
            raise compiling.Refusal(f"{self._metadata.name} needs Triton's own compiler, and so a GPU: {reason}")
        options = {name: tuple(v) if isinstance(v, list) else v for name, v in self._metadata._asdict().items()}
        return compiling.compile_with_triton(reason, self._source, self._metadata.target, options)


def init_handles(kernel: Any) -> None:
    """Takes the place of CompiledKernel._init_handles. Inductor unpickles kernels as that class, so none is derived."""
    if kernel.module is not None:
        return
    if compiling.BINARY not in kernel.asm:
        triton_init_handles(kernel)
        if reason := getattr(kernel, compiling.REFUSAL, None):
            record(Compilation(kernel.name, reason, 0.0))
        return

    leaves = leaves_of(kernel.src)
    plan = "".join(leaf.plan for leaf in leaves).encode()
    host = Host(kernel, plan)
    launcher: Callable[..., None]
    if kernel.kernel:
        program = _loaded.get(kernel.hash) or _loaded.setdefault(kernel.hash, load(kernel.kernel))
        registers, local_bytes = _native.prepare(program._handle, 0)
        launcher = _native.Launcher(program._handle, plan, host.offer)
    else:
        registers, local_bytes, launcher = 0, 0, host.launcher
    if any(leaf.is_descriptor or len(leaf.path) > 1 for leaf in leaves) or len(leaves) != len(kernel.src.signature):
        launcher = Flattener(kernel, leaves, launcher)

    kernel.n_regs, kernel.n_spills, kernel.n_max_threads = max(registers, 1), local_bytes // 4, 1024
    # `module` stays None, or Triton would unload it. The launcher is `_run` since Triton 3.5.
    vars(kernel).update(run=launcher, _run=launcher, function=0, _init_handles=lambda: None)
    record(Compilation(kernel.name, None, kernel.metadata.tiletools_seconds))
