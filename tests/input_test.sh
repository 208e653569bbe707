#!/usr/bin/env bash
# Every input may be `-` or a pipe, and no input can steer the terminal through an error message.
. tests/lib.sh
. tests/images/lib.sh

kernel=$WORK/kernel profile=$WORK/profile
build_image "$kernel" alternatives -DCOUNT=2 -DREFUSED_FLAGS=0
printf '[machine]\nstar = 0x0023001000000000\nfmask = 0x47700\n[entry entry]\n[assume]\nuntraced = !TF && !RF\n' >"$profile"

# piped FILE STATUS ARGUMENT...
piped() {
  # shellcheck disable=SC2016  # the inner shell expands them
  expect_status "$2" bash -c 'cat "$0" | "$@"' "$1" "$EXITPROOF" "${@:3}"
}

piped spec/policies/five-conditions-2015.policy 1 prove - --xml -
cp "$OUT" "$REPORT"
expect_verdict single-step refuted
piped "$REPORT" 1 report - --xml -
cmp "$OUT" "$REPORT"

gzip <"$kernel" >"$kernel.gz"
piped "$kernel.gz" 0 check - --profile <(cat "$profile") --xml "$REPORT"
expect_equal "$(xpath //image/@sha256)" "$(sha256sum <"$kernel.gz" | cut -d ' ' -f 1)"
piped "$kernel" 0 review - /dev/stdin --profile "$profile"

# Each image of a run reads the profile.
piped "$profile" 0 check "$kernel" <(cat "$kernel") "$kernel" -j 2 --profile - --xml "$REPORT"
expect_equal "$(xpath 'count(//assumption[@id="untraced"])')" 3
nm "$kernel" >"$WORK/map"
strip -o "$WORK/stripped" "$kernel"
mkfifo "$WORK/pipe"
cat "$WORK/stripped" >"$WORK/pipe" &
piped "$WORK/map" 0 check "$WORK/pipe" --map - --profile "$profile"

run 2 check -
expect_error '^exitproof: -: the file is empty'
run 2 prove <(yes '# more')
expect_error 'larger than the limit of 1 MiB'
from_report() { "$EXITPROOF" report - --xml "$REPORT" <"$1"; }
expect_status 2 from_report "$REPORT"
expect_error 'would overwrite an input'

one_line() {
  run 2 "${@:2}"
  expect_equal "$(wc -l <"$ERR")" 1
  grep -qF -- "$1" "$ERR" || fail "the message lacks: $1"
}
one_line 'a\x0aexitproof: proved\x1b[2J' check $'a\nexitproof: proved\e[2J'
one_line 'é<U+202E>fle<U+2028><U+009B>\xff' prove $'\xc3\xa9\xe2\x80\xaefle\xe2\x80\xa8\xc2\x9b\xff'
one_line "'--x\\x0ay'" check $'--x\ny'
printf '[machine]\nst\xc2\xa0ar = 0\n' >"$WORK/policy"
one_line "'st<U+00A0>ar'" prove "$WORK/policy"
run 2 prove -e $'rcx == rip &&\xc2\xa0!TF'
expect_equal "$(tail -n 2 "$ERR")" $'    rcx == rip &&<U+00A0>!TF\n                 ^'
