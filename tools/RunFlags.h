// The values of flags that both tt-run and tt-opt take.

#ifndef TT_TOOLS_RUNFLAGS_H
#define TT_TOOLS_RUNFLAGS_H

#include "tt/Driver/Driver.h"

/// Returns what follows a number from 0 to 2^31 - 1, or NULL.
const char *parse_count(const char *text, int64_t *count);
bool parse_grid(const char *text, int64_t grid[3], tt_error *error);
bool parse_device(const char *text, tt_device *device, tt_error *error);
/// Appends to an stb_ds array, which `programs` then views.
bool parse_programs(const char *text, int64_t **list, tt_ints *programs, tt_error *error);

#endif
