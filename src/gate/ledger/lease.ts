// A lease is one actor's claim on a feature's files, for a limited time. Two leases conflict if they share a path.
import { globMatcher, MAX_GLOB_LENGTH } from "../../base/text/glob.js";
import { commonPaths } from "../../base/text/overlap.js";

export interface Lease {
  format: 1;
  feature: string;
  /** The project root's prefix. */
  root: string;
  actor: string;
  /** ISO 8601. */
  until: string;
  /** The feature's globs when it was claimed, so that editing the spec cannot free its files. */
  code: string[];
  tests: string[];
  /** It was taken on a remote, of which the local ref is a copy. */
  shared?: boolean;
}

export type LeaseScope = Pick<Lease, "feature" | "root" | "code" | "tests">;

export function parseLease(text: string): Lease | undefined {
  try {
    const lease = JSON.parse(text) as Lease;
    const texts = [lease.feature, lease.root, lease.actor, lease.until, ...lease.code, ...lease.tests];
    const isWellFormed = lease.format === 1 && texts.every((value) => typeof value === "string");
    const hasShortGlobs = [...lease.code, ...lease.tests].every(({ length }) => length <= MAX_GLOB_LENGTH);
    return isWellFormed && hasShortGlobs ? lease : undefined;
  } catch {
    return undefined;
  }
}

export function isLive({ until }: Lease, now: number): boolean {
  return Date.parse(until) > now;
}

/** Tests a path from the repository's top. */
export function scopeMatcher({ root, code, tests }: LeaseScope): (file: string) => boolean {
  const lists = [globMatcher(code), globMatcher(tests)];
  return (file) => file.startsWith(root) && lists.some((matches) => matches(file.slice(root.length)));
}

/** A path that both scopes hold, whether or not it exists yet. */
export function sharedPath(a: LeaseScope, b: LeaseScope, existing: () => string[]): string | undefined {
  const globsOf = ({ root, code, tests }: LeaseScope): string[] =>
    [...code, ...tests].filter((glob) => !glob.startsWith("!")).map((glob) => root + glob);
  const candidates = globsOf(a).flatMap((one) => globsOf(b).flatMap((other) => commonPaths(one, other)));
  if (candidates.length === 0) return undefined;
  const inA = scopeMatcher(a);
  const inB = scopeMatcher(b);
  const inBoth = (file: string): boolean => inA(file) && inB(file);
  return existing().find(inBoth) ?? candidates.find(inBoth);
}
