#!/usr/bin/env bash
# Wrong kernels that a careless checker proves get their right verdicts, and their correct twins are proved.
. tests/lib.sh
. tests/kernels/lib.sh

expect_cases tests/kernels/sound
