// v_mfma's fragments, against values worked out from AMD's tables: A[i][k] = i + 1 and B[k][j] = j where k is 5, so that
// D[i][j] = (i + 1) j. With runs of four, k = 5 is item 1 of lanes 16 to 31, and lane 35 holds D[8..11][3].

// RUN: tt-run %s --device=interp --entry=layout | FileCheck %s
// CHECK: 27 30 33 36

// For f64, k = 1 is in the same lanes, and lane 35 holds rows 2, 6, 10 and 14.
// CHECK-NEXT: 9 21 33 45

// RUN: tt-run %s --device=interp --entry=denormals | FileCheck %s --check-prefix=KEPT
// RUN: sed s/gfx942/gfx90a/ %s | tt-run --device=interp --entry=denormals | FileCheck %s --check-prefix=FLUSHED
// KEPT: sum 0.000977
// FLUSHED: sum 0.000000

// RUN: sed s/gfx942/sm_90a/ %s | not tt-run --device=interp --entry=layout 2>&1 | FileCheck %s --check-prefix=NARROW
// NARROW: error: amdgcn.mfma needs AMD's waves of 64 lanes

module attributes {ttg.target = "gfx942", "ttg.num-warps" = 1 : i32} {
  gpu.module @kernels {
    gpu.func @layout() kernel {
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c16 = arith.constant 16 : i32
      %c35 = arith.constant 35 : i32
      %zero = arith.constant 0.0 : f16
      %zeros = arith.constant dense<0.0> : vector<4xf32>
      %wide_zeros = arith.constant dense<0.0> : vector<4xf64>
      %id = gpu.thread_id x
      %lane = arith.index_cast %id : index to i32
      %group = arith.divui %lane, %c16 : i32
      %chosen = arith.cmpi eq, %group, %c1 : i32
      %j = arith.remui %lane, %c16 : i32
      %next = arith.addi %j, %c1 : i32
      %row = arith.select %chosen, %next, %c0 : i32

      %x = arith.sitofp %row : i32 to f16
      %y = arith.sitofp %j : i32 to f16
      %a = simt.concat %zero, %x, %zero, %zero : (f16, f16, f16, f16) -> vector<4xf16>
      %b = simt.concat %zero, %y, %zero, %zero : (f16, f16, f16, f16) -> vector<4xf16>
      %d = amdgcn.mfma %a, %b, %zeros : vector<4xf16> * vector<4xf16> -> vector<4xf32>

      %wide_x = arith.sitofp %row : i32 to f64
      %wide_y = arith.sitofp %j : i32 to f64
      %wide_a = vector.broadcast %wide_x : f64 to vector<1xf64>
      %wide_b = vector.broadcast %wide_y : f64 to vector<1xf64>
      %wide_d = amdgcn.mfma %wide_a, %wide_b, %wide_zeros : vector<1xf64> * vector<1xf64> -> vector<4xf64>

      %prints = arith.cmpi eq, %lane, %c35 : i32
      scf.if %prints {
        %e = arith.fptosi %d : vector<4xf32> to vector<4xi32>
        %f = arith.fptosi %wide_d : vector<4xf64> to vector<4xi32>
        %e0 = vector.extract %e[0] : i32 from vector<4xi32>
        %e1 = vector.extract %e[1] : i32 from vector<4xi32>
        %e2 = vector.extract %e[2] : i32 from vector<4xi32>
        %e3 = vector.extract %e[3] : i32 from vector<4xi32>
        %f0 = vector.extract %f[0] : i32 from vector<4xi32>
        %f1 = vector.extract %f[1] : i32 from vector<4xi32>
        %f2 = vector.extract %f[2] : i32 from vector<4xi32>
        %f3 = vector.extract %f[3] : i32 from vector<4xi32>
        simt.printf "%d %d %d %d\n", %e0, %e1, %e2, %e3 : i32, i32, i32, i32
        simt.printf "%d %d %d %d\n", %f0, %f1, %f2, %f3 : i32, i32, i32, i32
      }
      gpu.return
    }

    gpu.func @denormals() kernel {
      %tiny = arith.constant dense<0x0001> : vector<4xf16>
      %large = arith.constant dense<1024.0> : vector<4xf16>
      %zeros = arith.constant dense<0.0> : vector<4xf32>
      %d = amdgcn.mfma %tiny, %large, %zeros : vector<4xf16> * vector<4xf16> -> vector<4xf32>
      %first = vector.extract %d[0] : f32 from vector<4xf32>
      %wide = arith.extf %first : f32 to f64
      simt.printf "sum %f\n", %wide : f64
      gpu.return
    }
  }
}
