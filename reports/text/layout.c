/* Lines, fields, tables and colour. */
#include "reports/text/text.h"

#include <string.h>

enum { PAGE_WIDTH = 78, LABEL_WIDTH = 13, HANGING_INDENT = 4, COLUMN_GAP = 2, SECOND_COLUMN = 28 };

#define PLAIN "\033[0m"

/* Columns on the screen. The only escapes are our own: the result tree holds none. */
static size_t width_of(const char *text, size_t size)
{
    size_t width = 0;
    for (const char *at = text; at < text + size; at = g_utf8_next_char(at)) {
        if (*at == '\033')
            at = strchr(at, 'm');
        else
            width += g_unichar_iswide(g_utf8_get_char(at)) ? 2 : 1;
    }
    return width;
}

static void pad(page *out, size_t count)
{
    g_string_append_printf(out->text, "%*s", (int)count, "");
}

static void end_line(page *out)
{
    while (out->text->len && out->text->str[out->text->len - 1] == ' ')
        g_string_truncate(out->text, out->text->len - 1);
    g_string_append_c(out->text, '\n');
}

/* Ends a line that stands at `column`. Words are never split, so that names can be searched for. */
static void wrap(page *out, size_t column, size_t margin, const char *words)
{
    for (bool first = true; *words; first = false) {
        size_t spaces = strspn(words, " ");
        const char *word = words + spaces;
        const size_t size = strcspn(word, " "), width = width_of(word, size);
        if (!first && size && column + spaces + width > PAGE_WIDTH) {
            end_line(out);
            column = 0;
            spaces = margin;
        }
        pad(out, spaces);
        g_string_append_len(out->text, word, (gssize)size);
        column += spaces + width;
        words = word + size;
    }
    end_line(out);
}

void text_line(page *out, unsigned indent, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    pad(out, indent);
    wrap(out, indent, indent + HANGING_INDENT, words);
}

void text_field(page *out, unsigned indent, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const size_t width = width_of(label, strlen(label)), column = MAX(width + 1, LABEL_WIDTH);
    pad(out, indent);
    g_string_append(out->text, label);
    pad(out, column - width);
    wrap(out, indent + column, indent + LABEL_WIDTH, words);
}

void text_beside(page *out, unsigned indent, const char *left, const char *right)
{
    size_t column = indent + width_of(left, strlen(left));
    pad(out, indent);
    if (column + COLUMN_GAP > SECOND_COLUMN) {
        wrap(out, indent, indent + HANGING_INDENT, left);
        column = 0;
    } else {
        g_string_append(out->text, left);
    }
    pad(out, SECOND_COLUMN - column);
    wrap(out, SECOND_COLUMN, SECOND_COLUMN + COLUMN_GAP, right);
}

void text_gap(page *out)
{
    if (out->text->len && !g_str_has_suffix(out->text->str + out->text->len - MIN(out->text->len, 2), "\n\n"))
        g_string_append_c(out->text, '\n');
}

GPtrArray *text_rows(page *out)
{
    return arena_pointers(out->pool);
}

void text_row(page *out, GPtrArray *rows, const char *first, ...)
{
    GPtrArray *cells = arena_pointers(out->pool);
    va_list arguments;
    va_start(arguments, first);
    for (const char *cell = first; cell; cell = va_arg(arguments, const char *))
        g_ptr_array_add(cells, arena_printf(out->pool, "%s", cell));
    va_end(arguments);
    g_ptr_array_add(rows, cells);
}

/* A row's last cell may run on, so it does not widen its column. */
static GArray *column_widths(page *out, const GPtrArray *rows)
{
    GArray *widths = arena_array(out->pool, sizeof(size_t));
    for (guint row = 0; row < rows->len; row++) {
        const GPtrArray *cells = rows->pdata[row];
        for (guint i = 0; i + 1 < cells->len; i++) {
            const size_t width = width_of(cells->pdata[i], strlen(cells->pdata[i])) + COLUMN_GAP;
            if (i == widths->len)
                g_array_append_val(widths, width);
            g_array_index(widths, size_t, i) = MAX(g_array_index(widths, size_t, i), width);
        }
    }
    return widths;
}

void text_table(page *out, unsigned indent, const GPtrArray *rows)
{
    const GArray *widths = column_widths(out, rows);
    for (guint row = 0; row < rows->len; row++) {
        const GPtrArray *cells = rows->pdata[row];
        size_t column = indent;
        pad(out, indent);
        for (guint i = 0; i + 1 < cells->len; i++) {
            const char *cell = cells->pdata[i];
            g_string_append(out->text, cell);
            pad(out, g_array_index(widths, size_t, i) - width_of(cell, strlen(cell)));
            column += g_array_index(widths, size_t, i);
        }
        const char *last = cells->pdata[cells->len - 1];
        /* In a narrow last column, one long line reads better than a word a line. */
        if (column > PAGE_WIDTH * 2 / 3)
            g_string_append(out->text, last);
        wrap(out, column, column, column > PAGE_WIDTH * 2 / 3 ? "" : last);
    }
}

const char *text_get(const node *element, const char *name)
{
    const char *value = node_get(element, name);
    return value ? value : "";
}

const char *text_of(const node *element)
{
    return element && element->text ? element->text : "";
}

const char *text_place(const node *element)
{
    return text_get(element, node_get(element, "location") ? "location" : "address");
}

const char *text_source(page *out, const node *element)
{
    const char *file = node_get(element, "file");
    return file ? arena_printf(out->pool, "  (%s:%s)", file, text_get(element, "line")) : "";
}

const char *text_bold(page *out, const char *words)
{
    return out->colour ? arena_printf(out->pool, "\033[1m%s" PLAIN, words) : words;
}

const char *text_coloured(page *out, verdict value, const char *words)
{
    static const char *const COLOURS[] = {
        [VERDICT_NOT_APPLICABLE] = "2", [VERDICT_PROVED] = "32",    [VERDICT_WAIVED] = "36",
        [VERDICT_UNKNOWN] = "1;33",     [VERDICT_REFUTED] = "1;31",
    };
    return out->colour ? arena_printf(out->pool, "\033[%sm%s" PLAIN, COLOURS[value], words) : words;
}

const char *text_verdict(page *out, const node *element)
{
    return text_coloured(out, node_verdict(element), verdict_name(node_verdict(element)));
}

const char *text_count(page *out, uint64_t count, const char *noun)
{
    if (count != 1 && g_str_has_suffix(noun, "y"))
        return arena_printf(out->pool, "%" PRIu64 " %.*sies", count, (int)strlen(noun) - 1, noun);
    return arena_printf(out->pool, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *text_join(page *out, const GPtrArray *words, const char *separator)
{
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < words->len; i++)
        g_string_append_printf(joined, "%s%s", i ? separator : "", (const char *)words->pdata[i]);
    return arena_adopt(out->pool, g_string_free(joined, FALSE), g_free);
}

const char *text_some(page *out, const GPtrArray *names)
{
    if (out->verbose || names->len <= MOST_NAMES + 1)
        return text_join(out, names, ", ");
    const GPtrArray first = {names->pdata, MOST_NAMES};
    return arena_printf(out->pool, "%s and %u more", text_join(out, &first, ", "), names->len - MOST_NAMES);
}

const char *text_few(page *out, const GPtrArray *names, const char *noun)
{
    return out->verbose || names->len <= MOST_NAMES ? text_join(out, names, ", ")
                                                    : text_count(out, names->len, noun);
}

const char *text_entry_name(page *out, const node *entry)
{
    return arena_printf(out->pool, "%s%s", text_get(entry, "name"),
                        node_has(entry, "from", "kernel") ? " from kernel mode" : "");
}
