#include "result/tree/node.h"

#include <string.h>

static char *printable(const char *text)
{
    GString *safe = g_string_new(NULL);
    while (*text) {
        const gunichar letter = g_utf8_get_char_validated(text, -1);
        if (letter == '\n' || (g_unichar_validate(letter) && g_unichar_isprint(letter))) {
            g_string_append_unichar(safe, letter);
            text = g_utf8_next_char(text);
        } else {
            g_string_append_printf(safe, "\\x%02x", (unsigned char)*text++);
        }
    }
    return g_string_free(safe, FALSE);
}

static void clear_attribute(void *element)
{
    attribute *pair = element;
    g_free(pair->name);
    g_free(pair->value);
}

node *node_new(const char *name)
{
    node *root = g_new0(node, 1);
    root->name = g_strdup(name);
    root->verdict = VERDICT_UNKNOWN;
    root->attributes = g_array_new(FALSE, FALSE, sizeof(attribute));
    g_array_set_clear_func(root->attributes, clear_attribute);
    return root;
}

void node_free(node *root)
{
    if (!root)
        return;
    for (node *child = root->first, *next; child; child = next) {
        next = child->next;
        node_free(child);
    }
    g_array_unref(root->attributes);
    g_free(root->name);
    g_free(root->text);
    g_free(root);
}

node *node_attach(node *parent, node *root)
{
    root->parent = parent;
    *(parent->last ? &parent->last->next : &parent->first) = root;
    parent->last = root;
    return root;
}

void node_remove(node *child)
{
    node *parent = child->parent, *before = NULL;
    for (node *each = parent->first; each != child; each = each->next)
        before = each;
    *(before ? &before->next : &parent->first) = child->next;
    if (parent->last == child)
        parent->last = before;
    node_free(child);
}

node *node_add(node *parent, const char *name)
{
    return node_attach(parent, node_new(name));
}

node *node_add_text(node *parent, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    node *child = node_add(parent, name);
    node_set_text(child, text);
    return child;
}

node *node_copy(const node *root)
{
    node *copy = node_new(root->name);
    copy->text = g_strdup(root->text);
    copy->verdict = root->verdict;
    for (guint i = 0; i < root->attributes->len; i++) {
        const attribute *pair = &g_array_index(root->attributes, attribute, i);
        const attribute same = {g_strdup(pair->name), g_strdup(pair->value)};
        g_array_append_val(copy->attributes, same);
    }
    for (const node *child = root->first; child; child = child->next)
        node_attach(copy, node_copy(child));
    return copy;
}

static attribute *find_attribute(const node *element, const char *name)
{
    for (guint i = 0; i < element->attributes->len; i++) {
        attribute *pair = &g_array_index(element->attributes, attribute, i);
        if (strcmp(pair->name, name) == 0)
            return pair;
    }
    return NULL;
}

static void set_attribute(node *element, const char *name, const char *value)
{
    /* A line break in a name could forge a line of terminal output. */
    char *safe = g_strdelimit(printable(value), "\n", ' ');
    attribute *pair = find_attribute(element, name);
    if (pair) {
        g_free(pair->value);
        pair->value = safe;
    } else {
        const attribute added = {g_strdup(name), safe};
        g_array_append_val(element->attributes, added);
    }
}

void node_set(node *element, const char *name, const char *value)
{
    g_assert(strcmp(name, "verdict") != 0);
    set_attribute(element, name, value);
}

void node_set_format(node *element, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    node_set(element, name, value);
}

void node_set_hex(node *element, const char *name, uint64_t value)
{
    node_set_format(element, name, "0x%" PRIx64, value);
}

void node_set_count(node *element, const char *name, uint64_t value)
{
    node_set_format(element, name, "%" PRIu64, value);
}

void node_set_flag(node *element, const char *name, bool value)
{
    node_set(element, name, value ? "true" : "false");
}

void node_set_text(node *element, const char *text)
{
    char *safe = g_strdelimit(printable(text), "\n", ' ');
    g_free(element->text);
    element->text = safe;
}

const char *node_get(const node *element, const char *name)
{
    const attribute *pair = find_attribute(element, name);
    return pair ? pair->value : NULL;
}

bool node_has(const node *element, const char *name, const char *value)
{
    return g_strcmp0(node_get(element, name), value) == 0;
}

uint64_t node_number(const node *element, const char *name)
{
    const char *value = node_get(element, name);
    return value ? g_ascii_strtoull(value, NULL, 0) : 0;
}

static node *first_named(node *element, const char *name)
{
    while (element && strcmp(element->name, name) != 0)
        element = element->next;
    return element;
}

node *node_child(const node *parent, const char *name)
{
    return first_named(parent->first, name);
}

node *node_sibling(const node *element)
{
    return first_named(element->next, element->name);
}

node *node_find(const node *parent, const char *name, const char *key, const char *value)
{
    NODE_EACH(child, parent, name) {
        if (node_has(child, key, value))
            return child;
    }
    return NULL;
}

static void collect(const node *root, const char *name, GPtrArray *found)
{
    if (strcmp(root->name, name) == 0)
        g_ptr_array_add(found, (void *)root);
    for (const node *child = root->first; child; child = child->next)
        collect(child, name, found);
}

GPtrArray *node_collect(const node *root, const char *name)
{
    GPtrArray *found = g_ptr_array_new();
    collect(root, name, found);
    return found;
}

verdict node_verdict(const node *element)
{
    return element->verdict;
}

void node_set_verdict(node *element, verdict value)
{
    element->verdict = value;
    set_attribute(element, "verdict", verdict_name(value));
}

void node_worsen(node *element, verdict value)
{
    node_set_verdict(element, node_get(element, "verdict") ? verdict_worst(value, element->verdict) : value);
}
