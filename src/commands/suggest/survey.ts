// The functions and calls of a project's own code, in which its habits are sought. Tests and tooling are left out.
import { globMatcher } from "../../base/text/glob.js";
import { type CodeIndex, codeIndexOf, type LinkedCall } from "../../code/facts/code-index.js";
import type { FunctionFact } from "../../code/facts/facts.js";
import { sourceFilesOf } from "../../code/imports/graph.js";
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { type Callee, calleeOf } from "./callees.js";
import { NOT_SERVED, NOT_SHIPPED } from "./habit.js";

export type FunctionSite = FunctionFact & { file: string; name: string };
export type CallSite = LinkedCall & {
  file: string;
  /** The segments of the name to show. */
  path: string[];
  /** The last of them. */
  method: string;
  callee: Callee;
};

export interface Survey {
  state: Snapshot;
  index: CodeIndex;
  functions: FunctionSite[];
  /** The same, with those of the files that only look like tests or scripts. */
  served: FunctionSite[];
  calls: CallSite[];
}

export function surveyOf(state: Snapshot, cache: Cache): Survey {
  const index = codeIndexOf(state, cache);
  const isShipped = globMatcher(["**", ...NOT_SHIPPED]);
  const isServed = globMatcher(["**/{route,+server}.*", ...NOT_SERVED]);
  const all = sourceFilesOf(state).filter((file) => isShipped(file) || isServed(file));
  const files = all.filter(isShipped);
  index.load(all);
  const served = all.flatMap((file) =>
    index.functionsIn(file).flatMap((fact) => (fact.name === undefined ? [] : { ...fact, name: fact.name, file })),
  );
  const functions = served.filter(({ file }) => isShipped(file));
  const calls = files.flatMap((file) =>
    index.callsIn(file).map((call) => {
      const path = (call.names[0] as string).split(".");
      return { ...call, file, path, method: path.at(-1) as string, callee: calleeOf(index, call) };
    }),
  );
  return { state, index, functions, served, calls };
}

/** The items under each of their keys, the largest group first. */
export function groupedBy<T>(items: T[], keysOf: (item: T) => string | string[]): [key: string, items: T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items)
    for (const key of new Set([keysOf(item)].flat())) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)?.push(item);
    }
  return [...groups].sort(([a, some], [b, others]) => others.length - some.length || (a < b ? -1 : 1));
}
