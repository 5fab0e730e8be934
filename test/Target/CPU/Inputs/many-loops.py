"""Prints a kernel, as the CPU's pipeline leaves it, with many loops that add to the same four numbers."""

V, P = "vector<4xi32>", "vector<4x!tt.ptr<i32>>"
print(f"""module attributes {{ttg.target = "cpu"}} {{
tt.func public @loops(%x: !tt.ptr<i32>, %n: i32) attributes {{tt.on_buffers}} {{
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %lanes = arith.constant dense<[0, 1, 2, 3]> : {V}
  %xs = vector.broadcast %x : !tt.ptr<i32> to {P}
  %at = tt.addptr %xs, %lanes : {P}, {V}""")
for _ in range(70):
    print(f"""  scf.for %i = %zero to %n step %one : i32 {{
    %old = tt.load %at : {P}
    %new = arith.addi %old, %lanes : {V}
    tt.store %at, %new : {P}
  }}""")
print("  tt.return\n}\n}")
