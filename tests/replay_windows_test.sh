#!/usr/bin/env bash
# Faults that leave no trace in the final state show on the emulators as they happen.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh
. tests/replay_lib.sh

# broken NAME OBLIGATION HISTORY_KERNEL [SED_SCRIPT FLAG...]
broken() {
  local base=tests/history/$3 options=()
  [[ -f $base.profile ]] && options=("--profile=$base.profile")
  sed "${4:-}" "$base.S" >"$WORK/edited.S"
  SOURCE=$WORK/edited.S variant "$2" -Itests/history "${options[@]}" "${@:5}"
  collect "$1" "$2"
}
work=linux-96b6352c1271-work-flags verw=linux-2024-early-verw

broken popf no-irq-window sel4-cca128ead-popf
broken late no-irq-window sel4-cca128ead-popf 's/ sti$/ sti; nop/' -DMENDED
broken stack no-irq-window $verw 's/leave_by_sysret LATE/pop_registers; mov 24(%rsp), %rsp; sti; nop; cli; swapgs; sysretq/'
broken tables no-irq-window linux-2018-skip-cr3 's/mov %\(r..\), %cr3/&; sti; nop; cli/' -DMENDED
broken callee no-irq-window $verw 's/^    serve/swapgs; serve; swapgs/'
broken inside no-irq-window $verw 's/^    serve/serve; mov %rsp, %rdi; swapgs; call dispatch; cli; swapgs/'
broken raced no-pending-work $work
broken untested no-pending-work $work 's/cmpq $0, WORK/testq $~4, WORK/' -DMENDED
SOURCE=$WORK/edited.S variant no-pending-work -Itests/history -DMENDED '[machine]' 'work-flags = gs + 24' \
  '[call dispatch]' 'interrupts = off' 'reason = It ends in CLI.'
collect left no-pending-work
broken touched buffers-cleared $verw
broken none buffers-cleared cve-2021-4440-paravirt-verw
broken reopened buffers-cleared $verw 's/"verw selector(%rip)"/"verw selector(%rip); sti; nop; cli"/' -DMENDED
broken access user-gs $verw 's/^    EARLY/swapgs; incq WORK; swapgs/'
broken copied user-gs $verw 's/^    EARLY/swapgs; rdgsbase %rax; swapgs; incq 8(%rax)/'
loop='mov TRACED, %rbx; 1: incq WORK; swapgs; dec %rbx; jg 1b'
broken looped user-gs $verw \
  "s/^    EARLY/rdgsbase %r12; swapgs; rdgsbase %r13; swapgs; $loop; wrgsbase %r13; swapgs; wrgsbase %r12/"
broken called user-gs $verw 's/^    serve/mov %rsp, %rdi; swapgs; call dispatch; swapgs; cli/'

# The reports are wrong: STI holds the interrupt back, CLI has come first, and so on.
mispredict delayed late '/<memory/s/fb90/90fb/'
mispredict masked raced '/<register name="rflags"/s/0x2\(..\)</0x\1</'
mispredict other-flag raced 's/ flags="0x1"/ flags="0x2"/'
mispredict cleared none '/<memory/s/415f415e/0f002c24/'
mispredict elsewhere touched 's/\( watch="0x[0-9a-f]*\).."/\100"/'

rm "$KERNEL"
replay_collected 1
for each in popf late callee; do shown $each confirmed "in ring 0 with gs-base = 0x7f0000000000, the user's"; done
shown stack confirmed "in ring 0 with rsp = 0x7fffffffd000, the user's"
shown tables confirmed "in ring 0 with cr3 = 0x141000, the user's"
shown inside cannot-show 'only inside a callee'
shown raced confirmed 'set the work flag 0x1, and the exit found it so'
shown untested confirmed 'set the work flag 0x4, and the exit found it so'
shown left confirmed 'was reached with the work flag 0x4 set'
shown touched confirmed 'after the last VERW, the instruction at'
shown none confirmed 'to the exit with no VERW'
shown reopened confirmed 'after the last VERW, an interrupt was taken'
shown access confirmed 'touched 0x7f0000000018 with gs-base = 0x7f0000000000'
shown copied confirmed "touched 0x7f0000000008, by the user's GS base"
shown looped cannot-show 'a later pass of a loop'
shown called confirmed "found gs-base = 0x7f0000000000, the user's"

shown delayed contradicted 'no interrupt was taken'
shown masked contradicted 'no interrupt was taken'
shown other-flag contradicted 'found the work flag clear'
shown cleared contradicted 'VERW ran'
shown elsewhere contradicted 'did not touch'
