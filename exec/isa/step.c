#include "exec/isa/step.h"

#include "exec/isa/meanings.h"
#include "exec/isa/table.h"

static bool uses_vectors(const instruction *decoded)
{
    return isa_operand_is_vector(&decoded->operands[0]) || isa_operand_is_vector(&decoded->operands[1]) ||
           decoded->row->meaning == isa_vzero;
}

step_result step(const instruction *decoded, term *cpu, const bus *outside)
{
    if (!decoded->row)
        return (step_result){.modelled = decoded->flow == FLOW_TRAP || decoded->flow == FLOW_EXIT};
    if (!outside->read_vector && uses_vectors(decoded))
        return (step_result){0};
    execution run = {
        .decoded = decoded,
        .cpu = cpu,
        .outside = outside,
        .store = cpu[FIELD_RSP]->store,
        .width = decoded->operand_width,
        .result.modelled = true,
    };
    cpu[CPU_STI_SHADOW] = term_constant(run.store, 1, 0);
    decoded->row->meaning(&run);
    return run.result;
}
