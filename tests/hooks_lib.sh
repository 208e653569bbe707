# Shared by the tests of `exitproof hooks`. Each case edits $COPY, a fresh copy of $ORIGINAL.
# shellcheck shell=bash
# shellcheck source=tests/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

COPY=$WORK/copy
# Proofs start from an empty cache, which then spares each case the functions that it leaves alone.
export XDG_CACHE_HOME=$WORK/cache
# A fetched Frama-C is found by PATH too, so that a test can hide it.
PATH=${XDG_DATA_HOME:-$HOME/.local/share}/exitproof/frama-c/bin:$PATH
export XDG_DATA_HOME=$WORK/data

fresh_copy() {
  rm -rf "$COPY"
  cp -r "$ORIGINAL" "$COPY"
}

# edit_more FILE SED_SCRIPT: the script sees the whole file at once, and must change it.
edit_more() {
  cp "$COPY/$1" "$WORK/before"
  sed -zEi "$2" "$COPY/$1"
  ! cmp -s "$COPY/$1" "$WORK/before" || fail "this does not change $1: $2"
}

edit() {
  fresh_copy
  edit_more "$@"
}

# keep_only HOOK: renames the copy's other hooks, which spares their proofs.
keep_only() {
  sed -Ei "/exitproof_$1\(/! s/^(bool|void) exitproof_(can|complete|finish|set)/\1 unused_\2/" "$COPY/exitproof_hooks.c"
}

# line_of FILE TEXT: the first line of the copy that holds the text.
line_of() {
  grep -nFm 1 -- "$2" "$COPY/$1" | cut -d : -f 1
}

expect_proved() {
  local name
  for name; do
    expect_xpath "//function[@name='$name'][@verdict='proved'][@goals > 0][@goals = @proved]"
  done
}

# expect_unproved FUNCTION WORDS, expect_stopped FUNCTION WORDS: a goal failed, or a reason is given.
expect_unproved() { expect_xpath "//function[@name='$1'][@verdict='unknown']/unproved[contains(., \"$2\")]"; }
expect_stopped() { expect_xpath "//function[@name='$1'][@verdict='unknown']/reason[contains(., \"$2\")]"; }

expect_cache_entries() {
  expect_equal "$(find "$XDG_CACHE_HOME/exitproof/proofs" -type f | wc -l)" "$1"
}
