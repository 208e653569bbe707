#include "check/explain/script.h"

#include "check/explain/free_flag.h"
#include "check/explain/run_record.h"
#include "harness/guest/layout.h"

static const char FREE_FLAG[] = "the path rests on a flag that the model leaves free";

typedef struct {
    uint8_t value;
    unsigned writers; /* how many cues could write when it was last touched */
    bool is_stored;   /* by an instruction */
    bool is_kept;     /* the interrupted code has stored `kept` there */
    uint8_t kept;
} held_byte;

typedef struct {
    node *cue;
    GTree *bytes;
} writing_cue;

struct script {
    arena *pool;
    node *element;
    const char *obstacle;
    GTree *initial;
    GHashTable *held; /* by address: a held_byte */
    LIST(writing_cue) writers;
    address_list passed; /* the instructions since the last cue */
    unsigned cue_count;
    term_list given_flags;
};

static GTree *bytes_new(arena *pool)
{
    return arena_adopt(pool, run_bytes_new(), (GDestroyNotify)g_tree_unref);
}

script *script_new(arena *pool, const char *shows, uint64_t start, const term *cpu, model *values)
{
    script *out = ARENA_NEW(pool, script, 1);
    *out = (script){pool, arena_adopt(pool, node_new("experiment"), (GDestroyNotify)node_free),
                    .initial = bytes_new(pool), .held = arena_table(pool, NULL, NULL)};
    node_set(out->element, "shows", shows);
    node_set_hex(out->element, "start", start);
    run_record_registers(out->element, "register", cpu, values);
    return out;
}

node *script_element(const script *out)
{
    return out->element;
}

void script_refuse(script *out, const char *reason)
{
    out->obstacle = out->obstacle ? out->obstacle : reason;
}

const char *script_obstacle(const script *out)
{
    return out->obstacle;
}

void script_finish(script *out, node *example)
{
    if (out->obstacle) {
        node_set(example, "no-experiment", out->obstacle);
        return;
    }
    run_record_memory(out->element, out->initial);
    EACH(each, out->writers)
        run_record_memory(each->cue, each->bytes);
    node_attach(example, node_copy(out->element));
}

static held_byte *held_at(const script *out, uint64_t address)
{
    return g_hash_table_lookup(out->held, GSIZE_TO_POINTER(address));
}

/* A byte that is new starts as `initial`. */
static held_byte *hold(script *out, uint64_t address, uint8_t initial)
{
    if (!held_at(out, address)) {
        g_hash_table_insert(out->held, GSIZE_TO_POINTER(address), ARENA_NEW(out->pool, held_byte, 1));
        g_tree_insert(out->initial, GSIZE_TO_POINTER(address), GUINT_TO_POINTER(initial));
        held_at(out, address)->value = initial;
    }
    return held_at(out, address);
}

static void load_byte(script *out, uint64_t address, uint8_t predicted)
{
    held_byte *byte = hold(out, address, predicted);
    if (byte->value != predicted && byte->writers == out->writers.count) {
        script_refuse(out, "the path needs memory to change while it runs");
    } else if (byte->value != predicted) {
        g_tree_insert(out->writers.at[out->writers.count - 1].bytes, GSIZE_TO_POINTER(address),
                      GUINT_TO_POINTER(predicted));
        *byte = (held_byte){.value = predicted};
    }
    byte->writers = out->writers.count;
}

void script_load(script *out, uint64_t address, uint64_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        load_byte(out, address + i, (uint8_t)(value >> i * 8));
}

void script_store(script *out, uint64_t address, uint64_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++) {
        held_byte *byte = hold(out, address + i, 0);
        byte->value = (uint8_t)(value >> i * 8);
        byte->writers = out->writers.count;
        byte->is_stored = true;
    }
}

void script_access(script *out, const transaction *made, model *values)
{
    (made->is_store ? script_store : script_load)(out, model_value(values, made->address),
                                                  model_value(values, made->value), made->value->width / 8);
}

bool script_peek(const script *out, uint64_t address, unsigned size, uint64_t *value)
{
    uint64_t found = 0;
    for (unsigned i = 0; i < size; i++) {
        if (!held_at(out, address + i))
            return false;
        found |= (uint64_t)held_at(out, address + i)->value << i * 8;
    }
    *value = found;
    return true;
}

void script_adopt(script *out, uint64_t address, uint64_t value)
{
    script_load(out, address, value, 8);
    script_store(out, address, value, 8);
}

void script_interrupt(script *out)
{
    GHashTableIter all;
    void *each;
    for (g_hash_table_iter_init(&all, out->held); g_hash_table_iter_next(&all, NULL, &each);) {
        held_byte *byte = each;
        byte->is_kept = byte->is_stored;
        byte->kept = byte->value;
    }
}

bool script_is_overwritten(const script *out, const transaction *load, model *values)
{
    const uint64_t address = model_value(values, load->address), predicted = model_value(values, load->value);
    bool is_changed = false;
    for (unsigned i = 0; i < load->value->width / 8; i++) {
        const held_byte *byte = held_at(out, address + i);
        if (load->is_store || !byte || !byte->is_kept || byte->kept != (uint8_t)(predicted >> i * 8))
            return false;
        is_changed |= byte->value != byte->kept;
    }
    return is_changed;
}

node *script_cue(script *out, const char *action, uint64_t address)
{
    node *added = node_add(out->element, "cue");
    node_set(added, "action", action);
    node_set_hex(added, "at", address);
    unsigned passes = 0;
    EACH(each, out->passed)
        passes += *each == address;
    if (passes)
        node_set_count(added, "passes", passes);
    out->passed.count = 0;
    if (++out->cue_count > CUE_LIMIT)
        script_refuse(out, "the path makes more calls than the guest can skip");
    return added;
}

void script_let_write(script *out, node *cue)
{
    list_add(out->pool, &out->writers, {cue, bytes_new(out->pool)});
}

void script_expect(script *out, node *cue, const state *predicted, model *values)
{
    run_record_registers(cue, "expect", predicted->word, values);
    for (field each = 0; each < (field)REGISTER_COUNT; each++) {
        if (rests_on_free_flag(out->given_flags, predicted->word[each], values))
            script_refuse(out, FREE_FLAG);
    }
}

static node *skip(script *out, uint64_t from, uint64_t to, const state *loaded, field_set which,
                  model *values)
{
    node *cue = script_cue(out, "skip", from);
    node_set_hex(cue, "to", to);
    for (field each = 0; each < (field)REGISTER_COUNT; each++) {
        if (which & FIELD_BIT(each))
            run_record_word(cue, "register", field_name(each), model_value(values, loaded->word[each]));
    }
    run_record_word(cue, "register", "rflags", model_value(values, step_rflags(loaded->word)));
    given_flags_add(&out->given_flags, loaded->word, 0, CPU_IF);
    script_let_write(out, cue);
    return cue;
}

/* To load these would be to assume the very state that is to be shown. */
static void refuse_other_machine(script *out, const state *before, const state *loaded, model *values)
{
    static const cpu_register KEPT[] = {CPU_GS_BASE, CPU_OTHER_GS_BASE, CPU_CR3};
    for (size_t i = 0; i < G_N_ELEMENTS(KEPT); i++) {
        if (model_value(values, before->word[KEPT[i]]) != model_value(values, loaded->word[KEPT[i]]))
            script_refuse(out, "the path needs the GS base or CR3 of a later pass of a loop");
    }
}

static void arrive(script *out, const stride *next, model *values)
{
    const instruction *decoded = next->at->decoded;
    for (unsigned i = 0; i < decoded->length; i++) {
        if (hold(out, decoded->address + i, decoded->bytes[i])->value != decoded->bytes[i])
            script_refuse(out, "the path needs its code to change while it runs");
    }
    if (!next->arrival)
        return;
    refuse_other_machine(out, next->replaced, next->arrival, values);
    skip(out, decoded->address, decoded->address, next->arrival, next->arrival_loads, values);
}

static void leave_out(script *out, const stride *each, model *values)
{
    const instruction_operand *to = &each->at->decoded->operands[0];
    node *cue =
        skip(out, each->at->address, each[1].at->address, each->departure, each->departure_loads, values);
    if (to->type == ZYDIS_OPERAND_TYPE_REGISTER && to->reg == ZYDIS_REGISTER_GS)
        run_record_word(cue, "register", "gs-base", model_value(values, each->departure->word[CPU_GS_BASE]));
}

static void run(script *out, const stride *each, model *values)
{
    list_add(out->pool, &out->passed, each->at->address);
    EACH(made, each->accesses)
        script_access(out, made, values);
    if (each->at->decoded->flow == FLOW_BRANCH &&
        rests_on_free_flag(out->given_flags, each->step->value[0], values))
        script_refuse(out, FREE_FLAG);
}

void script_enter(script *out, const walk *taken, model *values)
{
    given_flags_add(&out->given_flags, taken->start->word, CPU_CF, CPU_IF);
    arrive(out, &taken->strides.at[0], values);
}

void script_follow(script *out, const walk *taken, unsigned first, unsigned end, model *values)
{
    for (const stride *each = taken->strides.at + first; each < taken->strides.at + end; each++) {
        (each->departure ? leave_out : run)(out, each, values);
        arrive(out, each + 1, values);
    }
}
