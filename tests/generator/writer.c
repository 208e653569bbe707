#include "tests/generator/writer.h"

unsigned roll(writer *w, unsigned sides)
{
    return (unsigned)g_rand_int_range(w->random, 0, (gint32)sides);
}

bool chance(writer *w, unsigned percent)
{
    return roll(w, 100) < percent;
}

bool errs(writer *w, const char *name)
{
    const unsigned index = w->chances->len;
    const fault_site site = {name, w->depth > 0};
    g_array_append_val(w->chances, site);
    if (index != w->planted[0] && index != w->planted[1])
        return false;
    g_string_append_printf(w->kernel->faults, " %s", name);
    g_string_append_printf(w->out, "\t/* fault: %s */\n", name);
    return true;
}

void emit(writer *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *all = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_auto(GStrv) lines = g_strsplit(all, "; ", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(w->out, "%s%s\n", g_str_has_suffix(*line, ":") ? "" : "\t", *line);
}

const char *text(writer *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *made = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(w->strings, made);
}

const char *new_label(writer *w)
{
    return text(w, ".L%u", w->labels++);
}

unsigned pick_bit(writer *w, uint32_t among)
{
    g_assert(among);
    for (unsigned skip = roll(w, (unsigned)__builtin_popcount(among)); skip > 0; skip--)
        among &= among - 1;
    return (unsigned)__builtin_ctz(among);
}

field pick_field(writer *w, field_set among)
{
    return (field)pick_bit(w, among);
}

field_set free_registers(const writer *w)
{
    return (SCRATCH_REGISTERS | (w->kernel->saved & CALLEE_SAVED)) & ~w->busy;
}

field take(writer *w)
{
    const field which = pick_field(w, free_registers(w));
    w->busy |= FIELD_BIT(which);
    return which;
}

const char *sized(writer *w, field which, unsigned bytes)
{
    static const char *const low_bytes[] = {"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"};
    const char *name = field_name(which);
    if (bytes == 8)
        return text(w, "%%%s", name);
    if (which >= FIELD_R8)
        return text(w, "%%%s%c", name, bytes == 4 ? 'd' : suffix(bytes));
    return text(w, "%%%s%s", bytes == 4 ? "e" : "", bytes == 1 ? low_bytes[which] : name + 1);
}

const char *whole(writer *w, field which)
{
    return sized(w, which, 8);
}

const char *take_whole(writer *w)
{
    return whole(w, take(w));
}

char suffix(unsigned bytes)
{
    return "bwlq"[__builtin_ctz(bytes)];
}
