/* As work_mask.h. The inner loop leaves rseq's flag to the outer one, and only rseq sets it. */

enum {
    exitproof_work_mask = _TIF_SIGPENDING | _TIF_NOTIFY_RESUME | _TIF_UPROBE | _TIF_NEED_RESCHED |
                          _TIF_NEED_RESCHED_LAZY | _TIF_PATCH_PENDING | _TIF_NOTIFY_SIGNAL |
                          (EXIT_TO_USER_MODE_WORK & ~_TIF_RSEQ),
#ifdef CONFIG_RSEQ
    exitproof_rseq_mask = _TIF_RSEQ
#else
    exitproof_rseq_mask = 0
#endif
};
