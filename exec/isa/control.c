/* The stack, jumps, calls and branches. */
#include "exec/isa/meanings.h"

void isa_push(execution *run)
{
    stack_push(run, operand_read(run, 0));
}

/* RSP moves first: a destination addressed by RSP sees the new value, and POP RSP overwrites it. */
void isa_pop(execution *run)
{
    operand_write(run, 0, stack_pop(run, run->width));
}

void isa_enter(execution *run)
{
    const uint64_t size = run->decoded->operands[0].immediate;
    const uint64_t nesting = run->decoded->operands[1].immediate;
    if (nesting != 0) {
        run->result.modelled = false;
        return;
    }
    stack_push(run, run->cpu[FIELD_RBP]);
    run->cpu[FIELD_RBP] = run->cpu[FIELD_RSP];
    run->cpu[FIELD_RSP] = term_with(OP_ADD, run->cpu[FIELD_RSP], -size);
}

void isa_leave(execution *run)
{
    run->cpu[FIELD_RSP] = run->cpu[FIELD_RBP];
    run->cpu[FIELD_RBP] = stack_pop(run, 64);
}

void isa_jmp(execution *run)
{
    const instruction *decoded = run->decoded;
    run->result.target =
        decoded->is_direct ? term_constant(run->store, 64, decoded->target) : operand_read(run, 0);
}

void isa_call(execution *run)
{
    isa_jmp(run);
    stack_push(run, term_constant(run->store, 64, instruction_end(run->decoded)));
}

void isa_ret(execution *run)
{
    run->result.target = stack_pop(run, 64);
    if (run->decoded->operand_count_visible > 0)
        run->cpu[FIELD_RSP] = term_binary(OP_ADD, run->cpu[FIELD_RSP], operand_read(run, 0));
}

void isa_branch(execution *run)
{
    run->result.taken = flags_condition(run);
}

static term counter(const execution *run)
{
    return register_read(run, FIELD_RCX, run->decoded->address_width);
}

void isa_jrcxz(execution *run)
{
    run->result.taken = term_is(counter(run), 0);
}

void isa_loop(execution *run)
{
    run->result.taken = term_not(term_is(counter(run), 1));
    register_write(run, FIELD_RCX, term_with(OP_SUB, counter(run), 1));
}

void isa_loope(execution *run)
{
    isa_loop(run);
    run->result.taken = term_and(run->result.taken, flag_is_set(run, CPU_ZF));
}

void isa_loopne(execution *run)
{
    isa_loop(run);
    run->result.taken = term_and(run->result.taken, term_not(flag_is_set(run, CPU_ZF)));
}
