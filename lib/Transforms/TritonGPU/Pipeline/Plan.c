// Chooses which loads of a loop to run ahead, and the layouts of their buffers.

#include "../Roles/Roles.h"
#include "Pipeline.h"
#include "tt/IR/Dialect/LLVM.h"
#include "tt/Transforms/Triton/Reordering.h"

enum { MOST_STREAMS = 64, WORKING_REGISTERS = 80 };

typedef struct loop_facts {
  tt_op *loop;
  const tt_alias_info *aliases;
  tt_map written; // the pointer parameters that the loop stores through
  bool writes, writes_anywhere;
  tt_map late;      // values that cannot be computed ahead of their iteration
  tt_map feeds_dot; // ops
} loop_facts;

/// Pointers from different parameters never meet. One that was loaded or made from an integer may point anywhere.
static void find_writes(loop_facts *facts) {
  TT_FOR_NESTED_OPS (op, facts->loop) {
    if (!tt_has_trait(op, TT_TRAIT_WRITES_GLOBAL))
      continue;
    bool has_pointers = op->kind == TT_TRITON_STORE || tt_only_sends(op);
    tt_values roots = has_pointers ? tt_roots_of(facts->aliases, op->operands[0]) : TT_NO_VALUES;
    facts->writes = true;
    facts->writes_anywhere |= !roots.count;
    for (int i = 0; i < roots.count; i++) {
      facts->writes_anywhere |= roots.at[i]->op != NULL;
      tt_map_put(&facts->written, roots.at[i], op);
    }
  }
}

static bool may_run_early(const loop_facts *facts, const tt_op *op) {
  if (op->kind != TT_TRITON_LOAD)
    return !tt_is_dot(op) && (op->num_regions || !tt_effects(op));
  tt_values roots = tt_roots_of(facts->aliases, tt_triton_load_ptr(op));
  for (int i = 0; i < roots.count && facts->writes; i++)
    if (roots.at[i]->op || tt_map_get(&facts->written, roots.at[i]))
      return false;
  return !facts->writes_anywhere;
}

static bool is_late(const loop_facts *facts, tt_op *op) {
  TT_FOR_OP_AND_NESTED (inner, op) {
    if (!may_run_early(facts, inner))
      return true;
    for (int i = 0; i < inner->num_operands; i++)
      if (tt_map_get(&facts->late, inner->operands[i]))
        return true;
  }
  return false;
}

static void find_late_values(loop_facts *facts) {
  tt_values carried = tt_scf_for_carried(facts->loop);
  for (bool changed = true; changed;) {
    TT_FOR_OPS (op, tt_scf_for_body(facts->loop))
      for (int i = is_late(facts, op) ? op->num_results : 0; i-- > 0;)
        tt_map_put(&facts->late, op->results[i], op);
    changed = false;
    for (int i = 0; i < carried.count; i++)
      if (!tt_map_get(&facts->late, carried.at[i]) &&
          tt_map_get(&facts->late, tt_scf_for_yield(facts->loop)->operands[i])) {
        tt_map_put(&facts->late, carried.at[i], facts->loop);
        changed = true;
      }
  }
}

/// What only gives a load its addresses does not count.
static void find_dot_inputs(loop_facts *facts) {
  TT_FOR_OPS_REVERSE (op, tt_scf_for_body(facts->loop)) {
    bool feeds = tt_map_get(&facts->feeds_dot, op);
    TT_FOR_OP_AND_NESTED (inner, op)
      feeds |= tt_is_dot(inner);
    TT_FOR_OP_AND_NESTED (inner, op)
      for (int i = 0; feeds && !tt_is_load(inner) && i < inner->num_operands; i++)
        if (inner->operands[i]->op)
          tt_map_put(&facts->feeds_dot, inner->operands[i]->op, op);
  }
}

bool tt_stream_replaces(const tt_stream *stream, const tt_op *user) {
  return !stream->fills && user->kind == TT_TTG_LOCAL_ALLOC && tt_result(user)->type == stream->buffer &&
         tt_is_read_only(tt_result(user));
}

/// Gives the stream a buffer of this type, if cp.async can fill it.
static bool try_buffer(tt_stream *stream, tt_type *buffer, int width) {
  if (!tt_shared_layout_of(buffer))
    return false;
  stream->buffer = buffer;
  stream->contiguity = TT_MIN(width, tt_copy_width(tt_layout_of(stream->tile->type), buffer));
  return stream->contiguity * tt_element_bytes(buffer) >= TT_SMALLEST_COPY_BYTES;
}

static tt_value *stored_tile(tt_value *loaded) {
  tt_op *user = tt_only_user(loaded);
  bool reshaped = user && user->kind == TT_TRITON_RESHAPE && user->block == loaded->op->block &&
                  tt_linear_equal(&tt_layout_of(loaded->type)->reg, &tt_layout_of(tt_result(user)->type)->reg);
  return reshaped ? tt_result(user) : loaded;
}

static bool plan_stream(tt_stream *stream, tt_op *load, const tt_axis_info *axes) {
  tt_type *type = tt_result(load)->type;
  if (!tt_layout_of(type) || !type->rank || !tt_is_number_like(type) || tt_element_bits(type) % 8)
    return false;
  uint64_t bits;
  tt_value *mask = tt_triton_load_mask(load), *other = tt_triton_load_other(load);
  *stream = (tt_stream){.load = load, .fills = mask && other && (!tt_match_bits(other, &bits) || bits)};
  stream->tile = stream->fills ? tt_result(load) : stored_tile(tt_result(load));
  int width = tt_register_access_width(axes, tt_triton_load_ptr(load), mask);
  TT_FOR_USES (use, stream->tile)
    if (use->op->kind == TT_TTG_LOCAL_ALLOC && try_buffer(stream, tt_result(use->op)->type, width) &&
        tt_stream_replaces(stream, use->op))
      return stream->needs_ring = true;

  type = stream->tile->type;
  bool transposed = type->rank > 1 && tt_fastest_dim(stream->tile) == type->rank - 2;
  tt_shared_layout layout = tt_widest_swizzle(type, transposed, INT32_MAX);
  return try_buffer(stream, tt_buffer_type(type, &layout, 0), width);
}

/// Where a thread's own runs are too short, some threads can copy their neighbours' elements too.
static bool plan_by_elements(tt_stream *stream, const tt_axis_info *axes) {
  tt_op *load = stream->load;
  tt_type *type = (stream->tile = tt_result(load))->type;
  int dim = type->rank - 1;
  while (dim > 0 && type->shape[dim] == 1)
    dim--;
  tt_tile_shape shape = tt_tile_shape_of_type(type);
  tt_shared_layout plain = tt_shared_nvmma(&shape, 0, tt_element_bits(type), false);
  stream->buffer = tt_buffer_type(type, &plain, 0);
  stream->contiguity = tt_access_width(axes, tt_triton_load_ptr(load), tt_triton_load_mask(load), dim);
  stream->by_elements = true;
  return stream->contiguity * tt_element_bytes(type) >= TT_SMALLEST_COPY_BYTES &&
         tt_can_copy_by_elements(tt_layout_of(type), stream->buffer, stream->contiguity);
}

static bool plan_copies(tt_stream *stream, tt_op *load, const tt_axis_info *axes) {
  *stream = (tt_stream){0};
  return plan_stream(stream, load, axes) || (stream->load && plan_by_elements(stream, axes));
}

/// Drops the last stream that has a ring only to arrive early, or else the last of all.
static void drop_stream(tt_pipeline_plan *plan) {
  int last = (int)arrlen(plan->streams) - 1, chosen = last;
  while (chosen >= 0 && plan->streams[chosen].needs_ring)
    chosen--;
  arrdel(plan->streams, chosen < 0 ? last : chosen);
}

/// Tiles that wait in registers must leave room for those that the loop carries, and for fragments and addresses.
static void plan_fetches(const tt_pipeliner *pipeliner, tt_pipeline_plan *plan, const loop_facts *facts) {
  int64_t left = pipeliner->chip->registers - WORKING_REGISTERS;
  for (int i = 0; i < plan->loop->num_results; i++)
    left -= tt_map_get(&facts->late, tt_scf_for_carried(plan->loop).at[i])
                ? tt_registers_of(plan->loop->results[i]->type)
                : 0;
  TT_FOR_OPS (op, tt_scf_for_body(plan->loop)) {
    if (op->kind != TT_TRITON_LOAD || !tt_map_get(&facts->feeds_dot, op) || tt_map_get(&facts->late, tt_result(op)))
      continue;
    tt_type *type = tt_result(op)->type;
    if (!tt_layout_of(type) || !tt_is_number_like(type))
      continue;
    if (tt_registers_of(type) > left) {
      tt_op_remark(op, "this load is not pipelined: registers cannot hold its tile; use smaller tiles or more warps");
      continue;
    }
    left -= tt_registers_of(type);
    arrput(plan->streams, ((tt_stream){.load = op, .tile = tt_result(op)}));
  }
}

/// Marks the ops that give the loop's loads their addresses or masks.
static void find_address_inputs(tt_op *loop, tt_map *inputs) {
  for (bool changed = true; changed;) {
    changed = false;
    TT_FOR_OPS_REVERSE (op, tt_scf_for_body(loop))
      for (tt_op *inner = op->kind == TT_TRITON_LOAD || tt_map_get(inputs, op) ? op : NULL; inner;
           inner = tt_next_nested_op(op, inner))
        for (int i = 0; i < inner->num_operands; i++) {
          tt_value *value = inner->operands[i];
          for (int hops = loop->num_results; hops-- && value->block == tt_scf_for_body(loop) && value->index;)
            value = tt_scf_for_yield(loop)->operands[value->index - 1];
          changed |= value->op && !tt_map_get(inputs, value->op);
          if (value->op)
            tt_map_put(inputs, value->op, op);
        }
  }
}

/// One load that stays would stall each trip. So all get rings, but for small ones that are fetched to registers.
static bool plan_all_loads(const tt_pipeliner *pipeliner, tt_pipeline_plan *plan, const loop_facts *facts) {
  enum { MOST_FETCHED = 4 }; // elements of a thread
  tt_map inputs = {.arena = pipeliner->arena};
  find_address_inputs(plan->loop, &inputs);
  TT_FOR_NESTED_OPS (op, plan->loop) {
    if (op->kind != TT_TRITON_LOAD)
      continue;
    if (tt_parent_op(op) != plan->loop || tt_map_get(&facts->late, tt_result(op)) ||
        !tt_is_number_like(tt_result(op)->type))
      return false;
    const tt_layout *layout = tt_layout_of(tt_result(op)->type);
    tt_stream stream;
    if (!tt_map_get(&inputs, op) && plan_copies(&stream, op, pipeliner->axes))
      arrput(plan->streams, stream);
    else if (layout && tt_layout_registers(layout) > (tt_map_get(&inputs, op) ? TT_MOST_FETCHED_INDICES : MOST_FETCHED))
      return false;
  }
  return arrlen(plan->streams) > 0;
}

/// No access may move across a barrier, a call, the waits of an inner pipeline, or an atomic that may wait for data.
static bool keeps_order(const tt_op *loop) {
  TT_FOR_NESTED_OPS (op, loop)
    if (!tt_has_trait(op, TT_TRAIT_RECURSIVE_EFFECTS) && tt_effects(op) & TT_TRAIT_ORDERED && !tt_only_sends(op) &&
        op->kind != TT_LLVM_INTR_ASSUME)
      return true;
  return false;
}

bool tt_plan_pipeline(const tt_pipeliner *pipeliner, tt_pipeline_plan *plan, int64_t hint) {
  if (keeps_order(plan->loop) || (hint && hint < 2) || tt_useful_stages(plan->loop) < 2)
    return false;
  tt_arena *arena = pipeliner->arena;
  loop_facts facts = {.loop = plan->loop,
                      .aliases = pipeliner->aliases,
                      .written = {.arena = arena},
                      .late = {.arena = arena},
                      .feeds_dot = {.arena = arena}};
  find_writes(&facts);
  find_late_values(&facts);
  if (pipeliner->without_dots)
    return plan_all_loads(pipeliner, plan, &facts) && (plan->stages = tt_count_stages(pipeliner, plan, hint)) > 1;
  find_dot_inputs(&facts);
  if (!pipeliner->chip->async_copies) {
    plan_fetches(pipeliner, plan, &facts);
    return arrlen(plan->streams) > 0;
  }
  TT_FOR_OPS (op, tt_scf_for_body(plan->loop)) {
    tt_stream stream;
    if (op->kind != TT_TRITON_LOAD || !tt_map_get(&facts.feeds_dot, op) || !tt_is_tensor(tt_result(op)->type))
      continue;
    if (tt_map_get(&facts.late, tt_result(op)))
      tt_op_remark(op, "this load is not pipelined: it may depend on a store or a dot of the same loop");
    else if (arrlen(plan->streams) == MOST_STREAMS)
      tt_op_remark(op, "this load is not pipelined: its loop has %d others that are", MOST_STREAMS);
    else if (plan_copies(&stream, op, pipeliner->axes))
      arrput(plan->streams, stream);
    else
      tt_op_remark(op, "this load is not pipelined: it needs runs of 4 bytes that are aligned and masked together");
  }
  while (arrlen(plan->streams) && (plan->stages = tt_count_stages(pipeliner, plan, hint)) < 2)
    drop_stream(plan);
  if (arrlen(plan->streams) && tt_inherited_attr(plan->loop, TT_CROWDS_ATTR))
    plan->stages = tt_stages_for_crowds(pipeliner, plan);
  if (arrlen(plan->streams) && pipeliner->may_lag && tt_first_dot_in_flight(plan, true))
    tt_plan_lag(pipeliner, plan);
  return arrlen(plan->streams) > 0;
}
