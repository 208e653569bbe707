#include "harness/driver.h"
#include "harness/guest/layout.h"

/* The display must be named: another of Debian's, rfb, listens on the network. */
static const char SETTINGS[] = "display_library: term\n"
                               "memory: guest=%d, host=%d\n"
                               "romimage: file=" DRIVER_ROM "\n"
                               "vgaromimage: file=video.rom\n"
                               "optramimage1: file=image, address=%#x\n"
                               "cpu: model=tigerlake, ips=100000000, reset_on_triple_fault=0\n"
                               "clock: sync=none, time0=946684800\n"
                               "sound: driver=dummy\n"
                               "speaker: enabled=0\n"
                               "magic_break: enabled=1\n"
                               "log: -\n"
                               "panic: action=fatal\n"
                               "error: action=ignore\n"
                               "info: action=ignore\n";

/* Bochs insists on a video ROM, which nothing here calls: a signature, a length, RETF and a checksum. */
static const unsigned char VIDEO_ROM[512] = {0x55, 0xaa, 0x01, 0xcb, 0x35};

/* From 3.0 the debugger is in every build, and must be asked for. Earlier versions refuse the option. */
static bool ask_about_debugger(process_request request, bool *needs_option, GError **error)
{
    enum { UNASKED, NO, YES };
    static int answer;
    if (g_atomic_int_get(&answer) == UNASKED) {
        g_auto(process_result) help = {0};
        request.argv = (const char *const[]){"bochs-bin", "--help", NULL};
        if (!process_run(&request, &help, error))
            return false;
        if (help.timed_out)
            return fail(error, "bochs hung, and was killed at its time limit");
        g_atomic_int_set(&answer, strstr(help.errors, " -debugger ") ? YES : NO);
    }
    *needs_option = g_atomic_int_get(&answer) == YES;
    return true;
}

static bool run_bochs(platform where G_GNUC_UNUSED, scratch *folder, size_t output_size,
                      process_request request, process_result *result, GError **error)
{
    g_autofree char *settings = g_strdup_printf(SETTINGS, GUEST_MEGABYTES, GUEST_MEGABYTES, GUEST_IMAGE);
    g_autofree char *script =
        g_strdup_printf("c\nwritemem \"output\" %#x %zu\nq\n", GUEST_STATUS, output_size);
    request.package = "bochs (with bochs-term)";
    request.environment = (const char *const[]){"TERM=dumb", NULL};
    bool needs_option = false;
    if (!ask_about_debugger(request, &needs_option, error))
        return false;
    request.argv = (const char *const[]){
        "bochs-bin", "-q", "-f", "settings", "-rc", "script", needs_option ? "-debugger" : NULL, NULL};
    return scratch_write(folder, "settings", settings, -1, error) &&
           scratch_write(folder, "script", script, -1, error) &&
           scratch_write(folder, "video.rom", VIDEO_ROM, sizeof VIDEO_ROM, error) &&
           process_run(&request, result, error);
}

const driver BOCHS_DRIVER = {
    .name = "bochs", .image_file = "image", .output_file = "output", .run = run_bochs};
