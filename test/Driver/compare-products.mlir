// A negative factor turns an upward error into a downward one, which must not hide that a softmax may stray.
// RUN: tt-run %s --device=cpu --compare --arg=random:2048x25:-3:4 --arg=random:2048x25:-3:-2

!t = tensor<?x25xf16>
func.func @main(%x: !t, %factors: !t) -> !t {
  %weights = linalg.softmax dimension(1) ins(%x : !t) outs(%x : !t) -> !t
  %products = arith.mulf %weights, %factors : !t
  return %products : !t
}
