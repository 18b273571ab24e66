// One symbolic run: its fresh names, its variables and objects, and the facts that it has stated about them.
// It inherits its branches, exits and gaps from `control-flow.ts`.

import * as t from "../../../solver/index.js";
import { type Term, TRUE } from "../../../solver/index.js";
import { between, type Num, type Range } from "../numbers/num.js";
import type { Content } from "./content.js";
import { ControlFlow } from "./control-flow.js";
import { Facts } from "./facts.js";
import type { Language } from "./language.js";
import type { Remark } from "./records.js";
import { type Cell, contentIn, isModuleState, type Log, logged, refine, type State } from "./state.js";
import type { Strategy } from "./strategy.js";
import { NO_PROPERTIES } from "./table.js";
import {
  type Atom,
  number,
  type Obj,
  type ObjectClass,
  type Origin,
  only,
  prototypeNamed,
  type Value,
} from "./value.js";

export type * from "./records.js";

export class Machine extends ControlFlow {
  readonly strategy: Strategy;
  readonly language: Language;
  readonly facts: Facts = new Facts();
  readonly root: State;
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
  private readonly symbols = new Map<string, Term>();
  private readonly extensions = new Map<unknown, unknown>();

  constructor(strategy: Strategy, language: Language) {
    super(strategy.maxTerms);
    this.strategy = strategy;
    this.language = language;
    this.root = this.state;
  }

  /** State that another file keeps for the length of this run. `create` makes it on first use, and is also its key. */
  own<T>(create: () => T): T {
    if (!this.extensions.has(create)) this.extensions.set(create, create());
    return this.extensions.get(create) as T;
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
