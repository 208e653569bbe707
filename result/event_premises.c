#include "result/event_premises.h"

#include "result/standing.h"

static const premise GS_LOADS = {
    "gs-loads", "the kernel recovers from a fault in loading the user's GS selector",
    "exceptions at a load of GS that entry code tests for",
    "Such a fault arrives on the user's GS base, in code that is no entry or exit code and is not followed."};

static const premise FRED_MODEL = {
    "fred-model", "FRED's delivery and returns act as modelled, and each of its stack levels has a stack of its own",
    "the entries by FRED, ERETU and ERETS",
    "No emulator runs FRED, so this part of the model was never replayed. Its stack pointers are not read from the image."};

static void record_shared_stack(node *parent, const heading *head)
{
    const premise taken = {head->id,
                           "a second NMI, which only the IRETQ of an exception inside the first can let in, "
                           "destroys nothing on their stack that the first has yet to read",
                           "nmi-safe, for an NMI inside the NMI's own code",
                           head->reason ? head->reason : "The profile says so."};
    premise_record(parent, &taken, head->built_in ? "built-in" : "profile");
}

void event_premises_record(node *parent, const ledger *whole)
{
    unsigned implicit = 0;
    EACH(result, whole->entries)
        implicit |= (*result)->implicit;
    if (whole->target->has_fred)
        premise_record(parent, &FRED_MODEL, "standing");
    if (implicit & IMPLICIT_GS_LOAD && !(IRET_FAULT_VECTORS & ~whole->target->interfering))
        premise_record(parent, &GS_LOADS, "standing");
    EACH(stated, whole->target->rules->entries) {
        if (implicit & IMPLICIT_NESTED_NMI && stated->shares_stack == CHOICE_YES)
            record_shared_stack(parent, &stated->head);
    }
}
