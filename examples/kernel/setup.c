/* From long mode in ring 0 to the user's first instruction. */
#include "kernel.h"

#include "harness/guest/layout.h"

enum { KERNEL_CS = 0x10, TSS_SELECTOR = 0x38 };
enum { VECTOR_DEBUG = 1, VECTOR_NMI = 2, VECTOR_MACHINE_CHECK = 18, VECTOR_COUNT = 32 };
enum { PAGE_BYTES = 4096, LARGE_PAGE_BYTES = 512 * PAGE_BYTES };
enum { PRESENT_WRITABLE = 3, USER = 4, LARGE = 0x80 };

#define MSR_STAR 0xc0000081
#define MSR_LSTAR 0xc0000082
#define MSR_FMASK 0xc0000084
#define MSR_GS_BASE 0xc0000101

typedef struct __attribute__((packed)) {
    uint16_t limit;
    const void *base;
} table_pointer;

static void write_msr(uint32_t index, uint64_t value)
{
    __asm__ volatile("wrmsr" : : "c"(index), "a"((uint32_t)value), "d"((uint32_t)(value >> 32)));
}

/* The kernel lies below 4 GiB, so the upper words of the TSS's descriptor and of each gate stay zero. */
static void load_gdt(void)
{
    static uint32_t tss[26];
    static _Alignas(16) char event_stacks[2][PAGE_BYTES];
    static uint64_t gdt[TSS_SELECTOR / 8 + 2] = {
        [KERNEL_CS / 8] = 0x00af9b000000ffff,
        [KERNEL_CS / 8 + 1] = 0x00cf93000000ffff,
        [EXITPROOF_USER_SS / 8] = 0x00cff3000000ffff,
        [EXITPROOF_USER_CS / 8] = 0x00affb000000ffff,
    };
    const uint64_t base = (uint64_t)tss;
    tss[1] = (uint32_t)(uint64_t)(&user_frame + 1);   /* RSP0 */
    tss[9] = (uint32_t)(uint64_t)(event_stacks + 1);  /* IST1 */
    tss[11] = (uint32_t)(uint64_t)(event_stacks + 2); /* IST2 */
    tss[25] = sizeof tss << 16;                       /* no I/O bitmap */
    gdt[TSS_SELECTOR / 8] = (sizeof tss - 1) | (base & 0xffffff) << 16 | 0x89UL << 40 | base >> 24 << 56;
    const table_pointer pointer = {sizeof gdt - 1, gdt};
    __asm__ volatile("lgdt %0; ltr %w1" : : "m"(pointer), "r"(TSS_SELECTOR) : "memory");
}

static void load_idt(void)
{
    static uint64_t idt[VECTOR_COUNT][2];
    for (unsigned vector = 0; vector < VECTOR_COUNT; vector++) {
        const uint64_t entry = (uint64_t)(vector == VECTOR_DEBUG ? debug_entry : fatal_entry);
        /* These two can arrive next to SYSCALL or SYSRET, while RSP is the user's. */
        const uint64_t ist = vector == VECTOR_NMI ? 1 : vector == VECTOR_MACHINE_CHECK ? 2 : 0;
        idt[vector][0] = (entry & 0xffff) | KERNEL_CS << 16 | ist << 32 | 0x8eUL << 40 | entry >> 16 << 48;
    }
    const table_pointer pointer = {sizeof idt - 1, idt};
    __asm__ volatile("lidt %0" : : "m"(pointer) : "memory");
}

/* The image and the board's console are mapped to themselves. The user gets its own pages only. */
static void load_page_tables(void)
{
    static _Alignas(PAGE_BYTES) uint64_t root[512], pointers[512], directory[512], pages[512];
    root[0] = (uint64_t)pointers | PRESENT_WRITABLE | USER;
    pointers[0] = (uint64_t)directory | PRESENT_WRITABLE | USER;
    directory[GUEST_IMAGE / LARGE_PAGE_BYTES] = (uint64_t)pages | PRESENT_WRITABLE | USER;
    directory[GUEST_STATUS / LARGE_PAGE_BYTES] = GUEST_STATUS | PRESENT_WRITABLE | LARGE;
    for (uint64_t page = GUEST_PROGRAM; page < (uint64_t)user_end; page += PAGE_BYTES)
        pages[page / PAGE_BYTES % 512] = page | PRESENT_WRITABLE | (page >= (uint64_t)user_start ? USER : 0);
    __asm__ volatile("mov %0, %%cr3" : : "r"(root) : "memory");
}

static void enable_syscall(void)
{
    write_msr(MSR_STAR, (EXITPROOF_USER_CS - 16UL) << 48 | (uint64_t)KERNEL_CS << 32);
    write_msr(MSR_LSTAR, (uint64_t)syscall_entry);
    write_msr(MSR_FMASK, 0x47700); /* AC NT IOPL DF IF TF */
    write_msr(MSR_GS_BASE, (uint64_t)per_cpu);
}

void kernel_main(void)
{
    load_gdt();
    load_idt();
    load_page_tables();
    enable_syscall();
    user_frame.rip = (uint64_t)user_main;
    user_frame.cs = EXITPROOF_USER_CS;
    user_frame.rflags = 0x202;
    user_frame.rsp = (uint64_t)user_end - 8;
    user_frame.ss = EXITPROOF_USER_SS;
    start_user();
}
