#include "review/profiles.h"

#include "review/loss.h"
#include "review/wording.h"

static const profile *rules_of(const matching *all, build_side which)
{
    return all->of[which]->target->rules;
}

static bool is_users(const matching *all, build_side which, const ini_setting *line)
{
    return line && g_strcmp0(line->file, all->of[which]->target->options->profile_path) == 0;
}

/* Either line may be NULL. What the built-in profile says may differ between two versions of a kernel. */
static void compare_lines(node *review, const matching *all, loss_kind kind, const ini_setting *old,
                          const ini_setting *new)
{
    if (!is_users(all, SIDE_OLD, old) && !is_users(all, SIDE_NEW, new))
        return;
    if (!old || !new)
        loss_record(review, kind, EFFECT_WORSE, NULL, "the profile %s says %s = %s",
                    old ? "no longer" : "now", (old ? old : new)->key, (old ? old : new)->value);
    else if (!g_str_equal(wording_of_text(all, SIDE_OLD, old->value),
                          wording_of_text(all, SIDE_NEW, new->value)))
        loss_record(review, kind, EFFECT_WORSE, NULL, "the profile's %s is now %s, and was %s", new->key,
                    new->value, old->value);
}

static const ini_setting *line_of(const formula *given)
{
    return given ? given->setting : NULL;
}

/* A name that only one profile has makes its difference where it is used. */
static void compare_definition(node *review, const matching *all, const named_value *old,
                               const named_value *new)
{
    if (old && new)
        compare_lines(review, all, LOSS_DEFINITION, line_of(old->value), line_of(new->value));
}

static void compare_definitions(node *review, const matching *all)
{
    const profile *old = rules_of(all, SIDE_OLD), *new = rules_of(all, SIDE_NEW);
    EACH(each, new->defines)
        compare_definition(review, all, profile_find(old->defines, each->head.id),
                           profile_find(new->defines, each->head.id));
    EACH(each, new->features)
        compare_definition(review, all, profile_find(old->features, each->head.id),
                           profile_find(new->features, each->head.id));
}

static void compare_widths(node *review, const matching *all)
{
    const unsigned lost = all->of[SIDE_OLD]->target->facts.widths & ~all->of[SIDE_NEW]->target->facts.widths;
    if (lost)
        loss_record(review, LOSS_MACHINE, EFFECT_WORSE, NULL,
                    "nothing is proved for %s-bit addresses any more", lost & VA_BITS_48 ? "48" : "57");
}

/* An MSR that the image writes was read from it, and the obligations judge its value. */
static void compare_registers(node *review, const matching *all)
{
    const check_target *old = all->of[SIDE_OLD]->target, *new = all->of[SIDE_NEW]->target;
    if (new->rules->star && old->facts.star != new->facts.star)
        compare_lines(review, all, LOSS_MACHINE, old->rules->star, new->rules->star);
    if (new->rules->sysenter_cs && old->facts.sysenter_cs != new->facts.sysenter_cs)
        compare_lines(review, all, LOSS_MACHINE, old->rules->sysenter_cs, new->rules->sysenter_cs);
    if (new->rules->machine.fmask && old->fmask != new->fmask)
        compare_lines(review, all, LOSS_MACHINE, line_of(old->rules->machine.fmask),
                      line_of(new->rules->machine.fmask));
}

/* The other keys show among the assumptions. */
static void compare_machines(node *review, const matching *all)
{
    const machine_rule *old = &rules_of(all, SIDE_OLD)->machine, *new = &rules_of(all, SIDE_NEW)->machine;
    const formula *const keys[][SIDE_COUNT] = {{old->la57, new->la57},
                                               {old->shared_cr3, old->shared_cr3 ? new->shared_cr3 : NULL},
                                               {old->second_gdt, new->second_gdt},
                                               {old->work_loop, new->work_loop}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        compare_lines(review, all, LOSS_MACHINE, line_of(keys[i][SIDE_OLD]), line_of(keys[i][SIDE_NEW]));
    if (old->enter_by_name != CHOICE_YES && new->enter_by_name == CHOICE_YES)
        loss_record(review, LOSS_MACHINE, EFFECT_WORSE, NULL,
                    "the profile now says enter-by-name = yes, so callees are trusted unread");
}

void profiles_compare(node *review, const matching *all)
{
    compare_widths(review, all);
    compare_registers(review, all);
    compare_machines(review, all);
    compare_definitions(review, all);
}
