// The memory that is not passed in: a block's, a thread's, and the module's globals.

#include "Emit.h"

#include "tt/Transforms/GPU/Lowering.h"

enum { ALIGNMENT = 16 }; // the longest run

tt_node *tt_intel_variable(tt_emitter *e, const char *name, tt_type *pointee, const char *storage_class,
                           tt_attr *attrs) {
  tt_conversion *c = tt_conversion_of(e);
  tt_type *type = tt_spirv_pointer_type(pointee, storage_class);
  tt_attr *symbol = tt_string_attr(type->ctx, name);
  if (!tt_map_get(&c->symbols, symbol)) {
    tt_builder b = tt_builder_at_end(tt_spirv_module_body(c->module));
    tt_builder_locate(&b, e->g->origin);
    tt_op *variable =
        tt_build_spirv(&b, TT_SPIRV_GLOBAL_VARIABLE, (tt_op_state){.props = {symbol, tt_type_attr(type)}});
    for (int i = 0; attrs && i < attrs->count; i++)
      tt_set_attr(variable, attrs->names[i]->text, attrs->items[i]);
    tt_map_put(&c->symbols, symbol, variable);
  }
  return tt_ll_typed(e->g, TT_NODE_NAME, type->text, symbol->text, 0, NULL);
}

static tt_attr *aligned(tt_context *ctx) { return tt_dict_with(ctx, NULL, "alignment", tt_i32_attr(ctx, ALIGNMENT)); }

/// A launch of the gpu dialect may add to a block's memory, so such a kernel takes all of it as a parameter.
static tt_node *shared_byte(tt_emitter *e, tt_node *offset) {
  static const char byte[] = "!spirv.ptr<i8, Workgroup>";
  tt_context *ctx = tt_op_context(e->function);
  if (tt_op_attr(e->function, TT_ANY_BLOCK_ATTR)) {
    tt_node *start = tt_ll_typed(e->g, TT_NODE_NAME, "!spirv.ptr<vector<4xi32>, Workgroup>", TT_SHARED_NAME, 0, NULL);
    start = tt_ll_typed(e->g, TT_NODE_CALL, byte, "@spirv.Bitcast", 1, &start);
    return tt_ll_typed(e->g, TT_NODE_CALL, byte, "@spirv.PtrAccessChain", TT_NODES(start, offset));
  }
  int64_t size = tt_attr_int_or(tt_inherited_attr(e->function, TT_SHARED_ATTR), 0);
  const char *name = tt_arena_printf(e->arena, "%s.shared", tt_llvm_symbol(e->arena, tt_symbol_name(e->function)));
  tt_node *start =
      tt_intel_variable(e, name, tt_spirv_array_type(tt_i8(ctx), TT_MAX(size, 1), 0), "Workgroup", aligned(ctx));
  return tt_ll_typed(e->g, TT_NODE_CALL, byte, "@spirv.AccessChain", TT_NODES(start, offset));
}

/// An address in global memory has the same bits as a generic one.
tt_node *tt_intel_pointer(tt_emitter *e, int space, tt_node *address, tt_ll_type element, int length) {
  tt_type *pointee = tt_intel_type(tt_op_context(e->function), element, length);
  const char *storage_class = space == TT_SHARED_SPACE    ? "Workgroup"
                              : space == TT_GENERIC_SPACE ? "Generic"
                                                          : "CrossWorkgroup";
  const char *type = tt_spirv_pointer_type(pointee, storage_class)->text;
  if (space != TT_SHARED_SPACE)
    return tt_ll_typed(e->g, TT_NODE_CALL, type, "@spirv.ConvertUToPtr", 1, &address);
  tt_node *byte = shared_byte(e, address);
  return pointee == tt_i8(pointee->ctx) ? byte : tt_ll_typed(e->g, TT_NODE_CALL, type, "@spirv.Bitcast", 1, &byte);
}

void tt_intel_emit_private_memory(tt_emitter *e, tt_op *op) {
  tt_context *ctx = tt_op_context(op);
  int64_t length = TT_MAX((tt_simt_private_memory_bytes(op) + ALIGNMENT - 1) / ALIGNMENT, 1);
  tt_type *array = tt_spirv_array_type(tt_vector_type(ALIGNMENT / 4, tt_i32(ctx)), TT_MIN(length, INT32_MAX), 0);
  tt_node *memory = tt_ll_typed(e->g, TT_NODE_NAME, tt_spirv_pointer_type(array, "Function")->text,
                                tt_arena_printf(e->arena, "%%private%d", op->id), 0, NULL);
  memory = tt_ll_typed(e->g, TT_NODE_CALL, tt_spirv_pointer_type(array, "Generic")->text, "@spirv.PtrCastToGeneric", 1,
                       &memory);
  *tt_define_lanes(e, tt_result(op)) = tt_ll_cast(e->g, 64, TT_EVAL_NONE, "ptrtoint", memory);
}

/// Its bytes are held as i64, since one instruction lists all elements.
bool tt_intel_emit_global(tt_emitter *e, tt_op *op, tt_op *global) {
  tt_context *ctx = tt_op_context(op);
  tt_type *type = tt_op_attr(global, "type")->type;
  tt_attr *value = tt_memref_global_initial_value(global), *attrs = aligned(ctx);
  int64_t words = TT_MAX((type->num_elements * tt_storage_bytes(type->element) + 7) / 8, 1);
  if (words > INT32_MAX)
    return tt_op_error(global, "a global of SPIR-V has at most 16 GB");
  if (value->kind == TT_ATTR_DENSE) {
    uint64_t *numbers = TT_NEW_ARRAY(e->arena, uint64_t, words);
    tt_dense_copy(value, numbers);
    attrs = tt_dict_with(ctx, attrs, "value",
                         tt_dense_attr(tt_tensor_type(1, &words, tt_i64(ctx), NULL), (int)words, numbers));
  }
  tt_node *variable = tt_intel_variable(e, tt_arena_printf(e->arena, "%s.global", tt_symbol_name(global)),
                                        tt_spirv_array_type(tt_i64(ctx), words, 0), "CrossWorkgroup", attrs);
  *tt_define_lanes(e, tt_result(op)) = tt_ll_cast(e->g, 64, TT_EVAL_NONE, "ptrtoint", variable);
  return true;
}
