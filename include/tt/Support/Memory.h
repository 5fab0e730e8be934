// What happens when the system has no memory left.

#ifndef TT_SUPPORT_MEMORY_H
#define TT_SUPPORT_MEMORY_H

/// Returns an allocator's result. If that is NULL, it says so on standard error and aborts.
void *tt_allocated(void *memory) __attribute__((returns_nonnull));

#endif
