/* What memory holds before set-up code runs: the file's data, less what other code may have changed. */
#pragma once

#include "image/image.h"
#include "smt/term/term.h"

/* The tags of variables. */
enum {
    BOOT_ARGUMENT = 1,
    BOOT_WIDENED = 2,
    BOOT_OLD_CR4 = 4,
    BOOT_OWN_CS = 8,
    BOOT_OLD_MSR = 16,
    BOOT_ALLOCATED = 32
};

typedef struct {
    uint64_t start, size;
} extent;
typedef LIST(extent) extent_list;

/* A table of the CPU's, or the operand that loads one. All the code that refers to it is run. */
typedef struct {
    extent bytes;
    bool is_idt;
    const char *doubt; /* why a run may have missed a store into it */
} watched_table;

/* A function that stores into data which a run has read, or whose callees do. */
typedef struct {
    uint64_t function;
    extent bytes;
} spoiler;

typedef struct {
    arena *pool;
    term_store *store;
    const image *kernel;
    LIST(watched_table) watched;
    extent_list unknown; /* where the file's data does not count, watched tables aside */
    GHashTable *words;   /* each that has been asked for */
    GHashTable *wholes;  /* by its rejoined pieces, each value that was stored across two words */
    LIST(spoiler) spoilers;
    term_list shared; /* the results of allocators that other code may get hold of, or that were stored
                         through at an unknown offset */
    bool only_idt;    /* LGDT and LTR are passed over */
} boot_data;

boot_data *boot_data_new(arena *pool, const image *kernel);
/* The aligned word at `base` + `offset`. `base` is NULL for a constant address. */
term boot_data_word(boot_data *data, term base, uint64_t offset);
term boot_data_unknown(const boot_data *data, unsigned width);
/* Adds to `shared` the results of allocators that the value is made from. */
void boot_data_share(boot_data *data, term value);
/* These two are true if that is news. */
bool boot_data_distrust(boot_data *data, extent bytes);
bool boot_data_watch(boot_data *data, extent bytes, bool is_idt);
void boot_data_trust_again(boot_data *data);
/* Frees all terms, so no earlier state may be used. */
void boot_data_drop_terms(boot_data *data);
watched_table *boot_data_table_at(const boot_data *data, uint64_t address);

bool extent_holds(extent bytes, uint64_t address);
/* The variable that holds the address, as far as symbols tell; else the word there. */
extent extent_of_object(const image *kernel, uint64_t address);
