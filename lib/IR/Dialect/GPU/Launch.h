// The groups of operands of gpu.launch and gpu.launch_func. Each kind of size has three.

#ifndef TT_IR_DIALECT_GPU_LAUNCH_H
#define TT_IR_DIALECT_GPU_LAUNCH_H

enum { GRID = 1, BLOCK = 4, CLUSTER = 7, SHARED_BYTES = 10, KERNEL_OPERANDS = 11, ASYNC_OBJECT = 12 };

#endif
