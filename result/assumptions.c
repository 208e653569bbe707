#include "result/assumptions.h"

#include "check/proof/contract.h"
#include "result/address_text.h"
#include "result/reliance.h"
#include "result/standing.h"
#include "result/thunk_claims.h"
#include "spec/text/profile_text.h"
#include "spec/text/profile_words.h"

static node *add(node *report, const char *element, const char *id, const char *source, const char *text)
{
    node *added = node_add_text(report, element, "%s", text);
    node_set(added, "id", id);
    node_set(added, "source", source);
    return added;
}

static void assume(node *report, const char *source, premise taken)
{
    premise_record(report, &taken, source);
}

static node *add_stated(node *report, const char *element, arena *pool, const heading *head, const char *text)
{
    node *added = add(report, element, head->id, head->built_in ? "built-in" : "profile", text);
    node_set(added, "scope", profile_scope(pool, head));
    node_set(added, "meaning", profile_meaning(pool, head));
    return added;
}

static node *add_section(node *report, const ledger *whole, const heading *head)
{
    const check_target *target = whole->target;
    const char *element = g_str_equal(head->section->kind, "waive")   ? "waiver"
                          : g_str_equal(head->section->kind, "saves") ? "saves"
                                                                      : "assumption";
    const char *text = profile_describe(target->pool, head);
    if (g_str_equal(head->section->kind, "assume"))
        text = ((const named_value *)head)->value->setting->value;
    else if (*element == 'a')
        text = arena_printf(target->pool, "[%s] %s", head->section->kind, text);
    node *added = add_stated(report, element, target->pool, head, text);
    reliance_record(added, whole, head);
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
    const struct {
        const formula *given;
        const char *tells;
    } switches[] = {
        {stated->work_flags, "where the work flags are"},
        {stated->work_mask, "which of them are work"},
        {stated->work_cleared, "which of them the exit deals with itself"},
        {stated->isolation, "when page-table isolation is on"},
        {stated->user_cr3, "which page tables are the user's"},
        {stated->verw, "when VERW is asked for"},
        {stated->smap, "when SMAP is on"},
        {stated->fsgsbase, "when the user can set its GS base"},
        {stated->stack_size, "how large the block of a CPU's stacks is"},
        {target->has_fred ? stated->fred : NULL, "when FRED is on"},
        {stated->short_stacks, "whether an LDT can hold a 16-bit stack segment, which the GDT never does"},
    };
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) meaning = g_string_new("the profile is right about ");
    bool is_yours = false;
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) {
        if (!switches[i].given)
            continue;
        const ini_setting *line = switches[i].given->setting;
        g_string_append_printf(meaning, "%s%s", text->len ? "; " : "", switches[i].tells);
        g_string_append_printf(text, "%s%s = %s", text->len ? "; " : "", line->key, line->value);
        is_yours |= g_strcmp0(line->file, target->options->profile_path) == 0;
    }
    const premise taken = {"switches", text->str, "the obligations that need a profile",
                           "These say where the kernel keeps what those obligations speak of. Work bits, and "
                           "features that select VERW or CLAC, are added as the code shows them."};
    if (text->len)
        node_set(premise_record(report, &taken, is_yours ? "profile" : "built-in"), "meaning", meaning->str);
}

static void add_stated_machine(node *report, const check_target *target)
{
    const machine_rule *stated = &target->rules->machine;
    add_switches(report, target);
    if (!target->swaps_gs && target->entries.count)
        assume(report, "standing",
               (premise){"no-swapgs",
                         "no entry begins with SWAPGS, so the kernel either does not use the GS base or "
                         "keeps it from the "
                         "user",
                         "accesses through GS",
                         "A kernel that swaps GS in no entry cannot have a base apart from the user's."});
    if (target->toggles_smap)
        assume(
            report,
            g_strcmp0(stated->toggles_smap->setting->file, target->options->profile_path) ? "built-in"
                                                                                          : "profile",
            (premise){
                "toggles-smap",
                "a write of CR4 only turns SMEP and SMAP off, or back on where boot had them on",
                "entry and exit code",
                "The value comes from the kernel's copy of CR4 in memory, which the proof does not know."});
    if (target->options->entries)
        node_set(add(report, "waiver", "other-entries", "profile", "every entry but those named by --entry"),
                 "scope", "the entries that this report does not list");
    if (stated->exempt_32_bit == CHOICE_YES)
        node_set(add(report, "waiver", "exempt-32-bit", "profile", "user-cr3, for exits to 32-bit code"),
                 "scope", "exits to 32-bit code");
    if (stated->second_gdt_when)
        assume(report, "profile",
               (premise){"second-gdt",
                         arena_printf(target->pool, "an exit finds the second GDT loaded exactly when %s",
                                      stated->second_gdt_when->setting->value),
                         "every exit", "The profile says so."});
}

/* A user's section is printed even if it made no difference. */
static void add_premise(node *report, const ledger *whole, const heading *head)
{
    if (!head->built_in || list_has(whole->premises, head))
        add_section(report, whole, head);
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

static void spell_out(node *added, const char *scope, const char *text)
{
    node_set_text(added, text);
    node_set(added, "meaning", text);
    node_set(added, "scope", scope);
}

/* The two kinds of callee that are not named are spelt out, with the places that the proof has met. */
static void add_claim(node *report, const ledger *whole, const call_rule *stated)
{
    const check_target *target = whole->target;
    const heading *head = &stated->head;
    const bool is_assumed = list_has(whole->premises, head);
    if (!is_assumed && list_has(whole->claims, head))
        add_stated(report, "proved-claim", target->pool, head, profile_describe(target->pool, head));
    else if (is_assumed && stated->interrupts == INTERRUPTS_STAY_OFF)
        spell_out(add_section(report, whole, head), "callees that run with interrupts off on the way out",
                  arena_printf(
                      target->pool,
                      "a callee that runs with interrupts off after the test for work raises none, and these "
                      "calls and restores of saved flags in such callees leave interrupts off: %s",
                      whole->unread.count ? places(target, whole->unread) : "none"));
    else if (is_assumed &&
             stated == contract_claim_of_kind(target->rules, "exit-work", INTERRUPTS_OFF_BEFORE))
        spell_out(add_section(report, whole, head), "interrupts and exceptions from user mode",
                  "the summarised callees of an interrupt's handler have left interrupts off when it "
                  "begins its exit work");
    else
        add_premise(report, whole, head);
}

static void add_tables(node *report, const ledger *whole)
{
    const check_target *target = whole->target;
    if (target->tables.doubt && !ledger_lacks_gates(whole) && !target->options->entries)
        assume(report, "image",
               (premise){"idt",
                         arena_printf(target->pool,
                                      "the IDT has no gates but the entries that are listed, although %s",
                                      target->tables.doubt),
                         "the list of entries", "The profile names the interrupts."});
    if (target->has_unused_vectors)
        assume(report, "image",
               (premise){"unused-vectors",
                         "no event has a reserved vector, or that of #CP, #VC or #SX, whose stub is at odds "
                         "with the manual about an "
                         "error code",
                         "the gates of those vectors",
                         "A processor raises #CP, #VC and #SX only once a kernel has asked for them, and the "
                         "reserved vectors never."});
    bool interrupts_kernel = false;
    EACH(entry, target->entries)
        interrupts_kernel = interrupts_kernel || (entry->from_kernel && entry->rule.via == VIA_INTERRUPT);
    if (target->lacks_std && interrupts_kernel)
        assume(report, "image",
               (premise){"no-std",
                         "the image has no STD and no POPF, so interrupted kernel code has DF clear",
                         "the gates, from kernel mode",
                         "`entry-state` shows that each entry from user mode clears it."});
    if (target->lacks_sti)
        assume(report, "image",
               (premise){"no-sti", "the image has no STI, so no interrupt arrives in kernel mode",
                         "the gates of vectors from 32 on",
                         "Without STI or a trap gate, only a POPF or IRETQ with IF set could enable them."});
}

static void add_resumer(node *report, const check_target *target, const entry_point *entry)
{
    const resumption *taken = entry->resumes;
    assume(report, "image",
           (premise){
               arena_printf(target->pool, "resumes-%s", entry->name),
               arena_printf(target->pool,
                            "it is called as C code is, with a frame at %s that is laid out as %s saves it%s",
                            resumption_formula(target, taken), taken->saved_by,
                            taken->has_interrupts_off ? ", and with interrupts off" : ""),
               entry->name,
               taken->has_interrupts_off
                   ? "It restores the registers from those slots. The image has no POPF, and every STI in it "
                     "is undone before the next call or return."
                   : "It restores the registers from those slots."});
}

static void add_implicit(node *report, const ledger *whole)
{
    unsigned implicit = 0;
    EACH(result, whole->entries) {
        implicit |= (*result)->implicit;
        if ((*result)->entry->resumes)
            add_resumer(report, whole->target, (*result)->entry);
    }
    const bool is_stated = whole->target->rules->machine.flat_gs == CHOICE_YES;
    if (implicit & IMPLICIT_FLAT_GS || is_stated)
        assume(report, is_stated ? "profile" : "image",
               (premise){"flat-gs",
                         "the user's GS base is 0, and so is that of each selector that is loaded into GS",
                         "loads of GS",
                         is_stated ? "The profile says so."
                                   : "The image has no SWAPGS, no FSGSBASE and no number of GS's MSRs, so "
                                     "only a descriptor could give it another."});
    if (implicit & IMPLICIT_RETURNED_FRAME)
        assume(report, "image",
               (premise){"returned-frame",
                         "a handler whose result becomes RSP returns the frame that it is given, or another "
                         "thread's of the same layout",
                         "the handlers whose code returns their argument on some path",
                         "This frame, rewritten, stands for another thread's, and no register that outlasts "
                         "the call is relied on."});
    if (implicit & IMPLICIT_FRAME_BLOCK)
        assume(
            report, "image",
            (premise){
                "frame-block",
                "only a callee changes the slots of a frame that lie in a thread's or a CPU's block, and the "
                "pointers by which that block was found lead to the frame again when the callee returns",
                "the frames that are not all on the stack",
                "A callee that switches to another thread's frame is covered, since it may rewrite this "
                "one."});
}

void assumptions_record(node *report, const ledger *whole)
{
    const check_target *target = whole->target;
    const profile *rules = target->rules;
    standing_record(report, &target->facts, !target->has_fred && whole->sites.spells_eretu,
                    target->interfering);
    standing_record_for_code(report);
    for (const premise *const *each = image_assumptions(target->kernel); *each; each++)
        premise_record(report, *each, "image");
    thunk_claims_record(report, target);
    add_stated_machine(report, target);
    add_tables(report, whole);
    add_implicit(report, whole);
    EACH(each, rules->entries) {
        node *added = is_assumed_entry(target, each) ? add_section(report, whole, &each->head) : NULL;
        if (!added || each->via != VIA_INTERRUPT || each->from)
            continue;
        node_set_text(added, arena_printf(target->pool, "%s; from = user", added->text));
        node_set_format(added, "meaning", "%s; only from user mode",
                        profile_meaning(target->pool, &each->head));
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
