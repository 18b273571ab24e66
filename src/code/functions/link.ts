// Links a function: starting from its name, gathers all the code that it can reach into one program in the IR.
//
// This is the entry to the folder. `modules.ts` says what a name stands for, `reach.ts` how far to follow, and `state/`
// which module variables can be trusted to keep their values.

import { closest } from "../../base/text/suggest.js";
import type { CallPattern } from "../../ir/calls.js";
import { coverageOfDecorator, decoratorsIn } from "../../ir/decorators.js";
import { type Span, topOfFile } from "../../ir/span.js";
import type { Binding, Decorator, Expr, Program } from "../../ir/syntax.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { rootedAt } from "../resolve/paths.js";
import { resolverFor } from "../resolve/resolver.js";
import { markConstantFields } from "./constant-fields.js";
import { nameExports } from "./export-names.js";
import { replacedMethod, writesFromElsewhere } from "./instances.js";
import { DEFAULT, type Definition, idOf, type Module, nameOf } from "./module.js";
import { expressionOf, type Meaning, Modules } from "./modules.js";
import { keyOf, unsupported } from "./nodes.js";
import { type Part, withPart } from "./parts.js";
import { Reach } from "./reach.js";
import type { Ask } from "./search/questions.js";
import { hiddenMethod, valuesIn } from "./shadowing.js";
import { markSkippedCalls } from "./skipped-calls.js";
import { noticeablePatch } from "./state/patches.js";
import { ModuleState } from "./state/stability.js";
import { overridingSubclasses } from "./subclasses.js";

const MAX_SUBCLASSES = 24;
/** A comparison works even with state that may change, so it reads only a few more files to show that some cannot. */
const MAX_FILES_FOR_COMPARISON = 12;

export interface Linked {
  status: "linked";
  program: Program;
  /** Where the function's name stands. */
  at: Span;
  /** What the entry's binding is made from, and the modules that were read. */
  entry: Meaning & { kind: "binding" };
  modules: Modules;
  ask: Ask;
  /** The same method of each tracked subclass that overrides something which it uses. */
  subclasses?: { name: string; linked: Linked | Unlinked }[];
  /** The modules that may set up the function's state as they load. */
  loaded: Module[];
  /** Where built-ins that it uses are patched. */
  patchedAt?: Span;
  /** Its class gives instances functions under computed names, which may hide the method. Only a comparison allows that. */
  mayBeHidden?: boolean;
  /** The definitions that were left out because the caller asked for that. */
  stops?: ReadonlySet<string>;
}

/** `missing`: there is certainly no such function. `unreadable`: there may be. */
export interface Unlinked {
  status: "missing" | "unreadable";
  reason: string;
  at?: Span;
  /** The file itself cannot be read. */
  broken?: boolean;
  /** A name in the file that is spelt much like it. */
  similar?: string;
}

/**
 * `name` is an export, a top-level name, `default`, or one of those and `.method`. `patterns` are those of the spec
 * that the program's calls will be matched against.
 */
export function link(
  snapshot: Snapshot,
  written: string,
  name: string,
  ask: Ask,
  patterns: readonly CallPattern[] = [],
  { part, stops }: Pick<Linked, "stops"> & { part?: Part } = {},
): Linked | Unlinked {
  const root = rootedAt(snapshot.prefix);
  const place = resolverFor(snapshot).files.place(root.toTop(written));
  if (place.kind !== "file") return { status: "missing", reason: `there is no file \`${written}\`` };
  const modules = new Modules(snapshot, () => ask({ kind: "schemas" }));
  const whole = modules.get(root.fromTop(place.path));
  const module = part ? withPart(whole, part) : whole;
  modules.read.set(module.file, module);
  const { file, problem } = module;
  if (problem) return { status: "unreadable", reason: `\`${file}\` ${problem.reason}`, at: problem.at, broken: true };
  const [owner = "", method] = name.split(".");
  const exported = part ? undefined : modules.exported(file, owner);
  // An export that cannot be read may be anything but the local of the same name.
  const entry = exported === undefined && module.definitions.has(owner) ? modules.local(file, owner) : exported;
  const top = topOfFile(file);
  if (entry?.kind === "outside") return { status: "unreadable", reason: `\`${name}\` is ${entry.what}`, at: top };
  if (entry?.kind !== "binding") {
    const similar = closest(owner, module.definitions.keys());
    return { status: "missing", reason: `\`${file}\` has no function \`${owner}\``, at: top, similar };
  }
  const definition = modules.definition(entry.id);
  const found = entry.path.length > 0 ? { static: true, at: definition.at } : locate(definition, method);
  if (!found) {
    const reason = method ? `\`${owner}\` has no method \`${method}\`` : `\`${name}\` is not a function`;
    return { status: "missing", reason, at: definition.at };
  }
  const target = method ? { name: method, static: found.static } : undefined;
  const request = { ask, patterns, file, at: found.at, method: target, stops };
  const linked = linkEntry(modules, entry, request);
  if (linked.status !== "linked" || !target) return linked;
  const subclasses = overridingSubclasses(modules.apart(), ask, valuesIn(linked.program.bindings), entry.id, target);
  linked.subclasses = subclasses.slice(0, MAX_SUBCLASSES + 1).map(({ id, name: subclass, at }, index) => {
    if (id && index < MAX_SUBCLASSES)
      return { name: subclass, linked: linkEntry(modules.apart(), { kind: "binding", id, path: [] }, request) };
    const reason = id
      ? `more than the limit of ${MAX_SUBCLASSES} subclasses override what \`${name}\` uses`
      : `\`${subclass}\` may override what \`${name}\` uses, in a way that cannot be followed`;
    return { name: subclass, linked: { status: "unreadable", reason, at } };
  });
  return linked;
}

interface Request {
  ask: Ask;
  patterns: readonly CallPattern[];
  /** The file that the function was asked of, and where its name stands. */
  file: string;
  at: Span;
  method: Program["method"];
  stops?: ReadonlySet<string>;
}

function linkEntry(modules: Modules, entry: Linked["entry"], request: Request): Linked | Unlinked {
  const { ask, patterns, file, at, method, stops } = request;
  const reach = new Reach(modules, entry.id, method, stops, patterns.length > 0);
  const values = new Map([...reach.ids].map((id) => [id, reach.linked(id, modules.definition(id).value)]));
  const hidden = method && !method.static ? hiddenMethod(values, entry.id, method.name) : undefined;
  // A computed name only might hide the method. A comparison (which has `stops`) can still show a difference.
  if (hidden && !(stops && hidden.isComputed)) {
    const owner = nameOf(entry.id).replace(DEFAULT, "default");
    const reason = `instances of \`${owner}\` have their own \`${hidden.name}\`, which hides the method`;
    return { status: "unreadable", reason, at: hidden.at };
  }
  // A comparison needs neither, since what other code does to an instance is the same on both sides.
  const isProof = method && !method.static && method.name !== "constructor" && !stops;
  const replaced = isProof ? replacedMethod(ask, values, entry.id, method.name) : undefined;
  if (replaced)
    return {
      status: "unreadable",
      reason: `\`${replaced.file}\` may give an instance its own \`${replaced.name}\``,
      at,
    };
  const bindings = bindingsOf(modules, ask, reach, values, stops && MAX_FILES_FOR_COMPARISON);
  const program: Program = { entry: entry.id, bindings, ...(method && { method }) };
  if (isProof) {
    program.writtenFields = writesFromElsewhere(modules, ask, values, entry.id, method.name);
    markConstantFields(modules, program, method.name);
  }
  const patch = noticeablePatch(modules, ask, file, [...values.values()]);
  if (patch) modules.get(patch.at.file);
  const loaded = [...modules.read.values()];
  nameExports(modules, bindings, patterns);
  markSkippedCalls(modules, bindings, patterns, ask);
  if (patch || entry.path.length > 0) {
    const builtIn = patch?.path.filter((part) => part !== "?").join(".") || "globalThis";
    const what = `a change to the built-in \`${builtIn}\` in \`${patch?.at.file}\``;
    program.entry = idOf(file, "*");
    const value = patch ? unsupported(what, patch.at) : expressionOf(entry, { at });
    bindings[program.entry] = { value, stability: "fixed" };
  }
  return {
    status: "linked",
    program,
    at,
    entry,
    modules,
    ask,
    loaded,
    patchedAt: patch?.at,
    stops,
    mayBeHidden: !!hidden,
  };
}

function bindingsOf(
  modules: Modules,
  ask: Ask,
  reach: Reach,
  values: Map<string, Expr>,
  maxFurtherFiles: number | undefined,
): Program["bindings"] {
  const state = new ModuleState(modules, ask, reach.ids, reach.imported, maxFurtherFiles);
  const bindings: Record<string, Binding> = {};
  for (const [id, value] of values) bindings[id] = { value, ...state.trustIn(id) };
  for (const [id, assigned] of reach.assigned)
    Object.assign(bindings[id] as Binding, { assigned: assigned.map((value) => reach.linked(id, value)) });
  for (const [id, listeners] of reach.listeners)
    Object.assign(bindings[id] as Binding, { listeners: listeners.map((value) => reach.linked(id, value)) });
  // What a tracked decorator makes may keep variables of its own, which the analysis has not seen.
  const isFollowed = ({ expr, unused }: Decorator): boolean =>
    !unused && !!coverageOfDecorator(expr, bindings, []).isFollowed;
  for (const binding of Object.values(bindings))
    if (binding.stability === "fixed" && binding.value.kind === "class" && decoratorsIn(binding.value).some(isFollowed))
      binding.stability = "contents";
  if (Object.values(bindings).some(({ stability }) => stability === "contents"))
    for (const [id, binding] of Object.entries(bindings))
      binding.value = reach.linked(id, marked(modules.definition(id).value, state));
  return bindings;
}

/** A copy of some code, in which reads of values that never change have `steady` set. */
export function marked<T>(node: T, state: ModuleState): T {
  if (typeof node !== "object" || node === null) return node;
  if (Array.isArray(node)) return node.map((item) => marked(item, state)) as T;
  const parts = Object.entries(node).map(([key, child]) => [key, key === "at" ? child : marked(child, state)]);
  return Object.fromEntries(state.isSteady(node) ? [...parts, ["steady", true]] : parts) as T;
}

const NEVER_CALLABLE_KINDS = new Set([
  "literal",
  "bigint",
  "regex",
  "template",
  "array",
  "object",
  "unary",
  "binary",
  "class",
]);

/** Finds the function or method in a definition. It gives nothing if there plainly is none. */
function locate(definition: Definition, method: string | undefined): { static: boolean; at: Span } | undefined {
  const { value, at, redefined } = definition;
  if (method === undefined)
    return NEVER_CALLABLE_KINDS.has(value.kind) && !redefined ? undefined : { static: false, at };
  if (value.kind !== "class") return { static: value.kind !== "function" && definition.kind !== "class", at };
  if (method === "constructor") return { static: false, at: value.construct?.at ?? at };
  const candidates = value.members.filter(({ key }) => keyOf(key) === method);
  const member = candidates.findLast((each) => !each.static) ?? candidates.at(-1);
  if (member) return { static: member.static, at: member.key.at };
  return value.parent || value.members.some(({ key }) => keyOf(key) === undefined) ? { static: false, at } : undefined;
}
