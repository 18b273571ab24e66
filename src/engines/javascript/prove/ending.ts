// The claim that a function ends: each loop and each recursion has a measure, and no input overflows the stack.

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
import { some } from "../state/trail.js";
import type { Obj, Value } from "../state/value.js";
import * as v from "../state/value.js";
import type { Goal } from "./goal.js";
import type { Session } from "./session.js";

/** An outside value is finite data, so going to a part of it cannot go on for ever. */
function structural(before: Value, after: Value): Measure[] {
  const [whole] = v.outsidesIn(before);
  const roots = [...(whole?.trail.places.keys() ?? [])];
  if (!whole) return [];
  const isPart = (atom: v.Atom): Term | boolean =>
    atom.outside
      ? some(atom.outside.trail.places, ({ parent }) => !!parent && roots.some((root) => parent.holders.includes(root)))
      : !v.isObject(atom);
  const isSame = v.holds(after, (atom) => atom.outside === whole);
  const improves = t.and(v.holds(before, v.isObject), v.holds(after, isPart));
  return [{ improves, worsens: t.not(t.or(improves, isSame)) }];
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

const USELESS: Measure = { worsens: t.TRUE, improves: FALSE };

export function recursiveCall(
  m: Machine,
  fn: Obj,
  params: readonly Param[],
  outer: Value[],
  inner: Value[],
): RecursiveCall {
  const own = (args: Value[]): Value[] => (params[0]?.name === "this" ? args.slice(1) : args);
  const [hinted = USELESS] = hintedMeasure(hintedFor(m, fn, own(outer)), hintedFor(m, fn, own(inner)));
  const before = outer.map((arg) => quantityOf(m, arg));
  const after = inner.map((arg) => quantityOf(m, arg));
  return { at: m.at, when: m.path.term, outer, inner, before, after, hinted };
}

/** One measure has to serve every recursive call, so the calls are taken for one step that may go to any of them. */
function stepsOfRecursion(m: Machine, calls: readonly RecursiveCall[]): Steps[] {
  const [first] = calls;
  if (!first) return [];
  const choice = m.fresh("recursive call", t.INT);
  const isChosen = (i: number): Term => t.eq(choice, t.int(i));
  const either = (terms: Term[]): Term => terms.reduce((rest, term, i) => n.pick(isChosen(i), term, rest));
  const joined = (measures: Measure[]): Measure => ({
    worsens: either(measures.map(({ worsens }) => worsens)),
    improves: either(measures.map(({ improves }) => improves)),
  });
  const changes = first.before.flatMap((before, i): Change[] => {
    const sizes = calls.flatMap(({ after }) => (after[i]?.kind === before?.kind && after[i]) || []);
    if (!before || sizes.length < calls.length) return [];
    const size = either(sizes.map((each) => each.size));
    return [
      { before, after: { ...before, size, isMissing: either(sizes.map(({ isMissing }) => isMissing)) }, bounds: [] },
    ];
  });
  const kept = changes.filter(({ before, after }) => t.same(before.size, after.size) && after.isMissing === FALSE);
  const bounds = kept.map(({ before }) => before.size);
  const parts = first.outer.map((whole, i) =>
    joined(calls.map(({ inner }) => structural(whole, inner[i] as Value)[0] ?? USELESS)),
  );
  const inferred = measuresFrom(
    changes.map((change) => ({ ...change, bounds })),
    () => true,
  );
  const measures = [joined(calls.map(({ hinted }) => hinted)), ...parts, ...inferred];
  const when = t.anyOf(calls.map((call, i) => t.and(isChosen(i), call.when)));
  return [{ at: first.at, when, measures, what: "recursion" }];
}

/** The steps that no measure accounts for. */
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
  const help = `If it does end, write what decreases in a \`// @decreases\` comment above the ${what === "loop" ? "loop" : "function"}. If it need not, say \`may hang\` in the contract.`;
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
  const about = (size: Term, lo: number): Term =>
    t.and(recurs, t.or(n.between(size, { lo, hi: lo + 100 }), n.between(t.neg(size), { lo, hi: lo + 100 })));
  return [...sizes, ...distances].flatMap((size) =>
    DEEP_INPUTS.map((limits) => limits.map((limit) => about(size, limit))),
  );
}

export function endsGoal(m: Machine, calls: readonly RecursiveCall[]): Goal {
  const all = [...m.summaries.flatMap((summary) => summary.steps() ?? []), ...stepsOfRecursion(m, calls)];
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
