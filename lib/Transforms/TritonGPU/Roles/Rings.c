#include "Rings.h"

#include "../Dots.h"

/// The one op that a load from shared memory, or a transpose or a cast, hands its result to.
static tt_op *next_step(const tt_op *op) {
  bool is_step = op->kind == TT_TTG_LOCAL_LOAD || op->kind == TT_TRITON_TRANS || op->kind == TT_TRITON_RESHAPE ||
                 (tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && tt_is_pure(op) && op->num_operands == 1);
  tt_op *user = is_step && op->num_results == 1 ? tt_only_user(tt_result(op)) : NULL;
  return user && user->block == op->block ? user : NULL;
}

tt_op *tt_last_step(tt_op *op) {
  while (next_step(op))
    op = next_step(op);
  return op;
}

/// A load for a dot moves down to it, and counts as part of it. A wait or a release between them would have all of K
/// stand in registers.
static tt_op *join_dot(tt_op *load) {
  tt_op *dot = tt_last_step(load);
  if (load->kind != TT_TTG_LOCAL_LOAD || dot->kind != TT_TRITON_DOT)
    return load;
  for (tt_op *op = load; op != dot; op = next_step(op))
    tt_move_before(op, dot);
  return dot;
}

static void find_users(group *g, const tt_value *buffer, const tt_block *block) {
  TT_FOR_USES (use, buffer) {
    if (tt_has_trait(use->op, TT_TRAIT_VIEW)) {
      find_users(g, tt_result(use->op), block);
      continue;
    }
    g->is_loaded |= use->op->kind != TT_TTNG_WARP_GROUP_DOT;
    tt_op *user = tt_ancestor_in_block(join_dot(use->op), block);
    if (!g->first_user || tt_is_before(user, g->first_user))
      g->first_user = user;
    if (!g->last_user || tt_is_before(g->last_user, user))
      g->last_user = user;
  }
}

static bool is_vector(const load *l) { return tt_gathers(l->op) && tt_vector_dim(tt_stage_type(l)) >= 0; }

/// The vectors of a block are too small for a ring each.
static bool belongs(const group *g, const load *l, const group *alone) {
  if (tt_is_piece(l->op) || tt_is_piece(g->loads[0].op))
    return false;
  if (g->count == MAX_GROUP_LOADS || gathers(g) != tt_gathers(l->op) || is_vector(&g->loads[0]) != is_vector(l))
    return false;
  return is_vector(l) ? g->loads[0].op->block == l->op->block
                      : g->first_user == alone->first_user && g->last_user == alone->last_user;
}

static void add_to_group(group **place, load l, tt_arena *arena) {
  group alone = {0};
  find_users(&alone, tt_result(l.placeholder), l.op->block);
  if (!alone.first_user)
    alone.first_user = alone.last_user = l.placeholder->next;
  while (*place && !belongs(*place, &l, &alone))
    place = &(*place)->next;
  if (!*place)
    *place = tt_arena_copy(arena, &alone, sizeof alone);
  find_users(*place, tt_result(l.placeholder), l.op->block);
  (*place)->loads[(*place)->count++] = l;
}

group *tt_group_loads(const load *loads, int count, tt_arena *arena) {
  group *groups = NULL;
  for (int i = 0; i < count; i++)
    add_to_group(&groups, loads[i], arena);
  return groups;
}

typedef struct assignment {
  group *groups;
  ring *rings;
  tt_arena *arena;
} assignment;

static bool may_overlap(const group *a, const group *b) {
  tt_op *x = a->loads[0].op, *y = b->loads[0].op;
  return tt_ancestor_in_block(x, y->block) || tt_ancestor_in_block(y, x->block);
}

/// Whether the loop or branch that holds `earlier` has ended when `tail` is loaded.
static bool is_tail_of(const group *tail, const group *earlier) {
  tt_op *load = earlier->loads[0].op, *op = tail->loads[0].op;
  while (!tt_ancestor_in_block(load, op->block))
    op = tt_parent_op(op);
  return load->block != op->block && tt_is_before(tt_ancestor_in_block(load, op->block), op);
}

static bool can_join(const assignment *s, const group *g, const ring *r, bool in_loop) {
  bool fits = r->model->count == g->count && r->in_loop >= in_loop && gathers(r->model) == gathers(g);
  for (int i = 0; fits && i < g->count; i++)
    fits = tt_stage_type(&r->model->loads[i]) == tt_stage_type(&g->loads[i]);
  for (const group *other = s->groups; fits && other; other = other->next)
    fits = other->ring != r || (r->in_loop == in_loop ? !may_overlap(g, other) : is_tail_of(g, other));
  return fits;
}

static void assign_ring(assignment *s, group *g, bool in_loop) {
  ring **place = &s->rings;
  while (*place && !can_join(s, g, *place, in_loop))
    place = &(*place)->next;
  if (!*place)
    *place = tt_arena_copy(s->arena, &(ring){.model = g, .in_loop = in_loop}, sizeof(ring));
  g->ring = *place;
  g->ring->groups++;
  // compute-sanitizer does not see that one lane's arrival stands for the others' loads. A vector does not repay more.
  g->ring->by_threads |= gathers(g) && g->is_loaded && !is_vector(&g->loads[0]);
}

/// Whether no stage of a ring is held while `load` runs.
static bool is_idle_at(const assignment *s, const ring *r, tt_op *load) {
  for (const group *g = s->groups; g; g = g->next)
    if (g->ring == r && !tt_is_piece(g->loads[0].op) && tt_ancestor_in_block(load, g->loads[0].op->block))
      return false;
  return true;
}

/// A piece is read as soon as it is loaded, so it never holds a stage that the producer needs for the next.
static bool borrow_stage(const assignment *s, group *g) {
  const load *piece = &g->loads[0];
  tt_op *reader = tt_only_user(tt_result(piece->placeholder));
  if (!reader || reader->kind != TT_TTG_LOCAL_LOAD)
    return false;
  for (ring *r = s->rings; r; r = r->next)
    for (int i = 0; i < r->model->count; i++) {
      if (!r->in_loop || gathers(r->model) || tile_bytes(&r->model->loads[i]) < tile_bytes(piece) ||
          !is_idle_at(s, r, piece->op))
        continue;
      tt_move_after(reader, piece->placeholder);
      g->first_user = g->last_user = reader;
      g->buffer = i;
      g->ring = r;
      r->groups++;
      return true;
    }
  return false;
}

/// The groups that run once after some loop come last, so that none keeps a later loop from its ring.
ring *tt_assign_rings(group *groups, tt_arena *arena) {
  assignment *s = &(assignment){groups, .arena = arena};
  bool after_loop = false;
  for (group *g = s->groups; g; g = g->next) {
    if (tt_is_piece(g->loads[0].op))
      continue;
    bool in_loop = tt_repeats_in_program(g->loads[0].op);
    if (in_loop || !after_loop)
      assign_ring(s, g, in_loop);
    after_loop |= in_loop;
  }
  for (group *g = s->groups; g; g = g->next)
    if (!g->ring && !tt_is_piece(g->loads[0].op))
      assign_ring(s, g, false);
  for (group *g = s->groups; g; g = g->next)
    if (!g->ring && !borrow_stage(s, g))
      assign_ring(s, g, false);
  return s->rings;
}
