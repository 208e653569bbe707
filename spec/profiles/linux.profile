# Linux on x86-64. The entries, MSRs and user descriptors come from the image; docs/profiles.md explains the keys.

[machine]
setup = syscall_init cpu_init_fred_exceptions
fred = FRED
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
# The loop in assembly of 3.19 and 4.0 also acts on flags that stay set, such as tracing's.
work-loop = !has.retint_careful
# Older kernels leave this feature off.
fsgsbase = (!has.do_nmi || has.x86_nofsgsbase_setup) && FSGSBASE
# modify_ldt refuses such segments unless espfix is built in, and set_thread_area always does.
16-bit-stacks = has.init_espfix_ap
# Older kernels choose their stacks and tables in ways that these runs cannot follow.
interference = !has.do_nmi
work-flags = thread_info + 16 else *(percpu + current)
# The bits that the image's own work loop acts on are added to these. The flags' numbers are macros, which leave
# nothing in an image but the very tests that are to be checked, so the version must say when they were renumbered.
work-mask = VERSION < 613 ? early_work | lazy : VERSION < 618 ? 0x2301e : 0x337
# TIF_RSEQ, which came with rseq's fast path. That runs with interrupts off, and clears it.
work-cleared = has.__rseq_handle_slowpath ? 0x800 : 0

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
# Without SMP, per-CPU variables are ordinary ones.
percpu = has.native_smp_prepare_cpus ? gs : 0
current = pcpu_hot else current_task
# Before 6.13 only the real-time patches have lazy rescheduling.
lazy = !has.resched_curr_lazy ? 0 : VERSION < 606 ? 0x80000 : 0x10
# TIF_NOTIFY_SIGNAL came with arch_do_signal_or_restart, and with another number in its backport to 5.10.
early_work = 0x100e | (has.klp_update_patch_state || VERSION >= 412 ? 0x2000 : 0) | notify_signal
notify_signal = has.syscall_user_dispatch || VERSION >= 511 ? 0x20000 : has.arch_do_signal_or_restart ? 0x80000 : 0
# VERW's operand came with the feature. From 6.8, an image without it has lost it.
predates_verw = !has.mds_verw_sel && !has.x86_verw_sel && VERSION < 608
# The event's kind and vector, which FRED pushes in the upper half of SS's word.
fred_event = *((stack & ~63) - 24) >> 32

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
when = !has.system_call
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

[entry nested-nmi]
symbols = asm_exc_nmi
shares-stack = yes
optional = yes
reason = The first NMI copies its five words further down and marks itself as running. A second sees the mark, only points
    the first one's return at repeat_nmi, and leaves. Until the copy is made, nothing but a machine check can let it in.

[entry fork]
symbols = ret_from_fork_asm ret_from_fork
first-only = yes
via = resume
optional = yes
when = !has.old_rsp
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
symbols = indirect bust_spinlocks __put_task_struct kvfree_call_rcu
interrupts = stay-off
reason = The exit work calls notifiers, tracepoints, clocks and the scheduler with interrupts off, and an NMI's
    handlers always run so. None of them may enable interrupts, and none raises work after its last test.
    bust_spinlocks can reach code that sleeps, but runs only for an oops or a panic. A wake-up can call __put_task_struct
    and kvfree_call_rcu, which reach such code only if an argument allows it: an allocation's flags, or a missing rcu_head.

[call handlers-end-with-interrupts-off]
symbols = exit-work
interrupts = off-before
reason = The gate turns interrupts off, and a handler that turns them on turns them off again before its exit work.
    The kernel asserts this under lockdep.

[call fred_entry_from_kernel]
enter = no

[stable current-task]
address = percpu + current
reason = A task finds itself there, on whichever CPU it runs.

[assume fred-machines]
when = has.asm_fred_exit_user
holds = !FRED || !(PTI || CLEAR_CPU_BUF)
reason = No processor that has FRED needs isolation or VERW, and the kernel's FRED paths have neither.

[assume compat-rip]
holds = cs != 0x23 || rip < 1 << 32
entries = entry_SYSCALL_compat entry_SYSENTER_compat
reason = SYSRETL is taken only when RIP is the landing pad in the vDSO, which a 32-bit task has below 4 GiB.
    The proof says nothing of a 64-bit task that uses these entries and has its vDSO higher.

# The known exceptions

[alias espfix]
mirror = *(percpu + espfix_stack)
original = *(percpu + espfix_waddr)
free-bits = 0xffff0000
read-only = yes
optional = yes
reason = For a stack segment in the LDT, the five words are written through one mapping of a per-CPU page and popped
    through a read-only one that repeats every 64 KiB. espfix_stack has bits 16 to 31 clear.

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

[waive fred-skips-work]
when = has.asm_fred_exit_user
entries = asm_fred_entrypoint_user
through = fred_exc_nmi exc_double_fault fred_bad_type*
obligations = no-pending-work
optional = yes
reason = An NMI does no exit work, as through its gate. A double fault and an event of no known kind are fatal.

[waive fred-low-vectors]
entries = asm_fred_entrypoint_user
obligations = no-pending-work
if = (fred_event >> 16 & 0xf) == 0 && (fred_event & 0xff) < 32
reason = The kernel gives no device an exception's vector. For such an interrupt it only warns, and returns at once.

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

# Linux before 5.8, whose handlers have names such as do_nmi

[call warnings]
when = has.do_nmi
symbols = __warn_printk force_sig
interrupts = unchanged
reason = These restore the interrupt flag that they find. The exit work calls them if the address limit is wrong.

# These are handlers, though the first is tiny and the others end in the loop of the soft interrupts.
[call plain-handlers]
when = has.do_nmi
symbols = do_spurious_interrupt_bug do_IRQ smp_*
enter = no

[call landing-pad]
when = has.do_nmi
symbols = do_fast_syscall_32
edits-frame = inside
reason = It points the frame's RIP at the vDSO's landing pad, and fetches the sixth argument into RBP's slot.

[waive landing-pad-origin]
when = has.do_nmi
entries = entry_SYSCALL_compat entry_SYSENTER_compat
obligations = no-leak
unknown = yes
reason = The vDSO's address and the word from the user's stack cannot be told from the kernel's own values.

[waive nmi-skips-work-by-old-name]
when = has.do_nmi
entries = nmi
obligations = no-pending-work
reason = An NMI must not schedule or enable interrupts, so it returns to user mode without doing exit work.

[waive double-fault-by-old-name]
when = has.do_nmi
entries = double_fault
obligations = equivalence single-step no-kernel-fault round-trip no-leak no-irq-window no-pending-work user-cr3
    buffers-cleared
reason = The handler returns only to the kernel, to fake a #GP. A double fault in user mode is fatal.

# These offsets are macros too.
[waive work-flags-not-found]
when = VERSION >= 401 && VERSION < 409
entries = *
obligations = no-pending-work
unknown = yes
reason = From 4.1 to 4.8 the work flags lie in the stack, at offsets that no symbol tells.

[waive verw-in-c]
when = predates_verw && has.cpu_show_mds
entries = *
obligations = buffers-cleared
unknown = yes
reason = This kernel runs VERW in C, behind a static key, and touches memory after it.

[entry interrupts-on-their-own-stack]
when = has.do_IRQ && !has.old_rsp
symbols = common_interrupt apic_timer_interrupt call_function_interrupt call_function_single_interrupt
    deferred_error_interrupt error_interrupt irq_move_cleanup_interrupt irq_work_interrupt reboot_interrupt
    reschedule_interrupt spurious_interrupt thermal_interrupt threshold_interrupt x86_platform_ipi kvm_posted_intr_ipi
    kvm_posted_intr_wakeup_ipi kvm_posted_intr_nested_ipi common_spurious uv_bau_message_intr1 hyperv_callback_vector
    xen_hvm_callback_vector
via = interrupt
from = both
frame = in-rdi
optional = yes

[frame in-rdi]
at = rdi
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

# Linux 4.15 to 4.19

[entry entry_SYSCALL_64_trampoline]
via = syscall
fast = yes
optional = yes

[assume trampoline-with-isolation]
when = has.entry_SYSCALL_64_trampoline
holds = PTI
entries = entry_SYSCALL_64_trampoline
reason = syscall_init points LSTAR at the trampoline only if isolation is on.

[assume direct-entry-without-isolation]
when = has.entry_SYSCALL_64_trampoline
holds = !PTI
entries = entry_SYSCALL_64
reason = syscall_init points LSTAR at this entry only if isolation is off.

# Until 4.16, a system call with no work pending returns by SYSRET without a test of the frame.

[call fast-calls-keep-the-frame]
when = has.entry_SYSCALL_64_fastpath || has.old_rsp
sites = entry_SYSCALL_64_fastpath system_call_fastpath sysret_careful tracesys sysenter_dispatch cstar_dispatch
keeps = frame
reason = A call that edits the frame goes through a stub to the slow path, or sets a work flag, as a tracer does.

[entry fast-path-in-assembly]
when = has.entry_SYSCALL_64_fastpath
symbols = entry_SYSCALL_64 entry_SYSCALL_64_trampoline
frame = partial
optional = yes

[assume top-page-unmapped]
when = has.entry_SYSCALL_64_fastpath || has.old_rsp
holds = rip < 1 << 47
at-entry = yes
entries = entry_SYSCALL_64 entry_SYSCALL_64_trampoline system_call
reason = The last page of user space is never mapped, so no SYSCALL ends at its end.

# Linux 3.19 and 4.0, which keep the user's RSP in old_rsp. Their frame is short: it starts at R11, and the registers
# that callees save must simply survive.

[define]
thread_info = *(gs + kernel_stack) - 0x3fd8

[stable task-stack]
when = has.old_rsp
address = gs + kernel_stack
reason = A task finds its own stack there, on whichever CPU it runs.

[stable user-stack]
when = has.old_rsp
address = gs + old_rsp
reason = A task switch saves and restores this word.

# kernel_stack points five words below the top of the stack, so these slots are filled from above RSP.
[stable slot-of-rip]
when = has.old_rsp
address = *(gs + kernel_stack)
reason = This is a slot of the frame, and changes only as the frame does.

[stable slot-of-cs]
when = has.old_rsp
address = *(gs + kernel_stack) + 8
reason = This is a slot of the frame, and changes only as the frame does.

[stable slot-of-rflags]
when = has.old_rsp
address = *(gs + kernel_stack) + 16
reason = This is a slot of the frame, and changes only as the frame does.

[stable slot-of-rsp]
when = has.old_rsp
address = *(gs + kernel_stack) + 24
reason = This is a slot of the frame, and changes only as the frame does.

[stable slot-of-ss]
when = has.old_rsp
address = *(gs + kernel_stack) + 32
reason = This is a slot of the frame, and changes only as the frame does.

[frame partial]
at = *(gs + kernel_stack) - 80 else rsp + 48
r11 = 0
r10 = 8
r9 = 16
r8 = 24
rax = 32
rcx = 40
rdx = 48
rsi = 56
rdi = 64
number = 72
rip = 80
cs = 88
rflags = 96
rsp = 104
ss = 112

[frame partial-in-rdi]
at = rdi + 48
r11 = 0
r10 = 8
r9 = 16
r8 = 24
rax = 32
rcx = 40
rdx = 48
rsi = 56
rdi = 64
number = 72
rip = 80
cs = 88
rflags = 96
rsp = 104
ss = 112

[entry system_call]
via = syscall
fast = yes
frame = partial
optional = yes

[entry ia32_cstar_target]
via = syscall32
fast = yes
frame = partial
clobbers = rcx r8 r9 r10 r11
optional = yes

[entry ia32_sysenter_target]
via = sysenter
fast = yes
frame = partial
clobbers = rcx rdx r8 r9 r10 r11
optional = yes

[entry ia32_syscall]
via = interrupt
result = yes
frame = partial
start.rsp = *(gs + kernel_stack) + 40
optional = yes

[entry partial-fork]
when = has.old_rsp
symbols = ret_from_fork
via = resume
frame = partial
start.rsp = *(gs + kernel_stack) - 128

[entry partial-interrupts]
when = has.old_rsp
symbols = common_interrupt apic_timer_interrupt call_function_interrupt call_function_single_interrupt
    deferred_error_interrupt error_interrupt irq_move_cleanup_interrupt irq_work_interrupt reboot_interrupt
    reschedule_interrupt spurious_interrupt thermal_interrupt threshold_interrupt x86_platform_ipi kvm_posted_intr_ipi
    irq_entries_start* divide_error overflow bounds invalid_op device_not_available coprocessor_segment_overrun
    invalid_TSS segment_not_present stack_segment general_protection page_fault async_page_fault spurious_interrupt_bug
    coprocessor_error alignment_check simd_coprocessor_error debug int3 machine_check
via = interrupt
from = both
frame = partial-in-rdi
optional = yes

[waive fork-by-fast-path]
when = has.old_rsp
entries = ret_from_fork
exits = sysret_check ret_from_sys_call
obligations = equivalence single-step no-kernel-fault no-leak
unknown = yes
reason = A child may leave by SYSRET without a test of its frame, and what its parent left there is not known.

[waive fork-registers]
when = has.old_rsp
entries = ret_from_fork
obligations = equivalence no-leak
unknown = yes
reason = The child pops six registers before its exit work, so its frame is neither whole nor short throughout.

[waive frame-moved-on-exit]
when = has.paranoid_userspace
entries = debug int3 machine_check
obligations = equivalence single-step no-kernel-fault no-leak user-gs no-irq-window no-pending-work
unknown = yes
reason = This exit copies the frame to the task's stack in its work loop, which cannot be followed.

[waive work-loop-entered-midway]
when = has.old_rsp
through = error_exit
obligations = no-pending-work
unknown = yes
reason = An exception joins the work loop after its test, where the loop's invariant loses what was tested.

[waive nmi-by-a-copy]
when = has.old_rsp
entries = nmi
obligations = equivalence single-step no-kernel-fault no-leak
unknown = yes
reason = An NMI returns by another copy of the five words than its handler is given.

[waive short-32-bit-frames]
entries = ia32_cstar_target ia32_sysenter_target
obligations = equivalence single-step no-leak entry-frame
unknown = yes
reason = These entries move registers by conventions of the vDSO, which this profile does not describe.

[saves short-frame]
entries = system_call
loses = rcx cs rflags rsp ss
reason = The fast path leaves these slots unwritten. The slow path fills them in before anything reads them.

[edit short-frame]
when = has.old_rsp
exits = sysret_check ret_from_sys_call
rcx = rip
cs = 0x33
rflags = r11
rsp = *(gs + old_rsp)
ss = 0x2b
reason = The fast path leaves these slots unwritten, and keeps RFLAGS in R11's slot and RSP in old_rsp.

[edit completed-frame]
when = has.old_rsp
until = int_ret_from_sys_call int_ret_from_sys_call_irqs_off int_check_syscall_exit_work
reason = The slow path fills in the slots that the fast path left unwritten.

[waive early-boot-by-old-name]
when = has.early_idt_handlers
gates = early_idt_handlers early_idt_handler
jumps-from = early_idt_handler
exits = is_nmi
reason = These handlers of early boot stay only at vectors that the kernel never lets a processor raise.

[waive start-up]
when = has.old_rsp
exits = secondary_startup_64
reason = A CPU that starts up loads the kernel's code segment by this far return.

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
memory = percpu + cpu_tlbstate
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
    later NMI reads the word that marks one as running, and `nested-nmi` assumes that it does so rightly.

[outside espfix]
memory = *(percpu + espfix_waddr)
bytes = 48
optional = yes
reason = Nothing reads this copy of the IRET frame once the exit is over.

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
memory = percpu + __x86_call_depth else percpu + pcpu_hot + 16
indexed = yes
when = has.call_depth_return_thunk
reason = This count of calls only decides when a return refills the return predictor.

[outside unisolated-cr3]
way-in = yes
cr3-bits = PTI ? 0 : 0x1800
reason = Without isolation no address space has a user's half, so these bits are clear already and clearing them changes
    nothing. entry-state speaks of CR3 only where isolation is on.

[outside kernel-pcid]
way-in = yes
cr3-bits = (cr3 & 0x1800) == 0x800 ? 0x800 : 0
reason = The kernel's tables are never loaded with a PCID of the user's half, so on them this bit is clear already.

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
