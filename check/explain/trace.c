#include "check/explain/trace.h"

#include "check/explain/place.h"
#include "check/explain/word_name.h"
#include "check/proof/situation.h"
#include "exec/text/instruction_text.h"
#include "smt/term/rewrite.h"

typedef enum { LANE_GS, LANE_CR3, LANE_STACK, LANE_STACK_NAME, LANE_INTERRUPTS, LANE_COUNT } lane;
static const char *const LANE_NAMES[LANE_COUNT] = {"gs", "cr3", "stack", "stack-name", "interrupts"};

typedef struct {
    const char *of[LANE_COUNT]; /* NULL where there is nothing to tell */
} lanes;

typedef struct {
    segment *seg;
    const event *until;
    const violation *broken;
    model *values;
    rewriter *choices; /* takes each merged value to the one of this path */
    bool swaps_cr3;
    node *element;
    lanes now;
    stack_top stack; /* the last that was named, since that takes a search of the types */
    const char *stack_name;
    const vertex *drawn; /* the instruction of the last stage, until the next one runs */
    unsigned steps;      /* since that one */
} drawing;

static term as_chosen(term original, void *context)
{
    const drawing *out = context;
    if (original->op != OP_ITE)
        return NULL;
    return rewrite(out->choices, original->operand[model_value(out->values, original->operand[0]) ? 1 : 2]);
}

static const char *whose(const drawing *out, term is_users)
{
    return model_value(out->values, is_users) ? "user" : "kernel";
}

/* One value of a callee's IF would hide that it may be the other. */
static const char *interrupts_of(const drawing *out, term enabled)
{
    term is_set = term_is(enabled, 1), chosen = rewrite(out->choices, enabled);
    if (term_is_constant(chosen))
        return chosen->value ? "on" : "off";
    if (!term_may_meet(out->until->path, is_set))
        return "off";
    return term_may_meet(out->until->path, term_not(is_set)) ? "either" : "on";
}

static const char *name_of(const segment *seg, stack_top top)
{
    if (top.kind == STACK_OF_TSS)
        return top.number ? arena_printf(seg->pool, "IST %" PRIu64, top.number) : "the TSS's RSP0";
    if (top.kind == STACK_IN_WORD)
        return word_name_at(seg, (named_word){top.is_per_cpu, .offset = top.number});
    if (top.kind != STACK_AT)
        return NULL;
    return arena_adopt(
        seg->pool, (top.is_per_cpu ? image_locate_per_cpu : image_locate)(seg->target->kernel, top.number),
        g_free);
}

static const char *stack_name(drawing *out, const state *now)
{
    const stack_top top = stack_top_of(out->seg, now, &(bool){0});
    if (!stack_tops_equal(top, out->stack))
        out->stack_name = name_of(out->seg, top);
    out->stack = top;
    return out->stack_name;
}

/* An event without a stack of its own stays on the one that it finds, which its class may say is the user's.
 */
static term on_users_stack(segment *seg, const state *now)
{
    const interruption *found = seg->entry->interrupts;
    bool is_inherited = false;
    if (found && found->stack.kind == STACK_OF_USER)
        stack_top_of(seg, now, &is_inherited);
    return is_inherited ? segment_truth(seg, true) : segment_from_user(seg, now->word[FIELD_RSP]);
}

static lanes lanes_of(drawing *out, state *now)
{
    segment *seg = out->seg;
    term is_users_stack = on_users_stack(seg, now);
    lanes found = {{[LANE_STACK] = whose(out, is_users_stack),
                    [LANE_INTERRUPTS] = interrupts_of(out, now->word[CPU_IF])}};
    term tables = term_only_variable(seg->initial->word[CPU_CR3]);
    if (tables && term_depends_on(rewrite(out->choices, now->word[FIELD_RSP]), tables))
        found.of[LANE_STACK] = "scratch";
    else if (!model_value(out->values, is_users_stack))
        found.of[LANE_STACK_NAME] = stack_name(out, now);
    if (seg->swaps_gs)
        found.of[LANE_GS] =
            whose(out, taint_when(seg->space->sources, now->word[CPU_GS_BASE], segment_users_taints(seg)));
    if (model_value(out->values, seg->isolated))
        found.of[LANE_CR3] = whose(out, entry_state_lacks_cr3(seg, now));
    else if (out->swaps_cr3)
        found.of[LANE_CR3] = whose(out, term_is(now->word[GHOST_FOREIGN_CR3], 1));
    return found;
}

static void set_lanes(drawing *out, node *stage)
{
    for (lane each = 0; each < LANE_COUNT; each++) {
        if (out->now.of[each])
            node_set(stage, LANE_NAMES[each], out->now.of[each]);
    }
}

static node *add_stage(drawing *out, uint64_t address, const char *text)
{
    if (out->element->last && out->steps > 1)
        node_set_count(out->element->last, "then", out->steps - 1);
    out->steps = 0;
    node *stage = node_add_text(out->element, "stage", "%s", text);
    place_record(out->seg->target, stage, address, true);
    set_lanes(out, stage);
    return stage;
}

/* An instruction has one stage, however many reasons there are to show it. */
static node *stage_of(drawing *out, const vertex *at)
{
    if (out->drawn == at) {
        set_lanes(out, out->element->last);
        return out->element->last;
    }
    out->drawn = at;
    const instruction *decoded = at->decoded;
    g_autofree char *text = decoded ? instruction_text(decoded) : g_strdup("");
    if (decoded && decoded->flow == FLOW_CALL && decoded->is_direct)
        return add_stage(out, at->address,
                         arena_printf(out->seg->pool, "call %s",
                                      target_locate(out->seg->target, out->seg->pool, decoded->target)));
    return add_stage(out, at->address, text);
}

static void move_to(drawing *out, const vertex *at, lanes next)
{
    bool differs = false;
    for (lane each = 0; each < LANE_COUNT; each++)
        differs |= g_strcmp0(next.of[each], out->now.of[each]) != 0;
    out->now = next;
    if (differs)
        stage_of(out, at);
}

static bool is_hazard_of(const violation *broken, const event *each)
{
    return broken && event_is_note(each, NOTE_HAZARD) && each->text == broken->finding;
}

static bool is_deciding(const drawing *out, const event *step)
{
    const node *listing = out->broken ? node_child(out->element->parent, "listing") : NULL;
    for (const node *line = listing ? listing->first : NULL; line; line = line->next) {
        if (node_has(line, "deciding", "true") && node_number(line, "address") == step->at->address)
            return true;
    }
    return false;
}

/* A branch shows IF too, and so what a claim of the profile has made of it since the last stage. */
static void follow_step(drawing *out, const event *step, bool has_window)
{
    out->steps++;
    out->drawn = NULL;
    if (step->at->decoded->flow == FLOW_BRANCH && step->value[1] &&
        !g_strcmp0(out->now.of[LANE_INTERRUPTS], "either")) {
        lanes next = out->now;
        next.of[LANE_INTERRUPTS] = interrupts_of(out, step->value[1]);
        move_to(out, step->at, next);
    }
    if (!has_window && is_deciding(out, step))
        node_set_flag(stage_of(out, step->at), "marked", true);
}

/* A hazard is noted of the state that an instruction finds, which is that of the last stage. */
static void widen_window(drawing *out, const event *noted)
{
    const char *location = target_locate(out->seg->target, out->seg->pool, noted->at->address);
    node_set_flag(out->element->last, "marked", true);
    if (!node_get(out->element, "window-from"))
        node_set(out->element, "window-from", location);
    node_set(out->element, "window-to", location);
}

static void follow(drawing *out, const event *each, bool has_window)
{
    if (each->kind == EVENT_STEP)
        follow_step(out, each, has_window);
    else if (is_hazard_of(out->broken, each))
        widen_window(out, each);
    else if (event_is_note(each, NOTE_SWITCHED) || event_is_note(each, NOTE_SUMMARISED) ||
             event_is_note(each, NOTE_HANDOVER))
        move_to(out, each->at, lanes_of(out, each->snapshot));
    if (event_is_note(each, NOTE_HANDOVER))
        stage_of(out, each->at);
}

static const char *arrival_of(const entry_point *entry)
{
    static const char *const WAYS[] = {[VIA_SYSCALL] = "SYSCALL",
                                       [VIA_SYSCALL32] = "32-bit SYSCALL",
                                       [VIA_SYSENTER] = "SYSENTER",
                                       [VIA_INTERRUPT] = "a gate, from user mode",
                                       [VIA_RESUME] = "resumed by the kernel"};
    return entry->from_kernel ? "a gate, from kernel mode" : WAYS[entry->rule.via];
}

static void record_features(const drawing *out)
{
    g_autoptr(GString) names = g_string_new(NULL);
    EACH(each, out->seg->features) {
        if (model_value(out->values, each->value))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", each->name);
    }
    if (names->len)
        node_set(out->element, "features", names->str);
}

static void record_end(drawing *out, bool has_window)
{
    const event *until = out->until;
    if (until->kind == EVENT_END && !event_ends(until, END_EXIT)) {
        out->steps++;
        out->drawn = NULL;
    }
    if (until->snapshot)
        out->now = lanes_of(out, until->snapshot);
    node *last = stage_of(out, until->at);
    if (out->broken && !has_window)
        node_set_flag(last, "marked", true);
    node_set(out->element, "ends",
             event_ends(until, END_EXIT)     ? "exit"
             : event_ends(until, END_AT_CUT) ? "cut-point"
                                             : "inside");
}

/* A hazard in a loop may lie on a pass that goes round again, and so reaches no end. */
static const event *last_hazard(const segment *seg, const violation *broken, model *values)
{
    const event *last = NULL;
    SEGMENT_EACH(each, seg)
        last = is_hazard_of(broken, each) && model_value(values, each->path) ? each : last;
    return last;
}

void trace_record(node *parent, segment *seg, const event *until, const violation *broken, model *values)
{
    until = model_value(values, until->path) ? until : last_hazard(seg, broken, values);
    if (!until)
        return;
    drawing out = {seg, until, broken, values, .element = node_add(parent, "trace")};
    g_autoptr(rewriter) choices = out.choices = rewriter_new(seg->store, as_chosen, &out);
    LIST(const event *) taken = {0};
    bool has_window = false;
    for (const event *each = seg->explored.log.at; each < until + is_hazard_of(broken, until); each++) {
        if ((each->kind != EVENT_STEP && each->kind != EVENT_NOTE) || !model_value(values, each->path))
            continue;
        list_add(seg->pool, &taken, each);
        has_window |= is_hazard_of(broken, each);
        out.swaps_cr3 |=
            event_is_note(each, NOTE_SWITCHED) && !seg->entry->from_kernel &&
            rewrite(choices, each->snapshot->word[CPU_CR3]) != rewrite(choices, seg->initial->word[CPU_CR3]);
    }
    record_features(&out);
    out.now = lanes_of(&out, seg->initial);
    add_stage(&out, seg->entry->address, arrival_of(seg->entry));
    EACH(each, taken)
        follow(&out, *each, has_window);
    record_end(&out, has_window);
}

const char *trace_kind(const segment *seg)
{
    const installed_gate *installed = seg->entry->gate;
    g_autoptr(GString) text = g_string_new(arrival_of(seg->entry));
    if (installed)
        g_string_append_printf(text, " %u %u", installed->through.ist, installed->through.type);
    SEGMENT_EACH(each, seg) {
        g_autofree char *switched =
            event_is_note(each, NOTE_SWITCHED) ? instruction_text(each->at->decoded) : NULL;
        if (switched)
            g_string_append_printf(text, "; %s", switched);
        if (event_ends(each, END_EXIT) || event_ends(each, END_AT_CUT))
            g_string_append_printf(text, "; %" PRIx64, each->at->address);
    }
    return arena_adopt(seg->pool, g_string_free(g_steal_pointer(&text), false), g_free);
}
