#include "smt/term/model.h"

#include "smt/term/store.h"

#include <string.h>

typedef struct {
    uint64_t value;
    uint64_t generation; /* a computed value is good until the next model_set */
} slot;

struct model {
    slot *slots; /* by term id */
    size_t count;
    uint64_t generation;
};

model *model_new(void)
{
    model *values = g_new0(model, 1);
    values->generation = 1;
    return values;
}

model *model_copy(const model *values)
{
    model *copy = g_memdup2(values, sizeof *values);
    copy->slots = g_memdup2(values->slots, values->count * sizeof(slot));
    return copy;
}

void model_free(model *values)
{
    if (values)
        g_free(values->slots);
    g_free(values);
}

/* Operands are older than their term, so this makes room for them too. */
static void make_room(model *values, term a)
{
    if (a->id < values->count)
        return;
    const size_t count = term_store_size(a->store) * 5 / 4 + 1;
    values->slots = g_renew(slot, values->slots, count);
    memset(values->slots + values->count, 0, (count - values->count) * sizeof(slot));
    values->count = count;
}

void model_set(model *values, term variable, uint64_t value)
{
    if (variable->op == OP_DECISION)
        variable = variable->operand[0];
    g_assert(variable->op == OP_VARIABLE);
    make_room(values, variable);
    values->slots[variable->id].value = variable->width ? value & term_mask(variable->width) : value != 0;
    values->generation++;
}

static uint64_t evaluate(model *values, term a)
{
    if (a->op == OP_CONSTANT)
        return a->value;
    slot *known = &values->slots[a->id];
    if (a->op == OP_VARIABLE || known->generation == values->generation)
        return known->value;

    const uint64_t first = evaluate(values, a->operand[0]);
    if (a->operand[2])
        known->value = evaluate(values, a->operand[first ? 1 : 2]);
    else
        known->value = operator_value(a, first, a->operand[1] ? evaluate(values, a->operand[1]) : 0, 0);
    known->generation = values->generation;
    return known->value;
}

uint64_t model_value(model *values, term a)
{
    make_room(values, a);
    return evaluate(values, a);
}
