// Where tensors lie, and whether an op may write there.

#include "Bufferize.h"

bool tt_fuzzer_says(bufferizer *z) {
  z->random = z->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407); // Knuth's MMIX generator
  return z->options->analysis_fuzzer_seed && z->random >> 63;
}

// Types

tt_type *tt_memref_for(tt_type *type, bool any_strides) {
  if (!tt_is_tensor(type))
    return tt_unranked_memref_type(type->element, NULL);
  tt_attr *layout = any_strides ? tt_dynamic_strided_attr(type->ctx, type->rank) : NULL;
  return tt_memref_type(type->rank, type->shape, type->element, layout, NULL);
}

tt_value *tt_cast_like(tt_builder *b, tt_value *buffer, tt_type *type) {
  tt_type *from = buffer->type;
  if (!tt_is_tensor(type))
    return tt_cast_shaped(b, buffer, tt_unranked_memref_type(type->element, from->memory_space));
  tt_attr *layout = tt_is_memref(from) ? from->encoding : tt_dynamic_strided_attr(b->ctx, type->rank);
  return tt_cast_shaped(b, buffer, tt_memref_type(type->rank, type->shape, type->element, layout, from->memory_space));
}

bool tt_always_fits(tt_type *from, tt_type *to) {
  if (from->memory_space != to->memory_space)
    return false;
  if (!tt_is_memref(to) || from->encoding == to->encoding)
    return true;
  tt_strides have, want;
  if (!tt_memref_strides(from, &have) || !tt_memref_strides(to, &want))
    return false;
  bool fits = want.offset == TT_DYNAMIC || want.offset == have.offset;
  for (int d = 0; d < to->rank; d++)
    fits &= want.at[d] == TT_DYNAMIC ? to->encoding != NULL : want.at[d] == have.at[d];
  return fits;
}

// Places

alias_group *tt_group_of(const place *p) {
  alias_group *group = p->root->group;
  for (; group->merged_into; group = group->merged_into)
    if (group->merged_into->merged_into)
      group->merged_into = group->merged_into->merged_into;
  return group;
}

static const place *new_place(bufferizer *z, place p) { return tt_arena_copy(z->arena, &p, sizeof p); }

const place *tt_sliced_place(bufferizer *z, const place *whole, const tt_op *slice, tt_value *buffer) {
  return new_place(z, (place){whole->root, whole, whole->depth + 1, slice, NULL, buffer});
}

/// Whether two tensors of these types and of as many elements have one shape.
static bool same_reshape(tt_type *a, tt_type *b) { return a == b && tt_is_tensor(a) && tt_num_dynamic_sizes(a) <= 1; }

const place *tt_reshaped_place(bufferizer *z, const place *source, tt_type *type, tt_value *buffer) {
  if (source->parent && !source->slice)
    source = source->parent;
  if (source->buffer && same_reshape(tt_tensor_like(source->buffer->type), type))
    return source;
  return new_place(z, (place){source->root, source, source->depth + 1, NULL, type, buffer});
}

static bool same_step(const place *a, const place *b) {
  if (!a->slice || !b->slice)
    return !a->slice && !b->slice && same_reshape(a->type, b->type);
  tt_slice x = tt_slice_of(a->slice), y = tt_slice_of(b->slice);
  return x.dropped == y.dropped && tt_same_slice(&x, &y);
}

bool tt_same_place(const place *a, const place *b) {
  if (a->root != b->root || a->depth != b->depth)
    return false;
  for (; a != b; a = a->parent, b = b->parent)
    if (!same_step(a, b))
      return false;
  return true;
}

static const place *ancestor(const place *p, int depth) {
  while (p->depth > depth)
    p = p->parent;
  return p;
}

static bool ends_before(const tt_slice *a, const tt_slice *b, int d) {
  int64_t size = tt_mixed_folded(a->sizes.at[d]).number, stride = tt_mixed_folded(a->strides.at[d]).number;
  int64_t last = tt_size_sum(tt_mixed_folded(a->offsets.at[d]).number, tt_size_product(tt_size_sum(size, -1), stride));
  return stride > 0 && tt_mixed_folded(b->strides.at[d]).number > 0 && last != TT_DYNAMIC &&
         last < tt_mixed_folded(b->offsets.at[d]).number;
}

static bool are_apart(const tt_op *first, const tt_op *second) {
  tt_slice a = tt_slice_of(first), b = tt_slice_of(second);
  for (int d = 0; d < a.sizes.count; d++)
    if (ends_before(&a, &b, d) || ends_before(&b, &a, d))
      return true;
  return false;
}

bool tt_places_overlap(const place *a, const place *b) {
  if (a->root != b->root)
    return (a->root->is_choice || b->root->is_choice) && tt_group_of(a) == tt_group_of(b);
  int depth = TT_MIN(a->depth, b->depth);
  for (a = ancestor(a, depth), b = ancestor(b, depth); a != b; a = a->parent, b = b->parent)
    if (tt_same_place(a->parent, b->parent))
      return !a->slice || !b->slice || !are_apart(a->slice, b->slice);
  return true;
}

// Storage

storage tt_borrowed_storage(bufferizer *z, tt_value *buffer, tt_block *block, bool writable) {
  buffer_root *root = TT_NEW(z->arena, buffer_root);
  *root = (buffer_root){.group = TT_NEW(z->arena, alias_group), .block = block};
  return (storage){buffer, new_place(z, (place){.root = root, .buffer = buffer}), writable ? z->scope : NULL};
}

storage tt_owned_storage(bufferizer *z, tt_value *buffer) {
  storage s = tt_borrowed_storage(z, buffer, tt_value_block(buffer), true);
  s.place->root->owned = true;
  arrput(z->owned, s);
  return s;
}

static void append_live(alias_group *group, tensor *first, tensor *last) {
  *(group->live ? &group->last_live->next_live : &group->live) = first;
  group->last_live = last;
}

static void merge_groups(alias_group *into, alias_group *from) {
  if (into == from)
    return;
  from->merged_into = into;
  if (from->live)
    append_live(into, from->live, from->last_live);
  into->last_use = TT_MAX(into->last_use, from->last_use);
  into->written |= from->written;
  into->frozen |= from->frozen;
}

storage tt_choice_storage(bufferizer *z, tt_value *buffer, int count, const storage *alternatives) {
  storage s = tt_borrowed_storage(z, buffer, NULL, false);
  buffer_root *root = s.place->root;
  root->is_choice = true;
  s.writer = alternatives[0].writer;
  for (int i = 0; i < count; i++) {
    merge_groups(root->group, tt_group_of(alternatives[i].place));
    s.writer = alternatives[i].writer == s.writer ? s.writer : NULL;
    tt_block *block = alternatives[i].place->root->block;
    if (block && (!root->block || tt_is_within(block->region->op, root->block->region->op)))
      root->block = block;
  }
  return s;
}

void tt_bind_tensor(bufferizer *z, tt_value *value, storage s) {
  tensor *t = tt_tensor_of(z, value);
  alias_group *group = tt_group_of(s.place);
  t->storage = s;
  group->last_use = TT_MAX(group->last_use, t->last_use);
  if (t->reads && !t->undefined)
    append_live(group, t, t);
}

storage tt_storage_of(bufferizer *z, tt_value *value) {
  tensor *t = tt_tensor_of(z, value);
  if (!t->storage.buffer) {
    tt_builder b = tt_builder_after_value(value);
    tt_op *read =
        tt_build(&b, &(tt_op_state){
                         .info = tt_op_info_of(b.ctx, TT_BUFFERIZATION_TO_BUFFER),
                         .groups = {{&value, 1}},
                         .results = TT_TYPES(tt_memref_for(value->type, z->options->fully_dynamic_layout_maps)),
                     });
    tt_bufferization_to_buffer_set_read_only(read, true);
    t->foreign = true;
    t->storage = tt_borrowed_storage(z, tt_result(read), b.block, false);
  }
  return t->storage;
}

/// The scalar that fills a tensor, if one is known. Filling again is cheaper than copying.
static tt_value *filling_of(tt_builder *b, tt_value *value) {
  if (tt_defined_by(value, TT_LINALG_FILL))
    return tt_is_tensor_or_memref(value->op->operands[0]->type) ? NULL : value->op->operands[0];
  uint64_t bits;
  return tt_is_number_like(value->type) && tt_match_bits(value, &bits) ? tt_constant_bits(b, value->type->element, bits)
                                                                       : NULL;
}

storage tt_new_storage(bufferizer *z, tt_builder *b, tt_value *value, bool keep) {
  storage old = tt_storage_of(z, value);
  tt_value *source = tt_is_memref(old.buffer->type) ? old.buffer : old.place->buffer;
  if (!tt_is_memref(source->type)) {
    z->unranked_copy = z->unranked_copy ? z->unranked_copy : b->before;
    return old;
  }
  tt_mixed_list sizes = tt_dims(b, source);
  storage s = tt_owned_storage(z, tt_alloc_buffer(b, sizes, source->type->element));
  if (keep && !tt_tensor_of(z, value)->undefined) {
    tt_value *filling = filling_of(b, value);
    (filling ? tt_linalg_fill : tt_memref_copy)(b, filling ? filling : source, s.buffer);
  }
  s.buffer = tt_cast_like(b, s.buffer, value->type);
  return s;
}

static bool is_claimed(const bufferizer *z, const place *p) {
  for (ptrdiff_t i = 0; i < arrlen(z->claimed); i++)
    if (tt_places_overlap(z->claimed[i], p))
      return true;
  return false;
}

tt_value *tt_hand_over(bufferizer *z, tt_builder *b, tt_value *value, bool last_use) {
  storage s = tt_storage_of(z, value);
  const buffer_root *root = s.place->root;
  if (!last_use || !root->owned || root->block != b->block || !tt_is_whole_place(s.place) || is_claimed(z, s.place) ||
      tt_group_of(s.place)->frozen)
    s = tt_new_storage(z, b, value, true);
  s.place->root->owned = false;
  return tt_cast_shaped(b, s.buffer, tt_memref_for(value->type, false));
}

// Conflicts

typedef struct planned_write {
  const tt_op *op;
  int operand, position;
  const place *place;
} planned_write;

static bool encloses(bufferizer *z, const tt_op *op, int position) {
  const op_facts *facts = tt_facts_of(z, op);
  return facts->begin <= position && position <= facts->end;
}

/// Whether the two lie in different regions of an op that runs just one.
static bool are_exclusive(bufferizer *z, const tt_op *op, const planned_write *w) {
  while (!encloses(z, tt_parent_op(op), w->position))
    op = tt_parent_op(op);
  const tt_op *common = tt_parent_op(op);
  return tt_is_choice_op(common) && !tt_ancestor_in_block((tt_op *)w->op, op->block);
}

/// Whether the op reads each element of its operand just before it writes the same element, and never again.
static bool reads_in_step(const planned_write *w, int operand, const place *read) {
  tt_structured s;
  return tt_as_structured(w->op, &s) && s.maps[operand] == s.maps[w->operand] &&
         tt_is_permutation_map(s.maps[operand]) && tt_same_place(read, w->place);
}

static bool is_unharmed(bufferizer *z, const tensor_read *read, const place *p, const planned_write *w) {
  if (read->until < w->position)
    return true;
  if (read->loop && encloses(z, read->loop, w->position))
    return false;
  if (read->op == w->op)
    return read->operand == w->operand || tt_facts_of(z, w->op)->copied[read->operand] ||
           reads_in_step(w, read->operand, p);
  if (tt_has_trait(read->op, TT_TRAIT_SLICE)) {
    place part = {p->root, p, p->depth + 1, read->op, NULL, NULL};
    bool extracts = read->op->kind == TT_TENSOR_EXTRACT_SLICE;
    // An extraction needs only its slice, and an insertion all of its destination but the slice.
    if (extracts ? !tt_places_overlap(&part, w->place)
                 : read->operand == 1 && tt_same_place(&part, ancestor(w->place, part.depth)))
      return true;
  }
  return are_exclusive(z, read->op, w);
}

/// Also forgets the tensors that it finds dead, which keeps the search short.
static bool has_conflict(bufferizer *z, const planned_write *w) {
  alias_group *group = tt_group_of(w->place);
  tensor *kept = NULL;
  for (tensor **link = &group->live, *t; (t = *link);) {
    if (t->last_read < z->now) {
      *link = t->next_live;
      group->last_live = t->next_live ? group->last_live : kept;
      continue;
    }
    if (tt_places_overlap(t->storage.place, w->place))
      for (const tensor_read *read = t->reads; read; read = read->next)
        if (!is_unharmed(z, read, t->storage.place, w))
          return true;
    kept = t;
    link = &t->next_live;
  }
  return false;
}

bool tt_may_write(bufferizer *z, const tt_op *op, int operand, storage s) {
  if (s.writer != z->scope || tt_group_of(s.place)->frozen || is_claimed(z, s.place))
    return false;
  place part = {s.place->root, s.place, s.place->depth + 1, op, NULL, NULL};
  const place *written = tt_has_trait(op, TT_TRAIT_SLICE) ? &part : s.place;
  return !has_conflict(z, &(planned_write){op, operand, tt_facts_of(z, op)->begin, written});
}

storage tt_claim(bufferizer *z, storage s) {
  tt_group_of(s.place)->written = true;
  arrput(z->claimed, s.place);
  return s;
}

storage tt_destination(bufferizer *z, tt_builder *b, tt_op *op, int operand) {
  storage s = tt_storage_of(z, op->operands[operand]);
  if (tt_may_write(z, op, operand, s))
    return tt_claim(z, s);
  tt_facts_of(z, op)->copied[operand] = true;
  return tt_claim(z, tt_new_storage(z, b, op->operands[operand], tt_reads_operand(z, op, operand)));
}
