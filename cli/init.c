/* `exitproof init`: a commented profile, with what could be inferred filled in. */
#include "check/infer/setup.h"
#include "check/proof/callee.h"
#include "check/segment/exit_paths.h"
#include "cli/check.h"

#include <stdio.h>

static const char OPTIONAL_PARTS[] = "\n# What the kernel guarantees away from the exit. Each line is "
                                     "printed in every report, so add only what is true.\n"
                                     "[assume]\n"
                                     "# top-page-unmapped = rip < 0x7ffffffff000\n"
                                     "# no-debugger = !TF && !RF\n"
                                     "\n# A callee that is kinder than the default summary.\n"
                                     "# [call handler]\n"
                                     "# interrupts = off\n"
                                     "# reason = It ends with CLI.\n"
                                     "\n# An exit that is not to be checked.\n"
                                     "# [waive first-task]\n"
                                     "# exits = start_user_mode\n"
                                     "# reason = It runs once, with a constant frame.\n";

static const msr_write *constant_write(const GArray *writes, uint32_t index, uint64_t used)
{
    for (guint i = 0; i < writes->len; i++) {
        const msr_write *write = &g_array_index(writes, msr_write, i);
        if (write->index == index && !(used & ~write->known))
            return write;
    }
    return NULL;
}

static void print_msr(GString *text, const char *key, const msr_write *write, uint64_t usual)
{
    if (write)
        g_string_append_printf(text, "%s = 0x%" PRIx64 "\n", key, write->value);
    else
        g_string_append_printf(text, "# No constant write was found. Fill in:\n# %s = 0x%" PRIx64 "\n", key,
                               usual);
}

static void print_frame(GString *text, const plan *course, workshop *shop, const way_in *way)
{
    g_autoptr(trial) run = trial_run(course, shop, way, TRIAL_ANY_FRAME, NULL);
    if (run->error || !run->shape.inferred)
        return;
    routes_of(run);
    g_string_append(text,
                    "# Its frame, as inferred at the first call; a [frame] section can state another:\n#  ");
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (run->shape.saved & FIELD_BIT(each))
            g_string_append_printf(text, " %s@%" PRId64, field_name(each), run->shape.offset[each]);
    }
    g_string_append_c(text, '\n');
}

static void print_entry(GString *text, const plan *course, workshop *shop, const way_in *way)
{
    if (g_regex_match_simple("^[A-Za-z0-9_.$]+\\z", way->name, G_REGEX_RAW, 0))
        g_string_append_printf(text, "\n[entry %s]\n", way->name);
    else
        g_string_append_printf(text, "\n[entry 0x%" PRIx64 "]\n", way->address);
    g_string_append_printf(text,
                           "via = %s\n# clobbers = r10    ; registers that its SYSRET does not give back\n",
                           via_name(way->rule.via));
    print_frame(text, course, shop, way);
}

static bool print_machine(GString *text, plan *course, workshop *shop, GError **error)
{
    g_autoptr(node) inferred = node_new("image");
    const GArray *writes = setup_find_writes(course, shop);
    if (!setup_choose_entries(course, writes, inferred, error))
        return false;
    const msr_write *star = constant_write(writes, MSR_STAR, ~UINT64_C(0) << 32),
                    *fmask = constant_write(writes, MSR_FMASK, UINT32_MAX);
    course->facts.star = star ? star->value : course->facts.star;
    course->fmask = fmask ? fmask->value : 0x47700;
    g_string_append(text, "\n[machine]\n");
    print_msr(text, "star", star, course->facts.star);
    print_msr(text, "fmask", fmask, course->fmask);
    g_string_append(text, "# va-bits = 48 57\n"
                          "# These turn on no-pending-work, user-cr3 and buffers-cleared:\n"
                          "# work-flags = gs + 16\n# work-mask = 0xff\n# isolation = yes\n# user-cr3 = cr3 & "
                          "0x1000\n# verw = yes\n");
    for (guint i = 0; i < course->ways->len; i++)
        print_entry(text, course, shop, &g_array_index(course->ways, way_in, i));
    if (!course->ways->len)
        g_string_append(
            text,
            "\n# No constant write of LSTAR was found. Fill in:\n# [entry syscall_entry]\n# via = syscall\n");
    return true;
}

bool command_init(const options *given, GError **error)
{
    g_autoptr(image) kernel = image_open(given->arguments[0], given->map, error);
    g_autoptr(arena) pool = arena_new();
    const check_options settings = command_check_options(given);
    plan *course = kernel ? plan_new(pool, kernel, &settings, error) : NULL;
    if (!course)
        return false;
    g_autoptr(workshop) shop = workshop_new(course);
    g_autoptr(GString) text =
        g_string_new("# A profile for `exitproof check --profile`. exitproof(5) explains every key.\n");
    if (image_family(kernel))
        g_string_append_printf(
            text, "# The built-in profile for %s names the machine and the entries; this one adds to it.\n",
            image_family(kernel));
    else if (!print_machine(text, course, shop, error))
        return false;
    g_string_append(text, OPTIONAL_PARTS);
    return fputs(text->str, stdout) >= 0 || fail(error, "standard output: the profile could not be written");
}
