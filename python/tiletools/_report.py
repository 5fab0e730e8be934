"""Which kernels went through Tiletools, and which were left to Triton."""

import warnings
from dataclasses import dataclass


class FallbackWarning(UserWarning):
    """A kernel was left to Triton. To forbid that, make this warning an error."""


@dataclass(frozen=True)
class Compilation:
    """One specialization of a kernel that this process has loaded."""

    name: str
    fallback: str | None  # why Triton compiled it, or None if Tiletools did
    seconds: float  # from Triton IR to machine code in Tiletools, whenever and wherever that was


_compilations: list[Compilation] = []


def record(compilation: Compilation) -> None:
    if compilation.fallback is not None:
        warnings.warn(f"{compilation.name} is left to Triton: {compilation.fallback}", FallbackWarning, stacklevel=2)
    _compilations.append(compilation)


def report() -> list[Compilation]:
    """The kernels that this process has loaded while Tiletools was enabled, in order."""
    return list(_compilations)
