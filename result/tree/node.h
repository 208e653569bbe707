/* The result tree. Every command fills one, and every report is a view of it; reports/schema/ gives its
 * shape. */
#pragma once

#include "base/verdict.h"

#include <glib.h>
#include <inttypes.h>

typedef struct {
    char *name, *value;
} attribute;

typedef struct node node;
struct node {
    char *name;
    char *text; /* or NULL */
    GArray *attributes;
    verdict verdict; /* what the attribute of that name spells, if there is one */
    node *parent, *first, *last, *next;
};

node *node_new(const char *name);
void node_free(node *root);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(node, node_free)

node *node_add(node *parent, const char *name);
node *node_add_text(node *parent, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Makes a tree the last child of `parent`, which then owns it. */
node *node_attach(node *parent, node *root);
/* Takes a child out of its parent, and frees it. */
void node_remove(node *child);
node *node_copy(const node *root);

/* Bytes that are not printable UTF-8 are stored as \xNN, so text from an input is safe in every view. */
void node_set(node *element, const char *name, const char *value);
void node_set_format(node *element, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);
void node_set_hex(node *element, const char *name, uint64_t value);
void node_set_count(node *element, const char *name, uint64_t value);
void node_set_flag(node *element, const char *name, bool value);
void node_set_text(node *element, const char *text);

const char *node_get(const node *element, const char *name); /* or NULL */
bool node_has(const node *element, const char *name, const char *value);
uint64_t node_number(const node *element, const char *name); /* decimal or 0x; 0 if absent */
node *node_child(const node *parent, const char *name);
node *node_sibling(const node *element); /* the next of the same name */
node *node_find(const node *parent, const char *name, const char *key, const char *value);
/* Every element of this name at or below `root`, in document order. The caller unrefs the array. */
GPtrArray *node_collect(const node *root, const char *name);

#define NODE_EACH(each, parent, name) \
    for (node * (each) = node_child(parent, name); each; (each) = node_sibling(each))

/* An element that nothing has judged is unknown. node_set takes no verdict: these do. */
verdict node_verdict(const node *element);
void node_set_verdict(node *element, verdict value);
/* A verdict only ever worsens. */
void node_worsen(node *element, verdict value);
