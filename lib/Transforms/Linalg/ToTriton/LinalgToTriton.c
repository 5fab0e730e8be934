// Replaces structured ops and slices on tensors by launches of Triton kernels, written with pointers and masks. It goes
// from the last op to the first: each that is still used becomes the root of a kernel, and what that kernel computes on
// the way is then dead. An op that no kernel can compute stays, with a remark.

#include "Kernel.h"

#include "tt/Transforms/Linalg/Passes.h"

#include <ctype.h>
#include <string.h>

/// A name such as main_matmul_3, which is an identifier in every target's code.
static const char *unused_name(const kernel *k, const tt_op *host, int *serial) {
  const char *op_name = strchr((k->anchor ? k->anchor : k->root)->info->name, '.') + 1;
  char *name;
  do {
    name = tt_arena_printf(k->arena, "%s_%s_%d", tt_symbol_name(host), op_name, (*serial)++);
    for (char *c = name; *c; c++)
      *c = isalpha((unsigned char)*c) || (c > name && isdigit((unsigned char)*c)) ? *c : '_';
  } while (tt_lookup_symbol(host, name));
  return name;
}

static void begin_function(kernel *k, tt_op *host, int *serial) {
  tt_builder b = tt_builder_after(host);
  tt_builder_locate(&b, k->anchor ? k->anchor : k->root);
  k->function = tt_triton_func(&b, unused_name(k, host, serial), tt_function_type(b.ctx, TT_NO_TYPES, TT_NO_TYPES));
  k->b = tt_builder_at_end(tt_add_block(&k->function->regions[0], TT_NO_TYPES));
}

static tt_value *empty_like(kernel *k, tt_type *type) {
  tt_mixed_list sizes = k->sizes;
  sizes.count = type->rank;
  return tt_empty_tensor(&k->host, sizes, type->element);
}

static void build_kernel(kernel *k, tt_op *host, int *serial) {
  tt_choose_members(k);
  begin_function(k, host, serial);
  tt_mixed programs = tt_schedule_kernel(k);
  tt_value **results = NULL, **tiles = NULL, **inits = NULL;
  for (int i = 0; i < k->root->num_results; i++)
    if (k->root->results[i]->uses || tt_results_are_unused(k->root)) {
      arrput(results, k->root->results[i]);
      arrput(tiles, tt_element_of(k, arrlast(results), &k->origin));
      arrput(inits, empty_like(k, arrlast(results)->type));
    }
  for (int i = 0; i < arrlen(inits); i++)
    tt_store_tile(k, inits[i], tiles[i]);
  tt_triton_return(&k->b, TT_NO_VALUES);
  tt_erase_dead_ops(k->function);
  tt_values inputs = tt_finish_parameters(k, tt_values_of(inits));
  tt_builder_locate(&k->host, k->function);
  if (k->destination)
    inits[0] = k->destination;
  tt_op *launch =
      tt_triton_launch(&k->host, k->destination ? TT_NO_TYPES : tt_value_types(k->host.module, tt_values_of(inits)),
                       tt_mixed_value(&k->host, programs), inputs, tt_values_of(inits), tt_symbol_name(k->function));
  for (int i = 0; i < launch->num_results; i++)
    tt_replace_all_uses(results[i], tt_cast_shaped(&k->host, launch->results[i], results[i]->type));
  tt_make_launch_dense(launch);
  tt_erase_op(k->root);
  arrfree(results);
  arrfree(tiles);
  arrfree(inits);
}

static void convert_root(tt_op *op, tt_value *destination, tt_op *host, int *serial) {
  tt_arena arena = {0};
  tt_map empty = {.arena = &arena};
  kernel k = {&arena, tt_builder_before(op), op, destination, .reads = empty, .members = empty, .parameters = empty};
  build_kernel(&k, host, serial);
  arrfree(k.symbols);
  arrfree(k.inputs);
  tt_arena_free(&arena);
}

/// Any two buffers may alias, so the op computes tensors, and further kernels copy those.
static void convert_on_buffers(tt_op *op, tt_op *host, int *serial) {
  tt_builder b = tt_builder_before(op);
  tt_value **operands = tt_arena_copy(&b.module->arena, op->operands, sizeof *operands * (size_t)op->num_operands);
  for (int i = 0; i < op->num_operands; i++)
    if (tt_is_memref(operands[i]->type)) {
      operands[i] = tt_bufferization_to_tensor(&b, operands[i]);
      if (tt_defined_by(operands[i], TT_BUFFERIZATION_TO_TENSOR))
        tt_set_attr(operands[i]->op, "restrict", tt_unit_attr(b.ctx));
    }
  tt_op *computed = tt_clone_structured(&b, op, (tt_values){operands, op->num_operands});
  for (int i = 0; i < computed->num_results; i++) {
    int init = op->num_operands - computed->num_results + i;
    convert_root(tt_linalg_copy(&b, computed->results[i], operands[init]), op->operands[init], host, serial);
  }
  tt_erase_op(op);
  if (!tt_is_dead(computed))
    convert_root(computed, NULL, host, serial);
}

static bool works_on_elements(const tt_op *op) {
  return op->kind == TT_TENSOR_EXTRACT_SLICE || op->kind == TT_TENSOR_INSERT_SLICE ||
         (tt_has_trait(op, TT_TRAIT_ON_MEM_REFS) && op->kind != TT_TRITON_LAUNCH);
}

/// The host's own nests and parallel loops launch nothing.
static bool may_launch(const tt_op *op, const tt_op *host) {
  for (op = tt_parent_op(op); op != host; op = tt_parent_op(op))
    if (op->kind != TT_SCF_FOR && op->kind != TT_SCF_WHILE && op->kind != TT_SCF_IF && op->kind != TT_AFFINE_FOR &&
        op->kind != TT_AFFINE_IF && op->kind != TT_SCF_INDEX_SWITCH && op->kind != TT_SCF_EXECUTE_REGION)
      return false;
  return true;
}

/// Where an init's index is `stride * loop + offset`, the op writes a slice. False if that is not so in every
/// dimension.
static bool find_written_slice(const tt_structured *s, tt_slice *slice, int64_t *loops) {
  tt_attr *map = s->maps[s->inputs.count];
  int64_t ranges[TT_MAX_DIMS];
  tt_static_loop_ranges(s, ranges);
  uint64_t seen = 0;
  for (int d = 0; d < map->count; seen |= map->exprs[d++]->dims) {
    int64_t factors[TT_MAX_DIMS], offset;
    uint64_t used = map->exprs[d]->dims;
    if (!tt_is_power_of_two((int64_t)used) || used & seen ||
        !tt_expr_as_linear(map->exprs[d], s->num_loops, factors, &offset))
      return false;
    loops[d] = tt_log2(used);
    if (factors[loops[d]] <= 0 || ranges[loops[d]] == TT_DYNAMIC)
      return false;
    tt_mixed_push(&slice->offsets, tt_static(offset));
    tt_mixed_push(&slice->sizes, tt_static(ranges[loops[d]]));
    tt_mixed_push(&slice->strides, tt_static(factors[loops[d]]));
  }
  return true;
}

static void expose_written_slice(tt_op *op) {
  tt_structured s;
  tt_slice slice = {0};
  int64_t loops[TT_MAX_DIMS];
  if (op->kind != TT_LINALG_GENERIC || op->num_results != 1 || !tt_as_structured(op, &s) || s.inits.count != 1 ||
      tt_is_projected_permutation(s.maps[s.inputs.count], true) || !find_written_slice(&s, &slice, loops))
    return;
  tt_builder b = tt_builder_before(op);
  tt_attr **maps = tt_arena_copy(&op->module->arena, s.maps, sizeof *maps * (size_t)op->num_operands);
  maps[s.inputs.count] = tt_projection_map(b.ctx, s.num_loops, (tt_ints){loops, slice.sizes.count});
  tt_op *inner =
      tt_linalg_generic(&b, s.inputs, TT_VALUES(tt_extract_slice(&b, s.inits.at[0], &slice)), maps, s.reductions);
  tt_erase_block(inner->regions[0].first);
  tt_move_blocks(&op->regions[0], &inner->regions[0]);
  tt_replace_all_uses(tt_result(op), tt_insert_slice(&b, tt_result(inner), s.inits.at[0], &slice));
  tt_erase_op(op);
}

static void convert_function(tt_op *host, int *serial, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(host, arena); *op; op++)
    expose_written_slice(*op);
  tt_op **first = tt_collect_ops(host, arena), **at = first;
  while (*at)
    at++;
  while (at > first) {
    tt_op *op = *--at;
    if (tt_is_dead(op)) {
      tt_erase_op(op);
    } else if (works_on_elements(op) && may_launch(op, host)) {
      const char *obstacle = tt_kernel_obstacle(op);
      if (obstacle) {
        tt_op_remark(op, "%s gets a plain kernel of its own: %s", op->info->name, obstacle);
        continue;
      }
      if (op->num_results)
        convert_root(op, NULL, host, serial);
      else
        convert_on_buffers(op, host, serial);
    }
  }
  tt_erase_dead_ops(host);
}

static void convert_module(tt_op *module, int *serial, tt_arena *arena) {
  TT_FOR_BLOCKS (block, &module->regions[0])
    TT_FOR_OPS_SAFE (op, block) {
      if (op->kind == TT_BUILTIN_MODULE)
        convert_module(op, serial, arena);
      else if (op->kind == TT_FUNC_FUNC)
        convert_function(op, serial, arena);
    }
}

bool tt_linalg_to_triton(tt_op *root, tt_arena *arena) {
  if (root->kind != TT_BUILTIN_MODULE)
    return tt_op_error(root, "linalg-to-triton works on a module, not on %s", root->info->name);
  convert_module(root, &(int){0}, arena);
  return true;
}
