// Applies decorators, both legacy and standard. One that is assumed harmless is skipped, and one from the project's own
// code is run. Any other might replace what it decorates. Using that member is then a gap, whose help lists the
// `assume` lines to add.
import { coverageOfDecorator, type DecoratorCoverage } from "../../../ir/decorators.js";
import { printPattern } from "../../../ir/print.js";
import type { Class, ClassMember, Decorator, Expr } from "../../../ir/syntax.js";
import * as t from "../../../solver/index.js";
import { boundaryOf } from "../outside/boundary.js";
import type { CallEvent, Machine } from "../state/machine.js";
import type { Scope } from "../state/scope.js";
import { tableOf } from "../state/table.js";
import * as v from "../state/value.js";
import { type Atom, type Obj, of, UNDEFINED, type Value } from "../state/value.js";
import { call } from "./calls.js";
import { functionObject } from "./functions.js";
import { getNamed } from "./properties.js";

type Missing = DecoratorCoverage["missing"];

/** What a decorator decorates. */
interface Subject {
  kind: "class" | ClassMember["kind"];
  /** The class or its prototype. */
  home: Obj;
  key?: Atom;
  /** The class, or the member's function. A field has none. */
  value?: Obj;
  member?: ClassMember;
}

const CONTEXT_KINDS = { class: "class", method: "method", get: "getter", set: "setter", field: "field" };

/** Decorates one class, member by member and then as a whole. */
export class Decoration {
  readonly #m: Machine;
  readonly #node: Class;
  readonly #scope: Scope;
  /** The `assume` lines to add. They are reported together, so that one edit of the spec is enough. */
  readonly #lines = new Set<string>();
  /** Something other than a method has a decorator that is not covered. */
  #hasUncoveredDecorator = false;
  #metadata: Value | undefined;

  constructor(m: Machine, node: Class, scope: Scope) {
    this.#m = m;
    this.#node = node;
    this.#scope = scope;
  }

  /** The function that a member ends up with. */
  member(member: ClassMember, home: Obj, key: Atom, value: Obj | undefined): Obj | undefined {
    const result = this.#applyAll(member.decorators, { kind: member.kind, home, key, value, member });
    if (result) return result.value;
    this.#hasUncoveredDecorator ||= !value;
    const refuse = (): never => this.#refuse(member.key);
    return value && Object.assign(functionObject(this.#m, undefined), { call: refuse, spread: refuse, steady: true });
  }

  /** The class that its name ends up with. */
  finish(maker: Obj, prototype: Obj): Obj {
    const all = this.#node.decorators ?? [];
    for (const { field, ...decorator } of all.filter((each) => each.field !== undefined))
      this.#hasUncoveredDecorator ||= !this.#applyAll([decorator], {
        kind: "field",
        home: prototype,
        key: v.textAtom(field as string),
      });
    const own = all.filter(({ field }) => field === undefined);
    const result = this.#applyAll(own, { kind: "class", home: maker, value: maker });
    return result?.value && !this.#hasUncoveredDecorator ? result.value : this.#refuse(this.#node);
  }

  #refuse({ at }: Expr): never {
    const lines = [...this.#lines].map((line) => `\`${line}\``);
    const subject =
      lines.length > 1 ? "these leave what they decorate as it is" : "it leaves what it decorates as it is";
    return this.#m.gap({
      reason: `a decorator of \`${this.#node.name ?? "the class"}\` may change what it stands on`,
      help: `If ${subject}, say so in the spec: ${lines.join(", ")}.`,
      at,
      final: true,
    });
  }

  /** The innermost is applied first. Returns nothing if one of them is not covered. */
  #applyAll(decorators: Decorator[] = [], start: Subject): Subject | undefined {
    const { program, assumptions, used } = boundaryOf(this.#m);
    let subject = start;
    let isCovered = true;
    for (const decorator of decorators.filter(({ unused }) => !unused).toReversed()) {
      const coverage = coverageOfDecorator(decorator.expr, program?.bindings ?? {}, assumptions);
      for (const assumption of coverage.used) used.add(assumption);
      const outcome = coverage.isFollowed ? this.#follow(decorator, subject, coverage.missing) : coverage.missing;
      if (!Array.isArray(outcome)) subject = outcome;
      else
        for (const pattern of outcome) {
          this.#lines.add(`assume ${printPattern(pattern)} { harmless }`);
          isCovered = false;
        }
    }
    return isCovered ? subject : undefined;
  }

  /**
   * Runs a decorator of the project. Unless that gives exactly one known result, it is undone, and the patterns to
   * assume are returned.
   */
  #follow(decorator: Decorator, subject: Subject, ownName: Missing): Subject | Missing {
    const m = this.#m;
    const { state } = m;
    const gaps = m.gaps.length;
    const exits = m.exits.length;
    const events = m.events.length;
    const handed: Atom[] = [subject.home, ...(subject.value ? [subject.value] : [])];
    const end = m.attempt(() => {
      const fn = m.language.evaluate(m, decorator.expr, this.#scope);
      return decorator.legacy ? this.#callLegacy(fn, decorator, subject, handed) : this.#callStandard(fn, subject);
    });
    const delegated = m.events
      .slice(events)
      .flatMap((event) => (event.kind === "call" ? packagesGiven(event, handed) : []));
    const result = end && m.gaps.length === gaps && delegated.length === 0 ? v.only(end.value) : undefined;
    if (result && isAcceptable(result, subject)) {
      m.join([end]);
      return { ...subject, value: result.kind === "object" ? result : undefined };
    }
    m.gaps.splice(gaps as number);
    m.exits.splice(exits as number);
    m.state = state;
    return delegated.length > 0 ? delegated : ownName;
  }

  #callLegacy(fn: Value, { parameter }: Decorator, { kind, home, key, value }: Subject, handed: Atom[]): Value {
    const m = this.#m;
    const name = key ? of(key) : UNDEFINED;
    const current = value ? of(value) : UNDEFINED;
    if (parameter !== undefined) {
      call(m, fn, UNDEFINED, [of(home), name, v.number(parameter)]);
      return current;
    }
    if (kind === "class") return orElse(m, call(m, fn, UNDEFINED, [current]), current);
    if (kind === "field") return call(m, fn, UNDEFINED, [of(home), name, UNDEFINED]);
    const slot = kind === "method" ? "value" : kind;
    const flags = { enumerable: v.boolean(false), configurable: v.boolean(true) };
    const props = tableOf({ [slot]: current, ...(kind === "method" && { writable: v.boolean(true) }), ...flags });
    const descriptor = m.allocate("Object", { props });
    handed.push(descriptor);
    const returned = call(m, fn, UNDEFINED, [of(home), name, of(descriptor)]);
    const final = orElse(m, returned, of(descriptor));
    // Turning a method into a getter, or giving a getter a setter, is not followed.
    for (const other of ["value", "get", "set"].filter((each) => each !== slot))
      m.giveUpIf(v.truthy(getNamed(m, final, other)), "this descriptor");
    return getNamed(m, final, slot);
  }

  #callStandard(fn: Value, { kind, key, value, member }: Subject): Value {
    const m = this.#m;
    const refuse = (): never => m.giveUp("an initialiser that a decorator adds");
    this.#metadata ??= of(m.allocate("Object"));
    const props = tableOf({
      kind: v.string(CONTEXT_KINDS[kind]),
      name: key ? of(key) : v.string(this.#node.name ?? ""),
      ...(member && { static: v.boolean(member.static), private: v.boolean(member.private === true) }),
      metadata: this.#metadata,
      addInitializer: of(Object.assign(functionObject(m, undefined), { call: refuse })),
    });
    const current = value ? of(value) : UNDEFINED;
    return orElse(m, call(m, fn, UNDEFINED, [current, of(m.allocate("Object", { props }))]), current);
  }
}

function orElse(m: Machine, returned: Value, original: Value): Value {
  return m.branch(
    t.not(v.truthy(returned)),
    () => original,
    () => returned,
  );
}

/** A proof about a method runs no constructor, so a class may be replaced only by one that sets up nothing more. */
function isAcceptable(result: Atom, { kind, value }: Subject): boolean {
  if (!value || result.kind !== "object") return !value && result.kind === "undefined";
  if (result === value || kind !== "class") return v.isCallable(result) && !result.outside;
  const syntax = result.declares?.syntax;
  return syntax !== undefined && !syntax.construct && syntax.members.every((member) => member.kind !== "field");
}

/** The outside functions that a call gives one of these objects to, unless it is harmless. */
function packagesGiven({ source, isHarmless, args, callee }: CallEvent, handed: Atom[]): Missing {
  const isGiven = args.items?.some((arg) => arg.some(({ atom }) => handed.includes(atom))) ?? true;
  if (source === "tracked" || isHarmless || !isGiven) return [];
  const exported = [...callee.names.keys()].flatMap((name) => name.exported ?? []);
  return exported.slice(0, 1).map(({ module, path }) => ({ text: path.join(".") || "default", module }));
}
