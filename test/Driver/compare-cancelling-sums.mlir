// Whole numbers that cancel first leave the fraction exact. A target's order need not, and that is no fault.
// RUN: tt-opt %s --fp-fusion=off --target=cpu --verify-by-execution=cpu -o /dev/null \
// RUN:   --arg=random:114x3x4 --arg=random:159x3x4:-3:4 --arg=random:1x4 --arg=random:3x4:-3:4 --arg=3 --arg=4 --arg=273

#map = affine_map<(d0, d1) -> (0, d1)>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map3 = affine_map<(d0, d1, d2) -> (d1, d2)>
#map4 = affine_map<(d0, d1, d2) -> (d0, d1)>
module {
  func.func @main(%arg0: tensor<114x?x?xbf16>, %arg1: tensor<159x?x?xbf16>, %arg2: tensor<1x?xbf16>, %arg3: tensor<?x?xbf16>, %arg4: index, %arg5: index, %arg6: index) -> tensor<?x?x6xbf16> {
    %0 = arith.constant 0 : index
    %1 = arith.constant 1 : index
    %2 = tensor.concat dim(0) %arg0, %arg1 : (tensor<114x?x?xbf16>, tensor<159x?x?xbf16>) -> tensor<?x?x?xbf16>
    %3 = tensor.empty(%arg4, %arg5) : tensor<?x?xbf16>
    %4 = linalg.generic {indexing_maps = [#map, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg2, %arg3 : tensor<1x?xbf16>, tensor<?x?xbf16>) outs(%3 : tensor<?x?xbf16>) {
    ^bb0(%arg7: bf16, %arg8: bf16, %arg9: bf16):
      %5 = arith.minnumf %arg7, %arg8 : bf16
      %6 = linalg.index 0 : index
      %7 = arith.index_cast %6 : index to i32
      %8 = arith.sitofp %7 : i32 to bf16
      %9 = arith.minnumf %5, %8 : bf16
      linalg.yield %9 : bf16
    } -> tensor<?x?xbf16>
    %10 = arith.constant 0.000000e+00 : bf16
    %11 = tensor.empty(%arg6, %arg4) : tensor<?x?xbf16>
    %12 = linalg.fill ins(%10 : bf16) outs(%11 : tensor<?x?xbf16>) -> tensor<?x?xbf16>
    %13 = linalg.generic {indexing_maps = [#map2, #map3, #map4], iterator_types = ["parallel", "parallel", "reduction"]} ins(%2, %4 : tensor<?x?x?xbf16>, tensor<?x?xbf16>) outs(%12 : tensor<?x?xbf16>) {
    ^bb0(%arg12: bf16, %arg13: bf16, %arg14: bf16):
      %14 = arith.mulf %arg12, %arg13 : bf16
      %15 = arith.addf %arg14, %14 : bf16
      linalg.yield %15 : bf16
    } -> tensor<?x?xbf16>
    %16 = tensor.empty(%arg6, %arg4) : tensor<?x?x6xbf16>
    %17 = linalg.broadcast ins(%13 : tensor<?x?xbf16>) outs(%16 : tensor<?x?x6xbf16>) dimensions = [2]
    func.return %17 : tensor<?x?x6xbf16>
  }
}
