// Whether two functions behave alike. Both run against one outside, in which an answer depends only on how many steps
// came before it. They are alike if both end, and at each position they take the same step: the same call with the
// same arguments, the same wait, the same write, or the same ending.
//
//     if (ok) send(1); else send(2);      two steps at position 0, of which a run takes one
//     send(ok ? 1 : 2);                   one step at position 0, which is held against each of those

import type { Program } from "../../../ir/syntax.js";
import type { Domain, Type } from "../../../ir/type.js";
import * as t from "../../../solver/index.js";
import type { EquivalenceOptions, Outcome } from "../api.js";
import { mayViolate } from "../inputs/conforms.js";
import { holdsObjects } from "../inputs/sharing.js";
import { goals } from "../loops/candidates.js";
import { configure } from "../outside/boundary.js";
import { identities } from "../outside/contents.js";
import { shareWrittenNames } from "../outside/shared-names.js";
import { mentionsIn } from "../outside/syntax.js";
import { identityOf } from "../outside/trace.js";
import { callStack } from "../state/call-stack.js";
import type { Gap, Machine } from "../state/machine.js";
import type { Path } from "../state/path.js";
import type { Seq } from "../state/sequence.js";
import { contentIn } from "../state/state.js";
import type { Value } from "../state/value.js";
import * as v from "../state/value.js";
import { endsGoal } from "./ending.js";
import type { Goal } from "./goal.js";
import { byCounterpart } from "./recursion.js";
import { coveredBy, entryOf, judge, scopeFor, selfOf, startEntry, truthOf } from "./run.js";
import { search } from "./search.js";
import { Differences, type Ending, runToEnding, type Trace } from "./traces.js";

type Settings = Omit<EquivalenceOptions<unknown>, "confirm">;

interface Side extends Ending, Trace {
  /** The machine's serial when it ended. */
  serial: number;
  /** Its recursive calls were taken for those of a pure function with the declared type of result. */
  recurs: boolean;
}

/** Where a side is not the pure function with this type of result that its recursive calls were taken for. */
function breaches(m: Machine, { state, threw, promised, value, writes, events }: Side, result: Type): Gap[] {
  const { fails, gaps } = judge(m, state, () => {
    m.assume(t.not(threw));
    return t.or(promised, mayViolate(m, value, result));
  });
  const hasSteps = events.some((event) => event.kind === "step" && event.what !== "end");
  const acts = hasSteps || writes.some(({ target }) => "input" in target);
  const reason = "a recursive function that has effects, or may not return its declared type, is beyond the prover";
  return [...gaps, { reason, at: undefined, when: acts ? state.path.term : fails }];
}

function runSide(
  m: Machine,
  program: Program,
  domain: Domain,
  result: Type | undefined,
  args: Value[],
  path: Path,
): Side {
  const { params } = domain;
  const firstEvent = m.events.length;
  const firstWrite = m.writes.length;
  m.state = { ...m.root, path };
  m.refusals.length = 0;
  // Each side keeps its own view of `this`, since its callbacks may be run again after the other has set the class.
  const self = selfOf(params, args);
  const view = self?.map((one) => (one.atom.outside ? one : { ...one, atom: { ...one.atom } }));
  const entry = entryOf(m, program, view);
  // The further properties of `this` are those that its class does not have.
  for (const [i, { atom }] of self?.entries() ?? []) if (atom.kind === "object") Object.assign(atom, view?.[i]?.atom);
  const of = v.only(entry.fn);
  let recurs = false;
  const apply = (receiver: Value, given: Seq): Value => {
    recurs = true;
    return byCounterpart(m, domain, result as Type, receiver, given);
  };
  const mayRecur = of?.kind === "object" && result && !holdsObjects(result) && m.strategy.summarise;
  m.own(callStack).recursion = mayRecur ? { of, covers: coveredBy(program, entry), apply } : undefined;
  const ending = runToEnding(m, () => startEntry(m, entry, params, args));
  m.own(callStack).recursion = undefined;
  return {
    ...ending,
    events: m.events.slice(firstEvent),
    writes: m.writes.slice(firstWrite),
    serial: m.serial,
    recurs,
  };
}

function pose(m: Machine, programs: [Program, Program], domain: Domain, settings: Settings, args: Value[]): Goal[] {
  const { twins = [], unchanged = [], changedMembers = [], assumptions = [], isShallow, result } = settings;
  const assigned = new Set(programs.flatMap(({ bindings }) => [...mentionsIn(bindings).assigned]));
  configure(m, { comparing: true, assumptions, assigned, isShallow, unchanged: new Set(unchanged) });
  if (settings.written) shareWrittenNames(m, settings.written);
  m.own(identities).of = (target) => identityOf(m, target);
  const differences = new Differences(m, { twins, changedMembers });
  m.attempt(() => {
    const scope = scopeFor(m, domain.params, args);
    for (const { expr } of domain.requires) m.assume(truthOf(m, expr, scope));
    const start = m.path;
    const before = runSide(m, programs[0], domain, result, args, start);
    const after = runSide(m, programs[1], domain, result, args, start);
    m.own(goals).counterpart = (serial) => {
      const { value, state } = serial < before.serial ? after : before;
      const atom = v.only(value);
      return atom?.kind === "object" && atom.class === "Array" ? contentIn(state, atom).items : undefined;
    };
    differences.add(before, after, start);
    if (result && (before.recurs || after.recurs))
      differences.gaps.push(...[before, after].flatMap((side) => breaches(m, side, result)));
    return undefined;
  });
  const gaps = [...m.gaps, ...differences.gaps];
  return [{ violation: t.anyOf(differences.conditions), gaps }, endsGoal(m, [])];
}

export async function proveEquivalent<Witness>(
  before: Program,
  after: Program,
  domain: Domain,
  options: EquivalenceOptions<Witness>,
): Promise<Outcome<Witness>> {
  const [alike, ends] = (await search<Witness>(
    {
      params: domain.params,
      count: 2,
      comparing: true,
      isHasty: options.isShallow,
      pose: (m, args) => pose(m, [before, after], domain, options, args),
      confirm: (inputs, goal) => (goal === 0 ? options.confirm(inputs) : undefined),
    },
    options,
  )) as [Outcome<Witness>, Outcome<Witness>];
  if (alike.status !== "proved" || ends.status !== "unknown") return alike;
  return { ...ends, reason: `one version may end where the other does not: ${ends.reason}` };
}
