#include "check/infer/boot_state.h"

#include "check/infer/choices.h"

#include <string.h>

enum { PAGE_WORDS = 32, PAGE_BYTES = 8 * PAGE_WORDS, LARGEST_PATH = 24 };

typedef struct boot_page {
    term base;
    uint64_t start;
    const void *owner;
    term words[PAGE_WORDS]; /* NULL where nothing was stored */
} page;

boot_state *boot_state_new(boot_data *data)
{
    boot_state *state = ARENA_NEW(data->pool, boot_state, 1);
    *state = (boot_state){.data = data, .path = term_truth(data->store, true), .owner = state};
    for (unsigned i = 0; i < BOOT_REGISTER_COUNT; i++) {
        const unsigned width = i >= CPU_CF && i < CPU_SYSTEM_FLAGS ? 1 : 64;
        const bool is_clear = i >= CPU_COUNT || i == CPU_DF || i == CPU_IF || i == CPU_SYSTEM_FLAGS;
        state->cpu[i] = is_clear ? term_constant(data->store, width, 0) : boot_data_unknown(data, width);
    }
    state->cpu[CPU_CS] = term_variable(data->store, 64, "", BOOT_OWN_CS);
    return state;
}

boot_state *boot_state_copy(boot_state *state)
{
    arena *pool = state->data->pool;
    boot_state *copy = ARENA_NEW(pool, boot_state, 1);
    *copy = *state;
    copy->pages.capacity = state->pages.count;
    copy->pages.at = ARENA_NEW(pool, page *, state->pages.count);
    for (unsigned i = 0; i < state->pages.count; i++)
        copy->pages.at[i] = state->pages.at[i];
    copy->owner = copy;
    state->owner = arena_alloc(pool, 1);
    return copy;
}

static uint64_t rank_of(term base)
{
    return base ? base->id + 1 : 0;
}

static bool precedes(const page *each, term base, uint64_t start)
{
    return each->base == base ? each->start < start : rank_of(each->base) < rank_of(base);
}

/* The page, or NULL; `*index` is where it belongs. */
static page *find_page(const boot_state *state, term base, uint64_t start, unsigned *index)
{
    unsigned low = 0, high = state->pages.count;
    while (low < high) {
        const unsigned middle = (low + high) / 2;
        if (precedes(state->pages.at[middle], base, start))
            low = middle + 1;
        else
            high = middle;
    }
    *index = low;
    page *found = low < state->pages.count ? state->pages.at[low] : NULL;
    return found && found->base == base && found->start == start ? found : NULL;
}

static term read_word(const boot_state *state, term base, uint64_t offset)
{
    unsigned index;
    const page *held = find_page(state, base, offset - offset % PAGE_BYTES, &index);
    term word = held ? held->words[offset % PAGE_BYTES / 8] : NULL;
    return word ? word : boot_data_word(state->data, base, offset);
}

static page *own_page(boot_state *state, term base, uint64_t start)
{
    unsigned index;
    page *held = find_page(state, base, start, &index);
    if (held && held->owner == state->owner)
        return held;
    page *own = ARENA_NEW(state->data->pool, page, 1);
    if (held) {
        *own = *held;
    } else {
        *own = (page){.base = base, .start = start};
        list_add(state->data->pool, &state->pages, own);
        memmove(state->pages.at + index + 1, state->pages.at + index,
                (state->pages.count - 1 - index) * sizeof(page *));
    }
    own->owner = state->owner;
    state->pages.at[index] = own;
    return own;
}

static void write_word(boot_state *state, term base, uint64_t offset, term word)
{
    own_page(state, base, offset - offset % PAGE_BYTES)->words[offset % PAGE_BYTES / 8] = word;
}

uint64_t address_offset(term address)
{
    return term_is_constant(address) ? address->value : term_offset(address);
}

static term address_base(term address)
{
    if (term_is_constant(address))
        return NULL;
    return term_base(address);
}

term boot_state_load(const boot_state *state, term address, unsigned size)
{
    const uint64_t offset = address_offset(address);
    const unsigned skipped = offset % 8, first = MIN(size, 8 - skipped);
    term low =
        term_extract(read_word(state, address_base(address), offset - skipped), 8 * skipped, 8 * first);
    if (first == size)
        return low;
    term joined = term_concat(boot_state_load(state, term_with(OP_ADD, address, first), size - first), low);
    term whole = g_hash_table_lookup(state->data->wholes, joined);
    return whole ? whole : joined;
}

void boot_state_store(boot_state *state, term address, term value)
{
    const uint64_t offset = address_offset(address);
    const unsigned skipped = offset % 8, low = 8 * skipped, width = MIN(value->width, 64 - low);
    term base = address_base(address), word = term_extract(value, 0, width);
    term old = width < 64 ? read_word(state, base, offset - skipped) : NULL;
    if (low)
        word = term_concat(word, term_extract(old, 0, low));
    if (word->width < 64)
        word = term_concat(term_extract(old, word->width, 64 - word->width), word);
    write_word(state, base, offset - skipped, word);
    if (width == value->width)
        return;
    term rest = term_extract(value, width, value->width - width);
    boot_state_store(state, term_with(OP_ADD, address, width / 8), rest);
    /* A pointer is known by its term, and the one in LIDT's operand is not aligned. */
    if (!term_is_constant(value))
        g_hash_table_insert(state->data->wholes, (void *)boot_state_load(state, address, value->width / 8),
                            (void *)value);
}

/* What callees have left below the stack is not read again. In the image it may be a variable. */
static bool is_dead(const boot_state *state, term base, uint64_t offset)
{
    enum { RED_ZONE = 128, DEEPEST = 65536 };
    term top = state->cpu[FIELD_RSP];
    const uint64_t depth = address_offset(top) - RED_ZONE - 8 - offset;
    return base == address_base(top) && depth < DEEPEST && !image_section_at(state->data->kernel, offset) &&
           !boot_data_table_at(state->data, offset);
}

bool boot_state_holds_any(const boot_state *state, bool (*test)(const boot_state *state, term value))
{
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        if (test(state, state->cpu[i]))
            return true;
    }
    EACH(held, state->pages) {
        for (unsigned i = 0; i < PAGE_WORDS; i++) {
            const uint64_t offset = (*held)->start + 8 * (uint64_t)i;
            if ((*held)->words[i] && test(state, (*held)->words[i]) &&
                !is_dead(state, (*held)->base, offset) && !boot_data_table_at(state->data, offset))
                return true;
        }
    }
    return false;
}

typedef term combiner(term own, term other, term condition);

static bool combine_page(boot_state *state, const boot_state *other, const page *theirs, combiner *combine,
                         term condition)
{
    unsigned index;
    const page *ours = find_page(state, theirs->base, theirs->start, &index);
    bool changed = false;
    for (unsigned i = 0; ours != theirs && i < PAGE_WORDS; i++) {
        if ((ours ? ours->words[i] : NULL) == theirs->words[i])
            continue;
        const uint64_t offset = theirs->start + 8 * (uint64_t)i;
        if (state->cpu[FIELD_RSP] == other->cpu[FIELD_RSP] && is_dead(state, theirs->base, offset))
            continue;
        term own = read_word(state, theirs->base, offset);
        term their = read_word(other, theirs->base, offset);
        term both = own == their ? own : combine(own, their, condition);
        if (both != own)
            write_word(state, theirs->base, offset, both);
        changed = changed || both != own;
    }
    return changed;
}

static bool combine_states(boot_state *state, const boot_state *other, combiner *combine, term condition)
{
    bool changed = false;
    for (unsigned i = 0; i < BOOT_REGISTER_COUNT; i++) {
        term own = state->cpu[i];
        state->cpu[i] = own == other->cpu[i] ? own : combine(own, other->cpu[i], condition);
        changed = changed || state->cpu[i] != own;
    }
    /* Both lists are in order, and most of their pages are shared. */
    for (unsigned i = 0, j = 0; i < state->pages.count || j < other->pages.count;) {
        const page *ours = i < state->pages.count ? state->pages.at[i] : NULL,
                   *theirs = j < other->pages.count ? other->pages.at[j] : NULL;
        const bool is_only_ours =
            ours != theirs && (!theirs || (ours && precedes(ours, theirs->base, theirs->start)));
        const page *at = is_only_ours ? ours : theirs;
        if (ours != theirs)
            changed |=
                combine_page(state, other, is_only_ours ? &(page){.base = at->base, .start = at->start} : at,
                             combine, condition);
        i += ours == theirs ||
             (i < state->pages.count && !precedes(at, state->pages.at[i]->base, state->pages.at[i]->start));
        j += !is_only_ours;
    }
    return changed;
}

static term choose(term own, term other, term condition)
{
    return term_ite(condition, own, other);
}

void boot_state_trim_path(boot_state *state)
{
    if (!condition_is_small(state->path, LARGEST_PATH))
        state->path = term_truth(state->data->store, true);
}

boot_state *boot_state_merge(boot_state *a, boot_state *b)
{
    if (!a || !b)
        return a ? a : b;
    term path = term_or(a->path, b->path);
    const bool overlap = term_may_meet(a->path, b->path);
    combine_states(a, b, choose, overlap ? boot_data_unknown(a->data, 0) : term_given(a->path, path));
    a->path = path;
    boot_state_trim_path(a);
    a->fresh |= b->fresh;
    a->vectors &= b->vectors;
    if (a->since != b->since) {
        epoch *both = ARENA_NEW(a->data->pool, epoch, 1);
        *both = (epoch){.merged = {a->since, b->since}};
        a->since = both;
    }
    return a;
}

boot_state *boot_state_either(boot_state *a, boot_state *b)
{
    if (a && b) {
        term first = boot_data_unknown(a->data, 0);
        a->path = term_and(a->path, first);
        b->path = term_and(b->path, term_not(first));
    }
    return boot_state_merge(a, b);
}

/* A pointer that a loop advances still tells which object it points into. */
static term widen(term own, term other, term condition G_GNUC_UNUSED)
{
    if (own->tags & BOOT_WIDENED)
        return own;
    const uint32_t tags = BOOT_WIDENED | ((own->tags | other->tags) & (BOOT_ARGUMENT | BOOT_ALLOCATED));
    return term_with(OP_ADD, term_variable(own->store, own->width, "", tags), address_offset(other));
}

bool boot_state_widen(boot_state *state, const boot_state *later)
{
    state->since = later->since;
    state->vectors &= later->vectors;
    return combine_states(state, later, widen, NULL);
}

static void end_epoch(epoch *ended)
{
    if (!ended || ended->is_past)
        return;
    ended->is_past = true;
    end_epoch(ended->merged[0]);
    end_epoch(ended->merged[1]);
}

void boot_state_begin_epoch(boot_state *state)
{
    end_epoch(state->since);
    state->since = ARENA_NEW(state->data->pool, epoch, 1);
    state->fresh = 0;
}
