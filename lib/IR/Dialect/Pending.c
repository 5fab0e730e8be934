// Hooks that refuse their ops.

#include "Checks.h"
#include "tt/IR/Syntax.h"

void tt_affine_access_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_affine_access_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_affine_access_verify(tt_op *op) { return op != NULL; }
void tt_affine_applied_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_affine_applied_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_affine_applied_verify(tt_op *op) { return op != NULL; }
void tt_affine_for_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_affine_for_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_affine_for_verify(tt_op *op) { return op != NULL; }
void tt_affine_if_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_affine_if_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_affine_if_verify(tt_op *op) { return op != NULL; }
bool tt_bufferization_alloc_tensor_verify(tt_op *op) { return op != NULL; }
bool tt_bufferization_materialize_in_destination_verify(tt_op *op) { return op != NULL; }
void tt_bufferization_to_buffer_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_bufferization_to_buffer_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_complex_constant_verify(tt_op *op) { return op != NULL; }
bool tt_dynamic_sizes_verify(tt_op *op) { return op != NULL; }
bool tt_from_elements_verify(tt_op *op) { return op != NULL; }
bool tt_func_call_verify(tt_op *op) { return op != NULL; }
bool tt_index_cast_verify(tt_op *op) { return op != NULL; }
bool tt_indices_verify(tt_op *op) { return op != NULL; }
bool tt_linalg_index_verify(tt_op *op) { return op != NULL; }
bool tt_linalg_softmax_verify(tt_op *op) { return op != NULL; }
void tt_linalg_tiled_loop_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_linalg_tiled_loop_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_linalg_tiled_loop_verify(tt_op *op) { return op != NULL; }
bool tt_linalg_tiles_verify(tt_op *op) { return op != NULL; }
void tt_memref_alloca_scope_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_memref_alloca_scope_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_memref_alloca_scope_verify(tt_op *op) { return op != NULL; }
bool tt_memref_atomic_rmw_verify(tt_op *op) { return op != NULL; }
bool tt_memref_copy_verify(tt_op *op) { return op != NULL; }
bool tt_memref_extract_strided_metadata_verify(tt_op *op) { return op != NULL; }
bool tt_memref_generic_atomic_rmw_verify(tt_op *op) { return op != NULL; }
bool tt_memref_get_global_verify(tt_op *op) { return op != NULL; }
void tt_memref_global_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_memref_global_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_memref_global_verify(tt_op *op) { return op != NULL; }
bool tt_memref_reinterpret_cast_verify(tt_op *op) { return op != NULL; }
void tt_memref_transpose_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_memref_transpose_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_memref_transpose_verify(tt_op *op) { return op != NULL; }
bool tt_memref_view_verify(tt_op *op) { return op != NULL; }
bool tt_ml_program_access_verify(tt_op *op) { return op != NULL; }
void tt_ml_program_global_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_ml_program_global_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_ml_program_global_verify(tt_op *op) { return op != NULL; }
bool tt_reassociation_verify(tt_op *op) { return op != NULL; }
bool tt_reshape_verify(tt_op *op) { return op != NULL; }
bool tt_scf_forall_in_parallel_verify(tt_op *op) { return op != NULL; }
void tt_scf_forall_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_scf_forall_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_scf_forall_verify(tt_op *op) { return op != NULL; }
void tt_scf_parallel_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_scf_parallel_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_scf_parallel_verify(tt_op *op) { return op != NULL; }
void tt_scf_reduce_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_scf_reduce_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_scf_reduce_verify(tt_op *op) { return op != NULL; }
bool tt_shape_cast_verify(tt_op *op) { return op != NULL; }
bool tt_slice_verify(tt_op *op) { return op != NULL; }
void tt_structured_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_structured_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_structured_verify(tt_op *op) { return op != NULL; }
bool tt_tensor_bitcast_verify(tt_op *op) { return op != NULL; }
bool tt_tensor_concat_verify(tt_op *op) { return op != NULL; }
bool tt_tensor_generate_verify(tt_op *op) { return op != NULL; }
bool tt_tensor_pad_verify(tt_op *op) { return op != NULL; }
bool tt_tm_tensor_attention_verify(tt_op *op) { return op != NULL; }
bool tt_tm_tensor_scan_verify(tt_op *op) { return op != NULL; }
bool tt_tm_tensor_scatter_verify(tt_op *op) { return op != NULL; }
bool tt_tm_tensor_sort_verify(tt_op *op) { return op != NULL; }
bool tt_vector_access_verify(tt_op *op) { return op != NULL; }
bool tt_vector_bounds_verify(tt_op *op) { return op != NULL; }
void tt_vector_contract_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_vector_contract_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_vector_contract_verify(tt_op *op) { return op != NULL; }
bool tt_vector_extract_strided_slice_verify(tt_op *op) { return op != NULL; }
bool tt_vector_insert_strided_slice_verify(tt_op *op) { return op != NULL; }
bool tt_vector_insert_verify(tt_op *op) { return op != NULL; }
bool tt_vector_multi_reduction_verify(tt_op *op) { return op != NULL; }
void tt_vector_outerproduct_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_vector_outerproduct_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_vector_outerproduct_verify(tt_op *op) { return op != NULL; }
bool tt_vector_reduction_verify(tt_op *op) { return op != NULL; }
bool tt_vector_shape_cast_verify(tt_op *op) { return op != NULL; }
bool tt_vector_step_verify(tt_op *op) { return op != NULL; }
void tt_vector_strided_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_vector_strided_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
void tt_vector_transfer_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_error(p, tt_parser_position(p), "%s cannot be read", state->info->name);
}
void tt_vector_transfer_print(tt_printer *p, tt_op *op) { tt_put_attr_dict(p, op, NULL, ""); }
bool tt_vector_transfer_verify(tt_op *op) { return op != NULL; }
bool tt_vector_transpose_verify(tt_op *op) { return op != NULL; }
