#include "check/segment/target.h"

#include <string.h>

/* cvc5 is started for each query, which takes far longer than Z3 does to answer it. */
enum { DEFAULT_TIME_LIMIT = 60, CROSS_CHECK_FACTOR = 10 };

check_options check_options_from_now(const check_options *options)
{
    check_options timed = *options;
    if (!timed.time_limit)
        timed.time_limit = DEFAULT_TIME_LIMIT * (options->solving.cross_check ? CROSS_CHECK_FACTOR : 1);
    timed.solving.deadline = g_get_monotonic_time() + (gint64)timed.time_limit * G_USEC_PER_SEC;
    return timed;
}

check_worker *worker_new(const check_target *target)
{
    arena *pool = arena_new();
    check_worker *worker = ARENA_NEW(pool, check_worker, 1);
    worker->pool = pool;
    worker->text = arena_adopt(pool, code_new(target->kernel), (GDestroyNotify)code_free);
    /* Entries share their code, and so their questions. */
    solver_options solving = target->options->solving;
    solving.answers = solving.answers
                          ? solving.answers
                          : arena_adopt(pool, query_cache_new(), (GDestroyNotify)query_cache_free);
    worker->prover = arena_adopt(pool, solver_new(&solving), (GDestroyNotify)solver_free);
    worker->callees = arena_table(pool, NULL, NULL);
    worker->effects = arena_table(pool, NULL, NULL);
    worker->censuses = arena_table(pool, NULL, NULL);
    worker->returning = arena_table(pool, NULL, NULL);
    return worker;
}

void worker_learn_returning(check_worker *worker, const check_worker *from)
{
    table_add_all(worker->returning, from->returning);
}

void worker_learn_all(check_worker *worker, const check_worker *from)
{
    worker_learn_returning(worker, from);
    table_add_all(worker->effects, from->effects);
    table_add_all(worker->censuses, from->censuses);
}

void worker_free(check_worker *worker)
{
    if (worker)
        arena_free(worker->pool);
}

bool entry_is_call(const entry_point *entry)
{
    return entry->rule.result ? entry->rule.result == CHOICE_YES : entry->rule.via != VIA_INTERRUPT;
}

bool entry_is_fragment(const entry_point *entry)
{
    return !*entry->name && !entry->fault;
}

bool entry_is_fast(const entry_point *entry)
{
    return !entry->from_kernel && entry->rule.via != VIA_INTERRUPT && entry->rule.via != VIA_RESUME;
}

bool entry_matches(const entry_point *entry, word_list patterns)
{
    return profile_matches(patterns, entry->name) || profile_matches(patterns, entry->alias);
}

const char *target_symbol(const check_target *target, uint64_t address)
{
    const image_symbol *symbol = image_symbol_before(target->kernel, address);
    return symbol ? symbol->name : NULL;
}

const char *target_locate(const check_target *target, arena *pool, uint64_t address)
{
    return arena_adopt(pool, image_locate(target->kernel, address), g_free);
}

/* Nearly every name differs within a few letters, sooner than strncmp has begun. */
static bool begins_alike(const char *name, const char *pattern, size_t length)
{
    size_t same = 0;
    while (same < length && name[same] == pattern[same])
        same++;
    return same == length;
}

symbol_list target_symbols(const check_target *target, const char *pattern)
{
    symbol_list found = {0};
    const size_t fixed = strcspn(pattern, "*?[");
    const image_symbol *named = pattern[fixed] ? NULL : image_symbol_named(target->kernel, pattern);
    if (named)
        list_add(target->pool, &found, named);
    size_t count = 0;
    const image_symbol *all = pattern[fixed] ? image_symbols(target->kernel, &count) : NULL;
    const char *const patterns[] = {pattern, NULL};
    for (size_t i = 0; i < count; i++) {
        if (!all[i].is_data && begins_alike(all[i].name, pattern, fixed) &&
            profile_matches(patterns, all[i].name))
            list_add(target->pool, &found, &all[i]);
    }
    return found;
}

uint64_t target_feature_number(const check_target *target, const named_value *line)
{
    g_assert(g_hash_table_contains(target->feature_numbers, line));
    return GPOINTER_TO_SIZE(g_hash_table_lookup(target->feature_numbers, line));
}

const waiver *target_waiver_of_exit(const check_target *target, uint64_t address)
{
    g_autofree char *number = g_strdup_printf("0x%" PRIx64, address);
    EACH(each, target->rules->waivers) {
        if (!each->obligations && (profile_matches(each->exits, target_symbol(target, address)) ||
                                   profile_matches(each->exits, number)))
            return each;
    }
    return NULL;
}

choice entry_via(const entry_point *entry)
{
    return entry->is_fred ? VIA_FRED : entry->rule.via;
}

unsigned entry_ist(const entry_point *entry)
{
    return entry->gate ? entry->gate->through.ist : 0;
}

const char *target_exit_name(const check_target *target, uint64_t address, exit_instruction filed)
{
    size_t available = 0;
    const uint8_t *bytes = image_bytes(target->kernel, address, &available);
    instruction there;
    return bytes && instruction_decode(&there, bytes, available, address) && there.eret
               ? fred_return_name(there.eret)
               : exit_name(filed);
}
