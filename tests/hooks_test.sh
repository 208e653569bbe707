#!/usr/bin/env bash
# The project's own hooks are proved, and a broken twin of each is not.
# shellcheck source=tests/hooks_lib.sh
source "$(dirname "$0")/hooks_lib.sh"
ORIGINAL=$ROOT/frama/hooks
HOOKS=exitproof_hooks.c

for compiler in gcc clang; do
  expect_status 0 "$compiler" -std=c11 -ffreestanding -O2 -Wall -Wextra -Wconversion -Wpedantic -Werror \
    -c "$ORIGINAL/$HOOKS" -o "$WORK/hooks.o"
  expect_equal "$(nm --extern-only "$WORK/hooks.o" | sed '/ exitproof_/d')" ''
done

run_xml 0 hooks
expect_proved exitproof_{can_sysret,complete_frame,finish_work,set_rip,set_rflags}
expect_xpath "//function[@policy='complete']/claim[contains(., '!TF')]"
expect_xpath "//assumption[@id='exitproof_kernel_do_work']"
expect_cache_entries 5
cp "$REPORT" "$WORK/first.xml"
run_xml 0 hooks
cmp "$REPORT" "$WORK/first.xml" || fail "a report from the cache differs"

# twin SED_SCRIPT FUNCTION WORDS
twin() {
  edit "$HOOKS" "$1"
  run_xml 3 hooks "$COPY"
  expect_unproved "$2" "$3"
  expect_equal "$(xpath "count(//function[@verdict='proved'])")" 4
}
twin 's/\(RESUME_FLAG \| TRAP_FLAG\)/RESUME_FLAG/' exitproof_can_sysret 'only if !TF'
expect_output "$HOOKS:$(line_of "$HOOKS" 'bool exitproof_can_sysret'): not proved"
twin 's/ \|\| address > UINT64_MAX - half//' exitproof_can_sysret 'every frame that the policy admits'
twin 's/frame->rflags = frame->r11/frame->rflags = frame->r10/' exitproof_complete_frame 'RFLAGS the saved R11'
twin 's/(exitproof_kernel_disable_interrupts\(\);)\s*([^;]*;)/\2 \1/' exitproof_finish_work 'with interrupts off'
twin 's/rip >= half_size/rip > half_size/' exitproof_set_rip 'below the last page'
twin 's/0x50dd5/0x50fd5/' exitproof_set_rflags 'IF is kept'
twin 's/    frame->rip = rip;/    if (rip >> 63 \&\& rip == 0) frame->rip = 1;\n&/' exitproof_set_rip 'a smoke test'
twin 's/frame->rip = rip;/frame->rip = rip \/ rip * rip;/' exitproof_set_rip division_by_zero

# The same decision, written another way, is still proved.
edit "$HOOKS" 's/return \(frame->rflags & \(RESUME[^;]*/return !(frame->rflags \& TRAP_FLAG) \&\& !(frame->rflags \& RESUME_FLAG)/'
run_xml 0 hooks "$COPY"

# A copy cannot bring its own ACSL.
twin 's|    frame->rip = rip;|    /*@ admit \\false; */\n    //@ admit \\false;\n    frame->rip = ~rip;|' \
  exitproof_set_rip 'RIP is stored'

edit "$HOOKS" 's/void exitproof_set_rflags/void exitproof_set_flags/'
run_xml 3 hooks "$COPY"
expect_stopped exitproof_set_rflags 'is defined in none of the files'

# A BOM, CRLF and new lines above the functions change nothing, not even the key of the cache.
entries=$(find "$XDG_CACHE_HOME/exitproof/proofs" -type f | wc -l)
edit "$HOOKS" 's/\n/\r\n/g; s/^/\xef\xbb\xbf\/\/ A kernel'"'"'s own copy.\r\n/'
run_xml 0 hooks "$COPY"
expect_cache_entries "$entries"

# The contract follows the shipped policy.
mkdir "$WORK/moved"
cp -r "$EXITPROOF" "$BUILD/share" "$WORK/moved"
policy=$WORK/moved/share/spec/policies/complete.policy
echo 'no-direction-flag = !DF' >>"$policy"
EXITPROOF=$WORK/moved/exitproof run_xml 3 hooks
expect_unproved exitproof_can_sysret 'only if !DF'
echo 'wraps = rip + 4096 > 4096' >>"$policy"
EXITPROOF=$WORK/moved/exitproof run 2 hooks
expect_error 'clause wraps: .rip \+ (4096|0x1000). has no exact translation'

# So does the list of expected goals.
cp "$BUILD/share/spec/policies/complete.policy" "$policy"
sed -i '/ensures selectors/d' "$WORK/moved/share/frama/model/hooks/complete_frame.h"
EXITPROOF=$WORK/moved/exitproof run_xml 3 hooks
expect_stopped exitproof_complete_frame 'no goal for ensures selectors'

# A prover that breaks or hangs would pass every smoke test. Neither is a proof, and neither is kept.
mkdir "$WORK/tools"
entries=$(find "$XDG_CACHE_HOME/exitproof/proofs" -type f | wc -l)
fresh_copy
keep_only complete_frame
for misbehaviour in 'exit 1' 'exec sleep 60'; do
  printf '#!/bin/sh\ncase "$*" in --version) exec %s --version ;; esac\n%s\n' "$(command -v cvc4)" \
    "$misbehaviour" >"$WORK/tools/cvc4"
  chmod +x "$WORK/tools/cvc4"
  PATH=$WORK/tools:$PATH run_xml 3 hooks "$COPY" --timeout 1
  expect_stopped exitproof_complete_frame 'ran out of time or failed'
  expect_cache_entries "$entries"
done

# A damaged entry is proved again.
for entry in "$XDG_CACHE_HOME"/exitproof/proofs/*; do truncate -s 100 "$entry"; done
run_xml 3 hooks "$COPY"
expect_proved exitproof_complete_frame

rm "$WORK/tools/cvc4"
expect_status 2 env PATH="$WORK/tools" "$EXITPROOF" hooks
expect_error 'frama-c is not installed.* why3 is not installed.* cvc4 is not installed.* scripts/fetch-frama-c'
for program in frama-c why3 cvc4; do
  expect_status 2 env PATH="$WORK/tools" "$EXITPROOF" hooks
  expect_error "$program"
  ln -s "$(command -v "$program")" "$WORK/tools"
done

# A fetched Frama-C comes before the system's.
install -D /dev/stdin "$XDG_DATA_HOME/exitproof/frama-c/bin/frama-c" <<<$'#!/bin/sh\necho the fetched one >&2; exit 9'
run 2 hooks
expect_error 'status 9.* the fetched one'

run 2 hooks "$WORK/tools"
expect_error 'it has no exitproof_hooks.c'
run 2 hooks --linux "$WORK/tools"
expect_error 'is not the top of a Linux source tree'
run 2 hooks "$COPY" --linux "$WORK/tools"
expect_error 'not both'
