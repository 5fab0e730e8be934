// Turns the row of a named op, in the notation that Ops.td explains, into maps and a body.

#include "Named.h"

#include "tt/IR/Dialect/All.h"

#include <string.h>

enum { MAX_OPERANDS = 5 };

int tt_named_num_operands(tt_op_info *info, tt_attr *const *props) {
  if (info->kind == TT_LINALG_ELEMENTWISE)
    return 2 + (props[0]->bits >= TT_ELEMENTWISE_ADD) + (props[0]->bits == TT_ELEMENTWISE_SELECT);
  if (!info->definition)
    return tt_has_implied_body(info->kind) ? 2 : -1;
  int spaces = 0;
  for (const char *c = info->definition; *c != '='; c++)
    spaces += *c == ' ';
  return spaces - 1;
}

// Maps

/// All that the maps of an op depend on.
typedef struct maps_key {
  tt_op_info *info;
  tt_attr *first, *second; // strides and dilations, or the op's list of dimensions
  int64_t rank, num_inputs, num_operands;
} maps_key;

static int64_t window_factor(tt_attr *factors, int window) {
  return factors ? tt_sign_extend(tt_dense_at(factors, window), tt_element_bits(factors->type)) : 1;
}

static tt_expr *loop_named(tt_context *ctx, const char *row, char letter) {
  return tt_expr_dim(ctx, (int)(strchr(row, letter) - row));
}

static tt_attr *subscripts(tt_context *ctx, const maps_key *key, const char *at) {
  const char *row = key->info->definition;
  int num_loops = *row == ':' ? (int)key->rank : (int)strcspn(row, ":"), count = 0, window = 0;
  if (*at == '*')
    return tt_identity_map(ctx, num_loops);
  tt_expr *results[TT_MAX_DIMS];
  for (; *at != ' ' && *at != '.'; at++) {
    if (*at != '(') {
      results[count++] = loop_named(ctx, row, *at);
      continue;
    }
    tt_expr *start = tt_expr_scale(loop_named(ctx, row, at[1]), window_factor(key->first, window));
    results[count++] =
        tt_expr_add(start, tt_expr_scale(loop_named(ctx, row, at[2]), window_factor(key->second, window)));
    window++;
    at += 3;
  }
  return tt_affine_map(ctx, num_loops, 0, count, results);
}

static tt_attr *map_without(tt_context *ctx, int rank, tt_ints dimensions) {
  uint32_t left_out = 0;
  for (int i = 0; i < dimensions.count; i++)
    left_out |= UINT32_C(1) << dimensions.at[i];
  int64_t kept[TT_MAX_DIMS];
  int count = 0;
  for (int d = 0; d < rank; d++)
    if (!(left_out >> d & 1))
      kept[count++] = d;
  return tt_projection_map(ctx, rank, (tt_ints){kept, count});
}

static tt_attr *map_of_operand(tt_context *ctx, const maps_key *key, int operand) {
  const char *at = key->info->definition;
  if (at) {
    for (int i = 0; i <= operand; i++)
      at = strchr(at, ' ') + 1;
    return subscripts(ctx, key, at);
  }
  int kind = key->info->kind, rank = (int)key->rank;
  bool is_input = operand < key->num_inputs;
  if (kind == (is_input ? TT_LINALG_BROADCAST : TT_LINALG_REDUCE))
    return map_without(ctx, rank, tt_attr_ints(key->first));
  if (kind == TT_LINALG_TRANSPOSE && is_input)
    return tt_invert_map(ctx, tt_projection_map(ctx, rank, tt_attr_ints(key->first)));
  return tt_identity_map(ctx, rank);
}

tt_attr *tt_implied_maps(const tt_op *op) {
  tt_context *ctx = tt_op_context(op);
  const tt_value *widest = op->operands[op->kind == TT_LINALG_REDUCE ? 0 : op->num_operands - 1];
  int num_props = op->info->num_props;
  maps_key key = {op->info,
                  num_props > 0 ? op->props[0] : NULL,
                  num_props > 1 ? op->props[1] : NULL,
                  widest->type->rank,
                  op->group_starts[1],
                  op->num_operands};
  const void **memo = tt_context_memo(ctx, &key, sizeof key);
  if (*memo)
    return *memo;
  tt_attr **maps = NULL;
  for (int i = 0; i < op->num_operands; i++)
    arrput(maps, map_of_operand(ctx, &key, i));
  *memo = tt_list_attr(ctx, TT_ATTR_ARRAY, op->num_operands, maps);
  arrfree(maps);
  return *memo;
}

// Bodies

/// The op for a function on each kind of element, or 0.
static const struct function {
  int on_floats, on_integers, on_bools, on_complex;
} functions[] = {
    [TT_ELEMENTWISE_EXP] = {.on_floats = TT_MATH_EXP, .on_complex = TT_COMPLEX_EXP},
    [TT_ELEMENTWISE_LOG] = {.on_floats = TT_MATH_LOG, .on_complex = TT_COMPLEX_LOG},
    [TT_ELEMENTWISE_ABS] = {.on_floats = TT_MATH_ABSF, .on_integers = TT_MATH_ABSI},
    [TT_ELEMENTWISE_CEIL] = {.on_floats = TT_MATH_CEIL},
    [TT_ELEMENTWISE_FLOOR] = {.on_floats = TT_MATH_FLOOR},
    [TT_ELEMENTWISE_NEGF] = {.on_floats = TT_ARITH_NEGF, .on_complex = TT_COMPLEX_NEG},
    [TT_ELEMENTWISE_RECIPROCAL] = {.on_floats = TT_ARITH_DIVF},
    [TT_ELEMENTWISE_ROUND] = {.on_floats = TT_MATH_ROUND},
    [TT_ELEMENTWISE_SQRT] = {.on_floats = TT_MATH_SQRT},
    [TT_ELEMENTWISE_RSQRT] = {.on_floats = TT_MATH_RSQRT},
    [TT_ELEMENTWISE_SQUARE] = {TT_ARITH_MULF, TT_ARITH_MULI, TT_ARITH_ANDI, TT_COMPLEX_MUL},
    [TT_ELEMENTWISE_TANH] = {.on_floats = TT_MATH_TANH},
    [TT_ELEMENTWISE_ERF] = {.on_floats = TT_MATH_ERF},
    [TT_ELEMENTWISE_ADD] = {TT_ARITH_ADDF, TT_ARITH_ADDI, TT_ARITH_ORI, TT_COMPLEX_ADD},
    [TT_ELEMENTWISE_SUB] = {TT_ARITH_SUBF, TT_ARITH_SUBI, 0, TT_COMPLEX_SUB},
    [TT_ELEMENTWISE_MUL] = {TT_ARITH_MULF, TT_ARITH_MULI, TT_ARITH_ANDI, TT_COMPLEX_MUL},
    [TT_ELEMENTWISE_DIV] = {TT_ARITH_DIVF, TT_ARITH_DIVSI, 0, TT_COMPLEX_DIV},
    [TT_ELEMENTWISE_DIV_UNSIGNED] = {.on_integers = TT_ARITH_DIVUI},
    [TT_ELEMENTWISE_MAX_SIGNED] = {TT_ARITH_MAXIMUMF, TT_ARITH_MAXSI, TT_ARITH_MAXSI, 0},
    [TT_ELEMENTWISE_MIN_SIGNED] = {TT_ARITH_MINIMUMF, TT_ARITH_MINSI, TT_ARITH_MINSI, 0},
    [TT_ELEMENTWISE_MAX_UNSIGNED] = {TT_ARITH_MAXIMUMF, TT_ARITH_MAXUI, TT_ARITH_MAXUI, 0},
    [TT_ELEMENTWISE_MIN_UNSIGNED] = {TT_ARITH_MINIMUMF, TT_ARITH_MINUI, TT_ARITH_MINUI, 0},
    [TT_ELEMENTWISE_POWF] = {.on_floats = TT_MATH_POWF},
    [TT_ELEMENTWISE_SELECT] = {TT_ARITH_SELECT, TT_ARITH_SELECT, TT_ARITH_SELECT, TT_ARITH_SELECT},
};

typedef struct machine {
  tt_builder b;
  tt_type *type; // of the init's elements
  tt_value *stack[MAX_OPERANDS];
  int depth;
} machine;

/// Replaces the top `count` values by the result of an op.
static void emit(machine *m, int kind, int count, tt_type *type) {
  m->depth -= count;
  tt_op_state state = {.info = tt_op_info_of(m->b.ctx, kind), .results = {&type, 1}};
  for (int i = 0; i < count; i++)
    state.groups[i] = (tt_values){&m->stack[m->depth + i], 1};
  m->stack[m->depth] = tt_result(tt_build(&m->b, &state));
  m->depth++;
}

static int cast_kind(tt_type *from, tt_type *to, bool is_unsigned) {
  if (tt_is_shaped(from) || tt_is_shaped(to) || !tt_is_number_like(from) || !tt_is_number_like(to))
    return 0;
  int gain = to->scalar.width - from->scalar.width;
  if (from->kind == TT_TYPE_INDEX || to->kind == TT_TYPE_INDEX)
    return tt_is_integer_like(from) && tt_is_integer_like(to) ? TT_ARITH_INDEX_CAST : 0;
  if (tt_is_float_like(from) && tt_is_float_like(to))
    return gain > 0 ? TT_ARITH_EXTF : gain < 0 ? TT_ARITH_TRUNCF : 0;
  if (tt_is_float_like(from))
    return is_unsigned ? TT_ARITH_FPTOUI : TT_ARITH_FPTOSI;
  if (tt_is_float_like(to))
    return is_unsigned ? TT_ARITH_UITOFP : TT_ARITH_SITOFP;
  return gain < 0 ? TT_ARITH_TRUNCI : !gain ? 0 : is_unsigned ? TT_ARITH_EXTUI : TT_ARITH_EXTSI;
}

static bool cast_top(machine *m, bool is_unsigned) {
  tt_type *from = m->stack[m->depth - 1]->type;
  if (from == m->type)
    return true;
  if (from->kind == TT_TYPE_FLOAT && m->type->kind == TT_TYPE_FLOAT && from->scalar.width == m->type->scalar.width)
    emit(m, TT_ARITH_EXTF, 1, from = tt_f32(m->b.ctx)); // such as f16 to bf16
  int kind = cast_kind(from, m->type, is_unsigned);
  if (kind)
    emit(m, kind, 1, m->type);
  return kind != 0;
}

static bool call(machine *m, tt_elementwise_kind fn) {
  const struct function *f = &functions[fn];
  int kind = tt_is_complex(m->type)        ? f->on_complex
             : tt_is_float_like(m->type)   ? f->on_floats
             : tt_is_bool_like(m->type)    ? f->on_bools
             : tt_is_integer_like(m->type) ? f->on_integers
                                           : 0;
  if (!kind)
    return false;
  if (fn == TT_ELEMENTWISE_SQUARE || fn == TT_ELEMENTWISE_RECIPROCAL) {
    m->stack[m->depth] = m->stack[m->depth - 1];
    if (fn == TT_ELEMENTWISE_RECIPROCAL)
      m->stack[m->depth - 1] = tt_constant_float(&m->b, m->type, 1);
    m->depth++;
  }
  int count = tt_op_info_of(m->b.ctx, kind)->num_operand_groups;
  for (int i = 1; i <= TT_MIN(count, 2); i++)
    if (m->stack[m->depth - i]->type != m->type)
      return false;
  emit(m, kind, count, m->type);
  return true;
}

static bool cast_top_to(machine *m, tt_type *type) {
  tt_type *init = m->type;
  m->type = type;
  bool ok = cast_top(m, false);
  m->type = init;
  return ok;
}

static void push(machine *m, tt_value *value) { m->stack[m->depth++] = value; }

/// Pushes a number between operands 0 and 1. A linear congruential generator takes in each index, after operand 2.
static bool push_random(machine *m) {
  tt_builder *b = &m->b;
  tt_type *i32 = tt_i32(b->ctx), *f64 = tt_float_type(b->ctx, TT_F64);
  for (int i = 0; i < 3; i++) {
    push(m, b->block->args[i]);
    if (!cast_top_to(m, i < 2 ? f64 : i32))
      return false;
  }
  m->depth = 0;
  tt_value *least = m->stack[0], *most = m->stack[1], *state = m->stack[2];
  for (int loop = 0; loop < 2; loop++) {
    state = tt_arith_addi(b, tt_arith_index_cast(b, i32, tt_linalg_index(b, loop)), state);
    state = tt_arith_muli(b, state, tt_constant_i32(b, 1103515245));
    state = tt_arith_addi(b, state, tt_constant_i32(b, 12345));
  }
  tt_value *number = tt_arith_sitofp(b, f64, state), *range = tt_arith_subf(b, most, least);
  number = tt_arith_addf(b, number, tt_constant_float(b, f64, INT32_MAX));
  number = tt_arith_mulf(b, number, tt_arith_mulf(b, range, tt_constant_float(b, f64, 2.3283064e-10)));
  push(m, tt_arith_addf(b, number, least));
  return cast_top(m, false);
}

static bool run_word(machine *m, const char *word, size_t length, bool is_unsigned) {
  if (!strncmp(word, "random", length + 1))
    return push_random(m);
  if (!strncmp(word, "one ", length + 1)) {
    if (m->type->kind == TT_TYPE_FLOAT)
      push(m, tt_constant_float(&m->b, m->type, 1));
    return m->type->kind == TT_TYPE_FLOAT;
  }
  char last = word[length - 1];
  if (last >= '0' && last <= '9') {
    m->stack[m->depth++] = m->b.block->args[last - '0'];
    return *word == 'r' || cast_top(m, is_unsigned || *word == 'u');
  }
  const char *const *names = tt_op_info_of(m->b.ctx, TT_LINALG_ELEMENTWISE)->props[0].enumeration->cases;
  int fn = 0;
  while (strncmp(names[fn], word, length) != 0 || names[fn][length])
    fn++;
  return call(m, (tt_elementwise_kind)fn);
}

bool tt_build_implied_body(tt_builder b, tt_op_info *info, tt_attr *const *props) {
  const tt_block *body = b.block;
  machine m = {.b = b, .type = body->args[body->num_args - 1]->type};
  if (info->definition) {
    int last = info->num_props - 1; // the cast, if the op has one
    bool is_unsigned =
        last >= 0 && info->props[last].enumeration && tt_attr_int_or(props[last], 0) == TT_LINALG_CAST_UNSIGNED;
    for (const char *at = strchr(info->definition, '='); (at = strchr(at, ' '));) {
      at++;
      if (!run_word(&m, at, strcspn(at, " "), is_unsigned))
        return false;
    }
  } else {
    for (; m.depth < body->num_args - 1; m.depth++)
      m.stack[m.depth] = body->args[m.depth];
    if (info->kind == TT_LINALG_ELEMENTWISE && !call(&m, (tt_elementwise_kind)props[0]->bits))
      return false;
  }
  tt_linalg_yield(&m.b, (tt_values){m.stack, 1});
  return m.stack[0]->type == m.type;
}

bool tt_build_casting_body(tt_builder b, tt_elementwise_kind fn, bool is_unsigned) {
  machine m = {.b = b, .type = b.block->args[b.block->num_args - 1]->type};
  for (int i = 0; i < b.block->num_args - 1; i++) {
    push(&m, b.block->args[i]);
    if (!cast_top(&m, is_unsigned))
      return false;
  }
  if (!call(&m, fn))
    return false;
  tt_linalg_yield(&m.b, (tt_values){m.stack, 1});
  return true;
}
