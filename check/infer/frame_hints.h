/* Correcting the guess at a frame by what the exits load. */
#pragma once

#include "check/infer/frame_inference.h"

frame_hints frame_hints_from(segment *seg);
