// What lies behind tt.h's programs, for the compiler that makes them.

#ifndef TT_RUNTIME_PROGRAM_H
#define TT_RUNTIME_PROGRAM_H

#include "tt/Runtime/CPU.h"
#include "tt/Support/Package.h"
#include "tt/tt.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct tt_program_item {
  tt_entry entry;
  tt_program *program;
  int number;
  tt_slot *slots;                   // the parameters, and then the results
  const tt_kernel *kernel;          // of the first target, or NULL
  const tt_host_function *function; // NULL for a GPU's kernel
} tt_program_item;

/// Runs entries in place of machine code. The program's lock is held during each call.
typedef struct tt_program_engine {
  bool (*launch)(const tt_program_item *item, const int64_t grid[3], const uint64_t *arguments, tt_error *error);
  bool (*call)(const tt_program_item *item, const tt_host_value *arguments, tt_host_value *results, tt_arena *arena,
               tt_error *error);
  void (*free)(tt_program *program);
} tt_program_engine;

struct tt_program {
  tt_arena arena;
  const tt_package *package;
  const void *bytes;
  size_t size;
  const char *target;
  int item_count;
  tt_program_item *items;
  const tt_program_engine *engine; // or NULL
  void *engine_state;
  const tt_linked_code *linked; // for each of the package's functions; NULL if the host's code is yet to be loaded

  pthread_mutex_t lock;            // for whatever changes a site, and for `own_stream`
  _Atomic(struct tt_site *) sites; // one for each context that the program has run in
  void *own_stream;
};

/// Takes over the arena, in which the package lives, even if it fails.
tt_program *tt_program_create(tt_arena *arena, const tt_package *package, tt_error *error);

// How a function's values pass to and from the words of a tt_cpu_entry.

int64_t tt_words_for(const tt_value_type *type);
/// Checks the shape and the layout of an array. The message goes on a sentence that names the argument.
bool tt_check_array(const tt_value_type *type, const tt_host_value *value, tt_error *error);
/// The value has passed that check.
void tt_put_words(const tt_value_type *type, const tt_host_value *value, uint64_t *words);
/// The value points into `words`, which it may rearrange, and into the arena.
tt_host_value tt_take_words(const tt_value_type *type, uint64_t *words, tt_arena *arena);

#endif
