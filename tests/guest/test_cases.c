/* The guest that runs privileged instructions: an array of states in, and the states after them out. */
#include "harness/guest/guest.h"
#include "harness/guest/x86.h"
#include "tests/guest/test_case_state.h"

#define MSR_FS_BASE 0xc0000100U

enum { MSR_S_CET = 0x6a2, MSR_PL0_SSP = 0x6a4 };
enum { APIC_EOI = 0xb0, APIC_SPURIOUS = 0xf0, APIC_COMMAND = 0x300, APIC_TIMER = 0x320, APIC_COUNT = 0x380 };
enum { LARGE_PAGE = 0x200000, FREE_TOKEN = TEST_CASE_BUSY_TOKEN + 0x400 };

extern const char shadow_stack_free[], shadow_stack_busy[], shadow_stack_off[], shadow_stack_done[];

static void copy(void *to, const void *from, size_t size)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static void apic_write(unsigned offset, uint32_t value)
{
    *(volatile uint32_t *)memory_at(APIC_BASE + offset) = value;
}

static uint64_t *table_at(uint64_t entry)
{
    return memory_at(entry & -(uint64_t)GUEST_PAGE);
}

/* A shadow stack is a page that is dirty and not writable. The next page is a writable view of it. */
static void map_shadow_stack(void)
{
    enum { WRITABLE = 2, DIRTY = 0x40 };
    uint64_t *const entry =
        &table_at(table_at(table_at(read_cr3())[0])[0])[TEST_CASE_BUSY_TOKEN / LARGE_PAGE];
    entry[1] = entry[0];
    entry[0] = (entry[0] | DIRTY) & ~(uint64_t)WRITABLE;
    write_msr(MSR_S_CET, 3); /* shadow stacks, and WRSS */
    write_msr(MSR_PL0_SSP, FREE_TOKEN);
}

static void prepare(void)
{
    guest_catch_traps();
    map_shadow_stack();
    copy(memory_at(TEST_CASE_ROOT_A), table_at(read_cr3()), GUEST_PAGE);
    copy(memory_at(TEST_CASE_ROOT_B), table_at(read_cr3()), GUEST_PAGE);
    __asm__ volatile("mov %0, %%cr0" : : "r"((uint64_t)TEST_CASE_CR0));
    write_cr4(TEST_CASE_CR4);
    __asm__ volatile("xsetbv" : : "a"(7), "c"(0), "d"(0)); /* x87, SSE and AVX */
    apic_write(APIC_SPURIOUS, 0x100 | (GUEST_VECTORS - 1));
    apic_write(APIC_TIMER, VECTOR_PROBE);
    for (uint64_t at = TEST_CASE_CODE_PAGE; at < TEST_CASE_CODE_PAGE + GUEST_PAGE; at++)
        *(volatile uint8_t *)memory_at(at) = 0xcc;
}

/* Neither IRETQ nor a trap may meet the shadow stack, so stubs switch it on and off around the instruction.
 */
static uint64_t wrap_in_shadow_stack(const test_case_state *before)
{
    *(uint64_t *)memory_at(TEST_CASE_BUSY_TOKEN + LARGE_PAGE) = TEST_CASE_BUSY_TOKEN | 1;
    *(uint64_t *)memory_at(FREE_TOKEN + LARGE_PAGE) = FREE_TOKEN;
    const uint64_t end = TEST_CASE_CODE + before->length;
    const uint64_t jump = 0xe9 | ((uint64_t)shadow_stack_off - (end + 5)) << 8;
    copy(memory_at(end), &jump, 5);
    return (uint64_t)(before->shadow_stack == SHADOW_STACK_BUSY ? shadow_stack_busy : shadow_stack_free);
}

static guest_state load(const test_case_state *before)
{
    const uint64_t *const word = before->word;
    guest_state from = {.rip = word[WORD_RIP], .rflags = word[WORD_RFLAGS]};
    copy(from.general, word, sizeof from.general);
    copy(memory_at(TEST_CASE_CODE), before->code, sizeof before->code);
    copy(memory_at(TEST_CASE_WINDOW), before->window, sizeof before->window);
    write_msr(MSR_FS_BASE, word[WORD_FS_BASE]);
    write_msr(MSR_GS_BASE, word[WORD_GS_BASE]);
    write_msr(MSR_OTHER_GS_BASE, word[WORD_OTHER_GS_BASE]);
    write_cr3(word[WORD_CR3]);
    if (before->shadow_stack != SHADOW_STACK_OFF)
        from.rip = wrap_in_shadow_stack(before);
    return from;
}

static void save(test_case_state *after, const guest_trap *trap)
{
    uint64_t *const word = after->word;
    const bool interrupted = trap->vector == VECTOR_PROBE;
    copy(word, trap->general, sizeof trap->general);
    copy(after->window, memory_at(TEST_CASE_WINDOW), sizeof after->window);
    after->vector = interrupted ? VECTOR_INT3 : trap->vector;
    word[WORD_INTERRUPTED] = interrupted && !(word[WORD_RFLAGS] & RFLAGS_IF);
    word[WORD_RIP] = trap->frame.rip == (uint64_t)shadow_stack_done ? TEST_CASE_CODE + after->length
                                                                    : trap->frame.rip - !interrupted;
    word[WORD_RFLAGS] = trap->frame.rflags;
    word[WORD_FS_BASE] = read_msr(MSR_FS_BASE);
    word[WORD_GS_BASE] = read_msr(MSR_GS_BASE);
    word[WORD_OTHER_GS_BASE] = read_msr(MSR_OTHER_GS_BASE);
    word[WORD_CR3] = read_cr3();
}

/* With IF clear an interrupt is left pending, to show when it is let in. With IF set a timer ends a HLT. */
static void arm_interrupt(bool enabled)
{
    enum { TO_SELF = 0x44000, SOON = 1000 };
    if (enabled)
        apic_write(APIC_COUNT, SOON);
    else
        apic_write(APIC_COMMAND, TO_SELF | VECTOR_PROBE);
}

static void drain_interrupt(void)
{
    static const guest_state open = {.rip = TEST_CASE_CODE_PAGE, .rflags = 2 | RFLAGS_IF};
    apic_write(APIC_COUNT, 0);
    __asm__ volatile("mov %0, %%cr8" : : "r"(0UL));
    guest_launch(&open);
    apic_write(APIC_EOI, 0);
}

void guest_main(const void *input, size_t input_size, void *output)
{
    prepare();
    copy(output, input, input_size);
    test_case_state *const states = output;
    for (size_t i = 0; i < input_size / sizeof *states; i++) {
        const guest_state from = load(&states[i]);
        arm_interrupt(from.rflags & RFLAGS_IF);
        save(&states[i], guest_launch(&from));
        drain_interrupt();
    }
}
