// What lies behind tt.h's programs, for the compiler that makes them and for tt-run.

#ifndef TT_RUNTIME_PROGRAM_H
#define TT_RUNTIME_PROGRAM_H

#include "tt/Runtime/Load.h"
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

/// A program as it is loaded in one context of a GPU, or on the CPU.
typedef struct tt_site {
  struct tt_site *next;
  const tt_target_code *code;
  tt_runtime *gpu; // NULL on the CPU
  tt_offload *offload;
  tt_cpu_object *object;
  char *stand_ins; // host addresses for a call's tensors on the device, which get memory only if the host touches them
  size_t stand_in_bytes;
  _Atomic(void *) loaded[]; // for each item, its tt_loaded_kernel or tt_cpu_entry, or NULL
} tt_site;

/// Finds the calling thread's site, and loads the item there if it is not yet.
void *tt_load_item(const tt_program_item *item, tt_site **site, tt_error *error);
/// Has the program run on `gpu`, which it takes over unless that has the wrong chip.
bool tt_program_attach(tt_program *program, tt_runtime *gpu, tt_error *error);

// How values pass to and from the words of a tt_cpu_entry.

/// `words` has room for the kernel's parameters and the grid.
bool tt_kernel_words(const tt_program_item *item, const int64_t grid[3], const uint64_t *arguments, uint64_t *words,
                     tt_error *error);
/// Checks the shape and the layout of an array. The message goes on a sentence that names the argument.
bool tt_check_array(const tt_value_type *type, const tt_host_value *value, tt_error *error);
/// The words for values that have passed that check, or room for them if `values` is NULL.
uint64_t *tt_put_words(const tt_value_type *types, int count, const tt_host_value *values, tt_arena *arena);
/// The values point into `words`, which this may rearrange.
tt_host_value *tt_take_words(const tt_value_type *types, int count, uint64_t *words, tt_arena *arena);

#endif
