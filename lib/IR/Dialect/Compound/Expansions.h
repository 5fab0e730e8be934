// Each file of this folder holds the syntax, verifier and expansion of some compound ops.

#ifndef TT_IR_DIALECT_COMPOUND_EXPANSIONS_H
#define TT_IR_DIALECT_COMPOUND_EXPANSIONS_H

#include "../Checks.h"

/// Builds at `b` a value for each result of `op`. A tensor may know more or less of its shape than the result.
typedef void tt_expansion(tt_builder *b, tt_op *op, tt_value **results);

tt_expansion tt_expand_affine_parallel, tt_expand_delinearize, tt_expand_linearize, tt_expand_affine_vector_access;
tt_expansion tt_expand_realloc, tt_expand_distinct_objects, tt_expand_prefetch;
tt_expansion tt_expand_gather, tt_expand_scatter, tt_expand_topk;
tt_expansion tt_expand_winograd_filter, tt_expand_winograd_input, tt_expand_winograd_output;
tt_expansion tt_expand_mask, tt_expand_deinterleave, tt_expand_to_elements, tt_expand_vector_scan,
    tt_expand_packed_access;
tt_expansion tt_expand_sincos, tt_expand_sizeof, tt_expand_scaling, tt_expand_complex_powi, tt_expand_complex_atan2,
    tt_expand_complex_bitcast;

#endif
