// Plans the move of a tile from one register layout to another: within each thread, by shuffles within each warp, or
// through shared memory. Each basis of a layout is one bit of the index, so sets of bases are bit masks here.

#include "tt/Support/Containers.h"
#include "tt/Support/LayoutPlan.h"

#include <assert.h>
#include <limits.h>

/// What the barriers of one round cost, in the unit of one turn of the banks.
enum { ROUND_COST = 24 };

typedef struct conversion {
  const tt_layout *from, *to;
  const tt_conversion_options *options;
  int element_bytes;
  uint32_t all, from_registers, to_registers;
} conversion;

static uint32_t take_lowest(uint32_t *bits) {
  uint32_t lowest = *bits & -*bits;
  *bits ^= lowest;
  return lowest;
}

static int elements_log2(const conversion *c, int bytes) {
  return tt_log2((uint64_t)TT_MAX(bytes / c->element_bytes, 1));
}

// Shuffles.
//
// A bit that moves from the register number to the lane number is paired with one that moves the other way, and the
// step stands for their XOR. Then every lane sends and receives something useful in every step. A bit without a partner
// takes the place of a lane bit along which the source holds copies: there, each copy offers another register.

static void add_step(tt_shuffle_plan *plan, uint32_t sent, uint32_t lane, uint32_t received) {
  tt_linear_append(&plan->sent.step, sent);
  tt_linear_append(&plan->lane.step, lane);
  tt_linear_append(&plan->received.step, received);
}

static bool stays_within_warps(const conversion *c) {
  for (int i = 0; i < c->from->warp.count; i++)
    if (c->from->warp.bases[i] && c->from->warp.bases[i] != c->to->warp.bases[i])
      return false;
  return true;
}

/// Makes bit `thread` of the receiver's number choose the source register with the index bit `bit`.
static bool route_register(const conversion *c, tt_shuffle_plan *plan, int thread, uint32_t bit, uint32_t *partners,
                           uint32_t *spare_lanes) {
  uint32_t reg = tt_linear_inputs_touching(&c->from->reg, bit), lane;
  if (thread >= c->from->lane.count) {
    plan->sent.thread.bases[thread] = reg;
    return true;
  }
  if (*spare_lanes >> thread & 1) {
    lane = 1u << thread;
    *spare_lanes ^= lane;
  } else if (*partners) {
    uint32_t partner = take_lowest(partners), received = tt_linear_inputs_touching(&c->to->reg, partner);
    lane = tt_linear_inputs_touching(&c->from->lane, partner);
    plan->received.thread.bases[thread] = received;
    add_step(plan, reg, lane, received);
  } else if (!(lane = take_lowest(spare_lanes))) {
    return false;
  }
  plan->sent.thread.bases[tt_log2(lane)] = reg;
  plan->lane.thread.bases[thread] = lane;
  return true;
}

static bool plan_shuffles(const conversion *c, tt_shuffle_plan *plan) {
  if (!stays_within_warps(c))
    return false;
  tt_linear_map threads = tt_layout_threads(c->to);
  *plan = (tt_shuffle_plan){0};
  plan->sent.thread.count = plan->lane.thread.count = plan->received.thread.count = threads.count;
  for (int i = 0; i < c->to->reg.count; i++)
    if (c->to->reg.bases[i] & c->from_registers)
      add_step(plan, tt_linear_inputs_touching(&c->from->reg, c->to->reg.bases[i]), 0, 1u << i);
  plan->word_bits = TT_MIN(plan->sent.step.count, elements_log2(c, 4));

  uint32_t partners = c->to_registers & ~c->from_registers, spare_lanes = tt_linear_unused_inputs(&c->from->lane);
  for (int i = 0; i < threads.count; i++) {
    uint32_t bit = threads.bases[i];
    if (!(bit & c->from_registers))
      plan->lane.thread.bases[i] = tt_linear_inputs_touching(&c->from->lane, bit);
    else if (!route_register(c, plan, i, bit, &partners, &spare_lanes))
      return false;
  }
  while (partners) {
    uint32_t bit = take_lowest(&partners);
    add_step(plan, 0, tt_linear_inputs_touching(&c->from->lane, bit), tt_linear_inputs_touching(&c->to->reg, bit));
  }
  for (int i = 0; i < c->from->lane.count; i++)
    plan->lane.thread.bases[i] ^= spare_lanes & 1u << i;

  tt_linear_map own = tt_linear_from_mask(tt_low_bits(c->from->lane.count));
  own.count = threads.count;
  plan->own_lane = !tt_linear_image_bits(&plan->lane.step) && tt_linear_equal(&plan->lane.thread, &own);
  return true;
}

/// Two selects issue in the time of one shuffle.
static int shuffle_cost(const conversion *c, const tt_shuffle_plan *plan) {
  int words = TT_MAX(c->element_bytes / 4, 1) << (plan->sent.step.count - plan->word_bits);
  int selects = __builtin_popcount(tt_linear_inputs_touching(&plan->sent.thread, ~0u)) +
                __builtin_popcount(tt_linear_inputs_touching(&plan->received.thread, ~0u));
  return words * (selects + (plan->own_lane ? 0 : 2)) / 2;
}

// Shared memory.
//
// The index bits at the lowest offsets, the "run", decide which instructions the two sides can use. A few runs are
// tried; each is completed to a layout that spreads both sides' lanes over the banks, and the cheapest wins.

/// Appends the bases of `source` that lie in `wanted` and are new, until `map` has `count` of them.
static void extend(tt_linear_map *map, const tt_linear_map *source, uint32_t wanted, int count) {
  wanted &= ~tt_linear_image_bits(map);
  for (int i = 0; i < source->count && map->count < count; i++)
    if (source->bases[i] & wanted)
      tt_linear_append(map, source->bases[i]);
}

/// Best are the bits that both sides hold in registers: with any other, some of the source's threads idle.
static tt_linear_map choose_rounds(const conversion *c, uint32_t run) {
  int count = __builtin_popcount(c->all) - elements_log2(c, c->options->scratch_bytes);
  const tt_linear_map *holders[] = {&c->from->reg, &c->from->warp, &c->from->lane};
  tt_linear_map rounds = {0};
  for (int h = 0; h < TT_COUNT(holders); h++)
    for (int i = holders[h]->count - 1; i >= 0 && rounds.count < count; i--)
      if (holders[h]->bases[i] & c->to_registers & ~run)
        tt_linear_append(&rounds, holders[h]->bases[i]);
  return rounds;
}

/// Plans both sides for the memory whose offsets hold `elements`. The bits of the rounds have no offset.
static void plan_sides(const conversion *c, const tt_linear_map *elements, tt_exchange_plan *plan) {
  tt_linear_map absent =
      tt_linear_from_mask(tt_low_bits(tt_tile_bits(&c->from->shape)) & ~tt_linear_image_bits(elements));
  tt_linear_map whole = tt_linear_concat(elements, &absent), offsets = tt_linear_invert(&whole, whole.count);
  for (int i = 0; i < offsets.count; i++)
    offsets.bases[i] &= tt_low_bits(elements->count);
  plan->store = tt_plan_access(c->from, &offsets, c->element_bytes,
                               c->options->matrix_stores ? TT_MATRIX_STORE : TT_VECTORS_ONLY);
  plan->load =
      tt_plan_access(c->to, &offsets, c->element_bytes, c->options->matrix_loads ? TT_MATRIX_LOAD : TT_VECTORS_ONLY);
  plan->bytes = c->element_bytes << elements->count;
}

/// The index bits in which the addresses that are served together differ.
static uint32_t phase_bits(const tt_access_plan *plan, const tt_linear_map *elements) {
  uint32_t bits = 0;
  for (int i = 0; i < plan->phase_bits; i++)
    bits |= tt_linear_apply(elements, plan->thread_offset.bases[i]);
  return bits;
}

/// A side is free of conflicts if no step between rows of banks lies within its phase. Safe steps are the bits that
/// neither phase has, and the XOR of a bit that only one has with a bit that only the other has.
static tt_linear_map swizzle(const conversion *c, tt_linear_map elements, uint32_t rest, uint32_t stored,
                             uint32_t loaded) {
  int word_count = elements_log2(c, TT_BANK_BYTES), row_count = elements_log2(c, TT_BANK_ROW_BYTES);
  tt_linear_map bits = tt_linear_from_mask(rest);
  uint32_t preferred[] = {stored & loaded, stored | loaded, rest};
  for (int i = 0; i < TT_COUNT(preferred); i++)
    extend(&elements, &bits, preferred[i], word_count);
  uint32_t run = tt_linear_image_bits(&elements);

  // The larger phase gets banks of its own.
  bool stored_first = __builtin_popcount(stored & ~run) >= __builtin_popcount(loaded & ~run);
  uint32_t first = stored_first ? stored : loaded, second = stored_first ? loaded : stored;
  uint32_t in_banks[] = {first & second, first, second, rest};
  for (int i = 0; i < TT_COUNT(in_banks); i++)
    extend(&elements, &bits, in_banks[i], row_count);

  uint32_t placed = tt_linear_image_bits(&elements), free_banks = placed & ~run & ~second;
  for (rest &= ~placed; rest;) {
    uint32_t bit = take_lowest(&rest);
    tt_linear_append(&elements, bit & second ? bit | take_lowest(&free_banks) : bit);
  }
  return elements;
}

/// Besides the banks' turns, each instruction takes an issue slot, and a round repeats them.
static int exchange_cost(const tt_exchange_plan *plan) {
  int instructions = tt_access_count(&plan->store) + tt_access_count(&plan->load);
  return (plan->store.wavefronts + plan->load.wavefronts + instructions + ROUND_COST) << plan->rounds.count;
}

static void try_run(const conversion *c, const tt_linear_map *run, tt_conversion_plan *best) {
  if (tt_linear_unused_inputs(run))
    return;
  tt_exchange_plan plan = {.rounds = choose_rounds(c, tt_linear_image_bits(run))};
  uint32_t rest = c->all & ~tt_linear_image_bits(run) & ~tt_linear_image_bits(&plan.rounds);
  tt_linear_map others = tt_linear_from_mask(rest), elements = tt_linear_concat(run, &others);
  plan_sides(c, &elements, &plan);
  // Swizzling can narrow an access that was wider than the run by chance, and so change its phase once.
  for (int i = 0; i < 2 && (plan.store.conflicts > 1 || plan.load.conflicts > 1); i++) {
    elements = swizzle(c, *run, rest, phase_bits(&plan.store, &elements), phase_bits(&plan.load, &elements));
    plan_sides(c, &elements, &plan);
  }
  if (exchange_cost(&plan) < best->cost)
    *best = (tt_conversion_plan){.kind = TT_CONVERT_SHARED, .cost = exchange_cost(&plan), .exchange = plan};
}

/// Tries the runs that suit the instructions of one side.
static void try_side(const conversion *c, const tt_layout *side, bool matrices, tt_conversion_plan *best) {
  int most = elements_log2(c, TT_ACCESS_BYTES);
  tt_linear_map run = {0};
  extend(&run, &side->reg, c->from_registers & c->to_registers, most);
  int common = run.count;
  extend(&run, &side->reg, c->all, most);
  for (tt_linear_map part = run; part.count >= TT_MAX(common - 1, 0); part.count--)
    try_run(c, &part, best);
  if (!matrices)
    return;

  const uint32_t *lane = side->lane.bases;
  if (c->element_bytes <= TT_BANK_BYTES && run.count >= elements_log2(c, TT_BANK_BYTES)) {
    run.count = elements_log2(c, TT_BANK_BYTES);
    tt_linear_append(&run, lane[0]);
    tt_linear_append(&run, lane[1]);
    try_run(c, &run, best);
  }
  if (c->element_bytes == 2)
    try_run(c, &(tt_linear_map){3, {lane[2], lane[3], lane[4]}}, best);
}

tt_conversion_plan tt_plan_conversion(const tt_layout *from, const tt_layout *to, int element_bytes,
                                      const tt_conversion_options *options) {
  tt_linear_map threads = tt_layout_threads(from);
  conversion c = {.from = from,
                  .to = to,
                  .options = options,
                  .element_bytes = element_bytes,
                  .all = tt_linear_image_bits(&from->reg) | tt_linear_image_bits(&threads),
                  .from_registers = tt_linear_image_bits(&from->reg),
                  .to_registers = tt_linear_image_bits(&to->reg)};
  tt_conversion_plan best = {.kind = TT_CONVERT_SHUFFLES, .cost = INT_MAX};
  if (options->route != TT_THROUGH_MEMORY) {
    if (tt_layout_is_local(from, to))
      return (tt_conversion_plan){.kind = TT_CONVERT_REGISTERS, .registers = tt_layout_register_map(from, to)};
    if (plan_shuffles(&c, &best.shuffle))
      best.cost = shuffle_cost(&c, &best.shuffle);
  }
  if (best.cost > ROUND_COST && options->route != TT_WITHIN_WARPS) {
    try_side(&c, to, options->matrix_loads, &best);
    try_side(&c, from, options->matrix_stores, &best);
  }
  assert(best.cost < INT_MAX);
  return best;
}
