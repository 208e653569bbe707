# Opens local pages in Chromium. Source it after tests/lib.sh.
# shellcheck shell=bash

# browser_dom URL OPTION...: prints the document as XML, once it has loaded.
browser_dom() {
  local options=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND'
    --user-data-dir="$WORK/browser")
  (($(id -u) != 0)) || options+=(--no-sandbox)
  chromium "${options[@]}" "${@:2}" --dump-dom "$1" 2>"$ERR" >"$WORK/dom.html"
  xmllint --html --xmlout --nowarning "$WORK/dom.html" 2>/dev/null
}
