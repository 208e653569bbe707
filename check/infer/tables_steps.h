/* The IDT and the TSS of a kernel whose reader names the steps that set them up. */
#pragma once

#include "check/infer/tables_found.h"
#include "image/boot.h"

void tables_run_steps(found_tables *found, arena *pool, const image_boot *boot, code *text);
