/* Puts a program together, and decides which faults it gets. */
#include "tests/generator/writer.h"

enum { NO_FAULT = G_MAXINT, FULL_FMASK = 0x47700 };

int program_offset(const program *kernel, field which)
{
    unsigned index = 0;
    while (index < kernel->slots && kernel->slot[index] != which)
        index++;
    g_assert(index < kernel->slots);
    return (int)(8 * index);
}

static void add_slot(program *kernel, field which)
{
    kernel->slot[kernel->slots++] = which;
    kernel->saved |= FIELD_BIT(which);
}

static void choose_frame(writer *w)
{
    static const field popped[] = {FIELD_RIP, FIELD_CS, FIELD_RFLAGS, FIELD_RSP, FIELD_SS};
    program *kernel = w->kernel;
    field_set left = chance(w, 35) ? SCRATCH_REGISTERS : ALL_REGISTERS;
    if (chance(w, 20))
        left &= ~FIELD_BIT(FIELD_R9);
    for (; left; left &= ~kernel->saved)
        add_slot(kernel, pick_field(w, left));
    for (size_t i = 0; i < G_N_ELEMENTS(popped); i++)
        add_slot(kernel, popped[i]);
    kernel->clobbers = chance(w, 35) ? FIELD_BIT(FIELD_R10) : 0;
    kernel->states_frame = chance(w, 50);
}

static void choose_machine(writer *w)
{
    program *kernel = w->kernel;
    kernel->has_work = chance(w, 40);
    kernel->isolates = chance(w, 30);
    kernel->clears_buffers = chance(w, 25);
    kernel->fmask = FULL_FMASK & ~(chance(w, 15) ? FLAG_MASK(FLAG_NT) : 0);
    if (errs(w, "fmask-lacks-flag"))
        kernel->fmask &= ~FLAG_MASK(chance(w, 50) ? FLAG_IF : FLAG_TF);
}

static void write_isolation(GString *out)
{
    g_string_append_printf(out, "isolation = yes\nuser-cr3 = cr3 == (*(gs + %d) & %#lx)\n", WORD_USER_CR3,
                           INT64_MAX);
    g_string_append_printf(out, "[stable]\nkernel-tables = gs + %d\nuser-tables = gs + %d\n", WORD_KERNEL_CR3,
                           WORD_USER_CR3);
}

static void write_profile(const program *kernel)
{
    GString *out = kernel->profile;
    g_string_append_printf(out, "[machine]\nstar = 0x0023001000000000\nfmask = %#lx\n", kernel->fmask);
    if (kernel->has_work)
        g_string_append_printf(out, "work-flags = gs + %d\nwork-mask = %#x\n", WORD_WORK, WORK_MASK);
    if (kernel->clears_buffers)
        g_string_append(out, "verw = yes\n");
    if (kernel->isolates)
        write_isolation(out);
    g_string_append(out, "[entry syscall_entry]\nvia = syscall\n");
    if (kernel->clobbers)
        g_string_append_printf(out, "clobbers = %s\n", field_name((field)__builtin_ctz(kernel->clobbers)));
    for (unsigned i = 0; i < kernel->slots && kernel->states_frame; i++)
        g_string_append_printf(out, "%s%s = %u\n", i ? "" : "[frame]\n", field_name(kernel->slot[i]), 8 * i);
}

static void write_source(writer *w)
{
    emit(w, ".globl syscall_entry");
    write_entry(w);
    write_pieces(w, 1);
    w->open = chance(w, 70);
    if (w->open)
        emit(w, "sti");
    write_pieces(w, 1);
    write_handler_call(w);
    write_pieces(w, 2);
    if (w->kernel->has_work)
        write_work_loop(w);
    else if (!errs(w, "no-cli"))
        emit(w, "cli");
    w->open = false;
    write_pieces(w, 2);
    write_guard(w);
    write_exits(w);
    g_string_append(w->out, w->helpers->str);
    emit(w, ".section .rodata; above_bit47:; .quad -1 << 47; above_bit48:; .quad -1 << 48");
    emit(w, "selector:; .short 0x18");
    emit(w, ".bss; globals:; .skip %d; stack_top:", GLOBALS_SIZE);
}

static program *write_program(uint32_t seed, uint64_t omitted, const unsigned *planted, GArray *chances)
{
    program *kernel = g_new(program, 1);
    *kernel = (program){.source = g_string_new(""), .profile = g_string_new(""), .faults = g_string_new("")};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) helpers = g_string_new("");
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    writer w = {.kernel = kernel,
                .random = random,
                .out = kernel->source,
                .helpers = helpers,
                .strings = strings,
                .omitted = omitted,
                .chances = chances,
                .planted = {planted[0], planted[1]}};
    g_array_set_size(chances, 0);
    w.obscures = chance(&w, 12);
    choose_pieces(&w);
    choose_frame(&w);
    choose_machine(&w);
    write_source(&w);
    write_profile(kernel);
    return kernel;
}

/* A kind of fault weighs the same however many places it has. */
static unsigned choose_fault(GRand *random, const GArray *chances)
{
    const fault_site *sites = (const fault_site *)chances->data;
    unsigned chosen = NO_FAULT;
    double total = 0;
    for (unsigned i = 0; i < chances->len; i++) {
        double places = 0;
        for (unsigned j = 0; j < chances->len; j++)
            places += g_str_equal(sites[i].name, sites[j].name);
        /* The kinds that every program offers would crowd out the others. */
        const double weight = (sites[i].is_rare ? 5 : 1) / places;
        total += weight;
        if (g_rand_double(random) * total < weight)
            chosen = i;
    }
    return chosen;
}

/* The right program is written first, to learn where it could go wrong. */
program *program_new(uint32_t seed, uint64_t omitted)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(~seed);
    g_autoptr(GArray) chances = g_array_new(false, false, sizeof(fault_site));
    unsigned planted[] = {NO_FAULT, NO_FAULT};
    program_free(write_program(seed, 0, planted, chances));
    const int percent = g_rand_int_range(random, 0, 100);
    if (percent < 50)
        planted[0] = choose_fault(random, chances);
    if (percent < 8)
        planted[1] = choose_fault(random, chances);
    return write_program(seed, omitted, planted, chances);
}

void program_free(program *kernel)
{
    g_string_free(kernel->source, true);
    g_string_free(kernel->profile, true);
    g_string_free(kernel->faults, true);
    g_free(kernel);
}
