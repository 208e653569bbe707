#!/usr/bin/env bash
# What `check` proves of small random kernels holds in concrete runs of them.
. tests/lib.sh

seconds=1
[[ $BUILD != */sanitize ]] || seconds=5
kept=$BUILD/generator/quick # a program that fails must outlive the test
failed=false

generate() {
  "$BUILD/tests/generator/generator" "$@" --seconds $seconds --brief "$EXITPROOF" "$kept" >"$WORK/said" || failed=true
}

rm -rf "$kept"
generate --count 60
cat "$WORK/said"

# Faults that are too rare for so few seeds, and easy for a checker to miss.
while read -r seed fault; do
  generate --seed "$seed" --fault "$fault"
  grep -q '^1 programs' "$WORK/said" || fail "seed $seed lacks $fault: find another with scripts/generate --fault"
  grep -E "seed.$seed" "$WORK/said" || true
done <<'END'
96 follows-user-base
2205 access-between-swaps
296 enters-on-user-tables
3162 window-on-user-tables
4588 window-above-frame
776 raises-work
3079 late-pass-stores
4421 kernel-value-as-result
242 helper-result-is-address
347 helper-clobbers
2668 helper-swaps-on-one-path
775 helper-sets-nt
203 masked-arm-tests-another
END

! $failed || fail "see above; scripts/generate SEED shrinks a program and prints a run"
