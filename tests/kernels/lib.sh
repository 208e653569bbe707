# Builds small kernels and checks them. Source it after tests/lib.sh.
# shellcheck shell=bash
KERNEL=$WORK/kernel.elf PROFILE=$WORK/kernel.profile

# expect_check EXPECTED ARGUMENT...: checks $KERNEL. EXPECTED is proved, unknown, error, or an obligation
# that must be refuted.
expect_check() {
  case $1 in
  proved) run_xml 0 check "$KERNEL" "${@:2}" ;;
  error) run 2 check "$KERNEL" "${@:2}" ;;
  unknown) run_xml 3 check "$KERNEL" "${@:2}" ;;
  *)
    run_xml 1 check "$KERNEL" "${@:2}"
    expect_xpath "//obligation[@id='$1'][@verdict='refuted']/counterexample"
    ;;
  esac
}

# variant EXPECTED ARGUMENT...: builds $SOURCE, or else parts.S, and checks it. An argument is one of
#     PART=assembly    --option=for-check    -compiler-flag    file.c    [section]    key = value
# and the last two are lines of a profile.
variant() {
  local each build=() options=() lines=()
  for each in "${@:2}"; do
    case $each in
    --*) options+=("$each") ;;
    \[*) lines+=("$each") ;;
    -*) build+=("$each") ;;
    *.c) build+=("tests/kernels/$each") ;;
    *) if [[ $each =~ ^[A-Z_0-9]+(=|$) ]]; then build+=("-D${each//$'\n'/}"); else lines+=("$each"); fi ;;
    esac
  done
  build_kernel "$KERNEL" -Wno-unused-command-line-argument "${SOURCE:-tests/kernels/parts.S}" "${build[@]}"
  printf '%s\n' "${lines[@]}" >"$PROFILE"
  ((${#lines[@]} == 0)) || options+=(--profile "$PROFILE")
  expect_check "$1" "${options[@]}"
}

# gates EXPECTED GATES CODE ARGUMENT...: the system call of parts.S, and these gates into this code.
gates() {
  variant "$1" -Wp,-include,tests/kernels/entries/idt.h SETUP="set_msrs; $2; load_idt" ELSEWHERE="$3" "${@:4}"
}

# expect_cases FOLDER: its kernels get the verdicts in its expected.txt.
expect_cases() {
  local words options
  while read -ra words; do
    echo "${words[*]}"
    options=()
    [[ ${words[1]} == - ]] || options=(--profile "$1/${words[1]}.profile")
    build_kernel "$KERNEL" "$1/${words[2]}" "${words[@]:3}"
    expect_check "${words[0]}" "${options[@]}"
  done < <(grep -Ev '^(#|$)' "$1/expected.txt")
}

# adopt_drafts: leaves in $PROFILE what `init` prints for $KERNEL, with every section that it drafts switched on.
adopt_drafts() {
  run 0 init "$KERNEL"
  sed -E '/^# What the kernel guarantees/,$d; /^# \[/,/^$/s/^# //' "$OUT" >"$PROFILE"
}

# settles EXPECTED: $KERNEL is unknown, and is as expected with its drafts.
settles() {
  expect_check unknown
  adopt_drafts
  expect_check "$1" --profile "$PROFILE"
}
drafted() { grep -Fxq -- "$1" "$PROFILE" || fail "not drafted: $1"; }
