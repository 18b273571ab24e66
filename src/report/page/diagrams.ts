// Graphviz lays the diagrams out when the page is written; the page's style sheet colours them.
import { instance } from "@viz-js/viz";
import type { Architecture, Dependency } from "../../commands/report/architecture.js";
import type { Phases } from "../../commands/report/phases.js";
import { dotString } from "../exports.js";
import { counted, html, Markup } from "./html.js";

/** With more arrows than this, one that a longer chain implies is left to the matrix. */
const MAX_PLAIN_ARROWS = 24;
const MAX_UNUSED_ARROWS = 8;
/** Beyond this, even the reduced graph says less than the matrix, and takes long to lay out. */
const MAX_ARROWS = 700;

const DEFAULTS = `bgcolor=transparent; pad=0.15; node [fontname=Helvetica, fontsize=13, shape=box, style="rounded,filled", height=0.42, margin="0.16,0.07"];
  edge [fontname=Helvetica, fontsize=11, arrowsize=0.65];`;

/** `attributes` gives further attributes for the group that has an id. */
async function draw(dot: string, label: string, attributes: (id: string) => Markup | undefined): Promise<Markup> {
  const svg = (await instance()).renderString(dot, { format: "svg" });
  const cleaned = svg
    .slice(svg.indexOf("<svg"))
    .replace(/<!--.*?-->|<title>.*?<\/title>| xmlns(:\w+)?="[^"]*"/gs, "")
    .replace(/ id="(\w+)"/g, (_, id: string) => attributes(id)?.text ?? "")
    .replace("<svg", () => html`<svg role="group" aria-label="${label}"`.text);
  return new Markup(cleaned);
}

/**
 * The arrows to draw. In a large graph, an ordinary arrow is dropped if a longer path joins its ends. Dropping them one
 * at a time keeps cycles connected.
 */
export function arrowsOf(dependencies: Dependency[]): Dependency[] {
  if (dependencies.length <= MAX_PLAIN_ARROWS) return dependencies;
  const fewUnused = dependencies.filter(({ kind }) => kind === "unused").length <= MAX_UNUSED_ARROWS;
  const isOrdinary = ({ kind }: Dependency): boolean =>
    kind === "allowed" || kind === "types" || (kind === "unused" && !fewUnused);
  const next = new Map<string, Set<Dependency>>();
  for (const edge of dependencies.filter(({ kind }) => kind === "allowed" || kind === "types"))
    next.set(edge.from, (next.get(edge.from) ?? new Set()).add(edge));
  const isImplied = (edge: Dependency): boolean => {
    const reached = new Set([edge.from]);
    for (const name of reached) for (const other of next.get(name) ?? []) if (other !== edge) reached.add(other.to);
    return reached.has(edge.to);
  };
  return dependencies.filter((edge) => {
    if (!isOrdinary(edge) || edge.change || !isImplied(edge)) return true;
    next.get(edge.from)?.delete(edge);
    return false;
  });
}

export async function componentDiagram(
  { components, dependencies }: Architecture,
  arrows: Dependency[],
  failing: Set<string>,
): Promise<Markup | undefined> {
  if (arrows.length > MAX_ARROWS) return undefined;
  const index = new Map(components.map(({ name }, i) => [name, i]));
  const nodes = components.map(({ name, touched }, i) => {
    const classes = [failing.has(name) && "failing", touched && "touched"].filter(Boolean).join(" ");
    return `c${i} [id=c${i}, label=${dotString(name)}, class="${classes}"];`;
  });
  const edges = arrows.map((edge) => {
    const classes = `${edge.kind} ${edge.change ?? ""}`;
    // An arrow whose imports all break the spec does not influence the layout.
    const constraint = !(edge.kind === "forbidden" && edge.imports.every(({ breaks }) => breaks));
    const attributes = `id=d${dependencies.indexOf(edge)}, class="${classes}", constraint=${constraint}`;
    return `c${index.get(edge.from)} -> c${index.get(edge.to)} [${attributes}];`;
  });
  // A wide rank reads better as a column.
  const direction =
    components.length > 30
      ? 'rankdir=LR; nodesep=0.1; ranksep=0.3; node [height=0.28, margin="0.08,0.03"];'
      : "nodesep=0.3; ranksep=0.42;";
  return draw(
    `digraph { ${DEFAULTS} ${direction} ${nodes.join("\n")} ${edges.join("\n")} }`,
    "Component graph",
    (id) => {
      // A component's id is `c` and its index, and a dependency's is `d` and its index.
      if (!/^[cd]\d+$/.test(id)) return undefined;
      const index = Number(id.slice(1));
      const component = id.startsWith("c") && components[index];
      const edge = dependencies[index];
      if (component)
        return html` data-show="${id}" tabindex="0" role="button" aria-label="${component.name}, ${counted(component.files, "file")}"`;
      return edge && html` data-show="${id}" role="img" aria-label="${edge.from} to ${edge.to}: ${edge.kind}"`;
    },
  );
}

export function workflowDiagram({ workflow, phases, steps }: Phases): Promise<Markup> {
  const nodes = phases.flatMap(({ label, initial }, i) => [
    `p${i} [label=${dotString(label)}];`,
    initial ? `start -> p${i};` : "",
  ]);
  const edges = steps.map(({ from, to, actions }) => {
    const separatorAfter = (i: number): string => (i % 3 === 2 ? ",\n" : ", ");
    const lines = actions.map((name, i) => (i === actions.length - 1 ? name : name + separatorAfter(i)));
    return `p${from} -> p${to} [label=${dotString(` ${lines.join("")} `)}];`;
  });
  const start = 'start [shape=point, width=0.12, height=0.12, class="start"];';
  return draw(
    `digraph { ${DEFAULTS} rankdir=LR; nodesep=0.3; ${start} ${nodes.join("\n")} ${edges.join("\n")} }`,
    `States of ${workflow}`,
    () => undefined,
  );
}
