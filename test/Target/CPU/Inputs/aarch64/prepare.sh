# prepare.sh FOLDER PYTHON builds the runtime for AArch64. Within `FOLDER/emulated COMMAND`, tt-translate only
# passes its input on, and tt-run compiles it, links it and runs it under qemu.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../../../../..
rm -rf "$1" && mkdir -p "$1" && cd "$1"
sources=$(ls "$root"/lib/Runtime/CPU/*.c "$root"/lib/Runtime/*.c "$root"/lib/Support/*.c)
aarch64-linux-gnu-gcc -std=c17 -D_GNU_SOURCE -ffp-contract=off -I"$root/include" -I/usr/include/stb -idirafter /usr/include -c $sources "$here/call.c"
aarch64-linux-gnu-ar rcs runtime.a ./*.o
printf '#!/bin/sh\nexec cat\n' >tt-translate
printf '#!/bin/sh\nexec "%s" "%s/run.py" "%s" "%s" "$@"\n' "$2" "$here" "$PWD" "$(dirname "$(command -v tt-run)")" >tt-run
printf '#!/bin/sh\nPATH="%s:$PATH" exec "$@"\n' "$PWD" >emulated
chmod +x tt-translate tt-run emulated
