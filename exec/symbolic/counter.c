#include "exec/symbolic/counter.h"

#include "exec/memory/range.h"
#include "smt/term/rewrite.h"

/* A number of 64 bits would count as a pointer, and relate all the pointers that move with it. */
enum { NUMBER_WIDTH = 32 };

/* Some bits of a register, or of the word at `at`. */
typedef struct {
    unsigned which;
    place at;
    unsigned low, width;
    uint64_t step;
    term value; /* in the pass that `number` names */
} mover;

struct counter {
    address_space *space;
    LIST(mover) movers;
    uint32_t since; /* a variable from this id on may have another value in each pass */
    term free;      /* the variable behind `number` */
    term number, last;
};

/* NULL if the word has no cell. */
static term *slot_of(state *now, const mover *moving)
{
    for (unsigned i = 0; moving->at.where && i < now->cell_count; i++) {
        if (cell_order(&now->cells[i], &(cell){.at = moving->at}) == 0)
            return &now->cells[i].value;
    }
    return moving->at.where ? NULL : &now->word[moving->which];
}

static term bits_of(const state *now, const mover *moving)
{
    term *slot = slot_of((state *)now, moving);
    return slot ? term_extract(*slot, moving->low, moving->width) : NULL;
}

static void set_bits(address_space *space, state *now, const mover *moving, term value)
{
    state_own_cells(space, now);
    term *slot = slot_of(now, moving);
    const unsigned end = moving->low + moving->width;
    value = moving->low ? term_concat(value, term_resize(*slot, moving->low)) : value;
    *slot = end < 64 ? term_concat(term_extract(*slot, end, 64 - end), value) : value;
}

static bool add_if_moving(counter *passes, const state *first, const state *again, mover tried)
{
    term before = bits_of(first, &tried), after = bits_of(again, &tried);
    term step = after ? term_binary(OP_SUB, after, before) : NULL;
    if (!step || !term_is_constant(step) || !step->value)
        return false;
    tried.step = step->value;
    list_add(passes->space->pool, &passes->movers, tried);
    return true;
}

static void find_movers(counter *passes, const state *first, const state *again, unsigned which, place at)
{
    if (add_if_moving(passes, first, again, (mover){which, at, .width = 64}))
        return;
    for (unsigned low = 0; low < 64; low += 32)
        add_if_moving(passes, first, again, (mover){which, at, low, .width = 32});
}

counter *counter_new(address_space *space, const state *first, const state *again)
{
    counter *passes = ARENA_NEW(space->pool, counter, 1);
    *passes = (counter){.space = space, .since = space->loop.since};
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        find_movers(passes, first, again, i, (place){0});
    for (unsigned i = 0; i < first->cell_count; i++)
        find_movers(passes, first, again, 0, first->cells[i].at);
    return passes->movers.count ? passes : NULL;
}

static term moved(term from, term number, uint64_t step)
{
    const bool is_down = step >> (from->width - 1) & 1;
    term distance = term_with(OP_MUL, term_resize(number, from->width), is_down ? -step : step);
    return term_binary(is_down ? OP_SUB : OP_ADD, from, distance);
}

/* The bound is part of the number, so the paths stay as they are. */
void counter_apply(counter *passes, state *head, term last)
{
    address_space *space = passes->space;
    term number = passes->free = term_variable(space->store, NUMBER_WIDTH, "pass", 0);
    passes->last = last;
    passes->number = last ? term_ite(term_below(last, number), term_like(number, 0), number) : number;
    EACH(each, passes->movers) {
        set_bits(space, head, each, moved(bits_of(head, each), passes->number, each->step));
        each->value = bits_of(head, each);
    }
    head->epoch = ++space->epochs;
}

static bool is_fixed(const counter *passes, term value)
{
    const term_list variables = term_variables(value);
    return !variables.count || variables.at[variables.count - 1]->id < passes->since;
}

/* What a comparison holds against zero. */
static term gap_of(term atom)
{
    if (atom->op == OP_VARIABLE)
        return NULL;
    term left = atom->operand[0];
    const bool is_sign = left->op == OP_EXTRACT && left->width == 1;
    return is_sign ? left->operand[0] : term_binary(OP_SUB, left, atom->operand[1]);
}

static uint64_t gap_in_pass(const counter *passes, term gap, uint64_t number)
{
    g_autoptr(model) values = model_new();
    model_set(values, passes->free, number);
    return model_value(values, gap);
}

/* The loop ends when the gap is closed, or when it has been passed. */
static void guess_from_gap(const counter *passes, term gap, term_list *guesses)
{
    const uint64_t mask = term_mask(gap->width);
    const uint64_t step = (gap_in_pass(passes, gap, 1) - gap_in_pass(passes, gap, 0)) & mask;
    const bool is_down = step > mask / 2;
    const uint64_t stride = is_down ? -step & mask : step;
    term start = term_substitute(gap, passes->free, term_like(passes->free, 0)), none = term_like(gap, 0);
    if (!stride || !is_fixed(passes, start))
        return;
    term distance = is_down ? start : term_binary(OP_SUB, none, start);
    for (uint64_t extra = stride - 1; extra <= stride; extra++) {
        term padded = term_with(OP_ADD, distance, extra);
        term last = stride & (stride - 1) ? term_with(OP_UDIV, padded, stride)
                                          : term_with(OP_SHR, padded, g_bit_storage(stride) - 1);
        list_include(passes->space->pool, guesses,
                     term_resize(term_ite(term_less(distance, none), none, last), NUMBER_WIDTH));
    }
}

void counter_guess_last(const counter *passes, term condition, term_list *guesses)
{
    const term_list atoms = term_atoms(condition);
    EACH(atom, atoms) {
        term gap = gap_of(*atom);
        if (gap)
            guess_from_gap(passes, gap, guesses);
    }
}

bool counter_holds(const counter *passes, const state *head, state *again)
{
    address_space *space = passes->space;
    term follows = term_below(passes->number, passes->last);
    EACH(each, passes->movers) {
        term now = bits_of(head, each), next = bits_of(again, each);
        if (now != each->value || !next)
            return false;
        follows = term_and(follows, term_equal(next, term_with(OP_ADD, now, each->step)));
        set_bits(space, again, each, now);
    }
    term fails = term_and(range_unwrapped_path(again), term_not(follows));
    return solver_decide(space->prover, fails, NULL) == ANSWER_UNSATISFIABLE;
}
