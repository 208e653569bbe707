# Bare-metal programs. To add one, name its objects and, if the product needs it, add it to DATA:
#     $(BUILD)/share/FOLDER/NAME.guest: $(BUILD)/guest/FOLDER/SOURCE.o
# The host's CFLAGS stay out of these rules: a sanitiser has nothing to run on here.
GUEST_FLAGS := -std=gnu11 -I. -O2 -ffreestanding -fno-pic -fno-stack-protector -fcf-protection=none \
	-fno-asynchronous-unwind-tables -mno-red-zone -mgeneral-regs-only -Wa,--noexecstack $(WARNINGS)
GUEST := $(BUILD)/guest/harness/guest
GUEST_RUNTIME := $(addprefix $(GUEST)/,start.o launch.o traps.o paging.o)
.SECONDARY: $(GUEST_RUNTIME) $(GUEST)/program.ld

DATA += harness/boot.rom harness/trials.guest harness/runs.guest harness/entries.guest harness/experiments.guest
$(BUILD)/share/harness/trials.guest: $(addprefix $(GUEST)/,trials.o probe.o stubs.o)
$(BUILD)/share/harness/runs.guest: $(addprefix $(GUEST)/,runs.o loaded_run.o stepper.o probe.o stubs.o)
$(BUILD)/share/harness/experiments.guest: $(addprefix $(GUEST)/,experiments.o events.o loaded_run.o stepper.o \
	probe.o stubs.o)
$(BUILD)/share/harness/entries.guest: $(addprefix $(GUEST)/,entries.o causes.o probe.o stubs.o)

test-programs: $(BUILD)/share/tests/unruly.guest
$(BUILD)/share/tests/unruly.guest: $(BUILD)/guest/tests/guest/unruly.o

$(BUILD)/%.guest: $(GUEST_RUNTIME) $(GUEST)/program.ld
	@mkdir -p $(@D)
	$(LD) -T $(GUEST)/program.ld --no-warn-rwx-segments -o $@.elf $(filter %.o,$^)
	objcopy -O binary $@.elf $@
	@rm $@.elf

$(BUILD)/share/harness/boot.rom: $(GUEST)/boot.o
	@mkdir -p $(@D)
	$(LD) -Ttext=0 -e 0 --oformat binary -o $@ $<

$(GUEST)/program.ld: harness/guest/program.ld harness/guest/layout.h
	@mkdir -p $(@D)
	$(CC) -I. -E -P -x assembler-with-cpp -o $@ $<

$(BUILD)/guest/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(GUEST_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/guest/%.o: %.S
	@mkdir -p $(@D)
	$(CC) $(GUEST_FLAGS) -MMD -MP -c -o $@ $<

-include $(shell find $(BUILD)/guest -name '*.d' 2>/dev/null)
