// The ops whose text names enumerants, or leaves out types that follow from a pointer's.

#include "tt/IR/Syntax.h"

#include "tt/IR/Dialect/SPIRV.h"
#include "tt/IR/Printer.h"

#include <ctype.h>

typedef struct attrs {
  tt_attr **at;
  int count;
} attrs;

static tt_attr *parse_string(tt_parser *p) {
  const char *at = tt_parser_position(p);
  tt_attr *attr = tt_parse_attr(p);
  if (attr->kind == TT_ATTR_STRING)
    return attr;
  tt_parse_error(p, at, "expected a name in quotes");
  return tt_string_attr(tt_parser_context(p), "");
}

static tt_attr *parse_i32(tt_parser *p) {
  tt_type *i32 = tt_i32(tt_parser_context(p));
  return tt_number_attr(i32, tt_parse_number_bits(p, i32));
}

static tt_attr *parse_symbol(tt_parser *p) {
  return tt_symbol_attr(tt_parser_context(p), tt_parse_symbol_name(p)->text);
}

// spirv.EntryPoint "Kernel" @f, @variable        spirv.ExecutionMode @f "LocalSize", 64, 1, 1

void tt_spirv_mode_parse(tt_parser *p, tt_op_state *state) {
  bool is_entry = state->info->kind == TT_SPIRV_ENTRY_POINT;
  state->props[!is_entry] = is_entry ? parse_string(p) : parse_symbol(p);
  state->props[is_entry] = is_entry ? parse_symbol(p) : parse_string(p);
  attrs list = {0};
  while (tt_accept(p, ","))
    TT_APPEND(p, list, tt_attr *, is_entry ? parse_symbol(p) : parse_i32(p));
  state->props[2] = tt_list_attr(tt_parser_context(p), TT_ATTR_ARRAY, list.count, list.at);
  tt_parse_attr_dict(p, state, NULL);
}

void tt_spirv_mode_print(tt_printer *p, tt_op *op) {
  bool is_entry = op->kind == TT_SPIRV_ENTRY_POINT;
  for (int i = 0; i < 2; i++) {
    tt_put(p, " ");
    tt_put_attr(p, op->props[i ^ !is_entry]);
  }
  for (int i = 0; i < op->props[2]->count; i++) {
    tt_put(p, ", ");
    if (is_entry)
      tt_put_attr(p, op->props[2]->items[i]);
    else
      tt_put_int(p, tt_attr_int(op->props[2]->items[i]));
  }
  tt_put_attr_dict(p, op, NULL, "execution_model execution_mode fn interface values");
}

static void parse_single_operands(tt_parser *p, tt_op_state *state) {
  for (int i = 0; i < state->info->num_operand_groups; i++) {
    if (i)
      tt_expect(p, ",");
    state->groups[i] = tt_parse_operand(p);
  }
}

/// The first operand is the pointer. All others, and a result, are its pointee.
static void resolve_access(tt_parser *p, tt_op_state *state, tt_type *pointer, tt_type *pointee) {
  for (int i = 0; i < state->info->num_operand_groups; i++)
    tt_resolve(p, state->groups[i], TT_TYPES(i ? pointee : pointer));
  if (state->info->num_result_groups)
    TT_APPEND(p, state->results, tt_type *, pointee);
}

// spirv.Store "CrossWorkgroup" %pointer, %value ["Aligned", 4] : f32

void tt_spirv_access_parse(tt_parser *p, tt_op_state *state) {
  tt_attr *storage_class = parse_string(p);
  parse_single_operands(p, state);
  if (tt_accept(p, "[")) {
    state->props[0] = parse_string(p);
    state->props[1] = tt_accept(p, ",") ? parse_i32(p) : NULL;
    tt_expect(p, "]");
  }
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  tt_type *type = tt_parse_type(p);
  resolve_access(p, state, tt_spirv_pointer_type(type, storage_class->text), type);
}

void tt_spirv_access_print(tt_printer *p, tt_op *op) {
  const tt_spirv_type *pointer = tt_as_spirv_type(op->operands[0]->type);
  tt_put(p, " \"");
  tt_put(p, pointer->storage_class);
  tt_put(p, "\" ");
  tt_put_values(p, tt_operands(op));
  if (op->props[0]) {
    tt_put(p, " [");
    tt_put_attr(p, op->props[0]);
    if (op->props[1]) {
      tt_put(p, ", ");
      tt_put_int(p, tt_attr_int(op->props[1]));
    }
    tt_put(p, "]");
  }
  tt_put_attr_dict(p, op, NULL, "memory_access alignment");
  tt_put(p, " : ");
  tt_put_type(p, pointer->element);
}

// spirv.AtomicIAdd <Device> <Acquire|WorkgroupMemory> %pointer, %value : !spirv.ptr<i32, Workgroup>
// spirv.MemoryBarrier <Device>, <Release>

static tt_attr *parse_enumerants(tt_parser *p) {
  tt_text names = {0};
  tt_expect(p, "<");
  do {
    const char *start = tt_parser_position(p), *end = start;
    while (isalnum((unsigned char)*end))
      end++;
    if (end == start)
      tt_parse_error(p, start, "expected a name, such as Workgroup");
    tt_text_puts(&names, names.chars ? "|" : "");
    size_t before = tt_text_length(&names);
    tt_text_append(&names, start, (size_t)(end - start));
    tt_expect(p, names.chars + before);
  } while (tt_accept(p, "|"));
  tt_expect(p, ">");
  tt_attr *attr = tt_string_attr(tt_parser_context(p), names.chars);
  tt_text_free(&names);
  return attr;
}

static tt_type *parse_pointer_type(tt_parser *p) {
  const char *at = tt_parser_position(p);
  tt_type *type = tt_parse_type(p);
  if (tt_is_spirv_pointer(type))
    return type;
  tt_parse_error(p, at, "expected a !spirv.ptr, not %s", tt_type_text(type));
  return tt_spirv_pointer_type(type, "Function");
}

void tt_spirv_scoped_parse(tt_parser *p, tt_op_state *state) {
  for (int i = 0; i < state->info->num_props; i++) {
    if (i && !state->info->num_operand_groups)
      tt_expect(p, ",");
    state->props[i] = parse_enumerants(p);
  }
  parse_single_operands(p, state);
  tt_parse_attr_dict(p, state, NULL);
  if (!state->info->num_operand_groups)
    return;
  tt_expect(p, ":");
  tt_type *pointer = parse_pointer_type(p);
  resolve_access(p, state, pointer, tt_spirv_pointee(pointer));
}

void tt_spirv_scoped_print(tt_printer *p, tt_op *op) {
  for (int i = 0; i < op->info->num_props; i++) {
    tt_put(p, i && !op->num_operands ? ", <" : " <");
    tt_put(p, op->props[i]->text);
    tt_put(p, ">");
  }
  tt_put(p, op->num_operands ? " " : "");
  tt_put_values(p, tt_operands(op));
  tt_put_attr_dict(p, op, NULL, "execution_scope memory_scope semantics unequal_semantics");
  if (op->num_operands) {
    tt_put(p, " : ");
    tt_put_type(p, op->operands[0]->type);
  }
}

static tt_type *descend(tt_parser *p, tt_type *type, int steps) {
  for (; steps > 0 && tt_spirv_member_type(type); steps--)
    type = tt_spirv_member_type(type);
  if (steps > 0)
    tt_parse_error(p, tt_op_position(p), "there are too many indices: %s has no elements", tt_type_text(type));
  return type;
}

// spirv.AccessChain %base[%i] : !spirv.ptr<vector<4xf32>, Function>, i32 -> !spirv.ptr<f32, Function>
// Older releases leave out the result.

void tt_spirv_chain_parse(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  tt_expect(p, "[");
  state->groups[1] = tt_parse_operands(p);
  tt_expect(p, "]");
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  tt_type *base = parse_pointer_type(p);
  tt_resolve(p, state->groups[0], TT_TYPES(base));
  tt_expect(p, ",");
  tt_resolve(p, state->groups[1], tt_parse_types(p));
  const tt_spirv_type *parts = tt_as_spirv_type(base);
  tt_type *reached = descend(p, parts->element, state->groups[1].count - (state->info->kind != TT_SPIRV_ACCESS_CHAIN));
  TT_APPEND(p, state->results, tt_type *,
            tt_accept(p, "->") ? tt_parse_type(p) : tt_spirv_pointer_type(reached, parts->storage_class));
}

void tt_spirv_chain_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  tt_put_value(p, op->operands[0]);
  tt_put(p, "[");
  tt_put_values(p, tt_operand_group(op, 1));
  tt_put(p, "]");
  tt_put_attr_dict(p, op, NULL, "");
  tt_put(p, " : ");
  tt_put_value_types(p, tt_operands(op));
  tt_put(p, " -> ");
  tt_put_type(p, tt_result(op)->type);
}

// spirv.CompositeExtract %v[0 : i32] : vector<3xi64>
// spirv.CompositeInsert %x, %v[0 : i32] : i64 into vector<3xi64>

void tt_spirv_composite_parse(tt_parser *p, tt_op_state *state) {
  bool inserts = state->info->kind == TT_SPIRV_COMPOSITE_INSERT;
  parse_single_operands(p, state);
  tt_attr *indices = tt_parse_attr(p);
  tt_state_set_attr(p, state, "indices", indices);
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  tt_type *type = tt_parse_type(p);
  tt_resolve(p, state->groups[0], TT_TYPES(type));
  if (inserts) {
    tt_expect(p, "into");
    type = tt_parse_type(p);
    tt_resolve(p, state->groups[1], TT_TYPES(type));
  }
  TT_APPEND(p, state->results, tt_type *, inserts ? type : descend(p, type, indices->count));
}

void tt_spirv_composite_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  tt_put_values(p, tt_operands(op));
  tt_put_attr(p, op->props[0]);
  tt_put_attr_dict(p, op, NULL, "indices");
  for (int i = 0; i < op->num_operands; i++) {
    tt_put(p, i ? " into " : " : ");
    tt_put_type(p, op->operands[i]->type);
  }
}
