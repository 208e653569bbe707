#!/usr/bin/env bash
# A review of the ways in: the entries' obligations, the gates, and what a profile says of them.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/review_lib.sh
. tests/review_entries_lib.sh
old() { two_gates "$OLD" "$@"; }
new() { two_gates "$NEW" "$@"; }
profile() { printf '%s\n' "${@:2}" 'reason = It is a test.' >"$WORK/$1"; }
timer='set_gate 32, timer_entry'

echo "a re-link, other names and no names"
old "DISK_ENTER=$NO_CLD"
new "DISK_ENTER=nop; $NO_CLD" 'HELPER=.subsection 1; .skip 100, 0x90; .previous'
objcopy --redefine-sym timer_entry=tick --redefine-sym disk_entry=drive "$NEW"
review 0 "${views[@]}"
expect_no_change
expect_no_xpath //unchecked-gate
expect_equal "$(xpath 'count(//entry-pair[@old="timer_entry"][@new="tick"][@vector=32])')" 2
expect_output 'disk_entry -> drive from kernel mode'
expect_xpath '//shared[@obligation="entry-state"][count(from[@name="drive"]) = 2]/counterexample'
expect_xpath '/testsuites[@failures=0]//testcase[@classname="drive"]/skipped[contains(@message, "in both builds")]' "$junit"
strip "$OLD" "$NEW"
review 0
expect_no_change

echo "a verdict falls, in every view"
old
new "TIMER_ENTER=$NO_CLD"
review 1 "${views[@]}" --replay --emulator qemu
expect_change entry-state proved refuted
expect_equal "$(xpath 'count(//change)')" 1
expect_xpath '//change[@effect="worse"][count(from) = 2][from/@from="kernel"]/counterexample/replay[@result="confirmed"]'
expect_output 'worse: entry timer_entry: refuted \[entry-state\], was proved'
expect_output 'the callee runs with DF set'
expect_xpath '/testsuites[@failures=2][@errors=0]//testcase[@classname="timer_entry from kernel mode"]
  [@name="entry-state"]/failure[contains(., "DF set")]' "$junit"
expect_xpath '//testcase[@classname="disk_entry"][@name="entry-state"][not(*)]' "$junit"
expect_json '[.results[] | .level + " " + .ruleId] | unique == ["error entry-state"]'
expect_json '.results[0].locations[0].physicalLocation | .region and (.artifactLocation.uri | endswith("two_gates.S"))'
read_page
expect_xpath '//article[contains(h4, "worse entry-state")][contains(h4, "timer_entry and 1 more")]//b[@class="confirmed"]' "$dom"
expect_xpath '//table[@class="tallies"]//tr[td[1] = "entry-state"][contains(td[3], "2 refuted")]' "$dom"
expect_same_when_saved 1
run_xml 0 review "$NEW" "$OLD"
expect_xpath '//change[@obligation="entry-state"][@effect="better"]'

echo "the two modes are kept apart"
only_user='swapgs_if_user; testb $3, 8(%rsp); jz 1f; cld; 1: push_registers'
only_kernel='swapgs_if_user; testb $3, 8(%rsp); jnz 1f; cld; 1: push_registers'
old "TIMER_ENTER=$only_kernel"
new "TIMER_ENTER=$only_user"
review 1
expect_xpath '//change[@effect="worse"][@from="kernel"][count(from) = 1]/counterexample[@from="kernel"]'
expect_xpath '//change[@effect="better"][not(@from)][count(from) = 1]'

echo "a verdict is waived, stops applying, or becomes unknown"
old
new
profile waiving '[waive ticks]' 'entries = timer_entry' 'obligations = entry-frame'
review 1 --new-profile "$WORK/waiving"
expect_xpath '//change[@obligation="entry-frame"][@new="waived"][@waiver="ticks"][@effect="worse"]'
new TIMER_CALL=
review 1 "${views[@]}"
expect_xpath '//change[@obligation="entry-frame"][@old="proved"][@new="not-applicable"][@effect="worse"]'
expect_xpath '//testcase[@classname="timer_entry"][@name="entry-frame"]/failure' "$junit"
new 'TIMER_CALL=testb $3, CS(%rsp); jnz 1f; jmp *handler(%rip); 1: call *handler(%rip)'
review 3
expect_xpath '//change[@obligation="entry-state"][@from="kernel"][@new="unknown"]/reason'
expect_output 'not every path from timer_entry from kernel mode'

echo "a new entry, and a gate that moves to a faulty one"
old NO_DISK "GATES=$timer"
new
review 0
expect_equal "$(xpath 'count(//entry-pair[@change="added"][@new="disk_entry"])')" 2
new "DISK_ENTER=$NO_CLD"
review 1
expect_change entry-state absent refuted
expect_output 'worse: entry disk_entry: refuted \[entry-state\], and new'
old "TIMER_ENTER=$NO_CLD"
new "TIMER_ENTER=$NO_CLD" "GATES=$timer; set_gate 33, disk_entry; set_gate 34, timer_entry"
review 1
expect_change entry-state proved refuted

echo "a gate that is no longer checked"
old
new NO_DISK "GATES=$timer"
review 0
expect_xpath '//unchecked-gate[@name="disk_entry"][@vectors="33 34"][@effect="none"]'
new "GATES=$timer"
review 1 "${views[@]}"
expect_output 'worse +gate disk_entry \(vectors 33, 34\) is no longer checked: its code is still in the image'
expect_xpath '//testcase[@name="gate-checked"]/failure' "$junit"
expect_json '[.results[] | select(.ruleId == "gate-checked") | .level] == ["error", "error"]'
expect_json '[.results[].ruleId] - [.tool.driver.rules[].id] == []'
read_page
expect_xpath '//tr[td[1] = "worse"][contains(td[3], "disk_entry from kernel mode")][contains(td[4], "no longer")]' "$dom"
new
printf '[entry disk_entry]\nvia = interrupt\nfrom = user\n' >"$WORK/one-mode"
review 1 --new-profile "$WORK/one-mode"
expect_equal "$(xpath 'count(//unchecked-gate)')" 1
expect_xpath '//unchecked-gate[@from="kernel"][@effect="worse"][contains(reason, "still has the gate")]'

echo "a new [saves] section"
profile saving '[saves scratch]' 'entries = timer_entry' 'loses = rflags' 'bits = 0x8d5'
review 0 --profile "$WORK/saving"
review 1 --new-profile "$WORK/saving" "${views[@]}"
expect_xpath '//caveat-change[@change="added"][@effect="worse"]/saves[@id="scratch"]'
expect_output 'worse +new saves scratch \(profile\)'
expect_xpath '//testcase[@name="no-new-caveat"][@classname="saves scratch"]/failure' "$junit"

echo "a claim goes from proved to assumed, and back"
profile claiming '[call quiet]' 'symbols = helper' 'interrupts = unchanged'
new 'HELPER=call *handler(%rip)'
review 1 --profile "$WORK/claiming" "${views[@]}"
expect_xpath '//caveat-change[@old="proved"][@effect="worse"]/assumption[@id="quiet"]'
expect_output 'worse +new assumption quiet \(profile\), was proved'
read_page
expect_xpath '//tr[td[1] = "worse"][td[3] = "proved"][contains(td[4], "quiet")]' "$dom"
run_xml 0 review "$NEW" "$OLD" --profile "$WORK/claiming"
expect_xpath '//caveat-change[@new="proved"][@effect="better"]'
