#include "image/linux/boot.h"

/* The last step gives each vector that is still free a stub, and loads a read-only mapping of the table. */
static const image_boot_step STEPS[] = {
    {"idt_setup_early_handler", false},
    {"idt_setup_early_traps", false},
    {"idt_setup_early_pf", false},
    {"idt_setup_traps", false},
    {"idt_setup_ist_traps", false},
    {"alloc_intr_gate", true}, /* hypervisors' callbacks; later kernels call it idt_install_sysvec */
    {"idt_install_sysvec", true},
    {"idt_setup_apic_and_irq_gates", false},
    {NULL, false},
};

const image_boot LINUX_BOOT = {
    .steps = STEPS,
    .settings = (const char *const[]){"__ia32_enabled", NULL},
    /* Of the sanitizers, only the checks: __asan_memcpy may write a gate. */
    .bystanders =
        (const char *const[]){"cea_set_pte", "set_memory_ro", "change_page_attr_set_clr*", "__ubsan_handle_*",
                              "__asan_report_*", "__asan_load*", "__asan_store*", "__kasan_check_*",
                              "kasan_check_range", "__sanitizer_cov_*", "_printk", "printk",
                              "idt_setup_debugidt_traps", NULL},
};

static const image_boot_step OLDER_STEPS[] = {
    {"x86_64_start_kernel", false}, {"early_trap_init", false}, {"early_trap_pf_init", false},
    {"trap_init", false},           {"native_init_IRQ", false}, {NULL, false},
};

/* Before 4.14, each part of the boot wrote its own gates. */
static const image_boot OLDER_BOOT = {
    .steps = OLDER_STEPS,
    .bystanders = (const char *const[]){"x86_64_start_reservations", "copy_bootdata", "load_ucode_bsp",
                                        "clear_page", "reset_early_page_tables", "cpu_init",
                                        "*native_set_fixmap", "setup_irq", "early_printk", "printk", NULL},
};

void linux_boot_choose(image *kernel)
{
    static const premise DEBUG_IDT = {
        "debug-idt", "no event from user mode goes through the second IDT, whose gates are not run",
        "#DB and #BP inside the handler of an NMI",
        "It is a copy without those gates' own stack, and is in use only while an NMI interrupts their "
        "handlers."};
    if (image_symbol_named(kernel, "early_trap_init"))
        kernel->boot = &OLDER_BOOT;
    if (image_symbol_named(kernel, "debug_stack_set_zero"))
        image_assume(kernel, &DEBUG_IDT);
}
