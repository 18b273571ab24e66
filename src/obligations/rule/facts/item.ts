// What the entries of all facts share: a description for findings, and the interface by which a fact is loaded.

import type { Location } from "../../../base/findings/finding.js";
import { FULL_OF_NULS } from "../../../base/text/decode.js";
import { globMatcher, type PathTest } from "../../../base/text/glob.js";
import type { Job } from "../../plan.js";

/** What a finding says of the entry that it is about. Rules cannot see it. */
export interface About {
  /** Tells the entry from the others that have the same `files`. It holds neither paths nor line numbers. */
  name: string;
  files: string[];
  /** In a message: "`src/a.ts`", "component `web`". */
  words: string;
  location?: Location;
  /**
   * Set where several entries may share a name, as two calls of one function do. Each that failed in the base then
   * excuses only one in the head, by preference one of the same variant.
   */
  variant?: string;
  /** Set for an import that is left at run time. Where it breaks a rule, that is worse than one of types alone. */
  isLoaded?: boolean;
}

const descriptions = new WeakMap<object, () => About>();

export function described<T extends object>(entry: T, about: () => About): T {
  descriptions.set(entry, about);
  return entry;
}

export function aboutOf(value: unknown): About | undefined {
  return typeof value === "object" && value !== null ? descriptions.get(value)?.() : undefined;
}

const listings = new WeakMap<object, (...args: never) => string[]>();

/**
 * Registers a method such as `contains`. A rule only sees `any`, but old debt is compared by the matches that `all`
 * lists.
 */
export function searching<Args extends unknown[]>(
  any: (...args: Args) => boolean,
  all: (...args: Args) => string[],
): (...args: Args) => boolean {
  listings.set(any, all);
  return any;
}

/** All that a call of such a method finds. Returns nothing for any other value. */
export function matchesOf(method: unknown, args: unknown[]): string[] | undefined {
  return listings.get(method as object)?.(...(args as never));
}

/** Thrown when a rule reads a field that cannot be known, such as the imports of a file that does not parse. */
export class Unknowable extends Error {}

export function refuseGarbled(path: string): never {
  throw new Unknowable(`\`${path}\` ${FULL_OF_NULS}; save it as UTF-8`);
}

/** Adds fields to an entry that cannot be read, for this reason. */
export function unknowable(entry: object, fields: string[], reason: string): object {
  const get = (): never => {
    throw new Unknowable(reason);
  };
  return Object.defineProperties(entry, Object.fromEntries(fields.map((field) => [field, { get, enumerable: true }])));
}

/** The names of the properties that a rule reads, of whatever object. A computed key may be any. */
export type Fields = Pick<ReadonlySet<string>, "has">;

export type DiffJob = Job & { diff: NonNullable<Job["diff"]> };

export interface FactSource {
  /** What a rule sees under the fact's name. Costly fields are getters, or are loaded only if `fields` has them. */
  load(job: Job, fields: Fields): unknown;
  /** False only if those fields are certainly the same in the base as in the head. */
  differs(job: DiffJob, fields: Fields): boolean;
  /** For a fact that has entries for each file, this loads only the entries of these files. */
  within?(job: Job, files: readonly string[]): unknown[] | Promise<unknown[]>;
  /** The files whose entries may differ from the base's; nothing if that may be any file. */
  affected?(job: DiffJob, fields: Fields): string[] | undefined | Promise<string[] | undefined>;
}

const matchers = new Map<string, PathTest>();

/** The method `matches(...globs)` of something that goes by these paths. */
export function matching(...paths: string[]): (...globs: unknown[]) => boolean {
  return (...given) => {
    const globs = given.flat().map(String);
    const key = globs.join("\0");
    const matches = matchers.get(key) ?? globMatcher(globs);
    matchers.set(key, matches);
    return paths.some(matches);
  };
}

export const aboutFile = (file: string): About => ({
  name: "",
  files: [file],
  words: `\`${file}\``,
  location: { file, line: 1, column: 1 },
});
