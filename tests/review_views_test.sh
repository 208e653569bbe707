#!/usr/bin/env bash
# A review as HTML, JUnit and SARIF, saved and shown again, and replayed.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/review_lib.sh
page=$WORK/page.html junit=$WORK/junit.xml sarif=$WORK/log.sarif dom=$WORK/dom.xml
views=(--html "$page" --junit "$junit" --sarif "$sarif")
expect_json() { jq -e ".runs[0] | $1" "$sarif" >/dev/null || fail "the SARIF log lacks: $1"; }
read_page() { xmllint --html --xmlout --nowarning "$page" >"$dom" 2>/dev/null; }
no_tf='TEST_FLAGS=test $0x10000, %r11; jnz slow'

NEW=$WORK/'<img src=x>&.elf'
old TEST_SS=
new TEST_SS= "$no_tf" 'BEFORE_GUARD=xor %eax, %eax'
review 1 "${views[@]}"
expect_xpath '/testsuites[@errors=0]//testcase[@name="single-step"]/failure[contains(., "0x302")]' "$junit"
expect_no_xpath '//testcase[@name!="single-step"]/failure[not(contains(., "more states"))]' "$junit"
expect_xpath '//testcase[@name="equivalence"]/skipped[contains(@message, "refuted in both builds")]' "$junit"
expect_equal "$(xpath 'count(//testcase[@name="user-gs"][not(*)])' "$junit")" 2
expect_equal "$(xpath 'count(//property[@name="assumption.no-nmi"])' "$junit")" 1
expect_json '[.results[] | select(.level == "error") | .ruleId] | unique == ["equivalence", "single-step"]'
expect_json 'any(.results[]; .ruleId == "equivalence" and .suppressions != [])'
read_page
expect_xpath '//h1[. = "Something got worse"]' "$dom"
expect_xpath '(//table[@class="grid"])[1]//td[a[1]/@class="mark proved"][a[2]/@class="mark refuted"]' "$dom"
expect_xpath '//article[contains(h4, "worse single-step")]//td[@class="actual"]' "$dom"
expect_xpath '//h3[contains(., "64-bit SYSCALL by a fast exit: wider")]' "$dom"
expect_xpath '//table[@class="costs"]//td[contains(@class, "deciding")][starts-with(., "58")]' "$dom"
expect_no_xpath '//img | //script | //a[@href][not(substring(@href, 2) = //@id)]' "$dom"

echo "a saved review gives the same views, and a second run the same bytes"
mkdir "$WORK/first"
cp "$OUT" "$REPORT" "$page" "$junit" "$sarif" "$WORK/first"
run_xml 1 report "$WORK/first/report.xml" "${views[@]}"
for view in "$OUT" "$REPORT" "$page" "$junit" "$sarif"; do cmp "$view" "$WORK/first/${view##*/}"; done
review 1 --jobs 1 --bisect
cmp "$REPORT" "$WORK/first/report.xml"
sed -E '/<(exitproof|review) /s/"refuted"/"proved"/' "$REPORT" >"$WORK/forged.xml"
run 2 report "$WORK/forged.xml"
expect_error 'better than what its review found'

review 1 --replay --emulator qemu
expect_xpath '//change/counterexample/replay[@result="confirmed"]'
expect_xpath '//shared/counterexample/replay[@result="confirmed"]'

echo "shared faults fail no view"
cp "$NEW" "$OLD"
review 0 "${views[@]}"
expect_xpath '/testsuites[@failures=0][@errors=0]' "$junit"
expect_json 'all(.results[]; .level == "note")'
read_page
expect_xpath '//h1[. = "Nothing got worse"]' "$dom"
cp "$REPORT" "$WORK/saved.xml"
run 0 report "$WORK/saved.xml"

echo "unknown is an error, and a new assumption a failure"
new 'ELSEWHERE=stray: sysretq'
review 3 "${views[@]}"
expect_xpath '/testsuites[@failures=0]//testcase[@name="exit-accounted"]/error' "$junit"
printf '[assume]\nno-debugger = !TF\n' >"$WORK/profile"
review 1 "${views[@]}" --new-profile "$WORK/profile"
expect_json '.results[] | select(.ruleId == "no-new-caveat") | .level == "error"'
expect_json '[.results[].ruleId] - [.tool.driver.rules[].id] == []'
read_page
expect_xpath '//tr[td[1] = "worse"][contains(td[4], "no-debugger")]' "$dom"
