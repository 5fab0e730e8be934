// Instructions that move data between the lanes of a warp.

#include "Machine.h"

#define FOR_LANES(lane, mask)                                                                                          \
  for (int lane = 0; lane < WARP; lane++)                                                                              \
    if (mask >> lane & 1)

enum { MATRIX_ROWS = 8, ROW_BYTES = 16, UNDEFINED = 0x7bad7bad };

static void run_shuffle(thread *lanes, uint32_t mask, const instruction *in) {
  uint32_t words[WARP];
  for (int lane = 0; lane < WARP; lane++)
    words[lane] = mask >> lane & 1 ? word_of(&lanes[lane], in, 1) : UNDEFINED;
  bool up = says(in, ".up"), down = says(in, ".down"), butterfly = says(in, ".bfly");
  FOR_LANES(lane, mask) {
    const thread *t = &lanes[lane];
    int b = (int)(word_of(t, in, 2) % WARP), segment = (int)(word_of(t, in, 3) >> 8) % WARP;
    int limit = (lane & segment) | ((int)(word_of(t, in, 3) % WARP) & ~segment);
    int from = up ? lane - b : down ? lane + b : butterfly ? lane ^ b : (lane & segment) | (b & ~segment);
    bool is_valid = up ? from >= limit : from <= limit;
    *part_of(t, in, 0, 0) = words[is_valid ? from : lane];
    if (in->operands[0].count > 1)
      *part_of(t, in, 0, 1) = is_valid;
  }
}

static void run_redux(thread *lanes, uint32_t mask, const instruction *in) {
  uint64_t result = word_of(&lanes[__builtin_ctz(mask)], in, 1);
  FOR_LANES(lane, (mask & (mask - 1)))
  result = sim_combine(in, result, word_of(&lanes[lane], in, 1));
  FOR_LANES(lane, mask)
  *part_of(&lanes[lane], in, 0, 0) = result;
}

static void run_elect(thread *lanes, uint32_t mask, const instruction *in) {
  FOR_LANES(lane, mask) {
    *part_of(&lanes[lane], in, 0, 0) = (uint64_t)__builtin_ctz(mask);
    *part_of(&lanes[lane], in, 0, 1) = lane == __builtin_ctz(mask);
  }
}

static void run_activemask(thread *lanes, uint32_t mask, const instruction *in) {
  FOR_LANES(lane, mask)
  *part_of(&lanes[lane], in, 0, 0) = mask;
}

static void only_meet(thread *lanes, uint32_t mask, const instruction *in) { (void)lanes, (void)mask, (void)in; }

/// Lanes 8 m to 8 m + 7 give the rows of matrix m. A lane holds two neighbours in row lane / 4, or in that column.
static void move_matrices(thread *lanes, uint32_t mask, const instruction *in) {
  bool loads = *in->opcode == 'l', transposes = says(in, ".trans");
  int fragment = !loads, count = in->operands[fragment].count;
  char *rows[WARP];
  if (mask != UINT32_MAX)
    sim_fault(&lanes[__builtin_ctz(mask)], "some lanes have exited");
  for (int i = 0; i < MATRIX_ROWS * count; i++)
    rows[i] = sim_memory(&lanes[i], in->space, address_of(&lanes[i], in, loads), ROW_BYTES, ROW_BYTES);
  for (int m = 0; m < count; m++)
    for (int i = 0; i < 2 * WARP; i++) {
      int row = transposes ? i % 8 : i / 8, column = transposes ? i / 8 : i % 8;
      char *element = rows[MATRIX_ROWS * m + row] + 2 * column;
      char *half = (char *)part_of(&lanes[i / 2], in, fragment, m) + i % 2 * 2;
      memcpy(loads ? half : element, loads ? element : half, 2);
    }
}

const meaning sim_warp_meanings[] = {
    {"shfl.sync", .run_warp = run_shuffle, .lanes = NAMED_LANES},
    {"redux.sync", .run_warp = run_redux, .lanes = NAMED_LANES},
    {"elect.sync", .run_warp = run_elect, .lanes = NAMED_LANES},
    {"bar.warp.sync", .run_warp = only_meet, .lanes = NAMED_LANES},
    {"activemask", .run_warp = run_activemask, .lanes = PRESENT_LANES},
    {"ldmatrix", .run_warp = move_matrices},
    {"stmatrix", .run_warp = move_matrices},
    {"mma", .run_warp = sim_run_mma},
    {"wgmma.mma_async", .run_warp = sim_run_wgmma},
    {"wgmma", .run_warp = only_meet},
    {0},
};
