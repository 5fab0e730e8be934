"""The operators of Liger Kernel and flash-linear-attention that libraries.py runs, with inputs as models give them.

Each case returns a function and its arguments. Those that require gradients get them.
"""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn import functional

Call = tuple[Callable[..., Any], list[Any]]


@dataclass(frozen=True)
class Sizes:
    device: str
    rows: int = 8192
    hidden: int = 4096
    inner: int = 14336
    vocabulary: int = 128256
    batch: int = 4
    length: int = 2048
    heads: int = 16
    head: int = 128

    def normal(self, *shape: int) -> Any:
        return torch.randn(shape, device=self.device)

    def leaf(self, *shape: int, scale: float = 1.0) -> Any:
        return learned(self.normal(*shape) * scale)

    def tokens(self, *width: int) -> Any:
        return self.normal(self.batch, self.length, self.heads, *width)

    def qkv(self) -> list[Any]:
        """Queries and keys have unit length, which keeps recurrences stable."""
        q, k, v = (self.tokens(self.head) for _ in range(3))
        return [learned(functional.normalize(q, dim=-1)), learned(functional.normalize(k, dim=-1)), learned(v)]

    def decay(self, *width: int, dtype: Any = torch.bfloat16) -> Any:
        return learned(functional.logsigmoid(self.tokens(*width)) / 16, dtype)

    def labels(self, count: int) -> Any:
        return torch.randint(self.vocabulary, (count,), device=self.device)

    def log_probabilities(self) -> Any:
        return self.normal(self.rows // 8, self.vocabulary).log_softmax(-1)


def learned(tensor: Any, dtype: Any = torch.bfloat16) -> Any:
    return tensor.to(dtype).requires_grad_()


def forward_only(arguments: list[Any]) -> list[Any]:
    """The library refuses this backward pass on Hopper under Triton 3.4 to 3.7.0, whichever compiler is behind it."""
    return [tensor.detach() for tensor in arguments]


def liger(module: str, name: str) -> Any:
    return getattr(importlib.import_module(f"liger_kernel.ops.{module}"), f"Liger{name}Function").apply


def fla(module: str, name: str) -> Any:
    return getattr(importlib.import_module(f"fla.{module}"), name)


def rope(s: Sizes) -> Call:
    q, k = (learned(s.normal(s.batch, s.length, heads, s.head).transpose(1, 2)) for heads in (2 * s.heads, s.heads))
    angles = s.normal(1, s.length, s.head // 2).repeat(1, 1, 2)
    return liger("rope", "Rope"), [q, k, angles.cos().bfloat16(), angles.sin().bfloat16()]


def rwkv7(s: Sizes) -> Call:
    r, k, v = s.qkv()
    unit = functional.normalize(s.tokens(s.head), dim=-1)
    a, b = learned(-unit), learned(unit * s.tokens(s.head).sigmoid())
    return fla("ops.rwkv7", "chunk_rwkv7"), [r, s.decay(s.head), k, v, a, b]


def packed_gla(s: Sizes) -> Call:
    """Sequences of unequal lengths in one row."""
    total = s.batch * s.length
    bounds = torch.tensor([0, total // 7, total // 2 + 3, total], device=s.device)
    arguments = [learned(x.detach().flatten(0, 1)[None]) for x in (*s.qkv(), s.decay(s.head))]
    return lambda *inputs: fla("ops.gla", "chunk_gla")(*inputs, cu_seqlens=bounds), arguments


def rotary(s: Sizes) -> Call:
    angles = s.normal(s.length, s.head // 2)
    arguments = [learned(s.tokens(s.head)), angles.cos().bfloat16(), angles.sin().bfloat16()]
    return fla("modules.rotary.ops", "rotary_embedding"), arguments


def rows(s: Sizes) -> Any:
    return s.leaf(s.rows, s.hidden)


def rate(s: Sizes) -> Any:
    return learned(s.tokens().sigmoid())


CASES: dict[str, Callable[[Sizes], Call]] = {
    "liger/rms_norm": lambda s: (liger("rms_norm", "RMSNorm"), [rows(s), s.leaf(s.hidden), 1e-6]),
    "liger/add_rms_norm": lambda s: (
        liger("fused_add_rms_norm", "FusedAddRMSNorm"),
        [rows(s), rows(s), s.leaf(s.hidden), 1e-6],
    ),
    "liger/layer_norm": lambda s: (
        liger("layer_norm", "LayerNorm"),
        [rows(s), s.leaf(s.hidden), s.leaf(s.hidden), 1e-6],
    ),
    "liger/group_norm": lambda s: (
        liger("group_norm", "GroupNorm"),
        # It sums gradients by atomics, whose order shows in bfloat16.
        [
            *(learned(s.normal(*shape), torch.float32) for shape in ((s.rows // 64, 64, s.hidden), (64,), (64,))),
            64,
            16,
            1e-6,
        ],
    ),
    "liger/dyt": lambda s: (liger("dyt", "DyT"), [rows(s), s.leaf(1), s.leaf(s.hidden), s.leaf(s.hidden)]),
    "liger/rope": rope,
    "liger/swiglu": lambda s: (liger("swiglu", "SiLUMul"), [s.leaf(s.rows, s.inner), s.leaf(s.rows, s.inner)]),
    "liger/geglu": lambda s: (liger("geglu", "GELUMul"), [s.leaf(s.rows, s.inner), s.leaf(s.rows, s.inner)]),
    "liger/softmax": lambda s: (liger("softmax", "Softmax"), [rows(s)]),
    "liger/cross_entropy": lambda s: (
        liger("cross_entropy", "CrossEntropy"),
        [s.leaf(s.rows // 4, s.vocabulary), s.labels(s.rows // 4), None],
    ),
    "liger/linear_cross_entropy": lambda s: (
        liger("fused_linear_cross_entropy", "FusedLinearCrossEntropy"),
        [s.leaf(s.rows // 4, s.hidden), s.leaf(s.vocabulary, s.hidden, scale=0.02), s.labels(s.rows // 4)],
    ),
    "liger/kl_div": lambda s: (
        liger("kl_div", "KLDivLoss"),
        [learned(s.log_probabilities(), torch.float32), s.log_probabilities().exp()],
    ),
    "liger/jsd": lambda s: (
        liger("jsd", "JSD"),
        [learned(s.log_probabilities(), torch.float32), s.log_probabilities()],
    ),
    "liger/tvd": lambda s: (
        liger("tvd", "TVDLoss"),
        [learned(s.log_probabilities().exp(), torch.float32), s.log_probabilities().exp()],
    ),
    "fla/gla": lambda s: (fla("ops.gla", "chunk_gla"), [*s.qkv(), s.decay(s.head)]),
    "fla/gla_packed": packed_gla,
    "fla/gla_recurrent": lambda s: (fla("ops.gla", "fused_recurrent_gla"), [*s.qkv(), s.decay(s.head)]),
    "fla/retention": lambda s: (fla("ops.retention", "chunk_retention"), s.qkv()),
    "fla/simple_gla": lambda s: (fla("ops.simple_gla", "chunk_simple_gla"), forward_only([*s.qkv(), s.decay()])),
    "fla/delta_rule": lambda s: (fla("ops.delta_rule", "chunk_delta_rule"), [*s.qkv(), rate(s)]),
    "fla/gated_delta_rule": lambda s: (
        fla("ops.gated_delta_rule", "chunk_gated_delta_rule"),
        forward_only([*s.qkv(), s.decay(dtype=torch.float32), rate(s)]),
    ),
    "fla/kda": lambda s: (fla("ops.kda", "chunk_kda"), [*s.qkv(), s.decay(s.head, dtype=torch.float32), rate(s)]),
    "fla/rwkv6": lambda s: (fla("ops.rwkv6", "chunk_rwkv6"), [*s.qkv(), s.decay(s.head), s.leaf(s.heads, s.head)]),
    "fla/rwkv7": rwkv7,
    "fla/attention": lambda s: (fla("ops.attn", "parallel_attn"), s.qkv()),
    "fla/hgrn": lambda s: (
        fla("ops.hgrn", "fused_recurrent_hgrn"),
        [learned(x.detach().flatten(2)) for x in (s.tokens(s.head), s.decay(s.head))],
    ),
    "fla/norm_gated": lambda s: (
        fla("modules.norm.fused_norm_gate", "rms_norm_gated"),
        [learned(s.tokens(s.head)), learned(s.tokens(s.head)), s.leaf(s.head), None],
    ),
    "fla/convolution": lambda s: (
        lambda x, weight: fla("modules.causal_conv1d.ops", "causal_conv1d")(x, weight, activation="silu"),
        [learned(s.tokens(s.head).flatten(2)), s.leaf(s.heads * s.head, 4)],
    ),
    "fla/rotary": rotary,
}
