// The types and helpers shared by the ratchet's comparisons. There is one comparison for each kind of declaration.

import type { Counterexample } from "../../base/findings/finding.js";
import type { Rule, Spec } from "../../dsl/spec.js";
import type { Span } from "../../ir/span.js";
import type { Cache } from "../../repo/cache.js";
import type { Change } from "../../repo/change.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { Solver } from "../../solver/runner.js";

export interface Weakening {
  /** Completes "`name` is weaker: …" or, if undecided, "`name` may be weaker: …". */
  message: string;
  /** Not proved harmless, rather than shown to be weaker. */
  undecided?: boolean;
  transient?: boolean;
  details?: string[];
  counterexample?: Counterexample;
  at?: Span;
  /** The key of the declaration that it loosens, if that is not the edited one. */
  loosens?: string;
}

export interface Edit {
  baseSpec: Spec;
  spec: Spec;
  base: Snapshot;
  head: Snapshot;
  change: Change;
  cache: Cache;
  solver: Solver;
  /** The root is not the repository's top, so there are files beyond `**`. */
  nested: boolean;
  /** Where a file of the base is in the head, following git's renames. */
  renamed(file: string): string;
}

/** No weakenings means that `after` is proved to be at least as strict as `before`. */
export type Comparer<T> = (before: T, after: T, edit: Edit) => Weakening[] | Promise<Weakening[]>;

export const when = (condition: unknown, message: string): Weakening[] => (condition ? [{ message }] : []);

/** A weakening, if `some` has words that `others` lacks. */
export function beyond(
  some: readonly string[],
  others: readonly string[],
  word: (listed: string) => string,
): Weakening[] {
  const extra = some.filter((item) => !others.includes(item));
  return when(extra.length > 0, word(extra.map((item) => `\`${item}\``).join(", ")));
}

const LEVELS: Rule["level"][] = ["warn", "review", "block"];

export function lowerLevel(before: Rule["level"], after: Rule["level"]): Weakening[] {
  return when(LEVELS.indexOf(after) < LEVELS.indexOf(before), `its level goes from \`${before}\` to \`${after}\``);
}
