#!/usr/bin/env bash
# The corpus is the newest build of each series and flavour, from the system's mirror, and fails unless each is proved.
. tests/lib.sh

mkdir "$WORK/bin"
export WORK XDG_CACHE_HOME=$WORK/cache PATH=$WORK/bin:$PATH EXITPROOF=$WORK/bin/exitproof SUITES='old new'
stand_in() { cat <(echo '#!/usr/bin/env bash') - >"$WORK/bin/$1" && chmod +x "$WORK/bin/$1"; }

stand_in apt-cache <<'END'
case "$APT_CONFIG $*" in
*/old/*pkgnames) printf '%s\n' linux-image-{5.10.0-{9,10},6.1.0-1}-amd64{,-dbg,-unsigned} linux-image-amd64 ;;
*/new/*pkgnames) printf '%s\n' linux-image-{6.1.5+deb13,7.0.{9,10}+deb13{,-rt}}-amd64 ;;
*linux-image-7*) name=${*: -1} && printf 'Installed-Size: 15\nDepends: kmod, %s (= 1)\n' "${name/image/binary}" ;;
esac
END
stand_in apt-get <<'END'
[[ $1 == indextargets ]] && exec cat "$WORK/mirror"
[[ $* == *download* ]] || exit 0
name=${*: -1} && version=${name#linux-*-}
[[ $name == linux-binary-* ]] && image=usr/lib/modules/$version/vmlinuz || image=boot/vmlinuz-$version
install -D <(echo "$version") "tree/$image" && install -dm 755 tree/DEBIAN
printf 'Package: kernel\nVersion: 1\nArchitecture: all\nMaintainer: x\nDescription: x\n' >tree/DEBIAN/control
dpkg-deb --build tree kernel.deb >/dev/null
END
stand_in qemu-system-x86_64 <<<'sleep 0.02; echo Unable to mount root fs'
stand_in exitproof <<'END'
[[ $2 == *-rt-* ]] && verdict=unknown status=3 || verdict=proved status=0
echo "<exitproof verdict='$verdict'><image version='$(<"$2")'><exit verdict='$verdict'/></image></exitproof>" >"$4"
exit $status
END

: >"$WORK/mirror"
expect_status 2 scripts/corpus
expect_error 'name no mirror'

echo file:/mirror/ >"$WORK/mirror"
expect_status 1 scripts/corpus
expect_error '1 not proved'
expect_equal "$(tail -n +3 "$OUT" | cut -d '|' -f 2-6)" "$(printf ' Linux %s \n' \
  '5.10.0-10-amd64 | vmlinuz | old | proved | 1 of 1' \
  '6.1.5+deb13-amd64 | vmlinuz | new | proved | 1 of 1' \
  '7.0.10+deb13-amd64 | vmlinuz | new | proved | 1 of 1' \
  '7.0.10+deb13-rt-amd64 | vmlinuz | new | unknown | 0 of 1')"
grep -q ' file:/mirror/ new main$' "$XDG_CACHE_HOME/exitproof/.apt/new/sources.list"

expect_status 0 scripts/corpus 5.10
expect_status 2 scripts/corpus absent
