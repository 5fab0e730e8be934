// Walks a kernel, and builds before each op that is not recomputed the Linalg ops that do its work. Loops and branches
// stay, and pass tiles in buffers. Then the ops on tiles are erased.

#include "Kernel.h"
#include "tt/IR/Verifier.h"
#include "tt/Transforms/Linalg/Passes.h"

#include <stdio.h>

static bool is_tile(const tt_value *value) { return tt_is_tensor(value->type); }

static bool has_tile(tt_values values) {
  for (int i = 0; i < values.count; i++)
    if (is_tile(values.at[i]))
      return true;
  return false;
}

static bool is_on_tiles(const tt_op *op) { return has_tile(tt_operands(op)) || has_tile(tt_results(op)); }
static bool is_control_flow(const tt_op *op) { return op->kind >> 8 == TT_SCF_FOR >> 8; }

/// Writes the tiles among `values` to the buffers of `targets`, as if all at once.
static void pass_tiles(kernel *k, tt_op *before, tt_values values, tt_values targets) {
  tt_value **saved = TT_NEW_ARRAY(k->arena, tt_value *, values.count);
  tt_map changed = {.arena = k->arena};
  for (int i = 0; i < values.count; i++) {
    if (!is_tile(values.at[i]))
      continue;
    tt_value *own = tile_of(k, targets.at[i])->buffer;
    bool changes = tile_of(k, values.at[i])->buffer != own;
    if (tt_reads_buffers(k, values.at[i], &changed, true) || (changes && tt_reads_buffer(k, values.at[i], own, false)))
      tt_write_tile(k, before, values.at[i], saved[i] = tt_new_buffer(k, values.at[i]->type));
    if (changes)
      tt_map_put(&changed, own, own);
  }
  tt_builder b = tt_builder_before(before);
  for (int i = 0; i < values.count; i++)
    if (saved[i])
      tt_memref_copy(&b, saved[i], tile_of(k, targets.at[i])->buffer);
    else if (is_tile(values.at[i]))
      tt_write_tile(k, before, values.at[i], tile_of(k, targets.at[i])->buffer);
}

static void give_buffers(kernel *k, tt_values values) {
  for (int i = 0; i < values.count; i++)
    if (is_tile(values.at[i]))
      tt_give_buffer(k, values.at[i]);
}

static void share_buffers(kernel *k, tt_values values, tt_values holders) {
  for (int i = 0; i < values.count; i++)
    if (is_tile(values.at[i]))
      tt_hold(k, values.at[i], tile_of(k, holders.at[i])->buffer);
}

static bool convert_block(kernel *k, tt_block *block);

/// The values that a region's terminator passes go to `targets`.
static bool convert_region(kernel *k, tt_block *block, tt_values targets) {
  if (!block || !convert_block(k, block))
    return !block;
  tt_op *end = block->last;
  pass_tiles(k, end, (tt_values){end->operands + end->num_operands - targets.count, targets.count}, targets);
  return true;
}

static bool convert_for(kernel *k, tt_op *op) {
  tt_values carried = tt_scf_for_carried(op);
  give_buffers(k, carried);
  pass_tiles(k, op, tt_scf_for_inits(op), carried);
  tt_convert_contractions(k, op);
  tt_plan_panels(k, op);
  bool ok = convert_region(k, tt_scf_for_body(op), carried);
  share_buffers(k, tt_results(op), carried);
  return ok;
}

static bool convert_while(kernel *k, tt_op *op) {
  tt_values first = tt_block_args(tt_scf_while_before(op)), second = tt_block_args(tt_scf_while_after(op));
  give_buffers(k, first);
  give_buffers(k, second);
  pass_tiles(k, op, tt_operands(op), first);
  bool ok = convert_region(k, tt_scf_while_before(op), second) && convert_region(k, tt_scf_while_after(op), first);
  share_buffers(k, tt_results(op), second);
  return ok;
}

static void convert_transposition(kernel *k, tt_op *op) {
  tt_type *source = op->operands[0]->type;
  int64_t kept[TT_MAX_DIMS], order[TT_MAX_DIMS];
  int rank = 0;
  for (int dim = 0; dim < source->rank; rank += source->shape[dim++] != 1)
    kept[dim] = rank;
  for (int dim = 0, next = 0; dim < source->rank; dim++)
    if (tt_result(op)->type->shape[dim] != 1)
      order[next++] = kept[tt_triton_trans_order(op).at[dim]];
  tt_builder b = tt_builder_before(op);
  tt_linalg_transpose(&b, tile_of(k, op->operands[0])->buffer, tt_give_buffer(k, tt_result(op)),
                      (tt_ints){order, rank});
}

/// tt.join pairs its operands along a new last dimension, and tt.cat along a first.
static void convert_pair(kernel *k, tt_op *op) {
  tt_type *half = op->operands[0]->type;
  int side = op->kind == TT_TRITON_JOIN ? half->rank : 0;
  int64_t shape[TT_MAX_DIMS];
  for (int dim = 0; dim <= half->rank; dim++)
    shape[dim] = dim == side ? 2 : half->shape[dim - (dim > side)];
  tt_type *both = tt_tensor_type(half->rank + 1, shape, tt_element_type(half), NULL);
  nest n;
  place p = tt_begin_nest_over(&n, k, op, half), q;
  tt_value *view = tt_view_buffer(&n.outside, tt_give_buffer(k, tt_result(op)), both);
  for (int i = 0; i < 2; i++) {
    for (int dim = 0; dim < both->rank; dim++)
      q.at[dim] = dim == side ? tt_expr_constant(half->ctx, i) : p.at[dim - (dim > side)];
    tt_nest_write(&n, view, both, &q, tt_element(&n, op->operands[i], &p));
  }
  tt_end_nest(&n);
}

/// For an op that gives scalars from a tile of one or two elements.
static void convert_to_scalars(kernel *k, tt_op *op) {
  tt_value *source = op->operands[0], *buffer = tt_new_buffer(k, source->type);
  tt_write_tile(k, op, source, buffer);
  tt_builder b = tt_builder_before(op);
  for (int i = 0; i < op->num_results; i++) {
    tt_value *held =
        tt_memref_load(&b, buffer, (tt_values){(tt_value *[]){tt_constant_index(&b, i)}, buffer->type->rank});
    tt_replace_all_uses(op->results[i], tt_from_held(&b, held, op->results[i]->type));
  }
}

static void convert_constant(kernel *k, tt_op *op) {
  tt_type *type = tt_new_buffer(k, tt_result(op)->type)->type;
  tt_builder b = tt_builder_before(k->function);
  const char *name = tt_arena_printf(k->arena, "%s.tile%d", tt_symbol_name(k->function), op->id);
  tt_op *global = tt_memref_global(&b, name, type);
  tt_memref_global_set_initial_value(global, tt_dense_reshaped(tt_arith_constant_value(op), tt_tensor_like(type)));
  tt_memref_global_set_constant(global, true);
  tt_memref_global_set_sym_visibility(global, "private");
  b = tt_builder_before(op);
  tile_of(k, tt_result(op))->buffer = tt_memref_get_global(&b, type, name);
}

/// An op with effects runs once for each element.
static void convert_each(kernel *k, tt_op *op) {
  nest n;
  place p = tt_begin_nest_over(&n, k, op, (op->num_results ? tt_result(op) : op->operands[0])->type);
  tt_op *scalar = tt_scalar_form(&n, op, &p);
  if (op->num_results && tt_result(op)->uses)
    tt_nest_write(&n, tt_give_buffer(k, tt_result(op)), tt_result(op)->type, &p, tt_result(scalar));
  tt_end_nest(&n);
}

static void convert_assert(kernel *k, tt_op *op) {
  nest n;
  place p = tt_begin_nest_over(&n, k, op, op->operands[0]->type);
  tt_value *holds = tt_element(&n, op->operands[0], &p);
  tt_builder_locate(&n.inside, op);
  tt_cf_assert(&n.inside, holds, tt_triton_assert_message(op));
  tt_end_nest(&n);
}

static void add_text(tt_text *format, const char *text) {
  for (; *text; text++)
    tt_text_append(format, *text == '%' ? "%%" : text, 1 + (*text == '%'));
}

static tt_value *printable(tt_builder *b, tt_value *value, bool hex, bool is_signed, tt_text *format) {
  int bits = tt_element_bits(value->type);
  if (tt_is_float_like(value->type) && !hex) {
    tt_text_puts(format, "%f");
    return bits < 64 ? tt_arith_extf(b, tt_float_type(b->ctx, TT_F64), value) : value;
  }
  is_signed &= !hex && bits > 1;
  if (hex || tt_is_pointer_like(value->type))
    tt_text_printf(format, "0x%%0%dllx", hex ? bits / 4 : 1);
  else
    tt_text_puts(format, is_signed ? "%lld" : "%llu");
  value = tt_is_float_like(value->type) ? tt_arith_bitcast(b, tt_int_type(b->ctx, bits), value) : tt_to_held(b, value);
  return is_signed || bits == 64 ? tt_cast_int(b, value, tt_i64(b->ctx)) : tt_arith_extui(b, tt_i64(b->ctx), value);
}

/// In Triton's format: pid (0, 0, 0) idx ( 3, 12) prefix: 1.500000
static void print_operand(kernel *k, tt_op *op, int operand) {
  tt_value *value = operand < op->num_operands ? op->operands[operand] : NULL, **args = NULL;
  tt_type *type = value ? value->type : tt_i1(tt_op_context(op));
  nest n;
  place p = tt_begin_nest_over(&n, k, op, type);
  n.reductions = (uint32_t)((UINT64_C(1) << n.num_loops) - 1);
  tt_text format = {0};
  tt_text_puts(&format, value ? "pid (%u, %u, %u) idx (" : "pid (%u, %u, %u)");
  for (tt_program_axis axis = TT_AXIS_X; axis <= TT_AXIS_Z; axis++)
    arrput(args, tt_triton_get_program_id(&n.inside, axis));
  for (int dim = 0; dim < type->rank; dim++) {
    tt_text_printf(&format, "%s%%%du", dim ? ", " : "", snprintf(NULL, 0, "%d", (int)type->shape[dim] - 1));
    arrput(args, tt_index_as_i32(&n, p.at[dim]));
  }
  tt_text_puts(&format, value ? ")" : "");
  add_text(&format, tt_triton_print_prefix(op));
  if (op->num_operands > 1)
    tt_text_printf(&format, "(operand %d) ", operand);
  tt_ints signs = tt_triton_print_is_signed(op);
  if (value)
    arrput(args, printable(&n.inside, tt_element(&n, value, &p), tt_triton_print_hex(op),
                           operand < signs.count && signs.at[operand], &format));
  tt_text_puts(&format, "\n");
  tt_simt_printf(&n.inside, format.chars, tt_values_of(args));
  tt_end_nest(&n);
  tt_text_free(&format);
  arrfree(args);
}

static void store_results(kernel *k, tt_op *op) {
  for (int i = 0; i < op->num_results; i++)
    if (tile_of(k, op->results[i])->stored) {
      nest n;
      tt_value *result = op->results[i];
      place p = tt_begin_nest_over(&n, k, op, result->type);
      tt_value *element = tt_compute_element(&n, result, &p);
      tt_nest_write(&n, tt_give_buffer(k, result), result->type, &p, element);
      tt_end_nest(&n);
    }
}

static bool convert_tile_op(kernel *k, tt_op *op) {
  switch (op->kind) {
  case TT_ARITH_CONSTANT: convert_constant(k, op); break;
  case TT_TRITON_DOT: tt_convert_dot(k, op); break;
  case TT_TRITON_TRANS: convert_transposition(k, op); break;
  case TT_TRITON_JOIN:
  case TT_TRITON_CAT: convert_pair(k, op); break;
  case TT_TRITON_SPLIT:
  case TT_TRITON_UNSPLAT: convert_to_scalars(k, op); break;
  case TT_TRITON_REDUCE: tt_convert_reduce(k, op); break;
  case TT_TRITON_SCAN: tt_convert_scan(k, op); break;
  case TT_TRITON_HISTOGRAM: tt_convert_histogram(k, op); break;
  case TT_TRITON_LOAD:
  case TT_TRITON_STORE:
  case TT_TRITON_ATOMIC_RMW:
  case TT_TRITON_ATOMIC_CAS:
  case TT_TRITON_EXTERN_ELEMENTWISE: convert_each(k, op); break;
  default: return tt_op_error(op, "%s has no form in Linalg, so it cannot run on the CPU", op->info->name);
  }
  return true;
}

static bool convert_op(kernel *k, tt_op *op) {
  switch (op->kind) {
  case TT_SCF_FOR: return convert_for(k, op);
  case TT_SCF_WHILE: return convert_while(k, op);
  case TT_SCF_IF:
    give_buffers(k, tt_results(op));
    return convert_region(k, tt_scf_if_then(op), tt_results(op)) &&
           convert_region(k, tt_scf_if_else(op), tt_results(op));
  case TT_TRITON_ASSERT: convert_assert(k, op); return true;
  case TT_TRITON_PRINT:
    for (int i = 0; i < TT_MAX(op->num_operands, 1); i++)
      print_operand(k, op, i);
    return true;
  default: break;
  }
  if (!tt_is_elemental(k, op))
    return !is_on_tiles(op) || convert_tile_op(k, op);
  store_results(k, op);
  return true;
}

static bool convert_block(kernel *k, tt_block *block) {
  for (tt_op *op = block->first; op != block->last; op = op->next)
    if (!convert_op(k, op))
      return false;
  return true;
}

static void drop_tiles(tt_op *op) {
  for (int i = op->num_results - 1; i >= 0; i--)
    if (is_tile(op->results[i]))
      tt_erase_result(op, i);
  for (int r = 0; r < op->num_regions; r++)
    for (int i = op->regions[r].first ? op->regions[r].first->num_args - 1 : -1; i >= 0; i--)
      if (is_tile(op->regions[r].first->args[i]))
        tt_erase_block_arg(op->regions[r].first, i);
}

/// `ops` are the kernel's own. A program is one thread, so it needs no barriers.
static void erase_tiles(tt_op **ops) {
  for (tt_op **op = ops; *op; op++) {
    int kind = (*op)->kind;
    for (int i = (*op)->num_operands - 1; (*op)->block && is_control_flow(*op) && i >= 0; i--)
      if (is_tile((*op)->operands[i]))
        tt_erase_operand(*op, i);
    if ((*op)->block && !is_control_flow(*op) &&
        (is_on_tiles(*op) || kind == TT_TRITON_ASSERT || kind == TT_TRITON_PRINT || kind == TT_GPU_BARRIER))
      tt_erase_op(*op);
  }
  for (tt_op **op = ops; *op; op++)
    if ((*op)->block && is_control_flow(*op))
      drop_tiles(*op);
}

static bool check_op(const tt_op *op) {
  if (op->kind == TT_TRITON_ELEMENTWISE_INLINE_ASM)
    return tt_op_error(op, "inline assembly for a GPU cannot run on the CPU");
  if (op->kind == TT_TRITON_CALL)
    return tt_op_error(op, "a kernel's calls must be inlined, which a recursive one cannot be");
  if (op->num_successors)
    return tt_op_error(op, "a kernel's branches must become scf.if and scf.while. Those cannot hold a loop with two "
                           "entries, nor nest over 100 deep, where each early return counts as a level");
  if ((op->kind == TT_TRITON_RETURN && op->num_operands) || op->kind == TT_SCF_EXECUTE_REGION ||
      op->kind == TT_SCF_INDEX_SWITCH)
    return tt_op_error(op, "a kernel's control flow must be scf.for, scf.while and scf.if, and return nothing");
  for (int i = 0; i < op->num_results; i++) {
    tt_type *type = op->results[i]->type;
    if (tt_is_block_pointer(type) || tt_is_descriptor(type))
      return tt_op_error(op,
                         "block pointers and descriptors must be rewritten first, by triton-rewrite-tensor-pointer");
    if (tt_is_tensor(type) && (type->encoding || type->num_elements < 1 || type->rank > TT_MAX_RANK))
      return tt_op_error(op, "the CPU takes tiles of static shape and without a GPU's layout");
  }
  return true;
}

bool tt_triton_to_linalg(tt_op *function, tt_arena *arena) {
  if (function->kind != TT_TRITON_FUNC || tt_op_attr(function, TT_ON_BUFFERS_ATTR))
    return true;
  TT_FOR_NESTED_OPS (op, function)
    if (!check_op(op))
      return false;
  if (has_tile(tt_block_args(function->regions[0].first)))
    return tt_op_error(function, "a kernel's parameters cannot be tensors");
  tt_prepare_kernel(function, arena);
  kernel k = {function, arena, .contractions = {.arena = arena}, .owners = {.arena = arena}};
  tt_analyze_accesses(&k.accesses, function, arena);
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
    if ((*op)->kind == TT_SCF_FOR)
      tt_raise_contractions(&k, *op);
  k.tiles = tt_new_table(arena, function->module->num_values);
  tt_plan_kernel(&k);
  tt_op **ops = tt_collect_ops(function, arena);
  if (!convert_block(&k, function->regions[0].first))
    return false;
  erase_tiles(ops);
  tt_set_attr(function, TT_ON_BUFFERS_ATTR, tt_unit_attr(tt_op_context(function)));
  return true;
}
