#!/usr/bin/env bash
# The sources keep the layers of scripts/layers.txt, and each rule notices a tree that breaks it.
. tests/lib.sh

mkdir -p "$WORK"/tree/{low,middle,high,aside}
cd "$WORK/tree"
printf '%s\n' '* low :' '  aside : low' '* middle : low aside' '  high : middle' >table
touch {low,middle,high,aside}/{a,b}.{c,h}
echo '#include "low/a.h"' | tee low/b.h >high/a.c # high may, since middle may
expect_status 0 "$ROOT/scripts/layers" check table
expect_status 0 "$ROOT/scripts/layers" core table
expect_output '^ *1 low/b.h$'
expect_no_output 'high|aside'
expect_output '^ *1 lines in the trusted core$'

# breaks FILE HEADER PATTERN: with this include added, that is the only complaint.
breaks() {
  echo "#include \"$2\"" >"$1"
  expect_status 1 "$ROOT/scripts/layers" check table
  expect_output "^$3$"
  expect_equal "$(wc -l <"$OUT")" 1
  rm "$1"
}
breaks aside/a.c high/b.h 'layer: aside/a.c may not include high/b.h'
breaks middle/a.c aside/a.h 'trust: middle/a.c includes aside/a.h, which is not trusted'
breaks low/a.c low/b.h 'cycle: low/[ab] low/[ab]'
mkdir low/new
breaks low/new/a.c low/a.h 'layer: low/new/a.c is in no folder of the table'

cd "$ROOT"
# users_of HEADER_PATTERN: the folders that include a library.
users_of() {
  grep -rlE --include='*.[ch]' --exclude-dir={tests,'build*'} "^#include <$1" . | xargs dirname | sort -u | xargs
}
expect_equal "$(users_of z3)" ./smt/solver
expect_equal "$(users_of 'libx(ml|slt)')" ./reports/xml
expect_status 0 scripts/layers check
