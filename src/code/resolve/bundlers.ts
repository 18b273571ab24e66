// Reads the aliases from the configuration of a bundler, Babel or a framework. The whole script is searched for places
// that set aliases, so it does not matter how it wraps, merges or exports its settings.
import type { Node } from "oxc-parser";
import { splitLines } from "../../base/text/decode.js";
import { chainOf, descend, keyOf } from "../nodes.js";
import type { Alias, AliasTable } from "./aliases.js";
import { ConfigScripts, type Expression, nameIn, TOP } from "./config-script.js";
import type { Files } from "./files.js";
import { below, join, nameOf } from "./paths.js";

const MAX_NESTING = 16;
/** The settings that hold aliases in any tool's configuration. */
const ALIAS_SETTING = /(?:^|\.)(?:(?:resolve|kit|webpack|source)\.alias|resolveAlias|extraNodeModules)$/;
const BABEL_PLUGIN = /^(?:babel-plugin-)?module-resolver$/;

/** `home` is the folder of the package that the file configures. */
export function bundlerAliases(files: Files, file: string, home: string): AliasTable {
  const reader = new AliasReader(files, file, home);
  reader.read();
  return reader.table;
}

class AliasReader {
  readonly table: AliasTable;
  readonly #scripts: ConfigScripts;
  readonly #home: string;
  /** The tool's name, such as `vite`. */
  readonly #tool: string;

  constructor(files: Files, file: string, home: string) {
    this.table = { file, scope: home, aliases: [], roots: [] };
    this.#scripts = new ConfigScripts(files, home);
    this.#home = home;
    this.#tool = /[a-z]+/.exec(nameOf(file))?.[0] ?? "";
  }

  read(): void {
    const scripts = new Set([this.#scripts.load(this.table.file)]);
    for (const script of scripts) {
      descend(script.program, "", (node, setting, key) => this.#visit({ script, node }, key === "key" ? "" : setting));
      for (const specifier of script.specifiers) scripts.add(this.#scripts.imported(script, specifier) ?? script);
    }
  }

  /** `setting` is the dotted name of what the node is part of. Returns that name for the node's own parts. */
  #visit({ script, node }: Expression, setting: string): string | undefined {
    const at = (part: Node): Expression => ({ script, node: part });
    if (node.type === "VariableDeclarator") return nameIn(node.id);
    if (node.type === "Property") {
      const name = `${setting}.${keyOf(node.key, node.computed)}`;
      // Vitest's settings stand in Vite's file, and their aliases lead to test doubles.
      if (name.endsWith(".test") && node.value.type === "ObjectExpression") return undefined;
      this.#setting(name, at(node.value));
      return name;
    }
    if (node.type === "AssignmentExpression") {
      const name = nameIn(node.left);
      if (node.left.type === "MemberExpression" && holdsAliases(node.left.object))
        this.#add(this.#keys(at(node.left.property), node.left.computed), at(node.right));
      else this.#setting(name, at(node.right));
      return name === "module.exports" ? "" : name;
    }
    if (node.type === "CallExpression") this.#call(at(node), node.callee, node.arguments);
    if (node.type === "ArrayExpression") this.#babelPlugin(node.elements.flatMap((item) => (item ? at(item) : [])));
    return setting;
  }

  #setting(name: string, value: Expression): void {
    const isNuxtAlias = this.#tool === "nuxt" && /^\w*(?:\.nitro)?\.alias$/.test(name);
    if (isNuxtAlias || ALIAS_SETTING.test(name)) this.#entries(value);
    else if (name.endsWith("resolve.modules")) this.#roots(value);
    else if (name.endsWith("kit.files.lib")) this.#add(["$lib", "$lib/*"], value);
    else if (this.#tool === "nuxt" && name === ".srcDir") this.#add(["~/*", "@/*"], value, true);
  }

  #call(call: Expression, callee: Node, given: Node[]): void {
    const [first, ...others] = given.map((node) => ({ ...call, node }));
    const names = chainOf(callee);
    if (!first) return;
    if (names.join(".") === "Object.assign" && holdsAliases(first.node)) for (const more of others) this.#entries(more);
    else if (call.script.imports.get(names.join("."))?.from === "@rollup/plugin-alias")
      for (const entries of this.#scripts.property(first, "entries")) this.#entries(entries);
    else if (callee.type === "MemberExpression" && holdsAliases(callee.object)) {
      if (names.at(-1) === "set" && others[0]) this.#add(this.#keys(first, true), others[0]);
      if (/^(?:push|unshift|merge)$/.test(names.at(-1) ?? ""))
        for (const more of [first, ...others]) this.#entries(more);
    }
  }

  /** Babel lists a plugin as `["module-resolver", { root, alias }]`. */
  #babelPlugin([plugin, options]: Expression[]): void {
    if (!plugin || !options || !/^(?:babel|package)/.test(this.#tool)) return;
    if (!this.#scripts.strings(plugin)?.some((name) => BABEL_PLUGIN.test(nameOf(name)))) return;
    for (const alias of this.#scripts.property(options, "alias")) this.#entries(alias);
    for (const root of this.#scripts.property(options, "root")) this.#roots(root);
  }

  #roots(value: Expression): void {
    for (const item of this.#items(value)) {
      const folders = this.#scripts.strings(item)?.filter((folder) => nameOf(folder) !== "node_modules");
      if (!folders) this.table.unread ??= this.#placeOf(item);
      for (const folder of folders ?? []) this.table.roots.push(this.#path(folder));
    }
  }

  /** A table is an object from names to targets, or a list of `{ find, replacement }`. */
  #entries(value: Expression, depth = 0): void {
    for (const table of this.#scripts.follow(value)) {
      const { node } = table;
      const at = (part: Node): Expression => ({ ...table, node: part });
      const [find] = this.#scripts.property(table, "find");
      const [replacement] = this.#scripts.property(table, "replacement");
      if (depth > MAX_NESTING) this.table.unread ??= this.#placeOf(table);
      else if (find && replacement) this.#add(this.#keys(find, true), replacement);
      else if (node.type === "SpreadElement") this.#entries(at(node.argument), depth + 1);
      else if (node.type === "ArrayExpression")
        for (const item of node.elements) item && this.#entries(at(item), depth + 1);
      else if (node.type === "ObjectExpression") {
        for (const property of node.properties) {
          if (property.type === "SpreadElement") this.#entries(at(property), depth + 1);
          else this.#add(this.#keys(at(property.key), property.computed), at(property.value));
        }
      } else if (!isOwnTable(node) && !isNothing(node)) this.table.unread ??= this.#placeOf(table);
    }
  }

  /** The patterns, each with at most one `*`, that an alias's name stands for. */
  #keys(key: Expression, computed: boolean): string[] | undefined {
    const { node } = computed ? (this.#scripts.follow(key)[0] ?? key) : key;
    if (node.type === "Literal" && "regex" in node)
      return node.regex.flags.includes("i") ? undefined : patternOfRegex(node.regex.pattern);
    const names = computed ? this.#scripts.strings(key) : [keyOf(node, false) ?? ""];
    const patterns = names?.map((name) => {
      if (name.startsWith("^")) return patternOfRegex(name);
      if (name.length > 1 && name.endsWith("$")) return [name.slice(0, -1)];
      if (name.includes("*")) return [name];
      return name.endsWith("/") ? [`${name}*`] : [name, `${name}/*`];
    });
    return patterns?.includes(undefined) ? undefined : (patterns as string[][] | undefined)?.flat();
  }

  #add(keys: string[] | undefined, value: Expression, isPath = this.#tool === "svelte"): void {
    if (!keys) {
      this.table.unread ??= this.#placeOf(value);
      return;
    }
    // webpack takes `false` for an empty module, and Turbopack an object with a target for each condition.
    const choices = this.#items(value).flatMap((item) => (isNothing(item.node) ? [] : this.#conditions(item)));
    const values = choices.map((choice) => this.#scripts.strings(choice));
    const unread = values.includes(undefined) ? this.#placeOf(value) : undefined;
    const replacements = values.flatMap((each) => each ?? []);
    for (const key of keys) {
      const alias: Alias = { key, paths: [], names: [], unread };
      for (const written of replacements) {
        const target = withStar(key, written);
        if (isPath || /^[./]|^(?:src|app|lib)(?:\/|$)/.test(target)) alias.paths.push(this.#path(target));
        else alias.names.push(target);
      }
      this.table.aliases.push(alias);
    }
  }

  #conditions(value: Expression): Expression[] {
    if (value.node.type !== "ObjectExpression") return [value];
    return value.node.properties.map((part) => ({ ...value, node: part.type === "Property" ? part.value : part }));
  }

  /** The value itself, or each of a list. */
  #items(value: Expression): Expression[] {
    return this.#scripts.follow(value).flatMap((each) => {
      if (each.node.type !== "ArrayExpression") return each;
      return each.node.elements.flatMap((node) => (node ? { ...each, node } : []));
    });
  }

  /** From the repository's top. Vite takes `/src` to start at the project's folder. */
  #path(written: string): string {
    const inRepository = below(TOP, written);
    return inRepository === undefined ? join(this.#home, `./${written}`) : join("", `./${inRepository}`);
  }

  #placeOf({ script, node }: Expression): { file: string; line: number } {
    return { file: script.file, line: splitLines(`${script.text.slice(0, node.start)} `).length };
  }
}

/** Whether the expression names a table of aliases, as `config.resolve.alias` does, or a chain of calls on one. */
function holdsAliases(node: Node): boolean {
  if (node.type === "CallExpression") {
    const { callee } = node;
    return callee.type === "MemberExpression" && chainOf(callee).at(-1) === "set" && holdsAliases(callee.object);
  }
  return /^alias(?:es)?$/.test(chainOf(node).at(-1) ?? "");
}

/** `...config.resolve.alias` repeats what the tool already has, and so adds no alias. */
function isOwnTable(node: Node): boolean {
  return nameIn(node).endsWith("resolve.alias");
}

function isNothing(node: Node): boolean {
  return node.type === "Literal" ? !node.value : nameIn(node) === "undefined";
}

/** The target with a `*` where the rest of the specifier goes. */
function withStar(key: string, written: string): string {
  const target = written.replace(/[$\\]1/, "*");
  if (!key.includes("*") || target.includes("*")) return target;
  return key.endsWith("/*") && !target.endsWith("/") ? `${target}/*` : `${target}*`;
}

/** The regular expressions that aliases are written with: a fixed start, perhaps with one group for the rest. */
function patternOfRegex(source: string): string[] | undefined {
  const match = /^\^?((?:\\\W|[^\\^$.*+?()[\]{}|])+)(\(\.[*+]\)\$?|\(\?=\\?\/\)|\$)?$/.exec(source);
  if (!match) return undefined;
  const start = (match[1] ?? "").replace(/\\(.)/g, "$1");
  if (match[2] === "$") return [start];
  return [match[2]?.startsWith("(?=") ? `${start}/*` : `${start}*`];
}
