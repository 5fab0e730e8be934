// Checks a target's extensions against this processor. Only those count that a code generator may use of its own
// accord.

#include "tt/Runtime/Load.h"

#include <string.h>
#include <sys/auxv.h>

#ifdef __x86_64__
#include <cpuid.h>

enum { EAX, EBX, ECX, EDX };

static unsigned cpuid_word(unsigned leaf, unsigned subleaf, int word) {
  unsigned words[4];
  return __get_cpuid_count(leaf, subleaf, &words[EAX], &words[EBX], &words[ECX], &words[EDX]) ? words[word] : 0;
}

static bool has_cpuid_bit(unsigned leaf, unsigned subleaf, int word, int bit) {
  return cpuid_word(leaf, subleaf, word) >> bit & 1;
}
#endif

static bool lacks(const char *name, size_t length) {
  (void)name, (void)length;

#define IF(extension, is_there)                                                                                        \
  if (length == strlen(extension) && !memcmp(name, extension, length))                                                 \
    return !(is_there);
#define ASK(extension) IF(extension, __builtin_cpu_supports(extension))
  // clang-format off
#ifdef __x86_64__
  ASK("sse3") ASK("ssse3") ASK("sse4.1") ASK("sse4.2") ASK("sse4a") ASK("popcnt") ASK("bmi") ASK("bmi2") ASK("pclmul")
  ASK("gfni") ASK("avx") ASK("avx2") ASK("fma") ASK("fma4") ASK("xop") ASK("avx512f") ASK("avx512vl") ASK("avx512bw")
  ASK("avx512dq") ASK("avx512cd") ASK("avx512vbmi") ASK("avx512vbmi2") ASK("avx512ifma") ASK("avx512vnni")
  ASK("avx512bitalg") ASK("avx512vpopcntdq") ASK("avx512bf16")
  // Not every compiler's builtin knows these.
  IF("movbe", has_cpuid_bit(1, 0, ECX, 22))
  IF("f16c", has_cpuid_bit(1, 0, ECX, 29))
  IF("amx-bf16", has_cpuid_bit(7, 0, EDX, 22))
  IF("avx512fp16", has_cpuid_bit(7, 0, EDX, 23))
  IF("amx-tile", has_cpuid_bit(7, 0, EDX, 24))
  IF("amx-int8", has_cpuid_bit(7, 0, EDX, 25))
  IF("avxvnni", __builtin_cpu_supports("avx") && has_cpuid_bit(7, 1, EAX, 4))
  IF("avxifma", has_cpuid_bit(7, 1, EAX, 23))
  IF("avxvnniint8", has_cpuid_bit(7, 1, EDX, 4))
  IF("avxneconvert", has_cpuid_bit(7, 1, EDX, 5))
  IF("avxvnniint16", has_cpuid_bit(7, 1, EDX, 10))
  IF("avx10.2", has_cpuid_bit(7, 1, EDX, 19) && (cpuid_word(0x24, 0, EBX) & 0xff) >= 2)
  IF("egpr", has_cpuid_bit(7, 1, EDX, 21)) // stands for all of APX
  IF("tbm", has_cpuid_bit(0x80000001, 0, ECX, 21))
  IF("lzcnt", has_cpuid_bit(0x80000001, 0, ECX, 5))
#elif defined(__aarch64__)
  IF("lse", getauxval(AT_HWCAP) & HWCAP_ATOMICS)
  IF("dotprod", getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
  IF("fullfp16", getauxval(AT_HWCAP) & HWCAP_FPHP)
  IF("sha3", getauxval(AT_HWCAP) & HWCAP_SHA3)
  IF("sve", getauxval(AT_HWCAP) & HWCAP_SVE)
  IF("sve2", getauxval(AT_HWCAP2) & HWCAP2_SVE2)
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
