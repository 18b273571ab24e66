// Checks a contract's `at` rules against the calls that one replay recorded, and puts those calls into words.
import type { CallStory } from "../../base/findings/finding.js";
import { type Graph, type RecordedCall, type Sandbox, show, type Values } from "../../engines/sandbox/index.js";
import {
  type CallPattern,
  type CallRule,
  type EarlierCall,
  withOptionalMembers,
  withSameValue,
} from "../../ir/calls.js";
import type { Host, Locals } from "../../ir/evaluate.js";
import { patternKey, SCRIPTED_FAILURE } from "../../ir/script.js";
import type { Expr } from "../../ir/syntax.js";
import type { Clause } from "../../ir/type.js";
import { rewrite } from "../../ir/walk.js";
import { comparingIdentities, ORIGINAL_OF, truthOf } from "./clauses.js";

const isMatch = (call: RecordedCall, pattern: CallPattern): boolean => call.matches.includes(patternKey(pattern));

/** Puts the number of matching calls in the place of each `called(...)`. */
export function withCounts(expr: Expr, calls: readonly RecordedCall[]): Expr {
  return rewrite(expr, (part) => {
    if (part.kind !== "called") return undefined;
    return { kind: "literal", value: calls.filter((call) => isMatch(call, part.pattern)).length, at: part.at };
  });
}

export interface BrokenRule {
  /** The position of the call among those recorded. */
  position: number;
  /** The `must` that fails, if every `after` is matched. */
  clause?: Clause;
  /** The `after` that no earlier call matches. */
  missing?: EarlierCall;
}

/** The names that a rule can use besides its own parameters. `values` owns the objects that `locals` refers to. */
export interface RuleScope {
  locals: Locals;
  values: Values;
  host: Host;
}

/** The first call that breaks a rule. */
export function firstBreakingCall(
  rule: CallRule,
  calls: readonly RecordedCall[],
  sandbox: Sandbox,
  scope: RuleScope,
): BrokenRule | undefined {
  const copies = [scope.values];
  const bind = (names: readonly string[], graph: Graph): Locals => {
    const values = sandbox.valuesOf(graph);
    copies.push(values);
    return Object.fromEntries(names.map((name, i) => [name, values.get(graph.roots[i])]));
  };
  // Each call has its own copies, so objects are compared by the ids that they have in the sandbox.
  const identities = new Map<number, unknown>();
  const identity = (value: unknown): unknown => {
    const id = copies.map((values) => values.idOf(value)).find((each) => each !== undefined);
    if (id === undefined) return value;
    if (!identities.has(id)) identities.set(id, value);
    return identities.get(id);
  };
  for (const [position, call] of calls.entries()) {
    if (!isMatch(call, rule.pattern)) continue;
    const earlier = calls.slice(0, position);
    const own = { ...scope.locals, ...bind(rule.params, call.args), [ORIGINAL_OF]: identity };
    const holds = ({ expr }: Clause, locals: Locals): boolean =>
      truthOf(comparingIdentities(withSameValue(withCounts(expr, earlier))), locals, scope.host) === true;
    const exempts = ({ expr }: Clause): boolean => {
      const lenient = withOptionalMembers(withSameValue(withCounts(expr, earlier)));
      return truthOf(comparingIdentities(lenient), own, scope.host) === false;
    };
    if (rule.when.some(exempts)) continue;
    // The calls that match an `after` and had finished before this call, each as the names that it binds.
    const matchesBefore = (after: EarlierCall): Locals[] =>
      earlier.flatMap((each) => {
        const isAsync = each.isPromise && !each.isScripted;
        const end = after.awaited || isAsync ? each.fulfilled : each.returned;
        const finished = isMatch(each, after.pattern) && end && end.before <= position;
        const result = after.awaited ? each.fulfilled : each.returned;
        return finished && result
          ? [{ ...bind(after.params, each.args), ...bind([after.result ?? ""], result.value) }]
          : [];
      });
    // The rule holds if some choice of one earlier call for each `after` makes every `must` true.
    let combinations: Locals[] = [own];
    for (const after of rule.after) {
      const matches = matchesBefore(after);
      if (matches.length === 0) return { position, missing: after };
      combinations = combinations.flatMap((locals) => matches.map((match) => ({ ...locals, ...match })));
    }
    const failing = combinations.map((locals) => rule.must.find((clause) => !holds(clause, locals)));
    if (failing.every((clause) => clause)) return { position, clause: failing.at(-1) };
  }
  return undefined;
}

function outcomeOf({ returned, fulfilled, isPromise }: RecordedCall): string {
  const end = fulfilled ?? returned;
  if (!end) return `throw ${SCRIPTED_FAILURE}`;
  if (isPromise && !fulfilled) return `Promise.reject(${SCRIPTED_FAILURE})`;
  const value = show(end.value, end.value.roots[0]);
  return isPromise ? `Promise.resolve(${value})` : value;
}

/** The calls as a finding lists them. */
export function listedCalls(calls: readonly RecordedCall[]): CallStory[] {
  return calls.map((call) => ({
    name: call.name,
    arguments: call.args.roots.map((arg) => show(call.args, arg)),
    outcome: outcomeOf(call),
  }));
}

const MAX_DESCRIBED_CALLS = 6;

/** "`team.findFirst` returns null, then `token.delete` is called with { id: 1 }". `last` is the call at fault. */
export function describeCalls(story: readonly CallStory[], last?: CallStory): string {
  const steps = story.slice(-MAX_DESCRIBED_CALLS).map(({ name, outcome }) => {
    if (/^(throw |Promise\.reject\()/.test(outcome)) return `\`${name}\` fails`;
    return `\`${name}\` returns ${outcome.replace(/^Promise\.resolve\((.*)\)$/s, "$1")}`;
  });
  if (story.length > MAX_DESCRIBED_CALLS) steps.unshift("…");
  if (last) steps.push(`\`${last.name}\` is called with ${last.arguments.join(", ") || "no arguments"}`);
  return steps.join(", then ");
}
