#include "review/wording.h"

#include <string.h>

enum { DEEPEST_DEFINITION = 8, LONGEST_WORDING = 1 << 16 };

static void append_words(GString *words, const matching *all, build_side which, const char *text,
                         unsigned depth);

static void append_word(GString *words, const matching *all, build_side which, const char *word,
                        unsigned depth)
{
    const build *own = all->of[which];
    const named_value *defined = profile_find(own->target->rules->defines, word);
    char *end;
    const uint64_t number = g_ascii_strtoull(word, &end, 0);
    if (g_ascii_isdigit(*word) && !end[strspn(end, "uUlL")]) {
        g_string_append_printf(words, "%" PRIu64 " ", number);
    } else if (defined && !defined->head.built_in && depth && words->len < LONGEST_WORDING) {
        g_string_append(words, "( ");
        append_words(words, all, which, defined->value->setting->value, depth - 1);
        g_string_append(words, ") ");
    } else if (!image_symbol_named(own->kernel, word) != !image_symbol_named(all->of[!which]->kernel, word)) {
        g_string_append(words, "@ ");
    } else {
        g_string_append_printf(words, "%s ", word);
    }
}

static void append_words(GString *words, const matching *all, build_side which, const char *text,
                         unsigned depth)
{
    for (size_t size; *text; text += MAX(size, 1)) {
        size = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.");
        g_autofree char *word = g_strndup(text, MAX(size, 1));
        if (!g_ascii_isspace(*text))
            append_word(words, all, which, word, depth);
    }
}

const char *wording_of_text(const matching *all, build_side which, const char *text)
{
    g_autoptr(GString) words = g_string_new(NULL);
    append_words(words, all, which, text, DEEPEST_DEFINITION);
    return arena_printf(all->pool, "%s", words->str);
}

static int by_key(const void *left, const void *right)
{
    return g_ascii_strcasecmp(((const ini_setting *)left)->key, ((const ini_setting *)right)->key);
}

static bool is_among(const ini_setting *setting, word_list keys)
{
    while (keys && *keys && !ini_is(setting, *keys))
        keys++;
    return keys && *keys;
}

const char *wording_of_section(const matching *all, build_side which, const heading *head, word_list ignored)
{
    static const char *const IDLE[] = {"reason", "optional", "when", NULL};
    const ini_section *section = head->section;
    const bool is_of_symbols = g_str_equal(section->kind, "entry") || g_str_equal(section->kind, "call");
    bool lists_symbols = false;
    LIST(ini_setting) settings = {0};
    EACH(each, section->settings) {
        if (!*section->argument && each->key == head->id)
            return wording_of_text(all, which, arena_printf(all->pool, "holds = %s;", each->value));
        lists_symbols |= ini_is(each, "symbols");
        if (!is_among(each, IDLE) && !is_among(each, ignored))
            list_add(all->pool, &settings, *each);
    }
    if (is_of_symbols && !lists_symbols)
        list_add(all->pool, &settings, {.key = "symbols", .value = section->argument});
    list_sort(settings, by_key);
    g_autoptr(GString) text = g_string_new(NULL);
    EACH(each, settings) {
        g_autofree char *key = g_ascii_strdown(each->key, -1);
        g_string_append_printf(text, "%s = %s;", key, each->value);
    }
    return wording_of_text(all, which, text->str);
}
