// Views of values as they were in an earlier state, for `old(…)` and for the arguments of an earlier call.
import type { Content } from "../state/content.js";
import type { Machine } from "../state/machine.js";
import { mapped } from "../state/sequence.js";
import type { State } from "../state/state.js";
import { byKey, type Table } from "../state/table.js";
import type { Obj, Outside, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { arrayView } from "./array-views.js";
import { atomOf, outsideAt } from "./values.js";

const views = (): Map<State, Map<Obj | Outside, Obj | Outside>> => new Map();
const contents = (): Map<Obj, Content> => new Map();

function viewOf<T extends Obj | Outside>(m: Machine, state: State, original: T, make: () => T): T {
  const known = m.own(views).get(state) ?? new Map<Obj | Outside, Obj | Outside>();
  m.own(views).set(state, known);
  if (!known.has(original)) known.set(original, make());
  return known.get(original) as T;
}

/** The same value, in which the outside values hold what they did in a state. */
export function outsideAsOf(m: Machine, state: State, value: Value): Value {
  let shown = value;
  for (const of of v.outsidesIn(value).filter(({ past }) => !past)) {
    const view = viewOf(m, state, of, () => outsideAt(m, of.id, of.trail, { ...of, past: { of, state } }));
    shown = v.recast(shown, of, view);
  }
  return shown;
}

/** The same identities, with the contents that they had in a state. */
export function asOf(m: Machine, state: State, value: Value): Value {
  return outsideAsOf(m, state, value).map(({ guard, atom }) => {
    if (atom.kind !== "object" || atom.call || atom.past || atom.outside?.past || atom.input?.old)
      return { guard, atom };
    const make = (): Obj => ({ ...atom, past: { of: atom, state }, readOnly: "a value as it was earlier" });
    return { guard, atom: viewOf(m, state, atom, make) };
  });
}

/** Reads something in another state, and comes back. */
export function readIn<T>(m: Machine, state: State, read: () => T): T {
  let result: T | undefined;
  const run = (): undefined => {
    result = read();
  };
  const [gap] = m.aside(state, run, true).gaps;
  return gap ? m.gap(gap) : (result ?? m.abandon());
}

/** The object that a view shows, and the state in which it shows it. */
export function pastOf(m: Machine, object: Obj): { of: Obj; state: State } | undefined {
  const past = object.outside?.past;
  if (object.past || !past) return object.past;
  const of = object.class === "Array" ? arrayView(m, past.of) : (atomOf(past.of, "object") as Obj);
  return { of, state: past.state };
}

export function contentInThePast(m: Machine, object: Obj): Content {
  const known = m.own(contents).get(object);
  if (known) return known;
  const { of, state } = pastOf(m, object) as { of: Obj; state: State };
  const { props, items, entries } = readIn(m, state, () => m.content(of));
  const earlier = (value: Value): Value => asOf(m, state, value);
  const table = ({ base, entries: listed, ...rest }: Table): Table => ({
    ...rest,
    entries: listed.map((entry) => ({ ...entry, value: earlier(entry.value) })),
    base: base && byKey((key) => ({ ...base(key), value: earlier(base(key).value) })),
  });
  const content = { props: table(props), items: items && mapped(items, earlier), entries: entries && table(entries) };
  m.own(contents).set(object, content);
  return content;
}
