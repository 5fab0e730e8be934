"""Turns the functions of @triton.heuristics into C, by running them on integers that remember how they were computed.

A branch on such an integer becomes a condition, so the C is right for all arguments that take the same branches.
"""

import operator
from collections.abc import Callable
from typing import Any

# Python's division rounds down, and C's does not. These go into each exported source.
HELPERS = """\
static inline int64_t tt_quotient(int64_t a, int64_t b) { return b ? a / b - (a % b && (a < 0) != (b < 0)) : 0; }
static inline int64_t tt_remainder(int64_t a, int64_t b) { return a - tt_quotient(a, b) * b; }
"""

_ARITHMETIC = {
    "add": "({} + {})",
    "sub": "({} - {})",
    "mul": "({} * {})",
    "floordiv": "tt_quotient({}, {})",
    "mod": "tt_remainder({}, {})",
    "and": "({} & {})",
    "or": "({} | {})",
    "xor": "({} ^ {})",
    "lshift": "({} << {})",
    "rshift": "({} >> {})",
}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


def c_integer(value: int) -> str:
    value = (value + 2**63) % 2**64 - 2**63
    return "INT64_MIN" if value == -(2**63) else f"INT64_C({value})" if value >= 0 else f"-INT64_C({-value})"


class Traced:
    """An integer, and the C expression for it. Any use that C is not written for pins it to its value."""

    def __init__(self, value: int, text: str, conditions: list[str]) -> None:
        self.value, self.text, self.conditions = value, text, conditions

    def pin(self) -> int:
        self.conditions.append(f"{self.text} == {c_integer(self.value)}")
        return self.value

    def __bool__(self) -> bool:
        self.conditions.append(f"{self.text} {'!=' if self.value else '=='} 0")
        return bool(self.value)

    def __index__(self) -> int:
        return int(self.pin())

    def __hash__(self) -> int:
        return hash(self.pin())

    def __abs__(self) -> Any:
        return -self if operator.lt(self, 0) else self

    def __neg__(self) -> Any:
        return Traced(-self.value, f"(-{self.text})", self.conditions)

    def __getattr__(self, name: str) -> Any:
        getattr(self.value, name)  # an attribute that integers lack says nothing of this one
        return getattr(self.pin(), name)


def _method(name: str, form: str | None, reflected: bool) -> Callable[[Traced, Any], Any]:
    compute = getattr(operator, f"__{name}__")

    def method(self: Traced, other: Any) -> Any:
        pair = (other, self) if reflected else (self, other)
        if form is None or not isinstance(other, (int, Traced)):
            return compute(*(x.pin() if isinstance(x, Traced) else x for x in pair))
        value = compute(*(x.value if isinstance(x, Traced) else x for x in pair))
        texts = (x.text if isinstance(x, Traced) else c_integer(x) for x in pair)
        return Traced(value, form.format(*texts), self.conditions)

    return method


for _name, _form in {**_ARITHMETIC, "truediv": None, "pow": None}.items():
    setattr(Traced, f"__{_name}__", _method(_name, _form, False))
    setattr(Traced, f"__r{_name}__", _method(_name, _form, True))
for _name, _sign in _COMPARISONS.items():
    setattr(Traced, f"__{_name}__", _method(_name, f"({{}} {_sign} {{}})", False))


class _Opaque:
    """Stands for a tensor or a float, of which a heuristic may only ask whether it is None."""

    def __bool__(self) -> bool:
        raise TypeError

    def __eq__(self, other: object) -> bool:
        raise TypeError


def conditions_of(
    heuristic: Callable[[dict[str, Any]], Any], values: dict[str, Any], texts: dict[str, str | None], result: Any
) -> list[str] | None:
    """When the heuristic gives `result`, in C, or None if that cannot be told.

    `texts` has the arguments that vary: the C for an integer, and None for anything else.
    """
    conditions: list[str] = []
    varying = {name: Traced(values[name], text, conditions) if text else _Opaque() for name, text in texts.items()}
    try:
        answer = heuristic({**values, **varying})
    except Exception:
        return None
    answer = answer.pin() if isinstance(answer, Traced) else answer
    return conditions if not isinstance(answer, _Opaque) and answer == result else None
