// Memory of blocks and threads, globals, and views of all of them.

#include "Lowering.h"

#include "tt/IR/Printer.h"

enum { ALIGNMENT = 16, MOST_PRIVATE_BYTES = 512 << 10 };

static tt_value *part(tt_builder *b, tt_value *parts, int index, int64_t known) {
  return known == TT_DYNAMIC ? tt_element_at(b, parts, index) : tt_constant_index(b, known);
}

/// A thread's own memory has generic addresses, and so has whatever may be that.
static tt_type *pointer_for(const lowering *l, const tt_value *memref) {
  tt_type *known = tt_map_get(&l->spaces, memref);
  return known ? known
               : tt_address_type(l->b.ctx, tt_is_in_workgroup_space(memref->type) ? TT_SHARED_SPACE
                                           : l->has_private                       ? TT_GENERIC_SPACE
                                                                                  : TT_GLOBAL_SPACE);
}

view tt_view_of(lowering *l, tt_value *memref) {
  tt_type *type = memref->type;
  tt_strides known = {0};
  if (!l->failed && (!tt_is_memref(type) || !tt_memref_strides(type, &known) || !tt_storage_bytes(type->element)))
    l->failed = !tt_op_error(l->b.before, "a kernel needs memrefs of numbers with a rank and strides, not %s",
                             tt_type_text(type));
  tt_value *zero = tt_constant_index(&l->b, 0);
  view v = {zero, zero, .rank = type->rank, .pointer = pointer_for(l, memref)};
  tt_value *parts = l->failed ? zero : tt_unwrap(&l->b, memref);
  v.address = tt_element_at(&l->b, parts, 0);
  v.offset = part(&l->b, parts, 1, known.offset);
  for (int d = 0; d < v.rank; d++) {
    v.sizes[d] = part(&l->b, parts, 2 + d, type->shape[d]);
    v.strides[d] = part(&l->b, parts, 2 + v.rank + d, known.at[d]);
  }
  return v;
}

tt_value *tt_memref_from(lowering *l, const view *v, tt_type *type) {
  tt_value *parts[2 + 2 * TT_MAX_DIMS] = {v->address, v->offset};
  for (int d = 0; d < v->rank; d++) {
    parts[2 + d] = v->sizes[d];
    parts[2 + v->rank + d] = v->strides[d];
  }
  tt_value *vector = tt_from_lanes(&l->b, tt_lowered_kernel_type(type), parts);
  tt_value *memref = tt_result(tt_builtin_unrealized_conversion_cast(&l->b, TT_TYPES(type), TT_VALUES(vector)));
  tt_map_put(&l->spaces, memref, v->pointer);
  return memref;
}

tt_value *tt_offset_in(tt_builder *b, const view *v, tt_values indices) {
  tt_value *offset = v->offset;
  for (int d = 0; d < indices.count; d++)
    offset = tt_arith_addi(b, offset, tt_arith_muli(b, indices.at[d], v->strides[d]));
  return offset;
}

static void make_row_major(tt_builder *b, view *v) {
  for (int d = v->rank - 1; d >= 0; d--)
    v->strides[d] = d == v->rank - 1 ? tt_constant_index(b, 1) : tt_arith_muli(b, v->strides[d + 1], v->sizes[d + 1]);
}

static view dense_view(tt_builder *b, tt_type *type, tt_value *address, tt_type *pointer, tt_values dynamic_sizes) {
  view v = {address, tt_constant_index(b, 0), .rank = type->rank, .pointer = pointer};
  for (int d = 0, next = 0; d < v.rank; d++)
    v.sizes[d] = type->shape[d] == TT_DYNAMIC ? dynamic_sizes.at[next++] : tt_constant_index(b, type->shape[d]);
  make_row_major(b, &v);
  return v;
}

static tt_value *as_index(tt_builder *b, tt_value *address) {
  tt_type *integer = tt_int_type(b->ctx, address->type->scalar.width);
  return tt_arith_index_castui(b, tt_index_type(b->ctx), tt_simt_ptr_to_int(b, integer, address));
}

static int64_t static_bytes(tt_type *type) {
  tt_strides layout;
  if (!tt_has_static_shape(type) || !tt_memref_strides(type, &layout))
    return TT_DYNAMIC;
  int64_t span = tt_size_sum(layout.offset, 1);
  for (int d = 0; d < type->rank; d++)
    span = tt_size_sum(span, tt_size_product(TT_MAX(type->shape[d] - 1, 0), layout.at[d]));
  return tt_size_product(span, tt_storage_bytes(type->element));
}

static bool check_kernel(lowering *l, const tt_op *op) {
  if (l->function->kind != TT_GPU_FUNC || !tt_gpu_func_kernel(l->function))
    l->failed = !tt_op_error(op, "only a kernel can ask for workgroup memory: pass it to this function");
  return !l->failed;
}

tt_value *tt_kernel_memory(lowering *l, const tt_op *op, tt_type *type) {
  int64_t bytes = static_bytes(type);
  bool is_shared = tt_is_in_workgroup_space(type);
  if (bytes < 0 || bytes > (is_shared ? INT32_MAX : MOST_PRIVATE_BYTES)) {
    l->failed = !tt_op_error(op, "a kernel cannot allocate %s: the size must be static, and a thread has at most %d KB",
                             tt_type_text(type), MOST_PRIVATE_BYTES >> 10);
    return NULL;
  }
  if (is_shared && !check_kernel(l, op))
    return NULL;
  tt_builder start = tt_builder_at_start(l->function->regions[0].first), *b = &l->b;
  tt_value *pointer = is_shared
                          ? tt_simt_shared_memory(b)
                          : tt_simt_private_memory(&start, tt_address_type(b->ctx, TT_GENERIC_SPACE), TT_MAX(bytes, 1));
  tt_value *address = as_index(b, pointer);
  if (is_shared) {
    l->shared_bytes = tt_align_up(l->shared_bytes, ALIGNMENT);
    address = tt_arith_addi(b, address, tt_constant_index(b, l->shared_bytes));
    l->shared_bytes += bytes;
  }
  view v = dense_view(b, type, address, pointer->type, TT_NO_VALUES);
  tt_strides layout;
  tt_memref_strides(type, &layout);
  v.offset = tt_constant_index(b, layout.offset);
  for (int d = 0; d < v.rank; d++)
    v.strides[d] = tt_constant_index(b, layout.at[d]);
  return tt_memref_from(l, &v, type);
}

static tt_value *global_memory(lowering *l, tt_op *op) {
  tt_op *global = tt_lookup_symbol(op, tt_memref_get_global_name(op));
  tt_type *type = tt_result(op)->type;
  if (tt_is_in_workgroup_space(type)) {
    l->b = tt_builder_at_start(l->function->regions[0].first);
    if (!tt_map_get(&l->globals, global))
      tt_map_put(&l->globals, global, tt_kernel_memory(l, op, type));
    return tt_map_get(&l->globals, global);
  }
  if (!tt_memref_global_initial_value(global) || type->encoding) {
    l->failed = !tt_op_error(op, "a kernel needs a global to be defined in its module, in row-major order");
    return NULL;
  }
  tt_type *pointer = tt_address_type(l->b.ctx, TT_GLOBAL_SPACE);
  tt_value *address = as_index(&l->b, tt_simt_global_memory(&l->b, pointer, tt_symbol_name(global)));
  view v = dense_view(&l->b, type, address, pointer, TT_NO_VALUES);
  return tt_memref_from(l, &v, type);
}

/// The offset stays open until the function's static memory is known. A kernel is not told the size.
static tt_value *dynamic_memory(lowering *l, tt_op *op) {
  if (!check_kernel(l, op))
    return NULL;
  tt_builder start = tt_builder_at_start(l->function->regions[0].first), *b = &l->b;
  if (!tt_map_get(&l->globals, l->function))
    tt_map_put(&l->globals, l->function,
               tt_result(tt_builtin_unrealized_conversion_cast(&start, TT_TYPES(tt_index_type(b->ctx)), TT_NO_VALUES)));
  tt_value *pointer = tt_simt_shared_memory(b);
  tt_value *address = tt_arith_addi(b, as_index(b, pointer), tt_map_get(&l->globals, l->function));
  view v = dense_view(b, tt_result(op)->type, address, pointer->type, TT_VALUES(tt_constant_index(b, 0)));
  return tt_memref_from(l, &v, tt_result(op)->type);
}

static void slice(tt_builder *b, const tt_op *op, const view *source, view *v) {
  tt_slice s = tt_slice_of(op);
  v->offset = tt_offset_in(b, source, tt_mixed_to_values(b, s.offsets));
  for (int d = 0, kept = 0; d < source->rank; d++)
    if (!(s.dropped >> d & 1)) {
      v->sizes[kept] = tt_mixed_value(b, s.sizes.at[d]);
      v->strides[kept++] = tt_arith_muli(b, source->strides[d], tt_mixed_value(b, s.strides.at[d]));
    }
}

static void reinterpret(tt_builder *b, const tt_op *op, view *v) {
  v->offset = tt_mixed_value(b, tt_memref_reinterpret_cast_offsets(op).at[0]);
  for (int d = 0; d < v->rank; d++) {
    v->sizes[d] = tt_mixed_value(b, tt_memref_reinterpret_cast_sizes(op).at[d]);
    v->strides[d] = tt_mixed_value(b, tt_memref_reinterpret_cast_strides(op).at[d]);
  }
}

/// A group's stride is that of its last dimension whose size is not 1.
static void collapse(tt_builder *b, const tt_op *op, const view *source, view *v) {
  tt_reassociation groups = tt_reassociation_of(op);
  tt_value *one = tt_constant_index(b, 1);
  for (int g = 0; g < groups.count; g++) {
    v->sizes[g] = v->strides[g] = one;
    for (int d = groups.starts[g]; d < groups.starts[g + 1]; d++) {
      tt_value *counts = tt_arith_cmpi(b, TT_CMPI_NE, source->sizes[d], one);
      v->strides[g] = tt_arith_select(b, counts, source->strides[d], v->strides[g]);
      v->sizes[g] = tt_arith_muli(b, v->sizes[g], source->sizes[d]);
    }
  }
}

static void expand(tt_builder *b, const tt_op *op, const view *source, view *v) {
  tt_reassociation groups = tt_reassociation_of(op);
  for (int d = 0; d < v->rank; d++) {
    v->sizes[d] = tt_mixed_value(b, tt_memref_expand_shape_output_shape(op).at[d]);
    v->strides[d] = tt_constant_index(b, 1);
  }
  for (int g = 0; g < groups.count; g++)
    for (int last = groups.starts[g + 1] - 1, d = last; d >= groups.starts[g]; d--)
      v->strides[d] = d == last ? source->strides[g] : tt_arith_muli(b, v->strides[d + 1], v->sizes[d + 1]);
}

/// Only the view's own uses remember its space.
static bool stays_in_sight(const tt_value *memref) {
  TT_FOR_USES (use, memref) {
    const tt_op *user = use->op;
    if (tt_has_trait(user, TT_TRAIT_VIEW) ? !stays_in_sight(tt_result(user))
                                          : tt_has_trait(user, TT_TRAIT_TERMINATOR) || user->num_regions ||
                                                user->kind == TT_FUNC_CALL || user->kind == TT_ARITH_SELECT)
      return false;
  }
  return true;
}

static tt_value *lower_derived(lowering *l, tt_op *op) {
  tt_builder *b = &l->b;
  tt_type *type = tt_result(op)->type;
  view source = tt_view_of(l, op->operands[0]), v = source;
  if (!l->failed && !tt_is_memref(type))
    l->failed = !tt_op_error(op, "a kernel needs memrefs with a rank");
  if (l->failed)
    return NULL;
  v.rank = type->rank;
  switch (op->kind) {
  case TT_MEMREF_SUBVIEW: slice(b, op, &source, &v); break;
  case TT_MEMREF_REINTERPRET_CAST: reinterpret(b, op, &v); break;
  case TT_MEMREF_COLLAPSE_SHAPE: collapse(b, op, &source, &v); break;
  case TT_MEMREF_EXPAND_SHAPE: expand(b, op, &source, &v); break;
  case TT_MEMREF_TRANSPOSE:
    for (int d = 0; d < v.rank; d++) {
      v.sizes[d] = source.sizes[tt_map_dim(tt_memref_transpose_permutation(op), d)];
      v.strides[d] = source.strides[tt_map_dim(tt_memref_transpose_permutation(op), d)];
    }
    break;
  case TT_MEMREF_VIEW:
    v = dense_view(b, type, tt_arith_addi(b, v.address, op->operands[1]), v.pointer, tt_memref_view_dynamic_sizes(op));
    break;
  case TT_MEMREF_MEMORY_SPACE_CAST:
    if (tt_is_in_workgroup_space(type) != (v.pointer->address_space == TT_SHARED_SPACE) &&
        !stays_in_sight(tt_result(op)))
      l->failed = !tt_op_error(op, "a cast of workgroup memory cannot pass through calls or control flow");
    break;
  default: break;
  }
  if (!type->encoding) // even where a size is 1, and any stride would reach the same elements
    make_row_major(b, &v);
  return tt_memref_from(l, &v, type);
}

static tt_value *lower_dim(lowering *l, const tt_op *op) {
  view v = tt_view_of(l, tt_memref_dim_source(op));
  tt_value *size = tt_constant_index(&l->b, 0);
  for (int d = 0; d < v.rank; d++) {
    tt_value *asked = tt_arith_cmpi(&l->b, TT_CMPI_EQ, tt_memref_dim_index(op), tt_constant_index(&l->b, d));
    size = tt_arith_select(&l->b, asked, v.sizes[d], size);
  }
  return size;
}

static void lower_metadata(lowering *l, tt_op *op) {
  view v = tt_view_of(l, op->operands[0]);
  view base = {v.address, tt_constant_index(&l->b, 0), .pointer = v.pointer};
  tt_value *results[2 + 2 * TT_MAX_DIMS] = {tt_memref_from(l, &base, tt_result(op)->type), v.offset};
  for (int d = 0; d < v.rank; d++) {
    results[2 + d] = v.sizes[d];
    results[2 + v.rank + d] = v.strides[d];
  }
  tt_replace_results(NULL, op, (tt_values){results, op->num_results});
}

bool tt_lower_view(lowering *l, tt_op *op) {
  tt_value *result;
  switch (op->kind) {
  case TT_MEMREF_DEALLOC: tt_erase_op(op); return true;
  case TT_MEMREF_EXTRACT_STRIDED_METADATA: lower_metadata(l, op); return true;
  case TT_MEMREF_ALLOC:
  case TT_MEMREF_ALLOCA: result = tt_kernel_memory(l, op, tt_result(op)->type); break;
  case TT_MEMREF_GET_GLOBAL: result = global_memory(l, op); break;
  case TT_GPU_DYNAMIC_SHARED_MEMORY: result = dynamic_memory(l, op); break;
  case TT_MEMREF_DIM: result = lower_dim(l, op); break;
  case TT_MEMREF_RANK: result = tt_constant_index(&l->b, tt_view_of(l, op->operands[0]).rank); break;
  case TT_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX: result = tt_view_of(l, op->operands[0]).address; break;
  case TT_MEMREF_CAST:
  case TT_MEMREF_MEMORY_SPACE_CAST:
  case TT_MEMREF_ASSUME_ALIGNMENT:
  case TT_MEMREF_SUBVIEW:
  case TT_MEMREF_REINTERPRET_CAST:
  case TT_MEMREF_COLLAPSE_SHAPE:
  case TT_MEMREF_EXPAND_SHAPE:
  case TT_MEMREF_TRANSPOSE:
  case TT_MEMREF_VIEW: result = lower_derived(l, op); break;
  default: return false;
  }
  if (!l->failed)
    tt_replace_op(NULL, op, result);
  return true;
}
