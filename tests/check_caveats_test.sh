#!/usr/bin/env bash
# Assumptions, call summaries, edits and waivers: each changes a verdict and is printed; and the advice that names them.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

expect_assumed() { expect_xpath "//assumption[@id='$1']"; }

# The [assume] line that the advice gives does mend the fault.
for fault in no-kernel-fault:TEST_RIP= equivalence:TEST_CS= equivalence:TEST_SS= single-step:TEST_FLAGS= \
  equivalence:TEST_RCX='mov RIP(%rsp), %rcx' equivalence:TEST_R11='mov RFLAGS(%rsp), %r11'; do
  variant "${fault%%:*}" "${fault#*:}"
  mapfile -t advised < <(xmllint --xpath '//advice/text()' "$REPORT" | sed 's/&amp;/\&/g; s/&lt;/</g' |
    grep -Eo '`[a-z0-9-]+ = [^`]+`' | tr -d '`' | sort -u)
  variant proved "${fault#*:}" '[assume]' "${advised[@]}"
  expect_assumed "${advised[0]%% *}"
done
variant no-kernel-fault FMASK=0x43700
expect_xpath "//advice[contains(., 'FMASK')]"
variant equivalence STAR=0x00200010
expect_xpath "//advice[contains(., 'STAR')]"
variant no-irq-window CALL='call *handler(%rip)'
expect_xpath "//advice[contains(., 'interrupts = off')]"

# An assumption is about the frame that a callee leaves, not about what the exit then makes of it.
variant no-kernel-fault TEST_RIP= '[assume]' 'nearly = rip <= 1 << 47'
variant no-kernel-fault TEST_RIP= AFTER_GUARD='addq $2, RIP(%rsp); addq $2, RCX(%rsp)' '[assume]' 'low = rip < 1 << 47'
variant proved TEST_RIP= '[assume low]' 'holds = canonical(regs->ip)' 'entries = entry' 'reason = Nothing maps it.'
expect_xpath "//assumption[@id='low'][@reason='Nothing maps it.']"
variant no-kernel-fault TEST_RIP= '[assume low]' 'holds = canonical(rip)' 'entries = other'
variant proved TEST_RIP= '[define]' 'top = 1 << 47' '[assume]' 'low = rip < top'
variant error '[define]' 'top = top' '[assume]' 'low = rip < top'
expect_error 'in terms of itself'
variant error '[assume]' 'low = rip < nothing'
expect_error 'kernel.profile:2.*nothing'

# Assumptions that would prove anything.
for second in 'rip > 0x8000' 'cs == 0x10' 'rcx != rip' RF 0; do
  variant error TEST_RIP= '[assume]' 'first = rip < 0x1000' "second = $second"
  expect_error 'assumptions \(first, second\) contradict'
done
variant unknown TEST_RIP= '[assume]' 'stepping = TF'
variant proved '[assume]' 'ordinary = rcx == rip && r11 == rflags && rip < 1 << 47 && !TF && !RF' \
  'selectors = cs == 0x33 && ss == 0x2b' '[waive unused]' 'exits = slow' 'reason = Every frame is ordinary.'

# Calls.
callee=ELSEWHERE='callee: jmp *handler(%rip)'
variant proved CALL='call *handler(%rip)' '[call indirect]' 'interrupts = unchanged'
expect_assumed indirect
variant no-irq-window CALL='sti; call *handler(%rip)' '[call indirect]' 'interrupts = unchanged'
variant proved CALL='sti; call callee' "$callee" '[call callee]' 'interrupts = off'
empty=(BEFORE_GUARD='call callee' ELSEWHERE='callee: ret' CALL='call *handler(%rip)' '[call callee]' 'enter = yes')
variant no-irq-window "${empty[@]}"
variant proved "${empty[@]}" 'interrupts = off-before'

variant equivalence AFTER_GUARD='call callee; cli' "$callee"
variant proved AFTER_GUARD='call callee; cli' "$callee" '[call callee]' 'keeps = frame'
variant proved AFTER_GUARD='call callee' ELSEWHERE='callee: ret' '[call callee]' 'enter = yes'
held=(AFTER_GUARD='mov RBX(%rsp), %rsi; call callee; mov %rsi, RBX(%rsp)' "$callee" '[call callee]' 'interrupts = off')
variant equivalence "${held[@]}" 'keeps = frame'
variant proved "${held[@]}" 'keeps = frame rsi'
held[0]='AFTER_GUARD=mov %rsp, %gs:16; call callee; mov %gs:16, %rsp'
variant unknown "${held[@]}" 'keeps = frame'
variant proved "${held[@]}" 'keeps = frame memory'
held[0]='AFTER_GUARD=mov %rsp, %rdi; call callee; mov %rax, %rsp'
variant unknown "${held[@]}" 'keeps = frame'
variant proved "${held[@]}" 'keeps = frame' 'result = rdi'

dies=(TEST_RIP='shr $47, %rcx; jz 1f; call callee; cli; 1:' "$callee")
variant no-kernel-fault "${dies[@]}"
variant proved "${dies[@]}" '[call callee]' 'returns = no'

# The first callee is taken for the handler, and so for having clobbered what is saved after it.
halfway=(FIVE='push $0x2b; push SCRATCH; push %r11; push $0x33; push %rcx; call callee' ELSEWHERE='callee: ret')
variant round-trip "${halfway[@]}"
variant proved "${halfway[@]}" '[call callee]' 'prologue = yes'

variant proved BEFORE_GUARD='call callee' ELSEWHERE='callee: cli; ret' CALL='call *handler(%rip)'
variant no-irq-window BEFORE_GUARD='call callee' ELSEWHERE='callee: cli; ret' CALL='call *handler(%rip)' \
  '[machine]' 'enter-by-name = yes'

# Stores into the frame that are meant.
sets_if='orq $0x200, RFLAGS(%rsp)'
editor=(BEFORE_GUARD='call callee' ELSEWHERE='callee: orq $0x200, RFLAGS + 8(%rsp); ret' '[call callee]' 'enter = yes')
variant equivalence "${editor[@]}"
variant proved "${editor[@]}" 'edits-frame = inside'
edit=('[edit interrupts-on]' 'rflags = rflags | 0x200' 'r11 = r11 | 0x200')
variant equivalence BEFORE_GUARD="$sets_if; orq \$0x200, R11(%rsp)"
variant proved BEFORE_GUARD="$sets_if; orq \$0x200, R11(%rsp)" "${edit[@]}"
expect_assumed interrupts-on
variant equivalence "${edit[@]}"
variant proved "${edit[@]}" 'entries = other'
variant proved AFTER_RESTORE='or $0x200, %r11' "${edit[@]}" 'exits = fast'
by_number='cmp $15, %rax; jne 1f; call callee; movq $0, RCX(%rsp); 1: call *handler(%rip); cli'
variant round-trip CALL="$by_number" "$callee"
variant proved CALL="$by_number" "$callee" '[call callee]' 'edits-frame = always'
variant proved BEFORE_GUARD='call callee' ELSEWHERE='callee: ret' '[call callee]' 'enter = yes' 'edits-frame = before'
variant equivalence AFTER_GUARD='call callee' ELSEWHERE='callee: ret' '[call callee]' 'enter = yes' 'edits-frame = before'
traced=BEFORE_GUARD='testb $1, RFLAGS + 2(%rsp); jz guard; movq $0, RBX(%rsp)'
variant equivalence "$traced"
variant proved "$traced" '[edit resumed]' 'until = guard'

# The frame is written through one mapping and read through another.
mirrored=(SLOW='mov %gs:16, %rax; .irp at, 0, 8, 16, 24, 32; mov RIP + \at(%rsp), %rbx; mov %rbx, \at(%rax); .endr;
  restore; mov %gs:24, %rsp; or $0x10000, %rsp; swapgs; iretq')
alias=('[alias twice]' 'mirror = *(gs + 24)' 'original = *(gs + 16)')
variant equivalence "${mirrored[@]}" "${alias[@]}"
variant proved "${mirrored[@]}" "${alias[@]}" 'free-bits = 0x10000'
expect_assumed twice

# Waivers.
why='reason = It is known.'
variant proved ELSEWHERE='boot: iretq' '[waive first]' 'exits = boot' "$why"
expect_xpath "//exit[@verdict='waived'][@waiver='first']"
expect_xpath "//waiver[@id='first'][@reason='It is known.']"
variant no-kernel-fault TEST_RIP= '[waive first]' 'exits = fast' "$why"
variant error ELSEWHERE='boot: iretq' '[waive first]' 'exits = boot'
expect_error reason
no_tf=(TEST_FLAGS='test $0x10000, %r11; jnz slow' '[waive stepping]' "$why")
variant proved "${no_tf[@]}" 'obligations = single-step' 'exits = fast'
expect_verdict single-step waived
variant unknown "${no_tf[@]}" 'entries = entry' 'obligations = single-step' 'unknown = yes'
expect_xpath "//obligation[@id='single-step'][@verdict='unknown']/reason[.='It is known.']"
variant proved "${no_tf[@]}" 'entries = entry' 'obligations = single-step' 'when = has.guard'
variant single-step "${no_tf[@]}" 'entries = entry' 'obligations = single-step' 'when = !has.guard'
variant proved "${no_tf[@]}" 'obligations = single-step' 'entries = entry'
variant single-step "${no_tf[@]}" 'obligations = single-step' 'exits = slow'
variant single-step "${no_tf[@]}" 'obligations = single-step' 'entries = other'
variant single-step "${no_tf[@]}" 'obligations = equivalence' 'entries = entry'
variant proved BEFORE_GUARD='cmpb $0, %gs:16; je guard; guest: vmcall' '[waive guest]' 'through = guest' "$why"
hurried=BEFORE_GUARD='cmpb $0, %gs:16; je guard; hurry: sti; nop; swapgs; swapgs; cli'
variant no-irq-window "$hurried"
variant proved "$hurried" '[waive hurry]' 'through = hurry' 'obligations = no-irq-window' "$why"
variant no-irq-window "$hurried" CALL='call *handler(%rip)' '[waive hurry]' 'through = hurry' \
  'obligations = no-irq-window' "$why"
variant proved ELSEWHERE='fork: jmp fast' '[waive fork]' 'jumps-from = fork' "$why"
variant unknown ELSEWHERE='fork: jmp fast; other: jmp fast' '[waive fork]' 'jumps-from = fork' "$why"
