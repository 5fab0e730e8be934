from collections.abc import Callable, Hashable, Sequence
from typing import Any, NewType, TypeAlias

Handle = NewType("Handle", object)
# The address, DLPack's device type, device, type code and bits, and the sizes and strides as packed 64-bit integers.
Array: TypeAlias = tuple[int, int, int, int, int, bytes, bytes]
# A parameter's kind, type, divisibility and rank.
Slot: TypeAlias = tuple[int, str, int, int]
# The parameters' names, positions and defaults, a byte for each that is 1 for a constexpr, and the kernels by key.
Table: TypeAlias = tuple[tuple[str, ...], dict[str, int], dict[str, Any], bytes, dict[Hashable, tuple[Any, Launcher]]]

version: str

class Error(RuntimeError): ...

class Launcher:
    """Launches a program's first entry.

    `elsewhere(grid, arguments)` is asked when a tensor may not be on the GPU, and says whether it has made the launch.
    """

    def __new__(
        cls, program: Handle, plan: bytes, elsewhere: Callable[[tuple[int, ...], tuple[Any, ...]], bool] | None, /
    ) -> Launcher: ...
    def __call__(self, x: int, y: int, z: int, stream: int | None, /, *rest: Any) -> None: ...

def compile(text: bytes, options: tuple[bytes, ...], /) -> tuple[Handle, bytes]:
    """Returns the program and the warnings."""

def load(data: bytes, /) -> Handle: ...
def save(program: Handle, /) -> bytes | None: ...
def assembly(program: Handle, /) -> bytes: ...
def describe(program: Handle, /) -> tuple[str, list[tuple[bytes, int, list[Slot], int, int]]]:
    """Returns the target, and each entry's name, whether it is a kernel, its parameters, threads and shared bytes."""

def prepare(program: Handle, entry: int, /) -> tuple[int, int]:
    """Loads an entry on the current device, and returns a thread's registers and bytes of local memory."""

def call(
    program: Handle,
    entry: int,
    grid: Sequence[int] | None,
    arguments: tuple[object, ...],
    place: Callable[[int, int, int, int, int, bytes], int] | None,
    stream: int | None,
    /,
) -> None:
    """Arguments are numbers, None, Arrays or DLPack capsules.

    `place` gets a result's index, device type, device, type code, bits and packed sizes, and returns its address.
    """

def set_plain_types(exchange_api: object, first: type, second: type, /) -> None:
    """Has launches read tensors of just these types through DLPack's table of C functions."""

def bind(
    ready: Callable[[Any], tuple[Table, int | None] | None],
    fallback: Callable[[Any, Any, Any, tuple[Any, ...], dict[str, Any]], Any],
    function: object,
    grid: object,
    /,
) -> Callable[..., Any]:
    """Gives a callable that launches and returns the kernel that a table has for its arguments.

    Each call gets the table and a stream from `ready(function)`. Without a table or a kernel it returns
    `fallback(function, grid, key, args, kwargs)`, where the key may be None.
    """
