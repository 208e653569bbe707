#include "check/infer/setup_guess.h"

#include "check/infer/code_start.h"
#include "check/infer/references.h"
#include "exec/flow/scan.h"

static bool calls(const image *kernel, uint64_t from, uint64_t to)
{
    instruction each;
    scan_instruction_over(kernel, from, &each);
    return each.flow == FLOW_CALL && instruction_end(&each) != to;
}

static bool is_stub(const check_target *target, const references *index, uint64_t address)
{
    EACH(entry, target->entries) {
        if (entry->address == address)
            return false;
    }
    const image_symbol *symbol = image_symbol_before(target->kernel, address);
    const bool begins = symbol && symbol->address == address;
    if (!references_to(index, (extent){address, 1}, REFERENCE_ADDRESS | REFERENCE_DATA).count)
        return false;
    const address_list before = references_before(index, address);
    EACH(each, before) {
        if (!begins || calls(target->kernel, *each, address))
            return false;
    }
    instruction first;
    scan_instruction_over(target->kernel, address, &first);
    return (begins || !symbol || !symbol->size) && first.mnemonic != ZYDIS_MNEMONIC_NOP;
}

static address_list find_stubs(const check_target *target, const references *index, uint64_t syscall)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    address_list pending = references_with_mnemonic(index, ZYDIS_MNEMONIC_IRETQ), stubs = {0};
    while (pending.count) {
        const uint64_t address = pending.at[--pending.count];
        if (!g_hash_table_add(seen, GSIZE_TO_POINTER(address)))
            continue;
        const address_list before = references_before(index, address);
        EACH(each, before) {
            if (!calls(target->kernel, *each, address))
                list_add(target->pool, &pending, *each);
        }
        if (address != syscall && is_stub(target, index, address))
            list_add(target->pool, &stubs, address);
    }
    list_sort(stubs, address_order);
    return stubs;
}

static unsigned constants_pushed(const image *kernel, uint64_t address)
{
    enum { GLANCE = 4 };
    unsigned count = 0;
    instruction each = {.flow = FLOW_NEXT};
    for (unsigned i = 0; i < GLANCE && each.flow == FLOW_NEXT; i++, address = instruction_end(&each)) {
        scan_instruction_over(kernel, address, &each);
        count +=
            each.mnemonic == ZYDIS_MNEMONIC_PUSH && each.operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    }
    return count;
}

/* SYSCALL leaves the user's stack loaded, so its entry saves RSP before it uses any stack. */
static bool begins_as_syscall(const image *kernel, uint64_t address)
{
    enum { GLANCE = 40 };
    instruction each = {.flow = FLOW_NEXT};
    for (unsigned i = 0; i < GLANCE && (each.flow == FLOW_NEXT || each.flow == FLOW_BRANCH); i++) {
        scan_instruction_over(kernel, address, &each);
        const instruction_operand *from = &each.operands[1];
        if (instruction_reads(&each) & FIELD_BIT(FIELD_RSP))
            return each.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                   from->type == ZYDIS_OPERAND_TYPE_REGISTER && from->reg == ZYDIS_REGISTER_RSP;
        address = instruction_end(&each);
    }
    return false;
}

/* An interrupt saves a register before it changes it. */
static bool spoils_register(const image *kernel, uint64_t address)
{
    enum { GLANCE = 4 };
    field_set read = FIELD_BIT(FIELD_RSP);
    instruction each = {.flow = FLOW_NEXT};
    for (unsigned i = 0; i < GLANCE && each.flow == FLOW_NEXT; i++, address = instruction_end(&each)) {
        scan_instruction_over(kernel, address, &each);
        read |= instruction_reads(&each);
        if (instruction_writes(&each) & ~read)
            return true;
    }
    return false;
}

/* The code that stubs jump to has its address taken too, if the kernel holds a table of its symbols. */
static bool follows_pushes(const image *kernel, const references *index, uint64_t address)
{
    const reference_list jumps = references_to(index, (extent){address, 1}, REFERENCE_JUMP);
    unsigned count = 0;
    EACH(jump, jumps)
        count += constants_pushed(kernel, code_function_start(kernel, jump->from)) > 0;
    return count > 1;
}

/* Only a system call looks at RAX before it has saved anything. */
static bool tests_call_number(const image *kernel, uint64_t address)
{
    instruction first;
    scan_instruction_over(kernel, address, &first);
    return first.mnemonic == ZYDIS_MNEMONIC_CMP && instruction_reads(&first) == FIELD_BIT(FIELD_RAX);
}

/* A stub that gets no error code pushes a word in its place. */
guessed_stubs setup_guess_stubs(const check_target *target, check_worker *worker, msr_write_list writes)
{
    const uint64_t syscall = setup_guess_syscall(target, worker, writes);
    const address_list stubs = find_stubs(target, references_of(worker), syscall);
    unsigned most = 0;
    EACH(stub, stubs)
        most = MAX(most, constants_pushed(target->kernel, *stub));
    guessed_stubs guess = {0};
    EACH(stub, stubs) {
        if (spoils_register(target->kernel, *stub) ||
            follows_pushes(target->kernel, references_of(worker), *stub))
            continue;
        address_list *kind = tests_call_number(target->kernel, *stub)              ? &guess.calls
                             : constants_pushed(target->kernel, *stub) + 1 == most ? &guess.with_error_code
                                                                                   : &guess.plain;
        list_add(target->pool, kind, *stub);
    }
    return guess;
}

uint64_t setup_guess_syscall(const check_target *target, check_worker *worker, msr_write_list writes)
{
    EACH(write, writes) {
        const image_symbol *symbol = image_symbol_before(target->kernel, write->value);
        if (write->index == MSR_LSTAR && symbol && symbol->address == write->value && !symbol->is_data)
            return write->value;
    }
    const address_list stubs = find_stubs(target, references_of(worker), 0);
    EACH(stub, stubs) {
        if (begins_as_syscall(target->kernel, *stub))
            return *stub;
    }
    return 0;
}

void setup_doubt_missing_idt(check_target *target, check_worker *worker, msr_write_list writes)
{
    enum { MANY_STUBS = 4 };
    if (target->tables.gates.count || target->tables.doubt || image_family(target->kernel))
        return;
    const address_list stubs =
        find_stubs(target, references_of(worker), setup_guess_syscall(target, worker, writes));
    if (stubs.count >= MANY_STUBS)
        target->tables.doubt =
            arena_printf(target->pool, "no gate was read, but %u places such as %s look like stubs",
                         stubs.count, target_locate(target, target->pool, stubs.at[stubs.count - 1]));
}
