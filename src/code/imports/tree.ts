// Finds every form of import in a syntax tree: declarations, `require` and its aliases, `import()`, AMD, globs and
// workers.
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

type Visit = [node: Node, parent: Node, key: string];

export function importsInTree(program: Program, text: string): Found[] {
  const nodes = everyNode(program);
  const loaders = new Loaders(nodes);
  const found: Found[] = [];
  const computed = ({ start, end }: Node, style: ImportStyle, patterns?: string[]): void => {
    const specifier = text.slice(start, Math.min(end, start + MAX_SHOWN_LENGTH)).replace(/\s+/g, " ");
    found.push({ specifier, style, computed: true, patterns, start, end });
  };
  const add = (site: Node, source: Node | undefined, style: ImportStyle, types?: Found["types"]): void => {
    const literals = source && literalsOf(source);
    // With such a comment the bundler leaves the import alone, and attributes are what Node asks for.
    const isBundled = (): boolean =>
      !(site.type === "ImportExpression" && site.options) &&
      !/@vite-ignore|(?:webpack|turbopack)Ignore/.test(text.slice(site.start, site.end));
    if (!literals) computed(site, style, source && isBundled() ? templatePattern(source) : undefined);
    for (const literal of literals ?? []) found.push({ ...literal, style, types });
  };
  // A function of the file's own is not AMD's `define`, whatever it is called with.
  const ownsDefine = nodes.some(
    ([node, parent]) => node.type === "FunctionDeclaration" && node.id?.name === "define" && parent?.type === "Program",
  );
  const readCall = (call: CallExpression): void => {
    const [first, second] = call.arguments;
    const name = dottedName(call.callee);
    const list = [first, second].find((argument) => argument?.type === "ArrayExpression");
    const isAmdDefine = name === "define" && !ownsDefine;
    const isAmdRequire = name === "require" && list === first;
    if (list && (isAmdDefine || isAmdRequire)) {
      for (const id of list.elements) {
        if (!id || AMD_BUILT_INS.has(stringOf(id) ?? "")) continue;
        if (isAmdRequire || stringOf(id) !== undefined) add(call, id, "require");
      }
    } else if (loaders.is(call.callee) || /(?:^|\.)getBuiltinModule$/.test(name)) add(call, first, "require");
    else if (/^import\.meta\.glob|^Astro\.glob$/.test(name)) computed(call, "dynamic", globPatterns(call));
    else if (name === "require.context") computed(call, "dynamic", contextPatterns(call));
    else if (/^require\.(?:call|apply|bind)$/.test(name)) computed(call, "dynamic");
  };

  for (const [node, parent, key] of nodes) {
    // Other files could load anything through it.
    if (exportedBy(node).some((value) => loaders.isReal(value))) computed(node, "require");
    if (evaluatesImport(node)) computed(node, "dynamic");
    switch (node.type) {
      case "ImportDeclaration":
        add(node, node.source, "import", typesOf(node.importKind, node.specifiers, "importKind"));
        break;
      case "ExportNamedDeclaration":
        if (node.source) add(node, node.source, "import", typesOf(node.exportKind, node.specifiers, "exportKind"));
        break;
      case "ExportAllDeclaration":
        add(node, node.source, "import", typesOf(node.exportKind));
        break;
      case "TSImportEqualsDeclaration":
        if (node.moduleReference.type === "TSExternalModuleReference")
          add(node, node.moduleReference.expression, "require", typesOf(node.importKind));
        break;
      case "TSImportType":
        add(node, node.source, "import", "always");
        break;
      case "TSModuleDeclaration":
        if (stringOf(node.id)?.startsWith(".")) add(node, node.id, "import", "always");
        break;
      case "ImportExpression":
        add(node, node.source, "dynamic");
        break;
      case "CallExpression":
        readCall(node);
        break;
      case "NewExpression":
        for (const literal of workerScript(node.callee, node.arguments[0]))
          found.push({ ...literal, style: "dynamic" });
        break;
      case "Identifier":
        if (node.name === "require" && loaders.escapes(parent, key)) computed(parent, "require");
    }
  }
  return found;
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
      if (node.type === "FunctionDeclaration" && node.id?.name === "require" && parent.type === "Program")
        this.#names.delete("require");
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
    else if (
      node.type === "CallExpression" &&
      dottedName(node.callee) === "require.resolve" &&
      node.arguments.length === 1
    )
      pending.push(...node.arguments);
    else return undefined;
  }
  return literals;
}

/** The script of `new Worker(new URL("./a.js", import.meta.url))`, which bundlers follow like an import. */
function workerScript(callee: Node, url: Node | undefined): Literal[] {
  if (!/^(?:Shared)?Worker$/.test(dottedName(callee)) || url?.type !== "NewExpression") return [];
  const [script, base] = url.arguments;
  if (!script || !base || dottedName(url.callee) !== "URL" || dottedName(base) !== "import.meta.url") return [];
  return (literalsOf(script) ?? []).map((literal) => ({
    ...literal,
    specifier: literal.specifier.replace(/^(?![./]|\w+:)/, "./"),
  }));
}
