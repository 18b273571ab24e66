// The page's architecture section: a graph and a matrix of the components. Choosing a component or an arrow opens its
// details in a side panel. Component `i` has the element id `c{i}`, and dependency `i` has `d{i}`.

import type { Architecture, Dependency, ImportSite } from "../../commands/report/architecture.js";
import type { Overview } from "../../commands/report/overview.js";
import type { Component } from "../../dsl/spec.js";
import { arrowsOf, componentDiagram } from "./diagrams.js";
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
import { indexOf, matrixOf } from "./matrix.js";
import { markOf } from "./verdict.js";

const MAX_LISTED_IMPORTS = 40;
const KINDS: Dependency["kind"][] = ["forbidden", "gone", "unused", "types", "allowed"];
const MEANINGS: Record<Dependency["kind"], string> = {
  allowed: "The spec allows these imports.",
  types: "The spec allows imports of types alone.",
  unused: "The spec allows it, and nothing imports it. Taking it out tightens the spec, and needs no approval.",
  forbidden: "Some of these imports break the spec.",
  gone: "The change removes the last of these imports.",
};

export async function componentsSection(overview: Overview): Promise<Section> {
  const { architecture, spec, standing } = overview;
  const { components, dependencies } = architecture;
  const heading = { id: "components", title: "Components" };
  if (components.length === 0) return { ...heading, body: nothing("The spec declares no `component`.") };
  const failures = new Map<string, number>();
  for (const { kind, name, blocking } of standing.obligations)
    if (kind === "import" && blocking) failures.set(name, (failures.get(name) ?? 0) + 1);
  const arrows = arrowsOf(dependencies);
  const graph = await componentDiagram(architecture, arrows, new Set(failures.keys()));
  const count = (kind: Dependency["kind"]): number => dependencies.filter((edge) => edge.kind === kind).length;
  const legend = KINDS.toReversed().map(
    (kind) =>
      count(kind) > 0 &&
      html`<li><svg class="sample" viewBox="0 0 26 8" aria-hidden="true"><g class="edge ${kind}"><path d="M0 4H26"/></g></svg>${kind} <b>${figure(count(kind))}</b></li>`,
  );
  const hidden = dependencies.length - arrows.length;
  const rows = spec.components.map((component, i) => {
    const { name, key, because, title } = component;
    const { files = 0, touched } = components[i] ?? {};
    const used = (end: "from" | "to"): number =>
      dependencies.filter((edge) => edge[end] === name && edge.imports.length > 0).length;
    const broken = failures.get(name);
    return html`<tr data-row data-component="c${i}" id="${anchorOf(key)}">
      <td><button type="button" class="link" data-show="c${i}">${name}</button> ${markOf(overview, key)} ${!!touched && badge("changed", `${counted(touched, "file")} changed`)}</td>
      <td>${broken ? badge("refuted", counted(broken, "finding")) : badge(overview.statuses[key] ?? (files > 0 ? "proved" : "empty"))}</td>
      <td class="number">${figure(files)}</td><td class="number">${used("from")}</td><td class="number">${used("to")}</td>
      <td class="wide">${title ?? because ?? codes(component.files)}</td></tr>`;
  });
  const body = html`<div class="explorer ${components.length <= 8 && "small"}">
    <div class="canvas">
      <div class="toolbar">
        <div class="filters" role="group" aria-label="View">
          ${graph && html`<button type="button" data-view="graph" aria-pressed="true">Graph</button>`}
          <button type="button" data-view="matrix" aria-pressed="${String(!graph)}">Matrix</button>
        </div>
        <ul class="legend">${legend}${overview.change && html`<li><svg class="sample" viewBox="0 0 26 8" aria-hidden="true"><g class="edge added"><path d="M0 4H26"/></g></svg>new</li>`}</ul>
        ${graph && html`<div class="filters zoom"><button type="button" data-zoom="fit">Fit</button><button type="button" data-zoom="0.8" aria-label="Zoom out">−</button><button type="button" data-zoom="1.25" aria-label="Zoom in">+</button></div>`}
      </div>
      ${graph && html`<div id="graph" class="diagram view">${graph}</div>`}
      <div id="matrix" class="view" tabindex="0" role="region" aria-label="Dependency matrix" ${graph && "hidden"}>${matrixOf(architecture)}</div>
    </div>
    <aside id="panel" tabindex="-1" aria-live="polite" aria-label="Selection">
      <p class="nothing">Choose a component or an arrow to see its imports.</p>
      ${hidden > 0 && html`<p class="nothing">The graph leaves out ${counted(hidden, "arrow")} that a longer chain implies, until you choose one of their ends. In the matrix, a row imports its columns.</p>`}
      ${edgeList("To look at", architecture, (edge) => (edge.change || edge.kind === "forbidden" || edge.kind === "unused") && `${edge.from} → ${edge.to}`)}
    </aside></div>
    ${table("Components", ["Component", "Imports", "#Files", "#Uses", "#Used by", "Purpose"], rows)}
    ${spec.components.map((component, i) => componentPanel(overview, component, i))}
    ${dependencies.map((edge, i) => dependencyPanel(architecture, edge, i))}`;
  return { ...heading, lead: "What imports what, set against what the spec allows.", body };
}

function edgeList(
  title: string,
  { dependencies }: Architecture,
  label: (edge: Dependency) => string | false | undefined,
): Content {
  const rank = ({ kind, change }: Dependency): number => (change ? -1 : KINDS.indexOf(kind));
  const items = dependencies
    .flatMap((edge, i) => (label(edge) ? [{ edge, i }] : []))
    .sort((a, b) => rank(a.edge) - rank(b.edge) || b.edge.imports.length - a.edge.imports.length)
    .map(
      ({ edge, i }) => html`<li><button type="button" class="link" data-show="d${i}">${label(edge)}</button>
      <span>${badge(edge.change)} ${edge.kind !== "allowed" && badge(edge.kind)} ${edge.imports.length > 0 && figure(edge.imports.length)}</span></li>`,
    );
  return items.length > 0 && html`<h4>${title}</h4><ul class="pairs">${items}</ul>`;
}

function componentPanel({ architecture }: Overview, component: Component, i: number): Markup {
  const { name, title, because, files, exposes, neverReaches, satisfies, at } = component;
  const { files: count = 0, packages = [] } = architecture.components[i] ?? {};
  const related = architecture.dependencies.flatMap(({ from, to }, j) =>
    from === name || to === name ? [`d${j}`, `c${indexOf(architecture, from === name ? to : from)}`] : [],
  );
  const list = (heading: string, items: string[] | undefined): Content =>
    !!items?.length && html`<h4>${heading}</h4><p>${codes(items)}</p>`;
  return html`<template id="c${i}" data-related="${related.join(" ")}"><h3>${name}</h3>${place(at)}
    ${[title, because].map((text) => text !== undefined && html`<p>${text}</p>`)}
    ${list(counted(count, "source file"), files)}${list("Exposes", exposes)}${list("Never reaches", neverReaches)}${list("Satisfies", satisfies)}
    ${edgeList("Uses", architecture, (edge) => edge.from === name && edge.to)}
    ${edgeList("Used by", architecture, (edge) => edge.to === name && edge.from)}
    ${list("Packages", packages)}</template>`;
}

function dependencyPanel(
  architecture: Architecture,
  { from, to, kind, change, imports }: Dependency,
  i: number,
): Markup {
  const source = `c${indexOf(architecture, from)}`;
  const target = `c${indexOf(architecture, to)}`;
  const rank = ({ breaks, added }: ImportSite): number => (breaks ? 2 : 0) + (added ? 1 : 0);
  const shown = imports.toSorted((a, b) => rank(b) - rank(a)).slice(0, MAX_LISTED_IMPORTS);
  const items = shown.map(
    (site) =>
      html`<li>${place(site)} ${site.added && badge("new")} ${site.breaks && badge("forbidden", `breaks ${site.breaks}`)}<br><span class="target">${site.typeOnly ? "types of" : "imports"} ${site.target}</span></li>`,
  );
  return html`<template id="d${i}" data-related="${source} ${target}" data-kind="${kind}">
    <h3><button type="button" class="link" data-show="${source}">${from}</button> → <button type="button" class="link" data-show="${target}">${to}</button></h3>
    <p>${badge(kind)} ${badge(change)} ${MEANINGS[kind]}</p>
    ${imports.length > 0 && html`<h4>${counted(imports.length, "import")}${imports.length > shown.length && `, of which ${shown.length} are listed`}</h4><ul class="sites">${items}</ul>`}</template>`;
}
