#!/usr/bin/env bash
# Where a compiler would read a copy of the hooks otherwise than the proof does, the proof stops and says why.
# shellcheck source=tests/hooks_lib.sh
source "$(dirname "$0")/hooks_lib.sh"
ORIGINAL=$ROOT/frama/hooks

# Each row: the file's suffix, a sed script, the hook, and words of the reason.
while IFS='~' read -r suffix script hook words; do
  edit "exitproof_hooks.$suffix" "$script"
  keep_only "$hook"
  run_xml 3 hooks "$COPY"
  expect_stopped "exitproof_$hook" "$words"
done <<'CASES'
c~s|/\* On Intel[^\n]*|// Intel \\ |~can_sysret~exitproof_hooks.c:49: white space between a backslash
c~s|/\* On Intel[^\n]*|// Intel??/|~can_sysret~a trigraph
c~s|/\* On Intel[^\n]*|// Intel\rreturn true;|~can_sysret~a carriage return
c~s|/\* On Intel|/* *\\\n/ return true; /*|~can_sysret~split over lines
c~s/#define RESUME/%:undef TRAP_FLAG\n&/~can_sysret~a digraph
c~s/#define RESUME/const char *text = R"(" \/* )";\n&/~can_sysret~a raw string
c~s/#define RESUME/#if 0\nit's \/*\n#endif\n&/~can_sysret~a quote that is not closed
c~s/#define RESUME/#define TRAP_FLAG$ 0\n&/~can_sysret~a name with more than
c~s/#define TRAP[^\n]*/enum { TRAP_FLAG };\n#pragma push_macro("TRAP_FLAG")\n&\n#pragma pop_macro("TRAP_FLAG")/~can_sysret~a pragma
h~s/struct exitproof_frame \{/_Pragma("pack(1)") int unused;\n&/~can_sysret~a pragma
c~s/#define RESUME/#include <kernel.h>\n&/~can_sysret~<kernel.h> is included, and the proof does not read it
c~s/#define RESUME/#include "exitproof_hooks.h"\n&/~can_sysret~included a second time
c~s/^/#define EXITPROOF_HOOKS_H\n/~can_sysret~must come before this
h~s/disable_interrupts\(void\)/& __asm__("exitproof_kernel_enable_interrupts")/~finish_work~may rename a function
h~s/pending_work\(void\)/& __attribute__((const))/~finish_work~holds an attribute
h~s/uint64_t (exitproof_kernel_pending_work)\(void\)/#define PURE(f) f(void) __attribute__((const))\nuint64_t PURE(\1)/~finish_work~holds an attribute
h~s/uint64_t exitproof_kernel_pending_work/uint32_t exitproof_kernel_pending_work/~finish_work~exitproof_kernel_pending_work
h~s/rsp, ss;/rsp, ss __attribute__((mode(QI)));/~can_sysret~holds an attribute
c~s/$/void exitproof_kernel_disable_interrupts(void) {}\n/~finish_work~this definition would go unproved
h~s/rsp, ss;/rsp : 48, ss;/~complete_frame~uses rsp, a bit-field
c~s/frame->rip = rip;/struct { uint64_t low : 8; } cut = {rip}; frame->rip = cut.low;/~set_rip~may have bit-fields
h~s/void exitproof_kernel_do_work/_Noreturn &/~finish_work~holds an attribute
h~s/rflags, rsp, ss;/rsp, rflags, ss;/~complete_frame~as IRETQ pops them
c~s/\| TRAP_FLAG/| (__LINE__ < 40 ? TRAP_FLAG : 0)/~can_sysret~__LINE__
c~s/bool exitproof_set_rip/#define GLUE(a, b) a##b\n#define good 0\n&/; s/frame->rip = rip;/uint64_t GLUE(go, od) = rip; frame->rip = GLUE(go, od);/~set_rip~good is named only by pasting
c~s/frame->rip = rip;/frame->rip = rip++ + (rip - rip);/~set_rip~Frama-C says
CASES
