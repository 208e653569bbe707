#!/usr/bin/env bash
# `exitproof replay`: the model against both emulators, and a saved report's counterexamples.
. tests/lib.sh
. tests/replay_lib.sh

# The boundary cases. Bochs shows the canonical clause, QEMU the trap flag, and neither the resume flag.
run_xml 0 replay
expect_xpath 'count(//agreement[@contradicted = 0][@agreed > @known][@cases = @agreed + @known]) = 2'
expect_xpath '//boundary[@clause="canonical-rip"][contains(@confirmed-by, "bochs")]'
expect_xpath '//boundary[@clause="no-trap-flag"][@confirmed-by="qemu"]'
expect_xpath '//boundary[@clause="rcx-is-rip"][@confirmed-by="bochs qemu"]'
expect_equal "$(xpath '//boundary[@confirmed-by=""]/@clause')" no-resume-flag
expect_no_xpath '//rule[@reached = 0] | //deviation[@absent > 0]'
expect_output 'unconfirmed +sysret-clears-rf, sysret-cached-ss-amd, iret-ss-absent'

# Generated cases follow the seed, and not the number of threads.
run_xml 0 replay --cases 30001 --seed 7 --emulator qemu --jobs 1
expect_xpath 'count(//agreement) = 1 and //agreement[@emulator="qemu"][@cases=30001]'
cp "$REPORT" "$WORK/first.xml"
run_xml 0 replay --cases 30001 --seed 7 --emulator qemu --jobs 3
cmp "$REPORT" "$WORK/first.xml"
run_xml 0 replay --cases 30001 --seed 8 --emulator qemu
[[ $(xpath //agreement/@known) != $(xpath //agreement/@known "$WORK/first.xml") ]] || fail "the seed is ignored"
run_xml 0 replay --cases 1
expect_xpath 'sum(//agreement/@cases) = 2'

# A refuted report replays with status 0: the emulators bear the model out.
run 1 prove -e 'rcx == rip && r11 == rflags && !RF && cs == 0x33 && ss == 0x2b' --xml "$WORK/saved.xml"
run_xml 0 replay "$WORK/saved.xml"
expect_xpath '//obligation[@id="single-step"]//replay[@emulator="qemu"][@result="confirmed"]'
expect_xpath '//obligation[@id="single-step"]//replay[@emulator="bochs"][@result="cannot-show"]'
expect_xpath '//obligation[@id="no-kernel-fault"]//replay[@emulator="bochs"][@result="confirmed"]'
expect_xpath "//obligation[@id='no-kernel-fault']//replay[@emulator='qemu'][@result='$(sysret_fault_on_qemu)']"
expect_output '#GP\(0\) in ring 0'

# Replaying a replay changes nothing.
cp "$REPORT" "$WORK/replayed.xml"
run_xml 0 replay "$WORK/replayed.xml"
cmp "$REPORT" "$WORK/replayed.xml"

# A counterexample that is none is contradicted.
sed 's/>0x302</>0x202</' "$WORK/saved.xml" >"$WORK/edited.xml"
run_xml 1 replay "$WORK/edited.xml" --emulator qemu
expect_xpath '//obligation[@id="single-step"]//replay[@result="contradicted"]'

run 0 replay "$WORK/first.xml"
expect_output 'no counterexample or witness'
run 2 replay "$WORK/saved.xml" --cases 5
expect_error 'do not go with a report'
run 2 replay "$WORK/absent.xml"
expect_error absent.xml
