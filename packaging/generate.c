/* Fills in the man page and the completion script from the option table.
 * usage: generate TEMPLATE OUTPUT */
#include "base/version.h"
#include "cli/options.h"
#include "spec/x86/obligation.h"

static void append_roff(GString *out, const char *format, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "-", "\\-", 0);
    g_autoptr(GString) line = g_string_new(format);
    g_string_replace(line, "TEXT", escaped->str, 1);
    g_string_append(out, line->str);
}

static void man_commands(GString *out)
{
    for (command which = 0; which < COMMAND_COUNT; which++) {
        append_roff(out, ".TP\n\\fBexitproof TEXT\\fR", COMMANDS[which].name);
        append_roff(out, " TEXT\n", COMMANDS[which].operands);
        append_roff(out, "TEXT\n", COMMANDS[which].summary);
    }
}

static void man_options(GString *out)
{
    for (const option_entry *entry = OPTIONS; entry->name; entry++) {
        g_autofree char *synopsis = option_synopsis(entry);
        append_roff(out, ".TP\n\\fBTEXT\\fR\n", synopsis);
        append_roff(out, "TEXT\n.br\n", entry->help);
        const char *separator = "(";
        for (command which = 0; which < COMMAND_COUNT; which++) {
            if (option_applies(entry, which)) {
                g_string_append_printf(out, "%s%s", separator, COMMANDS[which].name);
                separator = ", ";
            }
        }
        g_string_append(out, ")\n");
    }
}

static void bash_commands(GString *out)
{
    for (command which = 0; which < COMMAND_COUNT; which++)
        g_string_append_printf(out, "%s ", COMMANDS[which].name);
}

static void bash_options(GString *out)
{
    for (command which = 0; which < COMMAND_COUNT; which++) {
        g_string_append_printf(out, "  %s) options='", COMMANDS[which].name);
        for (const option_entry *entry = OPTIONS; entry->name; entry++) {
            if (option_applies(entry, which))
                g_string_append_printf(out, " --%s", entry->name);
        }
        g_string_append(out, "' ;;\n");
    }
}

static void bash_values(GString *out)
{
    for (const option_entry *entry = OPTIONS; entry->name; entry++) {
        if (entry->kind == VALUE_NONE || entry->kind == VALUE_INPUT || entry->kind == VALUE_OUTPUT)
            continue;
        g_string_append_printf(out, "  --%s", entry->name);
        if (entry->letter)
            g_string_append_printf(out, " | -%c", entry->letter);
        g_autofree char *words = g_strdup(entry->kind == VALUE_CHOICE ? entry->placeholder : "");
        g_string_append_printf(out, ") offer=(%s-W '%s') ;;\n", entry->kind == VALUE_FOLDER ? "-d " : "",
                               g_strdelimit(words, "|", ' '));
    }
}

static void bash_obligations(GString *out)
{
    for (obligation which = 0; which < OBLIGATION_COUNT; which++)
        g_string_append_printf(out, "%s ", obligation_id(which));
}

static void version(GString *out)
{
    g_string_append(out, EXITPROOF_VERSION);
}

static const struct {
    const char *mark;
    void (*fill)(GString *out);
} MARKS[] = {
    {"@MAN_COMMANDS@\n", man_commands},
    {"@MAN_OPTIONS@\n", man_options},
    {"@COMMANDS@", bash_commands},
    {"  @OPTIONS@\n", bash_options},
    {"  @VALUES@\n", bash_values},
    {"@OBLIGATIONS@", bash_obligations},
    {"@VERSION@", version},
};

int main(int count, char **words)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *template = NULL;
    if (count == 3 && g_file_get_contents(words[1], &template, NULL, &error)) {
        g_autoptr(GString) text = g_string_new(template);
        for (size_t i = 0; i < G_N_ELEMENTS(MARKS); i++) {
            g_autoptr(GString) filling = g_string_new(NULL);
            MARKS[i].fill(filling);
            g_string_replace(text, MARKS[i].mark, filling->str, 0);
        }
        if (g_file_set_contents(words[2], text->str, -1, &error))
            return 0;
    }
    g_printerr("generate: %s\n", error ? error->message : "usage: generate TEMPLATE OUTPUT");
    return 1;
}
