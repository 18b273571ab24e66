// Summarises what a piece of code may do, from its text alone: which names it uses and assigns, and whether it waits,
// loops or jumps. The summary is used in place of running the code.

import { meaningOf } from "../../../ir/meaning.js";
import type { ExportPath, Expr, Pattern, Statement } from "../../../ir/syntax.js";
import { methodOf, namesOf, walk } from "../../../ir/walk.js";
import { canonicalModule } from "./names.js";

export interface Jump {
  kind: "return" | "break" | "continue";
  label?: string;
}

export const ANY_USE = "";

export interface Mentions {
  locals: Set<string>;
  assigned: Set<string>;
  bindings: Set<string>;
  /**
   * By each word that could be a segment of a name, such as a property, a global or a top-level name: the members that
   * are read from it, or from what calling it gives. `ANY_USE` is among them if it is used in another way.
   */
  uses: Map<string, Set<string>>;
  packages: ExportPath[];
  /** The texts of patterns that code which linking left out may make a call of. */
  skippedCalls: Set<string>;
  usesThis: boolean;
  waits: boolean;
  /** It has a loop that does not just go through a list or count to a bound. */
  loops: boolean;
  /** The ways out of it, other than ending or throwing. */
  jumps: Jump[];
}

/** What lies around a node, within the code that is being looked at. */
interface Surroundings {
  inFunction: boolean;
  inUnsupported: boolean;
  /** The jumps that end inside. */
  targets: string[];
}

type Node = Expr | Statement;

const known = new WeakMap<object, Mentions>();

/** `use` is the member that is read from the node's value. */
function noteWords(node: Node, use: string, found: Mentions): void {
  const note = (word: string, how: string = use): void => {
    found.uses.set(word, (found.uses.get(word) ?? new Set<string>()).add(how));
  };
  if (node.kind === "local") found.locals.add(node.name);
  if (node.kind === "local" || node.kind === "global") note(node.name);
  if (node.kind === "literal" && typeof node.value === "string") note(node.value);
  if (node.kind === "this" || node.kind === "super") {
    found.usesThis = true;
    note("this");
  }
  if (node.kind === "binding") {
    found.bindings.add(node.id);
    note(node.id.slice(node.id.lastIndexOf("#") + 1));
  }
  if (node.kind === "outside") {
    found.packages.push(node, ...(node.aliases ?? []));
    for (const word of [...canonicalModule(node.module).split("."), ...node.path]) note(word, ANY_USE);
    for (const text of node.skipped?.mayCall ?? []) found.skippedCalls.add(text);
  }
}

/** What is read from one part of a node, given what is read from the node. A call's result keeps the callee's name. */
function useOf(node: Node, part: string, use: string): string {
  if (node.kind === "member" && part === "object")
    return node.key.kind === "literal" ? String(node.key.value) : ANY_USE;
  const keepsName = ["member key", "call callee", "new callee", "await operand", "chain expr"];
  return keepsName.includes(`${node.kind} ${part}`) ? use : ANY_USE;
}

function assignedBy(node: Node): Pattern | undefined {
  if (node.kind === "assign") return node.target;
  if (node.kind === "update") return { kind: "target", target: node.target };
  return node.kind === "each" && !node.declares ? node.pattern : undefined;
}

function inside(node: Node, around: Surroundings): Surroundings {
  const ending = (...targets: string[]): Surroundings => ({ ...around, targets: [...around.targets, ...targets] });
  if (node.kind === "loop" || node.kind === "each") return ending("break", "continue");
  if (node.kind === "switch") return ending("break");
  if (node.kind === "labelled") return ending(`break ${node.label}`, `continue ${node.label}`);
  if (node.kind === "unsupported") return { ...around, inUnsupported: true };
  // Lowering wraps the statements of an unsupported construct in functions that are not really there.
  const isFunction = node.kind === "class" || (node.kind === "function" && !around.inUnsupported);
  return isFunction ? { ...around, inFunction: true } : around;
}

/** Whether a loop has the form `for (…; i < rows.length; i++)`, and its body leaves the counter and the bound alone. */
function countsToBound({ test, update, body }: Statement & { kind: "loop" }): boolean {
  if (test?.kind !== "binary" || test.left.kind !== "local" || update?.kind !== "update") return false;
  const towards = update.operator === "++" ? ["<", "<="] : [">", ">="];
  const isCounter = update.target.kind === "local" && update.target.name === test.left.name;
  const { assigned } = mentionsIn(body);
  return (
    isCounter && towards.includes(test.operator) && ![...mentionsIn(test).locals].some((name) => assigned.has(name))
  );
}

/** Whether a loop adds to the list that it goes through, as a work list does. */
export function growsItsSource({ over, source, pattern, body }: Statement & { kind: "each" }): boolean {
  const isView = source.kind === "call" && /^(keys|values|entries)$/.test(String(methodOf(source)));
  const collection = isView && source.callee.kind === "member" ? source.callee.object : source;
  const methods = new Set<string>();
  walk(over === "values" ? body : undefined, (expr) => {
    if (expr.kind !== "call" || expr.callee.kind !== "member") return;
    if (meaningOf(expr.callee.object) !== meaningOf(collection)) return;
    methods.add(String(methodOf(expr)));
    // Setting the key that the loop is at adds nothing, unless that has been deleted.
    const [key] = expr.args;
    if (methodOf(expr) === "set" && (key?.kind !== "local" || key.name !== namesOf(pattern)[0])) methods.add("add");
  });
  const adds = ["push", "unshift", "splice", "add"].some((name) => methods.has(name));
  return adds || (methods.has("delete") && methods.has("set"));
}

function visit(part: unknown, around: Surroundings, found: Mentions, use: string = ANY_USE): void {
  if (typeof part !== "object" || part === null) return;
  let within = "arrow" in part && !around.inUnsupported ? { ...around, inFunction: true } : around;
  const node = "kind" in part && "at" in part ? (part as Node) : undefined;
  if (node) {
    noteWords(node, use, found);
    for (const name of namesOf(assignedBy(node))) found.assigned.add(name);
    found.loops ||= node.kind === "loop" && !countsToBound(node);
    found.loops ||= node.kind === "each" && growsItsSource(node);
    found.waits ||= !around.inFunction && (node.kind === "await" || node.kind === "unsupported");
    if (!around.inFunction && (node.kind === "return" || node.kind === "break" || node.kind === "continue")) {
      const label = node.kind === "return" ? undefined : node.label;
      const target = label === undefined ? node.kind : `${node.kind} ${label}`;
      if (!around.targets.includes(target)) found.jumps.push({ kind: node.kind, label });
    }
    within = inside(node, around);
  }
  for (const [key, child] of Object.entries(part))
    if (key !== "at" && key !== "hints") visit(child, within, found, node && useOf(node, key, use));
}

export function mentionsIn(syntax: object): Mentions {
  const earlier = known.get(syntax);
  if (earlier) return earlier;
  const found: Mentions = {
    locals: new Set(),
    assigned: new Set(),
    bindings: new Set(),
    uses: new Map(),
    packages: [],
    skippedCalls: new Set(),
    usesThis: false,
    waits: false,
    loops: false,
    jumps: [],
  };
  visit(syntax, { inFunction: false, inUnsupported: false, targets: [] }, found);
  known.set(syntax, found);
  return found;
}
