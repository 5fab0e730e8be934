// Builds a word from single bytes of other words with the target's instruction for that. Shifts and masks would take
// up to eight instructions; this takes one, or two for each word of a transposed block of four.

#include "tt/Target/LLVM/Graph.h"

enum { WORD_BYTES = 4 };

typedef struct byte_source {
  tt_node *word;
  int index;
  bool is_single; // it is taken without its neighbour
} byte_source;

/// Finds the 32-bit word in which byte `index` of `node` lies.
static bool find_source(tt_graph *g, tt_node *node, int index, byte_source *source) {
  node = tt_ll_without_bitcast(node);
  int bytes = tt_ll_width(node->type) / 8;
  if (node->kind == TT_NODE_JOIN)
    return find_source(g, node->operands[2 * index / bytes], index % (bytes / 2), source);
  if (node->op == TT_EVAL_EXTUI && node->operands[0]->type == 8 && tt_ll_half_of(node->operands[0]))
    return find_source(g, index ? tt_ll_constant(g, 32, 0) : node->operands[0], 0, source);
  bool is_lone_half = bytes == 2 && source->is_single && node->kind != TT_NODE_HALF; // as one that is loaded
  if (bytes == WORD_BYTES || is_lone_half) {
    source->word = tt_ll_resize(g, tt_ll_as_integer(g, node), 32, false);
    source->index = index;
    return true;
  }
  source->is_single |= bytes == 1;
  if (node->op == TT_EVAL_TRUNCI && bytes == 1 && node->operands[0]->type == 32)
    return find_source(g, node->operands[0], 0, source);
  return node->kind == TT_NODE_HALF && find_source(g, node->operands[0], (int)node->bits * bytes + index, source);
}

/// The selector's digit for a byte of `first`, or else of the second word.
static unsigned digit(byte_source byte, const tt_node *first) {
  return (unsigned)byte.index + (byte.word == first ? 0 : WORD_BYTES);
}

/// Brings two bytes into one half of a word. The other half gets their neighbours, which may well be wanted too.
static void unite(tt_graph *g, byte_source pair[2]) {
  unsigned selector = digit(pair[0], pair[0].word) | digit(pair[1], pair[0].word) << 4, neighbours = selector ^ 0x11;
  bool is_high = pair[0].index % 2;
  selector = is_high ? selector << 8 | neighbours : neighbours << 8 | selector;
  pair[0].word = pair[1].word = g->arithmetic->pick_bytes(g, pair[0].word, pair[1].word, selector);
  pair[0].index = 2 * is_high;
  pair[1].index = 2 * is_high + 1;
}

/// The word other than the first byte's, or NULL if there are several.
static tt_node *second_word(const byte_source bytes[WORD_BYTES]) {
  tt_node *second = bytes[0].word;
  for (int i = 1; i < WORD_BYTES; i++) {
    if (bytes[i].word != bytes[0].word && second != bytes[0].word && bytes[i].word != second)
      return NULL;
    second = bytes[i].word == bytes[0].word ? second : bytes[i].word;
  }
  return second;
}

static tt_node *gather_pair(tt_graph *g, byte_source pair[2]) {
  tt_node *halves[2];
  unite(g, pair);
  tt_ll_unpack(g, pair[0].word, halves, 2);
  return halves[pair[0].index / 2];
}

static tt_node *gather_word(tt_graph *g, byte_source bytes[WORD_BYTES]) {
  for (byte_source *pair = bytes; !second_word(bytes); pair += 2)
    if (pair[0].word != pair[1].word)
      unite(g, pair);
  unsigned selector = 0;
  for (int i = 0; i < WORD_BYTES; i++)
    selector |= digit(bytes[i], bytes[0].word) << 4 * i;
  return g->arithmetic->pick_bytes(g, bytes[0].word, second_word(bytes), selector);
}

tt_node *tt_ll_gather_bytes(tt_graph *g, tt_node *packed) {
  if (!g->arithmetic->pick_bytes || (packed->type != 16 && packed->type != 32))
    return packed;
  byte_source bytes[WORD_BYTES] = {0};
  bool any_single = false;
  for (int i = 0; i < packed->type / 8; i++) {
    if (!find_source(g, packed, i, &bytes[i]))
      return packed;
    any_single |= bytes[i].is_single;
  }
  return !any_single ? packed : packed->type == 16 ? gather_pair(g, bytes) : gather_word(g, bytes);
}

tt_node *tt_ll_spread_bytes(tt_graph *g, tt_node *low, tt_node *high) {
  low = tt_ll_resize(g, low, 16, false);
  return tt_ll_gather_bytes(g, tt_ll_pack(g, (tt_node *[]){low, tt_ll_resize(g, high, 16, false)}, 2));
}
