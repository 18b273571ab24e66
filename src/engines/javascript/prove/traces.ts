// Compares the traces of two versions of a function. A trace is the list of steps that the outside can see: calls,
// waits, writes and the ending. `equivalent.ts` has an example.
//
// Any two steps that can be at the same position must be alike. If they give away functions whose code differs, as
// `on("close", () => …)` may, those are both run, and their traces are compared in turn.
import { arityOf } from "../../../ir/walk.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term } from "../../../solver/index.js";
import * as n from "../numbers/num.js";
import { boundaryOf, learn } from "../outside/boundary.js";
import { handOver } from "../outside/exposure.js";
import { anyArguments } from "../outside/later.js";
import { hasWaited, step, WRITES_ARGUMENTS } from "../outside/trace.js";
import { freshOutside } from "../outside/values.js";
import { waitState } from "../state/call-stack.js";
import type { Event, Gap, Machine, StepEvent, Write } from "../state/machine.js";
import type { Path } from "../state/path.js";
import { type State, scatteredIn, standIn } from "../state/state.js";
import type { Obj, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { Comparison, type FunctionPair, type Shared } from "./comparison.js";
import { isPromise, judge, settled } from "./run.js";

/** How deep functions that give away functions are followed. */
const MAX_DEPTH = 4;
const MAX_FUNCTIONS = 60;
/** Each step of one side is tried against each of the other's. */
const STEPS_PER_MEETING = 5;
/** The clock of a callback starts far beyond any that the code around it reaches. */
const LATER = 2 ** 44;

export interface Ending {
  threw: Term;
  /** When it returns a promise. */
  promised: Term;
  value: Value;
  state: State;
}

/** Makes a call, waits for its promise, and notes how it ended as the last step. */
export function runToEnding(m: Machine, call: () => Value): Ending {
  const flag = m.cell("threw", v.boolean(false));
  let promised = FALSE;
  const run = (): Value => {
    const returned = call();
    promised = t.and(m.path.term, v.holds(returned, isPromise));
    return settled(m, returned);
  };
  const caught = (error: Value): Value => {
    m.write(flag, v.boolean(true));
    return error;
  };
  const value = m.catching(({ kind }) => kind === "throw", run, caught);
  const threw = v.truthy(m.read(flag));
  step(m, "end", [v.boolean(threw), v.boolean(promised), value]);
  return { threw, promised, value, state: m.state };
}

/** What one side did. */
export interface Trace {
  events: readonly Event[];
  writes: readonly Write[];
}

const stepsOf = ({ events }: Trace): StepEvent[] => events.filter((event) => event.kind === "step");

/** Sets the counters by which steps are matched, for a callback that starts at this time. */
function startAt(m: Machine, time: Value): void {
  m.write(m.clock, time);
  m.write(boundaryOf(m).position, time);
  m.write(m.own(hasWaited), v.boolean(false));
  m.write(boundaryOf(m).outsideWrites, time);
}

export class Differences {
  /** Each can hold if the sides differ. */
  readonly conditions: Term[] = [];
  readonly gaps: Gap[] = [];
  /** The pairs of functions that are being run, which are alike if all else is. */
  readonly #open: FunctionPair[] = [];
  #functions = 0;

  constructor(
    readonly m: Machine,
    readonly shared: Shared,
  ) {}

  /** Both traces began on the path `start`. */
  add(before: Trace, after: Trace, start: Path): void {
    const written = [...before.writes, ...after.writes].flatMap(({ target, handedTo }) => {
      if (handedTo || target.kind !== "object") return [];
      const isArgument = target.input && !target.input.isOutside;
      return isArgument ? [target] : [];
    });
    if (written.length > 0 && this.m.own(waitState).waits > 0) learn(this.m, WRITES_ARGUMENTS);
    for (const a of stepsOf(before))
      for (const b of stepsOf(after)) {
        this.m.spend(STEPS_PER_MEETING);
        const path = a.before.path.and(b.before.path.since(start));
        const atSamePosition = path.decide(n.equals(a.position, b.position));
        if (atSamePosition !== FALSE) this.#compareSteps(a, b, path.and(atSamePosition), new Set(written));
      }
  }

  /** `written` has the arguments that either side writes to, whose contents must be alike at every step. */
  #compareSteps(a: StepEvent, b: StepEvent, path: Path, written: Set<Obj>): void {
    const { m } = this;
    if (a.what !== b.what || a.values.length !== b.values.length) {
      this.conditions.push(path.term);
      return;
    }
    const compare = new Comparison(m, [a, b], this.shared, a.what === "end" && this.#open.length === 0);
    for (const like of [a.after, b.after].flatMap(scatteredIn)) written.add(standIn(like, m.fresh("written", t.INT)));
    const waitedAt = ({ before }: StepEvent): Value =>
      (before.store.get(m.own(hasWaited)) as Value | undefined) ?? v.boolean(false);
    const timingDiffers = (): Term[] => [
      compare.values(waitedAt(a), waitedAt(b)),
      ...a.counters.map((count, i) => t.not(n.equals(count, b.counters[i] as n.Num))),
    ];
    const { fails, gaps } = judge(m, { ...b.after, path }, () =>
      t.or(
        compare.lists(a.values, b.values),
        a.written && b.written ? compare.contents(a.written, b.written) : FALSE,
        ...(a.what === "end" ? [] : timingDiffers()),
        ...[...written].map((object) => compare.objects(object, object, 0)),
      ),
    );
    this.conditions.push(fails);
    this.gaps.push(...gaps);
    for (const pair of compare.functions) this.#compareFunctions(pair, [a, b]);
  }

  /** Calls two functions as the outside may: at some later time, and both with the same arguments. */
  #compareFunctions(pair: FunctionPair, steps: [StepEvent, StepEvent]): void {
    const { m } = this;
    const { functions, path } = pair;
    const [first, second] = functions.map(({ code }) => code?.fn);
    if (this.#open.some((other) => other.functions.every((fn, i) => fn === functions[i]))) return;
    const isTooMuch = this.#open.length >= MAX_DEPTH || ++this.#functions > MAX_FUNCTIONS;
    const haveFixedArity = first && second && !first.rest && !second.rest;
    if (!haveFixedArity || arityOf(first) !== arityOf(second) || isTooMuch) {
      this.gaps.push({ reason: "comparing these functions is beyond the prover", at: second?.at, when: path.term });
      return;
    }
    const withMoreParameters = first.params.length > second.params.length ? first : second;
    const args = [...(anyArguments(m, withMoreParameters, "answer").items ?? [])];
    const self = freshOutside(m, { kind: "service", label: "this" }).cases;
    // Each pair of functions gets a stretch of time of its own.
    const range = { lo: LATER * 2 * this.#functions, hi: LATER * (2 * this.#functions + 1) };
    const time = v.number(n.whole(m.bounded(m.fresh("later", t.INT), range), range.lo, range.hi));
    const [before, after] = functions.map((fn, side) => {
      const run = (): undefined => {
        handOver(m, [v.of(fn)], { by: "the caller" });
        startAt(m, time);
        m.own(waitState).awaited = true;
        runToEnding(m, () => m.language.call(m, v.of(fn), self, args));
      };
      const trial = m.aside({ ...(steps[side] as StepEvent).after, path }, run);
      m.adopt({ summaries: trial.summaries });
      this.gaps.push(...trial.gaps);
      return trial;
    });
    this.#open.push(pair);
    this.add(before as Trace, after as Trace, path);
    this.#open.pop();
  }
}
