// Chooses the device and the entry of a run.

#include "Run.h"

#include "tt/IR/Dialect/All.h"
#include "tt/Support/Chip.h"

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

static tt_device device_for(const char *target) {
  const tt_chip *chip = target ? tt_find_chip(target) : NULL;
  return chip && chip->vendor == TT_AMD ? TT_DEVICE_HIP : TT_DEVICE_CUDA;
}

static tt_device default_device(tt_module *module) {
  TT_FOR_NESTED_OPS (op, module->op)
    if (op->kind == TT_GPU_BINARY || op->kind == TT_GPU_MODULE) {
      tt_attr *target = tt_inherited_attr(op, TT_TARGET_ATTR);
      return device_for(target && target->kind == TT_ATTR_STRING ? target->text : NULL);
    }
  const char *native = tt_native_target(&(tt_error){0});
  return native ? device_for(native) : TT_DEVICE_INTERPRETER;
}

bool tt_run(tt_module *module, const tt_run_options *options) {
  tt_run_state run = {.options = options, .op = module->op};
  tt_device device = options->device ? options->device : default_device(module);
  bool ok = device == TT_DEVICE_INTERPRETER ? tt_run_interpreted(&run, module) : tt_run_on_gpu(&run, module, device);
  arrfree(run.buffers);
  tt_arena_free(&run.arena);
  return ok;
}
