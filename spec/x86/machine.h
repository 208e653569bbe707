/* What the return instructions read besides the registers: the vendor, the address width, MSRs and the GDT.
 */
#pragma once

#include "smt/term/term.h"

enum { GDT_LIMIT = 32 };
typedef enum { VA_BITS_48 = 1, VA_BITS_57 = 2 } va_bits; /* a set */

/* What a policy, a profile or an image states. */
typedef struct {
    uint64_t star;
    uint64_t sysenter_cs;
    va_bits widths;
    /* Without entries the GDT is taken to agree with STAR. Any other selector names an arbitrary descriptor.
     */
    struct {
        uint16_t selector;
        uint64_t descriptor;
        uint64_t second; /* in the second GDT of a kernel that has two */
    } gdt[GDT_LIMIT];
    unsigned gdt_count;
    bool any_gdt;       /* the standing assumption on the GDT is lifted */
    bool any_cached_ss; /* and that on AMD's cached SS */
    bool any_stack;     /* and that on 16-bit stack segments, since a profile says where they can be */
} machine_facts;

machine_facts machine_defaults(void);

typedef struct {
    machine_facts facts;
    term amd, la57; /* truth values */
    term star, sysenter_cs;
    term cached_ss_usable;
    term other_code, other_stack; /* the descriptors of a CS and an SS that `facts` does not cover */
    term stray_code, stray_stack; /* likewise, where an IRETQ pops other selectors than the reference's */
} machine;

/* The vendor is a new variable. So is the width if `la57` is NULL and the facts allow both. */
machine machine_new(term_store *store, const machine_facts *facts, term la57);
term machine_canonical(const machine *cpu, term address);
term machine_canonical_at(term address, unsigned bits);
/* A machine in which everything is a variable: vendor, width, both MSRs, cached SS and every descriptor. */
machine machine_variables(term_store *store);
