#include "exec/abstract/abstract_state.h"

#include "exec/abstract/effects.h"

term abstract_unknown(const abstract_domain *domain, unsigned width)
{
    return term_variable(domain->store, width, "", 0);
}

abstract_state *abstract_entry(abstract_domain *domain)
{
    abstract_state *now = ARENA_NEW(domain->pool, abstract_state, 1);
    for (unsigned i = 0; i < CPU_COUNT; i++) {
        static const unsigned TAGS[CPU_COUNT] = {[FIELD_RSP] = IS_ADDRESS | IS_ON_STACK,
                                                 [CPU_GS_BASE] = IS_ADDRESS,
                                                 [CPU_SYSTEM_FLAGS] = IS_FLAGS,
                                                 [CPU_IF] = IS_FLAGS};
        now->cpu[i] = domain->entry[i] =
            term_variable(domain->store, i >= CPU_CF && i <= CPU_STI_SHADOW ? 1 : 64, "", TAGS[i]);
    }
    /* The flags that have registers of their own are clear in this one, and the ABI has DF clear. */
    step_set_rflags(now->cpu, step_rflags(now->cpu));
    now->cpu[CPU_DF] = term_constant(domain->store, 1, 0);
    domain->lowered = abstract_unknown(domain, 1);
    domain->return_address = abstract_unknown(domain, 64);
    abstract_store(domain, now, now->cpu[FIELD_RSP], domain->return_address, 8);
    return now;
}

void abstract_assign(const abstract_domain *domain, abstract_state *copy, const abstract_state *original)
{
    for (unsigned i = 0; i < CPU_COUNT; i++)
        copy->cpu[i] = original->cpu[i];
    copy->joined = 0;
    copy->is_exposed = original->is_exposed;
    copy->slots.count = original->slots.count;
    if (copy->slots.capacity < copy->slots.count) {
        copy->slots.capacity = copy->slots.count;
        copy->slots.at = ARENA_NEW(domain->pool, stack_slot, copy->slots.count);
    }
    for (unsigned i = 0; i < copy->slots.count; i++)
        copy->slots.at[i] =
            (stack_slot){original->slots.at[i].address, {original->slots.at[i].word.value, false}};
}

abstract_state *abstract_copy(const abstract_domain *domain, const abstract_state *original)
{
    abstract_state *copy = ARENA_NEW(domain->pool, abstract_state, 1);
    abstract_assign(domain, copy, original);
    return copy;
}

/* Choices share their arms, so a walk of all of them may never end. */
static unsigned kind_within(const abstract_domain *domain, term value, unsigned choices)
{
    if (!value->operand[0])
        return term_is_constant(value) ? taint_of(domain->sources, value) : value->tags & ~(unsigned)IS_FLAGS;
    if (value->op == OP_ITE)
        return choices ? kind_within(domain, value->operand[1], choices - 1) &
                             kind_within(domain, value->operand[2], choices - 1)
                       : 0;
    if (value->op == OP_OR) /* as RDMSR's halves are joined */
        return value->tags & IS_ADDRESS;
    if (value->op == OP_ADD)
        return kind_within(domain, value->operand[0], choices) |
               kind_within(domain, value->operand[1], choices);
    const bool lowers = value->op == OP_SUB ? !kind_within(domain, value->operand[1], choices)
                                            : value->op == OP_AND && value->operand[1]->ones >> 63;
    return lowers ? kind_within(domain, value->operand[0], choices) : 0;
}

unsigned abstract_kind(const abstract_domain *domain, term value)
{
    enum { MOST_CHOICES = 6 };
    return kind_within(domain, value, MOST_CHOICES);
}

bool abstract_is_at_most_entry_if(const abstract_domain *domain, term enabled)
{
    return enabled == domain->entry[CPU_IF] || enabled == domain->lowered || enabled->zeros;
}

void abstract_expose(const abstract_domain *domain, abstract_state *now, term value)
{
    /* The arithmetic flags depend on RSP too, and lead nowhere. */
    now->is_exposed |= value->width >= 32 && value->tags & IS_ON_STACK &&
                       (!(value->tags & IS_FLAGS) || abstract_kind(domain, value) & IS_ON_STACK);
}

/* IF is restored only from the entry's own flags, or from a word with that bit clear. */
static bool may_be_flags(term value)
{
    return value->tags & IS_FLAGS || value->zeros & FLAG_MASK(FLAG_IF % value->width);
}

/* By `callees`, no pointer or index leads to the return address or a saved register. */
static bool is_saved(const abstract_domain *domain, const stack_slot *slot)
{
    for (field each = 0; each < FIELD_RIP; each++) {
        if (slot->word.value == domain->entry[each] && each != FIELD_RSP && !(CALLER_SAVED & FIELD_BIT(each)))
            return true;
    }
    return slot->address == domain->entry[FIELD_RSP] || slot->word.value == domain->return_address;
}

void abstract_lose_exposed(const abstract_domain *domain, abstract_state *now, term written)
{
    EACH(slot, now->slots) {
        term value = slot->word.value;
        if (!(written && term_base(slot->address) == term_base(written)) && !is_saved(domain, slot))
            slot->word.value =
                term_variable(domain->store, value->width, "", may_be_flags(value) ? IS_FLAGS : 0);
    }
}

/* True if that exposes the stack. */
static bool join_exposure(const abstract_domain *domain, abstract_state *into, const abstract_state *other)
{
    const bool was_exposed = into->is_exposed;
    into->is_exposed |= other->is_exposed;
    for (field each = 0; each < FIELD_RIP; each++) {
        if (into->cpu[each] != other->cpu[each]) {
            abstract_expose(domain, into, into->cpu[each]);
            abstract_expose(domain, into, other->cpu[each]);
        }
    }
    return into->is_exposed != was_exposed;
}

/* A word changes only a few times: to a variable, and then to one of which less is known. Of its bits only
 * IF's is kept, for flags that were saved with interrupts off, and a constant low byte, for a truth value. */
static bool join_word(const abstract_domain *domain, abstract_word *into, term other)
{
    term own = into->value;
    if (own == other)
        return false;
    const unsigned before = abstract_kind(domain, own), tags = before & abstract_kind(domain, other);
    const uint64_t was_clear = other->width > FLAG_IF ? own->zeros & FLAG_MASK(FLAG_IF) : 0;
    const uint64_t had_byte =
        other->width > 8 && !before && ((own->zeros | own->ones) & 0xff) == 0xff ? 0xff : 0;
    const uint64_t byte = ((own->zeros ^ other->zeros) | (own->ones ^ other->ones)) & 0xff ? 0 : had_byte;
    const unsigned as_flags = (own->tags | other->tags) & IS_FLAGS;
    if (into->is_joined && tags == before && !(as_flags & ~own->tags) && !(was_clear & ~other->zeros) &&
        byte == had_byte)
        return false;
    term any = term_variable(domain->store, other->width, "", tags | as_flags);
    any = term_with(OP_AND, any, ~((was_clear & other->zeros) | byte));
    *into = (abstract_word){term_with(OP_OR, any, own->ones & byte), true};
    return true;
}

static bool join_register(const abstract_domain *domain, abstract_state *into, unsigned which, term other)
{
    abstract_word word = {into->cpu[which], into->joined >> which & 1};
    term before = word.value;
    if (which == CPU_IF && before != other && abstract_is_at_most_entry_if(domain, before) &&
        abstract_is_at_most_entry_if(domain, other))
        word.value = domain->lowered;
    else
        join_word(domain, &word, other);
    into->cpu[which] = word.value;
    into->joined |= (uint64_t)word.is_joined << which;
    return word.value != before;
}

bool abstract_join(const abstract_domain *domain, abstract_state *into, const abstract_state *other)
{
    bool changed = join_exposure(domain, into, other);
    for (unsigned i = 0; i < CPU_COUNT; i++)
        changed |= join_register(domain, into, i, other->cpu[i]);
    for (unsigned i = into->slots.count; i-- > 0;) {
        term theirs = abstract_load(other, into->slots.at[i].address);
        theirs = theirs && theirs->width == into->slots.at[i].word.value->width ? theirs : NULL;
        changed |= !theirs || join_word(domain, &into->slots.at[i].word, theirs);
        if (!theirs)
            into->slots.at[i] = into->slots.at[--into->slots.count];
    }
    return changed;
}

term abstract_load(const abstract_state *now, term address)
{
    EACH(slot, now->slots) {
        if (slot->address == address)
            return slot->word.value;
    }
    return NULL;
}

void abstract_store(const abstract_domain *domain, abstract_state *now, term address, term value,
                    unsigned size)
{
    term old = value ? abstract_load(now, address) : NULL;
    if (old && old->width > value->width)
        value = term_concat(term_extract(old, value->width, old->width - value->width), value);
    for (unsigned i = now->slots.count; i-- > 0;) {
        term other = now->slots.at[i].address;
        const unsigned before = now->slots.at[i].word.value->width / 8 - 1;
        if (term_base(other) == term_base(address) &&
            term_offset(other) - term_offset(address) + before < size + before)
            now->slots.at[i] = now->slots.at[--now->slots.count];
    }
    if (value)
        list_add(domain->pool, &now->slots, {address, {value, false}});
}
