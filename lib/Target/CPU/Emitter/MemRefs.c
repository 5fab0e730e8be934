// Allocations, globals, views and copies.

#include "Emit.h"

#include <inttypes.h>

int64_t tt_stored_size(tt_type *element) { return element->kind == TT_TYPE_POINTER ? WORD : tt_storage_bytes(element); }

part tt_rank_part(emitter *e, const tt_value *memref) {
  parts own = tt_parts(e, memref);
  return tt_is_memref(memref->type) ? tt_index(e, memref->type->rank) : own.at[own.count - 1];
}

static part element_offset(emitter *e, parts memref, int rank, const part *indices) {
  part offset = memref.at[OFFSET_PART];
  for (int dim = 0; dim < rank; dim++)
    offset = tt_add(e, offset, tt_multiply(e, indices[dim], tt_stride_part(memref, dim)));
  return offset;
}

part tt_element_address(emitter *e, const tt_value *memref, const part *indices) {
  part offset = element_offset(e, tt_parts(e, memref), memref->type->rank, indices);
  return tt_let(e, "ptr", "getelementptr [$i x i8], $p, $p", (int)tt_stored_size(memref->type->element),
                tt_part(e, memref), offset);
}

/// A memref while it is put together.
typedef struct view {
  part address, offset, sizes[TT_MAX_DIMS], strides[TT_MAX_DIMS];
  int rank;
} view;

static view view_of(emitter *e, const tt_value *memref) {
  parts own = tt_parts(e, memref);
  view v = {own.at[ADDRESS_PART], own.at[OFFSET_PART], .rank = tt_capacity(own)};
  for (int dim = 0; dim < v.rank; dim++) {
    v.sizes[dim] = tt_size_part(own, dim);
    v.strides[dim] = tt_stride_part(own, dim);
  }
  return v;
}

static void make_row_major(emitter *e, view *v) {
  for (int dim = v->rank - 1; dim >= 0; dim--)
    v->strides[dim] = dim == v->rank - 1 ? tt_index(e, 1) : tt_multiply(e, v->strides[dim + 1], v->sizes[dim + 1]);
}

/// Without a layout, a memref has the strides of row-major order even where a size is 1.
static void define_view(emitter *e, const tt_value *result, view *v) {
  if (tt_is_memref(result->type) && !result->type->encoding)
    make_row_major(e, v);
  int capacity = tt_is_memref(result->type) ? result->type->rank : MAX_RANK;
  if (v->rank > MAX_RANK && !tt_is_memref(result->type))
    tt_refuse(e, "a memref without a rank has at most %d dimensions on the CPU", MAX_RANK);
  part all[FIRST_SIZE_PART + 2 * TT_MAX_DIMS + 1] = {v->address, v->offset};
  for (int dim = 0; dim < capacity; dim++) {
    all[FIRST_SIZE_PART + dim] = dim < v->rank ? v->sizes[dim] : tt_index(e, 1);
    all[FIRST_SIZE_PART + capacity + dim] = dim < v->rank ? v->strides[dim] : tt_index(e, 1);
  }
  all[FIRST_SIZE_PART + 2 * capacity] = tt_index(e, v->rank);
  tt_define_parts(e, result, all);
}

static view row_major(emitter *e, tt_type *type, part address, tt_values dynamic_sizes) {
  view v = {address, tt_index(e, 0), .rank = type->rank};
  for (int dim = 0, next = 0; dim < v.rank; dim++)
    v.sizes[dim] =
        type->shape[dim] == TT_DYNAMIC ? tt_part(e, dynamic_sizes.at[next++]) : tt_index(e, type->shape[dim]);
  make_row_major(e, &v);
  return v;
}

/// Whether a buffer may outlive the iteration of a loop that made it.
static bool may_escape(const tt_value *buffer) {
  TT_FOR_USES (use, buffer)
    if (tt_has_trait(use->op, TT_TRAIT_TERMINATOR) ||
        (use->op->num_results && tt_is_any_memref(tt_result(use->op)->type) && may_escape(tt_result(use->op))))
      return true;
  return false;
}

/// Strides and an offset that the type leaves open are its symbols: the offset, then the strides.
static part span_of(emitter *e, tt_type *type, view *v, tt_values symbols) {
  if (!type->encoding)
    return v->rank ? tt_multiply(e, v->sizes[0], v->strides[0]) : tt_index(e, 1);
  parts fixed = tt_parts_of_type(e, type);
  part span = tt_index(e, 1);
  for (int dim = -1, next = 0; dim < v->rank; dim++) {
    part *own = dim < 0 ? &v->offset : &v->strides[dim],
         known = dim < 0 ? fixed.at[OFFSET_PART] : tt_stride_part(fixed, dim);
    *own = known.text ? known : next < symbols.count ? tt_part(e, symbols.at[next++]) : *own;
    span = tt_add(e, span, dim < 0 ? *own : tt_multiply(e, v->sizes[dim], *own));
  }
  return span;
}

bool tt_has_fixed_slot(const tt_op *alloca) {
  tt_type *type = tt_result(alloca)->type;
  return !type->encoding && tt_size_product(type->num_elements, tt_stored_size(type->element)) >= 0 &&
         tt_attr_int_or(tt_op_attr(alloca, "alignment"), 1) <= 64 &&
         !(tt_enclosing_op(alloca, TT_TRAIT_LOOP) && may_escape(tt_result(alloca)));
}

void tt_emit_allocation(emitter *e, tt_op *op) {
  tt_type *type = tt_result(op)->type;
  int on_device = op->kind == TT_GPU_ALLOC; // its first operands are tokens
  view v = row_major(e, type, (part){0}, tt_operand_group(op, on_device));
  int64_t element = tt_stored_size(type->element), alignment = tt_attr_int_or(tt_op_attr(op, "alignment"), 1);
  part bytes = tt_multiply(e, span_of(e, type, &v, tt_operand_group(op, on_device + 1)), tt_index(e, element));
  if (op->kind != TT_MEMREF_ALLOCA) {
    v.address = on_device
                    ? tt_allocate_on_device(e, op, bytes)
                    : tt_let(e, "ptr", "call ptr @tt_cpu_allocate(ptr %thread, $p, $p)", bytes, tt_index(e, alignment));
    tt_leave_if(e, tt_let(e, "i1", "icmp eq $p, null", v.address));
  } else if (tt_has_fixed_slot(op)) {
    v.address = tt_buffer_slot(e, TT_MAX(type->num_elements * element, alignment > 16 ? 64 : 1));
  } else {
    v.address = tt_let(e, "ptr", "alloca i8, $p, align $v", bytes, tt_index(e, TT_MAX(alignment, 64)));
  }
  define_view(e, tt_result(op), &v);
}

static void define_global(emitter *e, tt_op *global, const char *name) {
  enum { MOST_IN_TEXT = 1024 };
  tt_type *type = tt_op_attr(global, "type")->type;
  tt_attr *value = tt_memref_global_initial_value(global);
  if (!value || type->encoding) {
    tt_refuse(e, "the CPU needs a global to be defined in this module, in row-major order");
    return;
  }
  size_t size = (size_t)type->num_elements * (size_t)tt_stored_size(type->element);
  const char *bytes = value->kind == TT_ATTR_DENSE && size ? value->data : NULL;
  if (bytes && tt_dense_size(value) != size && (tt_dense_at(value, 0) || tt_dense_at(value, 1)))
    tt_dense_copy(value, (void *)(bytes = tt_arena_alloc(e->arena, size)));
  else if (bytes && tt_dense_size(value) != size)
    bytes = NULL;
  bool apart = bytes && size > MOST_IN_TEXT && e->keeps_data_apart;
  tt_text *out = &e->module->text;
  tt_text_printf(out, "%s = %s %s [%zu x i8] %s", name, apart ? "external dso_local" : "private",
                 bytes && tt_memref_global_constant(global) ? "constant" : "global", size,
                 apart   ? ""
                 : bytes ? "c\""
                         : "zeroinitializer");
  if (apart) {
    arrput(e->module->data, ((tt_llvm_data){name + 1, bytes, size}));
  } else if (bytes) {
    tt_ll_escape(out, bytes, size);
    tt_text_puts(out, "\"");
  }
  tt_text_printf(out, ", align %" PRId64 "\n", TT_MAX(tt_attr_int_or(tt_op_attr(global, "alignment"), 1), 64));
}

/// In a long function, the address is a value that tasks are given, so that theirs may be the same code.
static void emit_get_global(emitter *e, tt_op *op) {
  tt_op *global = tt_lookup_symbol(op, tt_memref_get_global_name(op));
  uintptr_t place = (uintptr_t)tt_map_get(&e->pool->places, global);
  const char *name = place ? e->pool->symbol : tt_map_get(&e->defined, global);
  if (!name) {
    tt_map_put(&e->defined, global, name = tt_arena_printf(e->arena, "@data%d", e->next_symbol++));
    define_global(e, global, name);
  }
  if (place || e->frame->outlines)
    name = tt_let(e, "ptr", "getelementptr i8, ptr $s, $p", name, tt_index(e, (int64_t)place - !!place)).text;
  tt_define(e, tt_result(op), name);
}

static view sliced(emitter *e, tt_op *op) {
  view source = view_of(e, op->operands[0]), v = {.address = source.address};
  tt_slice slice = tt_slice_of(op);
  part starts[TT_MAX_DIMS];
  for (int dim = 0; dim < source.rank; dim++) {
    starts[dim] = tt_mixed_part(e, slice.offsets.at[dim]);
    if (slice.dropped >> dim & 1)
      continue;
    v.sizes[v.rank] = tt_mixed_part(e, slice.sizes.at[dim]);
    v.strides[v.rank++] = tt_multiply(e, source.strides[dim], tt_mixed_part(e, slice.strides.at[dim]));
  }
  v.offset = element_offset(e, tt_parts(e, op->operands[0]), source.rank, starts);
  return v;
}

static view reinterpreted(emitter *e, tt_op *op) {
  tt_mixed_list sizes = tt_mixed_operands(op, 2), strides = tt_mixed_operands(op, 3);
  view v = {tt_part(e, op->operands[0]), tt_mixed_part(e, tt_mixed_operands(op, 1).at[0]), .rank = sizes.count};
  for (int dim = 0; dim < v.rank; dim++) {
    v.sizes[dim] = tt_mixed_part(e, sizes.at[dim]);
    v.strides[dim] = tt_mixed_part(e, strides.at[dim]);
  }
  return v;
}

/// A group's stride is that of its last dimension whose size is not 1.
static view collapsed(emitter *e, tt_op *op) {
  tt_attr *groups = tt_memref_collapse_shape_reassociation(op);
  view source = view_of(e, op->operands[0]), v = {source.address, source.offset, .rank = groups->count};
  for (int group = 0, dim = 0; group < v.rank; group++) {
    v.sizes[group] = v.strides[group] = tt_index(e, 1);
    for (int i = 0; i < groups->items[group]->count; i++, dim++) {
      part counts = tt_let(e, "i1", "icmp ne $p, 1", source.sizes[dim]);
      v.strides[group] = tt_let(e, "i64", "select $p, $p, $p", counts, source.strides[dim], v.strides[group]);
      v.sizes[group] = tt_multiply(e, v.sizes[group], source.sizes[dim]);
    }
  }
  return v;
}

static view expanded(emitter *e, tt_op *op) {
  tt_attr *groups = tt_memref_expand_shape_reassociation(op);
  tt_mixed_list sizes = tt_mixed_operands(op, 1);
  view source = view_of(e, op->operands[0]), v = {source.address, source.offset, .rank = sizes.count};
  for (int dim = 0; dim < v.rank; dim++) {
    v.sizes[dim] = tt_mixed_part(e, sizes.at[dim]);
    v.strides[dim] = tt_index(e, 1);
  }
  for (int group = groups->count - 1, dim = v.rank - 1; group >= 0; group--)
    for (int i = 0; i < groups->items[group]->count; i++, dim--)
      v.strides[dim] = i ? tt_multiply(e, v.strides[dim + 1], v.sizes[dim + 1]) : source.strides[group];
  return v;
}

static view reshaped(emitter *e, tt_op *op) {
  tt_value *shape = tt_memref_reshape_shape(op);
  view v = view_of(e, op->operands[0]);
  if (shape->type->shape[0] == TT_DYNAMIC || shape->type->shape[0] > TT_MAX_DIMS) {
    tt_refuse(e, "the CPU needs to know how many sizes a memref.reshape takes");
    return v;
  }
  v.rank = (int)shape->type->shape[0];
  tt_scalar_fn widen = {TT_EVAL_EXTSI, shape->type->element->scalar, {TT_INTEGER, 64}, 0};
  const char *type = tt_number_type(e, 0, widen.operand.width);
  for (int dim = 0; dim < v.rank; dim++) {
    part size = tt_let(e, type, "load $s, $p", type, tt_element_address(e, shape, (part[]){tt_index(e, dim)}));
    v.sizes[dim] = tt_apply(e, &widen, 0, 1, &size);
  }
  make_row_major(e, &v);
  return v;
}

static view transposed(emitter *e, tt_op *op) {
  view source = view_of(e, op->operands[0]), v = source;
  for (int dim = 0; dim < v.rank; dim++) {
    v.sizes[dim] = source.sizes[tt_map_dim(tt_memref_transpose_permutation(op), dim)];
    v.strides[dim] = source.strides[tt_map_dim(tt_memref_transpose_permutation(op), dim)];
  }
  return v;
}

static bool emit_view(emitter *e, tt_op *op) {
  view v;
  switch (op->kind) {
  case TT_MEMREF_CAST:
  case TT_MEMREF_MEMORY_SPACE_CAST:
  case TT_MEMREF_ASSUME_ALIGNMENT:
    if (!tt_is_memref(op->operands[0]->type) && !tt_is_memref(tt_result(op)->type)) {
      e->values[tt_result(op)->id] = tt_parts(e, op->operands[0]);
      return true;
    }
    v = view_of(e, op->operands[0]);
    break;
  case TT_MEMREF_SUBVIEW: v = sliced(e, op); break;
  case TT_MEMREF_REINTERPRET_CAST: v = reinterpreted(e, op); break;
  case TT_MEMREF_COLLAPSE_SHAPE: v = collapsed(e, op); break;
  case TT_MEMREF_EXPAND_SHAPE: v = expanded(e, op); break;
  case TT_MEMREF_RESHAPE: v = reshaped(e, op); break;
  case TT_MEMREF_TRANSPOSE: v = transposed(e, op); break;
  case TT_MEMREF_VIEW:
    v = row_major(e, tt_result(op)->type, tt_element_address(e, op->operands[0], (part[]){tt_part(e, op->operands[1])}),
                  tt_memref_view_dynamic_sizes(op));
    break;
  default: return false;
  }
  define_view(e, tt_result(op), &v);
  return true;
}

static void emit_dim(emitter *e, tt_op *op) {
  parts source = tt_parts(e, tt_memref_dim_source(op));
  part size = tt_index(e, 0);
  for (int dim = 0; dim < tt_capacity(source); dim++) {
    part asked = tt_let(e, "i1", "icmp eq $p, $i", tt_part(e, tt_memref_dim_index(op)), dim);
    size = tt_let(e, "i64", "select $p, $p, $p", asked, tt_size_part(source, dim), size);
  }
  tt_define(e, tt_result(op), size.text);
}

static void emit_metadata(emitter *e, tt_op *op) {
  parts source = tt_parts(e, op->operands[0]);
  for (int i = 0; i < op->num_results; i++)
    tt_define(e, op->results[i], source.at[i].text);
}

static part as_words(emitter *e, const tt_value *memref, int capacity) {
  view v = view_of(e, memref);
  part words = tt_stack_slot(e, (int64_t)WORD * (FIRST_SIZE_PART + 2 * capacity));
  tt_line(e, "store $p, $p", v.address, words);
  tt_line(e, "store $p, $p", v.offset, tt_bytes_after(e, words, WORD));
  for (int64_t dim = 0; dim < TT_MIN(v.rank, capacity); dim++) {
    tt_line(e, "store $p, $p", v.sizes[dim], tt_bytes_after(e, words, WORD * (FIRST_SIZE_PART + dim)));
    tt_line(e, "store $p, $p", v.strides[dim], tt_bytes_after(e, words, WORD * (FIRST_SIZE_PART + capacity + dim)));
  }
  return words;
}

static void emit_copy(emitter *e, tt_value *from, tt_value *to) {
  part element = tt_index(e, tt_stored_size(from->type->element));
  view v = view_of(e, from);
  if (tt_is_memref(from->type) && tt_is_memref(to->type) && !from->type->encoding && !to->type->encoding) {
    part bytes = element;
    for (int dim = 0; dim < v.rank; dim++)
      bytes = tt_multiply(e, bytes, v.sizes[dim]);
    tt_line(e, "call void @llvm.memmove($p, $p, $p, i1 false)", tt_part(e, to), v.address, bytes);
    return;
  }
  part target = as_words(e, to, v.rank), source = as_words(e, from, v.rank);
  tt_line(e, "call void @tt_cpu_copy($p, $p, $p, i64 $i, $p)", target, source, tt_rank_part(e, from), v.rank, element);
}

bool tt_emit_memref(emitter *e, tt_op *op) {
  switch (op->kind) {
  case TT_MEMREF_ALLOC:
  case TT_MEMREF_ALLOCA: tt_emit_allocation(e, op); break;
  case TT_MEMREF_DEALLOC: tt_line(e, "call void @tt_cpu_free(ptr %thread, $p)", tt_part(e, op->operands[0])); break;
  case TT_MEMREF_GET_GLOBAL: emit_get_global(e, op); break;
  case TT_TRITON_PTR_TO_MEMREF: tt_define(e, tt_result(op), tt_part(e, op->operands[0]).text); break;
  case TT_MEMREF_COPY: emit_copy(e, tt_memref_copy_source(op), tt_memref_copy_target(op)); break;
  case TT_MEMREF_DIM: emit_dim(e, op); break;
  case TT_MEMREF_RANK: tt_define(e, tt_result(op), tt_rank_part(e, op->operands[0]).text); break;
  case TT_MEMREF_EXTRACT_STRIDED_METADATA: emit_metadata(e, op); break;
  case TT_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX:
    tt_define(e, tt_result(op), tt_let(e, "i64", "ptrtoint $p to i64", tt_part(e, op->operands[0])).text);
    break;
  default: return emit_view(e, op);
  }
  return true;
}
