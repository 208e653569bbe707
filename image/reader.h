/* What is particular to one family of kernels. The rest of image/ knows no kernel but through this. */
#pragma once

#include "image/boot.h"
#include "image/private.h"

/* The steps are taken in this order. Those that a family does not need are NULL. */
struct image_reader {
    const char *family; /* see image_family */
    bool maps_itself; /* it sets its own page permissions, so that data in an executable segment cannot run */
    bool (*recognises)(const image *kernel);
    /* Finds the symbols that the ELF symbol table lacks. */
    bool (*recover_symbols)(image *kernel, GError **error);
    /* False if a map puts the symbol where it cannot be. Asked whatever the family: only the map may tell it.
     */
    bool (*symbol_fits)(const image *kernel, const image_symbol *symbol);
    /* Finds the version, and which bytes are code and which constant. */
    bool (*describe)(image *kernel, GError **error);
    /* Appends the entries of the patch tables to an array of edit. */
    bool (*read_edits)(image *kernel, GArray *edits, GError **error);
    bool (*read_warnings)(image *kernel, GError **error);
    bool (*read_fixups)(image *kernel, GError **error);

    bool (*feature_always_set)(uint64_t number);
    const char *(*feature_name)(const image *kernel, uint64_t number);
    /* Asked where neither BTF nor DWARF has the member. */
    bool (*member_offset)(const image *kernel, const char *path, uint64_t *offset);
    const image_boot *boot;
};

/* Takes the descriptor over. No verdict rests on the result, which is for image/details/. */
typedef struct digest *digest_starter(arena *pool, int descriptor);

/* Call it once, before any image is opened. The first reader that recognises an image reads it. The list ends
 * with NULL, and its last reader recognises every image. */
void image_register(const image_reader *const *readers, digest_starter *start_digest);
