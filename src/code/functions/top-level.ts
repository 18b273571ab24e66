// Reads a file's top level into a `Module`.
//
// Unlike `facts/exports.ts`, it works on the TypeScript compiler's tree, and keeps the order in which the statements
// run. Only files that a proof reaches are read this way.

import { topOfFile } from "../../ir/span.js";
import type { Expr, Statement } from "../../ir/syntax.js";
import { lowerClass, lowerEnum } from "./classes.js";
import { hasModifier, isErased, parse, syntaxErrorOf, type TS, ts, unwrapped } from "./compiler.js";
import { boundNames, Context, isVar, lexicalNames, MAX_NESTING, TooDeep, varNames } from "./context.js";
import { lowerExpression } from "./expressions.js";
import { lowerFunction } from "./functions.js";
import { exportedPlace, readLinkage } from "./linkage.js";
import { DEFAULT, type Definition, emptyModule, type Module, nameOf } from "./module.js";
import { lowerNamespace } from "./namespaces.js";
import { computed, member, run, unsupported } from "./nodes.js";
import { bindingPattern } from "./patterns.js";
import { lowerStatement } from "./statements.js";

const MAX_SOURCE_LENGTH: number = 4 * 2 ** 20;
export const LOWERED_FILE: RegExp = /\.(?:[cm]?[jt]s|[jt]sx|json)$/;
const Syntax = ts.SyntaxKind;

export function lowerModule(file: string, text: string): Module {
  const start = topOfFile(file);
  const refused = (reason: string, at = start): Module => ({ ...emptyModule(file), problem: { reason, at } });
  if (!LOWERED_FILE.test(file)) return refused("is neither TypeScript nor JavaScript");
  if (text.length > MAX_SOURCE_LENGTH) return refused(`is longer than the limit of ${MAX_SOURCE_LENGTH} characters`);
  try {
    const cx = new Context(file, parse(file, file.endsWith(".json") ? `module.exports=${text}` : text));
    const error = syntaxErrorOf(cx.source);
    if (!error) return new TopLevel(cx).read();
    return refused(`does not parse: ${error.message.replace(/\.$/, "")}`, cx.span(error.start, error.start));
  } catch (error) {
    if (!(error instanceof TooDeep || error instanceof RangeError)) throw error;
    return refused(`is nested deeper than the limit of ${MAX_NESTING} levels`);
  }
}

class TopLevel {
  readonly #cx: Context;
  readonly #module: Module;

  constructor(cx: Context) {
    this.#cx = cx;
    this.#module = emptyModule(cx.file);
  }

  read(): Module {
    const cx = this.#cx;
    const module = this.#module;
    const { statements } = cx.source;
    const directive = statements[0] && /^["']use strict["']/.test(cx.text(statements[0]));
    cx.strict = module.strict = ts.isExternalModule(cx.source) || !/\.c?js$/.test(cx.file) || directive === true;
    const linkage = readLinkage(cx.source, module);
    for (const name of [...lexicalNames(statements), ...varNames(statements), ...module.imports.keys()])
      cx.topLevel.add(name);
    for (const node of statements) if (!isErased(node) && !linkage.has(node)) this.#statement(node, linkage);
    for (const [name, source] of cx.inlineImports) module.imports.set(name, source);
    return module;
  }

  #statement(node: TS.Statement, linkage: ReadonlySet<TS.Node>): void {
    const cx = this.#cx;
    if (ts.isVariableStatement(node)) {
      for (const declaration of node.declarationList.declarations)
        if (!linkage.has(declaration)) this.#variable(declaration, node);
    } else if (ts.isFunctionDeclaration(node)) this.#declaration(node, "function", lowerFunction(cx, node));
    else if (ts.isClassDeclaration(node)) this.#declaration(node, "class", lowerClass(cx, node));
    else if (ts.isEnumDeclaration(node)) this.#declaration(node, "enum", lowerEnum(cx, node));
    else if (ts.isModuleDeclaration(node)) this.#declaration(node, "variable", lowerNamespace(cx, node));
    else if (ts.isExportAssignment(node)) this.#exported(node.isExportEquals ? undefined : "default", node.expression);
    else {
      const assigned = exportedPlace(node, cx.topLevel);
      if (assigned) this.#exported(assigned.name, assigned.value, true);
      else this.#effect(node);
    }
  }

  #define(name: string, definition: Definition): Statement[] {
    const earlier = this.#module.definitions.get(name);
    if (!earlier) this.#module.definitions.set(name, definition);
    else earlier.redefined = true;
    return earlier ? [run(unsupported("a second declaration", definition.at, [definition.value]))] : [];
  }

  #declaration(node: TS.DeclarationStatement, kind: Definition["kind"], value: Expr): void {
    const cx = this.#cx;
    const name = node.name?.text ?? DEFAULT;
    const effects = this.#define(name, { value, kind, at: cx.at(node.name ?? node) });
    const modifiers = (node as TS.FunctionDeclaration).modifiers ?? [];
    const marks = modifiers.filter((each) => each.kind === Syntax.ExportKeyword || each.kind === Syntax.DefaultKeyword);
    if (marks.length > 0) this.#module.exports.set(marks.length > 1 ? "default" : name, name);
    const text = marks[0] ? cx.runnable((marks.at(-1) as TS.Node).end, node.end) : cx.runnableText(node);
    const decorated = marks[0] ? cx.runnable(node.getStart(cx.source), marks[0].pos) : "";
    const source = node.name ? decorated + text : `const ${DEFAULT} = ${decorated}${text};`;
    this.#module.units.push({ names: [name], effects, source, hoisted: kind === "function" });
  }

  #variable(node: TS.VariableDeclaration, statement: TS.VariableStatement): void {
    const cx = this.#cx;
    const list = statement.declarationList;
    const names = boundNames(node.name);
    const at = cx.at(node.name);
    const effects = names.flatMap((name) =>
      this.#define(name, { value: this.#valueOf(node, name), kind: isVar(list) ? "var" : "variable", at }),
    );
    if (names.length === 0 && node.initializer) effects.push(run(lowerExpression(cx, node.initializer)));
    if (hasModifier(statement, Syntax.ExportKeyword)) for (const name of names) this.#module.exports.set(name, name);
    const keyword = list.flags & ts.NodeFlags.Const ? "const" : "let";
    this.#module.units.push({ names, effects, source: `${keyword} ${cx.runnableText(node)};`, hoisted: false });
  }

  /** The part of a declaration's value that one of its names gets. */
  #valueOf(node: TS.VariableDeclaration, name: string): Expr {
    const cx = this.#cx;
    const at = cx.at(node);
    const value: Expr = node.initializer
      ? lowerExpression(cx, node.initializer)
      : { kind: "global", name: "undefined", at };
    const keys = keysTo(node.name, name);
    if (keys) return keys.reduce((object, key) => member(object, key, at), value);
    const pattern = cx.within(boundNames(node.name), () => bindingPattern(cx, node.name));
    return computed([{ kind: "declare", pattern, value, constant: true, at }], name, at);
  }

  /** `export default value`, `exports.name = value`, or with no name `module.exports = value`. */
  #exported(name: string | undefined, written: TS.Expression, commonJs = name === undefined): void {
    const cx = this.#cx;
    const module = this.#module;
    const node = unwrapped(written);
    const local = commonJs && name !== undefined ? `$${name}` : DEFAULT;
    const key = name ?? "*";
    const again = module.exports.get(key);
    module.commonJs ||= commonJs;
    const value = lowerExpression(cx, node);
    if (value.kind === "binding" && again === undefined) return void module.exports.set(key, nameOf(value.id));
    const effects = this.#define(local, { value, kind: "variable", at: cx.at(node) });
    if (again !== undefined) (module.definitions.get(local) as Definition).redefined = true;
    module.exports.set(key, local);
    module.units.push({
      names: [local],
      effects,
      source: `const ${local} = ${cx.runnableText(written)};`,
      hoisted: false,
    });
  }

  #effect(node: TS.Statement): void {
    const cx = this.#cx;
    const at = cx.at(node);
    const names = varNames([node]).filter((name) => !this.#module.definitions.has(name));
    for (const name of names)
      this.#define(name, { value: { kind: "global", name: "undefined", at }, kind: "var", redefined: true, at });
    const effects = lowerStatement(cx, node);
    this.#module.units.push({ names, effects, source: cx.runnableText(node), hoisted: false });
  }
}

/** The way to a name in `{ a: { b: name } }`. Nothing if it passes a default, a rest, a list or a computed key. */
function keysTo(pattern: TS.BindingName, name: string): string[] | undefined {
  if (ts.isIdentifier(pattern)) return pattern.text === name ? [] : undefined;
  for (const element of ts.isObjectBindingPattern(pattern) ? pattern.elements : []) {
    const key = element.propertyName ?? element.name;
    const below = element.initializer || element.dotDotDotToken ? undefined : keysTo(element.name, name);
    if (below && ts.isIdentifier(key)) return [key.text, ...below];
  }
  return undefined;
}
