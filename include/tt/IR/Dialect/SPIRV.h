// SPIR-V in MLIR's spelling. Its instructions and enumerants are known by their names in SPIRV-Headers' grammar.

#ifndef TT_IR_DIALECT_SPIRV_H
#define TT_IR_DIALECT_SPIRV_H

#include "tt/IR/Dialect/SPIRV/Ops.h"
#include "tt/IR/SPIRVTypes.h"

#define TT_SPIRV_TARGET_ENV_ATTR "spirv.target_env"
#define TT_SPIRV_ABI_ATTR "spirv.entry_point_abi"

// The grammar. A kind is "Op", "OpenCL.std", or an enumeration such as "StorageClass".

typedef struct tt_spirv_entry {
  const char *name; // NULL if there is no such entry
  uint32_t value;
  // With spaces between the items:
  const char *operands;     // their kinds, each with ? if it is optional or * if it repeats
  const char *capabilities; // any of which allows it; of a capability, those that it implies
  const char *extension;    // that brings it to SPIR-V 1.2, or ""
} tt_spirv_entry;

tt_spirv_entry tt_spirv_named(const char *kind, const char *name);
tt_spirv_entry tt_spirv_numbered(const char *kind, uint32_t value);
bool tt_spirv_is_enumeration(const char *kind);
bool tt_spirv_is_mask(const char *kind);
/// The value of an enumerant, or of a mask such as "Volatile|Aligned". False if the grammar lacks a name.
bool tt_spirv_value(const char *kind, const char *names, uint32_t *value);
/// The instruction that an op stands for, in "OpenCL.std" if `*is_extended`. Its name is NULL for the structural ops.
tt_spirv_entry tt_spirv_instruction_of(tt_op_info *info, bool *is_extended);
/// The enumeration whose names a declared attribute holds, or NULL.
const char *tt_spirv_kind_of(const tt_prop_info *prop);

// Attributes, which are kept as text.

/// `#spirv.vce<v1.0, [capabilities], [extensions]>`. The lists are stb_ds arrays of strings that the context owns.
typedef struct tt_spirv_vce {
  int minor_version;
  const char **capabilities, **extensions;
} tt_spirv_vce;

/// Reads the triple that `attr` is, or that a #spirv.target_env holds.
bool tt_read_spirv_vce(tt_context *ctx, tt_attr *attr, tt_spirv_vce *vce);
void tt_print_spirv_vce(const tt_spirv_vce *vce, tt_text *out);
void tt_free_spirv_vce(tt_spirv_vce *vce);
bool tt_spirv_lists(const char **list, const char *name);
/// Adds a capability, and the extension that it needs, unless they are listed.
void tt_add_spirv_capability(tt_spirv_vce *vce, const char *name);

/// `#spirv.entry_point_abi<workgroup_size = [64, 1, 1], subgroup_size = 16>`. What it leaves out is 0.
typedef struct tt_spirv_abi {
  int workgroup_size[3], subgroup_size;
} tt_spirv_abi;

bool tt_read_spirv_abi(tt_attr *attr, tt_spirv_abi *abi);
tt_attr *tt_spirv_abi_attr(tt_context *ctx, const tt_spirv_abi *abi);

/// What the indices of an access chain or a composite op reach in one step. NULL if `type` has no elements.
tt_type *tt_spirv_member_type(tt_type *type);

#endif
