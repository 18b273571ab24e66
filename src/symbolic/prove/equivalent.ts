// Whether two functions behave alike: the same result, the same class of error, the same writes to their arguments.
import type { Program } from "../../ir/syntax.js";
import type { Behaviour } from "../../ir/type.js";
import * as t from "../../solver/index.js";
import { FALSE, type Term } from "../../solver/index.js";
import type { EquivalenceOptions, Outcome, Twins } from "../api.js";
import { startTracing } from "../inputs/effects.js";
import { goals } from "../loops/candidates.js";
import type { Machine } from "../state/machine.js";
import type { Path } from "../state/path.js";
import { contentIn, type State } from "../state/state.js";
import type { Value } from "../state/value.js";
import * as v from "../state/value.js";
import { Comparison } from "./comparison.js";
import { entryOf, isPromise, judge, scopeFor, selfOf, settled, startEntry, truthOf } from "./run.js";
import { type Goal, search } from "./search.js";

type Domain = Pick<Behaviour, "params" | "requires">;

interface Side {
  threw: Term;
  /** When it returns a promise. */
  promised: Term;
  value: Value;
  state: State;
  /** The machine's serial when it ended. */
  serial: number;
}

function pose(
  m: Machine,
  programs: [Program, Program],
  { params, requires }: Domain,
  twins: Twins,
  args: Value[],
): Goal {
  const trace = startTracing(m);
  const run = (program: Program, path: Path): Side => {
    m.state = { ...m.root, path };
    const flag = m.cell("threw", v.boolean(false));
    m.frozen.length = 0;
    // Each side keeps its own view of `this`, since its callbacks may be run again after the other has set the class.
    const self = selfOf(params, args);
    const view = self?.map((one) => ({ ...one, atom: { ...one.atom } }));
    const entry = entryOf(m, program, view);
    // The further properties of `this` are those that its class does not have.
    for (const [i, { atom }] of self?.entries() ?? []) if (atom.kind === "object") Object.assign(atom, view?.[i]?.atom);
    let promised = FALSE;
    const caught = (error: Value): Value => {
      m.write(flag, v.boolean(true));
      return error;
    };
    const value = m.catching(
      ({ kind }) => kind === "throw",
      () => {
        const result = startEntry(m, entry, params, args);
        promised = t.and(m.path.term, v.holds(result, isPromise));
        return settled(m, result);
      },
      caught,
    );
    return { threw: v.truthy(m.read(flag)), promised, value, state: m.state, serial: m.serial };
  };
  let goal: Goal = { violation: FALSE, gaps: [] };
  m.attempt(() => {
    const scope = scopeFor(m, params, args);
    for (const { expr } of requires) m.assume(truthOf(m, expr, scope));
    const start = m.path;
    const [before, after] = [run(programs[0], start), run(programs[1], start)];
    m.path = m.path.and(before.state.path.since(start));
    m.own(goals).counterpart = (serial) => {
      const { value, state } = serial < before.serial ? after : before;
      const atom = v.only(value);
      return atom?.kind === "object" && atom.class === "Array" ? contentIn(state, atom).items : undefined;
    };
    const compare = new Comparison(m, [before.state, after.state], twins);
    const calls = judge(m, m.state, () => compare.objects(trace, trace, 0));
    const reason = "the calls that it makes to what was passed in may differ";
    const written = new Set(
      m.writes.flatMap(({ target }) => (target.kind === "object" && target.input ? [target] : [])),
    );
    const { fails, gaps } = judge(m, m.state, () => {
      const alike = t.and(t.eq(before.threw, after.threw), t.eq(before.promised, after.promised));
      const outcomes = m.cases([
        [t.not(alike), () => v.boolean(true)],
        [alike, () => v.boolean(compare.values(before.value, after.value))],
      ]);
      return t.or(v.truthy(outcomes), ...[...written].map((object) => compare.objects(object, object, 0)));
    });
    goal = { violation: fails, gaps: [...gaps, ...calls.gaps, { reason, at: undefined, when: calls.fails }] };
    return undefined;
  });
  return { ...goal, gaps: [...m.gaps, ...goal.gaps] };
}

export async function proveEquivalent<Witness>(
  before: Program,
  after: Program,
  domain: Domain,
  options: EquivalenceOptions<Witness>,
): Promise<Outcome<Witness>> {
  const [outcome] = await search<Witness>(
    {
      params: domain.params,
      count: 1,
      comparing: true,
      pose: (m, args) => [pose(m, [before, after], domain, options.twins ?? [], args)],
      confirm: (inputs) => options.confirm(inputs),
    },
    options,
  );
  return outcome as Outcome<Witness>;
}
