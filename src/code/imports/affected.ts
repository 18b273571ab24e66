// Finds the files whose imports a change alters, including files that it does not touch.
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { isSourceFile } from "../resolve/paths.js";
import { importDisturbance } from "./disturbance.js";
import { type FileImports, importsOf } from "./graph.js";
import { EVERY_SOURCE, Outline, type OutlineScope } from "./outline.js";

export interface Outlines {
  before: Outline;
  after: Outline;
}

export class ImportChange {
  readonly #base: Snapshot;
  readonly #head: Snapshot;
  readonly #cache: Cache;
  readonly #scope: OutlineScope;
  readonly #touched: Set<string>;
  #disturbs: boolean | undefined;
  #outlines: Promise<Outlines> | undefined;

  constructor(base: Snapshot, head: Snapshot, cache: Cache, scope: OutlineScope = EVERY_SOURCE) {
    this.#base = base;
    this.#head = head;
    this.#cache = cache;
    this.#scope = scope;
    this.#touched = new Set(base.differences(head));
  }

  /** Whether an import of an untouched file could now lead elsewhere. */
  disturbs(): boolean {
    if (this.#disturbs === undefined) {
      const { everything, stems, ifSettings } = importDisturbance(this.#base, this.#head, this.#cache, [
        ...this.#touched,
      ]);
      this.#disturbs = everything || stems.size + ifSettings.length > 0;
    }
    return this.#disturbs;
  }

  outlines(): Promise<Outlines> {
    this.#outlines ??= Outline.of(this.#base, this.#cache, this.#scope).then(async (before) => ({
      before,
      after: await before.movedTo(this.#head),
    }));
    return this.#outlines;
  }

  /** The head's source files in the scope that were added or edited, or in which some import now leads elsewhere. */
  async importers(): Promise<string[]> {
    const touched = this.#touched;
    const counts = (file: string): boolean =>
      isSourceFile(file) && this.#scope.includes(file) && (this.#head.entry(file)?.kind ?? "directory") !== "directory";
    const edited = [...touched].filter(counts);
    if (!this.disturbs()) return edited;
    const suspects = (await this.outlines()).after.redone.filter((file) => !touched.has(file) && counts(file));
    const before = await importsOf(this.#base, this.#cache, suspects);
    const after = await importsOf(this.#head, this.#cache, suspects);
    return [...edited, ...suspects.filter((_, index) => meaningOf(before[index]) !== meaningOf(after[index]))];
  }
}

function meaningOf(facts: FileImports | undefined): string {
  return JSON.stringify(
    facts?.imports.map(({ targets, typeOnly, problem, workspace, doubt }) => [
      targets,
      typeOnly,
      problem,
      workspace,
      doubt,
    ]),
  );
}
