/* The functions that set up Linux's IDT. */
#pragma once

#include "image/boot.h"

extern const image_boot LINUX_BOOT;
