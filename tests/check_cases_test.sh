#!/usr/bin/env bash
# The small kernels of tests/kernels/expected.txt get the verdicts that it lists.
. tests/lib.sh
. tests/kernels/lib.sh

expect_cases tests/kernels
expect_cases tests/kernels/shapes
