#include "check/segment/target.h"

#include "check/infer/setup.h"
#include "check/segment/formula.h"
#include "exec/abstract/callee_effects.h"

#include <string.h>

enum { ENTRY_BUDGET = 64 };

workshop *workshop_new(const plan *course)
{
    arena *pool = arena_new();
    workshop *shop = ARENA_NEW(pool, workshop, 1);
    shop->pool = pool;
    shop->text = arena_adopt(pool, code_new(course->kernel), (GDestroyNotify)code_free);
    shop->prover = arena_adopt(pool, solver_new(&course->options->solving), (GDestroyNotify)solver_free);
    shop->callees = arena_table(pool, NULL, NULL);
    shop->refuted = arena_table(pool, NULL, NULL);
    return shop;
}

void workshop_free(workshop *shop)
{
    if (shop)
        arena_free(shop->pool);
}

bool way_is_call(const way_in *way)
{
    return way->rule.result ? way->rule.result == CHOICE_YES : way->rule.via != VIA_INTERRUPT;
}

const char *via_name(choice via)
{
    static const char *const names[] = {NULL, "syscall", "syscall32", "sysenter", "interrupt", "resume"};
    return names[via];
}

const char *plan_symbol(const plan *course, uint64_t address)
{
    const image_symbol *symbol = image_symbol_before(course->kernel, address);
    return symbol ? symbol->name : NULL;
}

const char *plan_locate(const plan *course, arena *pool, uint64_t address)
{
    return arena_adopt(pool, image_locate(course->kernel, address), g_free);
}

void plan_place(const plan *course, node *element, uint64_t address, bool with_source)
{
    g_autofree char *location = image_locate(course->kernel, address);
    g_autofree char *file = NULL;
    unsigned line;
    node_set_hex(element, "address", address);
    node_set(element, "location", location);
    if (with_source && image_source_line(course->kernel, address, &file, &line)) {
        node_set(element, "file", file);
        node_set_count(element, "line", line);
    }
}

GPtrArray *plan_symbols(const plan *course, const char *pattern)
{
    GPtrArray *found = g_ptr_array_new();
    const size_t fixed = strcspn(pattern, "*?[");
    const image_symbol *named = pattern[fixed] ? NULL : image_symbol_named(course->kernel, pattern);
    if (named)
        g_ptr_array_add(found, (void *)named);
    size_t count = 0;
    const image_symbol *all = pattern[fixed] ? image_symbols(course->kernel, &count) : NULL;
    const char *const patterns[] = {pattern, NULL};
    for (size_t i = 0; i < count; i++) {
        if (strncmp(all[i].name, pattern, fixed) == 0 && !all[i].is_data &&
            profile_matches(patterns, all[i].name))
            g_ptr_array_add(found, (void *)&all[i]);
    }
    return found;
}

static void mark(const plan *course, GHashTable *marks, word_list labels, const void *section)
{
    for (word_list pattern = labels; pattern && *pattern; pattern++) {
        g_autoptr(GPtrArray) symbols = plan_symbols(course, *pattern);
        for (guint i = 0; i < symbols->len; i++) {
            const image_symbol *symbol = symbols->pdata[i];
            g_hash_table_insert(marks, GSIZE_TO_POINTER(symbol->address), (void *)section);
        }
    }
}

static void mark_labels(const plan *course)
{
    for (guint i = 0; i < course->rules->waivers->len; i++) {
        const waiver *stated = course->rules->waivers->pdata[i];
        mark(course, course->marks, stated->through, stated);
    }
    for (guint i = 0; i < course->rules->edits->len; i++) {
        const edit_rule *stated = course->rules->edits->pdata[i];
        mark(course, course->edit_ends, stated->until, stated);
    }
}

static bool drop_other_images_sections(const plan *course, GError **error)
{
    const profile *rules = course->rules;
    GPtrArray *const lists[] = {rules->entries, rules->calls,       rules->frames,
                                rules->edits,   rules->assumptions, rules->stables,
                                rules->aliases, rules->waivers,     rules->outsides};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (guint j = lists[i]->len; j-- > 0;) {
            const heading *head = lists[i]->pdata[j];
            uint64_t applies = true;
            if (head->when && !names_number(course, head->when, &applies, error))
                return false;
            if (!applies)
                g_ptr_array_remove_index(lists[i], j);
        }
    }
    return true;
}

plan *plan_new(arena *pool, const image *kernel, const check_options *options, GError **error)
{
    const profile *rules = profile_load(pool, image_family(kernel), options->profile_path, error);
    if (!rules)
        return NULL;
    plan *course = ARENA_NEW(pool, plan, 1);
    *course = (plan){
        .pool = pool,
        .kernel = kernel,
        .rules = rules,
        .options = options,
        .facts = rules->facts,
        .ways = arena_array(pool, sizeof(way_in)),
        .marks = arena_table(pool, NULL, NULL),
        .edit_ends = arena_table(pool, NULL, NULL),
        .feature_names = arena_table(pool, NULL, NULL),
    };
    if (!drop_other_images_sections(course, error))
        return NULL;
    mark_labels(course);
    for (guint i = 0; i < rules->features->len; i++) {
        const named_value *line = rules->features->pdata[i];
        uint64_t number;
        if (!names_number(course, line->value, &number, error))
            return NULL;
        g_hash_table_insert(course->feature_names, GSIZE_TO_POINTER(number), (void *)line->head.id);
    }
    return course;
}

/* Only the descriptors that STAR names: the kernel rewrites others, such as those for thread-local storage.
 */
static bool read_gdt(plan *course, const formula *address, node *report, GError **error)
{
    const bool is_second = address == course->rules->machine.second_gdt;
    uint64_t base;
    if (!names_number(course, address, &base, error))
        return false;
    const uint64_t user = course->facts.star >> 48 & 0xfff8;
    g_autoptr(GString) text = g_string_new(NULL);
    course->facts.gdt_count = 3;
    for (unsigned i = 0; i < course->facts.gdt_count; i++) {
        const uint64_t selector = user + i * UINT64_C(8);
        size_t available = 0;
        const uint8_t *bytes = image_bytes(course->kernel, base + selector, &available);
        if (!bytes || available < 8)
            return ini_fail(address->setting, error, "the image holds no descriptor 0x%" PRIx64 " there",
                            selector);
        uint64_t descriptor;
        memcpy(&descriptor, bytes, sizeof descriptor);
        course->facts.gdt[i].selector = (uint16_t)selector;
        *(is_second ? &course->facts.gdt[i].second : &course->facts.gdt[i].descriptor) = descriptor;
        g_string_append_printf(text, "%s0x%" PRIx64 ": 0x%016" PRIx64, text->len ? ", " : "", selector,
                               descriptor);
    }
    node_set(node_add_text(report, "inferred", "%s", text->str), "name", is_second ? "second-gdt" : "gdt");
    return true;
}

static bool read_gdts(plan *course, node *report, GError **error)
{
    const formula *first = course->rules->gdt, *second = course->rules->machine.second_gdt;
    const formula *when = course->rules->machine.second_gdt_when;
    if ((second || when) && !(first && second && when))
        return ini_fail((second ? second : when)->setting, error,
                        "a second GDT needs all of `gdt`, `second-gdt` and `second-gdt-when`");
    return (!first || read_gdt(course, first, report, error)) &&
           (!second || read_gdt(course, second, report, error));
}

static bool any_entry_swaps_gs(const plan *course, workshop *shop)
{
    for (guint i = 0; i < course->ways->len; i++) {
        if (survey_function(shop->text, g_array_index(course->ways, way_in, i).address, ENTRY_BUDGET)
                .swaps_gs)
            return true;
    }
    return false;
}

bool plan_complete(plan *course, workshop *shop, node *report, GError **error)
{
    const GArray *writes = setup_find_writes(course, shop);
    if (!setup_choose_entries(course, writes, report, error))
        return false;
    const choice stated = course->rules->machine.swaps_gs;
    course->swaps_gs = stated ? stated == CHOICE_YES : any_entry_swaps_gs(course, shop);
    return setup_settle_msrs(course, writes, report, error) && read_gdts(course, report, error);
}
