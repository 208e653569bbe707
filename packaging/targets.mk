# Installing, and the Debian package. The program finds its data at ../share/exitproof from itself.
PREFIX ?= /usr/local
STAGE = $(call at_home,$(DESTDIR))$(call at_home,$(PREFIX))
VERSION := $(shell sed -n 's/.*EXITPROOF_VERSION "\(.*\)"/\1/p' base/version.h)
GENERATED := $(addprefix $(BUILD)/packaging/,exitproof.1 exitproof.bash)

.PHONY: install uninstall deb

$(BUILD)/packaging/generate: $(addprefix $(BUILD)/,packaging/generate.o cli/options.o spec/x86/obligation.o)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(GENERATED): $(BUILD)/packaging/%: packaging/%.in $(BUILD)/packaging/generate
	$(BUILD)/packaging/generate $< $@

$(BUILD)/packaging/exitproof.5: packaging/formats.awk $(wildcard docs/policies.md docs/profiles.md)
	@mkdir -p $(@D)
	awk -v version=$(VERSION) -f $^ >$@ </dev/null

# Built with the program, so that `sudo make install` leaves no file of root's in the tree.
all: $(GENERATED) $(BUILD)/packaging/exitproof.5

install: all
	install -D -m 755 $(BUILD)/exitproof "$(STAGE)/bin/exitproof"
	rm -rf "$(STAGE)/share/exitproof"
	for file in $(DATA); do \
		install -D -m 644 $(BUILD)/share/$$file "$(STAGE)/share/exitproof/$$file" || exit; done
	install -D -m 644 -t "$(STAGE)/share/man/man1" $(BUILD)/packaging/exitproof.1
	install -D -m 644 -t "$(STAGE)/share/man/man5" $(BUILD)/packaging/exitproof.5
	install -D -m 644 $(BUILD)/packaging/exitproof.bash "$(STAGE)/share/bash-completion/completions/exitproof"
	packaging/install-manual "$(STAGE)/share"

uninstall:
	rm -f "$(STAGE)/bin/exitproof" "$(STAGE)/share/man/man1/exitproof.1" "$(STAGE)/share/man/man5/exitproof.5" \
		"$(STAGE)/share/bash-completion/completions/exitproof"
	rm -rf "$(STAGE)/share/exitproof" "$(STAGE)/share/doc/exitproof"

deb:
	$(PREPARE) build deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s $(PARALLEL) install PREFIX=/usr DESTDIR=$(BUILD)/deb/debian/exitproof
	@packaging/make-deb $(BUILD)/deb $(VERSION) $(BUILD)

-include $(BUILD)/packaging/generate.d
