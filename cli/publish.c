#include "cli/publish.h"

#include "cli/arguments.h"
#include "reports/output.h"
#include "reports/sarif.h"
#include "reports/text/render.h"
#include "reports/text/review_summary.h"
#include "reports/xml/html.h"
#include "reports/xml/junit.h"
#include "reports/xml/xml.h"

#include <unistd.h>

#define XML_PROLOGUE "\\A(\\xef\\xbb\\xbf)?(\\s|<\\?[^>]*>|<!--.*?-->)*+"

static const struct {
    size_t option;
    const char *name;
    char *(*render)(const node *report, GError **error);
    const char *opening; /* a regular expression for how such a report begins, in every release */
} FORMATS[] = {
    {offsetof(options, xml), "XML", xml_render, XML_PROLOGUE "<exitproof[\\s/>]"},
    {offsetof(options, html), "HTML", html_render,
     XML_PROLOGUE "<!DOCTYPE html.*<title>exitproof( [a-z]*)?: "},
    {offsetof(options, junit), "JUnit", junit_render, XML_PROLOGUE "<testsuites\\s+name=.exitproof.\\s"},
    {offsetof(options, sarif), "SARIF", sarif_render,
     "\\A(\\xef\\xbb\\xbf)?\\s*\\{.*\"driver\":\\s*\\{\\s*\"name\":\\s*\"exitproof\""},
    {offsetof(options, summary), "summary", review_summary_render, "\\A" REVIEW_SUMMARY_OPENING},
};

static const char *destination(const options *given, size_t format)
{
    return G_STRUCT_MEMBER(const char *, given, FORMATS[format].option);
}

/* A forgotten file name makes the first input the output, as in `--html /boot/vmlinuz-*`. */
static bool may_replace(const char *path, size_t format, GError **error)
{
    return output_replaceable(path, FORMATS[format].opening) ||
           fail(error,
                "%s: not overwritten, since it is not one of exitproof's %s reports; remove it, or name "
                "another file",
                path, FORMATS[format].name);
}

static bool is_input(arena *pool, const options *given, const char *path)
{
    const GPtrArray *inputs = arguments_inputs(pool, given);
    for (guint i = 0; i < inputs->len; i++) {
        if (output_spoils(path, inputs->pdata[i]))
            return true;
    }
    return false;
}

bool publish_prepare(arena *pool, const options *given, GError **error)
{
    for (size_t format = 0; format < G_N_ELEMENTS(FORMATS); format++) {
        const char *path = destination(given, format);
        if (!path)
            continue;
        if (is_input(pool, given, path))
            return fail(error, "%s: the report would overwrite an input", path);
        for (size_t other = 0; other < format; other++) {
            if (destination(given, other) && output_clashes(path, destination(given, other)))
                return fail(error, "%s: the report would overwrite another report", path);
        }
        if (!output_possible(path, error) || !may_replace(path, format, error))
            return false;
    }
    return true;
}

/* Found beforehand, since they must also go when there is no memory left to find them with. */
static const char *old_reports[G_N_ELEMENTS(FORMATS)];

void publish_find_old(arena *pool, const options *given)
{
    for (size_t format = 0; format < G_N_ELEMENTS(FORMATS); format++) {
        const char *path = destination(given, format);
        if (path && !is_input(pool, given, path) && access(path, W_OK) == 0 &&
            may_replace(path, format, NULL))
            old_reports[format] = arena_adopt(pool, output_occupant(path), g_free);
    }
}

void publish_withdraw(void)
{
    for (size_t format = 0; format < G_N_ELEMENTS(FORMATS); format++) {
        if (old_reports[format])
            unlink(old_reports[format]);
    }
}

/* The terminal view makes way for a report that goes to standard output. */
static int view_descriptor(const options *given)
{
    for (size_t format = 0; format < G_N_ELEMENTS(FORMATS); format++) {
        if (destination(given, format) && output_is_standard(destination(given, format)))
            return STDERR_FILENO;
    }
    return STDOUT_FILENO;
}

static bool show(const options *given, const node *report, GError **error)
{
    const int descriptor = view_descriptor(given);
    g_autofree char *view = text_render(report, text_wants_colour(descriptor), given->verbose);
    return output_send(descriptor, "standard output", view, error);
}

static bool save(const char *path, size_t format, const node *report, GError **error)
{
    g_autofree char *content = FORMATS[format].render(report, error);
    if (!content || !may_replace(path, format, error))
        return false;
    const bool had_report = g_steal_pointer(&old_reports[format]);
    g_autoptr(GError) cause = NULL;
    return output_write(path, content, &cause) ||
           fail(error, "%s%s", cause->message, had_report ? "; it still holds an earlier run's report" : "");
}

/* One failure does not lose the other views; the first is the one reported. */
bool publish(const options *given, const node *report, GError **error)
{
    bool whole = show(given, report, error);
    for (size_t format = 0; format < G_N_ELEMENTS(FORMATS); format++) {
        const char *path = destination(given, format);
        if (path && !save(path, format, report, whole ? error : NULL))
            whole = false;
    }
    return whole;
}
