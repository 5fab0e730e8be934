"""Compiling IR and calling the result, without Triton."""

import functools
import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _native

Kind = Literal["number", "pointer", "descriptor", "tensor"]
_KINDS: tuple[Kind, ...] = ("number", "pointer", "descriptor", "tensor")


@dataclass(frozen=True)
class Parameter:
    kind: Kind
    type: str  # of the number or the elements, as the IR spells it
    divisibility: int  # what the code assumes of an integer or an address, and each launch checks
    rank: int  # of a descriptor or a tensor


@dataclass(frozen=True)
class Entry:
    """A kernel, which is launched as `entry[grid](*arguments)`, or a function, which is called."""

    name: str
    is_kernel: bool
    parameters: tuple[Parameter, ...]
    threads: int  # the most that a block takes on a GPU
    shared_bytes: int
    _handle: "_native.Handle" = field(repr=False)
    _index: int = field(repr=False)

    def __getitem__(self, grid: int | Sequence[int]) -> Callable[..., Any]:
        return functools.partial(self, grid=grid)

    def __call__(self, *arguments: Any, grid: int | Sequence[int] | None = None, stream: int | None = None) -> Any:
        """Takes numbers, and NumPy or DLPack arrays. Returns None, a function's result, or a tuple of them.

        `stream` is a CUstream or hipStream_t. With PyTorch's tensors it defaults to PyTorch's current one.
        """
        from ._arrays import Exchange  # NumPy takes long to import

        if self.is_kernel != (grid is not None):
            raise TypeError(f"{self.name} {'needs a' if self.is_kernel else 'is a function, and takes no'} grid")
        sizes = grid if grid is None or isinstance(grid, Sequence) else (grid,)
        exchange = Exchange(arguments, stream)
        _native.call(self._handle, self._index, sizes, exchange.arguments, exchange.place, exchange.stream)
        results = exchange.finish()
        return tuple(results) if len(results) > 1 else next(iter(results), None)


class Program:
    """Compiled code. Launching or calling it means its only entry, or else `main`."""

    def __init__(self, handle: "_native.Handle") -> None:
        self._handle = handle
        self.target, described = _native.describe(handle)
        self.entries: dict[str, Entry] = {}
        for index, (name, is_kernel, slots, threads, shared_bytes) in enumerate(described):
            parameters = tuple(Parameter(_KINDS[kind], *rest) for kind, *rest in slots)  # type: ignore[arg-type]
            entry = Entry(os.fsdecode(name), bool(is_kernel), parameters, threads, shared_bytes, handle, index)
            self.entries[entry.name] = entry

    @property
    def main(self) -> Entry:
        if len(self.entries) == 1:
            return next(iter(self.entries.values()))
        if "main" not in self.entries:
            raise _native.Error(f"choose one of the program's entries: {', '.join(self.entries) or 'it has none'}")
        return self.entries["main"]

    @property
    def assembly(self) -> str:
        """The PTX, if the code is for an NVIDIA GPU."""
        return _native.assembly(self._handle).decode(errors="replace")

    def __getitem__(self, grid: int | Sequence[int]) -> Callable[..., Any]:
        return self.main[grid]

    def __call__(self, *arguments: Any, grid: int | Sequence[int] | None = None, stream: int | None = None) -> Any:
        return self.main(*arguments, grid=grid, stream=stream)

    def __bytes__(self) -> bytes:
        """The saved form, for load() or C's tt_program_load."""
        data = _native.save(self._handle)
        if data is None:
            raise _native.Error("a program for the interpreter cannot be saved")
        return data

    def __reduce__(self) -> tuple[Callable[[bytes], "Program"], tuple[bytes]]:
        return load, (bytes(self),)

    def __repr__(self) -> str:
        return f"<tiletools.Program for {self.target}: {', '.join(self.entries)}>"


Option = str | int | bool | os.PathLike[str] | None


def _spell(name: str, value: Option) -> bytes:
    return os.fsencode(f"{name.replace('_', '-')}={('off', 'on')[value] if isinstance(value, bool) else value}")


def compile_quietly(text: str | bytes, options: dict[str, Option]) -> tuple[Program, str]:
    spelled = tuple(_spell(name, value) for name, value in options.items() if value is not None)
    handle, remarks = _native.compile(text.encode(errors="surrogateescape") if isinstance(text, str) else text, spelled)
    return Program(handle), remarks.decode(errors="replace")


def compile(text: str | bytes, target: str | None = None, **options: Option) -> Program:
    """Compiles Triton IR or Linalg, by default for the GPU that is present, or else the CPU.

    The options are those of tt_compile in tt.h, such as num_warps=8, fp_fusion=False or interpret=True.
    """
    program, remarks = compile_quietly(text, {"target": target, **options})
    if remarks:
        warnings.warn(remarks, stacklevel=2)
    return program


def load(data: bytes) -> Program:
    """Reads what bytes(program) gave."""
    return Program(_native.load(bytes(data)))
