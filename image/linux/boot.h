/* The functions that set up Linux's IDT. */
#pragma once

#include "image/private.h"

extern const image_boot LINUX_BOOT;
/* Gives an older kernel the steps of its time. */
void linux_boot_choose(image *kernel);
