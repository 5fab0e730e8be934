// One generated program, and what becomes of it on one target.

#ifndef TT_FUZZ_TRIAL_H
#define TT_FUZZ_TRIAL_H

#include "Writer.h"
#include "tt/Driver/Driver.h"

#define PASSES_TARGET "passes" // no target: a random list of passes

typedef struct campaign {
  const char *target, *kind; // without a kind, the seed chooses one
  const char *device_name;
  tt_device device;
} campaign;

typedef struct trial {
  writer w;
  tt_text text;
  const char *kind;
  const char *pipeline;
  const char *flags; // of tt-opt, for the same pipeline
  bool exact_products;
  tt_run_options run;
} trial;

typedef enum verdict { AGREES, INVALID, REFUSED, TOO_LARGE, DIFFERS, CRASHES } verdict;

typedef struct finding {
  verdict verdict;
  char message[1000]; // the first error
} finding;

bool make_trial(const campaign *c, uint64_t seed, trial *t, tt_error *error);
void free_trial(trial *t);
/// Runs `text`, which has the trial's parameters.
void run_trial(const trial *t, const tt_text *text, bool after_each_pass, finding *f);
/// Appends `text` as a test that repeats the trial.
void print_trial(const campaign *c, const trial *t, const tt_text *text, tt_text *out);

#endif
