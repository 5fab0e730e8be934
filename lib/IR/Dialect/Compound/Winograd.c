// The three transforms of Winograd's convolution F(m, r), which makes m outputs of a filter of size r from m + r - 1
// products. Each is a product with a constant matrix along the height, and then another along the width. A side on
// which the transformed tensor has size 1 is left as it is. The matrices are scaled as LLVM's are, since a program may
// hold filters that were transformed ahead of time.

#include "Expansions.h"

#include <string.h>

enum { MAX_SIZE = 6, HEIGHT = 0, WIDTH = 1 };

typedef struct scheme {
  int m, r;
  double filter[MAX_SIZE][MAX_SIZE], input[MAX_SIZE][MAX_SIZE], output[MAX_SIZE][MAX_SIZE]; // G, B' and A'
  double input_scale;
} scheme;

// clang-format off
static const scheme unchanged = {1, 1, {{1}}, {{1}}, {{1}}, 1}, schemes[] = {
    [TT_WINOGRAD_F_2_3] = {2, 3,
        {{-1, 0, 0}, {.5, -.5, .5}, {.5, .5, .5}, {0, 0, 1}},
        {{-1, 0, 1, 0}, {0, -1, 1, 0}, {0, 1, 1, 0}, {0, -1, 0, 1}},
        {{1, 1, 1, 0}, {0, -1, 1, 1}}, 1},
    [TT_WINOGRAD_F_4_3] = {4, 3,
        {{1, 0, 0}, {-1. / 3, 1. / 3, -1. / 3}, {-1. / 3, -1. / 3, -1. / 3}, {1. / 12, -1. / 6, 1. / 3},
         {1. / 12, 1. / 6, 1. / 3}, {0, 0, 1}},
        {{4, 0, -5, 0, 1, 0}, {0, 4, -4, -1, 1, 0}, {0, -4, -4, 1, 1, 0}, {0, 4, -2, -4, 2, 0}, {0, -4, -2, 4, 2, 0},
         {0, 4, 0, -5, 0, 1}},
        {{4, 8, 8, 4, 4, 0}, {0, -8, 8, -8, 8, 0}, {0, 8, 8, 16, 16, 0}, {0, -8, 8, -32, 32, 16}}, 1. / 16},
    [TT_WINOGRAD_F_2_5] = {2, 5,
        {{1, 0, 0, 0, 0}, {1. / 6, -1. / 6, 1. / 6, -1. / 6, 1. / 6}, {-1. / 6, -1. / 6, -1. / 6, -1. / 6, -1. / 6},
         {-4. / 15, 2. / 15, -1. / 15, 1. / 30, -1. / 60}, {1. / 60, 1. / 30, 1. / 15, 2. / 15, 4. / 15},
         {0, 0, 0, 0, 1}},
        {{2, 3, -4, -3, 2, 0}, {0, 2, 1, -5, 2, 0}, {0, -2, -5, -1, 2, 0}, {0, 4, -2, -4, 2, 0}, {0, -2, -4, 2, 4, 0},
         {0, 2, 3, -4, -3, 2}},
        {{8, 16, 16, 32, 16, 0}, {0, -16, 16, -16, 32, 8}}, 1. / 16},
};
// clang-format on

static int products(const scheme *s) { return s->m + s->r - 1; }

static tt_value *transformed_side(const tt_op *op) {
  return op->operands[op->kind != TT_LINALG_WINOGRAD_OUTPUT_TRANSFORM];
}
static tt_value *plain_side(const tt_op *op) { return op->operands[op->kind == TT_LINALG_WINOGRAD_OUTPUT_TRANSFORM]; }

static const scheme *scheme_of(const tt_op *op, int side) {
  return transformed_side(op)->type->shape[side] == 1 ? &unchanged : &schemes[op->props[0]->bits];
}

bool tt_linalg_winograd_verify(tt_op *op) {
  bool is_filter = op->kind == TT_LINALG_WINOGRAD_FILTER_TRANSFORM;
  tt_type *transformed = transformed_side(op)->type, *plain = plain_side(op)->type;
  int rank = is_filter ? 4 : 6;
  if (plain->rank != 4 || transformed->rank != rank || plain->element->kind != TT_TYPE_FLOAT)
    return tt_op_error(op, "%s is between tensors of floats, of rank 4 and %d", op->info->name, rank);
  const int64_t *sizes = transformed->shape;
  int64_t shape[] = {sizes[is_filter ? 3 : 4], 0, 0, sizes[is_filter ? 2 : 5]};
  for (int side = HEIGHT; side <= WIDTH; side++) {
    const scheme *s = scheme_of(op, side);
    if (sizes[side] != products(s))
      return tt_op_error(op, "dimension %d of %s must have size %d or 1", side, tt_type_text(transformed), products(s));
    int halo = op->kind == TT_LINALG_WINOGRAD_INPUT_TRANSFORM ? s->r - 1 : 0;
    shape[1 + side] = is_filter ? s->r : tt_size_sum(tt_size_product(sizes[2 + side], s->m), halo);
  }
  return tt_check_compatible(op, plain, tt_with_shape(transformed, 4, shape));
}

static tt_value *matrix(tt_builder *b, tt_type *element, int rows, int columns, const double (*numbers)[MAX_SIZE],
                        double scale) {
  uint64_t bits[MAX_SIZE * MAX_SIZE];
  for (int i = 0; i < rows * columns; i++)
    bits[i] = tt_float_from_double(element->scalar.format, scale * numbers[i / columns][i % columns],
                                   TT_ROUND_TO_NEAREST_EVEN);
  tt_type *type = tt_tensor_type(2, (int64_t[]){rows, columns}, element, NULL);
  return tt_arith_constant(b, tt_dense_attr(type, rows * columns, bits));
}

/// A letter is that loop. A capital is a window: `step` times its loop, plus k.
static tt_attr *subscripts(tt_context *ctx, const char *loops, const char *letters, int step) {
  tt_expr *results[TT_MAX_DIMS];
  int count = 0, k = (int)strlen(loops);
  for (; letters[count]; count++) {
    char letter = (char)(letters[count] | 0x20);
    results[count] = tt_expr_dim(ctx, letter == 'k' ? k : (int)(strchr(loops, letter) - loops));
    if (letter != letters[count])
      results[count] = tt_expr_add(tt_expr_scale(results[count], step), tt_expr_dim(ctx, k));
  }
  return tt_affine_map(ctx, k + 1, 0, count, results);
}

/// init[to] += factors[row, k] * source[from], summed over k.
static tt_value *multiply(tt_builder *b, tt_value *factors, char row, tt_value *source, const char *from, int step,
                          tt_value *init, const char *to) {
  tt_attr *maps[] = {subscripts(b->ctx, to, (char[]){row, 'k', 0}, 0), subscripts(b->ctx, to, from, step),
                     subscripts(b->ctx, to, to, 0)};
  tt_op *generic = tt_linalg_generic(b, TT_VALUES(factors, source), TT_VALUES(init), maps, UINT32_C(1) << strlen(to));
  tt_builder body = tt_builder_at_end(tt_linalg_generic_body(generic));
  tt_value **args = body.block->args;
  tt_linalg_yield(&body, TT_VALUES(tt_arith_addf(&body, args[2], tt_arith_mulf(&body, args[0], args[1]))));
  return tt_result(generic);
}

static tt_value *zeros(tt_builder *b, tt_mixed_list sizes, tt_type *element) {
  tt_value *zero = tt_constant_float(b, element, 0);
  return tt_result(tt_linalg_fill(b, zero, tt_empty_tensor(b, sizes, element)));
}

// Below, a and b count products, y and x tiles, and i and j the outputs of a tile.

void tt_expand_winograd_filter(tt_builder *b, tt_op *op, tt_value **results) {
  tt_value *x = op->operands[0];
  tt_type *element = x->type->element;
  tt_mixed_list sizes = tt_dims(b, op->operands[1]);
  for (int side = HEIGHT; side <= WIDTH; side++) {
    const scheme *s = scheme_of(op, side);
    sizes.at[1] = tt_static(side ? products(s) : scheme_of(op, WIDTH)->r);
    tt_value *factors = matrix(b, element, products(s), s->r, s->filter, 1);
    x = multiply(b, factors, "ab"[side], x, side ? "akcf" : "fkbc", 0, zeros(b, sizes, element), "abcf");
  }
  results[0] = x;
}

void tt_expand_winograd_input(tt_builder *b, tt_op *op, tt_value **results) {
  tt_value *x = op->operands[0];
  tt_type *element = x->type->element;
  tt_mixed_list last = tt_dims(b, op->operands[1]);
  tt_mixed_list first = TT_MIXED(last.at[0], last.at[2], last.at[4], tt_dim(b, x, 2), last.at[5]);
  for (int side = HEIGHT; side <= WIDTH; side++) {
    const scheme *s = scheme_of(op, side);
    tt_value *factors = matrix(b, element, products(s), products(s), s->input, s->input_scale);
    tt_value *init = zeros(b, side ? last : first, element);
    x = multiply(b, factors, "ab"[side], x, side ? "aynXc" : "nYwc", s->m, init, side ? "abyxnc" : "aynwc");
  }
  results[0] = x;
}

void tt_expand_winograd_output(tt_builder *b, tt_op *op, tt_value **results) {
  tt_value *x = op->operands[0];
  tt_type *element = x->type->element;
  const scheme *high = scheme_of(op, HEIGHT), *wide = scheme_of(op, WIDTH);
  tt_mixed_list sizes = tt_dims(b, x);
  sizes.at[0] = tt_static(high->m);
  tt_value *factors = matrix(b, element, high->m, products(high), high->output, 1);
  x = multiply(b, factors, 'i', x, "kbyxnf", 0, zeros(b, sizes, element), "ibyxnf");

  tt_reassociation tiles = {4, {0, 1, 3, 5, 6}};
  sizes = TT_MIXED(sizes.at[4], sizes.at[2], tt_static(high->m), sizes.at[3], tt_static(wide->m), sizes.at[5]);
  tt_type *split = tt_with_shape(x->type, sizes.count, tt_static_part(b->module, &sizes).at);
  tt_value *init =
      tt_expand_shape(b, tt_cast_shaped(b, op->operands[1], tt_collapsed_type(split, &tiles)), &tiles, sizes);
  factors = matrix(b, element, wide->m, products(wide), wide->output, 1);
  results[0] = tt_collapse_shape(b, multiply(b, factors, 'j', x, "ikyxnf", 0, init, "nyixjf"), &tiles);
}
