#!/usr/bin/env bash
# A user's profile over a built-in one: a copy changes nothing, and a section can be replaced, renamed or dropped.
. tests/lib.sh
xen=$WORK/xen profile=$WORK/profile
objcopy --strip-debug "$(stock_xen 4.17)" "$xen"

with() {
  cat >"$profile"
  run_xml "$1" check "$xen" --profile "$profile" "${@:2}"
}
run_xml 3 check "$xen" --entry lstar_enter
sed 's/ profile="[^"]*"//' "$REPORT" >"$WORK/plain.xml"
with 3 --entry lstar_enter <spec/profiles/xen.profile
sed 's/ profile="[^"]*"//' "$REPORT" | cmp - "$WORK/plain.xml"

# An edit keeps its place among the others, and is made once.
sed -n '/^\[edit flags\]/,/^$/{s/^reason = /&Mine. /;p}' spec/profiles/xen.profile | with 3 --entry lstar_enter
expect_xpath "//assumption[@id='flags'][@source='profile']"
printf '[waive guest-sysret]\ndrop = yes\n' | with 1 --entry lstar_enter
expect_verdict single-step refuted

# Three ways to follow an entry's new name. The profile does not fit without them.
objcopy --redefine-sym lstar_enter=my_lstar --redefine-sym trap_nop=my_nop --redefine-sym ret_from_intr=my_return "$xen"
run 2 check "$xen"
expect_error 'has no symbol lstar_enter'
with 0 <<'END'
[entry syscall-stubs]
symbols = my_lstar cstar_enter
[entry my_nop]
via = interrupt
from = both
[entry ret_from_intr]
drop = yes
reason = We have no such code.
[entry my_return]
via = resume
start.rsp = guest_frame
END
expect_xpath "//route[@entry='my_lstar']"
expect_xpath "//waiver[@id='dropped-ret_from_intr'][@source='profile'][@reason='We have no such code.']"

refuses() {
  printf '%b' "$1" >"$profile"
  run 2 check "$xen" --profile "$profile"
  expect_error "$profile:2: $2"
}
refuses '[entry lstar_entre]\ndrop = yes\n' 'no built-in profile .* has \[entry lstar_entre\]'
refuses '[entry trap_nop]\ndrop = no\n' 'drop can only be yes'
refuses '[entry trap_nop]\ndrop = yes\nvia = resume\n' '.* takes no other key'
