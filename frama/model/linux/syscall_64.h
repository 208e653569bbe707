/*@ requires \valid(regs);
    EXITPROOF_SOUND(\result)
    ensures not_xen: "SYSRET is never chosen on Xen PV": \result ==> !EXITPROOF_XEN_PV;
    ensures complete: "off Xen PV, SYSRET is chosen for every frame that the policy admits":
        !EXITPROOF_XEN_PV && EXITPROOF_CLEAN_SELECTORS && EXITPROOF_ADMITS ==> \result;
    EXITPROOF_LEAVES_INTERRUPTS_OFF
*/
bool do_syscall_64(struct pt_regs *regs, exitproof_number nr);
