"""Prints a kernel whose loop has a body of many rounds. Each uses the program's id, the counter and earlier rounds."""

T, P, ROUNDS = "tensor<32xi32>", "tensor<32x!tt.ptr<i32>>", 270
print(f"""tt.func public @long(%x: !tt.ptr<i32>, %y: !tt.ptr<i32>, %n: i32) {{
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %size = arith.constant 32 : i32
  %i = tt.make_range {{start = 0 : i32, end = 32 : i32}} : {T}
  %xs = tt.splat %x : !tt.ptr<i32> -> {P}
  %from = tt.addptr %xs, %i : {P}, {T}
  %first = tt.load %from : {P}
  %last:2 = scf.for %trip = %zero to %n step %one iter_args(%v0 = %first, %s0 = %n) -> ({T}, i32) : i32 {{""")
for r in range(ROUNDS):
    print(f"""    %r{r} = "tt.reduce"(%v{r}) <{{axis = 0 : i32}}> ({{
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      tt.reduce.return %sum : i32
    }}) : ({T}) -> i32
    %id{r} = tt.{"get_program_id" if r % 2 else "get_num_programs"} x : i32
    %t{r} = arith.xori %r{r}, %{f"id{r}" if r % 3 else "trip"} : i32
    %s{r + 1} = arith.addi %t{r}, %s{r // 2} : i32
    %w{r} = tt.splat %s{r + 1} : i32 -> {T}
    %v{r + 1} = arith.subi %w{r}, %v{r // 2} : {T}""")
print(f"""    scf.yield %v{ROUNDS}, %s{ROUNDS} : {T}, i32
  }}
  %id = tt.get_program_id x : i32
  %start = arith.muli %id, %size : i32
  %row = tt.addptr %y, %start : !tt.ptr<i32>, i32
  %ys = tt.splat %row : !tt.ptr<i32> -> {P}
  %to = tt.addptr %ys, %i : {P}, {T}
  tt.store %to, %last#0 : {P}
  tt.return
}}""")
