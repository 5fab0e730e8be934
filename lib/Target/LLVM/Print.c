// Prints a graph as the body of an LLVM function: the nodes with effects, and those that they need.

#include "tt/Target/LLVM/Graph.h"

#include <inttypes.h>
#include <string.h>

void tt_ll_mark_live(tt_graph *g) {
  tt_node **work = NULL;
  for (tt_ll_block *block = g->entry; block; block = block->next)
    for (tt_node *node = block->first; node; node = node->next)
      if (node->effect == TT_LL_WRITES) {
        node->live = true;
        arrput(work, node);
      }
  while (arrlen(work)) {
    tt_node *node = arrpop(work);
    for (int i = 0; i < node->count; i++)
      if (!node->operands[i]->live) {
        node->operands[i]->live = true;
        arrput(work, node->operands[i]);
      }
  }
  arrfree(work);
}

static void place(tt_ll_block *block, tt_node *node) {
  node->late = false;
  for (int i = 0; node->kind != TT_NODE_PHI && i < node->count; i++)
    if (node->operands[i]->late)
      place(block, node->operands[i]);
  *(block->last ? &block->last->next : &block->first) = node;
  block->last = node;
}

/// What is computed from a late node is late too, so that its result waits in no register either.
static void sink_late_reads(tt_ll_block *block) {
  tt_node **waiting = NULL, *next = block->first;
  block->first = block->last = NULL;
  for (tt_node *node; (node = next);) {
    next = node->next;
    node->next = NULL;
    for (int i = 0; node->effect == TT_LL_PURE && node->kind != TT_NODE_PHI && i < node->count; i++)
      node->late |= node->operands[i]->late;
    if (node->late) {
      arrput(waiting, node);
      continue;
    }
    if (node->effect == TT_LL_WRITES) {
      for (int i = 0; i < arrlen(waiting); i++)
        if (waiting[i]->late)
          place(block, waiting[i]);
      arrfree(waiting);
    }
    place(block, node);
  }
  arrfree(waiting); // empty, as a block ends with a branch or a return
}

/// LLVM writes a float as the double of the same value. Widening in hardware would change a signalling NaN.
static uint64_t widen_float_bits(uint64_t bits) {
  if ((bits & 0x7f800000) == 0x7f800000)
    return bits >> 31 << 63 | UINT64_C(0x7ff) << 52 | (bits & 0x7fffff) << 29;
  return tt_float_from_double(TT_F64, tt_float_to_double(TT_F32, bits), TT_ROUND_TO_NEAREST_EVEN);
}

void tt_ll_print_constant(tt_text *out, tt_ll_type type, uint64_t bits) {
  unsigned low = bits & 0xffff, high = (unsigned)(bits >> 16);
  switch (type) {
  case 1: tt_text_puts(out, bits ? "true" : "false"); break;
  case TT_LL_HALF: tt_text_printf(out, "0xH%04X", low); break;
  case TT_LL_BFLOAT: tt_text_printf(out, "0xR%04X", low); break;
  case TT_LL_FLOAT: tt_text_printf(out, "0x%016" PRIX64, widen_float_bits(bits)); break;
  case TT_LL_DOUBLE: tt_text_printf(out, "0x%016" PRIX64, bits); break;
  case TT_LL_HALF2: tt_text_printf(out, "<half 0xH%04X, half 0xH%04X>", low, high); break;
  case TT_LL_BFLOAT2: tt_text_printf(out, "<bfloat 0xR%04X, bfloat 0xR%04X>", low, high); break;
  case TT_LL_SHORT2: tt_text_printf(out, "<i16 %u, i16 %u>", low, high); break;
  case TT_LL_POINTER: tt_text_puts(out, "null"); break;
  default: tt_text_printf(out, "%" PRId64, tt_sign_extend(bits, type));
  }
}

static void print_value(tt_text *out, const tt_node *node) {
  bool is_splat = node->lanes && (tt_ll_is_constant(node) || (node->kind == TT_NODE_NAME && *node->text != '%'));
  if (is_splat) {
    tt_text_puts(out, "splat (");
    tt_ll_print_type(out, node->type);
    tt_text_puts(out, " ");
  }
  if (node->kind == TT_NODE_CONSTANT)
    tt_ll_print_constant(out, node->type, node->bits);
  else if (node->kind == TT_NODE_NAME)
    tt_text_puts(out, node->text);
  else
    tt_text_printf(out, "%%v%d", node->id);
  if (is_splat)
    tt_text_puts(out, ")");
}

/// The type is spelled again at the use of each result, and assembly may have hundreds.
static bool has_named_type(const tt_node *node) {
  return node->type == TT_LL_STRUCT && node->kind == TT_NODE_CALL && *node->text != '@';
}

static void print_type(tt_text *out, const tt_node *node) {
  if (node->lanes)
    tt_text_printf(out, "<%d x ", node->lanes);
  if (has_named_type(node))
    tt_text_printf(out, "%%s%d", node->id);
  else if (node->type == TT_LL_STRUCT)
    tt_text_puts(out, node->members);
  else
    tt_ll_print_type(out, node->type);
  if (node->lanes)
    tt_text_puts(out, ">");
}

static void print_operands(tt_text *out, const tt_node *node, int count) {
  for (int i = 0; i < count; i++) {
    if (i)
      tt_text_puts(out, ", ");
    print_type(out, node->operands[i]);
    tt_text_puts(out, " ");
    print_value(out, node->operands[i]);
  }
}

/// Prints by a template, in which r is the node, t its type, x its text, 0 and 1 its operands, f its first operand
/// with its type, a all of them so, h the first one's type, w the narrower of the two widths, and n its `bits`. Each
/// follows a backquote.
static void print_template(tt_text *out, const tt_node *node, const char *template) {
  for (const char *mark; (mark = strchr(template, '`')); template = mark + 2) {
    tt_text_append(out, template, (size_t)(mark - template));
    switch (mark[1]) {
    case 'r': print_value(out, node); break;
    case 't': print_type(out, node); break;
    case 'x': tt_text_puts(out, node->text); break;
    case 'f': print_operands(out, node, 1); break;
    case 'a': print_operands(out, node, node->count); break;
    case 'n': tt_text_printf(out, "%" PRIu64, node->bits); break;
    case 'h': tt_ll_print_type(out, node->operands[0]->type); break;
    case 'w': tt_text_printf(out, "%d", TT_MIN(node->type, node->operands[0]->type)); break;
    default: print_value(out, node->operands[mark[1] - '0']);
    }
  }
  tt_text_puts(out, template);
}

static const char *template_of(const tt_node *node) {
  switch (node->kind) {
  case TT_NODE_BINARY: return "`r = `x `f, `1";
  case TT_NODE_CAST: return "`r = `x `f to `t";
  case TT_NODE_LIST: return node->type ? "`r = `x `a" : "`x `a";
  case TT_NODE_CALL: return node->type ? "`r = call `t `x(`a)" : "call void `x(`a)";
  case TT_NODE_FIELD: return "`r = extractvalue `f, `n";
  case TT_NODE_HALF:
    if (node->type == 16)
      return "`r = extractelement `f, i32 `n";
    return node->bits ? "`r.s = lshr `f, `w\n  `r = trunc `h `r.s to `t" : "`r = trunc `f to `t";
  case TT_NODE_JOIN:
    if (node->type == 32)
      return "`r.l = insertelement <2 x i16> poison, i16 `0, i32 0\n"
             "  `r.h = insertelement <2 x i16> `r.l, i16 `1, i32 1\n  `r = bitcast <2 x i16> `r.h to i32";
    return "`r.l = zext `h `0 to `t\n  `r.h = zext `h `1 to `t\n  `r.s = shl `t `r.h, `w\n  `r = or `t `r.l, `r.s";
  default: return "`r = phi `t ";
  }
}

static void print_node(tt_text *out, const tt_node *node) {
  tt_text_puts(out, "  ");
  print_template(out, node, template_of(node));
  for (int i = 0; node->kind == TT_NODE_PHI && i < node->count; i += 2) {
    tt_text_puts(out, i ? ", [" : "[");
    print_value(out, node->operands[i]);
    tt_text_printf(out, ", %s]", node->operands[i + 1]->text);
  }
  if (node->suffix)
    tt_text_puts(out, node->suffix);
  // Barriers and warp-wide instructions must stay in the control flow that they were written in.
  tt_text_puts(out, node->kind == TT_NODE_CALL && node->effect ? " convergent\n" : "\n");
}

void tt_ll_print(tt_graph *g, tt_text *out, tt_text *types, void (*on_call)(void *context, const tt_node *call),
                 void *context) {
  tt_ll_mark_live(g);
  for (tt_ll_block *block = g->entry; block; block = block->next) {
    if (g->has_late_reads)
      sink_late_reads(block);
    tt_text_printf(out, "%s:\n", block->label->text + 1);
    for (tt_node *node = block->first; node; node = node->next) {
      if (!node->live)
        continue;
      print_node(out, node);
      if (has_named_type(node))
        tt_text_printf(types, "%%s%d = type %s\n", node->id, node->members);
      if (node->kind == TT_NODE_CALL)
        on_call(context, node);
    }
  }
}

/// A truth value that an intrinsic takes is a flag, not data.
static void spread(tt_node *node, int lanes) {
  if (node->live)
    return;
  node->live = true;
  node->lanes = lanes;
  for (int i = 0; i < node->count; i++)
    if (node->kind != TT_NODE_CALL || node->operands[i]->type != 1 || !tt_ll_is_constant(node->operands[i]))
      spread(node->operands[i], lanes);
}

const char *tt_ll_print_lanes(tt_graph *g, tt_node *result, int lanes, tt_text *out) {
  spread(result, lanes);
  for (tt_node *node = g->entry->first; node; node = node->next)
    if (node->live)
      print_node(out, node);
  tt_text text = {0};
  print_value(&text, result);
  const char *operand = tt_arena_string(g->arena, text.chars, tt_text_length(&text));
  tt_text_free(&text);
  return operand;
}

void tt_ll_escape(tt_text *out, const char *text, size_t length) {
  for (size_t i = 0; i < length; i++) {
    unsigned char c = (unsigned char)text[i];
    if (c < ' ' || c > '~' || c == '"' || c == '\\')
      tt_text_append(out, (char[]){'\\', "0123456789ABCDEF"[c / 16], "0123456789ABCDEF"[c % 16]}, 3);
    else
      tt_text_append(out, &text[i], 1);
  }
}
