/* misadvise IMAGE summarise|enter|lose: proves the first entry on bad advice about every call but the
 * handler's, and prints the verdict and its reasons. `lose` drops a path behind the executor's back. */
#include "check/infer/call_plan.h"
#include "check/proof/discharge.h"
#include "result/check.h"

static call_plan plan_badly(void *context, segment *seg, state *now, const call_site *call)
{
    const char *how = context;
    if (!now->frame_base)
        return call_planner(NULL).plan_call(NULL, seg, now, call);
    if (g_str_equal(how, "lose"))
        now->path = segment_truth(seg, false);
    return (call_plan){.entered = segment_truth(seg, g_str_equal(how, "enter"))};
}

int main(int count, char **arguments)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(image) kernel = count == 3 ? image_open(arguments[1], NULL, &error) : NULL;
    g_autoptr(arena) pool = arena_new();
    g_autoptr(node) report = NULL;
    const check_target *target =
        kernel ? check_prepare(pool, kernel, &(check_options){0}, &report, &error) : NULL;
    if (!target || !target->entries.count) {
        g_printerr("%s\n", error ? error->message : "usage: misadvise IMAGE summarise|enter|lose");
        return 2;
    }
    g_autoptr(check_worker) worker = worker_new(target);
    g_autoptr(entry_result) result = entry_prove(target, worker, target->entries.at,
                                                 (advisor){.plan_call = plan_badly, .context = arguments[2]});
    g_print("%s\n", verdict_name(entry_verdict(result)));
    EACH(each, result->finished.doubts)
        g_print("%s\n", each->text);
    return 0;
}
