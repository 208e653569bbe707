/* The expression language of policies, assumptions and profiles: C over unsigned 64-bit numbers. */
#pragma once

#include "base/arena.h"
#include "base/ini.h"
#include "spec/x86/frame.h"
#include "spec/x86/machine.h"

typedef struct expression expression;

typedef enum {
    NAMES_OF_FRAME, /* fields, flags, masks and VA_BITS */
    NAMES_OPEN,     /* also any other name, which may hold dots, and `*address` for the word stored there */
} expression_names;

/* The message of an error gives the cause, then the text and a caret on lines of their own. */
const expression *expression_parse(arena *pool, const char *text, expression_names names, GError **error);

typedef struct {
    const machine *cpu;
    const frame *fields; /* may be NULL: the name of a field then goes to `lookup` */
    /* For open names. `lookup` returns a 64-bit term, or NULL with the error set. */
    term (*lookup)(void *context, const char *name, GError **error);
    term (*load)(void *context, term address);
    void *context;
} expression_scope;

/* Both return NULL on an error, which only an open name can cause. */
term expression_value(const expression *tree, const expression_scope *scope, GError **error);
term expression_holds(const expression *tree, const expression_scope *scope, GError **error);

/* A setting's value as an expression, or as a number that needs no frame. Errors name the file and line. */
const expression *expression_read(arena *pool, const ini_setting *setting, expression_names names,
                                  GError **error);
bool expression_read_number(const ini_setting *setting, uint64_t *number, GError **error);
