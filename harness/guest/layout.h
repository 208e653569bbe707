/* The guest's memory, as the host, the boot ROM, the linker script and the programs all see it.
 * Physical and virtual addresses are equal. */
#pragma once

#define GUEST_MEGABYTES 128

/* A replayed kernel's top-level table; the user's is the next page. Both map the same. */
#define RUN_TABLES 0x140000
#define RUN_TABLES_SIZE 0x2000
#define CUE_LIMIT 256 /* of one experiment */

#define GUEST_BOOT_TABLES 0x1d00000 /* the ROM's page tables */
#define GUEST_BSS 0x1e00000
#define GUEST_IMAGE 0x2000000 /* a header page, the program, its input */
#define GUEST_PROGRAM 0x2001000
#define GUEST_STATUS 0x5000000 /* one word; the output follows */
#define GUEST_OUTPUT 0x5000040
#define GUEST_END 0x8000000

/* The header's 32-bit fields. */
#define GUEST_CHECKSUM 0x2000000 /* of the rest of the image */
#define GUEST_IMAGE_END 0x2000004
#define GUEST_INPUT 0x2000008
#define GUEST_INPUT_SIZE 0x200000c
#define GUEST_LA57 0x2000010

/* For each block, the checksum is rotated left and the block's 32-bit words are added. */
#define GUEST_CHECKSUM_BLOCK 32
#define GUEST_CHECKSUM_ROTATION 5

/* Values of the status word. */
#define GUEST_DONE 0x454e4f44
#define GUEST_CORRUPT 0x21444142

#define GUEST_EXIT_PORT 0xf4
