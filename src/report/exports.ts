// Exports the component graph as DOT or Mermaid, and the traceability table as CSV.
import type { Architecture, Dependency } from "../commands/report/architecture.js";
import type { TraceRow } from "../commands/report/trace.js";
import { printable } from "./escape.js";

/** A DOT string. Graphviz reads both backslashes and HTML entities in one. */
export function dotString(text: string): string {
  return `"${printable(text).replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;").replaceAll("\n", "\\n")}"`;
}

function captionOf({ kind, change, imports }: Dependency): string {
  const count = kind === "forbidden" ? imports.filter(({ breaks }) => breaks).length : imports.length;
  return [change === "added" && "new", count > 0 && count, kind !== "allowed" && kind].filter(Boolean).join(" ");
}

const DOT_STYLES: Record<Dependency["kind"], string> = {
  allowed: "",
  types: ", style=dashed",
  unused: ", style=dotted, color=gray50, fontcolor=gray50",
  gone: ", style=dotted, color=gray50, fontcolor=gray50",
  forbidden: ", color=red, fontcolor=red, penwidth=2",
};

export function asDot({ components, dependencies }: Architecture): string {
  return [
    "digraph components {",
    '  node [shape=box, style=rounded, fontname="Helvetica"];',
    '  edge [fontname="Helvetica", fontsize=10];',
    ...components.map(({ name }) => `  ${dotString(name)};`),
    ...dependencies.map(
      (edge) =>
        `  ${dotString(edge.from)} -> ${dotString(edge.to)} [label=${dotString(captionOf(edge))}${DOT_STYLES[edge.kind]}];`,
    ),
    "}\n",
  ].join("\n");
}

/** Nodes are numbered, since a component may be called `end`. */
export function asMermaid({ components, dependencies }: Architecture): string {
  const ids = new Map(components.map(({ name }, i) => [name, `c${i}`]));
  const quoted = (text: string): string =>
    `"${text.replace(/[^\p{L}\p{N} .-]/gu, (sign) => `#${sign.codePointAt(0)};`)}"`;
  const arrowOf = ({ kind }: Dependency): string => {
    if (kind === "forbidden") return "==>";
    return kind === "allowed" ? "-->" : "-.->";
  };
  const forbidden = dependencies.flatMap(({ kind }, i) => (kind === "forbidden" ? i : []));
  return [
    "flowchart TD",
    ...components.map(({ name }) => `  ${ids.get(name)}[${quoted(name)}]`),
    ...dependencies.map(
      (edge) => `  ${ids.get(edge.from)} ${arrowOf(edge)}|${quoted(captionOf(edge))}| ${ids.get(edge.to)}`,
    ),
    ...(forbidden.length > 0 ? [`  linkStyle ${forbidden.join(",")} stroke:#d1242f`] : []),
    "",
  ].join("\n");
}

/** A spreadsheet runs a cell that starts like a formula, quoted or not, so such a cell starts with an apostrophe. */
function cell(value: string): string {
  const text = printable(value).replace(/^(?=\s*[=+\-@]|\t)/, "'");
  return /[",;\n\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function asCsv(trace: TraceRow[]): string {
  const rows = trace.map(({ id, text, status, refines, features, satisfiedBy, tests }) => [
    id,
    text,
    status,
    refines.join("; "),
    features.map((feature) => `${feature.name} (${feature.status})`).join("; "),
    satisfiedBy.map((item) => `${item.kind} ${item.name}${item.status ? ` (${item.status})` : ""}`).join("; "),
    tests.map(({ name, outcome }) => `${name} (${outcome})`).join("; "),
  ]);
  const head = ["requirement", "text", "status", "refines", "features", "satisfied by", "tests"];
  return [head, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}
