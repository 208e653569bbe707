#include "reports/claim.h"

#include "spec/text/story.h"
#include "spec/x86/obligation.h"

#include <string.h>

static const claim_rule OTHER_RULES[] = {
    {"exit-accounted", "Every return instruction in the image is accounted for.",
     "An exit that no entry reaches must be shown to return only to the kernel, or be waived with a reason."},
    {"entry-explored", "Every path from an entry point was followed to its end.",
     "A path ends early at an instruction that is not modelled, at an unresolved jump or at a limit."},
    {"mutants-explained", "Every fault planted in the exit code is caught, or shown to be harmless.",
     "A planted fault that survives unexplained marks an instruction that the proof does not cover."},
    {"hook-contract", "A C exit hook meets its contract.",
     "Frama-C must prove every goal of the function, those for run-time errors included."},
    {"model-agreement", "The emulator does what the model of the return instructions predicts.",
     "A case that is neither agreed nor a known deviation means that the model or the emulator is wrong."},
    {"no-new-caveat", "A change brings no assumption or waiver that is not built in.",
     "What the new build takes for granted and the old did not is something that is no longer proved."},
    {"admitted-compared", "The frames that leave by a fast exit were compared between two builds.",
     "The comparison needs every path of both builds to be finished, and an answer from the solver."},
    {"entry-agreement", "The emulator does what the model of the ways into ring 0 predicts.",
     "A case that is neither agreed nor a known deviation means that the model or the emulator is wrong."},
    {"gate-checked", "A gate that was checked in the old build is checked in the new, or is gone.",
     "Nothing is proved of a gate that is waived, or of an entry's code that no known gate leads to."},
    {"no-lost-guarantee",
     "A change keeps every entry checked, every fast exit and register, and the frame and machine.",
     "These can be lost while no verdict falls."},
    {"hardening-kept",
     "Each entry still clears the registers, and runs the barriers and mitigations, that it did.",
     "No obligation speaks of speculation, so only a review sees such a loss."},
    {"commit-no-worse", "No commit of a series guarantees less than the one before it.",
     "A commit that a later one mends still breaks a bisection."},
    {"overall", "The result as a whole is proved.",
     "Holds what no other rule does: an unreadable image, an image without exits, a contradicted replay."},
    {0},
};

const claim_rule *claim_rules(arena *pool)
{
    claim_rule *rules = ARENA_NEW(pool, claim_rule, OBLIGATION_COUNT + G_N_ELEMENTS(OTHER_RULES));
    for (obligation which = 0; which < OBLIGATION_COUNT; which++)
        rules[which] = (claim_rule){obligation_id(which), obligation_claim(which), obligation_story(which)};
    memcpy(rules + OBLIGATION_COUNT, OTHER_RULES, sizeof OTHER_RULES);
    return rules;
}

const char *claim_part_name(const node *part)
{
    if (node_get(part, "file"))
        return node_get(part, "file");
    return node_get(part, "name") ? node_get(part, "name") : part->name;
}

GPtrArray *claim_caveats(const node *root, const char *element)
{
    GPtrArray *caveats = node_collect(root, element);
    for (guint i = caveats->len; i-- > 0;) {
        const node *owner = ((const node *)caveats->pdata[i])->parent;
        if (strcmp(owner->name, "caveat-change") == 0 ||
            (owner->parent && node_has(owner->parent, "side", "old")))
            g_ptr_array_remove_index(caveats, i);
    }
    return caveats;
}
