/* The meaning of each instruction, by family. exec/isa/table.c says which forms each serves. */
#pragma once

#include "exec/isa/isa.h"

typedef void isa_meaning(execution *run);

/* move.c */
isa_meaning isa_mov, isa_movsx, isa_movbe, isa_bswap, isa_lea, isa_xchg, isa_widen_accumulator,
    isa_spread_sign, isa_cmov, isa_set;

/* control.c */
isa_meaning isa_push, isa_pop, isa_enter, isa_leave, isa_jmp, isa_call, isa_ret, isa_branch, isa_jrcxz,
    isa_loop, isa_loope, isa_loopne;

/* add.c */
isa_meaning isa_add, isa_adc, isa_sub, isa_sbb, isa_cmp, isa_inc, isa_dec, isa_neg, isa_xadd, isa_cmpxchg,
    isa_cmpxchg_pair;

/* multiply.c */
isa_meaning isa_mul, isa_imul, isa_imul_truncating, isa_mulx, isa_div, isa_idiv;

/* logic.c */
isa_meaning isa_and, isa_or, isa_xor, isa_test, isa_not, isa_andn, isa_blsi, isa_blsmsk, isa_blsr, isa_bzhi,
    isa_bextr, isa_pdep, isa_pext;

/* bit.c */
isa_meaning isa_bt, isa_bts, isa_btr, isa_btc, isa_bsf, isa_bsr, isa_tzcnt, isa_lzcnt, isa_popcnt;

/* shift.c */
isa_meaning isa_shl, isa_shr, isa_sar, isa_shld, isa_shrd, isa_rol, isa_ror, isa_rcl, isa_rcr, isa_shlx,
    isa_shrx, isa_sarx, isa_rorx;

/* string.c */
isa_meaning isa_movs, isa_stos, isa_lods, isa_compare_strings;

/* flags.c */
isa_meaning isa_clc, isa_stc, isa_cmc, isa_cld, isa_std, isa_cli, isa_sti, isa_clac, isa_stac, isa_lahf,
    isa_sahf, isa_pushf, isa_popf;

/* system.c */
isa_meaning isa_swapgs, isa_rdgsbase, isa_wrgsbase, isa_rdfsbase, isa_wrfsbase, isa_rdmsr, isa_wrmsr,
    isa_read_control, isa_write_control, isa_read_selector, isa_write_selector, isa_push_selector,
    isa_pop_selector;

/* vector.c */
isa_meaning isa_vector_move, isa_movq, isa_movlps, isa_movhps, isa_movhlps, isa_unpack_low, isa_unpack_high,
    isa_shufpd, isa_pshufd, isa_broadcast, isa_insert_half, isa_extract_half, isa_pxor, isa_pcmpeq, isa_vzero;

/* save.c */
isa_meaning isa_save_x87, isa_fxsave, isa_xsave, isa_restore;

/* opaque.c */
isa_meaning isa_nothing, isa_read_unknown, isa_read_unknown_pair, isa_rdtscp, isa_cpuid, isa_rdpkru,
    isa_rdrand, isa_consume, isa_verw, isa_lsl, isa_rdssp, isa_clrssbsy;
