/* A C file as a list of its top-level items, found without preprocessing it. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef enum {
    ITEM_CONDITIONAL, /* #if to #endif, a line each */
    ITEM_MACRO,       /* #define or #undef */
    ITEM_FUNCTION,    /* a definition */
    ITEM_TYPE,
    ITEM_DECLARATION,
    ITEM_INCLUDE, /* named by what follows the word, with its quotes or brackets */
    ITEM_DOUBT,   /* something after which a compiler may read the file otherwise; its text says what */
} item_kind;

typedef struct item item;
struct item {
    item_kind kind;
    const char *name; /* a tag, for a struct; "" if there is none */
    const char *file;
    unsigned line;
    const char *text;    /* comments are blank; lines are kept */
    const char *comment; /* the one at the head of the item's paragraph, on one line; or NULL */
    const item *group;   /* of a conditional: its #if */
    const item *within;  /* the #if of the innermost conditional around the item, or NULL */
};

/* The items in order. A directive inside an item is part of its text, and an item as well. */
GPtrArray *source_parse(arena *pool, const char *name, const char *text);
/* The text of a file, with Unix line ends and no BOM. */
const char *source_load(arena *pool, const char *path, GError **error);

GPtrArray *source_identifiers(arena *pool, const char *text);
unsigned source_count_lines(const char *start, const char *end);
