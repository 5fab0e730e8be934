// A buffer that is filled, copied to a target and then dropped can be the target from the start. The window is the ops
// from the temporary's first use to the copy. What computes or touches the target there must move above the window,
// except that the op which first fills the temporary may read each element of the target that it then replaces.

#include "Buffers.h"

enum { MAX_WINDOW = 256 }; // ops, counting nested ones

/// Some elements of a buffer: along each of its dimensions, `count` from `first` on.
typedef struct place {
  tt_value *buffer;
  bool is_known;    // else they may be any
  uint32_t dropped; // the buffer's dimensions that the view lacks
  struct {
    int64_t first, count, step;
  } along[TT_MAX_DIMS];
} place;

typedef struct access {
  tt_value *view;
  bool writes;
} access;

typedef struct step {
  tt_op *op;
  int first_access, end_access;
  bool moves;
} step;

typedef struct window {
  tt_op *copy;
  tt_value *temporary, *target;
  bool distinct_arguments;
  step *steps;
  access *accesses;
  tt_map needed; // the ops whose results are needed above the window
} window;

// Places

static place whole(tt_value *buffer) {
  place p = {.buffer = buffer, .is_known = tt_is_memref(buffer->type)};
  for (int d = 0; d < buffer->type->rank; d++)
    p.along[d].count = buffer->type->shape[d], p.along[d].step = 1;
  return p;
}

static void narrow(place *p, const tt_slice *slice) {
  uint32_t dropped = p->dropped;
  for (int d = 0, i = 0; p->is_known && d < p->buffer->type->rank; d++) {
    if (dropped >> d & 1)
      continue;
    int64_t offset = tt_mixed_folded(slice->offsets.at[i]).number;
    p->along[d].first = tt_size_sum(p->along[d].first, tt_size_product(offset, p->along[d].step));
    p->along[d].step = tt_size_product(p->along[d].step, tt_mixed_folded(slice->strides.at[i]).number);
    p->along[d].count = tt_mixed_folded(slice->sizes.at[i]).number;
    p->dropped |= (slice->dropped >> i++ & 1) << d;
  }
}

/// As it would be with the target in place of the temporary.
static place place_of(const window *w, tt_value *view) {
  view = view == w->temporary ? w->target : view;
  if (!tt_makes_view(view->op))
    return whole(view);
  place p = place_of(w, view->op->operands[0]);
  if (view->op->kind == TT_MEMREF_SUBVIEW) {
    tt_slice slice = tt_slice_of(view->op);
    narrow(&p, &slice);
  } else if (view->op->kind != TT_MEMREF_CAST) {
    p.is_known = false;
  }
  return p;
}

static bool is_same_place(const window *w, tt_value *view, tt_value *of_temporary) {
  if (view == w->target && of_temporary == w->temporary)
    return true;
  place a = place_of(w, view), b = place_of(w, of_temporary);
  bool same = a.buffer == b.buffer && a.is_known && b.is_known && a.dropped == b.dropped;
  for (int d = 0; same && d < a.buffer->type->rank; d++) // an op's operands agree in their sizes
    same = a.along[d].first == b.along[d].first && a.along[d].step == b.along[d].step &&
           a.along[d].first != TT_DYNAMIC && a.along[d].step != TT_DYNAMIC;
  return same;
}

static bool ends_before(const place *a, const place *b, int d) {
  int64_t end = tt_size_sum(a->along[d].first, tt_size_product(tt_size_sum(a->along[d].count, -1), a->along[d].step));
  return end != TT_DYNAMIC && a->along[d].step > 0 && b->along[d].step > 0 && end < b->along[d].first;
}

static bool is_new(const tt_value *buffer) {
  return tt_defined_by(buffer, TT_MEMREF_ALLOC) || tt_defined_by(buffer, TT_MEMREF_ALLOCA) ||
         tt_defined_by(buffer, TT_GPU_ALLOC);
}

static const tt_op *function_of_parameter(const tt_value *buffer) {
  const tt_op *owner = buffer->block && !buffer->block->prev ? buffer->block->region->op : NULL;
  return owner && tt_has_trait(owner, TT_TRAIT_FUNCTION) ? owner : NULL;
}

static bool is_alone(const window *w, const tt_value *buffer) {
  const tt_op *function = function_of_parameter(buffer);
  return is_new(buffer) ||
         (function && (w->distinct_arguments || (buffer->index < tt_function_signature(function)->inputs.count &&
                                                 tt_function_arg_attr(function, buffer->index, "llvm.noalias"))));
}

static bool are_distinct(const window *w, const tt_value *a, const tt_value *b) {
  const tt_op *globals[] = {tt_defined_by(a, TT_MEMREF_GET_GLOBAL), tt_defined_by(b, TT_MEMREF_GET_GLOBAL)};
  if (globals[0] && globals[1])
    return globals[0]->props[0] != globals[1]->props[0];
  bool are_sources =
      (globals[0] || is_new(a) || function_of_parameter(a)) && (globals[1] || is_new(b) || function_of_parameter(b));
  return (are_sources && (is_alone(w, a) || is_alone(w, b))) || tt_is_constant_buffer(a) || tt_is_constant_buffer(b);
}

static bool is_temporary(const window *w, tt_value *view) { return tt_viewed_buffer(view) == w->temporary; }

/// Neither is a view of the temporary.
static bool may_overlap(const window *w, tt_value *x, tt_value *y) {
  place a = place_of(w, x), b = place_of(w, y);
  if (a.buffer != b.buffer)
    return !are_distinct(w, a.buffer, b.buffer);
  for (int d = 0; a.is_known && b.is_known && d < a.buffer->type->rank; d++)
    if (ends_before(&a, &b, d) || ends_before(&b, &a, d))
      return false;
  return true;
}

// The window

/// False if the op may touch memory that it does not name, or must keep its place among accesses.
static bool note_accesses(window *w, const tt_op *op) {
  if (tt_has_trait(op, TT_TRAIT_ORDERED))
    return false;
  if (!tt_has_trait(op, TT_EFFECT_READS | TT_EFFECT_WRITES))
    return tt_has_trait(op, TT_TRAIT_PURE | TT_TRAIT_ALLOCATES | TT_TRAIT_RECURSIVE_EFFECTS);
  ptrdiff_t before = arrlen(w->accesses);
  for (int i = 0; i < op->num_operands; i++)
    if (tt_is_any_memref(op->operands[i]->type))
      arrput(w->accesses, ((access){op->operands[i], tt_writes_operand(op, i)}));
  bool is_async = op->kind == TT_GPU_MEMCPY || op->kind == TT_GPU_MEMSET || op->kind == TT_TRITON_LAUNCH;
  return !is_async && (arrlen(w->accesses) > before || tt_has_trait(op, TT_TRAIT_ON_MEM_REFS));
}

static bool list_steps(window *w, tt_op *first) {
  int budget = MAX_WINDOW;
  for (tt_op *op = first; op != w->copy; op = op->next) {
    step s = {op, (int)arrlen(w->accesses), 0, false};
    for (const tt_op *inner = op; inner; inner = tt_next_nested_op(op, inner))
      if (!budget-- || inner->kind == TT_ASYNC_EXECUTE || !note_accesses(w, inner))
        return false;
    s.end_access = (int)arrlen(w->accesses);
    arrput(w->steps, s);
  }
  return true;
}

static bool touches_temporary(const window *w, const step *s) {
  for (int i = s->first_access; i < s->end_access; i++)
    if (is_temporary(w, w->accesses[i].view))
      return true;
  return false;
}

static bool touches_target(const window *w, const step *s) {
  for (int i = s->first_access; i < s->end_access; i++)
    if (!is_temporary(w, w->accesses[i].view) && may_overlap(w, w->accesses[i].view, w->target))
      return true;
  return false;
}

static bool conflict(const window *w, const step *a, const step *b) {
  for (const access *x = w->accesses + a->first_access; x < w->accesses + a->end_access; x++)
    for (const access *y = w->accesses + b->first_access; y < w->accesses + b->end_access; y++)
      if ((x->writes || y->writes) && !is_temporary(w, x->view) && may_overlap(w, x->view, y->view))
        return true;
  return false;
}

/// Whether `op` reads of the target only the element that it is about to write.
static bool works_in_place(const window *w, const step *s) {
  const tt_op *op = s->op;
  if (op->kind == TT_MEMREF_COPY)
    return is_temporary(w, op->operands[1]) && is_same_place(w, op->operands[0], op->operands[1]);
  tt_structured nest;
  if (!tt_as_structured(op, &nest) || nest.inits.count != 1 || !is_temporary(w, nest.inits.at[0]) ||
      !tt_is_permutation_map(nest.maps[nest.inputs.count]))
    return false;
  TT_FOR_OPS (inner, nest.body)
    if (tt_effects(inner))
      return false;
  for (int i = 0; i < nest.inputs.count; i++) {
    tt_value *input = nest.inputs.at[i];
    if (tt_is_memref(input->type) && (is_temporary(w, input) || may_overlap(w, input, w->target)) &&
        (nest.maps[i] != nest.maps[nest.inputs.count] || !is_same_place(w, input, nest.inits.at[0])))
      return false;
  }
  return true;
}

static bool need_operands(window *w, const tt_op *op) {
  for (const tt_op *inner = op; inner; inner = tt_next_nested_op(op, inner))
    for (int i = 0; i < inner->num_operands; i++) {
      if (is_temporary(w, inner->operands[i]))
        return false;
      tt_map_put(&w->needed, inner->operands[i]->op, op);
    }
  return true;
}

static bool plan_moves(window *w) {
  step *end = w->steps + arrlen(w->steps), *filler = w->steps;
  while (filler < end && !touches_temporary(w, filler))
    filler++;
  tt_map_put(&w->needed, w->target->op, w->copy);
  for (step *s = end; s-- != w->steps;) {
    s->moves = tt_map_get(&w->needed, s->op) || (touches_target(w, s) && !(s == filler && works_in_place(w, s)));
    if (s->moves && !need_operands(w, s->op))
      return false;
  }
  for (const step *s = w->steps; s < end; s++)
    for (const step *passed = w->steps; s->moves && passed < s; passed++)
      if (!passed->moves && conflict(w, passed, s))
        return false;
  return true;
}

// The temporary's uses

static bool takes_any_layout(const tt_op *op) {
  switch (op->kind) {
  case TT_MEMREF_SUBVIEW:
  case TT_MEMREF_LOAD:
  case TT_MEMREF_STORE:
  case TT_MEMREF_COPY:
  case TT_MEMREF_DIM:
  case TT_MEMREF_DEALLOC:
  case TT_AFFINE_LOAD:
  case TT_AFFINE_STORE:
  case TT_VECTOR_TRANSFER_READ:
  case TT_VECTOR_TRANSFER_WRITE: return true;
  default: return tt_has_trait(op, TT_TRAIT_STRUCTURED);
  }
}

/// The first op of the copy's block that uses the temporary. NULL if the temporary outlives the copy, or may get
/// another name, or if a use cannot take the target.
static tt_op *first_use(const window *w, tt_use **uses) {
  tt_op *first = w->copy;
  for (ptrdiff_t i = 0; i < arrlen(uses); i++) {
    tt_op *user = uses[i]->op, *top = tt_ancestor_in_block(user, w->copy->block);
    if (user->kind == TT_MEMREF_DEALLOC || (user == w->copy && !uses[i]->index))
      continue;
    bool is_plain = tt_is_view_use(uses[i]) || tt_reads_shape(user) ||
                    (tt_has_trait(user, TT_EFFECT_READS | TT_EFFECT_WRITES) && !tt_may_rename(user) &&
                     user->kind != TT_BUFFERIZATION_TO_TENSOR);
    if (!top || !is_plain || user->kind == TT_MEMREF_ASSUME_ALIGNMENT ||
        (w->temporary->type != w->target->type && !takes_any_layout(user)) ||
        (!tt_is_before(top, w->copy) && !tt_reads_shape(user)))
      return NULL;
    first = tt_is_before(top, first) ? top : first;
  }
  return first;
}

static void replace_temporary(const window *w, tt_use **uses) {
  tt_op **users = NULL;
  for (ptrdiff_t i = 0; i < arrlen(uses); i++)
    arrput(users, uses[i]->op);
  tt_replace_all_uses(w->temporary, w->target);
  for (ptrdiff_t i = 0; i < arrlen(users); i++) {
    tt_op *op = users[i];
    if (op->kind == TT_MEMREF_SUBVIEW && w->temporary->type != w->target->type) {
      tt_slice slice = tt_slice_of(op);
      tt_result(op)->type = tt_slice_type(op->operands[0]->type, &slice);
    } else if (op->block &&
               (op->kind == TT_MEMREF_DEALLOC || (op->kind == TT_MEMREF_COPY && op->operands[0] == op->operands[1]))) {
      tt_erase_op(op);
    }
  }
  tt_erase_op(w->temporary->op);
  arrfree(users);
}

static bool has_many_uses(const tt_value *buffer) {
  int count = 0;
  for (const tt_use *use = buffer->uses; use && count <= MAX_WINDOW; use = use->next)
    count++;
  return count > MAX_WINDOW;
}

bool tt_remove_temporary(tt_op *copy, bool distinct_arguments, tt_arena *arena) {
  window w = {copy, copy->operands[0], copy->operands[1], distinct_arguments, .needed.arena = arena};
  tt_strides strides;
  if (!tt_defined_by(w.temporary, TT_MEMREF_ALLOC) || w.temporary->op->block != copy->block ||
      has_many_uses(w.temporary) || !tt_is_memref(w.target->type) || !tt_memref_strides(w.target->type, &strides) ||
      w.temporary->type->memory_space != w.target->type->memory_space || is_temporary(&w, w.target))
    return false;
  tt_use **uses = tt_uses_through_views(w.temporary);
  tt_op *first = first_use(&w, uses);
  bool applies = first && list_steps(&w, first) && (!w.steps || plan_moves(&w));
  for (ptrdiff_t i = 0; applies && i < arrlen(w.steps); i++)
    if (w.steps[i].moves)
      tt_move_before(w.steps[i].op, first);
  if (applies)
    replace_temporary(&w, uses);
  arrfree(uses);
  arrfree(w.steps);
  arrfree(w.accesses);
  return applies;
}

bool tt_imex_remove_temporaries(tt_op *root, const tt_imex_remove_temporaries_options *options, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if ((*op)->block && (*op)->kind == TT_MEMREF_COPY)
      tt_remove_temporary(*op, options->distinct_arguments, arena);
  return true;
}
