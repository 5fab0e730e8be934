// Has a product of bf16 or of bytes use the processor's dot products, which multiply the pieces of two 32-bit words and
// add all to one lane. Neighbours along a reduction are first joined into words. The product of those is tiled, packed
// and vectorized like any other.
//
// Where the instruction takes a byte with the other signedness, its top bit is flipped, which adds or takes 128. What
// that does to the sums is the dot product of the flipped bits with the other input, and is taken off beforehand.

#include "Plan.h"

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Dialect/Shapes.h"
#include "tt/IR/Rewriter.h"
#include "tt/Support/Pages.h"

#include <string.h>

enum { LEAST_REUSE = 16, LEAST_DEPTH = 16, WORD_BYTES = 4 };
static const uint32_t top_bits = 0x80808080;

typedef struct joiner {
  tt_structured s;
  tt_builder b;
  tt_word_pieces kind;
  int pieces, loop, dims[2]; // the reduction, and each input's dimension along it
  int lhs, flipped;          // inputs; the latter may be -1
  tt_value **buffers;        // to free
} joiner;

/// Whether the flip of the other input can be undone, which takes a pass over `input`.
static bool can_undo_with(const joiner *j, int input) {
  return tt_is_projected_permutation(j->s.maps[input], false) && tt_is_projected_permutation(j->s.maps[2], false) &&
         !(j->s.reductions & ~tt_map_used_dims(j->s.maps[input]));
}

static bool flips_second_better(const joiner *j) {
  tt_value *const *inputs = j->s.inputs.at;
  return can_undo_with(j, 0) && !tt_constant_attr(inputs[0]) &&
         (tt_constant_attr(inputs[1]) || inputs[1]->type->num_elements > inputs[0]->type->num_elements);
}

static bool choose_instruction(joiner *j, const tt_processor *processor) {
  const tt_op *casts[2];
  for (int i = 0; i < 2; i++)
    if (!(casts[i] = tt_only_user(j->s.body->args[i])) || casts[i]->num_operands != 1)
      return false;
  tt_type *narrow = j->s.body->args[0]->type, *sum = j->s.body->args[2]->type;
  if (narrow != j->s.body->args[1]->type)
    return false;
  if (sum == tt_f32(j->b.ctx)) {
    j->kind = TT_PIECES_BF16, j->pieces = 2;
    return processor->bf16_dots && narrow->scalar.format == TT_BF16 && tt_may_fuse_floats(j->s.op);
  }
  if (sum != tt_i32(j->b.ctx) || narrow != tt_int_type(j->b.ctx, 8) || !processor->byte_dots || !*processor->byte_dots)
    return false;
  j->kind = strcmp(processor->byte_dots, "u8s8") ? TT_PIECES_S8S8 : TT_PIECES_U8S8, j->pieces = 4;
  bool is_unsigned[] = {casts[0]->kind == TT_ARITH_EXTUI, casts[1]->kind == TT_ARITH_EXTUI};
  j->lhs = is_unsigned[1] || (!is_unsigned[0] && flips_second_better(j));
  bool flips_lhs = is_unsigned[j->lhs] != (j->kind == TT_PIECES_U8S8), flips_rhs = is_unsigned[!j->lhs];
  j->flipped = flips_lhs ? j->lhs : flips_rhs ? !j->lhs : -1;
  return j->flipped < 0 || (flips_lhs != flips_rhs && can_undo_with(j, !j->flipped));
}

/// The only dimension whose subscript has `loop`, if that is the whole subscript. Else -1.
static int plain_dim(tt_attr *map, int loop) {
  int dim = tt_map_result_of(map, loop);
  for (int d = 0; d < map->count; d++)
    if (d != dim && map->exprs[d]->dims >> loop & 1)
      return -1;
  return dim;
}

static tt_attr *whole_constant(tt_value *input) {
  tt_attr *dense = tt_constant_attr(input);
  return dense && tt_has_one_use(input) && dense->count == dense->type->num_elements ? dense : NULL;
}

/// Joining an input pays if it is a constant or is read often.
static bool choose_loop(joiner *j) {
  int64_t ranges[TT_MAX_DIMS];
  tt_static_loop_ranges(&j->s, ranges);
  double reuse[] = {1, 1}, deepest = LEAST_DEPTH - 1;
  for (int loop = 0; loop < j->s.num_loops; loop++) {
    double range = ranges[loop] == TT_DYNAMIC ? INT32_MAX : (double)ranges[loop];
    for (int i = 0; i < 2; i++)
      reuse[i] *= tt_map_used_dims(j->s.maps[i]) >> loop & 1 ? 1 : range;
    int dims[] = {plain_dim(j->s.maps[0], loop), plain_dim(j->s.maps[1], loop)};
    if (tt_is_reduction_loop(&j->s, loop) && !(tt_map_used_dims(j->s.maps[2]) >> loop & 1) && dims[0] >= 0 &&
        dims[1] >= 0 && range > deepest)
      deepest = range, j->loop = loop, j->dims[0] = dims[0], j->dims[1] = dims[1];
  }
  return deepest >= LEAST_DEPTH && (reuse[0] >= LEAST_REUSE || whole_constant(j->s.inputs.at[0])) &&
         (reuse[1] >= LEAST_REUSE || whole_constant(j->s.inputs.at[1]));
}

static tt_value *new_words(joiner *j, tt_mixed_list sizes) {
  if (j->s.op->num_results)
    return tt_empty_tensor(&j->b, sizes, tt_i32(j->b.ctx));
  arrput(j->buffers, tt_alloc_buffer(&j->b, sizes, tt_i32(j->b.ctx)));
  return arrlast(j->buffers);
}

static tt_value *written(tt_op *op) { return op->num_results ? tt_result(op) : op->operands[op->num_operands - 1]; }

static tt_value *finish(tt_builder *body, tt_value *element) {
  tt_linalg_yield(body, TT_VALUES(element));
  return written(body->block->region->op);
}

static tt_value *join_constant(joiner *j, int input, tt_attr *dense) {
  int dim = j->dims[input], size = WORD_BYTES / j->pieces;
  int64_t shape[TT_MAX_DIMS], inner = 1, depth = dense->type->shape[dim];
  memcpy(shape, dense->type->shape, sizeof(int64_t) * (size_t)dense->type->rank);
  shape[dim] /= j->pieces;
  for (int d = dim + 1; d < dense->type->rank; d++)
    inner *= shape[d];
  tt_type *type = tt_tensor_type(dense->type->rank, shape, tt_i32(j->b.ctx), NULL);
  uint32_t *words = tt_arena_alloc_aligned(tt_context_arena(j->b.ctx), (size_t)type->num_elements * WORD_BYTES);
  for (int64_t i = 0; i < type->num_elements; i++) {
    int64_t row = i / inner, first = (row / shape[dim] * depth + row % shape[dim] * j->pieces) * inner + i % inner;
    for (int piece = 0; piece < j->pieces; piece++)
      memcpy((char *)&words[i] + piece * size, dense->bytes + (first + piece * inner) * size, (size_t)size);
    words[i] ^= input == j->flipped ? top_bits : 0;
  }
  return tt_arith_constant(&j->b, tt_dense_attr_of_bytes(type, (int)type->num_elements, words, NULL));
}

static tt_value *join(joiner *j, int input, tt_mixed depth) {
  tt_value *source = j->s.inputs.at[input], *sources[WORD_BYTES];
  tt_mixed_list sizes = tt_dims(&j->b, source);
  sizes.at[j->dims[input]] = depth;
  tt_attr *maps[WORD_BYTES + 1];
  maps[j->pieces] = tt_identity_map(j->b.ctx, sizes.count);
  for (int piece = 0; piece < j->pieces; piece++) {
    tt_expr *subscripts[TT_MAX_DIMS], **along = &subscripts[j->dims[input]];
    memcpy(subscripts, maps[j->pieces]->exprs, sizeof(tt_expr *) * (size_t)sizes.count);
    *along = tt_expr_plus(tt_expr_scale(*along, j->pieces), piece);
    maps[piece] = tt_affine_map(j->b.ctx, sizes.count, 0, sizes.count, subscripts);
    sources[piece] = source;
  }
  tt_op *op = tt_linalg_generic(&j->b, (tt_values){sources, j->pieces}, TT_VALUES(new_words(j, sizes)), maps, 0);
  tt_builder b = tt_builder_at_end(tt_linalg_generic_body(op));
  int bits = 32 / j->pieces;
  tt_value *word = tt_constant_bits(&b, tt_i32(b.ctx), input == j->flipped ? top_bits : 0);
  for (int piece = 0; piece < j->pieces; piece++) {
    tt_value *wide =
        tt_arith_extui(&b, word->type, tt_arith_bitcast(&b, tt_int_type(b.ctx, bits), b.block->args[piece]));
    word = tt_arith_xori(&b, word, tt_arith_shli(&b, wide, tt_constant_i32(&b, piece * bits)));
  }
  return finish(&b, word);
}

/// `factors` is in the order of the inputs.
static tt_value *add_products(const joiner *j, tt_builder *b, tt_value *const *factors, tt_value *sum) {
  return tt_vector_word_dot(b, j->kind, factors[j->lhs], factors[!j->lhs], sum);
}

static tt_value *undo_flip(joiner *j, tt_value *other, tt_value *init) {
  tt_attr *map = j->s.maps[!j->flipped];
  int64_t kept[TT_MAX_DIMS], in_init[TT_MAX_DIMS];
  uint32_t reductions = 0;
  tt_mixed_list sizes = {0};
  for (int d = 0; d < map->count; d++) {
    kept[sizes.count] = d;
    if ((in_init[sizes.count] = tt_map_result_of(j->s.maps[2], tt_map_dim(map, d))) < 0)
      reductions |= UINT32_C(1) << d;
    else
      tt_mixed_push(&sizes, tt_dim(&j->b, other, d));
  }
  tt_value *zero = tt_constant_i32(&j->b, 0), *excess = written(tt_linalg_fill(&j->b, zero, new_words(j, sizes)));
  tt_attr *maps[] = {tt_identity_map(j->b.ctx, map->count),
                     tt_projection_map(j->b.ctx, map->count, (tt_ints){kept, sizes.count})};
  tt_builder b = tt_builder_at_end(
      tt_linalg_generic_body(tt_linalg_generic(&j->b, TT_VALUES(other), TT_VALUES(excess), maps, reductions)));
  tt_value *factors[] = {b.block->args[0], b.block->args[0]};
  factors[j->flipped] = tt_constant_bits(&b, zero->type, top_bits);
  // As a plain sum, it can have its vectors along the reduction.
  excess = finish(&b, tt_arith_addi(&b, b.block->args[1], add_products(j, &b, factors, zero)));

  maps[0] = tt_projection_map(b.ctx, init->type->rank, (tt_ints){in_init, sizes.count});
  maps[1] = tt_identity_map(b.ctx, init->type->rank);
  b = tt_builder_at_end(tt_linalg_generic_body(tt_linalg_generic(&j->b, TT_VALUES(excess), TT_VALUES(init), maps, 0)));
  return finish(&b, tt_arith_subi(&b, b.block->args[1], b.block->args[0]));
}

/// The steps that fill no word stay a plain product.
static tt_value *add_rest(joiner *j, tt_value *sums, tt_mixed first, tt_mixed count) {
  tt_value *operands[] = {NULL, NULL, sums};
  for (int i = 0; i < 2; i++) {
    tt_slice slice = tt_whole_slice(&j->b, j->s.inputs.at[i]);
    slice.offsets.at[j->dims[i]] = first;
    slice.sizes.at[j->dims[i]] = count;
    operands[i] = tt_extract_slice(&j->b, j->s.inputs.at[i], &slice);
  }
  return written(tt_clone_structured(&j->b, j->s.op, (tt_values){operands, 3}));
}

/// Mostly there are none, and the sums are not even read.
static tt_value *add_any_rest(joiner *j, tt_value *sums, tt_mixed first, tt_value *count) {
  int results = j->s.op->num_results;
  tt_value *any = tt_arith_cmpi(&j->b, TT_CMPI_NE, count, tt_constant_index(&j->b, 0));
  tt_op *choice = tt_scf_if(&j->b, (tt_types){&sums->type, results}, any, true);
  for (int r = 0; r < 2; r++) {
    j->b = tt_builder_at_end(choice->regions[r].first);
    tt_value *all = r ? sums : add_rest(j, sums, first, tt_dynamic(count));
    tt_scf_yield(&j->b, (tt_values){&all, results});
  }
  j->b = tt_builder_before(j->s.op);
  return results ? tt_result(choice) : sums;
}

void tt_use_word_dots(tt_op *op, const tt_processor *processor) {
  joiner j = {.b = tt_builder_before(op), .flipped = -1};
  if (!tt_as_structured(op, &j.s) || !tt_is_contraction(&j.s) || !(tt_is_on_tensors(op) || tt_is_on_buffers(op)) ||
      !choose_instruction(&j, processor) || !choose_loop(&j) || j.s.reductions & ~tt_tileable_loops(&j.s))
    return;
  tt_attr *constants[] = {whole_constant(j.s.inputs.at[0]), whole_constant(j.s.inputs.at[1])};
  tt_mixed range = tt_loop_ranges(&j.b, &j.s).at[j.loop], pieces = tt_static(j.pieces);
  tt_mixed depth = tt_mixed_binary(&j.b, TT_EXPR_FLOORDIV, range, pieces);
  tt_mixed rest = tt_mixed_binary(&j.b, TT_EXPR_MOD, range, pieces);
  tt_mixed joined = tt_mixed_mul(&j.b, depth, pieces);
  tt_value *init = j.s.inits.at[0], *words[2];
  if (!rest.value && rest.number)
    init = add_rest(&j, init, joined, rest);
  for (int i = 0; i < 2; i++)
    words[i] = constants[i] ? join_constant(&j, i, constants[i]) : join(&j, i, depth);
  if (j.flipped >= 0)
    init = undo_flip(&j, words[!j.flipped], init);
  tt_op *product = tt_linalg_generic(&j.b, (tt_values){words, 2}, TT_VALUES(init), j.s.maps, j.s.reductions);
  tt_builder b = tt_builder_at_end(tt_linalg_generic_body(product));
  tt_value *sums = finish(&b, add_products(&j, &b, b.block->args, b.block->args[2]));
  if (rest.value)
    sums = add_any_rest(&j, sums, joined, rest.value);
  for (int i = 0; i < arrlen(j.buffers); i++)
    tt_memref_dealloc(&j.b, j.buffers[i]);
  arrfree(j.buffers);
  tt_replace_results(NULL, op, (tt_values){&sums, op->num_results});
}

bool tt_is_word_product(const tt_structured *s) {
  return s->inputs.count == 2 && s->inits.count == 1 && s->body->first->kind == TT_VECTOR_WORD_DOT &&
         s->body->first->next == s->body->last;
}
