// Ops that move lanes, make masks or reduce. A vector of any rank is held flat, in row-major order.

#include "Emit.h"

part tt_shuffle(emitter *e, part a, part b, const char *element, int lanes, const int64_t *picks) {
  tt_text list = {0};
  for (int i = 0; i < lanes; i++)
    tt_text_printf(&list, picks[i] < 0 ? "%si32 poison" : "%si32 %d", i ? ", " : "", (int)picks[i]);
  part result = tt_let(e, tt_lanes_type(e, lanes, element), "shufflevector $p, $t $s, <$i x i32> <$s>", a, a,
                       b.text ? b.text : "poison", lanes, list.chars);
  tt_text_free(&list);
  return result;
}

static const char *element_type(emitter *e, tt_type *vector) { return tt_parts_of_type(e, vector->element).at->type; }

/// `count` lanes from `first` on, and then `padding` that do not matter.
static part run_of(emitter *e, part vector, const char *element, int first, int count, int padding) {
  int64_t *picks = TT_NEW_ARRAY(e->arena, int64_t, count + padding);
  for (int i = 0; i < count + padding; i++)
    picks[i] = i < count ? first + i : -1;
  return tt_shuffle(e, vector, (part){0}, element, count + padding, picks);
}

static void row_major_steps(tt_type *type, int64_t *steps) {
  for (int dim = type->rank - 1; dim >= 0; dim--)
    steps[dim] = dim == type->rank - 1 ? 1 : steps[dim + 1] * type->shape[dim + 1];
}

/// For each element of `shape`, `first` plus its indices times `steps`.
static int64_t *places(emitter *e, tt_type *shape, int64_t first, const int64_t *steps) {
  int64_t *result = TT_NEW_ARRAY(e->arena, int64_t, shape->num_elements);
  for (int64_t i = 0; i < shape->num_elements; i++) {
    result[i] = first;
    for (int64_t dim = shape->rank - 1, rest = i; dim >= 0; rest /= shape->shape[dim--])
      result[i] += rest % shape->shape[dim] * steps[dim];
  }
  return result;
}

static part pick(emitter *e, const tt_value *source, tt_type *result, int64_t first, const int64_t *steps) {
  return tt_shuffle(e, tt_part(e, source), (part){0}, element_type(e, result), tt_lanes_of(result),
                    places(e, result, first, steps));
}

static part broadcast(emitter *e, const tt_value *source, tt_type *result) {
  if (!tt_is_vector(source->type))
    return tt_splat(e, tt_part(e, source), tt_lanes_of(result));
  int64_t steps[TT_MAX_DIMS] = {0}, *own = steps + result->rank - source->type->rank;
  row_major_steps(source->type, own);
  for (int dim = 0; dim < source->type->rank; dim++)
    own[dim] *= source->type->shape[dim] != 1;
  return pick(e, source, result, 0, steps);
}

static part transpose(emitter *e, tt_op *op) {
  int64_t own[TT_MAX_DIMS], steps[TT_MAX_DIMS];
  row_major_steps(op->operands[0]->type, own);
  for (int dim = 0; dim < tt_result(op)->type->rank; dim++)
    steps[dim] = own[tt_vector_transpose_permutation(op).at[dim]];
  return pick(e, op->operands[0], tt_result(op)->type, 0, steps);
}

static int64_t first_lane(tt_ints offsets, const int64_t *steps) {
  int64_t first = 0;
  for (int dim = 0; dim < offsets.count; dim++)
    first += offsets.at[dim] * steps[dim];
  return first;
}

static part extract_box(emitter *e, tt_op *op, tt_ints offsets) {
  int64_t steps[TT_MAX_DIMS];
  tt_type *source = op->operands[0]->type, *result = tt_result(op)->type;
  row_major_steps(source, steps);
  return pick(e, op->operands[0], result, first_lane(offsets, steps), steps + source->rank - result->rank);
}

static part insert_box(emitter *e, tt_op *op, tt_ints offsets) {
  int64_t steps[TT_MAX_DIMS];
  tt_type *box = op->operands[0]->type, *whole = tt_result(op)->type;
  int lanes = tt_lanes_of(whole), count = tt_lanes_of(box);
  row_major_steps(whole, steps);
  int64_t *picks = places(e, whole, 0, steps),
          *replaced = places(e, box, first_lane(offsets, steps), steps + whole->rank - box->rank);
  for (int i = 0; i < count; i++)
    if (replaced[i] >= 0 && replaced[i] < lanes)
      picks[replaced[i]] = lanes + i;
  part padded = run_of(e, tt_part(e, op->operands[0]), element_type(e, whole), 0, count, lanes - count);
  return tt_shuffle(e, tt_part(e, op->operands[1]), padded, element_type(e, whole), lanes, picks);
}

static part lane_at(emitter *e, tt_type *vector, const tt_mixed_list *position) {
  int64_t steps[TT_MAX_DIMS];
  row_major_steps(vector, steps);
  part lane = tt_index(e, 0);
  for (int dim = 0; dim < position->count; dim++)
    lane = tt_add(e, lane, tt_multiply(e, tt_mixed_part(e, position->at[dim]), tt_index(e, steps[dim])));
  return lane;
}

/// Moves `count` lanes, one at a time, from `from` at its `from_lane` into `to`.
static part move_lanes(emitter *e, part to, part to_lane, part from, part from_lane, const char *element, int count) {
  for (int i = 0; i < count; i++) {
    part value = tt_let(e, element, "extractelement $p, $p", from, tt_add(e, from_lane, tt_index(e, i)));
    to = tt_let(e, to.type, "insertelement $p, $p, $p", to, value, tt_add(e, to_lane, tt_index(e, i)));
  }
  return to;
}

static part extract(emitter *e, tt_op *op) {
  tt_mixed_list position = tt_mixed_operands(op, 1);
  tt_type *result = tt_result(op)->type;
  if (tt_is_vector(result) && op->num_operands == 1)
    return extract_box(e, op, tt_static_part(op->module, &position));
  part source = tt_part(e, op->operands[0]), lane = lane_at(e, op->operands[0]->type, &position);
  if (!tt_is_vector(result))
    return tt_let(e, NULL, "extractelement $p, $p", source, lane);
  part empty = {tt_parts_of_type(e, result).at->type, "poison"};
  return move_lanes(e, empty, tt_index(e, 0), source, lane, element_type(e, result), tt_lanes_of(result));
}

static part insert(emitter *e, tt_op *op) {
  tt_mixed_list position = tt_mixed_operands(op, 2);
  tt_type *type = op->operands[0]->type;
  if (tt_is_vector(type) && op->num_operands == 2)
    return insert_box(e, op, tt_static_part(op->module, &position));
  part value = tt_part(e, op->operands[0]), dest = tt_part(e, op->operands[1]),
       lane = lane_at(e, tt_result(op)->type, &position);
  if (!tt_is_vector(type))
    return tt_let(e, NULL, "insertelement $p, $p, $p", dest, value, lane);
  return move_lanes(e, dest, lane, value, tt_index(e, 0), element_type(e, type), tt_lanes_of(type));
}

static part from_elements(emitter *e, tt_op *op) {
  part result = {tt_parts_of_type(e, tt_result(op)->type).at->type, "poison"};
  for (int i = 0; i < op->num_operands; i++)
    result = tt_let(e, result.type, "insertelement $p, $p, i32 $i", result, tt_part(e, op->operands[i]), i);
  return result;
}

/// The mask picks along the first dimension. LLVM needs both operands to be equally long.
static part shuffle_rows(emitter *e, tt_op *op) {
  tt_type *result = tt_result(op)->type;
  tt_ints mask = tt_vector_shuffle_mask(op);
  int lanes = tt_lanes_of(result), row = lanes / mask.count, first = tt_lanes_of(op->operands[0]->type);
  int second = tt_lanes_of(op->operands[1]->type), both = TT_MAX(first, second);
  int64_t *picks = TT_NEW_ARRAY(e->arena, int64_t, lanes);
  for (int i = 0; i < lanes; i++) {
    int64_t lane = mask.at[i / row] * row + i % row;
    picks[i] = lane < first ? lane : lane - first + both;
  }
  const char *element = element_type(e, result);
  part a = tt_part(e, op->operands[0]), b = tt_part(e, op->operands[1]);
  a = first < both ? run_of(e, a, element, 0, first, both - first) : a;
  b = second < both ? run_of(e, b, element, 0, second, both - second) : b;
  return tt_shuffle(e, a, b, element, lanes, picks);
}

/// Compares in 32 bits, which fills half as many registers.
static part are_below(emitter *e, int lanes, const int64_t *numbers, part bound) {
  tt_type *type = tt_vector_type(lanes, tt_i32(tt_op_context(e->op)));
  bound = tt_let(e, "i64", "call i64 @llvm.smax($p, i64 0)",
                 tt_let(e, "i64", "call i64 @llvm.smin($p, i64 $i)", bound, lanes));
  bound = tt_splat(e, tt_let(e, "i32", "trunc $p to i32", bound), lanes);
  return tt_let(e, tt_lanes_type(e, lanes, "i1"), "icmp sgt $p, $s", bound,
                tt_constant_text(e, type, lanes, (const uint64_t *)numbers));
}

part tt_first_lanes(emitter *e, part count, int lanes) {
  return are_below(e, lanes, places(e, tt_vector_type(lanes, tt_i1(tt_op_context(e->op))), 0, (int64_t[]){1}), count);
}

static part box_mask(emitter *e, tt_op *op) {
  tt_type *type = tt_result(op)->type;
  part mask = {tt_lanes_type(e, tt_lanes_of(type), "i1"), "splat (i1 true)"};
  for (int dim = 0; dim < TT_MAX(type->rank, 1); dim++) {
    int64_t steps[TT_MAX_DIMS] = {0};
    steps[dim] = 1;
    part bound = op->num_operands ? tt_part(e, op->operands[dim])
                                  : tt_index(e, tt_vector_constant_mask_mask_dim_sizes(op).at[dim]);
    mask = tt_let(e, mask.type, "and $p, $v", mask, are_below(e, tt_lanes_of(type), places(e, type, 0, steps), bound));
  }
  return mask;
}

/// LLVM 22 turns a sum of products of bytes into VNNI's instruction, and then adds only some of the lanes. It does not
/// look through a fence, which costs no instruction but takes only floats.
static part hide_origin(emitter *e, part words, int lanes) {
  const char *floats = tt_lanes_type(e, lanes, "float");
  part fenced = tt_let(e, floats, "call $s @llvm.arithmetic.fence($p)", floats,
                       tt_let(e, floats, "bitcast $p to $s", words, floats));
  return tt_let(e, words.type, "bitcast $p to $t", fenced, words);
}

/// Folds the vector in halves. An odd lane joins the total on the way.
static part reduce(emitter *e, tt_op *op) {
  tt_value *source = tt_vector_reduction_source(op), *start = tt_vector_reduction_acc(op);
  tt_scalar_type type = source->type->element->scalar;
  tt_scalar_op kind = tt_combining_eval(tt_vector_reduction_kind(op), type);
  const char *element = element_type(e, source->type);
  part vector = tt_part(e, source), total = start ? tt_part(e, start) : (part){0};
  if (kind == TT_EVAL_ADDI && type.width == 32 && (tt_has_feature(e, "avxvnni") || tt_has_feature(e, "avx512vnni")))
    vector = hide_origin(e, vector, tt_lanes_of(source->type));
  for (int lanes = tt_lanes_of(source->type); lanes; lanes /= 2) {
    if (lanes % 2) {
      part odd = tt_let(e, element, "extractelement $p, i32 $i", vector, lanes - 1);
      total = total.text ? tt_combine(e, kind, type, 0, total, odd) : odd;
    }
    if (lanes > 1) {
      part low = run_of(e, vector, element, 0, lanes / 2, 0);
      vector = tt_combine(e, kind, type, lanes / 2, low, run_of(e, vector, element, lanes / 2, lanes / 2, 0));
    }
  }
  return total;
}

typedef struct dot_instruction {
  const char *feature, *intrinsic, *piece;
  tt_word_pieces pieces;
  int lanes, count; // of pieces in a word
} dot_instruction;

/// The narrowest that holds `lanes`, or else the widest.
static const dot_instruction *find_dot(const emitter *e, tt_word_pieces pieces, int lanes) {
  static const dot_instruction all[] = {
      {"avx512bf16", "x86.avx512bf16.dpbf16ps.256", "bfloat", TT_PIECES_BF16, 8, 2},
      {"avx512bf16", "x86.avx512bf16.dpbf16ps.512", "bfloat", TT_PIECES_BF16, 16, 2},
      {"avxvnni", "x86.avx512.vpdpbusd.256", "i8", TT_PIECES_U8S8, 8, 4},
      {"avx512vnni", "x86.avx512.vpdpbusd.256", "i8", TT_PIECES_U8S8, 8, 4},
      {"avx512vnni", "x86.avx512.vpdpbusd.512", "i8", TT_PIECES_U8S8, 16, 4},
      {"dotprod", "aarch64.neon.sdot.v4i32.v16i8", "i8", TT_PIECES_S8S8, 4, 4},
  };
  const dot_instruction *found = NULL;
  for (const dot_instruction *d = all; d < all + TT_COUNT(all); d++)
    if (d->pieces == pieces && tt_has_feature(e, d->feature) && (!found || found->lanes < lanes))
      found = d;
  return found;
}

/// Of the lanes from `first` on, as many as the instruction takes.
static part dot_of_run(emitter *e, tt_op *op, const dot_instruction *d, int first, int count) {
  part in[3];
  for (int i = 0; i < 3; i++) {
    tt_type *type = op->operands[i]->type;
    in[i] = tt_part(e, op->operands[i]);
    in[i] = tt_is_vector(type) ? run_of(e, in[i], element_type(e, type), first, count, d->lanes - count)
                               : tt_splat(e, in[i], d->lanes);
    const char *pieces = tt_lanes_type(e, d->lanes * d->count, d->piece);
    in[i] = i < 2 ? tt_let(e, pieces, "bitcast $p to $s", in[i], pieces) : in[i];
  }
  return tt_let(e, in[2].type, "call $t @llvm.$s($p, $p, $p)", in[2], d->intrinsic, in[2], in[0], in[1]);
}

static part word_dot(emitter *e, tt_op *op) {
  tt_type *type = tt_result(op)->type;
  int lanes = tt_lanes_of(type);
  const dot_instruction *d = find_dot(e, tt_vector_word_dot_pieces(op), lanes);
  part all = tt_part(e, op->operands[2]);
  if (!d)
    tt_refuse(e, "this processor has no instruction for such a vector.word_dot: name one that has with tt-opt --cpu");
  else if (!lanes)
    return tt_let(e, NULL, "extractelement $p, i32 0", dot_of_run(e, op, d, 0, 1));
  int64_t *picks = TT_NEW_ARRAY(e->arena, int64_t, lanes);
  for (int first = 0; d && first < lanes; first += d->lanes) {
    int count = TT_MIN(d->lanes, lanes - first);
    for (int i = 0; i < lanes; i++)
      picks[i] = i >= first && i < first + count ? lanes + i - first : i;
    part run = run_of(e, dot_of_run(e, op, d, first, count), element_type(e, type), 0, count, lanes - count);
    all = tt_shuffle(e, all, run, element_type(e, type), lanes, picks);
  }
  return all;
}

bool tt_emit_vector(emitter *e, tt_op *op) {
  part result;
  switch (op->kind) {
  case TT_VECTOR_BROADCAST: result = broadcast(e, op->operands[0], tt_result(op)->type); break;
  case TT_VECTOR_SHAPE_CAST: result = tt_part(e, op->operands[0]); break;
  case TT_VECTOR_TRANSPOSE: result = transpose(e, op); break;
  case TT_VECTOR_EXTRACT: result = extract(e, op); break;
  case TT_VECTOR_INSERT: result = insert(e, op); break;
  case TT_VECTOR_EXTRACT_STRIDED_SLICE: result = extract_box(e, op, tt_vector_extract_strided_slice_offsets(op)); break;
  case TT_VECTOR_INSERT_STRIDED_SLICE: result = insert_box(e, op, tt_vector_insert_strided_slice_offsets(op)); break;
  case TT_VECTOR_FROM_ELEMENTS: result = from_elements(e, op); break;
  case TT_VECTOR_SHUFFLE: result = shuffle_rows(e, op); break;
  case TT_VECTOR_STEP: result = tt_lane_numbers(e, tt_lanes_of(tt_result(op)->type)); break;
  case TT_VECTOR_CREATE_MASK:
  case TT_VECTOR_CONSTANT_MASK: result = box_mask(e, op); break;
  case TT_VECTOR_WORD_DOT: result = word_dot(e, op); break;
  case TT_VECTOR_REDUCTION: result = reduce(e, op); break;
  default: return false;
  }
  tt_define(e, tt_result(op), result.text);
  return true;
}
