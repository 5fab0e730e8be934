// Each function is right just if its argument is 4.

func.func private @ones(%n: index) -> tensor<?xf32> {
  %one = arith.constant 1.0 : f32
  %t = tensor.splat %one[%n] : tensor<?xf32>
  return %t : tensor<?xf32>
}

func.func @product(%n: index) -> tensor<f32> {
  %a = call @ones(%n) : (index) -> tensor<?xf32>
  %b = arith.constant dense<1.0> : tensor<4xf32>
  %zero = arith.constant dense<0.0> : tensor<f32>
  %0 = linalg.dot ins(%a, %b : tensor<?xf32>, tensor<4xf32>) outs(%zero : tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

func.func @sum(%n: index) -> tensor<?xf32> {
  %four = arith.constant 4 : index
  %a = call @ones(%n) : (index) -> tensor<?xf32>
  %b = call @ones(%four) : (index) -> tensor<?xf32>
  %0 = arith.addf %a, %b : tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @window(%n: index) -> tensor<?xf32> {
  %image = arith.constant dense<1.0> : tensor<6xf32>
  %filter = arith.constant dense<1.0> : tensor<3xf32>
  %init = call @ones(%n) : (index) -> tensor<?xf32>
  %0 = linalg.conv_1d ins(%image, %filter : tensor<6xf32>, tensor<3xf32>) outs(%init : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @cast(%n: index) -> tensor<4xf32> {
  %a = call @ones(%n) : (index) -> tensor<?xf32>
  %0 = tensor.cast %a : tensor<?xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

func.func @slice(%n: index) -> tensor<?xf32> {
  %a = arith.constant dense<[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]> : tensor<6xf32>
  %0 = tensor.extract_slice %a[2] [%n] [1] : tensor<6xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @reshape(%n: index) -> tensor<?x2xf32> {
  %two = arith.constant 2 : index
  %a = call @ones(%n) : (index) -> tensor<?xf32>
  %0 = tensor.expand_shape %a [[0, 1]] output_shape [%two, 2] : tensor<?xf32> into tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}
