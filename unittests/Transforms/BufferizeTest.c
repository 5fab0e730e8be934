// Random programs on tensors print the same checksums after bufferization, change no argument that they must keep, and
// free all that they allocate. Each op takes its operands from all the tensors in scope, so conflicts are common.

#include "Compare.h"

enum { SIDE = 4, MAX_TENSORS = 512, MAX_FUNCTIONS = 3, MAX_CARRIED = 3 };

/// A matrix of i32. Its sizes are 0 if they are known only when the program runs.
typedef struct matrix {
  const char *name;
  int rows, columns;
  bool dynamic;
} matrix;

typedef struct program {
  writer *w;
  int count, depth, functions;
  bool parallel;       // within a loop whose iterations may run in any order
  const char *counter; // 0 or 1
  matrix scope[MAX_TENSORS];
} program;

#define SQUARE "tensor<4x4xi32>"
#define SAME "affine_map<(i, j) -> (i, j)>"

static void write_ops(program *p, int count);

static const char *type_of(program *p, matrix m) {
  return m.dynamic ? "tensor<?x?xi32>" : FORMAT(p->w, "tensor<%dx%dxi32>", m.rows, m.columns);
}

static matrix add(program *p, matrix like, const char *name) {
  like.name = name;
  if (p->count < MAX_TENSORS)
    p->scope[p->count++] = like;
  return like;
}

static const char *number(program *p) { return define(p->w, "arith.constant %d : i32", 1 + below(p->w, 99)); }
static const char *condition(program *p) {
  return define(p->w, "arith.cmpi %s, %s, %%c0 : index", ONE_OF(p->w, "eq", "ne"), p->counter);
}

static matrix cast(program *p, matrix m, bool dynamic) {
  matrix to = {NULL, m.rows, m.columns, dynamic};
  return m.dynamic == dynamic
             ? m
             : add(p, to, define(p->w, "tensor.cast %s : %s to %s", m.name, type_of(p, m), type_of(p, to)));
}

/// Prefers recent tensors.
static matrix any_matrix(program *p) {
  return p->scope[p->count - 1 - below(p->w, below(p->w, 2) ? p->count : TT_MIN(p->count, 3))];
}

static matrix known_matrix(program *p) {
  matrix m = any_matrix(p);
  return m.rows ? m : p->scope[0];
}

static const char *random_slice(program *p, matrix whole, int rows, int columns) {
  int step = rows > 1 && 2 * rows <= whole.rows ? 1 + below(p->w, 2) : 1, room = whole.rows - (rows - 1) * step;
  const char *row = room > 1 && !below(p->w, 3) ? p->counter : FORMAT(p->w, "%d", below(p->w, room));
  int column = below(p->w, whole.columns - columns + 1);
  return FORMAT(p->w, "[%s, %d] [%d, %d] [%d, 1]", row, column, rows, columns, step);
}

static matrix extract(program *p, matrix whole, const char *slice, int rows, int columns) {
  matrix m = {NULL, rows, columns, false};
  return add(p, m,
             define(p->w, "tensor.extract_slice %s%s : %s to %s", whole.name, slice, type_of(p, whole), type_of(p, m)));
}

static matrix insert(program *p, matrix part, matrix whole, const char *slice) {
  return add(p, whole,
             define(p->w, "tensor.insert_slice %s into %s%s : %s into %s", part.name, whole.name, slice,
                    type_of(p, part), type_of(p, whole)));
}

/// A tensor of the type of `like` and, if they are known, its sizes.
static matrix matrix_like(program *p, matrix like) {
  for (int tries = 0; tries < 6; tries++) {
    matrix m = any_matrix(p);
    if (!like.rows || (m.rows == like.rows && m.columns == like.columns))
      return cast(p, m, like.dynamic);
  }
  const char *slice = random_slice(p, p->scope[0], like.rows, like.columns);
  return cast(p, extract(p, p->scope[0], slice, like.rows, like.columns), like.dynamic);
}

static matrix init_like(program *p, matrix like) {
  if (below(p->w, 2) || like.dynamic)
    return matrix_like(p, like);
  like.name =
      like.rows == SIDE && like.columns == SIDE ? "%empty" : define(p->w, "tensor.empty() : %s", type_of(p, like));
  return like;
}

static matrix write_map(program *p, matrix a, bool into_a) {
  bool reads = below(p->w, 2), transposes = a.rows && a.rows == a.columns && !below(p->w, 4);
  matrix b = a.rows ? matrix_like(p, a) : a, init = into_a || !a.rows ? a : reads ? matrix_like(p, a) : init_like(p, a);
  const char *type = type_of(p, a), *factor = number(p);
  return add(p, a,
             define(p->w,
                    "linalg.generic {indexing_maps = [" SAME ", %s, " SAME "], iterator_types = [\"parallel\", "
                    "\"parallel\"]} ins(%s, %s : %s, %s) outs(%s : %s) {\n^bb0(%%x: i32, %%y: i32, %%z: i32):\n"
                    "%%s = arith.muli %%x, %s : i32\n%%t = arith.addi %%s, %%y : i32\n%%u = arith.subi %%t, %%z : i32\n"
                    "linalg.yield %s : i32\n} -> %s",
                    transposes ? "affine_map<(i, j) -> (j, i)>" : SAME, a.name, b.name, type, type, init.name, type,
                    factor, reads ? "%u" : "%t", type));
}

/// Two results, and a body that reads a third tensor.
static void write_double_map(program *p) {
  matrix a = known_matrix(p), b = matrix_like(p, a), c = init_like(p, a), other = any_matrix(p);
  const char *type = type_of(p, a), *first = new_name(p->w), *second = new_name(p->w);
  WRITE(p->w,
        "%s, %s = linalg.generic {indexing_maps = [" SAME ", " SAME ", " SAME "], iterator_types = [\"parallel\", "
        "\"parallel\"]} ins(%s : %s) outs(%s, %s : %s, %s) {\n^bb0(%%x: i32, %%y: i32, %%z: i32):\n"
        "%%e = tensor.extract %s[%%c0, %%c0] : %s\n%%s = arith.addi %%x, %%y : i32\n%%t = arith.subi %%x, %%e : i32\n"
        "linalg.yield %%s, %%t : i32, i32\n} -> (%s, %s)\n",
        first, second, a.name, type, b.name, c.name, type, type, other.name, type_of(p, other), type, type);
  add(p, a, first);
  add(p, a, second);
}

static void write_checksum(program *p, matrix m) {
  if (p->parallel)
    return;
  m = cast(p, m, true);
  WRITE(p->w, "func.call @checksum(%s) : (tensor<?x?xi32>) -> ()\n", m.name);
}

static void write_round_trip(program *p, matrix whole, int rows, int columns) {
  const char *slice = random_slice(p, whole, rows, columns);
  matrix part = write_map(p, extract(p, whole, slice, rows, columns), true);
  write_ops(p, below(p->w, 2));
  insert(p, part, below(p->w, 4) ? whole : matrix_like(p, whole), slice);
}

static void write_reshape(program *p, matrix m) {
  m = cast(p, m, false);
  const char *type = FORMAT(p->w, "tensor<%dxi32>", m.rows * m.columns);
  const char *flat = define(p->w, "tensor.collapse_shape %s [[0, 1]] : %s into %s", m.name, type_of(p, m), type);
  if (below(p->w, 2))
    flat = define(p->w, "tensor.insert %s into %s[%%c0] : %s", number(p), flat, type);
  m = below(p->w, 2) ? m : (matrix){NULL, m.columns, m.rows, false};
  add(p, m,
      define(p->w, "tensor.expand_shape %s [[0, 1]] output_shape [%d, %d] : %s into %s", flat, m.rows, m.columns, type,
             type_of(p, m)));
}

static void write_transfer(program *p, matrix from) {
  matrix to = known_matrix(p);
  const char *type = FORMAT(p->w, "vector<%dx%dxi32>", to.rows, 1 + below(p->w, to.columns));
  const char *value =
      define(p->w, "vector.transfer_read %s[%%c0, %%c0], %s : %s, %s", from.name, number(p), type_of(p, from), type);
  add(p, to, define(p->w, "vector.transfer_write %s, %s[%%c0, %%c0] : %s, %s", value, to.name, type, type_of(p, to)));
}

// Control flow

typedef struct carried {
  int count;
  matrix at[MAX_CARRIED];
} carried;

/// A dynamic tensor may be replaced by one of other sizes.
static carried choose_carried(program *p) {
  carried c = {.count = 1 + below(p->w, MAX_CARRIED)};
  for (int i = 0; i < c.count; i++) {
    c.at[i] = i && below(p->w, 2) ? matrix_like(p, c.at[0]) : any_matrix(p);
    if (c.at[i].dynamic && below(p->w, 2))
      c.at[i].rows = c.at[i].columns = 0;
  }
  return c;
}

static carried renamed(program *p, carried c) {
  for (int i = 0; i < c.count; i++)
    c.at[i].name = new_name(p->w);
  return c;
}

/// Joins an item for each tensor. In `pattern`, N is its name, T its type and I the name of its init.
static const char *list(program *p, const char *pattern, const carried *c, const carried *inits) {
  const char *text = "";
  for (int i = 0; i < c->count; i++) {
    text = i ? FORMAT(p->w, "%s, ", text) : text;
    for (const char *at = pattern; *at; at++)
      text = FORMAT(p->w, "%s%s", text,
                    *at == 'N'   ? c->at[i].name
                    : *at == 'T' ? type_of(p, c->at[i])
                    : *at == 'I' ? inits->at[i].name
                                 : FORMAT(p->w, "%c", *at));
  }
  return text;
}

static void add_all(program *p, const carried *c) {
  for (int i = 0; i < c->count; i++)
    add(p, c->at[i], c->at[i].name);
}

/// Writes a block's ops, and returns the operands for its terminator.
static const char *write_body(program *p, carried c, bool as_arguments) {
  int count = p->count;
  if (as_arguments)
    add_all(p, &c);
  write_ops(p, below(p->w, 4));
  for (int i = 0; i < c.count; i++) {
    int choice = below(p->w, 5);
    c.at[i] = choice < 2 ? write_map(p, c.at[i], true) : choice < 4 ? matrix_like(p, c.at[i]) : c.at[i];
  }
  p->count = count;
  return FORMAT(p->w, "%s : %s", list(p, "N", &c, NULL), list(p, "T", &c, NULL));
}

static void write_if(program *p) {
  carried c = choose_carried(p), results = renamed(p, c);
  WRITE(p->w, "%s = scf.if %s -> (%s) {\n", list(p, "N", &results, NULL), condition(p), list(p, "T", &c, NULL));
  WRITE(p->w, "scf.yield %s\n} else {\n", write_body(p, c, false));
  WRITE(p->w, "scf.yield %s\n}\n", write_body(p, c, false));
  add_all(p, &results);
}

static void write_for(program *p) {
  carried inits = choose_carried(p), args = renamed(p, inits), results = renamed(p, inits);
  const char *outer = p->counter, *end = ONE_OF(p->w, "%c2", "%c2", outer);
  p->counter = new_name(p->w);
  WRITE(p->w, "%s = scf.for %s = %%c0 to %s step %%c1 iter_args(%s) -> (%s) {\n", list(p, "N", &results, NULL),
        p->counter, end, list(p, "N = I", &args, &inits), list(p, "T", &args, NULL));
  WRITE(p->w, "scf.yield %s\n}\n", write_body(p, args, true));
  p->counter = outer;
  add_all(p, &results);
}

static void write_while(program *p) {
  carried inits = choose_carried(p), before = renamed(p, inits), after = renamed(p, inits), results = renamed(p, inits);
  const char *types = list(p, "T", &inits, NULL), *i = new_name(p->w), *j = new_name(p->w);
  WRITE(p->w, "%s, %s = scf.while (%s, %s = %%c0) : (%s, index) -> (%s, index) {\n", list(p, "N", &results, NULL),
        new_name(p->w), list(p, "N = I", &before, &inits), i, types, types);
  const char *more = define(p->w, "arith.cmpi slt, %s, %%c2 : index", i), *values = write_body(p, before, true);
  WRITE(p->w, "scf.condition(%s) %.*s, %s : %s, index\n} do {\n^bb0(%s, %s: index):\n", more, (int)strcspn(values, ":"),
        values, i, types, list(p, "N: T", &after, NULL), j);
  const char *next = define(p->w, "arith.addi %s, %%c1 : index", j);
  values = write_body(p, after, true);
  WRITE(p->w, "scf.yield %.*s, %s : %s, index\n}\n", (int)strcspn(values, ":"), values, next, types);
  add_all(p, &results);
}

/// A block that runs once or twice, after one of two others.
static void write_branches(program *p) {
  carried c = choose_carried(p), args = renamed(p, c), results = renamed(p, c);
  const char *types = list(p, "T", &c, NULL), *i = new_name(p->w);
  WRITE(p->w, "cf.cond_br %s, ^left, ^right\n", condition(p));
  for (int side = 0; side < 2; side++) {
    WRITE(p->w, "^%s:\n", side ? "right" : "left");
    const char *values = write_body(p, c, false);
    WRITE(p->w, "cf.br ^loop(%.*s, %%c%d : %s, index)\n", (int)strcspn(values, ":"), values, side, types);
  }
  WRITE(p->w, "^loop(%s, %s: index):\n", list(p, "N: T", &args, NULL), i);
  const char *values = write_body(p, args, true), *more = define(p->w, "arith.cmpi eq, %s, %%c0 : index", i);
  WRITE(p->w, "cf.cond_br %s, ^loop(%.*s, %%c1 : %s, index), ^end(%s)\n^end(%s):\n", more, (int)strcspn(values, ":"),
        values, types, values, list(p, "N: T", &results, NULL));
  add_all(p, &results);
}

/// Each of two iterations computes one row.
static void write_parallel(program *p, matrix whole) {
  bool forall = below(p->w, 2), was_parallel = p->parallel;
  const char *outer = p->counter, *result = new_name(p->w), *type = type_of(p, whole);
  int count = p->count;
  matrix out = {new_name(p->w), whole.rows, whole.columns, whole.dynamic};
  p->counter = new_name(p->w);
  p->parallel = true;
  if (forall)
    WRITE(p->w, "%s = scf.forall (%s) in (2) shared_outs(%s = %s) -> (%s) {\n", result, p->counter, out.name,
          whole.name, type);
  else
    WRITE(p->w, "%s = linalg.tiled_loop (%s) = (%%c0) to (%%c2) step (%%c1) outs (%s = %s: %s) {\n", result, p->counter,
          out.name, whole.name, type);
  const char *slice = FORMAT(p->w, "[%s, 0] [1, %d] [1, 1]", p->counter, whole.columns);
  matrix row = extract(p, out, slice, 1, whole.columns);
  write_ops(p, below(p->w, 3));
  row = below(p->w, 4) ? write_map(p, row, below(p->w, 2)) : matrix_like(p, row);
  if (forall)
    WRITE(p->w, "scf.forall.in_parallel {\ntensor.parallel_insert_slice %s into %s%s : %s into %s\n}\n}\n", row.name,
          out.name, slice, type_of(p, row), type);
  else
    WRITE(p->w, "linalg.yield %s : %s\n}\n", insert(p, row, out, slice).name, type);
  p->count = count, p->counter = outer, p->parallel = was_parallel;
  add(p, whole, result);
}

static void write_call(program *p) {
  matrix a = matrix_like(p, p->scope[0]), b = matrix_like(p, a);
  const char *first = new_name(p->w), *second = new_name(p->w);
  WRITE(p->w, "%s, %s = func.call @f%d(%s, %s, %s) : (" SQUARE ", " SQUARE ", index) -> (" SQUARE ", " SQUARE ")\n",
        first, second, below(p->w, p->functions), a.name, b.name, p->counter);
  add(p, a, first);
  add(p, a, second);
}

static void write_nested_op(program *p) {
  matrix m = known_matrix(p);
  int choice = below(p->w, 7);
  p->depth++;
  if (choice == 0 && p->functions && !p->parallel)
    write_call(p);
  else if (choice == 1 && m.rows > 1)
    write_parallel(p, m);
  else
    (choice == 2 ? write_while : choice < 5 ? write_if : write_for)(p);
  p->depth--;
}

static void write_op(program *p) {
  writer *w = p->w;
  matrix m = known_matrix(p), x, y;
  const char *type = type_of(p, m);
  int rows = 1 + below(w, m.rows), columns = below(w, 2) ? m.columns : 1 + below(w, m.columns);
  switch (below(w, p->depth < 3 ? 19 : 15)) {
  case 0:
    x = init_like(p, m);
    add(p, m, define(w, "linalg.fill ins(%s : i32) outs(%s : %s) -> %s", number(p), x.name, type, type));
    break;
  case 1:
  case 2: write_map(p, any_matrix(p), false); break;
  case 3: write_double_map(p); break;
  case 4: add(p, m, define(w, "tensor.insert %s into %s[%%c0, %%c0] : %s", number(p), m.name, type)); break;
  case 5: extract(p, m, random_slice(p, m, rows, columns), rows, columns); break;
  case 6:
    x = matrix_like(p, (matrix){NULL, rows, columns, false});
    insert(p, x, m, random_slice(p, m, rows, columns));
    break;
  case 7:
  case 8: write_round_trip(p, m, rows, columns); break;
  case 9: write_reshape(p, m); break;
  case 10: cast(p, m, !m.dynamic); break;
  case 11:
    x = matrix_like(p, m);
    add(p, m, define(w, "arith.select %s, %s, %s : %s", condition(p), m.name, x.name, type));
    break;
  case 12: write_transfer(p, m); break;
  case 13:
    x = matrix_like(p, (matrix){NULL, m.rows, m.rows, false});
    y = matrix_like(p, m);
    add(p, m,
        define(w, "linalg.matmul ins(%s, %s : %s, %s) outs(%s : %s) -> %s", x.name, y.name, type_of(p, x), type, m.name,
               type, type));
    break;
  case 14: write_checksum(p, any_matrix(p)); break;
  default: write_nested_op(p);
  }
}

static void write_ops(program *p, int count) {
  for (int i = 0; i < count; i++)
    write_op(p);
}

static void write_function(program *p, const char *name, int ops) {
  WRITE(p->w,
        "func.func %s(%%a: " SQUARE ", %%b: " SQUARE ", %%n: index) -> (" SQUARE ", " SQUARE ") {\n"
        "%%c0 = arith.constant 0 : index\n%%c1 = arith.constant 1 : index\n%%c2 = arith.constant 2 : index\n"
        "%%empty = tensor.empty() : " SQUARE "\n%%k = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>\n",
        name);
  matrix square = {NULL, SIDE, SIDE, false};
  p->count = 0, p->counter = "%n";
  add(p, square, "%a");
  add(p, (matrix){NULL, 2, 2, false}, "%k");
  add(p, square, "%b");
  write_ops(p, ops);
  if (!below(p->w, 5))
    write_branches(p);
  write_checksum(p, any_matrix(p));
  matrix first = matrix_like(p, square), second = matrix_like(p, square);
  WRITE(p->w, "return %s, %s : " SQUARE ", " SQUARE "\n}\n", first.name, second.name);
}

static void write_program(writer *w) {
  WRITE(w, "func.func private @checksum(%%m: tensor<?x?xi32>) {\n%%one = arith.constant dense<1> : tensor<i32>\n"
           "%%sum = linalg.reduce ins(%%m : tensor<?x?xi32>) outs(%%one : tensor<i32>) dimensions = [0, 1]\n"
           "(%%x: i32, %%s: i32) {\n%%k = arith.constant 31 : i32\n%%p = arith.muli %%s, %%k : i32\n"
           "%%t = arith.addi %%p, %%x : i32\nlinalg.yield %%t : i32\n}\n"
           "%%r = tensor.extract %%sum[] : tensor<i32>\nvector.print %%r : i32\nreturn\n}\n");
  program *p = TT_NEW(&w->arena, program);
  p->w = w;
  for (int count = below(w, MAX_FUNCTIONS); p->functions < count; p->functions++)
    write_function(p, FORMAT(w, "private @f%d", p->functions), below(w, 5));
  write_function(p, "@main", 2 + below(w, 14));
}

/// What @main prints, then its results and, if they are to be kept, its arguments. NULL if the run fails.
static char *run_program(tt_module *module, int n, bool keeps_arguments, bool check_leaks) {
  int32_t data[2][SIDE * SIDE];
  const int64_t sizes[] = {SIDE, SIDE}, strides[] = {SIDE, 1};
  tt_host_value values[5] = {[4] = {.type = tt_index_type(module->ctx)->scalar, .bits = (uint64_t)n}};
  for (int i = 0; i < 2 * SIDE * SIDE; i++)
    data[i % 2][i / 2] = 7 * i + 3;
  for (int i = 0; i < 2; i++)
    values[2 + i] = (tt_host_value){
        .type = tt_i32(module->ctx)->scalar, .data = data[i], .rank = 2, .sizes = sizes, .strides = strides};
  char *text = NULL;
  size_t length = 0;
  tt_arena arena = {0};
  tt_interpreter_call call = {.arguments = values + 2,
                              .results = values,
                              .arena = &arena,
                              .output = open_memstream(&text, &length),
                              .check_leaks = check_leaks,
                              .poison = true};
  bool ok = tt_interpret_program(tt_lookup_symbol(module->op, "main"), &call);
  for (int i = 0; ok && i < (keeps_arguments ? 4 : 2) * SIDE * SIDE; i++)
    fprintf(call.output, "%d ", *(int32_t *)tt_host_element(&values[i / (SIDE * SIDE)], i % (SIDE * SIDE)));
  fclose(call.output);
  tt_arena_free(&arena);
  if (!ok)
    free(text);
  return ok ? text : NULL;
}

static const char *flag(writer *w) { return ONE_OF(w, "true", "false"); }

static const char *choose_passes(writer *w, bool local, bool preserve) {
  const char *before = ONE_OF(w, "", "", "canonicalize,cse,");
  const char *after =
      ONE_OF(w, "", ",canonicalize,cse,hoist-allocations", ",hoist-allocations{max-stack-buffer=0}",
             ",convert-linalg-tiled-loops-to-scf,convert-linalg-to-loops", ",convert-linalg-to-affine-loops");
  if (local)
    return FORMAT(w, "%slinalg-bufferize%s", before, after);
  const char *eliminate = flag(w), *layouts = flag(w), *stack = ONE_OF(w, "true", "false", "false", "false");
  return FORMAT(w,
                "%slinalg-comprehensive-module-bufferize{allow-return-memref=true init-tensor-elimination=%s "
                "fully-dynamic-layout-maps=%s use-alloca=%s preserve-arguments=%s analysis-fuzzer-seed=%d}%s",
                before, eliminate, layouts, stack, preserve ? "true" : "false", below(w, 2) ? 0 : (int)(w->seed % 999),
                after);
}

static bool has_tensor(tt_module *module) {
  TT_FOR_NESTED_OPS (op, module->op)
    for (int i = 0; i < op->num_results; i++)
      if (tt_is_tensor(op->results[i]->type))
        return true;
  return false;
}

static bool keeps_results(unsigned seed, bool local) {
  writer w = {.seed = seed * 2654435761u};
  write_program(&w);
  bool preserve = local || below(&w, 2);
  int n = below(&w, 2);
  const char *passes = choose_passes(&w, local, preserve);
  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_module *module = tt_read_module(ctx, "program", w.text.chars, tt_text_length(&w.text), 0);
  char *before = module ? run_program(module, n, preserve, true) : NULL;
  bool converted = before && run_passes(module, passes, NULL) && (local || !has_tensor(module));
  char *after = converted ? run_program(module, n, preserve, !local) : NULL;
  bool ok = after && !strcmp(before, after);
  if (!ok)
    printf("// seed %u with %%n = %d: %s\n%s", seed, n, passes, w.text.chars);
  free(before);
  free(after);
  tt_module_destroy(module);
  tt_context_destroy(ctx);
  tt_text_free(&w.text);
  tt_arena_free(&w.arena);
  return ok;
}

static void check_programs(int seeds, bool local) {
  const char *first = getenv("TT_FIRST_SEED"), *count = getenv("TT_SEEDS");
  int failures = 0;
  for (int i = 0; i < (count ? atoi(count) : seeds); i++)
    failures += !keeps_results((unsigned)(i + (first ? atoi(first) : 0)), local);
  assert_int_equal(failures, 0);
}

static void modules_keep_their_results(void **state) {
  (void)state;
  check_programs(800, false);
}

static void functions_keep_their_results(void **state) {
  (void)state;
  check_programs(200, true);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(modules_keep_their_results),
                                     cmocka_unit_test(functions_keep_their_results)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
