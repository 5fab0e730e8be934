// Runs and times code for the CPU: a kernel, a whole program, or the host's side of a GPU's program.

#include "Run.h"

#include "tt/IR/Dialect/All.h"
#include "tt/Support/Pages.h"

typedef struct machine {
  const tt_program_item *item;
  tt_cpu *cpu;
  tt_cpu_entry *entry;
  uint64_t *arguments, *results;
  tt_runtime *gpu; // and its offload, if the program launches kernels there
  tt_offload *offload;
  FILE *nowhere;
} machine;

/// A large array gets huge pages, as NumPy gives its own.
static void *aligned_copy(tt_run_state *run, const void *data, size_t size) {
  return memcpy(tt_arena_alloc_aligned(&run->arena, size), size ? data : "", size);
}

static bool call(tt_run_state *run, const machine *m, FILE *output) {
  tt_error error;
  return tt_cpu_call(m->cpu, m->entry, m->arguments, m->results, output, &error) ||
         tt_op_error(run->op, "%s", error.message);
}

static bool call_again(void *data, tt_error *error) {
  const machine *m = data;
  return tt_cpu_call(m->cpu, m->entry, m->arguments, m->results, m->nowhere, error);
}

/// The arguments are on the device already, and the results stay there.
static bool time_on_gpu(machine m, tt_timing *timing, tt_error *error) {
  m.nowhere = fopencookie(NULL, "w", (cookie_io_functions_t){0});
  if (m.offload)
    tt_offload_set_waiting(m.offload, false);
  bool ok = tt_runtime_time(m.gpu, call_again, &m, timing, error);
  fclose(m.nowhere);
  return ok;
}

static bool benchmark(tt_run_state *run, const machine *m) {
  tt_timing timing;
  tt_error error;
  return !run->options->benchmark ||
         ((m->gpu ? time_on_gpu(*m, &timing, &error)
                  : tt_cpu_benchmark(m->cpu, m->entry, m->arguments, m->results, &timing, &error)) &&
          tt_save_timing(run, &timing, &error)) ||
         tt_op_error(run->op, "%s", error.message);
}

static bool launch(tt_run_state *run, void *data, FILE *output) {
  machine *m = data;
  if (arrlen(run->options->results))
    return tt_op_error(run->op, "a kernel has no results: --save writes its arrays");
  for (int i = 0; i < arrlen(run->buffers); i++) {
    tt_npy *array = &run->buffers[i].array;
    run->buffers[i].address = (uintptr_t)(array->data = aligned_copy(run, array->data, array->size));
  }
  tt_place_addresses(run);
  m->arguments = TT_NEW_ARRAY(&run->arena, uint64_t, run->kernel->parameter_count + 3);
  tt_error error;
  if (!tt_kernel_words(m->item, run->options->grid, run->arguments, m->arguments, &error))
    return tt_op_error(run->op, "%s", error.message);
  return call(run, m, output) && tt_save_buffers(run) && benchmark(run, m);
}

static bool place_array(tt_run_state *run, int number, const tt_value_type *type, tt_host_value *value) {
  tt_error error;
  if (!tt_check_array(type, value, &error))
    return tt_op_error(run->op, "argument %d %s", number, error.message);
  tt_npy *array = &run->buffers[run->buffer_of[number]].array;
  value->data = array->data = aligned_copy(run, array->data, array->size);
  return true;
}

static bool bring_back(tt_run_state *run, const machine *m, const tt_host_value *values, int count) {
  tt_error error;
  for (int i = 0; m->offload && i < count; i++)
    if (!tt_offload_access(m->offload, &values[i], false, &error))
      return tt_op_error(run->op, "%s", error.message);
  return true;
}

static bool run_program(tt_run_state *run, void *data, FILE *output) {
  machine *m = data;
  const tt_host_function *f = m->item->function;
  tt_type *signature = tt_function_signature(run->op);
  tt_host_value *arguments = tt_read_program_arguments(run, f->name, signature);
  bool ok = arguments;
  for (int i = 0; ok && i < f->parameter_count; i++)
    ok = f->parameters[i].form == TT_FORM_NUMBER || place_array(run, i, &f->parameters[i], &arguments[i]);
  if (!ok)
    return false;
  m->arguments = tt_put_words(f->parameters, f->parameter_count, arguments, &run->arena);
  m->results = tt_put_words(f->results, f->result_count, NULL, &run->arena);
  if (!call(run, m, output))
    return false;
  const tt_host_value *results = tt_take_words(f->results, f->result_count, m->results, &run->arena);
  return bring_back(run, m, results, f->result_count) && bring_back(run, m, arguments, f->parameter_count) &&
         tt_save_buffers(run) && tt_deliver_results(run, signature->results, results, output) && benchmark(run, m);
}

bool tt_run_host_code(tt_run_state *run, const tt_program_item *item, const tt_site *site, tt_cpu_entry *code) {
  machine m = {item, tt_cpu_open(run->options->threads), code, .gpu = site->gpu, .offload = site->offload};
  tt_cpu_attach(m.cpu, m.offload);
  if (m.offload)
    tt_offload_set_waiting(m.offload, true);
  bool ok = tt_with_output(run, item->kernel ? launch : run_program, &m);
  tt_cpu_close(m.cpu);
  return ok;
}
