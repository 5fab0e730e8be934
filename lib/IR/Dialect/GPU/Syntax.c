// The syntax of launches, of their memory, and of gpu.all_reduce.

#include "../LoopSyntax.h"
#include "Launch.h"
#include "Memory.h"
#include "tt/IR/Dialect/GPU.h"

static int parse_memory(tt_parser *p, const char *keyword, tt_arguments *arguments) {
  tt_arguments memory = tt_accept(p, keyword) ? tt_parse_typed_arguments(p) : (tt_arguments){0};
  for (int i = 0; i < memory.count; i++)
    TT_APPEND(p, *arguments, tt_argument, memory.at[i]);
  return memory.count;
}

void tt_parse_gpu_memory(tt_parser *p, tt_op_state *state, tt_arguments *arguments) {
  int shared = parse_memory(p, "workgroup", arguments);
  if (shared)
    tt_state_set_attr(p, state, "workgroup_attributions", tt_i64_attr(tt_parser_context(p), shared));
  parse_memory(p, "private", arguments);
}

static void print_memory(tt_printer *p, const char *head, tt_values memory) {
  tt_put(p, memory.count ? head : "");
  tt_put_typed_arguments(p, memory);
  tt_put(p, memory.count ? ")" : "");
}

void tt_print_gpu_memory(tt_printer *p, const tt_op *op) {
  print_memory(p, " workgroup(", tt_gpu_workgroup_memory(op));
  print_memory(p, " private(", tt_gpu_private_memory(op));
}

static void parse_async(tt_parser *p, tt_op_state *state) {
  if (tt_parse_async(p, state))
    TT_APPEND(p, state->results, tt_type *, tt_gpu_token_type(tt_parser_context(p)));
}

static void parse_shared_bytes(tt_parser *p, tt_op_state *state) {
  if (!tt_accept(p, "dynamic_shared_memory_size"))
    return;
  state->groups[SHARED_BYTES] = tt_parse_operand(p);
  tt_resolve(p, state->groups[SHARED_BYTES], TT_TYPES(tt_i32(tt_parser_context(p))));
}

static void print_shared_bytes(tt_printer *p, const tt_gpu_launch_info *info) {
  if (!info->shared_bytes)
    return;
  tt_put(p, " dynamic_shared_memory_size ");
  tt_put_value(p, info->shared_bytes);
}

// gpu.launch

/// `(%ids) in (%size = %operand, ...)`
static void parse_level(tt_parser *p, tt_values *groups, tt_argument *ids, tt_argument *sizes) {
  const char *at = tt_parser_position(p);
  tt_arguments names = tt_parse_counters(p);
  tt_expect(p, "in");
  tt_values operands = tt_parse_assignments(p, &names);
  tt_resolve_indices(p, operands);
  if (operands.count != 3 || names.count != 6)
    tt_parse_error(p, at, "a launch names three ids and three sizes, for x, y and z");
  for (int i = 0; i < 3 && !tt_parser_failed(p); i++) {
    groups[i] = (tt_values){operands.at + i, 1};
    ids[i] = names.at[i];
    sizes[i] = (tt_argument){.name = names.at[3 + i].name, .type = ids[i].type};
  }
}

static void parse_outlined_name(tt_parser *p, tt_op_state *state, const char *keyword) {
  if (!tt_accept(p, keyword))
    return;
  tt_expect(p, "(");
  tt_state_set_attr(p, state, keyword, tt_parse_attr(p));
  tt_expect(p, ")");
}

void tt_gpu_launch_parse(tt_parser *p, tt_op_state *state) {
  tt_argument named[TT_GPU_CLUSTER_SIZES + 3] = {0};
  parse_async(p, state);
  if (tt_accept(p, "clusters"))
    parse_level(p, state->groups + CLUSTER, named + TT_GPU_CLUSTER_IDS, named + TT_GPU_CLUSTER_SIZES);
  tt_expect(p, "blocks");
  parse_level(p, state->groups + GRID, named + TT_GPU_BLOCK_IDS, named + TT_GPU_GRID_SIZES);
  tt_expect(p, "threads");
  parse_level(p, state->groups + BLOCK, named + TT_GPU_THREAD_IDS, named + TT_GPU_BLOCK_SIZES);
  parse_shared_bytes(p, state);
  parse_outlined_name(p, state, "module");
  parse_outlined_name(p, state, "function");
  tt_arguments arguments = {0};
  for (int i = 0; i < TT_COUNT(named) && named[i].name; i++)
    TT_APPEND(p, arguments, tt_argument, named[i]);
  tt_parse_gpu_memory(p, state, &arguments);
  tt_parse_region(p, tt_add_region(p, state), &arguments);
  tt_parse_attr_dict(p, state, NULL);
}

static void print_level(tt_printer *p, const char *head, tt_value *const *ids, tt_value *const *sizes,
                        tt_values operands) {
  tt_print_list(p, head, (tt_values){ids, 3});
  tt_print_assignments(p, " in (", sizes, operands);
}

static void print_outlined_name(tt_printer *p, const char *head, const char *name) {
  if (!name)
    return;
  tt_put(p, head);
  tt_put_symbol(p, name);
  tt_put(p, ")");
}

void tt_gpu_launch_print(tt_printer *p, tt_op *op) {
  tt_gpu_launch_info info = tt_gpu_launch_info_of(op);
  tt_value *const *args = tt_gpu_launch_body(op)->args;
  tt_put_async(p, op, info.is_async);
  if (info.cluster.count)
    print_level(p, " clusters", args + TT_GPU_CLUSTER_IDS, args + TT_GPU_CLUSTER_SIZES, info.cluster);
  print_level(p, " blocks", args + TT_GPU_BLOCK_IDS, args + TT_GPU_GRID_SIZES, info.grid);
  print_level(p, " threads", args + TT_GPU_THREAD_IDS, args + TT_GPU_BLOCK_SIZES, info.block);
  print_shared_bytes(p, &info);
  print_outlined_name(p, " module(", tt_gpu_launch_module(op));
  print_outlined_name(p, " function(", tt_gpu_launch_function(op));
  tt_print_gpu_memory(p, op);
  tt_put(p, " ");
  tt_put_region(p, &op->regions[0], TT_HIDE_ARGUMENTS);
  tt_put_attr_dict(p, op, NULL, "module function workgroup_attributions");
}

// gpu.launch_func

static void parse_sizes(tt_parser *p, tt_values *groups) {
  tt_expect(p, "in");
  for (int i = 0; i < 3; i++) {
    tt_expect(p, i ? "," : "(");
    groups[i] = tt_parse_operand(p);
  }
  tt_expect(p, ")");
}

static void parse_typed_operand(tt_parser *p, tt_values *group) {
  tt_values operand = tt_parse_operand(p);
  tt_expect(p, ":");
  tt_resolve(p, operand, TT_TYPES(tt_parse_type(p)));
  TT_APPEND(p, *group, tt_value *, operand.at[0]);
}

static void print_typed_operands(tt_printer *p, const char *head, tt_values operands, const char *tail) {
  for (int i = 0; i < operands.count; i++) {
    tt_put(p, i ? ", " : head);
    tt_put_value(p, operands.at[i]);
    tt_put(p, " : ");
    tt_put_type(p, operands.at[i]->type);
  }
  tt_put(p, operands.count ? tail : "");
}

void tt_gpu_launch_func_parse(tt_parser *p, tt_op_state *state) {
  tt_context *ctx = tt_parser_context(p);
  parse_async(p, state);
  if (tt_accept(p, "<")) {
    parse_typed_operand(p, &state->groups[ASYNC_OBJECT]);
    tt_expect(p, ">");
  }
  state->props[0] = tt_symbol_attr(ctx, tt_parse_symbol_name(p)->text);
  tt_expect(p, "::");
  state->props[1] = tt_symbol_attr(ctx, tt_parse_symbol_name(p)->text);
  if (tt_accept(p, "clusters"))
    parse_sizes(p, state->groups + CLUSTER);
  tt_expect(p, "blocks");
  parse_sizes(p, state->groups + GRID);
  tt_expect(p, "threads");
  parse_sizes(p, state->groups + BLOCK);
  tt_type *type = tt_accept(p, ":") ? tt_parse_type(p) : tt_index_type(ctx);
  for (int g = GRID; g < SHARED_BYTES; g++)
    tt_resolve(p, state->groups[g], (tt_types){&type, state->groups[g].count});
  parse_shared_bytes(p, state);
  if (tt_accept(p, "args")) {
    tt_expect(p, "(");
    for (bool more = *tt_parser_position(p) != ')'; more; more = tt_accept(p, ","))
      parse_typed_operand(p, &state->groups[KERNEL_OPERANDS]);
    tt_expect(p, ")");
  }
  tt_parse_attr_dict(p, state, NULL);
}

void tt_gpu_launch_func_print(tt_printer *p, tt_op *op) {
  tt_gpu_launch_info info = tt_gpu_launch_info_of(op);
  tt_put_async(p, op, info.is_async);
  print_typed_operands(p, " <", tt_operand_group(op, ASYNC_OBJECT), ">");
  tt_put(p, " ");
  tt_put_symbol(p, tt_gpu_launch_func_kernel_module(op));
  tt_put(p, "::");
  tt_put_symbol(p, tt_gpu_launch_func_kernel(op));
  if (info.cluster.count)
    tt_print_list(p, " clusters in ", info.cluster);
  tt_print_list(p, " blocks in ", info.grid);
  tt_print_list(p, " threads in ", info.block);
  if (info.grid.at[0]->type->kind != TT_TYPE_INDEX) {
    tt_put(p, " : ");
    tt_put_type(p, info.grid.at[0]->type);
  }
  print_shared_bytes(p, &info);
  print_typed_operands(p, " args(", tt_gpu_launch_func_kernel_operands(op), ")");
  tt_put_attr_dict(p, op, NULL, "kernel_module kernel");
}

// gpu.all_reduce

void tt_gpu_all_reduce_parse(tt_parser *p, tt_op_state *state) {
  state->props[0] = tt_parse_optional_case(p, &state->info->props[0]);
  state->groups[0] = tt_parse_operand(p);
  if (tt_accept(p, "uniform"))
    tt_state_set_attr(p, state, "uniform", tt_unit_attr(tt_parser_context(p)));
  tt_parse_region(p, tt_add_region(p, state), NULL);
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  tt_type *signature = tt_parse_function_type(p);
  tt_resolve(p, state->groups[0], signature->inputs);
  state->results = signature->results;
}

void tt_gpu_all_reduce_print(tt_printer *p, tt_op *op) {
  tt_put(p, op->props[0] ? " " : "");
  tt_put(p, op->props[0] ? op->info->props[0].enumeration->cases[tt_gpu_all_reduce_op(op)] : "");
  tt_put(p, " ");
  tt_put_values(p, tt_operands(op));
  tt_put(p, tt_gpu_all_reduce_uniform(op) ? " uniform " : " ");
  tt_put_region(p, &op->regions[0], 0);
  tt_put_attr_dict(p, op, NULL, "op uniform");
  tt_put(p, " : ");
  tt_put_signature(p, op);
}

// gpu.printf

/// Up to LLVM 19 no comma followed the format.
void tt_gpu_printf_parse(tt_parser *p, tt_op_state *state) {
  tt_state_set_attr(p, state, "format", tt_parse_attr(p));
  tt_parse_attr_dict(p, state, NULL);
  if (!tt_accept(p, ",") && !tt_at_operand(p))
    return;
  state->groups[0] = tt_parse_operands(p);
  tt_expect(p, ":");
  tt_resolve(p, state->groups[0], tt_parse_types(p));
}

void tt_gpu_printf_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  tt_put_attr(p, op->props[0]);
  tt_put_attr_dict(p, op, NULL, "format");
  tt_put(p, op->num_operands ? ", " : "");
  tt_put_values(p, tt_operands(op));
  tt_put(p, op->num_operands ? " : " : "");
  tt_put_value_types(p, tt_operands(op));
}
