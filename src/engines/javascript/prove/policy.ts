// Holds a rule against some call sites, on every path from the start of one function.
//
//     export async function POST(request) {            // the first step: it is run on any arguments
//       if (!(await canEdit(user, id))) return;
//       await wipe(id);                                // its way to the next step
//     }
//     const wipe = (id) => resetSite(id);              // the last step, which holds the site
//
// Each time that the run meets a site, the boundary leaves the condition under which the rule is broken there. A site is
// proved if none of those can hold, and no code that was not followed holds the site or the way to it.
import type { Program, Start } from "../../../ir/syntax.js";
import type { Behaviour } from "../../../ir/type.js";
import type { PolicyOptions, PolicyProblem, PolicyStep, SiteOutcome } from "../api.js";
import { callWithSequence } from "../builtins/variadic.js";
import { freshArguments } from "../inputs/parameters.js";
import { boundaryOf, configure, isAt } from "../outside/boundary.js";
import { advance, handOver } from "../outside/exposure.js";
import { anyArguments } from "../outside/later.js";
import { freshOutside, UNKNOWN } from "../outside/values.js";
import { Exhausted, isPastLimit } from "../state/budget.js";
import { waitState } from "../state/call-stack.js";
import type { CallEvent, Machine } from "../state/machine.js";
import type { Seq } from "../state/sequence.js";
import type { Strategy } from "../state/strategy.js";
import { Name } from "../state/trail.js";
import type * as v from "../state/value.js";
import { SiteJudge } from "./policy-sites.js";
import { entryOf, scopeFor, selfOf, startEntry, truthOf } from "./run.js";
import { runToTheEnd } from "./search.js";
import { Session } from "./session.js";
import { allowConcurrentCalls } from "./waiting.js";

/** A thorough run follows a loop over a short list to its end, where a quick one goes to an arbitrary iteration at once. */
const THOROUGH_UNROLLING = 3;

/** What is known of a method that has no contract. */
const ANY_INSTANCE = { params: [{ name: "this", type: UNKNOWN }], modifies: [], requires: [], ensures: [] };

/** Calls a function as the outside would, and lets the outside have whatever it gives or throws. */
function enter(m: Machine, program: Program, start: Start, given?: Seq): undefined {
  const self = freshOutside(m, { kind: "service", label: "this" }, [new Name(["this"])]).cases;
  const {
    fn,
    receiver = self,
    owner,
  } = entryOf(m, { ...program, method: undefined, ...start }, start.method?.static ? undefined : self);
  const boundary = boundaryOf(m);
  const { onWait, onEvent, concurrent } = boundary;
  if (owner) allowConcurrentCalls(m, ANY_INSTANCE, [receiver], scopeFor(m, [], []), owner);
  const call = (callee: v.Atom): v.Value => {
    if (callee.kind !== "object" || !callee.code) return m.gap({ reason: "the function can be replaced", final: true });
    const args = given ?? anyArguments(m, callee.code.fn, "argument");
    m.own(waitState).awaited = true;
    return callee.spread?.(receiver, args) ?? callWithSequence(m, callee, receiver, args);
  };
  const outcome = m.catching(
    ({ kind }) => kind === "throw",
    () => m.split(fn, call),
  );
  // The method that called this one waits with its own instance.
  Object.assign(boundary, { onWait, onEvent, concurrent });
  handOver(m, [outcome], { by: "its caller" });
  advance(m);
}

/** The same, on the arguments that its contract admits. */
function enterUnder(m: Machine, program: Program, start: Start, contract: Behaviour): undefined {
  const { params, requires } = contract;
  const args = freshArguments(m, params);
  const entry = entryOf(m, { ...program, method: undefined, ...start }, selfOf(params, args));
  if (params[0]?.name === "this" && entry.receiver) args[0] = entry.receiver;
  const scope = scopeFor(m, params, args);
  for (const { expr } of requires) m.assume(truthOf(m, expr, scope));
  allowConcurrentCalls(m, contract, args, scope, entry.owner);
  const outcome = m.catching(
    ({ kind }) => kind === "throw",
    () => startEntry(m, entry, params, args),
  );
  handOver(m, [outcome], { by: "its caller" });
  advance(m);
}

function run(m: Machine, program: Program, { rule, steps, sites }: PolicyProblem, options: PolicyOptions): void {
  // An outside call that ends in a tracked method's name may be a call of that method.
  const dispatch = ({ at, args }: CallEvent): void => {
    const next = steps[steps.findIndex(({ ways }) => ways.some((way) => way.isCall && isAt(at, way))) + 1];
    if (!next || next === steps[0]) return;
    const { events, gaps, summaries } = m.aside(m.state, () => enter(m, program, next.start, args));
    m.adopt({ events, summaries, gaps: gaps.map((gap) => ({ ...gap, final: true })) });
  };
  configure(m, {
    assumptions: options.assumptions ?? [],
    rules: [rule],
    // A call that only may be the one that is meant is no sure breach.
    sites: rule.isLenient ? [] : sites.filter(({ isSuspect }) => !isSuspect),
    watchedCode: [...sites, ...steps.flatMap(({ ways }) => ways)],
    onCall: dispatch,
  });
  const { start, contract } = steps[0] as PolicyStep;
  m.attempt(() => (contract ? enterUnder(m, program, start, contract) : enter(m, program, start)));
}

/** One outcome for each site that is not settled. */
export async function provePolicy(
  program: Program,
  problem: PolicyProblem,
  options: PolicyOptions,
): Promise<(SiteOutcome | undefined)[]> {
  try {
    const unroll = problem.isThorough ? THOROUGH_UNROLLING : 0;
    const strategy: Strategy = {
      encoding: "exact",
      unroll,
      summarise: true,
      recover: true,
      maxTerms: problem.maxTerms,
    };
    const { m } = runToTheEnd(strategy, new Set(), (machine) => run(machine, program, problem, options));
    const session = new Session(m, options);
    session.needsNoStrings = true;
    const outcomes = await new SiteJudge(session, program, problem).judge();
    return outcomes.map((each) => (each?.status === "unknown" ? { ...each, transient: session.transient } : each));
  } catch (error) {
    if (!isPastLimit(error)) throw error;
    const reason = error instanceof Exhausted ? error.message : "it is nested too deeply to follow";
    return problem.sites.map(() => ({ status: "unknown", reason, isTooLarge: true }));
  }
}
