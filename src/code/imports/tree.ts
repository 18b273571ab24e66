// Finds every form of import in a syntax tree: declarations, `require` and its aliases, `import()`, AMD, globs and
// workers.
//
// An import is "computed" if its text does not say what it loads, as in `import(name)`. A "loader" is anything that works
// as `require` does, such as `load` after `const load = createRequire(import.meta.url)`.
import type { CallExpression, Node, Program } from "oxc-parser";
import { stringOf, unwrapped } from "../nodes.js";
import type { ImportStyle } from "../resolve/resolver.js";
import { contextPatterns, globPatterns, templatePattern } from "./pattern-calls.js";
import type { Found } from "./scan.js";

const MAX_SHOWN_LENGTH = 80;
/** Where `require` may stand without being handed to code that could call it. */
const HARMLESS_PARENTS = /^(?:Unary|Binary|Member)Expression$|^IfStatement$|^TS(?!As|Satisfies|NonNull|TypeAssertion)/;

/** In an AMD list of dependencies, these name no module. */
const AMD_BUILT_INS = new Set(["require", "exports", "module"]);

/** The objects that have `require` as a property. */
const HOLDERS = ["module", "require.main", "process.mainModule", "import.meta", "globalThis", "global", "window"];
/** A comment with which a bundler leaves an import alone. */
const BUNDLER_IGNORES = /@vite-ignore|(?:webpack|turbopack)Ignore/;
const GETS_BUILT_IN = /(?:^|\.)getBuiltinModule$/;
const IMPORTS_BY_GLOB = /^import\.meta\.glob|^Astro\.glob$/;
const INDIRECT_REQUIRE = /^require\.(?:call|apply|bind)$/;

type Visit = [node: Node, parent: Node, key: string];

export function importsInTree(program: Program, text: string): Found[] {
  const nodes = everyNode(program);
  const collector = new Collector(nodes, text);
  for (const [node, parent, key] of nodes) collector.visit(node, parent, key);
  return collector.found;
}

class Collector {
  readonly found: Found[] = [];
  readonly #text: string;
  readonly #loaders: Loaders;
  /** A function of the file's own is not AMD's `define`, whatever it is called with. */
  readonly #ownsDefine: boolean;

  constructor(nodes: Visit[], text: string) {
    this.#text = text;
    this.#loaders = new Loaders(nodes);
    this.#ownsDefine = nodes.some(([node, parent]) => isTopLevelFunction("define", node, parent));
  }

  visit(node: Node, parent: Node, key: string): void {
    // Other files could load anything through a loader that is exported.
    if (exportedBy(node).some((value) => this.#loaders.isReal(value))) this.#addComputed(node, "require");
    if (evaluatesImport(node)) this.#addComputed(node, "dynamic");
    switch (node.type) {
      case "ImportDeclaration":
        this.#add(node, node.source, "import", typesOf(node.importKind, node.specifiers, "importKind"));
        break;
      case "ExportNamedDeclaration":
        if (node.source)
          this.#add(node, node.source, "import", typesOf(node.exportKind, node.specifiers, "exportKind"));
        break;
      case "ExportAllDeclaration":
        this.#add(node, node.source, "import", typesOf(node.exportKind));
        break;
      case "TSImportEqualsDeclaration":
        if (node.moduleReference.type === "TSExternalModuleReference")
          this.#add(node, node.moduleReference.expression, "require", typesOf(node.importKind));
        break;
      case "TSImportType":
        this.#add(node, node.source, "import", "always");
        break;
      case "TSModuleDeclaration":
        if (stringOf(node.id)?.startsWith(".")) this.#add(node, node.id, "import", "always");
        break;
      case "ImportExpression":
        this.#add(node, node.source, "dynamic");
        break;
      case "CallExpression":
        this.#readCall(node);
        break;
      case "NewExpression":
        for (const literal of workerScript(node.callee, node.arguments[0]))
          this.found.push({ ...literal, style: "dynamic" });
        break;
      case "Identifier":
        if (node.name === "require" && this.#loaders.escapes(parent, key)) this.#addComputed(parent, "require");
    }
  }

  #readCall(call: CallExpression): void {
    const name = dottedName(call.callee);
    if (this.#readAmdCall(call, name)) return;
    if (this.#loaders.is(call.callee) || GETS_BUILT_IN.test(name)) this.#add(call, call.arguments[0], "require");
    else if (IMPORTS_BY_GLOB.test(name)) this.#addComputed(call, "dynamic", globPatterns(call));
    else if (name === "require.context") this.#addComputed(call, "dynamic", contextPatterns(call));
    else if (INDIRECT_REQUIRE.test(name)) this.#addComputed(call, "dynamic");
  }

  /** Reads `define(["a"], …)` and `require(["a"], …)`. Returns false for any other call. */
  #readAmdCall(call: CallExpression, name: string): boolean {
    const [first, second] = call.arguments;
    const list = [first, second].find((argument) => argument?.type === "ArrayExpression");
    const isDefine = name === "define" && !this.#ownsDefine;
    const isRequire = name === "require" && list === first;
    if (!list || !(isDefine || isRequire)) return false;
    for (const id of list.elements) {
      if (!id || AMD_BUILT_INS.has(stringOf(id) ?? "")) continue;
      if (isRequire || stringOf(id) !== undefined) this.#add(call, id, "require");
    }
    return true;
  }

  /** Adds an import for each string that `source` can be, or else a computed one. */
  #add(site: Node, source: Node | undefined, style: ImportStyle, types?: Found["types"]): void {
    const literals = source && literalsOf(source);
    if (literals) for (const literal of literals) this.found.push({ ...literal, style, types });
    else this.#addComputed(site, style, source && this.#mayBeBundled(site) ? templatePattern(source) : undefined);
  }

  /** `patterns` are the globs that bound what it may load, if there are any. */
  #addComputed({ start, end }: Node, style: ImportStyle, patterns?: string[]): void {
    const specifier = this.#text.slice(start, Math.min(end, start + MAX_SHOWN_LENGTH)).replace(/\s+/g, " ");
    this.found.push({ specifier, style, computed: true, patterns, start, end });
  }

  #mayBeBundled(site: Node): boolean {
    // Attributes, such as `{ with: { type: "json" } }`, are what Node asks for.
    if (site.type === "ImportExpression" && site.options) return false;
    return !BUNDLER_IGNORES.test(this.#text.slice(site.start, site.end));
  }
}

function isTopLevelFunction(name: string, node: Node, parent: Node): boolean {
  return node.type === "FunctionDeclaration" && node.id?.name === name && parent.type === "Program";
}

/** The values that a node exports. */
function exportedBy(node: Node): Node[] {
  if (node.type === "ExportDefaultDeclaration") return [node.declaration];
  if (node.type === "AssignmentExpression" && /^(?:module\.)?exports\b/.test(dottedName(node.left))) {
    if (node.right.type !== "ObjectExpression") return [node.right];
    // `require` itself is noticed wherever it is a property's value.
    const values = node.right.properties.flatMap((property) => (property.type === "Property" ? property.value : []));
    return values.filter((value) => dottedName(value) !== "require");
  }
  if (node.type !== "ExportNamedDeclaration" || node.source) return [];
  if (node.declaration?.type !== "VariableDeclaration") return node.specifiers.map(({ local }) => local);
  return node.declaration.declarations.flatMap(({ init }) => init ?? []);
}

/** `new Function("name", "return import(name)")` is how TypeScript that compiles to CommonJS keeps a real `import()`. */
function evaluatesImport(node: Node): boolean {
  if (node.type !== "CallExpression" && node.type !== "NewExpression") return false;
  const code = /^(?:eval|Function)$/.test(dottedName(node.callee)) ? node.arguments.at(-1) : undefined;
  if (!code) return false;
  const text = code.type === "TemplateLiteral" ? code.quasis.map(({ value }) => value.raw).join() : stringOf(code);
  return /\b(?:import|require)\s*\(/.test(text ?? "");
}

/** The names under which a file can call `require`. Scopes are not told apart, which errs towards finding more. */
class Loaders {
  readonly #names = new Set(["require", "__non_webpack_require__", ...HOLDERS.map((holder) => `${holder}.require`)]);
  /** The names of `createRequire`. */
  readonly #makers = new Set(["createRequire"]);
  /** The file has something of its own called `require`, as UMD wrappers and bundles do. */
  #shadowed = false;

  constructor(nodes: Visit[]) {
    for (const [node, parent, key] of nodes) {
      if (node.type === "ImportSpecifier" && dottedName(node.imported) === "createRequire")
        this.#makers.add(node.local.name);
      if (node.type === "Property" && parent.type === "ObjectPattern" && dottedName(node.key) === "createRequire")
        this.#makers.add(dottedName(node.value));
      if (node.type === "Property" && parent.type === "ObjectPattern" && dottedName(node.key) === "require")
        this.#names.add(dottedName(node.value));
      // At the top of a file it hides the real one everywhere. Whatever it calls in turn is found there.
      if (isTopLevelFunction("require", node, parent)) this.#names.delete("require");
      this.#shadowed ||= bindsRequire(node, parent, key);
    }
    for (const [node] of nodes) {
      if (node.type === "VariableDeclarator" && node.init && this.is(node.init)) this.#names.add(dottedName(node.id));
      if (node.type === "AssignmentExpression" && this.is(node.right)) this.#names.add(dottedName(node.left));
    }
    this.#names.delete("");
  }

  is(wrapped: Node): boolean {
    const node = valuePart(wrapped);
    if (node.type === "ConditionalExpression") return this.is(node.consequent) || this.is(node.alternate);
    if (node.type === "LogicalExpression") return this.is(node.left) || this.is(node.right);
    if (node.type !== "CallExpression") return this.#names.has(dottedName(node));
    if (dottedName(node.callee) === "eval") return node.arguments.some((code) => stringOf(code) === "require");
    return this.#makers.has(dottedName(node.callee).replace(/.*\./, ""));
  }

  /** A `require` of the file's own, as a bundle has, loads only what the file holds. */
  isReal(node: Node): boolean {
    return this.is(node) && !(this.#shadowed && dottedName(node) === "require");
  }

  /** Whether `require`, standing here, is passed on as a value, so that its calls cannot be seen. */
  escapes(parent: Node, key: string): boolean {
    if (this.#shadowed || HARMLESS_PARENTS.test(parent.type)) return false;
    if (parent.type === "Property") return key === "value";
    return key === "arguments" || key === "elements" || key === "argument";
  }
}

function bindsRequire(node: Node, parent: Node, key: string): boolean {
  if (node.type === "Property") return parent.type === "ObjectPattern" && dottedName(node.value) === "require";
  if (node.type !== "Identifier" || node.name !== "require" || parent.type.startsWith("TS")) return false;
  if (parent.type === "VariableDeclarator")
    return key === "id" && parent.init?.type !== "CallExpression" && !!parent.init;
  return key === "params" || key === "id" || (key === "local" && parent.type !== "ExportSpecifier");
}

/** In source order. It does not recurse, since generated code nests deeply. */
function everyNode(program: Program): Visit[] {
  const nodes: Visit[] = [];
  const stack: Visit[] = [[program, program, ""]];
  for (let visit = stack.pop(); visit; visit = stack.pop()) {
    nodes.push(visit);
    const node = visit[0];
    const below: Visit[] = [];
    for (const key in node) {
      const value: unknown = node[key as keyof Node];
      if (typeof value !== "object" || value === null) continue;
      if (Array.isArray(value)) {
        for (const item of value) if (item?.type) below.push([item, node, key]);
      } else if ("type" in value) below.push([value as Node, node, key]);
    }
    for (let last = below.pop(); last; last = below.pop()) stack.push(last);
  }
  return nodes;
}

function typesOf(kind: string | null | undefined, specifiers: object[] = [], key = ""): Found["types"] {
  if (kind === "type") return "always";
  const marked = specifiers.every((specifier) => (specifier as Record<string, unknown>)[key] === "type");
  return marked && specifiers.length > 0 ? "inline" : undefined;
}

/** The part of an expression that gives its value, as `require` in `(0, require)`. */
function valuePart(wrapped: Node): Node {
  let node = unwrapped(wrapped);
  while (node.type === "SequenceExpression") node = unwrapped(node.expressions.at(-1) as Node);
  return node;
}

/** `a.b.c` for a name or a short chain of members, and otherwise `""`. */
function dottedName(wrapped: Node, depth = 0): string {
  const node = wrapped.type === "Identifier" ? wrapped : valuePart(wrapped);
  if (node.type === "Identifier") return node.name;
  if (node.type === "ThisExpression") return "this";
  if (node.type === "MetaProperty") return `${node.meta.name}.${node.property.name}`;
  if (node.type !== "MemberExpression" || depth > 3) return "";
  const property = node.computed ? stringOf(node.property) : dottedName(node.property);
  return property ? `${dottedName(node.object, depth + 1)}.${property}` : "";
}

type Literal = Pick<Found, "specifier" | "start" | "end">;

/** Every string that an argument can be, or nothing if it is computed. */
function literalsOf(argument: Node): Literal[] | undefined {
  const literals: Literal[] = [];
  const pending = [argument];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const node = valuePart(next);
    const specifier = stringOf(node);
    if (specifier !== undefined) literals.push({ specifier, start: node.start, end: node.end });
    else if (node.type === "ConditionalExpression") pending.push(node.alternate, node.consequent);
    else if (isRequireResolve(node)) pending.push(...node.arguments);
    else return undefined;
  }
  return literals;
}

function isRequireResolve(node: Node): node is CallExpression {
  return node.type === "CallExpression" && dottedName(node.callee) === "require.resolve" && node.arguments.length === 1;
}

/** The script of `new Worker(new URL("./a.js", import.meta.url))`, which bundlers follow like an import. */
function workerScript(callee: Node, url: Node | undefined): Literal[] {
  if (!/^(?:Shared)?Worker$/.test(dottedName(callee)) || url?.type !== "NewExpression") return [];
  const [script, base] = url.arguments;
  if (!script || !base || dottedName(url.callee) !== "URL" || dottedName(base) !== "import.meta.url") return [];
  // In a URL, `a.js` means `./a.js`.
  return (literalsOf(script) ?? []).map((literal) => ({
    ...literal,
    specifier: literal.specifier.replace(/^(?![./]|\w+:)/, "./"),
  }));
}
