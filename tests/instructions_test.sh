#!/usr/bin/env bash
# Every modelled instruction form agrees with the host CPU or, if it is privileged, with Bochs.
# INSTRUCTION_TRIALS (for each form) and SEED override the defaults.
. tests/lib.sh

expect_status 0 "$TOOLS/compare_instructions" "${INSTRUCTION_TRIALS:-150}" "${SEED:-1}"
echo "host: $(<"$OUT")"
expect_status 0 "$TOOLS/compare_instructions" "${INSTRUCTION_TRIALS:-150}" "${SEED:-1}" "$BUILD/tests/test_cases.guest"
echo "bochs: $(<"$OUT")"

# A form that nothing was compared with is a failure.
expect_status 1 "$TOOLS/compare_instructions" 0 1
expect_output 'add rr 64: modelled, but never compared'
expect_output 'add rr: listed, but never compared'
