// The reader's state. There is no stream of tokens: the cursor always stands at the start of the next one.

#ifndef TT_IR_TEXT_PARSER_H
#define TT_IR_TEXT_PARSER_H

#include "Format.h"
#include "tt/IR/Upgrade.h"

typedef struct tt_span {
  const char *at;
  int length;
} tt_span;

/// What an alias stands for, and how deep and long that would be if it were written out.
typedef struct tt_alias {
  tt_attr *attr; // a type is wrapped
  int depth;
  size_t size;
} tt_alias;

/// All that one spelling, such as `%x`, `^bb1` or `#loc`, stands for.
typedef struct tt_name {
  struct tt_binding *binding; // the innermost
  struct tt_forward *forwards;
  tt_alias alias;
} tt_name;

typedef struct tt_mention {
  tt_value *value;
  const char *at;
} tt_mention;

typedef struct tt_pending_location {
  tt_attr **slot;
  const char *at;
} tt_pending_location;

struct tt_parser {
  tt_context *ctx;
  tt_module *module;
  tt_arena arena;
  unsigned flags;
  const char *at, *end;
  bool failed;
  const char *error_at, *error;
  const tt_upgrades *upgrades;
  bool met_old_op, met_old_type;
  int depth, max_depth;
  size_t expanded; // the size of the aliases used so far
  tt_text scratch;

  const char *counted, *line_start; // lines are counted up to `counted`
  int line;

  struct tt_name_entry *names;
  struct tt_scope *scope;
  tt_op_info *info;     // of the op being read
  const char *op_start; // and its place
  tt_mention *mentions; // its operands, and those of the ops around it
  struct tt_forward **forwards;
  tt_pending_location *locations; // read last, since their aliases may follow the module
  tt_formats formats;
  const char *metadata, *metadata_end; // once a resource has been looked for
  tt_map decoded;                      // from a resource's place to what it was last read as
  tt_map resources;                    // from a name, as a string attribute, to its place in the text
  tt_map plain_ends;                   // from the start of a long string to the end of its plain pieces
  tt_map recipes, layouts; // the parameters of a layout that waits for a shape, and what it became for each shape
};

static inline bool tt_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool tt_starts_word(char c) { return (unsigned)((c | 32) - 'a') < 26 || c == '_'; }
static inline bool tt_continues_word(char c) { return tt_starts_word(c) || tt_is_digit(c) || c == '.' || c == '$'; }
static inline int tt_hex_digit(char c) {
  return tt_is_digit(c) ? c - '0' : (unsigned)((c | 32) - 'a') < 6 ? (c | 32) - 'a' + 10 : -1;
}
bool tt_span_is(tt_span span, const char *text);

// OtherFormats.c
void tt_refuse_other_formats(tt_parser *p);

// Lexer.c
const char *tt_skip_space(const char *at);
/// Gives the context the error, once nothing can take it back.
void tt_report_parse_error(const tt_parser *p);
/// Moves the cursor to the first token at or after `at`.
void tt_seek(tt_parser *p, const char *at);
/// Reports that `what` should be next.
void tt_expected(tt_parser *p, const char *what);
/// The word that is next, which may be empty. The cursor stays.
tt_span tt_peek_word(const tt_parser *p);
/// A sigil and the name after it.
tt_span tt_name_at(const char *at);
tt_span tt_parse_name(tt_parser *p, char sigil, const char *what);
/// The decoded bytes, which last until the next string is read.
tt_span tt_parse_string(tt_parser *p);
/// Just past the bracket that closes the one at `at`.
const char *tt_skip_brackets(tt_parser *p, const char *at);
/// Reads a word or a name with its `<...>`, if any, as text that holds no alias or comment.
tt_span tt_parse_opaque(tt_parser *p);
/// Count a level of nesting. The first returns false after an error, and is then not matched by the second.
bool tt_enter(tt_parser *p);
void tt_leave(tt_parser *p);

// Names.c
tt_name *tt_find_name(tt_parser *p, tt_span spelling);
/// Whether the name that is next can only be an alias.
bool tt_at_alias(const tt_parser *p);
/// NULL after an error.
tt_attr *tt_parse_alias_use(tt_parser *p);
void tt_parse_alias_definition(tt_parser *p);
void tt_open_scope(tt_parser *p, tt_region *region, bool isolated);
void tt_close_scope(tt_parser *p);
void tt_define_values(tt_parser *p, const char *name, tt_values values);
/// `entry` is the block to name, or NULL for one at the region's end.
tt_block *tt_parse_label(tt_parser *p, tt_block *entry);
/// Takes back the uses that were read after the first `count` forward ones.
void tt_forget_forwards(tt_parser *p, size_t count);
void tt_resolve_forwards(tt_parser *p);

// ParseTypes.c
/// Also reads `<...>` as the kind of type that `group` takes.
tt_type *tt_parse_group_type(tt_parser *p, const tt_group_info *group);

// ParseAttributes.c
/// A word or a string.
tt_attr *tt_parse_key(tt_parser *p, const char *what);
/// Reads `loc(...)`. NULL is unknown.
tt_attr *tt_parse_location(tt_parser *p);

// ParseNumbers.c
bool tt_at_number(const tt_parser *p);
tt_attr *tt_parse_number(tt_parser *p);
tt_attr *tt_parse_int_array(tt_parser *p);

// ParseDense.c
/// Follows the word `dense` or `dense_resource`.
tt_attr *tt_parse_dense(tt_parser *p, bool is_resource);
/// Just past the `{-# ... #-}` at the cursor.
const char *tt_skip_metadata(tt_parser *p);

// ParseAffine.c. These read what stands between angle brackets.
tt_attr *tt_parse_affine_set(tt_parser *p);
tt_attr *tt_parse_strided(tt_parser *p);
/// Follows the word `offset` in a memref of LLVM 15 or before.
tt_attr *tt_parse_old_strided(tt_parser *p);

// ParseLayouts.c
/// NULL, with the cursor unmoved, unless a layout is next.
tt_attr *tt_parse_layout(tt_parser *p);
/// The linear layout that `encoding` gives to a tensor or memdesc; any other encoding itself.
tt_attr *tt_linear_encoding(tt_parser *p, const char *at, tt_attr *encoding, tt_type *type);

// ParseFormat.c
void tt_parse_with_format(tt_parser *p, tt_op_state *state);

/// Long strings are read in pieces of this many characters, each of which is then released.
enum { TT_TEXT_PIECE = 1 << 18 };
void tt_release_text(const tt_parser *p, const char *begin, const char *end);

// SPIRVTypes.c: what stands between the angle brackets

tt_type *tt_parse_spirv_pointer(tt_parser *p);
tt_type *tt_parse_spirv_array(tt_parser *p);

#endif
