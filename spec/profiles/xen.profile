# Xen on x86-64, returning to PV guests. The gates, stacks and MSRs come from the image; docs/profiles.md explains the keys.

[machine]
setup = subarch_percpu_traps_init
swaps-gs = no
stack-size = 0x8000
# A 32-bit guest's kernel runs in ring 1, so SMEP and SMAP must be off for it.
toggles-smap = has.compat_restore_all_guest

# Each CPU has eight pages of stacks, aligned to their size, which end in a struct cpu_info. That begins with the frame.
[define]
stacks = stack & ~0x7fff
guest_frame = stacks + 0x8000 - 0x108
use_pv_cr3 = offset.cpu_info.use_pv_cr3
marked = *(frame + 120) >> 32 & 0x100
by_sysret = marked && canonical(rip)

# struct cpu_user_regs, from the public headers.
[frame]
at = rsp
r15 = 0
r14 = 8
r13 = 16
r12 = 24
rbp = 32
rbx = 40
r11 = 48
r10 = 56
r9 = 64
r8 = 72
rax = 80
rcx = 88
rdx = 96
rsi = 104
rdi = 112
rip = 128
cs = 136
rflags = 144
rsp = 152
ss = 160

# The ways in

[entry syscall-stubs]
symbols = lstar_enter cstar_enter
via = syscall
start.rax = rsp
start.rsp = guest_frame + 168
start.push = rax
reason = LSTAR and CSTAR point at stubs that write_stub_trampoline makes at boot. Each saves RAX in the frame's last word,
    puts the guest's RSP in RAX, points RSP at that word and jumps here.

[entry cstar_enter]
via = syscall32

[entry sysenter_entry]
via = sysenter
start.rsp = guest_frame + 168
reason = SYSENTER_ESP points at the end of the frame.

# It replaces the NMI's gate while Xen crashes.
[entry trap_nop]
via = interrupt
from = both

[entry nested-nmi]
symbols = nmi entry_NMI
optional = yes
shares-stack = yes
reason = Xen sets no breakpoint in its NMI's code, so only a machine check that it survives there could let a second one in.

[entry ret_from_intr]
via = resume
start.rsp = guest_frame
reason = After a context switch, continue_pv_domain falls into it on the new guest's frame.

# An exit sets these two fields of cpu_info when it loads the guest's page tables. One to a 32-bit guest never does.
[assume xen-cr3]
from = kernel
holds = *(stacks + 0x7fe0) == 0
reason = Every entry from a guest that may find it set clears xen_cr3 before it calls C or enables interrupts.

[assume use-pv-cr3]
from = kernel
holds = (*(guest_frame + (use_pv_cr3 & ~7)) >> 8 * (use_pv_cr3 & 7) & 0xff) == 0
reason = Every entry from a guest that may find it set clears use_pv_cr3 before it calls C or enables interrupts.

[assume int80-trap-gate]
entries = int80_direct_trap
from = user
holds = !trap_gate || *(stacks + 0x7fe0) == 0
reason = Where this starts as a trap gate, boot makes it an interrupt gate unless XPTI is off for every domain. Without
    XPTI, no exit sets xen_cr3.

[saves bounce]
calls = create_bounce_frame compat_create_bounce_frame
loses = rip
reason = If the guest has no handler for the instruction, the entry steps RIP back over it and delivers a fault.

[saves int80]
entries = int80_direct_trap entry_int80
calls = do_* fatal_trap
loses = rip
reason = Without a handler of the guest's, the entry steps RIP back over the instruction and raises #GP.

[saves syscall32-bounce]
entries = cstar_enter sysenter_entry
calls = compat_create_bounce_frame
loses = cs ss
optional = yes
reason = For a 32-bit guest, the entry first puts that guest's flat selectors in the frame.

[saves int82]
entries = entry_int82
loses = r8 r9 r10 r11 r12 r13 r14 r15
optional = yes
reason = It is the hypercall of 32-bit guests, which lack these registers.

# Calls

[call clear_bhb_tsx]
prologue = yes
enter = no
keeps = rcx rdx rsi rdi r8 r9 r10 r11 frame memory
interrupts = unchanged
optional = yes
reason = It begins a transaction and aborts it, which changes only EAX.

[call cr4_pv32_restore]
prologue = yes
optional = yes
reason = The entries that arrive on stacks of their own call it before they move the frame.

[call create_bounce_frame]
edits-frame = always
reason = It turns the frame into one that enters the guest kernel's handler.

[call compat_create_bounce_frame]
edits-frame = always
optional = yes
reason = It turns the frame into one that enters a 32-bit guest kernel's handler.

[call ist-handlers]
symbols = do_nmi do_debug do_machine_check send_IPI_self
interrupts = unchanged
reason = The handlers that arrive on stacks of their own never enable interrupts, and neither does sending an IPI.

# Where the guest's ABI differs from IRET

[edit bounce]
until = test_all_events compat_test_all_events
reason = Until it tests for events, the entry code rewrites the frame to deliver a trap or a system call to the guest
    kernel. The frame is taken to be arbitrary there, which covers every such store.

[edit flags]
exits = restore_all_guest iret_exit_to_guest compat_restore_all_guest
rflags = rflags & ~(X86_EFLAGS_IOPL | X86_EFLAGS_VM) | X86_EFLAGS_IF
reason = A PV guest never has the CPU's interrupt flag or I/O privilege. Xen keeps virtual ones for it, and do_iret
    sets these bits in the same way.

[edit in-syscall]
exits = restore_all_guest iret_exit_to_guest
rcx = marked ? rip : rcx
r11 = marked ? rflags : r11
cs = by_sysret && cs != 0xe023 ? 0xe033 : cs
ss = by_sysret ? 0xe02b : ss
rip = by_sysret && cs == 0xe023 ? rip & 0xffffffff : rip
rflags = by_sysret ? rflags & ~X86_EFLAGS_RF : rflags
reason = TRAP_syscall marks a frame that the guest has agreed to get back as SYSRET leaves it: one from SYSCALL, one that
    enters its kernel, or one that it passed to the IRET hypercall with VGCF_in_syscall, for which the public header
    gives up RCX, R11, CS and SS. do_iret takes the mark off every other frame.

[edit 32-bit-guest]
exits = compat_restore_all_guest
rax = rax & 0xffffffff
rbx = rbx & 0xffffffff
rcx = rcx & 0xffffffff
rdx = rdx & 0xffffffff
rsi = rsi & 0xffffffff
rdi = rdi & 0xffffffff
rbp = rbp & 0xffffffff
r8 = 0
r9 = 0
r10 = 0
r11 = 0
r12 = 0
r13 = 0
r14 = 0
r15 = 0
optional = yes
reason = A 32-bit guest has eight registers of 32 bits. Xen clears what lies beyond them.

[waive guest-sysret]
exits = restore_all_guest
obligations = single-step
reason = A marked frame leaves by SYSRET whatever its TF, as it would from a native kernel's plain SYSRET. A guest that
    needs IRET's timing makes the IRET hypercall without VGCF_in_syscall.

[waive sysenter-trap-flag]
entries = sysenter_entry
obligations = single-step entry-state
if = TF
reason = SYSENTER leaves TF set. It traps in Xen at once, and do_debug clears it when the guest's flags have been saved.

[waive double-fault]
entries = double_fault entry_DF
obligations = entry-state
reason = It sets AC on purpose, so that the dump before the panic cannot fault again on SMAP.

[waive xpti-window]
entries = *
obligations = nmi-safe iret-fault
if = *(stacks + 0x7fe0) != 0 || (*(guest_frame + (use_pv_cr3 & ~7)) >> 8 * (use_pv_cr3 & 7) & 0xff) != 0
reason = Under XPTI, an event between the stores to xen_cr3 or use_pv_cr3 and the load of CR3 completes that switch. It
    gives back other tables than it found, on purpose.

[waive guest-gs]
exits = restore_all_guest iret_exit_to_guest compat_restore_all_guest
obligations = user-gs
reason = Xen has no GS base of its own, and its entry code runs no SWAPGS. Its C code swaps the bases of the guest's
    kernel and user mode.

[waive early-boot]
jumps-from = early_page_fault
reason = This handler is replaced before any guest exists.

[waive enable-nmis]
exits = cpu_init vmx_vmexit_handler machine_kexec __start_xen
reason = enable_nmis() is inlined in these. It pushes Xen's own CS and returns to the next instruction.

# What entries and exits do that no obligation speaks of. Only --mutate reads these.

[outside verw]
instructions = verw
reason = Xen chooses VERW for each guest at run time. This profile has no `verw`, so buffers-cleared is not checked.

[outside shadow-stack]
instructions = clrssbsy setssbsy incsspd
reason = Shadow stacks are not modelled.

[outside speculation]
way-in = yes
msr = 0x48
last-msr = 0x49
calls = clear_bhb_tsx
reason = SPEC_CTRL, PRED_CMD and the aborted transaction only steer speculation.

[outside low-msrs]
way-in = yes
msr = 0
last-msr = 0x173
reason = No MSR below SYSENTER_CS takes part in entering the kernel or in leaving it.

[outside xpti]
way-in = yes
cr3-bits = ~0
tlb = yes
reason = Xen isolates each guest's page tables or not at run time. This profile has no `isolation`, so entry-state says
    nothing of CR3 at a handler. A fault in that switch is real, and is not seen.

[outside cpu-info]
way-in = yes
memory = guest_frame + 200
bytes = 0x108 - 200
reason = These fields of cpu_info, after the frame, record the state of the mitigations and of that switch. No obligation
    reads them, and what an entry from Xen finds there is assumed.
