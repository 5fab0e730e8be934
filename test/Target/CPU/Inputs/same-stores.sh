# same-stores.sh FILE SCRATCH DEVICE FLAG... runs each kernel of FILE, which takes two pointers to f32 and the number 100,
# in the interpreter and then after `tt-opt FLAG...` on DEVICE. Both arrays, of small integers, must end the same.
set -eu
file=$1 scratch=$2 device=$3
shift 3
tt-opt "$file" "$@" -o "$scratch.after"
for entry in $(sed -n 's/^tt.func public @\([a-z_]*\).*/\1/p' "$file"); do
  flags="--entry=$entry --arg=@$scratch.npy --arg=@$scratch.npy --arg=100"
  tt-run "$file" --device=interp $flags --save=0="$scratch.want0" --save=1="$scratch.want1"
  tt-run "$scratch.after" --device="$device" $flags --save=0="$scratch.got0" --save=1="$scratch.got1"
  cmp "$scratch.want0" "$scratch.got0" && cmp "$scratch.want1" "$scratch.got1" || { echo "@$entry differs"; exit 1; }
done
