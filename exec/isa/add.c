/* Addition, subtraction and comparison. */
#include "exec/isa/meanings.h"

static term nibble_carry(execution *run, term a, term b, term result)
{
    if (run->outside->frees_minor_flags)
        return flag_undefined(run, CPU_AF);
    return term_extract(term_binary(OP_XOR, term_binary(OP_XOR, a, b), result), 4, 1);
}

static term add_with(execution *run, term a, term b, term carry)
{
    const term sum = term_binary(OP_ADD, term_binary(OP_ADD, a, b), term_from_truth(carry, a->width));
    const term wrapped = term_below(sum, a);
    flags_describe(run, sum);
    flag_set_if(run, CPU_CF,
                term_is_false(carry) ? wrapped : term_or(wrapped, term_and(carry, term_equal(sum, a))));
    run->cpu[CPU_AF] = nibble_carry(run, a, b, sum);
    run->cpu[CPU_OF] = sign_of(term_binary(OP_AND, term_binary(OP_XOR, a, sum), term_binary(OP_XOR, b, sum)));
    return sum;
}

/* The flags are stated as comparisons of the operands, so that a branch after CMP reads as the C that it came
 * from. SF xor OF is the sign of the exact difference; defining OF by that makes JL fold to "less". */
static term subtract_with(execution *run, term a, term b, term borrow)
{
    const term difference = term_binary(OP_SUB, term_binary(OP_SUB, a, b), term_from_truth(borrow, a->width));
    const term equal = term_equal(a, b);
    const term tipped = term_and(equal, borrow);
    flags_describe(run, difference);
    if (term_is_false(borrow))
        flag_set_if(run, CPU_ZF, equal);
    flag_set_if(run, CPU_CF, term_or(term_below(a, b), tipped));
    run->cpu[CPU_AF] = nibble_carry(run, a, b, difference);
    run->cpu[CPU_OF] =
        term_binary(OP_XOR, run->cpu[CPU_SF], term_from_truth(term_or(term_less(a, b), tipped), 1));
    return difference;
}

static term flags_add(execution *run, term a, term b)
{
    return add_with(run, a, b, term_truth(run->store, false));
}

term flags_subtract(execution *run, term a, term b)
{
    return subtract_with(run, a, b, term_truth(run->store, false));
}

void isa_add(execution *run)
{
    operand_write(run, 0, flags_add(run, operand_read(run, 0), operand_read(run, 1)));
}

void isa_adc(execution *run)
{
    operand_write(run, 0,
                  add_with(run, operand_read(run, 0), operand_read(run, 1), flag_is_set(run, CPU_CF)));
}

void isa_sub(execution *run)
{
    operand_write(run, 0, flags_subtract(run, operand_read(run, 0), operand_read(run, 1)));
}

void isa_sbb(execution *run)
{
    operand_write(run, 0,
                  subtract_with(run, operand_read(run, 0), operand_read(run, 1), flag_is_set(run, CPU_CF)));
}

void isa_cmp(execution *run)
{
    flags_subtract(run, operand_read(run, 0), operand_read(run, 1));
}

static void count_by_one(execution *run, term (*operation)(execution *, term, term))
{
    const term carry = run->cpu[CPU_CF];
    const term value = operand_read(run, 0);
    operand_write(run, 0, operation(run, value, term_like(value, 1)));
    run->cpu[CPU_CF] = carry;
}

void isa_inc(execution *run)
{
    count_by_one(run, flags_add);
}

void isa_dec(execution *run)
{
    count_by_one(run, flags_subtract);
}

void isa_neg(execution *run)
{
    const term value = operand_read(run, 0);
    operand_write(run, 0, flags_subtract(run, term_like(value, 0), value));
}

void isa_xadd(execution *run)
{
    const term before = operand_read(run, 0);
    const term sum = flags_add(run, before, operand_read(run, 1));
    operand_write(run, 1, before);
    operand_write(run, 0, sum);
}

void isa_cmpxchg(execution *run)
{
    const term found = operand_read(run, 0);
    flags_subtract(run, register_read(run, FIELD_RAX, run->width), found);
    const term same = flag_is_set(run, CPU_ZF);
    if (operand_is_memory(run, 0))
        operand_write(run, 0, term_ite(same, operand_read(run, 1), found));
    else
        operand_write_if(run, 0, same, operand_read(run, 1));
    register_write_if(run, FIELD_RAX, term_not(same), found);
}

void isa_cmpxchg_pair(execution *run)
{
    const unsigned width = run->width;
    const term low = operand_load(run, 0, 0, width);
    const term high = operand_load(run, 0, width / 8, width);
    const term same = term_and(term_equal(low, register_read(run, FIELD_RAX, width)),
                               term_equal(high, register_read(run, FIELD_RDX, width)));
    operand_store(run, 0, 0, term_ite(same, register_read(run, FIELD_RBX, width), low));
    operand_store(run, 0, width / 8, term_ite(same, register_read(run, FIELD_RCX, width), high));
    register_write_if(run, FIELD_RAX, term_not(same), low);
    register_write_if(run, FIELD_RDX, term_not(same), high);
    flag_set_if(run, CPU_ZF, same);
}
