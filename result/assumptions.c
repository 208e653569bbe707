#include "result/assumptions.h"

#include "check/proof/contract.h"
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

static node *add_section(node *report, const check_target *target, const heading *head)
{
    const char *element = g_str_equal(head->section->kind, "waive")   ? "waiver"
                          : g_str_equal(head->section->kind, "saves") ? "saves"
                                                                      : "assumption";
    const char *text = profile_describe(target->pool, head);
    if (g_str_equal(head->section->kind, "assume"))
        text = ((const named_value *)head)->value->setting->value;
    else if (*element == 'a')
        text = arena_printf(target->pool, "[%s] %s", head->section->kind, text);
    node *added = add(report, element, head->id, head->built_in ? "built-in" : "profile", text);
    if (head->reason)
        node_set(added, "reason", head->reason);
    return added;
}

/* An entry that begins in kernel mode says for itself what state it begins in. */
static bool is_assumed_entry(const check_target *target, const entry_rule *stated)
{
    bool assumes = stated->via == VIA_RESUME || stated->from == FROM_KERNEL || stated->push ||
                   stated->undefined || stated->clobbers;
    for (field each = 0; each < FIELD_RIP; each++)
        assumes |= stated->start[each] != NULL;
    EACH(entry, target->entries) {
        if ((assumes || (entry->is_confined && (stated->via || stated->from))) &&
            entry_matches(entry, stated->symbols))
            return true;
    }
    return false;
}

static void add_switches(node *report, const check_target *target)
{
    const machine_rule *stated = &target->rules->machine;
    const formula *const given[] = {stated->work_flags, stated->work_mask, stated->isolation,
                                    stated->user_cr3,   stated->verw,      stated->smap,
                                    stated->fsgsbase,   stated->stack_size};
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

static const char *places(const check_target *target, address_list addresses)
{
    g_autoptr(GString) text = g_string_new(NULL);
    address_list sorted = {0};
    EACH(each, addresses)
        list_add(target->pool, &sorted, *each);
    list_sort(sorted, address_order);
    EACH(each, sorted)
        g_string_append_printf(text, "%s%s", text->len ? ", " : "",
                               target_locate(target, target->pool, *each));
    return arena_printf(target->pool, "%s", text->str);
}

/* The two kinds of callee that are not named are spelt out, with the places that the proof has met. */
static void add_claim(node *report, const ledger *whole, const call_rule *stated)
{
    const check_target *target = whole->target;
    const heading *head = &stated->head;
    const bool is_assumed = list_has(whole->premises, head);
    if (!is_assumed && list_has(whole->claims, head))
        add(report, "proved-claim", head->id, head->built_in ? "built-in" : "profile",
            profile_describe(target->pool, head));
    else if (is_assumed && stated->interrupts == INTERRUPTS_STAY_OFF)
        node_set_text(
            add_section(report, target, head),
            arena_printf(
                target->pool,
                "a callee that runs with interrupts off after the test for work raises none, and these "
                "indirect calls and restores of saved flags in such callees leave interrupts off: %s",
                whole->unread.count ? places(target, whole->unread) : "none"));
    else if (is_assumed &&
             stated == contract_claim_of_kind(target->rules, "exit-work", INTERRUPTS_OFF_BEFORE))
        node_set_text(add_section(report, target, head),
                      "the summarised callees of an interrupt's handler have left interrupts off when it "
                      "calls its exit work");
    else
        add_premise(report, whole, head);
}

static void add_tables(node *report, const ledger *whole)
{
    const check_target *target = whole->target;
    if (target->tables.doubt && !ledger_lacks_gates(whole) && !target->options->entries)
        add(report, "assumption", "idt", "image",
            arena_printf(target->pool, "the IDT has no gates but the entries that are listed, although %s",
                         target->tables.doubt));
    if (target->has_unused_vectors)
        add(report, "assumption", "unused-vectors", "image",
            "the kernel turns on none of #CP, #VC and #SX whose vector it treats as a reserved one");
    if (target->lacks_sti)
        add(report, "assumption", "no-sti", "image",
            "the image has no STI, so no interrupt arrives in kernel mode");
}

void assumptions_record(node *report, const ledger *whole)
{
    const check_target *target = whole->target;
    const profile *rules = target->rules;
    standing_record(report, &target->facts);
    add_pairs(report, STANDING, "standing");
    add_pairs(report, image_assumptions(target->kernel), "image");
    add_stated_machine(report, target);
    add_tables(report, whole);
    EACH(each, rules->entries) {
        node *added = is_assumed_entry(target, each) ? add_section(report, target, &each->head) : NULL;
        if (added && each->via == VIA_INTERRUPT && !each->from)
            node_set_text(added, arena_printf(target->pool, "%s; from = user", added->text));
    }
    EACH(each, rules->assumptions)
        add_premise(report, whole, &each->head);
    EACH(each, rules->stables)
        add_premise(report, whole, &each->head);
    EACH(each, rules->aliases)
        add_premise(report, whole, &each->head);
    EACH(each, rules->edits)
        add_premise(report, whole, &each->head);
    EACH(each, rules->saves)
        add_premise(report, whole, &each->head);
    EACH(each, rules->calls)
        add_claim(report, whole, each);
    EACH(each, rules->waivers)
        add_premise(report, whole, &each->head);
}
