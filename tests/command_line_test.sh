#!/usr/bin/env bash
# Usage errors, help, and the exit statuses.
. tests/lib.sh
sample=tests/reports/refuted.xml

run 0 --version
expect_output '^exitproof [0-9.]+ \(Z3 [0-9.]+\)$'
run 0 --help
mapfile -t commands < <(sed -n 's/^  \([a-z]*\) .*/\1/p' "$OUT")
expect_equal "${commands[*]}" "prove check review hooks replay report init explain"
for command in "${commands[@]}"; do
  run 0 "$command" --help
  expect_output "^usage: exitproof $command"
  run 0 "$command" --version
  expect_output Z3
done
run 0 help hooks
expect_output '--linux SOURCE_DIR'
expect_no_output --mutate

refused() {
  run 2 "${@:2}"
  expect_error "$1"
  [[ ! -s $OUT ]] || fail "an error went to standard output"
}
refused 'no command given'
refused "'proof' is not a command" proof
refused "unknown option '--frobnicate'" check kernel --frobnicate
refused "unknown option '-z'" check kernel -z
refused 'hooks does not take --mutate' hooks --mutate
refused 'explain does not take --xml' explain --xml "$REPORT"
refused '--profile needs a value' check kernel --profile
refused '--xml needs a value' check kernel --xml ''
for next in --html -v --; do
  refused "--xml needs a value: FILE; for a file named '$next'" report "$sample" --xml "$next" "$WORK/page"
done
refused '--smt2 needs a value' check kernel --smt2 --cross-check
refused '--replay takes no value' check kernel --replay=no
refused '--profile is given twice' check kernel --profile a --profile b
refused "--emulator takes bochs.qemu, not 'kvm'" replay --emulator kvm
for number in 0 -1 1x 1e3 ' 1' 99999999999999999999999; do
  refused '--cases takes a number' replay --cases "$number"
done
refused 'an argument is missing' review old
refused "unexpected argument 'third'" review old new third
refused '^exitproof: -odd.xml: No such file' report -- -odd.xml

# A report's status is its verdict's, and --bisect turns all that is neither good nor bad into "skip".
for row in 'proved 0 0' 'refuted 1 1' 'unknown 3 125'; do
  read -r verdict plain bisecting <<<"$row"
  echo "<exitproof version='1' verdict='$verdict'/>" >"$REPORT"
  run "$plain" report "$REPORT"
  run "$bisecting" report --bisect "$REPORT"
done
run 125 report --bisect "$WORK/absent.xml"
run 125 report --frobnicate --bisect "$sample"

# An unreadable image among several is an error, unless another was refuted; the reports are still written.
for row in 'proved unknown 2' 'refuted refuted 1'; do
  read -r other total status <<<"$row"
  echo "<exitproof version='1' verdict='$total'><image file='a' verdict='unknown' error='a: it is empty'/>
    <image file='b' verdict='$other'/></exitproof>" >"$WORK/many.xml"
  run_xml "$status" report "$WORK/many.xml"
  expect_error 'a: it is empty'
  expect_equal "$(tail -n 2 "$OUT" | tr -s ' \n' ' ')" "error - a $other none b "
done
