// RUN: tt-opt %s --cpu-set-target | FileCheck %s
// RUN: tt-opt %s --target=cpu --fp-fusion=off --cooperative --num-warps=8 | FileCheck %s --check-prefix=OPTIONS
// CHECK: module attributes {ttg.target = "cpu"}
// OPTIONS: module attributes {ttg.cooperative = true, "ttg.fp-fusion" = false, ttg.target = "cpu"}
module {
}
