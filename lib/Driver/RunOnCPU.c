// Runs a kernel or a whole program on the CPU, after compiling whatever part of the way the input has not come yet.

#include "Run.h"

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Printer.h"
#include "tt/Support/Chip.h"
#include "tt/Support/Pages.h"
#include "tt/Target/CPU/Target.h"

#include <string.h>

typedef struct machine {
  tt_cpu *cpu;
  tt_cpu_entry *entry;
  uint64_t *arguments, *results;
  tt_runtime *gpu; // and its offload, if the program launches kernels there
  tt_offload *offload;
  FILE *nowhere;
} machine;

static tt_op *binary_of(tt_module *module) {
  TT_FOR_NESTED_OPS (op, module->op)
    if (op->kind == TT_GPU_BINARY && !strcmp(tt_symbol_name(op), TT_CPU_BINARY))
      return op;
  return NULL;
}

static bool compile(tt_module *module) {
  tt_attr *target = tt_op_attr(module->op, TT_TARGET_ATTR);
  if (target && target->kind == TT_ATTR_STRING && tt_find_chip(target->text))
    return tt_op_error(module->op, "this was compiled for %s, not for the CPU: use --device=interp", target->text);
  return binary_of(module) ||
         ((tt_is_for_cpu(module->op) || tt_lower_for(module, TT_CPU_TARGET)) && tt_cpu_embed_for_loading(module->op));
}

/// Sets the run's kernel, or its op to a program's declaration, and returns the name.
static const char *find_entry(tt_run_state *run, tt_module *module, const tt_binary *binary) {
  const char **names = NULL, *name = NULL;
  tt_op **programs = NULL;
  for (int i = 0; i < binary->kernel_count; i++)
    arrput(names, binary->kernels[i].name);
  TT_FOR_NESTED_OPS (op, module->op)
    if (op->kind == TT_FUNC_FUNC && tt_op_attr(op, TT_CPU_ENTRY_ATTR)) {
      arrput(programs, op);
      arrput(names, tt_symbol_name(op));
    }
  int number = tt_choose_entry(run, names);
  if (number >= binary->kernel_count)
    run->op = programs[number - binary->kernel_count];
  else if (number >= 0)
    run->kernel = &binary->kernels[number];
  name = number < 0 ? NULL : names[number];
  arrfree(names);
  arrfree(programs);
  return name;
}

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
  const int64_t *grid = run->options->grid;
  int64_t programs;
  if (arrlen(run->options->results))
    return tt_op_error(run->op, "a kernel has no results: --save writes its arrays");
  if (__builtin_mul_overflow(grid[0] * grid[1], grid[2], &programs))
    return tt_op_error(run->op, "the grid has more than 2^63 programs");
  for (int i = 0; i < arrlen(run->buffers); i++) {
    tt_npy *array = &run->buffers[i].array;
    run->buffers[i].address = (uintptr_t)(array->data = aligned_copy(run, array->data, array->size));
  }
  tt_place_addresses(run);
  int count = run->kernel->parameter_count;
  m->arguments = TT_NEW_ARRAY(&run->arena, uint64_t, count + 3);
  for (int i = 0; i < count + 3; i++)
    m->arguments[i] = i < count ? run->arguments[i] : (uint64_t)grid[i - count];
  return call(run, m, output) && tt_save_buffers(run) && benchmark(run, m);
}

static int capacity(tt_type *memref) { return tt_is_memref(memref) ? memref->rank : TT_CPU_MAX_RANK; }

/// How many words a tt_cpu_entry takes for a value.
static int64_t words_of(tt_type *type) {
  return tt_is_any_memref(type) ? 2 + 2 * capacity(type) + !tt_is_memref(type)
         : tt_is_complex(type)  ? 2
                                : type->num_elements;
}

static uint64_t *new_words(tt_run_state *run, tt_types types) {
  int64_t count = 0;
  for (int i = 0; i < types.count; i++) {
    tt_type *type = types.at[i];
    if (tt_is_any_tensor(type) ||
        (tt_is_vector(type) && tt_element_bits(type) != 8 * tt_storage_bytes(type->element))) {
      tt_op_error(run->op, "an entry on the CPU cannot take or return %s", tt_type_text(type));
      return NULL;
    }
    count += words_of(type);
  }
  return TT_NEW_ARRAY(&run->arena, uint64_t, count + 1);
}

static bool pass_value(tt_run_state *run, int number, tt_type *type, const tt_host_value *value, uint64_t *words) {
  if (!tt_is_any_memref(type)) {
    size_t bytes = (size_t)tt_storage_bytes(type), part = bytes >> value->is_complex;
    memcpy(words, value->data ? value->data : &value->bits, part);
    if (value->is_complex)
      memcpy(words + 1, (char *)value->data + part, part);
    return true;
  }
  if (value->rank > capacity(type))
    return tt_op_error(run->op, "argument %d has more than %d dimensions", number, TT_CPU_MAX_RANK);
  tt_npy *array = &run->buffers[run->buffer_of[number]].array;
  words[0] = (uintptr_t)(array->data = aligned_copy(run, array->data, array->size));
  for (int dim = 0; dim < value->rank; dim++) {
    words[2 + dim] = (uint64_t)value->sizes[dim];
    words[2 + capacity(type) + dim] = (uint64_t)value->strides[dim];
  }
  if (!tt_is_memref(type))
    words[words_of(type) - 1] = (uint64_t)value->rank;
  return true;
}

static tt_host_value result_in(tt_run_state *run, tt_type *type, uint64_t *words) {
  tt_type *element = tt_element_type(type);
  tt_host_value value = {(tt_is_complex(element) ? element->element : element)->scalar, tt_is_complex(element),
                         .rank = type->rank};
  if (tt_is_any_memref(type)) {
    value.data = (void *)(uintptr_t)words[0];
    value.offset = (int64_t)words[1];
    value.sizes = (const int64_t *)words + 2;
    value.strides = value.sizes + capacity(type);
    value.rank = tt_is_memref(type) ? type->rank : (int)words[words_of(type) - 1];
    return value;
  }
  if (value.is_complex)
    memmove((char *)words + tt_stored_bytes(value.type), words + 1, (size_t)tt_stored_bytes(value.type));
  tt_strides dense;
  tt_memref_strides(tt_memref_type(type->rank, type->shape, element, NULL, NULL), &dense);
  value.data = words;
  value.sizes = type->shape;
  value.strides = tt_arena_copy(&run->arena, dense.at, sizeof dense.at);
  return value;
}

static bool run_program(tt_run_state *run, void *data, FILE *output) {
  machine *m = data;
  tt_types inputs = tt_function_signature(run->op)->inputs, outputs = tt_function_signature(run->op)->results;
  const tt_host_value *arguments =
      tt_read_program_arguments(run, tt_symbol_name(run->op), tt_function_signature(run->op));
  bool ok = arguments && (m->arguments = new_words(run, inputs)) && (m->results = new_words(run, outputs));
  for (int64_t i = 0, at = 0; ok && i < inputs.count; at += words_of(inputs.at[i++]))
    ok = pass_value(run, (int)i, inputs.at[i], &arguments[i], m->arguments + at);
  if (!ok || !call(run, m, output))
    return false;
  tt_host_value *results = TT_NEW_ARRAY(&run->arena, tt_host_value, outputs.count);
  for (int64_t i = 0, at = 0; i < outputs.count; at += words_of(outputs.at[i++]))
    results[i] = result_in(run, outputs.at[i], m->results + at);
  tt_error error;
  for (int i = 0; m->offload && i < outputs.count; i++)
    if (!tt_offload_access(m->offload, &results[i], false, &error))
      return tt_op_error(run->op, "%s", error.message);
  for (int64_t i = 0, at = 0; m->offload && i < inputs.count; at += words_of(inputs.at[i++])) {
    tt_host_value argument =
        tt_is_any_memref(inputs.at[i]) ? result_in(run, inputs.at[i], m->arguments + at) : (tt_host_value){0};
    if (argument.data && !tt_offload_access(m->offload, &argument, false, &error))
      return tt_op_error(run->op, "%s", error.message);
  }
  return tt_save_buffers(run) && tt_deliver_results(run, outputs, results, output) && benchmark(run, m);
}

bool tt_run_host_code(tt_run_state *run, tt_module *module, tt_runtime *gpu, tt_offload *offload) {
  const tt_binary *binary = tt_embedded_binary(run->op = binary_of(module), &run->arena);
  const char *name = binary ? find_entry(run, module, binary) : NULL;
  if (!name)
    return false;
  tt_error error;
  tt_llvm_object *object = tt_cpu_load(binary, &error);
  machine m = {.cpu = tt_cpu_open(run->options->threads),
               .entry = object ? tt_cpu_find_entry(object, name, &error) : NULL,
               .gpu = gpu,
               .offload = offload};
  tt_cpu_attach(m.cpu, offload);
  bool ok = m.entry || tt_op_error(run->op, "%s", error.message);
  ok = ok &&
       (run->kernel ? tt_read_arguments(run) && tt_with_output(run, launch, &m) : tt_with_output(run, run_program, &m));
  tt_cpu_close(m.cpu);
  if (object)
    tt_llvm_unload(object);
  return ok;
}

bool tt_run_on_cpu(tt_run_state *run, tt_module *module) {
  return compile(module) && tt_run_host_code(run, module, NULL, NULL);
}
