// Summarises a loop by running one arbitrary iteration of it.
//
// Trial runs find the places that the loop writes, and widen the shape of each (`shape.ts`) until another trial adds
// nothing. Each trial starts by giving those places arbitrary values of their shapes, which verifiers call "havoc". The
// last trial is the one that counts. Its path includes a Boolean that stands for the loop's invariants, which the
// prover fills in later from `candidates.ts`.
//
// Take `let sum = 0; while (more()) sum += 2`. The first trial finds that `sum` is written, and is 0 or 2. The next ones
// start from any `sum` in that range, and push its upper bound out until an iteration stays within it.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { boundaryOf, plus, someCount } from "../outside/boundary.js";
import type { Content } from "../state/content.js";
import { aliases } from "../state/equality.js";
import type { Aside, Machine, Write } from "../state/machine.js";
import { type Cell, existedAt, type State, standIn } from "../state/state.js";
import { lookUp, type Slot, withEntry, withoutEntry } from "../state/table.js";
import { predates } from "../state/terms.js";
import { type Atom, merge, number, type Obj, textAtom, UNDEFINED, type Value } from "../state/value.js";
import { candidatesFor, type Observed } from "./candidates.js";
import type { Loop } from "./loop.js";
import { anyContent, anyValue, type ContentShape, type Shape, Widening } from "./shape.js";
import { stepsOf } from "./termination.js";

/** A variable, a property or a whole object that the loop writes. */
interface WrittenPlace extends Observed {
  target: Cell | Obj;
  key?: string;
  /** Adds what it holds now to its shape. */
  widen(widening: Widening): void;
  /** Gives it an arbitrary value of its shape. What is stated of that value holds where `valid` does. */
  havoc(valid: Term): void;
}

/** A property that the loop writes on changing objects of an argument, as in `for (const x of xs) x.done = true`. */
interface ScatteredPlace extends WrittenPlace {
  /** One of those objects, which stands for all of its type. */
  target: Obj;
  /** The writes of the latest trial. */
  written: Write[];
}

const MAX_TRIALS = 24;

function variablePlace(m: Machine, cell: Cell): WrittenPlace {
  const shape: Shape = new Map();
  return {
    target: cell,
    read: () => m.read(cell),
    widen: (widening) => void widening.value(shape, cell.role ? m.storedValue(cell) : m.read(cell)),
    havoc: (valid) => m.write(cell, anyValue(m, shape, { name: m.freshName(cell.name), args: [], valid })),
  };
}

/** A count only grows, so it needs no widening. */
function counterPlace(m: Machine, cell: Cell): WrittenPlace {
  return {
    target: cell,
    read: () => m.read(cell),
    widen: () => undefined,
    havoc() {
      if (cell === boundaryOf(m).position) m.giveUp("comparing the outside calls that a loop makes");
      const further = someCount(m, m.fresh(cell.name, t.INT));
      m.write(cell, number(plus(m.count(cell), further)));
    },
  };
}

function propertyPlace(m: Machine, object: Obj, key: string): WrittenPlace {
  const shape: Shape = new Map();
  const name = textAtom(key);
  const slot = (): Slot => lookUp(m.content(object).props, name);
  let optional = false;
  return {
    target: object,
    key,
    // What lies in an absent slot need not fit the shape, so no invariant may speak of it.
    read: () => merge(m.decide(slot().present), slot().value, UNDEFINED),
    widen(widening) {
      widening.value(shape, slot().value);
      if (!optional && m.decide(slot().present) !== t.TRUE) {
        optional = true;
        widening.grew = true;
      }
    },
    havoc(valid) {
      const present = optional ? m.fresh("present", t.BOOL) : t.TRUE;
      const value = anyValue(m, shape, { name: m.freshName(key), args: [], valid: t.and(valid, present) });
      const { entries } = m.content(object).props;
      const hidden = entries.some((entry) => entry.hidden && lookUp({ entries: [entry] }, name).present !== t.FALSE);
      // A property that is deleted and set again moves to the end of the keys.
      const unordered = optional;
      const update = ({ props, ...rest }: Content): Content => ({
        ...rest,
        props: unordered
          ? { ...withEntry(withoutEntry(props, name), name, value, present, hidden), unordered }
          : withEntry(props, name, value),
      });
      m.change(object, update, key);
    },
  };
}

function contentPlace(m: Machine, object: Obj): WrittenPlace {
  const shape: ContentShape = {};
  return {
    target: object,
    read: () => [{ guard: t.TRUE, atom: object }],
    widen: (widening) => void widening.content(shape, m.content(object)),
    havoc(valid) {
      const content = anyContent(m, shape, { name: m.freshName(object.class), args: [], valid });
      m.change(object, () => content);
    },
  };
}

function scatteredPlace(m: Machine, like: Obj, key: string): ScatteredPlace {
  const shape: Shape = new Map();
  const name: Atom = textAtom(key);
  const idOf = (object: Obj): Term[] => [object.input?.id as Term];
  return {
    target: like,
    key,
    written: [],
    read: () => UNDEFINED,
    widen(widening) {
      const add = (object: Obj): undefined => void widening.value(shape, lookUp(m.content(object).props, name).value);
      for (const { target, when, repeated } of this.written as (Write & { target: Obj })[]) {
        // A write in an inner loop may have reached any object of that type.
        if (repeated) add(standIn(target, m.fresh("written", t.INT)));
        else m.branch(when, () => add(target));
      }
    },
    havoc(valid) {
      const label = m.freshName(key);
      const reaches = (object: Obj): Term =>
        aliases(like, object) === t.FALSE || shape.size === 0
          ? t.FALSE
          : m.symbol(`${label}.written`, t.BOOL, idOf(object));
      const heldBy = (object: Obj): Value =>
        anyValue(m, shape, { name: label, args: idOf(object), valid: t.and(valid, reaches(object)) });
      m.changeAll({
        target: like,
        reaches,
        update: (content, object) => ({ ...content, props: withEntry(content.props, name, heldBy(object)) }),
      });
    },
  };
}

function placeFor(m: Machine, target: Cell | Obj, key: string | undefined): WrittenPlace {
  if (target.kind === "object") return key === undefined ? contentPlace(m, target) : propertyPlace(m, target, key);
  return target.role === "clock" || target.role === "count" ? counterPlace(m, target) : variablePlace(m, target);
}

const roleOf = ({ target }: WrittenPlace): Cell["role"] => (target.kind === "cell" ? target.role : undefined);

/** The places that the trials have seen the loop write. `widening.grew` is set whenever one is added or widened. */
class WrittenPlaces {
  readonly widening: Widening;
  private readonly m: Machine;
  /** The machine's serial on entry to the loop. */
  private readonly serial: number;
  private single: WrittenPlace[] = [];
  private readonly scattered: ScatteredPlace[] = [];

  constructor(m: Machine) {
    this.m = m;
    this.serial = m.serial;
    this.widening = new Widening(m, this.serial, (term) => predates(term, this.serial));
  }

  /** The places that an invariant may speak of: the program's own, and the counts of calls. */
  get visible(): WrittenPlace[] {
    return this.single.filter((place) => roleOf(place) === undefined || roleOf(place) === "count");
  }

  havoc(): void {
    // Writes record the time, so the clocks have to be set first, and the cells that hold such times last.
    const clocks = this.single.filter((place) => roleOf(place) === "clock");
    const stamps = this.single.filter((place) => roleOf(place) === "exposure");
    const others = this.single.filter((place) => !clocks.includes(place) && !stamps.includes(place));
    for (const place of [...clocks, ...this.scattered, ...others, ...stamps]) place.havoc(this.m.path.term);
  }

  /** Takes in a trial that went from the state `head` to the state `end`, where the next iteration would start. */
  learnFrom(writes: Write[], head: State, end: State): void {
    const { m } = this;
    // What is written only on the way out of the loop never reaches its head.
    const reaching = writes.filter(
      ({ target }) => target.kind === "object" || end.store.get(target) !== head.store.get(target),
    );
    for (const place of this.scattered) place.written = [];
    for (const write of reaching) this.include(write);

    const widenAll = (): undefined => {
      for (const place of [...this.scattered, ...this.single]) place.widen(this.widening);
    };
    const [gap] = m.aside(end, widenAll).gaps;
    if (gap) m.gap(gap);
  }

  private include(write: Write): void {
    const { target, key } = write;
    if (write.handedTo) return;
    const isScattered =
      target.kind === "object" && target.input && (!predates(target.input.id, this.serial) || target.input.isOutside);
    if (isScattered) this.scatteredPlaceFor(target, key).written.push(write);
    else if (existedAt(target, this.serial) && !this.covers(target, key)) this.addSingle(target, key);
  }

  private covers(target: Cell | Obj, key: string | undefined): boolean {
    return this.single.some((place) => place.target === target && (place.key === undefined || place.key === key));
  }

  private addSingle(target: Cell | Obj, key: string | undefined): void {
    const place = placeFor(this.m, target, key);
    // A place for a whole object replaces those for its properties.
    if (key === undefined) this.single = this.single.filter((other) => other.target !== target);
    this.single.push(place);
    place.widen(this.widening);
    this.widening.grew = true;
  }

  private scatteredPlaceFor(object: Obj, key: string | undefined): ScatteredPlace {
    const { m } = this;
    const known = this.scattered.find((other) => other.key === key && other.target.input?.type === object.input?.type);
    if (known) return known;
    const place = scatteredPlace(m, object, key ?? m.giveUp("a loop that reshapes the elements of an argument"));
    this.scattered.push(place);
    this.widening.grew = true;
    return place;
  }
}

/** Runs one iteration from arbitrary values of the places, apart from the real run. `head` is where it starts. */
function runTrial(
  m: Machine,
  loop: Loop,
  entry: State,
  places: WrittenPlaces,
  invariant: Term,
): { trial: Aside; head: State } {
  let head = entry;
  const trial = m.aside(entry, () => {
    m.assume(invariant);
    places.havoc();
    // The havoc's own writes are not the loop's.
    m.writes.length = 0;
    head = m.state;
    loop.step();
    return undefined;
  });
  return { trial, head };
}

/** An object that one iteration writes and then freezes or hands out cannot be written by the next. */
function noteRefusedWrites(m: Machine, loop: Loop, writes: Write[], serial: number): void {
  for (const { target, when, handedTo } of writes) {
    const refusal = !handedTo && existedAt(target, serial) && m.refusal(target);
    if (refusal) m.gaps.push({ reason: `a write to ${refusal} is beyond the prover`, at: loop.at, when });
  }
}

/** It never returns, because the run goes on only from the exits by which the last trial left the loop. */
export function summarise(m: Machine, loop: Loop): never {
  m.met.add("summarised");
  const entry = m.state;
  const { serial } = m;
  const places = new WrittenPlaces(m);

  for (let trials = 0; trials < MAX_TRIALS; trials++) {
    const invariant = m.fresh("invariant", t.BOOL);
    const firstOperand = m.operands.length;
    const { trial, head } = runTrial(m, loop, entry, places, invariant);
    const end = trial.end?.state;
    places.widening.grew = false;
    m.at = loop.at;
    if (end) places.learnFrom(trial.writes, head, end);
    if (places.widening.grew) continue;

    // The shapes cover all that an iteration leaves behind, so this trial stands for every iteration.
    m.adopt({ ...trial, writes: trial.writes.map((write) => ({ ...write, repeated: true })) });
    if (end) noteRefusedWrites(m, loop, trial.writes, serial);
    const run = { loop, entry, head, end, places: places.visible, serial, operands: m.operands.slice(firstOperand) };
    loop.scope?.capture();
    if (!m.speculative)
      m.summaries.push({
        at: loop.at,
        invariant,
        candidates: () => candidatesFor(m, run),
        steps: () => stepsOf(m, run),
      });
    return m.abandon();
  }
  return m.giveUp("this loop");
}
