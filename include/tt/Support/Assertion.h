// How a SPIR-V kernel reports a failed assertion, since it cannot trap. A kernel that asserts takes one more parameter
// than its variant lists: the address of this record, which starts as zeros. The first thread that fails fills it.
//
// A kernel with two more parameters takes the record, and then the block's shared memory, whose size the launch gives.

#ifndef TT_SUPPORT_ASSERTION_H
#define TT_SUPPORT_ASSERTION_H

#include <stdint.h>

typedef struct tt_assertion {
  uint32_t failed, block[3];
  char text[1008]; // terminated
} tt_assertion;

#endif
