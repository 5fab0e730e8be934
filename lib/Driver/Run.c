// Chooses the device and the entry of a run.

#include "Run.h"

#include "tt/IR/Dialect/All.h"
#include "tt/IR/PassManager.h"
#include "tt/Support/Chip.h"
#include "tt/Support/File.h"
#include "tt/Target/CPU/Target.h"
#include "tt/Target/GPU/AllPasses.h"
#include "tt/Target/GPU/Pipeline.h"

#include <stdlib.h>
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

bool tt_lower_with(tt_module *module, const tt_target_options *options) {
  tt_pipeline *pipeline = tt_pipeline_create(tt_all_passes);
  tt_text text = {0};
  tt_error error;
  bool ok = (tt_gpu_pipeline(options, &text, &error) && tt_pipeline_parse(pipeline, text.chars, &error)) ||
            tt_op_error(module->op, "%s", error.message);
  ok = ok && tt_pipeline_run(pipeline, module, NULL, NULL);
  tt_text_free(&text);
  tt_pipeline_destroy(pipeline);
  return ok;
}

bool tt_with_output(tt_run_state *run, bool (*function)(tt_run_state *run, void *data, FILE *output), void *data) {
  if (!run->options->output && !run->options->outcome)
    return function(run, data, stdout);
  char *text = NULL;
  size_t size = 0;
  FILE *output = open_memstream(&text, &size);
  bool ok = function(run, data, output);
  fclose(output);
  tt_error error;
  if (ok && run->options->outcome)
    tt_record_text(run, text);
  else
    ok = ok && (tt_write_file(run->options->output, text, size, &error) || tt_op_error(run->op, "%s", error.message));
  free(text);
  return ok;
}

bool tt_save_timing(tt_run_state *run, const tt_timing *t, tt_error *error) {
  // A driver has found the symbol, so it is an identifier and needs no escapes.
  const char *variant = t->symbol ? tt_arena_printf(&run->arena, ", \"variant\": \"%s\"", t->symbol) : "";
  const char *json =
      tt_arena_printf(&run->arena, "{\"median_us\": %.3f, \"min_us\": %.3f, \"max_us\": %.3f, \"runs\": %d%s}\n",
                      t->median_us, t->min_us, t->max_us, t->runs, variant);
  return tt_write_file(run->options->benchmark, json, strlen(json), error);
}

static tt_device device_for(const char *target) {
  if (target && !strcmp(target, TT_CPU_TARGET))
    return TT_DEVICE_CPU;
  const tt_chip *chip = target ? tt_find_chip(target) : NULL;
  if (chip && chip->vendor == TT_INTEL)
    return TT_DEVICE_SPIRV;
  return chip && chip->vendor == TT_AMD ? TT_DEVICE_HIP : TT_DEVICE_CUDA;
}

static tt_device default_device(tt_module *module) {
  if (tt_is_for_cpu(module->op))
    return TT_DEVICE_CPU;
  TT_FOR_NESTED_OPS (op, module->op)
    if (op->kind == TT_GPU_BINARY || op->kind == TT_GPU_MODULE) {
      tt_attr *target = tt_inherited_attr(op, TT_TARGET_ATTR);
      return device_for(target && target->kind == TT_ATTR_STRING ? target->text : NULL);
    }
  return device_for(tt_native_target());
}

bool tt_run(tt_module *module, const tt_run_options *options) {
  tt_run_state run = {.options = options, .op = module->op};
  tt_device device = options->device ? options->device : default_device(module);
  bool ok = device == TT_DEVICE_INTERPRETER ? tt_run_interpreted(&run, module) : tt_run_compiled(&run, module, device);
  arrfree(run.buffers);
  tt_arena_free(&run.arena);
  return ok;
}
