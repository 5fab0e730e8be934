// Chooses, for each variant with descriptor loads, its consumer warps, how many blocks share a multiprocessor, and
// whether blocks work in pairs. It runs before layouts are given, and overrules the user's hint for warps. A variant
// whose loads no producer could issue is erased.

#include "Roles.h"

enum {
  GROUP_ROWS = 64,      // of a wgmma
  SPARE_REGISTERS = 40, // for addresses, counters and temporaries
  MIN_STAGES = 2,
};

tt_register_plan tt_plan_registers(int consumer_warps, int occupancy) {
  // A multiprocessor's four schedulers each own a quarter of its registers, and warps are dealt out evenly.
  enum { MAX_REGISTERS = 255, MAX_RAISED = 240, MIN_REGISTERS = 24, ROOMY_PRODUCER = 40, STEP = 8 };
  int per_thread = TT_SM_REGISTERS / (TT_GROUP_WARPS * 32);
  int plain = per_thread / ((occupancy * (consumer_warps + 1) + TT_GROUP_WARPS - 1) / TT_GROUP_WARPS) / STEP * STEP;
  if (plain >= MAX_RAISED || consumer_warps % TT_GROUP_WARPS) {
    plain = TT_MIN(plain, MAX_REGISTERS);
    return (tt_register_plan){consumer_warps + 1, plain, plain, plain};
  }
  int groups = consumer_warps / TT_GROUP_WARPS, launch = per_thread / occupancy / (groups + 1) / STEP * STEP;
  int pool = launch * (groups + 1);
  int producer = groups > 1 && occupancy == 1 ? ROOMY_PRODUCER : MIN_REGISTERS;
  int consumer = TT_MIN((pool - producer) / groups / STEP * STEP, MAX_RAISED);
  return (tt_register_plan){consumer_warps + TT_GROUP_WARPS, launch, consumer, producer};
}

/// What a variant's heaviest loop needs.
typedef struct demand {
  int64_t rows;       // the fewest of any dot
  int64_t words;      // of 32 bits, in the accumulators and the operands that stay in registers
  int64_t ring_bytes; // loaded in one iteration
  int64_t once_bytes; // loaded outside loops
  bool chained;       // a dot's operand is computed, as in attention
} demand;

static int64_t bytes_of(tt_type *tile) { return tile->num_elements * tt_element_bytes(tile); }

static bool is_loaded(tt_value *operand) {
  while (tt_defined_by(operand, TT_TRITON_TRANS) || tt_defined_by(operand, TT_TRITON_RESHAPE))
    operand = operand->op->operands[0];
  return !operand->op || operand->op->kind == TT_TRITON_DESCRIPTOR_LOAD || operand->op->kind == TT_TRITON_LOAD;
}

static void add_loop(demand *d, tt_op *loop) {
  int64_t words = 0, bytes = 0;
  TT_FOR_OPS (op, tt_scf_for_body(loop)) {
    if (op->kind == TT_TRITON_DESCRIPTOR_LOAD)
      bytes += bytes_of(tt_result(op)->type);
    if (op->kind != TT_TRITON_DOT)
      continue;
    tt_type *result = tt_result(op)->type;
    tt_value *a = tt_triton_dot_a(op);
    bool computed = !is_loaded(a) && tt_is_defined_within(a, loop);
    d->rows = TT_MIN(d->rows, result->shape[result->rank - 2]);
    d->chained |= computed && words;
    words += (bytes_of(result) + (computed ? bytes_of(a->type) : 0)) / 4;
  }
  d->words = TT_MAX(d->words, words);
  d->ring_bytes = TT_MAX(d->ring_bytes, bytes);
}

static demand demand_of(tt_op *variant) {
  demand d = {.rows = TT_MAX_TENSOR_ELEMENTS};
  TT_FOR_NESTED_OPS (op, variant) {
    if (op->kind == TT_SCF_FOR)
      add_loop(&d, op);
    if (op->kind == TT_TRITON_DESCRIPTOR_LOAD && !tt_enclosing_op(op, TT_TRAIT_LOOP))
      d.once_bytes += bytes_of(tt_result(op)->type);
  }
  return d;
}

static bool registers_fit(const demand *d, int warps, int occupancy) {
  return d->words / (warps * 32) + SPARE_REGISTERS <= tt_plan_registers(warps, occupancy).consumer;
}

static int choose_warps(const demand *d) {
  int warps = d->rows >= 2 * GROUP_ROWS ? 2 * TT_GROUP_WARPS : TT_GROUP_WARPS;
  while (warps < 4 * TT_GROUP_WARPS && !registers_fit(d, warps, 1))
    warps *= 2;
  return registers_fit(d, warps, 1) ? warps : 2 * TT_GROUP_WARPS;
}

/// A lone warp group leaves the matrix engine idle whenever it computes, so other blocks should fill the gaps.
static int choose_occupancy(const demand *d, int warps) {
  enum { MAX_OCCUPANCY = 3, STAGING_BYTES = 4096 };
  int stages = d->chained ? MIN_STAGES : 2 * MIN_STAGES;
  int64_t bytes = d->once_bytes + stages * d->ring_bytes + (int64_t)warps * STAGING_BYTES + 2 * TT_BLOCK_RESERVED_BYTES;
  int occupancy = warps > TT_GROUP_WARPS ? 1 : MAX_OCCUPANCY;
  while (occupancy > 1 && (occupancy * bytes > TT_SM_SHARED_BYTES || !registers_fit(d, warps, occupancy)))
    occupancy--;
  return occupancy;
}

static bool takes_descriptors(const tt_op *variant) {
  tt_types inputs = tt_function_signature(variant)->inputs;
  for (int i = 0; i < inputs.count; i++)
    if (tt_is_descriptor(inputs.at[i]))
      return true;
  return false;
}

static void plan(tt_op *variant, const tt_tritongpu_plan_roles_options *options, tt_arena *arena) {
  tt_slice slice = tt_slice_loads(variant, arena);
  if (!slice.loads[0]) {
    if (takes_descriptors(variant))
      tt_drop_variant(variant, variant, "nothing uses the tiles that it loads");
    return;
  }
  if (slice.obstacle) {
    tt_drop_variant(variant, slice.obstacle, "its loads depend on this operation, which cannot run ahead of the rest");
    return;
  }
  demand d = demand_of(variant);
  int warps = options->warps ? (int)options->warps : choose_warps(&d);
  int occupancy = options->occupancy ? (int)options->occupancy : choose_occupancy(&d, warps);
  tt_context *ctx = tt_op_context(variant);
  tt_set_attr(variant, TT_NUM_WARPS_ATTR, tt_i32_attr(ctx, warps));
  tt_set_attr(variant, TT_OCCUPANCY_ATTR, tt_i32_attr(ctx, occupancy));
  if (options->pairs && d.rows >= 2 * GROUP_ROWS && occupancy == 1)
    tt_set_attr(variant, TT_PAIRS_ATTR, tt_unit_attr(ctx));
}

bool tt_tritongpu_plan_roles(tt_op *root, const tt_tritongpu_plan_roles_options *options, tt_arena *arena) {
  if (options->warps < 0 || options->warps > 16 || (options->warps && !tt_is_power_of_two(options->warps)) ||
      options->occupancy < 0 || options->occupancy > 3)
    return tt_op_error(root, "tritongpu-plan-roles takes a power of two up to 16 for warps, and up to 3 for occupancy");
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if ((*op)->block && tt_op_attr(*op, TT_VARIANT_OF_ATTR) && tt_launch_function_of(*op))
      plan(*op, options, arena);
  return true;
}
