// tt_compile: from text to a program, by way of the cache.

#include "Compile.h"

#include "tt/Driver/Cache.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/Reader.h"
#include "tt/Target/CPU/Target.h"

#include <sys/stat.h>

typedef struct job {
  const char *text;
  size_t size;
  tt_compile_options options;
  tt_arena arena;
  tt_text log;
  tt_module **modules; // stb_ds; one for each target
} job;

void tt_log_diagnostic(const tt_diagnostic *diagnostic, void *log) {
  if (diagnostic->severity != TT_SEVERITY_REMARK)
    tt_format_diagnostic(diagnostic, log);
}

void tt_take_log(tt_text *log, tt_error *error) {
  int length = (int)TT_MIN(tt_text_length(log), sizeof error->message);
  tt_fail(error, "%.*s", length - (length && log->chars[length - 1] == '\n'), length ? log->chars : "");
  tt_text_free(log);
}

static void destroy(tt_module *module) {
  tt_context *ctx = tt_op_context(module->op);
  tt_module_destroy(module);
  tt_context_destroy(ctx);
}

static tt_module *read_module(job *j) {
  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_set_diagnostic_handler(ctx, tt_log_diagnostic, &j->log);
  tt_module *module = tt_read_module(ctx, j->options.name ? j->options.name : "<text>", j->text, j->size, 0);
  if (!module)
    tt_context_destroy(ctx);
  return module;
}

static bool lower(const job *j, tt_module *module, const char *target) {
  const char *lowered = tt_lowered_target(module);
  tt_target_options options = j->options.target;
  options.target = target;
  if (!lowered)
    return tt_lower_with(module, &options);
  return !strcmp(lowered, target) ||
         tt_op_error(module->op, "this was compiled for %s, not for %s: start from its source", lowered, target);
}

static tt_program *interpret(job *j) {
  const char *target = j->options.target.target;
  tt_module *module = read_module(j);
  tt_program *program = module && (!target || lower(j, module, target)) ? tt_interpreted_program(module) : NULL;
  if (module && !program)
    destroy(module);
  return program;
}

static bool add_target(job *j, const char *target, bool is_alone, tt_package *package) {
  tt_module *module = read_module(j);
  if (!module)
    return false;
  arrput(j->modules, module);
  if (!is_alone && !strcmp(target, TT_CPU_TARGET))
    return tt_op_error(module->op, "the CPU cannot be one of several targets, since its pointers mean other memory");
  return lower(j, module, target) && tt_embed_code(module, &j->options.tools, false) &&
         tt_add_to_package(package, module, &j->arena);
}

static bool compile(job *j, tt_text *bytes) {
  char **targets = tt_split_list(&j->arena, j->options.target.target, ",");
  tt_package package = {0};
  bool ok = targets || add_target(j, j->options.target.target, true, &package);
  for (int i = 0; ok && i < arrlen(targets); i++)
    ok = add_target(j, targets[i], arrlen(targets) == 1, &package);
  if (ok)
    tt_package_write(&package, bytes);
  tt_free_package_arrays(&package);
  for (int i = 0; i < arrlen(j->modules); i++)
    destroy(j->modules[i]);
  arrfree(j->modules);
  arrfree(targets);
  return ok;
}

static bool choose_target(job *j) {
  const char **target = &j->options.target.target;
  if (!*target) {
    tt_module *module = read_module(j);
    if (!module)
      return false;
    const char *lowered = tt_lowered_target(module);
    *target = tt_arena_printf(&j->arena, "%s", lowered ? lowered : "native");
    destroy(module);
    tt_text_free(&j->log);
  }
  if (!strcmp(*target, "native"))
    *target = tt_native_target();
  return true;
}

static void add_file_to_key(const char *path, tt_text *key) {
  struct stat status = {0};
  stat(path, &status);
  tt_text_printf(key, "%lld %lld.%ld\n", (long long)status.st_size, (long long)status.st_mtim.tv_sec,
                 status.st_mtim.tv_nsec);
}

/// Two builds of one version may differ, so the key holds the compiler's own file.
static tt_cache_entry find_in_cache(job *j) {
  tt_text key = {0};
  tt_text_printf(&key, "%s\n", tt_version());
  add_file_to_key(tt_own_file(&j->arena), &key);
  tt_print_compile_options(&j->options, &key);
  char **libraries = tt_split_list(&j->arena, j->options.tools.libraries, ",");
  for (int i = 0; i < arrlen(libraries); i++)
    add_file_to_key(libraries[i], &key);
  arrfree(libraries);
  tt_llvm_machine host;
  if (!strcmp(j->options.target.target, TT_CPU_TARGET) && tt_llvm_describe_host(&j->arena, &host, &(tt_error){0}))
    tt_text_printf(&key, "%s %s\n", host.chip, host.features);
  tt_text_append(&key, j->text, j->size);
  tt_cache_entry entry = tt_cache_locate(&j->arena, j->options.cache, (int64_t)j->options.cache_megabytes << 20, &key);
  tt_text_free(&key);
  return entry;
}

/// A GPU's program may hold the code of another machine's processor.
static tt_program *load_cached(const tt_cache_entry *entry) {
  tt_text bytes = {0};
  tt_error ignored;
  tt_program *program =
      tt_cache_read(entry, &bytes) ? tt_program_load(bytes.chars, tt_text_length(&bytes), &ignored) : NULL;
  tt_text_free(&bytes);
  const tt_target_code *code = program ? program->package->codes : NULL;
  if (!code || !code->binary_count || !code->host || tt_check_processor(code->host->target, &ignored))
    return program;
  tt_program_free(program);
  return NULL;
}

static tt_program *build(job *j) {
  if (!choose_target(j))
    return NULL;
  tt_cache_entry entry = find_in_cache(j);
  tt_program *program = load_cached(&entry);
  tt_text bytes = {0};
  tt_error error;
  if (!program && compile(j, &bytes)) {
    if ((program = tt_program_load(bytes.chars, tt_text_length(&bytes), &error)))
      tt_cache_write(&entry, &bytes);
    else
      tt_text_puts(&j->log, error.message);
  }
  tt_text_free(&bytes);
  return program;
}

tt_program *tt_compile(const char *text, size_t size, const char *const *options, tt_error *error) {
  job j = {.text = size ? text : "", .size = size};
  if (!tt_read_compile_options(options, &j.options, error))
    return NULL;
  tt_program *program = j.options.interpret ? interpret(&j) : build(&j);
  tt_take_log(&j.log, error);
  tt_arena_free(&j.arena);
  return program;
}
