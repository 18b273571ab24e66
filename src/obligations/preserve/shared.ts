// Shrinks a comparison by leaving out the code that both versions share.
//
// An unchanged function, loop or large expression is replaced on both sides by a call of the same unknown function. If
// the versions are equal whatever that function does, they are equal with the real code too.
import { DEFAULT, fileOf, nameOf } from "../../code/functions/module.js";
import { keyOf, literal, local, run, target, thunk, unsupported } from "../../code/functions/nodes.js";
import { canonicalOf } from "../../ir/canonical.js";
import type { Span } from "../../ir/span.js";
import type { Class, ClassMember, Expr, Fn, Program, Statement } from "../../ir/syntax.js";
import { rewrite, walk } from "../../ir/walk.js";
import { memberCode } from "./subjects.js";
import type { Version, Versions } from "./versions.js";

/** The module that shared code is taken to come from. */
const SHARED = "(unchanged code)";

export type Programs = [before: Program, after: Program];

/**
 * Whether a definition mostly calls untracked code. Running it would only reach stand-ins, so it may as well be one.
 */
function leadsOutside(version: Version, id: string): boolean {
  const { value } = version.modules.definition(id);
  if (!/^(function|call|new|logical)$/.test(value.kind)) return false;
  // A Prisma client is known by how it is made.
  if (version.modules.snapshot.text(fileOf(id))?.includes("PrismaClient") && value.kind !== "function") return false;
  // Classes are not followed: a helper is still plain if it throws an error whose class comes from a package.
  const isClass = (each: string): boolean =>
    value.kind !== "new" && version.modules.definition(each).value.kind === "class";
  for (const each of version.reachOf([id], isClass))
    if (!isClass(each) && version.definition(each).namesOutside) return true;
  return false;
}

/**
 * The unchanged callees at which linking stops. A callee that one version names more often than the other is followed
 * instead, since the other version may have inlined it.
 */
export function stopsFor(versions: Versions, codes: [unknown, unknown]): Set<string> {
  const entered = new Set<string>();
  const canStopAt = new Map<string, boolean>();
  const stopsAt = (id: string): boolean => {
    if (!canStopAt.has(id)) canStopAt.set(id, versions.isUnchanged(id) && leadsOutside(versions.before, id));
    return !entered.has(id) && canStopAt.get(id) === true;
  };
  const mentionsIn = (version: Version, code: unknown): string[] => {
    const { needs } = version.digestOf(code);
    const followed = [...version.reachOf(needs, stopsAt)].filter((id) => !stopsAt(id));
    return [...needs, ...followed.flatMap((id) => version.definition(id).needs)].filter(stopsAt);
  };
  for (;;) {
    const before = mentionsIn(versions.before, codes[0]);
    const after = mentionsIn(versions.after, codes[1]);
    const countIn = (ids: string[], id: string): number => ids.filter((each) => each === id).length;
    const uneven = [...before, ...after].filter((id) => countIn(before, id) !== countIn(after, id));
    if (uneven.length === 0) return new Set(before);
    for (const id of uneven) entered.add(id);
  }
}

/** The ids of the `async` functions among the stops, in the form that `usageOf` takes. */
export function promisingAmong({ before }: Versions, stops: Set<string>): string[] {
  const isAsync = (value: Expr): boolean => value.kind === "function" && value.fn.async === true;
  return [...stops].filter((id) => isAsync(before.modules.definition(id).value)).map((id) => id.replace(DEFAULT, ""));
}

const sharedValue = (name: string, at: Span): Expr => ({
  kind: "outside",
  module: SHARED,
  path: [name],
  skipped: { what: "code that both versions share", mayCall: [] },
  at,
});

function entryClassOf({ entry, method, bindings }: Program): Class | undefined {
  const value = bindings[entry]?.value;
  return method && value?.kind === "class" ? value : undefined;
}

/** The names of the members of the function's own class whose code has changed. */
export function changedMembers(versions: Versions, ids: [string, string]): string[] {
  const old = versions.before.defines(ids[0]) ? versions.before.modules.definition(ids[0]).value : undefined;
  const now = versions.after.defines(ids[1]) ? versions.after.modules.definition(ids[1]).value : undefined;
  const membersOf = (value: Expr | undefined): { key?: Expr; kind: string }[] =>
    value?.kind === "class" || value?.kind === "object" ? value.members : [];
  const names = [...membersOf(old), ...membersOf(now)].flatMap(({ key }) => (key && keyOf(key)) ?? []);
  const codeOf = (node: Class, name: string): unknown => [
    memberCode(node, name),
    node.members.filter(({ key }) => keyOf(key) === name).map(({ decorators }) => decorators),
  ];
  const isSame = (name: string): boolean =>
    old?.kind === "class" && now?.kind === "class" && versions.isSameCode(codeOf(old, name), codeOf(now, name));
  return [...new Set(names)].filter((name) => !isSame(name));
}

/** A method that hands its receiver and its arguments to shared code. */
function asSharedCall(fn: Fn, name: string): Fn {
  const { at } = fn;
  const args = fn.params.map((_, index) => local(`$${index}`, at));
  const value: Expr = {
    kind: "call",
    callee: sharedValue(`this.${name}`, at),
    args: [{ kind: "this", at }, ...args],
    at,
  };
  return { params: args.map(target), body: [{ kind: "return", value, at }], arrow: false, at };
}

/**
 * The program without the decorators of its own class, which are compared separately. Calls of other decorated methods
 * are not followed.
 */
export function undecorated(program: Program, changed: string[], stopsAtMethods: boolean): Program {
  const node = entryClassOf(program);
  if (!node) return program;
  const members = node.members.map(({ decorators, ...member }): ClassMember => {
    const name = keyOf(member.key) ?? "";
    if (member.kind === "field" || name === program.method?.name) return member;
    const canStop = member.kind === "method" && name !== "" && !member.fn.rest && !changed.includes(name);
    if (canStop && (decorators || stopsAtMethods)) return { ...member, fn: asSharedCall(member.fn, name) };
    const body = [run(unsupported(`\`${name}\`, which is decorated,`, member.fn.at))];
    return decorators ? { ...member, fn: { ...member.fn, body } } : member;
  });
  const binding = { stability: "fixed" as const, ...program.bindings[program.entry] };
  const value = { ...node, members, decorators: undefined };
  return { ...program, bindings: { ...program.bindings, [program.entry]: { ...binding, value } } };
}

/**
 * Outside a `try`, an `async` function that returns a call does what one that awaits it does. The prover follows the
 * second more closely, since nothing can run between the call and the wait.
 */
export function awaitingReturns<T>(node: T, mayAwait = false): T {
  if (typeof node !== "object" || node === null) return node;
  if (Array.isArray(node)) return node.map((item) => awaitingReturns(item, mayAwait)) as T;
  const { kind, value, async: isAsync } = node as { kind?: string; value?: Expr; async?: boolean };
  const inside = "arrow" in node ? isAsync === true : mayAwait && kind !== "try";
  const parts = Object.entries(node).map(([key, child]) => [
    key,
    key === "at" ? child : awaitingReturns(child, inside),
  ]);
  const copy = Object.fromEntries(parts);
  if (kind !== "return" || !mayAwait || value?.kind !== "call") return copy;
  return { ...copy, value: { kind: "await", operand: copy.value, at: value.at } };
}

const isLoop = (node: object): node is Statement => "kind" in node && (node.kind === "each" || node.kind === "loop");

function mapLoops<T>(node: T, change: (loop: Statement) => Statement | undefined): T {
  if (typeof node !== "object" || node === null) return node;
  if (Array.isArray(node)) return node.map((item) => mapLoops(item, change)) as T;
  const parts = (): [string, unknown][] =>
    Object.entries(node).map(([key, child]) => [key, key === "at" ? child : mapLoops(child, change)]);
  return ((isLoop(node) && change(node)) || Object.fromEntries(parts())) as T;
}

/** The kinds of node in some code, leaving out the functions nested in it. */
function kindsIn(node: unknown, kinds: Set<string> = new Set()): Set<string> {
  if (typeof node !== "object" || node === null || "arrow" in node) return kinds;
  if ("kind" in node) kinds.add("label" in node && node.label ? "labelled jump" : `${node.kind}`);
  for (const child of Object.values(node)) kindsIn(child, kinds);
  return kinds;
}

/**
 * Replaces each loop that both versions have by `loop(() => { … })`, a call of shared code. The prover then matches the
 * two by their text.
 */
function withSharedLoops(programs: Programs): Programs {
  const textOf = (loop: Statement): string => canonicalOf(loop, new Map()).text;
  const texts = programs.map((program) => {
    const found = new Set<string>();
    mapLoops(program.bindings, (loop) => void found.add(textOf(loop)));
    return found;
  });
  const share = (loop: Statement): Statement | undefined => {
    const kinds = kindsIn(loop);
    const leaves = ["return", "labelled jump", "unsupported", "super"].some((kind) => kinds.has(kind));
    if (leaves || !texts.every((found) => found.has(textOf(loop)))) return undefined;
    const { at } = loop;
    const body = thunk([loop], at) as Expr & { kind: "function" };
    const waits = kinds.has("await");
    const args = [{ ...body, fn: { ...body.fn, async: waits || undefined } }, literal(waits, at)];
    const call: Expr = { kind: "call", callee: sharedValue("loop", at), args, at };
    return run(waits ? { kind: "await", operand: call, at } : call);
  };
  return programs.map((program) => ({ ...program, bindings: mapLoops(program.bindings, share) })) as Programs;
}

/** An expression is worth sharing if its canonical text is longer than this, which a dozen nodes make it. */
const MIN_SHARED_LENGTH = 600;
/** None of these can be assigned to or give `this` to a call, so a call's result can take its place. */
const SHAREABLE = /^(call|new|object|array|conditional|logical|template)$/;

/** Replaces expressions in the bodies of functions, outermost first. The parts of an optional chain belong together. */
function mapExpressions<T>(node: T, change: (expr: Expr) => Expr | undefined, isInFunction = false): T {
  if (typeof node !== "object" || node === null) return node;
  if (Array.isArray(node)) return node.map((item) => mapExpressions(item, change, isInFunction)) as T;
  const { kind = "" } = node as { kind?: string };
  if (kind === "chain") return node;
  // A pattern may have the kind `array` or `object` too, but has no place of its own.
  const isShareable = isInFunction && SHAREABLE.test(kind) && "at" in node;
  const inside = isInFunction || "arrow" in node;
  const parts = (): [string, unknown][] =>
    Object.entries(node).map(([key, child]) => [key, key === "at" ? child : mapExpressions(child, change, inside)]);
  return ((isShareable && change(node as unknown as Expr)) || Object.fromEntries(parts())) as T;
}

/**
 * Replaces each large expression that both versions have by a call of shared code, as is done for loops. A small edit
 * of a large page then needs only a small proof. It gives nothing if there is no such expression.
 */
export function withSharedExpressions(programs: Programs, unchanged: ReadonlySet<string>): Programs | undefined {
  const textOf = (expr: Expr): string | undefined => {
    const ids = new Map<string, number>();
    const { text } = canonicalOf(expr, ids);
    const kinds = kindsIn(expr);
    const isMovable = !["await", "unsupported", "super"].some((kind) => kinds.has(kind));
    const namesUnchanged = [...ids.keys()].every((id) => unchanged.has(id));
    return text.length > MIN_SHARED_LENGTH && isMovable && namesUnchanged ? text : undefined;
  };
  const texts = programs.map((program) => {
    const found = new Set<string | undefined>();
    mapExpressions(program.bindings, (expr) => void found.add(textOf(expr)));
    return found;
  });
  let isAnyShared = false;
  const share = (expr: Expr): Expr | undefined => {
    const text = textOf(expr);
    // The call that stands for a loop is shared already.
    const isShared = expr.kind === "call" && expr.callee.kind === "outside" && expr.callee.path[0] === "loop";
    if (isShared) return expr;
    if (text === undefined || !texts.every((found) => found.has(text))) return undefined;
    isAnyShared = true;
    const { at } = expr;
    const args = [thunk([{ kind: "return", value: expr, at }], at)];
    return { kind: "call", callee: sharedValue("expression", at), args, at };
  };
  const shared = programs.map((program) => ({ ...program, bindings: mapExpressions(program.bindings, share) }));
  return isAnyShared ? (shared as Programs) : undefined;
}

function isPlainData(value: Expr): boolean {
  let isPlain = true;
  walk(value, ({ kind }) => {
    isPlain &&= /^(literal|bigint|regex|template|array|object|unary|binary)$/.test(kind);
  });
  return isPlain;
}

/** Both programs, with every shared definition and loop replaced by untracked code. */
export function withSharedCodeOutside(programs: Programs, unchanged: ReadonlySet<string>): Programs {
  const isShared = (id: string): boolean =>
    unchanged.has(id) &&
    programs.every(({ entry, bindings }) => {
      const binding = bindings[id];
      if (!binding || id === entry || binding.stability === "variable") return false;
      return binding.stability !== "fixed" || !isPlainData(binding.value);
    });
  const outside = (expr: Expr): Expr | undefined =>
    expr.kind === "binding" && isShared(expr.id)
      ? sharedValue(`${nameOf(expr.id)} of ${fileOf(expr.id)}`, expr.at)
      : undefined;
  return withSharedLoops(
    programs.map((program) => ({ ...program, bindings: rewrite(program.bindings, outside) })) as Programs,
  );
}
