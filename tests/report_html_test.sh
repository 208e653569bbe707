#!/usr/bin/env bash
# The web page as Chromium builds it, and names that would be markup in one format or another.
. tests/lib.sh
. tests/browser_lib.sh
sample=tests/reports/refuted.xml
page=$WORK/page.html dom=$WORK/dom.xml

browse() {
  browser_dom "file://$page" >"$dom"
  expect_no_xpath '//script | //link | //img | //iframe | //@src | //@*[starts-with(name(), "on")] |
    //@href[not(starts-with(., "#"))]' "$dom"
  expect_no_xpath '//a[@href][not(substring(@href, 2) = //@id)]' "$dom"
}

run 1 report "$sample" --html "$page"
run 1 report "$sample" --html "$WORK/again.html"
cmp "$page" "$WORK/again.html"
browse
expect_xpath '//h1[starts-with(., "Refuted")]' "$dom"
expect_xpath '//table[@class="grid"]//tr[contains(., "sysretq")]/td[3]/a[@class="mark refuted"]' "$dom"
expect_xpath '//article[@class="refuted"]//td[@class="actual"][. = "before the first instruction"]' "$dom"
expect_xpath '//tr[@class="deciding"][contains(., "syscall_entry+0x48")]' "$dom"
expect_xpath '//article[@class="unknown"][contains(., "vpxor")]' "$dom"
expect_xpath '//td[contains(., "no NMI disturbs the state")]' "$dom"
expect_xpath '//svg[.//text = "interrupt, and 1 more like it"][.//text[contains(., "!RF")]]' "$dom"
expect_equal "$(xpath 'count(//svg/path[contains(@d, "C")])' "$dom")" 3

name=$'<img src=x onerror=x()>"\']]>&{x}</title></svg><script>x()</script> %s%n \\ é'
escaped=${name//&/\&amp;} escaped=${escaped//</\&lt;} escaped=${escaped//>/\&gt;} escaped=${escaped//\"/\&quot;}
text=$(<"$sample")
for plain in kernel.elf syscall_entry 'entry/exit path.S' isolation\" no-nmi dispatch 'test !TF' 'after it' '!RF'; do
  text=${text//"$plain"/"$escaped${plain//[^\"]/}"}
done
echo "$text" >"$WORK/odd.xml"
run_xml 1 report "$WORK/odd.xml" --html "$page" --junit "$WORK/junit.xml" --sarif "$WORK/log.sarif"
grep -qFx -- "$name" "$OUT" || fail "the terminal view changed the name"
expect_equal "$(xpath //image/@file)" "$name"
expect_equal "$(xpath //testsuite/@name "$WORK/junit.xml")" "$name"
expect_equal "$(jq -r '.runs[0].properties.assumptions[0].id' "$WORK/log.sarif")" "$name"
jq -e '[.. | .uri? // empty | test("^[A-Za-z0-9%/._~-]+$")] | all' "$WORK/log.sarif" >/dev/null
browse
expect_equal "$(xpath '//h2/text()' "$dom")" "$name "

# Control characters and broken UTF-8 can only come from a real file name.
odd=$WORK/$'a\033[2J\n\xff.policy'
cp spec/policies/complete.policy "$odd"
run_xml 0 prove "$odd" --html "$page" --junit "$WORK/junit.xml" --sarif "$WORK/log.sarif"
expect_no_output $'\033'
expect_xpath '//policy[contains(@file, "a\x1b[2J \xff")]'
xmllint --noout "$WORK/junit.xml"
jq -e .runs "$WORK/log.sarif" >/dev/null
run 2 prove "$odd.absent"
! grep -q $'\033' "$ERR" || fail "an error message carried an escape sequence"
