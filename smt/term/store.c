/* The store: one copy of each term. */
#include "smt/term/store.h"

#include "base/arena.h"

#include <string.h>

enum { FIRST_CAPACITY = 1 << 10, TERM_LIMIT = 2000000, CHUNK_TERMS = 128, RECENT_CONSTANTS = 256 };

/* The tables name a term by 1 + its id, and none by 0. They would be twice as large with pointers. */
typedef uint32_t handle;

typedef struct {
    handle key[3];
    handle result;
} memo;

typedef struct {
    handle held;
    uint32_t hash; /* kept here, so that a search does not visit other terms */
} bucket;

struct term_store {
    arena *pool;
    size_t serial;
    LIST(struct term *) chunks; /* the terms, by id */
    bucket *table;
    size_t capacity;
    memo *memos;
    size_t memo_capacity;
    uint32_t count, entries, layer, walks;
    term truth[2];
    term constants[RECENT_CONSTANTS]; /* the last of each hash */
};

static uint32_t mix(uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
    uint64_t hash = (a * 0x9e3779b97f4a7c15) ^ (b * 0xc2b2ae3d27d4eb4f) ^ (c * 0x165667b19e3779f9);
    hash = (hash ^ (hash >> 29) ^ d) * 0xbf58476d1ce4e5b9;
    return (uint32_t)(hash ^ (hash >> 32));
}

static handle handle_of(term a)
{
    return a ? a->id + 1 : 0;
}

static struct term *term_at(const term_store *store, handle which)
{
    return &store->chunks.at[(which - 1) / CHUNK_TERMS][(which - 1) % CHUNK_TERMS];
}

/* calloc's fresh pages would fault twice, since a table is read before it is written. */
static void *cleared(size_t count, size_t size)
{
    return memset(g_malloc_n(count, size), 0, count * size);
}

static bool is_same(term a, term b)
{
    return a->op == b->op && a->width == b->width && a->value == b->value &&
           memcmp(a->operand, b->operand, sizeof a->operand) == 0;
}

static void resize(term_store *store, size_t capacity)
{
    g_autofree bucket *old = store->table;
    const size_t old_capacity = store->capacity;
    store->table = cleared(capacity, sizeof(bucket));
    store->capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++) {
        size_t free = old[i].hash;
        while (old[i].held && store->table[free & (capacity - 1)].held)
            free++;
        if (old[i].held)
            store->table[free & (capacity - 1)] = old[i];
    }
}

static term add(term_store *store, term shape)
{
    if (store->count % CHUNK_TERMS == 0)
        list_add(store->pool, &store->chunks,
                 arena_adopt(store->pool, g_new(struct term, CHUNK_TERMS), g_free));
    struct term *added = term_at(store, store->count + 1);
    *added = *shape;
    added->id = store->count++;
    added->layer = store->layer ? store->layer : added->id;
    for (unsigned i = 0; i < 3 && added->operand[i]; i++)
        ((struct term *)added->operand[i])->uses++;
    return added;
}

static term intern_in_table(term_store *store, term shape)
{
    if ((size_t)store->entries * 2 >= store->capacity)
        resize(store, store->capacity * 4);
    const uint32_t hash = mix((uint64_t)handle_of(shape->operand[0]) << 16 | shape->op << 8 | shape->width,
                              handle_of(shape->operand[1]), handle_of(shape->operand[2]), shape->value);
    for (size_t i = hash;; i++) {
        bucket *slot = &store->table[i & (store->capacity - 1)];
        if (!slot->held) {
            *slot = (bucket){store->count + 1, hash};
            store->entries++;
            return add(store, shape);
        }
        if (slot->hash == hash && is_same(term_at(store, slot->held), shape))
            return term_at(store, slot->held);
    }
}

/* Most terms are the only user of their youngest operand. They are found there, and not in the table, whose
 * every search misses the CPU's caches. */
static term intern(term_store *store, term shape)
{
    struct term *youngest = NULL;
    for (unsigned i = 0; i < 3 && shape->operand[i]; i++)
        youngest = handle_of(youngest) > shape->operand[i]->id ? youngest : (struct term *)shape->operand[i];
    if (youngest && !youngest->first_user) {
        youngest->first_user = store->count + 1;
        return add(store, shape);
    }
    term first = youngest ? term_at(store, youngest->first_user) : NULL;
    return first && is_same(first, shape) ? first : intern_in_table(store, shape);
}

term_store *term_store_new(void)
{
    term_store *store = g_new0(term_store, 1);
    static size_t stores;
    store->serial = (size_t)g_atomic_pointer_add(&stores, 1);
    store->pool = arena_new();
    resize(store, FIRST_CAPACITY);
    for (uint64_t value = 0; value < 2; value++)
        store->truth[value] = intern(store, &(struct term){.store = store, .value = value});
    return store;
}

void term_store_free(term_store *store)
{
    if (!store)
        return;
    arena_free(store->pool);
    g_free(store->table);
    g_free(store->memos);
    g_free(store);
}

void term_begin_layer(term_store *store)
{
    store->layer = store->count;
}

size_t term_store_size(const term_store *store)
{
    return store->count;
}

size_t term_store_serial(const term_store *store)
{
    return store->serial;
}

bool term_store_exhausted(const term_store *store)
{
    return store->count > TERM_LIMIT;
}

uint32_t store_begin_walk(term_store *store)
{
    if (store->walks == UINT32_MAX) {
        for (handle each = 1; each <= store->count; each++)
            term_at(store, each)->walk = store->walks = 0;
    }
    return ++store->walks;
}

G_GNUC_NO_INLINE static void renew_memos(term_store *store)
{
    store->memo_capacity = MAX((size_t)2 << g_bit_storage(store->count) >> 1, FIRST_CAPACITY / 4);
    g_free(store->memos);
    store->memos = cleared(store->memo_capacity, sizeof(memo));
}

static inline memo *memo_for(term a, term b, term c)
{
    term_store *store = a->store;
    if (store->memo_capacity * 2 <= store->count)
        renew_memos(store);
    /* A walk meets terms that were made together, so this keeps to a few lines of the cache. */
    return &store->memos[(handle_of(a) + 3 * handle_of(b) + 7 * handle_of(c)) & (store->memo_capacity - 1)];
}

term store_recall(term a, term b, term c)
{
    const memo *slot = memo_for(a, b, c);
    const bool is_its =
        slot->key[0] == handle_of(a) && slot->key[1] == handle_of(b) && slot->key[2] == handle_of(c);
    return is_its ? term_at(a->store, slot->result) : NULL;
}

void store_remember(term a, term b, term c, term result)
{
    if (result)
        *memo_for(a, b, c) = (memo){{handle_of(a), handle_of(b), handle_of(c)}, handle_of(result)};
}

term term_truth(term_store *store, bool value)
{
    return store->truth[value];
}

term term_constant(term_store *store, unsigned width, uint64_t value)
{
    g_assert(width >= 1 && width <= 64);
    value &= term_mask(width);
    term *recent = &store->constants[(value + width * UINT64_C(0x100000001)) * 0x9e3779b97f4a7c15 >> 56];
    if (*recent && (*recent)->value == value && (*recent)->width == width)
        return *recent;
    const struct term shape = {
        .store = store, .width = width, .value = value, .ones = value, .zeros = ~value & term_mask(width)};
    return *recent = intern(store, &shape);
}

term term_like(term a, uint64_t value)
{
    return term_constant(a->store, a->width, value);
}

term term_variable(term_store *store, unsigned width, const char *name, uint32_t tags)
{
    const size_t size = *name ? strlen(name) + 1 : 0;
    const char *copy = size ? memcpy(arena_alloc(store->pool, size), name, size) : "";
    term variable = add(
        store, &(struct term){.store = store, .op = OP_VARIABLE, .width = width, .name = copy, .tags = tags});
    return width ? variable : store_term(OP_DECISION, 0, variable, store->truth[1], store->truth[0], 0);
}

term term_local_truth(term_store *store, const char *name, uint32_t tags)
{
    term truth = term_variable(store, 0, name, tags);
    ((struct term *)truth->operand[0])->value = true;
    return truth;
}

term store_term(term_op op, unsigned width, term a, term b, term c, uint64_t value)
{
    struct term shape = {.store = a->store, .op = op, .width = width, .operand = {a, b, c}, .value = value};
    shape.tags = a->tags | (b ? b->tags : 0) | (c ? c->tags : 0);
    if (width) {
        operator_known_bits(&shape);
        if ((shape.zeros | shape.ones) == term_mask(width))
            return term_constant(a->store, width, shape.ones);
    }
    return intern(a->store, &shape);
}

void term_list_add(term_list *list, term a)
{
    list_add(a->store->pool, list, a);
}
