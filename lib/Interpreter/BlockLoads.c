// Ponte Vecchio's 2D block loads, by "Mapping Block Data to Invocations" and "Restrictions" of SPV_INTEL_2d_block_io,
// and the ops that pass between lanes and whole subgroups. A pitch and a width have the stricter rules of Intel's
// OpenCL extension.

#include "Engine.h"

#include <inttypes.h>

enum { BASE_ALIGNMENT = 64, LEAST_WIDTH = 64, PITCH_ALIGNMENT = 16, WORD = 4, MOST_SIZE = 1 << 24 };

bool tt_prepare_subgroup(decoder *d, instruction *ins) {
  (void)d;
  return tt_warp_size(ins->op) == TT_XE_LANES ||
         tt_op_error(ins->op, "%s needs Intel's subgroups of %d lanes", ins->op->info->name, TT_XE_LANES);
}

typedef struct surface {
  uint64_t base;
  int64_t width, height, pitch; // in bytes, rows and bytes
  int64_t left, top;            // of the block, in bytes and rows
} surface;

static const char *broken_rule(const surface *s) {
  if (s->base % BASE_ALIGNMENT)
    return "its base must be a multiple of 64";
  if (s->width < LEAST_WIDTH || s->width > MOST_SIZE || s->width % WORD)
    return "its width must be a multiple of 4 from 64 to 2^24";
  if (s->height < 1 || s->height > MOST_SIZE)
    return "its height must be from 1 to 2^24";
  if (s->pitch < s->width || s->pitch > MOST_SIZE || s->pitch % PITCH_ALIGNMENT)
    return "its pitch must be a multiple of 16 from the width to 2^24";
  return s->left % WORD ? "a block must start at a multiple of 4 bytes" : NULL;
}

/// Where byte `at` of a lane's result lies in the block.
typedef struct block_place {
  int row, byte;
} block_place;

static block_place place_in_block(tt_xe_block_form form, int size, int lane, int at) {
  enum { PLAIN_ROWS = 8, PLAIN_ROW_BYTES = 32, LANE_BYTES = PLAIN_ROW_BYTES / TT_XE_LANES };
  if (form == TT_XE_TRANSPOSED) // a column of words becomes a row, of which each lane takes one
    return (block_place){lane, at};
  if (form == TT_XE_PACKED) // each word holds consecutive rows of one column, the first lowest
    return (block_place){at / size, lane * size + at % size};
  int row = at / LANE_BYTES;
  return (block_place){row % PLAIN_ROWS, row / PLAIN_ROWS * PLAIN_ROW_BYTES + lane * LANE_BYTES + at % LANE_BYTES};
}

static bool run_block_load(actor *a, tt_op *op) {
  if (!tt_require_convergence(a))
    return false;
  for (int i = 0; i < op->num_operands; i++)
    for (int lane = 1; lane < TT_XE_LANES; lane++)
      if (operand_at(a, i)[lane] != *operand_at(a, i))
        return tt_fault(a, lane, "the lanes of a subgroup give xe.block_load different operands");
  tt_xe_block_form form = tt_xe_block_load_form(op);
  int size = tt_element_bytes(tt_result(op)->type);
  surface s = {*operand_at(a, 0),
               signed_operand(a, tt_xe_block_load_width(op), 0),
               signed_operand(a, tt_xe_block_load_height(op), 0),
               signed_operand(a, tt_xe_block_load_pitch(op), 0),
               signed_operand(a, tt_xe_block_load_x(op), 0) * (form == TT_XE_TRANSPOSED ? WORD : size),
               signed_operand(a, tt_xe_block_load_y(op), 0)};
  if (broken_rule(&s))
    return tt_fault(a, ALL_LANES,
                    "xe.block_load cannot read %" PRId64 " rows of %" PRId64 " bytes, %" PRId64 " apart: %s", s.height,
                    s.width, s.pitch, broken_rule(&s));
  for (int word = 0; word < a->ins->out->size; word++) {
    block_place place = place_in_block(form, size, word % TT_XE_LANES, word / TT_XE_LANES * size);
    int64_t row = s.top + place.row, byte = s.left + place.byte;
    result_at(a, 0)[word] = 0;
    if (row < 0 || row >= s.height || byte < 0 || byte >= s.width)
      continue;
    const uint8_t *bytes = tt_global_bytes(a, s.base + (uint64_t)(row * s.pitch + byte), size, ALL_LANES);
    if (!bytes)
      return false;
    result_at(a, 0)[word] = load_element(bytes, size);
  }
  return true;
}

/// Every lane has its own copy of a whole vector.
static bool run_shares(actor *a, tt_op *op) {
  bool deals = op->kind == TT_XE_TO_LANES;
  int64_t unit = tt_attr_int(op->props[0]), count = (deals ? op->operands[0] : tt_result(op))->type->num_elements;
  for (int64_t i = 0; i < count; i++) {
    int64_t owner = i / unit % TT_XE_LANES, word = (i / unit / TT_XE_LANES * unit + i % unit) * TT_XE_LANES + owner;
    if (deals)
      result_at(a, 0)[word] = operand_at(a, 0)[i * TT_XE_LANES + owner];
    for (int lane = 0; !deals && lane < TT_XE_LANES; lane++)
      result_at(a, 0)[i * TT_XE_LANES + lane] = operand_at(a, 0)[word];
  }
  return tt_require_convergence(a);
}

const meaning tt_block_load_meanings[] = {
    {TT_XE_BLOCK_LOAD, run_block_load, THREAD_LEVEL, tt_prepare_subgroup},
    {TT_XE_TO_LANES, run_shares, THREAD_LEVEL, tt_prepare_subgroup},
    {TT_XE_FROM_LANES, run_shares, THREAD_LEVEL, tt_prepare_subgroup},
    {0},
};
