// Runs one actor. When a branch parts a warp, the lanes at the earliest instruction go on and the others are parked
// until those catch up. Code is laid out in source order, so lanes meet again where structured control flow joins.

#include "Debugger.h"

#include "tt/Support/Memory.h"

#include <inttypes.h>
#include <limits.h>

static void print_element(tt_type *tile, int64_t element, tt_text *text) {
  for (int64_t dim = 0, rest = tile->num_elements; dim < tile->rank; dim++) {
    rest /= tile->shape[dim];
    tt_text_printf(text, "%s%" PRId64 "%s", dim ? ", " : ", element [", element / rest % tile->shape[dim],
                   dim == tile->rank - 1 ? "]" : "");
  }
}

bool tt_fault(actor *a, int lane, const char *format, ...) {
  tt_text text = {0};
  va_list arguments;
  va_start(arguments, format);
  tt_text_vprintf(&text, format, arguments);
  va_end(arguments);
  const int64_t *id = a->block->id;
  if (!a->is_host)
    tt_text_printf(&text, ", in program (%" PRId64 ", %" PRId64 ", %" PRId64 ")", id[0], id[1], id[2]);
  if (a->role >= 0)
    tt_text_printf(&text, ", role %d", a->role);
  else if (a->warp >= 0 && lane == ALL_LANES)
    tt_text_printf(&text, ", warp %d", a->warp);
  else if (a->warp >= 0)
    tt_text_printf(&text, ", thread %d", thread_of(a, lane));
  if (a->element_of)
    print_element(a->element_of, a->element, &text);
  if (!a->machine->options.is_quiet)
    tt_op_error(a->ins->op, "%s", text.chars);
  tt_text_free(&text);
  return stop(a, FAILED);
}

uint64_t *tt_new_frame(machine *m, int64_t size) {
  frame_header *f = tt_allocated(calloc(1, sizeof(frame_header) + sizeof(uint64_t) * (size_t)(size + 1)));
  f->size = size;
  f->link = &m->frames;
  if ((f->next = m->frames))
    f->next->link = &f->next;
  m->frames = f;
  return f->words;
}

void tt_free_frame(uint64_t *frame) {
  frame_header *f = (frame_header *)((char *)frame - offsetof(frame_header, words));
  if ((*f->link = f->next))
    f->next->link = f->link;
  free(f);
}

uint64_t *tt_scratch(actor *a, size_t words) {
  arrsetlen(a->machine->scratch, words + 1);
  return a->machine->scratch;
}

bool tt_require_convergence(actor *a) {
  return a->active == a->live ||
         tt_fault(a, ALL_LANES, "only lanes 0x%08" PRIx64 " of the warp reach this %s, which needs all", a->active,
                  a->ins->op->info->name);
}

static void park(actor *a, uint64_t lanes, int pc) {
  for (int lane = 0; lane < a->lanes; lane++)
    if (lanes >> lane & 1)
      a->parked_at[lane] = pc;
}

/// With all live lanes parked, takes up the earliest.
static void unpark(actor *a) {
  a->pc = a->rejoin = INT_MAX;
  for (int lane = 0; lane < a->lanes; lane++)
    if (a->live >> lane & 1)
      a->pc = TT_MIN(a->pc, a->parked_at[lane]);
  a->active = 0;
  for (int lane = 0; lane < a->lanes; lane++) {
    if (a->live >> lane & 1 && a->parked_at[lane] == a->pc)
      a->active |= UINT64_C(1) << lane;
    else if (a->live >> lane & 1)
      a->rejoin = TT_MIN(a->rejoin, a->parked_at[lane]);
  }
}

bool tt_run_jump(actor *a, tt_op *op) {
  (void)op;
  a->pc = a->code->labels[a->ins->label];
  return ++a->machine->jumps != a->machine->options.most_jumps || tt_fault(a, ALL_LANES, "the run takes too long");
}

bool tt_run_branch(actor *a, tt_op *op) {
  const uint64_t *condition = operand_at(a, 0);
  uint64_t staying = 0;
  for (int lane = 0; lane < a->lanes; lane++)
    staying |= (condition[lane] & 1) << lane;
  if (!(a->active & staying))
    return tt_run_jump(a, op);
  if (a->active & ~staying) {
    park(a, a->active & staying, a->pc);
    park(a, a->active & ~staying, a->code->labels[a->ins->label]);
    unpark(a);
  }
  return true;
}

bool tt_run_exit(actor *a, tt_op *op) {
  (void)op;
  a->live &= ~a->active;
  if (!a->live && arrlen(a->queues[STORE_QUEUE].ranges))
    return tt_fault(a, ALL_LANES, "race: a warp exits while its TMA store may still be reading shared memory");
  if (!a->live)
    return stop(a, EXITED);
  unpark(a);
  return true;
}

/// Handlers write every lane of their results, so the words of the lanes that do not run are put back.
static bool run_some_lanes(actor *a, const instruction *ins, uint64_t **saved) {
  int size = 0;
  for (int i = 0; i < ins->num_out; size += ins->out[i++].size) {
    arrsetlen(*saved, size + ins->out[i].size + 1);
    memcpy(*saved + size, result_at(a, i), sizeof(uint64_t) * (size_t)ins->out[i].size);
  }
  bool goes_on = ins->run(a, ins->op);
  const uint64_t *old = *saved;
  for (int i = 0; i < ins->num_out; old += ins->out[i++].size)
    for (int word = 0; word < ins->out[i].size; word++)
      if (!is_active(a, word))
        result_at(a, i)[word] = old[word];
  return goes_on;
}

void tt_start_actor(actor *a, int count) {
  a->lanes = a->code->lanes;
  a->live = a->active = a->started = UINT64_MAX >> (64 - count);
  a->pc = 0;
  a->rejoin = INT_MAX;
  a->state = RUNNING;
}

void tt_resume_actor(actor *a) {
  uint64_t *saved = NULL;
  a->state = RUNNING;
  for (;; a->steps++) {
    if (a->pc >= a->rejoin) {
      park(a, a->active, a->pc);
      unpark(a);
    }
    const instruction *ins = a->ins = &a->code->instructions[a->pc++];
    if (a->started_dots && !tt_check_accumulators(a))
      break;
    if (a->code->doubts ? !tt_spread_doubts(a) || !ins->run(a, ins->op) || !tt_check_claims(a)
                        : !(a->active == a->started ? ins->run(a, ins->op) : run_some_lanes(a, ins, &saved)))
      break;
  }
  if (a->state == BLOCKED)
    a->pc--;
  else
    a->steps++;
  arrfree(saved);
}
