#include "review/loss.h"

#include "review/standing.h"

static node *find_like(const node *review, const node *sentence)
{
    NODE_EACH(each, review, "loss") {
        if (g_str_equal(node_child(each, "summary")->text, sentence->text))
            return each;
    }
    return NULL;
}

node *loss_record(node *review, loss_kind kind, effect found, const entry_record *entry, const char *format,
                  ...)
{
    static const char *const KINDS[] = {"fast-path",  "entry",   "clobber",  "frame",
                                        "definition", "machine", "violation"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(node) sentence = node_new("summary");
    node_set_text(sentence, text);
    node *element = find_like(review, sentence);
    if (!element) {
        element = node_add(review, "loss");
        node_set(element, "kind", KINDS[kind]);
        node_attach(element, g_steal_pointer(&sentence));
        effect_set(element, found);
    }
    if (entry)
        name_entry(element, entry);
    return element;
}
