// The page's sections on what the spec does not cover, what it has let pass, and which declarations block most.

import { globMatcher } from "../../base/text/glob.js";
import type { Overview } from "../../commands/report/overview.js";
import {
  anchorOf,
  badge,
  type Content,
  codes,
  counted,
  figure,
  html,
  type Markup,
  nothing,
  place,
  type Section,
  table,
} from "./html.js";
import { findingList, isFailure, markOf } from "./verdict.js";

const MAX_LISTED = 100;

function group(title: Content, note: string, items: Content[]): Markup {
  const more =
    items.length > MAX_LISTED && html`<span class="muted">and ${figure(items.length - MAX_LISTED)} more</span>`;
  return html`<details class="row" data-row><summary><span class="what">${title}</span><span class="place">${note}</span></summary><p class="inside">${items.slice(0, MAX_LISTED)}${more}</p></details>`;
}

export function uncoveredSection({ architecture, trace, spec }: Overview): Section {
  const folders = new Map<string, string[]>();
  for (const file of architecture.outside) {
    const folder = `${file.split("/").slice(0, -1).slice(0, 2).join("/") || "."}/`;
    const files = folders.get(folder) ?? [];
    files.push(file);
    folders.set(folder, files);
  }
  const links = (title: string, noun: string, items: { key: string; name: string }[]): Content =>
    items.length > 0 &&
    group(
      title,
      counted(items.length, noun),
      items.map(({ key, name }) => html`<a class="chip" href="#${anchorOf(key)}">${name}</a> `),
    );
  const proved = [
    ...spec.contracts,
    ...spec.workflows.flatMap(({ actions }) => actions.flatMap(({ by }) => by ?? [])),
  ].map(({ file }) => file);
  const rows = [
    links(
      "Requirements that no proof or passing test backs",
      "requirement",
      spec.requirements.filter((_, i) => trace[i]?.status === "unbacked"),
    ),
    links(
      "Components in which no function has a contract",
      "component",
      spec.components.filter(({ files }) => !proved.some(globMatcher(files))),
    ),
    links(
      "Components that may import any package",
      "component",
      spec.components.filter(({ packages }) => packages === undefined),
    ),
    ...[...folders]
      .sort((a, b) => b[1].length - a[1].length)
      .map(([folder, files]) =>
        group(
          html`In no component: <code>${folder}</code>`,
          counted(files.length, "source file"),
          files.map((file) => codes([file])),
        ),
      ),
  ].filter(Boolean);
  return {
    id: "uncovered",
    title: "Not covered",
    lead: "A pass says nothing about these.",
    body:
      rows.length > 0
        ? html`<div class="scroll" role="region" aria-label="Not covered">${rows}</div>`
        : nothing("Every source file is in a component, and every requirement is backed."),
  };
}

export function debtSection(overview: Overview): Section {
  const { spec, standing, change, lapsed, signatures } = overview;
  const fresh = new Set(change?.report.obligations.filter(isFailure).map(({ id }) => id));
  const debts = standing.obligations.filter(
    (item) => item.status === "waived" || (change && isFailure(item) && !fresh.has(item.id)),
  );
  const decided =
    change?.report.obligations.filter(({ status }) => status === "approved" || status === "overridden") ?? [];
  const waived = standing.obligations.filter(({ status }) => status === "waived");
  const waivers = spec.waivers.map(({ key, name, files, targets, until, because }) => {
    const covers = globMatcher(files);
    const count = waived.filter(
      ({ declaration = "", location, root }) =>
        targets.includes(declaration) && location && covers(location.file.slice(root ? root.length + 1 : 0)),
    ).length;
    return html`<tr data-row id="${anchorOf(key)}"><td class="name">${name} ${markOf(overview, key)}</td><td>${files.map((glob) => html`<div>${codes([glob])}</div>`)}</td><td>${because}</td>
      <td class="name">${until ?? "no end"} ${lapsed.includes(key) && badge("lapsed")}</td><td class="number">${count > 0 ? figure(count) : !lapsed.includes(key) && badge("unused")}</td></tr>`;
  });
  const owners = spec.owners.map(
    ({ key, name, github, keys, scope }) =>
      html`<tr data-row id="${anchorOf(key)}"><td class="name">${name} ${markOf(overview, key)}</td><td>${codes(github)}</td><td class="number">${keys.length}</td><td class="wide">${scope ? codes(scope) : "every file"}</td></tr>`,
  );
  const parts = [
    debts.length > 0 && [
      html`<h3>${change ? "Older or waived findings" : "Waived findings"}</h3>`,
      findingList(debts, "Debt"),
    ],
    waivers.length > 0 && [
      html`<h3>Waivers</h3>`,
      table("Waivers", ["Waives", "For", "Because", "Until", "#Findings"], waivers),
    ],
    decided.length > 0 && [html`<h3>Decided by an owner</h3>`, findingList(decided, "Approvals")],
    owners.length > 0 && [html`<h3>Owners</h3>`, table("Owners", ["Owner", "GitHub", "#Keys", "Approves"], owners)],
    signatures.length > 0 &&
      html`<div class="scroll">${group(
        "Signed approvals",
        counted(signatures.length, "file"),
        signatures.map((file) => html`${place({ file })}<br>`),
      )}</div>`,
  ].filter(Boolean);
  return {
    id: "debt",
    title: "Debt and approvals",
    body: parts.length > 0 ? parts : nothing("Nothing is waived, and the spec names no `owner`."),
  };
}

export function ledgerSection({ ledger: { entries, blocked, hotSpots } }: Overview): Section {
  const most = hotSpots[0]?.blocks ?? 1;
  const rows = hotSpots.map(({ kind, name, blocks, tries, byActor }) => {
    const actors = Object.entries(byActor)
      .slice(0, 3)
      .map(([actor, count]) => `${actor} (${count})`);
    return html`<tr data-row><td class="name">${kind} <b>${name}</b></td><td class="number">${figure(blocks)}</td>
      <td><svg class="bar" aria-hidden="true"><rect class="warn" width="${((100 * blocks) / most).toFixed(1)}%" height="100%"/></svg></td>
      <td class="number">${tries ?? "not yet"}</td><td class="wide">${actors.join(", ")}</td></tr>`;
  });
  return {
    id: "ledger",
    title: "Hot spots",
    lead:
      entries > 0 &&
      `The hooks of this clone gave ${counted(entries, "verdict")}, of which ${figure(blocked)} blocked.`,
    body:
      rows.length > 0
        ? table("Hot spots", ["Declaration", "#Blocks", "", "#Tries to fix", "For whom"], rows)
        : nothing("No hook has blocked anything in this clone."),
  };
}
