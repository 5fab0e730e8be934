#!/bin/sh
# Stands in for ptxas, and makes its flags the object. With OLD set, it knows only those of CUDA 12.6.
flags=
while [ "$1" != -o ]; do
  case $OLD$1 in
  1--split-compile*) echo "ptxas fatal   : Unknown option '-split-compile'" && exit 255 ;;
  *.ptx) ;;
  *) flags="$flags $1" ;;
  esac
  shift
done
printf '%s' "flags$flags" >"$2"
