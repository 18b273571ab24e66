// The state of lowering one file: source positions, the names in scope, and the depth of nesting.
//
// Lowering turns TypeScript's syntax tree into the IR. Every lowering function takes this context as `cx`.
import type { Span } from "../../ir/span.js";
import type { Expr } from "../../ir/syntax.js";
import { isErased, type TS, ts } from "./compiler.js";
import type { Import } from "./module.js";

export const MAX_NESTING = 400;

export class TooDeep extends Error {}

interface Scope {
  names: ReadonlySet<string>;
  used: Set<string>;
}

export class Context {
  /** The module's own top-level names, imported ones too. */
  readonly topLevel: Set<string> = new Set();
  strict = true;
  /** How many functions enclose what is being lowered. */
  functionDepth = 0;
  readonly #scopes: Scope[] = [];
  /** The imports that stand inside expressions, under the top-level names that are made up for them. */
  readonly inlineImports: Map<string, Import> = new Map();
  readonly #replacements = new Map<number, { end: number; text: string }>();
  #depth = 0;

  constructor(
    readonly file: string,
    readonly source: TS.SourceFile,
  ) {}

  span(start: number, end: number): Span {
    const { line, character } = this.source.getLineAndCharacterOfPosition(start);
    return { file: this.file, line: line + 1, column: character + 1, start, end };
  }

  at(node: TS.Node): Span {
    return this.span(node.getStart(this.source), node.end);
  }

  text(node: TS.Node): string {
    return node.getText(this.source);
  }

  /**
   * The text that a replay runs for a range of the file, with inline imports replaced. The range must have been
   * lowered.
   */
  runnable(start: number, end: number): string {
    const { text } = this.source;
    const inside = [...this.#replacements].filter(([from]) => from >= start && from < end);
    let result = "";
    let position = start;
    for (const [from, replacement] of inside.sort(([a], [b]) => a - b)) {
      result += text.slice(position, from) + replacement.text;
      position = replacement.end;
    }
    return result + text.slice(position, end);
  }

  runnableText(node: TS.Node): string {
    return this.runnable(node.getStart(this.source), node.end);
  }

  /** Reads `node` as a top-level name that imports a whole module. A replay runs `text` in its place. */
  inlineImport(node: TS.Node, specifier: string, style: Import["style"], text = (name: string): string => name): Expr {
    const name = `$${style}$${specifier.replace(/\W/g, (character) => `$${character.charCodeAt(0)}$`)}`;
    const at = this.at(node);
    const isLoaded = this.functionDepth === 0 || this.inlineImports.get(name)?.inline === "top level";
    this.inlineImports.set(name, { specifier, name: "*", style, inline: isLoaded ? "top level" : "function" });
    this.#replacements.set(at.start, { end: at.end, text: text(name) });
    return { kind: "binding", id: `${this.file}#${name}`, at };
  }

  /** Runs `lower` with these names in scope. It is given a set that collects those of them which the code mentions. */
  within<T>(names: Iterable<string>, lower: (used: ReadonlySet<string>) => T): T {
    const scope = { names: new Set(names), used: new Set<string>() };
    this.#scopes.push(scope);
    const result = lower(scope.used);
    this.#scopes.pop();
    return result;
  }

  nested<T>(lower: () => T): T {
    if (++this.#depth > MAX_NESTING) throw new TooDeep();
    const result = lower();
    this.#depth--;
    return result;
  }

  reference(name: string, at: Span): Expr {
    const scope = this.#scopes.findLast(({ names }) => names.has(name));
    scope?.used.add(name);
    if (scope) return { kind: "local", name, at };
    return this.topLevel.has(name) ? { kind: "binding", id: `${this.file}#${name}`, at } : { kind: "global", name, at };
  }
}

export function boundNames(name: TS.BindingName): string[] {
  if (ts.isIdentifier(name)) return [name.text];
  return name.elements.flatMap((element) => (ts.isBindingElement(element) ? boundNames(element.name) : []));
}

export function isVar(list: TS.VariableDeclarationList): boolean {
  return (list.flags & ts.NodeFlags.BlockScoped) === 0;
}

export function namesIn(list: { declarations: readonly TS.VariableDeclaration[] }): string[] {
  return list.declarations.flatMap((declaration) => boundNames(declaration.name));
}

/** The names that these statements declare in their own block. Those of `var` are left out. */
export function lexicalNames(statements: readonly TS.Statement[]): string[] {
  return statements.flatMap((node) => {
    if (isErased(node)) return [];
    if (ts.isVariableStatement(node)) return isVar(node.declarationList) ? [] : namesIn(node.declarationList);
    const named =
      ts.isFunctionDeclaration(node) ||
      ts.isClassDeclaration(node) ||
      ts.isEnumDeclaration(node) ||
      ts.isModuleDeclaration(node);
    return named && node.name ? [node.name.text] : [];
  });
}

/** The `var`s of a function body, at any depth. */
export function varNames(statements: readonly TS.Statement[]): string[] {
  const names = new Set<string>();
  const visit = (node: TS.Node): void => {
    if (ts.isVariableDeclarationList(node)) {
      if (isVar(node)) for (const name of namesIn(node)) names.add(name);
    } else if (ts.isVariableStatement(node) && isErased(node)) return;
    else if (!ts.isFunctionLike(node) && !ts.isClassLike(node) && !ts.isExpression(node)) ts.forEachChild(node, visit);
  };
  statements.forEach(visit);
  return [...names];
}
