#include "base/ini.h"

#include "base/input.h"

#include <ini.h>
#include <string.h>

enum { SIZE_LIMIT = 1 << 20 };

/* inih cuts a header at 49 bytes, is silent about an empty section, and joins any indented line to the value
 * above. So headers and continuations reach it as settings under these keys, which no file can spell. */
#define HEADER_KEY "!header"
#define CONTINUATION_KEY "!continuation"

typedef struct {
    arena *pool;
    ini_setting here; /* the file and line being read */
    const char *next, *end;
    ini_file *sections;
    GHashTable *keys; /* of the last section */
    GString *value;   /* of the last setting in it, or NULL */
    GError *error;
} reading;

static bool starts_setting(const char *text)
{
    const size_t key = strcspn(text, " \t=!<>:;");
    const char *sign = text + key + strspn(text + key, " \t");
    return key && sign[0] == '=' && sign[1] != '=';
}

static char *next_line(char *buffer, int size, void *context)
{
    reading *file = context;
    if (file->error || file->next >= file->end)
        return NULL;
    g_autofree char *line = g_strndup(file->next, strcspn(file->next, "\r\n"));
    file->next += strlen(line);
    file->next += strncmp(file->next, "\r\n", 2) == 0 ? 2 : 1;
    file->here.line++;

    const bool indented = g_ascii_isspace(*line);
    const char *text = g_strchug(line), *prefix = "";
    if (*text == '[')
        prefix = HEADER_KEY "=";
    else if (*text && *text != '#' && *text != ';' && !starts_setting(text))
        prefix = CONTINUATION_KEY "=";
    if (g_str_equal(prefix, CONTINUATION_KEY "=") && !(indented && file->value)) {
        ini_fail(&file->here, &file->error,
                 "expected 'key = value', a [section], or an indented line that continues a value");
        return NULL;
    }
    g_snprintf(buffer, (gulong)size, "%s%s", prefix, text);
    return buffer;
}

static bool add_section(reading *file, const char *header)
{
    const char *close = strrchr(header, ']');
    const char *comment = strchr(header, '#');
    if (comment)
        close = g_strrstr_len(header, comment - header, "]");
    const char *rest = close ? close + 1 + strspn(close + 1, " \t") : NULL;
    if (!rest || (*rest && *rest != '#' && *rest != ';'))
        return ini_fail(&file->here, &file->error, "a section header must end with ']'");

    char *inside = g_strstrip(arena_printf(file->pool, "%.*s", (int)(close - header - 1), header + 1));
    const size_t first_word = strcspn(inside, " \t");
    const ini_section section = {
        .file = file->here.file,
        .line = file->here.line,
        .kind = arena_adopt(file->pool, g_ascii_strdown(inside, (gssize)first_word), g_free),
        .argument = g_strchug(inside + first_word),
    };
    list_add(file->pool, file->sections, section);
    g_hash_table_remove_all(file->keys);
    file->value = NULL;
    return true;
}

static ini_section *last_section(const reading *file)
{
    return &file->sections->at[file->sections->count - 1];
}

static void free_string(void *text)
{
    g_string_free(text, true);
}

/* inih has taken off a comment that begins with ';'. In a reason, a '#' is text, as in "a #GP". */
static char *without_comment(const char *key, const char *value)
{
    char *text = g_strdup(value);
    for (char *at = text; g_ascii_strcasecmp(key, "reason") != 0 && (at = strchr(at, '#')); at++) {
        if (at == text || g_ascii_isspace(at[-1])) {
            *at = '\0';
            break;
        }
    }
    return g_strchomp(text);
}

static bool add_setting(reading *file, const char *key, const char *value)
{
    if (!file->sections->count)
        return ini_fail(&file->here, &file->error, "'%s' stands before any [section]", key);
    if (!g_hash_table_add(file->keys, g_ascii_strdown(key, -1)))
        return ini_fail(&file->here, &file->error, "'%s' is set twice in this section", key);
    g_autofree char *text = without_comment(key, value);
    file->value = arena_adopt(file->pool, g_string_new(text), free_string);
    list_add(file->pool, &last_section(file)->settings,
             {file->here.file, file->here.line, arena_printf(file->pool, "%s", key), file->value->str});
    return true;
}

static bool continue_setting(reading *file, const char *more)
{
    const ini_section *section = last_section(file);
    ini_setting *setting = &section->settings.at[section->settings.count - 1];
    g_autofree char *text = without_comment(setting->key, more);
    g_string_append_printf(file->value, "%s%s", file->value->len ? " " : "", text);
    setting->value = file->value->str;
    return true;
}

static int take_line(void *context, G_GNUC_UNUSED const char *section, const char *key, const char *value)
{
    if (g_str_equal(key, HEADER_KEY))
        return add_section(context, value);
    if (g_str_equal(key, CONTINUATION_KEY))
        return continue_setting(context, value);
    return add_setting(context, key, value);
}

const ini_file *ini_read_text(arena *pool, const char *name, const char *text, size_t size, GError **error)
{
    static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
    if (!input_is_text(name, text, size, SIZE_LIMIT, error))
        return NULL;
    g_autofree char *copy = g_strndup(size ? text : "", size);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reading file = {
        .pool = pool,
        .here.file = arena_printf(pool, "%s", name),
        .next = copy + (g_str_has_prefix(copy, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0),
        .end = copy + size,
        .sections = ARENA_NEW(pool, ini_file, 1),
        .keys = keys,
    };
    /* inih's settings: a buffer that no line can outgrow, and only our byte-order mark. */
    ini_use_stack = ini_allow_bom = false;
    ini_initial_alloc = ini_max_line = SIZE_LIMIT + sizeof CONTINUATION_KEY "=";
    if (ini_parse_stream(next_line, &file, take_line, &file) != 0 && !file.error)
        fail(&file.error, "%s: not an INI file", name);
    if (!file.error)
        return file.sections;
    g_propagate_error(error, file.error);
    return NULL;
}

const ini_file *ini_read(arena *pool, const char *path, GError **error)
{
    g_autofree char *text = input_text(path, SIZE_LIMIT, error);
    return text ? ini_read_text(pool, path, text, strlen(text), error) : NULL;
}
