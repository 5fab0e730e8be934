// What is added to a dot may become its accumulator. A product of whole numbers is exact, but its partial sums then
// round the addend, and that is no fault.
// RUN: tt-opt %s --fp-fusion=off --target=sm_90a --verify-by-execution=interp -o /dev/null \
// RUN:   --arg=random:64x64:-3:4 --arg=random:64x64:-3:4 --arg=random:64x64:any
// RUN: tt-opt %s --target=cpu --verify-by-execution=cpu -o /dev/null \
// RUN:   --arg=random:64x64:-3:4 --arg=random:64x64:-3:4 --arg=random:64x64

#same = affine_map<(i, j) -> (i, j)>
!half = tensor<64x64xf16>
!single = tensor<64x64xf32>
func.func @main(%a: !half, %b: !half, %addend: !single) -> (!single, !single, !single) {
  %zeros = arith.constant dense<0.0> : !single
  %product = linalg.matmul ins(%a, %b : !half, !half) outs(%zeros : !single) -> !single
  %sum = arith.addf %product, %addend : !single
  %reversed = linalg.matmul ins(%b, %a : !half, !half) outs(%zeros : !single) -> !single
  %named_sum = linalg.add ins(%addend, %reversed : !single, !single) outs(%zeros : !single) -> !single
  %square = linalg.matmul ins(%a, %a : !half, !half) outs(%zeros : !single) -> !single
  %in_place = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%addend : !single) outs(%square : !single) {
  ^bb0(%x: f32, %old: f32):
    %new = arith.addf %x, %old : f32
    linalg.yield %new : f32
  } -> !single
  return %sum, %named_sum, %in_place : !single, !single, !single
}
