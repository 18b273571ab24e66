// The claim that a function ends: each loop and each recursion has a measure, and no input overflows the stack.
//
// A measure is something that gets better in every step and cannot do so for ever, as `loops/measures.ts` explains.
// A recursion has three sources of them: a `// @decreases` hint, an argument that becomes a part of itself, and the
// sizes of the arguments.

import type { Param } from "../../../ir/type.js";
import { parametersOf } from "../../../ir/walk.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term } from "../../../solver/index.js";
import { bind } from "../language/patterns.js";
import { openScope } from "../language/variables.js";
import { inState } from "../loops/candidates.js";
import { type Change, hintedMeasure, measuresFrom, type Quantity, quantityOf } from "../loops/measures.js";
import * as n from "../numbers/num.js";
import { inClause } from "../outside/boundary.js";
import { endless } from "../outside/endless.js";
import { skipped } from "../outside/skip.js";
import type { Machine, Measure, Remark, Steps } from "../state/machine.js";
import { type Place, some } from "../state/trail.js";
import type { Obj, Value } from "../state/value.js";
import * as v from "../state/value.js";
import type { Goal } from "./goal.js";
import type { Session } from "./session.js";

/** It accounts for no step. */
const USELESS: Measure = { worsens: t.TRUE, improves: FALSE };

/** An outside value is finite data, so going to a part of it cannot go on for ever. */
function structuralMeasure(before: Value, after: Value): Measure {
  const [whole] = v.outsidesIn(before);
  if (!whole) return USELESS;
  const roots = [...whole.trail.places.keys()];
  const isBelowRoot = ({ parent }: Place): boolean => roots.some((root) => parent?.holders.includes(root));
  const isPart = (atom: v.Atom): Term | boolean =>
    atom.outside ? some(atom.outside.trail.places, isBelowRoot) : !v.isObject(atom);
  const isSame = v.holds(after, (atom) => atom.outside === whole);
  const improves = t.and(v.holds(before, v.isObject), v.holds(after, isPart));
  return { improves, worsens: t.not(t.or(improves, isSame)) };
}

/** The value of a function's `// @decreases` hint for these arguments. */
function hintedFor(m: Machine, { code }: Obj, args: readonly Value[]): Quantity | undefined {
  const [hint] = code?.fn.hints ?? [];
  if (!code || !hint) return undefined;
  return inState(m, m.state, () => {
    const scope = openScope(m, code.scope, parametersOf(code.fn));
    for (const [i, param] of code.fn.params.entries()) bind(m, param, () => args[i] ?? v.UNDEFINED, scope, "let");
    return inClause(m, () => quantityOf(m, m.language.evaluate(m, hint.expr, scope)));
  });
}

/** A call that the function under proof makes of itself. */
export interface RecursiveCall {
  at: Steps["at"];
  when: Term;
  /** By parameter, the arguments of the outer call and of this one, and their sizes. */
  outer: Value[];
  inner: Value[];
  before: (Quantity | undefined)[];
  after: (Quantity | undefined)[];
  hinted: Measure;
}

export function recursiveCall(
  m: Machine,
  fn: Obj,
  params: readonly Param[],
  outer: Value[],
  inner: Value[],
): RecursiveCall {
  const withoutThis = (args: Value[]): Value[] => (params[0]?.name === "this" ? args.slice(1) : args);
  const hintBefore = hintedFor(m, fn, withoutThis(outer));
  const hintAfter = hintedFor(m, fn, withoutThis(inner));
  const [hinted = USELESS] = hintedMeasure(hintBefore, hintAfter);
  const before = outer.map((arg) => quantityOf(m, arg));
  const after = inner.map((arg) => quantityOf(m, arg));
  return { at: m.at, when: m.path.term, outer, inner, before, after, hinted };
}

/** Given a term for each recursive call, it gives the term of the call that is made. */
type Chooser = (terms: Term[]) => Term;

/** How one argument's size changes. Returns nothing unless every call passes a size of the same kind. */
function changeOfSize(
  before: Quantity | undefined,
  afters: (Quantity | undefined)[],
  ofChosenCall: Chooser,
): Change | undefined {
  if (!before) return undefined;
  const alike = afters.filter((after): after is Quantity => after?.kind === before.kind);
  if (alike.length < afters.length) return undefined;
  const size = ofChosenCall(alike.map((after) => after.size));
  const isMissing = ofChosenCall(alike.map((after) => after.isMissing));
  return { before, after: { ...before, size, isMissing }, bounds: [] };
}

/** One measure has to serve every recursive call, so the calls are taken for one step that may go to any of them. */
function stepsOfRecursion(m: Machine, calls: readonly RecursiveCall[]): Steps[] {
  const [first] = calls;
  if (!first) return [];
  const choice = m.fresh("recursive call", t.INT);
  const isChosen = (i: number): Term => t.eq(choice, t.int(i));
  const ofChosenCall: Chooser = (terms) => terms.reduce((rest, term, i) => n.pick(isChosen(i), term, rest));
  const joined = (measures: Measure[]): Measure => ({
    worsens: ofChosenCall(measures.map(({ worsens }) => worsens)),
    improves: ofChosenCall(measures.map(({ improves }) => improves)),
  });

  const changes = first.before.flatMap((before, i) => {
    const afters = calls.map(({ after }) => after[i]);
    return changeOfSize(before, afters, ofChosenCall) ?? [];
  });
  // An argument that every call passes on unchanged may be the bound that another one moves towards.
  const unchanged = changes.filter(({ before, after }) => t.same(before.size, after.size) && after.isMissing === FALSE);
  const bounds = unchanged.map(({ before }) => before.size);
  const boundedChanges = changes.map((change) => ({ ...change, bounds }));

  const ofParts = first.outer.map((whole, i) =>
    joined(calls.map(({ inner }) => structuralMeasure(whole, inner[i] as Value))),
  );
  const ofSizes = measuresFrom(boundedChanges, () => true);
  const ofHint = joined(calls.map(({ hinted }) => hinted));
  const measures = [ofHint, ...ofParts, ...ofSizes];
  const when = t.anyOf(calls.map((call, i) => t.and(isChosen(i), call.when)));
  return [{ at: first.at, when, measures, what: "recursion" }];
}

/**
 * The steps that no measure accounts for. A measure that never worsens in the remaining steps accounts for those in
 * which it improves. That leaves fewer steps, so the other measures are then tried again.
 */
async function unaccounted(session: Session, { when, measures }: Steps): Promise<Term> {
  const cannotHold = async (condition: Term): Promise<boolean> =>
    (await session.ask(condition, "invariant")).status === "unsat";
  let remaining = when;
  let unused = measures.filter(({ improves }) => improves !== FALSE);
  for (let progressed = true; progressed; ) {
    progressed = false;
    for (const measure of unused) {
      if (!(await cannotHold(t.and(remaining, measure.worsens)))) continue;
      remaining = t.and(remaining, t.not(measure.improves));
      if (await cannotHold(remaining)) return FALSE;
      unused = unused.filter((other) => other !== measure);
      progressed = true;
    }
  }
  return (await cannotHold(remaining)) ? FALSE : remaining;
}

function remarkOn({ what, at, hint }: Steps): Remark {
  const step = what === "loop" ? "each iteration of the loop" : "each recursive call";
  const reason = hint ? `\`${hint.text}\` may not decrease in ${step}` : `nothing was found that decreases in ${step}`;
  const place = what === "loop" ? "loop" : "function";
  const help = `If it does end, write what decreases in a \`// @decreases\` comment above the ${place}. If it need not, say \`may hang\` in the contract.`;
  return { reason, at, help };
}

/** The sandbox's stack overflows at about the first size, and Node's holds up to twenty times as many calls. */
const DEEP_INPUTS: [inSandbox: number, inNode: number][] = [
  [700, 14_000],
  [5_000, 99_000],
];

/** Pairs of conditions. If inputs that meet the first overflow the sandbox, those that meet the second overflow Node. */
function deepInputs(calls: readonly RecursiveCall[]): Term[][] {
  const sizes = calls[0]?.before.flatMap((quantity) => (quantity ? [quantity.size] : [])) ?? [];
  const distances = sizes.flatMap((a, i) => sizes.slice(0, i).map((b) => n.minus(a, b)));
  const recurs = t.anyOf(calls.map(({ when }) => when));
  const isNear = (size: Term, depth: number): Term => {
    const range = { lo: depth, hi: depth + 100 };
    return t.or(n.between(size, range), n.between(t.neg(size), range));
  };
  // The depth of a recursion usually follows one argument, or the distance between two.
  return [...sizes, ...distances].flatMap((size) =>
    DEEP_INPUTS.map((depths) => depths.map((depth) => t.and(recurs, isNear(size, depth)))),
  );
}

export function endsGoal(m: Machine, calls: readonly RecursiveCall[]): Goal {
  const stepsOfLoops = m.summaries.flatMap((summary) => summary.steps() ?? []);
  const all = [...stepsOfLoops, ...stepsOfRecursion(m, calls)];
  return {
    violation: t.anyOf(all.map(({ when }) => when)),
    gaps: [...m.own(skipped).filter(({ mayHang }) => mayHang), ...m.own(endless)],
    isIndependent: true,
    // A loop that does not end shows nothing in a replay, but a recursion overflows the stack.
    cannotReplay: calls.length === 0,
    trials: deepInputs(calls),
    async sharpen(session) {
      const causes: NonNullable<Goal["causes"]> = [];
      for (const steps of all) causes.push({ ...remarkOn(steps), when: await unaccounted(session, steps) });
      return { violation: t.anyOf(causes.map(({ when }) => when)), causes };
    },
  };
}
