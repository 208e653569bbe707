/* The gates of the IDT as entries, from user mode and from the kernel. */
#include "check/infer/setup.h"

#include "check/infer/tables_found.h"
#include "check/proof/stub_family.h"
#include "check/segment/formula.h"
#include "exec/flow/scan.h"

/* The events that one run stands for. */
typedef struct {
    entry_point entry;
    stub_family *family;
    bool by_int; /* only INT n in user mode raises it */
} gate_run;
typedef LIST(gate_run) gate_run_list;

static bool is_system_call(const installed_gate *installed)
{
    return installed->through.dpl == 3 && installed->vector >= FIRST_INTERRUPT;
}

static bool is_alike(const gate_run *run, const installed_gate *installed, bool has_error_code)
{
    const installed_gate *own = run->entry.gate;
    return own->through.type == installed->through.type && own->through.ist == installed->through.ist &&
           (own->vector < FIRST_INTERRUPT) == (installed->vector < FIRST_INTERRUPT) &&
           is_system_call(own) == is_system_call(installed) &&
           (run->entry.rule.error_code == CHOICE_YES) == has_error_code;
}

/* Exceptions' stubs are run one by one: common code often tells them apart. */
static bool joins(check_target *target, gate_run *run, const installed_gate *installed)
{
    if (run->entry.address == installed->through.address)
        return true;
    if (installed->vector < FIRST_INTERRUPT || !run->entry.alias ||
        !stub_family_join(target->pool, target->kernel, run->family, run->entry.address,
                          installed->through.address))
        return false;
    run->entry.family = run->family;
    run->entry.name = run->entry.alias;
    return true;
}

static bool has_same_form(const instruction *a, const instruction *b)
{
    bool is_same = a->mnemonic == b->mnemonic &&
                   (a->target == b->target || a->target - a->address == b->target - b->address);
    for (unsigned i = 0; is_same && i < a->operand_count_visible; i++) {
        const instruction_operand *own = &a->operands[i], *other = &b->operands[i];
        is_same = own->type == other->type &&
                  (own->type != ZYDIS_OPERAND_TYPE_MEMORY || own->mem.base != ZYDIS_REGISTER_RSP ||
                   own->mem.displacement == other->mem.displacement);
    }
    return is_same;
}

/* Up to their first jump, and but for their constants. */
static bool begin_alike(const image *kernel, uint64_t first, uint64_t second)
{
    enum { GLANCE = 12 };
    instruction a = {.flow = FLOW_NEXT}, b;
    for (unsigned i = 0; i < GLANCE && (a.flow == FLOW_NEXT || a.flow == FLOW_BRANCH); i++) {
        scan_instruction_over(kernel, first, &a);
        scan_instruction_over(kernel, second, &b);
        if (a.address != first || b.address != second || !has_same_form(&a, &b))
            return false;
        first = instruction_end(&a);
        second = instruction_end(&b);
    }
    return true;
}

static bool has_like_stub(const check_target *target, const installed_gate *installed, unsigned vector)
{
    EACH(other, target->tables.gates) {
        if (other->vector == vector)
            return other->through.address == installed->through.address ||
                   begin_alike(target->kernel, other->through.address, installed->through.address);
    }
    return false;
}

/* #CP, #VC and #SX come only to a kernel that asks for them. An older one takes their vectors for reserved
 * ones. Nothing raises those, so no stub is wrong about their error code. */
static bool pushes_error_code(check_target *target, const installed_gate *installed)
{
    enum { FIRST_RESERVED = 22, VECTOR_HV = 28 };
    const unsigned vector = installed->vector;
    const bool is_optional =
        (vector == 21 && !(target->tables.cr4_set >> CR4_CET & 1)) || vector == 29 || vector == 30;
    const bool is_reserved =
        vector == 9 || vector == 15 || vector == 31 || (vector >= FIRST_RESERVED && vector < VECTOR_HV);
    if (!is_optional && !is_reserved)
        return vector_has_error_code(vector);
    const bool is_like_fault = has_like_stub(target, installed, VECTOR_GP);
    const bool departs = is_optional ? !is_like_fault && has_like_stub(target, installed, FIRST_RESERVED)
                                     : is_like_fault && !has_like_stub(target, installed, VECTOR_DE);
    target->has_unused_vectors |= departs;
    return is_optional != departs;
}

static void add_run(check_target *target, gate_run_list *runs, const installed_gate *installed, bool by_int)
{
    const bool has_error_code = !by_int && pushes_error_code(target, installed);
    EACH(run, *runs) {
        if (is_alike(run, installed, has_error_code) && joins(target, run, installed)) {
            run->by_int &= by_int;
            return;
        }
    }
    const uint64_t address = installed->through.address, common = stub_target(target->kernel, address);
    const entry_point entry = {.name = target_locate(target, target->pool, address),
                               .alias = common ? target_locate(target, target->pool, common) : NULL,
                               .address = address,
                               .gate = installed,
                               .rule.error_code = has_error_code ? CHOICE_YES : CHOICE_NO};
    list_add(target->pool, runs, {entry, ARENA_NEW(target->pool, stub_family, 1), by_int});
}

static bool is_waived(check_target *target, const installed_gate *installed)
{
    EACH(each, target->rules->waivers) {
        if (profile_matches(each->gates, target_symbol(target, installed->through.address))) {
            list_include(target->pool, &target->waived, &each->head);
            return true;
        }
    }
    return false;
}

static gate_run_list runs_of(check_target *target)
{
    gate_run_list runs = {0};
    EACH(each, target->tables.gates) {

        if (each->through.type == GATE_INVALID || is_waived(target, each))
            continue;
        if (!is_system_call(each))
            add_run(target, &runs, each, false);
        if (each->through.dpl == 3)
            add_run(target, &runs, each, true);
    }
    return runs;
}

/* The gate's own facts stand over the profile's. One that it names as an interrupt comes from user mode
 * unless it says more. */
static entry_rule rule_of(const check_target *target, const entry_point *entry)
{
    entry_rule stated = profile_entry(target->rules, entry->name);
    const entry_rule of_alias = entry->alias ? profile_entry(target->rules, entry->alias) : stated;
    stated = stated.head.section ? stated : of_alias;
    if (stated.via == VIA_INTERRUPT && !stated.from)
        stated.from = FROM_USER;
    stated.via = VIA_INTERRUPT;
    stated.error_code = entry->rule.error_code;
    stated.result = stated.result ? stated.result : is_system_call(entry->gate) ? CHOICE_YES : CHOICE_NO;
    return stated;
}

/* An interrupt that a profile names is covered by the gates that lead to it. */
static void drop_covered(check_target *target, gate_run_list runs)
{
    unsigned kept = 0;
    EACH(entry, target->entries) {
        bool is_covered = false;
        EACH(run, runs)
            is_covered = is_covered || run->entry.address == entry->address ||
                         stub_target(target->kernel, run->entry.address) == entry->address;
        if (!is_covered || entry->rule.via != VIA_INTERRUPT)
            target->entries.at[kept++] = *entry;
    }
    target->entries.count = kept;
}

static bool may_enable_interrupts(const check_target *target)
{
    bool has_trap_gate = false;
    EACH(each, target->tables.gates)
        has_trap_gate = has_trap_gate || each->through.type == GATE_TRAP;
    return target->is_large || has_trap_gate ||
           scan_instructions(target->pool, target->kernel, "\xfb", ZYDIS_MNEMONIC_STI).count;
}

/* True if a branch leads straight to an IRETQ. Only a run from the kernel can account for that exit. */
static bool has_kernel_exit(const image *kernel, uint64_t address, unsigned steps, bool has_branched)
{
    enum { GLANCE = 8 };
    instruction each;
    if (steps == GLANCE || scan_instruction_over(kernel, address, &each) != SWEEP_SURE ||
        each.mnemonic == ZYDIS_MNEMONIC_SWAPGS || each.flow == FLOW_CALL)
        return false;
    if (each.flow == FLOW_EXIT)
        return has_branched && each.exit == EXIT_IRETQ;
    has_branched = has_branched || each.flow == FLOW_BRANCH;
    return (each.is_direct && has_kernel_exit(kernel, each.target, steps + 1, has_branched)) ||
           ((each.flow == FLOW_NEXT || each.flow == FLOW_BRANCH) &&
            has_kernel_exit(kernel, instruction_end(&each), steps + 1, has_branched));
}

void setup_add_gates(check_target *target)
{
    const gate_run_list runs = runs_of(target);
    const bool is_interruptible = runs.count && may_enable_interrupts(target);
    drop_covered(target, runs);
    for (unsigned from_kernel = 0; from_kernel < 2; from_kernel++) {
        EACH(run, runs) {
            entry_point entry = run->entry;
            entry.rule = rule_of(target, &entry);
            entry.from_kernel = from_kernel;
            const bool is_spared = from_kernel && !run->by_int && !entry.rule.from && !is_interruptible &&
                                   entry.gate->vector >= FIRST_INTERRUPT &&
                                   !has_kernel_exit(target->kernel, entry.address, 0, false);
            entry.is_confined = entry.rule.from && entry.rule.from != FROM_BOTH &&
                                !(run->by_int && entry.rule.from == FROM_USER);
            const choice modes = entry.rule.from            ? entry.rule.from
                                 : run->by_int || is_spared ? FROM_USER
                                                            : FROM_BOTH;
            target->lacks_sti |= is_spared;
            if (modes & (from_kernel ? FROM_KERNEL : FROM_USER))
                list_add(target->pool, &target->entries, entry);
        }
    }
}

static bool may_be_kernel_code(const check_target *target, uint64_t selector)
{
    const uint64_t checked = UINT64_C(0x0060f80000000000),
                   wanted = UINT64_C(0x0020980000000000); /* D, L, P, DPL, S, code */
    uint64_t gdt, descriptor = wanted;
    size_t available = 0;
    const uint8_t *bytes = target->rules->gdt && formula_number(target, target->rules->gdt, &gdt, NULL)
                               ? image_bytes(target->kernel, gdt + selector, &available)
                               : NULL;
    if (bytes && available >= sizeof descriptor)
        memcpy(&descriptor, bytes, sizeof descriptor);
    const uint64_t user = target->facts.star >> 48 & 0xfffc;
    const bool is_users = target->uses_sysret && selector - user - 8 <= 8;
    return selector && !is_users && (!descriptor || (descriptor & checked) == wanted);
}

/* The kernel's CS is the one in STAR, and without STAR nearly always the GDT's first. */
static void settle_own_selector(check_target *target)
{
    const uint16_t selector = target->has_star ? target->facts.star >> 32 & 0xfffc : 8;
    bool any = false;
    EACH(each, target->tables.gates) {
        any = any || each->through.selector == SELECTOR_OF_SETUP;
        if (each->through.selector == SELECTOR_OF_SETUP)
            each->through.selector = selector;
    }
    if (any)
        list_add(
            target->pool, &target->inferred,
            {"selector",
             arena_printf(target->pool, "gates get the set-up code's own CS, taken to be 0x%x", selector)});
}

void setup_doubt_gates(check_target *target)
{
    settle_own_selector(target);
    EACH(each, target->tables.gates) {
        const bool is_sound =
            each->through.type != GATE_INVALID && may_be_kernel_code(target, each->through.selector & 0xfffc);
        if (!is_sound && !target->tables.doubt)
            target->tables.doubt = arena_printf(target->pool,
                                                "the gate of vector %u, with selector 0x%x, is no interrupt "
                                                "or trap gate into 64-bit code of ring 0",
                                                each->vector, each->through.selector);
    }
}
