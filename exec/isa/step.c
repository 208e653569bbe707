#include "exec/isa/step.h"

#include "exec/isa/isa.h"
#include "exec/isa/table.h"

step_result step(const instruction *decoded, term *cpu, const bus *outside)
{
    if (!decoded->row)
        return (step_result){.modelled = decoded->flow == FLOW_TRAP || decoded->flow == FLOW_EXIT};
    execution run = {
        .decoded = decoded,
        .cpu = cpu,
        .outside = outside,
        .store = cpu[FIELD_RSP]->store,
        .width = decoded->decoded.operand_width,
        .result.modelled = true,
    };
    cpu[CPU_STI_SHADOW] = term_constant(run.store, 1, 0);
    decoded->row->meaning(&run);
    return run.result;
}
