#!/usr/bin/env bash
# The hooks of Debian's newest Linux are proved under its .config, and faults in the exit work around rseq are not.
. tests/hooks_linux_lib.sh

SUITE=trixie-backports RSEQ=include/linux/rseq_entry.h TIMER=include/linux/hrtimer_rearm.h
version=$(XDG_CACHE_HOME=$PACKAGE_CACHE stock_kernel newest | sed -E 's/.*vmlinuz-([0-9]+\.[0-9]+).*/\1/')
ORIGINAL=$(linux_tree "$version" $SUITE)
configs=$(debian_package "linux-config-$version" $SUITE)/usr/src/linux-config-$version
CONFIG=$WORK/config
xz -dc "$configs/config.amd64_none_amd64.xz" >"$CONFIG"
WORKERS=({syscall,irqentry}_exit_to_user_mode_prepare {,__}exit_to_user_mode_loop
  rseq_exit_to_user_mode_restart hrtimer_rearm_deferred_user_irq)

run_xml 0 hooks --linux "$ORIGINAL" --config "$CONFIG"
expect_proved do_syscall_64 do_fast_syscall_32 set_flags {,ia32_}restore_sigcontext "${WORKERS[@]}"

run_xml 3 hooks --linux "$ORIGINAL"
expect_proved do_syscall_64 do_fast_syscall_32
expect_stopped syscall_exit_to_user_mode_prepare '--config'

# The other branch of each conditional in the exit work.
sed -E '/^CONFIG_(RSEQ|HRTIMER_REARM_DEFERRED)=/d; $a CONFIG_PREEMPT_RT=y' "$CONFIG" >"$WORK/other"
run_xml 0 hooks --linux "$ORIGINAL" --config "$WORK/other"
expect_proved "${WORKERS[@]}"

# Each fault breaks a clause of its own.
edit $RSEQ 's/\t\tclear_tif_rseq\(\);\n//'
edit_more $TIMER 's/return !\*tif_work;/return true;/'
edit_more include/linux/irq-entry-common.h 's/_TIF_NEED_RESCHED_LAZY \|//'
edit_more "$LOOP" 's/(return ti_work;\s*)ti_work = read_thread_flags\(\);/\1/'
edit_more arch/x86/entry/syscall_32.c 's/nr < IA32_NR_syscalls/nr <= IA32_NR_syscalls/'
run_xml 3 hooks --linux "$COPY" --config "$CONFIG"
expect_unproved rseq_exit_to_user_mode_restart 'no rseq work'
expect_unproved exit_to_user_mode_loop 'read after the last chance'
expect_unproved hrtimer_rearm_deferred_user_irq 'skips the loop only if'
expect_unproved __exit_to_user_mode_loop 'no work flag set'
expect_unproved __do_fast_syscall_32 'within the table'
