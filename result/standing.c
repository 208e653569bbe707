#include "result/standing.h"

#include "spec/x86/gate.h"

static const premise USER_CS = {"user-cs", "the frame's CS has RPL 3", "exits to user mode",
                                "Whatever lets the user set its CS, such as a return from a signal or a "
                                "debugger, must force that RPL, or IRETQ itself would hand over ring 0."};
static const premise GDT_AGREES = {
    "gdt-agrees",
    "the GDT holds flat segments where STAR and SYSENTER_CS imply them or, in a kernel with no fast return, "
    "where a system call's frame names them",
    "SYSRET and SYSEXIT, and the selectors that a system call saves",
    "The processor manuals demand it of a kernel that uses them. It is proved where a profile says where the "
    "GDT is."};
static const premise CACHED_SS = {"cached-ss-usable", "on AMD, the cached SS that SYSRET keeps is usable",
                                  "SYSRET on AMD",
                                  "SYSCALL loads a usable SS, and only an interrupt makes it null. The task "
                                  "switch must then reload it, and that is not explored."};
static const premise NO_FRED = {"no-fred", "FRED is off", "the whole proof",
                                "No write of FRED_CONFIG was found, and no profile names an entry via fred, "
                                "so the proof says nothing of a machine that uses them."};

static const premise DATA_SELECTORS = {
    "data-selectors", "DS, ES, FS and GS are null or the user's, and null selectors count as equal",
    "SYSRET and SYSEXIT",
    "IRETQ would make a selector of ring 0 null. A 64-bit kernel needs none in these registers, and its "
    "task switch loads the user's own."};
static const premise NO_16_BIT_STACK = {
    "no-16-bit-stack", "an exit that is proved does not go to a 16-bit stack segment",
    "no-leak, for the upper half of RSP",
    "IRETQ then keeps a part of the kernel's RSP, which is not modelled. If the kernel lets users make such "
    "segments, the proof says nothing of that part."};

static const premise IRET_FAULTS = {
    "iret-faults-handled",
    "a handler catches IRET's faults on an invalid frame, and those of loading the user's GS selector",
    "exceptions that arrive in kernel mode on the user's GS base",
    "These paths are not followed, so the proof says nothing of them."};
static const premise NO_NMI = {
    "no-nmi",
    "an NMI, a machine check or a debug trap that interrupts entry or exit code gives back the state that "
    "it found",
    "the instructions of entry and exit code",
    "Their handlers are written to that end. They are run from user mode and from ordinary kernel code, but "
    "not from inside this code."};
static const premise OF_EVENTS[] = {
    {"no-self-nesting",
     "no #DB arrives while the code of #DB's own gate runs or is interrupted, and likewise no #MC",
     "nmi-safe", "A kernel allows no breakpoint there, and a second machine check shuts the machine down."},
    {"event-handlers",
     "the handler of an NMI, #MC or #DB leaves alone the frame, the stacks and the per-CPU words of the code "
     "that it interrupts, and runs no IRETQ before it returns. Its entry code likewise spares the words of "
     "an interrupted callee that is summarised or, in a large image, that runs on the kernel's own GS base, "
     "CR3 and stack",
     "nmi-safe, for those callees",
     "Such a handler cannot know what it has interrupted, and so keeps to data of its own. Only entry and "
     "exit code is held against what a gate's own code writes."},
};

static const premise OF_CODE[] = {
    {"msrs",
     "STAR, FMASK, the entry points, the IDT and CR4 are as listed; in unexplored code, a write of them "
     "whose value is not constant changes nothing",
     "the state that each entry begins in",
     "They were read from the set-up code. What changes them later, to run a guest or to suspend, must put "
     "them back before user code runs."},
    {"callees",
     "a summarised callee may rewrite the frame, the caller-saved registers, the arithmetic flags, IF and "
     "other memory; it keeps the callee-saved registers, GS, CR3, the other system flags and its caller's "
     "stack, or puts another task's in their place; in a frame of kernel mode it keeps SS and the ring; "
     "no pointer or index in it leads to a saved register or a return address, or out of a jump table, which "
     "ends at the first entry that leads to no code or into the middle of another function",
     "the calls that are not entered",
     "That is the C calling convention, what a task switch keeps, and that no buffer overflows."},
    {"regions",
     "memory that is reached through unrelated pointers does not overlap, unless the user can steer one of "
     "them further than 16 MiB; no stack comes within 64 KiB of wrapping around, and a kernel that is linked "
     "in the upper half has its stacks and data there",
     "loads and stores", "Stacks, per-CPU areas, tasks and the image are allocated apart."},
    {"kernel-state",
     "each entry finds the kernel's own values in the other GS base and in the memory that it reads, such as "
     "its stack pointer, and a stack in each IST that a gate names; without FSGSBASE, the user's GS base is "
     "in the lower half; kernel code runs on the "
     "CS of a gate or of STAR; a stack, GS base or CR3 that entry code makes from the kernel's memory, "
     "registers and constants is the right one, where `user-cr3` does not say more, and an LSL that gives "
     "the index of one succeeds",
     "the state that each entry begins in",
     "Boot and the task switch set these up. The explored stores to fixed and per-CPU words are checked to "
     "leave them so."},
    {"fixed-code", "code and read-only data change only as the image's patch tables say",
     "the explored instructions",
     "The proof is of the code as it boots. It says nothing of a path while a tracer, a probe or a live "
     "patch is attached to it."},
    {"no-exceptions",
     "the explored instructions raise no exception, and one that is there to trap (UD2, INT3) does not go on "
     "to an exit",
     "the explored instructions",
     "Page permissions are not modelled. Entry code touches only memory that is always mapped, and a fault "
     "on user memory in C ends in that function's own error path."},
    {"one-cpu", "while interrupts are off, nothing else writes the memory that the path uses",
     "loads and stores",
     "That memory is the CPU's or the task's own. Another CPU that sets a work flag also sends an interrupt, "
     "which arrives after the exit."},
    {"direct-jumps",
     "code that was not explored enters the explored paths only by direct jumps and calls that a sweep from "
     "the symbols finds, and before an exit's decision only in a state that the entry's own code could have "
     "there; it runs no far return or IRET that the sweep does not find",
     "the code between the last call and each exit, and the list of exits",
     "Labels in exit code are no functions, so no pointer to one is called. Compilers put no data among the "
     "code, so the sweep stays in step."},
};

node *premise_record(node *parent, const premise *taken, const char *source)
{
    node *element = node_add_text(parent, "assumption", "%s", taken->text);
    node_set(element, "id", taken->id);
    node_set(element, "source", source);
    node_set(element, "scope", taken->scope);
    node_set(element, "reason", taken->reason);
    return element;
}

static void record_unless_run(node *parent, premise taken, uint32_t vectors, uint32_t interfering)
{
    taken.scope =
        vectors & interfering ? "those of these events that have no gate which was run" : taken.scope;
    if (vectors & ~interfering)
        premise_record(parent, &taken, "standing");
}

void standing_record(node *parent, const machine_facts *facts, bool may_use_fred, uint32_t interfering)
{
    premise_record(parent, &USER_CS, "standing");
    if (!facts->any_gdt && !facts->gdt_count)
        premise_record(parent, &GDT_AGREES, "standing");
    if (!facts->any_cached_ss)
        premise_record(parent, &CACHED_SS, "standing");
    premise_record(parent, &DATA_SELECTORS, "standing");
    record_unless_run(parent, IRET_FAULTS, IRET_FAULT_VECTORS, interfering);
    if (!facts->any_stack)
        premise_record(parent, &NO_16_BIT_STACK, "standing");
    record_unless_run(parent, NO_NMI, UNMASKED_VECTORS, interfering);
    for (size_t i = 0; interfering & UNMASKED_VECTORS && i < G_N_ELEMENTS(OF_EVENTS); i++)
        premise_record(parent, &OF_EVENTS[i], "standing");
    if (may_use_fred)
        premise_record(parent, &NO_FRED, "standing");
}

void standing_record_for_code(node *parent)
{
    for (size_t i = 0; i < G_N_ELEMENTS(OF_CODE); i++)
        premise_record(parent, &OF_CODE[i], "standing");
}
