// Renders the report as one self-contained HTML page. Its content security policy lets it load nothing, and run only
// its own script.
import { createHash } from "node:crypto";
import type { Overview } from "../../commands/report/overview.js";
import { componentsSection } from "./components.js";
import { declarationsSection, requirementsSection, workflowsSection } from "./declarations.js";
import { debtSection, ledgerSection, uncoveredSection } from "./gaps.js";
import { html, Markup } from "./html.js";
import { SCRIPT } from "./script.js";
import { STYLE } from "./style.js";
import { header, verdictSection } from "./verdict.js";

const sourceOf = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

export async function renderPage(overview: Overview): Promise<string> {
  const sections = [
    verdictSection(overview),
    await componentsSection(overview),
    requirementsSection(overview),
    declarationsSection(overview),
    await workflowsSection(overview),
    uncoveredSection(overview),
    debtSection(overview),
    ledgerSection(overview),
  ];
  const policy = `default-src 'none'; base-uri 'none'; img-src data:; style-src ${sourceOf(STYLE)}; script-src ${sourceOf(SCRIPT)}`;
  return html`<!doctype html><html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
    <title>${overview.project} · Proviso</title><style>${new Markup(STYLE)}</style></head><body>
    <nav aria-label="Sections"><p class="brand">Proviso</p>
      <input id="search" type="search" placeholder="Search  /" aria-label="Search the page" autocomplete="off">
      <ul>${sections.map(({ id, title }) => html`<li><a href="#${id}">${title} <b></b></a></li>`)}</ul>
      <p id="matches" class="muted" role="status"></p>
      <button type="button" id="theme">Light or dark</button></nav>
    <main>${header(overview)}
      ${sections.map(({ id, title, lead, body }) => html`<section id="${id}"><h2>${title}</h2>${lead && html`<p class="lead">${lead}</p>`}${body}</section>`)}
    </main><script>${new Markup(SCRIPT)}</script></body></html>`.text;
}
