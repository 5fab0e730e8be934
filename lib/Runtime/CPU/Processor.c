// Checks a target's extensions against this processor without LLVM. Only those count that a code generator may use of
// its own accord, and that the C compiler can ask about.

#include "tt/Runtime/Load.h"

#include <string.h>
#include <sys/auxv.h>

static bool lacks(const char *name, size_t length) {
  (void)name, (void)length;

#define ASK(extension)                                                                                                 \
  if (length == strlen(extension) && !memcmp(name, extension, length))                                                 \
    return !__builtin_cpu_supports(extension);
  // clang-format off
#ifdef __x86_64__
  ASK("sse3") ASK("ssse3") ASK("sse4.1") ASK("sse4.2") ASK("sse4a") ASK("popcnt") ASK("bmi") ASK("bmi2") ASK("pclmul")
  ASK("gfni") ASK("avx") ASK("avx2") ASK("fma") ASK("fma4") ASK("xop") ASK("avx512f") ASK("avx512vl") ASK("avx512bw")
  ASK("avx512dq") ASK("avx512cd") ASK("avx512vbmi") ASK("avx512vbmi2") ASK("avx512ifma") ASK("avx512vnni")
  ASK("avx512bitalg") ASK("avx512vpopcntdq") ASK("avx512bf16")
#if __GNUC__ >= 12 || __clang_major__ >= 19
  ASK("f16c") ASK("lzcnt") ASK("movbe") ASK("avxvnni") ASK("avx512fp16") ASK("amx-tile") ASK("amx-bf16") ASK("amx-int8")
#endif
#elif defined(__aarch64__)
  if (length == strlen("lse") && !memcmp(name, "lse", length))
    return !(getauxval(AT_HWCAP) & HWCAP_ATOMICS);
  if (length == strlen("dotprod") && !memcmp(name, "dotprod", length))
    return !(getauxval(AT_HWCAP) & HWCAP_ASIMDDP);
#endif
      // clang-format on
      return false;
}

bool tt_check_processor(const char *target, tt_error *error) {
  for (const char *at = target; (at = strchr(at, '+')); at++) {
    size_t length = strcspn(at + 1, "+");
    if (lacks(at + 1, length))
      return tt_fail(error, "this code is for a processor with %.*s, which this one lacks: compile it again here",
                     (int)length, at + 1);
  }
  return true;
}
