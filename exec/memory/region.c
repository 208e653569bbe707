#include "exec/memory/region.h"

/* An index that keeps within this many bytes of its base is taken to stay in its array. */
enum { LARGEST_OBJECT = 1 << 24 };

typedef struct {
    term mirror, original;
    uint64_t free_bits;
} alias;

typedef struct {
    __int128 least, most;
} range;

address_space *space_new(arena *pool, const image *kernel, term_store *store)
{
    address_space *space = ARENA_NEW(pool, address_space, 1);
    *space = (address_space){
        .pool = pool,
        .kernel = kernel,
        .store = store,
        .sources = arena_adopt(pool, taints_new(kernel), (GDestroyNotify)taints_free),
        .regions = {arena_table(pool, NULL, NULL), arena_table(pool, NULL, NULL)},
        .roots = arena_table(pool, NULL, NULL),
        .homes = arena_table(pool, NULL, NULL),
        .stored = arena_table(pool, NULL, NULL),
        .tables = arena_table(pool, NULL, NULL),
        .contents = arena_table(pool, NULL, NULL),
        .aliases = arena_array(pool, sizeof(alias)),
        .stable = arena_array(pool, sizeof(place)),
    };
    return space;
}

void space_alias(address_space *space, term mirror, term original, uint64_t free_bits)
{
    const alias added = {mirror, original, free_bits};
    g_array_append_val(space->aliases, added);
}

static bool mirrors(const alias *other, term base)
{
    for (unsigned side = 0; side < 2 && base->op == OP_OR; side++) {
        if (base->operand[side] == other->mirror &&
            (base->operand[1 - side]->zeros | other->free_bits) == UINT64_MAX)
            return true;
    }
    return base == other->mirror;
}

static void add_root(GPtrArray *roots, term root)
{
    if (!g_ptr_array_find(roots, root, NULL))
        g_ptr_array_add(roots, (void *)root);
}

/* The constant 0 is the root of everything that points into the image. */
static void gather_roots(address_space *space, term value, GHashTable *seen, GPtrArray *roots)
{
    if (term_is_constant(value)) {
        if (taint_of(space->sources, value))
            add_root(roots, term_constant(space->store, 64, 0));
    } else if (value->op == OP_VARIABLE) {
        const GPtrArray *inherited = g_hash_table_lookup(space->roots, value);
        for (guint i = 0; inherited && i < inherited->len; i++)
            add_root(roots, inherited->pdata[i]);
        if (!inherited && value->width == 64)
            add_root(roots, value);
    } else if (g_hash_table_add(seen, (void *)value)) {
        for (unsigned i = value->op == OP_ITE; i < 3 && value->operand[i]; i++)
            gather_roots(space, value->operand[i], seen, roots);
    }
}

bool space_inherit(address_space *space, term variable, term value)
{
    GPtrArray *roots = g_hash_table_lookup(space->roots, variable);
    if (!roots) {
        roots = arena_pointers(space->pool);
        add_root(roots, variable);
        g_hash_table_insert(space->roots, (void *)variable, roots);
    }
    const guint before = roots->len;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    gather_roots(space, value, seen, roots);
    return roots->len > before;
}

static bool any_is_users(const GPtrArray *roots)
{
    for (guint i = 0; i < roots->len; i++) {
        if (((term)roots->pdata[i])->tags & (TAINT_USER | TAINT_FRAME))
            return true;
    }
    return false;
}

/* The sum of the addends that the user has a say in. `*anchored` is set if there are others. */
static term users_part(address_space *space, term value, bool *anchored)
{
    if (value->op == OP_ADD || value->op == OP_SUB) {
        term first = users_part(space, value->operand[0], anchored);
        return term_binary(value->op, first, users_part(space, value->operand[1], anchored));
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    gather_roots(space, value, seen, roots);
    if (any_is_users(roots))
        return value;
    *anchored |= roots->len > 0;
    return term_like(value, 0);
}

static term user_control(address_space *space, const region *where)
{
    if (!any_is_users(where->roots))
        return term_truth(space->store, false);
    bool anchored = where->in_image;
    term steered = users_part(space, where->base, &anchored);
    term is_near = term_below(term_with(OP_ADD, steered, LARGEST_OBJECT),
                              term_like(steered, 2 * (uint64_t)LARGEST_OBJECT));
    return anchored ? term_not(is_near) : term_truth(space->store, true);
}

static const region *region_of(address_space *space, term base, bool in_image)
{
    region *found = g_hash_table_lookup(space->regions[in_image], base);
    if (found)
        return found;
    found = ARENA_NEW(space->pool, region, 1);
    found->base = base;
    found->id = g_hash_table_size(space->regions[0]) + g_hash_table_size(space->regions[1]);
    found->roots = arena_pointers(space->pool);
    found->in_image = in_image;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    gather_roots(space, base, seen, found->roots);
    if (in_image)
        add_root(found->roots, term_constant(space->store, 64, 0));
    found->user_controlled = user_control(space, found);
    g_hash_table_insert(space->regions[in_image], (void *)base, found);
    return found;
}

place place_of(address_space *space, term address)
{
    if (term_is_constant(address))
        return (place){region_of(space, term_like(address, 0), true), (int64_t)address->value};
    const bool has_offset = address->op == OP_ADD && term_is_constant(address->operand[1]);
    term base = has_offset ? address->operand[0] : address;
    const uint64_t offset = has_offset ? address->operand[1]->value : 0;
    for (guint i = 0; i < space->aliases->len; i++) {
        const alias *other = &g_array_index(space->aliases, alias, i);
        if (mirrors(other, base))
            base = other->original;
    }
    /* A segment base is added to the link address of a per-CPU variable, and still points elsewhere. */
    const bool indexes_image = has_offset && taint_of(space->sources, address->operand[1]) &&
                               !(base->tags & TAINT_MACHINE && base->op == OP_VARIABLE);
    return (place){region_of(space, base, indexes_image), (int64_t)offset};
}

term place_address(place at)
{
    return term_with(OP_ADD, at.where->base, (uint64_t)at.offset);
}

/* The same field of two loads of one pointer is one home. */
static term home_of(place at)
{
    const GPtrArray *roots = at.where->roots;
    term base = at.where->base->op == OP_VARIABLE ? roots->pdata[roots->len - 1] : at.where->base;
    return term_with(OP_ADD, base, (uint64_t)at.offset);
}

void space_note_store(address_space *space, place at, term value)
{
    term home = home_of(at);
    GPtrArray *values = g_hash_table_lookup(space->stored, home);
    if (!values) {
        values = arena_pointers(space->pool);
        g_hash_table_insert(space->stored, (void *)home, values);
    }
    add_root(values, value);
}

term space_unknown_word(address_space *space, place at)
{
    term word = term_variable(space->store, 64, "memory", TAINT_KERNEL), home = home_of(at);
    const GPtrArray *values = g_hash_table_lookup(space->stored, home);
    for (guint i = 0; values && i < values->len; i++)
        space_inherit(space, word, values->pdata[i]);
    /* What the user points at, the user may have filled. */
    if (term_is_true(at.where->user_controlled))
        space_inherit(space, word, at.where->base);
    term first = g_hash_table_lookup(space->homes, home);
    if (first)
        space_inherit(space, word, first);
    else
        g_hash_table_insert(space->homes, (void *)home, (void *)word);
    return word;
}

term space_unread_word(address_space *space, place at, uint64_t epoch)
{
    void *key = GSIZE_TO_POINTER(epoch << 32 | place_address(at)->id);
    term word = g_hash_table_lookup(space->contents, key);
    if (!word) {
        word = space_unknown_word(space, at);
        g_hash_table_insert(space->contents, key, (void *)word);
    }
    return word;
}

bool regions_related(const region *a, const region *b)
{
    for (guint i = 0; i < a->roots->len; i++) {
        for (guint j = 0; j < b->roots->len; j++) {
            if (a->roots->pdata[i] == b->roots->pdata[j])
                return true;
        }
    }
    return false;
}

/* Bounds on an integer that is congruent to the value modulo 2^64. */
static range range_of(term value, unsigned depth)
{
    if (term_is_constant(value))
        return (range){(int64_t)value->value, (int64_t)value->value};
    if (depth == 0 || (value->op != OP_ADD && value->op != OP_SUB))
        return (range){value->ones, ~value->zeros};
    const range a = range_of(value->operand[0], depth - 1), b = range_of(value->operand[1], depth - 1);
    return value->op == OP_ADD ? (range){a.least + b.least, a.most + b.most}
                               : (range){a.least - b.most, a.most - b.least};
}

static term distance(place a, place b)
{
    return term_binary(OP_SUB, place_address(a), place_address(b));
}

static bool within(range bounds, int64_t least, int64_t most)
{
    return bounds.least >= least && bounds.most <= most;
}

static bool is_a_word_or_more(term apart)
{
    const range bounds = range_of(apart, 4);
    return within(bounds, INT64_MIN, -8) || within(bounds, 8, INT64_MAX);
}

term places_overlap(place a, place b)
{
    term apart = distance(a, b);
    /* The folding may see through only one of the two differences. */
    if (is_a_word_or_more(apart) || is_a_word_or_more(distance(b, a)))
        return term_truth(apart->store, false);
    return term_below(term_with(OP_ADD, apart, 7), term_like(apart, 15));
}

bool place_at_most(place a, place b)
{
    return within(range_of(distance(a, b), 4), INT64_MIN, 0) ||
           within(range_of(distance(b, a), 4), 0, INT64_MAX);
}
