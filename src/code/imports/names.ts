// Lists the names that a file exports, and those that it uses without declaring them. `automatic.ts` matches the two.
//
// The result is plain JSON, and is cached by the file's blob id.
import type { Node, Program } from "oxc-parser";
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { boundBy, exportsAllIn, exportsIn } from "../facts/exports.js";
import { descend, keyOf } from "../nodes.js";
import { readScopes } from "../scopes.js";
import { parseSource } from "../syntax.js";
import { shifted, splitComponent } from "./markup.js";
import { languageOf, type Position, positionsIn } from "./scan.js";
import { MAX_SOURCE_BYTES } from "./scan-files.js";
import { isComponentTag, templateUses } from "./vue-template.js";

export interface NameUse {
  name: string;
  as: "value" | "type" | "tag";
}

export type FoundUse = NameUse & { start: number; end: number };

export interface Names {
  /** The first use of each name. */
  uses: (NameUse & Position)[];
  exports: string[];
  /** The specifiers of `export * from`. */
  stars: string[];
}

const SPACE = "names";
const NO_NAMES: Names = { uses: [], exports: [], stars: [] };

export function namesOf(snapshot: Snapshot, cache: Cache, file: string): Names {
  const entry = snapshot.entry(file);
  if (entry?.kind !== "file") return NO_NAMES;
  const key = `${entry.id}.${languageOf(file)}`;
  const known = cache.get<Names>(SPACE, key);
  if (known) return known;
  const names = namesIn(file, snapshot.text(file) ?? "");
  cache.set(SPACE, key, names);
  return names;
}

/** A script that does not parse gives no names. The scan of its imports reports that. */
function namesIn(file: string, text: string): Names {
  const language = languageOf(file);
  if (text.length > MAX_SOURCE_BYTES || /^(?:svelte|astro|mdx)$/.test(language)) return NO_NAMES;
  const scripts = language === "vue" ? splitComponent(text, "vue").scripts : [{ language, start: 0, end: text.length }];
  const names: Names = { uses: [], exports: [], stars: [] };
  const declared = new Set<string>();
  const found: FoundUse[] = [];
  for (const script of scripts) {
    const program = parseSource(
      `script.${script.language === "dts" ? "d.ts" : script.language}`,
      text.slice(script.start, script.end),
    );
    if ("reason" in program) continue;
    readTopLevel(program, names, declared);
    for (const use of scriptUses(program)) found.push(shifted(use, script.start));
  }
  if (language === "vue") for (const use of templateUses(text, scripts)) found.push(use);
  const position = positionsIn(text);
  const seen = new Set<string>();
  for (const { name, as, start, end } of found.sort((a, b) => a.start - b.start)) {
    const isDeclared = declared.has(name) || (as === "tag" && declared.has(pascalCase(name)));
    if (isDeclared || seen.has(`${as} ${name}`)) continue;
    seen.add(`${as} ${name}`);
    names.uses.push({ name, as, ...position(start, end) });
  }
  return names;
}

function pascalCase(tag: string): string {
  return tag.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase());
}

function scriptUses(program: Program): FoundUse[] {
  const uses: FoundUse[] = [];
  const add = (node: Node, name: string | undefined, as: NameUse["as"]): void => {
    if (name !== undefined) uses.push({ name, as, start: node.start, end: node.end });
  };
  for (const { node } of readScopes(program).free) add(node, keyOf(node, false), "value");
  descend(program, true, (node) => {
    if (node.type === "TSTypeReference" && node.typeName.type === "Identifier") add(node, node.typeName.name, "type");
    if (node.type === "JSXOpeningElement" && node.name.type === "JSXIdentifier" && isComponentTag(node.name.name))
      add(node.name, node.name.name, "tag");
    if (node.type === "CallExpression" && keyOf(node.callee, false) === "resolveComponent") {
      const [tag] = node.arguments;
      if (tag) add(tag, keyOf(tag, true), "tag");
    }
    if (node.type === "ImportDeclaration" && isNuxtIndex(node.source.value)) {
      for (const item of node.specifiers) {
        if (item.type !== "ImportSpecifier") continue;
        const isType = node.importKind === "type" || item.importKind === "type";
        const as = node.source.value === "#components" ? "tag" : "value";
        add(item, keyOf(item.imported, false), isType && as === "value" ? "type" : as);
      }
    }
    return true;
  });
  return uses;
}

/** These two modules export all that Nuxt would import automatically. */
function isNuxtIndex(specifier: string): boolean {
  return specifier === "#imports" || specifier === "#components";
}

/** Notes the exports, and the names that the file's other script and its template can see. */
function readTopLevel(program: Program, { exports, stars }: Names, declared: Set<string>): void {
  for (const statement of program.body) {
    const declaration = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
    if (statement.type === "ImportDeclaration" && !isNuxtIndex(statement.source.value))
      for (const { local } of statement.specifiers) declared.add(local.name);
    else if (declaration) for (const { name } of boundBy(declaration)) declared.add(name);
  }
  // Nuxt imports nothing from `module.exports`.
  const body = program.body.filter(({ type }) => type.startsWith("Export"));
  exports.push(...exportsIn({ ...program, body }).map(({ name }) => name));
  stars.push(...exportsAllIn(program));
}
