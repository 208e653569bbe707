#include "check/proof/live_words.h"

#include "smt/term/rewrite.h"

enum { LOOK_AHEAD = 200 };

struct word_access {
    const access_arm *access;
    named_word word;
};

static uint32_t flags_written(const instruction *decoded)
{
    const ZydisAccessedFlags *flags = decoded->cpu_flags;
    return flags ? flags->modified | flags->set_0 | flags->set_1 | flags->undefined : 0;
}

/* True if every path soon replaces them by plain arithmetic, with no look at them before. */
static bool are_dead_after(const vertex *at, uint32_t flags, unsigned *steps)
{
    bool are_dead = ++*steps <= LOOK_AHEAD && at->successor_count;
    for (unsigned i = 0; are_dead && flags && i < at->successor_count; i++) {
        const vertex *next = at->successors[i];
        const instruction *decoded = next->decoded;
        if (decoded && ((decoded->flow != FLOW_NEXT && decoded->flow != FLOW_JUMP) ||
                        (decoded->cpu_flags && decoded->cpu_flags->tested & flags)))
            return false;
        const ZydisInstructionCategory kind = decoded ? decoded->category : ZYDIS_CATEGORY_INVALID;
        const bool replaces = kind == ZYDIS_CATEGORY_LOGICAL || kind == ZYDIS_CATEGORY_BINARY;
        are_dead = are_dead_after(next, replaces ? flags & ~flags_written(decoded) : flags, steps);
    }
    return are_dead || !flags;
}

/* What it loads then goes nowhere but back into the word. */
static bool only_updates(const vertex *at)
{
    const instruction *decoded = at->decoded;
    return decoded->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
           decoded->operands[0].actions == ZYDIS_OPERAND_ACTION_READWRITE && !instruction_writes(decoded) &&
           are_dead_after(at, flags_written(decoded), &(unsigned){0});
}

static bool may_come_from(term value, term_list variables, term earlier)
{
    EACH(each, variables) {
        if (term_depends_on(earlier, *each))
            return true;
    }
    return !variables.count || !term_is_false(segment_is(value, earlier));
}

/* The proof takes a load to find what any earlier access to those bytes has left or seen. */
static void add_reread(word_survey *all, segment *seg, const access_arm *load, named_word name)
{
    const term_list variables = term_variables(load->value);
    name.is_unsure = true;
    EACH(earlier, all->accesses) {
        if (named_words_meet(&earlier->word, &name) && term_may_meet(earlier->access->path, load->path) &&
            may_come_from(load->value, variables, earlier->access->value)) {
            list_add(seg->pool, &all->found, {earlier->access->access, load->access, name});
            return;
        }
    }
}

void word_survey_add(word_survey *all, segment *seg, const access_arm *access, const access_arm *store)
{
    named_word name;
    if (!footprint_reach(seg, access, &name))
        return;
    if (access->access->kind == EVENT_LOAD && !only_updates(access->access->at))
        add_reread(all, seg, access, name);
    list_add(seg->pool, &all->accesses, {access, name});
    if (access->access->kind == EVENT_LOAD && store &&
        !term_is_false(segment_is(access->value, store->value))) {
        name.by = store->access->at->address;
        list_add(seg->pool, &all->found, {store->access, access->access, name});
    }
}
