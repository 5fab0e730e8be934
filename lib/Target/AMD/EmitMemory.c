// Loads, stores and atomics. No instruction takes a predicate, and branches keep LLVM from scheduling loads early. So
// a load that is masked off reads zeros from a global, and only writes are put under branches.

#include "Emit.h"

enum { MAX_WORDS = 4 };

/// How the runs of an access lie in registers.
typedef struct access {
  tt_emitter *e;
  tt_value *address, *mask;
  int runs, lanes, bytes; // the last two of each run
  int words;
  tt_ll_type word;
  int space;
} access;

static access plan(tt_emitter *e, tt_value *address, tt_value *mask, tt_value *data) {
  int runs = tt_lane_count(address), lanes = tt_lane_count(data) / runs, width = tt_lane_scalar(data->type).width;
  int bits = TT_MAX(width, TT_MIN(lanes * width, 32));
  return (access){e,
                  address,
                  mask,
                  runs,
                  lanes,
                  .bytes = lanes * width / 8,
                  .words = lanes * width / bits,
                  .word = bits == width ? tt_lane_type(data) : bits,
                  .space = tt_element_type(address->type)->address_space};
}

static bool check_space(const access *a, tt_op *op) {
  return !a->space || a->space == TT_GLOBAL_SPACE || a->space == TT_SHARED_SPACE ||
         tt_op_error(op, "address space %d cannot be accessed", a->space);
}

static tt_node *guard(const access *a, int run) {
  return a->mask ? tt_ll_as_integer(a->e->g, tt_lane(a->e, a->mask, run)) : tt_ll_constant(a->e->g, 1, 1);
}
static bool always(const tt_node *guard) { return tt_ll_is_constant(guard) && guard->bits; }

/// The constant is added here, where instruction selection sees it, even if the address comes from outside a loop.
static tt_node *pointer(const access *a, tt_node *base, int64_t offset) {
  tt_graph *g = a->e->g;
  const char *type = tt_arena_printf(g->arena, "ptr addrspace(%d)", a->space);
  tt_node *start = tt_amd_typed(g, TT_NODE_CAST, type, "inttoptr", 1, &base);
  if (!offset)
    return start;
  tt_node *operands[] = {start, tt_ll_constant(g, base->type, (uint64_t)offset)};
  return tt_ll_add(g, &(tt_node){TT_NODE_LIST, TT_LL_STRUCT, TT_LL_READS, .text = "getelementptr i8,", .members = type,
                                 .bits = g->epoch, .count = 2, .operands = operands});
}

static tt_node *run_address(const access *a, int run) {
  return tt_ll_as_integer(a->e->g, tt_lane(a->e, a->address, run));
}

static tt_node *run_pointer(const access *a, int run) {
  int64_t offset;
  tt_node *base = tt_ll_split_offset(run_address(a, run), &offset);
  return pointer(a, base, tt_sign_extend((uint64_t)offset, base->type));
}

/// Any address will do in LDS, which never faults.
static tt_node *harmless_pointer(const access *a, int run) {
  tt_graph *g = a->e->g;
  if (always(guard(a, run)) || a->space == TT_SHARED_SPACE)
    return run_pointer(a, run);
  int64_t offset;
  tt_node *base = tt_ll_split_offset(run_address(a, run), &offset);
  if (offset < 0 || offset >= TT_ZERO_BYTES || offset % a->bytes) {
    base = run_address(a, run);
    offset = 0;
  }
  tt_node *zeros = tt_ll_name(g, 64, "ptrtoint (ptr addrspace(1) @$zeros to i64)");
  return pointer(a, tt_ll_select(g, guard(a, run), base, zeros), offset);
}

/// A word of a run of `value`, or zero if that is NULL.
static tt_node *pack_word(const access *a, tt_value *value, int run, int word) {
  int per_word = a->lanes / a->words;
  if (!value)
    return tt_ll_constant(a->e->g, a->word, 0);
  tt_node **lanes = tt_lanes(a->e, value) + run * a->lanes + word * per_word;
  return tt_ll_as(a->e->g, per_word == 1 ? *lanes : tt_ll_pack(a->e->g, lanes, per_word), a->word);
}

static const char *access_suffix(const access *a, tt_cache_modifier cache) {
  return tt_arena_printf(a->e->arena, ", align %d%s", a->bytes, cache == TT_CACHE_CS ? ", !nontemporal !{i32 1}" : "");
}

bool tt_amd_emit_load(tt_emitter *e, tt_op *op) {
  tt_graph *g = e->g;
  access a = plan(e, tt_simt_load_address(op), tt_simt_load_mask(op), tt_result(op));
  bool is_volatile = tt_simt_load_is_volatile(op) || tt_simt_load_cache(op) == TT_CACHE_CV;
  const char *type = tt_amd_vector_type(g, a.word, a.words);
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
  tt_node **lanes = tt_define_lanes(e, tt_result(op)), *words[MAX_WORDS];
  for (int run = 0, per_word = a.lanes / a.words; run < a.runs; run++) {
    load.operands = (tt_node *[]){harmless_pointer(&a, run)};
    tt_amd_elements(g, tt_ll_add(g, &load), a.word, a.words, words);
    for (int i = 0; i < a.words; i++, lanes += per_word) {
      tt_node *other = pack_word(&a, tt_simt_load_other(op), run, i);
      bool is_filled = a.space != TT_SHARED_SPACE && tt_ll_is_constant(other) && !other->bits;
      tt_ll_unpack(g, is_filled ? words[i] : tt_ll_select(g, guard(&a, run), words[i], other), lanes, per_word);
    }
  }
  return check_space(&a, op);
}

/// Goes on in a block that runs only if `condition` holds, and returns the block after it; NULL if it always holds.
static tt_ll_block *begin_guard(tt_graph *g, tt_node *condition, tt_node **phi, tt_ll_type type) {
  if (always(condition))
    return NULL;
  tt_ll_block *then = tt_ll_new_block(g), *after = tt_ll_new_block(g);
  if (phi) {
    *phi = tt_ll_phi(g, after, type);
    tt_ll_add_incoming(g, *phi, tt_ll_constant(g, type, 0));
  }
  tt_ll_branch(g, condition, then, after);
  tt_ll_open_scope(g);
  tt_ll_enter(g, then);
  return after;
}

static void end_guard(tt_graph *g, tt_ll_block *after) {
  if (!after)
    return;
  tt_ll_jump(g, after);
  tt_ll_close_scope(g);
  tt_ll_enter(g, after);
}

bool tt_amd_emit_store(tt_emitter *e, tt_op *op) {
  access a = plan(e, tt_simt_store_address(op), tt_simt_store_mask(op), tt_simt_store_value(op));
  const char *suffix = access_suffix(&a, tt_simt_store_cache(op));
  for (int run = 0; run < a.runs;) {
    tt_node *condition = guard(&a, run), *words[MAX_WORDS];
    tt_ll_block *after = begin_guard(e->g, condition, NULL, TT_LL_VOID);
    do {
      for (int i = 0; i < a.words; i++)
        words[i] = pack_word(&a, tt_simt_store_value(op), run, i);
      tt_node *value = tt_amd_vector(e->g, a.word, a.words, words);
      tt_ll_instruction(e->g, TT_LL_VOID, TT_LL_WRITES, "store", TT_NODES(value, run_pointer(&a, run)), suffix);
    } while (++run < a.runs && (!a.mask || tt_lane(e, a.mask, run) == tt_lane(e, a.mask, run - 1)));
    end_guard(e->g, after);
  }
  return check_space(&a, op);
}

/// `failure` is the ordering of a compare-and-swap that does not swap, or "".
static const char *atomic_suffix(const access *a, tt_memory_semantic semantic, tt_memory_scope scope,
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

static tt_node *combine(const access *a, tt_op *op, int run) {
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
  tt_node *value = tt_ll_as(g, pack_word(a, tt_simt_atomic_rmw_value(op), run, 0), type);
  return tt_ll_instruction(g, type, TT_LL_WRITES, opcodes[kind], TT_NODES(run_pointer(a, run), value),
                           atomic_suffix(a, tt_simt_atomic_rmw_sem(op), tt_simt_atomic_rmw_scope(op), ""));
}

static tt_node *compare_and_swap(const access *a, tt_op *op, int run) {
  tt_graph *g = a->e->g;
  tt_memory_semantic semantic = tt_simt_atomic_cas_sem(op);
  bool acquires = semantic == TT_SEMANTIC_ACQUIRE || semantic == TT_SEMANTIC_ACQ_REL;
  tt_node *operands[3] = {run_pointer(a, run)};
  operands[1] = tt_ll_as_integer(g, pack_word(a, tt_simt_atomic_cas_expected(op), run, 0));
  operands[2] = tt_ll_as_integer(g, pack_word(a, tt_simt_atomic_cas_value(op), run, 0));
  tt_node *pair =
      tt_ll_instruction(g, TT_LL_STRUCT, TT_LL_WRITES, "cmpxchg", 3, operands,
                        atomic_suffix(a, semantic, tt_simt_atomic_cas_scope(op), acquires ? " acquire" : " monotonic"));
  pair->members = tt_ll_result_type(g, 2, (tt_ll_type[]){8 * a->bytes, 1});
  return tt_ll_add(g, &(tt_node){TT_NODE_FIELD, 8 * a->bytes, .count = 1, .operands = &pair});
}

bool tt_amd_emit_atomic(tt_emitter *e, tt_op *op) {
  bool swaps = op->kind == TT_SIMT_ATOMIC_CAS;
  access a = swaps ? plan(e, tt_simt_atomic_cas_address(op), tt_simt_atomic_cas_mask(op), tt_result(op))
                   : plan(e, tt_simt_atomic_rmw_address(op), tt_simt_atomic_rmw_mask(op), tt_result(op));
  if (a.words > 1 || (!swaps && tt_simt_atomic_rmw_kind(op) == TT_ATOMIC_FADD && tt_lane_type(tt_result(op)) > 0))
    return tt_op_error(op, "an atomic of AMD's GPUs adds two floats of 16 bits, or one of 16, 32 or 64");
  tt_node **lanes = tt_define_lanes(e, tt_result(op));
  for (int run = 0; run < a.runs; run++) {
    tt_node *phi = NULL;
    tt_ll_block *after = begin_guard(e->g, guard(&a, run), &phi, a.word);
    tt_node *old = (swaps ? compare_and_swap : combine)(&a, op, run);
    if (phi)
      tt_ll_add_incoming(e->g, phi, old);
    end_guard(e->g, after);
    tt_ll_unpack(e->g, phi ? phi : old, lanes + run * a.lanes, a.lanes);
  }
  return check_space(&a, op);
}
