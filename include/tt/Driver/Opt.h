// tt-opt as a function, for a tool with passes of its own. It is in the library Tiletools::Opt.

#ifndef TT_DRIVER_OPT_H
#define TT_DRIVER_OPT_H

#include "tt/IR/Pass.h"

/// Returns the exit status. `own_passes` is NULL, or a table that ends with a NULL name.
int tt_opt_main(int argc, char **argv, const tt_pass_info *own_passes);

#endif
