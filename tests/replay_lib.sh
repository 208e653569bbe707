# For the tests that replay a kernel's own bytes. Source it after tests/lib.sh.
# shellcheck shell=bash

# Every witness ran to the predicted state, and through its exit, on some emulator; none was contradicted.
expect_witnesses_ran() {
  expect_xpath '//witness'
  expect_no_xpath '//witness[not(run and replay[@result="confirmed"][@note="the path ran as predicted"])]'
  expect_no_xpath '//replay[@result="contradicted"]'
}

# The result of a non-canonical SYSRET on this QEMU: 7.2 does not fault in ring 0, and 10.0 does.
sysret_fault_on_qemu() {
  "$EXITPROOF" replay --emulator qemu --cases 1 --verbose >"$WORK/probe" || fail "QEMU cannot be probed"
  if grep -q sysret-unchecked "$WORK/probe"; then echo cannot-show; else echo confirmed; fi
}

# expect_replay EXAMPLE RESULT NOTE: on both emulators.
expect_replay() {
  expect_xpath "$1[count(replay[@result='$2'][contains(@note, \"$3\")]) = 2]"
}

# collect NAME OBLIGATION: keeps the last report's first counterexample of it under that name, without its run.
# A start of an emulator costs more than a check, so the tests replay all that they have kept at once.
collect() {
  xmllint --xpath "(//obligation[@id='$2']/counterexample)[1]" "$REPORT" >"$WORK/example" ||
    fail "nothing refutes $2"
  {
    echo "<obligation id=\"$2\" verdict=\"refuted\">"
    sed "/<run /,/<\/run>/d; 1s/ entry=\"[^\"]*\"/ entry=\"$1\"/" "$WORK/example"
    echo '</obligation>'
  } >"$WORK/$1.example"
}

# mispredict NAME ORIGINAL SED_SCRIPT: keeps an edited copy of one.
mispredict() {
  sed "$3" "$WORK/$2.example" >"$WORK/example"
  ! cmp -s "$WORK/example" "$WORK/$2.example" || fail "$3 changes nothing"
  sed "s/ entry=\"$2\"/ entry=\"$1\"/" "$WORK/example" >"$WORK/$1.example"
}

# replay_collected STATUS: replays them in the place of the last report's exits and entries.
replay_collected() {
  {
    sed '/<image /q' "$REPORT"
    echo '<entry name="all" via="syscall" address="0x0" verdict="refuted">'
    cat "$WORK"/*.example
    echo '</entry></image></exitproof>'
  } >"$WORK/collected.xml"
  run_xml "$1" replay "$WORK/collected.xml"
}

# shown NAME RESULT NOTE
shown() { expect_replay "//counterexample[@entry='$1']" "$2" "$3"; }
