#include "image/linux/version.h"

#include "image/format/section.h"
#include "image/symbols/symbol.h"

#include <stdlib.h>

/* The word after the prefix, where that starts with a digit. */
static const char *version_in(image *kernel, const image_section *section, const char *prefix)
{
    const char *end = (const char *)section->bytes + section->size;
    for (const char *at = (const char *)section->bytes;
         (at = memmem(at, (size_t)(end - at), prefix, strlen(prefix)));) {
        at += strlen(prefix);
        int length = 0;
        while (at + length < end && length < 64 && g_ascii_isgraph(at[length]))
            length++;
        if (length > 0 && g_ascii_isdigit(*at))
            return arena_printf(kernel->pool, "%.*s", length, at);
    }
    return NULL;
}

const char *linux_version(image *kernel)
{
    const image_section *data = section_named(kernel, ".rodata");
    if (!data)
        data = image_section_at(kernel, symbol_address(kernel, "_stext"));
    return data && data->bytes ? version_in(kernel, data, "Linux version ") : NULL;
}

bool linux_older_than(const image *kernel, unsigned major, unsigned minor)
{
    if (!kernel->version)
        return false;
    char *rest = NULL;
    const unsigned long own_major = strtoul(kernel->version, &rest, 10);
    return own_major != major ? own_major < major : *rest == '.' && strtoul(rest + 1, NULL, 10) < minor;
}

bool linux_has_function(const image *kernel, const char *name)
{
    if (image_symbol_named(kernel, name))
        return true;
    const size_t length = strlen(name);
    size_t count = 0;
    const image_symbol *symbols = image_symbols(kernel, &count);
    for (size_t i = 0; i < count; i++)
        if (*symbols[i].name == *name && strncmp(symbols[i].name, name, length) == 0 &&
            symbols[i].name[length] == '.')
            return true;
    return false;
}

bool linux_fail_for_symbol(const char *name, GError **error)
{
    return fail(error,
                "this Linux patches its code by %s, which its symbols leave out (no "
                "CONFIG_KALLSYMS_ALL); give its System.map with --map",
                name);
}
