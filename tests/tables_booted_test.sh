#!/usr/bin/env bash
# Boots Linux and Xen under QEMU, and holds their IDTs, stacks and MSRs against what is read from their images.
. tests/lib.sh

READ=$WORK/read BOOTED=$WORK/booted

read_image() {
  IMAGE=$1
  expect_status 0 "$TOOLS/tables" "$IMAGE" msrs
  expect_no_output '^doubt'
  cp "$OUT" "$READ"
}

# boot SYMBOL CPU QEMU_OPTION...: every gate and MSR that the machine has by then must have been read. An MSR of 0
# is not in use, and SYSENTER_ESP is not inferred.
boot() {
  expect_status 0 "$TOOLS/booted_tables" "$IMAGE" "$1" timeout --foreground 300 qemu-system-x86_64 -nodefaults \
    -nic none -display none -accel tcg -cpu "$2" -m 512 -no-reboot -S -gdb stdio "${@:3}"
  cp "$OUT" "$BOOTED"
  expect_equal "$(grep -c '^gate' "$BOOTED")" 256
  expect_output '^msr STAR 0x.*00000000$'
  expect_output '^msr LSTAR [a-z]'
  expect_equal "$(grep -E '^(gate|msr)' "$BOOTED" | grep -v 'SYSENTER_ESP\| 0x0$\|^msr .* 0$' | grep -vxFf "$READ")" ''
}

# The entries of the gates that were read and that the last boot did not have, sorted.
other_gates() {
  grep '^gate' "$READ" | { grep -vxFf "$BOOTED" || true; } | cut -d ' ' -f 3 | sed 's/+.*//' | LC_ALL=C sort | xargs
}

INTEL=Nehalem AMD=max,vendor=AuthenticAMD,family=23,model=1
CALLBACKS=$(echo asm_sysvec_{hyperv_{callback,reenlightenment,stimer0},kvm_asyncpf_interrupt,xen_hvm_callback})

read_image "$(stock_kernel 6.1)"
boot rest_init $AMD -kernel "$IMAGE" -append nokaslr
expect_output '^msr CSTAR entry_SYSCALL_compat$'
expect_equal "$(other_gates)" "$CALLBACKS"

read_image "$(stock_kernel 6.12)"
boot rest_init $INTEL -kernel "$IMAGE" -append nokaslr
expect_output '^msr SYSENTER_EIP entry_SYSENTER_compat$'
expect_equal "$(other_gates)" "$CALLBACKS irq_entries_start"
boot rest_init $AMD -kernel "$IMAGE" -append 'nokaslr ia32_emulation=0'
expect_equal "$(other_gates)" "asm_int80_emulation $CALLBACKS"
# Linux maps its stacks at boot, so none may be claimed.
expect_equal "$(grep -c '^stack' "$READ")" 0

# Xen stops before it looks at its first domain's kernel, so any file does for one.
read_image "$(scripts/fetch-package xen-hypervisor-4.17-amd64-dbg)/usr/lib/debug/boot/xen-syms-4.17-amd64"
gzip -dc "$(scripts/fetch-package xen-hypervisor-4.17-amd64)/boot/xen-4.17-amd64.gz" >"$WORK/xen"
for cpu in $AMD $INTEL; do
  boot smp_prepare_cpus "$cpu" -kernel "$WORK/xen" -initrd "$WORK/xen"
  expect_output '^msr CSTAR cstar_enter$'
  expect_equal "$(other_gates)" ''
  expect_equal "$(grep -c '^stack ' "$BOOTED")" 8
  expect_equal "$(grep '^stack ' "$READ")" "$(grep '^stack ' "$BOOTED")"
done
expect_output '^msr SYSENTER_EIP sysenter_entry$'
