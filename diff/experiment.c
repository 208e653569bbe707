#include "diff/experiment.h"

#include "base/data.h"
#include "diff/cases.h"
#include "spec/x86/gate.h"

enum { WRITE_LIMIT = 1 << 14 };

static const char *const AIMS[SHOWS_COUNT + 1] = {"state",  "return", "departure", "overwrite",
                                                  "window", "access", "work",      "uncleared"};
static const char *const ACTIONS[CUE_ACTION_COUNT + 1] = {"skip",      "deliver", "return",
                                                          "interrupt", "access",  "stop"};

static bool read_choice(const node *element, const char *name, const char *const *choices, uint64_t *index,
                        GError **error)
{
    for (*index = 0; choices[*index]; ++*index)
        if (node_has(element, name, choices[*index]))
            return true;
    return fail(error, "an experiment has an unknown value for '%s'", name);
}

static bool read_event(const node *element, cue_event *event, GError **error)
{
    *event = (cue_event){node_number(element, "vector"),   node_has(element, "trap", "true"),
                         node_number(element, "selector"), node_number(element, "ist"),
                         node_number(element, "stack"),    node_number(element, "cs"),
                         node_number(element, "ss"),       node_number(element, "loads")};
    const uint32_t raised = UNMASKED_VECTORS | IRET_FAULT_VECTORS | 1U << VECTOR_DF;
    if (event->vector >= FIRST_INTERRUPT || !(raised >> event->vector & 1) || event->ist > IST_COUNT ||
        (event->selector | event->cs | event->ss | event->loads) > UINT16_MAX)
        return fail(error, "an experiment delivers an event with a vector, IST or selector out of range");
    return true;
}

static void map(const experiment *given, uint64_t address)
{
    if (given->run->pages->len <= RUN_PAGE_LIMIT)
        run_byte_at(given->run->pages, address);
}

/* A gate that leads nowhere would end the emulator. */
static void map_gate(const experiment *given, const cue *delivery)
{
    map(given, delivery->at);
    map(given, delivery->to);
    if (delivery->event.ist) {
        map(given, (delivery->event.stack & ~UINT64_C(15)) - 1);
        map(given, (delivery->event.stack & ~UINT64_C(15)) - sizeof(guest_frame) - 8);
    }
}

static bool read_cue(arena *pool, const node *element, const experiment *given, GError **error)
{
    cue added = {.passes = node_number(element, "passes"),
                 .to = node_number(element, node_get(element, "to") ? "to" : "at")};
    cue_expectation expected = {0};
    uint32_t loads = 0;
    const GArray *const writes = run_read_bytes(pool, element, error);
    if (!writes || !read_choice(element, "action", ACTIONS, &added.action, error) ||
        !run_read_number(node_get(element, "at"), "cue", &added.at, error) ||
        !run_read_words(element, "register", &added.loaded, &loads, error) ||
        !run_read_words(element, "expect", &expected.state, &expected.compared, error) ||
        (added.action == CUE_DELIVER && !read_event(element, &added.event, error)))
        return false;
    if (added.action == CUE_INTERRUPT)
        map(given, added.to);
    if (added.action == CUE_DELIVER)
        map_gate(given, &added);
    else
        added.loaded.state.rflags &= TRIAL_LIVE_FLAGS;
    added.loads = loads & ((1U << WORD_OTHER_GS_BASE) - 1);
    added.write_count = writes->len;
    g_array_append_val(given->cues, added);
    g_array_append_val(given->expectations, expected);
    g_array_append_vals(given->writes, writes->data, writes->len);
    return true;
}

experiment *experiment_read(arena *pool, const node *element, GError **error)
{
    experiment *const given = ARENA_NEW(pool, experiment, 1);
    uint64_t shows = 0;
    if (!read_choice(element, "shows", AIMS, &shows, error))
        return NULL;
    *given = (experiment){element,
                          (experiment_aim)shows,
                          run_read(pool, element, error),
                          arena_array(pool, sizeof(cue)),
                          arena_array(pool, sizeof(cue_expectation)),
                          arena_array(pool, sizeof(cue_write))};
    if (!given->run)
        return NULL;
    NODE_EACH(each, element, "cue")
        if (!read_cue(pool, each, given, error))
            return NULL;
    if (!given->cues->len) {
        fail(error, "an experiment has no cue");
        return NULL;
    }
    given->run->request.page_count = given->run->pages->len;
    return given;
}

static const char *cue_obstacle(const cue *each, platform where)
{
    const cue_event *const event = &each->event;
    if (!run_is_canonical(where, each->loaded.gs_base) || !run_is_canonical(where, each->to))
        return "an address of the path is not canonical here";
    if (each->action != CUE_DELIVER)
        return NULL;
    if (is_the_guests((uint16_t)event->cs) || is_the_guests((uint16_t)event->ss) ||
        is_the_guests((uint16_t)event->selector))
        return "a selector is one of the guest's own";
    const bool is_of_ring_0 = event->cs && event->selector >> 3 && !((event->cs | event->ss) & 7) &&
                              event->cs != event->ss && (event->selector & ~UINT64_C(3)) != event->ss;
    return is_of_ring_0 ? NULL : "the selectors are not those of ring 0";
}

const char *experiment_obstacle(const experiment *given, platform where)
{
    const char *obstacle = run_obstacle(given->run, where);
    if (given->cues->len > CUE_LIMIT || given->writes->len > WRITE_LIMIT)
        return "the path makes more calls than the guest can skip";
    for (guint i = 0; i < given->cues->len && !obstacle; i++)
        obstacle = cue_obstacle(&g_array_index(given->cues, cue, i), where);
    return obstacle;
}

static void append_array(GByteArray *input, GArray *elements)
{
    g_byte_array_append(input, (const guint8 *)elements->data,
                        elements->len * g_array_get_element_size(elements));
}

experiment_result *experiments_perform(platform where, experiment *const *all, size_t count, GError **error)
{
    g_autoptr(GByteArray) input = g_byte_array_new();
    for (size_t i = 0; i < count; i++) {
        const experiment_request request = {all[i]->run->request, all[i]->cues->len, all[i]->writes->len};
        g_byte_array_append(input, (const guint8 *)&request, sizeof request);
        append_array(input, all[i]->cues);
        append_array(input, all[i]->writes);
        append_array(input, all[i]->run->pages);
    }
    g_autofree char *program = data_path("harness/experiments.guest", error);
    const guest_job job = {program, input->data, input->len,
                           .output_size = count * sizeof(experiment_result)};
    return program ? emulator_run(where, &job, error) : NULL;
}
