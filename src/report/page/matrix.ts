// The dependency matrix: a row imports its columns.
import type { Architecture } from "../../commands/report/architecture.js";
import { html, type Markup } from "./html.js";

export const indexOf = ({ components }: Architecture, name: string): number =>
  components.findIndex((component) => component.name === name);

/** Those that reach the fewest come first, so that a layered design fills only the lower triangle. */
function layered({ components, dependencies }: Architecture): string[] {
  const next = new Map(
    components.map(({ name }) => [
      name,
      dependencies.filter(({ from, kind }) => from === name && kind !== "forbidden"),
    ]),
  );
  const reach = new Map(
    components.map(({ name }) => {
      const reached = new Set([name]);
      for (const from of reached) for (const { to } of next.get(from) ?? []) reached.add(to);
      return [name, reached.size];
    }),
  );
  return [...reach].sort((a, b) => a[1] - b[1]).map(([name]) => name);
}

export function matrixOf(architecture: Architecture): Markup {
  const names = layered(architecture);
  const rows = names.filter((name) => architecture.dependencies.some(({ from }) => from === name));
  const columns = names.filter((name) => architecture.dependencies.some(({ to }) => to === name));
  const cells = new Map(architecture.dependencies.map((edge, i) => [`${edge.from} ${edge.to}`, { edge, i }]));
  const header = (name: string): Markup =>
    html`<button type="button" tabindex="-1" class="link" data-show="c${indexOf(architecture, name)}">${name}</button>`;
  const cell = (from: string, to: string): Markup => {
    const { edge, i } = cells.get(`${from} ${to}`) ?? {};
    if (!edge) return from === to ? html`<td class="self"></td>` : html`<td></td>`;
    const count = edge.imports.length;
    return html`<td class="${edge.kind} ${edge.change}"><button type="button" tabindex="-1" data-show="d${i}" title="${from} → ${to}: ${edge.kind}">${count > 999 ? `${Math.round(count / 1000)}k` : count}</button></td>`;
  };
  return html`<table class="matrix"><thead><tr><td></td>${columns.map((name) => html`<th scope="col"><span>${header(name)}</span></th>`)}</tr></thead>
    <tbody>${rows.map((from) => html`<tr><th scope="row">${header(from)}</th>${columns.map((to) => cell(from, to))}</tr>`)}</tbody></table>`;
}
