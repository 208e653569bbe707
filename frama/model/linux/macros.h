/* What stands in for Linux's macros while its text is expanded. Every other macro is the tree's own. */

#define false 0
#define true 1
#define inline
#define vdso32_image vdso_image_32
#define offsetof(type, member) __builtin_offsetof(type, member)

/* An annotation that does not change what the code computes. */
#define __always_inline
#define __force
#define __user
#define __visible
#define noinline
#define noinstr
#define static_assert(...)

/* A hint to the compiler; its value is the truth of its operand. */
#define likely(condition) (!!(condition))
#define unlikely(condition) (!!(condition))

/* A switch that is fixed during the call. Both settings are proved. */
#define IS_ENABLED(option) (exitproof_switch_##option != 0)
#define cpu_feature_enabled(feature) (exitproof_switch_##feature != 0)
#define static_cpu_has(feature) (exitproof_switch_##feature != 0)

/* Is 2^47 - 4096, or 2^56 - 4096 with five-level paging. */
#define task_size_max() (exitproof_switch_X86_FEATURE_LA57 ? 0xfffffffffff000UL : 0x7ffffffff000UL)

/* Names a part of the task that does not overlap the frame. */
#define current (&exitproof_task)
#define current_thread_info() (&exitproof_task.info)

/* Names the task's frame. */
#define task_pt_regs(task) (&(task)->frame)

/* Is used only to fetch into the frame. It may rewrite all of that, and may fail. */
#define __get_user(target, address) ((void)(address), exitproof_get_user(regs))
#define get_user(target, address) __get_user(target, address)

/* Its value does not matter to any claim. */
#define EFAULT 14
#define ENOSYS 38
#define TS_COMPAT 2
#define UC_STRICT_RESTORE_SS 4
#define __X32_SYSCALL_BIT 0x40000000
