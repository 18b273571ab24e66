// The control flow of a symbolic run. Both sides of a branch are executed, and their states are then joined.
//
// For `if (x < 0) return 0; y = x`, `branch` runs each side under its own path condition. The first side calls `leave`,
// which records an `Exit` and unwinds by throwing `ENDED`. The run goes on with the other side, and the function's
// caller later joins the exits with `catching`. A path that meets something with no model records a `Gap` instead, and
// no proof is complete until every gap is shown to be unreachable.

import type { Span } from "../../../ir/span.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import { Budget } from "./budget.js";
import type { Content } from "./content.js";
import { Path } from "./path.js";
import type { Aside, Event, Exit, Gap, Summary, Write } from "./records.js";
import { type Cell, joined, type Log, type Outcome, refine, type State, type Store } from "./state.js";
import type { Strategy } from "./strategy.js";
import { type Atom, type Obj, of, UNDEFINED, type Value } from "./value.js";

/** Thrown to unwind a path that has ended. It is no `Error`, which would cost a stack trace. */
const ENDED = Object.freeze({});

export class ControlFlow {
  path: Path = new Path();
  /** Where execution is, for remarks. */
  at: Span | undefined;
  exits: Exit[] = [];
  gaps: Gap[] = [];
  writes: Write[] = [];
  summaries: Summary[] = [];
  events: Event[] = [];
  /** This part of the run only explores, as when a guess is evaluated. Nothing that it records will be checked. */
  speculative = false;
  protected store: Store = new Map();
  /** Whether the store may be changed in place. It is copied on the first write after a snapshot. */
  private ownsStore = false;
  protected log: Log | undefined;
  /** Counts the paths that ended with no exit. */
  private losses = 0;
  readonly budget: Budget;

  constructor(maxTerms: Strategy["maxTerms"]) {
    this.budget = new Budget(maxTerms);
  }

  spend(steps: number): void {
    this.budget.spend(steps);
  }

  get state(): State {
    this.ownsStore = false;
    return { path: this.path, store: this.store, log: this.log };
  }

  set state(state: State) {
    this.path = state.path;
    this.store = state.store;
    this.log = state.log;
    this.ownsStore = false;
  }

  protected place(target: Cell | Obj, held: Value | Content): void {
    if (!this.ownsStore) {
      this.spend(this.store.size >> 4);
      this.store = new Map(this.store);
    }
    this.ownsStore = true;
    this.store.set(target, held);
  }

  /** TRUE or FALSE if the path already settles the condition, and otherwise the condition itself. */
  decide(condition: Term): Term {
    return this.path.decide(condition);
  }

  ite(test: Term, yes: Term, no: Term): Term {
    return t.ite(this.decide(test), yes, no);
  }

  /** Unwinds once every path has left by an exit. */
  end(): never {
    throw ENDED;
  }

  /** Ends this path without an exit, so that nothing goes on from it. */
  abandon(): never {
    this.losses++;
    throw ENDED;
  }

  assume(condition: Term): void {
    const decided = this.decide(condition);
    if (decided === FALSE) this.abandon();
    if (decided !== TRUE) this.losses++;
    this.path = this.path.and(decided);
  }

  leave(kind: Exit["kind"], value: Value = UNDEFINED, label?: unknown): never {
    this.exits.push({ kind, label, value, state: this.state });
    throw ENDED;
  }

  /** Ends this path at something that is not modelled. */
  gap(remark: Omit<Gap, "when" | "at"> & { at?: Span }): never {
    this.gaps.push({ at: this.at, ...remark, when: this.path.term });
    return this.abandon();
  }

  /** Ends this path with a gap. `what` completes the sentence "… is beyond the prover". */
  giveUp(what: string, help?: string): never {
    return this.gap({ reason: `${what} is beyond the prover`, help });
  }

  /** Runs something, and returns its value and final state. Returns nothing if every path through it ended. */
  attempt(run: () => Value | undefined): Outcome | undefined {
    try {
      const value = run() ?? UNDEFINED;
      return { value, state: this.state };
    } catch (error) {
      if (error !== ENDED) throw error;
      return undefined;
    }
  }

  /** Merges outcomes whose paths exclude each other, and goes on from the result. */
  join(outcomes: readonly (Outcome | undefined)[]): Value {
    const live = outcomes.filter((outcome) => outcome !== undefined);
    if (live.length === 0) throw ENDED;
    this.spend(live.length * (1 + (this.store.size >> 4)));
    const { state, value } = live.reduceRight((rest, outcome) => joined(outcome, rest));
    this.state = state;
    return value;
  }

  /** Joins the outcomes. If no path was lost on the way, they add up to the path that they started from. */
  private rejoin(run: () => (Outcome | undefined)[]): Value {
    const { path, losses } = this;
    const exits = this.exits.length;
    const value = this.join(run());
    if (losses === this.losses && exits === this.exits.length) this.path = path;
    return value;
  }

  /**
   * Runs each option on the paths where its condition holds, and joins the results. The conditions must exclude each
   * other and cover the path.
   */
  cases(options: readonly (readonly [Term, () => Value | undefined])[]): Value {
    const decided = options.map(([test, run]) => ({ test: this.decide(test), run }));
    const live = decided.filter(({ test }) => test !== FALSE);
    const certain = live.length === 1 ? live[0] : live.find(({ test }) => test === TRUE);
    if (certain) return certain.run() ?? UNDEFINED;
    if (live.length === 0) this.abandon();
    const { state, at } = this;
    return this.rejoin(() =>
      live.map(({ test, run }) => {
        this.state = { ...state, path: state.path.and(test) };
        this.at = at;
        return this.attempt(run);
      }),
    );
  }

  branch(test: Term, yes: () => Value | undefined, no: () => Value | undefined = () => undefined): Value {
    if (test.value !== undefined) return (test.value ? yes() : no()) ?? UNDEFINED;
    return this.cases([
      [test, yes],
      [t.not(test), no],
    ]);
  }

  /** Runs something for each kind of value that this may be, and joins the results. */
  split(value: Value, run: (atom: Atom) => Value | undefined): Value {
    if (value.length === 1) return run(value[0]?.atom as Atom) ?? UNDEFINED;
    const narrowed = (atom: Atom): Atom => refine(this.path, of(atom))[0]?.atom as Atom;
    return this.cases(value.map(({ guard, atom }) => [guard, () => run(narrowed(atom))]));
  }

  giveUpIf(test: Term, what: string, help?: string): void {
    this.branch(test, () => this.giveUp(what, help));
  }

  /** Removes and returns the exits since `start` that `wanted` accepts. */
  take(start: number, wanted: (exit: Exit) => boolean): Exit[] {
    if (this.exits.length === start) return [];
    const recent = this.exits.splice(start);
    for (const exit of recent) if (!wanted(exit)) this.exits.push(exit);
    return recent.filter(wanted);
  }

  /** Runs something, and goes on both from its end and from the exits that `wanted` accepts. */
  catching(
    wanted: (exit: Exit) => boolean,
    run: () => Value | undefined,
    handle?: (value: Value) => Value | undefined,
  ): Value {
    const start = this.exits.length;
    return this.rejoin(() => {
      const normal = this.attempt(run);
      const caught = this.take(start, wanted);
      if (!handle || caught.length === 0) return [...caught, normal];
      const handled = this.attempt(() => handle(this.join(caught)));
      return [handled, normal];
    });
  }

  /** Runs something from the given state without affecting this run, and returns all that it recorded. See `adopt`. */
  aside(from: State, run: () => Value | undefined, speculative: boolean = this.speculative): Aside {
    const { state, at, exits, gaps, writes, summaries, events, losses, speculative: was } = this;
    const empty = { exits: [], gaps: [], writes: [], summaries: [], events: [], losses: 0 };
    Object.assign(this, { ...empty, state: from, speculative });
    try {
      const end = this.attempt(run);
      return {
        end,
        exits: this.exits,
        gaps: this.gaps,
        writes: this.writes,
        summaries: this.summaries,
        events: this.events,
        losses: this.losses,
      };
    } finally {
      Object.assign(this, { state, at, exits, gaps, writes, summaries, events, losses, speculative: was });
    }
  }

  /** Adds what a call of `aside` recorded to this run. The state stays as it is. */
  adopt({ exits = [], gaps = [], writes = [], summaries = [], events = [], losses = 0 }: Partial<Aside>): void {
    for (const exit of exits) this.exits.push(exit);
    for (const gap of gaps) this.gaps.push(gap);
    for (const write of writes) this.writes.push(write);
    for (const summary of summaries) this.summaries.push(summary);
    for (const event of events) this.events.push(event);
    this.losses += losses;
  }
}
