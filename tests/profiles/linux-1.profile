# Linux on x86-64. STAR, FMASK and the user descriptors come from the image; docs/profiles.md explains the keys.

[machine]
setup = syscall_init
gdt = gdt_page
va-bits = 48 57
la57 = LA57
swaps-gs = yes
enter-by-name = yes
isolation = has.pti_init && PTI
# The page after the kernel's tables, and the user's half of the same address space's pair of PCIDs.
user-cr3 = (cr3 | 0x800) == (kernel_cr3 | 0x1800) && (!PCID || cr3 & 0x800)
shared-cr3 = cr3 == kernel_cr3
verw = CLEAR_CPU_BUF
work-flags = *(gs + current)
work-mask = VERSION < 613 ? 0x2300e : VERSION < 618 ? 0x2301e : 0x337

# Bit numbers from cpufeatures.h. The image names few of them, and the code under test must not be asked.
[features]
PCID = 4 * 32 + 17
PTI = 7 * 32 + 11
KERNEL_IBRS = 7 * 32 + 12
XENPV = 8 * 32 + 16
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
CLEAR_CPU_BUF = VERSION < 602 ? 11 * 32 + 18 : 3 * 32 + 18

[define]
current = pcpu_hot else current_task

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

[entry entry_SYSENTER_compat]
via = sysenter
fast = yes
clobbers = rcx r8 r9 r10 r11 r12 r13 r14 r15
optional = yes

[entry ignore_sysret entry_SYSCALL32_ignore]
via = syscall32
optional = yes

[entry interrupts]
symbols = asm_exc_* asm_sysvec_* asm_common_interrupt asm_spurious_interrupt asm_int80_emulation entry_INT80_compat
via = interrupt
optional = yes

[entry asm_int80_emulation entry_INT80_compat]
result = yes
optional = yes

[entry with-error-code]
symbols = asm_exc_invalid_tss asm_exc_segment_not_present asm_exc_stack_segment asm_exc_general_protection
    asm_exc_page_fault asm_exc_alignment_check asm_exc_control_protection asm_exc_vmm_communication
    asm_exc_double_fault asm_common_interrupt asm_spurious_interrupt
error-code = yes
optional = yes

[entry asm_exc_nmi]
from = both

# It never returns to user mode: the handler dies, or fakes a #GP in the kernel.
[entry asm_exc_double_fault]
from = kernel

[entry fork]
symbols = ret_from_fork_asm ret_from_fork
first-only = yes
via = resume
optional = yes

[entry restore_regs_and_return_to_kernel]
via = resume
from = kernel
reason = Its callers have tested CS, or return to the kernel code that they interrupted. The jumps to it from
    interrupts of user mode are explored, and cannot be taken.

# The calls that are entered. Under Xen PV they need not be, since every path then ends in the hypercall.

[call prologues]
symbols = error_entry xen_error_entry paranoid_entry
prologue = yes

[call mitigations]
symbols = *_untrain_ret *_safe_ret *_return_thunk __handle_intr_saferet* entry_ibpb write_ibpb clear_bhb_loop
prologue = yes

[call handlers]
symbols = do_syscall_64 do_fast_syscall_32 __do_fast_syscall_32 do_SYSENTER_32 do_int80_emulation do_int80_syscall_32
    int80_emulation ret_from_fork poke_int3_handler smp_text_poke_int3_handler __kvm_handle_async_pf
    exc_* noist_exc_* user_exc_* sysvec_* common_interrupt spurious_interrupt
enter = !XENPV

[call exit-work]
symbols = syscall_exit_to_user_mode syscall_exit_to_user_mode_work __syscall_exit_to_user_mode_work irqentry_exit
    irqentry_exit_to_user_mode exit_to_user_mode_prepare exit_to_user_mode_loop __exit_to_user_mode_loop
    arch_exit_to_user_mode_prepare
enter = !XENPV

[call exit-work-with-rseq]
when = VERSION >= 619
symbols = exit_to_user_mode_loop __do_fast_syscall_32 do_int80_emulation ret_from_fork exc_* noist_exc_* user_exc_*
    sysvec_* common_interrupt spurious_interrupt
enter = no
interrupts = off
reason = Each ends in the exit work, and that ends with interrupts off, which the kernel asserts under lockdep.

[call handlers-edit-the-frame]
when = VERSION < 619
symbols = syscall_exit_to_user_mode irqentry_exit irqentry_exit_to_user_mode
edits-frame = before
reason = What a handler stores in the frame is the state that it means to return to. The frame is taken to be
    arbitrary from here on, which covers every such store.

[call handlers-end-with-interrupts-off]
when = VERSION < 619
symbols = irqentry_exit irqentry_exit_to_user_mode
interrupts = off-before
reason = The gate turns interrupts off, and a handler's callees that turn them on turn them off again. Both functions
    assert this under lockdep.

[call callees-leave-interrupts-off]
symbols = fire_user_return_notifiers tss_update_io_bitmap native_tss_update_io_bitmap switch_fpu_return
    fpregs_assert_state_consistent __ct_user_enter rcu_nocb_flush_deferred_wakeup amd_clear_divider
interrupts = unchanged
reason = These run after the last CLI of the exit work, and none of them enables interrupts.

[call nmi-handler]
symbols = exc_nmi exc_nmi_kvm_vmx
enter = no
interrupts = unchanged
reason = An NMI handler never enables interrupts.

[call noreturn]
symbols = panic __stack_chk_fail make_task_dead do_exit ex_handler_msr_mce sev_es_terminate __sysvec_reboot
    stop_this_cpu
returns = no
reason = The kernel declares them __noreturn; __sysvec_reboot ends in stop_this_cpu.

[stable current-task]
address = gs + current
reason = A task finds itself there, on whichever CPU it runs.

[assume built-without-xen-pv]
holds = has.xen_start_kernel || !XENPV
reason = Only xen_start_kernel leads to the code that sets the feature.

[assume fred-feature]
holds = !has.asm_fred_exit_user || !FRED
reason = This is the standing assumption no-fred, for a kernel that is built with FRED.

[assume xen-callback]
holds = XENPV
entries = asm_exc_xen_hypervisor_callback
reason = It is in no IDT. Only a PV guest registers it with Xen.

[assume kernel-ss]
holds = !(ss & 4)
entries = restore_regs_and_return_to_kernel asm_exc_double_fault
reason = The kernel never runs on a stack segment from the LDT.

[assume compat-rip]
holds = cs != 0x23 || rip < 1 << 32
entries = entry_SYSCALL_compat entry_SYSENTER_compat
reason = SYSRETL is taken only when RIP is the landing pad in the vDSO, which a 32-bit task has below 4 GiB.

# The known exceptions

[alias espfix]
mirror = *(gs + espfix_stack)
original = *(gs + espfix_waddr)
free-bits = 0xffff0000
optional = yes
reason = For a stack segment in the LDT, the five words are written through one mapping of a per-CPU page and popped
    through a read-only one that repeats every 64 KiB.

[waive xen-pv]
through = xenpv_restore_regs_and_return_to_usermode xen_iret
jumps-from = exc_xen_hypervisor_callback xen_failsafe_callback asm_xenpv_exc_*
reason = A Xen PV guest leaves by hypercall, and Xen makes the return. Its callbacks run on no other machine.

[waive disabled-32-bit]
entries = ignore_sysret entry_SYSCALL32_ignore
obligations = single-step no-pending-work
reason = The stub for disabled 32-bit calls returns -ENOSYS at once, and tests neither TF nor the work flags.

[waive nmi-skips-work]
entries = asm_exc_nmi*
obligations = no-pending-work
reason = An NMI must not schedule or enable interrupts, so it returns to user mode without doing exit work.

[waive exit-work-not-entered]
when = VERSION >= 619
entries = *
obligations = no-irq-window no-pending-work
unknown = yes
reason = From Linux 6.19 the exit work holds rseq's fast path, which is too large to explore, so it is summarised.

[waive early-boot]
exits = vc_boot_ghcb vc_no_ghcb
reason = The #VC handlers of early boot are replaced before user mode exists.

[waive kexec]
exits = exc_handler
reason = This handler of kexec's trampoline runs between two kernels, when user mode is gone.

# What the exits do that no obligation speaks of. Only --mutate reads these, to explain the faults that it cannot catch.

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
reason = Nothing reads what an exit has pushed once it is over. Whether that stack is mapped is not modelled.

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
