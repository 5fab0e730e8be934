// Tokens, brackets and errors.

#include "Parser.h"
#include "tt/IR/Printer.h"
#include "tt/IR/Reader.h"
#include "tt/Support/Pages.h"

#include <string.h>

enum { MAX_QUOTED = 40 };

tt_context *tt_parser_context(tt_parser *p) { return p->ctx; }
const char *tt_parser_position(tt_parser *p) { return p->at; }
const char *tt_op_position(tt_parser *p) { return p->op_start; }
const char *tt_parser_op_start(const tt_parser *p) { return p->op_start; }

bool tt_span_is(tt_span span, const char *text) {
  return !strncmp(text, span.at, (size_t)span.length) && strlen(text) == (size_t)span.length;
}

void tt_parse_error(tt_parser *p, const char *at, const char *format, ...) {
  if (p->failed)
    return;
  tt_text message = {0};
  va_list arguments;
  va_start(arguments, format);
  tt_text_vprintf(&message, format, arguments);
  va_end(arguments);
  p->error = tt_arena_string(&p->arena, message.chars, tt_text_length(&message));
  tt_text_free(&message);
  p->error_at = at;
  p->failed = true;
  p->at = p->end;
}

void tt_report_parse_error(const tt_parser *p) {
  const char *text = p->module->text, *at = p->error_at;
  while (p->error_at == p->end && at > text && (at[-1] == '\n' || at[-1] == '\r'))
    at--; // the end of a cut-off file is shown on its last line
  tt_diagnostic diagnostic = {TT_SEVERITY_ERROR, p->error, NULL, p->module, 1, 1};
  for (const char *c = text; c < at; c++) {
    diagnostic.line += *c == '\n' && diagnostic.line < INT32_MAX;
    diagnostic.column = *c == '\n' ? 1 : diagnostic.column + 1;
  }
  tt_report(p->ctx, &diagnostic);
}

void tt_expected(tt_parser *p, const char *what) {
  unsigned char c = (unsigned char)*p->at;
  int length = tt_continues_word(*p->at) || (c && strchr("%^#!@", c)) ? tt_name_at(p->at).length : 1;
  if (p->at == p->end)
    tt_parse_error(p, p->at, "expected %s, but the text ends here; is the file cut off?", what);
  else if (c < ' ' || c > '~')
    tt_parse_error(p, p->at, "expected %s, but found the byte 0x%02X", what, c);
  else
    tt_parse_error(p, p->at, "expected %s, but found '%.*s'", what, TT_MIN(length, MAX_QUOTED), p->at);
}

const char *tt_skip_space(const char *at) {
  for (;;) {
    while (*at == ' ' || (*at >= '\t' && *at <= '\r'))
      at++;
    if (at[0] != '/' || at[1] != '/')
      return at;
    at += strcspn(at, "\r\n");
  }
}

void tt_seek(tt_parser *p, const char *at) {
  if (!p->failed)
    p->at = tt_skip_space(at);
}

bool tt_accept(tt_parser *p, const char *token) {
  const char *at = p->at;
  for (; *token; token++, at++)
    if (*at != *token)
      return false;
  if (tt_continues_word(at[-1]) && tt_continues_word(*at))
    return false;
  p->at = tt_skip_space(at);
  return true;
}

void tt_expect(tt_parser *p, const char *token) {
  if (!tt_accept(p, token) && !p->failed)
    tt_expected(p, tt_arena_printf(&p->arena, "'%s'", token));
}

tt_span tt_peek_word(const tt_parser *p) {
  int length = 0;
  if (tt_starts_word(*p->at))
    while (tt_continues_word(p->at[length]))
      length++;
  return (tt_span){p->at, length};
}

/// The names of values and blocks are never printed, so they may have any letters.
tt_span tt_name_at(const char *at) {
  int length = *at != 0;
  bool is_local = *at == '%' || *at == '^';
  while (tt_continues_word(at[length]) || (is_local && at[length] & 0x80) ||
         (at[length] == '-' && at[length + 1] != '>'))
    length++;
  return (tt_span){at, length};
}

tt_span tt_parse_name(tt_parser *p, char sigil, const char *what) {
  tt_span name = tt_name_at(p->at);
  if (*p->at != sigil || name.length < 2)
    tt_expected(p, what);
  tt_seek(p, name.at + name.length);
  return p->failed ? (tt_span){p->end, 0} : name; // values, blocks and aliases share one table of names
}

void tt_release_text(const tt_parser *p, const char *begin, const char *end) {
  enum { MAPPED_AT_ONCE = 2 << 20 }; // a fault may bring back what was just released
  if (p->flags & TT_READ_MAPPED && begin >= p->module->text && begin < p->end)
    tt_release_mapped(begin - TT_MIN(begin - p->module->text, MAPPED_AT_ONCE), end);
}

static bool is_plain_piece(const char *at) {
  static const char special[] = "\"\\\r\n"; // and its zero
  for (size_t i = 0; i < sizeof special; i++)
    if (memchr(at, special[i], TT_TEXT_PIECE))
      return false;
  return true;
}

/// The weights of a model are passed in pieces, as far as those have nothing but plain characters, and only once.
static const char *skip_plain_pieces(tt_parser *p, const char *start) {
  enum { SHORT_STRING = 4096 };
  if (p->end - start <= TT_TEXT_PIECE || memchr(start, '"', SHORT_STRING))
    return start;
  const char *at = tt_map_get(&p->plain_ends, start);
  if (at)
    return at;
  for (at = start; p->end - at > TT_TEXT_PIECE && is_plain_piece(at); at += TT_TEXT_PIECE)
    tt_release_text(p, at, at + TT_TEXT_PIECE);
  p->plain_ends.arena = &p->arena;
  tt_map_put(&p->plain_ends, start, at);
  return at;
}

/// Just past the closing quote.
static const char *skip_string(tt_parser *p, const char *start) {
  const char *at = skip_plain_pieces(p, start + 1);
  while (*(at += strcspn(at, "\"\\\r\n")) == '\\' && at[1])
    at += 2;
  if (*at == '"')
    return at + 1;
  tt_parse_error(p, start, "this string has no closing quote on its line");
  return p->end;
}

static const char *decode_escape(tt_parser *p, const char *at) {
  int high = tt_hex_digit(at[1]), low = tt_hex_digit(at[2]);
  if (high >= 0 && low >= 0) {
    arrput(p->scratch.chars, (char)(high * 16 + low));
    return at + 3;
  }
  if (!strchr("nt\"\\", at[1]))
    tt_parse_error(p, at, "unknown escape; write \\n, \\t, \\\", \\\\ or two hexadecimal digits");
  arrput(p->scratch.chars, at[1] == 'n' ? '\n' : at[1] == 't' ? '\t' : at[1]);
  return at + 2;
}

tt_span tt_parse_string(tt_parser *p) {
  if (*p->at != '"')
    tt_expected(p, "a string");
  const char *at = p->at + 1, *stop = p->failed ? NULL : skip_string(p, p->at) - 1;
  if (p->failed)
    return (tt_span){"", 0};
  tt_seek(p, stop + 1);
  const char *plain = skip_plain_pieces(p, at);
  if (!memchr(plain, '\\', (size_t)(stop - plain)))
    return (tt_span){at, (int)(stop - at)};
  arrsetlen(p->scratch.chars, (size_t)(stop - at));
  stbds_header(p->scratch.chars)->length = 0;
  while (at < stop) {
    if (*at == '\\')
      at = decode_escape(p, at);
    else
      arrput(p->scratch.chars, *at++);
  }
  return (tt_span){p->scratch.chars, (int)tt_text_length(&p->scratch)};
}

/// Just past a string, a run of space and comments, an arrow, `>=`, `<=` or else one character.
static const char *skip_piece(tt_parser *p, const char *at) {
  if (*at == '"')
    return skip_string(p, at);
  if ((at[0] == '-' && at[1] == '>') || (at[0] == ' ' && (at[1] == '>' || at[1] == '<') && at[2] == '='))
    return at + 2;
  return TT_MAX(tt_skip_space(at), at + 1);
}

const char *tt_skip_brackets(tt_parser *p, const char *start) {
  int depth = 0;
  for (const char *at = start; *at && !p->failed;) {
    char c = *at;
    at = tt_continues_word(c) ? at + 1 : skip_piece(p, at);
    depth += c == '(' || c == '<' || c == '[' || c == '{';
    if ((c == ')' || c == '>' || c == ']' || c == '}') && --depth <= 0)
      return at;
  }
  tt_parse_error(p, start, "this '%c' is never closed; is the file cut off?", *start);
  return p->end;
}

static const char *copy_name(tt_parser *p, const char *at, tt_text *text) {
  tt_span name = tt_name_at(at);
  if (!tt_find_name(p, name)->alias.attr || at[name.length] == '<') {
    tt_text_append(text, at, (size_t)name.length);
  } else {
    tt_seek(p, at);
    tt_attr *attr = tt_parse_alias_use(p);
    if (attr)
      tt_print_attr(attr, text);
  }
  return at + name.length;
}

tt_span tt_parse_opaque(tt_parser *p) {
  tt_span head = tt_name_at(p->at);
  const char *at = head.at + head.length, *stop = at;
  while (!p->failed && (*stop == '<' || (*stop == '[' && tt_starts_word(*head.at))))
    stop = tt_skip_brackets(p, stop);
  tt_text text = {0};
  tt_text_append(&text, head.at, (size_t)head.length);
  while (at < stop && !p->failed) {
    if (*at == '#' || *at == '!') {
      at = copy_name(p, at, &text);
      continue;
    }
    const char *next = skip_piece(p, at);
    if (tt_skip_space(at) == next)
      tt_text_puts(&text, " ");
    else
      tt_text_append(&text, at, (size_t)(next - at));
    at = next;
  }
  if (tt_text_length(&text) > INT32_MAX)
    tt_parse_error(p, head.at, "an attribute or a type has less than 2 GiB of text");
  tt_seek(p, stop);
  size_t length = p->failed ? (size_t)head.length : tt_text_length(&text);
  tt_span copy = {tt_arena_string(&p->arena, text.chars, length), (int)length};
  tt_text_free(&text);
  return copy;
}

bool tt_enter(tt_parser *p) {
  if (p->depth >= TT_MAX_NESTING)
    tt_parse_error(p, p->at, "regions, types and attributes nest at most %d deep", TT_MAX_NESTING);
  if (p->failed)
    return false;
  p->depth++;
  p->max_depth = TT_MAX(p->max_depth, p->depth);
  return true;
}

void tt_leave(tt_parser *p) { p->depth--; }

void *tt_parser_append(tt_parser *p, const void *list, int *count, const void *item, size_t size) {
  char *items = (char *)list;
  size_t used = size * (size_t)*count;
  if (!(*count & (*count - 1))) { // a list has room up to the next power of two
    items = tt_arena_alloc(&p->arena, used ? 2 * used : size);
    if (used)
      memcpy(items, list, used);
  }
  memcpy(items + used, item, size);
  ++*count;
  return items;
}
