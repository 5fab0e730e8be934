#!/bin/sh
# Usage: same.sh BEFORE AFTER FUNCTION ARG... Checks that FUNCTION returns the same in two files of IR.
set -eu
before=$1 after=$2 entry=$3
shift 3
for arg; do
  set -- "$@" "--arg=$arg"
  shift
done
old=$(tt-run "$before" --device=interp --entry="$entry" "$@")
new=$(tt-run "$after" --device=interp --entry="$entry" "$@")
printf 'before:\n%s\nafter:\n%s\n' "$old" "$new"
[ -n "$old" ] && [ "$old" = "$new" ]
