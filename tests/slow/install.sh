#!/usr/bin/env bash
# Installs from a clone and from the package, removes the clone, and runs every command as an ordinary user.
. tests/lib.sh
clone=$WORK/clone

# The work tree is committed afresh, so that the test sees changes that are not committed yet.
origin=(git --git-dir="$WORK/origin" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false)
"${origin[@]}" init -q --bare
"${origin[@]}" --work-tree="$ROOT" add -A
"${origin[@]}" --work-tree="$ROOT" commit -q --no-verify -m tree
git clone -q "file://$WORK/origin" "$clone"

build() {
  expect_status 0 make -s -C "$clone" -j "$(nproc)" BUILD=build CFLAGS=-O0 SETUP=no "$@"
}
build install PREFIX="$WORK/my prefix"
build install DESTDIR="$WORK/staged"
[[ -x $WORK/staged/usr/local/bin/exitproof ]] || fail "DESTDIR was not honoured"
build uninstall DESTDIR="$WORK/staged"
expect_equal "$(find "$WORK/staged" -type f)" ''
build deb
expect_equal "$(git -C "$clone" status --porcelain)" ''
expect_status 0 dpkg-deb --field "$clone"/build/exitproof_*.deb Depends
for package in libz3-4 libxslt1.1 frama-c-base bochs qemu-system-x86; do expect_output "$package"; done
dpkg-deb --extract "$clone"/build/exitproof_*.deb "$WORK/package"
rm -rf "$clone"

mkdir -m 777 "$WORK/home"
install -m 644 "$(stock_kernel 6.12-cloud)" "$WORK/vmlinuz"
install -m 644 -t "$WORK" "$BUILD/examples/kernel/kernel.elf" examples/kernel/kernel.profile
chmod 755 "$WORK"
user=(env -i -C "$WORK/home" HOME="$WORK/home" PATH=/usr/bin:/bin)
(($(id -u) != 0)) || user=(setpriv --reuid=nobody --regid=nogroup --clear-groups "${user[@]}")

installed() {
  expect_status "$1" "${user[@]}" "$prefix/bin/exitproof" "${@:2}"
}

completions() (
  # shellcheck source=/dev/null
  . "$prefix/share/bash-completion/completions/exitproof"
  COMP_WORDS=(exitproof "$@") COMP_CWORD=$#
  _exitproof
  echo "${COMPREPLY[*]}"
)

for prefix in "$WORK/my prefix" "$WORK/package/usr"; do
  data=$prefix/share/exitproof
  installed 1 prove "$data/spec/policies/five-conditions-2015.policy" --xml policy.xml
  xmllint --noout --quiet --schema "$data/reports/exitproof.xsd" "$WORK/home/policy.xml"
  installed 1 report policy.xml --html policy.html
  grep -q single-step "$WORK/home/policy.html"
  installed 0 replay policy.xml
  expect_output 'qemu confirmed'
  installed 0 explain single-step
  installed 0 hooks
  installed 0 check ../vmlinuz
  installed 0 review ../kernel.elf ../kernel.elf --profile ../kernel.profile
  installed 0 init ../vmlinuz
  gcc -fsyntax-only -ffreestanding "$data"/frama/hooks/*.c

  for row in '1 --max-steps' '5 clauses'; do
    expect_status 0 env LC_ALL=C man --warnings -M "$prefix/share/man" "${row% *}" exitproof
    expect_output "${row#* }"
    expect_equal "$(<"$ERR")" ''
  done
  expect_equal "$(completions re)" 'review replay report'
  expect_equal "$(completions check --m)" '--map --mutate --max-steps'
  expect_equal "$(completions replay --emulator '')" 'bochs qemu'
  expect_equal "$(completions explain user)" 'user-gs user-cr3'
done
