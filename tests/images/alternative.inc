/* Patch tables in the layout that ENTRY_SIZE and XEN select. */
#define NOT 1
#define DIRECT_CALL 2

.macro entry site, end, from, to, feature, flags=0
    .pushsection .altinstructions, "a"
    .long \site - ., \from - .
#if defined(XEN)
    .short \feature | \flags << 15
    .byte \end - \site - 1, \to - \from, 1, 0
#elif ENTRY_SIZE == 13
    .short \feature
    .byte \end - \site, \to - \from, 0
#elif ENTRY_SIZE == 12
    .short \feature | \flags << 15
    .byte \end - \site, \to - \from
#else
    .short \feature, \flags
    .byte \end - \site, \to - \from
#endif
    .popsection
.endm

/* Offers `code` in place of the bytes from `site` to here. */
.macro alternative site, feature, code, flags=0
.Lend\@:
    .pushsection REPLACEMENTS, "ax"
.Lfrom\@:
    \code
.Lto\@:
    .popsection
    entry \site, .Lend\@, .Lfrom\@, .Lto\@, \feature, \flags
.endm

.macro nops_to site, length
    .fill \length - (. - \site), 1, 0x90
.endm

/* Lists the next instruction in a table of relative addresses. */
.macro listed table
    .pushsection \table, "a"
    .long .Llisted\@ - .
    .popsection
.Llisted\@:
.endm
