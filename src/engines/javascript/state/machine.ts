// One symbolic run. Both sides of a branch are executed, and their states are then joined.
//
// For `if (x < 0) return 0; y = x`, `branch` runs each side under its own path condition. The first side calls `leave`,
// which records an `Exit` and unwinds by throwing `ENDED`. The run goes on with the other side, and the function's
// caller later joins the exits with `catching`. A path that meets something with no model records a `Gap` instead, and
// no proof is complete until every gap is shown to be unreachable.

import type { Span } from "../../../ir/span.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import { between, type Num, type Range } from "../numbers/num.js";
import { Budget } from "./budget.js";
import type { Content } from "./content.js";
import { Facts } from "./facts.js";
import type { Language } from "./language.js";
import { Path } from "./path.js";
import type { Aside, Event, Exit, Gap, Remark, Summary, Write } from "./records.js";
import {
  type Cell,
  contentIn,
  isModuleState,
  joined,
  type Log,
  logged,
  type Outcome,
  refine,
  type State,
  type Store,
} from "./state.js";
import type { Strategy } from "./strategy.js";
import { NO_PROPERTIES } from "./table.js";
import {
  type Atom,
  number,
  type Obj,
  type ObjectClass,
  type Origin,
  of,
  only,
  prototypeNamed,
  UNDEFINED,
  type Value,
} from "./value.js";

export type * from "./records.js";

/** Thrown to unwind a path that has ended. It is no `Error`, which would cost a stack trace. */
const ENDED = Object.freeze({});

export class Machine {
  readonly strategy: Strategy;
  readonly language: Language;
  readonly facts: Facts = new Facts();
  readonly root: State;
  path: Path = new Path();
  /** Where execution is, for remarks. */
  at: Span | undefined;
  exits: Exit[] = [];
  gaps: Gap[] = [];
  writes: Write[] = [];
  summaries: Summary[] = [];
  events: Event[] = [];
  /** Counts the chances that the outside has had to change things: its calls, and each `await`. */
  readonly clock: Cell = { kind: "cell", serial: 0, name: "clock", initial: number(0), role: "clock" };
  /** Counts the waits at which another call of the same code may have run. */
  readonly rounds: Cell = { kind: "cell", serial: 0, name: "rounds", initial: number(0), role: "clock" };
  /** Where an arbitrary value stood in for the real one. */
  readonly approximations: Remark[] = [];
  /** What the run met, which tells the prover which other strategies could help. */
  readonly met: Set<"rounding" | "unrolled" | "summarised" | "outside" | "costly"> = new Set();
  /** Pairs of numbers that were compared or added, from which invariants are guessed. */
  operands: { op: "compare" | "add"; a: Num; b: Num }[] = [];
  /** This part of the run only explores, as when a guess is evaluated. Nothing that it records will be checked. */
  speculative = false;
  /** Each is asked before a write, and gives a description of the target if writing to it cannot be followed. */
  readonly refusals: ((target: Cell | Obj) => string | false)[] = [];
  /** The top-level name that is being initialised. */
  origin: Origin | undefined;
  /**
   * How many callbacks are being run on a placeholder index. A name made meanwhile depends on that index, and has a
   * `?`.
   */
  probes = 0;
  /** The last number given to an object, a variable or a fresh name. */
  serial = 0;
  private store: Store = new Map();
  /** Whether the store may be changed in place. It is copied on the first write after a snapshot. */
  private ownsStore = false;
  private log: Log | undefined;
  /** Counts the paths that ended with no exit. */
  private losses = 0;
  readonly budget: Budget;
  private readonly symbols = new Map<string, Term>();
  private readonly extensions = new Map<unknown, unknown>();

  constructor(strategy: Strategy, language: Language) {
    this.strategy = strategy;
    this.budget = new Budget(strategy.maxTerms);
    this.language = language;
    this.root = this.state;
  }

  /** State that another file keeps for the length of this run. `create` makes it on first use, and is also its key. */
  own<T>(create: () => T): T {
    if (!this.extensions.has(create)) this.extensions.set(create, create());
    return this.extensions.get(create) as T;
  }

  spend(steps: number): void {
    this.budget.spend(steps);
  }

  // Names

  freshName(hint: string): string {
    return `${hint.replace(/[#?]/g, "")}${this.probes > 0 ? "?" : ""}#${++this.serial}`;
  }

  fresh(hint: string, sort: t.Sort): Term {
    return t.variable(this.freshName(hint), sort);
  }

  /** A variable or an application, which is the same term whenever it is asked for. */
  symbol(name: string, sort: t.Sort, args: readonly Term[] = []): Term {
    if (args.some((arg) => arg.id > 0)) return t.call(name, sort, args);
    const key = `${name} ${sort} ${t.print([], args).terms.join(" ")}`;
    if (!this.symbols.has(key)) this.symbols.set(key, t.call(name, sort, args));
    return this.symbols.get(key) as Term;
  }

  /** States bounds that hold on every path. */
  bounded(term: Term, range: Range): Term {
    this.path.declareRange(term, range);
    this.facts.about(term, between(term, range));
    return term;
  }

  /** States something that holds on this path. */
  know(subject: Term, fact: Term): void {
    this.facts.about(subject, t.implies(this.path.term, fact));
  }

  /** Notes that an arbitrary value was used in place of the real one, so a model may not replay. */
  approximate(what: string): void {
    this.approximations.push({ reason: what, at: this.at });
  }

  // The store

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

  cell(name: string, initial: Value): Cell {
    return { kind: "cell", serial: ++this.serial, name, initial, origin: this.origin };
  }

  allocate(kind: ObjectClass, content: Partial<Content> = {}, proto: Atom = prototypeNamed(kind)): Obj {
    const { origin, at: site } = this;
    const object: Obj = { kind: "object", serial: ++this.serial, class: kind, proto, origin, site };
    this.place(object, { props: NO_PROPERTIES, ...content });
    return object;
  }

  /** What was last written to a variable. */
  storedValue(cell: Cell): Value {
    return refine(this.path, (this.store.get(cell) as Value | undefined) ?? cell.initial);
  }

  /** What was last written to an object. Nothing if it was made on another path. */
  storedContent(object: Obj): Content {
    return contentIn({ store: this.store, log: this.log }, object);
  }

  /** The number in one of the prover's own counters. */
  count(cell: Cell): Num {
    return (only(this.storedValue(cell)) as { num: Num }).num;
  }

  read(cell: Cell): Value {
    return this.language.valueNow(this, cell);
  }

  content(object: Obj): Content {
    return this.language.contentNow(this, object);
  }

  write(cell: Cell, value: Value): void {
    this.record(cell);
    this.language.writeAndNotify(this, cell, () => this.place(cell, value));
  }

  /** `update` must be pure: it is also applied to each object that may be this one. */
  change(object: Obj, update: (content: Content) => Content, key?: string): void {
    const content = this.content(object);
    this.record(object, key);
    this.language.writeAndNotify(this, object, () => {
      if (object.input) this.changeAll({ target: object, update });
      else this.place(object, update(content));
    });
  }

  /** Changes any number of the objects that existed before the call. */
  changeAll(write: Pick<Log, "target" | "update" | "reaches">): void {
    const stamps = { time: this.count(this.clock).value, round: this.count(this.rounds).value };
    this.log = logged(this.log, { ...write, ...stamps, when: TRUE });
  }

  /** A description of the target if writing to it cannot be followed, and otherwise nothing. */
  refusal(target: Cell | Obj): string | undefined {
    const own = isModuleState(target) ? undefined : target.readOnly;
    return own ?? (this.refusals.map((rule) => rule(target)).find(Boolean) || undefined);
  }

  private record(target: Cell | Obj, key?: string): void {
    if (target.origin?.loaded && !isModuleState(target)) this.giveUpOnState(target.origin);
    const reason = this.refusal(target);
    if (reason) this.giveUp(`a write to ${reason}`);
    this.writes.push({ target, key, when: this.path.term });
  }

  giveUpOnState({ name }: Pick<Origin, "name">): never {
    return this.gap({ reason: `\`${name}\` is module state that can change` });
  }

  private place(target: Cell | Obj, held: Value | Content): void {
    if (!this.ownsStore) {
      this.spend(this.store.size >> 4);
      this.store = new Map(this.store);
    }
    this.ownsStore = true;
    this.store.set(target, held);
  }

  // Control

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
    const live = options.map(([test, run]) => [this.decide(test), run] as const).filter(([test]) => test !== FALSE);
    const certain = live.length === 1 ? live[0] : live.find(([test]) => test === TRUE);
    if (certain) return certain[1]() ?? UNDEFINED;
    if (live.length === 0) this.abandon();
    const { state, at } = this;
    return this.rejoin(() =>
      live.map(([test, run]) => {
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
      return handle && caught.length > 0
        ? [this.attempt(() => handle(this.join(caught))), normal]
        : [...caught, normal];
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

  /**
   * Makes what was allocated since `serial` readable from every state, with the contents that it has in this one. It
   * can never be written again, for the given reason.
   */
  publish({ store }: State, serial: number, reason: string, vague = true): void {
    for (const [place, held] of store) {
      if (place.serial <= serial || "role" in place) continue;
      Object.assign(place, { initial: held, readOnly: reason }, place.kind === "object" && { vague });
    }
  }
}
