// Every dialect.

#ifndef TT_IR_DIALECT_ALL_H
#define TT_IR_DIALECT_ALL_H

#include "tt/IR/Dialect/AMDGCN.h"
#include "tt/IR/Dialect/Affine.h"
#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/Async.h"
#include "tt/IR/Dialect/Bufferization.h"
#include "tt/IR/Dialect/Builtin.h"
#include "tt/IR/Dialect/CF.h"
#include "tt/IR/Dialect/Complex.h"
#include "tt/IR/Dialect/Func.h"
#include "tt/IR/Dialect/GPU.h"
#include "tt/IR/Dialect/Index.h"
#include "tt/IR/Dialect/LLVM.h"
#include "tt/IR/Dialect/Linalg.h"
#include "tt/IR/Dialect/MLProgram.h"
#include "tt/IR/Dialect/Math.h"
#include "tt/IR/Dialect/MemRef.h"
#include "tt/IR/Dialect/PTX.h"
#include "tt/IR/Dialect/Region.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/SIMT.h"
#include "tt/IR/Dialect/SPIRV.h"
#include "tt/IR/Dialect/Shapes.h"
#include "tt/IR/Dialect/TMTensor.h"
#include "tt/IR/Dialect/Tensor.h"
#include "tt/IR/Dialect/Triton.h"
#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/IR/Dialect/TritonNvidiaGPU.h"
#include "tt/IR/Dialect/UB.h"
#include "tt/IR/Dialect/Vector.h"
#include "tt/IR/Dialect/Xe.h"
#include "tt/IR/Dialect/XeGPU.h"

/// For tt_context_create.
extern tt_dialect *const tt_all_dialects[];

#endif
