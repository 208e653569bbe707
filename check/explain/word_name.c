#include "check/explain/word_name.h"

#include "image/details/member_path.h"

enum { LONGEST_CHAIN = 6 };

static const home *home_of(const segment *seg, term variable)
{
    EACH(each, seg->space->homes) {
        if (list_has(each->unknowns, variable))
            return each;
    }
    return NULL;
}

/* `offsets[0]` is from the start of `root`, and each later one from the pointer that the one before leads to.
 */
static const char *by_offsets(arena *pool, const char *root, const uint64_t *offsets, unsigned count)
{
    const char *text = root;
    for (unsigned i = 0; i < count; i++)
        text = offsets[i] ? arena_printf(pool, "*(%s + 0x%" PRIx64 ")", text, offsets[i])
                          : arena_printf(pool, "*%s", text);
    return text;
}

static const char *from_symbol(const segment *seg, named_word word, uint64_t *offsets, unsigned count)
{
    const image *kernel = seg->target->kernel;
    g_autofree char *root = (word.is_per_cpu ? image_locate_per_cpu : image_locate)(kernel, word.offset);
    char *plus = strrchr(root, '+');
    offsets[0] = plus ? g_ascii_strtoull(plus + 1, NULL, 16) : 0;
    if (plus)
        *plus = '\0';
    char *typed = image_member_path(kernel, root, offsets, count);
    if (typed)
        return arena_adopt(seg->pool, typed, g_free);
    const char *per_cpu = g_ascii_isdigit(*root) ? arena_printf(seg->pool, "(gs + %s)", root)
                                                 : arena_printf(seg->pool, "this_cpu(%s)", root);
    return by_offsets(seg->pool, word.is_per_cpu ? per_cpu : root, offsets, count);
}

const char *word_name_at(const segment *seg, named_word word)
{
    return from_symbol(seg, word, &(uint64_t){0}, 1);
}

const char *word_name(segment *seg, term variable)
{
    uint64_t offsets[LONGEST_CHAIN];
    unsigned first = LONGEST_CHAIN;
    for (const home *word; first && (word = home_of(seg, variable)); variable = word->at.where->base) {
        named_word name;
        offsets[--first] = (uint64_t)word->at.offset;
        if (footprint_name(seg, word->at, &name))
            return from_symbol(seg, name, offsets + first, LONGEST_CHAIN - first);
    }
    if (first == LONGEST_CHAIN)
        return NULL;
    const bool is_named = variable->op == OP_VARIABLE && !(variable->tags & TAINT_KERNEL);
    return by_offsets(seg->pool, is_named ? variable->name : "kernel_pointer", offsets + first,
                      LONGEST_CHAIN - first);
}
