/* Set-up code in C. The plain build gives every vector `ignore`, and then 2, 14, 32 to 47 and 128 gates of
 * their own. Each -D is explained where it acts; unless it says otherwise, the tables stay the same. */
typedef unsigned long u64;

__asm__(".text\n"
        ".irp name, ignore, nmi, page_fault, system_call, early, other\n"
        ".globl \\name\n.hidden \\name\n\\name: iretq\n"
        ".endr\n"
        ".balign 16\n.globl stubs\n.hidden stubs\nstubs:\n"
        ".rept 16\niretq\n.balign 16\n.endr\n");
extern char ignore[], nmi[], page_fault[], system_call[], early[], other[], stubs[];

#ifndef LOCAL /* Empty: a function that is inlined leaves a copy that nothing calls. */
#define LOCAL static
#endif

struct gate {
    unsigned short low, selector;
    unsigned ist : 3, : 5, type : 5, dpl : 2, present : 1, middle : 16;
    unsigned high, reserved;
};
struct __attribute__((packed)) pointer {
    unsigned short limit;
    const void *base;
};
struct __attribute__((packed)) tss {
    unsigned reserved;
    void *rsp[4], *ist[8];
    unsigned short unused, io_map;
};

struct gate idt[256];
struct tss tss;
u64 gdt[6] = {0, 0, 0x00af9b000000ffff, 0x00cf93000000ffff};
char task_stack[4096], nmi_stack[4096];

__attribute__((unused)) static inline unsigned char port(void)
{
    unsigned char value;
    __asm__ volatile("inb $0x64, %0" : "=a"(value));
    return value;
}

__attribute__((unused)) static inline unsigned features(void)
{
    unsigned a = 7, b, c = 0, d;
    __asm__ volatile("cpuid" : "+a"(a), "=b"(b), "+c"(c), "=d"(d));
    return b;
}

__attribute__((noinline)) void *memset(void *to, int byte, u64 size)
{
#ifdef REP_STOS /* A string instruction clears the table, and not a loop. */
    void *at = to;
    __asm__ volatile("rep stosb" : "+D"(at), "+c"(size) : "a"(byte) : "memory");
#else
    for (volatile char *at = to; size--;)
        *at++ = (char)byte;
#endif
    return to;
}

LOCAL void set_gate(int vector, const void *entry, unsigned dpl, unsigned ist)
{
    const u64 address = (u64)entry;
    struct gate *gate = &idt[vector];
    gate->low = (unsigned short)address;
    gate->selector = 0x10;
    gate->ist = ist;
    gate->type = 14;
    gate->dpl = dpl;
    gate->middle = (unsigned short)(address >> 16);
    gate->high = (unsigned)(address >> 32);
    gate->present = 1;
}

LOCAL void load_idt(const void *base, unsigned short limit)
{
    const struct pointer pointer = {limit, base};
    __asm__ volatile("lidt %0" : : "m"(pointer) : "memory");
}

LOCAL void write_cr4(u64 value)
{
    __asm__ volatile("mov %0, %%cr4" : : "r"(value));
}

LOCAL u64 read_cr4(void)
{
    u64 value;
    __asm__ volatile("mov %%cr4, %0" : "=r"(value));
    return value;
}

LOCAL void load_tss(void)
{
    const u64 base = (u64)&tss;
    gdt[4] = 103 | (base & 0xffffff) << 16 | 0x89UL << 40 | (base >> 24 & 0xff) << 56;
    gdt[5] = base >> 32;
    const struct pointer pointer = {sizeof gdt - 1, gdt};
    __asm__ volatile("lgdt %0; ltr %w1" : : "m"(pointer), "r"(0x20) : "memory");
    tss.rsp[0] = task_stack + sizeof task_stack;
    tss.ist[0] = nmi_stack + sizeof nmi_stack;
}

LOCAL void set_defaults(void)
{
    for (int vector = 0; vector < 256; vector++)
        set_gate(vector, ignore, 0, 0);
}

struct {
    const void *entry;
    unsigned char vector, dpl, ist;
} special[] = {{nmi, 2, 0, 1}, {page_fault, 14, 0, 0}, {system_call, 128, 3, 0}, {0}};

int next_vector = 32;

__attribute__((unused)) LOCAL void add_stub(const void *entry)
{
    set_gate(next_vector++, entry, 0, 0);
}

LOCAL void set_special(void)
{
    for (int i = 0; special[i].entry; i++)
        set_gate(special[i].vector, special[i].entry, special[i].dpl, special[i].ist);
    for (int i = 0; i < 16; i++)
#ifdef COUNTER /* A variable hands the vectors out. */
        add_stub(stubs + 16L * i);
#else
        set_gate(32 + i, stubs + 16L * i, 0, 0);
#endif
}

__attribute__((unused)) static void halt(void)
{
    for (;;)
        __asm__ volatile("hlt");
}

int setting;
void (*hook)(struct gate *);
struct gate *current;
void *slot;

#ifdef SETTING /* Other code sets the variable that chooses a gate. */
void parse_options(void)
{
    setting = port();
}
#endif

#ifdef REBOOT /* A triple fault. */
void reboot(void)
{
    load_idt(0, 0);
    __asm__ volatile("int3");
}
#endif

#if defined HANDLER || defined ANY_VECTOR || defined BY_POINTER
/* Only its address is taken: it may run at any time. */
static void handler(int vector)
{
#if defined HANDLER /* It gives vector 14 another gate. */
    set_gate(14, other, 0, 0);
#elif defined ANY_VECTOR /* It sets whichever gate it is told to. */
    set_gate(vector, other, 0, 0);
#else                    /* It gives vector 14 a DPL of 3, and never names the table. */
    current[14].dpl = 3;
#endif
}
void (*handlers[])(int) = {handler};
#endif

#ifdef INDIRECT /* The steps are called through a table. */
void (*steps[])(void) = {set_defaults, set_special};
#endif

#ifdef BUSY /* Work that has nothing to do with the tables, and loops that wait for a device. */
static char heap[1 << 20];
__attribute__((noinline)) static void be_busy(void)
{
    while (port() & 2)
        continue;
    for (volatile int i = 0; i < 10000000; i++)
        heap[i % sizeof heap] += port();
}
#endif

#ifdef APART /* Nothing tells whether this runs before or after the defaults are set. */
void set_up_more(void)
{
    set_gate(14, other, 0, 0);
}
#endif

#ifdef SWITCHES_STACKS /* RSP0 changes with the task, so it is no constant. */
static void switch_to(void *stack)
{
    tss.rsp[0] = stack;
}
void (*scheduler)(void *) = switch_to;
#endif

#if defined SWITCH || defined ANY_CASE
/* A jump table, whose case 2 gives vector 14 another gate. SWITCH takes only later ones, and ANY_CASE asks a
 * device.
 */
__attribute__((noinline)) static void choose(unsigned kind)
{
    switch (kind) {
    case 0:
        slot = &slot;
        break;
    case 1:
        setting += port();
        break;
    case 2:
        set_gate(14, other, 0, 0);
        break;
    case 3:
        setting ^= features();
        break;
    case 4:
        hook = 0;
        break;
    case 5:
        current = 0;
        break;
    }
}
#endif

#ifdef SPOILT /* A callee that is too long to be run changes a variable that its caller has set. */
const void *chosen;
__attribute__((noinline)) static void choose_slowly(void)
{
    for (volatile int i = 0; i < 500; i++)
        __asm__ volatile(".rept 20\nnop\n.endr");
    chosen = other;
}
#endif

static void change_gates(void)
{
#if defined CHOSEN /* The CPU decides between two gates for vector 14. */
    set_gate(14, features() & 4 ? other : page_fault, 0, 0);
#elif defined SETTING || defined LOADER_SETTING /* A variable does; with the second, no code writes it. */
    if (setting)
        set_gate(14, other, 0, 0);
#elif defined SWITCH
    for (volatile unsigned kind = 3; kind < 10; kind++)
        choose(kind);
#elif defined SWITCH_IN_LOOP /* Each vector's gate is chosen by a jump table. */
    for (int vector = 0; vector < 256; vector++) {
        switch (vector % 8) {
        case 0:
            port();
            break;
        case 1:
            features();
            break;
        case 2:
            slot = 0;
            break;
        case 3:
            setting++;
            break;
        case 4:
            hook = 0;
            break;
        case 6:
            set_gate(14, vector == 254 ? page_fault : other, 0, 0);
            break;
        }
    }
#elif defined ANY_CASE
    choose(port());
#elif defined SPOILT
    chosen = page_fault;
    choose_slowly();
    set_gate(14, chosen, 0, 0);
#elif defined UNKNOWN_ENTRY /* A gate's address is read from a device. */
    set_gate(14, stubs + port(), 0, 0);
#elif defined UNKNOWN_START /* A device tells where a loop over the vectors starts. */
    for (int i = port(); i < 256; i++)
        set_gate(i, other, 0, 0);
#elif defined HOOK          /* The table is handed to a function that is not known. */
    hook(idt);
#elif defined BY_POINTER
    current = idt;
#endif
}

void set_up(void);
void set_up(void)
{
#ifdef LARGE /* So much leads to the tables that the IDT is sought from below. */
    __asm__ volatile(".rept 5000\nnop\n.endr");
#endif
#ifdef CLEARS_BSS /* A loop clears all of .bss first. */
    extern char __bss_start[], _end[];
    memset(__bss_start, 0, _end - __bss_start);
#endif
#ifdef BOOT_IDT /* Another table serves for a while, and a panic may leave it loaded. */
    static struct gate boot_idt[32];
    boot_idt[13] = (struct gate){.low = (u64)early, .selector = 0x10, .type = 14, .present = 1};
    load_idt(boot_idt, sizeof boot_idt - 1);
    if (!features())
        halt();
#endif
    load_tss();
    memset(idt, 0, sizeof idt);
#ifdef LOAD_FIRST /* LIDT comes before the gates. */
    load_idt(idt, sizeof idt - 1);
#endif
#ifdef INDIRECT
    for (int i = 0; i < 2; i++)
        steps[i]();
#else
    set_defaults();
#ifdef BUSY
    be_busy();
    memset(heap, 0, sizeof heap);
    while (port() & 1)
        continue;
#endif
    set_special();
#endif
    change_gates();
#if defined UNKNOWN_BASE /* The table's address is read from a device. */
    load_idt((void *)((u64)port() << 12), sizeof idt - 1);
#elif defined UNKNOWN_LIMIT /* Its limit is. */
    load_idt(idt, port() << 4 | 15);
#elif defined ALIAS         /* It is loaded through a second mapping. */
    load_idt((void *)0xfffffe0000000000, sizeof idt - 1);
#elif defined SHORT         /* Its limit leaves out the vectors from 33 on. */
    load_idt(idt, 33 * 16 - 1);
#elif !defined LOAD_FIRST
    load_idt(idt, sizeof idt - 1);
#endif
    write_cr4(read_cr4() | 0x80);
#if defined SMAP /* SMAP is on where the CPU has it. */
    if (features() & 1 << 20)
        write_cr4(read_cr4() | 1 << 21);
#elif defined ANY_FSGSBASE /* A bit of CPUID's is copied to CR4.FSGSBASE. */
    write_cr4(read_cr4() | (features() & 1) << 16);
#endif
#ifdef BOOT_IDT
    halt();
#endif
}
