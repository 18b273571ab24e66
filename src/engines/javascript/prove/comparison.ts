// Builds the condition that the values in two steps differ, one step from each version of a function (see `traces.ts`).
//
// Primitives and arguments are compared by identity. Objects that the functions made are compared by their contents, so
// `{ a: 1 }` on one side matches `{ a: 1 }` on the other. Such an object gets a number, its "name", when it first leaves
// the function, and from then on only the names are compared. Functions with the same text are compared by the
// variables that they capture. Other functions are put in `functions`, to be run.
import { canonicalOf } from "../../../ir/canonical.js";
import { nodesIn } from "../../../ir/walk.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import type { Twins } from "../api.js";
import { boundaryOf } from "../outside/boundary.js";
import { readIn } from "../outside/past.js";
import { mentionsIn } from "../outside/syntax.js";
import { capturedBy, nameIn, sharedWith } from "../outside/trace.js";
import { onlyOutside } from "../outside/values.js";
import type { Content } from "../state/content.js";
import { sameValue } from "../state/equality.js";
import type { Machine, StepEvent } from "../state/machine.js";
import type { Path } from "../state/path.js";
import { compacted, inside, type Seq } from "../state/sequence.js";
import { type Cell, contentIn, refine, type State } from "../state/state.js";
import { lookUp, type Slot, type Table, withoutEntry } from "../state/table.js";
import * as v from "../state/value.js";
import { type Atom, type Obj, of, type Value } from "../state/value.js";

const MAX_DEPTH = 48;
/** Every object that one side may give is held against every one of the other's. */
const PAIR_STEPS = 100;
/** A branch is decided on the paths of both sides at once, which are long by then. */
const BRANCH_STEPS = 40;

/** An error's class, name and fields are compared, but not its message. */
const withoutWording = (table: Table): Table => withoutEntry(table, v.textAtom("message"));

const METHOD: Atom = { kind: "native", name: "method", callable: true };

/** An arrow function that is still in its own field is compared under its own name, like a class's other methods. */
function withoutMethods(table: Table, owner: Obj): Table {
  const masked = (atom: Atom, key: Atom): Atom =>
    atom.kind === "object" && atom.method?.of === owner && atom.method.key === key ? METHOD : atom;
  const entries = table.entries.map((entry) => ({
    ...entry,
    value: entry.value.map(({ guard, atom }) => ({ guard, atom: masked(atom, entry.key) })),
  }));
  return entries.some(({ value }) => value.some(({ atom }) => atom === METHOD)) ? { ...table, entries } : table;
}

/** When two objects have some pair of keys in a different order, which the code that is handed them can see. */
function reordered({ entries: left }: Table, { entries: right }: Table): Term {
  const matches = left.flatMap((a, i) =>
    right.flatMap((b, j) =>
      v.nameOf(a.key) === v.nameOf(b.key) && !a.hidden ? [{ i, j, when: t.and(a.present, b.present) }] : [],
    ),
  );
  return t.anyOf(
    matches.flatMap((x) => matches.filter((y) => x.i < y.i && x.j > y.j).map((y) => t.and(x.when, y.when))),
  );
}

const isVolatile = ({ origin, steady }: Obj): boolean => origin?.volatile !== undefined && !steady;

/** What the two programs have in common. */
export interface Shared {
  twins: Twins;
  changedMembers: readonly string[];
}

/** Two functions with different code, which are alike if calling them on this path shows no difference. */
export interface FunctionPair {
  functions: [Obj, Obj];
  path: Path;
}

const isNumber = ({ kind }: Atom): boolean => kind === "number";

/** Compares what two steps hold. Each method gives a condition that can hold if the two sides differ. */
export class Comparison {
  /** The functions that have still to be run. */
  readonly functions: FunctionPair[] = [];
  private readonly m: Machine;
  private readonly shared: Shared;
  /** The objects that have been matched with each other so far. */
  private readonly pairs: [Obj, Obj, when: Term][] = [];
  /** The pairs whose contents are being compared. Meeting one again is a cycle, which adds no difference. */
  private readonly open: [Cell | Obj, Cell | Obj][] = [];
  private readonly steps: [StepEvent, StepEvent];
  private readonly states: [State, State];
  /** The steps end the function under comparison. Code that gets a value earlier may read an error's message or list the keys. */
  private readonly isFinal: boolean;

  constructor(m: Machine, steps: [StepEvent, StepEvent], shared: Shared, isFinal: boolean) {
    this.isFinal = isFinal;
    this.m = m;
    this.shared = shared;
    this.steps = steps;
    this.states = [steps[0].before, steps[1].before];
  }

  /** Each value is compared only where those before it are alike. */
  lists([a, ...left]: readonly Value[], [b, ...right]: readonly Value[]): Term {
    if (!a || !b) return FALSE;
    const differs = this.values(a, b);
    return t.or(
      differs,
      this.when(t.not(differs), () => this.lists(left, right)),
    );
  }

  /** Works out a difference only on the paths where the condition holds. Elsewhere there is none. */
  private when(condition: Term, differs: () => Term): Term {
    this.m.spend(BRANCH_STEPS);
    return v.truthy(
      this.m.branch(
        condition,
        () => v.boolean(differs()),
        () => v.boolean(false),
      ),
    );
  }

  values(a: Value, b: Value, depth = 0): Term {
    const { m } = this;
    const first = onlyOutside(a);
    const second = onlyOutside(b);
    // Two outside values with one id are one value, whichever of their cases the paths have left.
    if (first && second && t.same(first.id, second.id)) return FALSE;
    const isMade = (atom: Atom): boolean =>
      atom.kind === "accessor" || (atom.kind === "object" && (!atom.input || atom.vague === true));
    const made = (value: Value): Value => value.filter(({ atom }) => isMade(atom));
    const plain = (value: Value): Value => value.filter(({ atom }) => !isMade(atom));
    if (made(a).length === 0 && made(b).length === 0) return t.not(this.identical(a, b));
    const pairs = made(refine(m.path, a)).flatMap((x) =>
      made(refine(m.path, b)).map((y) => this.when(t.and(x.guard, y.guard), () => this.atoms(x.atom, y.atom, depth))),
    );
    const bothMade = t.and(v.holds(a, isMade), v.holds(b, isMade));
    return t.or(t.and(t.not(bothMade), t.not(this.identical(plain(a), plain(b)))), ...pairs);
  }

  /** Whether two values that the functions did not make are one. */
  private identical(a: Value, b: Value): Term {
    const idOf = (atom: Atom): Term | undefined => (atom.kind === "object" ? atom.input?.id : undefined);
    const sameObject = (x: Atom): Term =>
      v.holds(b, (y) => {
        const first = idOf(x);
        const second = idOf(y);
        return first && second ? t.eq(first, second) : false;
      });
    return t.or(sameValue(a, b), v.holds(a, sameObject));
  }

  /** Something that has left the function before is compared by its name, since each write to it was a step. */
  private named(a: Cell | Obj, b: Cell | Obj, compareContents: () => Term): Term {
    const { m, steps } = this;
    if (this.open.some(([x, y]) => x === a && y === b)) return FALSE;
    const knewFirst = v.holds(nameIn(this.states[0], m, a), isNumber);
    const knewSecond = v.holds(nameIn(this.states[1], m, b), isNumber);
    const fresh = (): Term => {
      for (const [i, { exposure, origin }] of [a, b].entries()) {
        const since = exposure && !origin?.loaded && (this.states[i]?.store.get(exposure.since) as Value | undefined);
        if (since) m.giveUpIf(v.holds(since, isNumber), "comparing objects that later code may have changed");
      }
      this.open.push([a, b]);
      try {
        return compareContents();
      } finally {
        this.open.pop();
      }
    };
    const isNew = t.not(t.or(knewFirst, knewSecond));
    const names = [nameIn(steps[0].after, m, a), nameIn(steps[1].after, m, b)] as const;
    // Nothing comes after the end that could tell two names apart, unless a function leaves with them.
    const isRenamed = t.not(sameValue(...names));
    const mattersNow = steps[0].what !== "end" || a.kind === "cell" || this.open.some(([x]) => x.kind === "cell");
    return t.or(mattersNow ? isRenamed : t.and(t.not(isNew), isRenamed), this.when(isNew, fresh));
  }

  private storedIn(side: 0 | 1, cell: Cell): Value {
    return (this.states[side].store.get(cell) as Value | undefined) ?? cell.initial;
  }

  /** What a write has left in two variables or objects. */
  contents(a: Cell | Obj, b: Cell | Obj, depth = 0): Term {
    if (a.kind === "cell" && b.kind === "cell") return this.values(this.storedIn(0, a), this.storedIn(1, b), depth);
    return a.kind === "object" && b.kind === "object" ? this.objects(a, b, depth) : TRUE;
  }

  private variables(a: Cell, b: Cell, depth: number): Term {
    return this.named(a, b, () => this.contents(a, b, depth + 1));
  }

  /** Pairs of the variables that two functions see, if they have the same text and name the same unchanged code. */
  private sameText(a: NonNullable<Obj["code"]>, b: NonNullable<Obj["code"]>): [Cell, Cell][] | undefined {
    const ids = [new Map<string, number>(), new Map<string, number>()] as const;
    const first = canonicalOf(a.fn, ids[0]);
    const second = canonicalOf(b.fn, ids[1]);
    const { unchanged } = boundaryOf(this.m);
    const others = [...ids[1].keys()];
    const namesUnchanged = [...ids[0].keys()].every((id, i) => id === others[i] && unchanged?.has(id));
    const { uses } = mentionsIn(a.fn);
    if (first.text !== second.text || !namesUnchanged) return undefined;
    if (nodesIn(a.fn).some(({ kind }) => kind === "unsupported")) return undefined;
    if (this.shared.changedMembers.some((name) => uses.has(name))) return undefined;
    const left = capturedBy(a);
    const right = capturedBy(b);
    const pairs = [...first.locals, "this"].map((name, i) => [left.get(name), right.get(second.locals[i] ?? "this")]);
    if (pairs.some(([x, y]) => !x !== !y)) return undefined;
    return pairs.filter(([x]) => x) as [Cell, Cell][];
  }

  private closures(a: Obj, b: Obj, depth: number): Term {
    const { m } = this;
    if (!a.code || !b.code)
      return a.code || b.code ? m.giveUp("comparing these functions") : this.objects(a, b, depth + 1);
    const properties = ({ props }: Content): number => props.entries.filter(({ hidden }) => !hidden).length;
    if (properties(contentIn(this.states[0], a)) + properties(contentIn(this.states[1], b)) > 0)
      m.giveUp("comparing functions that have properties");
    const left = sharedWith(m, this.states[0], a);
    const right = sharedWith(m, this.states[1], b);
    if (left.length !== right.length) m.giveUp("comparing functions that share different variables");
    const shared = left.map((cell, i) => this.variables(cell, right[i] as Cell, depth));
    const captured = this.sameText(a.code, b.code);
    const isAligned = captured?.every(
      ([x, y]) => left.indexOf(x) === right.indexOf(y) && !x.origin?.loaded && !y.origin?.loaded,
    );
    if (!captured || !isAligned) {
      this.functions.push({ functions: [a, b], path: m.path });
      return t.anyOf(shared);
    }
    const constants = captured.filter(([cell]) => !left.includes(cell));
    return t.or(...shared, ...constants.map(([x, y]) => this.contents(x, y, depth + 1)));
  }

  /** Compares two cases that the functions may have made themselves. */
  private atoms(a: Atom, b: Atom, depth: number): Term {
    const { m } = this;
    m.spend(PAIR_STEPS);
    if (a.kind !== "object" || b.kind !== "object") return m.giveUp("comparing objects that have getters");
    if (a.input && b.input) return t.not(t.eq(a.input.id, b.input.id));
    if (a.input || b.input || depth > MAX_DEPTH) return m.giveUp("comparing these objects");
    const id = v.bindingOf(a);
    if (id && id === v.bindingOf(b) && a.class === b.class && boundaryOf(m).unchanged?.has(id)) return FALSE;
    if (!a.call !== !b.call) return TRUE;
    if (a.declares || b.declares) return this.areTwins(a, b) ? FALSE : m.giveUp("comparing classes");
    // A listener is removed by its identity, which a module's function keeps from call to call.
    if (a.call && !a.origin?.loaded !== !b.origin?.loaded) m.giveUp("comparing a module's function with a new one");
    if (a.call) return this.named(a, b, () => this.closures(a, b, depth));
    this.giveUpUnlessComparable(a, b);
    if (a.class !== b.class || !this.sameLineage(a.proto, b.proto)) return TRUE;
    if (a.pattern?.source !== b.pattern?.source || a.pattern?.flags !== b.pattern?.flags) return TRUE;
    if (a.class !== "Error") this.pair(a, b);
    return this.named(a, b, () => this.objects(a, b, depth + 1));
  }

  /** Two objects with equal contents may still differ in ways that are not modelled. */
  private giveUpUnlessComparable(a: Obj, b: Obj): void {
    const { m } = this;
    // Module state is known only as it was on loading, which tells nothing unless both sides give the same object.
    const state = [a, b].find(isVolatile)?.origin;
    if (state) m.giveUpOnState(state);
    if (a.class === "Iterator") m.giveUp("comparing iterators");
    if (a.viewBy !== b.viewBy) m.giveUp("comparing a `subarray` with a copy");
    // A caller can tell two constants apart, however alike they look.
    const first = v.bindingOf(a) && a.origin?.name;
    const second = v.bindingOf(b) && b.origin?.name;
    if (first && second && first !== second) m.giveUp(`comparing \`${first}\` with \`${second}\``);
    const frozenAlike = a.frozen && b.frozen ? t.eq(a.frozen, b.frozen) : t.bool(a.frozen === b.frozen);
    m.giveUpIf(t.not(frozenAlike), "comparing a frozen object with one that is not");
  }

  /** An object that one side gives in two places is not two equal ones: a caller may write to it. */
  private pair(a: Obj, b: Obj): void {
    const { m } = this;
    m.spend(this.pairs.length);
    const clashes = this.pairs.filter(([x, y]) => (x === a) !== (y === b)).map(([, , when]) => when);
    const clash = t.or(t.bool(!a.vague !== !b.vague), ...clashes);
    if (clash !== FALSE)
      m.gaps.push({
        reason: "the objects in its result may be shared differently",
        at: m.at,
        when: t.and(m.path.term, clash),
      });
    this.pairs.push([a, b, m.path.term]);
  }

  /** Whether two objects are what one top-level name stands for, before and after. */
  private areTwins(a: Obj, b: Obj): boolean {
    return this.shared.twins.some(([old, now]) => old === v.bindingOf(a) && now === v.bindingOf(b));
  }

  private sameLineage(a: Atom, b: Atom): boolean {
    if (a.kind !== "object" || b.kind !== "object") return sameValue(of(a), of(b)) === TRUE;
    if (!this.areTwins(a, b))
      this.m.giveUp("comparing instances of a class that is local, or is not the one that it was");
    return this.sameLineage(a.proto, b.proto);
  }

  private contentOf(side: 0 | 1, object: Obj): Content {
    const { m } = this;
    const state = this.states[side];
    const mayHaveChanged = object.input && boundaryOf(m).exposedArguments.length > 0;
    return mayHaveChanged ? readIn(m, state, () => m.content(object)) : contentIn(state, object);
  }

  objects(a: Obj, b: Obj, depth: number): Term {
    const x = this.contentOf(0, a);
    const y = this.contentOf(1, b);
    if (x === y && a.input) return FALSE;
    const ignoresWording = a.class === "Error" && (this.isFinal || (a.isRaised && b.isRaised));
    const visible = (table: Table): Table => (ignoresWording ? withoutWording(table) : table);
    return t.or(
      this.tables(visible(withoutMethods(x.props, a)), visible(withoutMethods(y.props, b)), depth),
      this.isFinal || a.input ? FALSE : reordered(x.props, y.props),
      x.items && y.items ? this.sequences(x.items, y.items, depth) : FALSE,
      x.entries && y.entries ? this.collections(x.entries, y.entries, depth) : FALSE,
    );
  }

  private sequences(a: Seq, b: Seq, depth: number): Term {
    const indices = a.items?.map((_, i) => t.int(i)) ?? [this.m.fresh("k", t.INT)];
    const sameLength = t.eq(a.length, b.length);
    const at = (i: Term): Term =>
      this.when(t.and(sameLength, inside(i, a.length)), () => this.values(a.at(i), b.at(i), depth));
    return t.or(t.not(sameLength), ...indices.map(at));
  }

  private slots(a: Slot, b: Slot, depth: number): Term {
    return t.or(
      t.not(t.eq(a.present, b.present)),
      this.when(t.and(a.present, b.present), () => this.values(a.value, b.value, depth)),
    );
  }

  private tables(a: Table, b: Table, depth: number): Term {
    const keys = [...a.entries, ...b.entries].map(({ key }) => key);
    const others = a.base || b.base ? [v.textAtom(this.m.fresh("key", t.STRING))] : [];
    const distinct = new Map([...keys, ...others].map((key) => [v.nameOf(key) ?? key, key]));
    return t.anyOf([...distinct.values()].map((key) => this.slots(lookUp(a, key), lookUp(b, key), depth)));
  }

  /** The order of a Map or Set shows, so entries must match one by one. */
  private collections(a: Table, b: Table, depth: number): Term {
    if (a.base !== b.base || a.unordered || b.unordered)
      return this.m.giveUp("comparing collections that are not all known");
    const column = (table: Table, pick: (entry: Table["entries"][number]) => Value): Seq =>
      compacted(table.entries.map((entry) => [entry.present, pick(entry)]));
    const keys = ({ key }: { key: Atom }) => of(key);
    const values = ({ value }: Slot) => value;
    return t.or(
      this.sequences(column(a, keys), column(b, keys), depth),
      this.sequences(column(a, values), column(b, values), depth),
    );
  }
}
