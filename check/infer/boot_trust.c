#include "check/infer/boot_trust.h"

#include "check/infer/code_start.h"

static bool any_not_run(const image *kernel, reference_list found, const boot_log *log, address_list dead)
{
    EACH(each, found) {
        if (!g_hash_table_contains(log->ran, GSIZE_TO_POINTER(each->from)) &&
            !list_has(dead, code_function_start(kernel, each->from)))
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
    return any_not_run(data->kernel, references_to(index, read, REFERENCE_STORE), log, dead) ||
           any_not_run(data->kernel, references_to(index, object, kinds), log, dead);
}

static bool is_flag(boot_data *data, const references *index, const boot_log *log, extent read)
{
    if (extent_of_object(data->kernel, read.start).size > sizeof(uint64_t) &&
        !references_to(index, read, REFERENCE_LOAD).count)
        return false;
    EACH(write, log->writes) {
        if (extent_holds(*write, read.start))
            return false;
    }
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
            (trust.doubts_flags && is_flag(data, index, log, *read)))
            found |= boot_data_distrust(data, *read);
    }
    return found;
}
