#include "tt/IR/Dialect/Func.h"

tt_op *tt_func_create(tt_builder *b, const char *name, tt_type *signature, bool with_body) {
  tt_op *function = tt_func_func(b, name, signature);
  if (with_body)
    tt_add_block(&function->regions[0], signature->inputs);
  else
    tt_func_func_set_sym_visibility(function, "private");
  return function;
}
