# The tests, the sanitizers, the fuzzers and the lint.
SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
UNITS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
GENERATOR := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/generator/*.c))
FUZZERS ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_PROGRAMS := $(FUZZERS:%=$(BUILD)/tests/fuzz/%_fuzz)
SECONDS ?= 600

SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
# Left out of `make sanitize`: tests that spend their time in other programs.
UNSANITIZED := hooks|memory|patching|prove_target|setup

.PHONY: quick test slow-test soak test-programs sanitize fuzz fuzz-programs lint lint-files

quick: SUITE := --quick
slow-test: SUITE := --slow
soak: SUITE := --soak
quick test slow-test soak:
	$(PREPARE) build run test $(if $(filter-out --quick,$(SUITE)),slow)
	@$(MAKE) -s $(PARALLEL) test-programs
	@BUILD=$(BUILD) tests/run $(SUITE) $${TESTS:+"$$TESTS"}

sanitize:
	$(PREPARE) build run test
	@$(MAKE) -s $(PARALLEL) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' test-programs
	@BUILD=$(BUILD)/sanitize TEST_SECONDS=1800 tests/run '!$(UNSANITIZED)' $${TESTS:+"$$TESTS"}

fuzz:
	$(PREPARE) build test
	@$(MAKE) -s $(PARALLEL) test-programs
	@$(MAKE) -s $(PARALLEL) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' \
		fuzz-programs
	@BUILD=$(BUILD) scripts/fuzz $(SECONDS) $(FUZZERS)

lint:
	$(PREPARE) build test lint
	@$(MAKE) -s lint-files
lint-files:
	COMPILE='$(COMPILE)' scripts/lint $(FILES)

test-programs: all $(UNITS) $(TOOLS)
$(UNITS) $(TOOLS): %: %.o $(SUPPORT) $(CORE)
	$(CC) $(CFLAGS) -fno-lto $(LDFLAGS) -o $@ $^ $(LDLIBS) -lcmocka

# Of the core it links only the meaning of instructions, so that it cannot share a fault with the executor.
GENERATOR_SHARES := base/arena.o base/list.o smt/term/% spec/x86/frame.o spec/x86/obligation.o exec/isa/%
test-programs: $(BUILD)/tests/generator/generator
$(BUILD)/tests/generator/generator: $(GENERATOR) $(filter $(GENERATOR_SHARES:%=$(BUILD)/%),$(CORE))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

fuzz-programs: $(FUZZ_PROGRAMS) $(patsubst %,$(BUILD)/share/%,$(filter spec/% reports/%,$(DATA)))
$(FUZZ_PROGRAMS): %: %.o $(BUILD)/tests/support/readers.o $(CORE)
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

-include $(SUPPORT:.o=.d) $(UNITS:=.d) $(TOOLS:=.d) $(GENERATOR:.o=.d) $(FUZZ_PROGRAMS:=.d)
