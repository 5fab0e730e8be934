// What Triton 3.3 and the releases after 3.6 write otherwise than 3.6 does.

#include "Upgrades.h"

#include <stdio.h>
#include <string.h>

// An op's groups and attributes, in the order of their declaration.
enum { RMW_POINTER, RMW_VALUE, RMW_MASK };
enum { RMW_KIND, RMW_SEMANTIC, RMW_SCOPE };

/// Sets an enumeration from `field = case` in the text of a #tt.cache_policy.
static void take_cache_field(tt_parser *p, tt_op_state *state, const char *text, const char *field, const char *name) {
  const char *at = strstr(text, field);
  char word[32];
  if (!at || sscanf(at + strlen(field), " = %31[a-z_]", word) != 1)
    return;
  for (int i = 0; i < state->info->num_props; i++) {
    const tt_enum_info *known = strcmp(state->info->props[i].name, name) ? NULL : state->info->props[i].enumeration;
    for (int c = 0; known && c < known->count; c++)
      if (!strcmp(known->cases[c], word))
        state->props[i] = tt_i32_attr(tt_parser_context(p), known->first + c);
  }
}

/// A vendor's richer policy is only a hint too, and is dropped.
void tt_upgrade_cache_policy(tt_parser *p, tt_op_state *state, tt_builder *b) {
  (void)b;
  tt_attr *policy = state->attrs ? tt_state_take_attr(p, state, "cachePolicy") : NULL;
  if (!policy || policy->kind != TT_ATTR_OPAQUE)
    return;
  take_cache_field(p, state, policy->text, "cache_modifier", "cache");
  take_cache_field(p, state, policy->text, "eviction_policy", "evict");
}

/// gpu.barrier orders every kind of access.
static void parse_barrier(tt_parser *p, tt_op_state *state) {
  static const char *const spaces[] = {"all", "none", "local", "global_read", "global_write"};
  do {
    int i = 0;
    while (i < TT_COUNT(spaces) && !tt_accept(p, spaces[i]))
      i++;
    if (i == TT_COUNT(spaces))
      tt_parse_error(p, tt_parser_position(p), "expected all, none, local, global_read or global_write");
  } while (tt_accept(p, "|"));
  tt_parse_attr_dict(p, state, NULL);
}

static void parse_attributes(tt_parser *p, tt_op_state *state) { tt_parse_attr_dict(p, state, NULL); }

/// Triton 3.6 writes the same assembly for these ops.
static void become_assembly(tt_parser *p, tt_op_state *state, tt_builder *b, const char *text) {
  tt_state_set_attr(p, state, "asm_string", tt_string_attr(b->ctx, text));
  tt_state_set_attr(p, state, "constraints", tt_string_attr(b->ctx, "=r"));
  tt_state_set_attr(p, state, "pure", tt_bool_attr(b->ctx, false));
  tt_state_set_attr(p, state, "packed_element", tt_i32_attr(b->ctx, 1));
  TT_APPEND(p, state->results, tt_type *, tt_i32(b->ctx));
}

static void upgrade_wait(tt_parser *p, tt_op_state *state, tt_builder *b) {
  become_assembly(p, state, b, "griddepcontrol.wait; // $0");
}

static void upgrade_launch_dependents(tt_parser *p, tt_op_state *state, tt_builder *b) {
  become_assembly(p, state, b, "griddepcontrol.launch_dependents; // $0");
}

/// Reads `sem, scope, %operands attr-dict :`, of which the operands go to the groups that `places` lists.
static tt_values parse_atomic(tt_parser *p, tt_op_state *state, const int *places, int count) {
  for (int i = RMW_SEMANTIC; i <= RMW_SCOPE; i++) {
    if (!(state->props[i] = tt_parse_optional_case(p, &state->info->props[i])))
      tt_parse_error(p, tt_parser_position(p), "expected the atomic's %s", i == RMW_SCOPE ? "scope" : "ordering");
    tt_expect(p, ",");
  }
  tt_values operands = tt_parse_operands(p);
  if (operands.count < count - 1 || operands.count > count)
    tt_parse_error(p, tt_op_position(p), "this op has %d operands, and perhaps a mask", count - 1);
  for (int i = 0; i < TT_MIN(operands.count, count); i++)
    state->groups[places[i]] = (tt_values){operands.at + i, 1};
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  return operands;
}

static void parse_atomic_load(tt_parser *p, tt_op_state *state) {
  tt_values operands = parse_atomic(p, state, (int[]){RMW_POINTER, RMW_MASK}, 2);
  tt_type *signature = tt_parse_function_type(p);
  tt_resolve(p, operands, signature->inputs);
  state->results = signature->results;
}

static void parse_atomic_store(tt_parser *p, tt_op_state *state) {
  parse_atomic(p, state, (int[]){RMW_POINTER, RMW_VALUE, RMW_MASK}, 3);
  tt_resolve(p, state->groups[RMW_POINTER], tt_parse_types(p));
}

/// The type of what an atomic's pointers point to, or NULL after an error.
static tt_type *accessed_type(tt_parser *p, const tt_op_state *state) {
  tt_type *pointers = state->groups[RMW_POINTER].count ? state->groups[RMW_POINTER].at[0]->type : NULL;
  tt_type *type = pointers && tt_is_pointer_like(pointers) ? tt_pointee_like(pointers) : NULL;
  if (type && tt_is_number_like(type) && type->num_elements >= 0)
    return type;
  tt_parse_error(p, tt_op_position(p), "an atomic needs pointers to numbers");
  return NULL;
}

/// An exchange whose result is not used.
static void upgrade_atomic_store(tt_parser *p, tt_op_state *state, tt_builder *b) {
  tt_type *type = accessed_type(p, state);
  state->props[RMW_KIND] = tt_i32_attr(b->ctx, TT_ATOMIC_EXCH);
  if (type)
    TT_APPEND(p, state->results, tt_type *, type);
}

/// An `or` with zeros, on the bits.
static void upgrade_atomic_load(tt_parser *p, tt_op_state *state, tt_builder *b) {
  tt_type *type = accessed_type(p, state);
  if (!type)
    return;
  tt_type *integer = tt_int_type(b->ctx, tt_element_type(type)->scalar.width), *bits = tt_with_element(type, integer);
  tt_type *pointers = tt_with_element(type, tt_pointer_type(integer, TT_GLOBAL_SPACE));
  tt_value *operands[] = {tt_emit(b, TT_TRITON_BITCAST, pointers, state->groups[RMW_POINTER], NULL), NULL};
  operands[RMW_VALUE] = tt_constant_int(b, bits, 0);
  tt_op_state update = *state;
  update.groups[RMW_POINTER] = (tt_values){operands + RMW_POINTER, 1};
  update.groups[RMW_VALUE] = (tt_values){operands + RMW_VALUE, 1};
  update.props[RMW_KIND] = tt_i32_attr(b->ctx, TT_ATOMIC_OR);
  update.results = (tt_types){&bits, 1};
  tt_become(p, state, TT_TRITON_BITCAST, tt_result(tt_build(b, &update)));
}

const tt_old_op tt_other_triton_ops[] = {
    {"tt.experimental_descriptor_load", TT_TRITON_DESCRIPTOR_LOAD, NULL, NULL},
    {"tt.experimental_descriptor_store", TT_TRITON_DESCRIPTOR_STORE, NULL, NULL},
    {"tt.experimental_descriptor_gather", TT_TRITON_DESCRIPTOR_GATHER, NULL, NULL},
    {"tt.experimental_descriptor_scatter", TT_TRITON_DESCRIPTOR_SCATTER, NULL, NULL},
    {"ttg.barrier", TT_GPU_BARRIER, parse_barrier, NULL},
    {"tt.approx_divf", TT_ARITH_DIVF, NULL, NULL},
    {"tt.atomic_load", TT_TRITON_ATOMIC_RMW, parse_atomic_load, upgrade_atomic_load},
    {"tt.atomic_store", TT_TRITON_ATOMIC_RMW, parse_atomic_store, upgrade_atomic_store},
    {"tt.grid_dependency_wait", TT_TRITON_ELEMENTWISE_INLINE_ASM, parse_attributes, upgrade_wait},
    {"tt.grid_dependency_launch_dependents", TT_TRITON_ELEMENTWISE_INLINE_ASM, parse_attributes,
     upgrade_launch_dependents},
    {NULL, TT_TRITON_DESCRIPTOR_LOAD, NULL, tt_upgrade_cache_policy},
    {0},
};
