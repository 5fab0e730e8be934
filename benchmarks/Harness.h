// Google Benchmark, for C.

#ifndef TT_BENCHMARKS_HARNESS_H
#define TT_BENCHMARKS_HARNESS_H

#ifdef __cplusplus
extern "C" {
#endif

/// Runs once, and returns the seconds of the part that counts, or a negative number if it failed.
typedef double tt_benchmark_fn(void *data);

/// Takes the --benchmark_* flags out of the command line.
void tt_benchmarks_start(int *argc, char **argv);
/// With 0 `iterations`, it runs until the time is stable.
void tt_benchmark(const char *name, tt_benchmark_fn *run, void *data, int iterations);
void tt_benchmarks_run(void);

#ifdef __cplusplus
}
#endif

#endif
