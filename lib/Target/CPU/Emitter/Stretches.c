// LLVM's time grows faster than a function's length, so a very long block is cut into stretches, each a function.
// Values pass between them through one array of words. Their buffers lie in another, which outlives them.

#include "Emit.h"

enum { MOST_OPS = 4096, MOST_REGIONS = 256, STRETCH_OPS = 64, BUFFER_ALIGNMENT = 64 };
enum { BUFFERS_WORD = 0, PROGRAM_WORD = 1, GRID_WORD = 4, FIRST_VALUE_WORD = 7 };

typedef struct stretch {
  tt_op *first, *end;
  tt_value **inputs;
  const char *task;
} stretch;

typedef struct cut {
  stretch *stretches; // the last is the terminator, which stays in the block's own function
  tt_map places;      // a value that crosses -> its offset among the words
  tt_value **outer;   // those of them that no stretch defines
  int64_t word_bytes, buffer_bytes;
} cut;

static bool should_cut(tt_block *block) {
  int ops = 0, regions = 0;
  TT_FOR_OPS (op, block)
    ops++, regions += op->num_regions > 0;
  if ((ops <= MOST_OPS && regions <= MOST_REGIONS) || block->region->first != block->region->last)
    return false;
  TT_FOR_OPS (top, block)
    for (tt_op *op = top; op; op = tt_next_nested_op(top, op))
      if (op->kind == TT_MEMREF_ALLOCA && !tt_has_fixed_slot(op))
        return false;
  return true;
}

static void find_inputs(emitter *e, cut *c, stretch *s) {
  tt_map seen = {.arena = e->arena};
  for (tt_op *op = s->first; op != s->end; op = op->next) {
    tt_find_inputs(op, &seen, &s->inputs);
    for (int i = 0; i < op->num_results; i++)
      tt_map_put(&seen, op->results[i], op);
  }
  for (int i = 0; i < arrlen(s->inputs); i++) {
    tt_value *value = s->inputs[i];
    bool is_outer = !value->op || value->op->block != s->first->block;
    if (tt_map_get(&c->places, value) || (is_outer && tt_is_literal(e, value)))
      continue;
    tt_map_put(&c->places, value, (void *)(uintptr_t)c->word_bytes);
    c->word_bytes += tt_packed_size(e, TT_VALUES(value));
    if (is_outer)
      arrput(c->outer, value);
  }
}

static cut plan_cut(emitter *e, tt_block *block) {
  cut c = {.places = {.arena = e->arena}, .word_bytes = (int64_t)WORD * FIRST_VALUE_WORD};
  for (tt_op *op = block->first; op != block->last;) {
    stretch s = {.first = op};
    for (int i = 0; i < STRETCH_OPS && op != block->last; i++)
      op = op->next;
    s.end = op;
    arrput(c.stretches, s);
  }
  arrput(c.stretches, (stretch){.first = block->last});
  for (int i = 0; i < arrlen(c.stretches); i++)
    find_inputs(e, &c, &c.stretches[i]);
  return c;
}

/// Packs or unpacks those of the values that cross.
static void pass_values(emitter *e, const cut *c, part words, tt_values values, bool packs) {
  for (int i = 0; i < values.count; i++) {
    int64_t at = (int64_t)(uintptr_t)tt_map_get(&c->places, values.at[i]);
    if (at && !tt_is_literal(e, values.at[i]))
      (packs ? tt_pack_open : tt_unpack)(e, words, at, TT_VALUES(values.at[i]));
  }
}

static part load_word(emitter *e, const char *type, int index) {
  return tt_let(e, type, "load $s, $p", type, tt_bytes_after(e, (part){"ptr", "%words"}, (int64_t)WORD * index));
}

static void emit_stretch(emitter *e, cut *c, stretch *s) {
  const part words = {"ptr", "%words"};
  frame f;
  tt_begin_frame(e, &f);
  f.outlines = true;
  f.is_task = f.outer->is_task;
  f.buffers = load_word(e, "ptr", BUFFERS_WORD);
  f.buffer_bytes = c->buffer_bytes;
  for (int dim = 0; dim < 3 && f.outer->program[dim].text; dim++) {
    f.program[dim] = load_word(e, "i64", PROGRAM_WORD + dim);
    f.grid[dim] = load_word(e, "i64", GRID_WORD + dim);
  }
  pass_values(e, c, words, tt_values_of(s->inputs), false);
  tt_emit_range(e, s->first, s->end);
  for (tt_op *op = s->first; op != s->end && !e->failed; op = op->next)
    pass_values(e, c, words, tt_results(op), true);
  tt_line(e, "br label %exit");
  c->buffer_bytes = f.buffer_bytes;
  s->task = tt_end_task_frame(e);
}

static void call_stretches(emitter *e, const cut *c) {
  part words = tt_stack_slot(e, c->word_bytes);
  tt_line(e, "store $p, $p", tt_buffer_slot(e, TT_MAX(c->buffer_bytes, BUFFER_ALIGNMENT)), words);
  for (int dim = 0; dim < 3 && e->frame->program[dim].text; dim++) {
    tt_put_word(e, words, (int64_t)WORD * (PROGRAM_WORD + dim), e->frame->program[dim]);
    tt_put_word(e, words, (int64_t)WORD * (GRID_WORD + dim), e->frame->grid[dim]);
  }
  pass_values(e, c, words, tt_values_of(c->outer), true);
  for (const stretch *s = c->stretches; s->task; s++) {
    tt_line(e, "call void $s(ptr %thread, $p, i64 0, i64 1)", s->task, words);
    tt_leave_if_failed(e);
  }
  const stretch *last = &arrlast(c->stretches);
  for (int i = 0; i < arrlen(last->inputs); i++)
    if (last->inputs[i]->op && last->inputs[i]->op->block == last->first->block)
      pass_values(e, c, words, TT_VALUES(last->inputs[i]), false);
}

bool tt_emit_in_stretches(emitter *e, tt_block *block) {
  if (!should_cut(block))
    return false;
  cut c = plan_cut(e, block);
  parts *outside = TT_NEW_ARRAY(e->arena, parts, arrlen(c.outer));
  for (int i = 0; i < arrlen(c.outer); i++)
    outside[i] = tt_parts(e, c.outer[i]);
  for (stretch *s = c.stretches; s->end && !e->failed; s++)
    emit_stretch(e, &c, s);
  for (int i = 0; i < arrlen(c.outer); i++)
    e->values[c.outer[i]->id] = outside[i];
  if (!e->failed)
    call_stretches(e, &c);
  for (int i = 0; i < arrlen(c.stretches); i++)
    arrfree(c.stretches[i].inputs);
  arrfree(c.stretches);
  arrfree(c.outer);
  return true;
}

part tt_buffer_slot(emitter *e, int64_t bytes) {
  frame *f = e->frame;
  if (!f->buffers.text)
    return tt_stack_slot(e, bytes);
  part slot = tt_bytes_after(e, f->buffers, f->buffer_bytes);
  f->buffer_bytes += tt_align_up(bytes, BUFFER_ALIGNMENT);
  return slot;
}
