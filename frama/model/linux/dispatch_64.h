/* Its value does not matter to any claim. */
extern const unsigned NR_syscalls;
extern const unsigned X32_NR_syscalls;
extern const int x32_enabled;

/* May rewrite the frame and the task, and leave interrupts either way. */
/*@ requires \valid(regs); assigns EXITPROOF_EVERYTHING; */
long __x64_sys_ni_syscall(struct pt_regs *regs);
/*@ requires \valid(regs);
    requires in_table: "the system call's number is within the table": nr < NR_syscalls;
    assigns EXITPROOF_EVERYTHING;
*/
long x64_sys_call(struct pt_regs *regs, unsigned nr);
/*@ requires \valid(regs);
    requires in_table: "the system call's number is within the table": nr < X32_NR_syscalls;
    assigns EXITPROOF_EVERYTHING;
*/
long x32_sys_call(struct pt_regs *regs, unsigned nr);

/*@ requires \valid(regs); assigns EXITPROOF_EVERYTHING; */
bool do_syscall_x64(struct pt_regs *regs, exitproof_index nr);

/*@ requires \valid(regs); assigns EXITPROOF_EVERYTHING; */
bool do_syscall_x32(struct pt_regs *regs, exitproof_index nr);
