// Chooses the tiles that lie in buffers: those that an op needs whole, those too costly to compute more than once, and
// loads that a write would overtake if they were made where their elements are needed.

#include "Kernel.h"

enum { LONG_RUN = 8, SLOW_OP = 12, GATHER = 16, MOST_REPEATED = 8, MOST_COST = 1000 };
/// Recomputing an element recurses through its operands.
enum { MOST_DEPTH = 200 };

bool tt_same_extents(tt_type *a, tt_type *b) {
  for (int i = 0, j = 0;; i++, j++) {
    while (i < a->rank && a->shape[i] == 1)
      i++;
    while (j < b->rank && b->shape[j] == 1)
      j++;
    if (i == a->rank || j == b->rank || a->shape[i] != b->shape[j])
      return i == a->rank && j == b->rank;
  }
}

static bool moves_innermost(const tt_op *trans) {
  int inner = tt_innermost_dim(tt_result(trans)->type);
  return inner >= 0 && tt_triton_trans_order(trans).at[inner] != tt_innermost_dim(trans->operands[0]->type);
}

bool tt_is_elemental(const kernel *k, const tt_op *op) {
  if (!op->num_results || !tt_is_tensor(tt_result(op)->type))
    return false;
  switch (op->kind) {
  case TT_ARITH_CONSTANT: return tt_dense_is_splat(tt_arith_constant_value(op));
  case TT_TRITON_LOAD: return !tt_triton_load_is_volatile(op);
  case TT_TRITON_TRANS: return !moves_innermost(op) || !tile_of(k, op->operands[0])->is_data;
  case TT_UB_POISON:
  case TT_TRITON_SPLAT:
  case TT_TRITON_MAKE_RANGE:
  case TT_TRITON_BROADCAST:
  case TT_TRITON_EXPAND_DIMS:
  case TT_TRITON_RESHAPE:
  case TT_TRITON_SPLIT:
  case TT_TRITON_GATHER: return true;
  default: return tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && tt_is_pure(op);
  }
}

/// Whether a vector of the value follows from its first lane.
static bool is_regular(const kernel *k, const tt_value *value) {
  int inner = tt_innermost_dim(value->type);
  int64_t run = inner < 0 ? 1 : TT_MIN(value->type->shape[inner], LONG_RUN);
  return inner < 0 || tt_axis_of(k->accesses.axes, value, inner).constancy >= run ||
         tt_proven_contiguity(k->accesses.axes, value, inner) >= run;
}

static bool is_gather(const kernel *k, const tt_op *load) {
  tt_type *type = load->operands[0]->type;
  int inner = tt_innermost_dim(type);
  return !is_regular(k, load->operands[0]) &&
         tt_run_of(&k->accesses, load, inner) < TT_MIN(type->shape[inner], LONG_RUN);
}

static int own_cost(const kernel *k, const tt_op *op) {
  tt_scalar_op eval = op->info->eval;
  bool divides = (eval >= TT_EVAL_DIVSI && eval <= TT_EVAL_REMUI) || eval == TT_EVAL_DIVF || eval == TT_EVAL_REMF;
  if (divides || (eval >= TT_EVAL_RSQRT && eval <= TT_EVAL_ERFC) || eval == TT_EVAL_SQRT ||
      op->kind == TT_TRITON_EXTERN_ELEMENTWISE)
    return SLOW_OP;
  if (op->kind == TT_TRITON_GATHER || (op->kind == TT_TRITON_LOAD && is_gather(k, op)))
    return GATHER;
  return op->kind == TT_TRITON_LOAD || tt_has_trait(op, TT_TRAIT_ELEMENTWISE);
}

static void store(kernel *k, const tt_value *value) {
  if (tt_is_tensor(value->type))
    *tile_of(k, value) = (tile){.stored = true, .is_data = true, .cost = 1};
}

static bool needs_whole(const tt_op *op, int operand) {
  switch (op->kind) {
  case TT_TRITON_DOT: return operand < 2;
  case TT_TRITON_GATHER: return operand == 0;
  case TT_TRITON_RESHAPE: return !tt_same_extents(op->operands[0]->type, tt_result(op)->type);
  default: return false;
  }
}

static void look_at_operands(kernel *k, const tt_op *op, TT_TABLE(int) depths) {
  bool is_elemental = tt_is_elemental(k, op);
  tile own = {.is_data = op->kind == TT_TRITON_LOAD, .cost = own_cost(k, op)};
  int depth = 0;
  for (int i = 0; i < op->num_operands; i++) {
    if (needs_whole(op, i) || (op->kind == TT_TRITON_TRANS && !is_elemental))
      store(k, op->operands[i]);
    const tile *operand = tile_of(k, op->operands[i]);
    own.is_data |= operand->is_data && op->kind != TT_TRITON_BROADCAST;
    own.cost = TT_MIN(own.cost + operand->cost, MOST_COST);
    depth = TT_MAX(depth, operand->stored ? 0 : TT_AT(depths, op->operands[i]->id) + 1);
  }
  for (int i = 0; i < op->num_results; i++) {
    tt_value *result = op->results[i];
    if (!tt_is_tensor(result->type))
      continue;
    if (is_regular(k, result) && (!tt_is_float_like(result->type) || op->kind == TT_TRITON_BROADCAST))
      own.cost = 0;
    *tile_of(k, result) = own;
    TT_AT(depths, result->id) = depth;
    if (!is_elemental || depth > MOST_DEPTH)
      store(k, result);
  }
  for (int r = 0; r < op->num_regions; r++)
    for (int i = 0; op->regions[r].first && i < op->regions[r].first->num_args; i++)
      store(k, op->regions[r].first->args[i]);
}

/// Follows pointers back to a parameter, or to where that is no longer plain.
static const tt_value *origin(const tt_value *pointers) {
  while (pointers->op && pointers->op->num_operands && tt_is_pure(pointers->op) && !pointers->op->num_regions &&
         tt_is_pointer_like(pointers->op->operands[0]->type) && pointers->op->kind != TT_TRITON_JOIN &&
         pointers->op->kind != TT_TRITON_CAT)
    pointers = pointers->op->operands[0];
  return pointers;
}

/// NULL if unknown.
static const tt_value *parameter_behind(const kernel *k, const tt_value *pointers) {
  const tt_value *value = origin(pointers);
  tt_op *owner = value->op ? NULL : value->block->region->op;
  if (owner && owner->kind == TT_SCF_FOR && origin(tt_scf_for_yield(owner)->operands[value->index - 1]) == value)
    return parameter_behind(k, tt_scf_for_inits(owner).at[value->index - 1]);
  return owner == k->function ? value : NULL;
}

static bool writes(const tt_op *op) { return tt_effects(op) & TT_EFFECT_WRITES; }

/// A load may share the loops of a store through another parameter, since a program's accesses are ordered among its
/// threads only within one parameter.
static bool is_overtaken(const kernel *k, const tt_op *load, TT_TABLE(int) writes_before) {
  const tt_op *last = tile_of(k, tt_result(load))->last;
  if (TT_AT(writes_before, last->id) != TT_AT(writes_before, load->id))
    return true;
  if (last->kind != TT_TRITON_STORE)
    return writes(last);
  const tt_value *from = parameter_behind(k, load->operands[0]), *to = parameter_behind(k, last->operands[0]);
  return !from || !to || from == to;
}

static void note_use(kernel *k, const tt_value *value, const tile *user) {
  tile *t = tile_of(k, value);
  if (!tt_is_tensor(value->type) || !user->sink)
    return;
  tt_op *last = user->last;
  t->repeated |= user->repeated || (t->sink && t->sink != user->sink);
  for (; last->block != tt_value_block(value); last = tt_parent_op(last))
    t->repeated |= tt_has_trait(tt_parent_op(last), TT_TRAIT_LOOP);
  t->sink = user->sink;
  t->last = t->last && tt_is_before(last, t->last) ? t->last : last;
}

static void look_at_uses(kernel *k, tt_op *op, TT_TABLE(int) writes_before) {
  if (!tt_is_elemental(k, op)) {
    for (int i = 0; i < op->num_operands; i++)
      note_use(k, op->operands[i], &(tile){.sink = op, .last = op});
    return;
  }
  for (int r = 0; r < op->num_results; r++) {
    tile *t = tile_of(k, op->results[r]);
    t->stored |= t->sink && ((t->repeated && t->cost > MOST_REPEATED) ||
                             (op->kind == TT_TRITON_LOAD && is_overtaken(k, op, writes_before)));
    tile user = t->stored ? (tile){.sink = op, .last = op} : *t;
    user.repeated |= op->kind == TT_TRITON_BROADCAST;
    for (int i = 0; i < op->num_operands; i++)
      note_use(k, op->operands[i], &user);
  }
}

void tt_plan_kernel(kernel *k) {
  tt_module *module = k->function->module;
  TT_TABLE(int) depths = tt_new_table(k->arena, module->num_values);
  TT_TABLE(int) writes_before = tt_new_table(k->arena, module->num_ops);
  tt_op **ops = tt_collect_ops(k->function, k->arena), **op;
  for (op = ops; *op; op++) {
    look_at_operands(k, *op, depths);
    if ((*op)->prev)
      TT_AT(writes_before, (*op)->id) = TT_AT(writes_before, (*op)->prev->id) + writes((*op)->prev);
  }
  while (op-- > ops)
    look_at_uses(k, *op, writes_before);
}
