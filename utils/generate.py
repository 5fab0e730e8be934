#!/usr/bin/env python3
"""Writes the C tables, accessors and builders for one Ops.td or Passes.td."""

import argparse
import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Record = dict[str, Any]
C_KEYWORDS = {"else", "default", "register", "switch", "b", "restrict", "type", "types"}


@dataclass
class Storage:
    """How C code sees one class of attribute. `{v}` is a C value and `{a}` the attribute."""

    c_type: str
    kind: str
    wrap: str
    unwrap: str


NUMBER = "tt_number_attr(tt_int_type({ctx}, {width}), (uint64_t){v})"
STORAGE = {
    "any": Storage("tt_attr *", "-1", "{v}", "{a}"),
    "array": Storage("tt_attr *", "TT_ATTR_ARRAY", "{v}", "{a}"),
    "map": Storage("tt_attr *", "TT_ATTR_AFFINE_MAP", "{v}", "{a}"),
    "set": Storage("tt_attr *", "TT_ATTR_AFFINE_SET", "{v}", "{a}"),
    "bool": Storage("bool ", "TT_ATTR_NUMBER", NUMBER, "{a} ? {a}->bits != 0 : {default}"),
    "int": Storage("int64_t ", "TT_ATTR_NUMBER", NUMBER, "{a} ? tt_attr_int({a}) : {default}"),
    "enum": Storage("", "TT_ATTR_NUMBER", NUMBER, "({type})({a} ? {a}->bits : {default})"),
    "ints": Storage(
        "tt_ints ", "TT_ATTR_INT_ARRAY", "tt_int_array_attr(tt_int_type({ctx}, {width}), {v})", "tt_attr_ints({a})"
    ),
    "string": Storage("const char *", "TT_ATTR_STRING", "tt_string_attr({ctx}, {v})", "{a} ? {a}->text : NULL"),
    "symbol": Storage("const char *", "TT_ATTR_SYMBOL", "tt_symbol_attr({ctx}, {v})", "{a} ? {a}->text : NULL"),
    "type": Storage("tt_type *", "TT_ATTR_TYPE", "tt_type_attr({v})", "{a} ? {a}->type : NULL"),
    "unit": Storage("bool ", "TT_ATTR_UNIT", "{v} ? tt_unit_attr({ctx}) : NULL", "{a} != NULL"),
}
OPTION_TYPES = {"INT": "int64_t ", "BOOL": "bool ", "STRING": "const char *", "INT_LIST": "tt_ints "}
HOOKS = {
    "parse": ("hasSyntax", "syntax", "void {}(struct tt_parser *parser, tt_op_state *state);"),
    "print": ("hasSyntax", "syntax", "void {}(struct tt_printer *printer, tt_op *op);"),
    "verify": ("hasVerifier", "verifier", "bool {}(tt_op *op);"),
    "fold": ("hasFolder", "folder", "tt_value *{}(tt_builder *b, tt_op *op);"),
    "canonicalize": ("hasCanonicalizer", "canonicalizer", "bool {}(struct tt_rewriter *rw, tt_op *op);"),
}


def snake(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[.-]", "_", name).lower()


def parameter(name: str) -> str:
    return snake(name) + "_" * (name in C_KEYWORDS)


def quoted(text: str) -> str:
    return json.dumps(text) if text else "NULL"


def array(c_type: str, rows: list[str]) -> str:
    return f"(const {c_type}[]){{{', '.join(rows)}}}" if rows else "NULL"


class Records:
    """What llvm-tblgen read."""

    def __init__(self, tblgen: str, source: Path, include: Path) -> None:
        command = [tblgen, "--dump-json", "-I", str(include), str(source)]
        self.all: Record = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    def of(self, reference: Record) -> Record:
        record: Record = self.all[reference["def"]]
        return record

    def instances(self, name: str) -> list[Record]:
        """In the order of the source."""
        records = [self.all[key] for key in self.all["!instanceof"].get(name, [])]
        return sorted(
            records,
            key=lambda record: max(int(place.rsplit(":", 1)[1]) for place in record["!locs"] if "Base.td" not in place),
        )


class Prop:
    """A declared attribute."""

    def __init__(self, records: Records, name: str, record: Record) -> None:
        self.name = name
        self.record = record
        base = records.of(record["base"]) if record["base"] else record
        self.enum = base if record["storage"] == "enum" else None
        self.storage = STORAGE[record["storage"]]
        self.c_type = self.enum["type"] + " " if self.enum else self.storage.c_type
        self.default = record["defaultValue"] or 0

    def wrap(self, ctx: str, value: str) -> str:
        return self.storage.wrap.format(ctx=ctx, width=self.record["width"], v=value)

    def unwrap(self, attr: str) -> str:
        return self.storage.unwrap.format(a=attr, default=self.default, type=self.c_type.strip())

    def row(self) -> str:
        enum = "NULL"
        if self.enum:
            cases = array("char *const", [quoted(case) for case in self.enum["cases"]])
            head = quoted(self.enum["head"])
            enum = f"&(const tt_enum_info){{{len(self.enum['cases'])}, {self.enum['first']}, {cases}, {head}}}"
        has_default = int(self.record["defaultValue"] is not None)
        return (
            f"{{{quoted(self.name)}, {self.storage.kind}, {self.record['width']}, {enum}, "
            f"{self.record['optional']}, {has_default}, {self.default}}}"
        )


class Op:
    def __init__(self, records: Records, record: Record, index: int) -> None:
        self.record = record
        self.index = index
        self.dialect = records.of(record["dialect"])
        self.c_name = f"tt_{self.dialect['prefix']}_{snake(record['mnemonic'])}"
        self.traits = [records.of(trait) for trait in record["traits"]]
        self.arguments = [(name, records.of(value)) for value, name in record["arguments"]["args"]]
        self.operands = [(name, value) for name, value in self.arguments if "arity" in value]
        self.props = [Prop(records, name, value) for name, value in self.arguments if "storage" in value]
        numbers = records.all["I64ArrayAttr"]
        self.props += [Prop(records, value["statics"], numbers) for _, value in self.operands if value["statics"]]
        self.results = [(name, records.of(value)) for value, name in record["results"]["args"]]
        self.groups = self.operands + self.results

    def rules(self) -> Iterator[tuple[int, int, str]]:
        names = [name for name, _ in self.groups]
        for trait in self.traits:
            if "derive" in trait:
                yield names.index(trait["target"]), names.index(trait["source"]), trait["derive"]
            same = [names.index(name) for name in trait.get("names", [])]
            yield from ((target, source, "") for target in same for source in same if target != source)

    def hooks(self) -> dict[str, str]:
        found = {}
        for hook, (own, shared, _) in HOOKS.items():
            if self.record[own]:
                found[hook] = f"{self.c_name}_{hook}"
            elif self.record[shared]:
                found[hook] = self.record[shared] + (f"_{hook}" if shared == "syntax" else "")
        return found

    def inferred_type(self, result: int) -> str | None:
        if self.results[result][1]["fixed"]:
            return f"{self.results[result][1]['fixed']}(b->ctx)"
        for target, source, derive in self.rules():
            if target == len(self.operands) + result and source < len(self.operands):
                name, operand = self.operands[source]
                if operand["arity"] == "SINGLE":
                    return f"{derive}({parameter(name)}->type)"
        return None

    def builder(self) -> tuple[str, list[str]]:
        """The prototype and the body. Result types come first, then the arguments in their declared order."""
        parameters = ["tt_builder *b"]
        body = [f"tt_op_state state = {{.info = &ops[{self.index}], .num_regions = {len(self.record['regions'])}}};"]
        variadic = any(result["arity"] != "SINGLE" for _, result in self.results)
        if variadic:
            parameters.append("tt_types types")
            body.append("state.results = types;")
        elif self.results:
            types = []
            for i, (name, _) in enumerate(self.results):
                explicit = "type" if len(self.results) == 1 else f"{name}_type"
                types.append(self.inferred_type(i) or explicit)
                parameters += [f"tt_type *{explicit}"] * (types[-1] == explicit)
            body.append(f"state.results = TT_TYPES({', '.join(types)});")
        for name, _ in self.arguments:
            self.add_argument(name, parameters, body)
        if self.record["variadicRegions"]:
            parameters.append("int num_regions")
            body.append("state.num_regions = num_regions;")
        if successors := self.record["successors"]:
            parameters += [f"tt_block *{name}" for name in successors]
            body.append(f"state.num_successors = {len(successors)};")
            body.append(f"state.successors = (tt_block *[]){{{', '.join(successors)}}};")
        single = len(self.results) == 1 and not variadic
        body.append("return tt_build_value(b, &state);" if single else "return tt_build(b, &state);")
        return f"{'tt_value' if single else 'tt_op'} *{self.c_name}({', '.join(parameters)})", body

    def add_argument(self, name: str, parameters: list[str], body: list[str]) -> None:
        c_name = parameter(name)
        for i, prop in enumerate(self.props):
            if prop.name == name and not prop.record["optional"]:
                parameters.append(prop.c_type + c_name)
                body.append(f"state.props[{i}] = {prop.wrap('b->ctx', c_name)};")
        for i, (operand_name, operand) in enumerate(self.operands):
            if operand_name == name and operand["statics"]:
                parameters.append(f"tt_mixed_list {c_name}")
                body.append(f"tt_state_set_mixed(b->module, &state, {i}, &{c_name});")
            elif operand_name == name:
                variadic = operand["arity"] == "VARIADIC"
                parameters.append(("tt_values " if variadic else "tt_value *") + c_name)
                body.append(f"state.groups[{i}] = {c_name if variadic else f'(tt_values){{&{c_name}, !!{c_name}}}'};")

    def accessors(self) -> Iterator[str]:
        def getter(c_type: str, name: str, value: str) -> str:
            return f"static inline {c_type}{self.c_name}_{snake(name)}(const tt_op *op) {{ return {value}; }}"

        def setter(c_type: str, name: str, action: str) -> str:
            return f"static inline void {self.c_name}_set_{snake(name)}(tt_op *op, {c_type}v) {{ {action}; }}"

        for i, (name, operand) in enumerate(self.operands):
            if operand["statics"]:
                yield getter("tt_mixed_list ", name, f"tt_mixed_operands(op, {i})")
                yield setter("tt_mixed_list ", name, f"tt_set_mixed_operands(op, {i}, &v)")
            elif operand["arity"] == "VARIADIC":
                yield getter("tt_values ", name, f"tt_operand_group(op, {i})")
                yield setter("tt_values ", name, f"tt_set_operand_group(op, {i}, v)")
            else:
                yield getter("tt_value *", name, f"tt_optional_operand(op, {i})")
                yield setter("tt_value *", name, f"tt_set_operand_group(op, {i}, (tt_values){{&v, !!v}})")
        for i, prop in enumerate(self.props):
            yield getter(prop.c_type, prop.name, prop.unwrap(f"op->props[{i}]"))
            yield setter(prop.c_type, prop.name, f"op->props[{i}] = {prop.wrap('tt_op_context(op)', 'v')}")
        for i, name in enumerate(self.record["regions"]):
            yield getter("tt_block *", name, f"op->regions[{i}].first")
        for i, name in enumerate(self.record["successors"]):
            yield getter("tt_block *", name, f"op->successors[{i}]")

    def row(self) -> str:
        record = self.record
        flags = [f"TT_TRAIT_{snake(t['!name']).upper()}" for t in self.traits if "Flag" in t["!superclasses"]]
        props = ["", *(prop.name for prop in self.props)]
        groups = [
            f"{{{quoted(name)}, TT_{g['arity']}, {quoted(g['expected'])}, "
            f"{g['accepts'] or 'NULL'}, {g['fixed'] or 'NULL'}, {props.index(g['statics'])}}}"
            for name, g in self.groups
        ]
        rules = [f"{{{target}, {source}, {derive or 'NULL'}}}" for target, source, derive in self.rules()]
        fields = {
            "name": quoted(f"{self.dialect['name']}.{record['mnemonic']}"),
            "kind": self.c_name.upper(),
            "traits": " | ".join(flags) or "0",
            "eval": f"TT_EVAL_{record['eval']}",
            "num_operand_groups": len(self.operands),
            "num_result_groups": len(self.results),
            "num_props": len(self.props),
            "num_rules": len(rules),
            "num_regions": -1 if record["variadicRegions"] else len(record["regions"]),
            "num_successors": -1 if record["variadicSuccessors"] else len(record["successors"]),
            "groups": array("tt_group_info", groups),
            "props": array("tt_prop_info", [prop.row() for prop in self.props]),
            "rules": array("tt_type_rule", rules),
            "format": quoted(record["format"]),
            "definition": quoted(record["definition"]),
            **self.hooks(),
        }
        return "  {" + ",\n   ".join(f".{name} = {value}" for name, value in fields.items()) + "},"


def enumeration(record: Record) -> str:
    cases = [f"{record['prefix']}_{case.upper()} = {record['first'] + i}" for i, case in enumerate(record["cases"])]
    guard = f"{record['type'].upper()}_DEFINED"
    return f"#ifndef {guard}\n#define {guard}\ntypedef enum {{ {', '.join(cases)} }} {record['type']};\n#endif"


def dialect_code(records: Records) -> tuple[list[str], list[str]]:
    (dialect,) = records.instances("Dialect")
    ops = [Op(records, record, i) for i, record in enumerate(records.instances("Op"))]
    table = f"tt_{dialect['prefix']}_dialect"
    header = ['#include "tt/IR/Builder.h"', f"extern tt_dialect {table};"]
    header += [f'#include "{name}"' for name in dialect.get("includes", [])]
    header += [enumeration(record) for record in records.instances("EnumAttr") if record["prefix"]]
    header += ["enum {", *(f"  {op.c_name.upper()} = {dialect['id'] * 256 + op.index + 1}," for op in ops), "};"]
    source = ["static tt_op_info ops[] = {", *(op.row() for op in ops), "};"]
    source.append(f"tt_dialect {table} = {{{quoted(dialect['name'])}, {dialect['id']}, {len(ops)}, ops, NULL}};")
    for op in ops:
        header += ["", f"/// {op.record['summary']}."]
        if not op.record["hasBuilder"] and not op.record["variadicSuccessors"]:
            prototype, body = op.builder()
            header.append(prototype + ";")
            source += [prototype + " {", *("  " + line for line in body), "}"]
        header += op.accessors()
        header += [HOOKS[hook][2].format(name) for hook, name in op.hooks().items()]
    return header, source


def pass_code(records: Records) -> tuple[list[str], list[str]]:
    (group,) = records.instances("PassGroup")
    table = f"const tt_pass_info tt_{group['name']}_passes[]"
    header, source, rows = ['#include "tt/IR/Pass.h"', f"extern {table};"], [], []
    for record in records.instances("Pass"):
        name = f"tt_{snake(record['name'])}"
        options = [records.of(option) for option in record["options"]]
        header += ["", f"/// {record['summary']}."]
        if options:
            fields = " ".join(f"{OPTION_TYPES[o['kind']]}{snake(o['name'])};" for o in options)
            header.append(f"typedef struct {{ {fields} }} {name}_options;")
        header.append(f"bool {name}(tt_op *root, {f'const {name}_options *options, ' * bool(options)}tt_arena *arena);")
        source.append(f"static bool run_{name}(tt_op *root, const void *options, tt_arena *arena) {{")
        source.append(f"  (void)options;\n  return {name}(root, {'options, ' * bool(options)}arena);\n}}")
        option_rows = [
            f"{{{quoted(o['name'])}, {quoted(o['summary'])}, TT_OPTION_{o['kind']}, {json.dumps(o['defaultValue'])}, "
            f"offsetof({name}_options, {snake(o['name'])})}}"
            for o in options
        ]
        rows.append(
            f"  {{{quoted(record['name'])}, {quoted(record['summary'])}, {record['perFunction']}, {len(options)}, "
            f"{array('tt_option_info', option_rows)}, {f'sizeof({name}_options)' if options else 0}, run_{name}}},"
        )
    return header, [*source, table + " = {", *rows, "  {0},", "};"]


def write(path: Path, lines: list[str]) -> None:
    """Leaves an unchanged file alone, so that what includes it is not rebuilt."""
    text = "\n".join(["// Generated by utils/generate.py.", *lines, ""])
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tblgen", required=True)
    for name in ("include", "input", "header", "source"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    arguments = parser.parse_args()
    records = Records(arguments.tblgen, arguments.input, arguments.include)
    header, source = dialect_code(records) if records.instances("Dialect") else pass_code(records)
    write(arguments.header, ["#pragma once", *header])
    write(arguments.source, [f'#include "{arguments.header.as_posix().rsplit("/include/", 1)[1]}"', *source])


if __name__ == "__main__":
    main()
