/* Memory, merging and widening against concrete runs. Each may forget, so the property is that the symbolic
 * state covers the concrete one: some values of the variables that it made up give exactly that state.
 * SEED and ROUNDS in the environment change the cases. */
#include "exec/memory/memory.h"
#include "exec/symbolic/widen.h"
#include "host/process.h"
#include "host/scratch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

enum { WORDS = 4, ACCESSES = 10, SPAN = 64, PASSES = 6, WIDENING_LIMIT = 40 };

typedef struct {
    arena *pool;
    GRand *random;
    address_space *space;
    term_store *store;
    solver *prover;
    model *concrete; /* the inputs' values */
    term agrees;     /* the inputs have those values, and the symbolic run matches the concrete one so far */
} experiment;

static unsigned below(const experiment *test, unsigned bound)
{
    return (unsigned)g_rand_int_range(test->random, 0, (gint32)bound);
}

static uint64_t any_word(const experiment *test)
{
    return (uint64_t)g_rand_int(test->random) << 32 | g_rand_int(test->random);
}

static void expect(experiment *test, term symbolic, uint64_t value)
{
    term wanted = symbolic->width ? term_like(symbolic, value) : term_truth(test->store, value);
    test->agrees = term_and(test->agrees, term_equal(symbolic, wanted));
}

static term input(experiment *test, unsigned width, uint64_t value)
{
    term variable = term_variable(test->store, width, "input", TAINT_KERNEL);
    model_set(test->concrete, variable, value);
    expect(test, variable, value);
    return variable;
}

static state *blank_state(const experiment *test)
{
    state *now = ARENA_NEW(test->pool, state, 1);
    now->path = term_truth(test->store, true);
    return now;
}

static term any_address(const experiment *test, const term *bases, size_t count)
{
    return term_with(OP_ADD, bases[below(test, (unsigned)count)],
                     below(test, SPAN) & (below(test, 2) ? ~0U : ~7U));
}

/* One object under many spellings, and another that lies far from it. */
static void memory_case(experiment *test)
{
    term near = input(test, 64, 0xffff888000001000 + below(test, SPAN)),
         far = input(test, 64, 0xffff889000000000);
    term index = term_with(OP_AND, input(test, 64, any_word(test)), 31),
         which = input(test, 0, below(test, 2));
    const term bases[] = {near,
                          far,
                          term_with(OP_AND, near, ~UINT64_C(15)),
                          term_binary(OP_ADD, near, index),
                          term_ite(which, near, far),
                          term_ite(which, term_with(OP_ADD, near, 12), near)};
    GHashTable *bytes = arena_table(test->pool, NULL, NULL);
    state *now = blank_state(test);
    for (unsigned i = 0; i < ACCESSES; i++) {
        term address = any_address(test, bases, G_N_ELEMENTS(bases));
        const unsigned size = 1U << below(test, 4);
        const bool stores = below(test, 2);
        uint64_t value = any_word(test) & term_mask(size * 8);
        for (unsigned j = 0; j < size; j++) {
            void *key = GSIZE_TO_POINTER(model_value(test->concrete, address) + j), *held;
            if (!stores && g_hash_table_lookup_extended(bytes, key, NULL, &held))
                value = (value & ~(UINT64_C(0xff) << j * 8)) | GPOINTER_TO_SIZE(held) << j * 8;
            g_hash_table_insert(bytes, key, GSIZE_TO_POINTER(value >> j * 8 & 0xff));
        }
        if (!stores) {
            expect(test, memory_load(test->space, now, address, size), value);
            continue;
        }
        memory_store(test->space, now, address, term_constant(test->store, size * 8, value));
        if (address->op != OP_ITE && place_of(test->space, address).where->base->op == OP_VARIABLE)
            assert_true(term_is_constant(memory_load(test->space, now, address, 1)));
    }
}

/* Words that a callee left in the frame look alike, the more so under equal masks. */
static term lookalike(const experiment *test, const term *words)
{
    term word = words[below(test, WORDS)];
    const unsigned form = below(test, 4);
    return form == 0 ? term_with(OP_OR, word, 3) : form == 1 ? term_with(OP_AND, word, 0xff00) : word;
}

static void merge_case(experiment *test)
{
    term which = input(test, 0, below(test, 2)), base = input(test, 64, 0xffff888000000000);
    term words[2][WORDS];
    state *arms[2];
    const bool shares_words = below(test, 2);
    for (unsigned arm = 0; arm < 2; arm++) {
        arms[arm] = blank_state(test);
        arms[arm]->path = arm ? which : term_not(which);
        for (unsigned i = 0; i < WORDS; i++) {
            words[arm][i] =
                arm && shares_words ? words[0][i] : term_variable(test->store, 64, "word", TAINT_FRAME);
            model_set(test->concrete, words[arm][i], any_word(test));
        }
        for (unsigned i = 0; i < WORDS / 2; i++) {
            arms[arm]->word[i] = lookalike(test, words[arm]);
            memory_store(test->space, arms[arm], term_with(OP_ADD, base, i * UINT64_C(8)),
                         lookalike(test, words[arm]));
        }
    }
    state *taken = state_copy(test->space, arms[model_value(test->concrete, which)]);
    state_merge(test->space, arms[0], arms[1]);
    expect(test, arms[0]->path, true);
    for (unsigned i = 0; i < WORDS / 2; i++) {
        term address = term_with(OP_ADD, base, i * UINT64_C(8));
        expect(test, arms[0]->word[i], model_value(test->concrete, taken->word[i]));
        expect(test, memory_load(test->space, arms[0], address, 8),
               model_value(test->concrete, memory_load(test->space, taken, address, 8)));
    }
}

/* The last word is kept in memory. */
typedef struct {
    term_op op[WORDS];
    unsigned left[WORDS], right[WORDS]; /* WORDS stands for the constant */
    uint64_t constant[WORDS];
    term cell;
} loop_body;

static term word_of(const experiment *test, const loop_body *body, state *now, unsigned index)
{
    return index == WORDS - 1 ? memory_load(test->space, now, body->cell, 8) : now->word[index];
}

static void set_word(const experiment *test, const loop_body *body, state *now, unsigned index, term value)
{
    if (index == WORDS - 1)
        memory_store(test->space, now, body->cell, value);
    else
        now->word[index] = value;
}

static state *go_round(const experiment *test, const loop_body *body, state *from)
{
    state *now = state_copy(test->space, from);
    for (unsigned i = 0; i < WORDS; i++) {
        term left = word_of(test, body, from, body->left[i]);
        term right = body->right[i] == WORDS ? term_like(left, body->constant[i])
                                             : word_of(test, body, from, body->right[i]);
        set_word(test, body, now, i, term_binary(body->op[i], left, right));
    }
    return now;
}

static void widening_case(experiment *test)
{
    static const term_op ops[] = {OP_ADD, OP_AND, OP_OR, OP_XOR, OP_SUB, OP_SHL, OP_SHR};
    loop_body body = {.cell = input(test, 64, 0xffff888000000000)};
    state *exact = blank_state(test);
    term shared = input(test, 64, any_word(test));
    for (unsigned i = 0; i < WORDS; i++) {
        const term starts[] = {shared, term_like(shared, below(test, 2)),
                               term_resize(term_resize(shared, 8), 64)};
        set_word(test, &body, exact, i, starts[below(test, G_N_ELEMENTS(starts))]);
        body.op[i] = ops[below(test, G_N_ELEMENTS(ops))];
        body.left[i] = below(test, WORDS);
        body.right[i] = below(test, 2) ? WORDS : below(test, WORDS);
        body.constant[i] = below(test, 2) * (uint64_t)below(test, 9);
    }
    state *general = state_copy(test->space, exact);
    widening *loop = widening_new(test->space);
    for (unsigned attempt = 0; widen(loop, general, go_round(test, &body, general)); attempt++)
        assert_in_range(attempt, 0, WIDENING_LIMIT);
    for (unsigned passes = below(test, PASSES); passes > 0; passes--)
        exact = go_round(test, &body, exact);
    for (unsigned i = 0; i < WORDS; i++)
        expect(test, word_of(test, &body, general, i),
               model_value(test->concrete, word_of(test, &body, exact, i)));
}

static guint32 setting(const char *name, guint32 otherwise)
{
    return g_getenv(name) ? (guint32)g_ascii_strtoull(g_getenv(name), NULL, 0) : otherwise;
}

static void hold(const image *kernel, void (*make_case)(experiment *), unsigned rounds)
{
    g_autoptr(solver) prover = solver_new(NULL);
    const guint32 first = setting("SEED", 1);
    for (guint32 seed = first; seed < first + setting("ROUNDS", rounds); seed++) {
        g_autoptr(arena) pool = arena_new();
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(term_store) store = term_store_new();
        g_autoptr(model) concrete = model_new();
        experiment test = {pool,   random,   space_new(pool, kernel, store), store,
                           prover, concrete, term_truth(store, true)};
        make_case(&test);
        if (solver_decide(prover, test.agrees, NULL) != ANSWER_SATISFIABLE)
            fail_msg("with SEED=%u, the symbolic state does not cover the concrete one", seed);
    }
}

static void loads_cover_a_flat_memory(void **kernel)
{
    hold(*kernel, memory_case, 200);
}

static void a_merge_covers_each_arm(void **kernel)
{
    hold(*kernel, merge_case, 1000);
}

static void a_widened_state_covers_every_pass(void **kernel)
{
    hold(*kernel, widening_case, 300);
}

static int open_kernel(void **kernel)
{
    g_autoptr(scratch) folder = scratch_new(NULL);
    const char *path = scratch_path(folder, "kernel");
    const char *const argv[] = {"gcc", "-nostdlib", "-static", "-Wl,-e0", "-xassembler",
                                "-",   "-o",        path,      NULL};
    g_auto(process_result) built = {0};
    process_run(&(process_request){.argv = argv, .package = "gcc", .input = "ret\n"}, &built, NULL);
    *kernel = image_open(path, NULL, NULL);
    return *kernel == NULL;
}

static int close_kernel(void **kernel)
{
    image_free(*kernel);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(loads_cover_a_flat_memory),
                                       cmocka_unit_test(a_merge_covers_each_arm),
                                       cmocka_unit_test(a_widened_state_covers_every_pass)};
    return cmocka_run_group_tests(tests, open_kernel, close_kernel);
}
