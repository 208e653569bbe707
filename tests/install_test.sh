#!/usr/bin/env bash
# `make install` puts ~ where the shell would, and every link of the installed manual leads somewhere.
. tests/lib.sh
mkdir "$WORK/my home"
install_at() { HOME="$WORK/my home" expect_status 0 make -s -o all BUILD="$BUILD" "$@"; }

install_at install 'PREFIX=~/.local'
[[ -x "$WORK/my home/.local/bin/exitproof" && ! -e '~' ]] || fail "~ was not taken for the home folder"
install_at install 'DESTDIR=~' PREFIX=/a~b
[[ -x "$WORK/my home/a~b/bin/exitproof" ]] || fail "DESTDIR's ~ was not taken for the home folder"
expect_status 2 make -s -o all install 'PREFIX=~no-such-user/x'
expect_error 'no-such-user names no home folder'

manual="$WORK/my home/.local/share/doc/exitproof"
grep -rEo --include='*.md' '\]\([^()# ]+' "$manual" | grep -v :// >"$WORK/links"
while IFS= read -r line; do
  [[ -e ${line%/*.md:*}/${line#*](} ]] || fail "a broken link: $line"
done <"$WORK/links"
grep -q '/exitproof/spec/profiles/linux.profile$' "$WORK/links" || fail "no link leads to the installed profile"

install_at uninstall 'PREFIX=~/.local'
expect_equal "$(find "$WORK/my home/.local" -type f)" ''
