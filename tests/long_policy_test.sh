#!/usr/bin/env bash
# A long policy gets the answers of a short one, from few and small queries. A longer one is refused.
. tests/lib.sh
policy=$WORK/long.policy

# padded COUNT: that many idle clauses around each clause on standard input.
padded() {
  awk -v count="$1" 'function pad(  i) { for (i = 0; i < count; i++) printf "idle-%d = rip != 0xffff800000000000 + %d\n", ++n, n }
    BEGIN { print "[clauses]"; pad() } /=/ { print; pad() }' >"$policy"
}
clauses() { sed -n '/^\[clauses\]/,$p' "spec/policies/$1.policy"; }
# asked COUNT: the bytes of all the queries.
asked() {
  clauses complete | padded "$1"
  run_xml 0 prove "$policy" --smt2 "$WORK/queries-$1"
  expect_xpath "count(//clause) = 6 + 7 * $1 and count(//clause[@needed='false']) = 7 * $1"
  expect_xpath "count(//clause[@needed='true'][witness][not(starts-with(@name, 'idle'))]) = 6"
  cat "$WORK/queries-$1"/* | wc -c
}
short=$(asked 10)
long=$(asked 80)
((long < 8 * short)) || fail "eight times the clauses took $long bytes of queries, against $short"

clauses five-conditions-2015 | padded 10
run_xml 1 prove "$policy"
expect_verdict single-step refuted
expect_output "add the clause 'no-trap-flag"

# The last clause alone refuses an ordinary frame. Of two copies of a clause, neither is needed.
{ clauses complete && echo 'again = !TF' && echo 'last = rbx != 7'; } | padded 10
sed -i '/^last/q' "$policy"
run_xml 1 prove "$policy"
expect_xpath "//obligation[@id='fast-path'][@verdict='refuted']//finding[.='refused by last']"
expect_xpath "count(//clause[@needed='true']) = 5 and //clause[@name='no-trap-flag'][@needed='false']"

# Each of many clauses is needed, and the solver learns of them one by one.
for bit in {0..63}; do echo "bit-$bit = (rcx ^ rip) >> $bit & 1 ^ 1"; done | cat <(clauses complete | grep -v ^rcx) - | padded 0
run_xml 0 prove "$policy"
expect_xpath "count(//clause[@needed='true']) = 69"

padded 1001 </dev/null
run 2 prove "$policy"
expect_error 'long.policy:1002: .* limit of 1000'
run 2 prove -e "$(printf 'rax != %d && ' {1..1000})1"
expect_error 'limit of 1000'
