// A launch fits its kernel, and a reduction its values.
// RUN: tt-opt %s --split-input-file --verify-diagnostics

func.func @f(%n: index) {
  // expected-error @+1 {{@absent is no gpu.module}}
  gpu.launch_func @absent::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}
// -----
gpu.module @m {
  gpu.func @k(%x: f32) kernel { gpu.return }
  gpu.func @plain() { gpu.return }
}
func.func @f(%n: index) {
  // expected-error @+1 {{@m has no kernel @plain}}
  gpu.launch_func @m::@plain blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}
// -----
gpu.module @m {
  gpu.func @k(%x: f32) kernel { gpu.return }
  gpu.func @plain() { gpu.return }
}
func.func @f(%n: index) {
  // expected-error @+1 {{has type index, but must have f32}}
  gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%n : index)
  return
}
// -----
func.func @f(%n: index) {
  // expected-error @+1 {{three ids and three sizes}}
  gpu.launch blocks(%x) in (%s = %n)
  return
}
// -----
func.func @f(%x: f32) {
  // expected-error @+1 {{needs either a kind, such as add, or a body}}
  %0 = gpu.all_reduce %x {} : (f32) -> f32
  return
}
// -----
func.func @f(%x: f32) {
  // expected-error @+1 {{powers of two}}
  %0 = gpu.subgroup_reduce add %x cluster(size = 3) : (f32) -> f32
  return
}
// -----
func.func @f(%x: f32) {
  // expected-error @+1 {{needs an !async.value, not f32}}
  async.await %x : f32
  return
}
