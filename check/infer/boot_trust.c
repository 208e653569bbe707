#include "check/infer/boot_trust.h"

static bool any_not_run(const references *index, reference_list found, const boot_log *log, address_list dead)
{
    EACH(each, found) {
        if (!g_hash_table_contains(log->ran, GSIZE_TO_POINTER(each->from)) &&
            !list_has(dead, references_function_start(index, each->from)))
            return true;
    }
    return false;
}

/* Other code that takes the address of an initialised table is taken only to read it. */
static bool may_be_changed(const boot_data *data, const references *index, const boot_log *log, extent read,
                           address_list dead)
{
    const extent object = extent_of_object(data->kernel, read.start);
    const bool is_table = image_section_at(data->kernel, read.start)->bytes && object.size > sizeof(uint64_t);
    const unsigned kinds = REFERENCE_INDEXED_STORE | (is_table ? 0 : REFERENCE_ADDRESS);
    return any_not_run(index, references_to(index, read, REFERENCE_STORE), log, dead) ||
           any_not_run(index, references_to(index, object, kinds), log, dead);
}

static void add_spoiler(boot_data *data, const references *index, uint64_t address, extent read,
                        unsigned depth)
{
    enum { CALLER_DEPTH = 3, SPOILER_LIMIT = 2000 };
    const uint64_t function = references_function_start(index, address);
    EACH(known, data->spoilers) {
        if (known->function == function && known->bytes.start == read.start)
            return;
    }
    if (data->spoilers.count == SPOILER_LIMIT)
        return;
    list_add(data->pool, &data->spoilers, {function, read});
    if (depth == CALLER_DEPTH)
        return;
    const address_list callers = references_before(index, function),
                       takers = references_takers(index, function);
    EACH(each, callers)
        add_spoiler(data, index, *each, read, depth + 1);
    EACH(each, takers)
        add_spoiler(data, index, *each, read, depth + 1);
}

static void add_spoilers(boot_data *data, const references *index, const boot_log *log, extent read,
                         reference_list stores)
{
    EACH(each, stores) {
        if (!g_hash_table_contains(log->ran, GSIZE_TO_POINTER(each->from)))
            add_spoiler(data, index, each->from, read, 0);
    }
}

/* What the run itself has stored is no safer from a callee that it steps over. True if that is news. */
static bool note_spoilers(boot_data *data, const references *index, const boot_log *log, extent read)
{
    const unsigned known = data->spoilers.count;
    const extent object = extent_of_object(data->kernel, read.start);
    add_spoilers(data, index, log, read, references_to(index, read, REFERENCE_STORE));
    add_spoilers(data, index, log, read, references_to(index, object, REFERENCE_INDEXED_STORE));
    return data->spoilers.count > known;
}

static bool is_written(const boot_log *log, extent read)
{
    EACH(write, log->writes) {
        if (extent_holds(*write, read.start) || extent_holds(read, write->start))
            return true;
    }
    return false;
}

static bool is_flag(boot_data *data, const references *index, const boot_log *log, extent read)
{
    if (extent_of_object(data->kernel, read.start).size > sizeof(uint64_t) &&
        !references_to(index, read, REFERENCE_LOAD).count)
        return false;
    if (is_written(log, read))
        return false;
    term value = boot_state_load(boot_state_new(data), term_constant(data->store, 64, read.start),
                                 (unsigned)read.size);
    return term_is_constant(value) && value->value <= 1;
}

bool boot_distrust_reads(boot_data *data, const references *index, const boot_log *log, boot_trust trust)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    bool found = false;
    EACH(read, log->reads) {
        if (!g_hash_table_add(seen, GSIZE_TO_POINTER(read->start << 4 | read->size)) ||
            boot_data_table_at(data, read->start))
            continue;
        if (may_be_changed(data, index, log, *read, trust.dead) ||
            (trust.may_repeat && is_written(log, *read)) ||
            (trust.doubts_flags && is_flag(data, index, log, *read)))
            found |= boot_data_distrust(data, *read);
        if (is_written(log, *read))
            found |= note_spoilers(data, index, log, *read);
    }
    return found;
}
