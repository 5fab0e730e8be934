// Chooses the members of a kernel. Starting at the root, an op joins once all its users have joined and read it at
// the same position, so no op is computed in two kernels.

#include "Kernel.h"

#include <string.h>

enum { MAX_MEMBERS = 256, LONGEST_ROW = 16384, SMALLEST_DOT = 8 };

typedef struct reads {
  int missing; // uses that have not been seen; negative if they disagree
  position at;
} reads;

tt_expr *tt_kernel_expr(kernel *k, tt_mixed m) {
  m = tt_mixed_folded(m);
  if (!m.value)
    return tt_expr_constant(k->host.ctx, m.number);
  int number = 0;
  while (number < arrlen(k->symbols) && k->symbols[number] != m.value)
    number++;
  if (number == arrlen(k->symbols))
    arrput(k->symbols, m.value);
  return tt_expr_symbol(k->host.ctx, number);
}

uint32_t tt_loops_in(const position *p) {
  uint32_t loops = 0;
  for (int d = 0; d < p->rank; d++)
    loops |= (uint32_t)p->at[d]->dims;
  return loops;
}

position tt_loops_at(const tt_structured *s, const position *p, tt_expr *combined) {
  position loops = {s->num_loops, {0}};
  uint32_t combined_loops = tt_combined_loops(s);
  for (int loop = 0; loop < s->num_loops; loop++) {
    int d = tt_map_result_of(s->maps[s->inputs.count], loop);
    loops.at[loop] = d >= 0                       ? p->at[d]
                     : combined_loops >> loop & 1 ? combined
                                                  : tt_expr_constant(tt_op_context(s->op), 0);
  }
  return loops;
}

position tt_operand_at(const tt_structured *s, int operand, const position *loops) {
  position p = {s->maps[operand]->count, {0}};
  for (int d = 0; d < p.rank; d++)
    p.at[d] = tt_expr_replace(s->maps[operand]->exprs[d], loops->at, NULL);
  return p;
}

/// The index in dimension `dim`, where `index` runs over those from `first` to before `end`.
static tt_expr *digit_of(tt_expr *index, tt_type *type, int first, int dim, int end) {
  bool is_leading = true;
  for (int d = first; d < end; d++) {
    is_leading &= d >= dim || type->shape[d] == 1;
    index = d > dim && type->shape[d] != 1 ? tt_expr_floordiv(index, type->shape[d]) : index;
  }
  return is_leading ? index : tt_expr_mod(index, type->shape[dim]);
}

position tt_source_at(kernel *k, const tt_op *op, const position *p) {
  tt_type *type = op->operands[0]->type;
  position source = {type->rank, {0}};
  for (int d = 0; d < source.rank; d++)
    source.at[d] = op->kind == TT_TENSOR_CAST ? p->at[d] : tt_expr_constant(type->ctx, 0);
  if (op->kind == TT_TENSOR_EXTRACT_SLICE) {
    tt_slice slice = tt_slice_of(op);
    for (int d = 0, kept = 0; d < source.rank; d++) {
      if (!(slice.dropped >> d & 1))
        source.at[d] = tt_expr_mul(p->at[kept++], tt_kernel_expr(k, slice.strides.at[d]));
      source.at[d] = tt_expr_add(source.at[d], tt_kernel_expr(k, slice.offsets.at[d]));
    }
  } else if (op->kind != TT_TENSOR_CAST) {
    tt_reassociation groups = tt_reassociation_of(op);
    for (int g = 0; g < groups.count; g++)
      for (int d = groups.starts[g]; d < groups.starts[g + 1]; d++) {
        if (op->kind == TT_TENSOR_EXPAND_SHAPE) {
          tt_expr *size = tt_kernel_expr(k, tt_tensor_expand_shape_output_shape(op).at[d]);
          source.at[g] = tt_expr_add(tt_expr_mul(source.at[g], size), p->at[d]);
        } else if (type->shape[d] != 1) {
          source.at[d] = digit_of(p->at[g], type, groups.starts[g], d, groups.starts[g + 1]);
        }
      }
  }
  return source;
}

static bool is_short(const kernel *k, uint32_t loops) {
  int64_t size = 1;
  for (int loop = 0; loop < k->sizes.count; loop++)
    size = loops >> loop & 1 ? tt_size_product(size, k->sizes.at[loop].number) : size;
  return size != TT_DYNAMIC && size < SMALLEST_DOT;
}

bool tt_plan_dot(const kernel *k, uint32_t sides[2]) {
  tt_structured s;
  if (!tt_as_structured(k->anchor, &s) || !tt_is_sum_of_products(&s))
    return false;
  position left = tt_operand_at(&s, 0, &k->anchor_loops), right = tt_operand_at(&s, 1, &k->anchor_loops);
  sides[0] = k->parallel & tt_loops_in(&left) & ~tt_loops_in(&right);
  sides[1] = k->parallel & tt_loops_in(&right) & ~tt_loops_in(&left);
  return !is_short(k, sides[0]) && !is_short(k, sides[1]) && !is_short(k, k->reductions);
}

static tt_expr *add_loop(kernel *k, tt_mixed size, uint32_t *kind) {
  int loop = k->sizes.count;
  tt_mixed_push(&k->sizes, size);
  *kind |= (uint32_t)(size.number != 1) << loop;
  return size.number == 1 ? tt_expr_constant(k->host.ctx, 0) : tt_expr_dim(k->host.ctx, loop);
}

static void read_at(kernel *k, tt_value *value, const position *p);

static void read_operands(kernel *k, const tt_structured *s, const position *loops, int first) {
  for (int i = first; i < s->op->num_operands; i++) {
    position p = tt_operand_at(s, i, loops);
    read_at(k, s->op->operands[i], &p);
  }
}

static void set_anchor(kernel *k, const tt_structured *s, const position *p) {
  k->anchor = s->op;
  k->anchor_at = *p;
  k->anchor_loops = tt_loops_at(s, p, NULL);
  tt_mixed_list ranges = tt_loop_ranges(&k->host, s);
  for (int loop = 0; loop < s->num_loops; loop++)
    if (!k->anchor_loops.at[loop])
      k->anchor_loops.at[loop] = add_loop(k, tt_mixed_folded(ranges.at[loop]), &k->reductions);
  // A dot would compute each element of its inputs once for every tile, and could not copy them ahead.
  read_operands(k, s, &k->anchor_loops, tt_plan_dot(k, (uint32_t[2]){0}) ? s->inputs.count : 0);
}

static bool reduces_rows(const kernel *k, const tt_structured *s, const position *p) {
  uint32_t combined = tt_combined_loops(s), last = last_loop_bit(k->parallel);
  int64_t ranges[TT_MAX_DIMS];
  tt_static_loop_ranges(s, ranges);
  int64_t length = combined ? ranges[last_loop(combined)] : 0;
  return last && tt_is_power_of_two(combined) && tt_loops_in(p) == (k->parallel & ~last) && length &&
         length == k->sizes.at[last_loop(last)].number && tt_has_combiners(s);
}

static bool admit(kernel *k, tt_op *op) {
  tt_map_put(&k->members, op, op);
  k->num_members++;
  return true;
}

static void join(kernel *k, tt_op *op, const position *p) {
  tt_structured s;
  if (!tt_as_structured(op, &s)) {
    admit(k, op);
    if (op->kind != TT_TENSOR_INSERT_SLICE) {
      position source = op->kind == TT_TM_TENSOR_SCAN ? *p : tt_source_at(k, op, p);
      read_at(k, op->operands[0], &source);
    }
  } else if (!tt_combined_loops(&s)) {
    position loops = tt_loops_at(&s, p, NULL);
    admit(k, op);
    read_operands(k, &s, &loops, 0);
  } else if (k->root->kind == TT_TM_TENSOR_SCAN) {
    return;
  } else if (!k->anchor && reduces_rows(k, &s, p)) {
    position loops = tt_loops_at(&s, p, k->origin.at[last_loop(k->parallel)]);
    int64_t length = k->sizes.at[last_loop(k->parallel)].number;
    k->reduces_rows = admit(k, op);
    k->walks_rows = length == TT_DYNAMIC || length > LONGEST_ROW;
    arrput(k->row_reductions, ((row_reduction){op, *p}));
    read_operands(k, &s, &loops, 0);
  } else if (!k->anchor && !k->reduces_rows && tt_loops_in(p) == k->parallel &&
             k->sizes.count + s.num_loops <= TT_MAX_DIMS) {
    admit(k, op);
    set_anchor(k, &s, p);
  }
}

static void note_crossing(kernel *k, const position *p) {
  int d = p->rank - 1;
  while (d >= 0 && !p->at[d]->dims)
    d--;
  uint32_t last = last_loop_bit(k->parallel);
  if (d >= 0 && !(p->at[d]->dims & last) && tt_loops_in(p) & last)
    k->crossing = last_loop((uint32_t)p->at[d]->dims & k->parallel);
}

static reads *reads_of(kernel *k, const tt_op *op, const position *p) {
  reads *r = tt_map_get(&k->reads, op);
  if (r)
    return r;
  tt_map_put(&k->reads, op, r = TT_NEW(k->arena, reads));
  r->at = *p;
  for (int i = 0; i < op->num_results; i++)
    TT_FOR_USES (use, op->results[i])
      r->missing++;
  return r;
}

static void read_at(kernel *k, tt_value *value, const position *p) {
  tt_op *op = value->op;
  note_crossing(k, p);
  // A destination may be among the buffers that the producer reads.
  if (!op || k->destination || !tt_is_tensor(value->type) || op->block != k->root->block ||
      k->num_members >= MAX_MEMBERS || op->kind == TT_TM_TENSOR_SCAN ||
      (!tt_is_kernel_view(op) && (tt_kernel_obstacle(op) || tt_effects(op))))
    return;
  reads *r = reads_of(k, op, p);
  r->missing = memcmp(r->at.at, p->at, sizeof p->at) ? -1 : r->missing - 1;
  if (!r->missing)
    join(k, op, p);
}

/// These must not depend on the root, which the kernel replaces.
static tt_mixed_list result_sizes(kernel *k) {
  if (k->root->kind != TT_TENSOR_EXTRACT_SLICE)
    return tt_dims(&k->host,
                   k->root->operands[k->root->kind == TT_TENSOR_INSERT_SLICE || k->root->kind == TT_TM_TENSOR_SCAN
                                         ? 1
                                         : k->root->num_operands - 1]);
  tt_slice slice = tt_slice_of(k->root);
  tt_mixed_list sizes = {0};
  for (int d = 0; d < slice.sizes.count; d++)
    if (!(slice.dropped >> d & 1))
      tt_mixed_push(&sizes, slice.sizes.at[d]);
  return sizes;
}

void tt_choose_members(kernel *k) {
  tt_mixed_list sizes = result_sizes(k);
  k->origin.rank = sizes.count;
  k->crossing = -1;
  for (int d = 0; d < sizes.count; d++)
    k->origin.at[d] = add_loop(k, tt_mixed_folded(sizes.at[d]), &k->parallel);
  join(k, k->root, &k->origin);
}
