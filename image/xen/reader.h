/* The Xen hypervisor. */
#pragma once

#include "image/reader.h"

extern const image_reader XEN_READER;
