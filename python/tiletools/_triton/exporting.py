"""export(): a header and a source for each kernel, with its winning variants and the C that picks among them."""

import gc
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Any

from triton.runtime import Heuristics

from .._native import Error
from .._program import Program, compile, load
from . import compiling, dispatching, heuristics
from .heuristics import c_integer
from .launching import Leaf, leaves_of

HEADER = Template("""\
// Written by tiletools.export. Build $name.c with the flags that `python -m tiletools` prints.

#ifndef TT_EXPORTED_$name
#define TT_EXPORTED_$name

#include <tt/tt.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A field for a type takes Triton's name for it, such as "fp16".
typedef struct ${name}_arguments {
$argument_fields} ${name}_arguments;

/// The constants that a variant was compiled with.
typedef struct ${name}_variant {
$variant_fields} ${name}_variant;

/// Of the variants whose assumptions hold, the one that was tuned for the nearest sizes. NULL if there is none.
const ${name}_variant *${name}_pick(const ${name}_arguments *arguments, tt_error *error);

/// Launches the variant that ${name}_pick gives, whose block sizes the grid must suit, as tt_launch does.
bool ${name}_launch(const ${name}_arguments *arguments, const int64_t grid[3], void *stream, tt_error *error);

#ifdef __cplusplus
}
#endif

#endif
""")

SOURCE = Template("""\
// Written by tiletools.export.

#include "$name.h"

#include <stdatomic.h>
#include <stdio.h>

$helpers
/// The larger size over the smaller.
static inline double tt_distance(double a, double b) { return a < 1 || b < 1 ? 1 + (a != b) : a < b ? b / a : a / b; }

static const ${name}_variant tt_variants[] = {
$variants};

$codes
const ${name}_variant *${name}_pick(const ${name}_arguments *a, tt_error *error) {
  const ${name}_variant *best = NULL;
  const char *unmet = NULL, *reason;
  double least = 0, distance;
  (void)a;
$choices  if (!best)
    snprintf(error->message, sizeof error->message, "no variant of %s fits; the first assumes %s", "$name", unmet);
  return best;
}

/// A program is loaded once, and stays.
static bool tt_run(int index, const unsigned char *code, size_t size, const tt_arg *arguments, int count,
                   const int64_t grid[3], void *stream, tt_error *error) {
  static _Atomic(tt_program *) programs[sizeof tt_variants / sizeof *tt_variants];
  tt_program *program = programs[index], *none = NULL;
  if (!program && !(program = tt_program_load(code, size, error)))
    return false;
  if (program != programs[index] && !atomic_compare_exchange_strong(&programs[index], &none, program))
    tt_program_free(program);
  return tt_call(tt_program_entry(programs[index], 0), grid, arguments, count, NULL, stream, error);
}

bool ${name}_launch(const ${name}_arguments *a, const int64_t grid[3], void *stream, tt_error *error) {
  const ${name}_variant *variant = ${name}_pick(a, error);
  switch (variant ? variant - tt_variants : -1) {
$launches  default: return false;
  }
}
""")

# Words of C and C++ that Python allows as names, and macros of the headers that the exported files include.
RESERVED = re.compile(
    "(and|not|or|xor)_eq|(const|dynamic|reinterpret|static)_cast|alignas|alignof|asm|auto|bitand|bitor|bool|case|catch|"
    "char([0-9]+_t)?|co_(await|return|yield)|compl|complex|concept|const(eval|expr|init)?|decltype|default|delete|do|"
    "double|enum|errno|explicit|export|extern|false|float|friend|goto|inline|int|linux|long|mutable|namespace|new|"
    "noexcept|nullptr|operator|private|protected|public|register|requires|restrict|short|signed|sizeof|static|"
    "static_assert|std(err|in|out)|struct|switch|template|this|thread_local|throw|true|tt|typedef|typeid|typename|"
    "typeof(_unqual)?|union|unix|unsigned|using|virtual|void|volatile|wchar_t|xor|u?int[0-9]+_t|"
    "(U?INT(_LEAST|_FAST|PTR|MAX)?[0-9]*|FILENAME|FOPEN|PTRDIFF|SIG_ATOMIC|SIZE|TMP|WCHAR|WINT)_(MIN|MAX|WIDTH)|"
    "ATOMIC_[A-Z0-9_]+_(INIT|FREE)|BUFSIZ|EOF|NULL|SEEK_(CUR|DATA|END|HOLE|SET)|TT_API"
)
C_TYPES = {"p": "const void *", "i": "int64_t ", "f": "double ", "s": "const char *"}
GIVEN = {"p": "TT_GIVEN_POINTER, .pointer", "i": "TT_GIVEN_INTEGER, .integer", "f": "TT_GIVEN_FLOAT, .real"}


def identifier(name: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9_]", lambda match: f"u{ord(match[0]):04x}", name)
    return f"{plain}_" if RESERVED.fullmatch(plain) else plain


def c_string(text: str) -> str:
    plain = (chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}" for byte in text.encode())
    return f'"{"".join(plain)}"'


def kind_of(values: Iterable[Any]) -> str:
    """The C type that holds all of these constants. What is no finite number is passed as its text."""
    values = list(values)
    if all(isinstance(value, int) for value in values):
        return "i"
    return "f" if all(isinstance(value, (int, float)) and math.isfinite(value) for value in values) else "s"


def literal(kind: str, value: Any) -> str:
    if kind == "s":
        return c_string(getattr(value, "__name__", None) or str(value))
    return c_integer(int(value)) if kind == "i" else repr(float(value))


@dataclass
class Variant:
    launch: dispatching.Launch
    leaves: dict[str, Leaf]  # by the name in C
    constants: dict[str, Any]  # of the same names: constexprs, and the Nones and ones that Triton compiled in
    conditions: dict[str, str] = field(default_factory=dict)  # in C, and in words

    @staticmethod
    def of(launch: dispatching.Launch, names: list[str]) -> "Variant":
        source = launch.kernel.src
        leaves = {"_".join(map(str, [names[leaf.path[0]], *leaf.path[1:]])): leaf for leaf in leaves_of(source)}
        constants = {name: source.constants[leaf.path] for name, leaf in leaves.items() if leaf.type == "constexpr"}
        return Variant(launch, leaves, {name: getattr(value, "value", value) for name, value in constants.items()})

    def passed(self) -> list[tuple[str, str]]:
        """The name and kind of each of the compiled kernel's parameters."""
        parameters = []
        for name, leaf in self.leaves.items():
            rank = len(leaf.plan) // 2
            names = [name, *(f"{name}_{part}{d}" for part in ("size", "stride") for d in range(rank))]
            parameters += [pair for pair in zip(names, leaf.plan, strict=True) if leaf.plan != "-"]
        return parameters

    def require(self, condition: str) -> None:
        self.conditions[condition] = re.sub(r"a->|\(uintptr_t\)|INT64_C\((\d+)\)", r"\1", condition)


class Kernel:
    """Works out which fields the caller gives, and what each variant asks of them."""

    def __init__(self, function: Any, state: dispatching.State, wrappers: list[Any], target: str | None) -> None:
        self.state, names = state, [identifier(name) for name in function.arg_names]
        self.python_names = dict(zip(names, function.arg_names, strict=True))
        self.constexprs = [name for name, p in zip(names, function.params, strict=True) if p.is_constexpr]
        self.variants = [Variant.of(launch, names) for launch in state.launches.values()]
        self.programs = self._programs(function.__name__, target)
        self.derived = {name: rule for wrapper in wrappers for name, rule in wrapper.values.items()}
        self.fields: dict[str, str] = {}  # the kind of each
        self._add_parameters()
        self._add_constexprs()
        for variant in self.variants:
            self._require_specialization(variant)
            self._require_heuristics(variant)

    def _programs(self, name: str, target: str | None) -> dict[str, Program]:
        places = {variant.launch.is_on_host for variant in self.variants}
        if len(places) > 1:  # pointers do not tell where they point
            self.variants = [variant for variant in self.variants if variant.launch.is_on_host == (target == "cpu")]
        programs = {}
        for variant in self.variants:
            kernel = variant.launch.kernel
            if not variant.launch.is_on_host and target is None:
                programs[kernel.hash] = load(kernel.kernel)
            elif kernel.hash not in programs:
                options = compiling.launch_options(kernel.metadata)
                programs[kernel.hash] = compile(kernel.asm["ttir"], target or "cpu", name=f"{name}.ttir", **options)
        return programs

    def _add_field(self, name: str, kind: str) -> None:
        known = self.fields.setdefault(name, kind)
        if {known, kind} == {"i", "f"}:
            self.fields[name] = "f"
        elif known != kind:
            raise Error(f"cannot export a kernel whose parameter {name} was given values of unlike kinds")

    def _add_parameters(self) -> None:
        for variant in self.variants:
            passed = dict(variant.passed())
            ones = {
                n: "i" for n, value in variant.constants.items() if value == 1 and not self._is_constexpr(variant, n)
            }
            for name, kind in {**passed, **ones}.items():
                self._add_field(name, kind)
        order = list(self.python_names)
        position = {name: leaf.path for variant in self.variants for name, leaf in variant.leaves.items()}
        self.fields = dict(sorted(self.fields.items(), key=lambda item: position.get(item[0], (len(order),))))
        for name in [name for name, kind in self.fields.items() if kind == "p"]:
            if len({self._element_type(v, name) for v in self.variants} - {None}) > 1:
                self._add_field(f"{name}_type", "s")

    def _is_constexpr(self, variant: Variant, name: str) -> bool:
        return list(self.python_names)[variant.leaves[name].path[0]] in self.constexprs

    @staticmethod
    def _element_type(variant: Variant, name: str) -> str | None:
        match = re.match(r"(?:\*k?|tensordesc<)(\w+)", variant.leaves[name].type) if name in variant.leaves else None
        return match[1] if match else None

    def values_of(self, name: str) -> list[Any]:
        return [variant.constants.get(name) for variant in self.variants]

    def _add_constexprs(self) -> None:
        """Those that Python's caller chose are the C caller's too, if it chose more than one."""
        for name in self.constexprs:
            values = self.values_of(name)
            is_chosen = self.python_names[name] in self.state.tuned or self.python_names[name] in self.derived
            if not is_chosen and any(value != values[0] for value in values):
                self._add_field(name, kind_of(values))

    def _require_equal(self, variant: Variant, name: str, value: Any) -> None:
        kind = self.fields[name]
        if kind == "s":
            variant.require(f"a->{name} && !strcmp(a->{name}, {literal(kind, value)})")
        else:
            variant.require(f"a->{name} == {'NULL' if kind == 'p' else literal(kind, value)}")

    def _require_specialization(self, variant: Variant) -> None:
        for name, value in variant.constants.items():
            if name in self.fields and value is None and self.fields[name] in "if":
                raise Error(f"cannot export a kernel whose parameter {name} was both a number and None")
            if name in self.fields:
                self._require_equal(variant, name, value)
        parameters = self.programs[variant.launch.kernel.hash].main.parameters
        for (name, kind), parameter in zip(variant.passed(), parameters, strict=True):
            if f"{name}_type" in self.fields and kind == "p":
                self._require_equal(variant, f"{name}_type", self._element_type(variant, name))
            if kind == "p" and any(name in other.constants for other in self.variants):
                variant.require(f"a->{name} != NULL")
            number = f"(uintptr_t)a->{name}" if kind == "p" else self._integer(name)
            if kind == "i" and self.fields[name] == "f":
                variant.require(f"a->{name} == (double){number}")
            if kind != "f" and parameter.divisibility > 1:
                variant.require(f"{number} % {parameter.divisibility} == 0")
            if kind == "i" and (bits := int(parameter.type[1:])) < 64:
                is_unsigned = bits == 1 or (name in variant.leaves and variant.leaves[name].type[0] == "u")
                low = 0 if is_unsigned else -(2 ** (bits - 1))
                variant.require(f"{number} >= {c_integer(low)} && {number} <= {c_integer(low + 2**bits - 1)}")

    def _integer(self, name: str) -> str:
        return f"a->{name}" if self.fields[name] == "i" else f"(int64_t)a->{name}"

    def _require_heuristics(self, variant: Variant) -> None:
        python = self.python_names
        values = {
            **variant.launch.values,
            **{python[n]: value for n, value in variant.constants.items() if n in python},
        }
        metadata = variant.launch.kernel.metadata
        values.update(num_warps=metadata.num_warps, num_stages=metadata.num_stages)
        texts = {python[n]: self._integer(n) if kind == "i" else None for n, kind in variant.passed() if n in python}
        for python_name, rule in self.derived.items():
            name = identifier(python_name)
            conditions = heuristics.conditions_of(rule, values, texts, values.get(python_name))
            for condition in conditions or []:
                variant.require(condition)
            if conditions is None and name in self.constexprs:  # the caller must compute it
                self._add_field(name, kind_of(self.values_of(name)))
                self._require_equal(variant, name, variant.constants.get(name))

    def distance(self, variant: Variant) -> str:
        sizes = [(identifier(key), variant.launch.values.get(key)) for key in self.state.tuning_keys]
        factors = [
            f"tt_distance((double)a->{n}, {size:d})"
            for n, size in sizes
            if self.fields.get(n) == "i" and isinstance(size, int)
        ]
        return " * ".join(factors) or "1"


def _header(name: str, kernel: Kernel) -> str:
    told = {constexpr: kind_of(kernel.values_of(constexpr)) for constexpr in kernel.constexprs}
    return HEADER.substitute(
        name=name,
        argument_fields="".join(f"  {C_TYPES[kind]}{n};\n" for n, kind in (kernel.fields or {"unused": "i"}).items()),
        variant_fields="".join(f"  {C_TYPES[kind]}{n};\n" for n, kind in {**told, "num_warps": "i"}.items()),
    )


def _row(kernel: Kernel, variant: Variant) -> str:
    told = {name: literal(kind_of(kernel.values_of(name)), variant.constants.get(name)) for name in kernel.constexprs}
    told["num_warps"] = str(variant.launch.kernel.metadata.num_warps)
    return f"    {{{', '.join(f'.{name} = {value}' for name, value in told.items())}}},\n"


def _code(number: int, program: Program) -> str:
    data = bytes(program)
    lines = (",".join(map(str, data[start : start + 32])) for start in range(0, len(data), 32))
    return f"static const unsigned char tt_code{number}[] = {{\n" + ",\n".join(lines) + "};\n"


def _choice(index: int, kernel: Kernel, variant: Variant) -> str:
    tests = "".join(f"!({test}) ? {c_string(words)}\n         : " for test, words in variant.conditions.items())
    return f"""
  reason = {tests}NULL;
  distance = {kernel.distance(variant)};
  unmet = unmet ? unmet : reason;
  if (!reason && (!best || distance < least)) {{
    best = &tt_variants[{index}];
    least = distance;
  }}
"""


def _launch(index: int, code: int, kernel: Kernel, variant: Variant) -> str:
    passed = variant.passed()
    values = [(GIVEN[kind], kernel._integer(name) if kind == "i" else f"a->{name}") for name, kind in passed]
    arguments = "".join(f"        {{{given} = {value}}},\n" for given, value in values)
    return f"""\
  case {index}: {{
    tt_arg arguments[] = {{
{arguments}        {{0}}}};
    return tt_run({code}, tt_code{code}, sizeof tt_code{code}, arguments, {len(passed)}, grid, stream, error);
  }}
"""


def _source(name: str, kernel: Kernel) -> str:
    codes, variants = list(kernel.programs), list(enumerate(kernel.variants))
    return SOURCE.substitute(
        name=name,
        helpers=heuristics.HELPERS,
        variants="".join(_row(kernel, variant) for _, variant in variants),
        codes="".join(_code(number, program) for number, program in enumerate(kernel.programs.values())),
        choices="".join(_choice(index, kernel, variant) for index, variant in variants),
        launches="".join(_launch(i, codes.index(v.launch.kernel.hash), kernel, v) for i, v in variants),
    )


def export(folder: Path, target: str | None) -> list[Path]:
    # A JITFunction does not know what wraps it.
    wrappers = [item for item in gc.get_objects() if issubclass(type(item), Heuristics)]
    texts: dict[str, tuple[str, str]] = {}
    for function, state in dispatching.states():
        if state.launches:
            kernel = Kernel(
                function, state, [w for w in wrappers if dispatching.jit_function_of(w) is function], target
            )
            name = identifier(function.__name__)
            while name in texts:
                name += "_"
            texts[name] = _header(name, kernel), _source(name, kernel)
    if not texts:
        raise Error("there is nothing to export: no @triton.jit kernel has run through Tiletools since enable()")
    folder.mkdir(parents=True, exist_ok=True)
    for name, (header, source) in texts.items():
        (folder / f"{name}.h").write_text(header)
        (folder / f"{name}.c").write_text(source)
    return [folder / f"{name}.h" for name in texts]
