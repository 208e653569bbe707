/* Set-up code in C++, with the shapes that Rust's compiler gives too. Vectors 0 to 63 lead to `stubs`, 16
 * bytes apart; 2 has IST 1, and 3 has a DPL of 3. Each -D chooses how the table comes about. */
typedef unsigned long u64;

asm(".text\n.balign 16\n.globl stubs, system_call\n.hidden stubs, system_call\n"
    "stubs:\n.rept 64\niretq\n.balign 16\n.endr\n"
    "system_call: sysretq\n"
    ".data\n.balign 8\n.globl stub_table\n.hidden stub_table\nstub_table:\n"
    ".set n, 0\n.rept 64\n.quad stubs + 16 * n\n.set n, n + 1\n.endr\n.text\n");
extern "C" char stubs[], system_call[];
extern "C" const u64 stub_table[64];

extern "C" __attribute__((noinline, used)) void *memset(void *to, int byte, u64 size)
{
    for (volatile char *at = (char *)to; size--;)
        *at++ = (char)byte;
    return to;
}

extern "C" __attribute__((noinline, used)) void *memcpy(void *to, const void *from, u64 size)
{
    for (u64 i = 0; i < size; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

namespace
{

unsigned char port()
{
    unsigned char value;
    asm volatile("inb $0x64, %0" : "=a"(value));
    return value;
}

struct gate {
    unsigned short low, selector;
    unsigned short ist : 3, : 5, type : 5, dpl : 2, present : 1;
    unsigned short middle;
    unsigned high, reserved;

    static gate to(u64 entry)
    {
        return {(unsigned short)entry,   0x10, 0, 14, 0, 1, (unsigned short)(entry >> 16),
                (unsigned)(entry >> 32), 0};
    }
    gate &on_stack(unsigned number)
    {
        ist = number;
        return *this;
    }
    gate &for_user()
    {
        dpl = 3;
        return *this;
    }
};

template <typename action> void each_vector(action act)
{
    for (unsigned vector = 0; vector < 64; vector++)
        act(vector);
}

struct alignas(16) table {
    gate gates[256];

    void fill()
    {
#ifdef COMPUTED /* The stubs' addresses are computed, which a compiler does for several at once. */
        each_vector([this](unsigned vector) { gates[vector] = gate::to((u64)stubs + 16 * vector); });
#else
        each_vector([this](unsigned vector) { gates[vector] = gate::to(stub_table[vector]); });
#endif
        gates[2].on_stack(1);
        gates[3].for_user();
    }
    void load() const
    {
        const struct __attribute__((packed)) {
            unsigned short limit;
            const void *base;
        } pointer = {sizeof gates - 1, gates};
        asm volatile("lidt %0" : : "m"(pointer) : "memory");
    }
};

__attribute__((noinline, unused)) table built()
{
    table made = {};
    made.fill();
    return made;
}

#if defined CONSTRUCTOR /* It runs from .init_array. */
struct filled : table {
    filled()
    {
        fill();
    }
} idt;
table &the_table()
{
    return idt;
}
#elif defined LAZY /* The first use builds it. */
table &the_table()
{
    static table idt = built();
    return idt;
}
#elif defined ONCE /* So does this, on the stack, behind a lock and through a pointer to a function. */
struct once {
    int state;
    table (*build)();
    table value;

    __attribute__((noinline)) table &get()
    {
        int expected = 0;
        if (__atomic_compare_exchange_n(&state, &expected, 1, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)) {
            const table made = build();
            value = made;
            __atomic_store_n(&state, 2, __ATOMIC_RELEASE);
        }
        while (__atomic_load_n(&state, __ATOMIC_ACQUIRE) != 2)
            asm volatile("pause");
        return value;
    }
} idt = {0, built, {}};
table &the_table()
{
    return idt.get();
}
#elif defined HEAP /* Its address is not known. */
table &the_table()
{
    table *idt = (table *)((u64)port() << 12);
    *idt = built();
    return *idt;
}
#else
table idt;
table &the_table()
{
    idt.fill();
    return idt;
}
#endif

struct msr {
    unsigned number;
    void write(u64 value) const
    {
        asm volatile("wrmsr" : : "c"(number), "a"((unsigned)value), "d"((unsigned)(value >> 32)));
    }
};

void set_msrs()
{
    const struct {
        msr which;
        u64 value;
    } settings[] = {{{0xc0000080}, 0x501},   {{0xc0000100}, 0},
                    {{0x277}, 0x70406},      {{0xc0000081}, 0x230010UL << 32},
                    {{0xc0000084}, 0x47700}, {{0xc0000082}, (u64)system_call}};
    for (const auto &each : settings)
        each.which.write(each.value);
}

#ifdef LARGE /* So much leads to the tables that they are sought from below. */
void busy()
{
    asm volatile(".rept 5000\nnop\n.endr");
}
#else
void busy()
{
}
#endif

} // namespace

#if defined LATE_GATE || defined LATE_VECTOR
/* A driver gives a vector another gate; with LATE_VECTOR, a device tells which. */
__attribute__((noinline)) void install(unsigned vector, u64 entry)
{
    idt.gates[vector] = gate::to(entry);
}

__attribute__((noinline)) void start_driver()
{
#ifdef LATE_GATE
    install(40, (u64)stubs);
#else
    install(port(), (u64)stubs);
#endif
}
#else
void start_driver()
{
}
#endif

extern "C" void (*const __init_array_start[])(), (*const __init_array_end[])();

extern "C" void start()
{
    busy();
    for (auto each = __init_array_start; each != __init_array_end; each++)
        (*each)();
    the_table().load();
    set_msrs();
    start_driver();
    for (;;)
        asm volatile("sti; hlt");
}
