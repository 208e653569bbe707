/* Builds an <experiment> from walks: the memory that it starts with, and its cues. diff/experiment.c reads
 * it. */
#pragma once

#include "check/explain/walk.h"
#include "result/tree/node.h"

typedef struct script script;

/* Owned by the arena. */
script *script_new(arena *pool, const char *shows, uint64_t start, const term *cpu, model *values);
node *script_element(const script *out);
/* The experiment cannot be run. The first reason stands. */
void script_refuse(script *out, const char *reason);
/* Why it cannot, or NULL. */
const char *script_obstacle(const script *out);
/* Gives the example its <experiment>, or else `no-experiment` with the reason. */
void script_finish(script *out, node *example);

/* Runs the walk from the stride `first`, at which the script stands, until it stands at the stride `end`. */
void script_follow(script *out, const walk *taken, unsigned first, unsigned end, model *values);
/* Stands at the walk's first stride. */
void script_enter(script *out, const walk *taken, model *values);
/* Adds a cue before that instruction, at which the script stands. */
node *script_cue(script *out, const char *action, uint64_t address);
/* From here on, a load that finds other bytes than were predicted has that cue write them. */
void script_let_write(script *out, node *cue);
/* The cue is to find these registers. */
void script_expect(script *out, node *cue, const state *predicted, model *values);

/* `size` is in bytes. */
void script_load(script *out, uint64_t address, uint64_t value, unsigned size);
void script_store(script *out, uint64_t address, uint64_t value, unsigned size);
void script_access(script *out, const transaction *made, model *values);
/* False if a byte there has not been touched. */
bool script_peek(const script *out, uint64_t address, unsigned size, uint64_t *value);

/* Takes a word for one that the code has stored before the start. */
void script_adopt(script *out, uint64_t address, uint64_t value);
/* An event comes. What has been stored so far is the interrupted code's own. */
void script_interrupt(script *out);
/* True if the load is predicted to find what the interrupted code stored, and the event has changed that. */
bool script_is_overwritten(const script *out, const transaction *load, model *values);
