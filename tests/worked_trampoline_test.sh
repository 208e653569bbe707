#!/usr/bin/env bash
# The worked review of the entry trampoline against the unified entry.
. tests/lib.sh
. tests/worked_lib.sh
SERIES=entry-trampoline

for step in 0 1 2; do
  check_step 0 $step
  expect_refuted
  expect_verdict user-cr3 proved
  expect_xpath "//entry[@name='syscall_entry'][@verdict='proved']"
  expect_equal "$(xpath "count(//entry[@name='syscall_trampoline'][@verdict='proved'])")" $((step < 2))
done

# expect_cost on|off COUNT OLD NEW
expect_cost() {
  local pair="//cost-pair[@isolation='$1']"
  expect_equal "$(xpath "concat($pair/cost[@build='old']/@$2, ' ', $pair/cost[@build='new']/@$2)")" "$3 $4"
}

review_steps 0 0 1
expect_changes same
expect_cost on retpolines 1 0
expect_cost on instructions 71 68
expect_cost off instructions 62 62

review_steps 0 1 2
# Beside a trampoline, syscall_entry never runs with isolation on.
expect_changes same user-cr3:not-applicable:proved user-cr3:not-applicable:proved
expect_cost on instructions 68 67
expect_cost on cr3-writes 2 2
expect_cost on code-pages 2 1
expect_cost off cr3-writes 0 0
expect_cost off patched-jumps 1 2
expect_xpath "//cost[@build='old']/page[@location='syscall_trampoline'][@reveals-base='false']"
expect_xpath "//cost[@build='new']/page[@location='syscall_entry'][@reveals-base='true']"
expect_xpath "//cost[@build='old']/page[@location='area_scratch']"
expect_no_xpath "//cost[@build='old']/page[@area='per-cpu']"
expect_xpath "//cost[@build='new']/page[@area='per-cpu']"
