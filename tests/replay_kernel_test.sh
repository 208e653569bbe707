#!/usr/bin/env bash
# `check --replay` on small kernels: their own bytes run as predicted, and a wrong prediction is contradicted.
. tests/lib.sh
. tests/replay_lib.sh

KERNEL=$WORK/kernel.elf

# replayed STATUS SOURCE FLAG...: checks and replays it, with the profile beside it if there is one.
replayed() {
  local options=()
  [[ -f ${2%.S}.profile ]] && options=(--profile "${2%.S}.profile")
  build_kernel "$KERNEL" "${@:2}"
  run_xml "$1" check "$KERNEL" --replay "${options[@]}"
  expect_output 'no emulator contradicted'
}

for flag in -DTAIL={time_stamp,counted_loop,jump_table,pointer_chain,open_window,entered_callee} \
  -DEITHER_CALL={je,jne}; do
  echo "$flag"
  replayed 0 tests/kernels/replayed.S "$flag"
  expect_witnesses_ran
done

# What no run can repeat is said, and is neither confirmed nor contradicted.
replayed 0 tests/kernels/replayed.S -DTAIL=free_flag
expect_replay '//witness[@no-run][not(run)]' cannot-show 'rests on a flag'
replayed 0 tests/kernels/replayed.S -DTAIL=changing_memory
expect_replay '//witness[@no-run][not(run)]' cannot-show 'memory to change'
replayed 1 tests/kernels/replayed.S -DTAIL=users_gs
expect_replay '//obligation[@id="user-gs"]/counterexample' confirmed 'touched 0x7f0000000020 with gs-base = 0x7f0000000000'

replayed 1 tests/kernels/full_frame.S -DNO_SWAPGS
expect_replay '//obligation[@id="user-gs"]/counterexample' confirmed 'gs-base = 0xffff8'
replayed 1 tests/kernels/full_frame.S -DSWAP_REGISTERS
expect_replay '//obligation[@id="equivalence"]/counterexample' confirmed 'r12 = 0x100d, not 0x100c'
replayed 1 tests/history/linux-2018-skip-cr3.S
expect_replay '//obligation[@id="user-cr3"]/counterexample' confirmed 'cr3 = 0x140000'
expect_replay '//obligation[@id="equivalence"]/counterexample' confirmed 'not #GP(0x30) in ring 0'
replayed 0 tests/history/linux-2018-skip-cr3.S -DMENDED
expect_witnesses_ran
expect_no_xpath '//run/expect[@name="cr3"][. != "0x141000"]'

# STI comes just before this SYSEXIT.
replayed 0 tests/history/sel4-cca128ead-popf.S -DMENDED
expect_replay '//witness[@instruction="sysexit"]' confirmed 'ran as predicted'

# An emulator that plays the wrong vendor has no SYSEXIT, and so contradicts a proof's witness.
mkdir "$WORK/programs"
# shellcheck disable=SC2016  # the script expands it
printf '#!/bin/bash\nexec %q "${@/GenuineIntel/AuthenticAMD}"\n' "$(command -v qemu-system-x86_64)" \
  >"$WORK/programs/qemu-system-x86_64"
chmod +x "$WORK/programs/qemu-system-x86_64"
PATH=$WORK/programs:$PATH run_xml 1 check "$KERNEL" --profile tests/history/sel4-cca128ead-popf.profile \
  --replay --emulator qemu
expect_xpath '//image[@verdict="unknown"] and //emulation[@verdict="refuted"]'
expect_output 'the witness from sysenter_entry to'

# A saved report replays without its image.
build_kernel "$KERNEL" tests/kernels/replayed.S -DTAIL=nothing
run 0 check "$KERNEL" --xml "$WORK/saved.xml"
rm "$KERNEL"
run_xml 0 replay "$WORK/saved.xml"
expect_witnesses_ran

# contradicted SED_SCRIPT NOTE: the saved report, so edited, is wrong about its SYSRETQ.
contradicted() {
  sed "$1" "$WORK/saved.xml" >"$WORK/edited.xml"
  run_xml 1 replay "$WORK/edited.xml"
  expect_replay '//witness[@instruction="sysretq"]' contradicted "$2"
  expect_output "$2"
}
contradicted 's/<expect name="rbx">0x1003/<expect name="rbx">0x7/' 'rbx = 0x1003, not the predicted 0x7'
contradicted 's/<expect name="cr3">0x140000/<expect name="cr3">0x141000/' 'cr3 = 0x140000'
contradicted '/<memory/s/0f01f8480f07/0f1f00480f07/' 'gs-base'
contradicted '/<memory/s/3300000000000000/2300000000000000/' 'left the predicted path'

sed '/<memory/s/480f07</480f0</' "$WORK/saved.xml" >"$WORK/edited.xml"
run 2 replay "$WORK/edited.xml"
expect_error 'edited.xml.*hex'
