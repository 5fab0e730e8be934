// What the parts of the decoder share: the slots of values, and the instructions that control flow is made of.

#ifndef TT_INTERPRETER_DECODER_H
#define TT_INTERPRETER_DECODER_H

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
  TT_TABLE(value_state) values;
  TT_TABLE(tt_value *) dying; // by op
  tt_op **calls;              // the functions being decoded
  tt_map meanings, block_labels;
  int depth;
} module_state;

typedef struct free_list {
  int size, *starts;
} free_list;

struct decoder {
  machine *machine;
  decoder *outer; // of the code around a region that is decoded by itself
  module_state *module;
  code *code;
  level level;
  instruction *instructions;
  int *labels;
  capture *captures;
  free_list *free_lists;
  bool has_arrays; // tensors are arrays, and not tiles in the frame
  bool overflowed;
};

/// Where a region's last terminator sends its operands, and where it goes then.
typedef struct region_exit {
  const slot *slots;
  int label;                          // or EXIT_LABEL
  const struct region_exit *if_false; // for scf.condition
} region_exit;
enum { EXIT_LABEL = -1 };

// Slots

static inline int **free_starts(decoder *d, int size) {
  for (int i = 0; i < arrlen(d->free_lists); i++)
    if (d->free_lists[i].size == size)
      return &d->free_lists[i].starts;
  arrput(d->free_lists, ((free_list){size, NULL}));
  return &arrlast(d->free_lists).starts;
}

static inline slot fresh_slot(decoder *d, int size) {
  slot s = {d->code->frame_size, size};
  d->overflowed |= s.start > MAX_FRAME_WORDS;
  d->code->frame_size += d->overflowed ? 0 : size;
  return s;
}

static inline slot allocate(decoder *d, int size) {
  int **starts = free_starts(d, size);
  return arrlen(*starts) ? (slot){arrpop(*starts), size} : fresh_slot(d, size);
}

static inline void release(decoder *d, slot s) {
  int **starts = free_starts(d, s.size);
  arrput(*starts, s.start);
}

static inline int size_of(decoder *d, tt_type *type) {
  type = tt_is_async_value(type) ? type->element : type;
  int64_t words = d->has_arrays && tt_is_tensor(type) ? 1 : tt_words_of(type);
  d->overflowed |= type->rank > TT_MAX_DIMS || words < 0 || words > MAX_VALUE_ELEMENTS;
  return d->overflowed ? d->code->lanes : (int)words * d->code->lanes;
}

static inline void define(decoder *d, tt_value *value, bool crosses_blocks) {
  TT_AT(d->module->values, value->id) =
      (value_state){d->code, allocate(d, size_of(d, value->type)), crosses_blocks, NULL};
}

static inline slot slot_of(decoder *d, tt_value *value) {
  value_state *state = &TT_AT(d->module->values, value->id);
  if (state->owner == d->code)
    return state->slot;
  for (int i = 0; i < arrlen(d->captures); i++)
    if (d->captures[i].value == value)
      return d->captures[i].inner;
  slot outer = d->outer ? slot_of(d->outer, value) : state->slot;
  capture c = {value, outer, fresh_slot(d, size_of(d, value->type))};
  arrput(d->captures, c);
  return c.inner;
}

static inline slot *slots_of(decoder *d, tt_values values) {
  slot *slots = tt_decoder_alloc(d, sizeof(slot) * (size_t)values.count);
  for (int i = 0; i < values.count; i++)
    slots[i] = slot_of(d, values.at[i]);
  return slots;
}

/// The op of the value's block after which it is dead, or NULL if another block uses it.
static inline tt_op *last_user(tt_value *value) {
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

static inline instruction *emit(decoder *d, handler *run, tt_op *op) {
  arrput(d->instructions, ((instruction){.run = run, .op = op}));
  return &arrlast(d->instructions);
}

static inline instruction *emit_on_slots(decoder *d, handler *run, tt_op *op, slot out, slot a, slot b, slot c) {
  instruction *ins = emit(d, run, op);
  ins->in = tt_arena_copy(&d->machine->arena, (slot[]){a, b, c, out}, 4 * sizeof(slot));
  ins->out = ins->in + 3;
  ins->num_out = 1;
  return ins;
}

static inline void emit_move(decoder *d, tt_op *op, slot to, slot from) {
  if (to.start != from.start)
    emit_on_slots(d, tt_run_move, op, to, from, from, from);
}

static inline void emit_eval(decoder *d, tt_op *op, tt_scalar_fn fn, slot out, slot a, slot b, slot c) {
  emit_on_slots(d, tt_run_eval, op, out, a, b, c)->data = tt_arena_copy(&d->machine->arena, &fn, sizeof(fn));
}

/// Assigns all at once: a source that is itself assigned is set aside first.
static inline void emit_moves(decoder *d, tt_op *op, const slot *to, tt_values values) {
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

static inline int new_label(decoder *d) {
  arrput(d->labels, 0);
  return (int)arrlen(d->labels) - 1;
}

static inline void place(decoder *d, int label) { d->labels[label] = (int)arrlen(d->instructions); }

static inline void emit_jump(decoder *d, tt_op *op, int label) {
  emit(d, label == EXIT_LABEL ? tt_run_exit : tt_run_jump, op)->label = label;
}

/// Goes on if `condition` holds, and else jumps to the label that it returns.
static inline int emit_unless(decoder *d, tt_op *op, slot condition) {
  instruction *ins = emit_on_slots(d, tt_run_branch, op, condition, condition, condition, condition);
  ins->num_out = 0;
  return ins->label = new_label(d);
}

static inline int emit_unless_compares(decoder *d, tt_op *op, tt_int_predicate predicate, tt_type *type, slot a,
                                       slot b) {
  slot outcome = allocate(d, d->code->lanes);
  emit_eval(d, op, (tt_scalar_fn){TT_EVAL_CMPI, type->scalar, {TT_INTEGER, 1}, predicate}, outcome, a, b, b);
  release(d, outcome);
  return emit_unless(d, op, outcome);
}

static inline int emit_unless_equals(decoder *d, tt_op *op, tt_value *value, uint64_t bits) {
  slot constant = allocate(d, d->code->lanes);
  emit_on_slots(d, tt_run_constant, op, constant, constant, constant, constant)->data =
      tt_number_attr(value->type, bits);
  int label = emit_unless_compares(d, op, TT_CMPI_EQ, value->type, slot_of(d, value), constant);
  release(d, constant);
  return label;
}

// Regions

static inline void define_region(decoder *d, tt_region *region) {
  TT_FOR_BLOCKS (block, region) {
    for (int i = 0; i < block->num_args; i++)
      define(d, block->args[i], true);
    tt_map_put(&d->module->block_labels, block, (void *)(intptr_t)new_label(d));
    TT_FOR_OPS (op, block)
      for (int i = 0; i < op->num_results; i++) {
        TT_AT(d->module->values, op->results[i]->id).crosses_blocks = false;
        if (region->first != region->last && !last_user(op->results[i]))
          define(d, op->results[i], true);
      }
  }
}

static inline void release_region(decoder *d, tt_region *region) {
  TT_FOR_BLOCKS (block, region) {
    for (int i = 0; i < block->num_args; i++)
      release(d, slot_of(d, block->args[i]));
    TT_FOR_OPS (op, block)
      for (int i = 0; i < op->num_results; i++)
        if (TT_AT(d->module->values, op->results[i]->id).crosses_blocks)
          release(d, slot_of(d, op->results[i]));
  }
}

static inline int label_of(decoder *d, tt_block *block) {
  return (int)(intptr_t)tt_map_get(&d->module->block_labels, block);
}
static inline slot *arguments_of(decoder *d, tt_region *region) { return slots_of(d, tt_block_args(region->first)); }

static inline region_exit exit_of(decoder *d, tt_op *op) {
  return (region_exit){slots_of(d, tt_results(op)), new_label(d), NULL};
}

// Decode.c

/// The caller has defined the region and filled its arguments.
bool tt_decode_blocks(decoder *d, tt_region *region, region_exit exit);
bool tt_decode_region(decoder *d, tt_op *op, tt_region *region, tt_values arguments, region_exit exit);

// Nests.c

/// scf.parallel, scf.forall, affine.for and linalg.tiled_loop.
bool tt_decode_nest(decoder *d, tt_op *op);
/// The terminators that combine what the iterations of a nest give.
bool tt_decode_combining(decoder *d, tt_op *op, const region_exit *exit);
bool tt_decode_affine_if(decoder *d, tt_op *op);

// Calls.c and Kernels.c

bool tt_decode_async(decoder *d, tt_op *op);
bool tt_decode_call(decoder *d, tt_op *op);
bool tt_decode_with_data(decoder *d, tt_op *op, handler *run, const void *data);
bool tt_decode_triton_launch(decoder *d, tt_op *op);
/// A region whose stack buffers end with it.
bool tt_decode_scope(decoder *d, tt_op *op, tt_region *region, tt_values arguments);

#endif
