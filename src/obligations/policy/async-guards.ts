// Finds the tracked guards that give a promise. A proof seldom follows a guard, and so cannot see that a call of one has
// not finished until it is awaited.

import type { CallGraph, Unit } from "../../code/facts/call-graph.js";
import { CLIENT } from "../../code/facts/uses.js";
import type { Policy } from "../../dsl/spec.js";
import { expandBraces, matchesWhole } from "../../ir/call-pattern.js";
import type { EarlierCall } from "../../ir/calls.js";
import type { Snapshot } from "../../repo/snapshot.js";

const SHOWS_PROMISE = /\basync\b|\bPromise\b|\.(?:then|catch|finally)\(|\bfetch\(|\bfunction\s*\*/;
const COMMENT = /\/\*[\s\S]*?\*\/|\/\/.*/g;
const MAX_DEPTH = 2;

/** The same policy, in which each `after` with no `await` lists the guards that need one. */
export function withAsyncGuards(policy: Policy, graph: CallGraph, snapshot: Snapshot): Policy {
  const givesPromise = (unit: Unit, depth = 0): boolean => {
    const { functions, calls } = graph.index.factsOf(unit.file);
    const isAsync = functions.some((each) => each.async && each.end === unit.end);
    const text = snapshot.text(unit.file)?.slice(unit.start, unit.end) ?? "";
    if (isAsync || SHOWS_PROMISE.test(text.replace(COMMENT, ""))) return true;
    const isDropped = (end: number): boolean => calls.some((call) => call.end === end && call.dropped);
    const used = graph.referencesOf(unit).filter(({ end }) => !isDropped(end));
    if (used.some(({ isCall, names }) => isCall && names.some((name) => CLIENT.test(name)))) return true;
    const named = depth < MAX_DEPTH ? used.flatMap((reference) => graph.namedBy(reference)) : [];
    const callees = named.filter(({ kind }) => kind === "function");
    return callees.some((callee) => givesPromise(callee, depth + 1));
  };
  const asyncNamesOf = ({ pattern: { text, module } }: EarlierCall): string[] => {
    const lastNames = expandBraces(text).map((each) => each.split(".").at(-1) as string);
    const homes = module === undefined ? lastNames.flatMap((name) => graph.filesDeclaring(name)) : [module];
    const units = homes
      .filter((file) => snapshot.entry(file) && !graph.isTest(file))
      .flatMap((file) => graph.unitsIn(file));
    return units.flatMap((unit) => {
      const name = unit.method ?? unit.declares[0] ?? "";
      return lastNames.some((last) => matchesWhole(last, [name])) && givesPromise(unit) ? name : [];
    });
  };
  const after = policy.rule.after.map((each) => (each.awaited ? each : { ...each, asyncNames: asyncNamesOf(each) }));
  const names = after.flatMap(({ asyncNames = [] }) => asyncNames);
  if (names.length === 0) return policy;
  return { ...policy, rule: { ...policy.rule, after }, fingerprint: `${policy.fingerprint} awaits ${names.join()}` };
}
