#!/usr/bin/env bash
# A series of commits reviewed in one command, and the summary for a mail.
# shellcheck disable=SC2016  # a dollar sign is for the assembler, or for the build's shell
. tests/lib.sh
. tests/review_entries_lib.sh
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null TMPDIR=$WORK/tmp
mapfile -t inherited < <(git rev-parse --local-env-vars)
unset "${inherited[@]}"
tree="$WORK/a tree" summary=$WORK/summary.txt
build='gcc -g -nostdlib -static -no-pie -Wl,-Ttext-segment=0xffffffff80000000,-e0,-z,noexecstack -include edits.h parts.S -o kernel'
mkdir "$tree" "$TMPDIR"

in_tree() { git -C "$tree" -c user.name=Tester -c user.email=tester@example.org "$@"; }
# commit TAG SUBJECT LINE...: the lines become edits.h.
commit() {
  printf '%s\n' "${@:3}" >"$tree/edits.h"
  in_tree add -A
  in_tree commit -q --allow-empty -m "$2"
  in_tree tag "$1"
}
id_of() { in_tree rev-parse --short=12 "$1"; }
state() { (cd "$tree" && find . -path './.git/objects/*' -print -o -printf '%p %s %T@\n' | sort); }
series() { run_xml "$1" review "$2" kernel -C "$tree" --build "$build" "${@:3}"; }
expect_rows() {
  expect_equal "$(xmllint --xpath '//series/commit/@effect' "$REPORT" | cut -d '"' -f 2 | xargs)" "$*"
}

in_tree init -q
cp tests/kernels/parts.S tests/kernels/macros.h "$tree"
touch "$tree/profile"
commit base 'Begin' '#define SAVE save; lfence'
commit pad 'Pad <b> & "quote"' '#define SAVE nop; save; lfence'
commit fault 'Drop the test of TF' '#define SAVE save; lfence' '#define TEST_FLAGS test $0x10000, %r11; jnz slow'
commit mend 'Test TF again' '#define SAVE save; lfence'
commit broken 'Break the build' '#error no such luck'
commit bare 'Drop the fence'
printf '[assume]\ncalm = !TF\n' >"$tree/profile"
commit trusting 'Trust the flags'
echo '#error not committed' >"$tree/edits.h"
echo mine >"$tree/kernel"
before=$(state)

echo "one row a commit, and the first that is worse"
series 1 base..bare "${views[@]}" --summary "$summary"
expect_rows none worse better unknown worse
expect_xpath "//series[@first-worse='$(id_of fault)'][@base='$(id_of base)']/commit[5][@against='$(id_of mend)']"
expect_xpath '//commit[4][contains(reason, "status 1")]/log[contains(., "no such luck")]'
expect_xpath '//commit[5]/note[contains(., "LFENCE")]'
expect_xpath '//commit[5][@spans=2]/note[@file="parts.S"][@line][contains(., "in the old build")]'
expect_output 'this row includes the 1 commit between'
expect_json '[.results[] | select(.ruleId == "commit-no-worse" and .level == "error") | .locations[0].physicalLocation
  | select(.artifactLocation.uri == "parts.S") | .region.startLine] | unique | length == 2'
expect_xpath '//change[@obligation="single-step"][@file="parts.S"]'
expect_output "the first commit that is worse is $(id_of fault) \(\"Drop the test of TF\"\)"
! grep -q "$TMPDIR" "$REPORT" "$OUT" || fail "the private tree is named"
mentions '^exitproof review: something got worse .* worse: single-step is refuted at the sysretq' "$summary" ||
  fail "the summary is: $(cat "$summary")"
! grep -qP '[^ -~]|.{79}' "$summary" || fail "the summary is not fit for a mail"
expect_same_when_saved 1
run 1 report "$REPORT" --summary -
cmp "$OUT" "$summary"
series 0 base..pad
expect_rows none
series 3 mend..broken --summary -
expect_output 'only the base was checked'
expect_no_output 'SYSRET: same'
series 0 bare..trusting
series 1 bare..trusting --tree-profile profile
expect_xpath '//commit/note[contains(., "calm is new")]'

echo "the last build's image does not pass for the next one's"
run_xml 3 review base..pad kernel -C "$tree" --build "[ -e built ] || { $build; }; touch built"
expect_output 'the build left no kernel'

echo "from a hook, and in a shallow clone"
GIT_DIR=$tree/.git GIT_WORK_TREE=$tree GIT_INDEX_FILE=$tree/.git/index run 0 review base..pad kernel \
  --build "test -e \"\$EXITPROOF_TREE/kernel\" && git describe --tags && git add -A && $build"
git clone -q --depth 2 "file://$tree" "$WORK/shallow"
run 0 review HEAD~..HEAD kernel -C "$WORK/shallow" --build "git log && $build"

echo "bad input"
refused() {
  run 2 review "${@:2}"
  expect_error "$1"
}
refused 'the base of the series.*status 1.*no such luck' broken..bare kernel -C "$tree" --build "$build"
refused 'holds no commit' pad..base kernel -C "$tree" --build true
refused 'write BASE..TIP' pad kernel -C "$tree" --build true
refused 'git: .*absent' absent..pad kernel -C "$tree" --build true
refused 'git: ' -C "$tree" --build true -- "--output=$WORK/written..pad" kernel
refused 'not a git repository' base..pad kernel -C "$TMPDIR" --build true
refused 'not inside the tree' base..pad "$tree/kernel" -C "$tree" --build true
refused 'not inside the tree' base..pad ../kernel -C "$tree" --build true
refused 'not inside the tree' base..pad out/kernel -C "$tree" --build 'ln -s "$EXITPROOF_TREE" out'
refused 'needs --build' base..pad kernel
run 2 report tests/reports/refuted.xml --summary "$WORK/other.txt"
expect_error 'only a review'

echo "a signal leaves nothing behind"
mkfifo "$WORK/started"
"$EXITPROOF" review base..pad kernel -C "$tree" --build "echo \$\$ >'$WORK/started'; exec sleep 600" &
read -r builder <"$WORK/started"
kill -TERM $!
wait $! || true
! kill -0 "$builder" 2>/dev/null || fail "the build still runs"
expect_equal "$(ls -A "$TMPDIR")" ''
diff <(echo "$before") <(state) || fail "the user's tree has changed"
