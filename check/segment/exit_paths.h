/* The paths of a trial that end at one exit instruction. */
#pragma once

#include "check/segment/segment.h"

/* One state at the exit, beside its reference. */
typedef struct {
    const event *at;
    departure leaving;
} ending;

typedef struct {
    uint64_t address;
    exit_instruction instruction;
    GArray *endings; /* of ending */
    term taken;      /* when any of them is reached */
} route;

/* The routes of a trial, by address. The trial owns them. */
GPtrArray *routes_of(trial *run);
const route *route_to(const GPtrArray *routes, uint64_t address);
/* The ending that these values lead to, or NULL. */
const ending *ending_under(const GPtrArray *routes, model *values);
/* The frame with the profile's [edit] sections for this exit applied. */
frame route_edited(trial *run, const event *exit, frame fields);

#define ROUTE_EACH(each, way)                                                 \
    for (const ending *(each) = (const ending *)(void *)(way)->endings->data; \
         (each) < (const ending *)(void *)(way)->endings->data + (way)->endings->len; (each)++)
