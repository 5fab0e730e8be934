// What libTTLLVM.so has besides LLVM's C API: facts of this processor, and a loader for its objects.

#ifndef TT_RUNTIME_HOSTLIBRARY_H
#define TT_RUNTIME_HOSTLIBRARY_H

#include <stddef.h>

#define TT_HOST_LLVM "libTTLLVM.so"

/// Texts are freed with free(). A function that fails returns NULL and sets `message`.
typedef struct tt_host_library {
  char *(*triple)(void), *(*processor)(void), *(*features)(void);
  void *(*load)(const void *object, size_t size, char **message);
  /// Before the first `find`. Other symbols come from the C and math libraries.
  void *(*define)(void *loaded, const char *name, void (*address)(void), char **message);
  void *(*find)(void *loaded, const char *name, char **message);
  void (*unload)(void *loaded);
  /// Gives back the pages of the library's own code, which return when they are needed.
  void (*shrink)(void);
  void (*initialize)(void); // which `load` does too
} tt_host_library;

__attribute__((visibility("default"))) extern const tt_host_library tt_host;

#endif
