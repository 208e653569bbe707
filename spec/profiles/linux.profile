# Linux on x86-64. The entries, MSRs and user descriptors come from the image; docs/profiles.md explains the keys.

[machine]
setup = syscall_init
gdt = gdt_page
va-bits = 48 57
la57 = LA57
swaps-gs = yes
isolation = has.pti_init && PTI
# The page after the kernel's tables, and the user's half of the same address space's pair of PCIDs.
user-cr3 = (cr3 | 0x800) == (kernel_cr3 | 0x1800) && (!PCID || cr3 & 0x800)
shared-cr3 = cr3 == kernel_cr3
verw = !predates_verw && CLEAR_CPU_BUF
smap = SMAP
fsgsbase = FSGSBASE
work-flags = *(gs + current)
# The bits that the image's own work loop acts on are added to these. The flags' numbers are macros, which leave
# nothing in an image but the very tests that are to be checked, so the version must say when they were renumbered.
work-mask = VERSION < 613 ? early_work | lazy : VERSION < 618 ? 0x2301e : 0x337

# Bit numbers from cpufeatures.h. The image names few of them, and the code under test must not be asked.
[features]
PCID = 4 * 32 + 17
PTI = 7 * 32 + 11
KERNEL_IBRS = 7 * 32 + 12
XENPV = 8 * 32 + 16
FSGSBASE = 9 * 32 + 0
SMAP = 9 * 32 + 20
FENCE_SWAPGS_USER = 11 * 32 + 4
FENCE_SWAPGS_KERNEL = 11 * 32 + 5
ENTRY_IBPB = 11 * 32 + 10
UNRET = 11 * 32 + 15
CALL_DEPTH = 11 * 32 + 19
SRSO = 11 * 32 + 24
SRSO_ALIAS = 11 * 32 + 25
FRED = 12 * 32 + 17
LA57 = 16 * 32 + 16
CLEAR_BHB_LOOP = 21 * 32 + 1
IBPB_EXIT_TO_USER = 21 * 32 + 14
# Stable branches differ. The version is for an image that has lost every VERW, and so cannot say.
CLEAR_CPU_BUF = feature.CLEAR_CPU_BUF else VERSION < 600 ? 11 * 32 + 19 : VERSION < 602 ? 11 * 32 + 18 : 3 * 32 + 18

[define]
current = pcpu_hot else current_task
# Before 6.13 only the real-time patches have lazy rescheduling.
lazy = !has.resched_curr_lazy ? 0 : VERSION < 606 ? 0x80000 : 0x10
# TIF_NOTIFY_SIGNAL came with arch_do_signal_or_restart, and with another number in its backport to 5.10.
early_work = 0x100e | (has.klp_update_patch_state || VERSION >= 412 ? 0x2000 : 0) | notify_signal
notify_signal = has.syscall_user_dispatch || VERSION >= 511 ? 0x20000 : has.arch_do_signal_or_restart ? 0x80000 : 0
# VERW's operand came with the feature. From 6.8, an image without it has lost it.
predates_verw = !has.mds_verw_sel && !has.x86_verw_sel && VERSION < 608

# struct pt_regs. Its layout is ABI, through ptrace.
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
number = 120
rip = 128
cs = 136
rflags = 144
rsp = 152
ss = 160

# The ways in

[entry entry_SYSCALL_64]
via = syscall
fast = yes

[entry entry_SYSCALL_compat]
via = syscall32
fast = yes
clobbers = rcx r8 r9 r10 r11 r12 r13 r14 r15
optional = yes
reason = SYSRETL goes only to the vDSO's landing pad, which pops ECX. 32-bit code has no R8 to R15.

[entry entry_SYSENTER_compat]
via = sysenter
fast = yes
clobbers = rcx r8 r9 r10 r11 r12 r13 r14 r15
optional = yes
reason = It leaves by the same SYSRETL as the 32-bit SYSCALL.

[entry ignore_sysret entry_SYSCALL32_ignore]
via = syscall32
optional = yes

# KVM calls it with a frame of its own making. It is in no IDT.
[entry asm_exc_nmi_kvm_vmx asm_exc_nmi_noist]
via = interrupt
from = both
optional = yes

[entry fork]
symbols = ret_from_fork_asm ret_from_fork
first-only = yes
via = resume
optional = yes
reason = A new task's first switch returns there, with the frame that copy_thread made on top of its stack.

[saves syscall32]
entries = entry_SYSCALL_compat
rcx = rbp
reason = SYSCALL overwrites ECX, so the vDSO has moved that argument to EBP.

[saves sysenter]
entries = entry_SYSENTER_compat
loses = rflags
bits = 0x8d5
reason = The switch of page tables comes before PUSHF. The vDSO expects no arithmetic flag to survive.

[saves interrupted-safe-ret]
if = rip - srso_safe_ret <= 5 || rip - srso_alias_safe_ret <= 5
when = has.handle_interrupted_saferet
loses = rip rsp
optional = yes
reason = An event that interrupts the safe return of the SRSO mitigation completes that return in the frame.

# Calls

[call indirect-calls]
symbols = indirect
interrupts = stay-off
reason = The exit work calls notifiers, tracepoints, clocks and the scheduler with interrupts off, and an NMI's
    handlers always run so. None of them may enable interrupts, and none raises work after its last test.

[call handlers-end-with-interrupts-off]
symbols = exit-work
interrupts = off-before
reason = The gate turns interrupts off, and a handler that turns them on turns them off again before its exit work.
    The kernel asserts this under lockdep.

[call exit-work-with-rseq]
when = VERSION >= 619
symbols = exit_to_user_mode_loop irqentry_exit irqentry_exit_to_user_mode
enter = no
interrupts = off
reason = The exit work ends with interrupts off, which the kernel asserts under lockdep.

[stable current-task]
address = gs + current
reason = A task finds itself there, on whichever CPU it runs.

[assume fred-feature]
holds = !has.asm_fred_exit_user || !FRED
reason = This is the standing assumption no-fred, for a kernel that is built with FRED.

[assume compat-rip]
holds = cs != 0x23 || rip < 1 << 32
entries = entry_SYSCALL_compat entry_SYSENTER_compat
reason = SYSRETL is taken only when RIP is the landing pad in the vDSO, which a 32-bit task has below 4 GiB.
    The proof says nothing of a 64-bit task that uses these entries and has its vDSO higher.

# The known exceptions

[alias espfix]
mirror = *(gs + espfix_stack)
original = *(gs + espfix_waddr)
free-bits = 0xffff0000
optional = yes
reason = For a stack segment in the LDT, the five words are written through one mapping of a per-CPU page and popped
    through a read-only one that repeats every 64 KiB.

[waive xen-pv]
features = XENPV
jumps-from = *xen_hypervisor_callback xen_failsafe_callback asm_xenpv_exc_* asm_exc_xen_unknown_trap
reason = A Xen PV guest is entered by Xen, and leaves by hypercall. Its callbacks run on no other machine.

[waive disabled-32-bit]
entries = ignore_sysret entry_SYSCALL32_ignore
obligations = single-step no-pending-work
reason = The stub for disabled 32-bit calls returns -ENOSYS at once, and tests neither TF nor the work flags.

[waive nmi-skips-work]
entries = asm_exc_nmi*
obligations = no-pending-work
reason = An NMI must not schedule or enable interrupts, so it returns to user mode without doing exit work.

[waive double-fault]
entries = asm_exc_double_fault
obligations = equivalence single-step no-kernel-fault round-trip no-leak no-irq-window no-pending-work user-cr3
    buffers-cleared
reason = The handler returns only to the kernel, to fake a #GP. A double fault in user mode is fatal.

[waive exit-work-not-entered]
when = VERSION >= 619
entries = *
obligations = no-irq-window no-pending-work
unknown = yes
reason = From Linux 6.19 the exit work holds rseq's fast path, which is too large to explore, so it is summarised.

[waive early-boot]
exits = vc_boot_ghcb vc_no_ghcb
gates = early_idt_handler_array
jumps-from = early_idt_handler_common
reason = These handlers of early boot are replaced before user mode exists, or stay only at vectors that the kernel
    never lets a processor raise.

[waive kexec]
exits = exc_handler
reason = This handler of kexec's trampoline runs between two kernels, when user mode is gone.

# Older kernels

# Before 5.19, error_entry itself moves the frame to the task's stack, and returns there.
[call sync_regs fixup_bad_iret]
prologue = yes

# Until printk became _printk, its deferred form shared the code that may sleep on the console.
[call nmi-handler]
when = !has._printk
symbols = exc_nmi exc_nmi_noist do_nmi
interrupts = unchanged
reason = An NMI's handler never enables interrupts. It calls printk only in ways that leave the console alone.

[waive efi-thunk]
when = has.efi_scratch
exits = __efi64_thunk efi_enter32
reason = This 32-bit code comes back from 32-bit firmware by a far return to the kernel's code segment.

# What entries and exits do that no obligation speaks of. Only --mutate reads these, to explain the faults that it
# cannot catch.

[outside speculation]
msr = 0x48
last-msr = 0x49
reason = SPEC_CTRL, which holds IBRS, and PRED_CMD only steer speculation.

[outside low-msrs]
msr = 0
last-msr = 0x173
reason = No MSR below SYSENTER_CS takes part in entering the kernel or in leaving it.

[outside crashes]
traps = yes
msr = 0xd0000000
last-msr = 0xffffffff
reason = A path that runs into UD2 or INT3, or writes an MSR that no CPU has, raises an exception in the kernel. The
    obligations speak of the returns that are made, and only fast-path demands one.

[outside spare-verw]
instructions = verw
reason = buffers-cleared demands VERW wherever the kernel asks for it. One more costs only time.

[outside tlb]
tlb = yes
memory = gs + cpu_tlbstate
bytes = 32
indexed = yes
optional = yes
reason = Which TLB entries are flushed, the bitmap of PCIDs that need it, and the page tables that kernel code runs on
    are not modelled. Neither is a bound on the index into that bitmap.

[outside unused-pcid]
cr3-bits = PCID ? 0 : 0x800
reason = Without PCIDs the CPU ignores this bit of CR3.

[outside scratch-stack]
stack = yes
reason = Nothing reads what an exit has pushed once it is over. Whether that stack is mapped is not modelled. Only a
    later NMI reads the word that marks one as running, and nested NMIs are assumed away.

[outside espfix]
memory = *(gs + espfix_waddr)
bytes = 48
optional = yes
reason = This copy of the IRET frame hides RSP's upper half from a 16-bit stack, which is assumed not to be in use.

[outside compat-clobbers]
entries = entry_SYSCALL_compat entry_SYSENTER_compat
registers = rcx r8 r9 r10 r11 r12 r13 r14 r15
reason = Every SYSRETL of these entries is excused these registers. That only the landing pad in the vDSO, which expects
    it, is returned to in this way is not checked.

[outside disabled-32-bit-result]
entries = ignore_sysret entry_SYSCALL32_ignore
registers = rax
reason = No obligation says which error the stub returns.

[outside call-depth]
way-in = yes
memory = gs + __x86_call_depth else gs + pcpu_hot + 16
indexed = yes
when = has.call_depth_return_thunk
reason = This count of calls only decides when a return refills the return predictor.

[outside unisolated-cr3]
way-in = yes
cr3-bits = PTI ? 0 : 0x1800
reason = Without isolation no address space has a user's half, so these bits are clear already and clearing them changes
    nothing. entry-state speaks of CR3 only where isolation is on.

[outside cpu-number]
entries = asm_exc_nmi* asm_exc_debug asm_exc_machine_check asm_exc_double_fault asm_exc_vmm_communication
gs-base = yes
reason = With FSGSBASE, paranoid_entry looks the base up by the CPU's number. The model has one CPU, and entry-state takes
    any base that comes from the kernel's memory for that CPU's. A wrong number or table is a real fault that is not seen.

[outside safe-ret-repair]
events = rip - srso_safe_ret <= 5 || rip - srso_alias_safe_ret <= 5
when = has.handle_interrupted_saferet
optional = yes
reason = [saves interrupted-safe-ret] gives up RIP and RSP for these events, so nothing checks the code that completes
    the return for them. A fault in it is real, and is not seen.

[outside vc-stack-search]
entries = asm_exc_vmm_communication
stores = yes
reason = From kernel mode, C code chooses the stack for #VC and passes pointers to its locals. A store by a wrong pointer
    is a real fault, which `regions` takes to miss the frame, and which is not seen.
