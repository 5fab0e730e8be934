// Loads, stores and atomics. No instruction takes a predicate, and branches keep LLVM from scheduling loads early. So
// a load that is masked off reads zeros from a global, and only writes are put under branches.

#include "Emit.h"

#include "tt/Target/LLVM/Runs.h"

/// The constant is added here, where instruction selection sees it, even if the address comes from outside a loop.
static tt_node *pointer(const tt_runs *a, tt_node *base, int64_t offset) {
  tt_graph *g = a->e->g;
  const char *type = tt_arena_printf(g->arena, "ptr addrspace(%d)", a->space);
  tt_node *start = tt_ll_typed(g, TT_NODE_CAST, type, "inttoptr", 1, &base);
  if (!offset)
    return start;
  tt_node *operands[] = {start, tt_ll_constant(g, base->type, (uint64_t)offset)};
  return tt_ll_add(g, &(tt_node){TT_NODE_LIST, TT_LL_STRUCT, TT_LL_READS, .text = "getelementptr i8,", .members = type,
                                 .bits = g->epoch, .count = 2, .operands = operands});
}

static tt_node *run_pointer(const tt_runs *a, int run) {
  int64_t offset;
  tt_node *base = tt_ll_split_offset(tt_run_address(a, run), &offset);
  return pointer(a, base, tt_sign_extend((uint64_t)offset, base->type));
}

/// Any address will do in LDS, which never faults.
static tt_node *harmless_pointer(const tt_runs *a, int run) {
  tt_graph *g = a->e->g;
  if (tt_ll_always(tt_run_guard(a, run)) || a->space == TT_SHARED_SPACE)
    return run_pointer(a, run);
  int64_t offset;
  tt_node *base = tt_ll_split_offset(tt_run_address(a, run), &offset);
  if (offset < 0 || offset >= TT_ZERO_BYTES || offset % a->bytes) {
    base = tt_run_address(a, run);
    offset = 0;
  }
  tt_node *zeros = tt_ll_name(g, 64, "ptrtoint (ptr addrspace(1) @$zeros to i64)");
  return pointer(a, tt_ll_select(g, tt_run_guard(a, run), base, zeros), offset);
}

static const char *access_suffix(const tt_runs *a, tt_cache_modifier cache) {
  return tt_arena_printf(a->e->arena, ", align %d%s", a->bytes, cache == TT_CACHE_CS ? ", !nontemporal !{i32 1}" : "");
}

bool tt_amd_emit_load(tt_emitter *e, tt_op *op) {
  tt_graph *g = e->g;
  tt_runs a = tt_plan_runs(e, tt_simt_load_address(op), tt_simt_load_mask(op), tt_result(op));
  bool is_volatile = tt_simt_load_is_volatile(op) || tt_simt_load_cache(op) == TT_CACHE_CV;
  const char *type = tt_ll_vector_type(g, a.word, a.words);
  tt_node load = {TT_NODE_LIST,
                  a.words > 1 ? TT_LL_STRUCT : a.word,
                  is_volatile ? TT_LL_WRITES : TT_LL_READS,
                  .text = tt_arena_printf(e->arena, "load %s%s,", is_volatile ? "volatile " : "", type),
                  .suffix = access_suffix(&a, tt_simt_load_cache(op)),
                  .members = type,
                  .bits = g->epoch,
                  .count = 1};
  // LLVM's scheduler moves reads up while registers last, but may spill if it starts with a dot's whole operand loaded.
  g->has_late_reads |= load.late = a.space == TT_SHARED_SPACE && !is_volatile;
  tt_node **lanes = tt_define_lanes(e, tt_result(op)), *words[TT_RUN_WORDS];
  for (int run = 0, per_word = a.lanes / a.words; run < a.runs; run++) {
    load.operands = (tt_node *[]){harmless_pointer(&a, run)};
    tt_ll_elements(g, tt_ll_add(g, &load), a.word, a.words, words);
    for (int i = 0; i < a.words; i++, lanes += per_word) {
      tt_node *other = tt_run_word(&a, tt_simt_load_other(op), run, i);
      bool is_filled = a.space != TT_SHARED_SPACE && tt_ll_is_constant(other) && !other->bits;
      tt_ll_unpack(g, is_filled ? words[i] : tt_ll_select(g, tt_run_guard(&a, run), words[i], other), lanes, per_word);
    }
  }
  return tt_check_space(&a, op);
}

bool tt_amd_emit_store(tt_emitter *e, tt_op *op) {
  tt_runs a = tt_plan_runs(e, tt_simt_store_address(op), tt_simt_store_mask(op), tt_simt_store_value(op));
  const char *suffix = access_suffix(&a, tt_simt_store_cache(op));
  for (int run = 0; run < a.runs;) {
    tt_node *condition = tt_run_guard(&a, run), *words[TT_RUN_WORDS];
    tt_ll_block *after = tt_ll_begin_guard(e->g, condition, NULL, TT_LL_VOID);
    do {
      for (int i = 0; i < a.words; i++)
        words[i] = tt_run_word(&a, tt_simt_store_value(op), run, i);
      tt_node *value = tt_ll_vector(e->g, a.word, a.words, words);
      tt_ll_instruction(e->g, TT_LL_VOID, TT_LL_WRITES, "store", TT_NODES(value, run_pointer(&a, run)), suffix);
    } while (++run < a.runs && (!a.mask || tt_lane(e, a.mask, run) == tt_lane(e, a.mask, run - 1)));
    tt_ll_end_guard(e->g, after);
  }
  return tt_check_space(&a, op);
}

/// `failure` is the ordering of a compare-and-swap that does not swap, or "".
static const char *atomic_suffix(const tt_runs *a, tt_memory_semantic semantic, tt_memory_scope scope,
                                 const char *failure) {
  static const char *const orderings[] = {[TT_SEMANTIC_RELAXED] = "monotonic",
                                          [TT_SEMANTIC_ACQUIRE] = "acquire",
                                          [TT_SEMANTIC_RELEASE] = "release",
                                          [TT_SEMANTIC_ACQ_REL] = "acq_rel"};
  static const char *const scopes[] = {
      [TT_SCOPE_GPU] = " syncscope(\"agent\")", [TT_SCOPE_CTA] = " syncscope(\"workgroup\")", [TT_SCOPE_SYS] = ""};
  // Unless LLVM knows that the memory is the device's own, it makes a loop of most atomics.
  const char *promises =
      scope == TT_SCOPE_SYS || *failure ? "" : ", !amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}";
  return tt_arena_printf(a->e->arena, "%s %s%s, align %d%s", scopes[scope], orderings[semantic], failure, a->bytes,
                         promises);
}

static tt_node *combine(const tt_runs *a, tt_op *op, int run) {
  static const char *const opcodes[] = {
      [TT_ATOMIC_AND] = "atomicrmw and",  [TT_ATOMIC_OR] = "atomicrmw or",     [TT_ATOMIC_XOR] = "atomicrmw xor",
      [TT_ATOMIC_ADD] = "atomicrmw add",  [TT_ATOMIC_FADD] = "atomicrmw fadd", [TT_ATOMIC_MAX] = "atomicrmw max",
      [TT_ATOMIC_MIN] = "atomicrmw min",  [TT_ATOMIC_UMAX] = "atomicrmw umax", [TT_ATOMIC_UMIN] = "atomicrmw umin",
      [TT_ATOMIC_EXCH] = "atomicrmw xchg"};
  tt_graph *g = a->e->g;
  tt_atomic_kind kind = tt_simt_atomic_rmw_kind(op);
  tt_ll_type lane = tt_lane_type(tt_result(op)), type = kind == TT_ATOMIC_FADD ? lane : 8 * a->bytes;
  if (a->lanes > 1)
    type = lane == TT_LL_HALF ? TT_LL_HALF2 : TT_LL_BFLOAT2;
  tt_node *value = tt_ll_as(g, tt_run_word(a, tt_simt_atomic_rmw_value(op), run, 0), type);
  return tt_ll_instruction(g, type, TT_LL_WRITES, opcodes[kind], TT_NODES(run_pointer(a, run), value),
                           atomic_suffix(a, tt_simt_atomic_rmw_sem(op), tt_simt_atomic_rmw_scope(op), ""));
}

static tt_node *compare_and_swap(const tt_runs *a, tt_op *op, int run) {
  tt_graph *g = a->e->g;
  tt_memory_semantic semantic = tt_simt_atomic_cas_sem(op);
  bool acquires = semantic == TT_SEMANTIC_ACQUIRE || semantic == TT_SEMANTIC_ACQ_REL;
  tt_node *operands[3] = {run_pointer(a, run)};
  operands[1] = tt_ll_as_integer(g, tt_run_word(a, tt_simt_atomic_cas_expected(op), run, 0));
  operands[2] = tt_ll_as_integer(g, tt_run_word(a, tt_simt_atomic_cas_value(op), run, 0));
  tt_node *pair =
      tt_ll_instruction(g, TT_LL_STRUCT, TT_LL_WRITES, "cmpxchg", 3, operands,
                        atomic_suffix(a, semantic, tt_simt_atomic_cas_scope(op), acquires ? " acquire" : " monotonic"));
  pair->members = tt_ll_result_type(g, 2, (tt_ll_type[]){8 * a->bytes, 1});
  return tt_ll_add(g, &(tt_node){TT_NODE_FIELD, 8 * a->bytes, .count = 1, .operands = &pair});
}

bool tt_amd_emit_atomic(tt_emitter *e, tt_op *op) {
  bool swaps = op->kind == TT_SIMT_ATOMIC_CAS;
  tt_runs a = swaps ? tt_plan_runs(e, tt_simt_atomic_cas_address(op), tt_simt_atomic_cas_mask(op), tt_result(op))
                    : tt_plan_runs(e, tt_simt_atomic_rmw_address(op), tt_simt_atomic_rmw_mask(op), tt_result(op));
  if (a.words > 1 || (!swaps && tt_simt_atomic_rmw_kind(op) == TT_ATOMIC_FADD && tt_lane_type(tt_result(op)) > 0))
    return tt_op_error(op, "an atomic of AMD's GPUs adds two floats of 16 bits, or one of 16, 32 or 64");
  tt_node **lanes = tt_define_lanes(e, tt_result(op));
  for (int run = 0; run < a.runs; run++) {
    tt_node *phi = NULL;
    tt_ll_block *after = tt_ll_begin_guard(e->g, tt_run_guard(&a, run), &phi, a.word);
    tt_node *old = (swaps ? compare_and_swap : combine)(&a, op, run);
    if (phi)
      tt_ll_add_incoming(e->g, phi, old);
    tt_ll_end_guard(e->g, after);
    tt_ll_unpack(e->g, phi ? phi : old, lanes + run * a.lanes, a.lanes);
  }
  return tt_check_space(&a, op);
}
