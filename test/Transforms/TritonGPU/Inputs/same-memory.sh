#!/bin/sh
# Usage: same-memory.sh BEFORE AFTER INPUT KERNEL. Checks that KERNEL(in, out, n) writes the same in two files of IR.
set -eu
for side in 1 2; do
  [ $side = 1 ] && file=$1 || file=$2
  tt-run "$file" --device=interp --entry="$4" --grid=1 --arg="@$3" --arg="@$3" --arg=64 --save="1=$3.$side.npy"
done
cmp "$3.1.npy" "$3.2.npy"
! cmp -s "$3" "$3.1.npy"
