// Intel's compiler makes dpas and 2D block loads of our calls. In its disassembly, d16v is a load that packs and d32t
// one that transposes. Scratch memory is where it would spill to. From the first load to the last product, nothing goes
// through local memory (slm), and in a matmul nothing passes between lanes (r[a0]), however its operands lie.

// REQUIRES: ocloc
// DEFINE: %{moves} = 'slm|r\[a0'
// DEFINE: %{code} = tt-opt --target=pvc | sh %S/Inputs/ocloc.sh %t > %t.s && \
// DEFINE:   sed -n '/load_block2d/,$p' %t.s | tac | sed -n '/dpas/,$p' | not grep -E %{moves} && \
// DEFINE:   FileCheck %s --input-file=%t.s --implicit-check-not=scratch
// RUN: %python %S/Inputs/block_dots.py --print=f16:nn | %{code} --check-prefixes=PLAIN,PACKED,F16
// RUN: %python %S/Inputs/block_dots.py --print=bf16:nt | %{code} --check-prefixes=PLAIN,TURNED,BF16
// RUN: %python %S/Inputs/block_dots.py --print=f16:tn | %{code} --check-prefixes=TURNED,PACKED,F16
// RUN: %python %S/Inputs/block_dots.py --print=i8:nn | %{code} --check-prefix=BYTES
// RUN: sed -n 's|^// MATMUL: ||p' %s | %{code} --check-prefixes=PLAIN,PACKED,BF16
// REDEFINE: %{moves} = slm
// RUN: cat %s | %{code} --check-prefixes=PLAIN,TURNED,PACKED,F16

// PLAIN-DAG: load_block2d.ugm.d16.a64
// PACKED-DAG: load_block2d.ugm.d16v.a64
// TURNED-DAG: load_block2d.ugm.d32t.a64
// F16-DAG: dpas.8x8 {{.*}}:f {{.*}}:hf {{.*}}:hf
// BF16-DAG: dpas.8x8 {{.*}}:f {{.*}}:bf {{.*}}:bf
// BYTES-DAG: load_block2d.ugm.d8.a64
// BYTES-DAG: load_block2d.ugm.d8v.a64
// BYTES-DAG: dpas.8x8 {{.*}}:d {{.*}}:b {{.*}}:b

!heads = tensor<4x256x64xf16>
func.func @attention(%q: !heads, %k: !heads, %v: !heads) -> !heads {
  %empty = tensor.empty() : !heads
  %result = tm_tensor.attention ins(%q, %k, %v : !heads, !heads, !heads) outs(%empty : !heads) -> !heads
  return %result : !heads
}

// MATMUL: !factor = tensor<512x512xbf16>
// MATMUL: !sum = tensor<512x512xf32>
// MATMUL: func.func @matmul(%a: !factor, %b: !factor, %c: !sum) -> !sum {
// MATMUL:   %result = linalg.matmul ins(%a, %b : !factor, !factor) outs(%c : !sum) -> !sum
// MATMUL:   return %result : !sum
// MATMUL: }
