"""Triton's driver for a machine without a GPU."""

import os
import time
from typing import Any

import triton
from triton.backends.driver import DriverBase
from triton.backends.nvidia.driver import CudaDriver, ty_to_cpp

from .compiling import HOPPER, HostTarget

HOPPER_SHARED_BYTES = 232448


class _Event:
    """A launch on the CPU has ended when it returns, so an event is the time of day."""

    def __init__(self, enable_timing: bool = True) -> None:
        self._seconds = 0.0

    def record(self) -> None:
        self._seconds = time.perf_counter()

    def elapsed_time(self, end: "_Event") -> float:
        return (end._seconds - self._seconds) * 1000


class HostDriver(DriverBase):  # type: ignore[misc]
    """Also serves as its own `utils` and device interface."""

    Event = _Event

    def __init__(self) -> None:
        self.utils = self

    @classmethod
    def is_active(cls) -> bool:
        others = [backend.driver for backend in triton.backends.backends.values() if backend.driver is not cls]
        return not any(other.is_active() for other in others)

    def get_current_target(self) -> HostTarget:
        return HostTarget("cuda", HOPPER, 32)

    def get_current_device(self) -> int:
        return 0

    def get_current_stream(self, device: int | None = None) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("cpu")

    def get_device_properties(self, device: int) -> dict[str, int]:
        return {
            "multiprocessor_count": len(os.sched_getaffinity(0)),
            "max_shared_mem": HOPPER_SHARED_BYTES,
            "max_num_regs": 65536,
            "warpSize": 32,
        }

    def map_python_to_cpp_type(self, type: str) -> str:
        return str(ty_to_cpp(type))

    def get_benchmarker(self) -> Any:
        return triton.testing.do_bench

    def get_device_interface(self) -> "HostDriver":
        return self

    def get_empty_cache_for_benchmark(self) -> None:
        """The CPU's caches are left warm."""

    def clear_cache(self, cache: None) -> None:
        pass

    def synchronize(self) -> None:
        pass


# Inductor would replace the GPU's driver by this one for a CPU kernel, though launchers look at their tensors anyway.
HostDriver.register(CudaDriver)
