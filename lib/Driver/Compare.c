// Most runs equal the reference bit for bit. Only when one does not is the reference run again, in variations that use
// the compiler's freedoms. An element on which all of those agree must be exact. Another float may lie outside their
// range by a few times its width, and another integer is free.

#include "tt/Driver/Compare.h"

#include "Outcome.h"
#include "tt/IR/Builder.h"
#include "tt/IR/Dialect/All.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { VARIATIONS = 18, SLACK = 4 };
#define PRINTED_PRECISION 2e-5 // of %g

struct tt_reference {
  tt_arena arena;
  tt_module *module;
  tt_op *entry;
  tt_run_options options;
  const char **generated; // the arguments, unless they were given
  tt_outcome outcome;
  tt_outcome before; // the arrays as they come, if only some programs run
  tt_outcome varied[VARIATIONS];
  int variations; // that have run; one that failed has no arrays
};

tt_module *tt_copy_module(const tt_module *module) {
  tt_module *copy = tt_module_create(module->ctx);
  tt_arena arena = {0};
  tt_map map = {.arena = &arena};
  tt_builder b = tt_builder_at_end(copy->op->regions->first);
  TT_FOR_OPS (op, module->op->regions->first)
    tt_clone(&b, op, &map);
  tt_arena_free(&arena);
  for (int i = 0; i < module->op->info->num_props; i++)
    copy->op->props[i] = module->op->props[i];
  copy->op->attrs = module->op->attrs;
  copy->op->loc = module->op->loc;
  copy->op->line = module->op->line;
  copy->op->column = module->op->column;
  copy->file_name = module->file_name;
  copy->text = module->text;
  copy->text_length = module->text_length;
  return copy;
}

static bool interpret(tt_reference *r, tt_interpreter_options how, tt_outcome *outcome) {
  tt_run_options options = r->options;
  how.programs = how.programs.count ? how.programs : options.interpreter.programs;
  how.checks_races |= options.interpreter.checks_races && !how.variation;
  how.most_jumps = options.interpreter.most_jumps;
  options.interpreter = how;
  options.outcome = outcome;
  options.poison = how.variation % 2 || how.poisoned;
  return tt_run(r->module, &options);
}

// Elements

static uint64_t bits_at(const tt_outcome_array *array, int64_t index) {
  uint64_t bits = 0;
  size_t size = (size_t)tt_stored_bytes(array->type);
  memcpy(&bits, (const char *)array->data + (size_t)index * size, size);
  return bits;
}

static double value_at(const tt_outcome_array *array, int64_t index) {
  return tt_float_to_double(array->type.format, bits_at(array, index));
}

static bool is_printed(const tt_outcome_array *array) { return array->buffer < 0 && array->result < 0; }

static bool is_same(const tt_outcome_array *a, const tt_outcome_array *b, int64_t index) {
  if (a->type.format == TT_INTEGER)
    return !tt_truncate_bits(bits_at(a, index) ^ bits_at(b, index), a->type.width);
  double x = value_at(a, index), y = value_at(b, index);
  return bits_at(a, index) == bits_at(b, index) || (isnan(x) && isnan(y)) ||
         (is_printed(a) && fabs(x - y) <= PRINTED_PRECISION * fabs(x));
}

/// How far an element may be from the reference's by the variations so far: negative if it must be the same.
static double tolerance(const tt_reference *r, int number, int64_t index) {
  const tt_outcome_array *expected = &r->outcome.arrays[number];
  double furthest = -1;
  for (const tt_outcome *varied = r->varied; varied < r->varied + r->variations; varied++) {
    const tt_outcome_array *other = number < arrlen(varied->arrays) ? &varied->arrays[number] : NULL;
    if (!other || other->count != expected->count || is_same(expected, other, index))
      continue;
    double distance =
        expected->type.format == TT_INTEGER ? INFINITY : fabs(value_at(other, index) - value_at(expected, index));
    furthest = isnan(distance) ? INFINITY : fmax(furthest, distance);
  }
  return SLACK * furthest;
}

static bool is_allowed(tt_reference *r, int number, const tt_outcome_array *found, int64_t index) {
  const tt_outcome_array *expected = &r->outcome.arrays[number];
  if (is_same(expected, found, index) ||
      (number < arrlen(r->before.arrays) && is_same(expected, &r->before.arrays[number], index)))
    return true;
  for (;; r->variations++) {
    double limit = tolerance(r, number, index);
    if (isinf(limit) || (limit >= 0 && fabs(value_at(found, index) - value_at(expected, index)) <= limit))
      return true;
    if (r->variations == VARIATIONS)
      return false;
    interpret(r, (tt_interpreter_options){.variation = (unsigned)r->variations + 1, .is_quiet = true},
              &r->varied[r->variations]);
  }
}

// Reports

static void print_element(const tt_outcome_array *array, int64_t index, tt_text *out) {
  int width = array->type.width;
  if (array->type.format != TT_INTEGER)
    tt_text_printf(out, "%.*g", width == 64 && !is_printed(array) ? 17 : 9, value_at(array, index));
  else
    tt_text_printf(out, "%" PRId64, tt_sign_extend(bits_at(array, index), TT_MAX(width, 2)));
}

static void print_place(const tt_outcome_array *array, int64_t index, tt_text *out) {
  int64_t place[TT_NPY_MAX_RANK + 1] = {0};
  for (int i = 0; i < array->rank; i++) {
    int d = array->fortran_order ? i : array->rank - 1 - i;
    place[d] = index % array->shape[d];
    index /= array->shape[d];
  }
  for (int d = 0; d < array->rank; d++)
    tt_text_printf(out, "%s%" PRId64 "%s", d ? ", " : "element [", place[d], d == array->rank - 1 ? "] of " : "");
  tt_text_puts(out, array->name);
}

/// The op that gave the reference's element.
static const tt_op *find_source(tt_reference *r, const tt_outcome_array *array, int64_t index, tt_text *out) {
  tt_op *last = r->entry->regions->last->last;
  if (array->result >= 0 && array->result < last->num_operands && last->operands[array->result]->op)
    return last->operands[array->result]->op;
  if (array->buffer < 0 || r->entry->kind == TT_FUNC_FUNC)
    return r->entry;
  tt_interpreter_watch watch = {.address = tt_interpreter_address(array->buffer) +
                                           (uint64_t)(index * tt_stored_bytes(array->type))};
  tt_outcome unused = {0};
  interpret(r, (tt_interpreter_options){.watch = &watch}, &unused);
  tt_free_outcome(&unused);
  if (watch.op)
    tt_text_printf(out, ", as program (%" PRId64 ", %" PRId64 ", %" PRId64 ") writes it here", watch.program[0],
                   watch.program[1], watch.program[2]);
  else
    tt_text_puts(out, ", since nothing writes it");
  return watch.op ? watch.op : r->entry;
}

static bool has_race(tt_reference *r, bool is_quiet) {
  tt_outcome unused = {0};
  bool fails = r->entry->kind != TT_FUNC_FUNC &&
               !interpret(r, (tt_interpreter_options){.checks_races = true, .is_quiet = is_quiet}, &unused);
  tt_free_outcome(&unused);
  return fails;
}

static bool report(tt_reference *r, int number, const tt_outcome_array *found, int64_t index, const char *subject) {
  const tt_outcome_array *expected = &r->outcome.arrays[number];
  int64_t wrong = 0;
  for (int64_t i = index; i < expected->count; i++)
    wrong += !is_allowed(r, number, found, i);
  tt_text text = {0};
  print_place(expected, index, &text);
  tt_text_puts(&text, " is ");
  print_element(found, index, &text);
  tt_text_puts(&text, " and should be ");
  print_element(expected, index, &text);
  if (tolerance(r, number, index) > 0)
    tt_text_printf(&text, " +- %.2g", tolerance(r, number, index));
  const tt_op *source = find_source(r, expected, index, &text);
  bool is_racy = has_race(r, true);
  tt_op_error(source, "%s changes a result: %s; %" PRId64 " of its %" PRId64 " elements differ%s", subject, text.chars,
              wrong, expected->count, is_racy ? ". The source's own race, below, may be the cause" : "");
  if (is_racy)
    has_race(r, false);
  tt_text_free(&text);
  return false;
}

static bool compare(tt_reference *r, const tt_outcome *outcome, const char *subject) {
  if (arrlen(outcome->arrays) != arrlen(r->outcome.arrays))
    return tt_op_error(r->entry, "%s changes what the function takes or returns, so its runs cannot be compared",
                       subject);
  for (int number = 0; number < arrlen(outcome->arrays); number++) {
    const tt_outcome_array *expected = &r->outcome.arrays[number];
    tt_outcome_array found = outcome->arrays[number];
    int bytes = tt_stored_bytes(expected->type);
    if (found.count != expected->count || found.rank != expected->rank || tt_stored_bytes(found.type) != bytes ||
        memcmp(found.shape, expected->shape, sizeof(int64_t) * (size_t)found.rank) != 0)
      return tt_op_error(r->entry, "%s changes the shape or type of %s", subject, expected->name);
    found.type = expected->type;
    bool differs = memcmp(found.data, expected->data, (size_t)(found.count * bytes)) != 0;
    for (int64_t i = 0; differs && i < found.count; i++)
      if (!is_allowed(r, number, &found, i))
        return report(r, number, &found, i, subject);
  }
  return true;
}

bool tt_reference_check(tt_reference *r, tt_module *module, tt_device device, const char *subject) {
  tt_outcome outcome = {0};
  tt_run_options options = r->options;
  options.device = device;
  options.outcome = &outcome;
  options.poison = true;
  options.interpreter = (tt_interpreter_options){.programs = options.interpreter.programs};
  tt_module *copy = device == TT_DEVICE_INTERPRETER ? NULL : tt_copy_module(module);
  bool ok = (tt_run(copy ? copy : module, &options) ||
             tt_op_error(r->entry, "%s makes the run fail, which the interpreter finished before", subject)) &&
            compare(r, &outcome, subject);
  tt_module_destroy(copy);
  tt_free_outcome(&outcome);
  return ok;
}

// Uninitialised memory

/// Describes the first element that changes if the arrays of `op` are poisoned, and only then.
static bool depends_on(tt_reference *r, const tt_op *op, tt_text *out) {
  tt_outcome poisoned = {0}, again = {0};
  bool runs = interpret(r, (tt_interpreter_options){.poisoned = op, .is_quiet = true}, &poisoned);
  for (int number = 0; runs && !out->chars && number < arrlen(poisoned.arrays); number++) {
    const tt_outcome_array *expected = &r->outcome.arrays[number], *found = &poisoned.arrays[number];
    for (int64_t i = 0; !out->chars && i < TT_MIN(expected->count, found->count); i++) {
      if (is_same(expected, found, i))
        continue;
      if (!again.arrays) // a printed time differs in every run
        interpret(r, (tt_interpreter_options){0}, &again);
      if (number < arrlen(again.arrays) && i < again.arrays[number].count &&
          is_same(expected, &again.arrays[number], i))
        print_place(expected, i, out);
    }
  }
  if (!runs)
    tt_text_puts(out, "whether the run succeeds");
  tt_free_outcome(&poisoned);
  tt_free_outcome(&again);
  return out->chars;
}

bool tt_check_initialised(tt_module *module, const tt_run_options *options) {
  tt_op *entry = tt_find_interpreted_entry(&(tt_run_state){.options = options, .op = module->op}, module);
  if (!entry || entry->kind != TT_FUNC_FUNC)
    return entry;
  tt_reference *r = tt_reference_create(module, options, false);
  tt_text place = {0};
  bool ok = r && !depends_on(r, r->module->op, &place);
  if (r && !ok) {
    const tt_op *culprit = r->entry;
    TT_FOR_NESTED_OPS (op, r->module->op) {
      tt_text own = {0};
      bool allocates = op->kind == TT_TENSOR_EMPTY || tt_has_trait(op, TT_TRAIT_ALLOCATES) ||
                       op->kind == TT_BUFFERIZATION_ALLOC_TENSOR;
      if (culprit == r->entry && allocates && depends_on(r, op, &own)) {
        culprit = op;
        tt_text_free(&place);
        place = own;
      }
    }
    tt_op_error(culprit, "uninitialised: %s depends on elements of this %s that have never been given a value",
                place.chars, culprit->info->name);
  }
  tt_text_free(&place);
  tt_reference_destroy(r);
  return ok;
}

// Generated arguments

static const char *generate_argument(tt_reference *r, int index, int size, int elements) {
  tt_type *type = tt_function_signature(r->entry)->inputs.at[index];
  tt_attr *signature = tt_op_attr(r->entry, TT_SIGNATURE_ATTR);
  if (signature && signature->kind == TT_ATTR_TYPE && index < signature->type->inputs.count)
    type = signature->type->inputs.at[index];
  if (tt_is_descriptor(type) || tt_has_elements(type)) {
    const char *text = tt_is_descriptor(type) ? "desc:random:" : "random:";
    tt_type *shaped = tt_is_descriptor(type) ? type->element : type;
    for (int d = 0; d < shaped->rank; d++) {
      int64_t known = tt_is_descriptor(type) ? 2 * shaped->shape[d] : shaped->shape[d];
      text = tt_arena_printf(&r->arena, "%s%s%" PRId64, text, d ? "x" : "", known == TT_DYNAMIC ? size : known);
    }
    return text;
  }
  if (!tt_is_number_like(type))
    return tt_arena_printf(&r->arena, "random:%d", elements);
  int64_t multiple = TT_MAX(tt_attr_int_or(tt_function_arg_attr(r->entry, index, "tt.divisibility"), 1), 1);
  return tt_is_float_like(type)  ? "0.5"
         : tt_is_bool_like(type) ? "true"
                                 : tt_arena_printf(&r->arena, "%" PRId64, tt_align_up(size, TT_MIN(multiple, 1 << 30)));
}

/// Every integer and unknown size is the first of a few numbers with which the run succeeds.
static void generate_arguments(tt_reference *r) {
  static const struct {
    int size, elements; // of a pointer's array
  } guesses[] = {{70, 1 << 15}, {70, 1 << 21}, {16, 1 << 21}, {3, 1 << 21}, {1, 1 << 24}};
  tt_types types = tt_function_signature(r->entry)->inputs;
  bool runs = false;
  for (int guess = 0; !runs && guess < TT_COUNT(guesses); guess++) {
    arrfree(r->generated);
    for (int i = 0; i < types.count; i += 1 + (tt_is_descriptor(types.at[i]) ? 2 * types.at[i]->element->rank : 0))
      arrput(r->generated, generate_argument(r, i, guesses[guess].size, guesses[guess].elements));
    r->options.arguments = r->generated;
    tt_outcome unused = {0};
    runs = interpret(r, (tt_interpreter_options){.is_quiet = true}, &unused);
    tt_free_outcome(&unused);
  }
}

static bool start(tt_reference *r) {
  r->entry = tt_find_interpreted_entry(&(tt_run_state){.options = &r->options, .op = r->module->op}, r->module);
  if (!r->entry || !tt_check_programs(r->entry, &r->options))
    return false;
  r->options.entry = tt_symbol_name(r->entry);
  bool generates = !arrlen(r->options.arguments) && tt_function_signature(r->entry)->inputs.count;
  if (generates)
    generate_arguments(r);
  if (!interpret(r, (tt_interpreter_options){0}, &r->outcome))
    return generates && tt_op_error(r->entry, "this does not run on generated arguments: give them with --arg");
  return !r->options.interpreter.programs.count ||
         interpret(r, (tt_interpreter_options){.programs = TT_INTS(INT64_MAX)}, &r->before);
}

tt_reference *tt_reference_create(tt_module *module, const tt_run_options *options, bool exact_products) {
  tt_arena arena = {0};
  tt_reference *r = TT_NEW(&arena, tt_reference);
  *r = (tt_reference){.arena = arena, .module = tt_copy_module(module), .options = *options};
  r->options.device = TT_DEVICE_INTERPRETER;
  r->options.saves = r->options.results = NULL;
  r->options.benchmark = r->options.output = NULL;
  if (exact_products)
    tt_set_attr(r->module->op, TT_FP_FUSION_ATTR, tt_bool_attr(module->ctx, false));
  if (start(r))
    return r;
  tt_reference_destroy(r);
  return NULL;
}

const char **tt_reference_arguments(const tt_reference *r) { return r->options.arguments; }

void tt_reference_destroy(tt_reference *r) {
  if (!r)
    return;
  for (int i = 0; i < VARIATIONS; i++)
    tt_free_outcome(&r->varied[i]);
  tt_free_outcome(&r->outcome);
  tt_free_outcome(&r->before);
  arrfree(r->generated);
  tt_module_destroy(r->module);
  tt_arena arena = r->arena;
  tt_arena_free(&arena);
}
