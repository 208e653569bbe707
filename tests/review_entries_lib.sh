# Builds tests/reports/two_gates.S, and reads the views. Source it after tests/lib.sh.
# shellcheck shell=bash disable=SC2034  # the variables are for the tests
page=$WORK/page.html junit=$WORK/junit.xml sarif=$WORK/log.sarif dom=$WORK/dom.xml
views=(--html "$page" --junit "$junit" --sarif "$sarif")
NO_CLD='swapgs_if_user; push_registers'

# two_gates OUTPUT PART=assembly...
two_gates() {
  local parts=("${@:2}")
  build_kernel "$1" -g tests/reports/two_gates.S "${parts[@]/#/-D}"
}

expect_json() { jq -e ".runs[0] | $1" "$sarif" >/dev/null || fail "the SARIF log lacks: $1"; }

read_page() {
  xmllint --html --xmlout --nowarning "$page" >"$dom" 2>/dev/null
  expect_no_xpath '//img | //script | //a[@href][not(substring(@href, 2) = //@id)]' "$dom"
}

# expect_same_when_saved STATUS: `report` gives the last run's views again.
expect_same_when_saved() {
  local view first
  first=$(mktemp -d -p "$WORK")
  cp "$OUT" "$REPORT" "$page" "$junit" "$sarif" "$first"
  run_xml "$1" report "$first/report.xml" "${views[@]}"
  for view in "$OUT" "$REPORT" "$page" "$junit" "$sarif"; do cmp "$view" "$first/${view##*/}"; done
}
