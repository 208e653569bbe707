/* An edit is one entry of one of a kernel's patch tables. Edits that overlap make up a site. */
#pragma once

#include "image/patch/patch.h"
#include "image/private.h"

/* In the order in which the kernel applies them. */
typedef enum {
    EDIT_PARAVIRT,
    EDIT_RETPOLINE,
    EDIT_RETURN,
    EDIT_ALTERNATIVE,
    EDIT_THUNK, /* the body of a thunk, whatever its alternatives make of it */
    EDIT_TRAMPOLINE,
    /* These expect the instruction that the compiler left, so they compose with nothing. */
    EDIT_NOP,
    EDIT_JUMP_LABEL,
    EDIT_STATIC_CALL,
    EDIT_RUNTIME_POINTER,
    EDIT_RUNTIME_VALUE,
    EDIT_XEN_JUMP,
} edit_kind;

typedef struct {
    uint64_t address;
    uint64_t operand; /* the replacement, pointer slot, jump target or register */
    uint64_t key;     /* a jump label's key; an alternative's feature */
    uint32_t order;   /* in the tables */
    uint8_t kind;
    uint8_t length;
    uint8_t replacement_length;
    bool negated : 1, direct_call : 1;
} edit;

/* How a kernel fits a replacement to its site. */
typedef enum {
    RULES_LEADING_BRANCH, /* Linux before 6.5 */
    RULES_GENERAL,
    RULES_XEN,
} patch_rules;

enum { LINUX_FEATURE_XENPV = 8 * 32 + 16, FEATURE_LIMIT = 64 * 32 };

/* These append to an array of edits. */
bool alternatives_read(image *kernel, GArray *edits, patch_rules *rules, GError **error);
bool linux_edits_read(image *kernel, GArray *edits, GError **error);
void thunk_edits_read(image *kernel, GArray *edits);
/* Checks that the edit lies in the code. An empty one is dropped. */
bool edit_add(const image *kernel, GArray *edits, edit entry, const char *table, GError **error);

/* The edits that start within the range, by address. */
const edit *edits_within(const image *kernel, uint64_t address, uint64_t size, size_t *count);
patch_rules patch_rules_of(const image *kernel);

/* feature.c */
bool feature_always_set(const image *kernel, uint64_t number);
const char *feature_name(const image *kernel, uint64_t number);
