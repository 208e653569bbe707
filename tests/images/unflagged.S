/* An exit in a section without the flag for code, as NASM leaves a section whose name it does not know. */
	.section .usermode, "a"
#ifdef TABLE /* Bytes that do not decode, and then SYSRET's within an immediate. */
	.type	table, TABLE
table:
	.byte	0x06, 0xb8, 0x0f, 0x07, 0, 0
	.size	table, . - table
#else
start_user:
	mov	%rdi, %rcx
	sysretq
#endif
