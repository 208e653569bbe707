#!/usr/bin/env bash
# Linux 6.12 as a maintainer builds it is proved with no options, and faults that are planted in it are refuted.
# KERNEL_BUILDS names a folder that keeps the images between runs.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/stock_lib.sh

BUILDS=${KERNEL_BUILDS:-$WORK/images} TREE=$WORK/linux-source-6.12 OBJECTS=$WORK/objects
mkdir -p "$BUILDS"

# build NAME COMPILER BASE OPTION...: an option that starts with a minus is switched off.
build() {
  local option make=(make -s -C "$TREE" O="$OBJECTS" "$2" -j"$(nproc)")
  [[ -d $TREE ]] || tar -xf "$(scripts/fetch-package linux-source-6.12)/usr/src/linux-source-6.12.tar.xz" -C "$WORK"
  expect_status 0 "${make[@]}" "$3"
  for option in 64BIT KERNEL_GZIP -KERNEL_XZ -WERROR "${@:4}"; do
    "$TREE/scripts/config" --file "$OBJECTS/.config" "$([[ $option == -* ]] && echo --disable || echo --enable)" "${option#-}"
  done
  expect_status 0 "${make[@]}" olddefconfig
  for option in "${@:4}"; do
    [[ $option == -* ]] || grep -qx "CONFIG_$option=y" "$OBJECTS/.config" || fail "$1 lacks $option"
  done
  expect_status 0 "${make[@]}" vmlinux
  cp "$OBJECTS/vmlinux" "$BUILDS/$1.vmlinux"
  rm -r "$OBJECTS"
}

try() {
  [[ -f $BUILDS/$1.vmlinux ]] || build "$@"
  STOCK=$BUILDS/$1.vmlinux EDITS=()
  run_xml 0 check "$STOCK"
  expect_output 'work-bits: 0x'

  "$TOOLS/symbols" "$STOCK" >"$STOCK.map"
  seek entry_SYSRETQ_unsafe_stack swapgs
  remove
  expect_refuted sysretq user-gs
  seek syscall_exit_to_user_mode 'testl? \$0x2300e,'
  put "${TEXT/0x2300e/0x2300a}"
  expect_refuted sysretq no-pending-work
}

SMALL=(SMP KALLSYMS KALLSYMS_ALL DEBUG_KERNEL PRINTK MULTIUSER BINFMT_ELF JUMP_LABEL CPU_MITIGATIONS)
PTI=MITIGATION_PAGE_TABLE_ISOLATION
KASAN=(SYSFS KASAN KASAN_GENERIC -SLUB_TINY)

try gcc-tiny CC=gcc tinyconfig
try gcc-lockdep CC=gcc tinyconfig "${SMALL[@]}" $PTI PROVE_LOCKING DEBUG_ENTRY PREEMPT -PREEMPT_NONE
try clang-lto-cfi LLVM=-19 tinyconfig "${SMALL[@]}" $PTI IA32_EMULATION X86_KERNEL_IBT LTO_CLANG_THIN -LTO_NONE \
  CFI_CLANG SECTION_MISMATCH_WARN_ONLY
try gcc-kasan CC=gcc tinyconfig "${SMALL[@]}" -$PTI IA32_EMULATION X86_KERNEL_IBT "${KASAN[@]}"
try clang-tiny LLVM=1 tinyconfig IA32_EMULATION X86_KERNEL_IBT
try gcc-no-ibt CC=gcc tinyconfig "${SMALL[@]}" $PTI IA32_EMULATION -X86_KERNEL_IBT
try clang-debug LLVM=-19 tinyconfig "${SMALL[@]}" $PTI IA32_EMULATION "${KASAN[@]}" PROVE_LOCKING DEBUG_ENTRY
try gcc-defconfig CC=gcc defconfig
