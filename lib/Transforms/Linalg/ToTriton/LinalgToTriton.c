// Replaces structured ops and slices on tensors by launches of Triton kernels, written with pointers and masks. It goes
// from the last op to the first: each that is still used becomes the root of a kernel, and what that kernel computes on
// the way is then dead. An op that no kernel can compute stays, with a remark.

#include "Kernel.h"

#include "tt/Transforms/Linalg/Passes.h"

#include <ctype.h>
#include <string.h>

typedef struct converter {
  tt_arena *arena;
  tt_op *host;
  tt_map kernels; // of the host's module, by their fingerprints
  int serial;
} converter;

/// A name such as main_matmul_3, which is an identifier in every target's code.
static const char *unused_name(const kernel *k, converter *c) {
  const tt_op *op = k->anchor ? k->anchor : k->root;
  tt_attr *whole = tt_op_attr(op, PART_OF_ATTR);
  const char *op_name = whole && whole->kind == TT_ATTR_STRING ? whole->text : op->info->name;
  op_name = strchr(op_name, '.') ? strchr(op_name, '.') + 1 : op_name;
  char *name;
  do {
    name = tt_arena_printf(k->arena, "%s_%s_%d", tt_symbol_name(c->host), op_name, c->serial++);
    for (char *at = name; *at; at++)
      *at = isalpha((unsigned char)*at) || (at > name && isdigit((unsigned char)*at)) ? *at : '_';
  } while (tt_lookup_symbol(c->host, name));
  return name;
}

static void add_word(tt_text *text, uintptr_t word) { tt_text_append(text, (const char *)&word, sizeof word); }

static void number_values(tt_text *text, tt_map *numbers, tt_values values) {
  for (int i = 0; i < values.count; i++) {
    add_word(text, (uintptr_t)values.at[i]->type);
    tt_map_put(numbers, values.at[i], (void *)(uintptr_t)tt_text_length(text));
  }
}

/// The same for kernels that differ only in name and locations. An assertion reports its location, so that counts.
static tt_attr *fingerprint(const kernel *k) {
  tt_text text = {0};
  tt_map numbers = {.arena = k->arena};
  for (const tt_op *op = k->function; op; op = tt_next_nested_op(k->function, op)) {
    add_word(&text, (uintptr_t)op->info);
    add_word(&text, op->kind == TT_TRITON_ASSERT ? (uintptr_t)op->id : (uintptr_t)op->attrs);
    for (int i = op == k->function; i < op->info->num_props; i++)
      add_word(&text, (uintptr_t)op->props[i]);
    for (int i = 0; i < op->num_operands; i++)
      add_word(&text, (uintptr_t)tt_map_get(&numbers, op->operands[i]));
    number_values(&text, &numbers, tt_results(op));
    for (int r = 0; r < op->num_regions; r++)
      number_values(&text, &numbers, tt_block_args(op->regions[r].first));
  }
  tt_attr *key = tt_text_attr(k->b.ctx, TT_ATTR_STRING, text.chars, tt_text_length(&text));
  tt_text_free(&text);
  return key;
}

/// The layers of a model share their kernels.
static const char *shared_kernel(const kernel *k, converter *c) {
  tt_attr *key = fingerprint(k);
  if (tt_map_get(&c->kernels, key))
    tt_erase_op(k->function);
  else
    tt_map_put(&c->kernels, key, k->function);
  return tt_symbol_name(tt_map_get(&c->kernels, key));
}

/// One kernel for a root, and how to launch it.
typedef struct version {
  const char *name;
  tt_mixed programs;
  tt_values inputs;
  int64_t tile_elements;
  bool needs_even_waves;
} version;

/// What all versions compute. The lists are stb_ds arrays.
typedef struct outputs {
  tt_value **results, **inits;
} outputs;

static kernel plan_kernel(tt_op *root, tt_value *destination, int64_t assumed_size, tt_arena *arena) {
  tt_map empty = {.arena = arena};
  kernel k = {arena,
              tt_builder_before(root),
              root,
              destination,
              .reads = empty,
              .members = empty,
              .parameters = empty,
              .assumed_size = assumed_size};
  tt_choose_members(&k);
  return k;
}

static void free_kernel(kernel *k) {
  arrfree(k->symbols);
  arrfree(k->inputs);
  arrfree(k->row_reductions);
}

static outputs outputs_of(kernel *k) {
  outputs o = {0};
  for (int i = 0; i < k->root->num_results; i++) {
    tt_value *result = k->root->results[i];
    tt_mixed_list sizes = k->sizes;
    sizes.count = result->type->rank;
    if (result->uses || (!i && tt_results_are_unused(k->root))) {
      arrput(o.results, result);
      arrput(o.inits, tt_empty_tensor(&k->host, sizes, result->type->element));
    }
  }
  return o;
}

/// Frees `k`.
static version build_kernel(kernel *k, const outputs *o, converter *c) {
  tt_builder b = tt_builder_after(c->host);
  tt_builder_locate(&b, k->anchor ? k->anchor : k->root);
  k->function = tt_triton_func(&b, unused_name(k, c), tt_function_type(b.ctx, TT_NO_TYPES, TT_NO_TYPES));
  k->b = tt_builder_at_end(tt_add_block(&k->function->regions[0], TT_NO_TYPES));
  version v = {.programs = tt_schedule_kernel(k)};
  tt_value **tiles = TT_NEW_ARRAY(k->arena, tt_value *, arrlen(o->results));
  for (int i = 0; i < arrlen(o->results); i++)
    tiles[i] = tt_element_of(k, o->results[i], &k->origin);
  for (int i = 0; i < arrlen(o->results); i++)
    tt_store_tile(k, o->inits[i], tiles[i]);
  if (k->walk) {
    tt_scf_yield(&k->b, (tt_values){&k->carried, k->carried != NULL});
    k->b = tt_builder_after(k->walk);
  }
  tt_triton_return(&k->b, TT_NO_VALUES);
  tt_erase_dead_ops(k->function);
  v.inputs = tt_finish_parameters(k, tt_values_of(o->inits));
  v.inputs.at = tt_arena_copy(k->arena, v.inputs.at, sizeof *v.inputs.at * (size_t)v.inputs.count);
  v.tile_elements = k->tile_elements;
  v.needs_even_waves = k->needs_even_waves;
  v.name = shared_kernel(k, c);
  free_kernel(k);
  return v;
}

/// Launches the first version that occupies the GPU, or else the last.
static tt_values launch_version(tt_builder *b, const version *v, int count, tt_values inits) {
  tt_value *programs = tt_mixed_value(b, v->programs);
  tt_types types = tt_is_tensor(inits.at[0]->type) ? tt_value_types(b->module, inits) : TT_NO_TYPES;
  if (count == 1) {
    tt_op *launch = tt_triton_launch(b, types, programs, v->inputs, inits, v->name);
    tt_make_launch_dense(launch);
    return tt_results(launch);
  }
  tt_mixed least = tt_static(ENOUGH_PROGRAMS);
  if (v->needs_even_waves)
    least = tt_mixed_mul(b, tt_mixed_binary(b, TT_EXPR_CEILDIV, v->programs, tt_static(WAVE_PROGRAMS)),
                         tt_static(FULL_WAVE));
  tt_op *choice = tt_scf_if(b, types, tt_arith_cmpi(b, TT_CMPI_SGE, programs, tt_mixed_value(b, least)), true);
  for (int r = 0; r < 2; r++) {
    tt_builder inside = tt_builder_at_end(choice->regions[r].first);
    tt_scf_yield(&inside, launch_version(&inside, v + r, r ? count - 1 : 1, inits));
  }
  return tt_results(choice);
}

/// A dot of dynamic size gets a version for each of these sizes that needs smaller tiles.
static const int64_t assumed_sizes[] = {2048, 512, 32};

static void launch_root(kernel *k, converter *c) {
  tt_op *root = k->root;
  tt_value *destination = k->destination;
  tt_builder b = tt_builder_before(root);
  tt_builder_locate(&b, k->anchor ? k->anchor : root);
  outputs o = outputs_of(k);
  version versions[TT_COUNT(assumed_sizes)] = {build_kernel(k, &o, c)};
  int count = 1;
  for (int i = 1; versions->tile_elements && versions->programs.value && i < TT_COUNT(assumed_sizes); i++) {
    kernel smaller = plan_kernel(root, destination, assumed_sizes[i], k->arena);
    versions[count] = build_kernel(&smaller, &o, c);
    count += strcmp(versions[count].name, versions[count - 1].name) != 0;
  }
  tt_values results =
      launch_version(&b, versions, count, destination ? (tt_values){&destination, 1} : tt_values_of(o.inits));
  for (int i = 0; i < results.count; i++)
    tt_replace_all_uses(o.results[i], tt_cast_shaped(&b, results.at[i], o.results[i]->type));
  tt_erase_op(root);
  arrfree(o.results);
  arrfree(o.inits);
}

static void convert_root(tt_op *op, tt_value *destination, converter *c) {
  tt_arena arena = {0};
  kernel k = plan_kernel(op, destination, assumed_sizes[0], &arena);
  launch_root(&k, c);
  tt_arena_free(&arena);
}

/// Any two buffers may alias, so the op computes tensors, and further kernels copy those.
static void convert_on_buffers(tt_op *op, converter *c) {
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
    convert_root(tt_linalg_copy(&b, computed->results[i], operands[init]), op->operands[init], c);
  }
  tt_erase_op(op);
  if (!tt_is_dead(computed))
    convert_root(computed, NULL, c);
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

static void convert_op(tt_op *op, converter *c) {
  if (tt_is_dead(op)) {
    tt_erase_op(op);
  } else if (works_on_elements(op) && may_launch(op, c->host)) {
    const char *obstacle = tt_kernel_obstacle(op);
    if (obstacle)
      tt_op_remark(op, "%s gets a plain kernel of its own: %s", op->info->name, obstacle);
    else if (op->num_results)
      convert_root(op, NULL, c);
    else
      convert_on_buffers(op, c);
  }
}

static void split_reduction(tt_op *op, const converter *c) {
  tt_structured s;
  if (!op->num_results || !tt_as_structured(op, &s) || !tt_combined_loops(&s) || !may_launch(op, c->host) ||
      tt_kernel_obstacle(op))
    return;
  tt_arena arena = {0};
  kernel k = plan_kernel(op, NULL, assumed_sizes[0], &arena);
  tt_split_anchor(&k);
  free_kernel(&k);
  tt_arena_free(&arena);
}

static void convert_function(converter *c) {
  for (tt_op **op = tt_collect_ops(c->host, c->arena); *op; op++)
    expose_written_slice(*op);
  for (tt_op **op = tt_collect_ops(c->host, c->arena); *op; op++)
    if ((*op)->block)
      split_reduction(*op, c);
  tt_op **first = tt_collect_ops(c->host, c->arena), **at = first;
  while (*at)
    at++;
  while (at > first)
    convert_op(*--at, c);
  tt_erase_dead_ops(c->host);
}

static void convert_module(tt_op *module, converter *c) {
  c->kernels = (tt_map){.arena = c->arena};
  TT_FOR_OPS_SAFE (op, module->regions[0].first) {
    if (op->kind != TT_FUNC_FUNC)
      continue;
    c->host = op;
    convert_function(c);
  }
  TT_FOR_OPS (op, module->regions[0].first)
    if (op->kind == TT_BUILTIN_MODULE)
      convert_module(op, c);
}

bool tt_linalg_to_triton(tt_op *root, tt_arena *arena) {
  if (root->kind != TT_BUILTIN_MODULE)
    return tt_op_error(root, "linalg-to-triton works on a module, not on %s", root->info->name);
  convert_module(root, &(converter){.arena = arena});
  return true;
}
