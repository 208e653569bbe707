#include "check/infer/tables.h"

void tables_read(check_target *target, check_worker *worker G_GNUC_UNUSED)
{
    target->tables.doubt = "the IDT is not read";
}
