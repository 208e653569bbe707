#include "diff/run.h"

#include "base/data.h"
#include "diff/expectation.h"

const char *run_word_name(unsigned word)
{
    static const char *const OTHERS[] = {"rflags", "gs-base", "other-gs-base", "cr3", "watched"};
    return word < REGISTER_COUNT ? field_name((field)word) : OTHERS[word - REGISTER_COUNT];
}

bool run_read_number(const char *text, const char *what, uint64_t *value, GError **error)
{
    guint64 number;
    if (!text || !g_str_has_prefix(text, "0x") ||
        !g_ascii_string_to_unsigned(text + 2, 16, 0, UINT64_MAX, &number, NULL))
        return fail(error, "a run's %s is not a 64-bit hexadecimal number", what);
    *value = number;
    return true;
}

bool run_read_words(const node *element, const char *kind, run_state *state, uint32_t *given, GError **error)
{
    NODE_EACH(each, element, kind) {
        unsigned word = 0;
        while (word < WORD_COUNT && !node_has(each, "name", run_word_name(word)))
            word++;
        if (word == WORD_COUNT)
            return fail(error, "a run names the unknown register '%s'", node_get(each, "name"));
        if (!run_read_number(each->text, run_word_name(word), run_word(state, word), error))
            return false;
        *given |= 1U << word;
    }
    return true;
}

uint8_t *run_byte_at(GArray *pages, uint64_t address)
{
    for (guint i = pages->len; i-- > 0;) {
        run_page *const held = &g_array_index(pages, run_page, i);
        if (address - held->address < GUEST_PAGE)
            return &held->bytes[address - held->address];
    }
    run_page added = {.address = address & -(uint64_t)GUEST_PAGE};
    memset(added.bytes, RUN_FILLER, sizeof added.bytes);
    return run_byte_at(g_array_append_val(pages, added), address);
}

GArray *run_read_bytes(arena *pool, const node *parent, GError **error)
{
    GArray *const bytes = arena_array(pool, sizeof(cue_write));
    NODE_EACH(element, parent, "memory") {
        uint64_t address = 0;
        if (!run_read_number(node_get(element, "address"), "address", &address, error))
            return NULL;
        g_autofree char *text = g_strstrip(g_strdup(element->text ? element->text : ""));
        for (const char *digit = text; *digit; digit += 2) {
            if (!g_ascii_isxdigit(digit[0]) || !g_ascii_isxdigit(digit[1])) {
                fail(error, "a run's memory at %s is not pairs of hexadecimal digits",
                     node_get(element, "address"));
                return NULL;
            }
            const cue_write byte = {
                address++, (uint8_t)(g_ascii_xdigit_value(digit[0]) * 16 + g_ascii_xdigit_value(digit[1]))};
            g_array_append_val(bytes, byte);
        }
    }
    return bytes;
}

kernel_run *run_read(arena *pool, const node *element, GError **error)
{
    kernel_run *const run = ARENA_NEW(pool, kernel_run, 1);
    run_state *const start = &run->request.start;
    uint32_t given = 0;
    start->cr3 = RUN_TABLES;
    run->pages = arena_array(pool, sizeof(run_page));
    if (!run_read_number(node_get(element, "start"), "start", &start->state.rip, error) ||
        (g_str_equal(element->name, "run") &&
         !run_read_number(node_get(element, "stop"), "stop", &run->request.stop, error)) ||
        (node_get(element, "watch") &&
         !run_read_number(node_get(element, "watch"), "watch", &run->request.watch, error)) ||
        !run_read_words(element, "register", start, &given, error) ||
        !run_read_words(element, "expect", &run->expected, &run->compared, error))
        return NULL;
    const GArray *const bytes = run_read_bytes(pool, element, error);
    if (!bytes)
        return NULL;
    /* One page past the limit is enough to show that the run is too large. */
    for (guint i = 0; i < bytes->len && run->pages->len <= RUN_PAGE_LIMIT; i++)
        *run_byte_at(run->pages, g_array_index(bytes, cue_write, i).address) =
            (uint8_t)g_array_index(bytes, cue_write, i).byte;
    start->state.rflags &= TRIAL_LIVE_FLAGS;
    run->request.page_count = run->pages->len;
    return run;
}

bool run_is_canonical(platform where, uint64_t address)
{
    const uint64_t half = UINT64_C(1) << (where.la57 ? 56 : 47);
    return address + half < 2 * half;
}

const char *run_obstacle(const kernel_run *run, platform where)
{
    const run_state *const start = &run->request.start;
    bool canonical = run_is_canonical(where, start->gs_base) && run_is_canonical(where, start->other_gs_base);
    for (guint i = 0; i < run->pages->len; i++)
        canonical = canonical && run_is_canonical(where, g_array_index(run->pages, run_page, i).address);
    if (!canonical)
        return "an address of the path is not canonical here";
    if (run->pages->len > RUN_PAGE_LIMIT)
        return "the path touches more pages than the guest has";
    return start->cr3 - RUN_TABLES < RUN_TABLES_SIZE ? NULL : "CR3 is not the guest's";
}

run_result *runs_perform(platform where, const GPtrArray *runs, GError **error)
{
    g_autoptr(GByteArray) input = g_byte_array_new();
    for (guint i = 0; i < runs->len; i++) {
        const kernel_run *const run = runs->pdata[i];
        g_byte_array_append(input, (const guint8 *)&run->request, sizeof run->request);
        g_byte_array_append(input, (const guint8 *)run->pages->data,
                            run->pages->len * (guint)sizeof(run_page));
    }
    g_autofree char *program = data_path("harness/runs.guest", error);
    const guest_job job = {program, input->data, input->len, .output_size = runs->len * sizeof(run_result)};
    return program ? emulator_run(where, &job, error) : NULL;
}

const char *run_ending_text(arena *pool, const run_result *result)
{
    const uint64_t rip = result->end.state.rip;
    switch (result->ending) {
    case RUN_UNMAPPABLE:
        return arena_printf(pool, "the guest cannot map page %#" PRIx64 " beside its own", result->address);
    case RUN_UNREPEATABLE:
        return arena_printf(pool, "the path reads an MSR, a time stamp or the like at %#" PRIx64, rip);
    case RUN_FOREIGN_CR3:
        return arena_printf(pool, "the path loads page tables that are not the guest's at %#" PRIx64, rip);
    case RUN_FAULTED:
        if (result->vector == VECTOR_PAGE)
            return arena_printf(pool, "the run lacks %#" PRIx64 ", which the path uses at %#" PRIx64,
                                result->address, rip);
        return arena_printf(pool, "the guest cannot run the instruction at %#" PRIx64 ": vector %" PRIu64,
                            rip, result->vector);
    case RUN_UNDELIVERED:
        return "the emulator did not deliver the event at that instruction";
    default:
        return arena_printf(pool, "the code left the predicted path at %#" PRIx64, rip);
    }
}

const char *run_difference(arena *pool, const char *finder, run_state found, run_state expected,
                           uint32_t compared)
{
    for (unsigned word = 0; word < WORD_COUNT; word++) {
        const uint64_t actual = *run_word(&found, word), wanted = *run_word(&expected, word);
        if (compared >> word & 1 && (actual ^ wanted) & (word == WORD_RFLAGS ? COMPARED_FLAGS : UINT64_MAX))
            return arena_printf(pool, "the %s found %s = %#" PRIx64 ", not the predicted %#" PRIx64, finder,
                                run_word_name(word), actual, wanted);
    }
    return NULL;
}

const char *run_surprise(arena *pool, const kernel_run *run, const run_result *result)
{
    return run_difference(pool, run->request.stops_short ? "end of the path" : "exit", result->end,
                          run->expected, run->compared);
}
