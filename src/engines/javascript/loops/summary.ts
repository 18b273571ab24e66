// Replaces a loop by one arbitrary iteration. Trial runs find what it writes and widen the shapes of those places
// until they are stable; the last trial, from arbitrary values of those shapes, is the one that counts.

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

interface Place extends Observed {
  target: Cell | Obj;
  key?: string;
  widen(widening: Widening): void;
  scramble(valid: Term): void;
}

const MAX_TRIALS = 24;

function variablePlace(m: Machine, cell: Cell): Place {
  const shape: Shape = new Map();
  return {
    target: cell,
    read: () => m.read(cell),
    widen: (widening) => void widening.value(shape, cell.role ? m.storedValue(cell) : m.read(cell)),
    scramble: (valid) => m.write(cell, anyValue(m, shape, { name: m.freshName(cell.name), args: [], valid })),
  };
}

/** A count only grows, so it needs no widening. */
function counterPlace(m: Machine, cell: Cell): Place {
  return {
    target: cell,
    read: () => m.read(cell),
    widen: () => undefined,
    scramble() {
      if (cell === boundaryOf(m).position) m.giveUp("comparing the outside calls that a loop makes");
      const further = someCount(m, m.fresh(cell.name, t.INT));
      m.write(cell, number(plus(m.count(cell), further)));
    },
  };
}

function propertyPlace(m: Machine, object: Obj, key: string): Place {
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
    scramble(valid) {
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

function contentPlace(m: Machine, object: Obj): Place {
  const shape: ContentShape = {};
  return {
    target: object,
    read: () => [{ guard: t.TRUE, atom: object }],
    widen: (widening) => void widening.content(shape, m.content(object)),
    scramble(valid) {
      const content = anyContent(m, shape, { name: m.freshName(object.class), args: [], valid });
      m.change(object, () => content);
    },
  };
}

/** One property of whichever of an argument's objects the loop has come to. */
function scatteredPlace(m: Machine, like: Obj, key: string): Place & { written: Write[] } {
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
        // An inner loop was left on another path than its write's, and may have written to any object of the type.
        if (repeated) add(standIn(target, m.fresh("written", t.INT)));
        else m.branch(when, () => add(target));
      }
    },
    scramble(valid) {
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

function placeFor(m: Machine, target: Cell | Obj, key: string | undefined): Place {
  if (target.kind === "object") return key === undefined ? contentPlace(m, target) : propertyPlace(m, target, key);
  return target.role === "clock" || target.role === "count" ? counterPlace(m, target) : variablePlace(m, target);
}

const roleOf = ({ target }: Place): Cell["role"] => (target.kind === "cell" ? target.role : undefined);

export function summarise(m: Machine, loop: Loop): never {
  m.met.add("summarised");
  const entry = m.state;
  const { serial } = m;
  const isFixed = (term: Term): boolean => predates(term, serial);
  const widening = new Widening(m, serial, isFixed);
  let places: Place[] = [];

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
      // A write is stamped with the time, so the clocks go first, and the stamps themselves last.
      const clocks = places.filter((place) => roleOf(place) === "clock");
      const stamps = places.filter((place) => roleOf(place) === "exposure");
      const others = places.filter((place) => !clocks.includes(place) && !stamps.includes(place));
      for (const place of [...clocks, ...scattered, ...others, ...stamps]) place.scramble(m.path.term);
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
    // What one iteration freezes or hands out after writing to it, the next may not write.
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
