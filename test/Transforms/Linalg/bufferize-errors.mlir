// RUN: tt-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics \
// RUN:   --linalg-comprehensive-module-bufferize

func.func @new_result() -> tensor<4xf32> {
  %t = tensor.empty() : tensor<4xf32>
  // expected-error @+1 {{result 0 is not in the buffer of a parameter, so it needs allow-return-memref}}
  return %t : tensor<4xf32>
}

// -----

// expected-error @+1 {{cannot bufferize a function that returns a tensor and has no body}}
func.func private @elsewhere() -> tensor<4xf32>

// -----

func.func @unknown(%t: tensor<4xf32>) {
  // expected-error @+1 {{cannot bufferize other.op; with allow-unknown-ops it keeps its tensors}}
  "other.op"(%t) : (tensor<4xf32>) -> ()
  return
}

// -----

func.func private @change(tensor<*xf32> {bufferization.writable = true})

func.func @unranked(%t: tensor<*xf32> {bufferization.writable = false}) {
  // expected-error @+1 {{cannot copy a tensor of unknown rank}}
  call @change(%t) : (tensor<*xf32>) -> ()
  return
}

// -----

func.func @two_entries(%t: tensor<4xf32>, %c: i1) -> tensor<4xf32> {
  // expected-error @+1 {{cannot bufferize tensors among branches that do not form nested loops and conditions}}
  cf.cond_br %c, ^a, ^b
^a:
  cf.cond_br %c, ^b, ^done
^b:
  cf.br ^a
^done:
  return %t : tensor<4xf32>
}
