<?xml version="1.0" encoding="UTF-8"?>
<!-- The look of the page. A verdict class sets the ink and the tint of whatever bears it. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template name="style">
:root {
  color-scheme: light dark;
  --page: #f4f5f7; --paper: #fff; --text: #1c2128; --faint: #57606a; --rule: #dde1e6; --marker: #fff1bf;
  --green: #146c35; --red: #b5222a; --amber: #815500; --blue: #1b59a8;
  --mono: ui-monospace, "DejaVu Sans Mono", Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #101317; --paper: #191d23; --text: #e3e7ec; --faint: #adb6c1; --rule: #313842; --marker: #3b310f;
    --green: #5cc580; --red: #ff8585; --amber: #e5b44a; --blue: #7ab3ff;
  }
}
* { box-sizing: border-box; --tint: color-mix(in srgb, var(--ink) 11%, var(--paper)); }
body { --ink: var(--faint); margin: 0; background: var(--page); color: var(--text);
       font: 14px/1.5 system-ui, "Segoe UI", "Liberation Sans", sans-serif; }
.proved, .confirmed { --ink: var(--green); }
.refuted, .contradicted { --ink: var(--red); }
.unknown { --ink: var(--amber); }
.waived, .assumed { --ink: var(--blue); }
.not-applicable, .cannot-show { --ink: var(--faint); }

header { background: var(--tint); border-top: 5px solid var(--ink); padding: 14px max(24px, 50% - 560px) 18px; }
header p { margin: 0; overflow-wrap: anywhere; color: var(--faint); font-family: var(--mono); }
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
.pair .identity dd { font-size: 12px; }
code.log { white-space: pre-wrap; }
h3 code { font-size: 14px; font-weight: bold; }
.faint, .legend, footer, dt, th { color: var(--faint); font-weight: normal; }
.where, h4 .source { font-size: 14px; font-weight: normal; }
dd b, td b.confirmed { color: var(--ink); }

dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 2px 18px; margin: 8px 0; align-items: baseline; }
dd { margin: 0; }
table { border-collapse: collapse; width: 100%; }
td, th { padding: 5px 14px 5px 0; text-align: left; vertical-align: baseline; overflow-wrap: break-word; }
td { border-top: 1px solid var(--rule); }
td p { margin: 0; }
.tight, td:has(&gt; .verdict:only-child):first-child { white-space: nowrap; width: 1%; }
.caveats td:first-child { width: 230px; }
.caveats td, .differences td, .stacked td, .confirmations td:first-child { overflow-wrap: anywhere; }
.yours { border-left: 4px solid var(--blue); }
.yours td:first-child { padding-left: 14px; }
:target { outline: 2px solid var(--blue); outline-offset: 2px; scroll-margin-top: 20px; }
.id { font: 12px var(--mono); white-space: nowrap; }
nav ul { list-style: none; margin: 10px 0 0; padding: 0; }
nav .parts li { display: inline; }
nav .parts li + li::before { content: " \b7  "; color: var(--faint); }
nav li { margin: 3px 0; }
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
.tallies .unbroken { display: inline-block; margin: 1px 10px 1px 0; }
.grid hr { border: 0; margin: 2px 0; }
.grid .changed { background: var(--marker); }
.grid .mark + .mark { margin-left: 2px; }
.mark.absent { background: none; }
.excuse { margin: 0; font-size: 12px; color: var(--faint); }
.legend { font-size: 12px; text-align: right; }
.legend &gt; span { display: inline-block; margin-left: 12px; }
.legend .mark { width: 20px; line-height: 18px; }

h4.guard { margin-top: 14px; font-size: 14px; }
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

figure { margin: 12px 0; max-width: 860px; }
figcaption { margin-bottom: 4px; }
.trace { font-size: 12px; table-layout: fixed; }
.trace td, .trace th { padding: 2px 6px; vertical-align: top; overflow-wrap: anywhere; }
.trace th + th { width: 62px; text-align: center; }
.trace td:first-child { border-left: 4px solid transparent; }
.trace td:first-child div { display: inline-block; font-size: 11.5px; }
.trace td:first-child code { margin-right: 10px; }
.trace .lane { background: color-mix(in srgb, var(--ink) 20%, var(--paper)); text-align: center; padding: 2px 0;
               border: solid var(--paper); border-width: 0 0 0 3px; }
.trace .lane.new { border-top-width: 3px; }
.lane.kernel { --ink: var(--blue); }
.lane.user, .lane.on { --ink: #f80; }
.lane.off, .lane.same, .lane.scratch { --ink: var(--rule); }
.trace .lane.either { background: repeating-linear-gradient(45deg, var(--paper) 0 4px, var(--marker) 4px 8px); }
.trace .marked td:first-child { border-left-color: var(--red); background: var(--marker); }
.trace .marked .lane { font-weight: bold; }
.trace .marked td:last-child { border-right: 4px solid var(--red); }
.trace b { display: block; color: var(--red); }

svg { width: 100%; min-width: 760px; font: 12px var(--mono); }
svg rect { fill: var(--tint); stroke: var(--ink); }
svg .guard rect { fill: var(--page); stroke: var(--faint); }
svg .guard text { font-size: 11px; }
svg path { fill: none; stroke: var(--ink); stroke-width: 2; }
svg .slow-true { stroke-width: 1.2; stroke-dasharray: 5 4; }
svg text { fill: var(--text); }
svg .strong { font-weight: bold; }
svg .weak { fill: var(--faint); }

@media (max-width: 760px) {
  header { padding: 10px 12px 12px; }
  h1 { font-size: 21px; }
  main, footer { margin: 10px 0; }
  section { padding: 12px; border-radius: 0; border-width: 1px 0; }
  article { padding: 10px; }
  dl { gap: 2px 10px; }
  td, th { padding-right: 8px; }
  .caveats tr, .stacked tr, .listing tr, .differences tr { display: flex; flex-wrap: wrap; border-top: 1px solid var(--rule); }
  :is(.caveats, .stacked, .listing, .differences) tr &gt; td:nth-child(n) {
    width: auto !important; min-width: 0; border: 0; white-space: normal; overflow-wrap: anywhere; }
  :is(.caveats, .stacked) td:last-child, .differences td:nth-child(n+3) { flex-basis: 100%; }
  .yours td:nth-child(n) { padding-left: 10px; }
  .differences tr:has(th), .differences td:empty, .stacked tr:has(th) { display: none; }
  .differences td:nth-child(3)::before { content: "old: "; color: var(--faint); }
  .differences td:nth-child(4)::before { content: "new: "; color: var(--faint); }
  .listing td { padding: 1px 6px; }
  .listing tr { border: 0; }
  .tallies .unbroken { white-space: normal; }
  .grid, .grid tbody { display: block; }
  .grid tr { display: flex; flex-wrap: wrap; }
  .grid tr &gt; :first-child { flex: 0 0 100%; white-space: normal; overflow-wrap: anywhere; padding-bottom: 0; }
  .grid th + th, .grid td + td { flex: 1 0 24px; width: auto; min-width: 0; padding: 3px 0; border: 0; white-space: normal; }
  .grid:not(.entries) th + th a { writing-mode: vertical-rl; white-space: nowrap; }
  .grid th + th { align-self: end; }
  .grid .mark { width: 24px; }
  .grid .mark + .mark { margin-left: 0; }
  .trace th + th { width: 48px; padding: 2px 0; }
  .trace .lane { font-size: 11px; }
  .trace .source { display: none; }
}
  </xsl:template>
</xsl:stylesheet>
