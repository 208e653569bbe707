/* A kernel whose entries are C functions with the interrupt attribute. */
#include <stdint.h>

struct pushed {
    uint64_t rip, cs, rflags, rsp, ss;
};

#ifdef __clang__ /* The handlers save what the callee may change, which is what is to be tested. */
#pragma clang diagnostic ignored "-Winterrupt-service-routine"
#endif

static uint64_t idt[256][2];
static void (*volatile hook)(struct pushed *);
static volatile uint64_t seen;

__attribute__((noinline)) static void handle(struct pushed *frame)
{
    hook(frame);
    seen++;
}

__attribute__((interrupt)) static void timer(struct pushed *frame)
{
    handle(frame);
}

__attribute__((interrupt)) static void page_fault(struct pushed *frame, uint64_t error_code)
{
    handle(frame);
    seen = error_code;
}

static void set_gate(unsigned vector, uint64_t address)
{
    idt[vector][0] = (address & 0xffff) | 8 << 16 | UINT64_C(0x8e00) << 32 | (address >> 16 & 0xffff) << 48;
    idt[vector][1] = address >> 32;
}

void start(void) __asm__("_start");
void start(void)
{
    const struct __attribute__((packed)) {
        uint16_t limit;
        void *base;
    } table = {sizeof idt - 1, idt};
    set_gate(14, (uint64_t)page_fault);
    set_gate(32, (uint64_t)timer);
    __asm__ volatile("lidt %0; sti; 1: hlt; jmp 1b" : : "m"(table) : "memory");
}
