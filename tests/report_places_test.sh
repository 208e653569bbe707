#!/usr/bin/env bash
# What a report says of each finding and each assumption: its line, its id, its picture, its scope and what rests on it.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh
sarif=$WORK/log.sarif SOURCE=$WORK/entry.S

# edited EXPECTED SED ARGUMENT...: checks parts.S with a line for each instruction, after this edit.
edited() {
  gcc -E -P tests/kernels/parts.S | sed 's/; /\n\t/g' | sed -E "$2" >"$SOURCE"
  variant "$1" -g --sarif="$sarif" "${@:3}"
}
line_of() { grep -nF -- "$1" "$SOURCE" | head -n 1 | cut -d: -f1; }
result() { jq -r "first(.runs[0].results[] | select(.ruleId == \"$1\")) | $2" "$sarif"; }
expect_line() { expect_equal "$(result "$1" '.locations[0].physicalLocation.region.startLine')" "$(line_of "$2")"; }
stages() { xmllint --xpath "($1)[1]/stage/@$2" "$REPORT" | cut -d'"' -f2 | xargs; }

echo "a weak test is blamed on its own line, and every clause of the guard has one"
weak='s/0x10100/0x10000/'
edited single-step "$weak"
expect_equal "$(xpath 'count(//admitted-when/test[@file][@line])')" 6
expect_equal "$(xpath '//test[. = "cs == 0x33"]/@line')" "$(line_of 'cmpq $0x33')"
expect_equal "$(result single-step '.relatedLocations[] | select(.message.text == "the guard tests cs == 0x33") |
  .physicalLocation.region.startLine')" "$(line_of 'cmpq $0x33')"
expect_line single-step 'test $0x10000'
id=$(result single-step .properties.finding) print=$(result single-step '.partialFingerprints[]')
expect_output "^  id +$id +\(.*entry.S:$(line_of 'test $0x10000')\)"

echo "its id outlasts a change that moves the code, and is no other exit's"
edited single-step "$weak; s/^(entry|fast):/nop\n&\nnop\nnop/"
expect_equal "$(result single-step '.properties.finding + .partialFingerprints[]')" "$id$print"
edited no-leak 's/^ *restore$/restore\nlea variable(%rip), %rbx/'
expect_equal "$(jq '[.runs[0].results[] | select(.ruleId == "no-leak").properties.finding] | unique | length' "$sarif")" 2

echo "a doubt and a window have their lines, and the window its picture"
edited unknown 's/^guard:/&\nvmcall/'
expect_line entry-explored vmcall
expect_output "is not modelled +\(.*entry.S:$(line_of vmcall)\)"
edited no-irq-window 's/^\tswapgs$/&\nsti\nnop\nnop\ncli/; s/^ *mov 24.*/sti\n&\nnop\nrdtsc/'
trace='//obligation[@id="no-irq-window"]/counterexample/trace'
expect_xpath "$trace/stage[@marked][@interrupts='on'][@stack='user' or @gs='user']"
expect_no_xpath "$trace/stage[@marked][@interrupts='off' or (@stack='kernel' and @gs='kernel')]"
expect_equal "$(result no-irq-window '.locations[0].physicalLocation.region.startLine')" "$(xpath "$trace/../finding/@line")"
expect_output '^  window +from '
SOURCE=tests/kernels/sound/gs_loop.S variant user-gs -DLOOP_SWAPS --profile=tests/kernels/sound/plain.profile
expect_xpath '//obligation[@id="user-gs"]/counterexample/trace/stage[@marked][@gs="user"]'
expect_no_xpath '//counterexample[not(trace)]'
SOURCE=tests/kernels/entries/gates.S variant nmi-safe -DNMI_IST=0
expect_xpath '//counterexample[contains(finding, "stack that the user chooses")]/trace/stage[@marked][@stack="user"]'

echo "an entry's picture follows each switch"
edited proved ''
trace='//entry/trace[stage = "sysretq"]'
expect_equal "$(stages "$trace" gs)" 'user kernel kernel kernel kernel kernel kernel user user'
expect_equal "$(stages "$trace" stack)" 'user user kernel kernel kernel kernel user user user'
expect_equal "$(stages "$trace" interrupts)" 'off off off on either off off off off'
expect_no_xpath '//stage[@cr3 or @marked]'
edited proved 's/^\tmov %gs:8, %rsp/&\nmov %cr3, %rsp\nmov %gs:8, %rsp/'
expect_xpath '//stage[@stack="scratch"][. = "mov %cr3,%rsp"]'

echo "a word of memory in a guard has its name"
edited proved 's/^fast:/mov variable+8(%rip), %rax\nmov 16(%rax), %rax\ncmp %rax, R12(%rsp)\nje slow\n&/' \
  '[waive slow]' 'entries = entry' 'obligations = fast-path' 'reason = It is a test.'
expect_xpath '//admitted-when/test[contains(., "*(*(variable + 0x8) + 0x10)")]'
expect_output 'waives: fast-path at fast'
expect_output ', under 1 waiver of yours$'

echo "an assumption that hides a fault comes first, with its scope and that fault; an idle one says so"
edited proved "$weak" '[assume no-debugger]' 'holds = !TF' 'entries = entry' '[assume]' 'idle = rbx != 7'
expect_xpath '//assumption[@id="no-debugger"][@scope="only the entries entry"][used-by/@entry="entry"][count(needed-by) = 1]
  /needed-by[@obligation="single-step"][@without="refuted"][@instruction="sysretq"]'
expect_xpath '//assumption[@id="idle"][@scope="every entry"][@retried=1][not(needed-by)]'
expect_output 'no-debugger \(profile\): !TF scope: only the entries entry .* without it: single-step is refuted at fast.* 1 sysretq'
expect_output ': proved \(exits: 2 proved\), under 2 assumptions of yours$'
expect_equal "$(jq -r '.runs[0].properties.assumptions[] | select(.id == "no-debugger").scope' "$sarif")" 'only the entries entry'
run 0 report "$REPORT" --verbose
expect_equal "$(grep -c '^ *scope: ' "$OUT")" "$(xpath 'count(//assumption | //waiver)')"
