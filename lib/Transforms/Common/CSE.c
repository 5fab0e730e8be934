// Replaces an op by an equal one that dominates it. One hash table holds the ops of the enclosing blocks. Every write
// starts a new epoch, and two reads are equal only within an epoch.

#include "tt/IR/Dialect/Linalg.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Common/Passes.h"

typedef struct entry {
  tt_op *op;
  uint64_t hash;
  int epoch; // 0 for a pure op
  struct entry *next_in_bucket, *older;
} entry;

typedef struct table {
  tt_arena *arena;
  entry **buckets, *newest;
  uint64_t mask;
  int epoch;
  const tt_op *isolated; // ops outside it are not visible
} table;

static uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ hash >> 32;
}

/// Loops with the same bounds and inits are common, so they are told apart by what they hold and what that uses.
static uint64_t hash_regions(const tt_op *op) {
  uint64_t hash = 0;
  TT_FOR_NESTED_OPS (inner, op) {
    hash = mix(hash, (uintptr_t)inner->info);
    for (int i = 0; i < inner->info->num_props; i++)
      hash = mix(hash, (uintptr_t)inner->props[i]);
    for (int i = 0; i < inner->num_operands; i++)
      hash += tt_is_defined_within(inner->operands[i], op) ? 0 : mix(1, (uint64_t)inner->operands[i]->id);
  }
  return hash;
}

static uint64_t hash_op(const tt_op *op, int epoch) {
  uint64_t hash = mix((uintptr_t)op->info, (uint64_t)epoch), operands = op->num_regions ? hash_regions(op) : 0;
  for (int i = 0; i < op->num_operands; i++)
    operands += mix(tt_has_trait(op, TT_TRAIT_COMMUTATIVE) ? 0 : (uint64_t)i << 32, (uint64_t)op->operands[i]->id);
  for (int i = 0; i < op->info->num_props; i++)
    hash = mix(hash, (uintptr_t)op->props[i]);
  return mix(mix(hash, operands), (uintptr_t)tt_result(op)->type);
}

/// An equal op would use the same operands. This spares most ops a search, which in a large table misses the cache.
static bool has_own_operand(const tt_op *op) {
  for (int i = 0; i < op->num_operands; i++)
    if (tt_has_one_use(op->operands[i]))
      return true;
  return false;
}

static void merge_or_record(table *t, tt_op *op, int epoch) {
  uint64_t hash = mix(hash_op(op, epoch), (uintptr_t)t->isolated);
  if (op->kind == TT_LINALG_INDEX) // it counts the loops of the nearest structured op
    hash = mix(hash, (uintptr_t)tt_enclosing_op(op, TT_TRAIT_STRUCTURED));
  entry **bucket = &t->buckets[hash & t->mask];
  for (const entry *e = has_own_operand(op) ? NULL : *bucket; e; e = e->next_in_bucket)
    if (e->hash == hash && e->epoch == epoch && tt_equal_ops(op, e->op, true, &(tt_map){.arena = t->arena}) &&
        tt_is_within(e->op, t->isolated)) {
      tt_replace_results(NULL, op, tt_results(e->op));
      return;
    }
  entry *added = TT_NEW(t->arena, entry);
  *added = (entry){op, hash, epoch, *bucket, t->newest};
  *bucket = t->newest = added;
}

static void forget_since(table *t, const entry *mark) {
  for (; t->newest != mark; t->newest = t->newest->older)
    t->buckets[t->newest->hash & t->mask] = t->newest->next_in_bucket;
}

static void visit_regions(table *t, tt_op *op);

static void visit_block(table *t, tt_block *block) {
  TT_FOR_OPS_SAFE (op, block) {
    unsigned effects = tt_effects(op);
    bool writes = effects & (TT_EFFECT_WRITES | TT_TRAIT_ORDERED);
    // A later iteration's write comes before this one's first read.
    t->epoch += writes && op->kind != TT_SCF_IF;
    visit_regions(t, op);
    t->epoch += writes;
    if (op->num_results && !(effects & ~TT_EFFECT_READS) && !tt_has_trait(op, TT_TRAIT_TERMINATOR))
      merge_or_record(t, op, effects ? t->epoch : 0);
  }
}

/// The entry block dominates the others, which learn nothing from each other.
static void visit_regions(table *t, tt_op *op) {
  const tt_op *outer = t->isolated;
  if (tt_has_trait(op, TT_TRAIT_ISOLATED) || op->kind == TT_UNKNOWN_OP)
    t->isolated = op;
  for (int r = 0; r < op->num_regions; r++) {
    const entry *before = t->newest, *after_entry = NULL;
    TT_FOR_BLOCKS (block, &op->regions[r]) {
      t->epoch += block->prev != NULL;
      visit_block(t, block);
      if (!block->prev)
        after_entry = t->newest;
      forget_since(t, after_entry);
    }
    forget_since(t, before);
  }
  t->isolated = outer;
}

bool tt_cse(tt_op *root, tt_arena *arena) {
  uint64_t count = 1;
  TT_FOR_NESTED_OPS (op, root)
    count++;
  uint64_t size = UINT64_C(2) << tt_log2(count);
  table t = {.arena = arena, .buckets = TT_NEW_ARRAY(arena, entry *, size), .mask = size - 1, .epoch = 1};
  t.isolated = root;
  visit_regions(&t, root);
  tt_erase_dead_ops(root);
  return true;
}
