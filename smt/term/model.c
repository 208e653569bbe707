#include "smt/term/model.h"

#include "smt/term/store.h"

typedef struct {
    uint64_t value;
    uint64_t generation; /* a computed value is good until the next model_set */
} slot;

/* A question touches few of a store's terms, so their slots are made a page at a time. */
enum { PAGE_SLOTS = 128 };

struct model {
    slot **pages; /* by term id */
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
    copy->pages = g_new(slot *, values->count);
    for (size_t i = 0; i < values->count; i++)
        copy->pages[i] = g_memdup2(values->pages[i], PAGE_SLOTS * sizeof(slot));
    return copy;
}

void model_free(model *values)
{
    if (!values)
        return;
    for (size_t i = 0; i < values->count; i++)
        g_free(values->pages[i]);
    g_free(values->pages);
    g_free(values);
}

static slot *slot_of(model *values, term a)
{
    const size_t page = a->id / PAGE_SLOTS;
    if (page >= values->count) {
        const size_t count = term_store_size(a->store) / PAGE_SLOTS + 1;
        values->pages = g_renew(slot *, values->pages, count);
        while (values->count < count)
            values->pages[values->count++] = NULL;
    }
    if (!values->pages[page])
        values->pages[page] = g_new0(slot, PAGE_SLOTS);
    return &values->pages[page][a->id % PAGE_SLOTS];
}

void model_set(model *values, term variable, uint64_t value)
{
    if (variable->op == OP_DECISION)
        variable = variable->operand[0];
    g_assert(variable->op == OP_VARIABLE);
    slot_of(values, variable)->value = variable->width ? value & term_mask(variable->width) : value != 0;
    values->generation++;
}

uint64_t model_value(model *values, term a)
{
    if (a->op == OP_CONSTANT)
        return a->value;
    slot *known = slot_of(values, a);
    if (a->op == OP_VARIABLE || known->generation == values->generation)
        return known->value;

    const uint64_t first = model_value(values, a->operand[0]);
    if (a->operand[2])
        known->value = model_value(values, a->operand[first ? 1 : 2]);
    else
        known->value = operator_value(a, first, a->operand[1] ? model_value(values, a->operand[1]) : 0, 0);
    known->generation = values->generation;
    return known->value;
}
