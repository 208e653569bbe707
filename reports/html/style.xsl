<?xml version="1.0" encoding="UTF-8"?>
<!-- The look of the page. A verdict class sets the ink and the tint of whatever bears it. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template name="style">
:root {
  color-scheme: light dark;
  --page: #f4f5f7; --paper: #fff; --text: #1c2128; --faint: #626b76; --rule: #dde1e6; --marker: #fff1bf;
  --green: #17753a; --red: #c0262d; --amber: #946200; --blue: #1f62b8;
  --mono: ui-monospace, "DejaVu Sans Mono", Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #101317; --paper: #191d23; --text: #e3e7ec; --faint: #97a1ad; --rule: #313842; --marker: #463a12;
    --green: #5cc580; --red: #ff8585; --amber: #e5b44a; --blue: #7ab3ff;
  }
}
* { box-sizing: border-box; --tint: color-mix(in srgb, var(--ink) 11%, var(--paper)); }
body { --ink: var(--faint); margin: 0; background: var(--page); color: var(--text);
       font: 14px/1.5 system-ui, "Segoe UI", "Liberation Sans", sans-serif; }
.proved, .confirmed { --ink: var(--green); }
.refuted, .contradicted { --ink: var(--red); }
.unknown { --ink: var(--amber); }
.waived { --ink: var(--blue); }
.not-applicable, .cannot-show { --ink: var(--faint); }

header { background: var(--tint); border-top: 5px solid var(--ink); padding: 14px max(24px, 50% - 560px) 18px; }
header p { margin: 0; color: var(--faint); font-family: var(--mono); }
h1 { margin: 0; color: var(--ink); font-size: 26px; line-height: 1.25; }
main, footer { max-width: 1168px; margin: 20px auto; }
section { background: var(--paper); border: 1px solid var(--rule); border-radius: 10px; padding: 18px 24px;
          margin-bottom: 20px; overflow-wrap: anywhere; }
h2 { margin: 0 0 6px; font-size: 19px; }
h3 { margin: 26px 0 8px; font-size: 15px; }
h4 { margin: 0; font-size: 16px; }
p { margin: 4px 0; }
a { color: var(--blue); }
code, .listing, .words, .identity dd { font: 12.5px/1.55 var(--mono); }
h3 code { font-size: 14px; font-weight: bold; }
.faint, .legend, footer, dt, th { color: var(--faint); font-weight: normal; }
.where { font-size: 14px; font-weight: normal; }
dd b { color: var(--ink); }

dl { display: grid; grid-template-columns: max-content 1fr; gap: 2px 18px; margin: 8px 0; align-items: baseline; }
dd { margin: 0; }
table { border-collapse: collapse; width: 100%; }
td, th { padding: 5px 14px 5px 0; text-align: left; vertical-align: baseline; overflow-wrap: break-word; }
td { border-top: 1px solid var(--rule); }
td p { margin: 0; }
.tight, .caveats td:nth-child(-n+2), td:has(.verdict) { white-space: nowrap; width: 1%; }
.unbroken { white-space: nowrap; }
.most { width: 55%; }
.wide { overflow-x: auto; }
summary { cursor: pointer; color: var(--blue); padding: 3px 0; }
.names code { display: inline-block; background: var(--page); border-radius: 4px; padding: 0 6px; margin: 2px 0; }

.verdict { color: var(--ink); background: var(--tint); border: 1px solid; border-radius: 11px; padding: 1px 9px;
           font-size: 12px; font-weight: bold; white-space: nowrap; vertical-align: 1px; }
.mark { display: inline-block; width: 26px; border-radius: 6px; color: var(--ink); background: var(--tint);
        font-weight: bold; line-height: 24px; text-align: center; text-decoration: none; }
.mark.refuted, .mark.unknown { color: var(--paper); background: var(--ink); }
.grid { margin-top: 10px; }
.grid th { font-size: 12px; line-height: 1.25; vertical-align: bottom; }
.grid th + th, .grid td + td { width: 66px; padding: 4px 3px; text-align: center; }
.grid td { white-space: nowrap; }
.entries td:first-child { white-space: normal; }
.entries summary { padding: 0; }
.tallies { margin-top: 10px; }
.tallies .mark:not(:first-child) { margin-left: 12px; }
.excuse { margin: 0; font-size: 12px; color: var(--faint); }
.legend { font-size: 12px; text-align: right; }
.legend .mark { width: 18px; line-height: 18px; margin-left: 10px; }

article { border: 1px solid var(--rule); border-left: 4px solid var(--ink); border-radius: 8px;
          padding: 12px 18px; margin: 16px 0; }
.state, .pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 0 28px; }
.beside .actual { color: var(--ink); font-weight: bold; }
.words { display: grid; grid-auto-flow: row; grid-template-columns: repeat(auto-fill, minmax(205px, 1fr));
         gap: 0 12px; margin: 8px 0; }
.words div { display: flex; justify-content: space-between; padding: 0 6px; }
.listing { margin: 8px 0 4px; background: var(--page); border-radius: 6px; }
.listing td { border: 0; padding: 1px 12px; }
.listing td:not(:last-child) { white-space: nowrap; width: 1%; }
.deciding { background: var(--marker); font-weight: bold; }

svg { width: 100%; font: 12px var(--mono); }
svg rect { fill: var(--tint); stroke: var(--ink); }
svg .guard rect { fill: var(--page); stroke: var(--faint); }
svg .guard text { font-size: 11px; }
svg path { fill: none; stroke: var(--ink); stroke-width: 2; }
svg .slow-true { stroke-width: 1.2; stroke-dasharray: 5 4; }
svg text { fill: var(--text); }
svg .strong { font-weight: bold; }
svg .weak { fill: var(--faint); }
  </xsl:template>
</xsl:stylesheet>
