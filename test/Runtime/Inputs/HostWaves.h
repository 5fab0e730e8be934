#ifndef HOST_WAVES_H
#define HOST_WAVES_H

#include <stdbool.h>

typedef void host_kernel(void **arguments);
/// Runs the blocks one after another. False if a thread trapped.
bool run_on_host(host_kernel *kernel, void **arguments, const unsigned grid[3], const unsigned block[3]);

#endif
