// Branches, calls and barriers. The program counter goes on by one after each.

#include "Machine.h"

#include <stdio.h>

static bool run_branch(thread *t, const instruction *in) {
  t->pc = in->target - 1;
  return true;
}

static bool run_exit(thread *t, const instruction *in) {
  (void)in;
  t->exited = true;
  t->block->live--;
  t->block->cluster->live--;
  return true;
}

static bool run_trap(thread *t, const instruction *in) { sim_fault(t, "%s", in->opcode); }

static uint64_t argument_of(const thread *t, const instruction *call, int index) {
  const function *callee = &t->block->launch->program->functions[call->target];
  uint64_t bits = 0;
  memcpy(&bits, t->local + *part_of(t, call, call->count - 1, index), (size_t)callee->parameters[index].size);
  return bits;
}

static const char *string_at(const thread *t, uint64_t address) { return sim_memory(t, GENERIC, address, 1, 1); }

/// Each argument is aligned to its size.
static void print(const thread *t, const char *format, uint64_t arguments) {
  for (size_t plain; plain = strcspn(format, "%"), fwrite(format, 1, plain, stdout), *(format += plain);) {
    int length = (int)strcspn(format + 1, "%cdiuoxXpsaAeEfFgG") + 2;
    char conversion[32], kind = format[length - 1];
    snprintf(conversion, sizeof conversion, "%.*s", length, format);
    format += length;
    if (kind == '%') {
      putchar('%');
      continue;
    }
    size_t size = strchr("cdiuoxX", kind) && !strchr(conversion, 'l') ? 4 : 8;
    uint64_t bits = 0;
    arguments += -arguments % size;
    memcpy(&bits, sim_memory(t, GENERIC, arguments, size, size), size);
    arguments += size;
    if (strchr("aAeEfFgG", kind))
      printf(conversion, tt_f64_of(bits));
    else
      printf(conversion, bits);
  }
}

static void call_driver(const thread *t, const instruction *in) {
  if (!strcmp(in->label, "vprintf")) {
    print(t, string_at(t, argument_of(t, in, 0)), argument_of(t, in, 1));
    return;
  }
  if (strcmp(in->label, "__assertfail"))
    sim_fault(t, "no such function");
  const uint64_t *r = t->registers;
  fprintf(stderr, "%s:%d: %s: block: [%d,%d,%d], thread: [%d,%d,%d] Assertion `%s` failed.\n",
          string_at(t, argument_of(t, in, 1)), (int)argument_of(t, in, 2), string_at(t, argument_of(t, in, 3)),
          (int)r[CTAID], (int)r[CTAID + 1], (int)r[CTAID + 2], (int)r[TID], (int)r[TID + 1], (int)r[TID + 2],
          string_at(t, argument_of(t, in, 0)));
  longjmp(t->block->launch->stop, SIM_ASSERTED);
}

static bool run_call(thread *t, const instruction *in) {
  const function *callee = &t->block->launch->program->functions[in->target];
  if (callee->start < 0) {
    call_driver(t, in);
    return true;
  }
  if (t->depth == CALL_DEPTH)
    sim_fault(t, "calls nest too deeply");
  for (int i = 0; i < callee->num_parameters; i++)
    memcpy(t->local + callee->parameters[i].offset, t->local + *part_of(t, in, in->count - 1, i),
           (size_t)callee->parameters[i].size);
  t->calls[t->depth++] = t->pc;
  t->pc = callee->start - 1;
  return true;
}

static bool run_return(thread *t, const instruction *in) {
  if (!t->depth)
    return run_exit(t, in);
  const program *p = t->block->launch->program;
  const instruction *call = &p->code[t->pc = t->calls[--t->depth]];
  slot result = p->functions[call->target].result;
  if (result.size)
    memcpy(t->local + *part_of(t, call, 0, 0), t->local + result.offset, (size_t)result.size);
  return true;
}

/// Whoever looks at a barrier may complete it, since threads that exit lower the count.
static bool has_passed(barrier *b, unsigned phase, unsigned expected) {
  if (b->phase == phase && b->arrived >= expected)
    *b = (barrier){0, phase + 1};
  return b->phase != phase;
}

static bool run_barrier(thread *t, const instruction *in) {
  if (word_of(t, in, 0) >= BARRIERS)
    sim_fault(t, "there is no such barrier");
  barrier *b = &t->block->barriers[word_of(t, in, 0)];
  if (!t->has_arrived) {
    t->phase = b->phase;
    b->arrived++;
  }
  t->has_arrived = !has_passed(b, t->phase, in->count > 1 ? word_of(t, in, 1) : t->block->live) && says(in, ".sync");
  return !t->has_arrived;
}

static bool run_cluster_barrier(thread *t, const instruction *in) {
  cluster *c = t->block->cluster;
  if (says(in, ".wait"))
    return has_passed(&c->barrier, t->cluster_phase, c->live);
  t->cluster_phase = c->barrier.phase;
  c->barrier.arrived++;
  return true;
}

const meaning sim_control_meanings[] = {
    {"bra", .run = run_branch},         {"exit", .run = run_exit},
    {"trap", .run = run_trap},          {"call", .run = run_call},
    {"ret", .run = run_return},         {"bar.sync", .run = run_barrier},
    {"bar.arrive", .run = run_barrier}, {"barrier.cluster", .run = run_cluster_barrier},
    {"fence", .run = ignore},           {"griddepcontrol", .run = ignore},
    {"setmaxnreg", .run = ignore},      {0},
};
