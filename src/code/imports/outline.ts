// An outline is a compact form of the whole import graph: for each file, the numbers of the files that it loads.
//
// It is small enough to load from the cache on every commit. It is then moved to the current snapshot by redoing only
// the files that changed, and those whose imports might now resolve differently. For that, it keeps short hashes of the
// stems (file names without extension) that each file's imports looked up.
import { ProvisoError } from "../../base/findings/finding.js";
import { hashOf } from "../../base/text/hash.js";
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { type Disturbance, isNamedAsSettings } from "../resolve/invalidation.js";
import { isSourceFile } from "../resolve/paths.js";
import { importDisturbance } from "./disturbance.js";
import { type FileImports, importsOf, resolverOfGraph, sourceFilesOf } from "./graph.js";

/** The source files that an outline must hold. It also holds all that they reach at run time. */
export interface OutlineScope {
  key: string;
  includes(file: string): boolean;
  files(snapshot: Snapshot): string[];
}

export const EVERY_SOURCE: OutlineScope = {
  key: "everything",
  includes: (file) => !file.startsWith("../") && !/(?:^|\/)node_modules\//.test(file),
  files: sourceFilesOf,
};

interface Stored {
  tree: string;
  files: string[];
  runs: (number[] | null)[];
  stems: string[];
  settings: string[];
}

/** An outline is stored again once this many of its files have had to be redone. */
const MAX_REDONE_BEFORE_STORING = 48;
const CODE_LENGTH = 4;
const SPACE = "outline";

/** Numbers for files. It only grows, so that outlines which descend from one another can share it. */
class Numbering {
  readonly files: string[];
  readonly #numbers = new Map<string, number>();

  constructor(files: string[]) {
    this.files = [...files];
    for (let number = 0; number < files.length; number++) this.#numbers.set(files[number] as string, number);
  }

  find(file: string): number | undefined {
    return this.#numbers.get(file);
  }

  of(file: string): number {
    const number = this.#numbers.get(file) ?? this.files.push(file) - 1;
    this.#numbers.set(file, number);
    return number;
  }
}

export class Outline {
  readonly snapshot: Snapshot;
  readonly numbering: Numbering;
  /** By file number, the files that it loads at run time; nothing for a file that is not outlined. */
  readonly runs: (number[] | null | undefined)[];
  /** The files that were outlined anew since the outline that this one was moved from. */
  readonly redone: string[] = [];
  readonly #stems: string[];
  /** The files that were looked for as settings under other names. It only grows, so descendants share it. */
  readonly #settings: Set<string>;
  readonly #scope: OutlineScope;
  readonly #cache: Cache;
  #redoneSinceStored = 0;

  private constructor(
    snapshot: Snapshot,
    cache: Cache,
    scope: OutlineScope,
    from: Pick<Outline, "numbering" | "runs">,
    stems: string[],
    settings: Set<string>,
  ) {
    this.snapshot = snapshot;
    this.#cache = cache;
    this.#scope = scope;
    this.numbering = from.numbering;
    this.runs = [...from.runs];
    this.#stems = [...stems];
    this.#settings = settings;
  }

  /**
   * The same whatever the cache holds, but for files outside the scope that nothing reaches any more. A later run can
   * start only from a state that git has, so for one that may exist in memory alone, name a `committed` one near it.
   */
  static async of(
    snapshot: Snapshot,
    cache: Cache,
    scope: OutlineScope,
    committed: Snapshot = snapshot,
  ): Promise<Outline> {
    const key = hashOf(snapshot.prefix, scope.key);
    const recent = latest.get(cache) ?? new Map<string, Outline>();
    latest.set(cache, recent);
    const outline = await Outline.#moved(snapshot, cache, scope, recent.get(key), cache.get<Stored>(SPACE, key));
    if (outline.#redoneSinceStored >= MAX_REDONE_BEFORE_STORING) {
      const kept = committed.id === snapshot.id ? outline : await outline.movedTo(committed);
      cache.set(SPACE, key, kept.#stored());
      outline.#redoneSinceStored = 0;
    }
    recent.set(key, outline);
    return outline;
  }

  static async #moved(
    snapshot: Snapshot,
    cache: Cache,
    scope: OutlineScope,
    recent?: Outline,
    stored?: Stored,
  ): Promise<Outline> {
    const restored = ({ tree, files, runs, stems, settings }: Stored): Outline =>
      new Outline(
        snapshot.ofTree(tree),
        cache,
        scope,
        { numbering: new Numbering(files), runs },
        stems,
        new Set(settings),
      );
    try {
      const start = recent ?? (stored && restored(stored));
      if (start) return await start.movedTo(snapshot);
    } catch (error) {
      // The stored state was never committed, or has been pruned since.
      if (!(error instanceof ProvisoError && error.diagnostic.code === "missing-object")) throw error;
    }
    const outline = new Outline(snapshot, cache, scope, { numbering: new Numbering([]), runs: [] }, [], new Set());
    await outline.#redo(scope.files(snapshot));
    outline.#redoneSinceStored = MAX_REDONE_BEFORE_STORING;
    return outline;
  }

  async movedTo(snapshot: Snapshot): Promise<Outline> {
    const touched = this.snapshot.differences(snapshot);
    const moved = new Outline(snapshot, this.#cache, this.#scope, this, this.#stems, this.#settings);
    const held = touched.filter((file) => this.runsOf(file) !== undefined || this.#scope.includes(file));
    await moved.#redo([
      ...held,
      ...this.#disturbedBy(importDisturbance(this.snapshot, snapshot, this.#cache, touched)),
    ]);
    moved.#redoneSinceStored = this.#redoneSinceStored + Math.max(touched.length, moved.redone.length);
    return moved;
  }

  runsOf(file: string): number[] | undefined {
    return this.runs[this.numbering.find(file) ?? -1] ?? undefined;
  }

  #stored(): Stored {
    const files = [...this.numbering.files];
    const runs = files.map((_, number) => this.runs[number] ?? null);
    const stems = files.map((_, number) => this.#stems[number] ?? "");
    return { tree: this.snapshot.id, files, runs, stems, settings: [...this.#settings] };
  }

  #disturbedBy({ everything, stems, ifSettings }: Disturbance): string[] {
    const { files } = this.numbering;
    if (everything || ifSettings.some((file) => this.#settings.has(file)))
      return files.filter((_, number) => this.runs[number]);
    if (stems.size === 0) return [];
    const sought = new Set([...stems].map(stemCode));
    return files.filter((_, number) => {
      const codes = this.runs[number] ? (this.#stems[number] ?? "") : "";
      for (let at = 0; at < codes.length; at += CODE_LENGTH)
        if (sought.has(codes.slice(at, at + CODE_LENGTH))) return true;
      return false;
    });
  }

  async #redo(first: string[]): Promise<void> {
    const seen = new Set<string>();
    for (let pending = first; pending.length > 0; ) {
      const files = [...new Set(pending)].filter((file) => isSourceFile(file) && !seen.has(file));
      const reached = new Set<number>();
      const resolver = resolverOfGraph(this.snapshot, this.#cache);
      for (const facts of await importsOf(this.snapshot, this.#cache, files)) {
        seen.add(facts.file);
        for (const number of this.#set(facts)) reached.add(number);
      }
      for (const file of resolver.files.consulted()) if (!isNamedAsSettings(file)) this.#settings.add(file);
      pending = [...reached].flatMap((number) => (this.runs[number] ? [] : (this.numbering.files[number] as string)));
    }
    for (const file of seen) this.redone.push(file);
  }

  #set({ file, imports, stems: fileStems }: FileImports): Set<number> {
    const number = this.numbering.of(file);
    const runs = new Set<number>();
    const stems = new Set(fileStems);
    for (const { targets, typeOnly, stems: sought } of imports) {
      for (const stem of sought) stems.add(stem);
      for (const { kind, name } of typeOnly ? [] : targets) {
        if (kind === "file" || kind === "untracked") runs.add(this.numbering.of(name));
      }
    }
    this.runs[number] = this.snapshot.entry(file) ? [...runs] : undefined;
    this.#stems[number] = [...stems].map(stemCode).join("");
    return runs;
  }
}

const latest = new WeakMap<Cache, Map<string, Outline>>();

/** A short hash of a stem. A collision only causes a file to be redone needlessly. */
function stemCode(stem: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < stem.length; at++) hash = Math.imul(hash ^ stem.charCodeAt(at), 0x01000193);
  return ((hash >>> 0) % 36 ** CODE_LENGTH).toString(36).padStart(CODE_LENGTH, "0");
}
