// Answers questions about code that a run does not enter, from its text and that of everything it names: may it make a
// matching call, and may it loop forever?
import { expandBraces, matchesWhole } from "../../../ir/call-pattern.js";
import type { CallPattern } from "../../../ir/calls.js";
import type { Span } from "../../../ir/span.js";
import type { Binding, Class, ClassMember, ExportPath, Program } from "../../../ir/syntax.js";
import { type Boundary, containsRange } from "./boundary.js";
import { canonicalModule, matches, trackedName } from "./names.js";
import { ANY_USE, type Mentions, mentionsIn } from "./syntax.js";

type Setting = Pick<Boundary, "program" | "assumptions">;

interface Reached {
  all: Mentions[];
  /** The top-level names among them. */
  ids: string[];
  /** The ways in which the top-level names among them are exported. */
  exports: ExportPath[];
}

const known = new WeakMap<object, Reached & { program: Program | undefined }>();

/** The classes of which `this` may be an instance in some code: the one that holds it, and those above and below that. */
function classesAround(program: Program | undefined, syntax: object): Class[] {
  const values = Object.values(program?.bindings ?? {}).map(({ value }) => value);
  const classes = values.filter((value) => value.kind === "class");
  const { at } = syntax as { at?: Span };
  const family = new Set(classes.filter((each) => !at || containsRange(each.at, at)));
  const isChild = (child: Class, parent: Class): boolean =>
    [...mentionsIn(child.parent ?? {}).bindings].some((id) => program?.bindings[id]?.value === parent);
  for (const member of family)
    for (const other of classes) if (isChild(member, other) || isChild(other, member)) family.add(other);
  return [...family];
}

/** The members that some code may run through `this`, and the constructors that fill its fields. */
function membersUsedBy(classes: Class[], { uses }: Mentions): object[] {
  const read = uses.get("this");
  if (!read) return [];
  const isUsed = ({ key }: ClassMember): boolean =>
    read.has(ANY_USE) || key.kind !== "literal" || read.has(String(key.value));
  return classes.flatMap(({ members, construct }) => [...members.filter(isUsed), construct ?? []].flat());
}

/** An `assume` that names a tracked function with its file stands in for that function's code. */
function isAssumed({ assumptions }: Setting, { exportedAs = [] }: Binding): boolean {
  return assumptions.some(({ pattern }) => exportedAs.some((path) => matches(pattern, trackedName(path))));
}

function reachedBy(setting: Setting, syntax: object): Reached {
  const { program } = setting;
  const ids = new Set<string>();
  const earlier = known.get(syntax);
  if (earlier && earlier.program === program) return earlier;
  const all = new Set([mentionsIn(syntax)]);
  const exports = new Set<ExportPath>();
  const classes = mentionsIn(syntax).usesThis ? classesAround(program, syntax) : [];
  const ownCode = new Set(all);
  for (const mentions of all) {
    // A class that is reached by its name is taken whole, so its own uses of `this` add nothing.
    for (const member of ownCode.has(mentions) ? membersUsedBy(classes, mentions) : []) {
      ownCode.add(mentionsIn(member));
      all.add(mentionsIn(member));
    }
    for (const path of mentions.packages) exports.add(path);
    for (const id of mentions.bindings) {
      const binding = program?.bindings[id];
      if (binding && !isAssumed(setting, binding)) {
        ids.add(id);
        all.add(mentionsIn(binding.value));
      }
      for (const path of binding?.exportedAs ?? []) exports.add(path);
    }
  }
  const reached = { all: [...all], ids: [...ids], exports: [...exports], program };
  known.set(syntax, reached);
  return reached;
}

/** Whether some code reads `member` from something named `holder`, or lets that go where any member may be read. */
function mayRead(all: Mentions[], holder: string, member: string): boolean {
  const isWanted = (use: string): boolean => use === ANY_USE || matchesWhole(member, [use]);
  return all.some(({ uses }) =>
    [...uses].some(([word, read]) => matchesWhole(holder, [word]) && [...read].some(isWanted)),
  );
}

/** Whether running some code, or anything that it reaches by name, may make a call that a pattern matches. */
export function mayCall(setting: Setting, syntax: object, pattern: CallPattern): boolean {
  const { all, exports } = reachedBy(setting, syntax);
  if (all.some(({ skippedCalls }) => skippedCalls.has(pattern.text))) return true;
  const words = [...new Set(all.flatMap(({ uses }) => [...uses.keys()]))];
  const isMentioned = (segment: string): boolean => words.some((word) => matchesWhole(segment, [word]));
  return expandBraces(pattern.text).some((alternative) => {
    const segments = alternative.split(".");
    const named = segments.filter((segment) => !/^\*+$/.test(segment));
    const { module } = pattern;
    if (module === undefined) {
      const [holder, member] = segments.slice(-2);
      if (holder && member && named.length === segments.length && !mayRead(all, holder, member)) return false;
      // With `db.token` in hand, code can reach `delete` without spelling it.
      return (named.length > 1 ? named.slice(0, -1) : named).every(isMentioned);
    }
    const begins = ({ path }: ExportPath): boolean =>
      path.length === 0 || matchesWhole(segments[0] as string, path.slice(0, 1));
    const imports = exports.some((each) => canonicalModule(each.module) === canonicalModule(module) && begins(each));
    // A method can be called on an instance by code that never names its class.
    return imports || (named.length > 1 && isMentioned(named.at(-1) as string));
  });
}

/** A function that some code reaches, and that may make a matching call only because it uses code which was not read. */
export function gatewayFrom(setting: Setting, syntax: object, pattern: CallPattern): ExportPath | undefined {
  const id = reachedBy(setting, syntax).ids.find((each) => {
    const value = setting.program?.bindings[each]?.value;
    return value?.kind === "function" && mentionsIn(value).skippedCalls.has(pattern.text);
  });
  return id === undefined
    ? undefined
    : { module: id.slice(0, id.lastIndexOf("#")), path: [id.slice(id.lastIndexOf("#") + 1)] };
}

/** Whether a top-level function that some code reaches can reach itself again. `around` are those on the way there. */
function mayRecur(program: Program | undefined, syntax: object, around: string[], cleared: Set<string>): boolean {
  return [...mentionsIn(syntax).bindings].some((id) => {
    const value = program?.bindings[id]?.value;
    if (around.includes(id)) return true;
    if (value?.kind !== "function" || cleared.has(id)) return false;
    cleared.add(id);
    return mayRecur(program, value, [...around, id], cleared);
  });
}

/** Whether some code, or anything that it reaches by name, has a loop or a recursion that may not end. */
export function mayLoop(setting: Setting, syntax: object): boolean {
  const { name } = syntax as { name?: string };
  if (name !== undefined && mentionsIn(syntax).uses.get("this")?.has(name)) return true;
  return reachedBy(setting, syntax).all.some(({ loops }) => loops) || mayRecur(setting.program, syntax, [], new Set());
}
