#include "exec/memory/home.h"

#include <string.h>

static bool in_one_object(const image *kernel, uint64_t a, uint64_t b)
{
    const image_symbol *symbol = image_symbol_before(kernel, a);
    return symbol && symbol == image_symbol_before(kernel, b);
}

/* The same field of related pointers, two elements of one array, or within an index's reach of each other. */
static bool may_be_one_word(const address_space *space, place a, place b)
{
    if (a.where == b.where || !regions_related(a.where, b.where))
        return a.where == b.where && a.offset == b.offset;
    if (a.offset == b.offset)
        return true;
    if (a.where->in_image && b.where->in_image &&
        in_one_object(space->kernel, (uint64_t)a.offset, (uint64_t)b.offset))
        return true;
    const bool is_indexed = a.where->base->operand[0] || b.where->base->operand[0];
    return is_indexed && places_apart_by(a, b, -LARGEST_OBJECT, LARGEST_OBJECT) &&
           !term_is_false(places_overlap(a, 8, b));
}

static home *home_at(address_space *space, place at)
{
    EACH(each, space->homes) {
        if (each->at.where == at.where && each->at.offset == at.offset)
            return each;
    }
    return list_add(space->pool, &space->homes, {.at = at});
}

void home_note_store(address_space *space, place at, term value)
{
    home *own = home_at(space, at);
    list_include(space->pool, &own->stored, value);
}

void home_may_equal(address_space *space, term word, term address)
{
    term_list *constants = g_hash_table_lookup(space->constants, word);
    if (!constants) {
        constants = ARENA_NEW(space->pool, term_list, 1);
        g_hash_table_insert(space->constants, (void *)word, constants);
    }
    list_include(space->pool, constants, address);
}

void home_may_find(address_space *space, term word, term value)
{
    if (!term_is_constant(value))
        space_inherit(space, word, value);
    else if (taint_of(space->sources, value))
        home_may_equal(space, word, value);
}

static void may_find_initial_value(address_space *space, term word, place at)
{
    size_t available = 0;
    const uint8_t *bytes =
        at.where->in_image ? image_bytes(space->kernel, (uint64_t)at.offset, &available) : NULL;
    uint64_t initial = 0;
    if (bytes && available >= sizeof initial)
        memcpy(&initial, bytes, sizeof initial);
    home_may_find(space, word, term_like(word, initial));
}

static term unknown_word(address_space *space, place at, taint origins)
{
    origins |= at.where->base == space->vectors ? TAINT_VECTOR | TAINT_USER : 0;
    term word = term_variable(space->store, 64, "memory", TAINT_KERNEL | origins);
    may_find_initial_value(space, word, at);
    EACH(each, space->homes) {
        if (!may_be_one_word(space, each->at, at))
            continue;
        EACH(value, each->stored)
            home_may_find(space, word, *value);
        if (each->first)
            space_inherit(space, word, each->first);
    }
    /* What the user points at, the user may have filled. */
    if (term_is_true(at.where->user_controlled))
        space_inherit(space, word, at.where->base);
    home *own = home_at(space, at);
    own->first = own->first ? own->first : word;
    list_add(space->pool, &own->unknowns, word);
    return word;
}

term home_unknown_word(address_space *space, place at)
{
    return unknown_word(space, at, 0);
}

term home_mixed_word(address_space *space, place at, term value, term old)
{
    term word = unknown_word(space, at, taint_of(space->sources, value) | taint_of(space->sources, old));
    home_may_find(space, word, value);
    return word;
}

static void *content_key(place at, uint64_t epoch)
{
    return GSIZE_TO_POINTER(epoch << 32 | place_address(at)->id);
}

term home_initial_word(const address_space *space, place at)
{
    return g_hash_table_lookup(space->contents, content_key(at, 0));
}

term home_unread_word(address_space *space, place at, uint64_t epoch)
{
    void *key = content_key(at, epoch);
    term word = g_hash_table_lookup(space->contents, key);
    if (!word) {
        word = home_unknown_word(space, at);
        g_hash_table_insert(space->contents, key, (void *)word);
    }
    return word;
}

bool home_holds_pointer(address_space *space, place at)
{
    const home *own = home_at(space, at);
    EACH(value, own->stored) {
        if (space_is_pointer(space, *value))
            return true;
    }
    return own->first && space_is_pointer(space, own->first);
}

bool home_is_reloaded(const address_space *space, const region *a, const region *b)
{
    if (a == b || a->base->op != OP_VARIABLE || b->base->op != OP_VARIABLE)
        return false;
    EACH(each, space->homes) {
        if (!each->stored.count && list_has(each->unknowns, a->base) && list_has(each->unknowns, b->base))
            return true;
    }
    return false;
}
