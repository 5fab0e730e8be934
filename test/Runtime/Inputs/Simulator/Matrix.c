// mma and wgmma, with the fragments and descriptors of the PTX ISA. Sums are taken in f64 and rounded once.

#include "Machine.h"

enum { ROWS = 16, MOST_COLUMNS = 256, MOST_DEPTH = 32, WARP_GROUP = 4, TF32_BITS = 0x1fff };
enum { D, A, B, C }; // the order of operands and of types

typedef struct product {
  int depth;
  double a[ROWS][MOST_DEPTH], b[MOST_COLUMNS][MOST_DEPTH];
} product;

static double decode(ptx_type type, uint64_t bits) {
  bits = tt_truncate_bits(bits, type.scalar.width) & ~(uint64_t)(type.is_tf32 ? TF32_BITS : 0);
  return ptx_is_float(type) ? tt_float_to_double(type.scalar.format, bits)
                            : (double)tt_sign_extend(bits, type.scalar.width);
}

static int per_register(ptx_type type) { return TT_MAX(32 / type.scalar.width, 1); }
static int length_of(const instruction *in, int which) {
  return in->operands[which].count * per_register(in->types[which]);
}

static double element_of(const thread *t, const instruction *in, int which, int i) {
  ptx_type type = in->types[which];
  return decode(type, *part_of(t, in, which, i / per_register(type)) >> i % per_register(type) * type.scalar.width);
}

/// Successive registers go down by 8 rows, and then on along K. B's rows are its columns.
static void read_fragment(const thread *lanes, const instruction *in, int which, int rows, double to[][MOST_DEPTH]) {
  int run = per_register(in->types[which]), bands = rows / 8;
  for (int lane = 0; lane < WARP; lane++)
    for (int i = 0; i < length_of(in, which); i++)
      to[lane / 4 + i / run % bands * 8][(i / run / bands * 4 + lane % 4) * run + i % run] =
          element_of(&lanes[lane], in, which, i);
}

static void write_sums(const thread *t, const instruction *in, const double *sums) {
  ptx_type type = in->types[D];
  for (int i = 0, run = per_register(type); i < length_of(in, D); i++) {
    uint64_t bits = ptx_is_float(type) ? tt_float_from_double(type.scalar.format, sums[i], TT_ROUND_TO_NEAREST_EVEN)
                                       : (uint32_t)(int64_t)sums[i];
    uint64_t *word = part_of(t, in, D, i / run);
    *word = i % run ? *word | bits << type.scalar.width : bits;
  }
}

/// `addend` is an operand, or -1.
static void accumulate(const thread *lanes, const instruction *in, const product *p, int addend) {
  double sums[MOST_COLUMNS / 2];
  for (int lane = 0; lane < WARP; lane++) {
    for (int i = 0; i < length_of(in, D); i++) {
      const double *row = p->a[lane / 4 + i / 2 % 2 * 8], *column = p->b[i / 4 * 8 + lane % 4 * 2 + i % 2];
      double sum = addend < 0 ? 0 : element_of(&lanes[lane], in, addend, i);
      for (int k = 0; k < p->depth; k++)
        sum += row[k] * column[k];
      sums[i] = sum;
    }
    write_sums(&lanes[lane], in, sums);
  }
}

/// Element k of row or column `line`, in the product of Volta's m8n8k4 that `lane` takes part in.
static double volta_element(const thread *lanes, const instruction *in, int which, int lane, int line, int k) {
  bool along_k = which == A ? says(in, "k4.row") : says(in, ".col.f");
  return element_of(&lanes[(lane & 12) + line / 4 * 16 + (along_k ? line % 4 : k)], in, which, along_k ? k : line % 4);
}

static void run_volta_mma(const thread *lanes, const instruction *in) {
  double sums[WARP][8];
  bool is_f32 = in->types[D].scalar.width == 32;
  for (int lane = 0; lane < WARP; lane++)
    for (int i = 0; i < 8; i++) {
      int row = lane / 16 * 4 + (is_f32 ? (lane & 1) + (i & 2) : lane % 4);
      int column = is_f32 ? (i & 4) + (lane & 2) + (i & 1) : i;
      sums[lane][i] = element_of(&lanes[lane], in, C, i);
      for (int k = 0; k < 4; k++)
        sums[lane][i] += volta_element(lanes, in, A, lane, row, k) * volta_element(lanes, in, B, lane, column, k);
    }
  for (int lane = 0; lane < WARP; lane++)
    write_sums(&lanes[lane], in, sums[lane]);
}

void sim_run_mma(thread *lanes, uint32_t mask, const instruction *in) {
  if (mask != UINT32_MAX)
    sim_fault(&lanes[__builtin_ctz(mask)], "some lanes have exited");
  if (length_of(in, D) == 8) {
    run_volta_mma(lanes, in);
    return;
  }
  product p;
  p.depth = 4 * length_of(in, B);
  read_fragment(lanes, in, A, 4 * length_of(in, D), p.a);
  read_fragment(lanes, in, B, 8, p.b);
  accumulate(lanes, in, &p, C);
}

static void read_shared(const thread *t, const instruction *in, int which, bool transposed, int first, int rows,
                        double to[][MOST_DEPTH]) {
  static const int spans[] = {16, 128, 64, 32};
  uint64_t descriptor = *part_of(t, in, which, 0);
  int start = (int)(descriptor & 0x3fff) << 4, leading = (int)(descriptor >> 16 & 0x3fff) << 4;
  int stride = (int)(descriptor >> 32 & 0x3fff) << 4, span = spans[descriptor >> 62];
  int bytes = bytes_of(in->types[which]), run = 16 / bytes;
  // Without a swizzle, a transposed operand's two offsets change places.
  bool swaps = transposed && span == 16;
  for (int row = 0; row < rows; row += transposed ? run : 1)
    for (int k = 0; k < 2 * run; k += transposed ? 1 : run) {
      int line = transposed ? k : first + row, along = (transposed ? first + row : k) * bytes;
      int address = start + line / 8 * (swaps ? leading : stride) + line % 8 * span +
                    along / span * (swaps ? stride : leading) + along % span;
      const char *piece = sim_memory(t, SHARED, (uint64_t)swizzled(address, span), 16, 16);
      for (int i = 0; i < run; i++) {
        uint64_t bits = 0;
        memcpy(&bits, piece + i * bytes, (size_t)bytes);
        to[row + (transposed ? i : 0)][k + (transposed ? 0 : i)] = decode(in->types[which], bits);
      }
    }
}

/// Each warp computes its own rows. After B come whether to add, the signs of floats, and whether to transpose.
void sim_run_wgmma(thread *lanes, uint32_t mask, const instruction *in) {
  enum { ADDS = 3, TRANSPOSES_A = 6 };
  if (mask != UINT32_MAX)
    sim_fault(&lanes[__builtin_ctz(mask)], "some lanes have exited");
  bool may_transpose = in->types[A].scalar.width == 16;
  int warp = (int)(lanes - lanes->block->threads) / WARP % WARP_GROUP;
  product p;
  p.depth = 32 / bytes_of(in->types[A]);
  if (in->operands[A].count > 1)
    read_fragment(lanes, in, A, ROWS, p.a);
  else
    read_shared(lanes, in, A, may_transpose && word_of(lanes, in, TRANSPOSES_A), ROWS * warp, ROWS, p.a);
  read_shared(lanes, in, B, may_transpose && word_of(lanes, in, in->count - 1), 0, 2 * length_of(in, D), p.b);
  accumulate(lanes, in, &p, word_of(lanes, in, ADDS) & 1 ? D : -1);
}
