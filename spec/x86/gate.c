#include "spec/x86/gate.h"

gate gate_decode(uint64_t low, uint64_t high)
{
    const unsigned type = low >> 40 & 0x1f;
    return (gate){.present = low >> 47 & 1,
                  .type = type == 0xe   ? GATE_INTERRUPT
                          : type == 0xf ? GATE_TRAP
                                        : GATE_INVALID,
                  .dpl = low >> 45 & 3,
                  .ist = low >> 32 & 7,
                  .selector = (uint16_t)(low >> 16),
                  .address = high << 32 | (low >> 48) << 16 | (low & 0xffff)};
}

bool vector_has_error_code(unsigned vector)
{
    return vector == VECTOR_DF || (vector >= 10 && vector <= 14) || vector == 17 || vector == 21 ||
           vector == 29 || vector == 30;
}

/* The contributory exceptions, #PF and #VE, and #DF itself. */
bool vector_escalates(unsigned vector)
{
    return vector == VECTOR_DE || vector == VECTOR_DF || (vector >= 10 && vector <= 14) || vector == 20 ||
           vector == 21;
}
