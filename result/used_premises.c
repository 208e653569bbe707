#include "result/used_premises.h"

#include "result/standing.h"

static const premise GS_LOADS = {
    "gs-loads", "the kernel recovers from a fault in loading the user's GS selector",
    "exceptions at a load of GS that entry code tests for",
    "Such a fault arrives on the user's GS base, and no exception table was read by which to follow it."};

static const premise FRED_MODEL = {
    "fred-model",
    "FRED's delivery and returns act as modelled, and each of its stack levels has a stack of its own",
    "the entries by FRED, ERETU and ERETS",
    "No emulator runs FRED, so this part of the model was never replayed. Its stack pointers are not read "
    "from the image."};

static const struct {
    implicit_premise used;
    premise taken;
} OF_MODEL[] = {
    {IMPLICIT_XSAVE,
     {"xsave-components", "XSAVE saves no component that is newer than APX",
      "the explored XSAVE instructions", "How far a newer one would write is not known."}},
    {IMPLICIT_ALIGNED_GS,
     {"aligned-gs", "the GS base is a multiple of 16", "the gates whose `start.rsp` is an offset from it",
      "The CPU rounds such a stack down, and the image writes no constant base."}},
    {IMPLICIT_PUSHED_FRAME,
     {"pushed-frames", "an IRETQ that pops the very words which the CPU pushed does not fault", "iret-fault",
      "The user ran on them a moment ago. Only a change of the GDT or LDT in between could make them "
      "invalid."}},
    {IMPLICIT_FIXUP,
     {"fix-up-handler",
      "the handler of a fault that the exception table lists points the frame at the fix-up and changes no "
      "other register; for ERETU it writes the fault into the user's frame",
      "iret-fault, for loads of GS and for ERETU",
      "The table and the fix-ups are read and proved. The C code that searches the table by halves, and "
      "dispatches on the entry's type, is not explored."}},
    {IMPLICIT_FIXUP,
     {"gs-load-callers",
      "a function that loads GS between two SWAPGS is called as C code is, with interrupts off",
      "iret-fault, for loads of GS",
      "Its callers save the flags and clear IF around it, since an interrupt there would find the user's GS "
      "base. They include modules, and are not explored."}},
};

static void record_shared_stack(node *parent, const heading *head)
{
    const premise taken = {head->id,
                           "a second NMI, which only the IRETQ of an exception inside the first can let in, "
                           "destroys nothing on their stack that the first has yet to read",
                           "nmi-safe, for an NMI inside the NMI's own code",
                           head->reason ? head->reason : "The profile says so."};
    premise_record(parent, &taken, head->built_in ? "built-in" : "profile");
}

void used_premises_record(node *parent, const ledger *whole)
{
    unsigned implicit = 0;
    EACH(result, whole->entries)
        implicit |= (*result)->implicit;
    for (size_t i = 0; i < G_N_ELEMENTS(OF_MODEL); i++) {
        if (implicit & OF_MODEL[i].used)
            premise_record(parent, &OF_MODEL[i].taken, "standing");
    }
    if (whole->target->has_fred)
        premise_record(parent, &FRED_MODEL, "standing");
    if (implicit & IMPLICIT_GS_LOAD && !(IRET_FAULT_VECTORS & ~whole->target->interfering))
        premise_record(parent, &GS_LOADS, "standing");
    EACH(stated, whole->target->rules->entries) {
        if (implicit & IMPLICIT_NESTED_NMI && stated->shares_stack == CHOICE_YES)
            record_shared_stack(parent, &stated->head);
    }
}
