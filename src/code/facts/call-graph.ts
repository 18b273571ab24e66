// Which units of a snapshot name which. It is worked out only as far as it is asked, from the cached facts of each file.

import { once } from "../../base/once.js";
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { AUTOMATICALLY_IMPORTED, mayBeAliasOf } from "../functions/search/import-graph.js";
import { answer, type Question } from "../functions/search/questions.js";
import { remembered } from "../resolve/files.js";
import { isInNuxtProject } from "../resolve/nuxt.js";
import { type CodeIndex, codeIndexOf, type Linked } from "./code-index.js";
import { type CallFact, COMPUTED, type Reached, type SourceRange, type UnitFact, type UseFact } from "./facts.js";
import { importWordsFor, spellsAny, Words } from "./words.js";

export interface Unit extends UnitFact {
  file: string;
  /** Unique in its file, and the same after edits elsewhere. */
  key: string;
  /** The statement that it is a part of. */
  statement?: Unit;
}

/** A call, or a use of something as a value. */
export interface Reference extends SourceRange, Linked {
  unit: Unit;
  isCall: boolean;
  isWritten?: true;
}

export interface Referrers {
  references: Reference[];
  /** The files that may hold more, and do not parse. */
  unparsed: string[];
  /** Each name that it is exported under, with the file that does so. */
  exports: { file: string; name: string }[];
}

/** Where something may be mentioned, under its own names or under those that it is exported as. */
export interface Search {
  files: string[];
  isSpelt(reached: Reached): boolean;
  exports: Referrers["exports"];
}

const MAY_BE_TEST = /test|spec|bench|mocks|e2e|stories|\.cy\./i;
/** Before more files than this are read for a name such as `POST`, the imports are asked whether any can mean it. */
const MAX_FILES_UNASKED = 40;
const INDIRECT_CALL = /\.(?:call|apply|bind)$/;

const graphs = new WeakMap<Snapshot, CallGraph>();

export function callGraphOf(snapshot: Snapshot, cache: Cache): CallGraph {
  const graph = graphs.get(snapshot) ?? new CallGraph(snapshot, cache);
  graphs.set(snapshot, graph);
  return graph;
}

const endsIn = ({ names }: Pick<Linked, "names">, member: string): boolean =>
  names.some((name) => name.replace(INDIRECT_CALL, "").endsWith(`.${member}`));

/** `this[name]`, which may be any method. */
export const isAnyOwnMethod = ({ names }: Pick<Linked, "names">): boolean =>
  names.some((name) => name.replace(INDIRECT_CALL, "") === `this.${COMPUTED}`);

export class CallGraph {
  readonly index: CodeIndex;
  readonly #snapshot: Snapshot;
  readonly #cache: Cache;
  readonly #units = new Map<string, Unit[]>();
  readonly #references = new Map<string, Map<CallFact | UseFact, Reference | undefined>>();
  readonly #referrers = new Map<string, Referrers>();
  readonly #withWord = new Map<string, string[]>();
  readonly #methods = new Map<string, Unit[]>();
  readonly #words = once(() => new Words(this.#snapshot, this.#cache));

  constructor(snapshot: Snapshot, cache: Cache) {
    this.#snapshot = snapshot;
    this.#cache = cache;
    this.index = codeIndexOf(snapshot, cache);
  }

  /** How many source files there are. */
  get fileCount(): number {
    return this.#words().fileCount;
  }

  /** A file is a test if it is named like one, and only tests import it. */
  isTest(file: string): boolean {
    if (!MAY_BE_TEST.test(file)) return false;
    return answer(this.#snapshot, this.#cache, { kind: "runs with", file, other: file }).length === 0;
  }

  /** Whether an import with a computed path, such as ``import(`./jobs/${name}.js`)``, may load a file. */
  isLoadedByPattern(file: string): boolean {
    return answer(this.#snapshot, this.#cache, { kind: "loaded by pattern", file }).length > 0;
  }

  /** The paths into a file's exports that a reference may be, by an alias that nothing explains or by Nuxt's automatic imports. */
  unresolvedPathsTo(file: string, { names, modules }: Linked): string[][] {
    const aliased = modules.filter(({ module, tracked }) => !tracked && mayBeAliasOf(module, file));
    const isAutomatic =
      modules.length === 0 &&
      AUTOMATICALLY_IMPORTED.test(file) &&
      isInNuxtProject((config) => this.#snapshot.entry(config) !== undefined, file);
    return isAutomatic ? names.map((name) => name.split(".")) : aliased.map(({ path }) => path);
  }

  unitsIn(file: string): Unit[] {
    return remembered(this.#units, file, () => {
      const counts = new Map<string, number>();
      let last: Unit | undefined;
      return this.index.factsOf(file).units.map((fact) => {
        const name = fact.kind === "statement" ? `=${fact.name}` : fact.name;
        const count = (counts.get(name) ?? 0) + 1;
        counts.set(name, count);
        const statement = fact.kind !== "statement" && last && fact.end <= last.end ? last : undefined;
        const unit = { ...fact, file, statement, key: count > 1 ? `${name} ${count}` : name };
        if (fact.kind === "statement") last = unit;
        return unit;
      });
    });
  }

  /** Following a reference into other files scans those, so `wanted` picks by what its own file says. */
  referencesIn(file: string, wanted: (fact: CallFact | UseFact) => boolean = () => true): Reference[] {
    const { calls, uses } = this.index.factsOf(file);
    const linked = (fact: CallFact | UseFact): Reference | undefined => {
      const { start, end, line, column, endColumn } = fact;
      const unit = this.unitsIn(file).findLast((each) => each.start <= start && end <= each.end);
      const isCall = "args" in fact;
      const isWritten = isCall ? undefined : fact.isWritten;
      return unit && { start, end, line, column, endColumn, unit, isCall, isWritten, ...this.index.link(file, fact) };
    };
    // Files with the same content share their facts, so each file has a table of its own.
    const known = remembered(this.#references, file, () => new Map());
    return [...calls.filter(wanted), ...uses.filter(wanted)].flatMap(
      (fact) => remembered(known, fact, () => linked(fact)) ?? [],
    );
  }

  referencesOf(unit: Unit): Reference[] {
    const inside = this.referencesIn(unit.file, ({ start, end }) => unit.start <= start && end <= unit.end);
    return inside.filter((reference) => reference.unit === unit);
  }

  /** Starts from some words, and adds each name under which a file exports something that `leadsTo` accepts. */
  search(start: string[], leadsTo: (value: Linked) => boolean, home?: string): Search {
    const words = new Set(start);
    const isPrivate = home !== undefined && this.#isPrivate(home, start);
    const filesWith = (spelt: string[]): string[] => (isPrivate ? [] : this.#shipped(spelt));
    const files = new Set([...(home === undefined ? [] : [home]), ...filesWith(start)]);
    const exports: Search["exports"] = [];
    const judged = new Set<object>();
    for (let known = 0; known < words.size; ) {
      known = words.size;
      const isSpelt = spellsAny(words);
      for (const file of files)
        for (const value of this.index.factsOf(file).exportedValues) {
          if (judged.has(value) || !(file === home || isSpelt(value))) continue;
          judged.add(value);
          const own = { specifier: undefined, path: value.path };
          if (!leadsTo(this.index.link(file, { ...value, origins: [...value.origins, own] }))) continue;
          const name = value.path.at(-1) as string;
          exports.push({ file, name });
          const added = name === "default" ? importWordsFor(file) : [name];
          for (const word of added) words.add(word);
          for (const user of filesWith(added)) files.add(user);
        }
    }
    return { files: [...files], isSpelt: spellsAny(words), exports };
  }

  /** The units that make up the top-level names which a reference starts at. */
  namedBy({ modules }: Linked): Unit[] {
    return modules.flatMap(({ module, path: [name], tracked }) => {
      if (!tracked) return [];
      const { exports } = this.index.factsOf(module);
      const isWhole = name === undefined || name === COMPUTED || (name === "default" && !exports.includes(name));
      return this.unitsIn(module).filter(({ declares }) => (isWhole ? declares.length > 0 : declares.includes(name)));
    });
  }

  /** The fields of classes that are given a value whose name ends in one of these words. */
  fieldsHolding(words: string[]): (Linked & { field: string })[] {
    const files = [...new Set(words.flatMap((word) => this.#filesWith(`=${word}`)))].filter(
      (file) => !this.isTest(file),
    );
    this.index.load(files);
    return files.flatMap((file) =>
      this.index.factsOf(file).fields.map((fact) => ({ ...this.index.link(file, fact), field: fact.field })),
    );
  }

  /** The calls, tests aside, that go through a field of this name, as `this.model.findMany` does. */
  callsThrough(field: string): Reference[] {
    const goesThrough = ({ names }: Reached): boolean => names.some((name) => name.includes(`.${field}.`));
    return this.#shipped([field]).flatMap((file) => this.referencesIn(file, goesThrough));
  }

  /** The methods that a reference may stand for, by its last name alone. */
  methodsNamedBy(reference: Reference): Unit[] {
    const methodsIn = (files: string[], member: string): Unit[] => {
      this.index.load(files);
      return files.flatMap((file) => this.unitsIn(file).filter(({ method }) => method === member));
    };
    return membersNamedBy(reference).flatMap((member) =>
      member.startsWith("#")
        ? methodsIn([reference.unit.file], member)
        : remembered(this.#methods, member, () => methodsIn(this.filesDeclaring(member), member)),
    );
  }

  /** The methods of its own file that a reference through `this` may stand for. */
  ownMethodsNamedBy(reference: Reference): Unit[] {
    const isNamed = ({ method }: Unit): boolean =>
      method !== undefined && (isAnyOwnMethod(reference) || reference.names.includes(`this.${method}`));
    return this.unitsIn(reference.unit.file).filter(isNamed);
  }

  /** The files that may declare a method of this name. None of them is read. */
  filesDeclaring(method: string): string[] {
    return this.#filesWith(`(${method}`);
  }

  /** The files that spell one of these words, alone or as a member. None of them is read. */
  filesSpelling(words: string[]): string[] {
    const spellings = words.flatMap((word) => (/^[/\]]/.test(word) ? word : [word, `.${word}`]));
    return [...new Set(spellings.flatMap((word) => this.#filesWith(word)))];
  }

  /** The files that have to be read to find the users of a file's top-level names. None of them is read. */
  filesMentioning(file: string, names: string[]): string[] {
    return this.#isPrivate(file, names) ? [file] : this.filesSpelling([...names, ...importWordsFor(file)]);
  }

  /** The references, tests aside, that may stand for a method by its name alone. */
  callsOfMethod({ file, method = "" }: Unit): Omit<Referrers, "exports"> {
    const files = method.startsWith("#") ? [file] : this.#shipped([method]);
    const references = files.flatMap((one) => this.referencesIn(one, (fact) => endsIn(fact, method)));
    return {
      references: references.filter((reference) => !isForeign(reference)),
      unparsed: files.filter((one) => this.index.factsOf(one).fault),
    };
  }

  /** The references, tests aside, to a file's top-level names. With no names, the file is data such as JSON. */
  referrersOf(file: string, names: string[]): Referrers {
    return remembered(this.#referrers, `${file}\0${names.join()}`, () => {
      const leadsHere = ({ modules }: Linked): boolean =>
        modules.some(({ module, path: [name] }) => {
          const isWhole = name === undefined || name === COMPUTED || name === "default";
          return (
            module === file && (isWhole ? this.#isWhole(file, name, names) : names.includes(name) || names.length === 0)
          );
        });
      // An importer of the whole module, or of its default export, need not spell any of the names.
      const imports = importWordsFor(file);
      const words = [...names.filter((name) => name !== "default"), ...imports];
      const { files, isSpelt, exports } = this.search(words, leadsHere, file);
      const stem = new Set(imports.flatMap((word) => this.#filesWith(word)));
      // In `import("./sites").then((sites) => sites.wipe(id))`, only the last name tells.
      const mayLeadHere = (reference: Reference): boolean =>
        reference.modules.length === 0 &&
        stem.has(reference.unit.file) &&
        this.index.factsOf(reference.unit.file).importsLate === true &&
        names.some((name) => endsIn(reference, name) || reference.names.includes(name));
      const isUnresolved = (reference: Reference): boolean =>
        this.unresolvedPathsTo(file, reference).some(([name = ""]) => names.includes(name));
      const references = files.flatMap((one) => this.referencesIn(one, isSpelt));
      return {
        references: references.filter((each) => leadsHere(each) || mayLeadHere(each) || isUnresolved(each)),
        unparsed: files.filter((one) => this.index.factsOf(one).fault),
        exports,
      };
    });
  }

  /** Whether these words are common, and no other file imports anything from this one, as none does from a route. */
  #isPrivate(file: string, words: string[]): boolean {
    const { exports: names, exportsAllOf } = this.index.factsOf(file);
    if (names.length === 0 || exportsAllOf.length > 0 || this.filesSpelling(words).length <= MAX_FILES_UNASKED)
      return false;
    const question: Question = { kind: "importers", file, names: [...names, ...words, "default"], use: "takes" };
    return answer(this.#snapshot, this.#cache, question).length === 0;
  }

  #isWhole(file: string, name: string | undefined, names: string[]): boolean {
    const hasDefault = name === "default" && this.index.factsOf(file).exports.includes("default");
    return !hasDefault || names.includes("default");
  }

  #shipped(words: string[]): string[] {
    const files = this.filesSpelling(words).filter((file) => !this.isTest(file));
    this.index.load(files);
    return files;
  }

  #filesWith(word: string): string[] {
    return remembered(this.#withWord, word, () => this.#words().filesSpelling(word));
  }
}

/** The names of the methods that a reference may stand for. */
export function membersNamedBy(reference: Reference): string[] {
  if (isForeign(reference) || reference.isWritten) return [];
  const members = reference.names.flatMap((name) => name.replace(INDIRECT_CALL, "").split(".").slice(1).slice(-1));
  return [...new Set(members)];
}

/** A Prisma client's methods and the standard library's are no tracked class's. */
function isForeign({ names }: Linked): boolean {
  return names.some((name) =>
    /(?:^|\.)PrismaClient\.|^(?:Object|Array|Promise|JSON|Math|Reflect|console)\.\w+$/.test(name),
  );
}
