#!/bin/sh
# run-on-host.sh LOWERED.mlir FLAG...: tt-run --device=hip, with the mock of HIP running the emitter's LLVM IR on the host.
set -e
tt-translate "$1" --emit=llvm | python3 "$(dirname "$0")/on_host.py" "$1.so"
MOCK_HIP_CHIP=$(grep -o -m1 'gfx[0-9a-f]*"' "$1" | tr -d '"') MOCK_HIP_KERNELS=$1.so exec tt-run --device=hip "$@"
