// Follows doubtful elements through a function on tiles: those that are masked off without `other`, uninitialised, or
// the result of a 32-bit overflow or a division by zero. Computing with them is harmless, and masked lanes do it all
// the time. The fault is to store one, to access memory through one, or to branch on one. Each word of the frame has a
// second word for its doubt, which names the op and the element where it arose.

#include "Debugger.h"

#include <inttypes.h>

/// A greater one hides a lesser. 0 is no doubt. A value is STEERED if a masked-off one reaches it only through a
/// comparison, and so only chooses among the program's own values, as in a binary search. A load may depend on that.
typedef enum doubt_kind { OVERFLOWED = 1, STEERED, DIVIDED, MASKED_OFF, UNWRITTEN } doubt_kind;
enum { ELEMENT_BITS = 24, KIND_SHIFT = 60 };

static uint64_t new_doubt(const actor *a, doubt_kind kind, int element) {
  return (uint64_t)kind << KIND_SHIFT | (uint64_t)a->ins->op->id << ELEMENT_BITS | (uint64_t)element;
}

static uint64_t *doubts_at(const actor *a, slot s) { return words_at(a, s) + a->code->doubts; }
static uint64_t *operand_doubts(const actor *a, int index) { return doubts_at(a, a->ins->in[index]); }
/// An overflow matters only in an offset. Elsewhere, as in a hash, it is meant.
static uint64_t unless_overflow(uint64_t doubt) { return doubt >> KIND_SHIFT == OVERFLOWED ? 0 : doubt; }
static uint64_t compared(uint64_t doubt) {
  return doubt >> KIND_SHIFT == MASKED_OFF ? doubt ^ (uint64_t)(MASKED_OFF ^ STEERED) << KIND_SHIFT : doubt;
}
static uint64_t worse(uint64_t x, uint64_t y) { return x >> KIND_SHIFT >= y >> KIND_SHIFT ? x : y; }

static uint64_t worst_of(const uint64_t *doubts, int64_t count, int64_t stride) {
  uint64_t worst = 0;
  for (int64_t i = 0; i < count; i++)
    worst = worse(worst, doubts[i * stride]);
  return worst;
}

static bool report(actor *a, uint64_t doubt, const char *use) {
  static const char *const starts[] = {[OVERFLOWED] = "overflow",
                                       [DIVIDED] = "division by zero",
                                       [MASKED_OFF] = "masked off",
                                       [UNWRITTEN] = "uninitialised"};
  static const char *const causes[] = {[OVERFLOWED] = "wraps around 32 bits; compute it in 64",
                                       [DIVIDED] = "has a divisor of 0",
                                       [MASKED_OFF] = "is masked off and has no `other` or padding",
                                       [UNWRITTEN] = "has never been given a value"};
  uint64_t kind = doubt >> KIND_SHIFT == STEERED ? MASKED_OFF : doubt >> KIND_SHIFT;
  return tt_fault(a, 0, "%s: %s of this %s comes from element %d of %s, which %s", starts[kind], use,
                  a->ins->op->info->name, (int)tt_truncate_bits(doubt, ELEMENT_BITS),
                  tt_describe_op(a, (int)tt_truncate_bits(doubt >> ELEMENT_BITS, 32)), causes[kind]);
}

// Elementwise ops

static bool overflows(const tt_scalar_fn *fn, uint64_t first, uint64_t second) {
  if (fn->result.format != TT_INTEGER || fn->result.width != 32)
    return false;
  int64_t x = tt_sign_extend(first, fn->operand.width), y = tt_sign_extend(second, 32);
  int64_t exact = fn->op == TT_EVAL_ADDI                  ? x + y
                  : fn->op == TT_EVAL_SUBI                ? x - y
                  : fn->op == TT_EVAL_MULI                ? x * y
                  : fn->op == TT_EVAL_SHLI && second < 32 ? x * (INT64_C(1) << y)
                  : fn->op == TT_EVAL_TRUNCI              ? x
                                                          : 0;
  return exact != (int32_t)exact;
}

static bool divides(tt_scalar_op op) { return op >= TT_EVAL_DIVSI && op <= TT_EVAL_REMUI; }

static bool computes_offsets(tt_scalar_op op) {
  return op == TT_EVAL_ADDI || op == TT_EVAL_SUBI || op == TT_EVAL_MULI || op == TT_EVAL_SHLI || op == TT_EVAL_EXTSI;
}

/// Whether one operand alone decides the result.
static bool absorbs(const tt_scalar_fn *fn, uint64_t bits) {
  return fn->op == TT_EVAL_ORI ? !tt_truncate_bits(~bits, fn->result.width)
                               : (fn->op == TT_EVAL_ANDI || fn->op == TT_EVAL_MULI) && !bits;
}

static void spread_in_eval(actor *a) {
  const tt_scalar_fn *fn = a->ins->data;
  const uint64_t *x = operand_at(a, 0), *y = operand_at(a, 1);
  const uint64_t *first = operand_doubts(a, 0), *second = operand_doubts(a, 1), *third = operand_doubts(a, 2);
  uint64_t *result = doubts_at(a, *a->ins->out);
  for (int i = 0; i < a->ins->out->size; i++) {
    uint64_t doubt = worse(worse(first[i], second[i]), third[i]);
    if (fn->op == TT_EVAL_SELECT)
      result[i] = worse(first[i], x[i] & 1 ? second[i] : third[i]);
    else if ((!first[i] && absorbs(fn, x[i])) || (!second[i] && absorbs(fn, y[i])))
      result[i] = 0;
    else if (divides(fn->op) && !y[i])
      result[i] = worse(doubt, new_doubt(a, DIVIDED, i));
    else if (!doubt && overflows(fn, x[i], y[i]))
      result[i] = new_doubt(a, OVERFLOWED, i);
    else if (fn->op == TT_EVAL_CMPI || fn->op == TT_EVAL_CMPF)
      result[i] = compared(unless_overflow(doubt));
    else
      result[i] = computes_offsets(fn->op) ? doubt : unless_overflow(doubt);
  }
}

// Ops that move or combine elements

static bool only_moves(const instruction *ins) {
  switch (ins->is_whole_op ? ins->op->kind : 0) {
  case TT_TRITON_RESHAPE:
  case TT_TRITON_BROADCAST:
  case TT_TRITON_TRANS:
  case TT_TRITON_CAT:
  case TT_TRITON_JOIN:
  case TT_TRITON_SPLIT: return true;
  default: return ins->run == tt_run_move || ins->run == tt_run_repeat;
  }
}

/// The element of an operand that goes into result `i` at `position` along the axis, is `start + position * inner`.
static int64_t line_start(tt_type *operand, int64_t axis, int64_t result_length, int64_t i, int64_t *inner) {
  *inner = 1;
  for (int64_t dim = axis + 1; dim < operand->rank; dim++)
    *inner *= operand->shape[dim];
  return i / *inner / result_length * operand->shape[axis] * *inner + i % *inner;
}

static uint64_t doubt_of_line(actor *a, tt_op *op, int i) {
  tt_type *type = op->operands[0]->type;
  bool scans = op->kind == TT_TRITON_SCAN;
  int64_t axis = scans ? tt_triton_scan_axis(op) : tt_triton_reduce_axis(op), length = type->shape[axis], inner;
  int64_t start = line_start(type, axis, scans ? length : 1, i, &inner);
  uint64_t worst = 0;
  for (int k = 0; k < op->num_operands; k++)
    worst = worse(worst, scans ? operand_doubts(a, k)[i] : worst_of(operand_doubts(a, k) + start, length, inner));
  int64_t before = scans && tt_triton_scan_reverse(op) ? i + inner : i - inner;
  bool continues = scans && before >= start && before < start + length * inner;
  return continues ? worse(doubts_at(a, *a->ins->out)[before], worst) : worst;
}

static uint64_t doubt_of_gather(actor *a, tt_op *op, int i) {
  tt_type *source = op->operands[0]->type;
  int64_t axis = tt_triton_gather_axis(op), inner;
  int64_t start = line_start(source, axis, tt_result(op)->type->shape[axis], i, &inner);
  uint64_t index = TT_MIN(operand_at(a, 1)[i], (uint64_t)source->shape[axis] - 1);
  return worse(operand_doubts(a, 1)[i], operand_doubts(a, 0)[start + (int64_t)index * inner]);
}

static uint64_t doubt_of_dot(actor *a, tt_op *op, int i) {
  tt_type *right = op->operands[1]->type;
  int64_t k = right->shape[right->rank - 2], n = right->shape[right->rank - 1];
  int64_t m = tt_result(op)->type->shape[right->rank - 2];
  uint64_t row = worst_of(operand_doubts(a, 0) + i / n * k, k, 1);
  return worse(worse(row, worst_of(operand_doubts(a, 1) + i / (m * n) * k * n + i % n, k, n)), operand_doubts(a, 2)[i]);
}

static uint64_t doubt_of_result(actor *a, tt_op *op, int i, uint64_t worst) {
  switch (op->kind) {
  case TT_TRITON_REDUCE:
  case TT_TRITON_SCAN: return unless_overflow(doubt_of_line(a, op, i));
  case TT_TRITON_GATHER: return doubt_of_gather(a, op, i);
  case TT_TRITON_DOT: return doubt_of_dot(a, op, i);
  default: break;
  }
  if (!tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && op->kind != TT_TRITON_MAP_ELEMENTWISE)
    return worst;
  uint64_t doubt = 0;
  for (int k = 0; k < op->num_operands; k++)
    doubt = worse(doubt, operand_doubts(a, k)[i % a->ins->in[k].size]);
  return op->kind == TT_TRITON_ADDPTR ? doubt : unless_overflow(doubt);
}

static uint64_t worst_operand(actor *a, tt_op *op) {
  const uint64_t *mask = op->kind == TT_TRITON_HISTOGRAM ? operand(a, tt_triton_histogram_mask(op)) : NULL;
  uint64_t worst = 0;
  for (int k = 0; a->ins->is_whole_op && k < op->num_operands; k++)
    for (int i = 0; i < a->ins->in[k].size; i++)
      worst = k || !mask || mask[i] ? worse(worst, operand_doubts(a, k)[i]) : worst;
  return worst;
}

static bool accesses_memory(const tt_op *op) {
  return tt_has_trait(op, TT_TRAIT_READS_GLOBAL | TT_TRAIT_WRITES_GLOBAL);
}

static void spread_in_op(actor *a, tt_op *op) {
  uint64_t worst = accesses_memory(op) ? 0 : worst_operand(a, op);
  bool backward = op->kind == TT_TRITON_SCAN && tt_triton_scan_reverse(op);
  for (int r = 0; r < a->ins->num_out; r++)
    for (int size = a->ins->out[r].size, n = 0; n < size; n++) {
      int i = backward ? size - 1 - n : n;
      doubts_at(a, a->ins->out[r])[i] = op->kind == TT_UB_POISON ? new_doubt(a, UNWRITTEN, i)
                                        : worst                  ? doubt_of_result(a, op, i, worst)
                                                                 : 0;
    }
}

bool tt_spread_doubts(actor *a) {
  const instruction *ins = a->ins;
  if (ins->run == tt_run_branch || (ins->is_whole_op && ins->op->kind == TT_TRITON_ASSERT)) {
    uint64_t doubt = worst_of(operand_doubts(a, 0), ins->in->size, 1);
    return !doubt || report(a, doubt, "the condition");
  }
  if (only_moves(ins)) {
    a->frame += a->code->doubts;
    ins->run(a, ins->op);
    a->frame -= a->code->doubts;
  } else if (ins->run == tt_run_eval) {
    spread_in_eval(a);
  } else {
    spread_in_op(a, ins->op);
  }
  return true;
}

// Accesses

/// Words outside the frame, such as the addresses of a descriptor's tile, have no doubts of their own.
static uint64_t doubt_of(const actor *a, const uint64_t *words, int at) {
  bool in_frame = (uintptr_t)words - (uintptr_t)a->frame < sizeof(uint64_t) * (size_t)a->code->doubts;
  return in_frame ? words[at + a->code->doubts] : 0;
}

static uint64_t doubt_of_fill(actor *a, tt_op *op, int at) {
  if (op->kind != TT_TRITON_LOAD)
    return op->kind == TT_TRITON_ATOMIC_RMW ? new_doubt(a, MASKED_OFF, at) : 0;
  if (tt_triton_load_other(op))
    return doubt_of(a, operand(a, tt_triton_load_other(op)), at);
  return tt_op_attr(op, "padding") ? 0 : new_doubt(a, MASKED_OFF, at);
}

bool tt_check_doubts(actor *a, accesses x, int at, const uint64_t *values, bool is_unwritten) {
  tt_op *op = a->ins->op;
  bool happens = !x.mask || x.mask[at], is_view = x.addresses != operand_at(a, 0);
  uint64_t address = is_view ? worst_of(operand_doubts(a, 0), a->ins->in->size, 1) : doubt_of(a, x.addresses, at);
  uint64_t mask = doubt_of(a, x.mask, at), harmless = values ? 0 : STEERED;
  if (mask && mask >> KIND_SHIFT != harmless)
    return report(a, mask, "the mask");
  if (happens && address && address >> KIND_SHIFT != harmless)
    return report(a, address, "the address");
  if (happens && unless_overflow(doubt_of(a, values, at)))
    return report(a, doubt_of(a, values, at), "the value");
  if (happens && values && is_unwritten)
    return report(a, new_doubt(a, UNWRITTEN, at), "the old value");
  uint64_t read = !happens ? doubt_of_fill(a, op, at) : is_unwritten ? new_doubt(a, UNWRITTEN, at) : address;
  if (op->num_results && at < a->ins->out->size)
    doubts_at(a, *a->ins->out)[at] = worse(read, mask);
  return true;
}

// Claims of divisibility

static int64_t claimed(tt_attr *claim, int dim) {
  if (claim->kind == TT_ATTR_DENSE && tt_is_integer_like(claim->type) && claim->count)
    return tt_sign_extend(tt_dense_at(claim, dim), tt_element_bits(claim->type));
  return tt_attr_int_or(claim, 1);
}

/// A claim is about the elements that start a run of consecutive values.
static bool starts_runs(tt_type *type, const uint64_t *words, int i) {
  tt_type *element = tt_element_type(type);
  uint64_t step = element->kind == TT_TYPE_POINTER ? (uint64_t)tt_element_bytes(element->element) : 1;
  for (int64_t dim = type->rank - 1, stride = 1; dim >= 0; stride *= type->shape[dim--])
    if (i / stride % type->shape[dim] && tt_truncate_bits(words[i] - words[i - stride], element->scalar.width) == step)
      return false;
  return true;
}

/// A descriptor promises that its rows are aligned as TMA needs them, and every target relies on that.
static bool check_descriptor(actor *a, tt_op *op) {
  enum { ALIGNMENT = 16 };
  tt_value *base = tt_triton_make_tensor_descriptor_base(op);
  tt_values strides = tt_triton_make_tensor_descriptor_strides(op);
  if (*operand(a, base) % ALIGNMENT)
    return tt_fault(a, 0, "false claim: the base of this descriptor is no multiple of %d bytes", ALIGNMENT);
  for (int dim = 0; dim < strides.count - 1; dim++) {
    int64_t bytes = (int64_t)(*operand(a, strides.at[dim]) * (uint64_t)tt_element_bytes(base->type->element));
    if (bytes % ALIGNMENT)
      return tt_fault(a, 0,
                      "false claim: stride %d of this descriptor has %" PRId64 " bytes, which is no multiple of %d",
                      dim, bytes, ALIGNMENT);
  }
  return true;
}

bool tt_check_claims(actor *a) {
  tt_op *op = a->ins->op;
  if (a->ins->is_whole_op && op->kind == TT_TRITON_MAKE_TENSOR_DESCRIPTOR)
    return check_descriptor(a, op);
  tt_attr *claim = a->ins->is_whole_op && op->attrs && op->num_results == 1 ? tt_op_attr(op, "tt.divisibility") : NULL;
  tt_type *type = claim ? tt_result(op)->type : NULL;
  if (!claim || tt_is_block_pointer(type) || !(tt_is_integer_like(type) || tt_is_pointer_like(type)))
    return true;
  const uint64_t *words = result_at(a, 0);
  for (int i = 0; i < a->ins->out->size; i++)
    for (int dim = 0; dim < TT_MAX(type->rank, 1); dim++) {
      int64_t value = tt_sign_extend(words[i], tt_element_bits(type)), divisor = claimed(claim, dim);
      if (divisor <= 1 || value % divisor == 0 || doubts_at(a, *a->ins->out)[i] || !starts_runs(type, words, i))
        continue;
      a->element = i, a->element_of = type;
      return tt_fault(a, 0, "false claim: %s %" PRId64 " is no multiple of %" PRId64 ", as tt.divisibility says",
                      tt_is_pointer_like(type) ? "the byte offset" : "the value",
                      tt_is_pointer_like(type) ? tt_sign_extend(words[i], 40) : value, divisor);
    }
  return true;
}

bool tt_check_parameter_claims(tt_op *function, const uint64_t *arguments, int count) {
  tt_types types = tt_function_signature(function)->inputs;
  for (int i = 0; i < TT_MIN(count, types.count); i++) {
    int64_t divisor = tt_attr_int_or(tt_function_arg_attr(function, i, "tt.divisibility"), 1);
    int64_t value = tt_is_scalar_integer(types.at[i]) ? tt_sign_extend(arguments[i], types.at[i]->scalar.width) : 0;
    if (divisor > 1 && value % divisor)
      return tt_op_error(function,
                         "false claim: parameter %d is %" PRId64 ", which is no multiple of %" PRId64
                         ", as tt.divisibility says",
                         i, value, divisor);
  }
  return true;
}
