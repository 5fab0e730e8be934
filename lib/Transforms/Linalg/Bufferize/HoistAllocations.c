// Moves an allocation that its own block frees out of the serial loops around it, as far as its sizes allow, and puts
// small ones on the stack. Nothing leaves a parallel loop, whose iterations each need their own.

#include "Bufferize.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Linalg/Passes.h"

typedef struct hoister {
  const tt_hoist_allocations_options *options;
  int64_t stack_bytes; // so far, in the function
} hoister;

static bool is_serial_loop(const tt_op *op) {
  return op->kind == TT_SCF_FOR || op->kind == TT_SCF_WHILE || op->kind == TT_AFFINE_FOR;
}

static bool is_serial(const tt_op *op) {
  return is_serial_loop(op) || op->kind == TT_SCF_IF || op->kind == TT_AFFINE_IF || op->kind == TT_SCF_INDEX_SWITCH;
}

tt_op *tt_local_dealloc(const tt_op *alloc) {
  tt_op *found = NULL;
  TT_FOR_USES (use, tt_result(alloc)) {
    if (use->op->kind != TT_MEMREF_DEALLOC)
      continue;
    if (found || use->op->block != alloc->block)
      return NULL;
    found = use->op;
  }
  return found;
}

/// The least constant of an affine.min, as gives the size of a partial tile.
static int64_t upper_bound(tt_mixed size) {
  const tt_op *min = tt_defined_by(size.value, TT_AFFINE_MIN);
  int64_t bound = tt_mixed_folded(size).number;
  for (int i = 0; min && i < tt_affine_min_map(min)->count; i++) {
    tt_expr *e = tt_affine_min_map(min)->exprs[i];
    if (e->kind == TT_EXPR_CONSTANT && (bound == TT_DYNAMIC || e->value < bound))
      bound = e->value;
  }
  return bound < 0 ? TT_DYNAMIC : bound;
}

/// Makes a buffer of bounded sizes a view of a static one, which it returns.
static tt_op *make_static(tt_op *alloc, tt_op *dealloc) {
  tt_type *type = tt_result(alloc)->type;
  tt_mixed_list sizes = tt_mixed_list_of((tt_ints){type->shape, type->rank}, tt_memref_alloc_dynamic_sizes(alloc));
  int64_t count = 1;
  for (int d = 0; d < sizes.count; d++)
    count = tt_size_product(count, upper_bound(sizes.at[d]));
  if (count == TT_DYNAMIC || type->encoding || type->memory_space)
    return alloc;
  tt_builder b = tt_builder_before(alloc);
  tt_value *flat = tt_alloc_buffer(&b, TT_MIXED(tt_static(count)), type->element);
  tt_set_attr(flat->op, "alignment", tt_op_attr(alloc, "alignment"));
  tt_mixed_list strides = tt_mixed_repeat(sizes.count, 1);
  tt_strides known;
  tt_memref_strides(type, &known);
  for (int d = sizes.count - 2; d >= 0; d--) {
    strides.at[d] = tt_mixed_mul(&b, strides.at[d + 1], sizes.at[d + 1]);
    if (known.at[d] == TT_DYNAMIC)
      strides.at[d] = tt_dynamic(tt_mixed_value(&b, strides.at[d]));
  }
  tt_replace_op(NULL, alloc, tt_memref_reinterpret_cast(&b, type, flat, TT_MIXED(tt_static(0)), sizes, strides));
  tt_set_operand(dealloc, 0, flat);
  return flat->op;
}

static bool fits_on_stack(hoister *h, tt_type *type) {
  int64_t bytes = tt_size_product(type->num_elements, tt_storage_bytes(type->element));
  if (bytes <= 0 || bytes > h->options->max_stack_buffer || h->stack_bytes + bytes > h->options->max_stack_total ||
      type->encoding || type->memory_space)
    return false;
  h->stack_bytes += bytes;
  return true;
}

static void move_to_stack(tt_op *alloc, tt_op *dealloc, tt_op *outermost) {
  tt_builder b = tt_builder_before(outermost);
  tt_builder_locate(&b, alloc);
  tt_value *buffer = tt_memref_alloca(&b, tt_result(alloc)->type, TT_NO_VALUES, TT_NO_VALUES);
  tt_memref_alloca_set_alignment(buffer->op, TT_MAX(64, tt_attr_int_or(tt_op_attr(alloc, "alignment"), 0)));
  tt_erase_op(dealloc);
  tt_replace_op(NULL, alloc, buffer);
}

static bool depends_on(const tt_op *alloc, const tt_op *op) {
  for (int i = 0; i < alloc->num_operands; i++)
    if (tt_is_defined_within(alloc->operands[i], op))
      return true;
  return false;
}

static void hoist(hoister *h, tt_op *alloc, tt_op *dealloc) {
  if (alloc->num_operands)
    alloc = make_static(alloc, dealloc);
  // A size that is computed outside may be negative where the loop does not run, so only known sizes leave a condition.
  tt_op *outermost = alloc, *loop = NULL;
  for (tt_op *op; is_serial(op = tt_parent_op(outermost)) && !depends_on(alloc, op); outermost = op) {
    if (alloc->num_operands && !is_serial_loop(op))
      break;
    loop = is_serial_loop(op) ? op : loop;
  }
  const tt_region *region = outermost->block->region;
  if (region->first == region->last && fits_on_stack(h, tt_result(alloc)->type)) {
    move_to_stack(alloc, dealloc, outermost);
  } else if (loop) {
    tt_move_before(alloc, loop);
    tt_move_after(dealloc, loop);
    tt_builder b = tt_builder_before(alloc);
    for (int i = 0; i < tt_memref_alloc_dynamic_sizes(alloc).count; i++)
      if (!tt_defined_by(alloc->operands[i], TT_MEMREF_DIM))
        tt_set_operand(alloc, i, tt_arith_maxsi(&b, alloc->operands[i], tt_constant_index(&b, 0)));
  }
}

bool tt_hoist_allocations(tt_op *root, const tt_hoist_allocations_options *options, tt_arena *arena) {
  hoister h = {options, 0};
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++) {
    tt_op *dealloc = (*op)->kind == TT_MEMREF_ALLOC ? tt_local_dealloc(*op) : NULL;
    if (dealloc)
      hoist(&h, *op, dealloc);
  }
  return true;
}
