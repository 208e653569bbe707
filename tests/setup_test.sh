#!/usr/bin/env bash
# The set-up and the package cache, against stand-ins for apt that record what they are asked.
. tests/lib.sh
mkdir "$WORK/bin"
export PATH=$WORK/bin:$PATH OS_RELEASE=$WORK/os-release XDG_CACHE_HOME=$WORK/cache SETUP='' WORK

stand_in() {
  printf '#!/usr/bin/env bash\n%s\n' "$(cat)" >"$WORK/bin/$1"
  chmod +x "$WORK/bin/$1"
}
calls() {
  tr '\n' ';' <"$WORK/calls"
  : >"$WORK/calls"
}
: >"$WORK/calls"

stand_in dpkg-query <<'END'
for name in "${@:3}"; do [[ $name == "$ABSENT" ]] && echo "config-files $name" || echo "installed $name"; done
END
stand_in apt-get <<'END'
echo "${*: -1}" >>"$WORK/calls"
END
stand_in sudo <<'END'
echo sudo >>"$WORK/calls"; "$@"
END
stand_in id <<'END'
echo "${USER_ID:-0}"
END

printf 'ID=debian\nVERSION_ID="12"\n' >"$OS_RELEASE"
ABSENT=bochs expect_status 0 scripts/setup build
expect_equal "$(calls)$(cat "$ERR")" ''
export ABSENT=libz3-dev
expect_status 0 scripts/setup build run
expect_error 'Installing .* libz3-dev'
expect_equal "$(calls)" 'update;libz3-dev;'
USER_ID=1000 expect_status 0 scripts/setup build
expect_equal "$(calls)" 'sudo;update;sudo;libz3-dev;'
SETUP=no expect_status 0 scripts/setup build
expect_error 'stay missing: libz3-dev'

# Debian 13 has no Frama-C. Set-up turns to Debian 12's, and goes on if that cannot be had.
printf 'ID=debian\nVERSION_ID="13"\n' >"$OS_RELEASE"
ABSENT=frama-c-base XDG_DATA_HOME=$WORK/data expect_status 0 scripts/setup build run
expect_error "Unpacking Debian 12's Frama-C.* Frama-C could not be fetched"
expect_equal "$(calls | grep -c frama-c-base || true) $(ls "$WORK/data/exitproof")" '0 frama-c.lock'
expect_status 0 scripts/setup --list run
expect_no_output 'frama-c-base|why3'
echo ID=fedora >"$OS_RELEASE"
expect_status 0 scripts/setup build
expect_error 'not Debian 12.* libz3-dev'
expect_equal "$(calls)" ''

PKG_CONFIG_LIBDIR=$WORK expect_status 2 make -s BUILD="$WORK/build"
expect_error 'not found: gio-2.0 z3 .* scripts/packages.txt'

# A meta-package whose download works only after the lists are refreshed, fetched twice at once.
mkdir -p "$WORK"/package/{DEBIAN,boot,lib}
touch "$WORK"/package/{boot/vmlinuz-9,lib/module}
printf 'Package: linux-image-9\nVersion: 1\nArchitecture: all\nMaintainer: x\nDescription: x\n' \
  >"$WORK/package/DEBIAN/control"
dpkg-deb --nocheck --build "$WORK/package" "$WORK/kernel.deb" >/dev/null
stand_in apt-cache <<'END'
[[ ${*: -1} == linux-image-any ]] && printf 'Installed-Size: 13\nDepends: linux-image-9 (= 1)\n'
END
stand_in apt-get <<'END'
echo "${*: -1}" >>"$WORK/calls"
[[ ${*: -1} == update ]] || { [[ $* == *State::Lists*linux-image-9 ]] && sleep 0.3 && cp "$WORK/kernel.deb" .; }
END
scripts/fetch-package linux-image-any >"$WORK/other" 2>/dev/null &
expect_status 0 scripts/fetch-package linux-image-any
wait $!
cmp "$OUT" "$WORK/other"
expect_equal "$(calls)" 'linux-image-9;update;linux-image-9;'
expect_equal "$(cd "$(<"$OUT")" && echo */*)" boot/vmlinuz-9
expect_status 2 scripts/fetch-package absent
expect_error 'cannot download absent'
expect_equal "$(ls "$XDG_CACHE_HOME/exitproof")" linux-image-any
