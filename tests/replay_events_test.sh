#!/usr/bin/env bash
# The emulators deliver an NMI, a #DB or IRETQ's fault at the instruction that a counterexample names.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh
. tests/replay_lib.sh

# broken NAME OBLIGATION SOURCE ARGUMENT...
broken() {
  SOURCE=$3 variant "$2" -Itests/history "${@:4}"
  collect "$1" "$2"
}
GATES=tests/kernels/entries/gates.S EVENTS=tests/kernels/entries/events.S
ESPFIX=tests/history/cve-2014-9090-espfix-fault
by_cs='leave_ist; save_event; handle_by_saved_cs' sound='leave_ist; save_event; handle_by_gs_base'

broken nmi nmi-safe $GATES -DNMI_BY_CS
broken debug nmi-safe tests/history/cve-2018-8897-mov-ss.S
broken check nmi-safe $EVENTS "NMI=$by_cs" 'GATES=gate 18, nmi, 1'
broken pushes nmi-safe $GATES -DNMI_IST=0
broken base nmi-safe $GATES -DNMI_NO_SWAP_BACK
broken register nmi-safe $EVENTS \
  "NMI=testb \$3, 8(%rsp); jnz 1f; cmpq \$by_iret, (%rsp); jne 1f; xor %r9d, %r9d; 1: $sound"
broken leaves nmi-safe $EVENTS "NMI=testb \$3, 8(%rsp); jnz 1f; sysretq; 1: $sound"
broken word nmi-safe $EVENTS \
  'NMI=leave_ist; save_event; mov $MSR_GS_BASE, %ecx; rdmsr; test %edx, %edx; jns 7f; movq $0, USER_RSP; 7: handle_by_gs_base'
broken nested nmi-safe tests/history/cve-2015-3290-nested-nmi.S
broken fatal nmi-safe $GATES -DDEBUG_IST=1
# The CPU rounds RSP down before it pushes, which spares this word.
broken spared nmi-safe $EVENTS NO_SYSCALL 'NMI=save_event; handle_by_gs_base' 'GATES=gate 2, nmi; gate 31, irq' \
  'ELSEWHERE=irq: mov %rax, -8(%rsp); mov -8(%rsp), %rax; save_event; handle_by_gs_base'

broken protection iret-fault $GATES -DFAULT_BY_CS
broken stack iret-fault tests/history/cve-2014-9322-bad-iret.S
broken espfix iret-fault $ESPFIX.S --profile=$ESPFIX.profile
sed '/^double_fault:/,/^2:/{/swapgs/d}' $ESPFIX.S >"$WORK/double.S"
broken double iret-fault "$WORK/double.S" -DMENDED --profile=$ESPFIX.profile

# The reports are wrong: about the interrupted state, the handler's code, the stack, the word, and what is sound.
mispredict other-state nmi '/action="deliver"/,/<\/cue>/s/"gs-base">0x7f/"gs-base">0x7e/'
mispredict other-code base '/<memory/s/0f01f8\(e[9b]\)/0f1f00\1/'
mispredict other-stack nmi 's/ ist="1"//'
mispredict other-word word '/<memory/s/6548c70425000000000/6548c70425200000000/'
mispredict harmless nmi 's/ sound="[^"]*"/ sound="0x7f0000000000"/'
mispredict no-fault protection '/<memory/s/48cf/9090/g'

rm "$KERNEL"
replay_collected 1
expect_no_xpath "//counterexample/replay[contains(@note, 'was loaded')]"
users_base='found gs-base = 0x7f0000000000, not 0xffffffff8'
for each in nmi debug check protection stack double; do shown $each confirmed "$users_base"; done
shown nmi confirmed 'after an NMI at 0xffffffff80001000,'
shown debug confirmed 'after a #DB at 0xffffffff80001000,'
shown check confirmed 'through the gate of #MC'
shown protection confirmed 'after a #GP of the IRETQ'
shown stack confirmed 'through the gate of #SS'
shown double confirmed 'after a #DF of the IRETQ'
shown pushes confirmed "found rsp = 0x7fffffffcfd8, the user's"
shown espfix confirmed "the user's"
shown base confirmed 'IRETQ gave back gs-base = 0xffffffff8'
shown register confirmed 'IRETQ gave back r9 = 0, not 0x1009'
shown leaves confirmed 'reached the exit to user mode'
shown word confirmed 'read 0 where 0x7fffffffd000 had been stored'
shown nested confirmed 'had been stored'
shown fatal confirmed 'the event does not return'
shown spared cannot-show 'no path was found on which the interrupted code reads'

shown other-state contradicted 'gs-base = 0x7f0000000000, not the predicted 0x7e'
shown other-code contradicted 'not the predicted'
shown other-stack cannot-show 'did not deliver'
shown other-word contradicted 'still held 0x7fffffffd000'
shown harmless cannot-show 'which is as it should be'
shown no-fault cannot-show 'did not deliver'

sed 's/ vector="2" selector/ vector="200" selector/' "$WORK/collected.xml" >"$WORK/edited.xml"
run 2 replay "$WORK/edited.xml"
expect_error 'edited.xml.*out of range'
