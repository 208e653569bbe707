#include "exec/memory/region.h"

#include "smt/term/rewrite.h"

typedef __int128 wide __attribute__((aligned(8))); /* as an arena aligns */
typedef struct {
    wide least, most;
} range;

/* A store is held against every word of another region in turn, so the last answer is worth keeping. */
struct base_distance {
    const region *from;
    term difference;
    range up, down; /* the folding may see through only one of the two differences */
};

address_space *space_new(arena *pool, const image *kernel, term_store *store)
{
    address_space *space = ARENA_NEW(pool, address_space, 1);
    *space = (address_space){
        .pool = pool,
        .kernel = kernel,
        .store = store,
        .sources = taints_new(pool, kernel),
        .regions = {arena_table(pool, NULL, NULL), arena_table(pool, NULL, NULL)},
        .roots = arena_table(pool, NULL, NULL),
        .constants = arena_table(pool, NULL, NULL),
        .tables = arena_table(pool, NULL, NULL),
        .contents = arena_table(pool, NULL, NULL),
    };
    return space;
}

/* What is ORed into the mirror; NULL if the base is not made so. */
static term mirrors(const alias *other, term base)
{
    for (unsigned side = 0; side < 2 && base->op == OP_OR; side++) {
        if (base->operand[side] == other->mirror &&
            (base->operand[1 - side]->zeros | other->free_bits) == UINT64_MAX)
            return base->operand[1 - side];
    }
    return base == other->mirror ? term_like(base, 0) : NULL;
}

const alias *space_mirror_of(const address_space *space, term address, term *ored)
{
    EACH(other, space->aliases) {
        *ored = mirrors(other, term_base(address));
        if (*ored)
            return other;
    }
    return NULL;
}

/* True the first time in this walk. A loop over linked structures has thousands of roots, too many to search.
 */
static bool visit(address_space *space, term value)
{
    list_reserve(space->pool, &space->visited, value->id + 1);
    space->visited.count = space->visited.capacity;
    const bool is_new = space->visited.at[value->id] != space->walks;
    space->visited.at[value->id] = space->walks;
    return is_new;
}

static void add_root(address_space *space, term root, term_list *roots)
{
    if (visit(space, root))
        list_add(space->pool, roots, root);
}

static bool is_end_of_memory_word(term piece, bool is_upper)
{
    return piece && piece->op == OP_EXTRACT && piece->operand[0]->op == OP_VARIABLE &&
           g_str_equal(piece->operand[0]->name, "memory") &&
           piece->value == (is_upper ? 64 - piece->width : 0);
}

/* An unaligned pointer, as in the TSS, shares each of its two words with a neighbour. It goes by the word in
 * which it starts, which every store of the whole pointer reaches, and by whatever the user may have put in
 * the other. */
static bool straddles_words(term value)
{
    return value->op == OP_CONCAT && value->width == 64 && is_end_of_memory_word(value->operand[0], false) &&
           is_end_of_memory_word(value->operand[1], true);
}

static void add_users_roots(address_space *space, term word, term_list *roots)
{
    const term_list *inherited = g_hash_table_lookup(space->roots, word);
    for (unsigned i = 0; i < (inherited ? inherited->count : 1); i++) {
        term root = inherited ? inherited->at[i] : word;
        if (root->tags & (TAINT_USER | TAINT_FRAME))
            add_root(space, root, roots);
    }
}

static void gather_roots(address_space *space, term value, term_list *roots)
{
    if (term_is_constant(value)) {
        if (taint_of(space->sources, value))
            add_root(space, term_constant(space->store, 64, 0), roots);
    } else if (value->op == OP_VARIABLE) {
        const term_list *inherited = g_hash_table_lookup(space->roots, value);
        for (unsigned i = 0; inherited && i < inherited->count; i++)
            add_root(space, inherited->at[i], roots);
        if (!inherited && value->width == 64)
            add_root(space, value, roots);
    } else if (straddles_words(value)) {
        add_users_roots(space, value->operand[0]->operand[0], roots);
        gather_roots(space, value->operand[1], roots);
    } else if (visit(space, value)) {
        for (unsigned i = value->op == OP_ITE; i < 3 && value->operand[i]; i++)
            gather_roots(space, value->operand[i], roots);
    }
}

static void begin_walk(address_space *space, term heir, term_list known)
{
    space->walks++;
    space->heir = heir;
    EACH(root, known)
        visit(space, *root);
}

term_list space_roots(address_space *space, term value)
{
    term_list roots = {0};
    begin_walk(space, NULL, roots);
    gather_roots(space, value, &roots);
    return roots;
}

void space_inherit(address_space *space, term variable, term value)
{
    term_list *roots = g_hash_table_lookup(space->roots, variable);
    if (!roots) {
        roots = ARENA_NEW(space->pool, term_list, 1);
        list_add(space->pool, roots, variable);
        g_hash_table_insert(space->roots, (void *)variable, roots);
    }
    if (space->heir != variable)
        begin_walk(space, variable, *roots);
    gather_roots(space, value, roots);
}

static bool any_is_users(term_list roots)
{
    EACH(root, roots) {
        if ((*root)->tags & (TAINT_USER | TAINT_FRAME))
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
    const term_list roots = space_roots(space, value);
    if (any_is_users(roots))
        return value;
    *anchored |= roots.count > 0;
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

static void add_spellings(address_space *space, region *where)
{
    EACH(root, where->roots) {
        const term_list *constants = g_hash_table_lookup(space->constants, *root);
        for (unsigned i = 0; constants && i < constants->count; i++) {
            term address = term_substitute(where->base, *root, constants->at[i]);
            if (address != where->base)
                list_add(space->pool, &where->spellings, {term_equal(*root, constants->at[i]), address});
        }
    }
}

static const region *find_region(address_space *space, term base, bool in_image)
{
    region *found = g_hash_table_lookup(space->regions[in_image], base);
    if (found)
        return found;
    found = ARENA_NEW(space->pool, region, 1);
    found->base = base;
    found->id = g_hash_table_size(space->regions[0]) + g_hash_table_size(space->regions[1]);
    found->roots = space_roots(space, base);
    found->in_image = in_image;
    found->latest = ARENA_NEW(space->pool, struct base_distance, 1);
    if (in_image)
        list_include(space->pool, &found->roots, term_constant(space->store, 64, 0));
    found->user_controlled = user_control(space, found);
    add_spellings(space, found);
    g_hash_table_insert(space->regions[in_image], (void *)base, found);
    return found;
}

static const region *region_of(address_space *space, term base, bool in_image)
{
    const region **recent = &space->recent[base->id % G_N_ELEMENTS(space->recent)];
    if (!*recent || (*recent)->base != base || (*recent)->in_image != in_image)
        *recent = find_region(space, base, in_image);
    return *recent;
}

void space_note_slack(address_space *space, term when, const char *text)
{
    if (!term_is_false(when))
        list_add(space->pool, &space->slacks, {when, text});
}

/* Each example settles all the conditions that hold in it, so few questions are needed. A wild pointer would
 * need one for each word at each store, and is given up on. Only a counted loop depends on the answers. */
void space_rule_out(address_space *space, term path, term *conditions, unsigned count)
{
    g_autofree bool *is_possible = g_new0(bool, count);
    const bool is_worth_asking = space->loop.is_counted || space->questions_left > 0;
    answer found = space->prover && is_worth_asking ? ANSWER_SATISFIABLE : ANSWER_UNKNOWN;
    while (found == ANSWER_SATISFIABLE) {
        term any = term_truth(space->store, false);
        for (unsigned i = 0; i < count; i++)
            any = is_possible[i] ? any : term_or(any, conditions[i]);
        g_autoptr(model) example = NULL;
        found = solver_decide(space->prover, term_and(path, any), &example);
        space->questions_left -= !space->loop.is_counted && !term_is_false(any);
        for (unsigned i = 0; found == ANSWER_SATISFIABLE && i < count; i++)
            is_possible[i] |= model_value(example, conditions[i]);
    }
    for (unsigned i = 0; found == ANSWER_UNSATISFIABLE && i < count; i++)
        conditions[i] = is_possible[i] ? conditions[i] : term_truth(space->store, false);
}

void space_note_segment_base(address_space *space, term base)
{
    if (base->op == OP_VARIABLE)
        list_include(space->pool, &space->segment_bases, base);
    for (unsigned arm = 1; arm < 3 && base->op == OP_ITE; arm++)
        space_note_segment_base(space, base->operand[arm]);
}

static bool holds_segment_base(const address_space *space, term base, unsigned depth)
{
    if (base->op == OP_VARIABLE || depth == 0)
        return base->op == OP_VARIABLE &&
               (base->tags & TAINT_MACHINE || list_has(space->segment_bases, base));
    if (base->op == OP_ITE)
        return holds_segment_base(space, base->operand[1], depth - 1) &&
               holds_segment_base(space, base->operand[2], depth - 1);
    return base->op == OP_ADD && (holds_segment_base(space, base->operand[0], depth - 1) ||
                                  holds_segment_base(space, base->operand[1], depth - 1));
}

place place_of(address_space *space, term address)
{
    if (term_is_constant(address))
        return (place){region_of(space, term_like(address, 0), true), (int64_t)address->value};
    term base = term_base(address);
    const uint64_t offset = term_offset(address);
    EACH(other, space->aliases) {
        if (mirrors(other, base))
            base = other->original;
    }
    /* A segment base is added to the link address of a per-CPU variable, and still points elsewhere. */
    const bool indexes_image =
        offset && taint_of(space->sources, address->operand[1]) && !holds_segment_base(space, base, 8);
    return (place){region_of(space, base, indexes_image), (int64_t)offset};
}

bool space_is_pointer(address_space *space, term value)
{
    return taint_of(space->sources, value) & TAINT_KERNEL &&
           (!(value->tags & TAINT_KERNEL) || g_hash_table_contains(space->regions[0], term_base(value)));
}

term place_address(place at)
{
    return term_with(OP_ADD, at.where->base, (uint64_t)at.offset);
}

place place_plus(place at, int64_t bytes)
{
    return (place){at.where, (int64_t)((uint64_t)at.offset + (uint64_t)bytes)};
}

bool roots_meet(term_list a, term_list b)
{
    EACH(root, a) {
        if (list_has(b, *root))
            return true;
    }
    return false;
}

bool regions_related(const region *a, const region *b)
{
    return roots_meet(a->roots, b->roots);
}

/* A kernel that is linked in the upper half keeps its stacks and data there. */
static bool is_in_upper_half(const address_space *space, place at)
{
    size_t count;
    if (term_is_constant(at.where->base))
        return at.offset < 0;
    const image_section *sections = image_sections(space->kernel, &count);
    return count && sections[count - 1].address >> 63;
}

static term steered_onto(const address_space *space, place steered, place other)
{
    term controlled = steered.where->user_controlled;
    if (term_is_false(controlled) || !is_in_upper_half(space, other))
        return controlled;
    return term_and(controlled, term_or(term_bit(place_address(steered), 63), other.where->user_controlled));
}

static term spelt_onto(address_space *space, place spelt, place other)
{
    term any = term_truth(space->store, false);
    EACH(each, spelt.where->spellings) {
        const place at = place_of(space, term_with(OP_ADD, each->address, (uint64_t)spelt.offset));
        if (regions_related(at.where, other.where))
            any = term_or(any, term_and(each->when, places_overlap(at, 8, other)));
    }
    return any;
}

bool regions_lie_apart(const region *a, const region *b)
{
    return term_is_false(a->user_controlled) && term_is_false(b->user_controlled) && !a->spellings.count &&
           !b->spellings.count && !regions_related(a, b);
}

term places_may_meet(address_space *space, place a, place b)
{
    if (a.where->base == space->vectors || b.where->base == space->vectors)
        return term_truth(space->store, false);
    if (regions_related(a.where, b.where))
        return term_truth(space->store, true);
    return term_or(term_or(steered_onto(space, a, b), steered_onto(space, b, a)),
                   term_or(spelt_onto(space, a, b), spelt_onto(space, b, a)));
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

bool place_lies_below(place at, place top, uint64_t bytes)
{
    return at.where == top.where && (uint64_t)top.offset - (uint64_t)at.offset - 1 < bytes;
}

static const struct base_distance *distance_of(const region *to, const region *from)
{
    if (to->latest->from != from) {
        term difference = term_binary(OP_SUB, to->base, from->base);
        *to->latest = (struct base_distance){from, difference, range_of(difference, 4),
                                             range_of(term_binary(OP_SUB, from->base, to->base), 4)};
    }
    return to->latest;
}

bool places_apart_by(place a, place b, int64_t least, int64_t most)
{
    const struct base_distance *bases = distance_of(a.where, b.where);
    const int64_t offsets = (int64_t)((uint64_t)a.offset - (uint64_t)b.offset);
    return (offsets + bases->up.least >= least && offsets + bases->up.most <= most) ||
           (offsets - bases->down.most >= least && offsets - bases->down.least <= most);
}

term places_overlap(place a, unsigned size, place word)
{
    if (places_apart_by(a, word, INT64_MIN, -(int64_t)size) || places_apart_by(a, word, 8, INT64_MAX))
        return term_truth(a.where->base->store, false);
    term apart = distance_of(a.where, word.where)->difference;
    return term_below(term_with(OP_ADD, apart, (uint64_t)a.offset - (uint64_t)word.offset + size - 1),
                      term_like(apart, size + 7));
}

bool place_at_most(place a, place b)
{
    return places_apart_by(a, b, INT64_MIN, 0);
}

bool place_lies_in(place start, int64_t end, place word)
{
    return word.where == start.where && word.offset >= start.offset && word.offset < end;
}

bool space_is_stable(const address_space *space, place word)
{
    EACH(stable, space->stable) {
        if (stable->where == word.where && stable->offset == word.offset)
            return true;
    }
    return false;
}
