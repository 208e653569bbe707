/* Text to tree, by precedence climbing. */
#include "spec/language/expression_tree.h"

#include <errno.h>
#include <string.h>

enum { EXCERPT_REACH = 60 };

typedef struct {
    arena *pool;
    const char *text, *at;
    expression_names names;
    unsigned nesting;
    GError **error;
} parser;

static const expression *parse_conditional(parser *input);

/* The language is ASCII, so anything else is spelt out: it may only look like a space or a minus. */
static char *excerpt(const char *start, size_t most)
{
    g_autofree char *part = g_strdelimit(g_strndup(start, most), "\t\n\r", ' ');
    return error_visible(part, true);
}

static const char *hint_at(const char *where)
{
    if (*where == '"' || *where == '\'')
        return "; a value takes no quotes";
    if (g_str_has_prefix(where, "\xc2\xa0"))
        return "; this is a no-break space, so type a plain one";
    return *where & 0x80 ? "; an expression is plain ASCII" : "";
}

/* Always NULL. The message ends with the text around `where`, and a caret. */
G_GNUC_PRINTF(3, 4)
static const expression *reject(const parser *input, const char *where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const size_t reach = (size_t)MIN(where - input->text, EXCERPT_REACH);
    g_autofree char *before = excerpt(where - reach, reach);
    g_autofree char *after = excerpt(where, EXCERPT_REACH);
    g_autofree char *lines = g_strdup_printf("    %s%s\n    %*s^", before, after, (int)strlen(before), "");
    g_autofree char *message = g_strconcat(cause, hint_at(where), NULL);
    fail_above(input->error, message, lines);
    return NULL;
}

static const char *skip_spaces(parser *input)
{
    while (g_ascii_isspace(*input->at))
        input->at++;
    return input->at;
}

static bool accept(parser *input, char symbol)
{
    if (*skip_spaces(input) != symbol)
        return false;
    input->at++;
    return true;
}

static bool is_word_part(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_' || letter == '.';
}

static const char *take_word(parser *input)
{
    const char *start = skip_spaces(input);
    while (is_word_part(*input->at))
        input->at++;
    return arena_printf(input->pool, "%.*s", (int)(input->at - start), start);
}

static bool is_integer_suffix(const char *suffix)
{
    static const char *const SUFFIXES[] = {"", "u", "l", "ul", "lu", "ll", "ull", "llu", NULL};
    g_autofree char *lower = g_ascii_strdown(suffix, -1);
    return g_strv_contains(SUFFIXES, lower);
}

static const expression *parse_number(parser *input)
{
    const char *start = input->at, *word = take_word(input);
    const bool binary = g_ascii_strncasecmp(word, "0b", 2) == 0 && g_ascii_isdigit(word[2]);
    char *suffix;
    errno = 0;
    const uint64_t value = g_ascii_strtoull(binary ? word + 2 : word, &suffix, binary ? 2 : 0);
    if (errno == ERANGE)
        return reject(input, start, "the number does not fit in 64 bits");
    if (!is_integer_suffix(suffix))
        return reject(input, start, "malformed number");
    expression *number = expression_leaf(input->pool, EXPRESSION_NUMBER, value, NULL);
    number->decimal = word[0] != '0';
    return number;
}

static const expression *close_parenthesis(parser *input, const expression *inside)
{
    return !inside || accept(input, ')') ? inside : reject(input, input->at, "expected ')'");
}

static const expression *parse_canonical(parser *input)
{
    if (!accept(input, '('))
        return reject(input, input->at, "expected '(' after canonical");
    const expression *address = parse_conditional(input);
    if (!address)
        return NULL;
    expression *test = expression_new(input->pool, EXPRESSION_CANONICAL, address, NULL, NULL);
    if (accept(input, ',')) {
        const char *start = skip_spaces(input);
        if (!g_ascii_string_to_unsigned(take_word(input), 10, 1, 63, &test->value, NULL))
            return reject(input, start, "expected a width from 1 to 63");
    }
    return close_parenthesis(input, test);
}

static const expression *parse_name(parser *input)
{
    const char *start = input->at, *name = take_word(input);
    const bool member = g_str_has_prefix(skip_spaces(input), "->");
    if (member) {
        input->at += 2;
        name = arena_printf(input->pool, "%s->%s", name, take_word(input));
    }
    if (g_ascii_strcasecmp(name, "canonical") == 0)
        return parse_canonical(input);
    const expression *leaf = expression_of_name(input->pool, name);
    if (leaf)
        return leaf;
    if (input->names == NAMES_OPEN && !member)
        return expression_leaf(input->pool, EXPRESSION_NAME, 0, name);
    return reject(input, start, "unknown name '%.*s'; the nearest valid name is '%s'", EXCERPT_REACH, name,
                  expression_nearest_name(input->pool, name));
}

static bool is_shift(expression_kind kind)
{
    return kind == EXPRESSION_SHIFT_LEFT || kind == EXPRESSION_SHIFT_RIGHT;
}

static bool is_bitwise(expression_kind kind)
{
    return is_shift(kind) || kind == EXPRESSION_COMPLEMENT || kind == EXPRESSION_BIT_AND ||
           kind == EXPRESSION_BIT_XOR || kind == EXPRESSION_BIT_OR;
}

/* Applies an operator, unless the result is legal C that nobody means. */
static const expression *apply(parser *input, const char *where, expression_kind kind, const expression *left,
                               const expression *right)
{
    const expression *bare = right && right->kind == EXPRESSION_FLAG ? right : left;
    if (is_bitwise(kind) && bare->kind == EXPRESSION_FLAG)
        return reject(input, where, "%s is a truth value; its mask is X86_EFLAGS_%s", bare->name, bare->name);
    const bool literal = right && right->kind == EXPRESSION_NUMBER;
    if (literal && is_shift(kind) && right->value >= 64)
        return reject(input, where, "a shift by 64 or more");
    if (literal && (kind == EXPRESSION_DIVIDE || kind == EXPRESSION_REMAINDER) && right->value == 0)
        return reject(input, where, "division by zero");
    const expression *tree = expression_new(input->pool, kind, left, right, NULL);
    if (tree->depth > EXPRESSION_DEPTH_LIMIT)
        return reject(input, where, "more operators in a row than the limit of %d", EXPRESSION_DEPTH_LIMIT);
    return tree;
}

static const expression *nested(parser *input, const expression *(*parse)(parser *))
{
    if (input->nesting == EXPRESSION_NESTING_LIMIT)
        return reject(input, input->at, "nested deeper than the limit of %d", EXPRESSION_NESTING_LIMIT);
    input->nesting++;
    const expression *tree = parse(input);
    input->nesting--;
    return tree;
}

/* The longest operator from `first` to `last` that the text goes on with. */
static bool peek_operator(parser *input, expression_kind first, expression_kind last, expression_kind *found)
{
    size_t longest = 0;
    skip_spaces(input);
    for (expression_kind kind = first; kind <= last; kind++) {
        const size_t length = strlen(expression_symbol(kind));
        if (length > longest && strncmp(input->at, expression_symbol(kind), length) == 0) {
            longest = length;
            *found = kind;
        }
    }
    return longest;
}

static const expression *parse_operand(parser *input)
{
    const char *start = skip_spaces(input);
    const expression_kind first = input->names == NAMES_OPEN ? EXPRESSION_LOAD : EXPRESSION_NOT;
    expression_kind kind;
    if (peek_operator(input, first, EXPRESSION_NEGATE, &kind)) {
        input->at++;
        const expression *operand = nested(input, parse_operand);
        return operand ? apply(input, start, kind, operand, NULL) : NULL;
    }
    if (accept(input, '+'))
        return nested(input, parse_operand);
    if (accept(input, '('))
        return close_parenthesis(input, nested(input, parse_conditional));
    if (g_ascii_isdigit(*start))
        return parse_number(input);
    if (is_word_part(*start))
        return nested(input, parse_name);
    return reject(input, start, "expected a name, a number or '('");
}

static const expression *parse_binary(parser *input, unsigned precedence)
{
    const expression *left = parse_operand(input);
    expression_kind kind;
    while (left && peek_operator(input, EXPRESSION_MULTIPLY, EXPRESSION_OR, &kind) &&
           expression_precedence(kind) >= precedence) {
        const char *where = input->at;
        input->at += strlen(expression_symbol(kind));
        const expression *right = parse_binary(input, expression_precedence(kind) + 1);
        left = right ? apply(input, where, kind, left, right) : NULL;
    }
    return left;
}

static const expression *parse_conditional(parser *input)
{
    const expression *condition = parse_binary(input, 0);
    if (!condition || !accept(input, '?'))
        return condition;
    const expression *then = nested(input, parse_conditional);
    if (!then)
        return NULL;
    if (!accept(input, ':'))
        return reject(input, input->at, "expected ':'");
    const expression *otherwise = nested(input, parse_conditional);
    return otherwise ? expression_new(input->pool, EXPRESSION_CONDITIONAL, condition, then, otherwise) : NULL;
}

const expression *expression_parse(arena *pool, const char *text, expression_names names, GError **error)
{
    parser input = {.pool = pool, .text = text, .at = text, .names = names, .error = error};
    const expression *tree = parse_conditional(&input);
    if (!tree || !*skip_spaces(&input))
        return tree;
    if (*input.at == '=')
        return reject(&input, input.at, "'=' assigns; the comparison is '=='");
    if (*input.at == '#' || *input.at == ';')
        return reject(&input, input.at, "a comment after a value starts with a space and ';'");
    return reject(&input, input.at, "expected an operator");
}
