/* The sections of a profile. docs/profiles.md gives the meaning of each key. */
#pragma once

#include "base/list.h"
#include "spec/language/expression.h"

/* An expression, or several joined by `else`: the first whose names the image has is the one that counts. */
typedef struct {
    const ini_setting *setting;
    LIST(const expression *) choices;
} formula;

/* Every key's value is one word, and 0 if the key is absent, so that later sections can be laid over earlier
 * ones. A choice is 1 + the index of the word that was chosen. */
typedef size_t choice;
typedef const char *const *word_list;

enum { CHOICE_NO = 1, CHOICE_YES };
enum { VIA_SYSCALL = 1, VIA_SYSCALL32, VIA_SYSENTER, VIA_INTERRUPT, VIA_RESUME, VIA_FRED };
enum { FROM_USER = 1, FROM_KERNEL, FROM_BOTH };
enum { INTERRUPTS_UNCHANGED = 1, INTERRUPTS_OFF, INTERRUPTS_OFF_BEFORE, INTERRUPTS_STAY_OFF };
enum { EDITS_BEFORE = 1, EDITS_INSIDE, EDITS_ALWAYS };
enum { KEEPS_FRAME = 1 << FIELD_COUNT, KEEPS_MEMORY = 2 << FIELD_COUNT }; /* beside the bits of a field_set */

/* What every kind of section begins with. */
typedef struct {
    const char *id;
    const ini_section *section;
    bool built_in;
    const char *reason;
    choice optional;     /* yes: it does not apply to an image that lacks one of its names */
    const formula *when; /* it applies only to an image of which this constant is true */
} heading;
typedef LIST(const heading *) heading_list;

typedef struct {
    heading head;
    word_list symbols;
    choice via, from, error_code, first_only, fast, result, interrupts, shares_stack;
    size_t clobbers, undefined; /* field_set */
    const char *frame;
    const formula *start[REGISTER_COUNT], *push;
} entry_rule;

typedef struct {
    heading head;
    word_list symbols;
    word_list sites; /* labels: `keeps` also holds of whatever the code under them calls */
    const formula *enter, *result;
    choice prologue, returns, interrupts, edits_frame;
    size_t keeps;
} call_rule;

typedef struct {
    heading head;
    const formula *at, *size, *number, *offset[FIELD_COUNT];
} frame_rule;

typedef struct {
    heading head;
    word_list entries, exits, until;
    const formula *becomes[FIELD_COUNT];
} edit_rule;

/* Where an entry fills the frame with other values than the interrupted ones, on purpose. */
typedef struct {
    heading head;
    word_list entries, calls;
    const formula *condition, *bits, *holds[FIELD_COUNT];
    size_t loses; /* field_set */
} saves_rule;

/* An [assume], [stable], [define] or [features] line. */
typedef struct {
    heading head;
    word_list entries;
    choice from;     /* if set, it speaks of one word of memory, as entries from that mode find it */
    choice at_entry; /* yes: it speaks of the caller, and not of what callees leave */
    const formula *value;
} named_value;

typedef struct {
    heading head;
    const formula *mirror, *original, *free_bits;
    choice read_only;
} alias_rule;

typedef struct {
    heading head;
    word_list exits, entries, through, jumps_from, gates, features;
    const formula *condition; /* of the state that the entry interrupts */
    size_t obligations;       /* a bit for each */
    choice unknown;           /* yes: they are not let off, but left unknown */
} waiver;

/* Effects of a mutant that no obligation speaks of. */
typedef struct {
    heading head;
    word_list entries, instructions, calls;
    const formula *msr, *last_msr, *cr3_bits, *memory, *bytes, *events;
    choice way_in, indexed, stack, tlb, traps, loops, gs_base, stores;
    size_t registers; /* field_set */
} outside_rule;

typedef struct {
    heading head;
    const formula *fmask, *la57, *isolation, *user_cr3, *shared_cr3, *verw, *work_flags, *work_mask,
        *work_cleared;
    const formula *second_gdt, *second_gdt_when, *smap, *toggles_smap, *fsgsbase, *stack_size, *work_loop;
    const formula *fred, *interference, *short_stacks;
    const char *gdt;
    word_list setup;
    choice built_in, swaps_gs, enter_by_name, exempt_32_bit, cached_ss, flat_gs;
} machine_rule;

typedef struct {
    arena *pool;
    const char *name; /* the files that were read, or NULL */
    machine_facts facts;
    const ini_setting *star, *sysenter_cs; /* where those facts were set, or NULL */
    const ini_setting *own_setup;          /* the `setup` of a profile that is not built in, or NULL */
    const formula *gdt;
    machine_rule machine;
    LIST(entry_rule) entries;
    LIST(call_rule) calls;
    LIST(frame_rule) frames;
    LIST(edit_rule) edits;
    LIST(saves_rule) saves;
    LIST(named_value) assumptions, stables, defines, features;
    LIST(alias_rule) aliases;
    LIST(waiver) waivers;
    LIST(outside_rule) outsides;
} profile;
