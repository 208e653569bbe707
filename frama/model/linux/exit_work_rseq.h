/* From Linux 6.19 an outer loop runs rseq's fast path with interrupts off, after the other work. */

/* May rewrite the frame and the task, set any work flag and leave interrupts either way. */
/*@ assigns exitproof_task, EXITPROOF_MACHINE; */
bool rseq_grant_slice_extension(unsigned long ti_work, unsigned long mask);
/*@ requires \valid(regs); assigns EXITPROOF_EVERYTHING; */
void futex_fixup_robust_unlock(struct pt_regs *regs);

/* Leaves interrupts as they are, and changes the work flags only if it returns true. */
/*@ requires \valid(regs);
    assigns *regs, exitproof_task, exitproof_work;
    ensures !\result ==> exitproof_work == \old(exitproof_work);
*/
bool __rseq_exit_to_user_mode_restart(struct pt_regs *regs);
/*@ assigns exitproof_task, exitproof_work;
    ensures !\result ==> exitproof_work == \old(exitproof_work);
*/
bool rseq_arm_slice_extension_timer(void);

/* Leaves interrupts as they are, and sets no flag of the work mask. */
/*@ assigns exitproof_task; */
void rseq_syscall_exit_to_user_mode(void);
/*@ assigns exitproof_task; */
void rseq_irqentry_exit_to_user_mode(void);
/*@ assigns \nothing; */
void __hrtimer_rearm_deferred(void);

/* May set any work flag, and leaves interrupts as they are. */
/*@ assigns exitproof_work; */
void set_tsk_thread_flag(struct task_struct *task, int flag);

/* Clears that work flag. While interrupts are on, any may be set at once. */
/*@ requires 0 <= flag < 64;
    assigns exitproof_work;
    ensures !exitproof_interrupts_on ==> exitproof_work == (\old(exitproof_work) & (uint64_t)~(1 << flag));
*/
void clear_thread_flag(int flag);

/*@ requires \valid(tif_work);
    requires off: "the timer is armed with interrupts off": !exitproof_interrupts_on;
    requires fresh: "the timer's test is given the current work flags": *tif_work == exitproof_work;
    assigns *tif_work, exitproof_work;
    ensures fresh: "it leaves its caller the current work flags": *tif_work == exitproof_work;
    ensures no_work: "it skips the loop only if no flag is set": \result ==> exitproof_work == 0;
*/
bool hrtimer_rearm_deferred_user_irq(unsigned long *tif_work, const unsigned long tif_mask);

/*@ requires \valid(regs);
    requires off: "rseq's fast path runs with interrupts off": !exitproof_interrupts_on;
    requires fresh: "rseq's fast path is given the current work flags": ti_work == exitproof_work;
    requires last: "rseq's fast path comes after the other work": (exitproof_work & exitproof_work_mask) == 0;
    assigns *regs, exitproof_task, exitproof_work;
    ensures no_work: "unless it asks for another round, it sets no work flag":
        !\result ==> (exitproof_work & exitproof_work_mask) == 0;
    ensures no_rseq: "unless it asks for another round, no rseq work is pending":
        !\result ==> (exitproof_work & exitproof_rseq_mask) == 0;
*/
bool rseq_exit_to_user_mode_restart(struct pt_regs *regs, unsigned long ti_work);

#define EXITPROOF_FINISHES_RSEQ \
    ensures no_rseq: "it returns with no rseq work pending": (exitproof_work & exitproof_rseq_mask) == 0;

/*@ EXITPROOF_ENTERS_LOOP
    EXITPROOF_FINISHES_WORK
    ensures fresh: "it returns the current work flags": \result == exitproof_work;
*/
unsigned long __exit_to_user_mode_loop(struct pt_regs *regs, unsigned long ti_work);

/*@ EXITPROOF_ENTERS_LOOP
    EXITPROOF_FINISHES_WORK
    EXITPROOF_FINISHES_RSEQ
*/
unsigned long exit_to_user_mode_loop(struct pt_regs *regs, unsigned long ti_work);

/*@ requires \valid(regs) && !exitproof_interrupts_on;
    EXITPROOF_FINISHES_WORK
    EXITPROOF_FINISHES_RSEQ
*/
void syscall_exit_to_user_mode_prepare(struct pt_regs *regs);

/*@ requires \valid(regs) && !exitproof_interrupts_on;
    EXITPROOF_FINISHES_WORK
    EXITPROOF_FINISHES_RSEQ
*/
void irqentry_exit_to_user_mode_prepare(struct pt_regs *regs);
