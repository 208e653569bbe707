/*@ EXITPROOF_ENTERS_LOOP
    EXITPROOF_FINISHES_WORK
*/
unsigned long exit_to_user_mode_loop(struct pt_regs *regs, unsigned long ti_work);

/*@ requires \valid(regs) && !exitproof_interrupts_on;
    EXITPROOF_FINISHES_WORK
*/
void exit_to_user_mode_prepare(struct pt_regs *regs);
