// Compares two versions of a workflow for the ratchet, and lists what the new one allows that the old one did not: a
// lost field, route or `by`, a weaker invariant, or a new step.

import type { Action, Workflow } from "../../dsl/spec.js";
import {
  actionIsTried,
  anyGap,
  Decider,
  describeType,
  endOf,
  findModel,
  firstIllTyped,
  isExact,
  isInitial,
  isTrue,
  oneLine,
  type State,
  type System,
  sourcesOf,
  stepFrom,
  type Truth,
  withSystem,
} from "../../engines/model-checker/index.js";
import { sameMeaning } from "../../ir/meaning.js";
import type { Span } from "../../ir/span.js";
import type { Clause, Param } from "../../ir/type.js";
import { allOf, and, not, or } from "../../solver/index.js";
import type { Solver } from "../../solver/runner.js";
import type { Weakening } from "../ratchet/row.js";
import { byPosition, stepDiffers } from "./differing-step.js";
import { excusedCode } from "./excused-code.js";
import { doubtOf } from "./judge.js";
import { callOf, counterexampleOf, describeState, tableOf, whenReached } from "./trace.js";

/** A property of one state, both as formulas and as a test on concrete values. */
interface Property {
  truths: Truth[];
  test(state: State): boolean;
}

/** Empty if `after` is proved to be at least as strict. `renamed` gives the new path of a file that git moved. */
export async function workflowWeakenings(
  before: Workflow,
  after: Workflow,
  solver: Solver,
  renamed: (file: string) => string = (file) => file,
): Promise<Weakening[]> {
  const lost = before.state.filter(({ name }) => !after.state.some((field) => field.name === name));
  const structural = [
    ...lost.map(({ name }) => ({ message: `the field \`${name}\` is gone`, at: after.at })),
    ...before.actions.flatMap((action) => lostImplementation(action, after, renamed)),
    ...before.actions.flatMap((action) => movedRoute(action, before, after)),
  ];
  if (lost.length > 0) return structural;
  const looser = await withSystem(after, solver, async (system) => {
    const found = [...(await weakerStates(system, before)), ...(await newSteps(system, before))];
    return found.map((weakening) => ({ ...weakening, transient: system.transient || undefined }));
  });
  if (structural.length + looser.length > 0) return [...structural, ...looser];
  return excusedCode(before, after, solver);
}

const routeOf = (action: Action | undefined): string | undefined =>
  action?.route && `${action.route.method} ${action.route.path}`;

/** Tests and `conform` reach an action by its route. Where actions share one, the first that accepts is taken. */
function movedRoute(old: Action, before: Workflow, after: Workflow): Weakening[] {
  const route = routeOf(old);
  if (route === undefined) return [];
  const action = after.actions.find(({ name }) => name === old.name);
  const at = action?.at ?? after.at;
  if (routeOf(action) !== route) return [{ message: `\`${route}\` no longer leads to \`${old.name}\``, at }];
  // A request names its inputs, so a renamed one no longer arrives.
  const renamed = old.params.find(({ name }, i) => action?.params[i]?.name !== name);
  if (renamed) return [{ message: `\`${route}\` no longer takes \`${renamed.name}\``, at }];
  const actionsAhead = ({ actions }: Workflow): string[] => {
    const names = actions.filter((other) => routeOf(other) === route).map(({ name }) => name);
    return names.slice(0, names.indexOf(old.name));
  };
  const rival = actionsAhead(after).find((name) => !actionsAhead(before).includes(name));
  return rival ? [{ message: `\`${route}\` now leads to \`${rival}\` before \`${old.name}\``, at }] : [];
}

/** An action that was implemented `by` a function, and no longer is by that one. */
function lostImplementation({ name, by }: Action, after: Workflow, renamed: (file: string) => string): Weakening[] {
  const action = after.actions.find((candidate) => candidate.name === name);
  if (!by || (action?.by?.name === by.name && [by.file, renamed(by.file)].includes(action.by.file))) return [];
  const message = `\`${by.name}\` in \`${by.file}\` no longer has to implement \`${name}\``;
  return [{ message, at: action?.at ?? after.at }];
}

/** The claim that every state which has `given` also has `wanted`. `loss` says what it means if that is false. */
interface Implication {
  part: string;
  at: Span;
  given: Property;
  wanted: Property;
  loss: string;
}

function propertyOf(system: System, fields: Param[], clauses: Clause[]): Property {
  const { start } = system;
  return {
    truths: [system.typed(fields, start), ...clauses.map(({ expr }) => system.truth(expr, start))],
    test: (state) => !firstIllTyped(fields, state) && clauses.every((clause) => isTrue(clause, state)),
  };
}

/** Returns nothing if the implication is proved, and otherwise the weakening. */
async function unlessImplied(system: System, { part, at, given, wanted, loss }: Implication): Promise<Weakening[]> {
  // Where the encoding has a gap, `given` may hold and `wanted` may fail.
  const mayBeGiven = allOf(given.truths.map(({ holds, gaps }) => or(holds, anyGap(gaps))));
  const gaps = [...system.stateGaps, ...wanted.truths.flatMap((truth) => truth.gaps)];
  const isUnencoded = anyGap(system.stateGaps);
  const mayFail = or(anyGap(gaps), not(allOf(wanted.truths.map(({ holds }) => holds))));
  const isCounterexample = (state: State): boolean => isExact(state) && given.test(state) && !wanted.test(state);
  const found = await findModel(
    system,
    `ratchet ${part}`,
    or(isUnencoded, and(mayBeGiven, mayFail)),
    (decoder) => {
      const read = decoder.fields(system.start);
      return () => {
        const state = read();
        return isCounterexample(state) ? state : undefined;
      };
    },
    true,
  );
  if (found === "none") return [];
  if (found === "unsure")
    return [{ at, undecided: true, message: `perhaps ${loss}; ${doubtOf({ status: "unknown", gap: gaps[0] })}` }];
  const counterexample = {
    inputs: sourcesOf(found),
    outcome: "only the new workflow allows this state",
    replayed: true,
  };
  return [{ at, message: `${loss}, as in ${describeState(found)}`, counterexample }];
}

const isKept = (old: Clause | Param, current: (Clause | Param)[]): boolean =>
  current.some((other) => sameMeaning(old, other));

/** Invariants, types, `init` and `reaches`: the old follows from the new in every state, reachable or not. */
async function weakerStates(system: System, before: Workflow): Promise<Weakening[]> {
  const { workflow: after } = system;
  const promised = propertyOf(system, after.state, after.invariants);
  const found: Weakening[] = [];
  const retyped = before.state.filter((field) => !isKept(field, after.state));
  for (const field of retyped) {
    const part = `state:${field.name}`;
    const wanted = propertyOf(system, [field], []);
    const loss = `\`${field.name}\` need no longer be \`${describeType(field.type)}\``;
    found.push(...(await unlessImplied(system, { part, at: after.at, given: promised, wanted, loss })));
  }
  for (const [i, clause] of before.invariants.entries()) {
    if (isKept(clause, after.invariants)) continue;
    const at = after.invariants[i]?.at ?? after.at;
    const wanted = propertyOf(system, [], [clause]);
    const loss = `\`${oneLine(clause.text)}\` need no longer hold`;
    found.push(...(await unlessImplied(system, { part: `invariant:${i + 1}`, at, given: promised, wanted, loss })));
  }
  const keepsInit = retyped.length === 0 && before.init.every((clause) => isKept(clause, after.init));
  if (!keepsInit) found.push(...(await newStarts(system, before)));
  return [...found, ...(await lostGoals(system, before))];
}

function newStarts(system: System, before: Workflow): Promise<Weakening[]> {
  const { workflow: after } = system;
  const { truths } = propertyOf(system, before.state, before.init);
  return unlessImplied(system, {
    part: "init",
    at: after.init[0]?.at ?? after.at,
    given: propertyOf(system, after.state, after.init),
    wanted: { truths, test: (state) => isInitial(before, state) },
    loss: "a run can start where none could before",
  });
}

/** An old `reaches` is kept if one of the new ones implies it. */
async function lostGoals(system: System, before: Workflow): Promise<Weakening[]> {
  const { workflow: after } = system;
  const found: Weakening[] = [];
  for (const [i, clause] of before.reaches.entries()) {
    const loss = `\`${oneLine(clause.text)}\` need no longer be reachable`;
    const followsFrom = async (goal: Clause): Promise<boolean> => {
      const given = propertyOf(system, after.state, [...after.invariants, goal]);
      const wanted = propertyOf(system, [], [clause]);
      const weakenings = await unlessImplied(system, { part: `reaches:${i + 1}`, at: goal.at, given, wanted, loss });
      return weakenings.length === 0;
    };
    let isImplied = isKept(clause, after.reaches);
    for (const goal of after.reaches) isImplied ||= await followsFrom(goal);
    if (!isImplied) found.push({ message: loss, at: after.reaches[i]?.at ?? after.at });
  }
  return found;
}

/** By induction on runs: if no run of the new workflow ends in a step that the old lacks, each is a run of the old. */
async function newSteps(system: System, before: Workflow): Promise<Weakening[]> {
  const { workflow: after } = system;
  const decider = new Decider(system);
  const found: Weakening[] = [];
  const stepOf = ({ params, when, set }: Action): unknown => ({ params, when, set });
  for (const action of after.actions) {
    const old = before.actions.find(({ name }) => name === action.name);
    if (old && sameMeaning([stepOf(old), before.state], [stepOf(action), after.state])) continue;
    const part = `action:${action.name}`;
    const { at } = action;
    const goal = old
      ? stepDiffers(before, old, after, action)
      : actionIsTried(`ratchet ${part}`, after, action, "firing");
    const decision = await decider.decide(goal, "unreachable");
    if (decision.status === "unknown") {
      const message = `\`${action.name}\` may make a step that was impossible before: ${doubtOf(decision)}`;
      found.push({ at, message, undecided: true });
    }
    if (decision.status !== "reached") continue;
    const { witness } = decision;
    const step = stepFrom(after, endOf(witness), action, witness.inputs);
    const run = { start: witness.start, steps: step ? [...witness.steps, step] : witness.steps };
    const earlier =
      old && stepFrom(before, endOf(witness), old, byPosition<unknown>(action, old, witness.inputs, undefined));
    const change = earlier
      ? `now leads to ${describeState(endOf(run))}, not ${describeState(earlier.state)}`
      : "is a step that was impossible before";
    const message = `${whenReached(witness)}, \`${callOf({ action, inputs: witness.inputs })}\` ${change}`;
    found.push({
      at,
      message,
      details: tableOf(run),
      counterexample: counterexampleOf(run, "only the new workflow makes this run"),
    });
  }
  return found;
}
