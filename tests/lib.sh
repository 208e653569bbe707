# Sourced by every shell test. A test runs from the top of the tree, and ends at its first failure.
# shellcheck shell=bash
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
ROOT=$PWD
BUILD=$(realpath -m "${BUILD:-build}")
EXITPROOF=${EXITPROOF:-$BUILD/exitproof}
export TOOLS=$BUILD/tests/tools
WORK=$(mktemp -d)
OUT=$WORK/stdout ERR=$WORK/stderr REPORT=$WORK/report.xml
trap 'rm -rf "$WORK"' EXIT
trap 'echo "${BASH_SOURCE[0]}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
set -E

# fail MESSAGE: ends the test, with the line that failed and the last command's output.
fail() {
  local depth=0
  while [[ ${BASH_SOURCE[depth + 1]:-} == *lib.sh ]]; do ((++depth)); done
  echo "${BASH_SOURCE[depth + 1]:-$0}:${BASH_LINENO[depth]}: $*" >&2
  tail -n 60 "$OUT" "$ERR" >&2 2>/dev/null || true
  exit 1
}

# expect_status STATUS COMMAND...: runs any command, leaving its output in $OUT and $ERR.
expect_status() {
  local wanted=$1 status=0
  shift
  "$@" >"$OUT" 2>"$ERR" </dev/null || status=$?
  ((status == wanted)) || fail "status $status, not $wanted, from: $*"
}

# run STATUS ARGUMENT...: runs exitproof.
run() {
  expect_status "$1" "$EXITPROOF" "${@:2}"
}

# run_xml STATUS ARGUMENT...: the same, leaving a validated report in $REPORT.
run_xml() {
  rm -f "$REPORT"
  run "$@" --xml "$REPORT"
  expect_valid
}

# These take an extended regular expression, and look at the last command's standard output or error.
# Output is wrapped, so a pattern is also tried on the text with its lines joined.
mentions() {
  grep -Eq -- "$1" "$2" || grep -Eq -- "$1" <(tr -s ' \n' ' ' <"$2")
}
expect_output() { mentions "$1" "$OUT" || fail "the output lacks: $1"; }
expect_no_output() { ! grep -Eq -- "$1" "$OUT" || fail "the output has: $1"; }
expect_error() { mentions "$1" "$ERR" || fail "the error message lacks: $1"; }

# expect_equal ACTUAL WANTED
expect_equal() {
  [[ $1 == "$2" ]] || fail "got '$1', not '$2'"
}

# xpath EXPRESSION [FILE]: prints its string value. FILE defaults to $REPORT, here and below.
xpath() {
  xmllint --xpath "string($1)" "${2:-$REPORT}"
}
expect_xpath() { [[ $(xpath "boolean($1)" "${2:-}") == true ]] || fail "the report lacks: $1"; }
expect_no_xpath() { [[ $(xpath "boolean($1)" "${2:-}") == false ]] || fail "the report has: $1"; }

# expect_verdict OBLIGATION VERDICT: some exit has it.
expect_verdict() {
  expect_xpath "//obligation[@id='$1'][@verdict='$2']"
}

# shellcheck disable=SC2120  # the argument is optional
expect_valid() {
  xmllint --noout --schema "$ROOT/reports/exitproof.xsd" "${1:-$REPORT}" 2>"$WORK/invalid" ||
    fail "the report is not valid: $(head -n 5 "$WORK/invalid")"
}

# stock_kernel 5.10|6.1|6.12|newest[-cloud|-rt]: prints the path of Debian's current vmlinuz, fetching it once.
stock_kernel() {
  local flavour=${1#"${1%%-*}"} folder
  local package=("linux-image$flavour-amd64")
  case ${1%%-*} in
  5.10) package+=(bullseye) ;;
  6.1) ;;
  newest) package+=(trixie-backports) ;;
  *) package=("linux-image-$1-amd64") ;;
  esac
  folder=$("$ROOT/scripts/fetch-package" "${package[@]}") || fail "cannot fetch ${package[*]}"
  echo "$folder"/boot/vmlinuz-*
}

# xen_files 4.14|4.17|4.20 [-dbg]: prints the folder in which that package of Debian's Xen is unpacked.
xen_files() {
  local -A suites=([4.14]=bullseye [4.17]='' [4.20]=trixie)
  "$ROOT/scripts/fetch-package" "xen-hypervisor-$1-amd64${2:-}" ${suites[$1]:+"${suites[$1]}"} ||
    fail "cannot fetch Xen $1"
}

# stock_xen 4.14|4.17|4.20: prints the path of Debian's xen-syms. That of 4.14 is compressed.
stock_xen() {
  if [[ $1 == 4.14 ]]; then
    echo "$(xen_files "$1")"/usr/lib/debug/xen-syms-*[0-9].gz
  else
    echo "$(xen_files "$1" -dbg)"/usr/lib/debug/boot/xen-syms-*-amd64
  fi
}

# build_kernel OUTPUT SOURCE_OR_FLAG...: links a small kernel from assembly and C.
build_kernel() {
  "${KERNEL_CC:-gcc}" -nostdlib -static -no-pie -fno-pic -ffreestanding -mcmodel=kernel -mno-red-zone \
    -mgeneral-regs-only -fno-stack-protector -Wl,-Ttext-segment=0xffffffff80000000,-e0,-z,noexecstack \
    "${@:2}" -o "$1" || fail "cannot build a kernel from: ${*:2}"
}
