#include "check/infer/boot_vector.h"

enum { VECTOR_BITS = 128 };
/* The registers are kept in memory, at a non-canonical address, so that code without them pays nothing. */
#define REGISTER_FILE UINT64_C(0x5500000000000000)

typedef struct {
    term half[2];
} vector;

typedef struct {
    vector a, b;    /* the destination as it was, and the source */
    unsigned width; /* of a lane */
    unsigned detail;
    unsigned immediate;
    bool from_memory;
} inputs;

/* Gives one lane of the result. */
typedef term lane_meaning(const inputs *given, unsigned index);

static term lane_of(vector whole, unsigned width, unsigned index)
{
    return term_extract(whole.half[index * width / 64], index * width % 64, width);
}

static term first(const inputs *given, unsigned index)
{
    return lane_of(given->a, given->width, index);
}

static term second(const inputs *given, unsigned index)
{
    return lane_of(given->b, given->width, index);
}

static term zero(const inputs *given)
{
    return term_constant(given->a.half[0]->store, given->width, 0);
}

static unsigned lane_count(const inputs *given)
{
    return VECTOR_BITS / given->width;
}

static term move_low(const inputs *given, unsigned index)
{
    return !index                                 ? second(given, 0)
           : given->detail && !given->from_memory ? first(given, index)
                                                  : zero(given);
}

/* `detail` has two bits for each half of the result, which choose among the halves of both operands. */
static term pick_halves(const inputs *given, unsigned index)
{
    const unsigned chosen = given->detail >> 2 * index & 3;
    return (chosen & 2 ? second : first)(given, chosen & 1);
}

static term combine(const inputs *given, unsigned index)
{
    term a = first(given, index), b = second(given, index);
    return a == b && given->detail == OP_XOR ? zero(given) : term_binary(given->detail, a, b);
}

static term and_not(const inputs *given, unsigned index)
{
    return term_binary(OP_AND, term_complement(first(given, index)), second(given, index));
}

static term multiply_low(const inputs *given, unsigned index)
{
    return term_binary(OP_MUL, term_with(OP_AND, first(given, index), UINT32_MAX),
                       term_with(OP_AND, second(given, index), UINT32_MAX));
}

static term compare(const inputs *given, unsigned index)
{
    term a = first(given, index), b = second(given, index);
    return term_ite(given->detail ? term_less(b, a) : term_equal(a, b), term_complement(zero(given)),
                    zero(given));
}

static term shift(const inputs *given, unsigned index)
{
    term count = given->b.half[0], most = term_like(count, given->width);
    return term_binary(given->detail, first(given, index),
                       term_resize(term_ite(term_below(count, most), count, most), given->width));
}

static term shift_bytes(const inputs *given, unsigned index)
{
    const unsigned from = given->detail == OP_SHL ? index - given->immediate : index + given->immediate;
    return from < lane_count(given) ? first(given, from) : zero(given);
}

static term unpack(const inputs *given, unsigned index)
{
    return (index % 2 ? second : first)(given, index / 2 + given->detail * lane_count(given) / 2);
}

/* Four lanes from `detail` on are chosen by the immediate. */
static term shuffle(const inputs *given, unsigned index)
{
    const unsigned place = index - given->detail;
    return second(given, place < 4 ? given->detail + (given->immediate >> 2 * place & 3) : index);
}

static term shuffle_both(const inputs *given, unsigned index)
{
    const unsigned count = lane_count(given), bits = count / 2;
    return (index < count / 2 ? first : second)(given, given->immediate >> bits * index & (count - 1));
}

static term insert(const inputs *given, unsigned index)
{
    return index == given->immediate % lane_count(given) ? second(given, 0) : first(given, index);
}

static term extract(const inputs *given, unsigned index)
{
    return index ? zero(given) : second(given, given->immediate % lane_count(given));
}

/* With saturation; to signed lanes if `detail` is set. */
static term pack(const inputs *given, unsigned index)
{
    const unsigned half = lane_count(given) / 2;
    term wide = lane_of(index < half ? given->a : given->b, 2 * given->width, index % half);
    term most = term_like(wide, term_mask(given->width - given->detail));
    term least = given->detail ? term_complement(most) : term_like(wide, 0);
    return term_resize(term_ite(term_less(wide, least), least, term_ite(term_less(most, wide), most, wide)),
                       given->width);
}

typedef struct {
    ZydisMnemonic name;
    lane_meaning *meaning;
    unsigned width, detail;
} vector_row;

#define ROW(name, meaning, width, detail)             \
    {                                                 \
        ZYDIS_MNEMONIC_##name, meaning, width, detail \
    }
#define HALVES(low, high) ((low) | (high) << 2)
enum { OLD_LOW, OLD_HIGH, NEW_LOW, NEW_HIGH };

/* The integer part of SSE2, which is all that a compiler may use unasked. */
static const vector_row ROWS[] = {
    ROW(MOVAPS, second, 64, 0),
    ROW(MOVUPS, second, 64, 0),
    ROW(MOVAPD, second, 64, 0),
    ROW(MOVUPD, second, 64, 0),
    ROW(MOVDQA, second, 64, 0),
    ROW(MOVDQU, second, 64, 0),
    ROW(MOVNTDQ, second, 64, 0),
    ROW(MOVNTPS, second, 64, 0),
    ROW(MOVQ, move_low, 64, 0),
    ROW(MOVD, move_low, 32, 0),
    ROW(MOVSD, move_low, 64, 1),
    ROW(MOVSS, move_low, 32, 1),
    ROW(MOVLPS, pick_halves, 64, HALVES(NEW_LOW, OLD_HIGH)),
    ROW(MOVLPD, pick_halves, 64, HALVES(NEW_LOW, OLD_HIGH)),
    ROW(MOVHPS, pick_halves, 64, HALVES(OLD_LOW, NEW_LOW)),
    ROW(MOVHPD, pick_halves, 64, HALVES(OLD_LOW, NEW_LOW)),
    ROW(MOVLHPS, pick_halves, 64, HALVES(OLD_LOW, NEW_LOW)),
    ROW(MOVHLPS, pick_halves, 64, HALVES(NEW_HIGH, OLD_HIGH)),
    ROW(PXOR, combine, 64, OP_XOR),
    ROW(XORPS, combine, 64, OP_XOR),
    ROW(XORPD, combine, 64, OP_XOR),
    ROW(POR, combine, 64, OP_OR),
    ROW(ORPS, combine, 64, OP_OR),
    ROW(ORPD, combine, 64, OP_OR),
    ROW(PAND, combine, 64, OP_AND),
    ROW(ANDPS, combine, 64, OP_AND),
    ROW(ANDPD, combine, 64, OP_AND),
    ROW(PANDN, and_not, 64, 0),
    ROW(ANDNPS, and_not, 64, 0),
    ROW(ANDNPD, and_not, 64, 0),
    ROW(PADDB, combine, 8, OP_ADD),
    ROW(PADDW, combine, 16, OP_ADD),
    ROW(PADDD, combine, 32, OP_ADD),
    ROW(PADDQ, combine, 64, OP_ADD),
    ROW(PSUBB, combine, 8, OP_SUB),
    ROW(PSUBW, combine, 16, OP_SUB),
    ROW(PSUBD, combine, 32, OP_SUB),
    ROW(PSUBQ, combine, 64, OP_SUB),
    ROW(PMULLW, combine, 16, OP_MUL),
    ROW(PMULUDQ, multiply_low, 64, 0),
    ROW(PCMPEQB, compare, 8, 0),
    ROW(PCMPEQW, compare, 16, 0),
    ROW(PCMPEQD, compare, 32, 0),
    ROW(PCMPGTB, compare, 8, 1),
    ROW(PCMPGTW, compare, 16, 1),
    ROW(PCMPGTD, compare, 32, 1),
    ROW(PSLLW, shift, 16, OP_SHL),
    ROW(PSLLD, shift, 32, OP_SHL),
    ROW(PSLLQ, shift, 64, OP_SHL),
    ROW(PSRLW, shift, 16, OP_SHR),
    ROW(PSRLD, shift, 32, OP_SHR),
    ROW(PSRLQ, shift, 64, OP_SHR),
    ROW(PSRAW, shift, 16, OP_SAR),
    ROW(PSRAD, shift, 32, OP_SAR),
    ROW(PSLLDQ, shift_bytes, 8, OP_SHL),
    ROW(PSRLDQ, shift_bytes, 8, OP_SHR),
    ROW(PUNPCKLBW, unpack, 8, 0),
    ROW(PUNPCKLWD, unpack, 16, 0),
    ROW(PUNPCKLDQ, unpack, 32, 0),
    ROW(PUNPCKLQDQ, unpack, 64, 0),
    ROW(PUNPCKHBW, unpack, 8, 1),
    ROW(PUNPCKHWD, unpack, 16, 1),
    ROW(PUNPCKHDQ, unpack, 32, 1),
    ROW(PUNPCKHQDQ, unpack, 64, 1),
    ROW(UNPCKLPS, unpack, 32, 0),
    ROW(UNPCKLPD, unpack, 64, 0),
    ROW(UNPCKHPS, unpack, 32, 1),
    ROW(UNPCKHPD, unpack, 64, 1),
    ROW(PSHUFD, shuffle, 32, 0),
    ROW(PSHUFLW, shuffle, 16, 0),
    ROW(PSHUFHW, shuffle, 16, 4),
    ROW(SHUFPS, shuffle_both, 32, 0),
    ROW(SHUFPD, shuffle_both, 64, 0),
    ROW(PINSRB, insert, 8, 0),
    ROW(PINSRW, insert, 16, 0),
    ROW(PINSRD, insert, 32, 0),
    ROW(PINSRQ, insert, 64, 0),
    ROW(PEXTRB, extract, 8, 0),
    ROW(PEXTRW, extract, 16, 0),
    ROW(PEXTRD, extract, 32, 0),
    ROW(PEXTRQ, extract, 64, 0),
    ROW(PACKUSWB, pack, 8, 0),
    ROW(PACKUSDW, pack, 16, 0),
    ROW(PACKSSWB, pack, 8, 1),
    ROW(PACKSSDW, pack, 16, 1),
};

static bool is_of_class(const instruction_operand *operand, ZydisRegisterClass wanted)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && ZydisRegisterGetClass(operand->reg) == wanted;
}

static term place_of(const boot_state *state, unsigned number, unsigned half)
{
    return term_constant(state->data->store, 64, REGISTER_FILE + UINT64_C(8) * (2 * number + half));
}

static void write_register(boot_state *state, unsigned number, vector value)
{
    for (unsigned half = 0; half < 2; half++)
        boot_state_store(state, place_of(state, number, half), value.half[half]);
    state->vectors |= (uint16_t)(1U << number);
}

static vector read_register(boot_state *state, unsigned number)
{
    if (!(state->vectors >> number & 1))
        write_register(state, number,
                       (vector){{boot_data_unknown(state->data, 64), boot_data_unknown(state->data, 64)}});
    return (vector){{boot_state_load(state, place_of(state, number, 0), 8),
                     boot_state_load(state, place_of(state, number, 1), 8)}};
}

/* A narrower operand is extended with zeros. */
static vector read_operand(boot_state *state, execution *run, unsigned index)
{
    const instruction_operand *operand = &run->decoded->operands[index];
    if (is_of_class(operand, ZYDIS_REGCLASS_XMM))
        return read_register(state, operand->reg - ZYDIS_REGISTER_XMM0);
    if (operand->size == VECTOR_BITS)
        return (vector){{operand_load(run, index, 0, 64), operand_load(run, index, 8, 64)}};
    return (vector){{term_resize(operand_read(run, index), 64), term_constant(run->store, 64, 0)}};
}

static void write_result(boot_state *state, execution *run, vector value)
{
    const instruction_operand *operand = &run->decoded->operands[0];
    if (is_of_class(operand, ZYDIS_REGCLASS_XMM)) {
        write_register(state, operand->reg - ZYDIS_REGISTER_XMM0, value);
        return;
    }
    operand_write(run, 0, term_resize(value.half[0], MIN(operand->size, 64)));
    if (operand->size == VECTOR_BITS)
        operand_store(run, 0, 8, value.half[1]);
}

static void run_row(boot_state *state, execution *run, const vector_row *row)
{
    inputs given = {.b = read_operand(state, run, 1),
                    .width = row->width,
                    .detail = row->detail,
                    .immediate = run->decoded->immediate_byte,
                    .from_memory = operand_is_memory(run, 1)};
    const bool is_store = !is_of_class(&run->decoded->operands[0], ZYDIS_REGCLASS_XMM);
    given.a = is_store ? given.b : read_operand(state, run, 0);
    if (is_store && row->meaning == pick_halves) /* it stores the half that its load would fill */
        given.detail = row->detail == HALVES(OLD_LOW, NEW_LOW) ? NEW_HIGH : NEW_LOW;
    vector result = {0};
    for (unsigned index = 0; index < lane_count(&given); index++) {
        term lane = row->meaning(&given, index), *half = &result.half[index * row->width / 64];
        *half = *half ? term_concat(lane, *half) : lane;
    }
    write_result(state, run, result);
}

static const vector_row *row_of(const instruction *decoded)
{
    const instruction_operand *to = &decoded->operands[0], *from = &decoded->operands[1];
    if (!is_of_class(to, ZYDIS_REGCLASS_XMM) && !is_of_class(from, ZYDIS_REGCLASS_XMM))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(ROWS); i++) {
        if (ROWS[i].name == decoded->mnemonic)
            return &ROWS[i];
    }
    return NULL;
}

void boot_vector_forget(boot_state *state)
{
    state->vectors = 0;
}

bool boot_vector_step(boot_state *state, execution *run)
{
    const ZydisInstructionAttributes attributes = run->decoded->attributes;
    const vector_row *row = run->decoded->operand_count_visible >= 2 ? row_of(run->decoded) : NULL;
    const instruction_operand *to = &run->decoded->operands[0];
    if (row)
        run_row(state, run, row);
    else if (attributes & ZYDIS_ATTRIB_XMM_STATE_CW || is_of_class(to, ZYDIS_REGCLASS_XMM) ||
             is_of_class(to, ZYDIS_REGCLASS_YMM) || is_of_class(to, ZYDIS_REGCLASS_ZMM))
        boot_vector_forget(state);
    return row;
}
