// Calls a whole program's function, and hands its results to the caller.

#include "Site.h"

typedef struct call {
  const tt_program_item *item;
  const tt_host_value *arguments;
  const int *devices;
  const tt_outputs *outputs;
  void *stream;
  tt_host_value *results;
  tt_arena arena;
  tt_error *error;
} call;

static int64_t element_bytes(const tt_host_value *value) {
  return (int64_t)tt_stored_bytes(value->type) << value->is_complex;
}

/// An empty result needs no memory.
static bool place(call *c, int number, int device_type, int device_id, void **memory) {
  const tt_host_value *value = &c->results[number];
  tt_tensor result = {.device_type = device_type, .device_id = device_id, .rank = value->rank, .shape = value->sizes};
  tt_dlpack_type(value->type, value->is_complex, c->item->function->results[number].is_unsigned, &result);
  return (*memory = c->outputs->place(c->outputs->user, number, &result)) || !tt_host_count(value) ||
         tt_fail(c->error, "the caller gave no memory for result %d", number);
}

static void copy_densely(void *memory, const tt_host_value *value) {
  uint64_t to[2 + 2 * TT_PACKAGE_MAX_RANK] = {0},
                      from[TT_COUNT(to)] = {(uintptr_t)value->data, (uint64_t)value->offset};
  tt_host_value dense = {value->type, value->is_complex, .data = memory, .rank = value->rank, .sizes = value->sizes};
  tt_put_words(&(tt_value_type){TT_FORM_MEMREF, .rank = value->rank}, &dense, to);
  for (int d = 0; d < value->rank; d++) {
    from[2 + d] = (uint64_t)value->sizes[d];
    from[2 + value->rank + d] = (uint64_t)value->strides[d];
  }
  if (!value->data)
    from[0] = (uintptr_t)&value->bits;
  if (tt_host_count(value))
    tt_cpu_copy(to, from, value->rank, value->rank, element_bytes(value));
}

static bool deliver_on_host(call *c, int number) {
  void *memory;
  if (!place(c, number, TT_DL_CPU, 0, &memory))
    return false;
  copy_densely(memory, &c->results[number]);
  return true;
}

static bool interpret(call *c) {
  tt_program *p = c->item->program;
  pthread_mutex_lock(&p->lock);
  bool ok = p->engine->call(c->item, c->arguments, c->results, &c->arena, c->error);
  pthread_mutex_unlock(&p->lock);
  for (int i = 0; ok && i < c->item->entry.result_count; i++)
    ok = deliver_on_host(c, i);
  return ok;
}

static uint64_t *new_words(call *c, const tt_value_type *types, int count) {
  int64_t total = 1;
  for (int i = 0; i < count; i++)
    total += tt_words_for(&types[i]);
  return TT_NEW_ARRAY(&c->arena, uint64_t, total);
}

static bool execute(call *c, tt_cpu *cpu, tt_cpu_entry *code) {
  const tt_host_function *f = c->item->function;
  uint64_t *arguments = new_words(c, f->parameters, f->parameter_count);
  uint64_t *results = new_words(c, f->results, f->result_count);
  for (int64_t i = 0, at = 0; i < f->parameter_count; at += tt_words_for(&f->parameters[i++]))
    tt_put_words(&f->parameters[i], &c->arguments[i], arguments + at);
  if (!tt_cpu_call(cpu, code, arguments, results, stdout, c->error))
    return false;
  for (int64_t i = 0, at = 0; i < f->result_count; at += tt_words_for(&f->results[i++]))
    c->results[i] = tt_take_words(&f->results[i], results + at, &c->arena);
  return true;
}

static bool call_on_cpu(call *c, tt_cpu *cpu, tt_cpu_entry *code) {
  bool ok = execute(c, cpu, code);
  for (int i = 0; ok && i < c->item->entry.result_count; i++)
    ok = deliver_on_host(c, i);
  return ok;
}

static bool claim_arguments(call *c, tt_offload *offload) {
  for (int i = 0; i < c->item->entry.parameter_count; i++)
    if (c->arguments[i].sizes && !tt_offload_access(offload, &c->arguments[i], true, c->error))
      return false;
  return true;
}

static bool call_on_gpu(call *c, tt_cpu *cpu, tt_site *site, tt_cpu_entry *code) {
  for (int i = 0; i < c->item->entry.parameter_count; i++)
    if (c->arguments[i].sizes && c->devices[i] != TT_DL_CPU)
      return tt_fail(c->error, "argument %d must be on the CPU", i);
  tt_cpu_attach(cpu, site->offload);
  bool ok = claim_arguments(c, site->offload) && execute(c, cpu, code) && claim_arguments(c, site->offload);
  for (int i = 0; ok && i < c->item->entry.result_count; i++)
    ok = tt_offload_access(site->offload, &c->results[i], false, c->error) && deliver_on_host(c, i);
  return ok;
}

static bool run(call *c) {
  tt_program *p = c->item->program;
  tt_site *site;
  tt_cpu_entry *code = (tt_cpu_entry *)tt_load_item(c->item, &site, c->error);
  if (!code)
    return false;
  void *threads = site->gpu ? NULL : c->stream;
  tt_cpu *cpu = tt_take_cpu(p, threads);
  bool ok = site->gpu ? call_on_gpu(c, cpu, site, code) : call_on_cpu(c, cpu, code);
  tt_release_cpu(p, threads);
  return ok;
}

bool tt_call_function(const tt_program_item *item, const tt_host_value *arguments, const int *devices,
                      const tt_outputs *outputs, void *stream, tt_error *error) {
  call c = {item, arguments, devices, outputs, stream, .error = error};
  c.results = TT_NEW_ARRAY(&c.arena, tt_host_value, item->entry.result_count);
  bool ok = item->program->engine ? interpret(&c) : run(&c);
  tt_arena_free(&c.arena);
  return ok;
}
