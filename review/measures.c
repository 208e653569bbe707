#include "review/measures.h"

#include "check/mutate/way_in.h"
#include "review/helpers.h"
#include "smt/term/rewrite.h"

enum { LONGEST_LOOP = 256, CONTROL_BITS = 3, RETURN_STACK_DEPTH = 32 };
static const char PATCHED_CALL[] = "a patched-in call", FILL[] = "a fill of the return stack";

/* The MSRs that steer speculation, or flush what it has left. */
static const struct {
    uint64_t index;
    const char *name;
    bool is_command; /* a write acts at once, so a later one does not undo it */
} CONTROLS[] = {{0x48, "SPEC_CTRL", false},
                {0x49, "PRED_CMD", true},
                {0x10b, "FLUSH_CMD", true},
                {0x123, "MCU_OPT_CTRL", false},
                {0xc001011f, "VIRT_SPEC_CTRL", false}};

/* An instruction as one call from the entry's own code runs it, in any pass of a loop. */
typedef struct {
    measure_kind kind;
    entry_part part;
    const char *name, *whole;
    const vertex *at, *caller;
    term when;
    unsigned repeats; /* the further calls of a fill, whether it is a loop or unrolled */
} sighting;

typedef struct {
    segment *seg;
    measures *own;
    projection *onto;
    term ends[PART_COUNT];
    term fast; /* when the exit is SYSRET or SYSEXIT */
    LIST(sighting) seen;
    const vertex *caller;
    term ahead; /* when the call of the first handler is still to come */
} survey;

static void sight_in(survey *work, sighting found)
{
    if (term_is_false(found.when))
        return;
    EACH(each, work->seen) {
        if (found.name == FILL && each->name == FILL && each->part == found.part &&
            each->when == found.when) {
            each->repeats = MIN(each->repeats + 1, RETURN_STACK_DEPTH - 1);
            return;
        }
        if (each->at == found.at && each->caller == found.caller && each->part == found.part &&
            g_str_equal(each->name, found.name)) {
            each->when = term_or(each->when, found.when);
            return;
        }
    }
    list_add(work->seg->pool, &work->seen, found);
}

/* A later pass of a loop lies on no path to an end, and the first pass stands for it. */
static void sight(survey *work, const event *step, sighting found)
{
    term when = found.when ? term_and(step->path, found.when) : step->path;
    found.at = step->at;
    found.caller = work->caller;
    found.when = term_and(when, work->ahead);
    sight_in(work, found);
    found.part = PART_OUT;
    found.when = term_and(term_and(when, term_not(work->ahead)), work->ends[PART_OUT]);
    sight_in(work, found);
}

static const char *barrier_name(const segment *seg, const instruction *decoded)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_LFENCE:
        return "LFENCE";
    case ZYDIS_MNEMONIC_MFENCE:
        return "MFENCE";
    case ZYDIS_MNEMONIC_SFENCE:
        return "SFENCE";
    case ZYDIS_MNEMONIC_SERIALIZE:
        return "SERIALIZE";
    case ZYDIS_MNEMONIC_CPUID:
        return "CPUID";
    case ZYDIS_MNEMONIC_VERW:
        return decoded->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY ? "VERW" : NULL;
    case ZYDIS_MNEMONIC_ENDBR64: /* any other is a compiler's */
        return decoded->address == seg->entry->address ? "ENDBR64" : NULL;
    default:
        return NULL;
    }
}

static bool moves_data(const instruction *decoded)
{
    const bool is_idle = decoded->flow != FLOW_NEXT || decoded->mnemonic == ZYDIS_MNEMONIC_NOP;
    bool moves = false;
    for (unsigned i = 0; i < decoded->operand_count && !is_idle; i++)
        moves |= decoded->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY;
    return moves;
}

/* Such a loop is there for the sake of its branches, as in the sequence that clears the branch history. One
 * that only calls is a fill of the return stack. */
static bool closes_idle_loop(const image *kernel, const instruction *branch)
{
    if (branch->flow != FLOW_BRANCH || branch->address - branch->target > LONGEST_LOOP)
        return false;
    instruction each = {0};
    bool calls = false, branches = false;
    for (uint64_t at = branch->target; at < branch->address; at = instruction_end(&each)) {
        size_t available = 0;
        const uint8_t *bytes = image_bytes(kernel, at, &available);
        if (!bytes || !instruction_decode(&each, bytes, available, at) || moves_data(&each))
            return false;
        calls |= each.flow == FLOW_CALL;
        branches |= each.flow == FLOW_BRANCH;
    }
    if (calls && !branches)
        return false;
    return each.mnemonic == ZYDIS_MNEMONIC_DEC || each.mnemonic == ZYDIS_MNEMONIC_SUB ||
           branch->mnemonic == ZYDIS_MNEMONIC_LOOP;
}

static bool is_patched_in(const vertex *at)
{
    bool is_selected = false;
    for (unsigned i = 0; at->variant && i < at->variant->condition_count; i++)
        is_selected |= at->variant->conditions[i].selector.is_feature && at->variant->conditions[i].value;
    return is_selected;
}

static const char *sequence_name(const segment *seg, const vertex *at)
{
    if (at->is_local_call)
        return at->is_retpoline ? NULL : FILL;
    if (closes_idle_loop(seg->target->kernel, at->decoded))
        return "a loop of branches";
    return at->decoded->flow == FLOW_CALL && is_patched_in(at) ? PATCHED_CALL : NULL;
}

/* The handler runs with what was written last. */
static void overwrite(const survey *work, const event *write, const char *whole)
{
    EACH(each, work->seen) {
        if (each->part == PART_IN && g_str_equal(each->whole ? each->whole : each->name, whole))
            each->when = term_and(each->when, term_not(term_and(write->path, work->ahead)));
    }
}

/* To write zero on the way in protects nothing, nor to write what the user has chosen. */
static void sight_control(survey *work, const event *write, const char *name, bool is_command)
{
    segment *seg = work->seg;
    term value = write->value[1];
    term is_idle = term_or(taint_when(seg->space->sources, value, TAINT_USER),
                           term_and(work->ahead, segment_is(value, term_like(value, 0))));
    const char *whole = arena_printf(seg->pool, "a write of %s", name);
    if (!is_command)
        overwrite(work, write, whole);
    sight(work, write, (sighting){MEASURE_MITIGATION, .name = whole, .when = term_not(is_idle)});
    for (unsigned bit = 0; bit < CONTROL_BITS; bit++) {
        if (~value->zeros >> bit & 1)
            sight(work, write,
                  (sighting){MEASURE_MITIGATION,
                             .name = arena_printf(seg->pool, "a write of bit %u of %s", bit, name), whole,
                             .when = term_not(is_idle)});
    }
}

/* What is patched in there guards that one branch, and goes where the branch goes. */
static bool is_indirect_branch(const patch_site *site)
{
    instruction each;
    for (unsigned i = 0; site && i < site->variant_count; i++) {
        for (unsigned at = 0; at < site->length && instruction_decode(&each, site->variants[i].bytes + at,
                                                                      site->length - at, site->address + at);
             at += each.length) {
            if ((each.flow == FLOW_CALL || each.flow == FLOW_JUMP) && !each.is_direct)
                return true;
        }
    }
    return false;
}

static sighting classify(const segment *seg, const event *each)
{
    const vertex *at = each->at;
    if (each->kind == EVENT_STORE && is_patched_in(at) && at->decoded->flow == FLOW_NEXT)
        return (sighting){MEASURE_MITIGATION, .name = "a patched-in store"};
    if (each->kind != EVENT_STEP)
        return (sighting){0};
    const char *barrier = barrier_name(seg, at->decoded);
    return barrier ? (sighting){MEASURE_BARRIER, .name = barrier}
                   : (sighting){MEASURE_MITIGATION, .name = sequence_name(seg, at)};
}

static void sight_event(survey *work, const event *each)
{
    const sighting found = classify(work->seg, each);
    if (found.name && !is_indirect_branch(each->at->site))
        sight(work, each, found);
    for (size_t i = 0; i < G_N_ELEMENTS(CONTROLS) && each->kind == EVENT_MSR; i++) {
        if (each->value[0] == term_like(each->value[0], CONTROLS[i].index))
            sight_control(work, each, CONTROLS[i].name, CONTROLS[i].is_command);
    }
}

static bool leaves_from_callee(const segment *seg)
{
    EACH(paths, seg->exits) {
        EACH(end, paths->states) {
            if (end->at->depth)
                return true;
        }
    }
    return false;
}

/* What a handler holds depends on which of its callees were entered, so it counts only if the exit is there
 * too. */
static void sight_all(survey *work)
{
    const segment *seg = work->seg;
    const bool counts_handlers = leaves_from_callee(seg);
    unsigned handler_depth = G_MAXUINT;
    term passed = segment_truth(seg, false);
    work->ahead = work->ends[PART_IN];
    SEGMENT_EACH(each, seg) {
        if (way_in_ends(each)) {
            passed = term_or(passed, each->path);
            work->ahead = term_and(work->ends[PART_IN], term_not(passed));
        }
        if (each->kind == EVENT_STEP && each->depth <= handler_depth)
            handler_depth = G_MAXUINT;
        if (event_is_note(each, NOTE_HANDOVER) && !counts_handlers)
            handler_depth = MIN(handler_depth, each->depth);
        if (each->kind == EVENT_STEP && !each->depth)
            work->caller = each->at;
        if (each->depth <= handler_depth)
            sight_event(work, each);
    }
}

static coverage cover_among(const survey *work, term paths, term when)
{
    return projection_cover(work->onto, term_and(paths, when), term_and(paths, term_not(when)));
}

/* The kind of exit selects as a feature does, so that what one kind gains does not make up for the other. */
static coverage cover(const survey *work, entry_part part, term when)
{
    term ends = work->ends[part];
    if (part == PART_IN)
        return cover_among(work, ends, when);
    const coverage fast = cover_among(work, term_and(ends, work->fast), when);
    const coverage slow = cover_among(work, term_and(ends, term_not(work->fast)), when);
    term is_fast = projection_fast_exit(work->onto);
    return (coverage){term_ite(is_fast, fast.runs, slow.runs), term_ite(is_fast, fast.skips, slow.skips)};
}

static bool follows_stores(const segment *seg, const sighting *seen)
{
    const char *label = target_symbol(seg->target, seen->caller->address);
    SEGMENT_EACH(each, seg) {
        if (each->at == seen->at || !label || seen->kind != MEASURE_BARRIER)
            break;
        if (each->kind == EVENT_STORE && each->at->decoded && each->at->decoded->flow == FLOW_NEXT &&
            !g_strcmp0(target_symbol(seg->target, each->at->address), label))
            return true;
    }
    return false;
}

static measure_site site_of(const survey *work, const sighting *seen)
{
    const check_target *target = work->seg->target;
    const instruction *decoded = seen->at->decoded;
    const bool names_callee = decoded->flow == FLOW_CALL && decoded->is_direct && !seen->at->is_local_call;
    return (measure_site){cover(work, seen->part, seen->when),
                          seen->at->address,
                          target_symbol(target, seen->at->address),
                          target_symbol(target, seen->caller->address),
                          names_callee ? target_symbol(target, decoded->target) : NULL,
                          projection_hurdles(work->onto, seen->when, work->ends[seen->part]),
                          follows_stores(work->seg, seen)};
}

static void count_once_more(term_list *times, term when, unsigned most)
{
    if (times->count < most)
        term_list_add(times, term_truth(when->store, false));
    for (unsigned i = times->count; i-- > 0;)
        times->at[i] = term_or(times->at[i], i ? term_and(times->at[i - 1], when) : when);
}

static void add_measure(const survey *work, const sighting *first)
{
    measures *own = work->own;
    measure found = {first->kind, first->part, arena_printf(own->pool, "%s", first->name),
                     first->whole ? arena_printf(own->pool, "%s", first->whole) : NULL,
                     .is_wrapper = first->name == PATCHED_CALL};
    if (measures_find(own, &found))
        return;
    term_list times = {0};
    EACH(each, work->seen) {
        if (each->part != found.part || !g_str_equal(each->name, found.name))
            continue;
        list_add(own->pool, &found.sites, site_of(work, each));
        for (unsigned pass = 0; pass <= each->repeats; pass++)
            count_once_more(&times, each->when,
                            found.kind == MEASURE_BARRIER ? G_MAXUINT
                            : each->name == FILL          ? RETURN_STACK_DEPTH
                                                          : 1);
    }
    EACH(when, times)
        list_add(own->pool, &found.times, cover(work, found.part, *when));
    list_add(own->pool, &own->all, found);
}

/* Any other constant in a register that may carry an argument is taken to be one. */
static term is_cleared(segment *seg, field which, term value)
{
    const field_set arguments = FIELD_BIT(FIELD_RAX) | FIELD_BIT(FIELD_RDI) | FIELD_BIT(FIELD_RSI) |
                                FIELD_BIT(FIELD_RDX) | FIELD_BIT(FIELD_RCX) | FIELD_BIT(FIELD_R8) |
                                FIELD_BIT(FIELD_R9);
    if (term_is_constant(value) && !(arguments & FIELD_BIT(which)))
        return segment_truth(seg, !taint_is_image_address(seg->space->sources, value->value));
    return segment_is(value, term_like(value, 0));
}

/* These are WRMSR's operands, so a mitigation may happen to leave zero in one. */
static bool is_cleared_by_chance(const survey *work, field which, term cleared)
{
    g_autoptr(model) all_off = model_new();
    return (which == FIELD_RAX || which == FIELD_RCX || which == FIELD_RDX) &&
           !model_value(all_off, projection_of(work->onto, cleared));
}

/* What is loaded through a pointer of the user's is the user's to choose as well. */
static term is_users(const segment *seg, term value)
{
    term when = taint_when(seg->space->sources, value, TAINT_USER);
    const term_list words = term_variables(value);
    EACH(each, seg->space->homes) {
        EACH(word, words) {
            if (list_has(each->unknowns, *word))
                when = term_or(when, taint_when(seg->space->sources, each->at.where->base, TAINT_USER));
        }
    }
    return when;
}

/* A register that has been given a value of the kernel's since it was cleared is as good as cleared. */
static void add_register(const survey *work, field which)
{
    segment *seg = work->seg;
    term cleared = segment_truth(seg, false), kept = cleared;
    uint64_t address = seg->entry->address;
    SEGMENT_EACH(each, seg) {
        if (!way_in_ends(each))
            continue;
        term value = each->snapshot->word[which];
        term is_kept = term_or(is_users(seg, value), segment_is(value, seg->initial->word[which]));
        cleared = term_or(cleared, term_and(each->path, is_cleared(seg, which, value)));
        kept = term_or(kept, term_and(each->path, is_kept));
        address = each->at->address;
    }
    if (is_cleared_by_chance(work, which, cleared))
        cleared = segment_truth(seg, false);
    if (!term_is_false(cleared) && term_is_false(kept))
        cleared = work->ends[PART_IN];
    measure found = {MEASURE_REGISTER, PART_IN, .name = field_name(which)};
    const coverage covered =
        *list_add(work->own->pool, &found.times, projection_cover(work->onto, cleared, kept));
    if (!term_is_false(covered.runs))
        list_add(work->own->pool, &found.sites, {covered, .address = address});
    list_add(work->own->pool, &work->own->all, found);
}

measures *measures_of(segment *checked)
{
    g_autoptr(segment) deeper = helpers_enter(checked);
    segment *seg = deeper ? deeper : checked;
    arena *pool = arena_new();
    measures *own = ARENA_NEW(pool, measures, 1);
    own->pool = pool;
    term_store *store = arena_adopt(pool, term_store_new(), (GDestroyNotify)term_store_free);
    term never = segment_truth(seg, false);
    survey work = {seg, own, projection_new(seg, store), .ends = {never, never}, .fast = never};
    SEGMENT_EACH(each, seg) {
        if (way_in_ends(each))
            work.ends[PART_IN] = term_or(work.ends[PART_IN], each->path);
    }
    EACH(paths, seg->exits) {
        work.ends[PART_OUT] = term_or(work.ends[PART_OUT], paths->taken);
        if (paths->instruction != EXIT_IRETQ)
            work.fast = term_or(work.fast, paths->taken);
    }
    /* Code that is resumed in either mode leaves by FRED as that entry does, and is compared there. */
    if (seg->fred && !term_is_constant(seg->fred))
        work.ends[PART_OUT] = term_and(work.ends[PART_OUT], term_not(seg->fred));
    for (entry_part part = 0; part < PART_COUNT; part++)
        own->reached[part] = cover(&work, part, work.ends[part]).runs;
    for (field each = 0; each < FIELD_RIP; each++) {
        if (each != FIELD_RSP)
            add_register(&work, each);
    }
    sight_all(&work);
    EACH(each, work.seen)
        add_measure(&work, each);
    return own;
}

void measures_free(measures *own)
{
    arena_free(own->pool);
}

const measure *measures_find(const measures *own, const measure *like)
{
    EACH(each, own->all) {
        if (each->part == like->part && g_str_equal(each->name, like->name))
            return each;
    }
    return NULL;
}
