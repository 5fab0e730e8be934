// Lifts random graphs of blocks. Each block mixes its number into a hash, stores it, and branches on it.

#include "Compare.h"

typedef struct graph {
  int blocks;
  bool has_cycles;
} graph;

/// `hash` and `fuel` go to a later block, or to the last, which returns.
static const char *forward_edge(writer *w, const graph *g, int from, const char *hash, const char *fuel) {
  return FORMAT(w, "^b%d(%s, %s : i32, i32)", from + 1 + below(w, TT_MIN(g->blocks - from, 3)), hash, fuel);
}

static void write_branch(writer *w, const graph *g, int block, const char *hash, const char *fuel) {
  const char *first = forward_edge(w, g, block, hash, fuel), *second = forward_edge(w, g, block, "%m", fuel);
  const char *bits = define(w, "arith.shrui %s, %%thirty : i32", hash);
  const char *condition = define(w, "arith.cmpi slt, %s, %%zero : i32", hash);
  switch (below(w, g->has_cycles ? 8 : 6)) {
  case 0: WRITE(w, "cf.br %s\n", first); break;
  case 1: WRITE(w, "cf.cond_br %s, %s, ^early%d\n^early%d:\ntt.return\n", condition, first, block, block); break;
  case 2:
    WRITE(w, "cf.switch %s : i32, [default: %s, 0: %s, 3: %s]\n", bits, first, second,
          forward_edge(w, g, block, fuel, fuel));
    break;
  case 6:
  case 7:
    condition = define(w, "arith.cmpi sgt, %s, %%zero : i32", fuel);
    fuel = define(w, "arith.subi %s, %%three : i32", fuel);
    WRITE(w, "cf.cond_br %s, ^b%d(%s, %s : i32, i32), %s\n", condition, block - below(w, TT_MIN(block + 1, 3)), hash,
          fuel, first);
    break;
  default: WRITE(w, "cf.cond_br %s, %s, %s\n", below(w, 6) ? condition : "%true", first, second);
  }
}

static const char *write_graph(writer *w, bool has_cycles) {
  graph g = {2 + below(w, 10), has_cycles};
  WRITE(w, "%%zero = arith.constant 0 : i32\n%%three = arith.constant 3 : i32\n%%thirty = arith.constant 30 : i32\n"
           "%%true = arith.constant true\n%%pid = tt.get_program_id x : i32\n"
           "%%out = tt.addptr %%out_i32, %%pid : !tt.ptr<i32>, i32\ncf.br ^b0(%%pid, %%thirty : i32, i32)\n");
  for (int block = 0; block <= g.blocks; block++) {
    const char *hash = new_name(w), *fuel = new_name(w);
    WRITE(w, "^b%d(%s: i32, %s: i32):\n", block, hash, fuel);
    const char *salt = define(w, "arith.constant %d : i32", below(w, INT32_MAX) | 1);
    hash = define(w, "arith.addi %s, %s : i32", hash, define(w, "tt.load %%out : !tt.ptr<i32>"));
    hash = define(w, "arith.muli %s, %s : i32", hash, salt);
    if (below(w, 4) || block == g.blocks)
      WRITE(w, "tt.store %%out, %s : !tt.ptr<i32>\n", hash);
    if (block < g.blocks)
      write_branch(w, &g, block, hash, fuel);
  }
  return ONE_OF(w, "lift-cf-to-scf", "lift-cf-to-scf,canonicalize,loop-invariant-code-motion,cse",
                "canonicalize,cse,lift-cf-to-scf,canonicalize");
}

static const char *write_acyclic(writer *w) { return write_graph(w, false); }
static const char *write_cyclic(writer *w) { return write_graph(w, true); }

static bool has_no_branches(tt_module *module) {
  TT_FOR_NESTED_OPS (op, module->op)
    if (tt_is_branch(op))
      return tt_op_error(op, "this branch was not lifted");
  return true;
}

static void acyclic_graphs_are_lifted(void **state) {
  (void)state;
  check_property((property){150, write_acyclic, has_no_branches});
}

static void loops_keep_their_results(void **state) {
  (void)state;
  check_property((property){.seeds = 300, .write = write_cyclic});
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(acyclic_graphs_are_lifted),
                                     cmocka_unit_test(loops_keep_their_results)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
