// A context owns the types and attributes, knows the dialects, and receives diagnostics. Separate contexts share
// nothing, so they may work on separate threads.

#ifndef TT_IR_CONTEXT_H
#define TT_IR_CONTEXT_H

#include "tt/Support/Containers.h"

typedef struct tt_context tt_context;
typedef const struct tt_type tt_type;
typedef const struct tt_attr tt_attr;
typedef const struct tt_expr tt_expr;
typedef struct tt_op tt_op;
typedef struct tt_value tt_value;
typedef struct tt_block tt_block;
typedef struct tt_region tt_region;
typedef struct tt_module tt_module;
typedef struct tt_builder tt_builder;
typedef const struct tt_op_info tt_op_info;
typedef const struct tt_dialect tt_dialect;

/// `dialects` ends with NULL and outlives the context. tt/IR/Dialect/All.h has the whole list.
tt_context *tt_context_create(tt_dialect *const *dialects);
void tt_context_destroy(tt_context *ctx);
tt_arena *tt_context_arena(tt_context *ctx);
/// A place that lasts as long as the context, for what is computed from `key` alone. It starts as NULL.
const void **tt_context_memo(tt_context *ctx, const void *key, size_t size);

/// NULL if no dialect of the context has it.
tt_op_info *tt_find_op_info(tt_context *ctx, const char *name, size_t length);
tt_dialect *tt_find_dialect(tt_context *ctx, const char *name, size_t length);
tt_op_info *tt_op_info_of(tt_context *ctx, int kind);

typedef enum tt_severity { TT_SEVERITY_ERROR, TT_SEVERITY_WARNING, TT_SEVERITY_REMARK } tt_severity;

typedef struct tt_diagnostic {
  tt_severity severity;
  const char *message;
  tt_attr *loc;            // in the user's source, or NULL
  const tt_module *module; // whose text `line` and `column` count in
  int line, column;        // from 1, or 0 if unknown
} tt_diagnostic;

typedef void tt_diagnostic_handler(const tt_diagnostic *diagnostic, void *data);

/// Until this is called, errors and warnings go to standard error and remarks are dropped.
void tt_set_diagnostic_handler(tt_context *ctx, tt_diagnostic_handler *handler, void *data);
void tt_report(tt_context *ctx, const tt_diagnostic *diagnostic);
/// Appends `file:line:column: error: message`, the line of IR and a caret.
void tt_format_diagnostic(const tt_diagnostic *diagnostic, tt_text *out);

/// Returns false.
bool tt_op_error(const tt_op *op, const char *format, ...) __attribute__((format(printf, 2, 3)));
/// Says what a pass chose, or what would make a slow fallback fast.
void tt_op_remark(const tt_op *op, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
