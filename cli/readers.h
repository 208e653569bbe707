/* The kernels that the program knows. */
#pragma once

/* Call it before any image is opened. */
void readers_register(void);
