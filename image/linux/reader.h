/* Linux, and the kernels that borrow no more than its alternatives. */
#pragma once

#include "image/reader.h"

extern const image_reader LINUX_READER;
/* Recognises every image. No feature has a special meaning. */
extern const image_reader PLAIN_READER;
