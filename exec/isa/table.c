#include "exec/isa/table.h"

#include "exec/isa/meanings.h"

enum { LONG = 32 | 64, WORDS = 16 | LONG, ANY = 8 | WORDS };

#define ROW(name, forms, widths, meaning, oracle)                   \
    {                                                               \
        ZYDIS_MNEMONIC_##name, widths, forms, isa_##meaning, oracle \
    }
#define HOST(...) ROW(__VA_ARGS__, ORACLE_HOST)
#define BOCHS(...) ROW(__VA_ARGS__, ORACLE_BOCHS)
#define EITHER_WAY(stem, condition, ...) \
    HOST(stem##condition, __VA_ARGS__), HOST(stem##N##condition, __VA_ARGS__)
#define CONDITIONAL(stem, ...)                                                                            \
    EITHER_WAY(stem, O, __VA_ARGS__), EITHER_WAY(stem, B, __VA_ARGS__), EITHER_WAY(stem, Z, __VA_ARGS__), \
        EITHER_WAY(stem, BE, __VA_ARGS__), EITHER_WAY(stem, S, __VA_ARGS__),                              \
        EITHER_WAY(stem, P, __VA_ARGS__), EITHER_WAY(stem, L, __VA_ARGS__),                               \
        EITHER_WAY(stem, LE, __VA_ARGS__)
#define BINARY "rr rm mr ri mi"
#define BY_COUNT "rr mr ri mi"
#define SSE_AND_AVX(name, sse_forms, avx_forms, meaning) \
    HOST(name, sse_forms, LONG, meaning), HOST(V##name, avx_forms, LONG, meaning)
#define VECTOR_MOVE(name) SSE_AND_AVX(name, "xx xm mx", "xx xm mx yy ym my", vector_move)
#define VECTOR_IDIOM(name, meaning) SSE_AND_AVX(name, "xx xm", "xxx xxm yyy yym", meaning)
#define BOTH_WIDTHS(oracle, name, meaning) oracle(name, "m", 32, meaning), oracle(name##64, "m", 64, meaning)

static const isa_row rows[] = {
    /* Moves */
    HOST(MOV, BINARY, ANY, mov),
    HOST(MOVNTI, "mr", LONG, mov),
    HOST(MOVZX, "rr rm", WORDS, mov),
    HOST(MOVSX, "rr rm", WORDS, movsx),
    HOST(MOVSXD, "rr rm", 64, movsx),
    HOST(MOVBE, "rm mr", WORDS, movbe),
    HOST(BSWAP, "r", LONG, bswap),
    HOST(LEA, "rm", WORDS, lea),
    HOST(XCHG, "rr mr", ANY, xchg),
    HOST(CBW, "-", 16, widen_accumulator),
    HOST(CWDE, "-", 32, widen_accumulator),
    HOST(CDQE, "-", 64, widen_accumulator),
    HOST(CWD, "-", 16, spread_sign),
    HOST(CDQ, "-", 32, spread_sign),
    HOST(CQO, "-", 64, spread_sign),
    CONDITIONAL(CMOV, "rr rm", WORDS, cmov),
    CONDITIONAL(SET, "r m", 8, set),

    /* The stack and control flow */
    HOST(PUSH, "r m i", 16 | 64, push),
    HOST(POP, "r m", 16 | 64, pop),
    HOST(ENTER, "ii", 64, enter),
    HOST(LEAVE, "-", 64, leave),
    HOST(JMP, "r m i", 64, jmp),
    HOST(CALL, "r m i", 64, call),
    HOST(RET, "- i", 64, ret),
    CONDITIONAL(J, "i", 64, branch),
    HOST(JRCXZ, "i", 64, jrcxz),
    HOST(JECXZ, "i", 64, jrcxz),
    HOST(LOOP, "i", 64, loop),
    HOST(LOOPE, "i", 64, loope),
    HOST(LOOPNE, "i", 64, loopne),

    /* Arithmetic */
    HOST(ADD, BINARY, ANY, add),
    HOST(ADC, BINARY, ANY, adc),
    HOST(SUB, BINARY, ANY, sub),
    HOST(SBB, BINARY, ANY, sbb),
    HOST(CMP, BINARY, ANY, cmp),
    HOST(INC, "r m", ANY, inc),
    HOST(DEC, "r m", ANY, dec),
    HOST(NEG, "r m", ANY, neg),
    HOST(XADD, "rr mr", ANY, xadd),
    HOST(CMPXCHG, "rr mr", ANY, cmpxchg),
    HOST(CMPXCHG8B, "m", 32, cmpxchg_pair),
    HOST(CMPXCHG16B, "m", 64, cmpxchg_pair),
    HOST(MUL, "r m", ANY, mul),
    HOST(IMUL, "r m", ANY, imul),
    HOST(IMUL, "rr rm rri rmi", WORDS, imul_truncating),
    HOST(MULX, "rrr rrm", LONG, mulx),
    HOST(DIV, "r m", ANY, div),
    HOST(IDIV, "r m", ANY, idiv),

    /* Logic and bits */
    HOST(AND, BINARY, ANY, and),
    HOST(OR, BINARY, ANY, or),
    HOST(XOR, BINARY, ANY, xor),
    HOST(TEST, "rr mr ri mi", ANY, test),
    HOST(NOT, "r m", ANY, not ),
    HOST(ANDN, "rrr rrm", LONG, andn),
    HOST(BLSI, "rr rm", LONG, blsi),
    HOST(BLSMSK, "rr rm", LONG, blsmsk),
    HOST(BLSR, "rr rm", LONG, blsr),
    HOST(BZHI, "rrr rmr", LONG, bzhi),
    HOST(BEXTR, "rrr rmr", LONG, bextr),
    HOST(PDEP, "rrr rrm", LONG, pdep),
    HOST(PEXT, "rrr rrm", LONG, pext),
    HOST(BT, BY_COUNT, WORDS, bt),
    HOST(BTS, BY_COUNT, WORDS, bts),
    HOST(BTR, BY_COUNT, WORDS, btr),
    HOST(BTC, BY_COUNT, WORDS, btc),
    HOST(BSF, "rr rm", WORDS, bsf),
    HOST(BSR, "rr rm", WORDS, bsr),
    HOST(TZCNT, "rr rm", WORDS, tzcnt),
    HOST(LZCNT, "rr rm", WORDS, lzcnt),
    HOST(POPCNT, "rr rm", WORDS, popcnt),

    /* Shifts */
    HOST(SHL, BY_COUNT, ANY, shl),
    HOST(SHR, BY_COUNT, ANY, shr),
    HOST(SAR, BY_COUNT, ANY, sar),
    HOST(ROL, BY_COUNT, ANY, rol),
    HOST(ROR, BY_COUNT, ANY, ror),
    HOST(RCL, BY_COUNT, ANY, rcl),
    HOST(RCR, BY_COUNT, ANY, rcr),
    HOST(SHLD, "rrr mrr rri mri", WORDS, shld),
    HOST(SHRD, "rrr mrr rri mri", WORDS, shrd),
    HOST(SHLX, "rrr rmr", LONG, shlx),
    HOST(SHRX, "rrr rmr", LONG, shrx),
    HOST(SARX, "rrr rmr", LONG, sarx),
    HOST(RORX, "rri rmi", LONG, rorx),

    /* Strings */
    HOST(MOVSB, "-", 8, movs),
    HOST(MOVSW, "-", 16, movs),
    HOST(MOVSD, "-", 32, movs),
    HOST(MOVSQ, "-", 64, movs),
    HOST(STOSB, "-", 8, stos),
    HOST(STOSW, "-", 16, stos),
    HOST(STOSD, "-", 32, stos),
    HOST(STOSQ, "-", 64, stos),
    HOST(LODSB, "-", 8, lods),
    HOST(LODSW, "-", 16, lods),
    HOST(LODSD, "-", 32, lods),
    HOST(LODSQ, "-", 64, lods),
    HOST(CMPSB, "-", 8, compare_strings),
    HOST(CMPSW, "-", 16, compare_strings),
    HOST(CMPSD, "-", 32, compare_strings),
    HOST(CMPSQ, "-", 64, compare_strings),
    HOST(SCASB, "-", 8, compare_strings),
    HOST(SCASW, "-", 16, compare_strings),
    HOST(SCASD, "-", 32, compare_strings),
    HOST(SCASQ, "-", 64, compare_strings),

    /* Flags */
    HOST(CLC, "-", LONG, clc),
    HOST(STC, "-", LONG, stc),
    HOST(CMC, "-", LONG, cmc),
    HOST(CLD, "-", LONG, cld),
    HOST(STD, "-", LONG, std),
    HOST(LAHF, "-", LONG, lahf),
    HOST(SAHF, "-", LONG, sahf),
    BOCHS(CLI, "-", LONG, cli),
    BOCHS(STI, "-", LONG, sti),
    BOCHS(CLAC, "-", LONG, clac),
    BOCHS(STAC, "-", LONG, stac),
    BOCHS(PUSHFQ, "-", 64, pushf),
    BOCHS(POPFQ, "-", 64, popf),

    /* System registers */
    BOCHS(SWAPGS, "-", LONG, swapgs),
    BOCHS(RDGSBASE, "r", LONG, rdgsbase),
    BOCHS(WRGSBASE, "r", LONG, wrgsbase),
    BOCHS(RDFSBASE, "r", LONG, rdfsbase),
    BOCHS(WRFSBASE, "r", LONG, wrfsbase),
    BOCHS(RDMSR, "-", LONG, rdmsr),
    BOCHS(WRMSR, "-", LONG, wrmsr),
    BOCHS(MOV, "rc", 64, read_control),
    BOCHS(MOV, "cr", 64, write_control),
    BOCHS(MOV, "rd", 64, read_unknown),
    BOCHS(MOV, "dr", 64, nothing),
    BOCHS(MOV, "rs ms", WORDS, read_selector),
    BOCHS(MOV, "sr sm", WORDS, write_selector),
    BOCHS(PUSH, "s", 16 | 64, push_selector),
    BOCHS(POP, "s", 16 | 64, pop_selector),

    /* Vectors */
    VECTOR_MOVE(MOVAPS),
    VECTOR_MOVE(MOVAPD),
    VECTOR_MOVE(MOVUPS),
    VECTOR_MOVE(MOVUPD),
    VECTOR_MOVE(MOVDQA),
    VECTOR_MOVE(MOVDQU),
    SSE_AND_AVX(MOVNTDQ, "mx", "mx my", vector_move),
    SSE_AND_AVX(MOVNTPS, "mx", "mx my", vector_move),
    SSE_AND_AVX(MOVD, "xr xm rx mx", "xr xm rx mx", movq),
    SSE_AND_AVX(MOVQ, "xx xr xm rx mx", "xx xr xm rx mx", movq),
    SSE_AND_AVX(MOVSD, "xm mx", "xm mx", movq),
    SSE_AND_AVX(MOVLPS, "xm mx", "xxm mx", movlps),
    SSE_AND_AVX(MOVLPD, "xm mx", "xxm mx", movlps),
    SSE_AND_AVX(MOVHPS, "xm mx", "xxm mx", movhps),
    SSE_AND_AVX(MOVHPD, "xm mx", "xxm mx", movhps),
    SSE_AND_AVX(MOVHLPS, "xx", "xxx", movhlps),
    SSE_AND_AVX(MOVLHPS, "xx", "xxx", unpack_low),
    SSE_AND_AVX(PUNPCKLQDQ, "xx xm", "xxx xxm", unpack_low),
    SSE_AND_AVX(PUNPCKHQDQ, "xx xm", "xxx xxm", unpack_high),
    SSE_AND_AVX(SHUFPD, "xxi xmi", "xxxi xxmi", shufpd),
    SSE_AND_AVX(PSHUFD, "xxi xmi", "xxi xmi", pshufd),
    SSE_AND_AVX(MOVDDUP, "xx xm", "xx xm", broadcast),
    HOST(VPBROADCASTQ, "xx xm yx ym", LONG, broadcast),
    SSE_AND_AVX(PINSRQ, "xri xmi", "xxri xxmi", insert_half),
    SSE_AND_AVX(PEXTRQ, "rxi mxi", "rxi mxi", extract_half),
    HOST(VINSERTI128, "yyxi yymi", LONG, insert_half),
    HOST(VINSERTF128, "yyxi yymi", LONG, insert_half),
    HOST(VEXTRACTI128, "xyi myi", LONG, extract_half),
    HOST(VEXTRACTF128, "xyi myi", LONG, extract_half),
    VECTOR_IDIOM(PXOR, pxor),
    VECTOR_IDIOM(XORPS, pxor),
    VECTOR_IDIOM(XORPD, pxor),
    VECTOR_IDIOM(PCMPEQD, pcmpeq),
    HOST(VZEROUPPER, "-", LONG, vzero),
    HOST(VZEROALL, "-", LONG, vzero),

    /* Saving and controlling the x87 and vector state */
    BOTH_WIDTHS(BOCHS, FXSAVE, fxsave),
    BOTH_WIDTHS(HOST, FXRSTOR, restore),
    BOTH_WIDTHS(HOST, XSAVE, xsave),
    BOTH_WIDTHS(HOST, XSAVEOPT, xsave),
    BOTH_WIDTHS(BOCHS, XSAVEC, xsave),
    BOTH_WIDTHS(BOCHS, XSAVES, xsave),
    BOTH_WIDTHS(HOST, XRSTOR, restore),
    BOTH_WIDTHS(BOCHS, XRSTORS, restore),
    HOST(FNSAVE, "m", LONG, save_x87),
    HOST(FNSTENV, "m", LONG, save_x87),
    HOST(FRSTOR, "m", LONG, consume),
    HOST(FLDENV, "m", LONG, consume),
    HOST(FLDCW, "m", WORDS, consume),
    HOST(FNSTCW, "m", WORDS, read_unknown),
    HOST(FNSTSW, "r m", WORDS, read_unknown),
    HOST(FNINIT, "-", WORDS, nothing),
    HOST(FNCLEX, "-", WORDS, nothing),
    HOST(FWAIT, "-", WORDS, nothing),
    HOST(EMMS, "-", LONG, nothing),
    HOST(VSTMXCSR, "m", LONG, read_unknown),
    HOST(VLDMXCSR, "m", LONG, consume),
    BOCHS(CLTS, "-", LONG, nothing),
    BOCHS(XSETBV, "-", LONG, nothing),

    /* What reads or writes state that the model does not keep */
    HOST(CPUID, "-", LONG, cpuid),
    HOST(RDTSC, "-", LONG, read_unknown_pair),
    HOST(RDTSCP, "-", LONG, rdtscp),
    HOST(RDRAND, "r", WORDS, rdrand),
    BOCHS(RDSEED, "r", WORDS, rdrand),
    BOCHS(RDPID, "r", LONG, read_unknown),
    BOCHS(XGETBV, "-", LONG, read_unknown_pair),
    BOCHS(RDPKRU, "-", LONG, rdpkru),
    BOCHS(WRPKRU, "-", LONG, nothing),
    BOCHS(IN, "ri rr", 8 | 16 | 32, read_unknown),
    BOCHS(OUT, "ir rr", 8 | 16 | 32, nothing),
    BOCHS(LSL, "rr rm", WORDS, lsl),
    BOCHS(VERW, "r m", WORDS, verw),
    BOCHS(INVPCID, "rm", LONG, consume),
    BOCHS(STMXCSR, "m", LONG, read_unknown),
    BOCHS(LDMXCSR, "m", LONG, consume),
    BOCHS(RDSSPD, "r", 32, rdssp),
    BOCHS(RDSSPQ, "r", 64, rdssp),
    BOCHS(INCSSPD, "r", 32, nothing),
    BOCHS(INCSSPQ, "r", 64, nothing),
    BOCHS(WRSSQ, "mr", 64, nothing), /* a shadow stack is no ordinary memory */
    BOCHS(SETSSBSY, "-", LONG, nothing),
    BOCHS(CLRSSBSY, "m", LONG, clrssbsy),

    /* What only takes time */
    HOST(NOP, "- r m rr mr", WORDS, nothing),
    HOST(ENDBR32, "-", LONG, nothing),
    HOST(ENDBR64, "-", LONG, nothing),
    HOST(PAUSE, "-", LONG, nothing),
    HOST(LFENCE, "-", LONG, nothing),
    HOST(MFENCE, "-", LONG, nothing),
    HOST(SFENCE, "-", LONG, nothing),
    HOST(PREFETCHNTA, "m", LONG, nothing),
    HOST(PREFETCHT0, "m", LONG, nothing),
    HOST(PREFETCHT1, "m", LONG, nothing),
    HOST(PREFETCHT2, "m", LONG, nothing),
    HOST(PREFETCHW, "m", LONG, nothing),
    HOST(CLFLUSH, "m", LONG, nothing),
    BOCHS(CLFLUSHOPT, "m", LONG, nothing),
    BOCHS(CLWB, "m", LONG, nothing),
    BOCHS(INVLPG, "m", ANY, nothing),
    BOCHS(WBINVD, "-", LONG, nothing),
    BOCHS(HLT, "-", LONG, nothing),
    ROW(SERIALIZE, "-", LONG, nothing, ORACLE_NONE),
};

const isa_row *isa_rows(size_t *count)
{
    *count = G_N_ELEMENTS(rows);
    return rows;
}
