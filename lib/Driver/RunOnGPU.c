// Runs a kernel or a whole program on a GPU, after compiling whatever part of the way the input has not come yet.

#include "Run.h"

#include "tt/IR/Dialect/All.h"
#include "tt/Runtime/Runtime.h"
#include "tt/Support/Chip.h"
#include "tt/Target/CPU/Target.h"

#include <string.h>

typedef struct entry {
  tt_op *op;
  const tt_binary *binary;
  const tt_kernel *kernel;
} entry;

const char *tt_native_target(void) {
  tt_runtime *gpu = tt_cuda_open(&(tt_error){0});
  gpu = gpu ? gpu : tt_hip_open(&(tt_error){0});
  gpu = gpu ? gpu : tt_level_zero_open(&(tt_error){0});
  const tt_chip *chip = gpu ? tt_find_chip(tt_runtime_target(gpu)) : NULL;
  if (gpu)
    tt_runtime_close(gpu);
  return chip ? chip->name : TT_CPU_TARGET;
}

static bool lower(const tt_runtime *gpu, tt_module *module) {
  bool has_code = false, has_host = false;
  TT_FOR_NESTED_OPS (op, module->op) {
    has_code |= op->kind == TT_GPU_MODULE || op->kind == TT_GPU_BINARY;
    has_host |= op->kind == TT_GPU_LAUNCH_FUNC && !tt_inherited_attr(op, TT_TARGET_ATTR);
  }
  if (has_code && !has_host)
    return true;
  return tt_lower_for(module, tt_runtime_target(gpu));
}

static bool find_entry(tt_run_state *run, tt_module *module, entry *found) {
  entry *entries = NULL;
  const char **names = NULL;
  bool ok = true;
  TT_FOR_NESTED_OPS (op, module->op) {
    const tt_binary *binary = NULL;
    if (ok && op->kind == TT_GPU_BINARY)
      ok = (binary = tt_embedded_binary(op, &run->arena));
    for (int i = 0; binary && i < binary->kernel_count; i++) {
      arrput(entries, ((entry){op, binary, &binary->kernels[i]}));
      arrput(names, binary->kernels[i].name);
    }
  }
  int number = ok ? tt_choose_entry(run, names) : -1;
  if (number >= 0)
    *found = entries[number];
  arrfree(entries);
  arrfree(names);
  return number >= 0;
}

static bool upload(tt_run_state *run, tt_runtime *gpu, tt_error *error) {
  for (int i = 0; i < arrlen(run->buffers); i++)
    if (!tt_runtime_allocate(gpu, run->buffers[i].array.size, &run->buffers[i].address, error))
      return false;
  tt_place_addresses(run);
  for (int i = 0; i < arrlen(run->buffers); i++)
    if (!tt_runtime_upload(gpu, run->buffers[i].address, run->buffers[i].array.data, run->buffers[i].array.size, error))
      return false;
  return true;
}

static bool download(tt_run_state *run, tt_runtime *gpu, tt_error *error) {
  const tt_run_options *options = run->options;
  for (int i = 0; i < (options->outcome ? arrlen(run->buffers) : arrlen(options->saves)); i++) {
    tt_buffer *buffer = &run->buffers[options->outcome ? i : run->buffer_of[options->saves[i].number]];
    if (!tt_runtime_download(gpu, buffer->array.data, buffer->address, buffer->array.size, error))
      return false;
  }
  return true;
}

static bool benchmark(tt_run_state *run, tt_loaded_kernel *kernel, tt_error *error) {
  tt_timing t;
  return tt_runtime_benchmark(kernel, run->options->grid, run->arguments, &t, error) && tt_save_timing(run, &t, error);
}

static bool launch(tt_run_state *run, tt_runtime *gpu, const entry *e) {
  tt_error error;
  tt_loaded_kernel *kernel = tt_runtime_load(gpu, e->binary, e->kernel, &error);
  bool ok = kernel && upload(run, gpu, &error) &&
            tt_runtime_launch(kernel, run->options->grid, run->arguments, NULL, &error) &&
            tt_runtime_synchronize(gpu, &error) && download(run, gpu, &error) &&
            (!run->options->benchmark || benchmark(run, kernel, &error));
  return ok ? tt_save_buffers(run) : tt_op_error(run->op, "%s", error.message);
}

static bool run_kernel(tt_run_state *run, tt_module *module, tt_runtime *gpu) {
  if (arrlen(run->options->results) || run->options->output)
    return tt_op_error(run->op, "a kernel on a GPU has no results and prints to standard output, so --result and -o "
                                "need --device=interp");
  entry e = {0};
  if (!find_entry(run, module, &e))
    return false;
  run->op = e.op;
  run->kernel = e.kernel;
  return tt_read_arguments(run) && launch(run, gpu, &e);
}

static bool asks_for_program(const tt_run_state *run, tt_module *module) {
  const char *name = run->options->entry;
  TT_FOR_NESTED_OPS (op, module->op)
    if (tt_op_attr(op, TT_CPU_ENTRY_ATTR) && (!name || !strcmp(name, tt_symbol_name(op))))
      return true;
  return false;
}

static bool run_program(tt_run_state *run, tt_module *module, tt_runtime *gpu) {
  const tt_binary *kernels = NULL;
  TT_FOR_NESTED_OPS (op, module->op) {
    if (op->kind != TT_GPU_BINARY || !strcmp(tt_symbol_name(op), TT_CPU_BINARY))
      continue;
    if (kernels)
      return tt_op_error(op, "a program launches the kernels of one binary, and this is a second");
    if (!(kernels = tt_embedded_binary(op, &run->arena)))
      return false;
  }
  tt_offload *offload = tt_offload_open(gpu, kernels);
  bool ok = tt_run_host_code(run, module, gpu, offload);
  tt_offload_close(offload);
  return ok;
}

static tt_runtime *open_device(tt_device device, tt_error *error) {
  switch (device) {
  case TT_DEVICE_HIP: return tt_hip_open(error);
  case TT_DEVICE_OPENCL: return tt_opencl_open(error);
  case TT_DEVICE_LEVEL_ZERO: return tt_level_zero_open(error);
  case TT_DEVICE_SPIRV: return tt_spirv_open(error);
  default: return tt_cuda_open(error);
  }
}

bool tt_run_on_gpu(tt_run_state *run, tt_module *module, tt_device device) {
  tt_error error;
  tt_runtime *gpu = open_device(device, &error);
  if (!gpu) { // no place in the input is at fault
    tt_report(tt_op_context(run->op), &(tt_diagnostic){TT_SEVERITY_ERROR, error.message, .module = module});
    return false;
  }
  bool ok = lower(gpu, module) && tt_embed_binaries(module) &&
            (asks_for_program(run, module) ? run_program : run_kernel)(run, module, gpu);
  tt_runtime_close(gpu);
  return ok;
}
