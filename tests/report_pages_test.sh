#!/usr/bin/env bash
# Every kind of page as a reviewer meets it in Chromium, on a phone, in light and in dark; and each one's SARIF.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/browser_lib.sh
pages=${PAGES:-$WORK} names=()
long=an_entry_with_a_name_that_is_far_too_long_for_the_narrow_screen_of_any_phone

# view NAME STATUS ARGUMENT...
view() {
  names+=("$pages/$1")
  run "${@:2}" --xml "$pages/$1.xml" --html "$pages/$1.html" --sarif "$pages/$1.sarif"
  expect_valid "$pages/$1.xml"
  expect_equal "$(jq -r -f tests/reports/sarif.jq "$pages/$1.sarif")" ''
}

# damaged NAME FROM SED: a copy of a page with one fault.
damaged() {
  names+=("$WORK/$1")
  cp "$pages/$2.xml" "$WORK/$1.xml"
  sed -E "$3" "$pages/$2.html" >"$WORK/$1.html"
}

parts() { build_kernel "$WORK/$1" -g tests/kernels/parts.S "${@:2}"; }
gates() {
  build_kernel "$WORK/$1" -g tests/reports/two_gates.S "${@:2}"
  objcopy --redefine-sym "timer_entry=$long" "$WORK/$1"
}
parts sound.elf -DTEST_SS=
parts no-tf.elf '-DTEST_FLAGS=test $0x10000, %r11; jnz slow'
parts window.elf '-DTEST_FLAGS=test $0x10000, %r11; jnz slow' -DTEST_SS= '-DLEAVE=sti; mov 24(%rsp), %rsp; SWAP; sysretq'
parts fenced.elf '-DAFTER_GUARD=lfence'
parts plain.elf
parts slow.elf '-DLEAVE=SWAP; iretq'
gates gates.elf
gates no-cld.elf '-DTIMER_ENTER=swapgs_if_user; push_registers' '-DDISK_ENTER=swapgs_if_user; push_registers; cld; sldt (%rsp); vmcall'
printf '%s\n' '[assume no-debugger]' 'holds = !TF' 'entries = entry' 'reason = It has no {ptrace}.' >"$WORK/assumes"
printf '%s\n' '[waive ticks]' "entries = $long" 'obligations = no-leak entry-frame' 'reason = It is a {test}.' >"$WORK/waives"

view window 1 check "$WORK/window.elf"
view assumed 0 check "$WORK/no-tf.elf" --profile "$WORK/assumes"
view several 1 check "$WORK/window.elf" "$WORK/no-cld.elf" "$WORK/no-tf.elf"
view worse 1 review "$WORK/sound.elf" "$WORK/window.elf"
view better 0 review "$WORK/window.elf" "$WORK/sound.elf"
view waived 1 review "$WORK/gates.elf" "$WORK/gates.elf" --new-profile "$WORK/waives"
view entries 1 review "$WORK/gates.elf" "$WORK/no-cld.elf"
view unfenced 1 review "$WORK/fenced.elf" "$WORK/plain.elf"
view slowed 1 review "$WORK/plain.elf" "$WORK/slow.elf"
sed -E '/id="entry-(state|frame)"/s/"proved"/"not-applicable"/' "$pages/better.xml" >"$WORK/moot"
view moot 0 report "$WORK/moot"
commits='<series range="a..b" base="a" first-worse="c2" effect="worse"><commit id="c1" subject="'$long'" effect="none"/>
  <commit id="c2" subject="Drop {TF}" effect="worse"><note effect="worse">single-step</note></commit></series>'
report=$(<"$pages/worse.xml")
echo "${report/'</review>'/$commits</review>}" >"$WORK/commits"
view series 1 report "$WORK/commits"
view policy 1 prove spec/policies/five-conditions-2015.policy
view emulators 0 replay --emulator qemu --cases 20
view linux 0 check "$(stock_kernel 6.12-cloud)"
for each in check:1 prove:1 replay:0 review:1; do
  view "released-${each%:*}" "${each#*:}" report "tests/reports/released/${each%:*}.xml"
done
wanted=$(printf '%s: inspected\n' "${names[@]##*/}")

damaged overflow window 's/<main>/&<pre>'"$long$long"'<\/pre>/'
damaged link window 's/id="means-no-leak"//'
damaged mark worse 's/(class="mark refuted" href="#)single-step[^"]*/\1means-single-step/'
damaged grid waived '0,/<a class="mark waived"[^>]*>w<\/a>/s///'
damaged scope assumed 's/only the entries entry/everywhere/'
damaged backtick assumed 's/<main>/&`x`/'
damaged dark window 's/--faint: #adb6c1/--faint: #6a737d/'

browser_dom "file://$ROOT/tests/reports/inspect.html?$(IFS='&' && echo "${names[*]}")" --allow-file-access-from-files >"$REPORT"
xpath '//pre[@id="faults"]' >"$OUT"
faults='overflow|link|mark|grid|scope|backtick|dark'
expect_equal "$(grep -Ev "^($faults): " "$OUT")" "$wanted"
for fault in ${faults//|/ }; do expect_output "^$fault: $fault"; done

echo "a review shows both marks of what is partly waived, both hashes, and the entries of each difference"
dom=$WORK/dom.xml
read_page() { xmllint --html --xmlout --nowarning "$pages/$1.html" >"$dom" 2>/dev/null; }
read_page waived
expect_xpath '(//table[@class="grid"])[1]//td[hr/following-sibling::a[1]/@class = "mark proved"]/a[@class="mark waived"]' "$dom"
expect_xpath '//h1[. = "Something got worse, under 1 waiver of yours"]' "$dom"
read_page better
for kernel in sound window; do
  expect_xpath "//title[contains(., '$kernel.elf')]" "$dom"
  expect_xpath "//section/div[@class='pair']//dd[. = '$(sha256sum <"$WORK/$kernel.elf" | cut -d' ' -f1)']" "$dom"
done
expect_xpath '//table[@class="differences"]//td[contains(., "single-step")]/div[. = "for entry"]' "$dom"
read_page worse
card=$(xpath '(//table[@class="grid"])[1]//a[@aria-label="single-step: refuted"]/@href' "$dom")
expect_xpath "//section/article[@id='${card#'#'}'][contains(h4, 'worse single-step')]" "$dom"
expect_xpath "//nav//a[@href='$card']" "$dom"

echo "the user's assumption comes first, with the verdict that needs it"
read_page assumed
expect_xpath '//header[@class="assumed"]/h1[. = "Proved, under 1 assumption of yours"]' "$dom"
expect_xpath '(//table)[1][contains(., "no-debugger")]//div[starts-with(., "Without it, single-step is refuted at sysretq")]' "$dom"
expect_equal "$(xpath 'count(//a[@class="mark assumed"])' "$dom")" 1

echo "the picture marks the window, and an emulator is not credited with what it cannot show"
read_page window
expect_xpath '//article[contains(h4, "no-irq-window")]//table[@class="trace"]//tr[@class="marked"][td[4] = "user"][td[5] = "on"]' "$dom"
read_page emulators
expect_xpath '//table[@class="confirmations"]//tr[td[1] = "sysret-clears-rf"][td[3] = "did not show it"]' "$dom"

echo "Linux's guard and paths are in Linux's terms"
REPORT=$pages/linux.xml
expect_xpath '//admitted-when/test[contains(., "current_task->mm->context.vdso + ")]'
expect_no_xpath '(//assumption | //waiver | //saves)[not(@scope)] | //entry[@picture = 0][@verdict = "proved"]'
lanes() { xmllint --xpath "//entry[@name='entry_SYSCALL_64']/trace[stage = 'sysretq']/stage/@$1" "$REPORT" | cut -d'"' -f2 | uniq | xargs; }
expect_equal "$(lanes gs), $(lanes cr3), $(lanes stack)" 'user kernel user, user kernel user, user scratch kernel user'

echo "what a review loses is a result of its own, on its line"
errors() { jq -r '.runs[0].results[] | select(.level == "error") | "\(.ruleId) \(.locations[0].physicalLocation.region | type)"' "$pages/$1.sarif"; }
expect_equal "$(errors unfenced)" 'hardening-kept object'
expect_equal "$(errors series | grep -c commit-no-worse)" 1
errors slowed >"$OUT"
expect_output '^(fast-path|no-lost-guarantee) object$'
expect_no_output '^overall'

echo "the rules of SARIF can be broken"
broken() { jq "$1" "$pages/waived.sarif" | jq -r -f tests/reports/sarif.jq >"$OUT" && expect_output "$2"; }
broken '.runs[0].results += [.runs[0].results[0] | del(.suppressions)]' 'only some results'
broken '.runs[0].results[0].message.text = "{0}"' 'brace'
broken '.runs[0].results[0].locations[0].line = 1' 'a location has line'
