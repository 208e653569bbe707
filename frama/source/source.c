#include "frama/source/source.h"

#include "base/input.h"
#include "frama/source/pattern.h"

#include <string.h>

#define LITERAL "\"(?:[^\"\\\\\\n]|\\\\.)*+\"|'(?:[^'\\\\\\n]|\\\\.)*+'"
#define COMMENT "/\\*.*?\\*/|//(?:\\\\\\n|[^\\n])*+"
#define PARENTHESES "(\\((?:[^()]++|(?-1))*+\\))"

#define IN_CODE(pattern) "(?:" COMMENT "|" LITERAL ")(*SKIP)(*FAIL)|" pattern

static const struct {
    const char *pattern, *what;
} DOUBTS[] = {
    {"\\?\\?[=/'()!<>-]", "a trigraph"},
    {"\\\\[ \\t\\f\\x0b]+\\n", "white space between a backslash and the end of its line"},
    {"\\r", "a carriage return within a line"},
    {"\\w(\\\\\\n)+[\\w\"]|[-+*/%<>=!&|^#:.\\\\](\\\\\\n)+[-+*/%<>=&|#:.\\n]",
     "a token that is split over lines"},
    {IN_CODE("%:|<%|%>|<:|:>"), "a digraph"},
    {IN_CODE("\\b(u8|[uUL])?R\""), "a raw string"},
    {IN_CODE("[\"']"), "a quote that is not closed"},
    {IN_CODE("[$\\x80-\\xff]|\\\\[uU]"), "a name with more than letters, digits and underscores"},
    {IN_CODE("\\b_Pragma\\b|#(?:\\s|\\\\\\n|/\\*.*?\\*/)*+pragma\\b(?![ \\t]+(once|GCC diagnostic)\\b)"),
     "a pragma"},
};

typedef struct conditional conditional;
struct conditional {
    const item *opening;
    int braces;
    const conditional *outer;
};

typedef struct {
    arena *pool;
    const char *file;
    GPtrArray *items;
    unsigned line;
    const char *comment;
    item *open;      /* the item whose end has not come yet */
    GString *so_far; /* and its text */
    int braces;
    const conditional *innermost;
} scanner;

GPtrArray *source_identifiers(arena *pool, const char *text)
{
    return pattern_matches(pool, "(?:" LITERAL ")(*SKIP)(*FAIL)|\\b([A-Za-z_]\\w*)", text);
}

unsigned source_count_lines(const char *start, const char *end)
{
    unsigned count = 0;
    for (const char *at = start; at < end; at++)
        count += *at == '\n';
    return count;
}

const char *source_load(arena *pool, const char *path, GError **error)
{
    enum { SIZE_LIMIT = 64 << 20 };
    g_autofree char *bytes = input_text(path, SIZE_LIMIT, error);
    if (!bytes)
        return NULL;
    return pattern_replace(pool, "\\A\\xef\\xbb\\xbf|\\r(?=\\n)", bytes, "");
}

static const char *first_match(scanner *scan, const char *pattern, const char *text)
{
    const GPtrArray *found = pattern_matches(scan->pool, pattern, text);
    return found->len > 0 ? found->pdata[0] : "";
}

static item *new_item(scanner *scan)
{
    item *made = ARENA_NEW(scan->pool, item, 1);
    *made = (item){.name = "", .file = scan->file, .line = scan->line, .comment = scan->comment};
    made->within = scan->innermost ? scan->innermost->opening : NULL;
    return made;
}

/* Only one branch of a conditional is compiled, so each starts at the same depth of braces. */
static void add_conditional(scanner *scan, item *line, const char *word)
{
    if (g_str_has_prefix(word, "if")) {
        line->group = line;
        conditional *inner = ARENA_NEW(scan->pool, conditional, 1);
        *inner = (conditional){.opening = line, .braces = scan->braces, .outer = scan->innermost};
        scan->innermost = inner;
    } else if (scan->innermost) {
        line->group = line->within;
        if (scan->open && scan->open->within == line->group && scan->braces == 0)
            scan->open = NULL; /* it was no C, as in a branch for the assembler */
        if (g_str_equal(word, "endif"))
            scan->innermost = scan->innermost->outer;
        else
            scan->braces = scan->innermost->braces;
    }
    g_ptr_array_add(scan->items, line);
}

static void add_directive(scanner *scan, const char *text)
{
    const char *word = first_match(scan, "^\\s*#[\\s\\\\]*(\\w+)", text);
    item *line = new_item(scan);
    line->text = text;
    if (scan->open)
        g_string_append(scan->so_far, text);
    if (g_str_equal(word, "define") || g_str_equal(word, "undef")) {
        line->kind = ITEM_MACRO;
        line->name = first_match(scan, "^\\s*#[\\s\\\\]*\\w+[\\s\\\\]+(\\w+)", text);
        g_ptr_array_add(scan->items, line);
    } else if (g_str_has_prefix(word, "if") || g_str_has_prefix(word, "el") || g_str_equal(word, "endif")) {
        line->kind = ITEM_CONDITIONAL;
        add_conditional(scan, line, word);
    } else if (g_str_has_prefix(word, "include") || g_str_equal(word, "import")) {
        line->kind = ITEM_INCLUDE;
        line->name = first_match(scan, "^\\s*#[\\s\\\\]*\\w+\\s*(.*?)\\s*$", text);
        g_ptr_array_add(scan->items, line);
    }
}

static void close_item(scanner *scan)
{
    item *done = g_steal_pointer(&scan->open);
    done->text = arena_printf(scan->pool, "%s", scan->so_far->str);
    if (done->kind != ITEM_FUNCTION) {
        const bool type = pattern_find("^(typedef\\b|(struct|union|enum)\\b[\\w\\s]*\\{)", done->text);
        done->kind = type ? ITEM_TYPE : ITEM_DECLARATION;
        done->name = first_match(
            scan, "(?|^(?:struct|union|enum)\\s+(\\w+)\\s*\\{|(\\w+)\\s*" PARENTHESES "?\\s*;$)", done->text);
    }
    g_ptr_array_add(scan->items, done);
}

static void add_character(scanner *scan, char next)
{
    if (!scan->open && g_ascii_isspace(next))
        return;
    if (!scan->open) {
        scan->open = new_item(scan);
        g_string_truncate(scan->so_far, 0);
    }
    if (next == '{' && scan->braces++ == 0) {
        scan->open->name = first_match(scan, "(\\w+)\\s*" PARENTHESES "\\s*$", scan->so_far->str);
        scan->open->kind = *scan->open->name ? ITEM_FUNCTION : ITEM_DECLARATION;
    }
    g_string_append_c(scan->so_far, next);
    if (next == '}' && scan->braces > 0)
        scan->braces--;
    if (scan->braces == 0 && next == (scan->open->kind == ITEM_FUNCTION ? '}' : ';'))
        close_item(scan);
}

/* A comment becomes a space, and keeps its lines. Within a directive they must continue it. */
static const char *blank(scanner *scan, const char *comment, const char *line_end)
{
    GString *spaces = g_string_new(" ");
    for (const char *at = strchr(comment, '\n'); at; at = strchr(at + 1, '\n'))
        g_string_append(spaces, line_end);
    return arena_adopt(scan->pool, g_string_free(spaces, false), g_free);
}

static bool is_comment(const char *token)
{
    return g_str_has_prefix(token, "/*") || g_str_has_prefix(token, "//");
}

static const char *without_comments(scanner *scan, const char *directive)
{
    const GPtrArray *tokens = pattern_matches(scan->pool, "(" COMMENT "|" LITERAL "|[^/\"']++|.)", directive);
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < tokens->len; i++) {
        const char *token = tokens->pdata[i];
        g_string_append(text, is_comment(token) ? blank(scan, token, "\\\n") : token);
    }
    return arena_adopt(scan->pool, g_string_free(text, false), g_free);
}

static void add_token(scanner *scan, const char *token)
{
    if (*token == '#') {
        add_directive(scan, without_comments(scan, token));
    } else if (is_comment(token)) {
        if (scan->open)
            g_string_append(scan->so_far, blank(scan, token, "\n"));
        else if (token[1] == '*' && token[2] != '@')
            scan->comment = pattern_replace(scan->pool, "^/\\*\\s*|\\s*\\*/$|\\n \\*(?= )", token, "");
    } else if (*token == '"' || *token == '\'') {
        if (scan->open)
            g_string_append(scan->so_far, token);
    } else {
        if (g_str_has_prefix(token, "\n\n"))
            scan->comment = NULL;
        for (const char *at = token; *at; at++)
            add_character(scan, *at);
    }
    scan->line += source_count_lines(token, strchr(token, '\0'));
}

static void add_doubts(scanner *scan, const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(DOUBTS); i++) {
        const char *at = pattern_find(DOUBTS[i].pattern, text);
        if (!at)
            continue;
        item *doubt = new_item(scan);
        doubt->kind = ITEM_DOUBT;
        doubt->line = 1 + source_count_lines(text, at);
        doubt->text = DOUBTS[i].what;
        g_ptr_array_add(scan->items, doubt);
    }
}

GPtrArray *source_parse(arena *pool, const char *name, const char *text)
{
    g_autoptr(GString) so_far = g_string_new(NULL);
    scanner scan = {.pool = pool, .file = name, .items = arena_pointers(pool), .line = 1, .so_far = so_far};
    const GPtrArray *tokens = pattern_matches(
        pool, "(" COMMENT "|" LITERAL "|#(?:" COMMENT "|" LITERAL "|\\\\\\n|[^\\n])*+|\\n++|[^/\"'#\\n]++|.)",
        text);
    for (unsigned i = 0; i < tokens->len; i++)
        add_token(&scan, tokens->pdata[i]);
    add_doubts(&scan, text);
    return scan.items;
}
