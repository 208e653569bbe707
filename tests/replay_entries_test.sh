#!/usr/bin/env bash
# `exitproof replay` holds the ways into ring 0 against both emulators, and reports them beside the returns.
. tests/lib.sh

run_xml 0 replay --html "$WORK/page.html"
expect_xpath 'count(//entry-agreement[@contradicted = 0][@agreed > @known][@cases = @agreed + @known]) = 2'
expect_no_xpath '//entry-rule[@reached = 0] | //entry-agreement/deviation[@occurred = 0 or @absent > 0]'
expect_equal "$(xpath '//entry-rule[@confirmed-by=""]/@name')" syscall-cs-rpl
expect_xpath '//entry-rule[@name="gate-ist"][@confirmed-by="bochs qemu"]'
expect_xpath '//entry-rule[@name="sysenter-undefined-amd"][@confirmed-by="qemu"]'
expect_output 'entries +cases +agreed'
expect_output 'unconfirmed +syscall-cs-rpl'
for words in 'The ways into ring 0' 'Where qemu is known to deviate on entry' gate-aligns-stack; do
  grep -q "$words" "$WORK/page.html" || fail "the page lacks: $words"
done

# A report without entries is still read, and shows none.
sed '/<entry-agreement/,/<\/entry-agreement>/d; /<entry-rule/d' "$REPORT" >"$WORK/returns.xml"
run 0 report "$WORK/returns.xml"
expect_output 'returns +cases +agreed'
expect_no_output entries

# --cases counts each kind apart, and the cases follow the seed.
run_xml 0 replay --cases 2001 --seed 7 --emulator bochs --timings
expect_xpath 'sum(//agreement/@cases) = 2001 and sum(//entry-agreement[@seconds]/@cases) = 2001'
reached=$(xpath 'sum(//entry-rule/@reached)')
run_xml 0 replay --cases 2001 --seed 8 --emulator bochs
[[ $(xpath 'sum(//entry-rule/@reached)') != "$reached" ]] || fail "the seed is ignored"

# An emulator that plays the wrong vendor has no SYSENTER.
mkdir "$WORK/programs"
# shellcheck disable=SC2016  # the script expands it
printf '#!/bin/bash\nexec %q "${@/GenuineIntel/AuthenticAMD}"\n' "$(command -v qemu-system-x86_64)" \
  >"$WORK/programs/qemu-system-x86_64"
chmod +x "$WORK/programs/qemu-system-x86_64"
PATH=$WORK/programs:$PATH run_xml 1 replay --cases 400 --emulator qemu --html "$WORK/page.html"
expect_xpath 'count(//entry-agreement/contradiction[starts-with(., "sysenter")][starts-with(@observed, "#UD")]) = 5'
expect_output 'qemu contradicts the model in entry case'
grep -q 'qemu contradicts the model in entry case' "$WORK/page.html" || fail "the page lacks the contradiction"
