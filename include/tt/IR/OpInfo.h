// What is declared about an op in its dialect's Ops.td, as the tables that utils/generate.py writes.

#ifndef TT_IR_OPINFO_H
#define TT_IR_OPINFO_H

#include "tt/IR/Attributes.h"

enum { TT_MAX_GROUPS = 14, TT_MAX_PROPS = 10, TT_MAX_DIALECTS = 48 };
/// An op's kind is its dialect's id times 256, plus its place in the dialect from 1.
enum { TT_UNKNOWN_OP = 0 };

/// lib/IR/Base.td says what each means.
enum tt_trait {
  TT_TRAIT_PURE = 1 << 0,
  TT_TRAIT_ELEMENTWISE = 1 << 1,
  TT_TRAIT_COMMUTATIVE = 1 << 2,
  TT_TRAIT_CONSTANT = 1 << 3,
  TT_TRAIT_TERMINATOR = 1 << 4,
  TT_TRAIT_ISOLATED = 1 << 5,
  TT_TRAIT_FUNCTION = 1 << 6,
  TT_TRAIT_SYMBOL_TABLE = 1 << 7,
  TT_TRAIT_LOOP = 1 << 8,
  TT_TRAIT_VIEW = 1 << 9,
  TT_TRAIT_RECURSIVE_EFFECTS = 1 << 10,
  TT_TRAIT_READS_GLOBAL = 1 << 11,
  TT_TRAIT_WRITES_GLOBAL = 1 << 12,
  TT_TRAIT_READS_SHARED = 1 << 13,
  TT_TRAIT_WRITES_SHARED = 1 << 14,
  TT_TRAIT_ALLOCATES = 1 << 15,
  TT_TRAIT_ORDERED = 1 << 16,
  TT_TRAIT_CONVERGENT = 1 << 17,
  TT_TRAIT_ON_MEM_REFS = 1 << 18,
  TT_TRAIT_MAY_TRAP = 1 << 19,
  TT_TRAIT_KEPT = 1 << 20,
  TT_TRAIT_STRUCTURED = 1 << 21,
  TT_TRAIT_SLICE = 1 << 22,
  TT_TRAIT_NO_TERMINATOR = 1 << 23,
};

typedef enum tt_arity { TT_SINGLE, TT_OPTIONAL, TT_VARIADIC } tt_arity;

/// A declared operand or result, which stands for a group of values.
typedef struct tt_group_info {
  const char *name;
  tt_arity arity;
  const char *expected;               // the constraint, in words
  bool (*accepts)(tt_type *type);     // or NULL
  tt_type *(*fixed)(tt_context *ctx); // the only type allowed, or NULL
  int statics;                        // of a Mixed group: 1 + the index of the attribute with its numbers
} tt_group_info;

typedef struct tt_enum_info {
  int count;
  int first;                // the value of the first case
  const char *const *cases; // as spelled in IR
  const char *head;         // of the attribute for a case, such as `#vector.kind<`, or NULL for a number
} tt_enum_info;

/// A declared attribute.
typedef struct tt_prop_info {
  const char *name;
  int kind;  // a tt_attr_kind, or -1 for any
  int width; // of a number, or of an integer array's elements
  const tt_enum_info *enumeration;
  bool optional;
  bool has_default; // an absent number then reads as `default_value`
  int64_t default_value;
} tt_prop_info;

/// The type of group `target` follows from that of group `source`. Results are numbered after the operands.
typedef struct tt_type_rule {
  int target, source;
  tt_type *(*derive)(tt_type *source); // NULL for the same type; returns NULL for an unfit source
} tt_type_rule;

struct tt_parser;
struct tt_printer;
struct tt_op_state;
struct tt_rewriter;

struct tt_op_info {
  const char *name;
  int kind;
  unsigned traits;
  tt_scalar_op eval;
  int num_operand_groups, num_result_groups, num_props, num_rules;
  int num_regions, num_successors; // -1 for any number
  const tt_group_info *groups;     // operands, then results
  const tt_prop_info *props;
  const tt_type_rule *rules;
  const char *format;     // or NULL
  const char *definition; // of a named Linalg op, or NULL
  void (*parse)(struct tt_parser *parser, struct tt_op_state *state);
  void (*print)(struct tt_printer *printer, tt_op *op);
  bool (*verify)(tt_op *op);
  /// Returns a value equal to the op's one result, or NULL. It changes nothing, but may build a simpler op at `b`.
  tt_value *(*fold)(tt_builder *b, tt_op *op);
  bool (*canonicalize)(struct tt_rewriter *rw, tt_op *op);
};

struct tt_dialect {
  const char *name;
  int id;
  int num_ops;
  tt_op_info *ops;
  const struct tt_upgrades *upgrades; // or NULL
};

#endif
