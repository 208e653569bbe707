#!/usr/bin/env bash
# The generator finds a fault that merging once had: it took a masked copy of a frame word for a word of its
# own, and so lost one arm.
. tests/lib.sh

generator=$BUILD/tests/generator/generator
tree=$WORK/tree merge=exec/symbolic/merge.c

mkdir "$tree"
tar -c --exclude=./.git --exclude='./build*' . | tar -x -C "$tree"
sed -i -E '/^static bool interchangeable/,/^}/s/unmasked\(([a-z>-]+)\)/\1/g' "$tree/$merge"
! cmp -s $merge "$tree/$merge" || fail "the fault could not be put back in $merge"
expect_status 0 make -s -C "$tree" BUILD=build all

# is_refuted SEED: by the real checker, and with no false proof. So the fault alone caused the other's.
is_refuted() {
  "$generator" --seed "$1" --brief "$EXITPROOF" "$WORK/mended" >"$ERR" && grep -q ' 1 refuted' "$ERR"
}

# About one program in 400 shows it.
for ((first = 1; first < 3000; first += 25)); do
  "$generator" --seed $first --count 25 --seconds 1 --brief "$tree/build/exitproof" "$WORK/faulty" >"$OUT" ||
    (($? == 1)) || fail "the generator broke"
  while read -r seed; do
    if is_refuted "$seed"; then
      grep "^false proof: seed $seed:" "$OUT"
      exit 0
    fi
  done < <(grep -oP '^false proof: seed \K\d+' "$OUT" || true)
done
fail "no program showed the fault"
