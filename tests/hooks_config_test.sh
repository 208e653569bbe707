#!/usr/bin/env bash
# A kernel's .config chooses the text that `hooks --linux` proves, and a file that cannot be the build's is not used.
. tests/hooks_lib.sh

TREE=$WORK/linux CONFIG=$WORK/config
mkdir -p "$TREE"/{arch/x86/{entry,kernel,include/asm},kernel/entry}
touch "$TREE/kernel/entry/common.c"
printf 'VERSION = 9\nPATCHLEVEL = 1\n' >"$TREE/Makefile"
echo 'struct pt_regs { unsigned long flags; };' >"$TREE/arch/x86/include/asm/ptrace.h"
cat >"$TREE/arch/x86/kernel/ptrace.c" <<'END'
static int set_flags(struct task_struct *task, unsigned long value)
{
    struct pt_regs *regs = task_pt_regs(task);
#if defined(CONFIG_ODD) || defined(CONFIG_PLUG_MODULE) || CONFIG_LEVEL > 3
    regs->flags = value;
#endif
    return 0;
}
END

# configure LINE...
configure() {
  printf '%s\n' '# Linux/x86 9.1.0-rc2 Kernel Configuration' CONFIG_X86_64=y 'CONFIG_NAME="a \" /* b"' "$@" >"$CONFIG"
}
# The tree lacks the other functions, so the status is 3 either way.
prove() { run_xml 3 hooks --linux "$TREE" "$@"; }

prove
expect_stopped set_flags 'depends on CONFIG_ODD, whose setting is not known; give the kernel'
expect_no_xpath '//not-compiled | //hooks[@config]'

configure '# CONFIG_ODD is not set' CONFIG_LEVEL=3 CONFIG_PLUG=y
prove --config "$CONFIG" --html "$WORK/page.html"
expect_proved set_flags
expect_xpath "//hooks[@config='$CONFIG']/not-compiled[@name='do_fast_syscall_32'][@needs='CONFIG_IA32_EMULATION']"
expect_output 'ia32_restore_sigcontext, which needs CONFIG_IA32_EMULATION'
grep -q 'Not compiled: do_fast_syscall_32' "$WORK/page.html" || fail 'the page does not say what is not compiled'

cp "$CONFIG" "$TREE/.config"
prove
expect_proved set_flags
expect_output "config +$TREE/.config"

# --config comes before the tree's own.
for setting in CONFIG_ODD=y CONFIG_PLUG=m CONFIG_LEVEL=0x4; do
  configure CONFIG_LEVEL=0 CONFIG_IA32_EMULATION=y $setting
  prove --config "$CONFIG"
  expect_unproved set_flags IOPL
  expect_no_xpath //not-compiled
done

# refuse SED_SCRIPT WORDS
refuse() {
  configure CONFIG_LEVEL=0
  sed -i "$1" "$CONFIG"
  run 2 hooks --linux "$TREE" --config "$CONFIG"
  expect_error "$2"
}
refuse 1d 'not a whole .config.*olddefconfig'
refuse /X86_64/d 'not for x86-64'
refuse 's/LEVEL=0/LEVEL=0 || 1/' 'config:4: this is not a line'
refuse 's/9\.1\.0/9.10.0/' 'for Linux 9.1, but for 9.10'
cp "$CONFIG" "$TREE/.config"
prove
expect_stopped set_flags CONFIG_ODD
expect_output 'config +none; .* but for 9.10'

run 2 hooks --linux "$TREE" --config "$WORK/missing"
expect_error missing
run 2 hooks --config "$CONFIG"
expect_error --linux
