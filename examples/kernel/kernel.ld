/* One flat image, with the zeroed data in it, where the boot ROM jumps: GUEST_PROGRAM. */
ENTRY(start)
SECTIONS
{
    . = 0x2001000;
    .text : { *(.text.start) EXCLUDE_FILE(*user.o) *(.text .text.*) }
    .rodata : { EXCLUDE_FILE(*user.o) *(.rodata .rodata.*) }
    .data : { EXCLUDE_FILE(*user.o) *(.data .data.* .bss .bss.*) }
    .user : ALIGN(4096) {
        user_start = .;
        *user.o(.text .text.*)
    }
    /* Apart from the code, or `check` would read a byte of it as a far return. */
    .user_data : {
        *user.o(.rodata .rodata.* .data .data.* .bss .bss.*)
        . = ALIGN(4096) + 4096;
        user_end = .;
    }
    /DISCARD/ : { *(.note* .comment .eh_frame) }
}
