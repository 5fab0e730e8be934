"""Tiletools for Python: a compiler for Triton IR and Linalg, and a back end for Triton and torch.compile."""

import os
from pathlib import Path

from . import _native, _startup
from ._native import Error
from ._program import Entry, Parameter, Program, compile, load
from ._report import Compilation, FallbackWarning, report

__version__ = _native.version
__all__ = [
    "Compilation",
    "Entry",
    "Error",
    "FallbackWarning",
    "Parameter",
    "Program",
    "compile",
    "disable",
    "enable",
    "export",
    "load",
    "report",
]


def enable(*, interpret: bool = False) -> None:
    """Makes Triton and torch.compile compile and launch through Tiletools, here and in processes started later.

    Kernels that get CPU tensors run on the CPU. With `interpret`, their GPU code runs in the interpreter instead, which
    reports races, deadlocks and misuse of shared memory.
    """
    from ._triton import hooks

    hooks.install(interpret)
    os.environ[_startup.VARIABLE] = _startup.INTERPRET if interpret else "1"


def disable() -> None:
    """Undoes enable(). What torch.compile has already compiled stays as it is."""
    from ._triton import hooks

    hooks.uninstall()
    os.environ.pop(_startup.VARIABLE, None)


def export(folder: str | os.PathLike[str], *, target: str | None = None) -> list[Path]:
    """Writes C for each @triton.jit kernel that has run since enable(), and returns the headers.

    The code is for `target`, or else for where each kernel ran.
    """
    from ._triton import exporting

    return exporting.export(Path(folder), target)
