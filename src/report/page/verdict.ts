// The page's header and its first section: the verdict, the findings, and a change's edits to the spec.

import { bindings, type Diagnostic } from "../../base/findings/finding.js";
import { countByStatus, isSettled, type Obligation } from "../../base/findings/report.js";
import type { Overview } from "../../commands/report/overview.js";
import {
  anchorOf,
  badge,
  type Content,
  counted,
  figure,
  filters,
  html,
  type Markup,
  nothing,
  place,
  prose,
  type Section,
  toneOf,
} from "./html.js";

/** More than anyone reads; `check --all` lists the rest. */
const MAX_FINDINGS = 2000;

export const isFailure = ({ blocking, warning }: Obligation): boolean => blocking || warning === true;

export function markOf({ change }: Overview, key: string): Content {
  return badge(change?.edits.find((edit) => edit.key === key)?.mark);
}

function findingRow(finding: Obligation, open: boolean): Markup {
  const {
    status,
    kind,
    name,
    message,
    help,
    location,
    declaredAt,
    clause,
    because,
    counterexample,
    details,
    excerpt,
    approvedBy,
    digest,
  } = finding;

  const fact = (label: string, value: Content): Content => value && html`<dt>${label}</dt><dd>${value}</dd>`;
  return html`<details class="row" data-row="${kind}" ${open && "open"}>
    <summary>${badge(finding.warning ? "warning" : status)}<span class="what">${prose(message)}</span>${place(location)}</summary>
    <dl>${fact("Code", excerpt && html`<pre>${excerpt.trim()}</pre>`)}
      ${fact("Spec", html`${kind} <b>${name}</b> ${clause && html`<code>${clause}</code>`} ${place(declaredAt)}`)}
      ${fact("Because", because)}
      ${fact("Assumes", finding.assumptions?.join(", "))}
      ${fact("Example", counterexample && !counterexample.trace && html`<code>${counterexample.call ?? bindings(counterexample.inputs)}</code> ${prose(counterexample.outcome)}`)}
      ${fact("Details", !!details?.length && html`<pre>${details.join("\n")}</pre>`)}
      ${fact("Next", help && prose(help))}${fact("Approved by", approvedBy)}
      ${fact("Digest", status === "needs-approval" && html`<code>${digest}</code>`)}</dl></details>`;
}

export function findingList(findings: Obligation[], label: string): Content {
  const shown = findings.slice(0, MAX_FINDINGS);
  const more = findings.length - shown.length;
  return html`${filters(shown.map(({ kind }) => kind))}
    <div class="scroll" role="region" aria-label="${label}">${shown.map((finding) => findingRow(finding, findings.length <= 3))}</div>
    ${more > 0 && nothing(`\`proviso check --all\` lists ${figure(more)} more.`)}`;
}

function diagnosticRow({ severity, message, help, location }: Diagnostic): Markup {
  return html`<div class="row line" data-row="note">${badge(severity)}<span class="what">${prose(message)} ${help && html`<span class="muted">${prose(help)}</span>`}</span>${place(location)}</div>`;
}

function tallyOf(obligations: Obligation[]): string {
  return (
    [...countByStatus(obligations)].map(([status, count]) => `${figure(count)} ${status}`).join(", ") ||
    "no obligation was raised"
  );
}

export function verdictSection({ change, standing }: Overview): Section {
  const { obligations, diagnostics } = change?.report ?? standing;
  const failures = obligations.filter(isFailure).sort((a, b) => Number(b.blocking) - Number(a.blocking));
  const edits = change?.edits.map(({ key, name, mark }) => {
    const title = html`${key.split(":")[0]} <b>${name}</b>`;
    return html`<div class="row line" data-row="edit">${badge(mark)}<span class="what">${mark === "removed" ? title : html`<a href="#${anchorOf(key)}">${title}</a>`}</span></div>`;
  });
  const body = html`${failures.length > 0 ? findingList(failures, "Findings") : nothing(`Nothing blocks: ${tallyOf(obligations)}.`)}
    ${!!edits?.length && html`<h3>Edits to the spec</h3><div class="scroll" role="region" tabindex="0" aria-label="Edits to the spec">${edits}</div>`}
    ${diagnostics.length > 0 && html`<h3>Notes</h3><div class="scroll" role="region" tabindex="0" aria-label="Notes">${diagnostics.map(diagnosticRow)}</div>`}`;
  const lead = change
    ? `What merging into ${change.base} would do.`
    : "Every obligation, with nothing inherited. A change is blocked only by what it adds.";
  return { id: "verdict", title: change ? "This change" : "Findings", lead, body };
}

function tile(href: string, part: number, whole: number | undefined, label: string, tone: string): Markup {
  const bar =
    whole !== undefined &&
    whole > 0 &&
    html`<svg class="bar" aria-hidden="true"><rect width="100%" height="100%"/><rect class="${tone}" width="${((100 * part) / whole).toFixed(1)}%" height="100%"/></svg>`;
  return html`<a class="tile" href="#${href}"><span class="count">${figure(part)}${whole !== undefined && html`<small> of ${figure(whole)}</small>`}</span>${label}${bar}</a>`;
}

export function header({ project, subject, change, standing, trace, testsRan, architecture, spec }: Overview): Markup {
  const { verdict, obligations } = change?.report ?? standing;
  const blocking = obligations.filter((item) => item.blocking).length;
  const verified = obligations.filter(isSettled).length;
  const { sourceFiles, outside } = architecture;
  const scope = change
    ? html`<code>${subject}</code> against <code>${change.base}</code>: ${counted(change.commits, "commit")}, ${counted(change.files, "file")}`
    : `All of ${subject}`;
  const backed = trace.filter(({ status }) => toneOf(status) === "good").length;
  return html`<header><div class="title"><div><h1>${project}</h1><p class="muted">${scope}</p></div>
    <p id="outcome" class="outcome ${toneOf(verdict)}">${verdict === "pass" ? "Pass" : `Blocked by ${counted(blocking, "finding")}`}</p></div>
    <div class="tiles">${tile("verdict", verified, obligations.length, "obligations proved or tested", "good")}
      ${tile("uncovered", sourceFiles - outside.length, sourceFiles, "source files in a component", "change")}
      ${trace.length > 0 && tile("requirements", backed, trace.length, testsRan ? "requirements backed" : "backed without running tests", "good")}
      ${tile("debt", spec.waivers.length, undefined, spec.waivers.length === 1 ? "waiver" : "waivers", "warn")}</div></header>`;
}
