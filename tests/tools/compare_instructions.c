/* Compares every modelled instruction form with an oracle, and fails if one differs or was never compared.
 * usage: compare_instructions SPECIMENS_A_FORM SEED [GUEST]     (with a guest, the forms that need Bochs) */
#include "exec/text/instruction_text.h"
#include "tests/support/test_case.h"

#include <malloc.h>
#include <stdio.h>

enum { BATCH = 5000, MOST_ATTEMPTS = 40, VECTOR_DIVIDE = 0 };

typedef struct {
    GRand *random;
    test_case_oracle *oracle;
    char *guest;
    unsigned test_cases_a_form;
    GArray *batch;
    GHashTable *compared; /* names of forms */
    GHashTable *reported; /* rows */
    size_t agreed, faulted, failures;
} campaign;

/* A divide error is outside the model. So is the #UD that processors disagree on: for a NOP that is reserved,
 * or a prefix that means nothing. Every form must still be compared at least once. */
static bool is_excused(const test_case *done)
{
    const instruction *decoded = &done->decoded;
    if (done->after.vector == VECTOR_DIVIDE)
        return decoded->mnemonic == ZYDIS_MNEMONIC_DIV || decoded->mnemonic == ZYDIS_MNEMONIC_IDIV;
    return done->after.vector == VECTOR_INVALID_OPCODE &&
           (decoded->mnemonic == ZYDIS_MNEMONIC_NOP || decoded->prefix_count > 0);
}

static void report(const test_case *done, const char *difference)
{
    g_autofree char *text = instruction_text(&done->decoded);
    printf("%s: %s\n  bytes", text, difference);
    for (unsigned i = 0; i < done->decoded.length; i++)
        printf(" %02x", done->decoded.bytes[i]);
    printf("\n  from");
    for (unsigned i = 0; i < WORD_COUNT; i++)
        printf(" %lx", done->before.word[i]);
    printf("\n");
}

static void judge(campaign *all, const test_case *done)
{
    if (is_excused(done)) {
        all->faulted++;
        return;
    }
    g_hash_table_add(all->compared, test_case_form_name(&done->decoded));
    g_autofree char *difference = test_case_disagreement(done, all->random);
    if (!difference) {
        all->agreed++;
        return;
    }
    all->failures++;
    if (g_hash_table_add(all->reported, (void *)done->decoded.row))
        report(done, difference);
}

static void run_batch(campaign *all)
{
    all->oracle(&g_array_index(all->batch, test_case, 0), all->batch->len, all->guest);
    for (guint i = 0; i < all->batch->len; i++)
        judge(all, &g_array_index(all->batch, test_case, i));
    g_array_set_size(all->batch, 0);
}

static gboolean try_form(void *name, void *value, void *context)
{
    (void)name;
    campaign *all = context;
    const GArray *encodings = value;
    size_t made = 0;
    for (size_t tried = 0;
         made < all->test_cases_a_form && tried < (size_t)MOST_ATTEMPTS * all->test_cases_a_form; tried++) {
        const size_t which = g_rand_int(all->random) % encodings->len;
        test_case next;
        if (!test_case_generate(&next, (const uint8_t *)encodings->data + 16 * which, all->random))
            continue;
        if (all->batch->len == BATCH)
            run_batch(all);
        g_array_append_val(all->batch, next);
        made++;
    }
    return FALSE;
}

static gboolean demand_compared(void *name, void *value, void *context)
{
    (void)value;
    campaign *all = context;
    if (!g_hash_table_contains(all->compared, name)) {
        printf("%s: modelled, but never compared\n", (const char *)name);
        all->failures++;
    }
    return FALSE;
}

/* Guards against a form that the table lists and the sweep cannot reach. */
static void demand_listed(campaign *all, const isa_row *row)
{
    g_auto(GStrv) forms = g_strsplit(row->forms, " ", 0);
    for (char **form = forms; *form; form++) {
        bool found = false;
        for (unsigned width = 8; width <= 64; width *= 2) {
            g_autofree char *name =
                g_strdup_printf("%s %s %u", ZydisMnemonicGetString(row->mnemonic), *form, width);
            found = found || g_hash_table_contains(all->compared, name);
        }
        if (!found) {
            printf("%s %s: listed, but never compared\n", ZydisMnemonicGetString(row->mnemonic), *form);
            all->failures++;
        }
    }
}

int main(int argc, char **argv)
{
    /* Each case has a store of its own, and giving its pages back each time would triple the run's time. */
    mallopt(M_TRIM_THRESHOLD, 1 << 28);
    mallopt(M_MMAP_THRESHOLD, 1 << 25);
    g_assert_true(argc == 3 || argc == 4);
    const isa_oracle oracle = argv[3] ? ORACLE_BOCHS : ORACLE_HOST;
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)strtoul(argv[2], NULL, 0));
    g_autoptr(GArray) batch = g_array_new(FALSE, FALSE, sizeof(test_case));
    g_autoptr(GHashTable) compared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);
    campaign all = {
        .random = random,
        .oracle = argv[3] ? test_case_run_on_bochs : test_case_run_on_host,
        .guest = argv[3],
        .test_cases_a_form = (unsigned)strtoul(argv[1], NULL, 0),
        .batch = batch,
        .compared = compared,
        .reported = reported,
    };
    g_autoptr(GTree) forms = test_case_forms(random, oracle);
    g_tree_foreach(forms, try_form, &all);
    run_batch(&all);

    g_tree_foreach(forms, demand_compared, &all);
    size_t count = 0;
    const isa_row *rows = isa_rows(&count);
    for (size_t i = 0; i < count; i++)
        if (rows[i].oracle == oracle)
            demand_listed(&all, &rows[i]);
    printf("%u forms: %zu specimens agreed, %zu faulted as they may, %zu failures\n",
           g_hash_table_size(compared), all.agreed, all.faulted, all.failures);
    return all.failures > 0;
}
