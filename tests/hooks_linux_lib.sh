# Shared by the tests of `exitproof hooks --linux`.
# shellcheck shell=bash
# shellcheck disable=SC2034  # the tests use these names
PACKAGE_CACHE=${XDG_CACHE_HOME:-$HOME/.cache} # before hooks_lib.sh moves it
. tests/hooks_lib.sh

ENTRY=arch/x86/entry/common.c LOOP=kernel/entry/common.c PTRACE=arch/x86/kernel/ptrace.c
FUNCTIONS=(do_syscall_64 do_fast_syscall_32 exit_to_user_mode_{prepare,loop} set_flags {,ia32_}restore_sigcontext)

# debian_package NAME [SUITE]: prints the folder in which it is unpacked.
debian_package() {
  XDG_CACHE_HOME=$PACKAGE_CACHE "$ROOT/scripts/fetch-package" "$@" || fail "cannot fetch $1"
}

# linux_tree VERSION [SUITE]: prints a folder with those parts of Debian's source that the proofs read.
linux_tree() {
  local folder staging
  folder=$(debian_package "linux-source-$1" "${@:2}") || exit
  if [[ ! -d $folder/hook-files ]]; then
    staging=$(mktemp -d "$folder/.partial.XXXXXX")
    tar -xf "$folder/usr/src/linux-source-$1.tar.xz" -C "$staging" --no-same-owner --strip-components=1 \
      --wildcards "linux-source-$1"/{arch/x86/{entry,ia32,include/asm,include/uapi},kernel/entry,Makefile} \
      "linux-source-$1"/{arch/x86/kernel/{ptrace.c,'signal*.c'},include/{vdso,asm-generic,uapi/linux/const.h}} \
      "linux-source-$1"/include/linux/{compiler.h,'*entry*.h','hrtimer*.h'} || fail "cannot unpack linux-source-$1"
    mv -T "$staging" "$folder/hook-files" 2>/dev/null || rm -rf "$staging"
  fi
  echo "$folder/hook-files"
}

# fault FILE SED_SCRIPT FUNCTION WORDS
fault() {
  edit "$1" "$2"
  run_xml 3 hooks --linux "$COPY"
  expect_unproved "$3" "$4"
}

# in_set_flags TEXT: a script that adds the text to the smallest of the functions, just before it returns.
in_set_flags() { printf '%s' "s/\(value & FLAG_MASK\);/&\n$1\n/"; }
