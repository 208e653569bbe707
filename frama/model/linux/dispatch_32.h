//@ ghost int exitproof_fetch_failed;

#define EXITPROOF_LANDING_PAD \
    \old((uint64_t)(exitproof_task.mm[0].context.vdso + (uint64_t)vdso_image_32.sym_int80_landing_pad))
#define EXITPROOF_LOW_PAD (EXITPROOF_LANDING_PAD < 1 << 32)
#define EXITPROOF_AT_PAD (regs->ip == EXITPROOF_LANDING_PAD)
#define EXITPROOF_SERVED (!exitproof_fetch_failed && EXITPROOF_AT_PAD && EXITPROOF_CLEAN_SELECTORS)
#define EXITPROOF_FAST_32 \
    requires \valid(regs); \
    EXITPROOF_SOUND(\result != 0 && EXITPROOF_LOW_PAD) \
    ensures at_pad: "SYSRET is chosen only if RIP is the vDSO's landing pad": \
        \result != 0 ==> EXITPROOF_AT_PAD; \
    EXITPROOF_LEAVES_INTERRUPTS_OFF

struct vdso_image {
    long sym_int80_landing_pad;
};

/* Its value does not matter to any claim. */
extern const unsigned IA32_NR_syscalls;
extern const struct vdso_image vdso_image_32;

/*@ requires \valid(regs);
    assigns EXITPROOF_EVERYTHING, exitproof_fetch_failed;
    ensures exitproof_fetch_failed <==> \result != 0;
*/
int exitproof_get_user(struct pt_regs *regs);

/* May rewrite the frame and the task, and leave interrupts either way. */
/*@ requires \valid(regs); assigns EXITPROOF_EVERYTHING; */
long __ia32_sys_ni_syscall(struct pt_regs *regs);
/*@ requires \valid(regs);
    requires in_table: "the system call's number is within the table": nr < IA32_NR_syscalls;
    assigns EXITPROOF_EVERYTHING;
*/
long ia32_sys_call(struct pt_regs *regs, unsigned nr);

/* Turns interrupts off. */
/*@ assigns EXITPROOF_MACHINE; ensures !exitproof_interrupts_on; */
void local_irq_disable(void);

/* May rewrite the frame and the task, and returns with interrupts off. */
/*@ requires \valid(regs);
    requires off: "irqentry_exit_to_user_mode is called with interrupts off": !exitproof_interrupts_on;
    assigns EXITPROOF_EVERYTHING;
    ensures !exitproof_interrupts_on;
*/
void irqentry_exit_to_user_mode(struct pt_regs *regs);

/*@ requires \valid(regs);
    assigns EXITPROOF_EVERYTHING, exitproof_fetch_failed;
    ensures served: "it fails exactly when the sixth argument cannot be fetched":
        \result <==> !exitproof_fetch_failed;
    EXITPROOF_LEAVES_INTERRUPTS_OFF
*/
bool __do_fast_syscall_32(struct pt_regs *regs);
