// The functions, calls and exports of a snapshot. Each file is scanned once for each blob, and a name that starts at
// an import is then followed into the file that exports it, through any re-exports.
import { charge, stopIfOutOfWork } from "../../base/platform/work.js";
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { resolverOfGraph } from "../imports/graph.js";
import { languageOf } from "../imports/scan.js";
import { isSourceFile } from "../resolve/paths.js";
import {
  type CallFact,
  type CodeFacts,
  type FunctionFact,
  HTTP_METHOD,
  NO_FACTS,
  type Origin,
  type Reached,
} from "./facts.js";
import { scanCode } from "./scanner.js";

const SPACE = "code-facts";
/** Files are read this many at a time, which bounds memory. */
const BATCH = 256;
/** In units of work: to scan a byte, and to load a file's facts and follow the names in them. */
const WORK = { byte: 1, file: 1500 } as const;
const MAX_EXPORTS_FOLLOWED = 200;

/** What a pattern with `in "module"` is matched against. */
export interface ModulePath {
  /** A package's specifier, or a tracked file's path from the root. */
  module: string;
  /** From its exports or its top-level variables. A package's default export is the package itself. */
  path: string[];
  tracked: boolean;
}

export interface Linked {
  /** Dotted names, those from other files included. The first is the one to show. */
  names: string[];
  modules: ModulePath[];
  /** Some names are missing, since there are more than the limit. */
  incomplete?: true;
  /** A file that it comes from and that does not parse, so that any names which it has there are missing. */
  unparsed?: string;
}

export type LinkedCall = Omit<CallFact, keyof Reached> & Linked;

const indexes = new WeakMap<Snapshot, CodeIndex>();

export function codeIndexOf(snapshot: Snapshot, cache: Cache): CodeIndex {
  const index = indexes.get(snapshot) ?? new CodeIndex(snapshot, cache);
  indexes.set(snapshot, index);
  return index;
}

export class CodeIndex {
  readonly #snapshot: Snapshot;
  readonly #cache: Cache;
  readonly #facts = new Map<string, CodeFacts>();
  readonly #targets = new Map<string, Omit<ModulePath, "path">[]>();
  readonly #providers = new Map<string, string[]>();

  constructor(snapshot: Snapshot, cache: Cache) {
    this.#snapshot = snapshot;
    this.#cache = cache;
  }

  /** How many files have been asked for, whether they were scanned or found in the cache. */
  get size(): number {
    return this.#facts.size;
  }

  /** Scans these files in few round trips to git. Any other is scanned when it is first asked for. */
  load(files: readonly string[]): void {
    const unscanned = files.filter((file) => !this.#recall(file));
    for (let at = 0; at < unscanned.length; at += BATCH) {
      const batch = unscanned.slice(at, at + BATCH);
      const blobs = this.#snapshot.readMany(batch);
      for (const [index, file] of batch.entries()) {
        const bytes = blobs[index] ?? new Uint8Array();
        stopIfOutOfWork();
        charge(bytes.length * WORK.byte);
        const facts = scanCode(file, bytes);
        this.#cache.set(SPACE, this.#keyOf(file), facts);
        this.#facts.set(file, facts);
      }
    }
  }

  /** What is absent, a link or no source file has no facts. */
  factsOf(file: string): CodeFacts {
    if (!this.#facts.has(file)) this.load([file]);
    return this.#facts.get(file) as CodeFacts;
  }

  callsIn(file: string): LinkedCall[] {
    return this.factsOf(file).calls.map((call) => ({ ...call, ...this.link(file, call) }));
  }

  /** Its functions, and those of its exports that turn out to be other names for a function. */
  functionsIn(file: string): FunctionFact[] {
    return this.factsOf(file).functions.flatMap((fact) => this.#settled(file, fact, new Set()) ?? []);
  }

  /**
   * The calls that a function makes: in its body, in the callbacks there, and in the functions of its file that those
   * call. Nothing if it is another name for a function of another file.
   */
  callsMadeBy(file: string, fact: FunctionFact): CallFact[] | undefined {
    const { functions, calls } = this.factsOf(file);
    const namedBy = ({ specifier, path }: Origin): FunctionFact[] =>
      specifier === undefined ? functions.filter((one) => one.within === undefined && one.name === path.join(".")) : [];
    const reached = new Set([fact]);
    const made: CallFact[] = [];
    for (const { aliasOf, start, end } of reached) {
      if (aliasOf?.specifier !== undefined) return undefined;
      const inside = aliasOf ? [] : calls.filter((call) => start <= call.start && call.end <= end);
      made.push(...inside);
      const origins = aliasOf ? [aliasOf] : inside.flatMap((call) => call.origins);
      for (const next of origins.flatMap(namedBy)) if (aliasOf || !next.aliasOf) reached.add(next);
    }
    return made;
  }

  /** The names that it exports, with those of the tracked files that it exports all of. */
  exportsOf(file: string): { names: string[]; unparsed?: string } {
    const files = this.#starredBy(file);
    const names = files.flatMap((one) =>
      this.factsOf(one).exports.filter((name) => one === file || name !== "default"),
    );
    return { names: [...new Set(names)], unparsed: files.find((one) => this.factsOf(one).fault) };
  }

  /** Every name of a value that `file` reaches in these ways. */
  link(file: string, reached: Reached): Linked {
    const names = new Set(reached.names);
    const modules = new Map<string, ModulePath>();
    let incomplete = reached.incomplete;
    let unparsed: string | undefined;
    const pending = reached.origins.flatMap((origin) => this.#modulePathsOf(file, origin));
    for (const one of pending) {
      const { module, path, tracked } = one;
      const key = `${module}\0${path.join(".")}`;
      if (modules.has(key)) continue;
      if (modules.size >= MAX_EXPORTS_FOLLOWED) {
        incomplete = true;
        break;
      }
      modules.set(key, one);
      if (!tracked) names.add([module, ...path].join("."));
      if (path.length > 0 && path[0] !== "default") names.add(path.join("."));
      if (!tracked) continue;
      if (this.factsOf(module).fault) unparsed ??= module;
      for (const held of this.#heldBy(module, path)) {
        for (const name of held.names) names.add(name);
        pending.push(...held.origins.flatMap((origin) => this.#modulePathsOf(module, origin)));
        incomplete ||= held.incomplete;
      }
    }
    const shown = this.#packageName(file, reached);
    return { names: [...new Set([...shown, ...names])], modules: [...modules.values()], incomplete, unparsed };
  }

  /** A default or namespace import of a package goes by the package's own name. */
  #packageName(file: string, { names, origins }: Reached): string[] {
    const [origin] = origins;
    if (origin?.specifier === undefined || names[0] === origin.path.join(".")) return [];
    const [target] = this.#modulePathsOf(file, origin);
    const isWhole = target && !target.tracked && names[0]?.split(".").length === target.path.length + 1;
    return isWhole ? [[target.module, ...target.path].join(".")] : [];
  }

  #modulePathsOf(file: string, { specifier, path }: Origin): ModulePath[] {
    if (specifier === undefined) {
      // A top-level variable also goes by the names under which it is exported.
      const exportedAs = this.factsOf(file).exportedValues.flatMap((value) =>
        value.origins.some((own) => own.specifier === undefined && own.path.join(".") === path[0]) ? [value.path] : [],
      );
      const paths = [path, ...exportedAs.map((start) => [...start, ...path.slice(1)])];
      return paths.map((one) => ({ module: file, path: one, tracked: true }));
    }
    return this.#resolve(file, specifier).map((target) => {
      const isModuleItself = path[0] === "default" && !(target.tracked && this.#exportsDefault(target.module));
      if (isModuleItself) return { ...target, path: path.slice(1) };
      return { ...target, path: path.length === 0 && target.tracked ? ["default"] : path };
    });
  }

  #exportsDefault(file: string): boolean {
    return this.factsOf(file).exports.includes("default");
  }

  /** What a path from a tracked file's exports holds, in that file's terms. */
  #heldBy(file: string, path: string[]): Reached[] {
    const { exports, exportedValues, exportsAllOf } = this.factsOf(file);
    const [name = ""] = path;
    if (!exports.includes(name))
      return exportsAllOf.length === 0
        ? []
        : [{ names: [], origins: this.#providersOf(file, name).map((specifier) => ({ specifier, path })) }];
    return exportedValues
      .filter((value) => value.path.every((key, index) => key === path[index]))
      .map((value) => {
        const rest = path.slice(value.path.length);
        const origins = value.origins.map((origin) => ({ ...origin, path: [...origin.path, ...rest] }));
        return { ...value, names: value.names.map((start) => [start, ...rest].join(".")), origins };
      });
  }

  /** The specifiers of a file's `export *` that have this name, or else those of which that cannot be told. */
  #providersOf(file: string, name: string): string[] {
    const key = `${file}\0${name}`;
    const known = this.#providers.get(key);
    if (known) return known;
    const { exportsAllOf } = this.factsOf(file);
    const reaches = (specifier: string, test: (facts: CodeFacts) => unknown): boolean =>
      this.#resolve(file, specifier).some(({ module }) =>
        this.#starredBy(module).some((one) => test(this.factsOf(one))),
      );
    const certain = exportsAllOf.filter((specifier) => reaches(specifier, ({ exports }) => exports.includes(name)));
    const providers = certain.length > 0 ? certain : exportsAllOf;
    this.#providers.set(key, providers);
    return providers;
  }

  /** A file, and the tracked files that it exports all of, directly or not. */
  #starredBy(file: string): string[] {
    const files = new Set([file]);
    for (const one of files)
      for (const specifier of this.factsOf(one).exportsAllOf)
        for (const { module, tracked } of this.#resolve(one, specifier)) if (tracked) files.add(module);
    return [...files];
  }

  #resolve(file: string, specifier: string): Omit<ModulePath, "path">[] {
    const key = `${file}\0${specifier}`;
    const known = this.#targets.get(key);
    if (known) return known;
    const { targets } = resolverOfGraph(this.#snapshot, this.#cache).resolve(file, specifier, "import");
    const files = targets.filter(({ kind }) => kind === "file").map(({ name }) => ({ module: name, tracked: true }));
    const isPackage = files.length === 0 || targets.some(({ kind }) => kind === "package");
    const found = isPackage ? [...files, { module: specifier, tracked: false }] : files;
    this.#targets.set(key, found);
    return found;
  }

  /** An alias takes on the wrappers of the function that it names, and is nothing if it names none and is no route. */
  #settled(file: string, fact: FunctionFact, seen: Set<FunctionFact>): FunctionFact | undefined {
    if (!fact.aliasOf) return fact;
    if (seen.has(fact)) return undefined;
    seen.add(fact);
    for (const { module, path, tracked } of this.link(file, { names: [], origins: [fact.aliasOf] }).modules) {
      const dotted = path.join(".");
      const functions = tracked ? this.factsOf(module).functions : [];
      const named = functions.find((one) => one.name === dotted && one.within === undefined && one !== fact);
      const target = named && this.#settled(module, named, seen);
      if (!target) continue;
      const options = [...fact.options, ...target.options];
      return { ...fact, wrappers: [...fact.wrappers, ...target.wrappers], options };
    }
    return HTTP_METHOD.test(fact.name ?? "") ? fact : undefined;
  }

  #keyOf(file: string): string {
    return `${this.#snapshot.entry(file)?.id}.${languageOf(file)}`;
  }

  #recall(file: string): boolean {
    if (this.#facts.has(file)) return true;
    charge(WORK.file);
    const isScanned = isSourceFile(file) && this.#snapshot.entry(file)?.kind === "file";
    const facts = isScanned ? this.#cache.get<CodeFacts>(SPACE, this.#keyOf(file)) : NO_FACTS;
    if (facts) this.#facts.set(file, facts);
    return facts !== undefined;
  }
}
