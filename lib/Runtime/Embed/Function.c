// Calls a whole program's function, and hands its results to the caller.

#include "Site.h"

#include <sys/mman.h>

enum { STAND_IN_ALIGNMENT = 256 };

typedef struct call {
  const tt_program_item *item;
  tt_host_value *arguments;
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

static void copy_densely(call *c, void *memory, const tt_host_value *value) {
  int64_t any[TT_PACKAGE_MAX_RANK];
  for (int d = 0; d < value->rank; d++)
    any[d] = TT_ANY;
  tt_value_type types[2] = {{TT_FORM_MEMREF, value->type, value->is_complex, .rank = value->rank, .strides = any}};
  types[1] = types[0];
  types[1].is_strided = true;
  tt_host_value arrays[] = {*value, *value};
  arrays[0].data = memory;
  arrays[0].offset = 0;
  arrays[1].data = value->data ? value->data : (void *)&value->bits;
  const uint64_t *to = tt_put_words(types, 2, arrays, &c->arena), *from = to + 2 + 2 * value->rank;
  if (tt_host_count(value))
    tt_cpu_copy(to, from, value->rank, value->rank, element_bytes(value));
}

static bool deliver_on_host(call *c, int number) {
  void *memory;
  if (!place(c, number, TT_DL_CPU, 0, &memory))
    return false;
  copy_densely(c, memory, &c->results[number]);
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

static bool execute(call *c, tt_cpu *cpu, tt_cpu_entry *code) {
  const tt_host_function *f = c->item->function;
  const uint64_t *arguments = tt_put_words(f->parameters, f->parameter_count, c->arguments, &c->arena);
  uint64_t *results = tt_put_words(f->results, f->result_count, NULL, &c->arena);
  return tt_cpu_call(cpu, code, arguments, results, stdout, c->error) &&
         (c->results = tt_take_words(f->results, f->result_count, results, &c->arena));
}

static bool call_on_cpu(call *c, tt_cpu *cpu, tt_cpu_entry *code) {
  bool ok = execute(c, cpu, code);
  for (int i = 0; ok && i < c->item->entry.result_count; i++)
    ok = deliver_on_host(c, i);
  return ok;
}

static bool is_on_device(const call *c, int number) {
  return c->arguments[number].sizes && c->devices[number] != TT_DL_CPU;
}

/// The bytes that an array reaches on each side of its first element.
static size_t reach(const tt_host_value *array, bool is_before) {
  size_t count = !is_before;
  for (int d = 0; d < array->rank && tt_host_count(array); d++)
    if ((array->strides[d] < 0) == is_before)
      count += (size_t)(array->sizes[d] - 1) * (is_before ? -(size_t)array->strides[d] : (size_t)array->strides[d]);
  return (count * (size_t)element_bytes(array) + STAND_IN_ALIGNMENT - 1) & -(size_t)STAND_IN_ALIGNMENT;
}

static bool reserve_stand_ins(tt_site *site, size_t size, tt_error *error) {
  if (size <= site->stand_in_bytes)
    return true;
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    return tt_fail(error, "cannot reserve %zu bytes of addresses for the tensors on the device", size);
  if (site->stand_ins)
    munmap(site->stand_ins, site->stand_in_bytes);
  site->stand_ins = memory;
  site->stand_in_bytes = size;
  return true;
}

static bool borrow_arguments(call *c, tt_site *site) {
  size_t size = 0;
  for (int i = 0; i < c->item->entry.parameter_count; i++) {
    const tt_value_type *type = &c->item->function->parameters[i];
    if (is_on_device(c, i) && type->is_strided && type->offset && type->offset != TT_ANY)
      return tt_fail(c->error, "argument %d has a layout with a fixed offset, so it must be on the CPU", i);
    size += is_on_device(c, i) ? reach(&c->arguments[i], true) + reach(&c->arguments[i], false) : 0;
  }
  if (!reserve_stand_ins(site, size, c->error))
    return false;
  char *next = site->stand_ins;
  for (int i = 0; i < c->item->entry.parameter_count; i++) {
    tt_host_value *array = &c->arguments[i];
    if (!is_on_device(c, i))
      continue;
    uint64_t address = (uintptr_t)array->data;
    array->data = next += reach(array, true);
    next += reach(array, false);
    tt_offload_borrow(site->offload, array, address);
  }
  return true;
}

static bool deliver_on_device(call *c, tt_site *site, int number) {
  tt_host_value value = c->results[number];
  const tt_value_type dense = {TT_FORM_MEMREF, .rank = value.rank, .shape = (int64_t *)value.sizes};
  void *memory;
  if (!place(c, number, site->gpu->dlpack_type, site->gpu->ordinal, &memory))
    return false;
  if (!tt_check_array(&dense, &value, c->error)) {
    if (!tt_offload_access(site->offload, &value, false, c->error))
      return false;
    int64_t *count = TT_NEW_ARRAY(&c->arena, int64_t, 2);
    count[0] = tt_host_count(&value);
    count[1] = 1;
    void *copy = tt_arena_alloc(&c->arena, (size_t)(*count * element_bytes(&value)));
    copy_densely(c, copy, &value);
    value = (tt_host_value){value.type, value.is_complex, 0, copy, 1, 0, count, count + 1};
  }
  return tt_offload_export(site->offload, &value, (uintptr_t)memory, c->error);
}

static bool call_on_gpu(call *c, tt_cpu *cpu, tt_site *site, tt_cpu_entry *code) {
  const tt_host_function *f = c->item->function;
  if (!tt_offload_set_stream(site->offload, c->stream, c->error) || !borrow_arguments(c, site))
    return false;
  tt_cpu_attach(cpu, site->offload);
  bool ok = execute(c, cpu, code), stays = false;
  for (int i = 0; i < f->parameter_count; i++)
    stays |= is_on_device(c, i);
  for (int i = 0; ok && i < f->result_count; i++)
    ok = stays && f->results[i].form != TT_FORM_NUMBER && f->results[i].form != TT_FORM_PACKED
             ? deliver_on_device(c, site, i)
             : tt_offload_access(site->offload, &c->results[i], false, c->error) && deliver_on_host(c, i);
  for (int i = 0; i < f->parameter_count; i++)
    ok &= tt_offload_give_back(site->offload, &c->arguments[i], ok, c->error);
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

bool tt_call_function(const tt_program_item *item, tt_host_value *arguments, const int *devices,
                      const tt_outputs *outputs, void *stream, tt_error *error) {
  call c = {item, arguments, devices, outputs, stream, .error = error};
  c.results = TT_NEW_ARRAY(&c.arena, tt_host_value, item->entry.result_count);
  bool ok = item->program->engine ? interpret(&c) : run(&c);
  tt_arena_free(&c.arena);
  return ok;
}
