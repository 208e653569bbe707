/* What the 64-bit and 32-bit system calls share. */

#define EXITPROOF_FIELD(ours, linux) regs->linux
#define EXITPROOF_LA57 exitproof_switch_X86_FEATURE_LA57
#define EXITPROOF_XEN_PV exitproof_switch_X86_FEATURE_XENPV
#define EXITPROOF_CLEAN_SELECTORS (regs->cs <= 0xffff && regs->ss <= 0xffff)
#define EXITPROOF_LEAVES_INTERRUPTS_OFF \
    ensures interrupts_off: "it returns with interrupts off": !exitproof_interrupts_on;

extern const int EXITPROOF_LA57, EXITPROOF_XEN_PV;

/* Touches neither the frame, the interrupt flag nor the work flags. */
/*@ assigns \nothing; */
void add_random_kstack_offset(void);
/*@ assigns \nothing; */
void instrumentation_begin(void);
/*@ assigns \nothing; */
void instrumentation_end(void);

/* May rewrite the frame and the task, and leave interrupts either way. */
/*@ requires \valid(regs); assigns EXITPROOF_EVERYTHING; */
void enter_from_user_mode(struct pt_regs *regs);

/* Turns interrupts on, after which any work flag may be set. */
/*@ assigns EXITPROOF_MACHINE; ensures exitproof_interrupts_on; */
void local_irq_enable(void);

/* May rewrite the frame and the task, and returns with interrupts off. */
/*@ requires \valid(regs); assigns EXITPROOF_EVERYTHING; ensures !exitproof_interrupts_on; */
void syscall_exit_to_user_mode(struct pt_regs *regs);
