// Runs a kernel or a whole program on the CPU, after compiling whatever part of the way the input has not come yet.

#include "Run.h"

#include "tt/IR/Dialect/All.h"
#include "tt/Support/Chip.h"
#include "tt/Target/CPU/Target.h"

#include <string.h>

enum { CACHE_LINE = 64 };

typedef struct machine {
  tt_cpu *cpu;
  tt_cpu_entry *entry;
  uint64_t *arguments, *results;
} machine;

static tt_op *binary_of(tt_module *module) {
  TT_FOR_NESTED_OPS (op, module->op)
    if (op->kind == TT_GPU_BINARY)
      return op;
  return NULL;
}

static bool compile(tt_module *module) {
  if (binary_of(module))
    return true;
  tt_attr *target = tt_op_attr(module->op, TT_TARGET_ATTR);
  if (target && target->kind == TT_ATTR_STRING && tt_find_chip(target->text))
    return tt_op_error(module->op, "this was compiled for %s, not for the CPU: use --device=interp", target->text);
  return (tt_is_for_cpu(module->op) || tt_lower_for(module, TT_CPU_TARGET)) && tt_cpu_embed_binary(module->op);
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

static void *aligned_copy(tt_run_state *run, const void *data, size_t size) {
  char *copy = tt_arena_alloc(&run->arena, size + CACHE_LINE);
  return memcpy(copy + -(uintptr_t)copy % CACHE_LINE, size ? data : "", size);
}

static bool call(tt_run_state *run, const machine *m, FILE *output) {
  tt_error error;
  return tt_cpu_call(m->cpu, m->entry, m->arguments, m->results, output, &error) ||
         tt_op_error(run->op, "%s", error.message);
}

static bool benchmark(tt_run_state *run, const machine *m) {
  tt_timing timing;
  tt_error error;
  return !run->options->benchmark ||
         (tt_cpu_benchmark(m->cpu, m->entry, m->arguments, m->results, &timing, &error) &&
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

static bool run_program(tt_run_state *run, void *data, FILE *output) {
  tt_type *signature = tt_function_signature(run->op);
  if (signature->inputs.count || signature->results.count)
    return tt_op_error(run->op, "an entry with parameters or results runs only in the interpreter");
  return call(run, data, output) && benchmark(run, data);
}

bool tt_run_on_cpu(tt_run_state *run, tt_module *module) {
  const tt_binary *binary = compile(module) ? tt_embedded_binary(run->op = binary_of(module), &run->arena) : NULL;
  const char *name = binary ? find_entry(run, module, binary) : NULL;
  if (!name)
    return false;
  tt_error error;
  tt_llvm_object *object = tt_cpu_load(binary, &error);
  machine m = {.cpu = tt_cpu_open(run->options->threads),
               .entry = object ? tt_cpu_find_entry(object, name, &error) : NULL};
  bool ok = m.entry || tt_op_error(run->op, "%s", error.message);
  ok = ok &&
       (run->kernel ? tt_read_arguments(run) && tt_with_output(run, launch, &m) : tt_with_output(run, run_program, &m));
  tt_cpu_close(m.cpu);
  if (object)
    tt_llvm_unload(object);
  return ok;
}
