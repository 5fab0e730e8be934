// Makes a tt_program of a module, and runs one of its entries. Kernels on a GPU are launched from here.

#include "Compile.h"

#include "tt/IR/Dialect/All.h"
#include "tt/Support/Chip.h"
#include "tt/Target/CPU/Target.h"

const char *tt_native_target(void) {
  tt_runtime *gpu = tt_cuda_open(&(tt_error){0});
  gpu = gpu ? gpu : tt_hip_open(&(tt_error){0});
  gpu = gpu ? gpu : tt_level_zero_open(&(tt_error){0});
  const tt_chip *chip = gpu ? tt_find_chip(tt_runtime_target(gpu)) : NULL;
  if (gpu)
    tt_runtime_close(gpu);
  return chip ? chip->name : TT_CPU_TARGET;
}

static bool lower_for_cpu(tt_module *module) {
  tt_attr *target = tt_op_attr(module->op, TT_TARGET_ATTR);
  if (target && target->kind == TT_ATTR_STRING && tt_find_chip(target->text))
    return tt_op_error(module->op, "this was compiled for %s, not for the CPU: use --device=interp", target->text);
  return tt_is_for_cpu(module->op) || tt_lower_with(module, &(tt_target_options){.target = TT_CPU_TARGET});
}

static bool lower_for_gpu(const tt_runtime *gpu, tt_module *module) {
  bool has_code = false, has_host = false;
  TT_FOR_NESTED_OPS (op, module->op) {
    has_code |= op->kind == TT_GPU_MODULE || op->kind == TT_GPU_BINARY;
    has_host |= op->kind == TT_GPU_LAUNCH_FUNC && !tt_inherited_attr(op, TT_TARGET_ATTR);
  }
  if (has_code && !has_host)
    return true;
  return tt_lower_with(module, &(tt_target_options){.target = tt_runtime_target(gpu)});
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

static bool launch(tt_run_state *run, const tt_entry *kernel, tt_runtime *gpu, tt_loaded_kernel *loaded) {
  tt_error error;
  bool ok = upload(run, gpu, &error) && tt_launch(kernel, run->options->grid, run->arguments, NULL, &error) &&
            tt_runtime_synchronize(gpu, &error) && download(run, gpu, &error) &&
            (!run->options->benchmark || benchmark(run, loaded, &error));
  return ok ? tt_save_buffers(run) : tt_op_error(run->op, "%s", error.message);
}

static const tt_program_item *choose_item(const tt_run_state *run, const tt_program *program) {
  const char **names = NULL;
  for (int i = 0; i < program->item_count; i++)
    arrput(names, program->items[i].entry.name);
  int number = tt_choose_entry(run, names);
  arrfree(names);
  return number < 0 ? NULL : &program->items[number];
}

/// The declaration of a function, or for NULL the first binary.
static tt_op *place_of(tt_module *module, const char *function) {
  TT_FOR_NESTED_OPS (op, module->op)
    if (function ? tt_op_attr(op, TT_CPU_ENTRY_ATTR) && !strcmp(tt_symbol_name(op), function)
                 : op->kind == TT_GPU_BINARY)
      return op;
  return NULL;
}

static bool run_entry(tt_run_state *run, tt_module *module, const tt_program *program) {
  const tt_program_item *item = choose_item(run, program);
  if (!item)
    return false;
  if (!item->function && (arrlen(run->options->results) || run->options->output))
    return tt_op_error(module->op, "a kernel on a GPU has no results and prints to standard output, so --result and -o "
                                   "need --device=interp");
  if (!(run->kernel = item->kernel))
    run->op = place_of(module, item->entry.name);
  else if (!tt_read_arguments(run))
    return false;
  tt_site *site;
  tt_error error;
  void *loaded = tt_load_item(item, &site, &error);
  if (!loaded)
    return tt_op_error(run->op, "%s", error.message);
  return item->function ? tt_run_host_code(run, item, site, (tt_cpu_entry *)loaded)
                        : launch(run, &item->entry, site->gpu, loaded);
}

/// Takes over `*gpu`, if it gets that far.
static bool run_module(tt_run_state *run, tt_module *module, tt_runtime **gpu) {
  tt_package package = {0};
  tt_arena arena = {0};
  tt_program *program = NULL;
  tt_error error;
  bool ok = tt_add_to_package(&package, module, &run->arena);
  if (ok && *gpu && run->options->entry && !place_of(module, run->options->entry))
    package.function_count = 0; // so that one of a whole program's kernels can be launched alone
  if (ok) {
    run->op = place_of(module, NULL);
    ok = ((program = tt_program_create(&arena, &package, &error)) &&
          (!*gpu || tt_program_attach(program, *gpu, &error))) ||
         tt_op_error(run->op, "%s", error.message);
  }
  if (ok)
    *gpu = NULL;
  ok = ok && run_entry(run, module, program);
  tt_program_free(program);
  tt_free_package_arrays(&package);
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

bool tt_run_compiled(tt_run_state *run, tt_module *module, tt_device device) {
  tt_error error;
  tt_runtime *gpu = NULL;
  if (device != TT_DEVICE_CPU && !(gpu = open_device(device, &error))) { // no place in the input is at fault
    tt_report(tt_op_context(run->op), &(tt_diagnostic){TT_SEVERITY_ERROR, error.message, .module = module});
    return false;
  }
  bool ok = (gpu ? lower_for_gpu(gpu, module) : lower_for_cpu(module)) &&
            tt_embed_code(module, &(tt_vendor_tools){0}, false) && run_module(run, module, &gpu);
  if (gpu)
    tt_runtime_close(gpu);
  return ok;
}
