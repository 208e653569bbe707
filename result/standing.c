#include "result/standing.h"

static void assume(node *parent, const char *id, const char *text)
{
    node *element = node_add_text(parent, "assumption", "%s", text);
    node_set(element, "id", id);
    node_set(element, "source", "standing");
}

void standing_record(node *parent, const machine_facts *facts)
{
    assume(parent, "user-cs", "the frame's CS has RPL 3");
    if (!facts->any_gdt && !facts->gdt_count)
        assume(parent, "gdt-agrees", "the GDT holds flat segments where STAR and SYSENTER_CS imply them");
    if (!facts->any_cached_ss)
        assume(parent, "cached-ss-usable", "on AMD, the cached SS that SYSRET keeps is usable");
    assume(parent, "data-selectors",
           "DS, ES, FS and GS are null or the user's, and null selectors count as equal");
    assume(parent, "iret-faults-handled", "a handler catches IRET's faults on an invalid frame");
    assume(parent, "no-16-bit-stack", "the user's stack segment is not 16-bit");
    assume(parent, "no-nmi", "no NMI or machine check disturbs the state");
    assume(parent, "no-fred", "FRED is off");
}
