#include "review/variables.h"

#include "smt/term/rewrite.h"

#include <string.h>

typedef struct {
    const segment *seg;
    term atom, word;
    uint64_t address;
    variable_namer named;
    const void *context;
    uint64_t read;   /* the bits of the word that the atom mentions */
    uint64_t digest; /* of its form */
    address_list constants;
} test;

static bool is_fixed_word(const segment *seg, term word, uint64_t *address)
{
    EACH(each, seg->space->homes) {
        *address = (uint64_t)each->at.offset;
        if (term_is_constant(each->at.where->base) && list_has(each->unknowns, word))
            return true;
    }
    return false;
}

static bool holds_of(term atom, term word, uint64_t value)
{
    g_autoptr(model) values = model_new();
    model_set(values, word, value);
    return model_value(values, term_of_atom(atom));
}

uint64_t variable_turning_bits(term atom, term word)
{
    const bool when_clear = holds_of(atom, word, 0);
    uint64_t bits = 0;
    for (unsigned bit = 0; bit < word->width; bit++)
        bits |= (uint64_t)(holds_of(atom, word, UINT64_C(1) << bit) != when_clear) << bit;
    return bits;
}

/* An address counts by its symbol, which another build has elsewhere. Folding may have negated it. */
static uint64_t unlinked(const test *own, uint64_t value)
{
    const check_target *target = own->seg->target;
    const uint64_t address = image_section_at(target->kernel, value) ? value : -value;
    if (!image_symbol_before(target->kernel, address))
        return value;
    return g_str_hash(target_locate(target, own->seg->pool, address)) + (address != value);
}

static void read_form(test *own, term part, GHashTable *seen)
{
    if (!part || !g_hash_table_add(seen, (void *)part))
        return;
    const bool is_slice = part->op == OP_EXTRACT && part->operand[0] == own->word;
    own->digest =
        (own->digest * 33 + part->op) * 33 + (is_slice ? part->value % 8 : unlinked(own, part->value));
    if (is_slice || part == own->word)
        own->read |= term_mask(part->width) << (is_slice ? part->value : 0);
    if (term_is_constant(part))
        list_add(own->seg->pool, &own->constants, part->value);
    for (unsigned i = 0; i < 3 && !is_slice; i++)
        read_form(own, part->operand[i], seen);
}

static bool is_same_as(const test *own, term form)
{
    term differs = term_not(term_equal(term_of_atom(own->atom), form));
    return solver_decide(own->seg->worker->prover, differs, NULL) == ANSWER_UNSATISFIABLE;
}

/* A lone byte is taken for a C bool, so it has the name of its lowest bit: compilers test it either way. */
static const char *field_spelling(const test *own, unsigned low, unsigned width)
{
    arena *pool = own->seg->pool;
    const char *byte = target_locate(own->seg->target, pool, own->address + low / 8);
    if (low % 8 == 0 && (width == 1 || width == 8))
        return byte;
    return width == 1 ? arena_printf(pool, "%s:%u", byte, low % 8)
                      : arena_printf(pool, "%s:%u-%u", byte, low % 8, low % 8 + width - 1);
}

static term at_least(const test *own, unsigned low, unsigned width, uint64_t bound)
{
    const char *name = field_spelling(own, low, width);
    if (bound > 1)
        name = arena_printf(own->seg->pool, bound < 10 ? "%s>=%" PRIu64 : "%s>=0x%" PRIx64, name, bound);
    return own->named(own->context, name);
}

static unsigned lowest(uint64_t bits)
{
    return (unsigned)__builtin_ctzll(bits);
}

static unsigned span(uint64_t bits)
{
    return 64 - (unsigned)__builtin_clzll(bits) - lowest(bits);
}

/* These two give when the atom is not what it is of zero, or NULL if it has another form. */
static term as_mask(const test *own, term of_zero)
{
    const uint64_t bits = variable_turning_bits(own->atom, own->word);
    if (!bits || !is_same_as(own, term_equal(term_is(term_with(OP_AND, own->word, bits), 0), of_zero)))
        return NULL;
    /* The upper bits of an integer say whether it reaches a power of two. */
    const unsigned top = lowest(bits) + span(bits), width = MAX(8, 1U << g_bit_storage(span(bits) - 1));
    if (span(bits) > 1 && top % 8 == 0 && width <= top && bits >> lowest(bits) == term_mask(span(bits)))
        return at_least(own, top - width, width, UINT64_C(1) << (width - span(bits)));
    term any = at_least(own, lowest(bits), 1, 1);
    for (uint64_t rest = bits; rest; rest &= rest - 1)
        any = term_or(any, at_least(own, lowest(rest), 1, 1));
    return any;
}

/* A comparison turns beside one of its constants, or where a sign does. */
static address_list turning_values(const test *own, unsigned low, unsigned width)
{
    address_list found = {0};
    EACH(constant, own->constants) {
        for (unsigned i = 0; i < 8; i++) {
            const uint64_t near = (i & 1 ? -*constant : *constant) + (i >> 1 & 1);
            const uint64_t value = (near + ((uint64_t)(i >> 2) << (width - 1))) & term_mask(width);
            if (value && !list_has(found, value) &&
                holds_of(own->atom, own->word, value << low) !=
                    holds_of(own->atom, own->word, (value - 1) << low))
                list_add(own->seg->pool, &found, value);
        }
    }
    return found;
}

static term as_ranges(const test *own, term of_zero)
{
    const unsigned low = lowest(own->read), width = span(own->read);
    const address_list bounds = turning_values(own, low, width);
    term value = term_extract(own->word, low, width), form = of_zero, turned = NULL;
    EACH(bound, bounds)
        form = term_equal(form, term_below(value, term_like(value, *bound)));
    if (!is_same_as(own, form))
        return NULL;
    EACH(bound, bounds) {
        term beyond = at_least(own, low, width, *bound);
        turned = turned ? term_not(term_equal(turned, beyond)) : beyond;
    }
    return turned;
}

term variable_test(const segment *seg, term atom, variable_namer named, const void *context)
{
    test own = {seg, atom, term_only_variable(atom), .named = named, .context = context};
    if (!own.word || own.word->width != 64 || !is_fixed_word(seg, own.word, &own.address))
        return NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    list_add(seg->pool, &own.constants, 0);
    read_form(&own, atom, seen);
    if (!image_symbol_before(seg->target->kernel, own.address + lowest(own.read) / 8))
        return NULL;
    term of_zero = segment_truth(seg, holds_of(atom, own.word, 0));
    if (is_same_as(&own, of_zero))
        return of_zero;
    term turned = as_mask(&own, of_zero);
    turned = turned ? turned : as_ranges(&own, of_zero);
    if (turned)
        return term_is_true(of_zero) ? term_not(turned) : turned;
    /* Any other test is equal only to one of the same form. */
    return named(context, arena_printf(seg->pool, "%s?%08x", field_spelling(&own, lowest(own.read), 1),
                                       (unsigned)(own.digest ^ own.digest >> 32)));
}

size_t variable_symbol_length(const char *name)
{
    return strcspn(name, "+:>?");
}

static uint64_t bound_of(const char *name)
{
    const char *sign = strstr(name, ">=");
    return sign ? g_ascii_strtoull(sign + 2, NULL, 0) : 1;
}

bool variable_bound_implies(const char *name, const char *other)
{
    const size_t length = strcspn(name, ">");
    return length == strcspn(other, ">") && !strncmp(name, other, length) && bound_of(name) > bound_of(other);
}
