#!/usr/bin/env bash
# The registers that an entry clears, its barriers and its mitigations.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/review_lib.sh
. tests/review_entries_lib.sh
clear='xor %ebx, %ebx; xor %r12d, %r12d'
ibrs='mov $0x48, %ecx; mov $3, %eax; xor %edx, %edx; wrmsr'
history='ELSEWHERE=scrub: mov $5, %ecx; 7: jmp 8f; 8: dec %ecx; jnz 7b; ret'

# on_entry old|new ASSEMBLY PART...: runs that once the registers are saved.
on_entry() { "$1" -g "SAVE=save; $2" "$history" "${@:3}"; }
expect_lost() { expect_equal "$(xpath 'concat(count(//hardening[@effect="worse"]), " ", //hardening[@effect="worse"]/@name)')" "1 $1"; }

echo "registers"
on_entry old "$clear"
on_entry new 'xor %ebx, %ebx'
review 1 "${views[@]}"
expect_lost r12
expect_no_xpath //change
expect_output 'worse: entry: the clearing of r12 is gone; it ran always'
expect_xpath '/testsuites[@failures=1]' "$junit"
read_page
expect_xpath '//table[@class="hardening"]//tr[td[1] = "worse"][contains(td[2], "r12")][td[4] = "never"]' "$dom"
expect_xpath '//nav//a[. = "the clearing of r12"]' "$dom"
expect_same_when_saved 1
run_xml 0 review "$NEW" "$OLD"
expect_xpath '//hardening[@effect="better"][@name="r12"]'
on_entry new 'xor %ebx, %ebx; xor %r12w, %r12w'
review 1
on_entry new 'mov $0, %r12; lea 1(%rsp), %rbx'
review 0
on_entry old 'mov %rsp, %rbx'
on_entry new 'mov %rsp, %rbp'
review 0

echo "barriers are counted, on every path, and before the handler"
on_entry old 'lfence; lfence'
on_entry new lfence
review 1
expect_lost LFENCE
expect_xpath '//hardening[@effect="worse"][@part="in"]/old[contains(@file, "parts.S")][@line]'
on_entry old lfence
on_entry new 'test %rsi, %rsi; jz 1f; lfence; 1:'
review 1
expect_output 'LFENCE on the way in now runs on some paths; it ran always'
on_entry new '' BEFORE_GUARD=lfence
review 1
on_entry new 'test %rsi, %rsi; jz 1f; lfence; jmp 2f; 1: lfence; 2:'
review 0
run_xml 0 review "$NEW" "$OLD"
new 'SAVE=save; call fence' 'ELSEWHERE=fence: lfence; ret'
review 0
cp "$NEW" "$OLD"
new 'SAVE=save; call fence' 'ELSEWHERE=fence: nop; ret'
review 1
old 'AFTER_RESTORE=verw variable(%rip)'
new
review 1
expect_lost VERW

echo "mitigations, and the flags that select them"
on_entry old "cmpb \$0, variable; je 1f; $ibrs; 1:"
new "SAVE=save; testb \$1, variable; jz 1f; $ibrs; 1:" 'ELSEWHERE=.data; .byte 0, 0, 0'
review 0 --verbose
expect_output 'same +entry: a write of SPEC_CTRL on the way in runs with variable'
objcopy --redefine-sym variable=use_ibrs "$NEW"
review 0 "${views[@]}" --summary -
expect_output '^changed: entry: a write of SPEC_CTRL'
expect_json 'any(.results[]; .level == "note" and .properties.verdict == "changed")'
on_entry new "cmpb \$0, variable; jne 1f; $ibrs; 1:"
review 1
expect_output 'now runs with !variable; it ran with variable'
on_entry new "cmpb \$0, variable + 8; je 1f; $ibrs; 1:"
review 1
on_entry new "cmpb \$0, variable; je 1f; ${ibrs/\$3/\$2}; 1:"
review 1
expect_lost 'a write of bit 0 of SPEC_CTRL'
on_entry new "$ibrs"
review 0
expect_xpath '//hardening[@effect="better"][old = "with variable"][new = "always"]'
run_xml 1 review "$NEW" "$OLD"
on_entry old 'call scrub'
on_entry new 'mov $5, %ecx; 7: jmp 8f; 8: sub $1, %ecx; jnz 7b'
review 0
on_entry new ''
review 1
expect_xpath '//hardening[@effect="worse"][@name="a loop of branches"]/old[starts-with(@location, "scrub+")]'
on_entry old 'call 1f; int3; 1: call 2f; int3; 2: add $16, %rsp'
review 1
expect_lost 'a fill of the return stack'

echo "a fill is as deep as its calls, however it is written"
fill='mov $2, %ecx; 7: call 1f; int3; 1: call 2f; int3; 2: add $16, %rsp; dec %ecx; jnz 7b'
on_entry old "$fill"
on_entry new '.rept 4; call 1f; int3; 1:; .endr; add $32, %rsp; xor %ecx, %ecx'
review 0
on_entry new "${fill/\$2/\$1}"
review 1
expect_lost 'a fill of the return stack'

echo "a variable is compared for all its values"
# fence_unless old|new TEST
fence_unless() { on_entry "$1" "$2 1f; lfence; 1:"; }
fence_unless old 'cmpl $1, variable; jbe'
fence_unless new 'cmpl $2, variable; jb'
review 0
fence_unless new 'cmpl $2, variable; jbe'
review 1
expect_output 'variable:0-31>=3'
run_xml 0 review "$NEW" "$OLD"
fence_unless new 'cmpl $2, variable; jne'
review 1
fence_unless new 'cmpl $1, variable; ja'
objcopy --redefine-sym variable=mode "$NEW"
review 1

echo "a write that is undone, and a load through the user's pointer"
on_entry old "$ibrs; $clear"
on_entry new "$ibrs; ${ibrs/\$3/\$0}; $clear"
review 1
expect_lost 'a write of SPEC_CTRL'
on_entry new "$ibrs; $clear; mov (%rsi), %rbx"
review 1
expect_lost rbx

echo "other tests before a measure leave it in doubt, and a label excuses nothing"
on_entry old "testb \$1, %gs:32; jz 1f; flush: $ibrs; 1:"
on_entry new "testb \$1, %gs:40; jz 1f; $ibrs; 1:"
review 0
on_entry new "testb \$1, %gs:32; jnz 1f; $ibrs; 1:"
review 3
expect_xpath '//hardening[@effect="unknown"]'
on_entry new ''
review 1

echo "one kind of exit does not make up for the other"
old 'AFTER_RESTORE=verw variable(%rip)'
new 'SLOW=restore; verw variable(%rip); SWAP; iretq'
review 1
expect_xpath '//hardening[@effect="worse"][old = "with fast-exit"][new = "with !fast-exit"]'
new 'BEFORE_GUARD=verw variable(%rip)'
review 0
