/* The parts of the running task that the hooks touch. */

struct task_struct {
    struct {
        u32 status;
    } info;
    struct {
        struct {
            unsigned long vdso;
        } context;
    } mm[1];
    struct {
        int fn;
    } restart_block;
    struct {
        struct {
            int slowpath;
        } event;
    } rseq;
};

extern struct task_struct exitproof_task;

#define EXITPROOF_EVERYTHING *regs, exitproof_task, EXITPROOF_MACHINE
