#!/usr/bin/env bash
# Random kernels against concrete runs, at full size.
. tests/lib.sh

"$BUILD/tests/generator/generator" --count 10000 --seconds 2 "$EXITPROOF" "$BUILD/generator/soak"
