// Gives read-only views of the arguments as they were on entry, for `old(…)`.
import { outsideAsOf } from "../outside/past.js";
import type { Machine } from "../state/machine.js";
import { mapped } from "../state/sequence.js";
import { byKey, type Table } from "../state/table.js";
import type { Obj, Value } from "../state/value.js";
import { outsidesIn } from "../state/value.js";

const views = (): Map<Obj, Obj> => new Map();

function viewOf(m: Machine, object: Obj): Obj {
  const { input, initial } = object;
  if (!input || input.old || !initial || object.outside) return object;
  const known = m.own(views).get(object);
  if (known) return known;
  const table = ({ base, ...rest }: Table): Table => ({
    ...rest,
    base: base && byKey((key) => ({ ...base(key), value: asOnEntry(m, base(key).value) })),
  });
  const view: Obj = {
    ...object,
    input: { ...input, old: true },
    readOnly: "`old(...)`",
    initial: {
      props: table(initial.props),
      items: initial.items && mapped(initial.items, (item) => asOnEntry(m, item)),
      entries: initial.entries && table(initial.entries),
    },
  };
  m.own(views).set(object, view);
  return view;
}

/** The value with each argument object replaced by a view. A view has the same identity, but shows no later write. */
export function asOnEntry(m: Machine, value: Value): Value {
  if (!value.some(({ atom }) => atom.kind === "object")) return value;
  const shown = outsidesIn(value).length > 0 ? outsideAsOf(m, m.root, value) : value;
  return shown.map(({ guard, atom }) => ({ guard, atom: atom.kind === "object" ? viewOf(m, atom) : atom }));
}
