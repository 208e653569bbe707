#include "result/assumptions.h"

#include "result/standing.h"
#include "spec/text/profile_text.h"

/* Those of the executor. The model's own are in spec/. */
static const char *const STANDING[] = {
    "msrs",
    "STAR, FMASK and the entry points are as listed; in unexplored code, a write of them whose value is not "
    "constant changes nothing",
    "callees",
    "a summarised callee may rewrite the frame, the caller-saved registers, the arithmetic flags, IF and "
    "other memory; it keeps the callee-saved registers, GS, CR3, the other system flags and its caller's "
    "stack, or puts another task's in their place",
    "regions",
    "memory that is reached through unrelated pointers does not overlap, unless the user can steer one of "
    "them further than 16 MiB; no stack wraps around, and a kernel that is linked in the upper half has its "
    "stacks and data there",
    "kernel-state",
    "each entry finds the kernel's own values in the other GS base and in the memory that it reads, such as "
    "its stack pointer",
    "fixed-code",
    "code and read-only data change only as the image's patch tables say",
    "no-exceptions",
    "the explored instructions raise no exception, and one that is there to trap (UD2, INT3) does not go on "
    "to an exit",
    "one-cpu",
    "while interrupts are off, nothing else writes the memory that the path uses",
    "direct-jumps",
    "code that was not explored enters the explored paths only by direct jumps and calls that a sweep from "
    "the symbols "
    "finds, and before an exit's decision only in a state that the entry's own code could have there",
    NULL,
};

static node *add(node *report, const char *element, const char *id, const char *source, const char *text)
{
    node *added = node_add_text(report, element, "%s", text);
    node_set(added, "id", id);
    node_set(added, "source", source);
    return added;
}

static void add_pairs(node *report, const char *const *pairs, const char *source)
{
    for (; pairs && *pairs; pairs += 2)
        add(report, "assumption", pairs[0], source, pairs[1]);
}

static void add_section(node *report, const check_target *target, const heading *head)
{
    const char *element = g_str_equal(head->section->kind, "waive") ? "waiver" : "assumption";
    const char *text = profile_describe(target->pool, head);
    if (g_str_equal(head->section->kind, "assume"))
        text = ((const named_value *)head)->value->setting->value;
    else if (*element == 'a')
        text = arena_printf(target->pool, "[%s] %s", head->section->kind, text);
    node *added = add(report, element, head->id, head->built_in ? "built-in" : "profile", text);
    if (head->reason)
        node_set(added, "reason", head->reason);
}

/* An entry that begins in kernel mode says for itself what state it begins in. */
static bool is_assumed_entry(const check_target *target, const entry_rule *stated)
{
    bool assumes = stated->via == VIA_RESUME || stated->from == FROM_KERNEL || stated->push ||
                   stated->undefined || stated->clobbers;
    for (field each = 0; each < FIELD_RIP; each++)
        assumes |= stated->start[each] != NULL;
    EACH(entry, target->entries) {
        if (assumes && profile_matches(stated->symbols, entry->name))
            return true;
    }
    return false;
}

static void add_switches(node *report, const check_target *target)
{
    const machine_rule *stated = &target->rules->machine;
    const formula *const given[] = {stated->work_flags, stated->work_mask, stated->isolation,
                                    stated->user_cr3, stated->verw};
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_yours = false;
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++) {
        if (!given[i])
            continue;
        const ini_setting *line = given[i]->setting;
        g_string_append_printf(text, "%s%s = %s", text->len ? "; " : "", line->key, line->value);
        is_yours |= g_strcmp0(line->file, target->options->profile_path) == 0;
    }
    if (text->len)
        add(report, "assumption", "switches", is_yours ? "profile" : "built-in", text->str);
}

static void add_stated_machine(node *report, const check_target *target)
{
    const machine_rule *stated = &target->rules->machine;
    add_switches(report, target);
    if (!target->swaps_gs && target->entries.count)
        add(report, "assumption", "no-swapgs", "standing",
            "no entry begins with SWAPGS, so the kernel either does not use the GS base or keeps it from the "
            "user");
    if (target->options->entries)
        add(report, "waiver", "other-entries", "profile", "every entry but those named by --entry");
    if (stated->exempt_32_bit == CHOICE_YES)
        add(report, "waiver", "exempt-32-bit", "profile", "user-cr3, for exits to 32-bit code");
    if (stated->second_gdt_when)
        add(report, "assumption", "second-gdt", "profile",
            arena_printf(target->pool, "an exit finds the second GDT loaded exactly when %s",
                         stated->second_gdt_when->setting->value));
}

/* A user's section is printed even if it made no difference. */
static void add_premise(node *report, const ledger *whole, const heading *head)
{
    if (!head->built_in || list_has(whole->premises, head))
        add_section(report, whole->target, head);
}

void assumptions_record(node *report, const ledger *whole)
{
    const check_target *target = whole->target;
    const profile *rules = target->rules;
    standing_record(report, &target->facts);
    add_pairs(report, STANDING, "standing");
    add_pairs(report, image_assumptions(target->kernel), "image");
    add_stated_machine(report, target);
    EACH(each, rules->entries) {
        if (is_assumed_entry(target, each))
            add_section(report, target, &each->head);
    }
    EACH(each, rules->assumptions)
        add_premise(report, whole, &each->head);
    EACH(each, rules->stables)
        add_premise(report, whole, &each->head);
    EACH(each, rules->aliases)
        add_premise(report, whole, &each->head);
    EACH(each, rules->edits)
        add_premise(report, whole, &each->head);
    EACH(each, rules->calls)
        add_premise(report, whole, &each->head);
    EACH(each, rules->waivers)
        add_premise(report, whole, &each->head);
}
