// The form of the algebraic identities, which their test reads too.

#ifndef TT_IR_DIALECT_ARITH_IDENTITIES_H
#define TT_IR_DIALECT_ARITH_IDENTITIES_H

#include "tt/IR/Op.h"

typedef enum term_kind {
  TERM_ANY,
  TERM_CONSTANT,
  TERM_INTEGER, // `number`, wrapped to the type's width
  TERM_SIGNED_MIN,
  TERM_SIGNED_MAX,
  TERM_FLOAT,
  TERM_OP,
} term_kind;

enum { UNNAMED, NAME_X, NAME_Y, NAME_Z, NAME_W, NUM_NAMES };

typedef const struct term {
  term_kind kind;
  int name; // equal names stand for the same value
  double number;
  int op;
  const struct term *operands[3];
} term;

typedef const struct identity {
  term *from, *to;
  bool (*applies)(tt_op *op); // or NULL
} identity;

/// Those of an op of arith, up to one without `from`. NULL if it has none.
identity *tt_identities_of(int kind);

#endif
