#include "reports/text/render.h"

#include "reports/text/image.h"

#include <string.h>
#include <unistd.h>

static const struct {
    const char *element;
    void (*view)(page *out, const node *part);
} VIEWS[] = {
    {"policy", text_policy}, {"hooks", text_hooks},   {"emulation", text_emulation},
    {"image", text_image},   {"review", text_review},
};

bool text_wants_colour(int descriptor)
{
    const char *refusal = g_getenv("NO_COLOR");
    return isatty(descriptor) && !(refusal && *refusal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void show_part(page *out, const node *part)
{
    const node *first_image = node_child(part->parent, "image");
    if (strcmp(part->name, "image") == 0 && node_sibling(first_image) && !out->verbose) {
        text_gap(out);
        text_image_briefly(out, part);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(VIEWS); i++) {
        if (strcmp(part->name, VIEWS[i].element) == 0) {
            text_gap(out);
            VIEWS[i].view(out, part);
        }
    }
}

char *text_render(const node *report, bool colour, bool verbose)
{
    g_autoptr(arena) pool = arena_new();
    page out = {g_string_new(NULL), pool, colour, verbose};
    for (const node *part = report->first; part; part = part->next)
        show_part(&out, part);
    text_images(&out, report);
    if (node_get(report, "seconds"))
        text_line(&out, 0, "took %s s", node_get(report, "seconds"));
    if (g_str_has_suffix(out.text->str, "\n\n"))
        g_string_truncate(out.text, out.text->len - 1);
    return g_string_free(out.text, FALSE);
}
