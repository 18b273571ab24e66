// Every name that a spec declares. Each kind has names of its own, except that `define` and `value` share theirs.

import { isIdentifier } from "../../ir/print.js";
import type { Span } from "../../ir/span.js";
import { isFact, UNRESERVED_FACTS } from "../facts.js";
import type { MarkdownRequirement } from "../markdown/requirement-names.js";
import { type Problem, quote } from "../problems.js";
import type { DeclarationNode } from "../tree.js";
import type { DeclarationKind } from "../vocabulary.js";
import { isBuiltInType } from "./built-in-types.js";
import { keyOf } from "./declaration-key.js";
import { GLOBAL_TYPES } from "./members.js";

export interface Symbols {
  /** In the order of their files, without those that repeat an earlier name. */
  declarations: DeclarationNode[];
  named(kind: DeclarationKind): ReadonlyMap<string, DeclarationNode>;
  /** From each name of a requirement, in the spec or in Markdown, to those that go by it. */
  requirements: ReadonlyMap<string, { id: string; at: Span }[]>;
  problems: Problem[];
}

/** These may be declared under one name several times, with another file or other globs. */
const KEYED: ReadonlySet<DeclarationKind> = new Set(["contract", "assume", "waive", "requirements"]);
const RESERVED_TERMS: ReadonlySet<string> = new Set(["old", "result", "this", "it", "true", "false", "null", "typeof"]);

export function collectSymbols(nodes: DeclarationNode[], markdown: MarkdownRequirement[]): Symbols {
  const tables = new Map<DeclarationKind, Map<string, DeclarationNode>>();
  const named = (kind: DeclarationKind): Map<string, DeclarationNode> => {
    const shared = kind === "value" ? "define" : kind;
    const table = tables.get(shared) ?? new Map();
    tables.set(shared, table);
    return table;
  };
  const problems: Problem[] = [];
  const requirements = new Map<string, { id: string; at: Span }[]>();
  for (const { id, aliases, at } of markdown)
    for (const name of aliases) requirements.set(name, [...(requirements.get(name) ?? []), { id, at }]);
  for (const { id, at } of markdown) requirements.set(id, [{ id, at }]);

  const declarations = nodes.filter((node) => {
    const { kind, name } = node;
    if (kind === "use") return true;
    const id = KEYED.has(kind) ? keyOf(node) : name.text;
    const inMarkdown = kind === "requirement" ? requirements.get(id)?.find((other) => other.id === id) : undefined;
    const first = named(kind).get(id)?.name.at ?? inMarkdown?.at;
    if (first && node.whole) problems.push(redefinition(node, first));
    if (first) return false;
    named(kind).set(id, node);
    if (kind === "requirement") requirements.set(id, [{ id, at: name.at }]);
    if (kind === "type" || kind === "define" || kind === "value") problems.push(...checkTermName(node));
    return true;
  });
  return { declarations, named, requirements, problems };
}

function redefinition({ kind, name }: DeclarationNode, first: Span): Problem {
  let help = KEYED.has(kind) ? "join the two into one" : "give each its own name, or join the two into one";
  if (first.file.startsWith("proviso:"))
    help = "a project adds to a guidebook and cannot redefine it; choose another name";
  return {
    code: "duplicate-name",
    message: `${kind} ${quote(name.text)} is already declared at ${first.file}:${first.line}`,
    help,
    at: name.at,
  };
}

function checkTermName({ kind, name: { text, at } }: DeclarationNode): Problem[] {
  if (!isIdentifier(text.replace(/[^\0-~]/g, "_"))) {
    const camel = text.replace(/[-.]+(.?)/g, (_, next: string) => next.toUpperCase());
    const replacement = isIdentifier(camel) ? camel : undefined;
    const message = `expressions refer to a ${kind} by name, so ${quote(text)} must be an identifier`;
    return [{ code: "bad-name", message, at, help: replacement && `write ${quote(replacement)}`, replacement }];
  }
  const isReservedFact = isFact(text) && !UNRESERVED_FACTS.has(text);
  const taken =
    kind === "type" ? isBuiltInType(text) : isReservedFact || GLOBAL_TYPES.has(text) || RESERVED_TERMS.has(text);
  return taken ? [{ code: "bad-name", message: `${quote(text)} is built in`, at, help: "choose another name" }] : [];
}
