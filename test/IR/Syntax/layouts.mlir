// Named layouts become linear ones. The expected bases follow from the layouts' definitions and the PTX ISA's fragments.
// RUN: tt-opt %s | FileCheck %s

#blocked = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [8, 4], warpsPerCTA = [2, 1], order = [1, 0]}>
#mma = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [1, 1], instrShape = [16, 8]}>
#swizzled = #ttg.swizzled_shared<{vec = 2, perPhase = 1, maxPhase = 2, order = [1, 0]}>
#smem = #ttg.shared_memory

// CHECK: #linear = #ttg.linear<{register = {{\[}}[0, 1], [0, 8]], lane = {{\[}}[0, 2], [0, 4], [1, 0], [2, 0], [4, 0]], warp = {{\[}}[8, 0]], block = []}>
// CHECK: #linear1 = #ttg.linear<{register = [], lane = {{\[}}[0, 0], [0, 0], [1, 0], [2, 0], [0, 0]], warp = {{\[}}[0, 0]], block = []}>
// CHECK: #linear2 = #ttg.linear<{register = [], lane = {{\[}}[0], [0], [1], [2], [4]], warp = {{\[}}[8]], block = []}>
// CHECK: #linear3 = #ttg.linear<{register = {{\[}}[0, 1], [8, 0]], lane = {{\[}}[0, 2], [0, 4], [1, 0], [2, 0], [4, 0]], warp = [], block = []}>
// CHECK: #linear4 = #ttg.linear<{register = {{\[}}[1, 0], [8, 0]], lane = {{\[}}[2, 0], [4, 0], [0, 1], [0, 2], [0, 4]], warp = [], block = []}>
// CHECK: #shared = #ttg.shared_linear<{offset = {{\[}}[0, 1], [0, 2], [1, 2], [2, 0]], block = []}>
// CHECK: #shared1 = #ttg.shared_linear<{offset = [], block = [], rank = 2}>
// CHECK: tensor<16x16xf32, #linear>, tensor<4x1xf32, #linear1>, tensor<16xf32, #linear2>, tensor<16x8xf32, #linear3>,
// CHECK-SAME: tensor<16x8xf16, #linear4>, !ttg.memdesc<3x4x4xf16, #shared, #ttg.shared_memory, mutable>
tt.func private @f(tensor<16x16xf32, #blocked>, tensor<4x1xf32, #blocked>,
                   tensor<16xf32, #ttg.slice<{dim = 1, parent = #blocked}>>, tensor<16x8xf32, #mma>,
                   tensor<16x8xf16, #ttg.dot_op<{opIdx = 1, parent = #mma, kWidth = 2}>>,
                   !ttg.memdesc<3x4x4xf16, #swizzled, #smem, mutable>, !ttg.memdesc<1x1xf16, #swizzled>)
