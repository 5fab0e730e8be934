// The list of compound ops.

#include "Expansions.h"
#include "tt/IR/Dialect/Compound.h"
#include "tt/IR/Rewriter.h"

static tt_expansion *expansion_of(const tt_op *op) {
  switch (op->kind) {
  case TT_AFFINE_PARALLEL: return tt_expand_affine_parallel;
  case TT_AFFINE_DELINEARIZE_INDEX: return tt_expand_delinearize;
  case TT_AFFINE_LINEARIZE_INDEX: return tt_expand_linearize;
  case TT_AFFINE_VECTOR_LOAD:
  case TT_AFFINE_VECTOR_STORE: return tt_expand_affine_vector_access;
  case TT_AFFINE_PREFETCH:
  case TT_MEMREF_PREFETCH: return tt_expand_prefetch;
  case TT_MEMREF_REALLOC: return tt_expand_realloc;
  case TT_MEMREF_DISTINCT_OBJECTS: return tt_expand_distinct_objects;
  case TT_TENSOR_GATHER: return tt_expand_gather;
  case TT_TENSOR_SCATTER: return tt_expand_scatter;
  case TT_TM_TENSOR_TOPK: return tt_expand_topk;
  case TT_LINALG_WINOGRAD_FILTER_TRANSFORM: return tt_expand_winograd_filter;
  case TT_LINALG_WINOGRAD_INPUT_TRANSFORM: return tt_expand_winograd_input;
  case TT_LINALG_WINOGRAD_OUTPUT_TRANSFORM: return tt_expand_winograd_output;
  case TT_VECTOR_MASK: return tt_expand_mask;
  case TT_VECTOR_DEINTERLEAVE: return tt_expand_deinterleave;
  case TT_VECTOR_TO_ELEMENTS: return tt_expand_to_elements;
  case TT_VECTOR_SCAN: return tt_expand_vector_scan;
  case TT_VECTOR_EXPANDLOAD:
  case TT_VECTOR_COMPRESSSTORE: return tt_expand_packed_access;
  case TT_MATH_SINCOS: return tt_expand_sincos;
  case TT_INDEX_SIZEOF: return tt_expand_sizeof;
  case TT_ARITH_SCALING_EXTF:
  case TT_ARITH_SCALING_TRUNCF: return tt_expand_scaling;
  case TT_COMPLEX_POWI: return tt_expand_complex_powi;
  case TT_COMPLEX_ATAN2: return tt_expand_complex_atan2;
  case TT_COMPLEX_BITCAST: return tt_expand_complex_bitcast;
  default: return NULL;
  }
}

bool tt_is_compound(const tt_op *op) { return expansion_of(op) != NULL; }

void tt_expand_compound(tt_op *op) {
  tt_builder b = tt_builder_before(op);
  tt_value **results = TT_NEW_ARRAY(&op->module->arena, tt_value *, op->num_results);
  expansion_of(op)(&b, op, results);
  for (int i = 0; i < op->num_results; i++)
    results[i] = tt_cast_shaped(&b, results[i], op->results[i]->type);
  tt_replace_results(NULL, op, (tt_values){results, op->num_results});
}

static bool holds_compound(const tt_op *root) {
  TT_FOR_NESTED_OPS (op, root)
    if (tt_is_compound(op))
      return true;
  return false;
}

tt_op *tt_expanded_twin(tt_op *function) {
  tt_op *root = function->module->op;
  if (!tt_is_within(function, root) || !holds_compound(root))
    return function;
  tt_arena arena = {0};
  tt_op_state state = tt_state_of(root);
  tt_op *copy = tt_create_op(root->module, &state), *twin = copy;
  tt_clone_region(&root->regions[0], &copy->regions[0], &(tt_map){.arena = &arena});
  for (const tt_op *op = root; op != function; op = tt_next_nested_op(root, op))
    twin = tt_next_nested_op(copy, twin);
  for (tt_op **op = tt_collect_ops(copy, &arena); *op; op++)
    if (tt_is_compound(*op))
      tt_expand_compound(*op);
  tt_arena_free(&arena);
  return twin;
}
