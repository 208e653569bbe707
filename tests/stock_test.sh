#!/usr/bin/env bash
# Debian's kernels are proved with no options, and the report has all that a reviewer signs.
. tests/lib.sh
. tests/stock_lib.sh

sysretq="//exit[@instruction='sysretq']"
sysretl="//exit[starts-with(@location, 'entry_SYSRETL_compat')]"
iretq="//exit[@location='native_irq_return_iret']"

# The returns in objdump's reading of every code section are the report's exits: no more, no fewer.
expect_census() {
  local ours theirs
  ours=$(xmllint --xpath '//exit/@address' "$REPORT" | grep -o '0x[0-9a-f]*' | sort)
  theirs=$(objdump -d --no-show-raw-insn "$STOCK" | grep -E $'\t''(iret|sysret|sysexit|lret)' | sed 's/^/0x/; s/:.*//' | sort)
  expect_equal "$ours" "$theirs"
}

expect_exits() {
  expect_no_xpath "//*[@verdict='unknown' or @verdict='refuted']"
  expect_no_xpath "//exit[not(@returns='user')][not(reason)]"
  expect_no_xpath "//exit[@verdict='waived'][not(starts-with(@location, 'vc_'))]"
  expect_xpath "//exit[starts-with(@location, 'do_sync_core')][@returns='kernel']"
  expect_xpath "//exit[starts-with(@location, 'nmi_restore')][@returns='kernel']"
  expect_xpath "//match[@kind='interior'][@inside]"
  expect_no_xpath "//exit[@returns='user'][not(route/witness)]"

  expect_equal "$(xpath "count($sysretq/obligation[@verdict='proved'])")" 11
  expect_equal "$(xpath "count($sysretl/obligation[@verdict='proved'])")" 10
  expect_equal "$(xpath "count($iretq/obligation[@verdict='proved'])")" 10
  expect_no_xpath "($sysretq | $sysretl)//*[@waiver]"
  expect_no_xpath "$iretq/route[.//@waiver][not(starts-with(@entry, 'asm_exc_nmi'))]"
  expect_xpath "$iretq/route[@entry='asm_exc_nmi']/outcome[@id='no-pending-work'][@waiver='nmi-skips-work']"
  expect_no_xpath "//waiver[not(@reason)]"
}

expect_entries() {
  local name
  for name in entry_SYSCALL_64 entry_SYS{CALL,ENTER}_compat asm_int80_emulation asm_exc_page_fault \
    asm_common_interrupt asm_sysvec_apic_timer_interrupt "$1"; do
    expect_xpath "$iretq/route[@entry='$name'][@verdict='proved']"
  done
  for name in entry_SYS{CALL,ENTER}_compat; do
    expect_xpath "$sysretl/route[@entry='$name'][@verdict='proved']/witness"
  done
}

# The recovered condition says what Linux's source says, and each clause has its instruction.
expect_guard() {
  local clause
  for clause in 'rcx == rip' 'r11 == rflags' 'cs == 0x33' 'ss == 0x2b' 'LA57|canonical.rip.' '(0x10100|X86_EFLAGS_RF)'; do
    xmllint --xpath "$sysretq//test[@instruction][@location]/text()" "$REPORT" | grep -Eq "$clause" ||
      fail "the admitting condition lacks: $clause"
  done
  expect_output 'entry_SYSCALL_64 leaves by sysretq when'

  # It is a C expression that `prove` reads, and finds right at both widths.
  {
    printf '[machine]\nva-bits = 48 57\n[clauses]\nrecovered = '
    xpath "$sysretq//admitted-when/@expression" | sed 's/XENPV/0/g; s/LA57/(VA_BITS == 57)/g'
  } >"$WORK/recovered.policy"
  run 0 prove "$WORK/recovered.policy"
}

for release in 6.1:ret_from_fork 6.12:ret_from_fork_asm; do
  version=${release%:*}
  kernel=$(stock_kernel "$version")
  open_stock "$version"
  run_xml 0 check "$kernel"
  mv "$REPORT" "$WORK/first.xml"
  run_xml 0 check "$kernel"
  cmp "$WORK/first.xml" "$REPORT" || fail "two runs on $version give different reports"

  expect_xpath "/exitproof[@verdict='proved']/image[starts-with(@version, '$version.')]"
  expect_equal "$(xpath //image/@sha256)  -" "$(sha256sum <"$kernel")"
  expect_xpath "//inferred[@name='star'][starts-with(., '0x23001000000000')]"
  expect_xpath "//inferred[@name='fmask']"
  expect_xpath "//inferred[@name='gdt']"
  for feature in PTI PCID LA57 KERNEL_IBRS CLEAR_CPU_BUF XENPV UNRET ENTRY_IBPB CLEAR_BHB_LOOP; do
    expect_xpath "//image/feature[@name='$feature']"
  done
  expect_xpath "//call[@name='syscall_exit_to_user_mode'][@treatment='entered']"
  expect_xpath "//call[@name='schedule'][@treatment='summarised']"
  for assumption in user-cs cached-ss-usable nested-nmi regions callees espfix indirect-calls; do
    expect_xpath "//assumption[@id='$assumption']"
    expect_output "$assumption"
  done
  expect_no_xpath "//assumption[@id='no-nmi' or @id='iret-faults-handled' or @id='no-16-bit-stack']"
  expect_xpath "//proved-claim[@id='return-thunks'] and //proved-claim[@id='indirect-thunks']"
  expect_no_xpath "//assumption[contains(@id, '-thunks')]"
  expect_equal "$(xpath "count(//obligation[@id='nmi-safe'][@verdict='proved'])")" 3
  expect_equal "$(xpath "count(//obligation[@id='iret-fault'][@verdict='proved'])")" 4
  expect_census
  expect_exits
  expect_entries "${release#*:}"
  expect_guard
done

# One entry is not the whole image.
run_xml 3 check "$STOCK" --entry entry_SYSCALL_64
expect_xpath "${sysretq}[@verdict='proved']"
expect_xpath "${sysretl}[@verdict='unknown']"
