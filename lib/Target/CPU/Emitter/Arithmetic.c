// Elementwise ops. One lane's work is built as a graph, with the rules that the GPUs use too, and printed on vectors.

#include "Emit.h"
#include "tt/Support/Libdevice.h"

#include <string.h>

static bool converts_no_pair(tt_graph *g, const tt_scalar_fn *fn, tt_node *const in[2], tt_node *out[2]) {
  (void)g, (void)fn, (void)in, (void)out;
  return false;
}

static const tt_ll_arithmetic arithmetic = {
    .evaluate = tt_cpu_evaluate, .convert_pair = converts_no_pair, .lacks_16_bit_floats = true, .mixes_up_zeros = true};

static tt_node *as_node(emitter *e, tt_graph *g, tt_scalar_type type, part p, const tt_value *value) {
  uint64_t bits;
  if (tt_match_bits(value, &bits))
    return tt_ll_constant(g, tt_held_type(type), bits);
  return tt_ll_name(g, tt_held_type(type), *p.text == '%' ? p.text : tt_let(e, p.type, "freeze $p", p).text);
}

/// `values`, which may be NULL, tell the operands that are constants.
static part apply(emitter *e, const tt_scalar_fn *fn, int lanes, int count, const part *operands,
                  tt_value *const *values) {
  static const char *const fusable[] = {[TT_EVAL_ADDF] = "fadd", [TT_EVAL_SUBF] = "fsub", [TT_EVAL_MULF] = "fmul"};
  const char *type = tt_number_type(e, lanes, tt_held_type(fn->result));
  if (fn->op >= TT_EVAL_ADDF && fn->op <= TT_EVAL_MULF && fn->result.width >= 32) {
    bool fuses = tt_may_fuse_floats(e->op);
    return tt_let(e, type, "$s$s $p, $v", fusable[fn->op], fuses ? " contract" : "", operands[0], operands[1]);
  }
  tt_graph g = {.arena = e->arena, .arithmetic = &arithmetic, .chip = lanes, .origin = e};
  tt_node *nodes[3], *const *lists[3] = {0}, *result;
  for (int i = 0; i < count; i++) {
    tt_scalar_type scalar = fn->op == TT_EVAL_FPOWI && i ? (tt_scalar_type){TT_INTEGER, fn->mode} : fn->operand;
    nodes[i] = as_node(e, &g, scalar, operands[i], values ? values[i] : NULL);
    lists[i] = &nodes[i];
  }
  g.next_id = e->next_id;
  tt_ll_begin(&g);
  tt_ll_evaluate(&g, fn, 1, &result, lists);
  const char *text = tt_ll_print_lanes(&g, tt_ll_as(&g, result, tt_held_type(fn->result)), lanes, &e->frame->body);
  e->next_id = g.next_id;
  return (part){type, text};
}

part tt_apply(emitter *e, const tt_scalar_fn *fn, int lanes, int count, const part *operands) {
  return apply(e, fn, lanes, count, operands, NULL);
}

part tt_combine(emitter *e, tt_scalar_op op, tt_scalar_type type, int lanes, part a, part b) {
  return tt_apply(e, &(tt_scalar_fn){op, type, type, 0}, lanes, 2, (part[]){a, b});
}

static void emit_constant(emitter *e, tt_value *result, tt_attr *value) {
  tt_define(e, result, "poison");
  if (e->failed)
    return;
  int count = value->kind == TT_ATTR_DENSE ? value->count : 1;
  uint64_t *bits = TT_NEW_ARRAY(e->arena, uint64_t, count);
  for (int i = 0; i < count; i++)
    bits[i] = value->kind == TT_ATTR_DENSE ? tt_dense_at(value, i) : value->bits;
  tt_define(e, result, tt_constant_text(e, result->type, count, bits));
}

static void emit_select(emitter *e, tt_op *op) {
  parts a = tt_parts(e, op->operands[1]), b = tt_parts(e, op->operands[2]);
  part *chosen = TT_NEW_ARRAY(e->arena, part, a.count);
  for (int i = 0; i < a.count; i++)
    chosen[i] = tt_let(e, a.at[i].type, "select $p, $p, $p", tt_part(e, op->operands[0]), a.at[i], b.at[i]);
  tt_define_parts(e, tt_result(op), chosen);
}

static void emit_bitcast(emitter *e, tt_op *op) {
  bool from_pointer = tt_is_pointer_like(op->operands[0]->type), to_pointer = tt_is_pointer_like(tt_result(op)->type);
  const char *opcode = from_pointer == to_pointer ? "bitcast" : from_pointer ? "ptrtoint" : "inttoptr";
  const char *type = tt_parts_of_type(e, tt_result(op)->type).at->type;
  tt_define(e, tt_result(op), tt_let(e, type, "$s $p to $s", opcode, tt_part(e, op->operands[0]), type).text);
}

static void emit_extended(emitter *e, tt_op *op) {
  tt_scalar_type type = tt_element_type(op->operands[0]->type)->scalar;
  int lanes = tt_lanes_of(op->operands[0]->type);
  part a = tt_part(e, op->operands[0]), b = tt_part(e, op->operands[1]), high;
  bool adds = op->kind == TT_ARITH_ADDUI_EXTENDED;
  part low = tt_let(e, a.type, "$s $p, $v", adds ? "add" : "mul", a, b);
  if (adds)
    high = tt_let(e, NULL, "icmp ult $p, $v", low, a);
  else
    high = tt_combine(e, op->kind == TT_ARITH_MULSI_EXTENDED ? TT_EVAL_MULHISI : TT_EVAL_MULHIUI, type, lanes, a, b);
  tt_define(e, op->results[0], low.text);
  tt_define(e, op->results[1], high.text);
}

/// An i1 may stand for the integer that a test gives.
static bool fits_signature(const tt_libdevice_fn *fn, const tt_op *op) {
  tt_scalar_type result = tt_element_type(tt_result(op)->type)->scalar;
  bool fits = op->num_operands == fn->operand_count && !tt_is_pointer_like(tt_result(op)->type) &&
              (result.width == fn->result.width || (result.width == 1 && fn->result.format == TT_INTEGER));
  for (int i = 0; fits && i < op->num_operands; i++)
    fits = tt_is_number_like(op->operands[i]->type) && tt_element_bits(op->operands[i]->type) == fn->operands[i].width;
  return fits;
}

static part reinterpret(emitter *e, part p, int lanes, tt_scalar_type type) {
  const char *to = tt_number_type(e, lanes, tt_held_type(type));
  return tt_let(e, to, "bitcast $p to $s", p, to);
}

static part call_libdevice(emitter *e, tt_op *op, const tt_libdevice_fn *fn, int lanes) {
  int count = TT_MAX(lanes, 1);
  part words = tt_stack_slot(e, (int64_t)WORD * count * op->num_operands);
  for (int i = 0; i < op->num_operands; i++) {
    part operand = tt_as_word(e, op->operands[i]);
    tt_line(e, "store $p, $p, align 8", operand, tt_bytes_after(e, words, (int64_t)WORD * count * i));
  }
  tt_line(e, "call void @tt_cpu_libdevice(ptr %thread, $p, i64 $i, $p)",
          tt_string(e, tt_triton_extern_elementwise_symbol(op)), count, words);
  const char *type = tt_lanes_type(e, lanes, "i64");
  part result = tt_let(e, type, "load $s, $p, align 8", type, words);
  return tt_apply(e, &(tt_scalar_fn){TT_EVAL_TRUNCI, {TT_INTEGER, 64}, {TT_INTEGER, fn->result.width}, 0}, lanes, 1,
                  &result);
}

static void emit_libdevice(emitter *e, tt_op *op) {
  const char *symbol = tt_triton_extern_elementwise_symbol(op);
  tt_libdevice_fn fn;
  if (!tt_libdevice_find(symbol, &fn) || !fits_signature(&fn, op)) {
    tt_refuse(e, "the CPU calls only the functions of libdevice, which has no %s with these types", symbol);
    return;
  }
  int lanes = tt_lanes_of(tt_result(op)->type);
  tt_scalar_type wanted = tt_element_type(tt_result(op)->type)->scalar, got = {TT_INTEGER, fn.result.width};
  part operands[TT_LIBDEVICE_MAX_OPERANDS], result;
  if (fn.op) {
    bool tests = fn.op >= TT_EVAL_ISNAN && fn.op <= TT_EVAL_ISNORMAL,
         counts = fn.op >= TT_EVAL_CTLZ && fn.op <= TT_EVAL_CTPOP;
    got = tests ? (tt_scalar_type){TT_INTEGER, 1} : counts ? fn.operands[0] : fn.result;
    for (int i = 0; i < op->num_operands; i++)
      operands[i] = reinterpret(e, tt_part(e, op->operands[i]), lanes, fn.operands[i]);
    tt_scalar_fn scalar = {fn.op, fn.operands[0], got, fn.op == TT_EVAL_FPOWI ? 32 : 0};
    result = apply(e, &scalar, lanes, op->num_operands, operands, op->operands);
  } else {
    result = call_libdevice(e, op, &fn, lanes);
  }
  if (wanted.width == 1)
    result = tt_let(e, tt_lanes_type(e, lanes, "i1"), "icmp ne $p, zeroinitializer", result);
  else if (got.width != wanted.width)
    result = tt_apply(e, &(tt_scalar_fn){TT_EVAL_EXTUI, got, {TT_INTEGER, wanted.width}, 0}, lanes, 1, &result);
  tt_define(e, tt_result(op), reinterpret(e, result, lanes, wanted).text);
}

static part expression(emitter *e, tt_expr *x, const part *dims, const part *symbols) {
  static const tt_scalar_type index = {TT_INTEGER, 64};
  if (x->kind <= TT_EXPR_CONSTANT)
    return x->kind == TT_EXPR_DIM      ? dims[x->value]
           : x->kind == TT_EXPR_SYMBOL ? symbols[x->value]
                                       : tt_index(e, x->value);
  part a = expression(e, x->lhs, dims, symbols), b = expression(e, x->rhs, dims, symbols);
  if (x->kind <= TT_EXPR_MUL)
    return (x->kind == TT_EXPR_ADD ? tt_add : tt_multiply)(e, a, b);
  bool shifts = x->rhs->kind == TT_EXPR_CONSTANT && tt_is_power_of_two(x->rhs->value) && x->kind != TT_EXPR_CEILDIV;
  part quotient =
      shifts ? tt_let(e, "i64", "ashr $p, $i", a, tt_log2((uint64_t)x->rhs->value))
             : tt_combine(e, x->kind == TT_EXPR_CEILDIV ? TT_EVAL_CEILDIVSI : TT_EVAL_FLOORDIVSI, index, 0, a, b);
  return x->kind == TT_EXPR_MOD ? tt_let(e, "i64", "sub $p, $v", a, tt_multiply(e, quotient, b)) : quotient;
}

part *tt_map_parts(emitter *e, tt_attr *map, tt_values operands) {
  part *dims = tt_each_part(e, operands), *results = TT_NEW_ARRAY(e->arena, part, map->count);
  for (int i = 0; i < map->count; i++)
    results[i] = expression(e, map->exprs[i], dims, dims + map->num_dims);
  return results;
}

part tt_map_bound(emitter *e, tt_attr *map, tt_values operands, bool least) {
  part *results = tt_map_parts(e, map, operands), bound = results[0];
  for (int i = 1; i < map->count; i++)
    bound = tt_let(e, "i64", "call i64 @llvm.$s($p, $p)", least ? "smin" : "smax", bound, results[i]);
  return bound;
}

static void emit_complex_constant(emitter *e, tt_op *op) {
  part both[2];
  for (int i = 0; i < 2; i++)
    both[i].text = tt_constant_text(e, tt_result(op)->type->element, 1, &tt_complex_constant_value(op)->items[i]->bits);
  tt_define_parts(e, tt_result(op), both);
}

static bool emit_evaluated(emitter *e, tt_op *op) {
  tt_scalar_fn fn;
  if (!op->num_results || !tt_scalar_fn_of(op, &fn))
    return false;
  part *operands = tt_each_part(e, tt_operands(op));
  if (fn.op == TT_EVAL_BITCAST)
    emit_bitcast(e, op);
  else
    tt_define(e, tt_result(op),
              apply(e, &fn, tt_lanes_of(tt_result(op)->type), op->num_operands, operands, op->operands).text);
  return true;
}

bool tt_emit_arithmetic(emitter *e, tt_op *op) {
  switch (op->kind) {
  case TT_ARITH_CONSTANT: emit_constant(e, tt_result(op), tt_arith_constant_value(op)); break;
  case TT_UB_POISON: tt_define(e, tt_result(op), "zeroinitializer"); break;
  case TT_ARITH_SELECT: emit_select(e, op); break;
  case TT_VECTOR_BITCAST: emit_bitcast(e, op); break;
  case TT_ARITH_ADDUI_EXTENDED:
  case TT_ARITH_MULSI_EXTENDED:
  case TT_ARITH_MULUI_EXTENDED: emit_extended(e, op); break;
  case TT_TRITON_EXTERN_ELEMENTWISE: emit_libdevice(e, op); break;
  case TT_AFFINE_APPLY:
  case TT_AFFINE_MIN:
  case TT_AFFINE_MAX:
    tt_define(e, tt_result(op),
              tt_map_bound(e, tt_op_attr(op, "map"), tt_operands(op), op->kind == TT_AFFINE_MIN).text);
    break;
  case TT_COMPLEX_CONSTANT: emit_complex_constant(e, op); break;
  case TT_COMPLEX_CREATE: tt_define_parts(e, tt_result(op), tt_each_part(e, tt_operands(op))); break;
  case TT_COMPLEX_RE:
  case TT_COMPLEX_IM:
    tt_define(e, tt_result(op), tt_parts(e, op->operands[0]).at[op->kind == TT_COMPLEX_IM].text);
    break;
  case TT_LLVM_INTR_ASSUME: break;
  default: return tt_emit_for_avx512(e, op) || emit_evaluated(e, op);
  }
  return true;
}
