/* booted_tables IMAGE SYMBOL QEMU...: boots the kernel as far as the symbol, and prints its IDT, its TSS's
 * stacks and its MSRs. QEMU's gdb stub is driven over standard input and output. */
#include "exec/flow/scan.h"
#include "spec/x86/msr.h"
#include "tests/support/table_facts.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

/* As gdb numbers them. */
enum { GDB_RAX, GDB_RCX = 2, GDB_RDX, GDB_RIP = 16 };
enum { TSS_RSP0 = 4, TSS_IST1 = 36, STUB_WORDS = 5, STEP_TRIES = 10 };

typedef struct {
    arena *pool;
    const image *kernel;
    FILE *requests, *replies;
} guest;

static const char *receive(const guest *booted)
{
    GString *text = g_string_new(NULL);
    for (int next; (next = getc(booted->replies)) != '$';)
        g_assert_cmpint(next, !=, EOF);
    for (int next; (next = getc(booted->replies)) != '#'; g_string_append_c(text, (char)next))
        g_assert_cmpint(next, !=, EOF);
    return arena_adopt(booted->pool, g_string_free(text, FALSE), g_free);
}

static void transmit(const guest *booted, const char *request)
{
    unsigned sum = 0;
    for (const char *each = request; *each; each++)
        sum += (unsigned char)*each;
    g_assert_true(fprintf(booted->requests, "+$%s#%02x", request, sum & 0xff) > 0 &&
                  fflush(booted->requests) == 0);
}

#define ask(booted, ...) (transmit(booted, arena_printf((booted)->pool, __VA_ARGS__)), receive(booted))

/* Words travel as their bytes do in memory. */
static uint64_t word_of(const char *reply)
{
    g_assert_cmpuint(strlen(reply), ==, 16);
    return GUINT64_SWAP_LE_BE(g_ascii_strtoull(reply, NULL, 16));
}

static uint64_t read_word(const guest *booted, uint64_t address)
{
    return word_of(ask(booted, "m%" PRIx64 ",8", address));
}

static void set_register(const guest *booted, unsigned number, uint64_t value)
{
    const char *reply = ask(booted, "P%x=%016" PRIx64, number, GUINT64_SWAP_LE_BE(value));
    g_assert_cmpstr(reply, ==, "OK");
}

/* The monitor's answer comes as packets of console output. */
static const char *registers_text(const guest *booted)
{
    g_autoptr(GString) text = g_string_new("qRcmd,");
    for (const char *each = "info registers"; *each; each++)
        g_string_append_printf(text, "%02x", *each);
    const char *reply = ask(booted, "%s", text->str);
    for (g_string_truncate(text, 0); !g_str_equal(reply, "OK"); reply = receive(booted)) {
        for (const char *at = reply + 1; at[0] && at[1]; at += 2)
            g_string_append_c(text, (char)(g_ascii_xdigit_value(at[0]) << 4 | g_ascii_xdigit_value(at[1])));
    }
    return arena_printf(booted->pool, "%s", text->str);
}

/* The hexadecimal number that comes after the label and `skipped` others. */
static uint64_t number_after(const char *text, const char *label, unsigned skipped)
{
    char *at = strstr(text, label);
    g_assert_nonnull(at);
    uint64_t number = g_ascii_strtoull(at + strlen(label), &at, 16);
    while (skipped--)
        number = g_ascii_strtoull(at, &at, 16);
    return number;
}

static void print_tables(const guest *booted)
{
    const char *registers = registers_text(booted);
    const uint64_t idt = number_after(registers, "IDT=", 0), tss = number_after(registers, "TR =", 1);
    const uint64_t count = (number_after(registers, "IDT=", 1) + 1) / GATE_SIZE;
    for (unsigned vector = 0; vector < count; vector++) {
        const uint64_t address = idt + (uint64_t)vector * GATE_SIZE;
        const gate through = gate_decode(read_word(booted, address), read_word(booted, address + 8));
        if (through.present)
            print_gate(booted->kernel, vector, through);
    }
    for (unsigned i = 0; i <= IST_COUNT; i++)
        print_stack(i, read_word(booted, tss + (i ? TSS_IST1 + 8 * (i - 1) : TSS_RSP0)));
}

/* Xen's entries are stubs that it writes at boot, and that end in a jump into its image. */
static uint64_t past_stub(const guest *booted, uint64_t address)
{
    if (!address || image_section_at(booted->kernel, address))
        return address;
    uint64_t words[STUB_WORDS];
    for (size_t i = 0; i < STUB_WORDS; i++)
        words[i] = read_word(booted, address + 8 * i);
    instruction each = {0};
    for (size_t at = 0; each.flow != FLOW_JUMP; at += each.length)
        g_assert_true(
            instruction_decode(&each, (const uint8_t *)words + at, sizeof words - at, address + at));
    return each.target;
}

/* QEMU may end a step before the instruction has run, when a timer falls due just then. */
static void step_over_rdmsr(const guest *booted, uint64_t address, uint32_t msr)
{
    for (unsigned tries = 0; tries < STEP_TRIES; tries++) {
        set_register(booted, GDB_RIP, address);
        set_register(booted, GDB_RCX, msr);
        ask(booted, "s");
        if (word_of(ask(booted, "p%x", GDB_RIP)) == address + 2)
            return;
    }
    g_error("the guest does not step over RDMSR");
}

/* The stub does not show MSRs, so the guest is made to run one of its own RDMSRs. */
static void print_msrs(const guest *booted)
{
    static const uint32_t MSRS[] = {MSR_STAR,        MSR_LSTAR,        MSR_CSTAR,       MSR_FMASK,
                                    MSR_SYSENTER_CS, MSR_SYSENTER_ESP, MSR_SYSENTER_EIP};
    const address_list reads =
        scan_instructions(booted->pool, booted->kernel, "\x0f\x32", ZYDIS_MNEMONIC_RDMSR);
    g_assert_cmpuint(reads.count, >, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(MSRS); i++) {
        step_over_rdmsr(booted, reads.at[0], MSRS[i]);
        const uint64_t high = word_of(ask(booted, "p%x", GDB_RDX));
        const uint64_t value = high << 32 | word_of(ask(booted, "p%x", GDB_RAX));
        const bool is_entry = MSRS[i] == MSR_LSTAR || MSRS[i] == MSR_CSTAR;
        print_msr(booted->kernel, MSRS[i], is_entry ? past_stub(booted, value) : value);
    }
}

int main(int count, char **arguments)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(image) kernel = count > 3 ? image_open(arguments[1], NULL, &error) : NULL;
    const image_symbol *stop = kernel ? image_symbol_named(kernel, arguments[2]) : NULL;
    GPid qemu;
    int to, from;
    if (!stop ||
        !g_spawn_async_with_pipes(NULL, arguments + 3, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                  NULL, NULL, &qemu, &to, &from, NULL, &error)) {
        g_printerr("%s\n", error ? error->message : "usage: booted_tables IMAGE SYMBOL QEMU...");
        return 2;
    }
    g_autoptr(arena) pool = arena_new();
    const guest booted = {pool, kernel, fdopen(to, "w"), fdopen(from, "r")};
    /* The stub serves single registers only to a client that has asked how they are numbered. */
    ask(&booted, "qXfer:features:read:target.xml:0,ffb");
    ask(&booted, "Z1,%" PRIx64 ",1", stop->address);
    ask(&booted, "c");
    g_assert_true(word_of(ask(&booted, "p%x", GDB_RIP)) == stop->address);
    print_tables(&booted);
    print_msrs(&booted);
    transmit(&booted, "k");
    return waitpid(qemu, NULL, 0) != qemu;
}
