#!/usr/bin/env bash
# Debian's generic Linux 5.10 untrains returns after it has restored the user's registers, on the way to a stack
# segment in the LDT. That is its only fault.
. tests/lib.sh
. tests/stock_lib.sh

open_stock 5.10
run_xml 1 check "$STOCK"
expect_xpath "//exit[@instruction='iretq']/obligation[@id='equivalence'][@verdict='refuted']
  /counterexample/feature[@name='ENTRY_IBPB' or @name='UNRET'][@enabled='true']"
expect_xpath "not(//exit/obligation[@verdict='refuted' or @verdict='unknown'][@id!='equivalence'])"

printf '%s\n' '[assume]' 'no-untraining = !ENTRY_IBPB && !UNRET' >"$WORK/profile"
run_xml 0 check "$STOCK" --profile "$WORK/profile"
