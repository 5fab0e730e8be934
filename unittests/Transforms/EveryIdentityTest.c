// Writes the left side of every identity in the table, for each type and each pair of extreme constants. canonicalize
// must rewrite it, and leave its value as it was on inputs of which a third are extreme.

#include "../../lib/IR/Dialect/Arith/Identities.h"
#include "../IR/Fixture.h"
#include "tt/Driver/Compare.h"
#include "tt/Transforms/Common/Passes.h"

#include <inttypes.h>
#include <math.h>

#define SHAPE "2048"
enum { EXTREMES = 6 };

typedef struct instance {
  fixture *f;
  tt_text text;
  int values;
  int constants[NUM_NAMES]; // which extreme each stands for
  bool has_constants;
} instance;

static uint64_t bits_of(const instance *x, term *t, tt_type *type) {
  uint64_t sign = UINT64_C(1) << (type->scalar.width - 1);
  const uint64_t extremes[EXTREMES] = {0, 1, 3, UINT64_MAX, sign, sign - 1};
  switch (t->kind) {
  case TERM_CONSTANT: return extremes[x->constants[t->name]];
  case TERM_SIGNED_MIN: return sign;
  case TERM_SIGNED_MAX: return sign - 1;
  case TERM_FLOAT: return tt_float_from_double(type->scalar.format, t->number, TT_ROUND_TO_NEAREST_EVEN);
  default: return (uint64_t)(int64_t)t->number;
  }
}

/// Returns the value's name. `named` has those of the ops that have one.
static const char *write_term(instance *x, term *t, tt_type *type, const char **named) {
  tt_arena *arena = tt_context_arena(x->f->ctx);
  const char *element = tt_type_text(type), *operands = "";
  if (t->kind == TERM_ANY)
    return tt_arena_printf(arena, "%%%s%d", type == tt_i1(type->ctx) ? "flag" : "x", t->name);
  if (t->name && named[t->name])
    return named[t->name];
  for (int i = 0; i < TT_COUNT(t->operands) && t->operands[i]; i++) {
    tt_type *own = t->op == TT_ARITH_SELECT && !i ? tt_i1(type->ctx) : type;
    operands = tt_arena_printf(arena, "%s%s %s", operands, i ? "," : "", write_term(x, t->operands[i], own, named));
  }
  const char *name = named[t->name] = tt_arena_printf(arena, "%%v%d", x->values++);
  x->has_constants |= t->kind == TERM_CONSTANT;
  if (t->kind == TERM_OP)
    tt_text_printf(&x->text, "%s = %s%s : %s", name, tt_op_info_of(type->ctx, t->op)->name, operands,
                   t->op == TT_ARITH_SELECT ? "vector<" SHAPE "xi1>, " : "");
  else
    tt_text_printf(&x->text, "%s = arith.constant dense<0x%" PRIX64 "> : ", name,
                   tt_truncate_bits(bits_of(x, t, type), type->scalar.width));
  tt_text_printf(&x->text, "vector<" SHAPE "x%s>\n", element);
  return name;
}

static void write_function(instance *x, term *t, tt_type *type) {
  const char *vector = tt_type_text(tt_vector_type(atoi(SHAPE), type));
  tt_text_puts(&x->text, "func.func @main(");
  for (int name = NAME_X; name < NUM_NAMES; name++)
    tt_text_printf(&x->text, "%s%%x%d: %s, %%flag%d: vector<" SHAPE "xi1>", name > NAME_X ? ", " : "", name, vector,
                   name);
  tt_text_printf(&x->text, ") -> %s {\n", vector);
  const char *result = write_term(x, t, type, (const char *[NUM_NAMES]){0});
  tt_text_printf(&x->text, "return %s : %s\n}\n", result, vector);
}

/// Returns whether the identity was applied.
static bool check_instance(instance *x, identity *rule, tt_type *type, const tt_run_options *options) {
  write_function(x, rule->from, type);
  tt_module *module = read_text(x->f, x->text.chars);
  tt_reference *reference = module ? tt_reference_create(module, options, true) : NULL;
  if (!reference)
    fail_msg("%s%s", x->text.chars, x->f->message.chars);
  tt_op *end = module->op->regions->first->first->regions->first->last, *root = end->operands[0]->op;
  assert_true(tt_canonicalize(module->op, &module->arena));
  if (!tt_reference_check(reference, module, TT_DEVICE_INTERPRETER, "canonicalize"))
    fail_msg("%s%s", x->text.chars, x->f->message.chars);
  tt_reference_destroy(reference);
  return end->operands[0]->op != root;
}

static void check_identity(fixture *f, identity *rule, const tt_run_options *options) {
  tt_context *ctx = f->ctx;
  const char *name = tt_op_info_of(ctx, rule->from->op)->name;
  tt_type *integers[] = {tt_i1(ctx), tt_i8(ctx), tt_i64(ctx)};
  tt_type *floats[] = {tt_float_type(ctx, TT_F16), tt_float_type(ctx, TT_BF16), tt_float_type(ctx, TT_F64)};
  for (int i = 0; i < (rule->applies ? 1 : TT_COUNT(integers)); i++)
    for (int pair = 0, more = true; more && pair < EXTREMES * EXTREMES; pair++) {
      instance x = {f, .constants = {[NAME_Y] = pair / EXTREMES, [NAME_Z] = pair % EXTREMES}};
      bool applied = check_instance(&x, rule, (name[strlen(name) - 1] == 'f' ? floats : integers)[i], options);
      if (!applied && !x.has_constants) // with some constants, a simpler identity comes first
        fail_msg("nothing rewrites %s", x.text.chars);
      more = x.has_constants;
      tt_text_free(&x.text);
    }
}

static void every_identity_holds(void **state) {
  tt_run_options options = {0};
  for (int i = 0; i < 2 * (NUM_NAMES - NAME_X); i++)
    arrput(options.arguments, "random:" SHAPE ":any");
  int count = 0;
  for (int i = 0; i < tt_arith_dialect.num_ops; i++)
    for (identity *rule = tt_identities_of(tt_arith_dialect.ops[i].kind); rule && rule->from; rule++, count++)
      check_identity(*state, rule, &options);
  assert_true(count > 100);
  arrfree(options.arguments);
}

int main(void) {
  const struct CMUnitTest tests[] = {FIXTURE_TEST(every_identity_holds)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
