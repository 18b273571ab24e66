// Guesses which statements of a function matter to a policy, so that `slice.ts` can leave out the others.
//
// A statement matters if it feeds an argument that the rule reads, may call a guard (a call that `after` demands), or
// decides whether an anchor is reached. Variables are told apart only by name, which errs towards keeping more.
//
// For a policy that reads the argument of `db.remove`, only the first line here does not matter:
//
//   const started = Date.now();
//   const where = { id };
//   db.remove(where);            // the anchor
import type { CallRule } from "../../ir/calls.js";
import type { Span } from "../../ir/span.js";
import type { Argument, Expr, Fn, Statement } from "../../ir/syntax.js";
import { methodOf, namesOf, parametersOf, targetsOf, walk } from "../../ir/walk.js";
import { keyOf } from "./nodes.js";

/** A call that the policy is about (a site), or a call of a function that leads to one. */
export interface Anchor extends Pick<Span, "file" | "start" | "end"> {
  isSite: boolean;
}

export interface Focus {
  rule: CallRule;
  anchors: Anchor[];
  /** The code is a top-level statement, and no function. */
  isTopLevel: boolean;
  /** Whether its caller is followed too. */
  hasCaller: boolean;
  /** The names that matter to the functions further down the way. Slicing this code adds its own. */
  readBelow: Set<string>;
  leadsToGuard(code: object): boolean;
  /** Called for each statement that is left out although it may run before an anchor. */
  onOmitted(statement: Statement): void;
}

export function someIn(code: unknown, test: (expr: Expr) => boolean): boolean {
  let found = false;
  walk(code, (expr) => {
    found ||= test(expr);
    return !found;
  });
  return found;
}

export function localsIn(code: unknown): string[] {
  const names: string[] = [];
  walk(code, (expr) => expr.kind !== "local" || names.push(expr.name));
  return names;
}

/** The statements directly inside one. */
export function childrenOf(statement: Statement): Statement[] {
  if (statement.kind === "if") return [statement.consequent, ...(statement.alternate ? [statement.alternate] : [])];
  if (statement.kind === "try")
    return [...statement.body, ...(statement.handler?.body ?? []), ...(statement.finalizer ?? [])];
  if (statement.kind === "switch") return statement.cases.flatMap(({ body }) => body);
  return "body" in statement ? [statement.body].flat() : [];
}

/** Such as `if (!found) throw …`, which decides whether what follows is reached. */
function mayJump(statement: Statement): boolean {
  if (["if", "block", "switch"].includes(statement.kind)) return childrenOf(statement).some(mayJump);
  return ["return", "throw", "break", "continue"].includes(statement.kind);
}

function conditionOf(statement: Statement): Expr | undefined {
  if (statement.kind === "if") return statement.test;
  return statement.kind === "switch" ? statement.subject : undefined;
}

function functionsIn(code: object): Fn[] {
  const isMethod = "fn" in code && !("at" in code);
  const functions = isMethod ? [code.fn as Fn] : [];
  walk(code, (expr) => expr.kind !== "function" || functions.push(expr.fn));
  return functions;
}

function statementsIn(code: object): Statement[] {
  const withDescendants = (each: Statement): Statement[] => [each, ...childrenOf(each).flatMap(withDescendants)];
  return functionsIn(code).flatMap(({ body }) => body.flatMap(withDescendants));
}

const READS_EVERY_PROPERTY = /^(?:values|entries|stringify)$/;

/** The properties whose values a rule reads. `Object.hasOwn` reads none. Nothing if a key is computed. */
function keysReadBy({ when, must }: CallRule): Set<string> | undefined {
  const keys = new Set<string>();
  const readsAny = someIn([when, must], (expr) => {
    const key = expr.kind === "member" ? keyOf(expr.key) : undefined;
    if (key !== undefined) keys.add(key);
    const isComputed = expr.kind === "member" && key === undefined;
    return isComputed || READS_EVERY_PROPERTY.test(`${methodOf(expr)}`);
  });
  return readsAny ? undefined : keys;
}

/** A call whose text does not show what it runs: `this.check(id)`, or `check(id)` and `ctx.check(id)` on one of `given`. */
function isIndirect(expr: Expr, given: string[]): boolean {
  if (expr.kind !== "call" || expr.args.some(({ kind }) => kind === "function")) return false;
  const root = expr.callee.kind === "member" ? expr.callee.object : expr.callee;
  return root.kind === "this" || root.kind === "super" || (root.kind === "local" && given.includes(root.name));
}

export class Relevance {
  readonly #focus: Focus;
  /** The variables that flow into what the rule reads. Whatever names one before an anchor is kept. */
  readonly #needed = new Set<string>();
  /**
   * The variables that a callback with an anchor may read later, or that hold such a callback. Every statement that
   * names one is kept.
   */
  readonly #lasting = new Set<string>();
  /** The parts of the anchors' arguments that the rule reads. */
  readonly #read = new Set<Argument>();
  /** The parameters of the functions around the anchors. */
  readonly #parameters: string[] = [];
  /** The properties that are read on the way. */
  readonly #keys = new Set<string>();
  /** The variables in the conditions on the way to an anchor. */
  readonly #deciding = new Set<string>();

  constructor(code: object, focus: Focus) {
    this.#focus = focus;
    const statements = statementsIn(code);
    for (const fn of functionsIn(code)) if (this.holdsAnchor(fn)) this.#parameters.push(...parametersOf(fn));
    this.#findReceivers(code);
    this.#findSources(code, statements);
    this.#findLasting(statements);
    this.#findGuardResults(statements);
    this.#findConditions(statements);
    this.#noteWhatIsRead(code, statements);
  }

  /** Of `charge({ amount, key })`, a caller has to follow only the properties that the callee's slice reads. */
  #noteWhatIsRead(code: object, statements: Statement[]): void {
    const { readBelow } = this.#focus;
    for (const name of [...this.#needed, ...this.#deciding, ...this.#keys]) readBelow.add(name);
    const declared = statements.flatMap((each) => (each.kind === "declare" ? each.pattern : []));
    const patterns = [...functionsIn(code).flatMap(({ params }) => params), ...declared];
    for (const pattern of patterns) {
      if (pattern.kind === "default") patterns.push(pattern.pattern);
      for (const { key, pattern: inner } of pattern.kind === "object" ? pattern.properties : []) {
        if (namesOf(inner).some((name) => readBelow.has(name))) readBelow.add(keyOf(key) ?? "");
        patterns.push(inner);
      }
    }
  }

  /**
   * Keeps the objects on which a guard is called. In `auth.canEdit(id)`, the call's name depends on what `auth` holds.
   */
  #findReceivers(code: object): void {
    if (this.#focus.rule.after.length === 0) return;
    walk(code, (expr) => {
      if (expr.kind !== "call" || expr.callee.kind !== "member" || !this.#focus.leadsToGuard(expr.callee.key)) return;
      for (const name of localsIn(expr.callee.object)) if (!this.#parameters.includes(name)) this.#needed.add(name);
    });
  }

  /** Works backwards from the arguments that the rule reads. */
  #findSources(code: object, statements: Statement[]): void {
    const focus = this.#focus;
    const ofRule = keysReadBy(focus.rule);
    const keys = ofRule && new Set([...ofRule, ...focus.readBelow]);
    walk(code, (expr) => {
      if (expr.kind !== "call" && expr.kind !== "new") return;
      const anchor = focus.anchors.find(({ end }) => end === expr.at.end);
      if (anchor) for (const arg of this.#readArguments(anchor, expr.args)) this.#need(arg, keys);
    });
    // A declaration may come before or after another that it feeds, so this goes on until nothing is added.
    for (let known = -1; known < this.#needed.size; ) {
      known = this.#needed.size;
      for (const statement of statements) this.#needInputsOf(statement, keys);
    }
  }

  /** If a statement writes a needed variable, then what it reads is needed too. */
  #needInputsOf(statement: Statement, keys: ReadonlySet<string> | undefined): void {
    const isNeeded = (name: string): boolean => this.#needed.has(name);
    const written = namesWrittenBy(statement);
    const writesNeeded = written.some(isNeeded);
    // A local function that names a needed variable may write to it, so its calls are kept.
    if (declaresFunction(statement) && localsIn(statement).some(isNeeded))
      for (const name of written) this.#needed.add(name);
    if (!writesNeeded) return;
    if (statement.kind === "expression") this.#need(statement.expr, undefined);
    if (statement.kind === "declare" && statement.value)
      this.#need(statement.value, statement.pattern.kind === "target" ? keys : undefined);
  }

  #findLasting(statements: Statement[]): void {
    for (const { pattern, value } of statements.filter((each) => each.kind === "declare")) {
      const hasAnchorInCallback = someIn(value, (expr) => expr.kind === "function" && this.holdsAnchor(expr));
      const holdsCallback = hasAnchorInCallback && value?.kind !== "await";
      for (const name of namesOf(pattern)) {
        const isNeededObject = value?.kind === "object" && this.#needed.has(name);
        if (holdsCallback || isNeededObject) this.#lasting.add(name);
      }
    }
  }

  /** Works forwards from the results of guards, to everything that is made from them. */
  #findGuardResults(statements: Statement[]): void {
    const focus = this.#focus;
    const guardResults = new Set<string>();
    const readsGuardResult = focus.rule.after.some(({ result }) => result !== undefined);
    for (const statement of statements) {
      const written = [...namesWrittenBy(statement), ...flagsSetBy(statement)];
      const isAwaited = someIn(statement, ({ kind }) => kind === "await");
      // What is not awaited may be the guard's promise, or a function that calls it.
      if (written.length === 0 || (isAwaited && !readsGuardResult && !declaresFunction(statement))) continue;
      const isDerived = localsIn(statement).some((name) => guardResults.has(name));
      const isPassedOn = !isAwaited || !someIn(statement, ({ kind }) => kind === "call");
      if ((isDerived && isPassedOn) || this.#mayGuard(statement) || focus.leadsToGuard(statement))
        for (const name of written) guardResults.add(name);
    }
    if (readsGuardResult) this.#addCallbackParameters(statements, guardResults);
    for (const name of guardResults) this.#needed.add(name);
    if (guardResults.size > 0) for (const key of stringsIn(focus.rule.must)) this.#keys.add(key);
  }

  /** In `canEdit(user, id).then((allowed) => …)`, the guard's result goes to a callback. */
  #addCallbackParameters(statements: Statement[], guardResults: Set<string>): void {
    walk(statements, (expr) => {
      if (expr.kind !== "call" || methodOf(expr) !== "then") return;
      const { callee, args } = expr;
      const isGuardResult = localsIn(callee).some((name) => guardResults.has(name)) || this.#focus.leadsToGuard(callee);
      if (!isGuardResult) return;
      const parameters = args.flatMap((arg) => (arg.kind === "function" ? parametersOf(arg.fn) : []));
      for (const name of parameters) guardResults.add(name);
    });
  }

  /** Works backwards through the conditions that decide whether an anchor, or a statement that matters, is reached. */
  #findConditions(statements: Statement[]): void {
    for (const statement of statements.toReversed()) {
      const condition = conditionOf(statement);
      const isOnWay = condition && (this.holdsAnchor(statement) || this.matters(statement, true));
      if (isOnWay || (condition && this.decidesPath(statement))) this.#decide(condition);
      if (statement.kind === "declare" && this.decidesPath(statement)) this.#decide(statement.value);
    }
  }

  holdsAnchor(code: { at: Span }): boolean {
    const overlaps = ({ at }: { at: Span }): boolean =>
      this.#focus.anchors.some(({ file, start, end }) => file === at.file && start < at.end && at.start < end);
    return overlaps(code) || someIn(code, overlaps);
  }

  /** Whether code must be kept. `precedesAnchor` says that an anchor may be met after it. */
  matters(code: Statement | Expr, precedesAnchor: boolean): boolean {
    const names = localsIn(code);
    if (names.some((name) => this.#lasting.has(name))) return true;
    // Any two objects that came from outside may be the same one, whatever they are called.
    if (someIn(code, (expr) => keysWrittenBy(expr).some((key) => this.#readsKey(key)))) return true;
    if (!precedesAnchor) return false;
    return names.some((name) => this.#needed.has(name)) || this.#mayGuard(code) || this.#focus.leadsToGuard(code);
  }

  isAnchor({ at }: Expr): boolean {
    return this.#focus.anchors.some(({ end }) => end === at.end);
  }

  /** Every argument of an anchor overlaps that anchor, so this asks for one that lies wholly inside. */
  enclosesAnchor(value: Expr): boolean {
    const encloses = ({ at }: Expr): boolean =>
      this.#focus.anchors.some(({ file, start, end }) => file === at.file && at.start <= start && end <= at.end);
    return someIn(value, (expr) => encloses(expr) || this.isAnchor(expr));
  }

  /** Whether the rule reads this part of an anchor's arguments whole. */
  isRead(part: Argument): boolean {
    return this.#read.has(part);
  }

  /**
   * Whether a statement may rule out a path to an anchor, although it does not matter in itself. `if (!hard) return`
   * does so if a caller passes `false`, or if the guard is also called under `hard`. A condition on an awaited value is
   * not worth keeping.
   */
  decidesPath(statement: Statement): boolean {
    const isDeciding = (name: string): boolean => this.#deciding.has(name);
    if (statement.kind === "declare") {
      const isUnpredictable = someIn(statement.value, ({ kind }) => kind === "await" || kind === "function");
      return namesOf(statement.pattern).some(isDeciding) && !isUnpredictable;
    }
    const condition = conditionOf(statement);
    if (!condition || !mayJump(statement)) return mayJump(statement);
    const names = localsIn(condition);
    const isPlain = !someIn(condition, ({ kind }) => kind === "call" || kind === "await");
    const mayBeConstant = names.every((name) => this.#focus.hasCaller && this.#parameters.includes(name));
    return (isPlain && mayBeConstant) || (names.length > 0 && names.every(isDeciding));
  }

  /** `undefined` stands for a computed key. */
  #readsKey(key: string | undefined): boolean {
    return key === undefined ? this.#keys.size > 0 : this.#keys.has(key);
  }

  #decide(condition: Expr | undefined): void {
    for (const name of localsIn(condition)) this.#deciding.add(name);
    for (const key of stringsIn(condition)) this.#focus.readBelow.add(key);
  }

  #mayGuard(code: object): boolean {
    const { rule, hasCaller } = this.#focus;
    return rule.after.length > 0 && someIn(code, (expr) => isIndirect(expr, hasCaller ? this.#parameters : []));
  }

  #readArguments({ isSite }: Anchor, args: Argument[]): Argument[] {
    const { params, when, must } = this.#focus.rule;
    const read = localsIn([when, must]);
    if (!params.some((name) => read.includes(name))) return [];
    // Only at a site with no spread do the arguments line up with the rule's parameters.
    if (!isSite || args.some(({ kind }) => kind === "spread")) return args;
    return args.filter((_, position) => read.includes(params[position] ?? ""));
  }

  /** Marks a value as read by the rule. Of an object literal only the properties in `keys` are, if there are `keys`. */
  #need(value: Argument, keys: ReadonlySet<string> | undefined): void {
    if (value.kind === "function" && this.holdsAnchor(value)) return;
    if (value.kind !== "object" || !keys) {
      this.#read.add(value);
      for (const name of localsIn(value)) this.#needed.add(name);
      for (const key of stringsIn([value, this.#focus.rule.when, this.#focus.rule.must])) this.#keys.add(key);
      return;
    }
    for (const member of value.members) {
      if (member.kind === "spread") this.#need(member.operand, keys);
      else if (member.key.kind !== "literal") this.#need(value, undefined);
      else if (member.kind === "property" && keys.has(keyOf(member.key) ?? "")) this.#need(member.value, keys);
    }
  }
}

const declaresFunction = (statement: Statement): boolean =>
  statement.kind === "declare" && statement.value?.kind === "function";

function namesWrittenBy(statement: Statement): string[] {
  if (statement.kind === "declare") return namesOf(statement.pattern);
  return statement.kind === "expression" && statement.expr.kind === "assign" ? namesOf(statement.expr.target) : [];
}

/** The variables to which a branch gives a constant, as in `if (!allowed) status = 403`. */
function flagsSetBy(statement: Statement): string[] {
  const isFlag = (each: Statement): boolean =>
    each.kind === "expression" && each.expr.kind === "assign" && each.expr.value.kind === "literal";
  return childrenOf(statement).flatMap((child) => (isFlag(child) ? namesWrittenBy(child) : flagsSetBy(child)));
}

function stringsIn(code: unknown): string[] {
  const strings: string[] = [];
  walk(code, (expr) => expr.kind !== "literal" || strings.push(String(expr.value)));
  return strings;
}

/** The properties that an expression itself assigns or deletes. A computed one is `undefined`. */
function keysWrittenBy(expr: Expr): (string | undefined)[] {
  const targets = expr.kind === "assign" ? targetsOf(expr.target) : [];
  if (expr.kind === "update") targets.push(expr.target);
  if (expr.kind === "unary" && expr.operator === "delete") targets.push(expr.operand);
  return targets.flatMap((target) => (target.kind === "member" ? [keyOf(target.key)] : []));
}
