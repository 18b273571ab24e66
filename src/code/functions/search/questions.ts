// The questions that linking asks about a repository as a whole, such as which files import a name.
//
// They are answered from text scans, with no parser. So a cached result that rests on some answers can be checked
// against another commit quickly, by asking again.

import type { Cache } from "../../../repo/cache.js";
import type { Snapshot } from "../../../repo/snapshot.js";
import { remembered } from "../../resolve/files.js";
import { rootedAt } from "../../resolve/paths.js";
import { indexFiles } from "./file-index.js";
import { ImportGraph } from "./import-graph.js";
import type { Use } from "./import-uses.js";
import { memberWritesIn } from "./member-writes.js";
import { patchSignsIn } from "./patch-signs.js";

/** Paths are from the project's root. A question with a yes or a no is answered by one item or by none. */
export type Question =
  /** The importers, tests aside. One whose import cannot be followed has `UNCERTAIN` in front. */
  | { kind: "importers"; file: string; names: string[]; use: Use }
  /** Each sign of a patched built-in, as its dotted name, a space and the file. */
  | { kind: "patch signs" }
  /** Whether `other` is no test, and may be loaded into a process that loads `file`. */
  | { kind: "runs with"; file: string; other: string }
  /** The files on a chain of imports from `file` to `other`. */
  | { kind: "between"; file: string; other: string }
  /** Whether `file`, or something that it imports, is one of `others`, or has a match for all of some set of regexes. */
  | { kind: "reaches"; file: string; others: string[]; regexes: string[][] }
  /**
   * Each write to a member of one of these names, as the name, a space and a file that is no test. That file must load
   * `file` or spell one of `owners`. With no `owners`, it need only share a process with `file`.
   */
  | { kind: "member writes"; file: string; names: string[]; ofFunctions: boolean; owners?: string[] }
  /** Whether an import with a computed path may load `file`. */
  | { kind: "loaded by pattern"; file: string }
  /** The Prisma schemas. */
  | { kind: "schemas" };

type QuestionOf<Kind> = Extract<Question, { kind: Kind }>;

export type Ask = (question: Question) => string[];

export const UNCERTAIN = "\0";

const repositories = new WeakMap<Snapshot, Repository>();

/** The snapshot must not be one that records its reads, since this reads every file. */
export function answer(snapshot: Snapshot, cache: Cache, question: Question): string[] {
  const repository = repositories.get(snapshot) ?? new Repository(snapshot, cache);
  repositories.set(snapshot, repository);
  return repository.answer(question);
}

class Repository {
  readonly #snapshot: Snapshot;
  readonly #cache: Cache;
  readonly #answers = new Map<string, string[]>();
  readonly #texts = new Map<string, string>();
  readonly #matches = new Map<string, Map<string, boolean>>();
  #importGraph: ImportGraph | undefined;

  constructor(snapshot: Snapshot, cache: Cache) {
    this.#snapshot = snapshot;
    this.#cache = cache;
  }

  get #graph(): ImportGraph {
    this.#importGraph ??= new ImportGraph(this.#snapshot, this.#cache);
    return this.#importGraph;
  }

  answer(question: Question): string[] {
    return remembered(this.#answers, JSON.stringify(question), () => this.#compute(question));
  }

  #compute(question: Question): string[] {
    const { toTop, fromTop } = rootedAt(this.#snapshot.prefix);
    const yesIf = (holds: boolean): string[] => (holds ? ["yes"] : []);
    switch (question.kind) {
      case "importers": {
        const importers = this.#graph.importersOf(toTop(question.file), question.names, question.use);
        return [...new Set(importers.map(({ file, uncertain }) => (uncertain ? UNCERTAIN : "") + fromTop(file)))];
      }
      case "patch signs":
        return [...this.#signs()].flatMap(([file, signs]) => signs.map((sign) => `${sign} ${fromTop(file)}`));
      case "schemas":
        return [...this.#signs().keys()].filter((file) => file.endsWith(".prisma")).map(fromTop);
      case "runs with": {
        const other = toTop(question.other);
        return yesIf(this.#graph.isProduction(other) && this.#graph.mayRunTogether(toTop(question.file), other));
      }
      case "member writes":
        return this.#memberWrites(question);
      case "loaded by pattern":
        return yesIf(this.#graph.isLoadedByPattern(toTop(question.file)));
      case "between":
        return this.#graph.between(toTop(question.file), toTop(question.other)).map(fromTop);
      case "reaches":
        return yesIf(this.#reaches(question));
    }
  }

  #memberWrites({ file: home, names, ofFunctions, owners }: QuestionOf<"member writes">): string[] {
    const { toTop, fromTop } = rootedAt(this.#snapshot.prefix);
    const writesByFile = indexFiles(this.#snapshot, this.#cache, "member writes", memberWritesIn);
    return [...writesByFile].flatMap(([file, all]) => {
      const writes = all.filter(([name, isFunction]) => names.includes(name) && (isFunction || !ofFunctions));
      if (writes.length === 0 || !this.#graph.isProduction(file)) return [];
      if (!this.#mayHoldInstance(file, toTop(home), owners)) return [];
      return writes.map(([name]) => `${name} ${fromTop(file)}`);
    });
  }

  #reaches({ file, others, regexes }: QuestionOf<"reaches">): boolean {
    const { toTop } = rootedAt(this.#snapshot.prefix);
    const closure = this.#graph.closureOf(toTop(file));
    if (others.some((other) => closure.has(toTop(other)))) return true;
    const files = [...closure];
    const hasComputedImport = files.some((each) => this.#graph.specifiersIn(each).includes(undefined));
    return hasComputedImport || regexes.some((all) => all.every((regex) => this.#anyMatches(files, regex)));
  }

  /** Whether `file` may hold an instance of a class that is declared in `home`. `owners` are the names of its classes. */
  #mayHoldInstance(file: string, home: string, owners: string[] | undefined): boolean {
    if (!owners) return this.#graph.mayRunTogether(home, file);
    const spellsOwner = owners.some((name) => this.#anyMatches([file], `\\b${name.replaceAll("$", "\\$")}\\b`));
    return spellsOwner || this.#graph.closureOf(file).has(home);
  }

  /** Schemas are listed here too, which spares a second pass over the repository. */
  #signs(): ReadonlyMap<string, string[]> {
    return indexFiles(this.#snapshot, this.#cache, "patch signs", (text, name) => {
      if (name.endsWith(".prisma")) return [];
      const signs = patchSignsIn(text);
      return signs.length > 0 ? signs : undefined;
    });
  }

  #anyMatches(files: string[], source: string): boolean {
    const whole = this.#snapshot.at("");
    const regex = new RegExp(source);
    const known = remembered(this.#matches, source, () => new Map());
    const textOf = (file: string): string => remembered(this.#texts, file, () => whole.text(file) ?? "");
    return files.some((file) => remembered(known, file, () => regex.test(textOf(file))));
  }
}
