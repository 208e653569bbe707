#include "base/error.h"

#define DOMAIN g_quark_from_static_string("exitproof")

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(DOMAIN, 0, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_above(GError **error, const char *message, const char *lines)
{
    g_set_error(error, DOMAIN, (int)strlen(lines) + 1, "%s\n%s", message, lines);
    return false;
}

size_t error_laid_out(const GError *error)
{
    return error->domain == DOMAIN ? (size_t)error->code : 0;
}

char *error_visible(const char *text, bool only_ascii)
{
    GString *shown = g_string_new(NULL);
    while (*text) {
        const gunichar letter = g_utf8_get_char_validated(text, -1);
        const bool is_wide = letter >= 0x80 && g_unichar_validate(letter);
        if (g_ascii_isprint(*text))
            g_string_append_c(shown, *text);
        else if (!is_wide)
            g_string_append_printf(shown, "\\x%02x", (unsigned char)*text);
        else if (only_ascii || !g_unichar_isprint(letter) || g_unichar_isspace(letter))
            g_string_append_printf(shown, "<U+%04X>", letter);
        else
            g_string_append_unichar(shown, letter);
        text = is_wide ? g_utf8_next_char(text) : text + 1;
    }
    return g_string_free(shown, FALSE);
}
