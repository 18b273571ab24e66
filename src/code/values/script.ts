// Reads a constant from a TypeScript or JavaScript module without running it, through the IR and the state analysis
// that proofs use. Only what the path leads to has to be constant: its neighbours in an object may be anything.

import { placeOf } from "../../base/findings/location.js";
import { evaluate, Unevaluable } from "../../ir/evaluate.js";
import { type Span, topOfFile } from "../../ir/span.js";
import type { ClassMember, Expr, ObjectMember } from "../../ir/syntax.js";
import { freeLocals, rewrite, walk } from "../../ir/walk.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { fileOf, nameOf } from "../functions/module.js";
import { type Meaning, Modules } from "../functions/modules.js";
import { keyOf, local } from "../functions/nodes.js";
import type { Ask } from "../functions/search/questions.js";
import { noticeablePatch } from "../functions/state/patches.js";
import { ModuleState } from "../functions/state/stability.js";
import { follow, missing } from "./path.js";
import { Missing, type Reading, Unreadable } from "./reading.js";

const MAX_STEPS = 200_000;
const MAX_DEPTH = 200;

const USE_A_CONSTANT = "State the figure as a `const` made of literals, arithmetic and other such constants.";
const USE_FREEZE = "Wrap the object in `Object.freeze(…)`, or state the figure as a `const` of its own.";

type Holder = Expr & { kind: "object" | "class" };

export function readScript(snapshot: Snapshot, ask: Ask, file: string, path: readonly string[]): Reading {
  const modules = new Modules(snapshot, () => ask({ kind: "schemas" }));
  const reader = new ConstantReader(modules);
  const reading = reader.named(file, path);
  reader.refuseChanges(ask, file);
  return reading;
}

class ConstantReader {
  readonly #modules: Modules;
  /** The top-level names that the figure rests on, and those of them that were reached through an export. */
  readonly #ids = new Set<string>();
  readonly #imported = new Set<string>();
  /** The objects that it rests on, each with the key that was read; with none, all of it was. */
  readonly #objects: { site: Expr; key?: string; id: string }[] = [];
  /** The expressions that were evaluated, which may use built-ins. */
  readonly #evaluated: Expr[] = [];
  readonly #stack: string[] = [];
  #steps = 0;

  constructor(modules: Modules) {
    this.#modules = modules;
  }

  named(file: string, path: readonly string[]): Reading {
    const modules = this.#modules;
    const module = modules.get(file);
    if (module.problem) throw new Unreadable(`\`${file}\` ${module.problem.reason}`, placeOf(module.problem.at));
    const [name = "", ...rest] = path;
    const top = topOfFile(file);
    const exported = modules.exported(file, name);
    const isLocal = module.definitions.has(name) || (module.imports.has(name) && !exported);
    // `module.exports = { … }` exports any name, as far as its text says.
    const isProperty = exported?.kind === "binding" && exported.path.length > 0;
    if (isLocal && (!exported || isProperty)) return this.#readMeaning(modules.local(file, name), rest, top, false);
    if (exported) return this.#readMeaning(exported, rest, top);
    const whole = module.exports.has("default") ? modules.exported(file, "default") : undefined;
    if (whole?.kind === "binding") return this.#readMeaning(whole, path, top);
    throw missing([name], [...module.definitions.keys(), ...module.exports.keys()], placeOf(top));
  }

  /** Throws if any code may change something that the figure was read from. */
  refuseChanges(ask: Ask, file: string): void {
    const state = new ModuleState(this.#modules, ask, this.#ids, this.#imported);
    for (const id of this.#ids) {
      const at = state.assignmentOf(id);
      if (at) throw this.#refusal(at, `may give \`${nameFor(id)}\` another value`);
    }
    for (const { site, key, id } of this.#objects) {
      const at = state.writeTo(site, key);
      if (at) throw this.#refusal(at, `may change \`${nameFor(id)}\``, USE_FREEZE);
    }
    let usesBuiltIns = false;
    walk(this.#evaluated, ({ kind }) => {
      usesBuiltIns ||= kind === "call";
    });
    const patch = usesBuiltIns ? noticeablePatch(this.#modules, ask, file, this.#evaluated) : undefined;
    if (patch) throw this.#refusal(patch.at, "changes a built-in that it is worked out with");
  }

  #readMeaning(meaning: Meaning, path: readonly string[], at: Span, isImported = true): Reading {
    if (meaning.kind === "outside") {
      const { what, origin, skipped } = meaning;
      const isPackage = origin !== undefined && !skipped;
      const fault = isPackage ? `${what} does not lead to one tracked file` : `it needs ${what.replace(/,$/, "")}`;
      throw new Unreadable(fault, placeOf(meaning.at ?? at), USE_A_CONSTANT);
    }
    if (meaning.kind === "namespace") {
      const [name, ...rest] = path;
      if (name === undefined) throw this.#refusal(at, "is a whole module");
      const exported = this.#modules.exported(meaning.file, name);
      if (!exported) throw missing([name], this.#modules.exportNames(meaning.file), placeOf(at));
      return this.#readMeaning(exported, rest, at);
    }
    const { id } = meaning;
    this.#ids.add(id);
    if (isImported) this.#imported.add(id);
    if (this.#stack.length >= MAX_DEPTH)
      throw this.#refusal(at, `refers to itself, or nests past the limit of ${MAX_DEPTH}`);
    this.#stack.push(id);
    try {
      return this.#read(this.#modules.definition(id).value, [...meaning.path, ...path]);
    } finally {
      this.#stack.pop();
    }
  }

  #read(expr: Expr, path: readonly string[] = []): Reading {
    if (++this.#steps > MAX_STEPS) throw this.#refusal(expr.at, `takes more than the limit of ${MAX_STEPS} steps`);
    const meaning = this.#modules.meaningOf(expr);
    const isOwn = meaning?.kind === "binding" && fileOf(meaning.id) === expr.at.file;
    if (meaning) return this.#readMeaning(meaning, path, expr.at, !isOwn);
    if (expr.kind === "member" && !expr.optional && expr.object.kind !== "global")
      return this.#read(expr.object, [this.#key(expr.key), ...path]);
    const frozen = frozenBy(expr);
    if (frozen) return this.#read(frozen, path);
    const [key, ...rest] = path;
    if (key !== undefined && (expr.kind === "object" || expr.kind === "class")) return this.#member(expr, key, rest);
    const location = placeOf(expr.at);
    const value = this.#value(expr);
    const isLength = typeof value === "string" && key === "length";
    return { value: isLength ? value.length : follow(value, path, () => location), location };
  }

  #key(key: Expr): string {
    return keyOf(key) ?? String(this.#read(key).value);
  }

  /**
   * Reads a member of an object or a class. The last definition of a key wins, so the members are searched backwards.
   */
  #member(holder: Holder, key: string, rest: readonly string[]): Reading {
    this.#objects.push({ site: holder, key, id: this.#stack.at(-1) as string });
    const others: string[] = [];
    const members: (ObjectMember | ClassMember)[] = holder.members;
    for (const member of members.toReversed()) {
      if (member.kind === "spread") {
        if (this.#has(member.operand, key)) return this.#read(member.operand, [key, ...rest]);
      } else if (!("static" in member) || member.static) {
        others.push(this.#key(member.key));
        if (others.at(-1) !== key) continue;
        const value = "value" in member ? member.value : undefined;
        // What a static block writes is a part of making the class, and so is no change to the analysis.
        const hasBlock = members.some((each) => "key" in each && keyOf(each.key)?.startsWith("#static "));
        if (!value || hasBlock || ("decorators" in member && member.decorators))
          throw this.#refusal(member.key.at, "is not a constant");
        return this.#read(value, rest);
      }
    }
    throw missing([key], others, placeOf(holder.at));
  }

  #has(expr: Expr, key: string): boolean {
    try {
      this.#read(expr, [key]);
      return true;
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      return !(error instanceof Missing);
    }
  }

  /** Each reference to another constant becomes a local, which is read only if the evaluation comes to it. */
  #value(expr: Expr): unknown {
    const id = this.#stack.at(-1) as string;
    const locals: Record<string, unknown> = {};
    let count = 0;
    const lazily = (reference: Expr): Expr => {
      const name = `constant ${count++}`;
      Object.defineProperty(locals, name, { get: () => this.#read(reference).value });
      return local(name, reference.at);
    };
    const withLazyConstants = <T>(code: T): T =>
      rewrite(code, (inner) => {
        if (inner.kind === "object" || inner.kind === "array" || inner.kind === "call")
          this.#objects.push({ site: inner, id });
        const frozen = frozenBy(inner);
        if (frozen) return withLazyConstants(frozen);
        if (inner.kind !== "call" || inner.callee.kind !== "member")
          return isReference(inner) ? lazily(inner) : undefined;
        // A method is called on its object, which therefore has to be read whole.
        const { object, key } = inner.callee;
        return {
          ...inner,
          callee: { ...inner.callee, object: withLazyConstants(object), key: withLazyConstants(key) },
          args: withLazyConstants(inner.args),
        };
      });
    this.#evaluated.push(expr);
    try {
      const value = evaluate(withLazyConstants(expr), locals, { steps: MAX_STEPS });
      this.#steps += typeof value === "string" || Array.isArray(value) ? value.length >> 6 : 0;
      return value;
    } catch (error) {
      if (error instanceof Unreadable || error instanceof RangeError) throw error;
      if (!(error instanceof Unevaluable)) throw this.#refusal(expr.at, "is not a constant");
      throw this.#refusal(
        error.at,
        /limit/.test(error.message) ? `is too large: ${error.message}` : "is not a constant",
      );
    }
  }

  #refusal(at: Span, why: string, help = USE_A_CONSTANT): Unreadable {
    const text = this.#modules.snapshot.text(at.file) ?? "";
    const [line = ""] = text.slice(at.start, Math.min(at.end, at.start + 60)).split(/[\r\n]/);
    const subject = line === "" ? `\`${at.file}\`` : `\`${line}\` in \`${at.file}\``;
    return new Unreadable(`${subject} ${why}`, placeOf(at), help);
  }
}

/** A top-level name, with the members that are read from it by keys that depend on no local. */
function isReference(expr: Expr): boolean {
  if (expr.kind !== "member" || expr.optional) return expr.kind === "binding";
  return freeLocals(expr.key).size === 0 && isReference(expr.object);
}

function frozenBy(expr: Expr): Expr | undefined {
  if (expr.kind !== "call" || expr.callee.kind !== "member" || keyOf(expr.callee.key) !== "freeze") return undefined;
  const [first] = expr.args;
  const { object } = expr.callee;
  return object.kind === "global" && object.name === "Object" && first?.kind !== "spread" ? first : undefined;
}

const nameFor = (id: string): string =>
  nameOf(id)
    .replace(/^\$default$/, fileOf(id))
    .replace(/^\$/, "");
