# make              build build/exitproof
# make prove        run the proofs and print a summary; KERNEL=PATH adds a kernel image
# make examples     run the worked reviews
# make quick        run the tests that fit in a minute
# make test         run the tests; TESTS=PATTERN picks some. Also: slow-test, soak, sanitize, fuzz, lint, bench
# make corpus       fetch and check each series of Debian's Linux and Xen; ONLY=PATTERN picks some
# make core         print the trusted files and their size
# make install      honours PREFIX and DESTDIR. Also: uninstall, deb
# The targets that run things first install the Debian packages that they lack; SETUP=no turns that off.

BUILD ?= build
FOLDERS := base host harness smt/* image image/* spec/x86 spec/language spec/text exec/* check/* result result/tree policy policy/language diff \
	frama frama/source frama/wp review reports reports/text reports/xml cli
LIBRARIES := gio-2.0 z3 libxml-2.0 libxslt libexslt libelf libdw libbpf libarchive libzstd libgcrypt inih jansson

WERROR ?= -Werror
WARNINGS := -Wall -Wextra -Wconversion -Wsign-conversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wundef -Wwrite-strings -Wvla $(WERROR)
# Link-time optimisation saves a twentieth of a check. GCC's objects also hold plain code, for the tests to link.
CFLAGS ?= -O2 -g $(LINK_TIME)
LINK_TIME := $(if $(findstring Free Software,$(shell $(CC) --version 2>/dev/null)),-flto=auto -ffat-lto-objects)
LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null || true))
LDLIBS := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null || true) -lZydis
# A newer GLib then warns of nothing that Debian 12's still needs.
COMPILE := -std=gnu11 -D_GNU_SOURCE -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74 -I. $(LIBRARY_CFLAGS) $(WARNINGS)

# Whatever follows the set-up runs in a second make, for pkg-config to see the new libraries.
PREPARE := @SETUP=$(SETUP) scripts/setup
PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

# Dash and zsh leave the ~ of PREFIX=~/.local as it is.
tilde_of = $(if $(filter ~%,$(firstword $1)),$(firstword $(subst /, ,$1)))
home_of = $(or $(if $(filter ~,$1),$(HOME),$(wildcard $1)),$(error $1 names no home folder))
at_home = $(if $(call tilde_of,$1),$(subst |$(call tilde_of,$1),$(call home_of,$(call tilde_of,$1)),|$1),$1)
override KERNEL := $(call at_home,$(value KERNEL))
export KERNEL

OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(FOLDERS:=/*.c)))
CORE := $(filter-out $(BUILD)/cli/%,$(OBJECTS)) $(BUILD)/cli/readers.o

# A folder's rules.mk adds to these:
#   DATA           files that the program finds under share/, by their path in this tree
#   PROVE_IMAGES   images that `make prove` builds and checks
#   PROVE_SCRIPTS  programs that it runs after building PROVE_NEEDS; the last line of each joins the summary
DATA := $(wildcard spec/policies/* spec/profiles/*)

.PHONY: all prove prove-programs bench corpus core clean
.DELETE_ON_ERROR:
all:
include $(wildcard */rules.mk)
include tests/targets.mk packaging/targets.mk
all: $(BUILD)/exitproof $(DATA:%=$(BUILD)/share/%)

prove:
	$(PREPARE) build run prove
	@$(MAKE) -s $(PARALLEL) prove-programs
	@BUILD=$(BUILD) PROVE_SCRIPTS='$(PROVE_SCRIPTS)' scripts/prove $(PROVE_IMAGES) $${KERNEL:+"$$KERNEL"}
prove-programs: all $(PROVE_IMAGES) $(PROVE_NEEDS)

bench:
	$(PREPARE) build run test
	@$(MAKE) -s $(PARALLEL) test-programs
	BUILD=$(BUILD) scripts/bench

corpus:
	$(PREPARE) build run test
	@$(MAKE) -s $(PARALLEL) all
	@BUILD=$(BUILD) scripts/corpus $${ONLY:+"$$ONLY"}

core:
	@scripts/layers core

clean:
	rm -rf $(BUILD) reports/out

$(BUILD)/exitproof: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/%.o: %.c | $(BUILD)/libraries-found
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/libraries-found:
	@CC='$(CC) $(CPPFLAGS)' scripts/find-libraries $(LIBRARIES)
	@mkdir -p $(@D) && touch $@

$(BUILD)/share/%: %
	@mkdir -p $(@D)
	cp $< $@

-include $(OBJECTS:.o=.d)
