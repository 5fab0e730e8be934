#include "Harness.h"

#include <benchmark/benchmark.h>

void tt_benchmarks_start(int *argc, char **argv) { benchmark::Initialize(argc, argv); }

void tt_benchmark(const char *name, tt_benchmark_fn *run, void *data, int iterations) {
  auto *registered = benchmark::RegisterBenchmark(name, [=](benchmark::State &state) {
    for ([[maybe_unused]] auto iteration : state) {
      double seconds = run(data);
      if (seconds < 0) {
        state.SkipWithError("failed");
        break;
      }
      state.SetIterationTime(seconds);
    }
  });
  registered->UseManualTime()->Unit(benchmark::kMicrosecond);
  if (iterations)
    registered->Iterations(iterations);
}

void tt_benchmarks_run(void) {
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
