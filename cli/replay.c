/* exitproof replay: the model, or a saved report's counterexamples, on the emulators. */
#include "cli/command.h"
#include "diff/campaign.h"
#include "diff/confirm.h"
#include "reports/xml/xml.h"

static bool replay_saved(const options *given, node *report, GError **error)
{
    const char *const path = given->arguments[0];
    if (given->cases || given->seed)
        return fail(error, "%s: --cases and --seed generate cases, and do not go with a report", path);
    g_autoptr(node) saved = xml_read(path, error);
    if (!saved)
        return false;
    /* An earlier replay's summary would be stale, and an unreadable image is not this command's error. */
    for (const node *part = saved->first; part; part = part->next)
        if (!g_str_equal(part->name, "emulation") && !node_get(part, "error"))
            node_attach(report, node_copy(part));
    if (!confirm_report(report, given->emulator, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    confirm_summarise(report, node_add(report, "emulation"));
    return true;
}

static bool replay_cases(const options *given, node *report, GError **error)
{
    campaign plan = {.cases = given->cases,
                     .seed = given->seed,
                     .threads = given->jobs,
                     .timeout_seconds = given->solving.timeout_seconds,
                     .timings = given->timings};
    return emulator_choose(given->emulator, &plan.emulators, error) &&
           campaign_run(&plan, node_add(report, "emulation"), error);
}

bool command_replay(const options *given, node *report, GError **error)
{
    if (!(given->argument_count ? replay_saved : replay_cases)(given, report, error))
        return false;
    node_worsen(report, node_verdict(node_child(report, "emulation")));
    return true;
}
