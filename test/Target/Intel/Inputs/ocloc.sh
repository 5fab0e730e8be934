#!/bin/sh
# ocloc.sh FOLDER: compiles the IR on standard input with Intel's compiler, and prints the machine code of its variants
# with block loads. The exit status of ocloc proves little, since it drops what it does not know.
set -e
rm -rf "$1" && mkdir -p "$1" && cd "$1"
tt-translate --emit=obj -o module.spv
ocloc compile -q -spirv_input -file module.spv -device pvc -options -cl-intel-enable-auto-large-GRF-mode \
  -output binary -output_no_suffix >&2
ocloc disasm -q -file binary -device pvc -dump parts >&2
for code in parts/*_blocks*KernelHeap.dat; do
  iga64 -d -p=xehpc -Xprint-ldst "$code"
done
