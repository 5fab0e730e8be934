// Chooses the device and the entry of a run.

#include "Run.h"

#include "tt/IR/Dialect/All.h"

#include <string.h>

int tt_choose_entry(const tt_run_state *run, const char **names) {
  const char *wanted = run->options->entry;
  if (!wanted && arrlen(names) == 1)
    return 0;
  for (int i = 0; i < arrlen(names); i++)
    if (!strcmp(names[i], wanted ? wanted : "main"))
      return i;
  tt_text list = {0};
  tt_text_puts(&list, arrlen(names) ? "choose with --entry among " : "the module has no public function");
  for (int i = 0; i < arrlen(names); i++)
    tt_text_printf(&list, "%s%s", i ? ", " : "", names[i]);
  tt_op_error(run->op, "there is no entry '%s': %s", wanted ? wanted : "main", list.chars);
  tt_text_free(&list);
  return -1;
}

static tt_device default_device(tt_module *module) {
  TT_FOR_NESTED_OPS (op, module->op)
    if (op->kind == TT_GPU_BINARY || op->kind == TT_GPU_MODULE)
      return TT_DEVICE_CUDA;
  return tt_native_target(&(tt_error){0}) ? TT_DEVICE_CUDA : TT_DEVICE_INTERPRETER;
}

bool tt_run(tt_module *module, const tt_run_options *options) {
  tt_run_state run = {.options = options, .op = module->op};
  tt_device device = options->device ? options->device : default_device(module);
  bool ok = (device == TT_DEVICE_CUDA ? tt_run_on_cuda : tt_run_interpreted)(&run, module);
  arrfree(run.buffers);
  tt_arena_free(&run.arena);
  return ok;
}
