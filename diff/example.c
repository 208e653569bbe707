#include "diff/example.h"

#include "check/explain/counterexample.h"
#include "smt/term/model.h"

/* A check's counterexample is in an <obligation>, and a review's in a <change>. */
static obligation obligation_broken(const node *element)
{
    const node *const parent = g_str_equal(element->name, "counterexample") ? element->parent : NULL;
    const char *const id =
        parent ? node_get(parent, g_str_equal(parent->name, "obligation") ? "id" : "obligation") : NULL;
    obligation which;
    return id && obligation_parse(id, &which) ? which : OBLIGATION_COUNT;
}

/* A <finding> is a fault that the return instruction's model does not see. */
static bool is_unfounded(const example *given, const machine *cpu, const return_pair *leaving)
{
    return given->broken <= OBLIGATION_NO_KERNEL_FAULT && !node_child(given->element, "finding") &&
           term_is_true(return_pair_keeps(cpu, leaving, given->broken));
}

example *example_read(arena *pool, node *element, GError **error)
{
    g_autoptr(term_store) store = term_store_new();
    machine cpu;
    return_pair leaving;
    if (!counterexample_load(store, element, &cpu, &leaving, error))
        return NULL;
    example *const given = ARENA_NEW(pool, example, 1);
    *given = (example){element,
                       obligation_broken(element),
                       .amd = term_is_true(cpu.amd),
                       .la57 = term_is_true(cpu.la57),
                       .cases = {case_of_return_pair(&cpu, &leaving, PROBE_FETCH),
                                 case_of_return_pair(&cpu, &leaving, PROBE_BREAKPOINT)},
                       .clobbers = leaving.clobbers};
    given->unfounded = is_unfounded(given, &cpu, &leaving);
    for (unsigned which = 0; which < REGISTER_COUNT; which++)
        given->registers[which] = leaving.reference.word[which]->value;

    const node *const run = node_child(element, "run");
    if (!run)
        return given;
    given->run = run_read(pool, run, error);
    if (!given->run)
        return NULL;
    given->run->request.setup = given->cases[0].way[WAY_EXIT].setup;
    return given;
}

platform example_platform(const example *given, emulator which)
{
    const platform exact = {.which = which, .amd = given->amd, .la57 = given->la57};
    return platform_exists(exact) ? exact : (platform){.which = which};
}

const char *example_obstacle(const example *given, platform where)
{
    for (way each = 0; each < WAY_COUNT; each++) {
        const trial *const tried = &given->cases[0].way[each];
        if (!setup_fits(&tried->setup))
            return "a selector is one of the guest's own";
        if (tried->instruction == TRY_IRETQ && (tried->popped.cs & 3) != 3)
            return "the frame does not return to ring 3";
    }
    return given->run ? run_obstacle(given->run, where) : NULL;
}
