// Scalars as GitHub reads them: text with `${{ expressions }}` in it.
import { type Expr, Lexer, Parser } from "@actions/expressions";
import { Unreadable, type YamlNode } from "./document.js";

export interface Hole {
  expression: Expr;
  /** As written, with its braces. */
  source: string;
  offset: number;
}

export type Template = (string | Hole)[];

const CONTEXTS = "github env vars secrets inputs needs jobs steps job runner strategy matrix".split(" ");
const FUNCTIONS = [
  ...["always", "success", "failure", "cancelled"].map((name) => ({ name, minArgs: 0, maxArgs: 255 })),
  { name: "hashFiles", minArgs: 1, maxArgs: 255 },
];

const MAX_HOLES = 1000;

const templates = new WeakMap<YamlNode, Template>();

export function templateOf(part: YamlNode): Template {
  let template = templates.get(part);
  if (!template) {
    template = split(part);
    templates.set(part, template);
  }
  return template;
}

/** An `if:` may leave out its braces. */
export function conditionOf(part: YamlNode): Template {
  const source = part.text.trim();
  if (source.includes("${{")) return templateOf(part);
  return [{ expression: parse(source || "success()", part, source), source, offset: part.text.indexOf(source) }];
}

function split(part: YamlNode): Template {
  const { text } = part;
  const pieces: Template = [];
  let done = 0;
  for (let offset = text.indexOf("${{"); offset >= 0; offset = text.indexOf("${{", done)) {
    let end = offset + 3;
    for (let quoted = false; end < text.length && (quoted || !text.startsWith("}}", end)); end++) {
      if (text[end] === "'") quoted = !quoted;
    }
    if (end >= text.length) throw new Unreadable("an expression has no closing `}}`", part.place("${{", offset));
    if (pieces.length >= 2 * MAX_HOLES)
      throw new Unreadable(`a value holds over the limit of ${MAX_HOLES} expressions`, part.at);
    const source = text.slice(offset, end + 2);
    pieces.push(text.slice(done, offset), { expression: parse(source.slice(3, -2), part, source), source, offset });
    done = end + 2;
  }
  return [...pieces, text.slice(done)].filter((piece) => piece !== "");
}

function parse(code: string, part: YamlNode, source: string): Expr {
  try {
    const expression: Expr | undefined = new Parser(new Lexer(code).lex().tokens, CONTEXTS, FUNCTIONS).parse();
    if (!expression) throw new Error("it is empty");
    return expression;
  } catch (error) {
    const cause = (error as Error).message.slice(0, 200).replace(/^[A-Z]/, (letter) => letter.toLowerCase());
    throw new Unreadable(`an expression does not parse: ${cause}`, part.place(source));
  }
}

/** Throws at the first expression that does not parse, whether or not any event leads to it. */
export function checkExpressions(part: YamlNode, seen: Set<YamlNode> = new Set()): void {
  if (seen.has(part)) return;
  seen.add(part);
  templateOf(part);
  const condition = part.get("if");
  if (condition && (part.get("run") ?? part.get("uses") ?? part.get("steps"))) conditionOf(condition);
  for (const child of part.items ?? part.entries?.values() ?? []) checkExpressions(child, seen);
}
