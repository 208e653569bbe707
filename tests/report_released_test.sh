#!/usr/bin/env bash
# Reports that the release 7dd69c0 saved still open, and lose nothing.
. tests/lib.sh
. tests/review_entries_lib.sh

# expect_whole NAME STATUS CASES FAILURES: the counts are those of that release's own JUnit file.
expect_whole() {
  run_xml "$2" report "tests/reports/released/$1.xml" "${views[@]}"
  cmp "$REPORT" "tests/reports/released/$1.xml"
  expect_xpath "/testsuites[@tests=$3][@failures=$4][@errors=0]" "$junit"
  expect_json "[.results[] | select(.level == \"error\")] | length == $4"
  read_page
  expect_equal "$(xpath 'count(//article[@class="refuted"]) >= '"$4" "$dom")" true
}

expect_whole prove 1 4 1
expect_output 'refuted \[single-step\]'
expect_whole replay 0 1 0
expect_output 'no emulator contradicted the model'
expect_whole check 1 23 1
expect_output 'qemu confirmed'
expect_xpath '//table[@class="grid"] and //svg/path[contains(@d, "C")] and not(//table[@class="grid entries"])' "$dom"
expect_whole review 1 23 1
expect_output 'worse: sysretq at fast\+0x[0-9a-f]+: refuted \[single-step\], was proved'
expect_no_xpath '//table[@class="tallies"]' "$dom"
