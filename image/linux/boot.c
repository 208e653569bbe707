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
    .bystanders = (const char *const[]){"cea_set_pte", "set_memory_ro", "__ubsan_handle_*", "__asan_*",
                                        "__sanitizer_cov_*", "_printk", "printk", NULL},
};
