// Records what a piece of work read from a snapshot: its "footprint".
//
// A cached result is valid in any snapshot in which its footprint still holds. Checking that needs no parser, so it is
// quick.

import { hashOf } from "../../base/text/hash.js";
import type { Cache } from "../../repo/cache.js";
import { type Reads, stillHolds, tracking } from "../../repo/reads.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { type Ask, answer, type Question } from "./search/questions.js";

export interface Footprint {
  reads: Reads;
  /** What was asked of the repository as a whole, such as which files import a table, with the answers. */
  answers: [Question, string[]][];
}

/** A snapshot that records what is read through it. */
export interface Reader {
  snapshot: Snapshot;
  /** Asks about the repository as a whole, such as which files mention a table in their imports. */
  mentioning: Ask;
  footprint: Footprint;
}

const VERSIONS_KEPT = 4;

export function readerOf(snapshot: Snapshot, cache: Cache): Reader {
  return recording(snapshot, (question) => answer(snapshot, cache, question));
}

function recording(snapshot: Snapshot, ask: Ask): Reader {
  const footprint: Footprint = { reads: {}, answers: [] };
  const asked = new Set<string[]>();
  const mentioning: Ask = (question) => {
    const given = ask(question);
    // The same question gets the very same list.
    if (!asked.has(given)) footprint.answers.push([question, given]);
    asked.add(given);
    return given;
  };
  return { snapshot: tracking(snapshot, footprint.reads), mentioning, footprint };
}

export function holdsIn(footprint: Footprint, snapshot: Snapshot, cache: Cache): boolean {
  return holds(footprint, snapshot, (question) => answer(snapshot, cache, question));
}

function holds({ reads, answers }: Footprint, snapshot: Snapshot, ask: Ask): boolean {
  return (
    stillHolds(reads, snapshot) && answers.every(([question, given]) => ask(question).join("\n") === given.join("\n"))
  );
}

/** A part of linking that many functions have in common. It is done once for as long as what it read stays the same. */
export class SharedWork<T> {
  readonly #done = new Map<string, { footprint: Footprint; value: T }>();

  /**
   * Gives the value, cached or not. In both cases every read goes through `snapshot` and `ask`, so that the caller's
   * own footprint is complete.
   */
  get(key: string, snapshot: Snapshot, ask: Ask, work: (snapshot: Snapshot, ask: Ask) => T): T {
    const known = this.#done.get(key);
    if (known && holds(known.footprint, snapshot, ask)) return known.value;
    const reader = recording(snapshot, ask);
    const value = work(reader.snapshot, reader.mentioning);
    this.#done.set(key, { footprint: reader.footprint, value });
    return value;
  }
}

/** The last few results under one key, each with what it depended on. */
export class Results<T> {
  readonly #key: string;

  constructor(
    readonly cache: Cache,
    readonly space: string,
    ...key: unknown[]
  ) {
    this.#key = hashOf(...key);
  }

  #all(): { footprint: Footprint; value: T }[] {
    return this.cache.get(this.space, this.#key) ?? [];
  }

  find(snapshot: Snapshot): { footprint: Footprint; value: T } | undefined {
    return this.#all().find(({ footprint }) => holdsIn(footprint, snapshot, this.cache));
  }

  /** A second store with the same key, for results of another kind. */
  beside<Other>(space: string): Results<Other> {
    return new Results(this.cache, space, this.space, this.#key);
  }

  add(footprint: Footprint, value: T): void {
    const others = this.#all().filter((entry) => hashOf(entry.footprint) !== hashOf(footprint));
    this.cache.set(this.space, this.#key, [{ footprint, value }, ...others].slice(0, VERSIONS_KEPT));
  }
}
