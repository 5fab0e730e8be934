// A function's choices of layout, with its conversions taken out.
//
// A tensor is either free or placed. A free one is cheap enough to compute again in each layout that is wanted: ranges,
// splats, broadcasts, and index arithmetic on those. A placed one is computed once, by a node, and converted for each
// other layout that its users need.

#ifndef TT_LAYOUTS_GRAPH_H
#define TT_LAYOUTS_GRAPH_H

#include "Costs.h"
#include "Rules.h"

typedef struct tt_layout_node tt_layout_node;
typedef struct tt_layout_value tt_layout_value;

/// A node's main and derived layouts, and what its op costs in them.
typedef struct tt_layout_choice {
  tt_attr *main, *derived;
  int64_t cost;
} tt_layout_choice;

enum { TT_PRESENT, TT_PROPOSED };

/// One of the free shape ops that lead from a user to a placed value.
typedef struct tt_layout_path {
  const tt_op *op;
  const struct tt_layout_path *before;
} tt_layout_path;

/// A node needs a placed value: as its operand, or to compute a free operand from it.
typedef struct tt_layout_edge {
  tt_layout_node *user;
  tt_layout_value *value;
  const tt_layout_path *path; // its last step, or NULL
  tt_attr *need[2];
  struct tt_layout_edge *next_of_user, *next_of_value;
} tt_layout_edge;

/// Instructions of free values that are computed once for each run of equal elements in a thread, as `i / 64` is.
typedef struct tt_shared_work {
  uint32_t same;
  int cost;
  struct tt_shared_work *next;
} tt_shared_work;

/// An op, the values at which control flow meets, or an operand with a layout of its own.
struct tt_layout_node {
  const tt_op *op; // NULL unless it is an op
  tt_layout_rule rule;
  const tt_access_pattern *access;
  uint32_t same; // the index bits along which the op is not repeated
  tt_shared_work *shared_work;
  int64_t frequency;
  tt_layout_choice choice[2];
  tt_layout_edge *edges;
  tt_layout_value *values;
  tt_layout_node *next;
  // For the search.
  int move, variable;
  struct tt_tried_layout *tried;
};

struct tt_layout_value {
  tt_value *value;
  bool free;
  bool counted;         // among the shared work of a node
  bool staged;          // it lies in shared memory, and is read in whatever layout is needed
  int cost, leaves;     // of a free value: its instructions, and the placed values that they start from
  tt_layout_node *node; // of a placed value
  int64_t frequency;
  tt_layout_edge *edges;
  tt_layout_value *next_of_node;
  int move;
  struct tt_layout_copy *copies;
};

/// A tensor operand, which gets the operand layout of `node`.
typedef struct tt_layout_operand {
  tt_op *op;
  int index;
  tt_layout_node *node;
} tt_layout_operand;

typedef struct tt_layout_graph {
  tt_context *ctx;
  tt_arena *arena;
  TT_TABLE(tt_layout_value *) values;
  tt_layout_node *first, *last;
  int num_nodes;
  tt_layout_operand *operands; // an stb_ds array
} tt_layout_graph;

/// `function` holds no dead ops, and all of its tensors have layouts.
tt_layout_graph tt_build_layout_graph(tt_op *function, tt_arena *arena);
/// The entry of the tensor that `value` is, or was converted from.
tt_layout_value *tt_layout_value_of(const tt_layout_graph *graph, tt_value *value);

static inline tt_attr *tt_operand_layout(const tt_layout_node *node, int which) {
  return node->rule == TT_RULE_DERIVES_OPERANDS ? node->choice[which].derived : node->choice[which].main;
}
static inline tt_attr *tt_result_layout(const tt_layout_node *node, int which) {
  return node->rule == TT_RULE_DERIVES_RESULTS ? node->choice[which].derived : node->choice[which].main;
}
tt_attr *tt_layout_along(const tt_layout_path *path, tt_attr *layout);
/// Sets a choice, and the needs that go with it.
void tt_choose_layout(tt_layout_node *node, int which, tt_attr *main);

/// Changes the present choices for as long as that lowers the cost of the ops and conversions.
void tt_search_layouts(tt_layout_graph *graph);

#endif
