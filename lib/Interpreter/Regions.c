// Reductions, scans and maps. Their region runs as a warp would, with one combination in each lane.

#include "Engine.h"

actor tt_start_combiner(actor *outer, const code *region, int lane) {
  actor a = *outer;
  a.code = region;
  a.outer_lane = outer->outer_lane < 0 ? lane : outer->outer_lane;
  a.nest_lane = outer->nest_lane < 0 ? lane : outer->nest_lane;
  a.frame = tt_new_frame(a.machine, region->frame_size);
  for (const capture *c = region->captures; c != region->captures + region->num_captures; c++)
    for (int word = 0; word < c->inner.size; word++)
      words_at(&a, c->inner)[word] = words_at(outer, c->outer)[word / WARP * outer->lanes + lane];
  return a;
}

bool tt_finish_combiner(actor *outer, actor *a) {
  tt_free_frame(a->frame);
  return (a->state != FAILED && outer->state != FAILED) || stop(outer, FAILED);
}

bool tt_run_combiner(actor *a, int count) {
  tt_start_actor(a, count);
  do
    tt_resume_actor(a);
  while (a->state == POLLING);
  if (a->state == BLOCKED)
    tt_fault(a, ALL_LANES, "a region that combines elements cannot wait");
  return a->state == EXITED;
}

/// A tensor seen as [outer][length][inner], where `length` is along the axis. A line is one choice of the others.
typedef struct lines {
  int count, length, inner;
} lines;

static lines lines_along(tt_type *type, int64_t axis) {
  lines l = {(int)(type->num_elements / type->shape[axis]), (int)type->shape[axis], 1};
  for (int64_t dim = axis + 1; dim < type->rank; dim++)
    l.inner *= (int)type->shape[dim];
  return l;
}

static int line_start(lines l, int line) { return line / l.inner * l.length * l.inner + line % l.inner; }

/// For each of `count` pairs of places, combines the elements there into `targets`, which may be either list.
static bool combine_at(actor *a, uint64_t *const *tensors, int n, int count, const int *left, const int *right,
                       const int *targets) {
  for (int i = 0; i < n; i++)
    for (int lane = 0; lane < count; lane++) {
      argument(a, i)[lane] = tensors[i][left[lane]];
      argument(a, n + i)[lane] = tensors[i][right[lane]];
    }
  if (!tt_run_combiner(a, count))
    return false;
  for (int i = 0; i < n; i++)
    for (int lane = 0; lane < count; lane++)
      tensors[i][targets[lane]] = returned(a, i)[lane];
  return true;
}

/// Combines neighbours, then neighbouring pairs, and so on. That keeps the order, and rounding errors stay small.
static void reduce_in_place(actor *a, uint64_t *const *tensors, int n, lines l) {
  int left[WARP], right[WARP], count = 0;
  for (int gap = 1; gap < l.length; gap *= 2) {
    for (int line = 0; line < l.count; line++) {
      for (int i = 0, start = line_start(l, line); i + gap < l.length; i += 2 * gap) {
        left[count] = start + i * l.inner;
        right[count] = left[count] + gap * l.inner;
        bool is_last = line == l.count - 1 && i + 3 * gap >= l.length;
        if (++count < WARP && !is_last)
          continue;
        bool swaps = a->machine->options.variation % 2; // a target need not keep the order
        if (!combine_at(a, tensors, n, count, swaps ? right : left, swaps ? left : right, left))
          return;
        count = 0;
      }
    }
  }
}

static bool run_reduce(actor *outer, tt_op *op) {
  lines l = lines_along(op->operands[0]->type, tt_triton_reduce_axis(op));
  uint64_t *copies = NULL, **tensors = NULL;
  size_t size = (size_t)outer->ins->in->size;
  arrsetlen(copies, size * (size_t)op->num_operands + 1);
  for (int i = 0; i < op->num_operands; i++)
    arrput(tensors, memcpy(copies + i * size, operand_at(outer, i), size * sizeof(uint64_t)));
  actor a = tt_start_combiner(outer, outer->ins->data, 0);
  reduce_in_place(&a, tensors, op->num_operands, l);
  for (int i = 0; i < op->num_results; i++)
    for (int line = 0; line < l.count; line++)
      result_at(outer, i)[line] = tensors[i][line_start(l, line)];
  arrfree(copies);
  arrfree(tensors);
  return tt_finish_combiner(outer, &a);
}

static void scan_in_place(actor *a, uint64_t *const *tensors, int n, lines l, bool reverse) {
  int left[WARP], right[WARP], step = reverse ? -l.inner : l.inner;
  for (int first = 0; first < l.count; first += WARP) {
    int count = TT_MIN(l.count - first, WARP);
    for (int lane = 0; lane < count; lane++)
      right[lane] = line_start(l, first + lane) + (reverse ? (l.length - 1) * l.inner : 0);
    for (int i = 1; i < l.length; i++) {
      for (int lane = 0; lane < count; lane++)
        right[lane] = (left[lane] = right[lane]) + step;
      if (!combine_at(a, tensors, n, count, left, right, right))
        return;
    }
  }
}

static bool run_scan(actor *outer, tt_op *op) {
  uint64_t **tensors = NULL;
  tt_run_move(outer, op);
  for (int i = 0; i < op->num_results; i++)
    arrput(tensors, result_at(outer, i));
  actor a = tt_start_combiner(outer, outer->ins->data, 0);
  lines l = lines_along(op->operands[0]->type, tt_triton_scan_axis(op));
  scan_in_place(&a, tensors, op->num_results, l, tt_triton_scan_reverse(op));
  arrfree(tensors);
  return tt_finish_combiner(outer, &a);
}

/// The region takes `pack` elements of the first tensor, then of the second, and returns its results likewise.
static bool run_map(actor *outer, tt_op *op) {
  int pack = (int)tt_triton_map_elementwise_pack(op), size = (int)outer->ins->out->size;
  actor a = tt_start_combiner(outer, outer->ins->data, 0);
  for (int first = 0; first < size; first += pack * WARP) {
    int count = TT_MIN((size - first + pack - 1) / pack, WARP);
    for (int i = 0; i < op->num_operands * pack; i++)
      for (int lane = 0; lane < count; lane++)
        argument(&a, i)[lane] = operand_at(outer, i / pack)[TT_MIN(first + lane * pack + i % pack, size - 1)];
    if (!tt_run_combiner(&a, count))
      break;
    for (int i = 0; i < op->num_results * pack; i++)
      for (int lane = 0; lane < count && first + lane * pack + i % pack < size; lane++)
        result_at(outer, i / pack)[first + lane * pack + i % pack] = returned(&a, i)[lane];
  }
  return tt_finish_combiner(outer, &a);
}

bool tt_prepare_combiner(decoder *d, instruction *ins) { return (ins->data = tt_decode_combiner(d, ins->op)); }

const meaning tt_region_meanings[] = {
    {TT_TRITON_REDUCE, run_reduce, TILE_LEVEL, tt_prepare_combiner},
    {TT_TRITON_SCAN, run_scan, TILE_LEVEL, tt_prepare_combiner},
    {TT_TRITON_MAP_ELEMENTWISE, run_map, TILE_LEVEL, tt_prepare_combiner},
    {0},
};
