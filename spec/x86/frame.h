/* The frame: the saved user state. */
#pragma once

#include "smt/term/term.h"

/* The general registers come first, in the order of their encoding. */
typedef enum {
    FIELD_RAX,
    FIELD_RCX,
    FIELD_RDX,
    FIELD_RBX,
    FIELD_RSP,
    FIELD_RBP,
    FIELD_RSI,
    FIELD_RDI,
    FIELD_R8,
    FIELD_R9,
    FIELD_R10,
    FIELD_R11,
    FIELD_R12,
    FIELD_R13,
    FIELD_R14,
    FIELD_R15,
    FIELD_RIP,
    FIELD_CS,
    FIELD_RFLAGS,
    FIELD_SS,
    FIELD_COUNT
} field;
enum { REGISTER_COUNT = FIELD_RIP };

/* The words that IRET pops, from the lowest address up. */
enum { IRET_WORD_COUNT = 5 };
extern const field IRET_WORDS[IRET_WORD_COUNT];

typedef uint32_t field_set;
#define FIELD_BIT(which) ((field_set)1 << (which))

/* Each is a whole 64-bit word, as a stack slot is. Only the low 16 bits of CS and SS are the selector. */
typedef struct {
    term word[FIELD_COUNT];
} frame;

/* Bit numbers in RFLAGS. */
typedef enum {
    FLAG_CF = 0,
    FLAG_PF = 2,
    FLAG_AF = 4,
    FLAG_ZF = 6,
    FLAG_SF = 7,
    FLAG_TF = 8,
    FLAG_IF = 9,
    FLAG_DF = 10,
    FLAG_OF = 11,
    FLAG_IOPL = 12,
    FLAG_NT = 14,
    FLAG_RF = 16,
    FLAG_VM = 17,
    FLAG_AC = 18,
    FLAG_VIF = 19,
    FLAG_VIP = 20,
    FLAG_ID = 21,
} flag;
#define FLAG_MASK(which) (UINT64_C(1) << (which))

const char *field_name(field which);
/* Ignores letter case, and takes Linux's spellings. */
bool field_parse(const char *name, field *which);
/* A frame of new variables, each named as its field. */
frame frame_variables(term_store *store, uint32_t tags);
/* The whole word, but for CS and SS the selector, zero-extended. */
term frame_field(const frame *saved, field which);

const char *flag_name(unsigned bit); /* NULL for a bit of IOPL or a reserved one */
#define FLAGS_IOPL (UINT64_C(3) << FLAG_IOPL)
#define FLAGS_FIXED UINT64_C(0x2)        /* bit 1 always reads as 1 */
#define FLAGS_DEFINED UINT64_C(0x3f7fd5) /* every other bit always reads as 0 */
