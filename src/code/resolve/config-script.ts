// Evaluates the paths in a configuration script, such as `path.resolve(__dirname, "src")`, without running it. Where
// the script could give several values, as in `dev ? "a" : "b"`, all of them are returned.
import path from "node:path";
import type { CallExpression, Node, Program } from "oxc-parser";
import { chainOf, descend, keyOf, stringOf, unwrapped } from "../nodes.js";
import { parseSource } from "../syntax.js";
import { type Files, remembered, UnreadableSettings } from "./files.js";
import { child, folderOf, join, nameOf } from "./paths.js";

/** Stands for the repository's top in an absolute path. No real folder can have this name. */
export const TOP = "/\0";
const MAX_STEPS = 20_000;
const MAX_DEPTH = 60;
const MAX_VALUES = 16;
const MAX_VALUE_LENGTH = 2048;
const EXTENSIONS = ["", ".ts", ".mts", ".cts", ".js", ".mjs", ".cjs"];

/** Whether a configuration may take values from this file. A change is searched for settings by its files' names. */
export function isConfigHelper(file: string): boolean {
  return /(?:conf|alias|paths|webpack|vite|rspack).*\.[cm]?[jt]s$/i.test(nameOf(file));
}

export interface Script {
  file: string;
  text: string;
  program: Program;
  /** All that is ever assigned to each name. Scopes are not told apart, which errs towards more values. */
  definitions: Map<string, Node[]>;
  imports: Map<string, { from: string; name: string }>;
  /** The specifiers of all that it imports or requires. */
  specifiers: string[];
}

/** An expression, with the script that it stands in and the arguments of the helper function around it. */
export interface Expression {
  node: Node;
  script: Script;
  bound?: ReadonlyMap<string, Expression>;
}

export class ConfigScripts {
  readonly #files: Files;
  /** The folder that the tool is started in. */
  readonly #cwd: string;
  readonly #scripts = new Map<string, Script>();
  #steps = 0;

  constructor(files: Files, cwd: string) {
    this.#files = files;
    this.#cwd = path.posix.join(TOP, cwd);
  }

  /** Throws if the file does not parse. JSON is read as the expression that it is. */
  load(file: string): Script {
    return remembered(this.#scripts, file, () => {
      const source = this.#files.text(file) ?? "";
      const isScript = /\.[cm]?[jt]s$/.test(file);
      const text = isScript ? source : `export default [${source}\n]`;
      const program = parseSource(isScript ? file : "settings.js", text);
      if ("reason" in program) throw new UnreadableSettings(file, program.reason);
      return indexScript(file, text, program);
    });
  }

  /** The helper file that a relative specifier names. */
  imported(script: Script, specifier: string): Script | undefined {
    if (!specifier.startsWith(".")) return undefined;
    const written = join(folderOf(script.file), specifier);
    const candidates = [written, written.replace(/\.[cm]?js$/, "")].flatMap((stem) =>
      EXTENSIONS.map((end) => stem + end),
    );
    const file = candidates.find((name) => isConfigHelper(name) && this.#files.text(name) !== undefined);
    return file === undefined ? undefined : this.load(file);
  }

  /** What an expression stands for, once names, members, branches and calls of the script's own helpers are followed. */
  follow(expression: Expression, depth = 0): Expression[] {
    const node = unwrapped(expression.node);
    const here = { ...expression, node };
    if (++this.#steps > MAX_STEPS || depth > MAX_DEPTH) return [here];
    const next = this.#step(here, depth + 1);
    return next.length > 0 ? next.flatMap((each) => this.follow(each, depth + 1)) : [here];
  }

  /** The values of a property, in each object literal that the expression can be. */
  property(expression: Expression, name: string, depth = 0): Expression[] {
    return this.follow(expression, depth).flatMap((object) => {
      if (object.node.type !== "ObjectExpression" || depth > MAX_DEPTH) return [];
      return object.node.properties.flatMap((property) => {
        if (property.type === "SpreadElement")
          return this.property({ ...object, node: property.argument }, name, depth + 1);
        return keyOf(property.key, property.computed) === name ? { ...object, node: property.value } : [];
      });
    });
  }

  /** Every string that the expression can be, or nothing if that takes running it. */
  strings(expression: Expression, depth = 0): string[] | undefined {
    if (depth > MAX_DEPTH || this.#steps > MAX_STEPS) return undefined;
    const values = this.follow(expression, depth).map((each) => this.#stringsOfNode(each, depth + 1));
    if (values.includes(undefined)) return undefined;
    const all = [...new Set((values as string[][]).flat())];
    return all.length <= MAX_VALUES && all.every((value) => value.length <= MAX_VALUE_LENGTH) ? all : undefined;
  }

  #step(here: Expression, depth: number): Expression[] {
    const { node, script, bound } = here;
    const at = (part: Node): Expression => ({ ...here, node: part });
    switch (node.type) {
      case "Identifier": {
        const argument = bound?.get(node.name);
        if (argument) return [argument];
        const origin = script.imports.get(node.name);
        if (origin) return this.#exported(script, origin.from, origin.name, depth);
        return (script.definitions.get(node.name) ?? []).map((definition) => ({ script, node: definition }));
      }
      case "ConditionalExpression":
        return [at(node.consequent), at(node.alternate)];
      case "LogicalExpression":
        return node.operator === "&&" ? [at(node.right)] : [at(node.left), at(node.right)];
      case "MemberExpression":
        return this.property(at(node.object), keyOf(node.property, node.computed) ?? "", depth);
      case "CallExpression": {
        const required = requiredBy(node);
        if (required !== undefined) return this.#exported(script, required, "default", depth);
        return this.follow(at(node.callee), depth).flatMap((callee) => resultOf(callee, node.arguments.map(at)));
      }
      default:
        return [];
    }
  }

  #exported(importer: Script, specifier: string, name: string, depth: number): Expression[] {
    const script = this.imported(importer, specifier);
    if (!script) return [];
    const definitionsOf = (key: string): Expression[] =>
      (script.definitions.get(key) ?? []).map((node) => ({ script, node }));
    const named = definitionsOf(name);
    return named.length > 0 ? named : definitionsOf("default").flatMap((whole) => this.property(whole, name, depth));
  }

  #stringsOfNode(here: Expression, depth: number): string[] | undefined {
    const { node, script } = here;
    const combined = (parts: Node[], combine: (values: string[]) => string): string[] | undefined => {
      let rows: string[][] = [[]];
      for (const part of parts) {
        const values = this.strings({ ...here, node: part }, depth);
        if (!values || rows.length > MAX_VALUES) return undefined;
        rows = rows.flatMap((row) => values.map((value) => [...row, value]));
      }
      return rows.map(combine);
    };
    const ownFile = child(TOP, script.file);
    const name = nameIn(node);
    if (node.type === "Literal") return typeof node.value === "string" ? [node.value] : undefined;
    if (name === "__dirname" || name === "import.meta.dirname") return [folderOf(ownFile)];
    if (name === "__filename" || name === "import.meta.url" || name === "import.meta.filename") return [ownFile];
    if (name === "path.sep") return ["/"];
    if (node.type === "TemplateLiteral")
      return combined(node.expressions, (values) =>
        node.quasis.map(({ value }, index) => `${value.cooked}${values[index] ?? ""}`).join(""),
      );
    if (node.type === "BinaryExpression" && node.operator === "+")
      return combined([node.left, node.right], (values) => values.join(""));
    if (node.type === "MemberExpression" && /(?:^|\.)(?:pathname|href)$/.test(name))
      return combined([node.object], String);
    if (node.type === "NewExpression" && nameIn(node.callee) === "URL" && node.arguments.length === 2)
      return combined(node.arguments, ([relative = "", base = ""]) => path.posix.join(folderOf(base), relative));
    if (node.type !== "CallExpression") return undefined;
    const builtIn = this.#builtIn(node.callee, script);
    return builtIn && combined(node.arguments, builtIn);
  }

  /** The functions of Node that configurations build their paths with. */
  #builtIn(callee: Node, script: Script): ((values: string[]) => string) | undefined {
    const written = nameIn(callee);
    if (written === "process.cwd") return () => this.#cwd;
    if (written === "require.resolve" || written === "import.meta.resolve") {
      const folder = folderOf(child(TOP, script.file));
      return ([name = ""]) => path.posix.resolve(folder, /^[./]/.test(name) ? name : `node_modules/${name}`);
    }
    const [first = "", ...members] = written.split(".");
    const origin = script.imports.get(first);
    if (!origin || !/^(?:node:)?(?:path|pathe|upath|url|fs|vite)(?:\/posix)?$/.test(origin.from)) return undefined;
    switch (members.at(-1) ?? origin.name) {
      case "resolve":
        return (values) => path.posix.resolve(this.#cwd, ...values);
      case "join":
        return (values) => path.posix.join(...values);
      case "dirname":
        return ([file = ""]) => path.posix.dirname(file);
      case "fileURLToPath":
      case "normalize":
      case "normalizePath":
      case "realpathSync":
        return ([file = ""]) => file;
      default:
        return undefined;
    }
  }
}

/** `a.b.c` for a chain of members, which may start at `import.meta`. */
export function nameIn(node: Node): string {
  if (node.type === "MemberExpression" && node.object.type === "MetaProperty")
    return `import.meta.${keyOf(node.property, node.computed)}`;
  return chainOf(node).join(".");
}

function requiredBy({ callee, arguments: [first] }: CallExpression): string | undefined {
  return first && nameIn(callee) === "require" ? stringOf(first) : undefined;
}

/** What a helper returns, if it does nothing else. */
function resultOf(callee: Expression, given: Expression[]): Expression[] {
  const { node, script } = callee;
  if (
    node.type !== "ArrowFunctionExpression" &&
    node.type !== "FunctionDeclaration" &&
    node.type !== "FunctionExpression"
  )
    return [];
  const bound = new Map(callee.bound);
  for (const [index, parameter] of node.params.entries()) {
    const argument = given[index];
    if (parameter.type === "Identifier" && argument) bound.set(parameter.name, argument);
  }
  const [only] = node.body?.type === "BlockStatement" ? node.body.body : [];
  const result = only?.type === "ReturnStatement" ? only.argument : node.body;
  return result && result.type !== "BlockStatement" ? [{ script, bound, node: result }] : [];
}

function indexScript(file: string, text: string, program: Program): Script {
  const script: Script = { file, text, program, definitions: new Map(), imports: new Map(), specifiers: [] };
  const define = (name: string, value: Node): void => void remembered(script.definitions, name, () => []).push(value);
  descend(program, true, (node) => {
    if (node.type === "ImportDeclaration") {
      script.specifiers.push(node.source.value);
      for (const item of node.specifiers) {
        const name = item.type === "ImportSpecifier" ? keyOf(item.imported, false) : "default";
        script.imports.set(item.local.name, { from: node.source.value, name: name ?? "" });
      }
    } else if (node.type === "VariableDeclarator" && node.init) {
      const from = node.init.type === "CallExpression" ? requiredBy(node.init) : undefined;
      if (from !== undefined) importRequired(script, node.id, from);
      else if (node.id.type === "Identifier") define(node.id.name, node.init);
    } else if (node.type === "CallExpression") script.specifiers.push(requiredBy(node) ?? "");
    else if (node.type === "FunctionDeclaration" && node.id) define(node.id.name, node);
    else if (node.type === "ExportDefaultDeclaration") define("default", node.declaration);
    else if (node.type === "AssignmentExpression") {
      const name = nameIn(node.left).replace(/^module\.exports$/, "default");
      // What `+=` makes of a value is not worked out, so the assignment itself stands for it.
      define(name.replace(/^(?:module\.)?exports\./, ""), node.operator === "=" ? node.right : node);
    }
    return true;
  });
  return script;
}

function importRequired({ imports }: Script, pattern: Node, from: string): void {
  if (pattern.type === "Identifier") imports.set(pattern.name, { from, name: "default" });
  for (const property of pattern.type === "ObjectPattern" ? pattern.properties : []) {
    if (property.type === "Property" && property.value.type === "Identifier")
      imports.set(property.value.name, { from, name: keyOf(property.key, property.computed) ?? "" });
  }
}
