// Flattens a function to instructions. Calls are inlined, structured control flow becomes jumps, and each value gets a
// slot, which is reused after its last use so that a frame stays in the cache.

#include "Decoder.h"
#include "tt/IR/Verifier.h"

machine *tt_decoder_machine(decoder *d) { return d->machine; }
bool tt_decoder_has_arrays(const decoder *d) { return d->has_arrays; }
void *tt_decoder_alloc(decoder *d, size_t size) { return tt_arena_alloc(&d->machine->arena, size); }

int64_t tt_words_of(tt_type *type) {
  if (tt_is_block_pointer(type) || tt_is_descriptor(type))
    return view_word(type->element->rank, 0);
  if (type->kind == TT_TYPE_TENSOR_DESC)
    return tt_words_of_tensor_desc(type);
  return tt_is_shaped(type) ? type->num_elements : 1 + tt_is_complex(type);
}

// Control flow

static bool decode_op(decoder *d, tt_op *op, const region_exit *exit);

static bool decode_block(decoder *d, tt_block *block, const region_exit *exit) {
  module_state *m = d->module;
  place(d, label_of(d, block));
  TT_FOR_OPS (op, block) {
    for (int i = 0; i < op->num_results; i++) {
      tt_value *result = op->results[i];
      if (TT_AT(m->values, result->id).crosses_blocks)
        continue;
      define(d, result, false);
      tt_op *last = last_user(result);
      TT_AT(m->values, result->id).next_dying = TT_AT(m->dying, last->id);
      TT_AT(m->dying, last->id) = result;
    }
    if (d->overflowed)
      return tt_op_error(op, "the interpreter takes values of fixed shape with up to %d elements, and 4 GB in all",
                         MAX_VALUE_ELEMENTS);
    if (arrlen(d->instructions) > MAX_INSTRUCTIONS)
      return tt_op_error(op, "with its calls inlined, this function has more than %d operations", MAX_INSTRUCTIONS);
    if (!decode_op(d, op, exit))
      return false;
    for (tt_value **dead = &TT_AT(m->dying, op->id); *dead; *dead = TT_AT(m->values, (*dead)->id).next_dying)
      release(d, slot_of(d, *dead));
  }
  return true;
}

bool tt_decode_blocks(decoder *d, tt_region *region, region_exit exit) {
  if (d->module->depth++ > MAX_DEPTH)
    return tt_op_error(region->op, "regions and calls nest more than %d deep", MAX_DEPTH);
  TT_FOR_BLOCKS (block, region)
    if (!decode_block(d, block, &exit))
      return false;
  d->module->depth--;
  return true;
}

bool tt_decode_region(decoder *d, tt_op *op, tt_region *region, tt_values arguments, region_exit exit) {
  if (!region->first)
    return true;
  define_region(d, region);
  emit_moves(d, op, arguments_of(d, region), arguments);
  if (!tt_decode_blocks(d, region, exit))
    return false;
  release_region(d, region);
  return true;
}

static bool decode_for(decoder *d, tt_op *op) {
  tt_region *body = op->regions;
  tt_type *type = tt_scf_for_lower(op)->type;
  define_region(d, body);
  slot *arguments = arguments_of(d, body), counter = arguments[0];
  slot upper = slot_of(d, tt_scf_for_upper(op)), step = slot_of(d, tt_scf_for_step(op));
  emit_move(d, op, counter, slot_of(d, tt_scf_for_lower(op)));
  emit_moves(d, op, arguments + 1, tt_scf_for_inits(op));
  int head = new_label(d), next = new_label(d);
  place(d, head);
  tt_int_predicate below = tt_op_attr(op, "unsignedCmp") ? TT_CMPI_ULT : TT_CMPI_SLT;
  int done = emit_unless_compares(d, op, below, type, counter, upper);
  if (!tt_decode_blocks(d, body, (region_exit){arguments + 1, next, NULL}))
    return false;
  place(d, next);
  emit_eval(d, op, (tt_scalar_fn){TT_EVAL_ADDI, type->scalar, type->scalar, 0}, counter, counter, step, step);
  emit_jump(d, op, head);
  place(d, done);
  emit_moves(d, op, slots_of(d, tt_results(op)), tt_scf_for_carried(op));
  release_region(d, body);
  return true;
}

static bool decode_while(decoder *d, tt_op *op) {
  tt_region *before = &op->regions[0], *after = &op->regions[1];
  define_region(d, before);
  define_region(d, after);
  region_exit done = exit_of(d, op);
  emit_moves(d, op, arguments_of(d, before), tt_operands(op));
  if (!tt_decode_blocks(d, before, (region_exit){arguments_of(d, after), label_of(d, after->first), &done}) ||
      !tt_decode_blocks(d, after, (region_exit){arguments_of(d, before), label_of(d, before->first), NULL}))
    return false;
  place(d, done.label);
  release_region(d, before);
  release_region(d, after);
  return true;
}

/// scf.if, scf.index_switch and scf.execute_region: some regions under a test each, then a last one.
static bool decode_choice(decoder *d, tt_op *op) {
  region_exit exit = exit_of(d, op);
  bool is_if = op->kind == TT_SCF_IF;
  for (int i = 1; i < op->num_regions; i++) {
    int otherwise = is_if ? emit_unless(d, op, slot_of(d, op->operands[0]))
                          : emit_unless_equals(d, op, op->operands[0], tt_scf_index_switch_cases(op).at[i - 1]);
    if (!tt_decode_region(d, op, &op->regions[is_if ? 0 : i], TT_NO_VALUES, exit))
      return false;
    place(d, otherwise);
  }
  if (!tt_decode_region(d, op, &op->regions[is_if], TT_NO_VALUES, exit))
    return false;
  place(d, exit.label);
  return true;
}

/// The instruction's label is the first of a run, one for each role.
static bool decode_warp_roles(decoder *d, tt_op *op) {
  if (d->level != TILE_LEVEL)
    return tt_op_error(op, "ttg.warp_roles can run only in a function on tensors");
  int first = emit(d, tt_run_warp_roles, op)->label = (int)arrlen(d->labels);
  for (int i = 0; i < op->num_regions; i++)
    new_label(d);
  for (int i = 0; i < op->num_regions; i++) {
    place(d, first + i);
    if (!tt_decode_region(d, op, &op->regions[i], TT_NO_VALUES, (region_exit){NULL, EXIT_LABEL, NULL}))
      return false;
  }
  return true;
}

static void emit_leave(decoder *d, tt_op *op, const region_exit *exit, tt_values values) {
  emit_moves(d, op, exit->slots, values);
  emit_jump(d, op, exit->label);
}

static void emit_goto(decoder *d, tt_op *op, int successor, tt_values arguments) {
  tt_block *block = op->successors[successor];
  emit_leave(d, op, &(region_exit){slots_of(d, tt_block_args(block)), label_of(d, block), NULL}, arguments);
}

static void decode_switch(decoder *d, tt_op *op) {
  tt_attr *values = tt_cf_switch_case_values(op);
  tt_value *const *arguments = tt_cf_switch_case_args(op).at;
  for (int i = 1; i < op->num_successors; i++) {
    int otherwise = emit_unless_equals(d, op, tt_cf_switch_flag(op), tt_dense_at(values, i - 1));
    emit_goto(d, op, i, (tt_values){arguments, op->successors[i]->num_args});
    arguments += op->successors[i]->num_args;
    place(d, otherwise);
  }
  emit_goto(d, op, 0, tt_cf_switch_default_args(op));
}

static void decode_terminator(decoder *d, tt_op *op, const region_exit *exit) {
  if (op->kind == TT_CF_BR) {
    emit_goto(d, op, 0, tt_operands(op));
  } else if (op->kind == TT_CF_SWITCH) {
    decode_switch(d, op);
  } else if (op->kind == TT_CF_COND_BR) {
    int otherwise = emit_unless(d, op, slot_of(d, tt_cf_cond_br_condition(op)));
    emit_goto(d, op, 0, tt_cf_cond_br_true_args(op));
    place(d, otherwise);
    emit_goto(d, op, 1, tt_cf_cond_br_false_args(op));
  } else if (op->kind == TT_SCF_CONDITION) {
    int otherwise = emit_unless(d, op, slot_of(d, tt_scf_condition_condition(op)));
    emit_leave(d, op, exit, tt_scf_condition_args(op));
    place(d, otherwise);
    emit_leave(d, op, exit->if_false, tt_scf_condition_args(op));
  } else {
    emit_leave(d, op, exit, tt_operands(op));
  }
}

// Other ops

/// A select with one condition only chooses a handle.
static bool maps_tensors(const decoder *d, const tt_op *op) {
  return d->has_arrays && tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && op->num_results &&
         tt_is_any_tensor(tt_result(op)->type) &&
         (op->kind != TT_ARITH_SELECT || tt_is_any_tensor(op->operands[0]->type));
}

/// Triton's other ops find the elements of a tensor in the frame.
static bool needs_tiles(const tt_op *op) {
  bool has_tensor = op->num_results && tt_is_any_tensor(tt_result(op)->type);
  for (int i = 0; i < op->num_operands; i++)
    has_tensor |= tt_is_any_tensor(op->operands[i]->type);
  return has_tensor && op->kind / 256 == TT_TRITON_LOAD / 256 && !op->info->eval;
}

static bool decode_plain(decoder *d, tt_op *op, const meaning *m) {
  if (d->has_arrays && needs_tiles(op))
    return tt_op_error(op, "%s can run on tensors only in a tt.func", op->info->name);
  static const char *const places[] = {[TILE_LEVEL] = "directly in a function on tensors",
                                       [THREAD_LEVEL] = "directly in a function at thread level",
                                       [HOST_LEVEL] = "directly in a function of the host",
                                       [ARRAY_LEVEL] = "outside Triton's functions"};
  if (m->level == ARRAY_LEVEL ? !d->has_arrays : m->level != ANY_LEVEL && m->level != d->level)
    return tt_op_error(op, "%s can run only %s", op->info->name, places[m->level]);
  if (op->kind / 256 == TT_PTX_MMA / 256 && d->code->lanes != WARP)
    return tt_op_error(op, "%s needs NVIDIA's warps of %d lanes", op->info->name, WARP);
  instruction ins = {.run = m->run, .op = op, .num_out = op->num_results, .is_whole_op = true};
  ins.in = slots_of(d, tt_operands(op));
  ins.out = slots_of(d, tt_results(op));
  slot *repeated = NULL;
  for (int i = 0; tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && op->num_results && i < op->num_operands; i++) {
    if (ins.in[i].size == ins.out->size)
      continue;
    arrput(repeated, allocate(d, ins.out->size));
    emit_on_slots(d, tt_run_repeat, op, arrlast(repeated), ins.in[i], ins.in[i], ins.in[i]);
    ins.in[i] = arrlast(repeated);
  }
  bool ok = maps_tensors(d, op) ? tt_prepare_on_tensors(d, &ins, m) : !m->prepare || m->prepare(d, &ins);
  if (ins.run)
    arrput(d->instructions, ins);
  while (arrlen(repeated))
    release(d, arrpop(repeated));
  arrfree(repeated);
  return ok;
}

static bool prepare_eval(decoder *d, instruction *ins) {
  tt_scalar_fn *fn = tt_decoder_alloc(d, sizeof(tt_scalar_fn));
  if (!tt_scalar_fn_of(ins->op, fn))
    fn->op = ins->op->info->eval; // a select among values that are no numbers
  slot *in = tt_decoder_alloc(d, 3 * sizeof(slot));
  for (int i = 0; i < 3; i++)
    in[i] = ins->in[TT_MIN(i, ins->op->num_operands - 1)];
  ins->in = in;
  ins->data = fn;
  return true;
}

static const meaning *find_meaning(decoder *d, tt_op *op) {
  static const meaning evaluated = {0, tt_run_eval, ANY_LEVEL, prepare_eval};
  static const meaning *const lists[] = {
      tt_value_meanings,      tt_memory_meanings, tt_region_meanings,  tt_buffer_meanings,   tt_barrier_meanings,
      tt_matrix_meanings,     tt_tma_meanings,    tt_print_meanings,   tt_assembly_meanings, tt_view_meanings,
      tt_allocation_meanings, tt_tensor_meanings, tt_counter_meanings, tt_line_meanings,     tt_vector_meanings,
      tt_transfer_meanings,   tt_kernel_meanings, tt_thread_meanings,  tt_subgroup_meanings, tt_block_load_meanings,
      tt_workspace_meanings};
  if (tt_has_trait(op, TT_TRAIT_STRUCTURED))
    return &tt_structured_meaning;
  if (op->kind / 256 == TT_COMPLEX_ADD / 256)
    return &tt_complex_meaning;
  const meaning *known = op->info->eval ? &evaluated : tt_map_get(&d->module->meanings, op->info);
  for (int i = 0; !known && i < TT_COUNT(lists); i++)
    for (const meaning *m = lists[i]; m->kind; m++)
      if (m->kind == op->kind)
        tt_map_put(&d->module->meanings, op->info, known = m);
  return known;
}

static bool decode_op(decoder *d, tt_op *op, const region_exit *exit) {
  switch (op->kind) {
  case TT_SCF_FOR: return decode_for(d, op);
  case TT_SCF_WHILE: return decode_while(d, op);
  case TT_SCF_IF:
  case TT_SCF_INDEX_SWITCH:
  case TT_REGION_ENV_REGION:
  case TT_SCF_EXECUTE_REGION: return decode_choice(d, op);
  case TT_SCF_PARALLEL:
  case TT_SCF_FORALL:
  case TT_AFFINE_FOR:
  case TT_LINALG_TILED_LOOP: return tt_decode_nest(d, op);
  case TT_SCF_REDUCE:
  case TT_SCF_FORALL_IN_PARALLEL: return tt_decode_combining(d, op, exit);
  case TT_AFFINE_IF: return tt_decode_affine_if(d, op);
  case TT_MEMREF_ALLOCA_SCOPE: return tt_decode_scope(d, op, op->regions, TT_NO_VALUES);
  case TT_ASYNC_EXECUTE: return tt_decode_async(d, op);
  case TT_FUNC_CALL:
  case TT_TRITON_CALL: return tt_decode_call(d, op);
  case TT_TRITON_LAUNCH: return tt_decode_triton_launch(d, op);
  case TT_TRITON_HOST_ACCESS: return true;
  case TT_TTG_WARP_ROLES: return decode_warp_roles(d, op);
  default: break;
  }
  if (tt_has_trait(op, TT_TRAIT_TERMINATOR)) {
    decode_terminator(d, op, exit);
    return true;
  }
  const meaning *m = find_meaning(d, op);
  return m ? decode_plain(d, op, m) : tt_op_error(op, "the interpreter cannot run %s", op->info->name);
}

static void *keep(decoder *d, const void *array, size_t size) {
  return size ? tt_arena_copy(&d->machine->arena, array, size) : NULL;
}

static const code *decode_body(decoder *d, tt_region *region, int lanes, tt_types results) {
  code *c = d->code = tt_decoder_alloc(d, sizeof(code));
  c->lanes = lanes;
  c->level = d->level;
  c->results = tt_decoder_alloc(d, sizeof(slot) * (size_t)results.count);
  for (int i = 0; i < results.count; i++)
    c->results[i] = allocate(d, size_of(d, results.at[i]));
  define_region(d, region);
  c->arguments = arguments_of(d, region);
  bool ok = tt_decode_blocks(d, region, (region_exit){c->results, EXIT_LABEL, NULL});
  if (d->machine->options.checks_values && !d->has_arrays && d->level == TILE_LEVEL) {
    c->doubts = c->frame_size;
    c->frame_size *= 2;
  }
  c->instructions = keep(d, d->instructions, sizeof(instruction) * arrlenu(d->instructions));
  c->labels = keep(d, d->labels, sizeof(int) * arrlenu(d->labels));
  c->captures = keep(d, d->captures, sizeof(capture) * arrlenu(d->captures));
  c->num_captures = (int)arrlen(d->captures);
  for (int i = 0; i < arrlen(d->free_lists); i++)
    arrfree(d->free_lists[i].starts);
  arrfree(d->free_lists);
  arrfree(d->instructions);
  arrfree(d->labels);
  arrfree(d->captures);
  return ok ? c : NULL;
}

const code *tt_decode_combiner(decoder *d, tt_op *op) {
  tt_op *last = NULL;
  TT_FOR_BLOCKS (block, op->regions)
    last = block->last->num_successors ? last : block->last;
  if (!last) {
    tt_op_error(op, "the region of %s never returns", op->info->name);
    return NULL;
  }
  decoder inner = {.machine = d->machine, .outer = d, .module = d->module, .has_arrays = d->has_arrays};
  return decode_body(&inner, op->regions, WARP, tt_value_types(op->module, tt_operands(last)));
}

const code *tt_decode_kernel(decoder *d, tt_op *op) {
  decoder inner = {.machine = d->machine, .outer = d, .module = d->module, .level = THREAD_LEVEL, .has_arrays = true};
  return decode_body(&inner, op->regions, tt_kernel_lanes(op), TT_NO_TYPES);
}

static const code *decode_function(machine *m, tt_op *function, level level, int lanes) {
  if (!function->regions->first) {
    tt_op_error(function, "cannot run @%s, which has no body", tt_symbol_name(function));
    return NULL;
  }
  module_state module = {.meanings.arena = &module.arena, .block_labels.arena = &module.arena};
  module.values = tt_new_table(&module.arena, function->module->num_values);
  module.dying = tt_new_table(&module.arena, function->module->num_ops);
  arrput(module.calls, function);
  decoder d = {.machine = m,
               .module = &module,
               .level = level,
               .has_arrays = level != TILE_LEVEL || tt_op_attr(function, TT_ON_BUFFERS_ATTR)};
  const code *c = decode_body(&d, function->regions, lanes, tt_function_signature(function)->results);
  arrfree(module.calls);
  tt_arena_free(&module.arena);
  return c;
}

const code *tt_decode_function(machine *m, tt_op *function) {
  return function->kind == TT_GPU_FUNC ? decode_function(m, function, THREAD_LEVEL, tt_warp_size(function))
                                       : decode_function(m, function, TILE_LEVEL, 1);
}

const code *tt_decode_callee(machine *m, tt_op *function, level level, int lanes) {
  const code **versions = tt_map_get(&m->functions, function);
  if (!versions)
    tt_map_put(&m->functions, function, versions = TT_NEW_ARRAY(&m->arena, const code *, ARRAY_LEVEL));
  if (!versions[level] || versions[level]->lanes != lanes)
    versions[level] = decode_function(m, function, level, lanes);
  return versions[level];
}
