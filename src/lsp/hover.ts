// Hover text: a name's declaration or type with its last verdicts, or a keyword's summary.
import type { Hover } from "vscode-languageserver";
import type { Obligation } from "../base/findings/report.js";
import { keyOf } from "../dsl/check/declaration-key.js";
import { casesOf, typeText } from "../dsl/check/shapes.js";
import type { Mention } from "../dsl/check/unit.js";
import type { Span } from "../ir/span.js";
import { blockAt, summaryOf } from "./completion.js";
import { fenced } from "./convert.js";
import { type Cursor, covers, type Project } from "./project.js";
import { verdictText } from "./verdicts.js";

const MAX_SHOWN_LINES = 30;
const MAX_SHOWN_VERDICTS = 5;

/** `verdicts` are those of the last save. */
export function hover({ project, file, offset }: Cursor, verdicts: Obligation[]): Hover | undefined {
  const analysis = project.analysis();
  const shown = (at: Span, ...parts: (string | undefined)[]): Hover => ({
    range: project.rangeOf(at),
    contents: { kind: "markdown", value: parts.filter(Boolean).join("\n\n") },
  });
  const mention = analysis.mentionAt(file, offset);
  if (mention) {
    const key = mention.declaration && keyOf(mention.declaration);
    const own = verdicts
      .filter(({ declaration }) => key !== undefined && declaration === key)
      .slice(0, MAX_SHOWN_VERDICTS);
    return shown(
      mention.at,
      meaningOf(project, mention),
      ...own.map((verdict) => fenced(verdictText(verdict), "text")),
    );
  }
  const node = analysis.file(file)?.declarations.find(({ at }) => covers(at, offset));
  const clauses = node?.clauses.flatMap((clause) => [clause, ...((clause.action ?? clause.rule)?.clauses ?? [])]) ?? [];
  const keyword = [node, ...clauses].find((part) => part && covers(part.keyword.at, offset))?.keyword;
  return keyword && shown(keyword.at, summaryOf(keyword.text, blockAt(analysis, file, offset)));
}

function meaningOf(project: Project, { at, target, type, declaration }: Mention): string {
  const source = ({ file, start, end }: Span): string => project.textOf(file).slice(start, end);
  if (type) {
    const [only] = casesOf(type);
    const fields =
      type.kind === "named" && only?.kind === "object"
        ? `\n// ${only.properties.map(({ name }) => name).join(", ")}`
        : "";
    return fenced(`${source(at)}: ${typeText(type)}${fields}`);
  }
  if (!declaration)
    return fenced(project.analysis().sources.requirements.find((one) => one.at === target)?.text ?? "", "text");
  const lines = source(declaration.at).split(/\r?\n/);
  return fenced([...lines.slice(0, MAX_SHOWN_LINES), ...(lines.length > MAX_SHOWN_LINES ? ["  …"] : [])].join("\n"));
}
