// The one comparator of results. A reference is a module's run in the interpreter. Another run agrees with it if each
// element is the same, or strays no further than the compiler's freedoms let it; docs/debugging.md says how that is
// found.

#ifndef TT_DRIVER_COMPARE_H
#define TT_DRIVER_COMPARE_H

#include "tt/Driver/Driver.h"

typedef struct tt_reference tt_reference;

/// Interprets a copy of `module`, whose text must outlive the reference, as must what `options` points at. Arguments
/// are generated if the options have none. `exact_products` promises that no multiply is fused with an add. NULL after
/// an error.
tt_reference *tt_reference_create(tt_module *module, const tt_run_options *options, bool exact_products);
void tt_reference_destroy(tt_reference *reference);
/// Runs `module`, which stays as it is, on the reference's arguments. A difference is reported at the op that wrote
/// the reference's element, in a sentence about `subject`, such as "the pass cse".
bool tt_reference_check(tt_reference *reference, tt_module *module, tt_device device, const char *subject);
/// The arguments of the reference, given or generated: an stb_ds array.
const char **tt_reference_arguments(const tt_reference *reference);

/// Faults if a whole program's results depend on what a new buffer or an empty tensor holds, and says which one.
bool tt_check_initialised(tt_module *module, const tt_run_options *options);

/// A copy that shares the text of `module`.
tt_module *tt_copy_module(const tt_module *module);

#endif
