#!/usr/bin/env bash
# exitproof prove and explain, on policies whose verdicts are known.
. tests/lib.sh

for policy in spec/policies/*.policy tests/policies/*.policy; do
  expected=$(sed -n '1s/^# expect: //p' "$policy")
  case $expected in
  proved) run_xml 0 prove "$policy" ;;
  error) run 2 prove "$policy" && expect_error "$policy" ;;
  *) run_xml 1 prove "$policy" && expect_verdict "$expected" refuted ;;
  esac
done

# The five conditions fail only by the early trap, and the report is the same every time.
run_xml 1 prove five-conditions-2015
expect_equal "$(xpath "count(//obligation[@verdict='proved'])")" 3
expect_xpath "//counterexample[@vendor='both']/value[@name='rflags'][.='0x302']"
expect_output "add the clause 'no-trap-flag = !TF'"
cp "$REPORT" "$WORK/first.xml"
run_xml 1 prove five-conditions-2015
cmp "$REPORT" "$WORK/first.xml"

run_xml 1 prove tests/policies/star-rpl0.policy
expect_xpath "//counterexample[@vendor='amd']/difference[@what='ss'][@actual='0x28']"
run_xml 1 prove tests/policies/off-by-one.policy
expect_xpath "//obligation[@id='no-kernel-fault']/counterexample[@vendor='intel']/value[.='0x800000000000']"

# Each clause of the complete policy is needed: without it, the obligation that it names is refuted.
run_xml 0 prove complete
expect_equal "$(xpath "count(//clause[@needed='true']/witness)")" 6
expect_xpath "//assumption[@source='standing']"
cp "$REPORT" "$WORK/complete.xml"
for index in 1 2 3 4 5 6; do
  grep -v "^$(xpath "//clause[$index]/@name" "$WORK/complete.xml") " spec/policies/complete.policy >"$WORK/less.policy"
  run_xml 1 prove "$WORK/less.policy"
  expect_verdict "$(xpath "//clause[$index]/@obligation" "$WORK/complete.xml")" refuted
done

guard='rcx == rip && r11 == rflags && canonical(rip) && !RF && !TF && cs == 0x33 && ss == 0x2b'
run_xml 0 prove -e "$guard && !VM"
expect_xpath "//clause[@expression='!VM'][@needed='false']"
run_xml 0 prove linux-c
expect_xpath "//needless-refusal/witness/finding[.='refused by user-rip']"
run_xml 0 prove linux-32-6.1
expect_xpath "//needless-refusal[@exists='false']"
# No guess finds this frame, so the solver has to shrink it.
run_xml 1 prove -e "$guard && !(rbx == 77 && AC)"
expect_output 'ordinary, but rflags = r11 = 0x40202 \(AC IF\), rbx = 0x4d'
run 1 prove complete five-conditions-2015

# A file as people save it gives the result of a clean one.
mkdir "$WORK/saved"
same_as_complete() {
  cat >"$WORK/saved/complete.policy"
  run_xml 0 prove "$WORK/saved/complete.policy"
  sed 's/ file="[^"]*"//' "$REPORT" | cmp - "$WORK/complete.xml"
}
clean=spec/policies/complete.policy
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' $clean; } | same_as_complete
tr '\n' '\r' <$clean | same_as_complete
tr '[:lower:]' '[:upper:]' <$clean | same_as_complete
sed 's/^/\t /; s/$/  ; why/; s/\[/[ /' $clean | same_as_complete
sed 's/^no-trap/    &/; s/ && / ; first\n# between\n  \&\& /' $clean | same_as_complete
sed "s/ && /$(printf '%50000s' '')&/" $clean | head -c -1 | same_as_complete

refuses() {
  printf '%b' "$1" >"$WORK/bad.policy"
  run 2 prove "$WORK/bad.policy"
  expect_error "bad.policy$2"
}
refuses '' ': no clauses'
refuses '[clauses]\n' ': no clauses'
refuses '[clauses]\na = 1\n[asume]\n' ':3: unknown section.*\[assume\]'
refuses '[machine]\nvabits = 48\n' ":2: unknown key.*'va-bits'"
refuses '[machine]\nva-bits = 52\n' ':2: va-bits must be'
refuses '[machine]\nstar = rip\n' ':2: star must be a constant'
refuses '[exit]\nclobbers = rsp\n' ":2: 'rsp' is not a register that can be clobbered"
refuses '[exit]\ninstruction = iretq\n' ':2: the instruction must be'
refuses 'a = 1\n' ':1: .* before any'
refuses '[clauses\n' ':1: a section header'
refuses '[clauses]\nrcx == rip\n' ":2: expected 'key = value'"
refuses '[clauses]\na = 1\nA = 0\n' ':3: .* set twice'
refuses '[clauses]\na = 1\n[clauses]\na = 0\n' ':4: .* set twice'
refuses '[clauses]\na = rflag\n' ":2: a: unknown name.*'rflags'"
refuses '[clauses]\na = rflags & TF\n' ':2: .*X86_EFLAGS_TF'
refuses '[clauses]\na = rip = 1\n' ":2: .*'=='"
refuses '[clauses]\na = rip >> 64\n' ':2: .*shift by 64'
refuses '[clauses]\na = 0x10000000000000000\n' ':2: .*64 bits'
refuses '[clauses]\na = 1\0\n' ': not a text file'
refuses "[clauses]\na = $(printf '(%.0s' {1..9000})" ':2: .*limit of 256'
refuses "[clauses]\na = 1$(printf '+1%.0s' {1..9000})" ':2: .*limit of 4096'
refuses "$(printf '%1100000s' '')" ': larger than'
run 2 prove "$WORK" && expect_error 'Is a directory'
run 2 prove complete.policy && expect_error 'No such file'
run 2 prove && expect_error 'either policies or -e'

run 0 explain
expect_equal "$(grep -c '^[a-z0-9-]*: ' "$OUT")" 15
run 0 explain no-kernel-fault && expect_output CVE-2012-0217
run 2 explain singlestep && expect_error "nearest is 'single-step'"

# QEMU shows the early trap; Bochs delays it.
run_xml 1 prove five-conditions-2015 --replay
expect_xpath "//counterexample/replay[@emulator='qemu'][@result='confirmed']"
expect_xpath "//counterexample/replay[@emulator='bochs'][@result='cannot-show']"
expect_no_xpath "//replay[@result='contradicted']"
