// Arithmetic on tiles that broadcasts its operands, indices from affine expressions, and masked loads and stores.

#include "Kernel.h"

enum { BUFFER_ALIGNMENT = 16 };

tt_type *tt_kernel_type(tt_type *element) { return element->kind == TT_TYPE_INDEX ? tt_i64(element->ctx) : element; }

static tt_value *add_parameter(kernel *k, const tt_value *value) {
  tt_type *type = tt_kernel_type(tt_element_type(value->type));
  return tt_add_block_arg(tt_triton_func_body(k->function),
                          tt_is_tensor(value->type) ? tt_pointer_type(type, TT_GLOBAL_SPACE) : type);
}

static tt_value *parameter_for(kernel *k, tt_value *value) {
  if (!tt_map_get(&k->parameters, value)) {
    tt_map_put(&k->parameters, value, add_parameter(k, value));
    arrput(k->inputs, value);
  }
  return tt_map_get(&k->parameters, value);
}

tt_values tt_finish_parameters(kernel *k, tt_values inits) {
  tt_block *entry = tt_triton_func_body(k->function);
  for (int i = 0; i < inits.count; i++)
    tt_replace_all_uses(tt_map_get(&k->parameters, inits.at[i]), add_parameter(k, inits.at[i]));
  for (int i = (int)arrlen(k->inputs) - 1; i >= 0; i--)
    if (!entry->args[i]->uses) {
      tt_erase_block_arg(entry, i);
      arrdel(k->inputs, i);
    }
  tt_update_function_signature(k->function, TT_NO_TYPES);
  for (int i = 0; i < entry->num_args; i++)
    if (tt_is_pointer_like(entry->args[i]->type))
      tt_set_function_arg_attr(k->function, i, "tt.divisibility", tt_i32_attr(k->b.ctx, BUFFER_ALIGNMENT));
  return tt_values_of(k->inputs);
}

tt_value *tt_kernel_scalar(kernel *k, tt_value *value) {
  uint64_t bits;
  if (tt_is_defined_within(value, k->function))
    return value;
  return tt_match_bits(value, &bits) ? tt_constant_bits(&k->b, tt_kernel_type(value->type), bits)
                                     : parameter_for(k, value);
}

tt_value *tt_kernel_mixed(kernel *k, tt_mixed m, tt_type *type) {
  return m.value ? tt_cast_int(&k->b, tt_kernel_scalar(k, m.value), type) : tt_constant_int(&k->b, type, m.number);
}

/// Leaves room for the masked lanes beyond the limit.
tt_type *tt_counter_type(const kernel *k, int64_t limit) {
  return limit != TT_DYNAMIC && limit <= 1 << 30 ? tt_i32(k->b.ctx) : tt_i64(k->b.ctx);
}

tt_value *tt_spread(kernel *k, tt_value *value, tt_type *like) {
  tt_type *type = tt_with_element(like, tt_element_type(value->type));
  if (value->type == type)
    return value;
  return tt_is_tensor(value->type) ? tt_triton_broadcast(&k->b, type, value) : tt_triton_splat(&k->b, type, value);
}

void tt_spread_all(kernel *k, int count, tt_value **values) {
  int64_t shape[2] = {0, 0};
  for (int i = 0; i < count; i++)
    for (int d = 0; values[i] && d < values[i]->type->rank; d++)
      shape[d] = TT_MAX(shape[d], values[i]->type->shape[d]);
  for (int i = 0; shape[0] && i < count; i++)
    if (values[i])
      values[i] = tt_spread(k, values[i], tt_tensor_type(2, shape, tt_i1(k->b.ctx), NULL));
}

tt_value *tt_tile_binary(kernel *k, tt_value *(*build)(tt_builder *, tt_value *, tt_value *), tt_value *x,
                         tt_value *y) {
  tt_value *values[] = {x, y};
  tt_spread_all(k, 2, values);
  return build(&k->b, values[0], values[1]);
}

tt_value *tt_tile_compare(kernel *k, tt_int_predicate predicate, tt_value *x, tt_value *y) {
  tt_value *values[] = {x, y};
  tt_spread_all(k, 2, values);
  return tt_arith_cmpi(&k->b, predicate, values[0], values[1]);
}

tt_value *tt_tile_select(kernel *k, tt_value *mask, tt_value *x, tt_value *y) {
  if (!mask)
    return x;
  tt_value *values[] = {mask, x, y};
  tt_spread_all(k, 3, values);
  return tt_arith_select(&k->b, values[0], values[1], values[2]);
}

tt_value *tt_both(kernel *k, tt_value *x, tt_value *y) {
  return x && y ? tt_tile_binary(k, tt_arith_andi, x, y) : x ? x : y;
}

tt_value *tt_mask_of(kernel *k, uint32_t loops) {
  tt_value *mask = k->frame.guard;
  for (const axis *a = k->frame.axes; a < k->frame.axes + k->frame.count; a++)
    if (a->loops & loops)
      mask = tt_both(k, mask, a->mask);
  return mask;
}

void tt_place_axis(kernel *k, axis *a, tt_value *start, int dim) {
  tt_builder *b = &k->b;
  a->index = start;
  a->mask = NULL;
  if (a->tile == 1)
    return;
  tt_value *range = tt_triton_make_range(b, tt_tensor_type(1, &a->tile, tt_i32(b->ctx), NULL), 0, a->tile);
  range = tt_cast_int(b, range, start->type);
  range = tt_arith_addi(b, tt_triton_splat(b, range->type, start), range);
  int64_t shape[] = {dim ? 1 : a->tile, dim ? a->tile : 1};
  a->index = tt_triton_expand_dims(b, tt_tensor_type(2, shape, start->type, NULL), range, !dim);
  if (a->size.value || a->size.number % a->tile)
    a->mask = tt_tile_compare(k, TT_CMPI_SLT, a->index, tt_kernel_mixed(k, a->size, start->type));
}

// Indices

static tt_value *add_term(kernel *k, tt_value *sum, tt_value *term) {
  return sum ? tt_tile_binary(k, tt_arith_addi, sum, term) : term;
}

/// Adds the axis's loops, each times its factor. Neighbours whose factors continue each other need no division.
static tt_value *add_axis(kernel *k, tt_value *sum, const axis *a, const int64_t *factors, tt_type *type) {
  tt_type *counter = tt_element_type(a->index->type);
  tt_mixed inner = tt_static(1);
  for (uint32_t rest = a->loops; rest;) {
    int64_t factor = factors[last_loop(rest)];
    tt_mixed run = tt_static(1);
    do {
      run = tt_mixed_mul(&k->host, run, k->sizes.at[last_loop(rest)]);
      rest &= ~last_loop_bit(rest);
    } while (rest &&
             (factor ? !run.value && factors[last_loop(rest)] == factor * run.number : !factors[last_loop(rest)]));
    if (factor) {
      tt_value *index = a->index;
      if (inner.number != 1)
        index = tt_tile_binary(k, tt_arith_divui, index, tt_kernel_mixed(k, inner, counter));
      if (rest)
        index = tt_tile_binary(k, tt_arith_remui, index, tt_kernel_mixed(k, run, counter));
      index = tt_cast_int(&k->b, index, type);
      sum = add_term(k, sum, tt_tile_binary(k, tt_arith_muli, index, tt_constant_int(&k->b, type, factor)));
    }
    inner = rest ? tt_mixed_mul(&k->host, inner, run) : inner;
  }
  return sum;
}

static tt_value *evaluate_term(kernel *k, tt_expr *e, tt_type *type) {
  if (e->kind == TT_EXPR_CONSTANT)
    return tt_constant_int(&k->b, type, e->value);
  if (e->kind == TT_EXPR_SYMBOL)
    return tt_kernel_mixed(k, tt_dynamic(k->symbols[e->value]), type);
  tt_value *x = tt_evaluate_index(k, e->lhs, type), *y = tt_evaluate_index(k, e->rhs, type);
  if (e->kind != TT_EXPR_MOD)
    return tt_tile_binary(k,
                          e->kind == TT_EXPR_MUL       ? tt_arith_muli
                          : e->kind == TT_EXPR_CEILDIV ? tt_arith_ceildivsi
                                                       : tt_arith_floordivsi,
                          x, y);
  tt_value *quotient = tt_tile_binary(k, tt_arith_floordivsi, x, y);
  return tt_tile_binary(k, tt_arith_subi, x, tt_tile_binary(k, tt_arith_muli, quotient, y));
}

tt_value *tt_evaluate_index(kernel *k, tt_expr *e, tt_type *type) {
  int64_t factors[TT_MAX_DIMS] = {0};
  tt_value *sum = NULL;
  for (; e; e = e->kind == TT_EXPR_ADD ? e->lhs : NULL) {
    tt_expr *term = e->kind == TT_EXPR_ADD ? e->rhs : e;
    if (term->kind == TT_EXPR_DIM)
      factors[term->value]++;
    else if (term->kind == TT_EXPR_MUL && term->lhs->kind == TT_EXPR_DIM && term->rhs->kind == TT_EXPR_CONSTANT)
      factors[term->lhs->value] += term->rhs->value;
    else
      sum = add_term(k, sum, evaluate_term(k, term, type));
  }
  for (const axis *a = k->frame.axes; a < k->frame.axes + k->frame.count; a++)
    sum = add_axis(k, sum, a, factors, type);
  return sum ? sum : tt_constant_int(&k->b, type, 0);
}

// Memory

static tt_value *pointers_to(kernel *k, tt_value *tensor, const position *p) {
  tt_expr *offset = tt_expr_constant(k->b.ctx, 0);
  tt_mixed stride = tt_static(1);
  for (int d = p->rank - 1; d >= 0; d--) {
    offset = tt_expr_add(offset, tt_expr_mul(p->at[d], tt_kernel_expr(k, stride)));
    stride = d ? tt_mixed_mul(&k->host, stride, tt_dim(&k->host, tensor, d)) : stride;
  }
  tt_value *offsets = tt_evaluate_index(k, offset, tt_counter_type(k, tensor->type->num_elements));
  return tt_tile_binary(k, tt_triton_addptr, parameter_for(k, tensor), offsets);
}

/// An index that the kernel has computed may be wrong in any masked lane.
static bool is_gathered(const kernel *k, const position *p) {
  for (int d = 0; d < p->rank; d++)
    for (int i = 0; p->at[d]->symbols && i < arrlen(k->symbols); i++)
      if (p->at[d]->symbols >> TT_MIN(i, 63) & 1 && tt_is_tensor(k->symbols[i]->type))
        return true;
  return false;
}

tt_value *tt_load_tile(kernel *k, tt_value *tensor, const position *p) {
  tt_value *values[2] = {pointers_to(k, tensor, p)};
  values[1] = tt_mask_of(k, is_gathered(k, p) ? UINT32_MAX : tt_loops_in(p));
  tt_spread_all(k, 2, values);
  return tt_triton_load(&k->b, values[0], values[1], NULL);
}

void tt_store_tile(kernel *k, tt_value *tensor, tt_value *tile) {
  tt_value *values[3] = {pointers_to(k, tensor, &k->origin), tile};
  values[2] = tt_mask_of(k, k->parallel);
  tt_spread_all(k, 3, values);
  tt_triton_store(&k->b, values[0], values[1], values[2]);
}
