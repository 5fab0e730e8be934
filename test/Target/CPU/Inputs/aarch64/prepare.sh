# prepare.sh FOLDER PYTHON builds the runtime for AArch64. Within `FOLDER/emulated COMMAND`, tt-translate only
# passes its input on, and tt-run compiles it, and loads and runs it under qemu.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../../../../..
rm -rf "$1" && mkdir -p "$1" && cd "$1"
compile() {
  aarch64-linux-gnu-gcc -std=c17 -D_GNU_SOURCE -ffp-contract=off -I"$root/include" -I/usr/include/stb -idirafter /usr/include -c "$@"
}
compile "$here/call.c"
for folder in Runtime/CPU Runtime Support; do # their files may have the same names
  (mkdir -p $folder && cd $folder && compile "$root"/lib/$folder/*.c)
done
aarch64-linux-gnu-ar qcs runtime.a Runtime/CPU/*.o Runtime/*.o Support/*.o
aarch64-linux-gnu-gcc call.o runtime.a -lm -o call
printf '#!/bin/sh\nexec cat\n' >tt-translate
printf '#!/bin/sh\nexec "%s" "%s/run.py" "%s" "%s" "$@"\n' "$2" "$here" "$PWD" "$(dirname "$(command -v tt-run)")" >tt-run
printf '#!/bin/sh\nPATH="%s:$PATH" exec "$@"\n' "$PWD" >emulated
chmod +x tt-translate tt-run emulated
