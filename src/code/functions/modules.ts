// Resolves names across the modules of a snapshot.
//
// It follows imports, re-exports and `export *` until it reaches a definition, a namespace, or something that is not
// tracked. Files are parsed only when a look-up needs them.

import type { Assertion } from "../../ir/bundle.js";
import { describeExport } from "../../ir/export-path.js";
import type { Span } from "../../ir/span.js";
import type { ExportPath, Expr, ObjectMember } from "../../ir/syntax.js";
import { rewrite } from "../../ir/walk.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { remembered } from "../resolve/files.js";
import { folderOf, join } from "../resolve/paths.js";
import { type Resolver, resolverFor } from "../resolve/resolver.js";
import { assertionCall, importedAssertion, memberOf } from "./assertions.js";
import { buildsExports, listedExports } from "./commonjs.js";
import { COMPUTED_IMPORT, DEFAULT, type Definition, fileOf, type Import, idOf, type Module, nameOf } from "./module.js";
import { lowerOnce, readOnce } from "./module-cache.js";
import { keyOf, literal, member, unsupported } from "./nodes.js";
import { Prisma } from "./prisma.js";
import type { Schema } from "./prisma-schema.js";
import { LOWERED_FILE } from "./top-level.js";

export type Meaning =
  /** A definition, or with `path` a property below it. */
  { kind: "binding"; id: string; path: string[] } | { kind: "namespace"; file: string } | Outside;

export interface Outside {
  kind: "outside";
  what: string;
  /** Absent if it is not known to have a value at all. */
  origin?: ExportPath;
  /** The other packages that it may come from, through `export *`. */
  aliases?: ExportPath[];
  /** It may be tracked code: in a file that was not to be read, or one that could not be. */
  skipped?: "unread" | "unreadable";
  /** The place of a fault that leaves it with no value. */
  at?: Span;
  assertion?: Assertion;
}

/** Pass this as `mayRead` to keep a look-up to the files that have been read already. */
export const NO_READING = false;

/** Matches the ways in which a file can export a name without spelling it out. */
const MAY_EXPORT_UNNAMED = /export\s*(?:\*|\/)|\\u[\d{]{4}\w*\s*[=(]|\bexports\b/;

const MAX_ALIASES = 16;

export class Modules {
  readonly read: Map<string, Module> = new Map();
  readonly snapshot: Snapshot;
  readonly prisma: Prisma;
  readonly #findSchemas: () => string[];
  readonly #resolver: Resolver;
  readonly #barrels = new Map<string, boolean>();
  readonly #texts = new Map<string, string>();
  readonly #files = new Map<string, string | undefined>();
  readonly #meanings = new Map<string, Meaning>();

  constructor(snapshot: Snapshot, findSchemas: () => string[] = () => snapshot.match(["**/*.prisma"])) {
    this.snapshot = snapshot;
    this.prisma = new Prisma(snapshot, findSchemas);
    this.#findSchemas = findSchemas;
    this.#resolver = resolverFor(snapshot);
  }

  /** The modules of the same snapshot, with none of them read yet. */
  apart(): Modules {
    return new Modules(this.snapshot, this.#findSchemas);
  }

  get(file: string): Module {
    return remembered(this.read, file, () =>
      file.endsWith(".prisma")
        ? this.prisma.schema(file).module
        : lowerOnce(file, this.snapshot.entry(file)?.id ?? "", () => this.#text(file)),
    );
  }

  definition(id: string): Definition {
    return this.get(fileOf(id)).definitions.get(nameOf(id)) as Definition;
  }

  fileFor(importer: string, { specifier, style }: Pick<Import, "specifier" | "style">): string | undefined {
    return remembered(this.#files, `${importer}\0${specifier}\0${style}`, () =>
      this.#resolver.fileThatRuns(importer, specifier, style),
    );
  }

  #text(file: string): string {
    // Code may import an image, which there is no need to read.
    return remembered(this.#texts, file, () => (LOWERED_FILE.test(file) ? readOnce(this.snapshot, file) : ""));
  }

  /** What a top-level name of a module stands for. */
  local(file: string, name: string, mayRead = true, seen: Set<string> = new Set()): Meaning {
    const module = this.get(file);
    if (module.definitions.has(name)) return { kind: "binding", id: idOf(file, name), path: [] };
    const imported = module.imports.get(name);
    return imported ? this.#imported(file, imported, mayRead, seen) : withoutValue(`\`${name}\`, which has no value`);
  }

  /** What a module exports under a name; nothing if it has no such export. */
  exported(file: string, name: string, mayRead = true, seen: Set<string> = new Set()): Meaning | undefined {
    if (seen.has(idOf(file, name))) return undefined;
    seen.add(idOf(file, name));
    if (!this.read.has(file) && !mayRead) return skippedExport(file, name, "unread");
    const module = this.get(file);
    if (module.problem) return skippedExport(file, name, "unreadable", `\`${file}\`, which ${module.problem.reason}`);
    if (module.commonJs || (module.exports.size + module.stars.length === 0 && buildsExports(module)))
      return this.#commonJs(module, name, mayRead, seen);
    if (name === "*") return { kind: "namespace", file };
    const own = module.exports.get(name);
    if (typeof own === "string") return this.local(file, own, mayRead, seen);
    if (own) return this.#imported(file, own, mayRead, seen);
    return name === "default" ? undefined : this.#starred(module, name, mayRead, seen);
  }

  /** The names that a module exports, as far as tracked files say. */
  exportNames(file: string, mayRead = true, seen: Set<string> = new Set()): string[] {
    if (seen.has(file) || (!this.read.has(file) && !mayRead)) return [];
    seen.add(file);
    const module = this.get(file);
    const starred = module.stars.flatMap((specifier) => {
      const source = this.fileFor(file, { specifier, style: "import" });
      return source ? this.exportNames(source, mayRead, seen).filter((name) => name !== "default") : [];
    });
    const whole = module.exports.get("*");
    const value = typeof whole === "string" ? module.definitions.get(whole)?.value : undefined;
    const members = value?.kind === "object" ? value.members : undefined;
    const listed = members?.flatMap((each) => (each.kind === "property" ? (keyOf(each.key) ?? []) : []));
    const own = [...module.exports.keys()].flatMap((name) => (name === "*" ? (listed ?? "default") : name));
    return [...new Set([...own, ...starred])];
  }

  /** What an expression stands for, if it is a top-level name or a member of a namespace. */
  meaningOf(expr: Expr, mayRead = true): Meaning | undefined {
    if (expr.kind === "binding")
      return this.#remembered(expr.id, () => this.local(fileOf(expr.id), nameOf(expr.id), mayRead));
    const key = expr.kind === "member" ? keyOf(expr.key) : undefined;
    if (expr.kind !== "member" || key === undefined) return undefined;
    const object = this.meaningOf(expr.object, mayRead);
    if (object?.kind === "outside") return this.#enumBelow(object, key, expr.at.file);
    if (object?.kind !== "namespace") return undefined;
    const { file } = object;
    return this.#remembered(`${file}\0${key}`, () => this.exported(file, key, mayRead) ?? unexported(key, file));
  }

  /** What a name stands for in the end, through statements such as `const Base = models.Base`. */
  ultimate(meaning: Meaning | undefined, depth = 0): Meaning | undefined {
    if (meaning?.kind !== "binding" || depth > MAX_ALIASES) return meaning;
    const behind = this.aliased(this.definition(meaning.id).value, depth + 1);
    return meaning.path.reduce((object, key) => this.#below(object, key, depth), behind) ?? meaning;
  }

  /** Like `ultimate`, for an expression. It reads no further files. */
  aliased(expr: Expr, depth = 0): Meaning | undefined {
    if (expr.kind === "await") return this.aliased(expr.operand, depth);
    if (expr.kind === "member") return this.#below(this.aliased(expr.object, depth), keyOf(expr.key), depth);
    const [only] = expr.kind === "call" && expr.callee.kind === "function" ? expr.callee.fn.body : [];
    if (only?.kind === "return" && only.value) return this.aliased(only.value, depth);
    return this.ultimate(this.meaningOf(expr, NO_READING), depth);
  }

  #below(object: Meaning | undefined, key: string | undefined, depth: number): Meaning | undefined {
    if (key === undefined || object?.kind === "outside" || !object) return undefined;
    if (object.kind === "namespace") return this.ultimate(this.exported(object.file, key, NO_READING), depth + 1);
    const isWhole = this.get(fileOf(object.id)).exports.get("*") === nameOf(object.id);
    const exported = isWhole ? this.exported(fileOf(object.id), key, NO_READING) : undefined;
    return exported?.kind === "binding" && exported.path.length === 0 ? this.ultimate(exported, depth + 1) : undefined;
  }

  /** The same code, with each imported name replaced by what it stands for. */
  linked<T>(code: T, mayRead = true): T {
    return rewrite(code, (expr) => {
      const meaning = this.meaningOf(expr, mayRead);
      if (meaning?.kind === "namespace" && expr.kind === "binding" && expr.picked)
        return this.#picked(expr, expr.picked, mayRead);
      if (meaning || expr.kind !== "call") return meaning && expressionOf(meaning, expr);
      const assertion = this.#assertionOf(expr.callee, mayRead);
      return assertion && assertionCall(assertion, { ...expr, args: this.linked(expr.args, mayRead) });
    });
  }

  /** The part of a namespace that a pattern takes from it. */
  #picked(namespace: Expr, names: string[], mayRead: boolean): Expr {
    const { at } = namespace;
    const members = names.map((name): ObjectMember => {
      const value = this.linked(member(namespace, name), mayRead);
      return { kind: "property", key: literal(name, at), value };
    });
    return { kind: "object", members, at };
  }

  #remembered(key: string, find: () => Meaning): Meaning {
    const meaning = this.#meanings.get(key) ?? find();
    const isFinal = meaning.kind === "namespace" ? this.read.has(meaning.file) : !isUnread(meaning);
    if (isFinal) this.#meanings.set(key, meaning);
    return meaning;
  }

  #assertionOf(expr: Expr, mayRead: boolean): Assertion | undefined {
    const meaning = this.meaningOf(expr, mayRead);
    if (meaning || expr.kind !== "member") return meaning?.kind === "outside" ? meaning.assertion : undefined;
    const object = this.#assertionOf(expr.object, mayRead);
    return object && memberOf(object, keyOf(expr.key) ?? "");
  }

  #starred({ file, stars }: Module, name: string, mayRead: boolean, seen: Set<string>): Meaning | undefined {
    const candidates: Outside[] = [];
    for (const specifier of stars) {
      const source = this.fileFor(file, { specifier, style: "import" });
      const isKnown = source !== undefined && (mayRead || this.read.has(source) || this.#texts.has(source));
      if (isKnown && !this.#mayExport(source, name)) continue;
      const found = source
        ? (this.#generatedEnum(file, specifier, source, name) ?? this.exported(source, name, mayRead, seen))
        : this.#imported(file, { specifier, name, style: "import" }, mayRead, seen);
      if (found?.kind === "outside") candidates.push(found);
      else if (found) return found;
    }
    const tracked = candidates.find(isUnread) ?? candidates.find(({ skipped, origin }) => skipped || !origin);
    const [first, ...others] = candidates;
    if (tracked || !first || others.length === 0) return tracked ?? first;
    return { ...first, aliases: others.flatMap(({ origin }) => origin ?? []) };
  }

  #imported(file: string, source: Import, mayRead: boolean, seen: Set<string>): Meaning {
    const { specifier, name } = source;
    if (specifier === COMPUTED_IMPORT)
      return skippedExport(specifier, "*", "unreadable", "a module whose path is computed");
    const found = this.fileFor(file, source);
    if (found) {
      // What `import()` gives holds the exports of a CommonJS module, or the data of a JSON file, as its `default`.
      const isNamespace = source.style === "dynamic" || (!this.read.has(found) && !mayRead);
      if (name === "*" && isNamespace) return { kind: "namespace", file: found };
      const generated = this.#generatedEnum(file, specifier, found, name);
      return generated ?? this.exported(found, name, mayRead, seen) ?? unexported(name, found);
    }
    const origin = { module: specifier, path: pathOf(name) };
    const what = describeExport(origin);
    const { targets } = this.#resolver.resolve(file, specifier, source.style);
    const isPackage = targets.length > 0 && targets.every(({ kind }) => kind !== "file");
    const meaning: Outside = isPackage
      ? { kind: "outside", what, origin, assertion: importedAssertion(source) }
      : { kind: "outside", what, origin, skipped: "unreadable" };
    return enumIn(this.#schemasFor(file, specifier), name) ?? meaning;
  }

  #schemasFor(file: string, specifier: string): Schema[] {
    const [target] = this.#resolver.resolve(file, specifier).targets;
    const written = specifier.startsWith(".") ? join(folderOf(file), specifier) : undefined;
    const path = target && target.kind !== "package" ? target.name : written;
    return this.prisma.schemasFor(file, specifier, path);
  }

  /**
   * An enum of a generated Prisma client that is tracked. The client builds its exports as it runs, so the schema is
   * read instead.
   */
  #generatedEnum(file: string, specifier: string, found: string, name: string): Meaning | undefined {
    const mayBeClient = /(?:generated|prisma).*\.js$/.test(found);
    return mayBeClient ? enumIn(this.#schemasFor(file, specifier), name) : undefined;
  }

  /** `client.Role` or `$Enums.Role`, where the first is all or part of a Prisma client. */
  #enumBelow({ origin }: Outside, key: string, file: string): Meaning | undefined {
    if (!origin || !/^(?:\$Enums)?$/.test(origin.path.join("."))) return undefined;
    if (!/prisma|generated/.test(origin.module)) return undefined;
    const schemas = this.#schemasFor(file, origin.module);
    if (key !== "$Enums" || schemas.length === 0) return enumIn(schemas, key);
    const below = { module: origin.module, path: [key] };
    return { kind: "outside", what: describeExport(below), origin: below };
  }

  /** A quick test on the text, which saves parsing the files of a barrel that cannot export the name. */
  #mayExport(file: string, name: string): boolean {
    const module = this.read.get(file);
    if (module && !module.problem && !module.commonJs && module.exports.size > 0)
      return module.exports.has(name) || module.stars.length > 0;
    const text = this.#text(file);
    return text.includes(name) || remembered(this.#barrels, file, () => MAY_EXPORT_UNNAMED.test(text));
  }

  /** A name in `module.exports = { ...require("./a"), b }`, if the text shows where it comes from. */
  #spreadExport(module: Module, name: string, mayRead: boolean, seen: Set<string>): Meaning | undefined {
    const value = module.definitions.get(DEFAULT)?.value;
    if (value?.kind !== "object" || !value.members.some(({ kind }) => kind === "spread")) return undefined;
    for (const each of value.members.toReversed()) {
      if (each.kind === "spread") {
        const source = this.meaningOf(each.operand, mayRead);
        if (source?.kind !== "namespace") return undefined;
        const found = this.exported(source.file, name, mayRead, seen);
        if (found) return found;
      } else if ((keyOf(each.key) ?? name) === name)
        return each.kind === "property" && keyOf(each.key) ? this.meaningOf(each.value, mayRead) : undefined;
    }
    return undefined;
  }

  #commonJs(module: Module, name: string, mayRead: boolean, seen: Set<string>): Meaning | undefined {
    const { file, exports } = module;
    if (buildsExports(module))
      return skippedExport(file, name, "unreadable", `\`${file}\`, which builds its exports as it runs`);
    const whole = exports.get("*") as string | undefined;
    if (name === "*" || name === "default") {
      const isList = !whole || (whole === DEFAULT && listedExports(module) !== undefined);
      return isList ? { kind: "namespace", file } : this.local(file, whole, mayRead, seen);
    }
    const own = (exports.get(name) as string | undefined) ?? listedExports(module)?.get(name);
    if (own || !whole) return own ? this.local(file, own, mayRead, seen) : undefined;
    if (whole === DEFAULT && listedExports(module)) return undefined;
    const spread = whole === DEFAULT ? this.#spreadExport(module, name, mayRead, seen) : undefined;
    if (spread) return spread;
    const object = this.local(file, whole, mayRead, seen);
    if (object.kind === "namespace") return this.exported(object.file, name, mayRead, seen);
    if (object.kind === "binding") return { ...object, path: [...object.path, name] };
    const origin = object.origin && { ...object.origin, path: [...object.origin.path, name] };
    return origin ? { kind: "outside", what: describeExport(origin), origin, skipped: object.skipped } : object;
  }
}

/** The IR for what a name stands for. Linking later fills in `mayCall` for code that is skipped. */
export function expressionOf(meaning: Meaning, { at }: Pick<Expr, "at">): Expr {
  if (meaning.kind === "binding")
    return meaning.path.reduce<Expr>((object, key) => member(object, key), { kind: "binding", id: meaning.id, at });
  if (meaning.kind === "namespace") {
    const skipped = { what: `the module \`${meaning.file}\` as a value`, mayCall: [] };
    return { kind: "outside", module: meaning.file, path: [], skipped, at };
  }
  const { what, origin, aliases, skipped } = meaning;
  if (!origin) return unsupported(what, meaning.at ?? at);
  return {
    kind: "outside",
    ...origin,
    ...(aliases && { aliases }),
    ...(skipped && { skipped: { what, mayCall: [] } }),
    at,
  };
}

export function isUnread(meaning: Meaning | undefined): boolean {
  return meaning?.kind === "outside" && meaning.skipped === "unread";
}

export function skippedExport(file: string, name: string, skipped: Outside["skipped"], reason?: string): Outside {
  const origin = { module: file, path: pathOf(name) };
  const what = reason ?? `${describeExport(origin)}, which lies past the limit of the code that is followed`;
  return { kind: "outside", what, origin, skipped };
}

const pathOf = (name: string): string[] => (name === "*" || name === "default" || name === DEFAULT ? [] : [name]);
const withoutValue = (what: string, at?: Span): Meaning => ({ kind: "outside", what, at });
const unexported = (name: string, file: string): Meaning =>
  withoutValue(`\`${name}\`, which \`${file}\` does not export`);

/** Finds an enum in some schemas. If none has it but one does not parse, the result says so. */
function enumIn(schemas: Schema[], name: string): Meaning | undefined {
  const modules = schemas.map(({ module }) => module);
  const home = modules.find(({ definitions }) => definitions.has(name));
  if (home) return { kind: "binding", id: idOf(home.file, name), path: [] };
  const broken = /^(?:Prisma|PrismaClient|\$Enums|default|\*)$/.test(name)
    ? undefined
    : modules.find(({ problem }) => problem);
  if (!broken?.problem) return undefined;
  return withoutValue(
    `\`${name}\`, whose Prisma schema \`${broken.file}\` ${broken.problem.reason},`,
    broken.problem.at,
  );
}
