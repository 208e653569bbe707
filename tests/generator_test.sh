#!/usr/bin/env bash
# What `check` proves of small random kernels holds in concrete runs of them.
. tests/lib.sh

seconds=1
[[ $BUILD != */sanitize ]] || seconds=5
kept=$BUILD/generator/quick # a program that fails must outlive the test

rm -rf "$kept"
"$BUILD/tests/generator/generator" --count 60 --seconds $seconds --brief "$EXITPROOF" "$kept" ||
  fail "see above; scripts/generate SEED shrinks a program and prints a run"
