// tt-opt: reads IR, runs passes on it and prints it.

#include "Failures.h"

#include "tt/Driver/Compare.h"
#include "tt/Driver/Opt.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/Expectations.h"
#include "tt/IR/Printer.h"
#include "tt/IR/Reader.h"
#include "tt/IR/Verifier.h"
#include "tt/Support/File.h"
#include "tt/Support/Pages.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#define SPLIT_MARKER "// -----"

static void flush_to_stderr(tt_text *text) {
  if (text->chars)
    fwrite(text->chars, 1, tt_text_length(text), stderr);
  tt_text_free(text);
}

static void show_diagnostic(const tt_diagnostic *diagnostic, void *data) {
  (void)data;
  tt_text text = {0};
  tt_format_diagnostic(diagnostic, &text);
  flush_to_stderr(&text);
}

typedef struct progress {
  const options *options;
  tt_reference *reference; // or NULL
  int passes;              // that have run
  clock_t start;           // of the running pass
} progress;

static bool keeps_results(progress *p, const tt_pass_info *pass, tt_module *module) {
  char subject[128];
  snprintf(subject, sizeof subject, "the pass %s (number %d)", pass->name, p->passes);
  return !p->reference || tt_reference_check(p->reference, module, TT_DEVICE_INTERPRETER, subject);
}

static bool inspect(progress *p, const tt_pass_info *pass, tt_module *module) {
  const options *o = p->options;
  bool valid = tt_verify(module->op);
  if (o->print_after_all) {
    tt_text text = {0};
    tt_text_printf(&text, "// -----// IR Dump After %s //----- //\n", pass->name);
    tt_print_module(module, valid ? o->print_flags & TT_PRINT_GENERIC : TT_PRINT_GENERIC, &text);
    flush_to_stderr(&text);
  }
  if (!valid)
    fprintf(stderr, "tt-opt: note: the pass %s left this invalid IR\n", pass->name);
  return valid && keeps_results(p, pass, module);
}

static bool after_pass(const tt_pass_info *pass, tt_module *module, double seconds, void *data) {
  progress *p = data;
  const options *o = p->options;
  p->passes++;
  if (o->timing)
    fprintf(stderr, "%9.3f ms  %s  (CPU %.3f ms)\n", 1e3 * seconds, pass->name,
            1e3 * (double)(clock() - p->start) / CLOCKS_PER_SEC);
  bool ok = !(o->verify_each || o->print_after_all || o->executes) || inspect(p, pass, module);
  p->start = o->timing ? clock() : 0;
  return ok;
}

static bool run_passes(progress *p, tt_module *module) {
  const options *o = p->options;
  p->start = clock();
  if (!tt_pipeline_run(o->pipeline, module, after_pass, p))
    return false;
  if (o->has_passes && !o->verify_each && !tt_verify(module->op)) {
    fputs("tt-opt: note: a pass left this invalid IR; --verify-each says which\n", stderr);
    return false;
  }
  return o->run.device <= TT_DEVICE_INTERPRETER ||
         tt_reference_check(p->reference, module, o->run.device, "the machine code");
}

static bool start_reference(progress *p, tt_module *module) {
  const options *o = p->options;
  if (!(p->reference = tt_reference_create(module, &o->run, o->exact_products)))
    return false;
  const char **arguments = tt_reference_arguments(p->reference);
  for (int i = 0; !o->run.arguments && i < arrlen(arguments); i++)
    fprintf(stderr, "%s --arg=%s%s", i ? "" : "tt-opt: note: running with", arguments[i],
            i + 1 < arrlen(arguments) ? "" : "\n");
  return true;
}

/// Without `out`, the module goes straight to the output file.
static bool transform(options *o, tt_module *module, tt_text *out, tt_error *error) {
  progress p = {.options = o};
  if (o->executes && !start_reference(&p, module))
    return false;
  prepare_reproducer(o, o->has_passes && !o->verify_diagnostics ? module->text : NULL, module->text_length);
  bool ok = run_passes(&p, module);
  if (!ok)
    write_reproducer();
  prepare_reproducer(o, NULL, 0);
  tt_reference_destroy(p.reference);
  if (!ok)
    return false;
  if (o->report)
    return tt_print_analysis(o->report, module, out);
  if (!out)
    return tt_write_module(module, o->print_flags, o->output, error);
  tt_print_module(module, o->print_flags, out);
  return true;
}

static bool process(options *o, const char *text, size_t size, tt_text *out, tt_error *error) {
  const char *name = o->input && strcmp(o->input, "-") != 0 ? o->input : "<stdin>";
  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_expectations expectations;
  if (o->verify_diagnostics)
    tt_expect_diagnostics(&expectations, ctx, name, text);
  else if (o->remarks)
    tt_set_diagnostic_handler(ctx, show_diagnostic, NULL);

  tt_module *module = tt_read_module(ctx, name, text, size, o->read_flags | TT_READ_IN_PLACE);
  bool ok = module && (o->reduce || transform(o, module, out, error));
  if (o->verify_diagnostics) {
    tt_text faults = {0};
    ok = tt_finish_expectations(&expectations, ctx, &faults);
    flush_to_stderr(&faults);
  }
  tt_module_destroy(module);
  tt_context_destroy(ctx);
  return ok;
}

/// Each part gets empty lines in place of the earlier ones, so that its diagnostics count lines as the file does.
static bool process_parts(options *o, const tt_text *text, tt_text *out) {
  const char *end = text->chars + tt_text_length(text);
  bool ok = true;
  for (const char *start = text->chars, *stop;; start = stop + strlen(SPLIT_MARKER)) {
    stop = memmem(start, (size_t)(end - start), SPLIT_MARKER, strlen(SPLIT_MARKER));
    tt_text part = {0};
    for (const char *c = text->chars; (c = memchr(c, '\n', (size_t)(start - c))); c++)
      tt_text_puts(&part, "\n");
    tt_text_puts(&part, start == text->chars ? "" : "//");
    tt_text_append(&part, start, (size_t)((stop ? stop : end) - start));
    ok &= process(o, part.chars, tt_text_length(&part), out, NULL);
    tt_text_free(&part);
    if (!stop)
      return ok;
    tt_text_puts(out, "\n" SPLIT_MARKER "\n");
  }
}

/// For the modes whose output is not just the module, or may be withheld at the end.
static bool process_to_text(options *o, const tt_text *text, tt_error *error) {
  tt_text out = {0};
  bool ok = (o->split ? process_parts(o, text, &out) : process(o, text->chars, tt_text_length(text), &out, error)) &&
            (!o->reduce || reduce(o, text, &out, error)) &&
            tt_write_file(o->output, out.chars, tt_text_length(&out), error);
  tt_text_free(&out);
  return ok;
}

/// A large file is mapped, so that the text of its weights leaves memory as it is read.
static bool process_input(options *o, tt_error *error) {
  bool is_plain = !o->split && !o->reduce && !o->verify_diagnostics && !o->report;
  tt_arena arena = {0};
  tt_text text = {0};
  size_t size;
  const char *mapped =
      is_plain && o->input && strcmp(o->input, "-") != 0 ? tt_arena_map_file(&arena, o->input, &size) : NULL;
  mapped = mapped && size <= TT_MAX_TEXT_BYTES ? mapped : NULL;
  o->read_flags |= mapped ? TT_READ_MAPPED : 0;
  bool ok = mapped ? process(o, mapped, size, NULL, error)
                   : tt_read_text_file(o->input, TT_MAX_TEXT_BYTES, &text, error) &&
                         (is_plain ? process(o, text.chars, tt_text_length(&text), NULL, error)
                                   : process_to_text(o, &text, error));
  tt_text_free(&text);
  tt_arena_free(&arena);
  return ok;
}

static int run(options *o) {
  if (o->dump_pipeline) {
    tt_text text = {0};
    tt_pipeline_print(o->pipeline, &text);
    tt_text_puts(&text, "\n");
    flush_to_stderr(&text);
  }
  tt_error error = {0};
  bool ok = process_input(o, &error);
  if (*error.message)
    fprintf(stderr, "tt-opt: error: %s\n", error.message);
  return ok ? 0 : FAILED;
}

int tt_opt_main(int argc, char **argv, const tt_pass_info *own_passes) {
  options o;
  int status;
  if (parse_options(argc, argv, own_passes, &o, &status))
    status = run(&o);
  free_options(&o);
  return status;
}
