// The page's style sheet.

const LIGHT = `color-scheme: light; --page: #f6f7f9; --card: #fff; --sunk: #f0f2f5; --line: #dde1e7; --text: #1b2230; --muted: #5b6577;
  --arrow: #8490a3; --good: #13733c; --bad: #c4222f; --warn: #8f5a00; --change: #2657d6;`;
const DARK = `color-scheme: dark; --page: #0f1319; --card: #171c25; --sunk: #212834; --line: #2d3644; --text: #e3e8f0; --muted: #9aa6b8;
  --arrow: #6c7a90; --good: #56cf86; --bad: #ff8087; --warn: #e8b450; --change: #84abff;`;

export const STYLE: string = `
:root { ${LIGHT} --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace; }
@media (prefers-color-scheme: dark) { :root:not([data-theme=light]) { ${DARK} } }
:root[data-theme=dark] { ${DARK} }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; display: grid; grid-template-columns: 208px minmax(0, 1fr); background: var(--page); color: var(--text);
  font: 14px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, "Liberation Sans", sans-serif; }
:focus-visible { outline: 2px solid var(--change); outline-offset: -1px; }
a { color: inherit; text-decoration: none; }
a:hover, .link:hover { text-decoration: underline; }
button, input { font: inherit; color: inherit; }
button { cursor: pointer; }
h1 { margin: 0; font-size: 26px; line-height: 1.2; letter-spacing: -.02em; overflow-wrap: anywhere; }
h2 { margin: 0 0 10px; font-size: 18px; letter-spacing: -.01em; }
h3 { margin: 20px 0 8px; font-size: 14px; }
h4 { margin: 16px 0 4px; font-size: 11px; letter-spacing: .05em; text-transform: uppercase; color: var(--muted); }
p { margin: 6px 0; }
ul { margin: 0; padding: 0; list-style: none; }
code, pre, .place, .target { font: 12px/1.5 var(--mono); overflow-wrap: anywhere; }
code { padding: 1px 4px; border-radius: 4px; background: var(--sunk); box-decoration-break: clone; }
pre { margin: 0; padding: 8px 12px; border-radius: 6px; background: var(--sunk); overflow: auto; }
.muted, .lead, .nothing, .place, .target, figcaption, small { color: var(--muted); font-weight: 400; }
.lead { margin: -8px 0 12px; }
.good { --tone: var(--good); } .bad { --tone: var(--bad); } .warn { --tone: var(--warn); } .change { --tone: var(--change); } .plain { --tone: var(--muted); }
.badge, .outcome { color: var(--tone); background: color-mix(in srgb, var(--tone) 12%, transparent); font-weight: 600; white-space: nowrap; }
.badge { display: inline-block; padding: 0 8px; border-radius: 10px; font-size: 12px; line-height: 20px; }
.chip { display: inline-block; margin: 1px 0; padding: 0 7px; border: 1px solid var(--line); border-radius: 6px; font-size: 12px; }
.chip small { color: var(--tone); font-size: inherit; }
.link { padding: 0; border: 0; background: none; color: var(--change); text-align: left; overflow-wrap: anywhere; }

nav { position: sticky; top: 0; height: 100vh; display: flex; flex-direction: column; gap: 12px; padding: 24px 16px; border-right: 1px solid var(--line); background: var(--card); }
.brand { margin: 0 8px; font-size: 16px; font-weight: 700; }
nav input, #theme { width: 100%; padding: 6px 10px; border: 1px solid var(--line); border-radius: 8px; background: var(--page); }
nav a { display: flex; justify-content: space-between; padding: 6px 8px; border-radius: 6px; }
nav a:hover { background: var(--sunk); text-decoration: none; }
nav b { color: var(--change); }
#matches { margin: 0 8px; }
#theme { margin-top: auto; color: var(--muted); }
main { width: 100%; max-width: 1560px; margin: 0 auto; padding: 24px 32px 64px; }
section { padding-top: 32px; }
.searching .tiles, .searching .explorer:not(:has(.found, .chosen)) { display: none; }

.title { display: flex; flex-wrap: wrap; gap: 12px; align-items: center; justify-content: space-between; }
.outcome { padding: 8px 18px; border-radius: 10px; font-size: 17px; }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(170px, 1fr)); gap: 12px; margin-top: 12px; }
.tile, .card, .scroll, .explorer { border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
.tile { padding: 12px 16px; color: var(--muted); }
.tile:hover { border-color: var(--arrow); text-decoration: none; }
.count { display: block; color: var(--text); font-size: 24px; font-weight: 650; line-height: 1.3; }
.count small { font-size: 14px; }
.bar { display: block; width: 100%; min-width: 80px; height: 5px; margin-top: 8px; border-radius: 3px; }
.bar rect { fill: var(--tone, var(--sunk)); }

.scroll { max-height: 72vh; overflow: auto; }
* + .scroll { margin-top: 12px; }
table { width: 100%; border-collapse: separate; border-spacing: 0; }
.scroll th { position: sticky; top: 0; background: var(--card); color: var(--muted); font-size: 12px; text-align: left; white-space: nowrap; }
.scroll th, .scroll td { padding: 7px 14px; border-bottom: 1px solid var(--line); vertical-align: top; }
.scroll tbody tr:last-child td, .row:last-child { border-bottom: 0; }
.scroll .number { text-align: right; font-variant-numeric: tabular-nums; }
.name { font-weight: 600; white-space: nowrap; }
.wide { width: 52%; min-width: 220px; overflow-wrap: anywhere; }
.tests summary { white-space: nowrap; }
:target:not(section) { background: color-mix(in srgb, var(--change) 10%, var(--card)); }
summary { cursor: pointer; }
.row { border-bottom: 1px solid var(--line); }
.row > summary, .line { display: flex; gap: 10px; align-items: baseline; padding: 8px 14px; }
.row > summary::before { content: "›"; width: 6px; color: var(--muted); }
.row[open] > summary::before { rotate: 90deg; }
.row > summary:hover { background: var(--sunk); }
.row > summary > .badge, .line > .badge { flex: none; min-width: 72px; text-align: center; }
.what { flex: 1; min-width: 0; overflow-wrap: anywhere; }
.row > summary > .place, .line > .place { max-width: 36%; text-align: right; }
.row > pre, .inside, dl { margin: 0 14px 12px 30px; }
dl { display: grid; grid-template-columns: 72px minmax(0, 1fr); gap: 5px 10px; align-items: baseline; }
dt { color: var(--muted); font-size: 12px; }
dd { margin: 0; }
.filters { display: flex; flex-wrap: wrap; gap: 6px; }
.filters button { padding: 2px 11px; border: 1px solid var(--line); border-radius: 14px; background: var(--card); font-size: 13px; }
.filters b, .legend b { color: var(--muted); font-weight: 400; }
.filters [aria-pressed=true] { border-color: var(--change); color: var(--change); background: color-mix(in srgb, var(--change) 10%, var(--card)); }
.card { margin-bottom: 12px; padding: 16px 18px; }
.card h3, aside h3 { margin: 0; font-size: 16px; }
.card h3 .muted { font-size: 14px; }
.claims li { margin: 4px 0; }
.claims pre { margin-top: 6px; }
figure { margin: 12px 0; overflow: auto; text-align: center; }
figure svg { max-width: 100%; height: auto; }
figcaption { font-size: 12px; }

.explorer { display: grid; grid-template-columns: minmax(0, 1fr) 310px; height: min(86vh, 900px); overflow: hidden; }
.explorer.small { height: 460px; }
.canvas { display: flex; flex-direction: column; min-height: 0; }
.toolbar { display: flex; flex-wrap: wrap; gap: 8px 20px; align-items: center; padding: 10px 14px; border-bottom: 1px solid var(--line); }
.legend { display: flex; flex: 1; flex-wrap: wrap; gap: 2px 14px; font-size: 12px; }
.sample { width: 26px; height: 8px; margin-right: 5px; }
.view { flex: 1; min-height: 0; overflow: auto; }
#graph { display: flex; cursor: grab; user-select: none; }
#graph > svg { flex: none; height: auto; margin: auto; }
aside { padding: 14px 16px; border-left: 1px solid var(--line); overflow: auto; }
.pairs li { display: flex; gap: 8px; justify-content: space-between; padding: 2px 0; }
.pairs span { color: var(--muted); white-space: nowrap; }
.pairs .badge { color: var(--tone); }
.sites li { padding: 5px 0; border-top: 1px solid var(--line); }
.sites .place { color: var(--text); }

.diagram text { fill: var(--text); font-family: Helvetica, Arial, "Liberation Sans", sans-serif; }
.diagram .graph > polygon { fill: none; stroke: none; }
.node path, .node polygon { fill: var(--sunk); stroke: var(--arrow); }
.node.start ellipse { fill: var(--text); stroke: none; }
.node.touched path { fill: color-mix(in srgb, var(--change) 20%, var(--card)); stroke: var(--change); }
.node.failing path { stroke: var(--bad); stroke-width: 1.6; }
.node.found path { fill: color-mix(in srgb, var(--warn) 35%, var(--card)); }
.node.selected path, .node:focus-visible path { stroke: var(--change); stroke-width: 2.5; }
.node:focus { outline: none; }
.edge { color: var(--arrow); }
.edge path { fill: none; stroke: currentColor; stroke-width: 1.2; }
.edge polygon { fill: currentColor; stroke: currentColor; }
.edge text { fill: var(--muted); }
.edge.types path { stroke-dasharray: 6 3; }
.edge.unused { color: var(--warn); }
.edge.added, .edge.removed, .edge.gone { color: var(--change); }
.edge.unused path, .edge.gone path { stroke-dasharray: 2 3; }
.edge.forbidden { color: var(--bad); }
.edge.forbidden path, .edge.added path { stroke-width: 2; }
.edge.selected path, #graph .edge:hover path { stroke-width: 3; }
#graph .edge path.reach { stroke: transparent; stroke-width: 10; stroke-dasharray: none; }
#graph [data-show] { cursor: pointer; }
.chosen g[data-show]:not(.related) { opacity: .25; }
.chosen .edge.related:is(.allowed, .types):not(.added) { color: var(--text); }

.matrix { width: auto; margin: 0 12px 12px 0; font-size: 11px; }
.matrix th, .matrix thead td { position: sticky; background: var(--card); font-weight: 400; white-space: nowrap; }
.matrix thead > tr > * { top: 0; z-index: 1; padding: 10px 0 6px; vertical-align: bottom; }
.matrix thead td { left: 0; z-index: 2; }
.matrix thead span { display: inline-block; writing-mode: vertical-rl; rotate: 180deg; }
.matrix tbody th { left: 0; padding: 0 8px 0 12px; text-align: right; }
.matrix .link { color: var(--text); writing-mode: inherit; }
.matrix .link.related { color: var(--change); font-weight: 700; }
.matrix tbody td { width: 26px; min-width: 26px; height: 22px; padding: 0; border: solid var(--sunk); border-width: 0 1px 1px 0; }
.matrix tbody tr:hover > * { box-shadow: inset 0 -1px var(--arrow); }
.matrix td button { width: 100%; height: 100%; padding: 0; border: 0; background: color-mix(in srgb, var(--tone) 22%, transparent); }
.matrix .self { background: var(--line); }
.matrix .allowed { --tone: var(--good); } .matrix .types { --tone: var(--muted); } .matrix .unused { --tone: var(--warn); } .matrix .gone { --tone: var(--change); }
.matrix .forbidden button { background: var(--bad); color: var(--card); font-weight: 700; }
.matrix .added button, .matrix .removed button, .matrix td .selected { outline: 2px solid var(--change); outline-offset: -2px; }

@media (max-width: 900px) {
  body, .explorer { display: block; }
  nav { position: static; height: auto; padding: 16px; }
  nav ul { display: flex; flex-wrap: wrap; }
  main { padding: 16px; }
  .explorer, .explorer.small { height: auto; }
  .canvas { height: 70vh; }
  aside { max-height: 60vh; border: solid var(--line); border-width: 1px 0 0; }
  .row > summary, .line { flex-wrap: wrap; }
  .row > summary > .place, .line > .place { max-width: none; flex-basis: 100%; text-align: left; }
}
@media print { body { display: block; } nav, .filters { display: none; } .scroll { max-height: none; } }
`;
