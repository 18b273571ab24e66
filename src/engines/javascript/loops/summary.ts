// Summarises a loop by running one arbitrary iteration of it.
//
// Trial runs find the places that the loop writes, and widen the shape of each (`shape.ts`) until another trial adds
// nothing. Each trial starts by giving those places arbitrary values of their shapes, which verifiers call "havoc". The
// last trial is the one that counts. Its path includes a Boolean that stands for the loop's invariants, which the
// prover fills in later from `candidates.ts`.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { boundaryOf, plus, someCount } from "../outside/boundary.js";
import type { Content } from "../state/content.js";
import { aliases } from "../state/equality.js";
import type { Machine, Write } from "../state/machine.js";
import { type Cell, existedAt, standIn } from "../state/state.js";
import { lookUp, withEntry, withoutEntry } from "../state/table.js";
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
  widen(widening: Widening): void;
  havoc(valid: Term): void;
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
  const name: ReturnType<typeof textAtom> = textAtom(key);
  const slot = (): ReturnType<typeof lookUp> => lookUp(m.content(object).props, name);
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
      const hidden = m
        .content(object)
        .props.entries.some((entry) => entry.hidden && lookUp({ entries: [entry] }, name).present !== t.FALSE);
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

/** A property that the loop writes on changing objects of an argument, as in `for (const x of xs) x.done = true`. */
function scatteredPlace(m: Machine, like: Obj, key: string): WrittenPlace & { written: Write[] } {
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

export function summarise(m: Machine, loop: Loop): never {
  m.met.add("summarised");
  const entry = m.state;
  const { serial } = m;
  const isFixed = (term: Term): boolean => predates(term, serial);
  const widening = new Widening(m, serial, isFixed);
  let places: WrittenPlace[] = [];

  const scattered: ReturnType<typeof scatteredPlace>[] = [];

  function include(write: Write): void {
    const { target, key } = write;
    if (write.handedTo) return;
    if (target.kind === "object" && target.input && (!isFixed(target.input.id) || target.input.isOutside)) {
      let place = scattered.find(
        (other) => other.key === key && (other.target as Obj).input?.type === target.input?.type,
      );
      if (!place) {
        place = scatteredPlace(m, target, key ?? m.giveUp("a loop that reshapes the elements of an argument"));
        scattered.push(place);
        widening.grew = true;
      }
      place.written.push(write);
      return;
    }
    if (
      !existedAt(target, serial) ||
      places.some((place) => place.target === target && (place.key === undefined || place.key === key))
    )
      return;

    const place = placeFor(m, target, key);
    places = [...places.filter((other) => other.target !== target || key !== undefined), place];
    place.widen(widening);
    widening.grew = true;
  }

  for (let trials = 0; trials < MAX_TRIALS; trials++) {
    const invariant = m.fresh("invariant", t.BOOL);
    const operands = m.operands.length;
    let head = entry;
    const trial = m.aside(entry, () => {
      m.assume(invariant);
      // Writes record the time, so the clocks have to be set first, and the cells that hold such times last.
      const clocks = places.filter((place) => roleOf(place) === "clock");
      const stamps = places.filter((place) => roleOf(place) === "exposure");
      const others = places.filter((place) => !clocks.includes(place) && !stamps.includes(place));
      for (const place of [...clocks, ...scattered, ...others, ...stamps]) place.havoc(m.path.term);
      m.writes.length = 0;
      head = m.state;
      loop.step();
      return undefined;
    });
    widening.grew = false;
    m.at = loop.at;
    const { end } = trial;
    if (end) {
      // What is written only on the way out of the loop never reaches its head.
      const reaching = trial.writes.filter(
        ({ target }) => target.kind === "object" || end.state.store.get(target) !== head.store.get(target),
      );
      for (const place of scattered) place.written = [];
      for (const write of reaching) include(write);
      const [gap] = m.aside(end.state, () => void [...scattered, ...places].map((place) => place.widen(widening))).gaps;
      if (gap) m.gap(gap);
    }
    if (widening.grew) continue;
    m.adopt({ ...trial, writes: trial.writes.map((write) => ({ ...write, repeated: true })) });
    // An object that one iteration writes and then freezes or hands out cannot be written by the next.
    for (const { target, when, handedTo } of end ? trial.writes : []) {
      const refusal = !handedTo && existedAt(target, serial) && m.refusal(target);
      if (refusal) m.gaps.push({ reason: `a write to ${refusal} is beyond the prover`, at: loop.at, when });
    }
    const visible = places.filter((place) => [undefined, "count"].includes(roleOf(place)));
    const run = { loop, entry, head, end: end?.state, places: visible, serial, operands: m.operands.slice(operands) };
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
