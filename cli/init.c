/* `exitproof init`: a commented profile, with what could be inferred filled in. */
#include "check/infer/call_plan.h"
#include "check/infer/setup.h"
#include "check/infer/setup_guess.h"
#include "check/infer/tables.h"
#include "check/proof/run.h"
#include "check/segment/frame_layout.h"
#include "check/segment/target_read.h"
#include "cli/check.h"
#include "cli/init_drafts.h"
#include "cli/init_round.h"
#include "result/address_text.h"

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

static const msr_write *constant_write(msr_write_list writes, uint32_t index, uint64_t used)
{
    EACH(write, writes) {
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

static void print_frame(GString *text, const check_target *target, check_worker *worker,
                        const entry_point *entry)
{
    g_autoptr(segment) seg = segment_run(target, worker, entry, SEGMENT_ANY_FRAME, call_planner(NULL));
    if (seg->error || !layout_first(seg)->inferred)
        return;
    g_string_append(text,
                    "# Its frame, as inferred at the first call; a [frame] section can state another:\n#  ");
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (layout_first(seg)->saved & FIELD_BIT(each))
            g_string_append_printf(text, " %s@%" PRId64, field_name(each), layout_first(seg)->offset[each]);
    }
    g_string_append_c(text, '\n');
}

static void print_entry(GString *text, const check_target *target, check_worker *worker,
                        const entry_point *entry)
{
    g_string_append_printf(text, "\n[entry %s]\n", address_name(target, entry->address));
    g_string_append_printf(text,
                           "via = %s\n# clobbers = r10    ; registers that its SYSRET does not give back\n",
                           via_name(entry_via(entry)));
    print_frame(text, target, worker, entry);
}

static void print_missing_syscall(GString *text, const check_target *target, check_worker *worker,
                                  msr_write_list writes)
{
    const uint64_t guess = setup_guess_syscall(target, worker, writes);
    g_string_append_printf(
        text, "\n# No constant write of LSTAR was found. %s:\n# [entry %s]\n# via = syscall\n",
        guess ? "This one is a guess" : "Fill in", guess ? address_name(target, guess) : "syscall_entry");
}

static void print_stubs(GString *text, const check_target *target, address_list stubs, const char *name,
                        const char *keys)
{
    if (!stubs.count)
        return;
    g_auto(GStrv) lines = g_strsplit(draft_words(target, stubs), "\n", 0);
    g_autofree char *words = g_strjoinv("\n# ", lines);
    g_string_append_printf(text, "# [entry %s]\n# symbols = %s\n# via = interrupt\n%s", name, words, keys);
}

/* They stay comments, since a proof with them rests on the user's word. */
static void print_missing_gates(GString *text, const check_target *target, check_worker *worker,
                                msr_write_list writes)
{
    const machine_tables *tables = &target->tables;
    const guessed_stubs guess =
        tables->gates.count ? (guessed_stubs){0} : setup_guess_stubs(target, worker, writes);
    if (tables->doubt)
        g_string_append_printf(text, "\n# The IDT is in doubt: %s.\n", tables->doubt);
    if (tables->gates.count) {
        g_string_append_printf(
            text,
            "# Naming one interrupt says that there are no gates but the %u that were read "
            "and those named. If so, add:\n# [entry %s]\n# via = interrupt\n# from = both\n",
            tables->gates.count, address_name(target, tables->gates.at[0].through.address));
    } else if (guess.plain.count) {
        g_string_append_printf(text, "%s# No gate was read. These are guesses; correct and add them:\n",
                               tables->doubt ? "" : "\n");
        print_stubs(text, target, guess.plain, "interrupts", "# from = both\n");
        print_stubs(text, target, guess.with_error_code, "faults", "# from = both\n# error-code = yes\n");
        print_stubs(text, target, guess.calls, "system-calls", "# result = yes\n");
    } else if (tables->doubt) {
        g_string_append(text,
                        "# Fill in, for each gate:\n# [entry stub]\n# via = interrupt\n# from = both\n");
    }
}

static bool print_machine(GString *text, check_target *target, check_worker *worker, GError **error)
{
    const msr_write_list writes = setup_find_writes(target, worker);
    if (solver_out_of_time(worker->prover))
        return fail(error, "%s: %s", image_path(target->kernel), SOLVER_OUT_OF_TIME);
    tables_read(target, worker);
    if (!setup_choose_entries(target, worker, writes, error))
        return false;
    const msr_write *star = constant_write(writes, MSR_STAR, ~UINT64_C(0) << 32),
                    *fmask = constant_write(writes, MSR_FMASK, UINT32_MAX);
    target->facts.star = star ? star->value : target->facts.star;
    target->fmask = fmask ? fmask->value : 0x47700;
    g_string_append(text, "\n[machine]\n");
    print_msr(text, "star", star, target->facts.star);
    print_msr(text, "fmask", fmask, target->fmask);
    g_string_append(text, "# va-bits = 48 57\n"
                          "# These turn on no-pending-work, user-cr3 and buffers-cleared:\n"
                          "# work-flags = gs + 16\n# work-mask = 0xff\n# isolation = yes\n# user-cr3 = cr3 & "
                          "0x1000\n# verw = yes\n");
    bool has_syscall = false;
    EACH(entry, target->entries) {
        has_syscall = has_syscall || entry->rule.via == VIA_SYSCALL;
        if (!entry->gate)
            print_entry(text, target, worker, entry);
    }
    if (!has_syscall && (star || !target->entries.count))
        print_missing_syscall(text, target, worker, writes);
    if (target->tables.doubt || !target->tables.gates.count)
        print_missing_gates(text, target, worker, writes);
    return true;
}

bool command_init(const options *given, GError **error)
{
    g_autoptr(image) kernel = image_open(given->arguments[0], given->map, error);
    g_autoptr(arena) pool = arena_new();
    const check_options asked = command_check_options(given), settings = check_options_from_now(&asked);
    check_target *target = kernel ? target_new(pool, kernel, &settings, error) : NULL;
    if (!target)
        return false;
    g_autoptr(check_worker) worker = worker_new(target);
    g_autoptr(GString) text =
        g_string_new("# A profile for `exitproof check --profile`. exitproof(5) explains every key.\n");
    if (image_family(kernel))
        g_string_append_printf(
            text, "# The built-in profile for %s names the machine and the entries; this one adds to it.\n",
            image_family(kernel));
    else if (!print_machine(text, target, worker, error))
        return false;
    if (!image_family(kernel))
        init_draft_sections(text, target, worker);
    g_string_append(text, OPTIONAL_PARTS);
    return fputs(text->str, stdout) >= 0 || fail(error, "standard output: the profile could not be written");
}
