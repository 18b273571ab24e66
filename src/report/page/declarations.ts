// The page's sections on requirements, on contracts and rules, and on workflows.

import { plural } from "../../base/text/plain.js";
import type { Overview } from "../../commands/report/overview.js";
import type { Phases } from "../../commands/report/phases.js";
import type { TraceRow } from "../../commands/report/trace.js";
import type { Declared, Workflow } from "../../dsl/spec.js";
import { printParams } from "../../ir/print.js";
import { workflowDiagram } from "./diagrams.js";
import {
  anchorOf,
  badge,
  type Content,
  codes,
  counted,
  filters,
  html,
  type Markup,
  nothing,
  place,
  prose,
  type Section,
  table,
  toneOf,
} from "./html.js";
import { markOf } from "./verdict.js";

function chip(href: string, text: Content, status: string | undefined): Markup {
  return html`<a class="chip ${toneOf(status)}" href="#${anchorOf(href)}">${text}${status && html` <small>${status}</small>`}</a> `;
}

function testsCell({ tests }: TraceRow): Content {
  const items = tests.map((test) => html`<li>${badge(test.outcome)} ${test.name} ${place(test)}</li>`);
  const passed = tests.filter(({ outcome }) => outcome === "passed").length;
  const summary = passed === tests.length ? counted(passed, "test") : `${passed} of ${tests.length} pass`;
  return tests.length > 0 && html`<details><summary>${summary}</summary><ul class="sites">${items}</ul></details>`;
}

export function requirementsSection(overview: Overview): Section {
  const { trace, spec, testsRan } = overview;
  const heading = { id: "requirements", title: "Requirements" };
  if (trace.length === 0) return { ...heading, body: nothing("The spec declares no `requirement`.") };
  const rows = trace.map((row, i) => {
    const key = spec.requirements[i]?.key ?? "";
    return html`<tr data-row="${row.status}" id="${anchorOf(key)}"><td class="name">${row.id} ${markOf(overview, key)}</td>
      <td class="wide">${prose(row.text)}${row.refines.map((id) => html` <a class="muted" href="#${anchorOf(`requirement:${id}`)}">refines ${id}</a>`)}</td>
      <td>${badge(row.status)}</td><td>${row.features.map(({ name, status }) => chip(`feature:${name}`, name, status))}</td>
      <td>${row.satisfiedBy.map(({ key, kind, name, status }) => chip(key, `${kind} ${name}`, status))}</td><td class="tests">${testsCell(row)}</td></tr>`;
  });
  return {
    ...heading,
    lead: `Each is traced to its features, proofs and tests.${testsRan ? "" : " The tests were not run."}`,
    body: [
      filters(trace.map(({ status }) => status)),
      table("Requirements", ["ID", "Requirement", "Status", "Features", "Satisfied by", "Tests"], rows),
    ],
  };
}

export function declarationsSection(overview: Overview): Section {
  const { spec, statuses } = overview;
  const { contracts, policies, assumes, rules, values, evidence, pipelines, preserves, features } = spec;
  const declarations: Declared[] = [
    contracts,
    policies,
    assumes,
    rules,
    values,
    evidence,
    pipelines,
    preserves,
    features,
  ].flat();
  const kindOf = ({ key }: Declared): string => key.split(":")[0] ?? "";
  const perChange = new Set(
    [...preserves, ...rules.filter(({ facts }) => facts.includes("change"))].map(({ key }) => key),
  );
  const rows = declarations.map((declaration) => {
    const { key, name, title, because, sealed, at } = declaration;
    const status =
      statuses[key] ??
      features.find((feature) => feature.key === key)?.status ??
      (perChange.has(key) ? "per change" : "declared");
    const assuming = overview.standing.obligations.filter(
      (item) => item.declaration === key && item.assumptions?.length,
    );
    const caveats = assuming.map(
      ({ message, assumptions = [] }) => html`<li>${prose(message)}, assuming ${codes(assumptions)}</li>`,
    );
    const unchecked = overview.uncheckedCalls[key];
    if (unchecked !== undefined) caveats.push(html`<li>${plural(unchecked, "unchecked caller")}</li>`);
    return html`<details class="row" data-row="${kindOf(declaration)}" id="${anchorOf(key)}">
      <summary>${badge(status)}<span class="what">${kindOf(declaration)} <b>${name}</b> ${sealed && badge("sealed")} ${markOf(overview, key)}
        <span class="muted">${title ?? because}</span></span>${place(at)}</summary>
      <pre>${spec.sources[at.file]?.slice(at.start, at.end)}</pre>${caveats.length > 0 && html`<ul class="claims">${caveats}</ul>`}</details>`;
  });
  const list = html`<div class="scroll" role="region" aria-label="Contracts and rules">${rows}</div>`;
  return {
    id: "declarations",
    title: "Contracts and rules",
    body:
      rows.length > 0
        ? [filters(declarations.map(kindOf)), list]
        : nothing("The spec declares no `contract`, `policy`, `rule` or `evidence`."),
  };
}

async function workflowCard(overview: Overview, workflow: Workflow, phases: Phases): Promise<Markup> {
  const { key, name, title, because, at } = workflow;
  const findings = new Map(
    overview.standing.obligations.filter(({ declaration }) => declaration === key).map((item) => [item.id, item]),
  );
  const statusOf = (label: string): string | undefined => findings.get(`workflow:${name}:${label}`)?.status;
  const claims = (["invariant", "reaches"] as const).flatMap((word) =>
    (word === "invariant" ? workflow.invariants : workflow.reaches).map(({ text }, i) => {
      const details = findings.get(`workflow:${name}:${word}:${i + 1}`)?.details;
      return html`<li>${badge(statusOf(`${word}:${i + 1}`))} ${word} <code>${text}</code>${details && html`<pre>${details.join("\n")}</pre>`}</li>`;
    }),
  );
  const rows = workflow.actions.map(({ name: action, params, when, set, by, route }) => {
    const status = statusOf(`action:${action}`);
    return html`<tr><td><b>${action}</b>(${printParams(params)}) ${status !== "proved" && badge(status)}
      ${route && html`<br><span class="place">${route.method} ${route.path}</span>`}${by && html`<br><span class="place">by ${by.name} in ${by.file}</span>`}</td>
      <td>${codes(when.map(({ text }) => text))}</td><td>${codes(set.map(({ field, value }) => `${field} = ${value.text}`))}</td></tr>`;
  });
  const unseen = phases.unseen.length > 0 && ` No sampled run took ${phases.unseen.join(", ")}.`;
  return html`<article class="card" data-row id="${anchorOf(key)}">
    <h3>${name} ${badge(overview.statuses[key])} ${markOf(overview, key)} <span class="muted">${title}</span></h3>
    <p class="muted">${because} ${place(at)}</p><ul class="claims">${claims}</ul>
    ${phases.phases.length > 0 && html`<figure class="diagram" tabindex="0">${await workflowDiagram(phases)}<figcaption>The steps that runs on sampled inputs take.${unseen}</figcaption></figure>`}
    ${rows.length > 0 && html`<details><summary>${counted(rows.length, "action")}</summary>${table(`Actions of ${name}`, ["Action", "When", "Sets"], rows)}</details>`}</article>`;
}

export async function workflowsSection(overview: Overview): Promise<Section> {
  const cards: Markup[] = [];
  for (const [i, workflow] of overview.spec.workflows.entries())
    cards.push(await workflowCard(overview, workflow, overview.workflows[i] as Phases));
  return {
    id: "workflows",
    title: "Workflows",
    body: cards.length > 0 ? cards : nothing("The spec declares no `workflow`."),
  };
}
