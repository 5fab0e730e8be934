// What the generators of programs share: seeded choices, the text, and the arguments that the program runs on.

#ifndef TT_FUZZ_WRITER_H
#define TT_FUZZ_WRITER_H

#include "tt/Support/Containers.h"
#include "tt/Support/Random.h"

#include <stdlib.h>
#include <string.h>

typedef struct writer {
  uint64_t state;
  tt_arena arena;
  tt_text text;           // the entry's body
  tt_text declarations;   // of its parameters
  const char **names;     // of the parameters
  const char **types;     // the same, without attributes
  tt_text functions;      // that the entry calls
  const char *prologue;   // the ops that each function starts with
  const char **arguments; // as --arg takes them
  int64_t grid[3];
  int values;
  bool has_rare_forms;
  bool has_branches; // around loads
  bool has_groups;   // of programs, of which many return at once
  bool loads_places; // tiles start and end where memory says
  bool is_relayed;   // the programs are long, equally so, and take several rounds
  bool has_experts;  // a table chooses the operands, rows are often gathered, and a matrix is often added
} writer;

static inline int below(writer *w, int limit) { return (int)(tt_random_bits(&w->state) % (uint64_t)limit); }
static inline int between(writer *w, int low, int high) { return low + below(w, high - low + 1); }
static inline bool one_in(writer *w, int n) { return !below(w, n); }
/// Draws nothing for the kinds without rare forms, so that their seeds keep their programs.
static inline bool rarely(writer *w, int n) { return w->has_rare_forms && one_in(w, n); }
static inline bool with_experts(writer *w, int n) { return w->has_experts && one_in(w, n); }
/// For what rules out a producer or a relay, and so must be rarer where those are sought.
static inline bool oddly(writer *w, int n) { return one_in(w, w->is_relayed || w->has_experts ? 8 * n : n); }
#define ONE_OF(w, ...) ((const char *[]){__VA_ARGS__})[below(w, TT_COUNT(((const char *[]){__VA_ARGS__})))]
#define NUMBER_OF(w, ...) ((int[]){__VA_ARGS__})[below(w, TT_COUNT(((int[]){__VA_ARGS__})))]
#define FORMAT(w, ...) tt_arena_printf(&(w)->arena, __VA_ARGS__)
#define WRITE(w, ...) tt_text_printf(&(w)->text, __VA_ARGS__)

void shuffle(writer *w, int count, int *order);
/// The numbers between commas.
const char *list_of(writer *w, int count, const int *numbers);
const char *new_name(writer *w);
/// Writes an op of one result, and returns the result's name.
const char *define(writer *w, const char *format, ...) __attribute__((format(printf, 2, 3)));
/// Adds a parameter, unless one has that name already, and returns the name. NULL makes one up.
const char *parameter(writer *w, const char *name, const char *type, const char *argument);
/// Appends the module. `results` is like "-> (f32)", or empty.
void finish_module(writer *w, const char *function, const char *results, tt_text *out);
void free_writer(writer *w);

#define INDICES "%zero = arith.constant 0 : index\n%one = arith.constant 1 : index\n"

/// A private function takes one value of its caller's, and then the entry's parameters.
typedef struct function {
  tt_text caller;
  const char *argument, *parameter, *type;
} function;

/// What is written until close_function is its body.
function open_function(writer *w, const char *argument, const char *type);
/// Writes the call, and returns its result. `dialect` is "tt" or "func", and `result` is a type or empty.
const char *close_function(writer *w, function *f, const char *dialect, const char *result, const char *attributes);

// The types of both kinds of program

enum { MOST_DIMS = 5 };

typedef struct tile {
  const char *element;
  int rank; // 0 for a scalar
  int shape[MOST_DIMS];
} tile;

static const tile i32 = {.element = "i32"};
static inline bool is(tile t, const char *element) { return !strcmp(t.element, element); }
static inline bool is_float(tile t) { return t.element[0] != 'i'; }
static inline int width_of(tile t) { return (int)strtol(t.element + strcspn(t.element, "0123456789"), NULL, 10); }
static inline tile of(tile t, const char *element) { return t.element = element, t; }
static inline tile scalar_of(tile t) { return (tile){.element = t.element}; }
int size_of(tile t);
tile with_dim(tile t, int axis, int size);
tile without_dim(tile t, int axis);
const char *type(writer *w, tile t);

// Ops on scalars and on tensors of static shape

const char *constant(writer *w, tile t, int number);
/// `op` is of arith, like "addi" or "cmpi slt,".
const char *binary(writer *w, const char *op, const char *a, const char *b, tile t);
const char *with_constant(writer *w, const char *op, const char *a, int number, tile t);
const char *select_of(writer *w, const char *condition, const char *a, const char *b, tile t);
/// Gives the same in every target. A float becomes an integer by a comparison, or after it is clamped.
const char *cast(writer *w, const char *value, tile from, const char *element);
/// An op whose result the compiler cannot choose, unless it fuses a product.
const char *any_binary(writer *w, const char *a, const char *b, tile t);
const char *any_unary(writer *w, const char *a, tile t);
const char *any_comparison(writer *w, const char *a, const char *b, tile t);
/// A function of a float, which targets only approximate.
const char *any_function(writer *w, const char *a, tile t);

// The generators, which append a module to `out`

void write_kernel(writer *w, tt_text *out);
void write_calls(writer *w, tt_text *out);
void write_streams(writer *w, tt_text *out);
void write_crowds(writer *w, tt_text *out);
void write_sizes(writer *w, tt_text *out);
void write_matmul(writer *w, tt_text *out);
void write_rare_forms(writer *w, tt_text *out);
/// The same, with indices that come from memory, may be negative, and wrap.
void write_loaded_places(writer *w, tt_text *out);
/// Matmuls and attention that mask their loads only in one side of a branch.
void write_branches(writer *w, tt_text *out);
/// Grouped matmuls, many of whose programs return at once.
void write_groups(writer *w, tt_text *out);
/// Matmuls and attention whose last programs are relayed between blocks, however little that pays.
void write_relays(writer *w, tt_text *out);
void write_experts(writer *w, tt_text *out);
void write_attention(writer *w, tt_text *out);
void write_dots(writer *w, tt_text *out);
void write_linalg(writer *w, tt_text *out);
void write_functions(writer *w, tt_text *out);
void write_buffers(writer *w, tt_text *out);
void write_bits(writer *w, tt_text *out);
void write_rows(writer *w, tt_text *out);

#endif
