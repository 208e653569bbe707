#include "check/segment/target_read.h"

#include "check/segment/formula.h"

#include <string.h>

enum { LARGE_IMAGE = 4 << 20 };

typedef struct {
    const check_target *target;
    GError *error;
} filtering;

static void mark(const check_target *target, GHashTable *marks, word_list labels, void *section)
{
    for (word_list pattern = labels; pattern && *pattern; pattern++) {
        const symbol_list symbols = target_symbols(target, *pattern);
        EACH(symbol, symbols)
            g_hash_table_insert(marks, GSIZE_TO_POINTER((*symbol)->address), section);
    }
}

/* Definitions stay: a `when` is written in terms of them. */
static bool speaks_of_image(const heading *head, void *context)
{
    filtering *work = context;
    uint64_t applies = true;
    if (head->when && !work->error && !g_str_equal(head->section->kind, "define") &&
        !g_str_equal(head->section->kind, "features"))
        formula_number(work->target, head->when, &applies, &work->error);
    return applies;
}

static uint64_t code_size(const image *kernel)
{
    size_t count;
    uint64_t size = 0;
    const image_section *sections = image_sections(kernel, &count);
    for (size_t i = 0; i < count; i++)
        size += sections[i].is_text ? sections[i].size : 0;
    return size;
}

static bool read_absent_features(check_target *target, const waiver *stated, GError **error)
{
    for (word_list name = stated->features; name && *name; name++) {
        const named_value *line = profile_find(target->rules->features, *name);
        if (!line)
            return fail(error, "%s:%u: %s is not under [features]", stated->head.section->file,
                        stated->head.section->line, *name);
        list_include(target->pool, &target->absent, target_feature_number(target, line));
    }
    return true;
}

static address_list vouched_callees(const check_target *target)
{
    address_list found = {0};
    EACH(stated, target->rules->calls) {
        for (word_list pattern = stated->symbols; stated->interrupts == INTERRUPTS_STAY_OFF && *pattern;
             pattern++) {
            const symbol_list symbols = target_symbols(target, *pattern);
            EACH(symbol, symbols)
                list_add(target->pool, &found, (*symbol)->address);
        }
    }
    return found;
}

/* Each of these keys departs from its default only if it is given. */
static bool read_choices(check_target *target, GError **error)
{
    const machine_rule *stated = &target->rules->machine;
    const struct {
        const formula *given;
        bool by_default, *departs;
    } keys[] = {{stated->work_loop, true, &target->ignores_work_loop},
                {stated->interference, true, &target->ignores_events},
                {stated->toggles_smap, false, &target->toggles_smap},

                {stated->short_stacks, false, &target->has_short_stacks}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        uint64_t value = keys[i].by_default;
        if (keys[i].given && !formula_number(target, keys[i].given, &value, error))
            return false;
        *keys[i].departs = (value != 0) != keys[i].by_default;
    }
    target->facts.any_stack = stated->short_stacks;
    return true;
}

check_target *target_new(arena *pool, const image *kernel, const check_options *options, GError **error)
{
    profile *rules = profile_load(pool, image_family(kernel), options->profile_path, error);
    if (!rules)
        return NULL;
    check_target *target = ARENA_NEW(pool, check_target, 1);
    *target = (check_target){
        .pool = pool,
        .kernel = kernel,
        .rules = rules,
        .options = options,
        .facts = rules->facts,
        .stores = store_index_new(pool, kernel),
        .marks = arena_table(pool, NULL, NULL),
        .edit_ends = arena_table(pool, NULL, NULL),
        .feature_names = arena_table(pool, NULL, NULL),
        .feature_numbers = arena_table(pool, NULL, NULL),
        .entry_code = arena_table(pool, NULL, NULL),
        .is_large = image_family(kernel) || code_size(kernel) > LARGE_IMAGE,
    };
    if (image_member(kernel))
        list_add(pool, &target->inferred, {"member", image_member(kernel)});
    filtering work = {target, NULL};
    profile_filter(rules, speaks_of_image, &work);
    if (work.error) {
        g_propagate_error(error, work.error);
        return NULL;
    }
    EACH(stated, rules->waivers)
        mark(target, target->marks, stated->through, stated);
    EACH(stated, rules->edits)
        mark(target, target->edit_ends, stated->until, stated);
    EACH(line, rules->features) {
        uint64_t number;
        if (!formula_number(target, line->value, &number, error))
            return NULL;
        g_hash_table_insert(target->feature_names, GSIZE_TO_POINTER(number), (void *)line->head.id);
        g_hash_table_insert(target->feature_numbers, line, GSIZE_TO_POINTER(number));
    }
    EACH(stated, rules->waivers) {
        if (!read_absent_features(target, stated, error))
            return NULL;
    }
    if (!read_choices(target, error))
        return NULL;
    target->contracts = contract_cache_new(pool, kernel, target->absent, vouched_callees(target));
    return target;
}

/* Only the descriptors that STAR names: the kernel rewrites others, such as those for thread-local storage.
 */
static bool read_gdt(check_target *target, const formula *address, GError **error)
{
    const bool is_second = address == target->rules->machine.second_gdt;
    uint64_t base;
    if (!formula_number(target, address, &base, error))
        return false;
    const uint64_t user = target->facts.star >> 48 & 0xfff8;
    g_autoptr(GString) text = g_string_new(NULL);
    target->facts.gdt_count = 3;
    for (unsigned i = 0; i < target->facts.gdt_count; i++) {
        const uint64_t selector = user + i * UINT64_C(8);
        size_t available = 0;
        const uint8_t *bytes = image_bytes(target->kernel, base + selector, &available);
        if (!bytes || available < 8)
            return ini_fail(address->setting, error, "the image holds no descriptor 0x%" PRIx64 " there",
                            selector);
        uint64_t descriptor;
        memcpy(&descriptor, bytes, sizeof descriptor);
        target->facts.gdt[i].selector = (uint16_t)selector;
        *(is_second ? &target->facts.gdt[i].second : &target->facts.gdt[i].descriptor) = descriptor;
        g_string_append_printf(text, "%s0x%" PRIx64 ": 0x%016" PRIx64, text->len ? ", " : "", selector,
                               descriptor);
    }
    list_add(target->pool, &target->inferred,
             {is_second ? "second-gdt" : "gdt", arena_printf(target->pool, "%s", text->str)});
    return true;
}

bool target_read_gdts(check_target *target, GError **error)
{
    const formula *first = target->rules->gdt, *second = target->rules->machine.second_gdt;
    const formula *when = target->rules->machine.second_gdt_when;
    if ((second || when) && !(first && second && when))
        return ini_fail((second ? second : when)->setting, error,
                        "a second GDT needs all of `gdt`, `second-gdt` and `second-gdt-when`");
    return (!first || read_gdt(target, first, error)) && (!second || read_gdt(target, second, error));
}
