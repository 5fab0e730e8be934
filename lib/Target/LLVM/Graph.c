// Makes nodes, shares equal ones, and packs and unpacks lanes.

#include "tt/Target/LLVM/Graph.h"

#include <assert.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static unsigned hash_node(const tt_node *node) {
  uint64_t hash = node->bits * 31 + (uint64_t)node->type * 17 + node->kind;
  if (node->text)
    hash = XXH3_64bits_withSeed(node->text, strlen(node->text), hash);
  return (unsigned)XXH3_64bits_withSeed(node->operands, sizeof *node->operands * (size_t)node->count, hash);
}

static bool same_text(const char *a, const char *b) { return a == b || (a && b && !strcmp(a, b)); }

static bool same_node(const tt_node *a, const tt_node *b) {
  return a->kind == b->kind && a->type == b->type && a->bits == b->bits && a->count == b->count &&
         (!a->count || !memcmp(a->operands, b->operands, sizeof *a->operands * (size_t)a->count)) &&
         same_text(a->text, b->text) && same_text(a->suffix, b->suffix) && same_text(a->members, b->members);
}

#define HASH_FUNCTION(key, length, hash) ((hash) = hash_node((const tt_node *)(key)))
#define HASH_KEYCMP(a, b, length) (!same_node((const tt_node *)(a), (const tt_node *)(b)))
#define uthash_malloc(size) tt_arena_alloc(g->arena, size)
#define uthash_free(pointer, size)
#include <uthash.h>

struct tt_ll_entry {
  tt_node *node; // the latest of its kind
  UT_hash_handle hh;
};

struct tt_ll_scope {
  struct tt_ll_scope *parent;
  bool closed;
};

static tt_node *create(tt_graph *g, tt_ll_block *block, const tt_node *pattern) {
  tt_node *node = tt_arena_copy(g->arena, pattern, sizeof *pattern);
  if (node->count)
    node->operands = tt_arena_copy(g->arena, pattern->operands, sizeof *node->operands * (size_t)node->count);
  int width = TT_MIN(tt_ll_width(node->type), 64);
  node->ones = node->kind == TT_NODE_CONSTANT ? node->bits : tt_truncate_bits(~UINT64_C(0), width);
  if (node->kind == TT_NODE_CONSTANT || node->kind == TT_NODE_NAME)
    return node;
  node->scope = g->scope;
  node->id = g->next_id++;
  *(block->last ? &block->last->next : &block->first) = node;
  return block->last = node;
}

tt_node *tt_ll_add(tt_graph *g, const tt_node *pattern) {
  if (pattern->effect == TT_LL_WRITES)
    return create(g, g->block, pattern);
  unsigned hash = hash_node(pattern);
  struct tt_ll_entry *entry;
  HASH_FIND_BYHASHVALUE(hh, g->table, pattern, sizeof *pattern, hash, entry);
  if (!entry) {
    entry = TT_NEW(g->arena, struct tt_ll_entry);
    entry->node = create(g, g->block, pattern);
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, g->table, entry->node, sizeof *pattern, hash, entry);
  } else if (entry->node->scope && entry->node->scope->closed) {
    entry->node = create(g, g->block, pattern);
  }
  return entry->node;
}

tt_node *tt_ll_constant(tt_graph *g, tt_ll_type type, uint64_t bits) {
  return tt_ll_add(g, &(tt_node){TT_NODE_CONSTANT, type, .bits = tt_truncate_bits(bits, tt_ll_width(type))});
}

tt_node *tt_ll_float(tt_graph *g, tt_ll_type type, double value) {
  return tt_ll_constant(g, type,
                        tt_float_from_double(type == TT_LL_FLOAT ? TT_F32 : TT_F64, value, TT_ROUND_TO_NEAREST_EVEN));
}

tt_node *tt_ll_name(tt_graph *g, tt_ll_type type, const char *name) {
  return tt_ll_add(g, &(tt_node){TT_NODE_NAME, type, .text = name});
}

tt_node *tt_ll_binary(tt_graph *g, tt_ll_type type, tt_scalar_op op, const char *opcode, tt_node *a, tt_node *b) {
  assert(a->type == b->type);
  tt_node *operands[] = {a, b};
  return tt_ll_add(g, &(tt_node){TT_NODE_BINARY, type, .op = op, .text = opcode, .count = 2, .operands = operands});
}

tt_node *tt_ll_cast(tt_graph *g, tt_ll_type type, tt_scalar_op op, const char *opcode, tt_node *a) {
  return tt_ll_add(g, &(tt_node){TT_NODE_CAST, type, .op = op, .text = opcode, .count = 1, .operands = &a});
}

tt_node *tt_ll_instruction(tt_graph *g, tt_ll_type type, tt_ll_effect effect, const char *opcode, int count,
                           tt_node *const *operands, const char *suffix) {
  return tt_ll_add(g, &(tt_node){TT_NODE_LIST, type, effect, .text = opcode, .suffix = suffix,
                                 .bits = effect ? g->epoch : 0, .count = count, .operands = (tt_node **)operands});
}

static tt_node *call(tt_graph *g, tt_ll_type type, const char *members, tt_ll_effect effect, const char *callee,
                     int count, tt_node *const *operands) {
  return tt_ll_add(g, &(tt_node){TT_NODE_CALL, type, effect, .text = callee, .members = members,
                                 .bits = effect ? g->epoch : 0, .count = count, .operands = (tt_node **)operands});
}

tt_node *tt_ll_call(tt_graph *g, tt_ll_type type, tt_ll_effect effect, const char *callee, int count,
                    tt_node *const *operands) {
  return call(g, type, NULL, effect, callee, count, operands);
}

tt_node *tt_ll_call_library(tt_graph *g, tt_ll_type type, tt_ll_effect effect, const char *name, int count,
                            tt_node *const *operands) {
  tt_node *node = tt_ll_call(g, type, effect, tt_arena_printf(g->arena, "@%s", name), count, operands);
  node->importer = g->origin;
  return node;
}

void tt_ll_call_many(tt_graph *g, int result_count, const tt_ll_type *types, tt_node **results, tt_ll_effect effect,
                     const char *callee, int count, tt_node *const *operands) {
  if (result_count < 2) {
    tt_node *result = tt_ll_call(g, result_count ? types[0] : TT_LL_VOID, effect, callee, count, operands);
    if (result_count)
      results[0] = result;
    return;
  }
  tt_node *all = call(g, TT_LL_STRUCT, tt_ll_result_type(g, result_count, types), effect, callee, count, operands);
  for (int i = 0; i < result_count; i++)
    results[i] = tt_ll_add(g, &(tt_node){TT_NODE_FIELD, types[i], .bits = (uint64_t)i, .count = 1, .operands = &all});
}

// Control flow

void tt_ll_begin(tt_graph *g) {
  tt_ll_open_scope(g);
  g->entry = g->block = tt_ll_new_block(g);
}

tt_ll_block *tt_ll_new_block(tt_graph *g) {
  tt_ll_block *block = TT_NEW(g->arena, tt_ll_block);
  block->label = tt_ll_name(g, TT_LL_LABEL, tt_arena_printf(g->arena, "%%b%d", g->next_id++));
  return block;
}

void tt_ll_enter(tt_graph *g, tt_ll_block *block) {
  g->block->next = block;
  g->block = block;
}

void tt_ll_open_scope(tt_graph *g) {
  struct tt_ll_scope *scope = TT_NEW(g->arena, struct tt_ll_scope);
  scope->parent = g->scope;
  g->scope = scope;
}

void tt_ll_close_scope(tt_graph *g) {
  g->scope->closed = true;
  g->scope = g->scope->parent;
}

tt_node *tt_ll_phi(tt_graph *g, tt_ll_block *block, tt_ll_type type) {
  return create(g, block, &(tt_node){.kind = TT_NODE_PHI, .type = type});
}

void tt_ll_add_incoming(tt_graph *g, tt_node *phi, tt_node *value) {
  if (!phi->count || tt_is_power_of_two(phi->count)) {
    tt_node **more = TT_NEW_ARRAY(g->arena, tt_node *, TT_MAX(2 * phi->count, 2));
    for (int i = 0; i < phi->count; i++)
      more[i] = phi->operands[i];
    phi->operands = more;
  }
  phi->operands[phi->count++] = tt_ll_as(g, value, phi->type);
  phi->operands[phi->count++] = g->block->label;
}

void tt_ll_jump(tt_graph *g, tt_ll_block *to) {
  tt_ll_instruction(g, TT_LL_VOID, TT_LL_WRITES, "br", TT_NODES(to->label), NULL);
}

void tt_ll_branch(tt_graph *g, tt_node *condition, tt_ll_block *if_true, tt_ll_block *if_false) {
  tt_ll_instruction(g, TT_LL_VOID, TT_LL_WRITES, "br", TT_NODES(condition, if_true->label, if_false->label), NULL);
}

void tt_ll_return(tt_graph *g, int count, tt_node *const *values) {
  tt_node *result = count ? values[0] : NULL;
  if (count > 1) {
    tt_ll_type *types = TT_NEW_ARRAY(g->arena, tt_ll_type, count);
    for (int i = 0; i < count; i++)
      types[i] = values[i]->type;
    const char *members = tt_ll_result_type(g, count, types);
    result = tt_ll_add(g, &(tt_node){TT_NODE_NAME, TT_LL_STRUCT, .text = "poison", .members = members});
    for (int i = 0; i < count; i++)
      result = tt_ll_add(g, &(tt_node){TT_NODE_LIST, TT_LL_STRUCT, .text = "insertvalue", .members = members,
                                       .suffix = tt_arena_printf(g->arena, ", %d", i), .count = 2,
                                       .operands = (tt_node *[]){result, values[i]}});
  }
  tt_ll_instruction(g, TT_LL_VOID, TT_LL_WRITES, count ? "ret" : "ret void", count != 0, &result, NULL);
}

// Types and bits

static const struct {
  const char *name;
  int width;
} types[] = {
    [-TT_LL_VOID] = {"void", 64},        [-TT_LL_HALF] = {"half", 16},
    [-TT_LL_BFLOAT] = {"bfloat", 16},    [-TT_LL_FLOAT] = {"float", 32},
    [-TT_LL_DOUBLE] = {"double", 64},    [-TT_LL_HALF2] = {"<2 x half>", 32},
    [-TT_LL_SHORT2] = {"<2 x i16>", 32}, [-TT_LL_BFLOAT2] = {"<2 x bfloat>", 32},
    [-TT_LL_POINTER] = {"ptr", 64},      [-TT_LL_LABEL] = {"label", 64},
    [-TT_LL_STRUCT] = {NULL, 64},
};

int tt_ll_width(tt_ll_type type) { return type > 0 ? type : types[-type].width; }

void tt_ll_print_type(tt_text *out, tt_ll_type type) {
  if (type == 32)
    tt_text_append(out, "i32", 3);
  else if (type > 0)
    tt_text_printf(out, "i%d", type);
  else
    tt_text_puts(out, types[-type].name);
}

const char *tt_ll_result_type(tt_graph *g, int count, const tt_ll_type *members) {
  if (!count)
    return "void";
  tt_text list = {0};
  for (int i = 0; i < count; i++) {
    tt_text_puts(&list, i ? "," : "");
    tt_ll_print_type(&list, members[i]);
  }
  const char *type = tt_arena_printf(g->arena, count > 1 ? "{%s}" : "%s", list.chars);
  tt_text_free(&list);
  return type;
}

tt_ll_type tt_ll_type_of(tt_scalar_type type) {
  switch (type.format) {
  case TT_F16: return TT_LL_HALF;
  case TT_BF16: return TT_LL_BFLOAT;
  case TT_F32: return TT_LL_FLOAT;
  case TT_F64: return TT_LL_DOUBLE;
  default: return type.width;
  }
}

tt_node *tt_ll_as(tt_graph *g, tt_node *node, tt_ll_type type) {
  assert(tt_ll_width(node->type) == tt_ll_width(type));
  if (node->type == type)
    return node;
  node = tt_ll_without_bitcast(node);
  if (tt_ll_is_constant(node))
    return tt_ll_constant(g, type, node->bits);
  return node->type == type ? node : tt_ll_cast(g, type, TT_EVAL_BITCAST, "bitcast", node);
}

const tt_node *tt_ll_half_of(const tt_node *lane) {
  lane = tt_ll_without_bitcast(lane);
  return lane->kind == TT_NODE_HALF ? lane : NULL;
}

static tt_node *half(tt_graph *g, tt_node *word, int which) {
  word = tt_ll_without_bitcast(word);
  int width = tt_ll_width(word->type) / 2;
  if (tt_ll_is_constant(word))
    return tt_ll_constant(g, width, word->bits >> which * width);
  if (word->kind == TT_NODE_JOIN)
    return word->operands[which];
  word = tt_ll_as(g, word, width == 16 ? TT_LL_SHORT2 : 2 * width);
  return tt_ll_add(g, &(tt_node){TT_NODE_HALF, width, .bits = (uint64_t)which, .count = 1, .operands = &word});
}

static tt_node *join(tt_graph *g, tt_node *low, tt_node *high) {
  int width = tt_ll_width(low->type);
  if (tt_ll_is_constant(low) && tt_ll_is_constant(high))
    return tt_ll_constant(g, 2 * width, low->bits | high->bits << width);
  const tt_node *a = tt_ll_half_of(low), *b = tt_ll_half_of(high);
  if (a && b && !a->bits && b->bits && tt_ll_without_bitcast(a->operands[0]) == tt_ll_without_bitcast(b->operands[0]))
    return tt_ll_as_integer(g, a->operands[0]);
  tt_node *halves[2] = {tt_ll_as_integer(g, low)};
  halves[1] = tt_ll_as_integer(g, high);
  return tt_ll_add(g, &(tt_node){TT_NODE_JOIN, 2 * width, .count = 2, .operands = halves});
}

tt_node *tt_ll_pack(tt_graph *g, tt_node *const *lanes, int count) {
  if (count == 1)
    return tt_ll_as_integer(g, lanes[0]);
  if (count == 2)
    return join(g, lanes[0], lanes[1]);
  tt_node *low = tt_ll_pack(g, lanes, count / 2);
  return join(g, low, tt_ll_pack(g, lanes + count / 2, count / 2));
}

void tt_ll_unpack(tt_graph *g, tt_node *word, tt_node **lanes, int count) {
  if (count == 1) {
    lanes[0] = word;
    return;
  }
  for (int which = 0; which < 2; which++)
    tt_ll_unpack(g, half(g, word, which), lanes + which * count / 2, count / 2);
}
