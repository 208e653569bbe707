#include "diff/run.h"

#include "base/data.h"
#include "diff/expectation.h"

enum { WORD_RFLAGS = REGISTER_COUNT, WORD_GS_BASE, WORD_OTHER_GS_BASE, WORD_CR3, WORD_WATCHED, WORD_COUNT };

/* The arithmetic flags are left out: where the manuals leave one undefined, the executor predicts nothing. */
#define COMPARED_FLAGS UINT64_C(0x247700)

static const char *word_name(unsigned word)
{
    static const char *const OTHERS[] = {"rflags", "gs-base", "other-gs-base", "cr3", "watched"};
    return word < REGISTER_COUNT ? field_name((field)word) : OTHERS[word - REGISTER_COUNT];
}

static uint64_t *word_in(run_state *state, unsigned word)
{
    uint64_t *const others[] = {&state->state.rflags, &state->gs_base, &state->other_gs_base, &state->cr3,
                                &state->watched};
    return word < REGISTER_COUNT ? &state->state.general[word] : others[word - REGISTER_COUNT];
}

static bool read_number(const char *text, const char *what, uint64_t *value, GError **error)
{
    guint64 number;
    if (!text || !g_str_has_prefix(text, "0x") ||
        !g_ascii_string_to_unsigned(text + 2, 16, 0, UINT64_MAX, &number, NULL))
        return fail(error, "a run's %s is not a 64-bit hexadecimal number", what);
    *value = number;
    return true;
}

static bool read_words(const node *element, const char *kind, run_state *state, uint32_t *given,
                       GError **error)
{
    NODE_EACH(each, element, kind) {
        unsigned word = 0;
        while (word < WORD_COUNT && !node_has(each, "name", word_name(word)))
            word++;
        if (word == WORD_COUNT)
            return fail(error, "a run names the unknown register '%s'", node_get(each, "name"));
        if (!read_number(each->text, word_name(word), word_in(state, word), error))
            return false;
        *given |= 1U << word;
    }
    return true;
}

static uint8_t *byte_at(GArray *pages, uint64_t address)
{
    for (guint i = pages->len; i-- > 0;) {
        run_page *const held = &g_array_index(pages, run_page, i);
        if (address - held->address < GUEST_PAGE)
            return &held->bytes[address - held->address];
    }
    run_page added = {.address = address & -(uint64_t)GUEST_PAGE};
    memset(added.bytes, RUN_FILLER, sizeof added.bytes);
    return byte_at(g_array_append_val(pages, added), address);
}

static bool read_memory(const node *element, GArray *pages, GError **error)
{
    uint64_t address = 0;
    if (!read_number(node_get(element, "address"), "address", &address, error))
        return false;
    g_autofree char *text = g_strstrip(g_strdup(element->text ? element->text : ""));
    /* One page past the limit is enough to show that the run is too large. */
    for (const char *digit = text; *digit && pages->len <= RUN_PAGE_LIMIT; digit += 2) {
        if (!g_ascii_isxdigit(digit[0]) || !g_ascii_isxdigit(digit[1]))
            return fail(error, "a run's memory at %s is not pairs of hexadecimal digits",
                        node_get(element, "address"));
        *byte_at(pages, address++) =
            (uint8_t)(g_ascii_xdigit_value(digit[0]) * 16 + g_ascii_xdigit_value(digit[1]));
    }
    return true;
}

kernel_run *run_read(arena *pool, const node *element, GError **error)
{
    kernel_run *const run = ARENA_NEW(pool, kernel_run, 1);
    run_state *const start = &run->request.start;
    uint32_t given = 0;
    start->cr3 = RUN_TABLES;
    run->pages = arena_array(pool, sizeof(run_page));
    if (!read_number(node_get(element, "start"), "start", &start->state.rip, error) ||
        !read_number(node_get(element, "stop"), "stop", &run->request.stop, error) ||
        (node_get(element, "watch") &&
         !read_number(node_get(element, "watch"), "watch", &run->request.watch, error)) ||
        !read_words(element, "register", start, &given, error) ||
        !read_words(element, "expect", &run->expected, &run->compared, error))
        return NULL;
    NODE_EACH(each, element, "memory")
        if (!read_memory(each, run->pages, error))
            return NULL;
    start->state.rflags &= TRIAL_LIVE_FLAGS;
    run->request.page_count = run->pages->len;
    return run;
}

static bool is_canonical(platform where, uint64_t address)
{
    const uint64_t half = UINT64_C(1) << (where.la57 ? 56 : 47);
    return address + half < 2 * half;
}

const char *run_obstacle(const kernel_run *run, platform where)
{
    const run_state *const start = &run->request.start;
    bool canonical = is_canonical(where, start->gs_base) && is_canonical(where, start->other_gs_base);
    for (guint i = 0; i < run->pages->len; i++)
        canonical = canonical && is_canonical(where, g_array_index(run->pages, run_page, i).address);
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
    default:
        return arena_printf(pool, "the code left the predicted path at %#" PRIx64, rip);
    }
}

const char *run_surprise(arena *pool, const kernel_run *run, const run_result *result)
{
    run_state found = result->end, expected = run->expected;
    for (unsigned word = 0; word < WORD_COUNT; word++) {
        const uint64_t actual = *word_in(&found, word), wanted = *word_in(&expected, word);
        if (run->compared >> word & 1 &&
            (actual ^ wanted) & (word == WORD_RFLAGS ? COMPARED_FLAGS : UINT64_MAX))
            return arena_printf(pool, "the %s found %s = %#" PRIx64 ", not the predicted %#" PRIx64,
                                run->request.stops_short ? "end of the path" : "exit", word_name(word),
                                actual, wanted);
    }
    return NULL;
}
