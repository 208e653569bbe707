/* Shifts and rotations. A count of 0 changes no flag, and OF is defined for a count of 1 alone. */
#include "exec/isa/meanings.h"

/* The count is the last operand. It is cut to five bits even for bytes and words, so it can exceed them. */
static term count_of(execution *run)
{
    const term count = operand_read(run, run->decoded->operand_count_visible - 1U);
    return term_with(OP_AND, term_resize(count, run->width), run->width == 64 ? 63 : 31);
}

static term subtracted_from(unsigned total, term count)
{
    return term_binary(OP_SUB, term_like(count, total), count);
}

/* The last bit to leave `value`, for a count from 1 to its width. */
static term lost_leftward(term value, term count)
{
    return term_extract(term_binary(OP_SHR, value, subtracted_from(value->width, count)), 0, 1);
}

static term lost_rightward(term value, term count)
{
    return term_extract(term_binary(OP_SHR, value, term_with(OP_SUB, count, 1)), 0, 1);
}

/* Shift `value`, with the bits of `filler` coming in. */
static term funnel_left(term value, term filler, term count)
{
    return term_binary(OP_OR, term_binary(OP_SHL, value, count),
                       term_binary(OP_SHR, filler, subtracted_from(value->width, count)));
}

static term funnel_right(term value, term filler, term count)
{
    return term_binary(OP_OR, term_binary(OP_SHR, value, count),
                       term_binary(OP_SHL, filler, subtracted_from(value->width, count)));
}

typedef struct {
    term value, count, result, carry;
} shift;

static shift begin(execution *run)
{
    return (shift){.value = operand_read(run, 0), .count = count_of(run)};
}

static void finish_rotation(execution *run, const shift *done)
{
    const term idle = term_is(done->count, 0);
    const term sign_changed = term_binary(OP_XOR, sign_of(done->value), sign_of(done->result));
    const term overflow = term_ite(term_is(done->count, 1), sign_changed, flag_undefined(run, CPU_OF));
    operand_write(run, 0, done->result);
    run->cpu[CPU_CF] = term_ite(idle, run->cpu[CPU_CF], done->carry);
    run->cpu[CPU_OF] = term_ite(idle, run->cpu[CPU_OF], overflow);
}

static void finish_shift(execution *run, const shift *done)
{
    term before[CPU_OF];
    memcpy(before, run->cpu, sizeof before);
    flags_describe(run, done->result);
    flags_undefine(run, FLAGS_OF(AF));
    const term idle = term_is(done->count, 0);
    for (cpu_register each = CPU_PF; each <= CPU_SF; each++)
        run->cpu[each] = term_ite(idle, before[each], run->cpu[each]);
    finish_rotation(run, done);
}

/* `value` if the count is below the limit, and otherwise free. */
static term defined_below(execution *run, term count, unsigned limit, term value)
{
    const term defined = term_below(count, term_like(count, limit));
    return term_is_true(defined) ? value
                                 : term_ite(defined, value, arbitrary(run, value->width, "long_shift"));
}

void isa_shl(execution *run)
{
    shift it = begin(run);
    it.result = term_binary(OP_SHL, it.value, it.count);
    it.carry = defined_below(run, it.count, run->width, lost_leftward(it.value, it.count));
    finish_shift(run, &it);
}

void isa_shr(execution *run)
{
    shift it = begin(run);
    it.result = term_binary(OP_SHR, it.value, it.count);
    it.carry = defined_below(run, it.count, run->width, lost_rightward(it.value, it.count));
    finish_shift(run, &it);
}

void isa_sar(execution *run)
{
    shift it = begin(run);
    it.result = term_binary(OP_SAR, it.value, it.count);
    it.carry = term_extract(term_binary(OP_SAR, it.value, term_with(OP_SUB, it.count, 1)), 0, 1);
    finish_shift(run, &it);
}

static void shift_double(execution *run, term (*funnel)(term, term, term), term (*lost)(term, term))
{
    shift it = begin(run);
    it.result =
        defined_below(run, it.count, run->width + 1, funnel(it.value, operand_read(run, 1), it.count));
    it.carry = defined_below(run, it.count, run->width + 1, lost(it.value, it.count));
    finish_shift(run, &it);
    for (cpu_register each = CPU_PF; each <= CPU_SF; each++)
        run->cpu[each] = defined_below(run, it.count, run->width + 1, run->cpu[each]);
}

void isa_shld(execution *run)
{
    shift_double(run, funnel_left, lost_leftward);
}

void isa_shrd(execution *run)
{
    shift_double(run, funnel_right, lost_rightward);
}

void isa_rol(execution *run)
{
    shift it = begin(run);
    it.result = funnel_left(it.value, it.value, term_with(OP_AND, it.count, run->width - 1));
    it.carry = term_extract(it.result, 0, 1);
    finish_rotation(run, &it);
}

void isa_ror(execution *run)
{
    shift it = begin(run);
    it.result = funnel_right(it.value, it.value, term_with(OP_AND, it.count, run->width - 1));
    it.carry = sign_of(it.result);
    finish_rotation(run, &it);
}

/* The ring that rotates is the operand and CF, so it is one bit wider. */
static term ring_turns(const shift *it)
{
    return it->count->width >= 32 ? it->count : term_with(OP_UREM, it->count, it->count->width + 1);
}

void isa_rcl(execution *run)
{
    shift it = begin(run);
    const term turns = ring_turns(&it);
    const term filler = term_concat(run->cpu[CPU_CF], term_extract(it.value, 1, run->width - 1));
    it.result = funnel_left(it.value, filler, turns);
    it.carry = term_ite(term_is(turns, 0), run->cpu[CPU_CF], lost_leftward(it.value, turns));
    finish_rotation(run, &it);
}

void isa_rcr(execution *run)
{
    shift it = begin(run);
    const term turns = ring_turns(&it);
    const term filler = term_concat(term_extract(it.value, 0, run->width - 1), run->cpu[CPU_CF]);
    it.result = funnel_right(it.value, filler, turns);
    it.carry = term_ite(term_is(turns, 0), run->cpu[CPU_CF], lost_rightward(it.value, turns));
    finish_rotation(run, &it);
}

static void shift_without_flags(execution *run, term_op op)
{
    operand_write(run, 0, term_binary(op, operand_read(run, 1), count_of(run)));
}

void isa_shlx(execution *run)
{
    shift_without_flags(run, OP_SHL);
}

void isa_shrx(execution *run)
{
    shift_without_flags(run, OP_SHR);
}

void isa_sarx(execution *run)
{
    shift_without_flags(run, OP_SAR);
}

void isa_rorx(execution *run)
{
    const term value = operand_read(run, 1);
    operand_write(run, 0, funnel_right(value, value, count_of(run)));
}
