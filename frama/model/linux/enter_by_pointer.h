/* The entry work edits the system call's number in place, and returns whether to run it. */

typedef long exitproof_number;
typedef unsigned long exitproof_index;

/* May rewrite the frame, the task and the number, and leave interrupts either way. */
/*@ requires \valid(regs) && \valid(nr); assigns EXITPROOF_EVERYTHING, *nr; */
bool syscall_enter_from_user_mode_work(struct pt_regs *regs, long *nr);

/* Touches neither the frame, the interrupt flag nor the work flags. */
/*@ assigns \nothing; */
void add_random_kstack_offset_irqsoff(void);

/* Keeps an index that is in range within it. */
/*@ assigns \nothing; ensures index < size ==> \result < size; */
unsigned long array_index_nospec(unsigned long index, unsigned long size);
