// Gives kernels memory that the device can reach. An allocation whose whole life lies in its function becomes a
// gpu.alloc, which the host shares if it has to. Any other buffer is copied: once around all the launches that use it
// or, if it may have another name, around each. As in IMEX, two buffers that one launch takes are taken not to overlap
// unless they are views of one. Buffers in a memory space, and those of asynchronous launches that would need a copy,
// are left alone.

#include "Buffers.h"

#include <string.h>

typedef struct inserter {
  const tt_insert_gpu_allocs_options *options;
  bool on_device; // else Vulkan's, whose runtime maps plain allocations
  tt_map called;  // symbols
  tt_arena *arena;
} inserter;

/// The launch that runs `op`, or that it is.
static tt_op *launch_of(tt_op *op) {
  while (op && op->kind != TT_GPU_LAUNCH && op->kind != TT_GPU_LAUNCH_FUNC)
    op = tt_parent_op(op);
  return op;
}

static tt_value *to_device(tt_op *alloc, bool is_shared) {
  tt_builder b = tt_builder_before(alloc);
  tt_op *made = tt_gpu_alloc(&b, TT_TYPES(tt_result(alloc)->type), TT_NO_VALUES, tt_memref_alloc_dynamic_sizes(alloc),
                             tt_memref_alloc_symbol_operands(alloc));
  tt_gpu_alloc_set_host_shared(made, is_shared);
  tt_replace_op(NULL, alloc, tt_result(made));
  return tt_result(made);
}

static void free_on_device(tt_op *dealloc) {
  tt_builder b = tt_builder_before(dealloc);
  tt_gpu_dealloc(&b, TT_NO_TYPES, TT_NO_VALUES, dealloc->operands[0]);
  tt_erase_op(dealloc);
}

// A function's own allocations

static bool calls_a_body(const tt_op *op) {
  return op->kind == TT_FUNC_CALL_INDIRECT ||
         (op->kind == TT_FUNC_CALL && tt_lookup_symbol(op, tt_func_call_callee(op))->regions[0].first);
}

static bool is_called(const inserter *in, const tt_op *function) {
  return tt_map_get(&in->called, tt_symbol_attr(tt_op_context(function), tt_symbol_name(function)));
}

typedef struct life {
  bool is_local;   // no other function of the module may free the buffer
  bool is_on_host; // its elements are
  bool ends;       // it is freed, returned or still in use after its block
} life;

static life life_of(const inserter *in, const tt_value *buffer, tt_use **uses) {
  life l = {.is_local = true};
  for (ptrdiff_t i = 0; i < arrlen(uses); i++) {
    tt_op *user = uses[i]->op, *launch = launch_of(user);
    l.ends |= user->kind == TT_MEMREF_DEALLOC || user->kind == TT_FUNC_RETURN || (launch && launch->num_results) ||
              !tt_ancestor_in_block(user, buffer->op->block) ||
              tt_parent_op(launch ? launch : user)->kind == TT_ASYNC_EXECUTE;
    if (launch || tt_is_view_use(uses[i]) || tt_reads_shape(user) || user->kind == TT_MEMREF_DEALLOC)
      continue;
    l.is_on_host = true;
    l.is_local &=
        user->kind == TT_FUNC_RETURN ? !is_called(in, tt_parent_op(user)) : !tt_may_rename(user) && !calls_a_body(user);
  }
  return l;
}

static bool move_allocation(const inserter *in, tt_value *buffer) {
  tt_use **uses = tt_uses_through_views(buffer);
  life l = life_of(in, buffer, uses);
  if (l.is_local && in->on_device) {
    for (ptrdiff_t i = 0; i < arrlen(uses); i++)
      if (uses[i]->op->kind == TT_MEMREF_DEALLOC)
        free_on_device(uses[i]->op);
    buffer = to_device(buffer->op, l.is_on_host);
    tt_builder b = tt_builder_before(buffer->op->block->last);
    if (!l.ends)
      tt_gpu_dealloc(&b, TT_NO_TYPES, TT_NO_VALUES, buffer);
  }
  arrfree(uses);
  return l.is_local || !in->on_device;
}

// Other buffers

static bool is_parameter(const tt_value *buffer) {
  return buffer->block && !buffer->block->prev && buffer->block->region->op->kind == TT_FUNC_FUNC;
}

static void stage(const inserter *in, tt_value *buffer) {
  tt_use **uses = tt_uses_through_views(buffer);
  tt_op **launches = NULL, *first = NULL, *last = NULL;
  bool once = is_parameter(buffer) || tt_is_constant_buffer(buffer), is_async = false;
  tt_map listed = {.arena = in->arena};
  for (ptrdiff_t i = 0; i < arrlen(uses); i++) {
    tt_op *user = uses[i]->op, *launch = launch_of(user);
    once &= launch || tt_is_view_use(uses[i]) || user->kind == TT_FUNC_RETURN ||
            (!tt_may_rename(user) && user->kind != TT_MEMREF_DEALLOC);
    if (!launch || tt_map_get(&listed, launch))
      continue;
    tt_map_put(&listed, launch, launch);
    arrput(launches, launch);
    is_async |= launch->num_results > 0;
    tt_op *top = tt_ancestor_in_block(launch, tt_value_block(buffer));
    once &= top && top->kind != TT_ASYNC_EXECUTE;
    first = once && (!first || tt_is_before(top, first)) ? top : first;
    last = once && (!last || tt_is_before(last, top)) ? top : last;
  }
  for (ptrdiff_t i = 0; !is_async && i < TT_MIN(arrlen(launches), once ? 1 : PTRDIFF_MAX); i++)
    tt_stage_buffer(buffer, once ? first : launches[i], once ? last : launches[i], in->on_device, in->arena);
  arrfree(launches);
  arrfree(uses);
}

/// Each global gets one name, at the start of the function.
static void merge_globals(tt_op *function, tt_arena *arena) {
  tt_map first = {.arena = arena};
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++) {
    if ((*op)->kind != TT_MEMREF_GET_GLOBAL || tt_result(*op)->type->memory_space)
      continue;
    tt_op *earlier = tt_map_get(&first, (*op)->props[0]);
    if (earlier) {
      tt_replace_op(NULL, *op, tt_result(earlier));
      continue;
    }
    tt_map_put(&first, (*op)->props[0], *op);
    tt_insert_op(*op, function->regions[0].first, function->regions[0].first->first);
  }
}

/// The views from outside that launches use, as an stb_ds array.
static tt_value **device_views(tt_op *function) {
  tt_value **views = NULL;
  TT_FOR_NESTED_OPS (op, function)
    for (int i = 0; i < op->num_operands && !tt_reads_shape(op); i++) {
      tt_value *view = op->operands[i];
      const tt_op *launch = tt_is_any_memref(view->type) && !view->type->memory_space ? launch_of(op) : NULL;
      if (launch && !tt_is_defined_within(view, launch))
        arrput(views, view);
    }
  return views;
}

static void serve_launches(const inserter *in, tt_op *function) {
  tt_value **views = device_views(function), **copied = NULL;
  if (views && !in->options->only_allocations) {
    arrfree(views);
    merge_globals(function, in->arena);
    views = device_views(function);
  }
  tt_map done = {.arena = in->arena};
  for (ptrdiff_t i = 0; i < arrlen(views); i++) {
    tt_value *source = tt_viewed_buffer(views[i]), *buffer = tt_staged_buffer(views[i]);
    if (tt_map_get(&done, buffer) || !tt_value_block(source) || tt_defined_by(source, TT_GPU_ALLOC) ||
        (in->options->is_usm_args && is_parameter(source)))
      continue;
    tt_map_put(&done, buffer, buffer);
    if (!(tt_defined_by(source, TT_MEMREF_ALLOC) && move_allocation(in, source)) && tt_is_memref(buffer->type))
      arrput(copied, buffer);
  }
  for (ptrdiff_t i = 0; !in->options->only_allocations && i < arrlen(copied); i++)
    stage(in, copied[i]);
  arrfree(views);
  arrfree(copied);
}

// Regions that are meant for a GPU

static bool is_in_gpu_region(const tt_op *op) {
  while ((op = tt_parent_op(op))) {
    tt_attr *environment = op->kind == TT_REGION_ENV_REGION ? tt_region_env_region_environment(op) : NULL;
    if (environment && environment->kind == TT_ATTR_OPAQUE && strstr(environment->text, "region.gpu_env"))
      return true;
  }
  return false;
}

static const tt_value *source_through_regions(tt_value *buffer) {
  while (tt_defined_by(buffer = tt_viewed_buffer(buffer), TT_REGION_ENV_REGION))
    buffer = buffer->op->regions[0].first->last->operands[buffer->index];
  return buffer;
}

/// A buffer of unknown origin is taken to come from where it is freed.
static void serve_regions(tt_op *function, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++) {
    if (launch_of(*op))
      continue;
    if ((*op)->kind == TT_MEMREF_ALLOC && is_in_gpu_region(*op)) {
      to_device(*op, true);
    } else if ((*op)->kind == TT_MEMREF_DEALLOC) {
      const tt_value *source = source_through_regions((*op)->operands[0]);
      if (tt_defined_by(source, TT_GPU_ALLOC) || (is_in_gpu_region(*op) && !tt_defined_by(source, TT_MEMREF_ALLOC)))
        free_on_device(*op);
    }
  }
}

bool tt_insert_gpu_allocs(tt_op *root, const tt_insert_gpu_allocs_options *options, tt_arena *arena) {
  inserter in = {options, !strcmp(options->client_api, "opencl"), {.arena = arena}, arena};
  if (!in.on_device && strcmp(options->client_api, "vulkan") != 0)
    return tt_op_error(root, "client-api is opencl or vulkan, not '%s'", options->client_api);
  tt_op **functions = NULL;
  for (tt_op *op = root; op; op = tt_next_nested_op(root, op))
    if (op->kind == TT_FUNC_FUNC && op->regions[0].first && tt_parent_op(op)->kind != TT_GPU_MODULE)
      arrput(functions, op);
  // The callers of a function that is the root lie outside it.
  const tt_op *module = root->kind == TT_FUNC_FUNC ? tt_parent_op(root) : root;
  TT_FOR_NESTED_OPS (op, module)
    if (op->kind == TT_FUNC_CALL || op->kind == TT_FUNC_CONSTANT)
      tt_map_put(&in.called, op->props[0], op);
  for (ptrdiff_t i = 0; i < arrlen(functions); i++)
    if (!options->in_regions)
      serve_launches(&in, functions[i]);
    else if (in.on_device)
      serve_regions(functions[i], arena);
  arrfree(functions);
  return true;
}
