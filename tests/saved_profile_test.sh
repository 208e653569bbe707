#!/usr/bin/env bash
# A profile as people save it gives the result of a clean one, and a malformed one gets file, line and cause.
. tests/lib.sh
. tests/images/lib.sh

kernel=$WORK/kernel clean=$WORK/clean profile=$WORK/saved.profile
build_image "$kernel" alternatives -DCOUNT=2 -DREFUSED_FLAGS=0 -DFAULTY=7
cat >"$clean" <<'END'
[machine]
star = 0x0023001000000000
fmask = 0x47700

[entry entry]
via = syscall

[assume]
never-traced = !TF && !RF

[waive spoilt]
obligations = equivalence round-trip
exits = spoilt slow
reason = it is planted
END

check_with() {
  cat >"$profile"
  run_xml 0 check "$kernel" --profile "$profile"
}
check_with <"$clean"
expect_xpath '//assumption[@id="never-traced"]'
expect_output ': proved \(exits: 2 proved; 4 obligations waived\), under .* of yours$'
cp "$REPORT" "$WORK/clean.xml"

# A report quotes the settings as they are written.
same() {
  check_with
  diff --ignore-case "$REPORT" "$WORK/clean.xml" || fail "the reports differ"
}
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$clean"; } | same
sed -E 's/^\[[a-z]+/\U&/; s/^(star|fmask|via|obligations|exits|reason)/\U&/; s/!TF/!tf/' "$clean" | same
sed 's/^/\t /; s/$/  ; why/; s/\[/[ /' "$clean" | same
sed 's/ && /\n  \&\& /; s/ round-trip/\n  round-trip/' "$clean" | same
sed "s/^star =/&$(printf '%50000s' '')/" "$clean" | head -c -1 | same
sed '/^reason/!s/$/ # why/; s/ && / # first\n  \&\& /' "$clean" | same
sed 's/is planted/is a #GP/' "$clean" | check_with
expect_xpath '//waiver[@reason="it is a #GP"]'

refuses() {
  printf '%b' "$1" >"$profile"
  run 2 check "$kernel" --profile "$profile"
  expect_error "$profile$2"
}
refuses '[asume]\n' ':1: unknown section.*assume'
refuses '[machine]\nfmsk = 0\n' ":2: unknown key.*'fmask'"
refuses '[entry entry]\nvia = post\n' ':2: .*syscall'
refuses '[assume]\na = rflags & TF\n' ':2: .*X86_EFLAGS_TF'
refuses "[assume]\na = $(printf '(%.0s' {1..9000})" ':2: .*limit of 256'
refuses '[machine]\nfmask = "0"\n' ':2: .*takes no quotes'
refuses '[machine]\nfmask =\xc2\xa00\n' ':2: .*no-break space'
refuses '[machine]\0\n' ': not a text file'
run 2 check "$kernel" --profile "$WORK"
expect_error "$WORK: Is a directory"
