#include "spec/x86/obligation.h"

#include <glib.h>

static const struct {
    const char *id, *claim;
} OBLIGATIONS[OBLIGATION_COUNT] = {
    [OBLIGATION_EQUIVALENCE] = {"equivalence", "The exit leaves the registers, RIP, RFLAGS, selectors and "
                                               "mode as IRETQ would, declared clobbers aside."},
    [OBLIGATION_SINGLE_STEP] = {"single-step",
                                "The next debug trap comes at the same instruction as after IRETQ."},
    [OBLIGATION_NO_KERNEL_FAULT] =
        {"no-kernel-fault", "SYSRET and SYSEXIT cannot fault in ring 0, nor can IRETQ on a valid frame."},
    [OBLIGATION_FAST_PATH] = {"fast-path", "Every ordinary frame leaves by the fast exit."},
    [OBLIGATION_ROUND_TRIP] = {"round-trip",
                               "A system call that edits nothing gives the caller's registers back."},
    [OBLIGATION_NO_LEAK] = {"no-leak", "No register carries a kernel value to the user."},
    [OBLIGATION_USER_GS] =
        {"user-gs", "The exit leaves the user's GS base loaded, and the kernel makes no access through it."},
    [OBLIGATION_NO_IRQ_WINDOW] =
        {"no-irq-window",
         "Interrupts are off while ring 0 runs on the user's stack, GS base or page tables."},
    [OBLIGATION_NO_PENDING_WORK] =
        {"no-pending-work",
         "The last test of the work flags finds none, with interrupts off until the exit."},
    [OBLIGATION_USER_CR3] = {"user-cr3",
                             "With page-table isolation on, the exit loads the user's page tables."},
    [OBLIGATION_BUFFERS_CLEARED] =
        {"buffers-cleared", "Where the kernel asks for it, VERW runs after the last access to kernel data."},
    [OBLIGATION_ENTRY_STATE] = {"entry-state", "The handler gets the kernel's GS base, CR3, stack and flags, "
                                               "and a return to the kernel gives back what it found."},
    [OBLIGATION_ENTRY_FRAME] = {"entry-frame",
                                "The handler's frame holds the interrupted registers, each in its slot."},
    [OBLIGATION_NMI_SAFE] = {"nmi-safe",
                             "An NMI, #MC or #DB at any instruction of entry or exit code is handled in the "
                             "right state, overwrites nothing live, and gives back what it found."},
    [OBLIGATION_IRET_FAULT] =
        {"iret-fault",
         "When IRETQ to user mode faults, its handler gets the kernel's GS base, CR3, stack and flags."},
};

const char *obligation_id(obligation which)
{
    return OBLIGATIONS[which].id;
}

bool obligation_parse(const char *id, obligation *which)
{
    for (obligation each = 0; each < OBLIGATION_COUNT; each++) {
        if (g_ascii_strcasecmp(id, OBLIGATIONS[each].id) == 0) {
            *which = each;
            return true;
        }
    }
    return false;
}

const char *obligation_claim(obligation which)
{
    return OBLIGATIONS[which].claim;
}
