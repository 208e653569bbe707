/* Turns interrupts off. Any work flag may be set until it has. */
/*@ assigns EXITPROOF_MACHINE; ensures !exitproof_interrupts_on; */
void local_irq_disable(void);

/* Turns interrupts on, after which any work flag may be set. */
/*@ assigns EXITPROOF_MACHINE; ensures exitproof_interrupts_on; */
void local_irq_enable(void);

/* Returns the work flags. While interrupts are on, they may change at once. */
/*@ assigns exitproof_work;
    ensures !exitproof_interrupts_on ==> \result == exitproof_work && exitproof_work == \old(exitproof_work);
*/
unsigned long read_thread_flags(void);

/* May set any work flag, and leaves interrupts as they are. */
/*@ assigns exitproof_work; */
void tick_nohz_user_enter_prepare(void);

/* May rewrite the frame and the task, set any work flag and leave interrupts either way. */
/*@ assigns exitproof_task, EXITPROOF_MACHINE; */
void schedule(void);
/*@ assigns exitproof_task, EXITPROOF_MACHINE; */
void klp_update_patch_state(struct task_struct *task);
/*@ requires \valid(regs); assigns EXITPROOF_EVERYTHING; */
void uprobe_notify_resume(struct pt_regs *regs);
/*@ requires \valid(regs); assigns EXITPROOF_EVERYTHING; */
void arch_do_signal_or_restart(struct pt_regs *regs);
/*@ requires \valid(regs); assigns EXITPROOF_EVERYTHING; */
void resume_user_mode_work(struct pt_regs *regs);

/* Leaves interrupts as they are, and sets no flag of the work mask. */
/*@ requires \valid(regs); assigns *regs, exitproof_task; */
void arch_exit_to_user_mode_prepare(struct pt_regs *regs, unsigned long ti_work);
/*@ assigns \nothing; */
void addr_limit_user_check(void);
/*@ assigns \nothing; */
void kmap_assert_nomap(void);
/*@ assigns \nothing; */
void lockdep_sys_exit(void);
/*@ requires off: "interrupts are off where the kernel asserts it": !exitproof_interrupts_on;
    assigns \nothing;
*/
void lockdep_assert_irqs_disabled(void);

// Frama-C prints an invariant's labels only if they are nested, here in \at.
#define EXITPROOF_LOOP \
    loop invariant \at(off: "each test of the work flags is made with interrupts off": \
        !exitproof_interrupts_on, Here); \
    loop invariant \at(fresh: "the work flags that are tested were read after the last chance to set one": \
        ti_work == exitproof_work, Here); \
    loop assigns ti_work, EXITPROOF_EVERYTHING;

#define EXITPROOF_FINISHES_WORK \
    ensures interrupts_off: "it returns with interrupts off": !exitproof_interrupts_on; \
    ensures no_work: "it returns with no work flag set": (exitproof_work & exitproof_work_mask) == 0;

#define EXITPROOF_ENTERS_LOOP \
    requires \valid(regs); \
    requires off: "the loop is entered with interrupts off": !exitproof_interrupts_on; \
    requires fresh: "the loop is given the current work flags": ti_work == exitproof_work; \
    assigns EXITPROOF_EVERYTHING;
