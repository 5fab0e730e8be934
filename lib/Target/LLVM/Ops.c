// Emits the ops that are the same on every GPU: constants, arithmetic, calls, and the ops that only rearrange lanes,
// which cost nothing.

#include "Emit.h"

#include <string.h>

static void emit_constant(tt_emitter *e, tt_op *op) {
  tt_attr *value = tt_constant_attr(tt_result(op)); // poison has none, and becomes zero
  tt_node **lanes = tt_define_lanes(e, tt_result(op));
  for (int i = 0; i < tt_lane_count(tt_result(op)); i++) {
    bool is_dense = value && value->kind == TT_ATTR_DENSE;
    if (i && (!is_dense || value->count == 1))
      lanes[i] = lanes[0];
    else
      lanes[i] = tt_ll_constant(e->g, tt_lane_type(tt_result(op)),
                                is_dense ? tt_dense_at(value, i)
                                : value  ? value->bits
                                         : 0);
  }
}

static tt_node **broadcast_lanes(tt_emitter *e, tt_value *value, int count) {
  if (tt_lane_count(value) == count)
    return tt_lanes(e, value);
  tt_node **lanes = TT_NEW_ARRAY(e->arena, tt_node *, count);
  for (int i = 0; i < count; i++)
    lanes[i] = tt_lanes(e, value)[i % tt_lane_count(value)];
  return lanes;
}

static void evaluate(tt_emitter *e, tt_scalar_op eval, int mode, tt_values operands, tt_value *result) {
  int count = tt_lane_count(result);
  tt_node *const *lanes[3] = {0};
  for (int i = 0; i < operands.count; i++)
    lanes[i] = broadcast_lanes(e, operands.at[i], count);
  tt_scalar_fn fn = {eval, tt_lane_scalar(operands.at[0]->type), tt_lane_scalar(result->type), mode};
  tt_ll_evaluate(e->g, &fn, count, tt_define_lanes(e, result), lanes);
}

static void emit_extended(tt_emitter *e, tt_op *op) {
  bool adds = op->kind == TT_ARITH_ADDUI_EXTENDED;
  evaluate(e, adds ? TT_EVAL_ADDI : TT_EVAL_MULI, 0, tt_operands(op), op->results[0]);
  if (adds)
    evaluate(e, TT_EVAL_CMPI, TT_CMPI_ULT, TT_VALUES(op->results[0], op->operands[0]), op->results[1]);
  else
    evaluate(e, op->kind == TT_ARITH_MULSI_EXTENDED ? TT_EVAL_MULHISI : TT_EVAL_MULHIUI, 0, tt_operands(op),
             op->results[1]);
}

enum { MAX_USES = 16 }; // that a search looks at

static bool has_sibling(const tt_op *op, int kind) {
  int side = tt_constant_attr(op->operands[0]) != NULL, seen = 0;
  TT_FOR_USES (use, op->operands[side]) {
    if (use->op->kind == kind && use->op->operands[!use->index] == op->operands[!side])
      return true;
    if (++seen == MAX_USES)
      break;
  }
  return false;
}

/// With another select of its width.
static bool shares_condition(const tt_op *select) {
  int seen = 0;
  TT_FOR_USES (use, tt_arith_select_condition(select)) {
    if (use->op != select && use->op->kind == TT_ARITH_SELECT &&
        tt_element_bits(tt_result(use->op)->type) == tt_element_bits(tt_result(select)->type))
      return true;
    if (++seen == MAX_USES)
      break;
  }
  return false;
}

/// Random number generators want both halves of their products.
static bool emit_half_of_product(tt_emitter *e, tt_op *op) {
  bool high = op->kind == TT_TRITON_MULHIUI;
  if ((!high && op->kind != TT_ARITH_MULI) || !e->g->arithmetic->multiply_wide || tt_lane_type(tt_result(op)) != 32 ||
      !has_sibling(op, high ? TT_ARITH_MULI : TT_TRITON_MULHIUI))
    return false;
  int first = op->operands[0]->id > op->operands[1]->id;
  tt_node **lanes = tt_define_lanes(e, tt_result(op)), *halves[2];
  for (int i = 0; i < tt_lane_count(tt_result(op)); i++) {
    tt_node *a = tt_lane(e, op->operands[first], i), *b = tt_lane(e, op->operands[!first], i);
    tt_ll_unpack(e->g, e->g->arithmetic->multiply_wide(e->g, a, b), halves, 2);
    lanes[i] = halves[high];
  }
  return true;
}

static void emit_ptradd(tt_emitter *e, tt_op *op) {
  tt_node **lanes = tt_define_lanes(e, tt_result(op));
  for (int i = 0; i < tt_lane_count(tt_result(op)); i++) {
    tt_node *offset = tt_ll_resize(e->g, tt_lane(e, tt_simt_ptradd_offset(op), i), tt_lane_type(tt_result(op)), true);
    offset = tt_ll_int_with(e->g, TT_EVAL_MULI, offset, tt_simt_ptradd_scale(op));
    lanes[i] = tt_ll_int(e->g, TT_EVAL_ADDI, tt_lane(e, tt_simt_ptradd_address(op), i), offset);
  }
}

static void emit_concat(tt_emitter *e, tt_op *op) {
  tt_node **lanes = tt_define_lanes(e, tt_result(op));
  for (int i = 0; i < op->num_operands; lanes += tt_lane_count(op->operands[i++]))
    memcpy(lanes, tt_lanes(e, op->operands[i]), sizeof *lanes * (size_t)tt_lane_count(op->operands[i]));
}

static void emit_insert(tt_emitter *e, tt_op *op) {
  const int64_t *picks = tt_vector_picks(op, e->arena), count = tt_lane_count(op->operands[0]);
  tt_node **lanes = tt_define_lanes(e, tt_result(op));
  for (int i = 0; i < tt_lane_count(tt_result(op)); i++)
    lanes[i] = picks[i] < count ? tt_lane(e, op->operands[0], (int)picks[i]) : tt_lane(e, op->operands[1], i);
}

static void emit_vector_shuffle(tt_emitter *e, tt_op *op) {
  tt_value *first = tt_vector_shuffle_v1(op), *second = tt_vector_shuffle_v2(op);
  tt_ints mask = tt_vector_shuffle_mask(op);
  int count = tt_lane_count(first), row = tt_lane_count(tt_result(op)) / mask.count;
  tt_node **lanes = tt_define_lanes(e, tt_result(op));
  for (int i = 0; i < mask.count * row; i++) {
    int source = (int)TT_MAX(mask.at[i / row], 0) * row + i % row;
    lanes[i] = source < count ? tt_lane(e, first, source) : tt_lane(e, second, source - count);
  }
}

static void emit_extract(tt_emitter *e, tt_op *op) {
  tt_value *source = tt_vector_extract_source(op);
  tt_ints position = tt_vector_extract_static_position(op);
  int64_t lane = 0;
  for (int d = 0; d < position.count; d++)
    lane = lane * source->type->shape[d] + TT_MAX(position.at[d], 0);
  e->lanes[tt_result(op)->id] = tt_lanes(e, source) + lane;
}

static bool emit_vector_bitcast(tt_emitter *e, tt_op *op) {
  tt_value *source = op->operands[0];
  int from = tt_lane_count(source), to = tt_lane_count(tt_result(op)), ratio = TT_MAX(from, to) / TT_MIN(from, to);
  if (!tt_is_power_of_two(ratio) || ratio * TT_MIN(from, to) != TT_MAX(from, to))
    return tt_op_error(op, "the widths of vector.bitcast's elements must differ by a power of two");
  tt_node **lanes = tt_define_lanes(e, tt_result(op));
  for (int i = 0; i < TT_MIN(from, to); i++) {
    if (from > to)
      lanes[i] = tt_ll_pack(e->g, tt_lanes(e, source) + i * ratio, ratio);
    else
      tt_ll_unpack(e->g, tt_lane(e, source, i), lanes + i * ratio, ratio);
  }
  return true;
}

static tt_node *shuffle_word(tt_graph *g, tt_word_mover *move, tt_shuffle_mode mode, tt_node *word, tt_node *lane) {
  int width = tt_ll_width(word->type);
  if (tt_ll_is_constant(word))
    return word;
  if (word->type == TT_LL_FLOAT)
    return move(g, mode, word, lane);
  if (width <= 32 || word->ones <= UINT32_MAX) // the 64-bit indices of an argmax often fit
    return tt_ll_resize(g, move(g, mode, tt_ll_resize(g, word, 32, false), lane), width, false);
  tt_node *halves[2];
  tt_ll_unpack(g, tt_ll_resize(g, word, 64, false), halves, 2);
  for (int i = 0; i < 2; i++)
    halves[i] = shuffle_word(g, move, mode, halves[i], lane);
  return tt_ll_resize(g, tt_ll_pack(g, halves, 2), width, false);
}

void tt_emit_shuffle(tt_emitter *e, tt_op *op, tt_word_mover *move) {
  tt_emit_shuffle_by(e, op, tt_ll_as_integer(e->g, tt_lane(e, tt_simt_shuffle_lane(op), 0)), move);
}

void tt_emit_shuffle_by(tt_emitter *e, tt_op *op, tt_node *lane, tt_word_mover *move) {
  tt_node **words = tt_words(e, tt_simt_shuffle_value(op));

  for (int i = 0; i < tt_word_count(tt_result(op)); i++)
    words[i] = shuffle_word(e->g, move, tt_simt_shuffle_mode(op), words[i], lane);
  tt_define_words(e, tt_result(op), words);
}

static bool emit_call(tt_emitter *e, tt_op *op) {
  const char *name = tt_op_attr(op, "callee")->text;
  if (e->target->write_function)
    return tt_op_error(op, "this target has no calls: run --inline first");
  tt_op *callee = tt_lookup_symbol(op, name);
  if (!callee || callee->block != e->function->block || !callee->regions[0].first || tt_is_launch_function(callee) ||
      (callee->kind == TT_GPU_FUNC && tt_gpu_func_kernel(callee)))
    return tt_op_error(op, "@%s must be a function with a body in the same gpu.module, and no kernel", name);
  tt_node **arguments = tt_all_words(e, tt_operands(op));
  tt_ll_type *types = tt_all_word_types(tt_function_signature(callee)->results);
  tt_node **results = TT_NEW_ARRAY(e->arena, tt_node *, arrlen(types));
  tt_ll_call_many(e->g, (int)arrlen(types), types, results, TT_LL_WRITES,
                  tt_arena_printf(e->arena, "@%s", tt_llvm_symbol(e->arena, name)), (int)arrlen(arguments), arguments);
  tt_define_all_words(e, tt_results(op), results);
  arrfree(arguments);
  arrfree(types);
  return true;
}

static bool emit_extern(tt_emitter *e, tt_op *op) {
  const char *name = tt_triton_extern_elementwise_symbol(op);
  static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.0123456789";
  if (!*name || name[strspn(name, allowed)] || strchr("0123456789", *name))
    return tt_op_error(op, "'%s' is not the name of a library function", name);
  tt_ll_effect effect = tt_triton_extern_elementwise_pure(op) ? TT_LL_PURE : TT_LL_WRITES;
  tt_node **lanes = tt_define_lanes(e, tt_result(op)),
          **arguments = TT_NEW_ARRAY(e->arena, tt_node *, op->num_operands);
  for (int lane = 0; lane < tt_lane_count(tt_result(op)); lane++) {
    for (int i = 0; i < op->num_operands; i++)
      arguments[i] = tt_ll_as(e->g, tt_lane(e, op->operands[i], lane), tt_lane_type(op->operands[i]));
    if (e->target->emit_library_call && !e->target->emit_library_call(e, op, arguments, &lanes[lane]))
      return false;
    if (!lanes[lane])
      lanes[lane] = tt_ll_call_library(e->g, tt_lane_type(tt_result(op)), effect, name, op->num_operands, arguments);
  }
  return true;
}

static bool emit_global(tt_emitter *e, tt_op *op) {
  tt_op *global = tt_lookup_symbol(op, tt_simt_global_memory_name(op));
  tt_attr *value = global && global->kind == TT_MEMREF_GLOBAL ? tt_memref_global_initial_value(global) : NULL;
  if (!value)
    return tt_op_error(op, "@%s must be a memref.global with a value", tt_simt_global_memory_name(op));
  if (e->target->emit_global)
    return e->target->emit_global(e, op, global);
  const char *name = tt_arena_printf(e->arena, "@$global%d", global->id);
  if (!tt_map_get(&e->declared, global)) {
    tt_map_put(&e->declared, global, global);
    tt_type *type = tt_op_attr(global, "type")->type;
    size_t size = (size_t)TT_MAX(type->num_elements * tt_storage_bytes(type->element), 1);
    char *bytes = tt_arena_alloc(e->arena, size);
    if (value->kind == TT_ATTR_DENSE)
      tt_dense_copy(value, bytes);
    tt_text_printf(&e->globals, "%s = internal addrspace(1) global [%zu x i8] c\"", name, size);
    tt_ll_escape(&e->globals, bytes, size);
    tt_text_puts(&e->globals, "\", align 16\n");
  }
  e->module->needs_llvm = true;
  *tt_define_lanes(e, tt_result(op)) =
      tt_ll_name(e->g, 64, tt_arena_printf(e->arena, "ptrtoint (ptr addrspace(1) %s to i64)", name));
  return true;
}

static bool emit(tt_emitter *e, tt_op *op) {
  tt_scalar_fn fn;
  switch (op->kind) {
  case TT_ARITH_CONSTANT:
  case TT_UB_POISON:
    if (tt_op_attr(op, TT_UNREAD_ATTR))
      return e->target->emit_op(e, op);
    emit_constant(e, op);
    break;
  case TT_ARITH_ADDUI_EXTENDED:
  case TT_ARITH_MULSI_EXTENDED:
  case TT_ARITH_MULUI_EXTENDED: emit_extended(e, op); break;
  case TT_ARITH_SELECT: evaluate(e, TT_EVAL_SELECT, shares_condition(op), tt_operands(op), tt_result(op)); break;
  case TT_TRITON_PRECISE_DIVF:
  case TT_TRITON_PRECISE_SQRT: evaluate(e, op->info->eval, 1, tt_operands(op), tt_result(op)); break;
  case TT_SIMT_PTRADD: emit_ptradd(e, op); break;
  case TT_SIMT_GLOBAL_MEMORY: return emit_global(e, op);
  case TT_VECTOR_FROM_ELEMENTS:
  case TT_SIMT_CONCAT: emit_concat(e, op); break;
  case TT_VECTOR_BROADCAST:
    e->lanes[tt_result(op)->id] = broadcast_lanes(e, op->operands[0], tt_lane_count(tt_result(op)));
    break;
  case TT_VECTOR_EXTRACT: emit_extract(e, op); break;
  case TT_VECTOR_INSERT:
    if (!tt_only_moves_elements(op))
      return e->target->emit_op(e, op);
    emit_insert(e, op);
    break;
  case TT_VECTOR_SHUFFLE: emit_vector_shuffle(e, op); break;
  case TT_VECTOR_BITCAST: return emit_vector_bitcast(e, op);
  case TT_FUNC_CALL:
  case TT_TRITON_CALL: return emit_call(e, op);
  case TT_TRITON_EXTERN_ELEMENTWISE: return emit_extern(e, op);
  case TT_LLVM_INTR_ASSUME: break;
  default:
    if (!tt_scalar_fn_of(op, &fn))
      return e->target->emit_op(e, op);
    if (!emit_half_of_product(e, op))
      evaluate(e, fn.op, fn.mode, tt_operands(op), tt_result(op));
  }
  return true;
}

void tt_emit_simple_op(tt_emitter *e, tt_op *op) {
  e->g->origin = op;
  tt_ll_forget_reads(e->g);
  e->failed |= !emit(e, op);
}
