#include "spec/text/story.h"

static const char *const STORIES[OBLIGATION_COUNT] = {
    [OBLIGATION_EQUIVALENCE] =
        "IRETQ takes RIP, CS, RFLAGS, RSP and SS from the frame. SYSRET takes RIP from RCX, RFLAGS from R11 "
        "and both selectors from the STAR register, never reads the GDT, and clears RF. The two agree only "
        "if the frame still looks as SYSCALL made it, and a signal, a debugger or exec may have rewritten "
        "it. So a guard compares RCX with RIP and R11 with RFLAGS, tests CS and SS, and refuses RF. AMD "
        "does not force RPL 3 on SS, so STAR's user base must carry it. A fault counts as an outcome: where "
        "IRETQ would fault, the exit must fault in the same way.",
    [OBLIGATION_SINGLE_STEP] =
        "When IRETQ sets TF, one user instruction runs before the debug trap. When SYSRET sets it, the trap "
        "comes at once, before that instruction. Every register is the same either way, so a comparison of "
        "registers misses it; but a debugger that resumes a task through SYSRET gets its trap at the same "
        "address, and may never advance. A guard must send a frame with TF set to IRETQ.",
    [OBLIGATION_NO_KERNEL_FAULT] =
        "On Intel, SYSRETQ with a non-canonical RCX raises #GP while still in ring 0. By then the kernel "
        "has loaded the user's RSP and GS base, so the handler runs on a stack that the user chose "
        "(CVE-2012-0217). A SYSCALL in the last two bytes of user space is enough to make such an RCX. A "
        "guard must test RIP at the width that the machine really uses, 48 or 57 bits. IRETQ faults on any "
        "frame if NT is set in the live flags, so the entry must clear NT, through FMASK or by itself.",
    [OBLIGATION_FAST_PATH] =
        "A guard that refuses everything is safe, and no functional test notices: each system call just "
        "pays for an IRETQ. An ordinary frame is one that SYSCALL made and nobody edited, with RIP below "
        "the last page of the 47-bit user space, IF set, IOPL 0 and TF clear. Each must be admitted. This "
        "also keeps the other obligations from holding only because nothing reaches the exit.",
    [OBLIGATION_ROUND_TRIP] =
        "SYSCALL puts the return address in RCX and the flags in R11, and SYSRET leaves them there. A path "
        "that saves something else in those slots, as a tracing path may, still returns correctly by IRETQ, "
        "but the program sees other registers when it is traced and the guard never admits the frame. If no "
        "callee edits the frame, every exit must give back RCX = RIP, R11 = RFLAGS, and all other registers "
        "but RAX and the declared clobbers.",
    [OBLIGATION_NO_LEAK] =
        "The return instructions clear no general register. One that the exit does not reload keeps "
        "whatever the kernel last put there, often a pointer that reveals where the kernel or its stack "
        "lies. Declaring a register clobbered excuses its loss, not its contents: it must hold one of the "
        "user's own values, what a callee left in the frame or returned, or a constant that is no kernel "
        "address.",
    [OBLIGATION_USER_GS] =
        "No return instruction swaps GS. If the exit skips SWAPGS, the user runs on the kernel's base and "
        "the next entry swaps the user's in, so per-CPU accesses go where the user chose. The same happens "
        "to any GS access before the entry's SWAPGS or after the exit's.",
    [OBLIGATION_NO_IRQ_WINDOW] =
        "SYSCALL and SYSRET do not switch stacks, so for a few instructions ring 0 runs on the user's RSP, "
        "and around them on the user's GS base and CR3. An interrupt there sees a kernel CS, switches "
        "nothing, and pushes its frame where the user pointed. FMASK must clear IF on the way in, and a CLI "
        "must come before the first of these switches on the way out. STI delays interrupts by one "
        "instruction; POPF does not.",
    [OBLIGATION_NO_PENDING_WORK] =
        "An interrupt may queue a signal or ask for a reschedule at any moment, and one that arrives in the "
        "kernel leaves that work to the exit path. If the flags are tested first and interrupts disabled "
        "afterwards, work that arrives in between waits for the next entry, which may never come.",
    [OBLIGATION_USER_CR3] =
        "Isolation keeps the kernel out of the page tables on which user code runs, so that speculation "
        "cannot read it. No return instruction changes CR3, and an exit that forgets to works perfectly "
        "while giving up the protection. Taking the 64-bit descriptor out of the GDT does not confine a "
        "task to 32-bit mode, since SYSRETQ never reads the GDT.",
    [OBLIGATION_BUFFERS_CLEARED] =
        "On processors with the MDS family of flaws, user code can sample data left in internal buffers. "
        "Their microcode makes the memory form of VERW overwrite those buffers. Any later load or store "
        "fills them again, so after the last VERW only the five words that IRETQ pops may be touched. The "
        "instruction is usually patched in at boot, so the proof covers the patched code.",
    [OBLIGATION_ENTRY_STATE] =
        "No way into ring 0 gives C code all that it needs. None swaps GS or loads CR3, SYSCALL leaves the "
        "user's RSP, and a gate leaves DF and AC as they were; SYSENTER leaves TF and NT too. With DF set a "
        "string copy runs backwards, and with AC set SMAP is off. NT outlives the entry: after a task switch "
        "it makes another task's IRETQ fault. A gate that interrupts the kernel must not swap GS, and must "
        "return with the base and the page tables that it found.",
    [OBLIGATION_ENTRY_FRAME] =
        "The frame is all that a handler, a debugger or a signal sees of the interrupted code, and all that "
        "an exit gives back. A register that is changed before it is saved is lost, and one in the wrong "
        "slot comes back right only until something reads or writes the frame. SYSCALL keeps no selectors, "
        "so the entry must store those of the caller's mode. SYSENTER keeps neither RIP nor RSP.",
    [OBLIGATION_NMI_SAFE] =
        "CLI holds back neither an NMI, a machine check nor a debug trap. One can come right after SYSCALL "
        "or right before SYSRET, where ring 0 runs on the user's stack and GS base, and MOV SS lets a user "
        "aim a debug trap there. Its gate needs a stack of its own, which no other gate shares, and the "
        "saved CS does not tell it whose GS base is loaded. Any IRETQ unblocks NMIs, also that of a debug "
        "trap inside the NMI's own code.",
    [OBLIGATION_IRET_FAULT] =
        "IRETQ checks the CS, SS and RIP that it pops, and raises #NP, #SS or #GP in ring 0. The saved CS is "
        "then the kernel's, while the exit has already loaded the user's GS base and page tables. A handler "
        "that goes by the saved CS runs on a base that the user chose. It has to know the address of each "
        "IRETQ that leaves for user mode, for all three vectors.",
};

const char *obligation_story(obligation which)
{
    return STORIES[which];
}
