/* Saving and restoring the x87 and vector state. What is saved is free; what matters is how far it reaches.
 */
#include "exec/isa/meanings.h"

enum { X87_END = 160, SSE_END = 416, FXSAVE_END = 464, HEADER = 512, HEADER_END = 576, ALIGNMENT = 64 };
enum { X87 = 1 << 0, SSE = 1 << 1 };

/* By the bit of the mask. `end` is the furthest that a processor puts it in the standard layout; it is 0 for
 * the supervisor's components, which only XSAVES writes. */
static const struct {
    unsigned bit, size, end;
} COMPONENTS[] = {
    {2, 256, 832},     /* AVX */
    {3, 64, 1024},     /* MPX */
    {4, 64, 1088},     /* MPX */
    {5, 64, 1152},     /* AVX-512 */
    {6, 512, 1664},    /* AVX-512 */
    {7, 1024, 2688},   /* AVX-512 */
    {8, 128, 0},       /* processor trace */
    {9, 8, 2696},      /* PKRU */
    {10, 8, 0},        /* PASID */
    {11, 16, 0},       /* CET */
    {12, 24, 0},       /* CET */
    {13, 8, 0},        /* HDC */
    {14, 48, 0},       /* user interrupts */
    {15, 808, 0},      /* LBR */
    {16, 8, 0},        /* HWP */
    {17, 64, 2816},    /* AMX */
    {18, 8192, 11008}, /* AMX */
    {19, 128, 1088},   /* APX */
    {62, 128, 960},    /* LWP */
};

/* In the compacted layout the components follow each other, and each may be aligned. */
static unsigned furthest_end(ZydisMnemonic name, uint64_t mask)
{
    const bool is_supervisors = name == ZYDIS_MNEMONIC_XSAVES || name == ZYDIS_MNEMONIC_XSAVES64;
    const bool is_compact =
        is_supervisors || name == ZYDIS_MNEMONIC_XSAVEC || name == ZYDIS_MNEMONIC_XSAVEC64;
    unsigned end = HEADER_END;
    for (size_t i = 0; i < G_N_ELEMENTS(COMPONENTS); i++) {
        if (!(mask >> COMPONENTS[i].bit & 1) || (!COMPONENTS[i].end && !is_supervisors))
            continue;
        end = is_compact ? (end + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT + COMPONENTS[i].size
                         : MAX(end, COMPONENTS[i].end);
    }
    return end;
}

static void save_bytes(execution *run, unsigned from, unsigned to)
{
    for (; from < to; from += 8)
        operand_store(run, 0, from, arbitrary(run, MIN(to - from, 8) * 8, SAVED_STATE));
}

void isa_save_x87(execution *run)
{
    save_bytes(run, 0, run->decoded->operands[0].size / 8U);
}

/* The last 48 bytes of the 512 are left to software. */
void isa_fxsave(execution *run)
{
    save_bytes(run, 0, FXSAVE_END);
}

static bool is_surely_saved(uint64_t mask, unsigned at)
{
    return at == HEADER || (at < SSE_END && mask & (at < X87_END ? X87 : SSE));
}

/* Which components are written depends on XCR0 and on the processor, so beyond the legacy ones each word only
 * may be. */
void isa_xsave(execution *run)
{
    const term mask = term_concat(register_read(run, FIELD_RDX, 32), register_read(run, FIELD_RAX, 32));
    const unsigned end = furthest_end(run->decoded->mnemonic, ~mask->zeros);
    const term is_larger = term_bit(arbitrary(run, 1, LARGER_SAVE), 0);
    for (unsigned at = 0; at < end; at += 8) {
        if (is_surely_saved(mask->ones, at))
            save_bytes(run, at, at + 8);
        else if (run->outside->store_if && (at < FXSAVE_END || at >= HEADER))
            operand_store_if(run, 0, at, is_larger, arbitrary(run, 64, SAVED_STATE));
    }
    run->result.modelled = run->outside->store_if;
}

void isa_restore(execution *run)
{
    isa_consume(run);
    for (unsigned i = 0; i < VECTOR_WORDS && run->outside->write_vector; i++)
        run->outside->write_vector(run->outside->context, i, NULL);
}
