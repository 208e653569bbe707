/* exitproof explain */
#include "cli/command.h"

#include "base/spelling.h"
#include "reports/text/text.h"
#include "spec/text/story.h"
#include "spec/x86/obligation.h"

#include <stdio.h>

static bool reject(const char *id, GError **error)
{
    const char *known[OBLIGATION_COUNT + 1] = {0};
    for (obligation each = 0; each < OBLIGATION_COUNT; each++)
        known[each] = obligation_id(each);
    return fail(error, "unknown obligation '%s'; the nearest is '%s'", id, spelling_nearest(id, known));
}

static void write_paragraph(page *out, const char *text)
{
    text_gap(out);
    text_field(out, 0, "why", "%s", text);
}

bool command_explain(const options *given, GError **error)
{
    obligation asked = OBLIGATION_COUNT;
    if (given->argument_count && !obligation_parse(given->arguments[0], &asked))
        return reject(given->arguments[0], error);
    g_autoptr(arena) pool = arena_new();
    g_autoptr(GString) text = g_string_new(NULL);
    page out = {.text = text, .pool = pool};
    for (obligation each = 0; each < OBLIGATION_COUNT; each++) {
        if (each == asked || asked == OBLIGATION_COUNT)
            text_line(&out, 0, "%s: %s", obligation_id(each), obligation_claim(each));
    }
    if (asked != OBLIGATION_COUNT)
        write_paragraph(&out, obligation_story(asked));
    (void)fputs(text->str, stdout);
    return true;
}
