#!/usr/bin/env bash
# The entries' obligations, [saves], proved claims and the replay of the ways in, as HTML, JUnit and SARIF.
. tests/lib.sh
. tests/review_entries_lib.sh
kernel=$WORK/kernel.elf odd='<img src=x>&'

two_gates "$kernel" "TIMER_ENTER=$NO_CLD" 'DISK_ENTER=swapgs_if_user; xor %ebx, %ebx; inc %ebx; push_registers; cld'
objcopy --redefine-sym "timer_entry=$odd" "$kernel"
cat >"$WORK/profile" <<END
[saves flags]
entries = syscall_entry
loses = rflags
bits = 0x8d5
reason = $odd
[call quiet]
symbols = helper
interrupts = unchanged
reason = It is a test.
END
run_xml 1 check "$kernel" --profile "$WORK/profile" --replay --emulator qemu "${views[@]}"
expect_same_when_saved 1

expect_xpath "//testcase[@classname='$odd'][@name='entry-state']/failure[contains(., 'DF set')]" "$junit"
expect_xpath "//testcase[@classname='$odd from kernel mode'][@name='entry-state']/failure" "$junit"
expect_xpath '//testcase[@classname="syscall_entry"][@name="entry-frame"][not(*)]' "$junit"
expect_equal "$(xpath 'count(//testcase[starts-with(@name, "entry-")])' "$junit")" 10
expect_xpath '//property[@name="saves.flags"] and //property[@name="proved-claim.quiet"]' "$junit"
expect_no_xpath '//testcase[@name="overall"]/*' "$junit"
expect_json '[.results[] | select(.ruleId == "entry-state") | .level] == ["error", "error"]'
expect_json 'first(.results[] | select(.ruleId == "entry-state")).locations[0].physicalLocation |
  .region and (.artifactLocation.uri | endswith("two_gates.S"))'
expect_json '.properties | .saves[0].id == "flags" and .provedClaims[0].id == "quiet"'

read_page
expect_no_xpath '//table[@class="grid"]//th[starts-with(., "entry-")]' "$dom"
expect_xpath "//table[@class='grid entries']//tr[td[1] = '$odd from kernel mode']/td[2]/a[@class='mark refuted']" "$dom"
expect_equal "$(xpath 'count(//article[contains(h4, "refuted entry-state")])' "$dom")" 1
expect_xpath '//article[contains(h4, "entry-state")][.//table[@class="listing"]][.//b[@class="confirmed"]]' "$dom"
expect_xpath "//h3[contains(., 'Your assumptions')]/following::table[1][contains(., 'flags')][contains(., '$odd')]" "$dom"
expect_xpath '//h3[contains(., "and proved")]/following::table[1][contains(., "quiet")]' "$dom"
expect_no_xpath '//svg//text[contains(., "more like it")]' "$dom"

echo "entries that fare alike share a row and a finding; one that never returns is not called unexplored"
{
  echo '<exitproof version="1" verdict="refuted"><image file="a" verdict="refuted">'
  for vector in {32..131}; do
    echo "<entry name='stub' via='interrupt' vector='$vector' verdict='refuted'>
      <reason>no path from it reaches an exit</reason>
      <obligation id='entry-state' verdict='proved'/>
      <obligation id='entry-frame' verdict='refuted'><reason>it loses rbx</reason></obligation></entry>"
  done
  echo '</image></exitproof>'
} >"$REPORT"
run 1 report "$REPORT" "${views[@]}"
read_page
expect_equal "$(xpath 'concat(count(//table[@class="grid entries"]//tr[td]), count(//article))' "$dom")" 11
expect_xpath '/testsuites[@failures=100][@errors=0]//testcase[@classname="stub (vector 131)"]' "$junit"

echo "a contradiction on the way in is a claim of its own"
run_xml 0 replay --emulator qemu --cases 20 "${views[@]}"
expect_xpath '//testcase[@classname="qemu"][@name="entry-agreement"][not(*)]' "$junit"
sed -e '/<entry-agreement/s/contradicted="0"/contradicted="1"/' -e 's/verdict="proved"/verdict="refuted"/' \
  "$REPORT" >"$WORK/differs.xml"
run 1 report "$WORK/differs.xml" "${views[@]}"
expect_json '[.results[] | .level + " " + .ruleId] == ["error entry-agreement"]'
expect_json '[.results[].ruleId] - [.tool.driver.rules[].id] == []'
run 0 replay --help
expect_output 'run N returns and N entries'

echo "scripts/prove counts the entries beside the returns"
mkdir "$WORK/build" "$WORK/policies"
cp spec/policies/complete.policy "$WORK/policies"
cat >"$WORK/build/exitproof" <<END
#!/bin/sh
[ "\$1" != hooks ] || exit 0
[ "\$1" != replay ] || set -- "\$@" --cases 20
exec "$EXITPROOF" "\$@"
END
chmod +x "$WORK/build/exitproof"
expect_status 0 env BUILD="$WORK/build" POLICIES="$WORK/policies" REPORTS="$WORK/out" scripts/prove
expect_output 'qemu +agrees .*\(returns\) +[1-9][0-9]* agreed, [0-9]+ known deviations, 0 contradicted \(entries\)'
