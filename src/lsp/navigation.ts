// Go to definition, find references, and the document outline.
import { type DocumentSymbol, type Location, SymbolKind } from "vscode-languageserver";
import type { BlockNode, DeclarationNode, Word } from "../dsl/tree.js";
import type { DeclarationKind } from "../dsl/vocabulary.js";
import { type Span, topOfFile } from "../ir/span.js";
import { walk } from "../ir/walk.js";
import { definitionIn, tagsOf } from "./code.js";
import { type Cursor, covers, type Project } from "./project.js";

interface CodeLink {
  /** Where the spec writes it. */
  words: Word[];
  file: string;
  segments: string[];
}

function codeLinks({ kind, name, file, words = [], clauses }: DeclarationNode): CodeLink[] {
  if (file && kind === "value")
    return [{ words: [...words, file], file: file.text, segments: words.map(({ text }) => text) }];
  const steps = clauses.flatMap(({ action }) => action?.clauses ?? []).filter(({ keyword }) => keyword.text === "by");
  const pairs = file ? [[name, file]] : steps.map((clause) => clause.words);
  return pairs.map((pair) => ({ words: pair, file: pair[1]?.text ?? "", segments: pair[0]?.text.split(".") ?? [] }));
}

/** The patterns that name a module, wherever they stand. Those of a package lead nowhere. */
function patternLinks({ clauses }: DeclarationNode): CodeLink[] {
  const all = clauses.flatMap((clause) => [clause, ...(clause.rule?.clauses ?? [])]);
  const links = all.flatMap(({ call }) =>
    call?.module
      ? { words: [call.pattern, call.module], file: call.module.text, segments: call.pattern.text.split(".") }
      : [],
  );
  walk(
    all.map(({ value }) => value),
    (expr) => {
      if (expr.kind === "called" && expr.pattern.module !== undefined)
        links.push({
          words: [{ text: "", at: expr.at }],
          file: expr.pattern.module,
          segments: expr.pattern.text.split("."),
        });
    },
  );
  return links;
}

function codeAt({ project, file, offset }: Cursor): Span | undefined {
  const analysis = project.analysis();
  const node = analysis.file(file)?.declarations.find(({ at }) => covers(at, offset));
  const used = node && analysis.sources.used.get(node);
  if (used) return topOfFile(used);
  const link =
    node && [...codeLinks(node), ...patternLinks(node)].find(({ words }) => words.some(({ at }) => covers(at, offset)));
  return link && definitionIn(project, link.file, link.segments);
}

export function definition(cursor: Cursor): Location | undefined {
  const { project, file, offset } = cursor;
  const at = codeAt(cursor) ?? project.analysis().mentionAt(file, offset)?.target;
  return at && project.locationOf(at);
}

export function references(cursor: Cursor, includeDeclaration: boolean): Location[] {
  const { project, file, offset } = cursor;
  const analysis = project.analysis();
  const { target, declaration } = analysis.mentionAt(file, offset) ?? {};
  const inSpec = target ? analysis.mentionsOf(target).map(({ at }) => at) : [];
  const id =
    declaration?.kind === "requirement"
      ? declaration.name.text
      : analysis.sources.requirements.find(({ at }) => at === target)?.id;
  const inCode = id === undefined ? (codeAt(cursor) ?? []) : tagsOf(project, id);
  return inSpec
    .filter((at) => includeDeclaration || at !== target)
    .concat(inCode)
    .map((at) => project.locationOf(at));
}

const SYMBOLS: Record<DeclarationKind, SymbolKind> = {
  use: SymbolKind.File,
  owner: SymbolKind.Key,
  requirement: SymbolKind.String,
  requirements: SymbolKind.File,
  component: SymbolKind.Module,
  waive: SymbolKind.Null,
  type: SymbolKind.Interface,
  define: SymbolKind.Operator,
  contract: SymbolKind.Function,
  assume: SymbolKind.Interface,
  policy: SymbolKind.Boolean,
  value: SymbolKind.Constant,
  rule: SymbolKind.Boolean,
  pipeline: SymbolKind.Event,
  feature: SymbolKind.Package,
  evidence: SymbolKind.Event,
  preserve: SymbolKind.Boolean,
  workflow: SymbolKind.Class,
};

export function outline(project: Project, file: string): DocumentSymbol[] {
  const symbol = ({ name, at }: Pick<BlockNode, "name" | "at">, kind: SymbolKind): DocumentSymbol => ({
    name: name.text.trim() || '""',
    kind,
    range: project.rangeOf(at),
    selectionRange: project.rangeOf(name.at),
  });
  return (project.analysis().file(file)?.declarations ?? []).map((node) => ({
    ...symbol(node, SYMBOLS[node.kind]),
    detail: node.title ? `${node.kind}: ${node.title.text}` : node.kind,
    children: node.clauses.flatMap(({ action, rule, fields = [] }) => {
      const body = action ?? rule;
      if (body) return [symbol(body, SymbolKind.Method)];
      return fields.map(({ name }) => symbol({ name, at: name.at }, SymbolKind.Field));
    }),
  }));
}
