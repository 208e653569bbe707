/* An image that is Linux by its note, with kallsyms for 302 symbols in the form of the release that FORM names:
 * 319, 409, 515, 601, 612, 615 or 700. Each character is its own token. */
#define FUNCTIONS 299
#define COUNT (FUNCTIONS + 3)
#if FORM >= 700
#define ALIGN .balign 4
#else
#define ALIGN .balign 8
#endif

.macro offset address
#if FORM < 406
    .quad \address
#elif FORM >= 700
    .long \address - .
#elif FORM >= 615
    .long \address - _stext
#else
    .long _stext - 1 - (\address)
#endif
.endm

.macro addresses
    ALIGN
#if FORM >= 615
    offset _stext
#elif FORM < 406
    .quad 0x40
#else
    .long 0x40
#endif
    .set number, 0
    .rept COUNT - 1
    offset (_stext + number)
    .set number, number + 1
    .endr
#if FORM >= 406 && FORM < 700
    ALIGN
    .quad _stext
#endif
.endm

    .section .note.Linux, "a", @note
    .long 6, 0, 0
    .asciz "Linux"
    .balign 4

    .text
_stext:
    .fill COUNT, 1, 0xc3

    .section .altinstructions, "a"
    .long _stext - ., _stext - .
    .short 1, 0
    .byte 1, 1

    .section .rodata
    .ascii "0\0" "1\0" "2\0" "3\0" "4\0" "5\0" "6\0" "7\0" "8\0" "9\0" /* not the tokens */
#if FORM < 604
    addresses
#endif
    ALIGN
    .long COUNT
    ALIGN
names:
    .byte 6
    .ascii "Afirst"
    .byte 7
    .ascii "T_stext"
    .set number, 0
    .rept FUNCTIONS
    .if number == 254
second_marker:
    .endif
    .byte 5, 't', 'f', '0' + number / 100, '0' + number / 10 % 10, '0' + number % 10
    .set number, number + 1
    .endr
    .byte 0x80 + 201 % 128, 201 / 128, 't' /* a length of two bytes */
    .fill 200, 1, 'x'
    ALIGN
#if FORM < 420
    .quad 0, second_marker - names
#else
    .long 0, second_marker - names
#endif
#if FORM == 601
    ALIGN
    .fill COUNT * 3, 1, 1
#endif
    ALIGN
    .byte '?', 0
    .set number, 1
    .rept 255
    .byte number, 0
    .set number, number + 1
    .endr
    ALIGN
    .set number, 0
    .rept 256
    .short number * 2
    .set number, number + 1
    .endr
#if FORM >= 604
    addresses
#endif
