#!/usr/bin/env bash
# Reading reports, and writing them whole or not at all.
. tests/lib.sh
sample=tests/reports/refuted.xml

run_xml 1 report "$sample"
cmp "$sample" "$REPORT"
cp "$OUT" "$WORK/view"

# As an editor on another system might save it.
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$sample"; } >"$WORK/saved.xml"
run 1 report "$WORK/saved.xml"
cmp "$OUT" "$WORK/view"
run 1 report <(cat "$sample")
cmp "$OUT" "$WORK/view"

rejected() {
  cat >"$WORK/bad.xml"
  run 2 report "$WORK/bad.xml"
  expect_error "^exitproof: $WORK/bad.xml.*$1"
  expect_equal "$(wc -l <"$ERR")" 1
}
rejected 'not an exitproof report' </dev/null
rejected 'not an exitproof report' < <(head -c 2000 "$sample")
rejected 'not an exitproof report' < <(head -c 2000 "$EXITPROOF")
rejected 'root element' <<<'<testsuites/>'
rejected 'format version 2' <<<'<exitproof version="2" verdict="proved"/>'
rejected "'verdict' is required" <<<'<exitproof version="1"/>'
rejected ":19: .*'certain'" < <(sed '19s/proved/certain/' "$sample")
rejected 'depth' < <(printf '<a>%.0s' {1..5000})
rejected 'better than' < <(sed '2s/refuted/proved/' "$sample")
echo private >"$WORK/other"
rejected DOCTYPE <<<"<!DOCTYPE exitproof [<!ENTITY other SYSTEM 'file://$WORK/other'>]>
  <exitproof version='1' verdict='unknown'><image file='x' verdict='unknown'><reason>&other;</reason></image></exitproof>"
run 2 report "$WORK"
expect_error 'Is a directory'
run 2 report <(echo '<exitproof>' && yes "<!-- $(printf '%04000d' 0) -->")
expect_error 'larger than the limit of 256 MiB'

# On standard output a report stands alone, and the terminal view moves to standard error.
for name in - /dev/stdout; do
  run 1 report "$sample" --xml $name
  cmp "$OUT" "$sample"
  cmp "$ERR" "$WORK/view"
  { "$EXITPROOF" report "$sample" --xml $name 2>/dev/null || true; } | cmp - "$sample"
done
mkfifo "$WORK/pipe"
cat "$WORK/pipe" >"$WORK/piped" &
run 1 report "$sample" --xml "$WORK/pipe"
wait
cmp "$WORK/piped" "$sample"

ln -s target.xml "$WORK/link.xml"
run 1 report "$sample" --xml "$WORK/link.xml"
[[ -L $WORK/link.xml ]] || fail "the link was replaced"
cmp "$WORK/target.xml" "$sample"

# These are refused before any work is done.
for row in "$WORK/absent/report.xml|No such file" "$WORK|Is a directory" "$WORK/target.xml|overwrite an input" \
  "$WORK/./link.xml|overwrite an input" "$WORK/./page|overwrite another report"; do
  run 2 report "$WORK/target.xml" --html "$WORK/page" --junit "${row%|*}"
  expect_error "${row#*|}"
  [[ ! -s $OUT && ! -e $WORK/page ]] || fail "work was done for ${row%|*}"
done
cmp "$WORK/target.xml" "$sample"

# A report replaces an empty file or a report of its own kind, and nothing else.
formats=(xml html junit sarif)
for kind in "${formats[@]}"; do
  : >"$WORK/kept.$kind"
  run 1 report "$sample" "--$kind" "$WORK/kept.$kind"
  run 1 report "$sample" "--$kind" "$WORK/kept.$kind"
done
run 1 report "$sample" --xml "$WORK/saved.xml"
cp "$EXITPROOF" "$WORK/kept.kernel"
echo '<!DOCTYPE html><title>notes on exitproof</title>' >"$WORK/kept.page"
echo '<testsuites name="other" tests="1"/>' >"$WORK/kept.suite"
before=$(cat "$WORK"/kept.* | cksum)
for kind in "${formats[@]}"; do
  for file in "$WORK"/kept.*; do
    [[ $file == *.$kind ]] && continue
    run 2 check "--$kind" "$file" "$WORK/kept.kernel.2"
    expect_error "$file: not overwritten"
  done
done
expect_equal "$(cat "$WORK"/kept.* | cksum)" "$before"

# A full disk is an error that spares the other reports and the file's old content.
run 2 report "$sample" --xml /dev/full --sarif "$WORK/spared.sarif"
expect_error '/dev/full: cannot write: No space left'
jq -e .runs "$WORK/spared.sarif" >/dev/null
to_full() { "$EXITPROOF" "$@" >/dev/full; }
expect_status 2 to_full report "$sample"
expect_status 2 to_full --help
mkdir "$WORK/small"
run 1 report "$sample" --html "$WORK/small/page.html"
cp "$WORK/small/page.html" "$WORK/old.html"
limited() (ulimit -f 4 && "$EXITPROOF" "$@")
expect_status 2 limited report "$sample" --html "$WORK/small/page.html"
expect_error 'page.html: cannot write'
cat "$WORK"/small/* | cmp - "$WORK/old.html"
expect_error "still holds an earlier run's report"

# A run that fails takes away the reports that it was to replace, and nothing else.
leave_old() { run 1 report "$sample" --xml "$WORK/link.xml" --sarif "$WORK/old.sarif"; }
for words in "check $WORK/absent" 'prove -e (' 'prove complete --no-such-option' "prove complete --html $WORK"; do
  leave_old
  # shellcheck disable=SC2086  # several words
  run 2 $words --xml "$WORK/link.xml" --sarif "$WORK/old.sarif" --junit "$WORK/kept.suite"
  [[ ! -e $WORK/target.xml && ! -e $WORK/old.sarif && -L $WORK/link.xml && -e $WORK/kept.suite ]] ||
    fail "the wrong files were removed by: $words"
  leave_old
  # shellcheck disable=SC2086
  run 2 $words --sarif "$WORK/old.sarif"
  [[ ! -e $WORK/old.sarif ]] || fail "an old report was left by: $words"
done
run 2 report --xml "$WORK/target.xml"
cmp "$WORK/target.xml" "$sample"

# A signal at the last moment of a write leaves the old file, and no other.
gcc -shared -fPIC -x c -o "$WORK/signal.so" - <<'END'
#include <signal.h>
#include <stdlib.h>
int rename(const char *from, const char *to) { return raise(atoi(getenv("SIGNAL"))); }
END
for signal in 1 15; do
  SIGNAL=$signal ASAN_OPTIONS=verify_asan_link_order=0 expect_status $((128 + signal)) \
    env --default-signal LD_PRELOAD="$WORK/signal.so" "$EXITPROOF" prove complete --html "$WORK/small/page.html"
  expect_equal "$(ls -A "$WORK/small")" page.html
  cmp "$WORK/small/page.html" "$WORK/old.html"
done
