// Runs a function in the interpreter, and prints or saves its results.

#include "Run.h"

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Printer.h"
#include "tt/Interpreter/Interpreter.h"
#include "tt/Support/File.h"
#include "tt/Target/LLVM/Launch.h"

#include <stdlib.h>
#include <string.h>

static tt_op *find_entry(tt_run_state *run, tt_module *module) {
  tt_op **entries = NULL, *binary = NULL, *entry = NULL;
  const char **names = NULL;
  TT_FOR_NESTED_OPS (op, module->op) {
    binary = op->kind == TT_GPU_BINARY ? op : binary;
    if (tt_is_entry(op)) {
      arrput(entries, op);
      arrput(names, tt_symbol_name(op));
    }
  }
  if (binary && !entries) {
    tt_op_error(binary, "the interpreter runs IR, not machine code: leave out tt-translate");
  } else {
    int number = tt_choose_entry(run, names);
    entry = number < 0 ? NULL : entries[number];
  }
  arrfree(entries);
  arrfree(names);
  return entry;
}

static bool check_results(const tt_run_state *run, tt_types types) {
  for (int i = 0; i < types.count; i++)
    if (!tt_is_number_like(types.at[i]) || types.at[i]->num_elements < 0 || types.at[i]->rank > TT_NPY_MAX_RANK)
      return tt_op_error(run->op, "result %d is %s; an entry can return only numbers", i, tt_type_text(types.at[i]));
  for (int i = 0; i < arrlen(run->options->results); i++)
    if (run->options->results[i].number >= types.count)
      return tt_op_error(run->op, "--result=%d names none of the %d results", run->options->results[i].number,
                         types.count);
  return true;
}

static bool save_result(tt_run_state *run, tt_type *type, const uint64_t *elements, const char *path) {
  tt_scalar_type scalar = tt_element_type(type)->scalar;
  bool is_float = scalar.format == TT_F16 || scalar.format == TT_F32 || scalar.format == TT_F64;
  tt_npy array = {.kind = is_float                      ? 'f'
                          : scalar.format != TT_INTEGER ? 'u'
                          : scalar.width == 1           ? 'b'
                                                        : 'i',
                  .element_size = 1 << tt_log2(2 * (uint64_t)tt_element_bytes(type) - 1),
                  .rank = type->rank};
  for (int d = 0; d < type->rank; d++)
    array.shape[d] = type->shape[d];
  array.size = (size_t)type->num_elements * (size_t)array.element_size;
  char *bytes = array.data = tt_arena_alloc(&run->arena, array.size);
  for (int64_t i = 0; i < type->num_elements; i++) {
    uint64_t bits = array.kind == 'i' ? (uint64_t)tt_sign_extend(elements[i], scalar.width) : elements[i];
    memcpy(bytes + i * array.element_size, &bits, (size_t)array.element_size);
  }
  tt_error error;
  return tt_npy_write(path, &array, &error) || tt_op_error(run->op, "%s", error.message);
}

static bool deliver_result(tt_run_state *run, int number, tt_type *type, const uint64_t *elements, FILE *output) {
  bool saved = false;
  for (int i = 0; i < arrlen(run->options->results); i++)
    if (run->options->results[i].number == number &&
        !(saved = save_result(run, type, elements, run->options->results[i].path)))
      return false;
  if (!saved) {
    tt_text text = {0};
    tt_print_attr(tt_is_shaped(type) ? tt_dense_attr(type, (int)type->num_elements, elements)
                                     : tt_number_attr(type, *elements),
                  &text);
    fprintf(output, "%s\n", text.chars);
    tt_text_free(&text);
  }
  return true;
}

static bool interpret(tt_run_state *run, FILE *output) {
  tt_types types = tt_function_signature(run->op)->results;
  int count = (int)arrlen(run->buffers);
  tt_interpreter_buffer *buffers = TT_NEW_ARRAY(&run->arena, tt_interpreter_buffer, count);
  for (int i = 0; i < count; i++) {
    tt_buffer *buffer = &run->buffers[i];
    buffer->address = tt_interpreter_address(i);
    buffers[i] = (tt_interpreter_buffer){buffer->array.data, buffer->array.size, buffer->name};
  }
  tt_place_addresses(run);
  uint64_t **results = TT_NEW_ARRAY(&run->arena, uint64_t *, types.count);
  for (int i = 0; i < types.count; i++)
    results[i] = TT_NEW_ARRAY(&run->arena, uint64_t, types.at[i]->num_elements);
  tt_interpreter_launch launch = {.arguments = run->arguments,
                                  .argument_count = run->kernel->parameter_count,
                                  .buffers = buffers,
                                  .buffer_count = count,
                                  .results = results,
                                  .output = output};
  memcpy(launch.grid, run->options->grid, sizeof launch.grid);
  bool ok = tt_interpret(run->op, &launch) && tt_save_buffers(run);
  for (int i = 0; ok && i < types.count; i++)
    ok = deliver_result(run, i, types.at[i], results[i], output);
  return ok;
}

/// Holds the output back, so that a failed run leaves the file as it was.
static bool interpret_to_file(tt_run_state *run) {
  char *text = NULL;
  size_t size = 0;
  FILE *output = open_memstream(&text, &size);
  bool ok = interpret(run, output);
  fclose(output);
  tt_error error;
  ok = ok && (tt_write_file(run->options->output, text, size, &error) || tt_op_error(run->op, "%s", error.message));
  free(text);
  return ok;
}

bool tt_run_interpreted(tt_run_state *run, tt_module *module) {
  tt_op *entry = find_entry(run, module);
  if (!entry)
    return false;
  if (run->options->benchmark)
    return tt_op_error(entry, "--benchmark times machine code, which the interpreter does not run: use --device=cuda");
  tt_kernel *kernel = TT_NEW(&run->arena, tt_kernel);
  run->op = entry;
  run->kernel = kernel;
  return tt_describe_parameters(entry, &run->arena, kernel) && tt_read_arguments(run) &&
         check_results(run, tt_function_signature(entry)->results) &&
         (run->options->output ? interpret_to_file(run) : interpret(run, stdout));
}
