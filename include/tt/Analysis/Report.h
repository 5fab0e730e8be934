// What an analysis finds, as text for --print-analysis.

#ifndef TT_ANALYSIS_REPORT_H
#define TT_ANALYSIS_REPORT_H

#include "tt/IR/Op.h"

typedef struct tt_report_state {
  tt_text *out;
  const char **names; // of the values, by id
  tt_arena *arena;
} tt_report_state;

typedef struct tt_analysis_report {
  const char *name; // the table ends with NULL
  bool (*print)(const tt_report_state *state, tt_op *function);
} tt_analysis_report;

extern const tt_analysis_report tt_analysis_reports[];
/// The report "layouts", which --print-layouts asks for.
bool tt_report_layouts(const tt_report_state *state, tt_op *function);

/// Appends the report on each function that has a body. False means that an error was reported.
bool tt_print_analysis(const tt_analysis_report *report, tt_module *module, tt_text *out);

#endif
