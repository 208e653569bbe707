#include "frama/source/suite.h"

#include <stddef.h>

const side_condition LOCAL_WORK = {
    "no-remote-work", "While interrupts are off, only the code that runs raises work. Another CPU that "
                      "raises some also sends an interrupt, which is taken after the exit."};
const side_condition NO_PROGRESS = {
    "partial-correctness", "The claims hold if the loop ends. Neither that it does, nor that any work is "
                           "done, is proved."};
const side_condition VALID_FRAME = {"valid-frame",
                                    "The frame is valid memory that overlaps nothing else that the "
                                    "code names, and only the code and its callees write it."};

static const side_condition UNREAD_HEADERS = {"standard-headers",
                                              "The standard headers define only what C says, and no option "
                                              "of the compiler defines a name that the hooks use."};

static const proof PROOFS[] = {
    {
        .functions = {{"exitproof_can_sysret", {"complete"}}},
        .policy = "complete",
        .contracts = {"can_sysret.h"},
    },
    {
        .functions = {{"exitproof_complete_frame", {"registers", "selectors"}}},
        .contracts = {"layout.h", "complete_frame.h"},
    },
    {
        .functions = {{"exitproof_finish_work", {"interrupts_off", "no_work"}}},
        .contracts = {"finish_work.h"},
        .conditions = {&LOCAL_WORK, &NO_PROGRESS},
    },
    {
        .functions = {{"exitproof_set_rip", {"range", "stored"}}},
        .contracts = {"set_rip.h"},
    },
    {
        .functions = {{"exitproof_set_rflags", {"taken", "keeps_if", "keeps_iopl", "keeps_rest"}}},
        .contracts = {"set_rflags.h"},
    },
    {.policy = NULL},
};

const suite OWN_SUITE = {
    .name = "hooks",
    .headers = (const char *const[]){"exitproof_hooks.h", NULL},
    .sources = (const char *const[]){"exitproof_hooks.c", NULL},
    .defined = (const char *const[]){"__x86_64__", NULL},
    .undefined = (const char *const[]){"__cplusplus", "__ASSEMBLER__", NULL},
    .includes =
        (const char *const[]){"\"exitproof_hooks.h\"", "<stdbool.h>", "<stddef.h>", "<stdint.h>", NULL},
    .pins = (const pinned_definition[]){{NULL, NULL}},
    .conditions = (const side_condition *const[]){&VALID_FRAME, &UNREAD_HEADERS, NULL},
    .proofs = PROOFS,
};
