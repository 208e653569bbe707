#include "cli/publish.h"

#include "cli/arguments.h"
#include "reports/output.h"
#include "reports/sarif.h"
#include "reports/text/render.h"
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

bool publish_prepare(arena *pool, const options *given, GError **error)
{
    GPtrArray *taken = arguments_inputs(pool, given);
    const guint inputs = taken->len;
    for (size_t format = 0; format < G_N_ELEMENTS(FORMATS); format++) {
        const char *path = destination(given, format);
        if (!path)
            continue;
        for (guint i = 0; i < taken->len; i++) {
            if (output_clashes(path, taken->pdata[i]))
                return fail(error, "%s: the report would overwrite %s", path,
                            i < inputs ? "an input" : "another report");
        }
        if (!output_possible(path, error) || !may_replace(path, format, error))
            return false;
        g_ptr_array_add(taken, (void *)path);
    }
    return true;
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
    return content && may_replace(path, format, error) && output_write(path, content, error);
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
