// Loads, stores and atomics. A mask becomes a branch, which neighbouring runs with the same mask share.

#include "Emit.h"

#include "tt/Support/Chip.h"
#include "tt/Target/LLVM/Runs.h"

static tt_node *run_pointer(const tt_runs *a, int run) {
  return tt_intel_pointer(a->e, a->space, tt_run_address(a, run), a->word, a->words);
}

static tt_node *condition_of(const tt_runs *a, int run) {
  tt_node *mask = tt_run_guard(a, run);
  return a->space == TT_SHARED_SPACE ? mask : tt_ll_int(a->e->g, TT_EVAL_ANDI, mask, tt_intel_is_sound(a->e));
}

/// The run after the last that has the same mask as `first`.
static int end_of_group(const tt_runs *a, int first) {
  int end = first + 1;
  while (end < a->runs && tt_run_guard(a, end) == tt_run_guard(a, first))
    end++;
  return end;
}

static const char *access_attributes(const tt_runs *a, bool is_volatile) {
  return tt_arena_printf(a->e->arena, "%sAligned %d", is_volatile ? "Volatile|" : "", a->bytes);
}

static bool check_access(const tt_runs *a, tt_op *op) {
  return tt_check_space(a, op) && (a->bytes > 0 || tt_op_error(op, "an access has at least a byte"));
}

static void load_run(const tt_runs *a, int run, bool is_volatile, tt_node **words) {
  tt_graph *g = a->e->g;
  tt_node load = {TT_NODE_CALL,
                  a->words > 1 ? TT_LL_STRUCT : a->word,
                  is_volatile ? TT_LL_WRITES : TT_LL_READS,
                  .text = "@spirv.Load",
                  .suffix = access_attributes(a, is_volatile),
                  .members = tt_ll_vector_type(g, a->word, a->words),
                  .bits = g->epoch,
                  .count = 1,
                  .operands = (tt_node *[]){run_pointer(a, run)}};
  tt_ll_elements(g, tt_ll_add(g, &load), a->word, a->words, words);
}

static void load_group(const tt_runs *a, tt_op *op, int first, int end, tt_node **words) {
  tt_graph *g = a->e->g;
  bool is_volatile = tt_simt_load_is_volatile(op) || tt_simt_load_cache(op) == TT_CACHE_CV;
  int count = (end - first) * a->words;
  tt_node **others = TT_NEW_ARRAY(g->arena, tt_node *, count);
  for (int i = 0; i < count; i++)
    others[i] = tt_run_word(a, tt_simt_load_other(op), first + i / a->words, i % a->words);
  tt_node *condition = condition_of(a, first);
  tt_ll_block *before = g->block, *after = tt_ll_begin_guard(g, condition, NULL, TT_LL_VOID);
  for (int run = first; run < end; run++)
    load_run(a, run, is_volatile, words + (run - first) * a->words);
  for (int i = 0; after && i < count; i++) {
    tt_node *phi = tt_ll_phi(g, after, a->word);
    tt_ll_add_incoming(g, phi, words[i]);
    tt_ll_add_incoming(g, phi, others[i]);
    phi->operands[3] = before->label;
    words[i] = phi;
  }
  tt_ll_end_guard(g, after);
}

bool tt_intel_emit_load(tt_emitter *e, tt_op *op) {
  tt_runs a = tt_plan_runs(e, tt_simt_load_address(op), tt_simt_load_mask(op), tt_result(op));
  if (!check_access(&a, op))
    return false;
  tt_node **words = TT_NEW_ARRAY(e->arena, tt_node *, a.runs * a.words), **lanes = tt_define_lanes(e, tt_result(op));
  for (int run = 0, end; run < a.runs; run = end) {
    end = end_of_group(&a, run);
    load_group(&a, op, run, end, words + run * a.words);
  }
  for (int i = 0, per_word = a.lanes / a.words; i < a.runs * a.words; i++)
    tt_ll_unpack(e->g, words[i], lanes + i * per_word, per_word);
  return true;
}

bool tt_intel_emit_store(tt_emitter *e, tt_op *op) {
  tt_runs a = tt_plan_runs(e, tt_simt_store_address(op), tt_simt_store_mask(op), tt_simt_store_value(op));
  if (!check_access(&a, op))
    return false;
  for (int run = 0; run < a.runs;) {
    int end = end_of_group(&a, run);
    tt_ll_block *after = tt_ll_begin_guard(e->g, condition_of(&a, run), NULL, TT_LL_VOID);
    for (; run < end; run++) {
      tt_node *words[TT_RUN_WORDS];
      for (int i = 0; i < a.words; i++)
        words[i] = tt_run_word(&a, tt_simt_store_value(op), run, i);
      tt_node *value = tt_ll_vector(e->g, a.word, a.words, words);
      tt_intel_op(e->g, TT_LL_VOID, TT_LL_WRITES, "@spirv.Store", access_attributes(&a, false),
                  TT_NODES(run_pointer(&a, run), value));
    }
    tt_ll_end_guard(e->g, after);
  }
  return true;
}

// Atomics

typedef struct atomic {
  tt_runs runs;
  tt_op *op;
  bool swaps;
  const char *order, *order_of_swap; // the attributes of an instruction
} atomic;

static void choose_order(atomic *t, tt_memory_semantic semantic, tt_memory_scope scope) {
  static const char *const semantics[] = {[TT_SEMANTIC_RELAXED] = "None",
                                          [TT_SEMANTIC_ACQUIRE] = "Acquire",
                                          [TT_SEMANTIC_RELEASE] = "Release",
                                          [TT_SEMANTIC_ACQ_REL] = "AcquireRelease"};
  static const char *const scopes[] = {
      [TT_SCOPE_GPU] = "Device", [TT_SCOPE_CTA] = "Workgroup", [TT_SCOPE_SYS] = "CrossDevice"};
  static const char memory[] = "|WorkgroupMemory|CrossWorkgroupMemory";
  tt_arena *arena = t->runs.e->arena;
  bool acquires = semantic == TT_SEMANTIC_ACQUIRE || semantic == TT_SEMANTIC_ACQ_REL;
  t->order = tt_arena_printf(arena, "%s %s%s", scopes[scope], semantics[semantic],
                             semantic == TT_SEMANTIC_RELAXED ? "" : memory);
  t->order_of_swap = tt_arena_printf(arena, "%s %s%s", t->order, acquires ? "Acquire" : "None", acquires ? memory : "");
}

static tt_node *operand_of(const atomic *t, tt_value *value, int run) {
  return tt_ll_as_integer(t->runs.e->g, tt_run_word(&t->runs, value, run, 0));
}

/// What memory is to hold in place of the run `old`.
static tt_node *combine(const atomic *t, int run, tt_node *old) {
  static const tt_scalar_op ops[] = {
      [TT_ATOMIC_AND] = TT_EVAL_ANDI,  [TT_ATOMIC_OR] = TT_EVAL_ORI,     [TT_ATOMIC_XOR] = TT_EVAL_XORI,
      [TT_ATOMIC_ADD] = TT_EVAL_ADDI,  [TT_ATOMIC_FADD] = TT_EVAL_ADDF,  [TT_ATOMIC_MAX] = TT_EVAL_MAXSI,
      [TT_ATOMIC_MIN] = TT_EVAL_MINSI, [TT_ATOMIC_UMAX] = TT_EVAL_MAXUI, [TT_ATOMIC_UMIN] = TT_EVAL_MINUI,
      [TT_ATOMIC_EXCH] = TT_EVAL_NONE};
  tt_graph *g = t->runs.e->g;
  if (t->swaps) {
    tt_node *matches = tt_ll_compare(g, TT_CMPI_EQ, old, operand_of(t, tt_simt_atomic_cas_expected(t->op), run));
    return tt_ll_select(g, matches, operand_of(t, tt_simt_atomic_cas_value(t->op), run), old);
  }
  tt_scalar_op op = ops[tt_simt_atomic_rmw_kind(t->op)];
  tt_node *value = operand_of(t, tt_simt_atomic_rmw_value(t->op), run);
  if (op != TT_EVAL_ADDF)
    return op ? tt_ll_int(g, op, old, value) : value;
  tt_scalar_type type = tt_lane_scalar(tt_result(t->op)->type);
  tt_node *lanes[3][4];
  tt_ll_unpack(g, old, lanes[0], t->runs.lanes);
  tt_ll_unpack(g, value, lanes[1], t->runs.lanes);
  tt_ll_evaluate(g, &(tt_scalar_fn){op, type, type, 0}, t->runs.lanes, lanes[2],
                 (tt_node *const *[]){lanes[0], lanes[1], NULL});
  return tt_ll_pack(g, lanes[2], t->runs.lanes);
}

/// Swaps the word that holds the run, until no other thread has come between. The first try guesses zero.
static tt_node *swap_until_done(const atomic *t, int run) {
  tt_graph *g = t->runs.e->g;
  int bits = 8 * t->runs.bytes, width = TT_MAX(bits, 32);
  tt_node *address = tt_run_address(&t->runs, run), *shift = tt_ll_constant(g, width, 0);
  if (bits < width) {
    shift = tt_ll_int_with(g, TT_EVAL_SHLI, tt_ll_int_with(g, TT_EVAL_ANDI, tt_ll_resize(g, address, 32, false), 3), 3);
    address = tt_ll_int_with(g, TT_EVAL_ANDI, address, -4);
  }
  tt_node *pointer = tt_intel_pointer(t->runs.e, t->runs.space, address, width, 1);
  tt_ll_block *loop = tt_ll_new_block(g), *done = tt_ll_new_block(g);
  tt_node *guess = tt_ll_phi(g, loop, width);
  tt_ll_add_incoming(g, guess, tt_ll_constant(g, width, 0));
  tt_ll_jump(g, loop);
  tt_ll_enter(g, loop);
  tt_node *old = tt_ll_resize(g, tt_ll_int(g, TT_EVAL_SHRUI, guess, shift), bits, false);
  tt_node *change = tt_ll_resize(g, tt_ll_int(g, TT_EVAL_XORI, old, combine(t, run, old)), width, false);
  tt_node *wanted = tt_ll_int(g, TT_EVAL_XORI, guess, tt_ll_int(g, TT_EVAL_SHLI, change, shift));
  tt_node *found = tt_intel_op(g, width, TT_LL_WRITES, "@spirv.AtomicCompareExchange", t->order_of_swap,
                               TT_NODES(pointer, wanted, guess));
  tt_ll_add_incoming(g, guess, found);
  tt_ll_branch(g, tt_ll_compare(g, TT_CMPI_EQ, found, guess), done, loop);
  tt_ll_enter(g, done);
  return old;
}

/// SPIR-V has atomics on integers of 32 and 64 bits, and Ponte Vecchio adds f32 too.
static tt_node *emit_run(const atomic *t, int run) {
  static const char *const names[] = {
      [TT_ATOMIC_AND] = "@spirv.AtomicAnd",       [TT_ATOMIC_OR] = "@spirv.AtomicOr",
      [TT_ATOMIC_XOR] = "@spirv.AtomicXor",       [TT_ATOMIC_ADD] = "@spirv.AtomicIAdd",
      [TT_ATOMIC_FADD] = "@spirv.EXT.AtomicFAdd", [TT_ATOMIC_MAX] = "@spirv.AtomicSMax",
      [TT_ATOMIC_MIN] = "@spirv.AtomicSMin",      [TT_ATOMIC_UMAX] = "@spirv.AtomicUMax",
      [TT_ATOMIC_UMIN] = "@spirv.AtomicUMin",     [TT_ATOMIC_EXCH] = "@spirv.AtomicExchange"};
  const tt_runs *a = &t->runs;
  tt_graph *g = a->e->g;
  bool adds_floats = !t->swaps && tt_simt_atomic_rmw_kind(t->op) == TT_ATOMIC_FADD;
  if (a->bytes < 4 || (adds_floats && (a->word != TT_LL_FLOAT || g->chip != TT_XE_HPC)))
    return swap_until_done(t, run);
  tt_ll_type type = adds_floats ? TT_LL_FLOAT : 8 * a->bytes;
  tt_node *pointer = tt_intel_pointer(a->e, a->space, tt_run_address(a, run), type, 1);
  tt_node *value = operand_of(t, t->swaps ? tt_simt_atomic_cas_value(t->op) : tt_simt_atomic_rmw_value(t->op), run);
  if (t->swaps)
    return tt_intel_op(g, type, TT_LL_WRITES, "@spirv.AtomicCompareExchange", t->order_of_swap,
                       TT_NODES(pointer, value, operand_of(t, tt_simt_atomic_cas_expected(t->op), run)));
  return tt_intel_op(g, type, TT_LL_WRITES, names[tt_simt_atomic_rmw_kind(t->op)], t->order,
                     TT_NODES(pointer, tt_ll_as(g, value, type)));
}

bool tt_intel_emit_atomic(tt_emitter *e, tt_op *op) {
  atomic t = {.op = op, .swaps = op->kind == TT_SIMT_ATOMIC_CAS};
  if (t.swaps) {
    t.runs = tt_plan_runs(e, tt_simt_atomic_cas_address(op), tt_simt_atomic_cas_mask(op), tt_result(op));
    choose_order(&t, tt_simt_atomic_cas_sem(op), tt_simt_atomic_cas_scope(op));
  } else {
    t.runs = tt_plan_runs(e, tt_simt_atomic_rmw_address(op), tt_simt_atomic_rmw_mask(op), tt_result(op));
    choose_order(&t, tt_simt_atomic_rmw_sem(op), tt_simt_atomic_rmw_scope(op));
  }
  const tt_runs *a = &t.runs;
  if (!check_access(a, op))
    return false;
  if (a->words > 1)
    return tt_op_error(op, "an atomic of SPIR-V takes one number, or a run of 32 bits");
  tt_node **lanes = tt_define_lanes(e, tt_result(op));
  for (int run = 0; run < a->runs; run++) {
    tt_node *phi = NULL;
    tt_ll_block *after = tt_ll_begin_guard(e->g, condition_of(a, run), &phi, a->word);
    tt_node *old = emit_run(&t, run);
    if (phi)
      tt_ll_add_incoming(e->g, phi, old);
    tt_ll_end_guard(e->g, after);
    tt_ll_unpack(e->g, phi ? phi : old, lanes + run * a->lanes, a->lanes);
  }
  return true;
}
