// Wall-clock time.

#ifndef TT_SUPPORT_CLOCK_H
#define TT_SUPPORT_CLOCK_H

#include <time.h>

/// Since some fixed moment.
static inline double tt_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#endif
