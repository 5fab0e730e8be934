// Runs a function in the interpreter, and prints or saves its results.

#include "Run.h"

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Printer.h"
#include "tt/Interpreter/Interpreter.h"
#include "tt/Target/LLVM/Launch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/// A private function counts if it is asked for.
static bool is_program(const tt_run_state *run, const tt_op *op) {
  return op->kind == TT_FUNC_FUNC && op->regions->first && tt_parent_op(op)->kind != TT_GPU_MODULE &&
         (tt_function_is_public(op) || !strcmp(tt_symbol_name(op), run->options->entry ? run->options->entry : "main"));
}

tt_op *tt_find_interpreted_entry(tt_run_state *run, tt_module *module) {
  tt_op **entries = NULL, *binary = NULL, *entry = NULL;
  const char **names = NULL;
  bool has_program = false;
  TT_FOR_NESTED_OPS (op, module->op)
    has_program |= is_program(run, op);
  TT_FOR_NESTED_OPS (op, module->op) {
    binary = op->kind == TT_GPU_BINARY ? op : binary;
    if (is_program(run, op) ||
        (op->kind != TT_FUNC_FUNC && tt_is_entry(op) && !(has_program && op->kind == TT_GPU_FUNC))) {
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

static bool interpret_program(tt_run_state *run, FILE *output) {
  tt_type *signature = tt_function_signature(run->op);
  tt_interpreter_call call = {.arguments = tt_read_program_arguments(run, tt_symbol_name(run->op), signature),
                              .results = TT_NEW_ARRAY(&run->arena, tt_host_value, signature->results.count),
                              .arena = &run->arena,
                              .output = output,
                              .check_leaks = run->options->check_leaks,
                              .poison = run->options->poison,
                              .options = run->options->interpreter};
  return call.arguments && tt_interpret_program(run->op, &call) && tt_save_buffers(run) &&
         tt_deliver_results(run, signature->results, call.results, output);
}

static bool describe_kernel(tt_run_state *run, tt_types results) {
  for (int i = 0; i < results.count; i++)
    if (!tt_is_number_like(results.at[i]) || results.at[i]->num_elements < 0)
      return tt_op_error(run->op, "result %d is %s; an entry can return only numbers", i, tt_type_text(results.at[i]));
  tt_kernel *kernel = TT_NEW(&run->arena, tt_kernel);
  run->kernel = kernel;
  return tt_describe_parameters(run->op, &run->arena, kernel) && tt_read_arguments(run) &&
         tt_check_results(run, results);
}

/// Packs the words of a tile in place.
static tt_host_value packed(tt_run_state *run, tt_type *type, uint64_t *words) {
  int64_t *strides = TT_NEW_ARRAY(&run->arena, int64_t, type->rank);
  for (int d = type->rank - 1; d >= 0; d--)
    strides[d] = d == type->rank - 1 ? 1 : strides[d + 1] * type->shape[d + 1];
  tt_host_value value = {tt_element_type(type)->scalar, false, 0, words, type->rank, 0, type->shape, strides};
  for (int64_t i = 0; i < type->num_elements; i++)
    memmove(tt_host_element(&value, i), &words[i], (size_t)tt_stored_bytes(value.type));
  return value;
}

static bool interpret(tt_run_state *run, void *unused, FILE *output) {
  (void)unused;
  if (run->op->kind == TT_FUNC_FUNC)
    return interpret_program(run, output);
  tt_types types = tt_function_signature(run->op)->results;
  if (!describe_kernel(run, types))
    return false;
  int count = (int)arrlen(run->buffers);
  tt_interpreter_buffer *buffers = TT_NEW_ARRAY(&run->arena, tt_interpreter_buffer, count);
  for (int i = 0; i < count; i++) {
    tt_buffer *buffer = &run->buffers[i];
    buffer->address = tt_interpreter_address(i);
    buffers[i] =
        (tt_interpreter_buffer){buffer->array.data, buffer->array.size, buffer->name, buffer->is_uninitialised};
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
                                  .output = output,
                                  .options = run->options->interpreter};
  memcpy(launch.grid, run->options->grid, sizeof launch.grid);
  if (!tt_interpret(run->op, &launch) || !tt_save_buffers(run))
    return false;
  tt_host_value *values = TT_NEW_ARRAY(&run->arena, tt_host_value, types.count);
  for (int i = 0; i < types.count; i++)
    values[i] = packed(run, types.at[i], results[i]);
  return tt_deliver_results(run, types, values, output);
}

bool tt_check_programs(const tt_op *entry, const tt_run_options *options) {
  const int64_t *grid = options->grid;
  tt_ints programs = options->interpreter.programs;
  for (int i = 0; i < programs.count; i++)
    if (entry->kind == TT_FUNC_FUNC || (double)programs.at[i] >= (double)grid[0] * (double)grid[1] * (double)grid[2])
      return tt_op_error(entry, "this has no program %" PRId64 ": those of a kernel's --grid count from 0, x fastest",
                         programs.at[i]);
  return true;
}

bool tt_run_interpreted(tt_run_state *run, tt_module *module) {
  tt_op *entry = tt_find_interpreted_entry(run, module);
  if (!entry || (!run->options->outcome && !tt_check_programs(entry, run->options)))
    return false;
  if (run->options->benchmark)
    return tt_op_error(entry, "--benchmark times machine code, which the interpreter does not run: use --device=cuda");
  run->op = entry;
  return tt_with_output(run, interpret, NULL);
}
