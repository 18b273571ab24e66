import { createHash } from "node:crypto";
import { ProvisoError } from "../base/findings/finding.js";

export interface GitObject {
  type: string;
  content: Buffer;
}

/** Where objects that are not in memory come from. */
export interface ObjectSource {
  /** `next` are likely to be read next. */
  read(ids: readonly string[], next: readonly string[]): (GitObject | undefined)[];
  size(id: string): number | undefined;
}

/** A repository's objects, and those of states that exist only in memory. Nothing is ever written to disk. */
export class ObjectStore {
  readonly algorithm: "sha1" | "sha256";
  readonly made: Map<string, GitObject> = new Map();
  readonly #source: ObjectSource;
  readonly #deferred = new Map<string, { size: number; load(): Buffer }>();

  constructor(source: ObjectSource, algorithm: "sha1" | "sha256") {
    this.#source = source;
    this.algorithm = algorithm;
  }

  idOf(type: string, content: Uint8Array): string {
    return createHash(this.algorithm).update(`${type} ${content.length}\0`).update(content).digest("hex");
  }

  add(type: string, content: Buffer): string {
    const id = this.idOf(type, content);
    this.made.set(id, { type, content });
    return id;
  }

  /** A blob that is read only if it is asked for. */
  defer(id: string, size: number, load: () => Buffer): void {
    this.#deferred.set(id, { size, load });
  }

  /** An object that the repository lacks is an error: absence must never look like an empty or deleted file. */
  readMany(ids: readonly string[], next: readonly string[] = []): Buffer[] {
    for (const id of ids) {
      const deferred = this.made.has(id) ? undefined : this.#deferred.get(id);
      if (deferred) this.add("blob", deferred.load());
    }
    const isStored = (id: string): boolean => !this.made.has(id) && !this.#deferred.has(id);
    const wanted = ids.filter(isStored);
    const found = wanted.length > 0 ? this.#source.read(wanted, next.filter(isStored)) : [];
    let taken = 0;
    return ids.map((id) => (this.made.get(id) ?? found[taken++] ?? missing(id)).content);
  }

  read(id: string): Buffer {
    return this.readMany([id])[0] ?? missing(id);
  }

  size(id: string): number {
    return this.made.get(id)?.content.length ?? this.#deferred.get(id)?.size ?? this.#source.size(id) ?? missing(id);
  }
}

function missing(id: string): never {
  throw new ProvisoError(
    "missing-object",
    `the repository lacks the object ${id}`,
    "In a partial or shallow clone, run `git fetch --refetch` or `git fetch --unshallow` with the remote in reach; otherwise run `git fsck`.",
  );
}
