// cp.async, TMA, and the mbarriers that count their bytes.

#include "Machine.h"

enum { MAP_BYTES = 128, MAP_ALIGNMENT = 64, BOX_ALIGNMENT = 128 };

typedef struct mbarrier {
  int32_t bytes;
  uint16_t pending, count : 15, phase : 1;
} mbarrier;

static mbarrier *mbarrier_at(const thread *t, uint64_t address) {
  return (mbarrier *)sim_memory(t, SHARED, address, sizeof(mbarrier), sizeof(mbarrier));
}

static void advance(const thread *t, mbarrier *m, int arrivals, int bytes) {
  if (m->pending < arrivals)
    sim_fault(t, "the mbarrier expects no more arrivals");
  m->pending -= arrivals;
  m->bytes += bytes;
  if (!m->pending && !m->bytes) {
    m->pending = m->count;
    m->phase ^= 1;
  }
}

static bool run_init(thread *t, const instruction *in) {
  *mbarrier_at(t, address_of(t, in, 0)) = (mbarrier){0, word_of(t, in, 1), word_of(t, in, 1), 0};
  return true;
}

static bool run_complete(thread *t, const instruction *in) {
  advance(t, mbarrier_at(t, address_of(t, in, 0)), 0, -(int)word_of(t, in, 1));
  return true;
}

static bool run_arrive(thread *t, const instruction *in) {
  advance(t, mbarrier_at(t, address_of(t, in, in->count > 1)), 1, says(in, ".expect_tx") ? (int)word_of(t, in, 2) : 0);
  return true;
}

static bool run_wait(thread *t, const instruction *in) {
  return (*part_of(t, in, 0, 0) = mbarrier_at(t, address_of(t, in, 1))->phase != (word_of(t, in, 2) & 1));
}

static bool run_copy(thread *t, const instruction *in) {
  size_t size = word_of(t, in, 2);
  char *to = sim_memory(t, SHARED, address_of(t, in, 0), size, size);
  if (in->count > 3 && word_of(t, in, 3) & 1)
    memset(to, 0, size);
  else
    memcpy(to, sim_memory(t, GLOBAL, address_of(t, in, 1), size, size), size);
  return true;
}

/// Returns the bytes of the box. What lies outside the tensor is read as zeros, and not written.
static int copy_box(const thread *t, const instruction *in, bool loads, uint64_t shared) {
  const sim_tensor_map *map = (void *)sim_memory(t, GENERIC, address_of(t, in, loads), MAP_BYTES, MAP_ALIGNMENT);
  int rank = in->operands[loads].count, size = (int)map->element_bytes, count = 1;
  if (rank != (int)map->last_dim + 1 || word_of(t, in, loads) * size % 16 || shared % BOX_ALIGNMENT)
    sim_fault(t, "the box is misaligned, or its rank is not the map's");
  for (int d = 0; d < rank; d++)
    count *= (int)map->box[d];
  for (int i = 0; i < count; i++) {
    uint64_t address = map->base;
    bool is_inside = true;
    for (int d = 0, rest = i; d < rank; rest /= (int)map->box[d++]) {
      int64_t at = (int32_t)*part_of(t, in, loads, d) + (int64_t)(rest % (int)map->box[d]);
      is_inside &= at >= 0 && at < map->sizes[d];
      address += (uint64_t)at * (d ? map->strides[d - 1] : (uint64_t)size);
    }
    int row = (int)map->box[0], offset = map->swizzle ? (i / row << (4 + map->swizzle)) + i % row * size : i * size;
    char *near = sim_memory(t, SHARED, (uint64_t)swizzled((int)shared + offset, 16 << map->swizzle), size, size);
    char *far = is_inside ? sim_memory(t, GLOBAL, address, size, size) : (char[sizeof(uint64_t)]){0};
    memcpy(loads ? near : far, loads ? far : near, size);
  }
  return count * size;
}

static bool run_tensor_copy(thread *t, const instruction *in) {
  if (says(in, ".bulk_group")) {
    copy_box(t, in, false, (uint32_t)address_of(t, in, 1));
    return true;
  }
  // Bit 0 stands for the thread's own block, as in an address.
  uint32_t blocks = says(in, ".multicast") ? (word_of(t, in, 3) & UINT16_MAX) << 1 : 1;
  for (uint32_t which = 0; blocks >> which; which++)
    if (blocks >> which & 1) {
      int bytes = copy_box(t, in, true, (uint32_t)address_of(t, in, 0) | which << RANK_SHIFT);
      advance(t, mbarrier_at(t, address_of(t, in, 2) | which << RANK_SHIFT), 0, -bytes);
    }
  return true;
}

static bool run_replace(thread *t, const instruction *in) {
  static const uint32_t element_bytes[] = {1, 2, 4, 4, 8, 8}; // of the integer types
  sim_tensor_map *map = (void *)sim_memory(t, in->space, address_of(t, in, 0), MAP_BYTES, MAP_BYTES);
  uint64_t value = *part_of(t, in, in->count - 1, 0);
  if (says(in, ".global_address"))
    map->base = value;
  else if (says(in, ".rank"))
    map->last_dim = value;
  else if (says(in, ".box_dim"))
    map->box[word_of(t, in, 1)] = value;
  else if (says(in, ".global_dim"))
    map->sizes[word_of(t, in, 1)] = value;
  else if (says(in, ".global_stride"))
    map->strides[word_of(t, in, 1)] = value;
  else if (says(in, ".elemtype") && value < TT_COUNT(element_bytes))
    map->element_bytes = element_bytes[value];
  else if (says(in, ".swizzle_mode"))
    map->swizzle = value;
  else if (value != says(in, ".element_stride"))
    sim_fault(t, "only the plain value of this field is known");
  return true;
}

const meaning sim_copy_meanings[] = {
    {"mbarrier.init", .run = run_init},
    {"mbarrier.complete_tx", .run = run_complete},
    {"mbarrier.arrive", .run = run_arrive},
    {"mbarrier.try_wait.parity", .run = run_wait},
    {"cp.async.ca", .run = run_copy},
    {"cp.async.cg", .run = run_copy},
    {"cp.async.mbarrier.arrive.noinc", .run = run_arrive},
    {"cp.async.commit_group", .run = ignore},
    {"cp.async.wait_group", .run = ignore},
    {"cp.async.bulk.tensor", .run = run_tensor_copy},
    {"cp.async.bulk.commit_group", .run = ignore},
    {"cp.async.bulk.wait_group", .run = ignore},
    {"tensormap.replace", .run = run_replace},
    {0},
};
