/* What spec/'s model says of a concrete trial. The model is built once, over variables, and then evaluated.
 */
#pragma once

#include "harness/emulator.h"
#include "harness/guest/trial.h"
#include "spec/x86/returns.h"

/* An `outcome` of spec/x86/returns.h, in numbers. */
typedef struct {
    uint64_t rip, rflags, rsp, rip_mask, rsp_mask;
    rule_set rules; /* those that shaped it */
    uint16_t cs, ss, error_code;
    uint8_t vector;
    bool faults, long_mode, default_32, traps_first, fetch_faults;
} effect;

/* For one thread at a time. */
typedef struct predictor predictor;

/* `omitted` breaks the model on purpose; it is 0 outside tests. */
predictor *predictor_new(rule_set omitted);
void predictor_free(predictor *oracle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(predictor, predictor_free)

/* A trial on a platform, put to a predictor. */
typedef struct {
    predictor *oracle;
    platform where;
    const trial *tried;
} question;

effect predict(const question *asked);
/* What would be predicted if the model lacked this rule. */
effect predict_without(const question *asked, rule lacking);
