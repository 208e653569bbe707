/* The gates of the IDT, and the events that each vector stands for. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum {
    VECTOR_DE = 0,
    VECTOR_DB = 1,
    VECTOR_NMI = 2,
    VECTOR_BP = 3,
    VECTOR_OF = 4,
    VECTOR_UD = 6,
    VECTOR_DF = 8,
    VECTOR_NP = 11,
    VECTOR_SS = 12,
    VECTOR_GP = 13,
    VECTOR_PF = 14,
    VECTOR_MC = 18,
    FIRST_INTERRUPT = 32,
    VECTOR_COUNT = 256
};
enum { GATE_SIZE = 16, IST_COUNT = 7 };

typedef struct {
    bool present;
    enum { GATE_INVALID, GATE_INTERRUPT, GATE_TRAP } type;
    unsigned dpl, ist;
    uint16_t selector;
    uint64_t address;
} gate;

/* From a gate's two words. */
gate gate_decode(uint64_t low, uint64_t high);

/* True if the CPU pushes an error code when it raises this exception. INT n never does. */
bool vector_has_error_code(unsigned vector);
/* True if a #GP or #NP in delivering this exception makes a double fault. */
bool vector_escalates(unsigned vector);

/* A bit for each vector: the events that IF does not hold back, and those that IRETQ raises. */
enum {
    UNMASKED_VECTORS = 1 << VECTOR_DB | 1 << VECTOR_NMI | 1 << VECTOR_MC,
    IRET_FAULT_VECTORS = 1 << VECTOR_NP | 1 << VECTOR_SS | 1 << VECTOR_GP
};
