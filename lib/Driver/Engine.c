// A program whose entries the interpreter runs.

#include "Compile.h"

#include "tt/IR/Dialect/All.h"
#include "tt/Interpreter/Interpreter.h"
#include "tt/Target/LLVM/Launch.h"

typedef struct engine {
  tt_module *module;
  tt_op **entries; // stb_ds; one for each item
  tt_text log;
} engine;

static bool finish(engine *e, bool ok, tt_error *error) {
  tt_take_log(&e->log, error);
  return ok;
}

static bool launch(const tt_program_item *item, const int64_t grid[3], const uint64_t *arguments, tt_error *error) {
  engine *e = item->program->engine_state;
  tt_interpreter_launch launch = {.grid = {grid[0], grid[1], grid[2]},
                                  .arguments = arguments,
                                  .argument_count = item->entry.parameter_count,
                                  .host_addresses = true};
  return finish(e, tt_interpret(e->entries[item->number], &launch), error);
}

static bool call(const tt_program_item *item, const tt_host_value *arguments, tt_host_value *results, tt_arena *arena,
                 tt_error *error) {
  engine *e = item->program->engine_state;
  tt_interpreter_call call = {.arguments = arguments, .results = results, .arena = arena, .output = stdout};
  return finish(e, tt_interpret_program(e->entries[item->number], &call), error);
}

static void free_engine(tt_program *program) {
  engine *e = program->engine_state;
  tt_context *ctx = tt_op_context(e->module->op);
  arrfree(e->entries);
  tt_module_destroy(e->module);
  tt_context_destroy(ctx);
}

static bool is_function(const tt_op *op) {
  return op->kind == TT_FUNC_FUNC && op->regions->first && tt_parent_op(op)->kind != TT_GPU_MODULE &&
         tt_function_is_public(op);
}

/// The kernels in the gpu.modules of a whole program are its own.
static tt_op **find_entries(tt_module *module) {
  tt_op **entries = NULL;
  bool has_function = false;
  TT_FOR_NESTED_OPS (op, module->op)
    has_function |= is_function(op);
  TT_FOR_NESTED_OPS (op, module->op)
    if (is_function(op) || (tt_is_entry(op) && !(has_function && op->kind == TT_GPU_FUNC)))
      arrput(entries, op);
  return entries;
}

/// It looks like one for the CPU, without code.
static tt_package *describe(tt_op **entries, tt_arena *arena) {
  tt_package *package = TT_NEW(arena, tt_package);
  tt_binary *host = TT_NEW(arena, tt_binary);
  int count = (int)arrlen(entries);
  *host = (tt_binary){.target = "interpreter", .kernels = TT_NEW_ARRAY(arena, tt_kernel, count)};
  *package = (tt_package){1, count, TT_NEW(arena, tt_target_code), TT_NEW_ARRAY(arena, tt_host_function, count)};
  package->codes->host = host;
  for (int i = 0; i < count; i++) {
    package->functions[i] = (tt_host_function){tt_symbol_name(entries[i]), .is_kernel = true};
    if (!(entries[i]->kind == TT_FUNC_FUNC
              ? tt_describe_function(entries[i], arena, &package->functions[i])
              : tt_describe_parameters(entries[i], arena, &host->kernels[host->kernel_count++])))
      return NULL;
  }
  return package;
}

tt_program *tt_interpreted_program(tt_module *module) {
  static const tt_program_engine calls = {launch, call, free_engine};
  TT_FOR_NESTED_OPS (op, module->op)
    if (op->kind == TT_GPU_BINARY) {
      tt_op_error(op, "the interpreter runs IR, not machine code: leave out tt-translate");
      return NULL;
    }
  tt_arena arena = {0};
  engine *e = TT_NEW(&arena, engine);
  *e = (engine){module, find_entries(module), {0}};
  tt_package *package = describe(e->entries, &arena);
  if (!package) {
    arrfree(e->entries);
    tt_arena_free(&arena);
    return NULL;
  }
  tt_program *program = tt_program_create(&arena, package, &(tt_error){0});
  program->engine = &calls;
  program->engine_state = e;
  tt_set_diagnostic_handler(tt_op_context(module->op), tt_log_diagnostic, &e->log);
  return program;
}
