// Flattens a function to instructions. Calls are inlined, structured control flow becomes jumps, and each value gets a
// slot, which is reused after its last use so that a frame stays in the cache.

#include "Engine.h"

enum { MAX_FRAME_WORDS = 1 << 29, MAX_VALUE_ELEMENTS = 1 << 22, MAX_INSTRUCTIONS = 1 << 22, MAX_DEPTH = 1000 };

typedef struct value_state {
  const code *owner;
  slot slot;
  bool crosses_blocks;
  tt_value *next_dying; // after the same op
} value_state;

/// What lives as long as the decoding of one function and its callees.
typedef struct module_state {
  tt_arena arena;
  value_state *values;
  tt_value **dying; // by op
  tt_op **calls;    // the functions being decoded
  tt_map meanings, block_labels;
  int depth;
} module_state;

typedef struct free_list {
  int size, *starts;
} free_list;

struct decoder {
  machine *machine;
  module_state *module;
  code *code;
  level level;
  instruction *instructions;
  int *labels;
  capture *captures;
  free_list *free_lists;
  bool overflowed;
};

/// Where a region's last terminator sends its operands, and where it goes then.
typedef struct region_exit {
  const slot *slots;
  int label;                          // or EXIT_LABEL
  const struct region_exit *if_false; // for scf.condition
} region_exit;
enum { EXIT_LABEL = -1 };

machine *tt_decoder_machine(decoder *d) { return d->machine; }
void *tt_decoder_alloc(decoder *d, size_t size) { return tt_arena_alloc(&d->machine->arena, size); }

int64_t tt_words_of(tt_type *type) {
  if (tt_is_block_pointer(type) || tt_is_descriptor(type))
    return view_word(type->element->rank, 0);
  return tt_is_shaped(type) ? type->num_elements : 1;
}

// Slots

static int **free_starts(decoder *d, int size) {
  for (int i = 0; i < arrlen(d->free_lists); i++)
    if (d->free_lists[i].size == size)
      return &d->free_lists[i].starts;
  arrput(d->free_lists, ((free_list){size, NULL}));
  return &arrlast(d->free_lists).starts;
}

static slot fresh_slot(decoder *d, int size) {
  slot s = {d->code->frame_size, size};
  d->overflowed |= s.start > MAX_FRAME_WORDS;
  d->code->frame_size += d->overflowed ? 0 : size;
  return s;
}

static slot allocate(decoder *d, int size) {
  int **starts = free_starts(d, size);
  return arrlen(*starts) ? (slot){arrpop(*starts), size} : fresh_slot(d, size);
}

static void release(decoder *d, slot s) {
  int **starts = free_starts(d, s.size);
  arrput(*starts, s.start);
}

static int size_of(decoder *d, tt_type *type) {
  int64_t words = tt_words_of(type);
  d->overflowed |= words < 0 || words > MAX_VALUE_ELEMENTS;
  return d->overflowed ? d->code->lanes : (int)words * d->code->lanes;
}

static void define(decoder *d, tt_value *value, bool crosses_blocks) {
  d->module->values[value->id] = (value_state){d->code, allocate(d, size_of(d, value->type)), crosses_blocks, NULL};
}

static slot slot_of(decoder *d, tt_value *value) {
  value_state *state = &d->module->values[value->id];
  if (state->owner == d->code)
    return state->slot;
  for (int i = 0; i < arrlen(d->captures); i++)
    if (d->captures[i].value == value)
      return d->captures[i].inner;
  capture c = {value, state->slot, fresh_slot(d, size_of(d, value->type))};
  arrput(d->captures, c);
  return c.inner;
}

static slot *slots_of(decoder *d, tt_values values) {
  slot *slots = tt_decoder_alloc(d, sizeof(slot) * (size_t)values.count);
  for (int i = 0; i < values.count; i++)
    slots[i] = slot_of(d, values.at[i]);
  return slots;
}

/// The op of the value's block after which it is dead, or NULL if another block uses it.
static tt_op *last_user(tt_value *value) {
  tt_op *last = value->op;
  TT_FOR_USES (use, value) {
    tt_op *user = tt_ancestor_in_block(use->op, value->op->block);
    if (!user)
      return NULL;
    last = tt_is_before(last, user) ? user : last;
  }
  return last;
}

// Instructions

static instruction *emit(decoder *d, handler *run, tt_op *op) {
  arrput(d->instructions, ((instruction){.run = run, .op = op}));
  return &arrlast(d->instructions);
}

static instruction *emit_on_slots(decoder *d, handler *run, tt_op *op, slot out, slot a, slot b, slot c) {
  instruction *ins = emit(d, run, op);
  ins->in = tt_arena_copy(&d->machine->arena, (slot[]){a, b, c, out}, 4 * sizeof(slot));
  ins->out = ins->in + 3;
  ins->num_out = 1;
  return ins;
}

static void emit_move(decoder *d, tt_op *op, slot to, slot from) {
  if (to.start != from.start)
    emit_on_slots(d, tt_run_move, op, to, from, from, from);
}

static void emit_eval(decoder *d, tt_op *op, tt_scalar_fn fn, slot out, slot a, slot b, slot c) {
  emit_on_slots(d, tt_run_eval, op, out, a, b, c)->data = tt_arena_copy(&d->machine->arena, &fn, sizeof(fn));
}

/// Assigns all at once: a source that is itself assigned is set aside first.
static void emit_moves(decoder *d, tt_op *op, const slot *to, tt_values values) {
  slot *from = slots_of(d, values), *aside = NULL;
  for (int i = 0; i < values.count; i++) {
    for (int j = 0; j < i; j++) {
      if (from[i].start != to[j].start)
        continue;
      arrput(aside, allocate(d, from[i].size));
      emit_move(d, op, arrlast(aside), from[i]);
      from[i] = arrlast(aside);
    }
  }
  for (int i = 0; i < values.count; i++)
    emit_move(d, op, to[i], from[i]);
  while (arrlen(aside))
    release(d, arrpop(aside));
  arrfree(aside);
}

static int new_label(decoder *d) {
  arrput(d->labels, 0);
  return (int)arrlen(d->labels) - 1;
}

static void place(decoder *d, int label) { d->labels[label] = (int)arrlen(d->instructions); }

static void emit_jump(decoder *d, tt_op *op, int label) {
  emit(d, label == EXIT_LABEL ? tt_run_exit : tt_run_jump, op)->label = label;
}

/// Goes on if `condition` holds, and else jumps to the label that it returns.
static int emit_unless(decoder *d, tt_op *op, slot condition) {
  instruction *ins = emit_on_slots(d, tt_run_branch, op, condition, condition, condition, condition);
  ins->num_out = 0;
  return ins->label = new_label(d);
}

static int emit_unless_compares(decoder *d, tt_op *op, tt_int_predicate predicate, tt_type *type, slot a, slot b) {
  slot outcome = allocate(d, d->code->lanes);
  emit_eval(d, op, (tt_scalar_fn){TT_EVAL_CMPI, type->scalar, {TT_INTEGER, 1}, predicate}, outcome, a, b, b);
  release(d, outcome);
  return emit_unless(d, op, outcome);
}

static int emit_unless_equals(decoder *d, tt_op *op, tt_value *value, uint64_t bits) {
  slot constant = allocate(d, d->code->lanes);
  emit_on_slots(d, tt_run_constant, op, constant, constant, constant, constant)->data =
      tt_number_attr(value->type, bits);
  int label = emit_unless_compares(d, op, TT_CMPI_EQ, value->type, slot_of(d, value), constant);
  release(d, constant);
  return label;
}

// Control flow

static bool decode_op(decoder *d, tt_op *op, const region_exit *exit);

static void define_region(decoder *d, tt_region *region) {
  TT_FOR_BLOCKS (block, region) {
    for (int i = 0; i < block->num_args; i++)
      define(d, block->args[i], true);
    tt_map_put(&d->module->block_labels, block, (void *)(intptr_t)new_label(d));
    TT_FOR_OPS (op, block)
      for (int i = 0; i < op->num_results; i++) {
        d->module->values[op->results[i]->id].crosses_blocks = false;
        if (region->first != region->last && !last_user(op->results[i]))
          define(d, op->results[i], true);
      }
  }
}

static void release_region(decoder *d, tt_region *region) {
  TT_FOR_BLOCKS (block, region) {
    for (int i = 0; i < block->num_args; i++)
      release(d, slot_of(d, block->args[i]));
    TT_FOR_OPS (op, block)
      for (int i = 0; i < op->num_results; i++)
        if (d->module->values[op->results[i]->id].crosses_blocks)
          release(d, slot_of(d, op->results[i]));
  }
}

static int label_of(decoder *d, tt_block *block) { return (int)(intptr_t)tt_map_get(&d->module->block_labels, block); }
static slot *arguments_of(decoder *d, tt_region *region) { return slots_of(d, tt_block_args(region->first)); }

static bool decode_block(decoder *d, tt_block *block, const region_exit *exit) {
  module_state *m = d->module;
  place(d, label_of(d, block));
  TT_FOR_OPS (op, block) {
    for (int i = 0; i < op->num_results; i++) {
      tt_value *result = op->results[i];
      if (m->values[result->id].crosses_blocks)
        continue;
      define(d, result, false);
      tt_op *last = last_user(result);
      m->values[result->id].next_dying = m->dying[last->id];
      m->dying[last->id] = result;
    }
    if (d->overflowed)
      return tt_op_error(op, "the interpreter takes values of fixed shape with up to %d elements, and 4 GB in all",
                         MAX_VALUE_ELEMENTS);
    if (arrlen(d->instructions) > MAX_INSTRUCTIONS)
      return tt_op_error(op, "with its calls inlined, this function has more than %d operations", MAX_INSTRUCTIONS);
    if (!decode_op(d, op, exit))
      return false;
    for (tt_value **dead = &m->dying[op->id]; *dead; *dead = m->values[(*dead)->id].next_dying)
      release(d, slot_of(d, *dead));
  }
  return true;
}

/// The caller has defined the region and filled its arguments.
static bool decode_blocks(decoder *d, tt_region *region, region_exit exit) {
  if (d->module->depth++ > MAX_DEPTH)
    return tt_op_error(region->op, "regions and calls nest more than %d deep", MAX_DEPTH);
  TT_FOR_BLOCKS (block, region)
    if (!decode_block(d, block, &exit))
      return false;
  d->module->depth--;
  return true;
}

static bool decode_region(decoder *d, tt_op *op, tt_region *region, tt_values arguments, region_exit exit) {
  if (!region->first)
    return true;
  define_region(d, region);
  emit_moves(d, op, arguments_of(d, region), arguments);
  if (!decode_blocks(d, region, exit))
    return false;
  release_region(d, region);
  return true;
}

static region_exit exit_of(decoder *d, tt_op *op) {
  return (region_exit){slots_of(d, tt_results(op)), new_label(d), NULL};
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
  if (!decode_blocks(d, body, (region_exit){arguments + 1, next, NULL}))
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
  if (!decode_blocks(d, before, (region_exit){arguments_of(d, after), label_of(d, after->first), &done}) ||
      !decode_blocks(d, after, (region_exit){arguments_of(d, before), label_of(d, before->first), NULL}))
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
    if (!decode_region(d, op, &op->regions[is_if ? 0 : i], TT_NO_VALUES, exit))
      return false;
    place(d, otherwise);
  }
  if (!decode_region(d, op, &op->regions[is_if], TT_NO_VALUES, exit))
    return false;
  place(d, exit.label);
  return true;
}

static bool decode_call(decoder *d, tt_op *op) {
  tt_op *callee = tt_lookup_symbol(op, tt_triton_call_callee(op));
  if (!callee || !callee->num_regions || !callee->regions->first)
    return tt_op_error(op, "cannot run @%s, which has no body", tt_triton_call_callee(op));
  for (int i = 0; i < arrlen(d->module->calls); i++)
    if (d->module->calls[i] == callee)
      return tt_op_error(op, "cannot run the recursive call of @%s", tt_symbol_name(callee));
  arrput(d->module->calls, callee);
  region_exit exit = exit_of(d, op);
  bool ok = decode_region(d, op, callee->regions, tt_operands(op), exit);
  place(d, exit.label);
  (void)arrpop(d->module->calls);
  return ok;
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
    if (!decode_region(d, op, &op->regions[i], TT_NO_VALUES, (region_exit){NULL, EXIT_LABEL, NULL}))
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

static bool decode_plain(decoder *d, tt_op *op, const meaning *m) {
  if (m->level != ANY_LEVEL && m->level != d->level)
    return tt_op_error(op, "%s can run only directly in a function %s", op->info->name,
                       m->level == TILE_LEVEL ? "on tensors" : "at thread level");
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
  bool ok = !m->prepare || m->prepare(d, &ins);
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
  static const meaning *const lists[] = {tt_value_meanings,  tt_memory_meanings,  tt_region_meanings,
                                         tt_buffer_meanings, tt_barrier_meanings, tt_matrix_meanings,
                                         tt_tma_meanings,    tt_print_meanings,   tt_assembly_meanings};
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
  case TT_SCF_EXECUTE_REGION: return decode_choice(d, op);
  case TT_TRITON_CALL: return decode_call(d, op);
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
  c->results = tt_decoder_alloc(d, sizeof(slot) * (size_t)results.count);
  for (int i = 0; i < results.count; i++)
    c->results[i] = allocate(d, size_of(d, results.at[i]));
  define_region(d, region);
  c->arguments = arguments_of(d, region);
  bool ok = decode_blocks(d, region, (region_exit){c->results, EXIT_LABEL, NULL});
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
  decoder inner = {.machine = d->machine, .module = d->module, .level = ANY_LEVEL};
  return decode_body(&inner, op->regions, WARP, tt_value_types(op->module, tt_operands(last)));
}

const code *tt_decode_function(machine *m, tt_op *function) {
  if (!function->regions->first) {
    tt_op_error(function, "cannot run @%s, which has no body", tt_symbol_name(function));
    return NULL;
  }
  module_state module = {.meanings.arena = &module.arena, .block_labels.arena = &module.arena};
  module.values = TT_NEW_ARRAY(&module.arena, value_state, function->module->num_values);
  module.dying = TT_NEW_ARRAY(&module.arena, tt_value *, function->module->num_ops);
  arrput(module.calls, function);
  bool on_threads = function->kind == TT_GPU_FUNC;
  decoder d = {.machine = m, .module = &module, .level = on_threads ? THREAD_LEVEL : TILE_LEVEL};
  const code *c = decode_body(&d, function->regions, on_threads ? tt_warp_size(function) : 1,
                              tt_function_signature(function)->results);
  arrfree(module.calls);
  tt_arena_free(&module.arena);
  return c;
}
