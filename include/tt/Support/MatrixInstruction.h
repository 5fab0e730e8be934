// The matrix instructions that one warp issues on registers, as a table. Each bit of a lane's or a register's number in
// a fragment stands for one bit of the instruction's M, N or K, or of the number of the product if it computes several.
// A dot can use an instruction if each of those bits can be given to one bit of the tile, in all three layouts alike.

#ifndef TT_SUPPORT_MATRIXINSTRUCTION_H
#define TT_SUPPORT_MATRIXINSTRUCTION_H

#include "tt/Support/Chip.h"
#include "tt/Support/FragmentLayout.h"
#include "tt/Support/Scalar.h"

/// Bits are written as a letter (m, n, k, or p for the product) and a digit, the lowest of the number first.
typedef struct tt_fragment_form {
  const char *lanes, *registers;
} tt_fragment_form;

typedef enum tt_matrix_family { TT_FAMILY_MMA, TT_FAMILY_MFMA, TT_FAMILY_DPAS } tt_matrix_family;

typedef struct tt_matrix_instruction {
  tt_matrix_family family;
  int oldest;                // the first compute capability that has it
  int emulated, native_from; // capabilities from `emulated` on, and before `native_from`, only emulate it; 0 for none
  tt_number_format operand;  // an f32 is read as tf32, but for a run of one in MFMA; an integer has 8 bits
  tt_number_format sum;      // an integer has 32 bits
  tt_fragment_form a, b, c;
  bool along_m, along_n; // whether a thread's fragment of A, or of B, runs along that dimension and not along K
} tt_matrix_instruction;

/// The fastest come first. It ends with a row of zeros.
extern const tt_matrix_instruction tt_matrix_instructions[];

/// AMD's chips drop the instructions that NVIDIA's would emulate.
static inline bool tt_has_instruction(const tt_matrix_instruction *instruction, int capability) {
  if (instruction->family == TT_FAMILY_MMA)
    return capability >= instruction->oldest && capability < TT_CDNA2;
  if (instruction->family == TT_FAMILY_MFMA && capability >= TT_ANY_SPIRV)
    return false;
  return capability >= instruction->oldest && (!instruction->emulated || capability < instruction->emulated);
}
static inline bool tt_is_native(const tt_matrix_instruction *instruction, int capability) {
  return tt_has_instruction(instruction, capability) &&
         (!instruction->emulated || capability < instruction->emulated ||
          (instruction->native_from && capability >= instruction->native_from));
}
/// The instruction's size along 'm', 'n' or 'k', or for 'p' its number of products.
int tt_instruction_size(const tt_matrix_instruction *instruction, char letter);

/// The index bits that vary within a thread's three fragments. A tile too small for a bit has zero there, and computes
/// copies.
typedef struct tt_matrix_tiling {
  const tt_matrix_instruction *instruction;
  tt_linear_map a, b, c;
  tt_linear_map steps; // from an instruction's number to its first K
} tt_matrix_tiling;

/// False unless the layouts fit the instruction. Any order of M, N and K will do if all three agree on it.
bool tt_tile_dot(const tt_matrix_instruction *instruction, const tt_layout *a, const tt_layout *b, const tt_layout *c,
                 tt_matrix_tiling *tiling);

typedef struct tt_dot_layouts {
  tt_layout a, b, c;
} tt_dot_layouts;

/// Layouts that fit the instruction, for a result of `shape` with `warps` by dimension. Where the tile allows, a thread
/// holds runs of `run` elements of A and of B, or the instruction's own if those are longer. A copy of an MFMA row
/// with `along_m` or `along_n` set gives runs along that dimension, whose elements go to different instructions.
tt_dot_layouts tt_layouts_for(const tt_matrix_instruction *instruction, const tt_tile_shape *shape, int64_t k,
                              const int *warps, int run);

#endif
