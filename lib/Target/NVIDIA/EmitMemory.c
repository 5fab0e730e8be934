// Loads, stores and atomics: one predicated instruction for each run of elements.

#include "Emit.h"

enum { MAX_WORDS = 4 };

/// How the runs of an access lie in registers.
typedef struct access {
  tt_emitter *e;
  tt_value *address, *mask;
  int runs, lanes; // of each run
  int words, bits; // of each run: how many, and the size of each in memory
  tt_ll_type word; // PTX has no 8-bit registers, so a byte takes 16 bits
  const char *space, *vector, *hint, *fetch;
  tt_node *policy;
} access;

static bool plan(access *a, tt_emitter *e, tt_op *op, tt_value *address, tt_value *mask, tt_value *data) {
  int runs = tt_lane_count(address), lanes = tt_lane_count(data) / runs, width = tt_lane_scalar(data->type).width;
  if (width < 8 || lanes * runs != tt_lane_count(data) || !tt_is_power_of_two(lanes * width) || lanes * width > 128)
    return tt_op_error(op, "each address must have a run of 1, 2, 4, 8 or 16 bytes, of elements that fill whole bytes");
  int space = tt_element_type(address->type)->address_space, bits = TT_MAX(width, TT_MIN(lanes * width, 32));
  *a = (access){e, address, mask, runs, lanes, .words = lanes * width / bits, .bits = bits, .hint = "", .fetch = ""};
  a->word = width >= 32 ? tt_lane_type(data) : TT_MAX(bits, 16);
  a->space = space == TT_GLOBAL_SPACE ? ".global" : space == TT_SHARED_SPACE ? ".shared" : "";
  a->vector = a->words == 4 ? ".v4" : a->words == 2 ? ".v2" : "";
  return true;
}

static tt_node *guard(const access *a, int run) {
  return a->mask ? tt_lane(a->e, a->mask, run) : tt_ll_constant(a->e->g, 1, 1);
}
static bool never(const tt_node *guard) { return tt_ll_is_constant(guard) && !guard->bits; }

/// A run of `value`, or of zeros if that is NULL.
static void pack_run(const access *a, tt_value *value, int run, tt_node **words) {
  tt_graph *g = a->e->g;
  int per_word = a->lanes / a->words;
  for (int i = 0; i < a->words; i++) {
    tt_node **lanes = value ? tt_lanes(a->e, value) + run * a->lanes + i * per_word : NULL;
    words[i] = !lanes          ? tt_ll_constant(g, a->word, 0)
               : per_word == 1 ? lanes[0]
                               : tt_ll_gather_bytes(g, tt_ll_pack(g, lanes, per_word));
    if (a->bits == 8)
      words[i] = tt_ll_resize(g, words[i], 16, false);
  }
}

static void unpack_run(const access *a, tt_node **words, tt_node **lanes) {
  int per_word = a->lanes / a->words;
  for (int i = 0; i < a->words; i++)
    tt_ll_unpack(a->e->g, a->bits == 8 ? tt_ll_resize(a->e->g, words[i], 8, false) : words[i], lanes + i * per_word,
                 per_word);
}

/// Starts a statement whose results are a run, and are `other` where it does not execute.
static tt_asm begin_run(const access *a, int run, tt_value *other) {
  tt_asm statement = {.g = a->e->g};
  tt_asm_add_results(&statement, a->words, a->word);
  tt_node *condition = guard(a, run), *words[MAX_WORDS];
  if (!tt_ll_is_constant(condition) || never(condition)) {
    pack_run(a, other, run, words);
    tt_asm_tie(&statement, 0, a->words, words);
  }
  tt_asm_write(&statement, "%p", condition);
  return statement;
}

static void finish_run(const access *a, int run, tt_asm *statement, tt_ll_effect effect, tt_node **lanes) {
  tt_node *words[MAX_WORDS];
  tt_asm_finish(statement, effect, words);
  unpack_run(a, words, lanes + run * a->lanes);
}

tt_node *tt_nvidia_cache_policy(tt_graph *g, tt_eviction_policy evict) {
  if (evict == TT_EVICT_NORMAL || g->chip < 80)
    return NULL;
  return tt_asm_statement(g, 64, TT_LL_PURE, "createpolicy.fractional.L2::evict_%s.b64 $0, 1.0;",
                          evict == TT_EVICT_FIRST ? "first" : "last");
}

/// For the L1 cache an instruction takes an operator or an eviction priority, not both. Only global memory has hints.
static void choose_hints(access *a, bool loads, tt_cache_modifier cache, tt_eviction_policy evict) {
  static const char *const operators[][TT_CACHE_CV + 1] = {
      {[TT_CACHE_WB] = ".wb", [TT_CACHE_CG] = ".cg", [TT_CACHE_CS] = ".cs", [TT_CACHE_WT] = ".wt"},
      {[TT_CACHE_CA] = ".ca", [TT_CACHE_CG] = ".cg", [TT_CACHE_CS] = ".cs", [TT_CACHE_CV] = ".cv"}};
  if (tt_element_type(a->address->type)->address_space != TT_GLOBAL_SPACE)
    return;
  const char *priority = evict == TT_EVICT_FIRST ? ".L1::evict_first" : evict == TT_EVICT_LAST ? ".L1::evict_last" : "";
  a->hint = operators[loads][cache] ? operators[loads][cache] : priority;
  a->policy = tt_nvidia_cache_policy(a->e->g, evict);
}

static void write_opcode(tt_asm *statement, const access *a, const char *name) {
  tt_asm_write(statement, "%s%s%s%s%s%s.b%d ", name, a->space, a->hint, a->policy ? ".L2::cache_hint" : "", a->fetch,
               a->vector, a->bits);
}

bool tt_nvidia_emit_load(tt_emitter *e, tt_op *op) {
  access a;
  if (!plan(&a, e, op, tt_simt_load_address(op), tt_simt_load_mask(op), tt_result(op)))
    return false;
  bool is_volatile = tt_simt_load_is_volatile(op);
  if (!is_volatile)
    choose_hints(&a, true, tt_simt_load_cache(op), tt_simt_load_evict(op));
  if (tt_simt_load_whole_lines(op) && e->g->chip >= 75 &&
      tt_element_type(a.address->type)->address_space == TT_GLOBAL_SPACE)
    a.fetch = ".L2::128B";
  tt_node **lanes = tt_define_lanes(e, tt_result(op)), *words[MAX_WORDS];
  for (int run = 0; run < a.runs; run++) {
    if (never(guard(&a, run))) {
      pack_run(&a, tt_simt_load_other(op), run, words);
      unpack_run(&a, words, lanes + run * a.lanes);
      continue;
    }
    tt_asm load = begin_run(&a, run, tt_simt_load_other(op));
    write_opcode(&load, &a, is_volatile ? "ld.volatile" : "ld");
    tt_asm_write(&load, a.policy ? "%r, %a, %n;" : "%r, %a;", tt_lane(e, a.address, run), a.policy);
    finish_run(&a, run, &load, is_volatile ? TT_LL_WRITES : TT_LL_READS, lanes);
  }
  return true;
}

bool tt_nvidia_emit_store(tt_emitter *e, tt_op *op) {
  access a;
  if (!plan(&a, e, op, tt_simt_store_address(op), tt_simt_store_mask(op), tt_simt_store_value(op)))
    return false;
  choose_hints(&a, false, tt_simt_store_cache(op), tt_simt_store_evict(op));
  for (int run = 0; run < a.runs; run++) {
    tt_node *words[MAX_WORDS], *condition = guard(&a, run);
    if (never(condition))
      continue;
    pack_run(&a, tt_simt_store_value(op), run, words);
    tt_asm store = {.g = e->g};
    tt_asm_write(&store, "%p", condition);
    write_opcode(&store, &a, "st");
    tt_asm_write(&store, a.policy ? "%a, %l, %n;" : "%a, %l;", tt_lane(e, a.address, run), a.words, words, a.policy);
    tt_asm_finish(&store, TT_LL_WRITES, NULL);
  }
  return true;
}

static void write_atom(tt_asm *statement, const access *a, tt_memory_semantic semantic, tt_memory_scope scope) {
  static const char *const semantics[] = {[TT_SEMANTIC_RELAXED] = "relaxed",
                                          [TT_SEMANTIC_ACQUIRE] = "acquire",
                                          [TT_SEMANTIC_RELEASE] = "release",
                                          [TT_SEMANTIC_ACQ_REL] = "acq_rel"};
  static const char *const scopes[] = {[TT_SCOPE_GPU] = "gpu", [TT_SCOPE_CTA] = "cta", [TT_SCOPE_SYS] = "sys"};
  tt_asm_write(statement, "atom.%s.%s%s", semantics[semantic], scopes[scope], a->space);
}

/// The end of the instruction's name, or NULL after an error.
static const char *atomic_operation(const access *a, tt_op *op) {
  static const char *const names[] = {
      [TT_ATOMIC_AND] = "and.b",  [TT_ATOMIC_OR] = "or.b",    [TT_ATOMIC_XOR] = "xor.b",
      [TT_ATOMIC_ADD] = "add.u",  [TT_ATOMIC_MAX] = "max.s",  [TT_ATOMIC_MIN] = "min.s",
      [TT_ATOMIC_UMAX] = "max.u", [TT_ATOMIC_UMIN] = "min.u", [TT_ATOMIC_EXCH] = "exch.b"};
  tt_scalar_type type = tt_lane_scalar(tt_result(op)->type);
  tt_atomic_kind kind = tt_simt_atomic_rmw_kind(op);
  bool adds_floats = kind == TT_ATOMIC_FADD;
  if (adds_floats ? type.format < TT_BF16 : type.width < 32) {
    tt_op_error(op, "NVIDIA GPUs have no such atomic on %d-bit elements: use a wider type", type.width);
    return NULL;
  }
  if (a->words > 1 &&
      (!adds_floats || type.width == 64 || tt_element_type(a->address->type)->address_space == TT_SHARED_SPACE)) {
    tt_op_error(op, "only fadd of 16- and 32-bit floats in global memory takes runs of several words");
    return NULL;
  }
  if (a->words > 1 && !tt_nvidia_require(a->e, op, 90))
    return NULL;
  if (!adds_floats)
    return tt_arena_printf(a->e->arena, "%s%d", names[kind], type.width);
  if (type.width > 16)
    return tt_arena_printf(a->e->arena, "add%s.f%d", a->vector, type.width);
  return tt_arena_printf(a->e->arena, "add.noftz%s.%s%s", a->vector, type.format == TT_F16 ? "f16" : "bf16",
                         a->lanes > 1 ? "x2" : "");
}

/// Before sm_90 no atomic adds bf16, so a loop swaps in the sum until no other thread came between. Returns the old
/// word.
static tt_node *add_by_swapping(const access *a, tt_op *op, int run) {
  tt_graph *g = a->e->g;
  tt_ll_block *start = tt_ll_new_block(g), *again = tt_ll_new_block(g), *done = tt_ll_new_block(g);
  tt_node *old = tt_ll_phi(g, done, a->word), *seen = tt_ll_phi(g, again, a->word);
  tt_node *address = tt_lane(a->e, a->address, run), **addends = tt_lanes(a->e, tt_simt_atomic_rmw_value(op));
  tt_ll_add_incoming(g, old, tt_ll_constant(g, a->word, 0));
  tt_ll_branch(g, guard(a, run), start, done);
  tt_ll_open_scope(g);
  tt_ll_enter(g, start);
  tt_ll_add_incoming(
      g, seen, tt_asm_statement(g, a->word, TT_LL_WRITES, "ld.volatile%s.b%d $0, %a;", a->space, a->bits, address));
  tt_ll_jump(g, again);

  tt_ll_enter(g, again);
  tt_node *terms[2], *sums[2], *found;
  tt_scalar_type type = tt_lane_scalar(tt_result(op)->type);
  tt_ll_unpack(g, seen, terms, a->lanes);
  tt_ll_evaluate(g, &(tt_scalar_fn){TT_EVAL_ADDF, type, type, 0}, a->lanes, sums,
                 (tt_node *const *[]){terms, addends + run * a->lanes, NULL});
  tt_asm swap = {.g = g};
  tt_asm_add_results(&swap, 1, a->word);
  write_atom(&swap, a, tt_simt_atomic_rmw_sem(op), tt_simt_atomic_rmw_scope(op));
  tt_asm_write(&swap, ".cas.b%d $0, %a, %n, %n;", a->bits, address, seen,
               tt_ll_as_integer(g, tt_ll_pack(g, sums, a->lanes)));
  tt_asm_finish(&swap, TT_LL_WRITES, &found);
  tt_ll_add_incoming(g, seen, found);
  tt_ll_add_incoming(g, old, found);
  tt_ll_branch(g, tt_ll_compare(g, TT_CMPI_EQ, found, seen), done, again);
  tt_ll_close_scope(g);
  tt_ll_enter(g, done);
  return old;
}

bool tt_nvidia_emit_atomic_rmw(tt_emitter *e, tt_op *op) {
  access a;
  const char *operation;
  if (!plan(&a, e, op, tt_simt_atomic_rmw_address(op), tt_simt_atomic_rmw_mask(op), tt_result(op)) ||
      !(operation = atomic_operation(&a, op)))
    return false;
  tt_node **lanes = tt_define_lanes(e, tt_result(op)), *words[MAX_WORDS];
  for (int run = 0; run < a.runs; run++) {
    if (e->g->chip < 90 && tt_simt_atomic_rmw_kind(op) == TT_ATOMIC_FADD &&
        tt_lane_scalar(tt_result(op)->type).format == TT_BF16) {
      words[0] = add_by_swapping(&a, op, run);
      unpack_run(&a, words, lanes + run * a.lanes);
      continue;
    }
    pack_run(&a, tt_simt_atomic_rmw_value(op), run, words);
    tt_asm atom = begin_run(&a, run, NULL);
    write_atom(&atom, &a, tt_simt_atomic_rmw_sem(op), tt_simt_atomic_rmw_scope(op));
    if (a.words > 1)
      tt_asm_write(&atom, ".%s %r, %a, %l;", operation, tt_lane(e, a.address, run), a.words, words);
    else
      tt_asm_write(&atom, ".%s $0, %a, %n;", operation, tt_lane(e, a.address, run), words[0]);
    finish_run(&a, run, &atom, TT_LL_WRITES, lanes);
  }
  return true;
}

bool tt_nvidia_emit_atomic_cas(tt_emitter *e, tt_op *op) {
  access a;
  if (!plan(&a, e, op, tt_simt_atomic_cas_address(op), tt_simt_atomic_cas_mask(op), tt_result(op)))
    return false;
  if (a.lanes > 1 || a.bits < 16)
    return tt_op_error(op, "NVIDIA GPUs compare and swap single elements of 16, 32 or 64 bits");
  tt_node **lanes = tt_define_lanes(e, tt_result(op));
  for (int run = 0; run < a.runs; run++) {
    tt_asm atom = begin_run(&a, run, NULL);
    write_atom(&atom, &a, tt_simt_atomic_cas_sem(op), tt_simt_atomic_cas_scope(op));
    tt_asm_write(&atom, ".cas.b%d $0, %a, %n, %n;", a.bits, tt_lane(e, a.address, run),
                 tt_lane(e, tt_simt_atomic_cas_expected(op), run), tt_lane(e, tt_simt_atomic_cas_value(op), run));
    finish_run(&a, run, &atom, TT_LL_WRITES, lanes);
  }
  return true;
}
