// Addresses, loads, stores and atomics.

#include "Machine.h"

#include <inttypes.h>

typedef struct region {
  uintptr_t start;
  size_t size;
} region;

static region *regions;

void sim_allow(const void *memory, size_t size) { arrput(regions, ((region){(uintptr_t)memory, size})); }

void sim_forbid(const void *memory) {
  for (int i = 0; i < arrlen(regions); i++)
    if (regions[i].start == (uintptr_t)memory)
      arrdelswap(regions, i);
  if (!arrlen(regions))
    arrfree(regions);
}

static bool lies_in(region r, uint64_t address, size_t size) {
  return size <= r.size && address - r.start <= r.size - size;
}

static char *find(const thread *t, space space, uint64_t address, size_t size) {
  const launch *l = t->block->launch;
  size_t local_bytes = (size_t)l->program->local_bytes;
  if (space == LOCAL)
    return lies_in((region){0, local_bytes}, (uint32_t)address, size) ? t->local + (uint32_t)address : NULL;
  if (space == SHARED) {
    int rank = (int)((uint32_t)address >> RANK_SHIFT) - 1;
    address %= 1 << RANK_SHIFT;
    if (rank >= l->cluster_blocks || !lies_in((region){SHARED_START, l->shape->shared_bytes}, address, size))
      return NULL;
    const block *owner = rank < 0 ? t->block : &t->block->cluster->blocks[rank];
    if (!owner->live)
      sim_fault(t, "block %d of the cluster has ended", rank);
    return owner->shared + (address - SHARED_START);
  }
  bool found =
      space == GENERIC && (lies_in((region){(uintptr_t)t->local, local_bytes}, address, size) ||
                           lies_in((region){(uintptr_t)t->block->shared, l->shape->shared_bytes}, address, size));
  for (int i = 0; !found && i < arrlen(regions); i++)
    found = lies_in(regions[i], address, size);
  return found ? (char *)(uintptr_t)address : NULL;
}

char *sim_memory(const thread *t, space space, uint64_t address, size_t size, size_t alignment) {
  char *memory = find(t, space, address, size);
  if (!memory || address & (alignment - 1))
    sim_fault(t, "the %zu bytes at 0x%" PRIx64 " are %s", size, address, memory ? "misaligned" : "out of bounds");
  return memory;
}

static char *elements_at(const thread *t, const instruction *in, int address, int count) {
  size_t size = (size_t)count * (size_t)bytes_of(in->types[0]);
  return sim_memory(t, in->space, address_of(t, in, address), size, size);
}

static uint64_t read_element(const char *elements, ptx_type type, int index) {
  uint64_t bits = 0;
  memcpy(&bits, elements + index * bytes_of(type), (size_t)bytes_of(type));
  return type.is_signed ? (uint64_t)tt_sign_extend(bits, type.scalar.width) : bits;
}

static void write_element(char *elements, ptx_type type, int index, uint64_t bits) {
  memcpy(elements + index * bytes_of(type), &bits, (size_t)bytes_of(type));
}

static void note_poll(thread *t, const char *memory, uint64_t bits) {
  t->repeats = t->polled_address == (uintptr_t)memory && t->polled_bits == bits ? t->repeats + 1 : 0;
  t->polled_address = (uintptr_t)memory;
  t->polled_bits = bits;
}

static bool run_load(thread *t, const instruction *in) {
  const char *memory = elements_at(t, in, 1, in->operands[0].count);
  for (int i = 0; i < in->operands[0].count; i++)
    *part_of(t, in, 0, i) = read_element(memory, in->types[0], i);
  return true;
}

static bool run_polling_load(thread *t, const instruction *in) {
  const char *memory = elements_at(t, in, 1, in->operands[0].count);
  note_poll(t, memory, read_element(memory, in->types[0], 0));
  return run_load(t, in);
}

static bool run_store(thread *t, const instruction *in) {
  char *memory = elements_at(t, in, 0, in->operands[1].count);
  for (int i = 0; i < in->operands[1].count; i++)
    write_element(memory, in->types[0], i, *part_of(t, in, 1, i));
  return true;
}

uint64_t sim_combine(const instruction *in, uint64_t a, uint64_t b) {
  ptx_type type = in->types[0];
  tt_scalar_op op = says(in, ".add")   ? (ptx_is_float(type) ? TT_EVAL_ADDF : TT_EVAL_ADDI)
                    : says(in, ".min") ? (type.is_signed ? TT_EVAL_MINSI : TT_EVAL_MINUI)
                    : says(in, ".max") ? (type.is_signed ? TT_EVAL_MAXSI : TT_EVAL_MAXUI)
                    : says(in, ".and") ? TT_EVAL_ANDI
                    : says(in, ".or")  ? TT_EVAL_ORI
                                       : TT_EVAL_XORI;
  int width = type.scalar.width;
  uint64_t result = 0;
  for (int shift = 0; shift < type.count * width; shift += width)
    result |= tt_scalar_eval(&(tt_scalar_fn){op, type.scalar, type.scalar, 0}, tt_truncate_bits(a >> shift, width),
                             tt_truncate_bits(b >> shift, width), 0)
              << shift;
  return result;
}

static bool run_atomic(thread *t, const instruction *in) {
  ptx_type type = in->types[0];
  char *memory = elements_at(t, in, 1, in->operands[0].count);
  note_poll(t, memory, read_element(memory, type, 0));
  char before[16];
  memcpy(before, memory, (size_t)in->operands[0].count * (size_t)bytes_of(type));
  for (int i = 0; i < in->operands[0].count; i++) {
    uint64_t old = read_element(before, type, i), bits = *part_of(t, in, 2, i);
    if (says(in, ".cas"))
      bits = old == tt_truncate_bits(bits, type.scalar.width) ? *part_of(t, in, 3, 0) : old;
    else if (!says(in, ".exch"))
      bits = sim_combine(in, old, bits);
    write_element(memory, type, i, bits);
  }
  for (int i = 0; i < in->operands[0].count; i++) // only now, since a result may share a source's register
    *part_of(t, in, 0, i) = read_element(before, type, i);
  return true;
}

/// A generic address is the host's.
static bool run_cvta(thread *t, const instruction *in) {
  uint64_t base = in->space == LOCAL    ? (uintptr_t)t->local
                  : in->space == SHARED ? (uintptr_t)t->block->shared - SHARED_START
                                        : 0;
  *part_of(t, in, 0, 0) = *part_of(t, in, 1, 0) + (says(in, ".to.") ? -base : base);
  return true;
}

static bool run_mapa(thread *t, const instruction *in) {
  *part_of(t, in, 0, 0) = word_of(t, in, 1) % (1 << RANK_SHIFT) | (word_of(t, in, 2) + 1) << RANK_SHIFT;
  return true;
}

const meaning sim_memory_meanings[] = {
    {"ld", .run = run_load},
    {"ld.volatile", .run = run_polling_load},
    {"st", .run = run_store},
    {"atom", .run = run_atomic},
    {"cvta", .run = run_cvta},
    {"mapa", .run = run_mapa},
    {"createpolicy", .run = ignore},
    {"prefetch", .run = ignore},
    {0},
};
