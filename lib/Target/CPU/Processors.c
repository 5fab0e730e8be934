// The processors that --cpu names. A binary lists the extensions that it may use, so each is its architecture's base
// with a list of them, and its name only tunes the code.

#include "tt/Target/CPU/Target.h"

#include "tt/Runtime/Load.h"

#include <string.h>
#include <unistd.h>

#define X86 "x86_64-unknown-linux-gnu", "x86-64"
#define ARM "aarch64-unknown-linux-gnu", "generic"
#define V3 "+sse3,+ssse3,+sse4.1,+sse4.2,+popcnt,+cx16,+avx,+avx2,+fma,+f16c,+bmi,+bmi2,+lzcnt,+movbe"
#define V4 V3 ",+avx512f,+avx512bw,+avx512cd,+avx512dq,+avx512vl"
#define ICELAKE V4 ",+avx512vnni,+avx512vbmi,+avx512vbmi2"
#define NEON "+fp-armv8,+neon"

enum { KB = 1024 };

static const tt_cpu_processor processors[] = {
    {"x86-64-v3", X86, V3, 256 * KB},
    {"x86-64-v4", X86, V4, 1024 * KB},
    {"haswell", X86, V3, 256 * KB},
    {"skylake", X86, V3, 256 * KB},
    {"alderlake", X86, V3 ",+avxvnni", 1280 * KB},
    {"skylake-avx512", X86, V4, 1024 * KB},
    {"cascadelake", X86, V4 ",+avx512vnni", 1024 * KB},
    {"icelake-server", X86, ICELAKE, 1280 * KB},
    {"sapphirerapids", X86, ICELAKE ",+avx512bf16", 2048 * KB},
    {"znver2", X86, V3, 512 * KB},
    {"znver3", X86, V3, 512 * KB},
    {"znver4", X86, ICELAKE ",+avx512bf16", 1024 * KB},
    {"znver5", X86, ICELAKE ",+avx512bf16", 1024 * KB},
    {"cortex-a53", ARM, NEON, 256 * KB},
    {"cortex-a72", ARM, NEON, 512 * KB},
    {"cortex-a76", ARM, NEON ",+lse,+dotprod", 512 * KB},
    {"neoverse-n1", ARM, NEON ",+lse,+dotprod", 1024 * KB},
    {"neoverse-v1", ARM, NEON ",+lse,+dotprod", 1024 * KB},
    {"neoverse-v2", ARM, NEON ",+lse,+dotprod", 1024 * KB},
};

const tt_cpu_processor *tt_find_processor(const char *name, tt_error *error) {
  for (int i = 0; i < TT_COUNT(processors); i++)
    if (!strcmp(processors[i].name, name))
      return &processors[i];
  tt_text names = {0};
  for (int i = 0; i < TT_COUNT(processors); i++)
    tt_text_printf(&names, ", %s", processors[i].name);
  tt_fail(error, "there is no processor '%.40s'; there are native%s", name, names.chars);
  tt_text_free(&names);
  return NULL;
}

bool tt_lists_feature(const char *features, const char *feature) {
  size_t length = strlen(feature);
  for (const char *at = features; (at = strchr(at, '+')); at++)
    if (!strncmp(at + 1, feature, length) && (!at[1 + length] || at[1 + length] == ','))
      return true;
  return false;
}

/// Those that the schedule asks for. Opening LLVM, which knows all, would cost more than most pipelines.
static void list_host_features(tt_text *out) {
#if defined(__x86_64__)
  static const char *const features[] = {"+avx", "+avx512f", "+avx512bf16", "+avx512vnni", "+avxvnni"};
  for (int i = 0; i < TT_COUNT(features); i++)
    if (tt_check_processor(features[i], &(tt_error){0}))
      tt_text_printf(out, "%s,", features[i]);
#else
  tt_text_puts(out, NEON);
#endif
}

int64_t tt_cache_bytes(const tt_cpu_processor *processor) {
  int64_t bytes = processor ? processor->cache_bytes : sysconf(_SC_LEVEL2_CACHE_SIZE);
  return bytes > 0 ? bytes : 512 * KB;
}

/// Code for any number of threads is right on every other.
int tt_describe_for_schedule(const tt_cpu_processor *processor, tt_text *out) {
  enum { THREADS_ELSEWHERE = 8 };
  tt_text host = {0};
  list_host_features(&host);
  const char *features = processor ? processor->features : host.chars;
  bool is_wide = tt_lists_feature(features, "avx512f");
  int vector_bytes = is_wide ? 64 : tt_lists_feature(features, "avx") ? 32 : 16;
  long threads = processor ? THREADS_ELSEWHERE : sysconf(_SC_NPROCESSORS_ONLN);
  tt_text_printf(out, "{vector-bytes=%d registers=%d threads=%ld", vector_bytes,
                 is_wide || tt_lists_feature(features, "neon") ? 32 : 16, TT_MAX(threads, 2));
  tt_text_printf(out, " cache-bytes=%lld", (long long)tt_cache_bytes(processor));
  tt_text_puts(out, tt_lists_feature(features, "avx512bf16") ? " bf16-dots=true" : "");
  tt_text_puts(out, tt_lists_feature(features, is_wide ? "avx512vnni" : "avxvnni") ? " byte-dots=u8s8"
                    : tt_lists_feature(features, "dotprod")                        ? " byte-dots=s8s8"
                                                                                   : "");
  tt_text_puts(out, "}");
  tt_text_free(&host);
  return vector_bytes;
}
