// Random programs of structured ops, reshapes and slices return the same tensors after any of Linalg's rewriting
// passes. Most ops take the newest tensor, so there are chains to fuse. Many sizes are 1, and many are dynamic.

#include "Compare.h"

enum { MAX_RANK = 5, MAX_ELEMENTS = 300, MAX_TENSORS = 96 };

/// A tensor of i32.
typedef struct tensor {
  const char *name;
  int rank, sizes[MAX_RANK];
  unsigned dynamic; // a bit for each size that the type lacks
  bool used;
} tensor;

typedef struct program {
  writer *w;
  bool dynamic;
  int count;
  tensor scope[MAX_TENSORS];
} program;

static const char *joined(program *p, const char *list, const char *item) {
  return *list ? FORMAT(p->w, "%s, %s", list, item) : item;
}

static const char *type_of(program *p, tensor t) {
  const char *type = "tensor<";
  for (int d = 0; d < t.rank; d++)
    type = t.dynamic >> d & 1 ? FORMAT(p->w, "%s?x", type) : FORMAT(p->w, "%s%dx", type, t.sizes[d]);
  return FORMAT(p->w, "%si32>", type);
}

static int elements(tensor t) {
  int count = 1;
  for (int d = 0; d < t.rank; d++)
    count *= t.sizes[d];
  return count;
}

static int some_size(program *p) { return (int[]){1, 1, 2, 2, 3, 4, 6}[below(p->w, 7)]; }
static unsigned some_dims(program *p, int rank) { return p->dynamic ? (unsigned)below(p->w, 1 << rank) : 0; }

static void shuffle(program *p, int *order, int count) {
  bool keeps_order = below(p->w, 2);
  for (int i = 0; i < count; i++) {
    int j = keeps_order ? i : below(p->w, i + 1);
    order[i] = i == j ? i : order[j];
    order[j] = i;
  }
}

/// %one is 1, which no pass can know.
static const char *hidden_size(program *p, int size) {
  return define(p->w, "arith.muli %%one, %s : index", define(p->w, "arith.constant %d : index", size));
}

static const char *size_list(program *p, tensor t, bool dynamic_only) {
  const char *list = "";
  for (int d = 0; d < t.rank; d++)
    if (t.dynamic >> d & 1)
      list = joined(p, list, hidden_size(p, t.sizes[d]));
    else if (!dynamic_only)
      list = joined(p, list, FORMAT(p->w, "%d", t.sizes[d]));
  return list;
}

static const char *empty(program *p, tensor t) {
  return define(p->w, "tensor.empty(%s) : %s", size_list(p, t, true), type_of(p, t));
}

/// Distinct elements that no pass looks into.
static const char *opaque(program *p, tensor t) {
  const char *sizes = size_list(p, t, true), *name = new_name(p->w), *indices = "";
  for (int d = 0; d < t.rank; d++)
    indices = joined(p, indices, FORMAT(p->w, "%%i%d: index", d));
  WRITE(p->w, "%s = tensor.generate %s {\n^bb0(%s):\n", name, sizes, indices);
  const char *sum = hidden_size(p, below(p->w, 1000));
  for (int d = 0; d < t.rank; d++)
    sum = define(p->w, "affine.apply affine_map<(x, i) -> (x * 31 + i)>(%s, %%i%d)", sum, d);
  sum = define(p->w, "arith.index_cast %s : index to i32", sum);
  WRITE(p->w, "tensor.yield %s : i32\n} : %s\n", sum, type_of(p, t));
  return name;
}

static const char *dense_list(program *p, tensor t, int dim) {
  if (dim == t.rank)
    return FORMAT(p->w, "%d", below(p->w, 99));
  const char *list = "";
  for (int i = 0; i < t.sizes[dim]; i++)
    list = joined(p, list, dense_list(p, t, dim + 1));
  return FORMAT(p->w, "[%s]", list);
}

static tensor source(program *p, tensor t) {
  const char *type = type_of(p, t);
  int kind = below(p->w, 7);
  if (kind < 2 && !t.dynamic)
    t.name = define(p->w, "arith.constant dense<%s> : %s", dense_list(p, t, kind ? 0 : t.rank), type);
  else if (kind == 2)
    t.name = define(p->w, "linalg.fill ins(%%seven : i32) outs(%s : %s) -> %s", empty(p, t), type, type);
  else
    t.name = opaque(p, t);
  return t;
}

static void add(program *p, tensor t) {
  t.used = false;
  p->scope[p->count++] = t;
}

static tensor take(program *p, bool newest) {
  tensor *t = &p->scope[newest && below(p->w, 5) ? p->count - 1 : below(p->w, p->count)];
  t->used = true;
  return *t;
}

/// An older tensor of the same type and sizes, or else a new one.
static const char *like(program *p, tensor t) {
  for (tensor *old = p->scope + below(p->w, p->count); old < p->scope + p->count; old++)
    if (old->rank == t.rank && old->dynamic == t.dynamic && !memcmp(old->sizes, t.sizes, sizeof(int) * (size_t)t.rank))
      return old->used = true, old->name;
  return source(p, t).name;
}

static void write_source(program *p) {
  tensor t = {.rank = below(p->w, 4)};
  for (int d = 0; d < t.rank; d++)
    t.sizes[d] = some_size(p);
  t.dynamic = some_dims(p, t.rank);
  add(p, source(p, t));
}

// linalg.generic. A tensor also serves as the ranges of its loops.

static const char *map_of(program *p, tensor loops, const char *subscripts) {
  const char *dims = "";
  for (int d = 0; d < loops.rank; d++)
    dims = joined(p, dims, FORMAT(p->w, "d%d", d));
  return FORMAT(p->w, "affine_map<(%s) -> (%s)>", dims, subscripts);
}

/// Any subscript that stays within `size`.
static const char *some_subscript(program *p, tensor loops, int size) {
  for (int tries = 0; loops.rank && tries < 6; tries++) {
    int a = below(p->w, loops.rank), b = below(p->w, loops.rank);
    if (loops.sizes[a] == size)
      return FORMAT(p->w, "d%d", a);
    if (tries > 3 && a != b && loops.sizes[a] + loops.sizes[b] - 1 <= size)
      return FORMAT(p->w, "d%d + d%d", a, b);
  }
  return FORMAT(p->w, "%d", below(p->w, size));
}

/// The operands of a generic op, as lists.
typedef struct operands {
  const char *names, *types;
} operands;

static void add_operand(program *p, operands *list, tensor t) {
  *list = (operands){joined(p, list->names, t.name), joined(p, list->types, type_of(p, t))};
}

static const char *mix(program *p, const char *sum, const char *term) {
  return define(p->w, "arith.addi %s, %s : i32", define(p->w, "arith.muli %s, %%seven : i32", sum), term);
}

static void write_body(program *p, int loops, int inputs, int inits, bool reads_init) {
  const char *list = "", *sum = "%x0", *types = "";
  for (int i = 0; i < inputs + inits; i++)
    list = joined(p, list, FORMAT(p->w, "%%x%d: i32", i));
  WRITE(p->w, "^bb0(%s):\n", list);
  for (int i = 1; i < inputs; i++)
    sum = mix(p, sum, FORMAT(p->w, "%%x%d", i));
  while (loops && !below(p->w, 3)) {
    const char *index = define(p->w, "linalg.index %d : index", below(p->w, loops));
    sum = mix(p, sum, define(p->w, "arith.index_cast %s : index to i32", index));
  }
  list = "";
  for (int i = 0; i < inits; i++) {
    sum = i ? mix(p, sum, sum) : sum;
    list = joined(p, list, reads_init ? define(p->w, "arith.addi %s, %%x%d : i32", sum, inputs + i) : sum);
    types = joined(p, types, "i32");
  }
  WRITE(p->w, "linalg.yield %s : %s\n", list, types);
}

/// A result that has the loops which are not reductions, in any order.
static tensor some_result(program *p, tensor loops, unsigned reductions, const char **maps) {
  tensor result = {0};
  int order[MAX_RANK];
  shuffle(p, order, loops.rank);
  const char *subscripts = "";
  for (int d = 0; d < loops.rank; d++)
    if (!(reductions >> order[d] & 1)) {
      result.sizes[result.rank++] = loops.sizes[order[d]];
      subscripts = joined(p, subscripts, FORMAT(p->w, "d%d", order[d]));
    }
  result.dynamic = some_dims(p, result.rank);
  *maps = joined(p, *maps, map_of(p, loops, subscripts));
  return result;
}

static void write_generic(program *p) {
  tensor first = take(p, true), loops = {.rank = first.rank}, results[2];
  loops.rank += first.rank < MAX_RANK && elements(first) * 6 <= MAX_ELEMENTS && !below(p->w, 4);
  int order[MAX_RANK], inputs = 1 + below(p->w, 3), inits = 1 + !below(p->w, 6);
  shuffle(p, order, loops.rank);
  unsigned reductions = 0, reduces = !below(p->w, 4);
  const char *subscripts = "", *iterators = "";
  for (int d = 0; d < loops.rank; d++) {
    loops.sizes[order[d]] = d < first.rank ? first.sizes[d] : some_size(p);
    subscripts = d < first.rank ? joined(p, subscripts, FORMAT(p->w, "d%d", order[d])) : subscripts;
    reductions |= (d < first.rank && below(p->w, 2) ? reduces : 0) << order[d];
  }
  const char *maps = map_of(p, loops, subscripts);
  operands ins = {first.name, type_of(p, first)}, outs = {"", ""};
  for (int i = 1; i < inputs; i++) {
    tensor t = take(p, false);
    subscripts = "";
    for (int d = 0; d < t.rank; d++)
      subscripts = joined(p, subscripts, some_subscript(p, loops, t.sizes[d]));
    maps = joined(p, maps, map_of(p, loops, subscripts));
    add_operand(p, &ins, t);
  }
  bool reads_init = reductions || !below(p->w, 4);
  for (int i = 0; i < inits; i++) {
    results[i] = some_result(p, loops, reductions, &maps);
    results[i].name = reads_init || !below(p->w, 4) ? like(p, results[i]) : empty(p, results[i]);
    add_operand(p, &outs, results[i]);
  }
  for (int d = 0; d < loops.rank; d++)
    iterators = joined(p, iterators, reductions >> d & 1 ? "\"reduction\"" : "\"parallel\"");
  const char *name = new_name(p->w);
  WRITE(p->w, "%s:%d = linalg.generic {indexing_maps = [%s], iterator_types = [%s]} ins(%s : %s) outs(%s : %s) {\n",
        name, inits, maps, iterators, ins.names, ins.types, outs.names, outs.types);
  write_body(p, loops.rank, inputs, inits, reads_init);
  WRITE(p->w, "} -> (%s)\n", outs.types);
  for (int i = 0; i < inits; i++) {
    results[i].name = FORMAT(p->w, "%s#%d", name, i);
    add(p, results[i]);
  }
}

// Other ops

static void write_arithmetic(program *p) {
  tensor t = take(p, true);
  const char *other = like(p, t), *type = type_of(p, t);
  if (below(p->w, 2))
    t.name = define(p->w, "arith.subi %s, %s : %s", t.name, other, type);
  else
    t.name = define(p->w, "linalg.sub ins(%s, %s : %s, %s) outs(%s : %s) -> %s", t.name, other, type, type, empty(p, t),
                    type, type);
  add(p, t);
}

static void write_transpose(program *p) {
  tensor from = take(p, true), to = {.rank = from.rank};
  int order[MAX_RANK];
  shuffle(p, order, from.rank);
  const char *list = "";
  for (int d = 0; d < from.rank; d++) {
    to.sizes[d] = from.sizes[order[d]];
    to.dynamic |= (from.dynamic >> order[d] & 1) << d;
    list = joined(p, list, FORMAT(p->w, "%d", order[d]));
  }
  to.name = define(p->w, "linalg.transpose ins(%s : %s) outs(%s : %s) permutation = [%s]", from.name, type_of(p, from),
                   empty(p, to), type_of(p, to), list);
  add(p, to);
}

/// The groups that join dimension `at` with the next, of `rank` on the collapsed side.
static const char *groups_joining(program *p, int rank, int at) {
  const char *list = "";
  for (int d = 0; d < rank; d++)
    list = joined(p, list, d == at ? FORMAT(p->w, "[%d, %d]", d, d + 1) : FORMAT(p->w, "[%d]", d + (d > at)));
  return list;
}

static void write_collapse(program *p) {
  tensor from = take(p, true), to = {.rank = from.rank - 1};
  if (from.rank < 2)
    return;
  int at = below(p->w, to.rank);
  for (int d = 0; d < from.rank; d++) {
    to.sizes[d - (d > at)] = from.sizes[d] * (d == at + 1 ? from.sizes[at] : 1);
    to.dynamic |= (from.dynamic >> d & 1) << (d - (d > at));
  }
  to.name = define(p->w, "tensor.collapse_shape %s [%s] : %s into %s", from.name, groups_joining(p, to.rank, at),
                   type_of(p, from), type_of(p, to));
  add(p, to);
}

static void write_expand(program *p) {
  tensor from = take(p, true), to = {.rank = from.rank + 1};
  if (!from.rank || from.rank == MAX_RANK)
    return;
  int at = below(p->w, from.rank), factor = 1 + below(p->w, from.sizes[at]);
  while (from.sizes[at] % factor)
    factor++;
  for (int d = 0; d < from.rank; d++) {
    to.sizes[d + (d > at)] = from.sizes[d] / (d == at ? factor : 1);
    to.dynamic |= (from.dynamic >> d & 1) * (d == at ? 1 + (unsigned)below(p->w, 3) : 1) << (d + (d > at));
  }
  to.sizes[at + 1] = factor;
  to.name = define(p->w, "tensor.expand_shape %s [%s] output_shape [%s] : %s into %s", from.name,
                   groups_joining(p, from.rank, at), size_list(p, to, false), type_of(p, from), type_of(p, to));
  add(p, to);
}

/// Takes a slice, and may put another in its place.
static void write_slice(program *p) {
  tensor whole = take(p, true), part = whole;
  const char *offsets = "", *strides = "";
  for (int d = 0; d < whole.rank; d++) {
    part.sizes[d] = 1 + below(p->w, whole.sizes[d]);
    offsets = joined(p, offsets, FORMAT(p->w, "%d", below(p->w, whole.sizes[d] - part.sizes[d] + 1)));
    strides = joined(p, strides, "1");
  }
  part.dynamic = some_dims(p, part.rank);
  const char *box = FORMAT(p->w, "[%s] [%s] [%s]", offsets, size_list(p, part, false), strides);
  if (below(p->w, 2)) {
    part.name =
        define(p->w, "tensor.extract_slice %s%s : %s to %s", whole.name, box, type_of(p, whole), type_of(p, part));
    add(p, part);
    return;
  }
  whole.name = define(p->w, "tensor.insert_slice %s into %s%s : %s into %s", like(p, part), whole.name, box,
                      type_of(p, part), type_of(p, whole));
  add(p, whole);
}

static void write_pad(program *p) {
  tensor from = take(p, true), to = from;
  const char *low = "", *high = "", *indices = "";
  for (int d = 0; d < from.rank; d++) {
    int before = !below(p->w, 4), after = !below(p->w, 4);
    to.sizes[d] += before + after;
    low = joined(p, low, before ? "1" : "0");
    high = joined(p, high, after ? "1" : "0");
    indices = joined(p, indices, FORMAT(p->w, "%%i%d: index", d));
  }
  if (!from.rank || elements(to) > MAX_ELEMENTS)
    return;
  to.name = define(p->w, "tensor.pad %s low[%s] high[%s] {\n^bb0(%s):\ntensor.yield %%seven : i32\n} : %s to %s",
                   from.name, low, high, indices, type_of(p, from), type_of(p, to));
  add(p, to);
}

/// A loop, of scf or of branches, that carries the newest tensor through a subtraction twice.
static void write_loop(program *p) {
  tensor t = take(p, true);
  const char *type = type_of(p, t), *other = like(p, t), *init = empty(p, t), *end = hidden_size(p, 2);
  const char *result = new_name(p->w), *i = new_name(p->w), *x = new_name(p->w);
  int id = p->w->names;
  bool branches = below(p->w, 2);
  if (branches)
    WRITE(p->w, "cf.br ^loop%d(%%one, %s : index, %s)\n^loop%d(%s: index, %s: %s):\n", id, t.name, type, id, i, x,
          type);
  else
    WRITE(p->w, "%s = scf.for %s = %%zero to %s step %%one iter_args(%s = %s) -> (%s) {\n", result, i, end, x, t.name,
          type);
  x = define(p->w, "linalg.sub ins(%s, %s : %s, %s) outs(%s : %s) -> %s", x, other, type, type, init, type, type);
  if (branches) {
    const char *more = define(p->w, "arith.cmpi slt, %s, %s : index", i, end);
    i = define(p->w, "arith.addi %s, %%one : index", i);
    WRITE(p->w, "cf.cond_br %s, ^loop%d(%s, %s : index, %s), ^exit%d(%s : %s)\n^exit%d(%s: %s):\n", more, id, i, x,
          type, id, x, type, id, result, type);
  } else {
    WRITE(p->w, "scf.yield %s : %s\n}\n", x, type);
  }
  t.name = result;
  add(p, t);
}

/// @main returns every tensor that nothing else uses.
static const char *write_program(writer *w) {
  static void (*const writers[])(program *) = {write_generic,  write_generic,    write_generic,   write_generic,
                                               write_generic,  write_arithmetic, write_transpose, write_collapse,
                                               write_collapse, write_expand,     write_expand,    write_slice,
                                               write_pad,      write_loop,       write_source};
  program p = {.w = w, .dynamic = below(w, 2)};
  WRITE(w, "%%zero = arith.constant 0 : index\n%%seven = arith.constant 7 : i32\n");
  write_source(&p);
  for (int count = 2 + below(w, 12); count; count--)
    writers[below(w, TT_COUNT(writers))](&p);
  operands results = {"", ""};
  for (int i = 0; i < p.count; i++)
    if (!p.scope[i].used || i == p.count - 1)
      add_operand(&p, &results, p.scope[i]);
  return FORMAT(w, "func.func @main(%%one: index) -> (%s) {\n%sreturn %s : %s\n}\n", results.types, w->text.chars,
                results.names, results.types);
}

/// The sizes and elements of the results as text, or NULL if the run fails.
static const char *run_program(tt_module *module, tt_arena *arena) {
  tt_op *entry = tt_lookup_symbol(module->op, "main");
  tt_host_value one = {.type = tt_index_type(module->ctx)->scalar, .bits = 1}, results[MAX_TENSORS];
  if (!tt_interpret_program(entry, &(tt_interpreter_call){&one, results, arena, stdout, .poison = true}))
    return NULL;
  tt_text text = {0};
  for (tt_host_value *r = results; r < results + tt_function_signature(entry)->results.count; r++) {
    for (int d = 0; d < r->rank; d++)
      tt_text_printf(&text, "%dx", (int)r->sizes[d]);
    for (int64_t i = 0; i < tt_host_count(r); i++)
      tt_text_printf(&text, " %d", *(int32_t *)tt_host_element(r, i));
  }
  const char *copy = tt_arena_string(arena, text.chars, tt_text_length(&text));
  tt_text_free(&text);
  return copy;
}

static const char *some_pass(writer *w) {
  return ONE_OF(w, "convert-elementwise-to-linalg", "linalg-generalize-named-ops", "linalg-fuse-elementwise-ops",
                "linalg-fuse-elementwise-ops{allow-folding-unit-dim-reshapes=true}",
                "linalg-fuse-elementwise-ops{only-profitable=true}", "linalg-fold-unit-extent-dims",
                "linalg-fold-unit-extent-dims{fold-one-trip-loops-only=true}",
                "linalg-fold-unit-extent-dims{use-rank-reducing-slices=true}",
                "linalg-fold-reshape-ops-by-linearization",
                "linalg-fold-reshape-ops-by-linearization{allow-folding-unit-dim-reshapes=true}",
                "linalg-inline-scalar-operands", "linalg-detensorize", "linalg-detensorize{aggressive-mode=true}");
}

static bool keeps_results(unsigned seed) {
  writer w = {.seed = seed * 2654435761u};
  const char *text = write_program(&w), *passes = "";
  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_module *module = tt_read_module(ctx, "program", text, strlen(text), 0);
  const char *before = module ? run_program(module, &w.arena) : NULL;
  bool ok = before;
  for (int i = 0; ok && i < 4; i++) {
    const char *pass = some_pass(&w), *after = run_passes(module, pass, NULL) ? run_program(module, &w.arena) : NULL;
    passes = FORMAT(&w, "%s%s%s", passes, i ? "," : "", pass);
    ok = after && !strcmp(before, after);
  }
  if (!ok)
    printf("// seed %u: %s\n%s", seed, passes, text);
  tt_module_destroy(module);
  tt_context_destroy(ctx);
  tt_text_free(&w.text);
  tt_arena_free(&w.arena);
  return ok;
}

static void programs_keep_their_results(void **state) {
  (void)state;
  const char *first = getenv("TT_FIRST_SEED"), *count = getenv("TT_SEEDS");
  int failures = 0;
  for (int i = 0; i < (count ? atoi(count) : 1500); i++)
    failures += !keeps_results((unsigned)(i + (first ? atoi(first) : 0)));
  assert_int_equal(failures, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(programs_keep_their_results)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
