#!/usr/bin/env bash
# With no profile, the entry, the MSRs and the frame are inferred; where that fails, the message says what helps.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

expect_inferred() { expect_xpath "//inferred[@name='$1'][contains(., '$2')]"; }

variant proved
expect_inferred entry 'entry via syscall'
expect_inferred star 0x23001000000000
expect_inferred fmask 0x47700
expect_inferred frame 'r15 r14 r13 r12 r11 r10 r9 r8 rbp rdi rsi rdx rcx rbx rax rip cs rflags rsp ss'
variant proved -Wl,--strip-all
variant single-step -Wl,--strip-all TEST_FLAGS='test $0x10000, %r11; jnz slow'

for KERNEL_CC in clang gcc; do
  for flags in -O0 -O2; do
    variant proved SETUP= setup.c $flags
    variant proved SETUP= setup.c $flags 'PLACEMENT=__attribute__((noinline))'
    variant proved SETUP= setup.c $flags FROM_TABLE
    expect_inferred fmask 0x47700
  done
done
variant proved SETUP= setup.c -O0 -Wl,--strip-all

# What is missing, and what supplies it.
star='set_msr 0xc0000081, STAR << 32' lstar='set_msr 0xc0000082, entry' fmask='set_msr 0xc0000084, FMASK'
variant unknown SETUP="$star; $fmask"
expect_output 'no constant write of LSTAR.*--entry'
variant proved SETUP="$star; $fmask" --entry=entry
variant error SETUP="$lstar; $fmask"
expect_error 'no constant write of STAR.*`star` under \[machine\] with --profile'
variant error SETUP="$star; $lstar; mov \$0xc0000084, %ecx; mov %edi, %eax; wrmsr"
expect_error 'no constant write of FMASK'
variant error SETUP="$star; $lstar; $fmask; ret; other: set_msr 0xc0000084, 0x700"
expect_error 'two values to FMASK.*`setup`'
variant proved SETUP="$star; $lstar; $fmask; ret; other: set_msr 0xc0000084, 0x700" '[machine]' 'setup = setup'
variant error '[machine]' 'star = 0x0020001000000000'
expect_error 'kernel.profile:2.*the image writes 0x23001000000000 at setup'
variant error --entry=missing
expect_error 'no symbol missing for --entry'
variant error '[entry slow]'
expect_error 'points LSTAR at entry'
variant error '[machine]' 'fmsak = 0'
expect_error 'kernel.profile:2.*fmsak.*fmask'
variant unknown FIVE= SAVE=
expect_output "no frame with the user's RIP.*\[frame\]"

# Other frames.
variant proved SAVED='r11, rcx, rax, rdi, rsi, rdx, r8, r9, r10' RESTORED='r10, r9, r8, rdx, rsi, rdi, rax, rcx, r11' \
  SLOTS='R10, R9, R8, RDX, RSI, RDI, RAX, RCX, R11'
few=(SAVED='r11, rcx, rax' RESTORED='rax, rcx, r11' SLOTS='RAX, RCX, R11')
scrub='.irp r, edi, esi, edx, r8d, r9d, r10d; xor %\r, %\r; .endr'
variant proved "${few[@]}" BEFORE_GUARD="$scrub"
expect_inferred clobbers 'rdx rsi rdi r8 r9 r10'
variant no-leak "${few[@]}"
variant equivalence "${few[@]}" BEFORE_GUARD="$scrub; xor %ebx, %ebx"
variant equivalence "${few[@]}" BEFORE_GUARD="$scrub" SAVE='save; mov %rsp, %rbp'
by_moves='sub $RIP, %rsp; .set at, 0; .irp r, RESTORED; mov %\r, at(%rsp); .set at, at + 8; .endr'
variant proved SAVE="$by_moves"
variant proved FIVE='sub $40, %rsp; mov %rcx, (%rsp); movq $0x33, 8(%rsp); mov %r11, 16(%rsp); movq $0x2b, 32(%rsp);
  mov SCRATCH, %rcx; mov %rcx, 24(%rsp); mov (%rsp), %rcx'
variant proved SAVE='save; movq $-38, RAX(%rsp)'
variant proved SAVE='sub $8, %rsp; .irp r, SAVED; .ifnc \r, rax; push %\r; .endif; .endr'
variant proved SAVE='push %rax; push $0; save' SLOTS='R15, R14, R13, R12, R11, R10, R9, R8, RBP, RDI, RSI, RDX, RCX,
  RBX, RAX, MARK, NUMBER' RESTORE='restore; add $16, %rsp' SLOW='RESTORE; swapgs; iretq'
variant proved CALL='mov %rsp, %rbx; and $-16, %rsp; mov %rbx, %rdi; sti; call *handler(%rip); cli; mov %rbx, %rsp'
variant proved CALL='push %r9; push %rax; sti; call *handler(%rip); cli; add $16, %rsp'
variant proved CALL='call 1f; 1: pop %rsi; sti; call *handler(%rip); cli'
variant proved CALL='mov $-38, %rax'
variant proved ENTER='swapgs; mov %rsp, SCRATCH; mov $stack, %rsp' ELSEWHERE='.bss; .skip 4096; stack:'
exchanged=(ENTER='swapgs; xchg %rsp, STACK' FIVE='push $0x2b; push STACK; push %r11; push $0x33; push %rcx')
variant proved "${exchanged[@]}" SAVE='save; lea SS + 8(%rsp), %rax; mov %rax, STACK'
variant unknown "${exchanged[@]}" # The next entry would run on the user's stack.
variant proved SAVE='call saver' ELSEWHERE='saver: xchg %rax, (%rsp); .irp r, SAVED; .ifnc \r, rax; push %\r; .endif; .endr;
  push %rax; ret'
variant proved RESTORE='call restorer' ELSEWHERE='restorer: pop %rax; mov %rax, %gs:16; restore; push %gs:16; ret'
variant equivalence AFTER_GUARD='call pusher' ELSEWHERE='pusher: pop %gs:16; push %rax; jmp *%gs:16'

# Variables among the code are no constants.
in_text=(SWAP= ENTER='mov %rsp, user(%rip); mov top(%rip), %rsp' ELSEWHERE='user: .quad 0; top: .quad 0'
  FIVE='push $0x2b; push user(%rip); push %r11; push $0x33; push %rcx')
variant proved "${in_text[@]}"
variant equivalence BEFORE_GUARD='cmpb $0, hurry(%rip); jne fast' ELSEWHERE='hurry: .quad 0'

# An entry that stores something else than it was given.
variant round-trip SAVE='xchg %r8, %r9; save; xchg %r8, %r9; mov %r9, R8(%rsp); mov %r8, R9(%rsp)'
variant round-trip SAVE='save; movq $-1, RCX(%rsp)'
variant round-trip SAVE='save; movq $0, R11(%rsp)'
variant round-trip SAVE='save; movq $0, RBX(%rsp)'
variant proved SAVE='mov %edx, %edx; save'
expect_inferred clobbers rdx
variant no-leak SAVE='save; mov %rsp, RDX(%rsp)'
variant round-trip FIVE='push $0x2b; push SCRATCH; push %r11; push $0x33; push %rcx; addq $2, (%rsp)'
variant round-trip FIVE='push $0x2b; push SCRATCH; pushfq; push $0x33; push %rcx'
variant round-trip FIVE='push $0x2b; push %rsp; push %r11; push $0x33; push %rcx'
variant round-trip FIVE='and $~0x100, %r11; push $0x2b; push SCRATCH; push %r11; push $0x33; push %rcx'
variant round-trip FIVE='push $0x33; push SCRATCH; push %r11; push $0x2b; push %rcx'
variant round-trip FIVE='push $0x18; push SCRATCH; push %r11; push $0x10; push %rcx'
variant round-trip GUARD= RESTORE= LEAVE= FIVE='push $0x18; push SCRATCH; push %r11; push $0x10; push %rcx'
variant no-irq-window ENTER='swapgs; mov %rsp, SCRATCH'

# `init` prints a profile that means the same, and says what it could not fill in.
variant proved
run 0 init "$KERNEL"
expect_output '^star = 0x23001000000000$'
expect_output '^\[entry entry\]$'
expect_output 'rip@120'
cp "$OUT" "$WORK/first.profile"
expect_check proved --profile "$WORK/first.profile"
build_kernel "$KERNEL" tests/kernels/parts.S -DSETUP= -DTEST_RIP=
run 0 init "$KERNEL"
expect_output 'No constant write of LSTAR'
sed -E 's/syscall_entry/entry/; s/^# (star|fmask|\[entry|via|top-page)/\1/' "$OUT" >"$WORK/filled.profile"
expect_check proved --profile "$WORK/filled.profile"
run 2 init "$WORK/first.profile"
expect_error first.profile
