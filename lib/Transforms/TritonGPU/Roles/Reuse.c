// Has a launch work out how often its programs read the tensors behind their descriptors.

#include "../Dots.h"
#include "../Layouts/Costs.h"
#include "Roles.h"

/// Elements, as i64s of the launch function.
typedef struct traffic {
  tt_value *read, *held;
} traffic;

static tt_value *times(tt_builder *b, tt_value *product, tt_value *factor) {
  return tt_arith_muli(b, product, tt_cast_int(b, factor, product->type));
}

/// Both are NULL if the parameters do not tell.
static traffic traffic_of(tt_builder *b, tt_op *variant, tt_op *load, tt_arena *arena) {
  const tt_op *made = tt_descriptor_at_launch(variant, tt_triton_descriptor_load_desc(load));
  if (!made || tt_is_int(tt_triton_make_tensor_descriptor_shape(made).at[0], TT_WINDOW_PLACES))
    return (traffic){0};
  tt_value *read = tt_constant_i64(b, tt_result(load)->type->num_elements), *one = tt_constant_i64(b, 1);
  tt_map map = tt_arguments_at_launch(b, variant, arena);
  tt_map_extras_at_launch(variant, &map);
  tt_map_grid_at_launch(b, variant, &map);
  tt_value *steps = one, *held = one;
  for (tt_op *loop = load; (loop = tt_enclosing_op(loop, TT_TRAIT_LOOP)) && !tt_op_attr(loop, TT_PROGRAMS_ATTR);) {
    // A loop that starts later, as one over a program's tiles does, makes no more trips on average.
    tt_value *upper = loop->kind == TT_SCF_FOR ? tt_compute_at_launch(b, tt_scf_for_upper(loop), &map) : NULL;
    tt_value *step = upper ? tt_compute_at_launch(b, tt_scf_for_step(loop), &map) : NULL;
    if (!step)
      return (traffic){0};
    read = times(b, read, upper);
    steps = times(b, steps, step);
  }
  for (int axis = 0; axis < 3; axis++)
    read = times(b, read, tt_triton_get_num_programs(b, (tt_program_axis)axis));
  tt_values shape = tt_triton_make_tensor_descriptor_shape(made);
  for (int dim = 0; dim < shape.count; dim++)
    held = times(b, held, shape.at[dim]);
  return (traffic){tt_arith_divui(b, read, tt_arith_maxui(b, steps, one)), held};
}

static tt_value *reads_less(tt_builder *b, traffic t, int64_t count) {
  return tt_arith_cmpi(b, TT_CMPI_ULT, t.read, tt_arith_muli(b, t.held, tt_constant_i64(b, count)));
}

tt_value *tt_reads_often(tt_op *variant, int64_t count, tt_arena *arena) {
  tt_builder b = tt_builder_before(tt_launch_return(variant));
  traffic all = {tt_constant_i64(&b, 0), tt_constant_i64(&b, 0)};
  TT_FOR_NESTED_OPS (op, variant) {
    if (op->kind != TT_TRITON_DESCRIPTOR_LOAD || !tt_repeats_in_program(op))
      continue;
    traffic t = traffic_of(&b, variant, op, arena);
    if (!t.read)
      return tt_constant_bool(&b, true);
    all = (traffic){tt_arith_addi(&b, all.read, t.read), tt_arith_addi(&b, all.held, t.held)};
  }
  return tt_arith_xori(&b, reads_less(&b, all, count), tt_constant_bool(&b, true));
}

/// What is evicted first serves only the programs that ask for it at about the same time. Neighbours in a plain grid
/// over one matrix do, unless their tiles are parts of the same lines, or the stores after short loops come between.
static tt_value *rereads_at_once(tt_builder *b, tt_op *variant, const tt_op *load, tt_arena *arena) {
  enum { FEWEST_TRIPS = 32 };
  tt_type *tile = tt_result(load)->type;
  const tt_op *loop = tt_enclosing_op(load, TT_TRAIT_LOOP), *outer = tt_parent_op(loop);
  if ((tt_op_attr(outer, TT_PROGRAMS_ATTR) ? tt_parent_op(outer) : outer)->kind != TT_TTG_WARP_ROLES ||
      tile->rank != 2 || tile->shape[1] * tt_element_bytes(tile) < TT_CACHE_LINE_BYTES)
    return tt_constant_bool(b, false);
  tt_map at_launch = tt_arguments_at_launch(b, variant, arena);
  return tt_has_trips(b, loop, FEWEST_TRIPS, false, &at_launch);
}

tt_value *tt_pass_streams(tt_op *variant, tt_op *load, int64_t cache_bytes, tt_arena *arena) {
  enum { MOST_CACHES = 6 }; // evict_first spares the cache's contents once, and slows each load by a few percent
  enum { MOST_USES = 512, MOST_READS = 16 }; // of an element: by multiply-adds, and by programs
  tt_type *tile = tt_result(load)->type;
  int64_t uses = tt_count_products(load->block) / tile->num_elements;
  int64_t reads = uses ? TT_MIN(MOST_USES / uses, MOST_READS) : 0;
  tt_builder b = tt_builder_before(tt_launch_return(variant));
  traffic t = reads && tt_sums_of_lone_dots(variant) ? traffic_of(&b, variant, load, arena) : (traffic){0};
  if (!t.read)
    return NULL;
  int64_t cached = TT_MIN(cache_bytes, INT64_MAX / MOST_CACHES) / tt_element_bytes(tile);
  tt_value *large = tt_arith_cmpi(&b, TT_CMPI_UGT, t.held, tt_constant_i64(&b, cached));
  large = tt_arith_andi(&b, large, tt_arith_cmpi(&b, TT_CMPI_ULE, t.held, tt_constant_i64(&b, MOST_CACHES * cached)));
  tt_value *together = tt_arith_andi(&b, rereads_at_once(&b, variant, load, arena), reads_less(&b, t, reads + 1));
  tt_value *streams = tt_arith_andi(&b, large, tt_arith_ori(&b, together, reads_less(&b, t, 2)));
  return tt_pass_extra(variant, tt_arith_extui(&b, tt_i32(b.ctx), streams));
}
