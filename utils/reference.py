#!/usr/bin/env python3
"""Writes the reference pages of the ops and passes from their declarations."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from generate import Op, Prop, Record, Records
from layers import LAYERS, layer_of

ROOT = Path(__file__).resolve().parent.parent
NOTE = "<!-- Generated from the .td files by `ninja -C build reference`. -->"
KINDS = {"any": "attribute", "array": "list", "ints": "integers", "unit": "flag", "int": "integer"}


def prose(text: str) -> str:
    """One line in which only code spans are markup."""
    parts = " ".join(text.split()).split("`")
    parts[::2] = [part.replace("*", r"\*").replace("<", "&lt;") for part in parts[::2]]
    return "`".join(parts).replace("|", r"\|")


def describe_group(name: str, group: Record) -> str:
    mark = {"SINGLE": "", "OPTIONAL": "?", "VARIADIC": "..."}[group["arity"]]
    return f"`{name}{mark}` {prose(group['expected'])}"


def describe_prop(prop: Prop) -> str:
    storage, default = prop.record["storage"], prop.record["defaultValue"]
    text = KINDS.get(storage, storage)
    if prop.enum:
        text = ", ".join(prop.enum["cases"])
        default = None if default is None else prop.enum["cases"][default - prop.enum["first"]]
    elif storage == "bool" and default is not None:
        default = "true" if default else "false"
    return f"`{prop.name}{'?' * prop.record['optional']}` {text}" + f" (default {default})" * (default is not None)


def op_row(op: Op) -> str:
    record = op.record
    cells = [
        f"`{op.dialect['name']}.{record['mnemonic']}`",
        prose(f"{record['summary']}. {record['description']}"),
        "<br>".join(describe_group(*operand) for operand in op.operands),
        "<br>".join(describe_prop(prop) for prop in op.props),
        "<br>".join(describe_group(*result) for result in op.results),
    ]
    return f"| {' | '.join(cells)} |"


def ops_page(tblgen: str) -> Iterator[str]:
    yield from ["# Ops", "", NOTE, ""]
    yield "`?` marks what is optional, and `...` any number. A plural, such as floats, is a scalar, a tensor or a"
    yield "vector. [IR text](ir-text.md) describes the syntax."
    for source in sorted(ROOT.glob("lib/IR/Dialect/*/Ops.td")):
        records = Records(tblgen, source, ROOT / "lib/IR")
        yield from ["", f"## {records.instances('Dialect')[0]['name']}", ""]
        yield from ["| Op | Meaning | Operands | Attributes | Results |", "|---|---|---|---|---|"]
        yield from (op_row(Op(records, record, i)) for i, record in enumerate(records.instances("Op")))


def describe_option(option: Record) -> str:
    return f"`{option['name']}={option['defaultValue']}` {prose(option['summary'])}"


def passes_page(tblgen: str) -> Iterator[str]:
    yield from ["# Passes", "", NOTE, ""]
    yield 'Each is a flag of `tt-opt`, with options as in `--PASS="a=1 b=2,3"`. Their defaults are shown.'
    yield "`tt-opt --target=sm_90a --dump-pass-pipeline` lists those that the target runs."
    sources = {layer_of(path.relative_to(ROOT / "lib").as_posix()): path for path in ROOT.glob("lib/**/Passes.td")}
    for layer in (layer for layer in LAYERS if layer in sources):
        records = Records(tblgen, sources[layer], ROOT / "lib/IR")
        yield from ["", f"## {layer}", "", "| Pass | Does | Options |", "|---|---|---|"]
        for record in records.instances("Pass"):
            options = "<br>".join(describe_option(records.of(option)) for option in record["options"])
            yield f"| `{record['name']}` | {prose(record['summary'])} | {options} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tblgen", required=True)
    parser.add_argument("--check", action="store_true", help="only fail if a page is out of date")
    arguments = parser.parse_args()
    for name, page in (("ops.md", ops_page), ("passes.md", passes_page)):
        path, text = ROOT / "docs" / name, "\n".join([*page(arguments.tblgen), ""])
        if not arguments.check:
            path.write_text(text)
        elif not path.exists() or path.read_text() != text:
            sys.exit(f"docs/{name} is out of date; run `ninja -C build reference`")


if __name__ == "__main__":
    main()
