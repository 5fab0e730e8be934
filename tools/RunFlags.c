#include "RunFlags.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *parse_count(const char *text, int64_t *count) {
  char *end;
  *count = strtoll(text, &end, 10);
  return isdigit((unsigned char)*text) && *count <= INT32_MAX ? end : NULL;
}

bool parse_grid(const char *text, int64_t grid[3], tt_error *error) {
  grid[1] = grid[2] = 1;
  const char *rest = parse_count(text, &grid[0]);
  for (int d = 1; d < 3 && rest && *rest == ','; d++)
    rest = parse_count(rest + 1, &grid[d]);
  return (rest && !*rest) ||
         tt_fail(error, "--grid takes one to three sizes from 0 to 2147483647, such as 8,4, not '%s'", text);
}

bool parse_device(const char *text, tt_device *device, tt_error *error) {
  *device = !strcmp(text, "cuda")         ? TT_DEVICE_CUDA
            : !strcmp(text, "hip")        ? TT_DEVICE_HIP
            : !strcmp(text, "opencl")     ? TT_DEVICE_OPENCL
            : !strcmp(text, "level-zero") ? TT_DEVICE_LEVEL_ZERO
            : !strcmp(text, "cpu")        ? TT_DEVICE_CPU
            : !strcmp(text, "interp")     ? TT_DEVICE_INTERPRETER
                                          : TT_DEVICE_DEFAULT;
  return *device != TT_DEVICE_DEFAULT ||
         tt_fail(error, "a device is cuda, hip, level-zero, opencl, cpu or interp, not '%s'", text);
}

bool parse_programs(const char *text, int64_t **list, tt_ints *programs, tt_error *error) {
  const char *rest = parse_count(text, arraddnptr(*list, 1));
  while (rest && *rest == ',')
    rest = parse_count(rest + 1, arraddnptr(*list, 1));
  *programs = (tt_ints){*list, (int)arrlen(*list)};
  return (rest && !*rest) || tt_fail(error, "--programs takes numbers between commas, such as 0,17, not '%s'", text);
}
