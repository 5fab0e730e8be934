// Chooses the instruction that moves a tile between registers and shared memory.
//
// An instruction fixes which registers or lanes cover the lowest bits of an offset. It applies if the layout has such
// registers and lanes, and if all others keep clear of those bits, so that every address is aligned.

#include "tt/Support/Containers.h"
#include "tt/Support/LayoutPlan.h"

enum { MATRIX_LANE_BITS = 5, MATRIX_ROW_BITS = 3, MOST_MATRIX_BITS = 2 };

/// The offsets that each bit of a register, lane and warp number flips.
typedef struct placement {
  tt_linear_map reg, lane, warp;
  int element_bytes;
  uint32_t free_registers; // bits of the register number that the plan has not used yet
} placement;

static int elements_log2(const placement *p, int bytes) {
  return tt_log2((uint64_t)TT_MAX(bytes / p->element_bytes, 1));
}

static void take_register(placement *p, tt_access_plan *plan, int bit) {
  p->free_registers &= ~(1u << bit);
  tt_linear_append(&plan->registers, 1u << bit);
}

/// Takes the registers at offsets 1, 2, 4 and so on.
static bool take_run(placement *p, tt_access_plan *plan, int bits) {
  for (int i = 0; i < bits; i++) {
    int bit = 0;
    while (bit < p->reg.count && p->reg.bases[bit] != 1u << i)
      bit++;
    if (bit == p->reg.count)
      return false;
    take_register(p, plan, bit);
  }
  return true;
}

/// Takes the first free register, whose offset goes to `map`.
static void take_next(placement *p, tt_access_plan *plan, tt_linear_map *map) {
  int bit = __builtin_ctz(p->free_registers);
  take_register(p, plan, bit);
  tt_linear_append(map, p->reg.bases[bit]);
}

/// Addresses conflict if they differ by whole rows of banks. The ranks count distinct units and distinct banks.
static int count_conflicts(const tt_access_plan *plan, int unit_bits, int row_bits) {
  tt_linear_map units = {0}, banks = {0};
  for (int i = 0; i < plan->phase_bits; i++) {
    tt_linear_append(&units, plan->thread_offset.bases[i] >> unit_bits);
    tt_linear_append(&banks, (plan->thread_offset.bases[i] & tt_low_bits(row_bits)) >> unit_bits);
  }
  return 1 << (tt_linear_rank(&units) - tt_linear_rank(&banks));
}

/// Adds the warps and the remaining registers. An address stands for `run_bytes`, and `lane_bits` lanes give one.
static bool finish(placement *p, tt_access_plan *plan, int run_bytes, int lane_bits) {
  plan->width_bits = plan->registers.count;
  plan->thread_offset.count = p->lane.count;
  plan->thread_offset = tt_linear_concat(&plan->thread_offset, &p->warp);
  while (p->free_registers)
    take_next(p, plan, &plan->access_offset);
  uint32_t address_bits = tt_linear_image_bits(&plan->thread_offset) | tt_linear_image_bits(&plan->access_offset);
  if (address_bits & tt_low_bits(elements_log2(p, run_bytes)))
    return false;

  int unit_bytes = TT_MAX(run_bytes, TT_BANK_BYTES);
  plan->phase_bits = TT_MIN(tt_log2((uint64_t)(TT_BANK_ROW_BYTES / unit_bytes)), lane_bits);
  plan->conflicts = count_conflicts(plan, elements_log2(p, unit_bytes), elements_log2(p, TT_BANK_ROW_BYTES));
  plan->wavefronts = tt_access_count(plan) * plan->conflicts << (lane_bits - plan->phase_bits);
  return true;
}

static bool plan_vectors(placement p, int width_bits, tt_access_plan *plan) {
  *plan = (tt_access_plan){.kind = TT_ACCESS_VECTOR, .thread_offset = p.lane};
  return take_run(&p, plan, width_bits) && finish(&p, plan, p.element_bytes << width_bits, p.lane.count);
}

/// Each group of eight lanes gives the rows of one more matrix.
static bool finish_matrices(placement *p, tt_access_plan *plan) {
  while (p->free_registers && plan->thread_offset.count < MATRIX_ROW_BITS + MOST_MATRIX_BITS)
    take_next(p, plan, &plan->thread_offset);
  return finish(p, plan, TT_ACCESS_BYTES, plan->thread_offset.count);
}

/// Lane l holds word l % 4 of row l / 4 (PTX ISA, "ldmatrix").
static bool plan_matrices(placement p, tt_access_plan *plan) {
  const uint32_t *lane = p.lane.bases;
  int word_bits = elements_log2(&p, TT_BANK_BYTES);
  *plan = (tt_access_plan){.kind = TT_ACCESS_MATRIX, .thread_offset = {3, {lane[2], lane[3], lane[4]}}};
  return p.element_bytes <= TT_BANK_BYTES && lane[0] == 1u << word_bits && lane[1] == 2u << word_bits &&
         take_run(&p, plan, word_bits) && finish_matrices(&p, plan);
}

/// Lane l holds 16-bit element l / 4 of rows l % 4 * 2 and l % 4 * 2 + 1. Register `pair` tells these two apart.
static bool plan_transposed(placement p, int pair, tt_access_plan *plan) {
  const uint32_t *lane = p.lane.bases;
  int half_bits = elements_log2(&p, 2);
  *plan = (tt_access_plan){.kind = TT_ACCESS_MATRIX_TRANSPOSED,
                           .thread_offset = {3, {p.reg.bases[pair], lane[0], lane[1]}}};
  if (p.element_bytes > 2 || lane[2] != 1u << half_bits || lane[3] != 2u << half_bits || lane[4] != 4u << half_bits ||
      !take_run(&p, plan, half_bits) || !(p.free_registers >> pair & 1))
    return false;
  take_register(&p, plan, pair);
  return finish_matrices(&p, plan);
}

static void keep_better(tt_access_plan *best, const tt_access_plan *plan) {
  if (plan->width_bits > best->width_bits ||
      (plan->width_bits == best->width_bits && plan->wavefronts < best->wavefronts))
    *best = *plan;
}

tt_access_plan tt_plan_access(const tt_layout *layout, const tt_linear_map *offsets, int element_bytes,
                              tt_access_mode mode) {
  placement p = {.reg = tt_linear_compose(offsets, &layout->reg),
                 .lane = tt_linear_compose(offsets, &layout->lane),
                 .warp = tt_linear_compose(offsets, &layout->warp),
                 .element_bytes = element_bytes};
  p.free_registers = tt_linear_inputs_touching(&p.reg, ~0u);

  tt_access_plan best, plan;
  int width_bits = elements_log2(&p, TT_ACCESS_BYTES);
  while (!plan_vectors(p, width_bits, &best))
    width_bits--;

  // Every lane takes part in a matrix store, so none may hold a copy.
  if (mode == TT_VECTORS_ONLY || p.lane.count != MATRIX_LANE_BITS ||
      (mode == TT_MATRIX_STORE && tt_linear_unused_inputs(&p.lane)))
    return best;
  if (plan_matrices(p, &plan))
    keep_better(&best, &plan);
  for (int pair = 0; pair < p.reg.count; pair++)
    if (plan_transposed(p, pair, &plan))
      keep_better(&best, &plan);
  return best;
}
