"""Catches the launch of the Triton template that torch.compile chooses for a function."""

from collections.abc import Callable
from typing import Any
from unittest import mock

import torch
from torch._inductor.runtime.triton_heuristics import CachingAutotuner

OPTIONS = {"max_autotune_gemm": True, "max_autotune_gemm_backends": "TRITON", "max_autotune_conv_backends": "TRITON"}


def catch(function: Callable[..., Any], *inputs: Any) -> tuple[Any, tuple[int, ...], list[Any], dict[str, int]]:
    """The last template, with the backward pass if the inputs want gradients.

    Gives the kernel, its grid, its arguments and its hints. A template takes its grid as three more arguments.
    """
    compiled = torch.compile(function, dynamic=False, options=OPTIONS)

    def call() -> None:
        result = compiled(*inputs)
        if result.requires_grad:
            result.backward(torch.randn_like(result))

    call()
    with mock.patch.object(CachingAutotuner, "run", autospec=True, side_effect=CachingAutotuner.run) as run:
        call()
    tuner, *arguments = next(call.args for call in run.call_args_list[::-1] if "_tem_" in call.args[0].fn.__name__)
    config = tuner.launchers[0].config
    hints = {"num_warps": config.num_warps, "num_stages": config.num_stages}
    kernel = tuner.fn if tuner.fn.fn else tuner._reload_kernel().fn  # one compiled by a worker has lost its source
    return kernel, tuple(arguments[-3:]), arguments[:-3], hints
