/* The entry work is given the system call's number, and returns the one to run. */

typedef int exitproof_number, exitproof_index;

/* May rewrite the frame and the task, and leave interrupts either way. */
/*@ requires \valid(regs); assigns EXITPROOF_EVERYTHING; */
long syscall_enter_from_user_mode(struct pt_regs *regs, long nr);
/*@ requires \valid(regs); assigns EXITPROOF_EVERYTHING; */
void syscall_enter_from_user_mode_prepare(struct pt_regs *regs);
/*@ requires \valid(regs); assigns EXITPROOF_EVERYTHING; */
long syscall_enter_from_user_mode_work(struct pt_regs *regs, long nr);

/* Returns an index that is in range unchanged. */
/*@ assigns \nothing; ensures index < size ==> \result == index; */
unsigned array_index_nospec(unsigned index, unsigned size);
