"""Arrays of NumPy, PyTorch and any library with DLPack, as arguments and as results."""

import math
import numbers
import struct
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy

if TYPE_CHECKING:
    from ._native import Array

# DLPack's numbers for devices and types. The names are NumPy's, ml_dtypes' and PyTorch's alike.
CPU, ROCM = 1, 10
ON_HOST = (CPU, 3, 11)  # with the pinned memory of CUDA and ROCm
TYPES = {
    "bool": (6, 8),
    "bfloat16": (4, 16),
    "float8_e4m3fn": (10, 8),
    "float8_e4m3fnuz": (11, 8),
    "float8_e5m2": (12, 8),
    "float8_e5m2fnuz": (13, 8),
    **{f"int{bits}": (0, bits) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": (1, bits) for bits in (8, 16, 32, 64)},
    **{f"float{bits}": (2, bits) for bits in (16, 32, 64)},
    **{f"complex{bits}": (5, bits) for bits in (64, 128)},
}
NAMES = {code: name for name, code in TYPES.items()}


def host_array(address: int, code: tuple[int, int], shape: Sequence[int], strides: Sequence[int]) -> "Array":
    layout = f"{len(shape)}q"
    return address, CPU, 0, *code, struct.pack(layout, *shape), struct.pack(layout, *strides)


def _from_numpy(array: numpy.ndarray[Any, Any]) -> "Array":
    if array.dtype.name not in TYPES or not array.dtype.isnative:
        raise TypeError(f"cannot pass an array of {array.dtype}")
    if not array.flags.aligned or any(stride % array.itemsize for stride in array.strides):
        raise ValueError("cannot pass an array whose elements are not aligned")
    strides = [stride // array.itemsize for stride in array.strides]
    return host_array(array.ctypes.data, TYPES[array.dtype.name], array.shape, strides)


def _is_torch(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


class Exchange:
    """The arguments and results of one call."""

    def __init__(self, arguments: Sequence[Any], stream: int | None) -> None:
        arrays = [value for value in arguments if hasattr(value, "__dlpack_device__")]
        on_gpu = [array for array in arrays if array.__dlpack_device__()[0] not in ON_HOST]
        self._model = next(iter(on_gpu + arrays), None)  # results are of its library
        if stream is None and on_gpu and _is_torch(self._model):
            stream = sys.modules["torch"].cuda.current_stream(on_gpu[0].device).cuda_stream
        self.stream = stream
        self._copies: list[tuple[int, Any, Any]] = []
        self._results: dict[int, Any] = {}
        self.arguments = tuple(self._convert(index, value) for index, value in enumerate(arguments))

    def _convert(self, index: int, value: Any) -> object:
        if isinstance(value, numpy.ndarray):
            if not value.flags.writeable:  # its memory may be mapped so that a write would end the process
                self._copies.append((index, value, value.copy(order="K")))
                value = self._copies[-1][2]
            return _from_numpy(value)
        if hasattr(value, "__dlpack__"):
            return self._capsule(value.detach() if _is_torch(value) else value)
        if value is None or isinstance(value, numbers.Integral):
            return value
        if isinstance(value, numpy.bool_):
            return bool(value)
        if hasattr(value, "__float__") and not isinstance(value, numpy.complexfloating):
            return float(value)
        raise TypeError(f"argument {index} is a {type(value).__name__}; pass a number, or a NumPy or DLPack array")

    def _capsule(self, array: Any) -> object:
        device = array.__dlpack_device__()[0]
        if device in ON_HOST:
            return array.__dlpack__()
        return array.__dlpack__(stream=self.stream or (0 if device == ROCM else 1))  # ROCm's and CUDA's default streams

    def place(self, index: int, device_type: int, device: int, code: int, bits: int, sizes: bytes) -> int:
        """Makes a result, and returns its address."""
        shape, name = tuple(memoryview(sizes).cast("q")), NAMES[code, bits]
        count = max(math.prod(shape), 1)  # an empty array may have no address
        if _is_torch(self._model):
            torch = sys.modules["torch"]
            place = "cpu" if device_type == CPU else f"cuda:{device}"
            memory = torch.empty(count, dtype=getattr(torch, name), device=place)
            address = memory.data_ptr()
        elif device_type == CPU:
            # NumPy knows bfloat16 and fp8 only once ml_dtypes has been imported.
            memory = numpy.empty(count, name if name in numpy.sctypeDict else f"uint{bits}")
            address = memory.ctypes.data
        elif type(self._model).__module__.startswith("cupy"):
            memory = sys.modules["cupy"].empty(count, name)
            address = memory.data.ptr
        else:
            raise TypeError("results on a GPU need an argument from PyTorch or CuPy, which then allocates them")
        self._results[index] = memory[: math.prod(shape)].reshape(shape)
        return int(address)

    def finish(self) -> list[Any]:
        for index, array, copy in self._copies:
            if array.tobytes() != copy.tobytes():
                raise ValueError(f"argument {index} is read-only, and the call wrote to it")
        return [self._results[index] for index in sorted(self._results)]
