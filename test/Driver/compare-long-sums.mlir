// A long sum of nearly equal f64s depends on its order, which the comparison allows for.
// RUN: tt-opt %s --fp-fusion=off --target=cpu --num-warps=16 --num-stages=4 --verify-by-execution=cpu --grid=1,1,1 --arg=random:2344:-3:4 -o /dev/null

!t = tensor<2344xf64>
func.func @main(%x: !t) -> !t {
  %once = linalg.softmax dimension(0) ins(%x : !t) outs(%x : !t) -> !t
  %twice = linalg.softmax dimension(0) ins(%once : !t) outs(%x : !t) -> !t
  return %twice : !t
}
