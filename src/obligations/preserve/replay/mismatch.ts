// Finds the first place at which two recorded values differ.
//
// JSX elements are compared by what they would show, and not by their structure.
import type { Graph, WireObject, WireValue } from "../../../engines/sandbox/index.js";

/** The first place at which two values differ. `path` leads there from the root at `root`. */
export interface Mismatch {
  root: number;
  path: string;
  before: WireValue | undefined;
  after: WireValue | undefined;
}

export interface Context {
  /** Objects with a lower id were given as arguments, and have the same id on both sides. */
  given: number;
  /** Whether a top-level function is the same in both versions. */
  isUnchanged(id: string): boolean;
  /**
   * The comparison sets this if it meets a new or changed component, whose output may make up for other differences.
   */
  hidesComponent?: boolean;
  /** The comparison sets this if only the message of an error differs, which does not count. */
  isReworded?: boolean;
  /** The result is an exported table. A key that it gains or loses is like an export that comes or goes. */
  isTable?: boolean;
}

const MAX_ITEMS_SHOWN = 3;

type Child = WireValue | undefined;

const objectAt = (graph: Graph, value: Child): WireObject | undefined =>
  typeof value === "number" ? graph.objects[value] : undefined;
const propertyOf = (object: WireObject | undefined, key: string): Child =>
  object?.properties.find(([name]) => name === key)?.[1];
const isUndefined = (value: Child): boolean => Array.isArray(value) && value[0] === "undefined";

export function isElement(object: WireObject | undefined): boolean {
  return object?.type === "object" && object.properties.map(([key]) => key).join() === "type,props,key";
}

const isFragment = (object: WireObject | undefined): boolean =>
  isElement(object) && propertyOf(object, "type") === "<>";

/** Normalises JSX children: flattens lists and fragments, drops empty values, and joins neighbouring texts. */
function rendered(graph: Graph, value: Child, shown: Child[] = []): Child[] {
  const object = objectAt(graph, value);
  const text = Array.isArray(value) && value[0] === "number" ? value[1] : value;
  if (object?.type === "array") for (const [, item] of object.properties) rendered(graph, item, shown);
  else if (isFragment(object))
    rendered(graph, propertyOf(objectAt(graph, propertyOf(object, "props")), "children"), shown);
  else if (object) shown.push(value);
  else if (typeof text === "string" && text !== "")
    shown.push(typeof shown.at(-1) === "string" ? shown.pop() + text : text);
  return shown;
}

class Matcher {
  readonly #seen = new Set<string>();

  constructor(
    readonly before: Graph,
    readonly after: Graph,
    readonly context: Context,
  ) {}

  find(left: Child, right: Child, path: string): Omit<Mismatch, "root"> | undefined {
    const here = { path, before: left, after: right };
    const x = objectAt(this.before, left);
    const y = objectAt(this.after, right);
    if (isFragment(x) || isFragment(y)) return this.#children(left, right, path || "<>");
    if (this.#isOpaqueComponent(x, y)) return undefined;
    if (!x || !y) return JSON.stringify(left) === JSON.stringify(right) ? undefined : here;
    if (x.type === "outside" && y.type === "outside") return x.label === y.label ? undefined : here;
    // A stand-in has only the properties that the code names, so a copy of it cannot be told from a part.
    if (x.type === "outside" || y.type === "outside") return undefined;
    const { given } = this.context;
    if (((left as number) < given || (right as number) < given) && left !== right) return here;
    if (this.#seen.has(`${left} ${right}`)) return undefined;
    this.#seen.add(`${left} ${right}`);
    if (x.type === "function" && y.type === "function") return this.#areOtherFunctions(x, y) ? here : undefined;
    if (x.type !== y.type || x.items.length !== y.items.length) return here;
    // Of two long lists, a reader wants to see the first item in which they differ.
    const isLong = Math.max(x.length ?? 0, y.length ?? 0) > MAX_ITEMS_SHOWN;
    if (x.length !== y.length) return (isLong && this.#contents(x, y, path, false)) || here;
    if (x.type !== "object" && x.label !== y.label) return here;
    if (isElement(x) && isElement(y)) return this.#elements(x, y, path);
    return this.#contents(x, y, path, (left as number) >= given);
  }

  /** Functions that were passed in are told apart by name. Those that the code makes are compared by calling them. */
  #areOtherFunctions({ label: first }: WireObject, { label: second }: WireObject): boolean {
    const isPassed = (label: string | undefined): boolean => label?.startsWith("argument:") === true;
    return isPassed(first) && isPassed(second) && first !== second;
  }

  /** A component that was extracted, inlined or changed may show just what the other side does. */
  #isOpaqueComponent(x: WireObject | undefined, y: WireObject | undefined): boolean {
    const componentOf = (graph: Graph, element: WireObject | undefined): WireObject | undefined =>
      isElement(element) ? objectAt(graph, propertyOf(element, "type")) : undefined;
    const first = componentOf(this.before, x);
    const second = componentOf(this.after, y);
    const isOwn = first?.type === "function" || second?.type === "function";
    const isKept = first?.label !== undefined && first.label === second?.label && this.context.isUnchanged(first.label);
    this.context.hidesComponent ||= isOwn && !isKept;
    return isOwn && !isKept;
  }

  #elements(x: WireObject, y: WireObject, outer: string): Omit<Mismatch, "root"> | undefined {
    const type = propertyOf(x, "type");
    const component = objectAt(this.before, type);
    const path = `<${component?.name ?? component?.label?.replace(/^.*#/, "") ?? type}>`;
    const other = this.find(type, propertyOf(y, "type"), outer || "<root>");
    const first = objectAt(this.before, propertyOf(x, "props"));
    const second = objectAt(this.after, propertyOf(y, "props"));
    if (other || !first || !second) return other;
    for (const key of new Set([...first.properties, ...second.properties].map(([name]) => name))) {
      const left = propertyOf(first, key);
      const right = propertyOf(second, key);
      if ([left, right].every((value) => value === undefined || isUndefined(value))) continue;
      const found = key === "children" ? this.#children(left, right, path) : this.find(left, right, `${path} ${key}`);
      if (found) return found;
    }
    return this.find(propertyOf(x, "key"), propertyOf(y, "key"), `${path} key`);
  }

  #children(left: Child, right: Child, path: string): Omit<Mismatch, "root"> | undefined {
    const first = rendered(this.before, left);
    const second = rendered(this.after, right);
    for (let index = 0; index < Math.max(first.length, second.length); index++) {
      const found = this.find(first[index], second[index], `${path} child ${index + 1}`);
      if (found) return found;
    }
    return undefined;
  }

  #contents(x: WireObject, y: WireObject, path: string, isNew: boolean): Omit<Mismatch, "root"> | undefined {
    const oldProperties = new Map(x.properties);
    const newProperties = new Map(y.properties);
    const keys = new Set([...oldProperties.keys(), ...newProperties.keys()]);
    if (x.type === "error") {
      this.context.isReworded ||= oldProperties.get("message") !== newProperties.get("message");
      keys.delete("message");
    } else if (isNew && x.label && y.label && (keys.size > oldProperties.size || keys.size > newProperties.size))
      // A class that has changed which fields it keeps may use them all differently.
      return undefined;
    for (const key of keys) {
      if (x.lazy.includes(key) || y.lazy.includes(key)) continue;
      if (
        this.context.isTable &&
        path === "" &&
        x.type === "object" &&
        oldProperties.has(key) !== newProperties.has(key)
      )
        continue;
      const found = this.find(
        oldProperties.get(key),
        newProperties.get(key),
        x.type === "array" ? `${path}[${key}]` : `${path}.${key}`,
      );
      if (found) return found;
    }
    for (const [index, item] of x.items.entries()) {
      const found = this.find(item, y.items[index], path);
      if (found) return found;
    }
    return undefined;
  }
}

/** The order of keys, the names of classes and the messages of errors do not count. */
export function mismatchOf(before: Graph, after: Graph, context: Context): Mismatch | undefined {
  const matcher = new Matcher(before, after, context);
  for (let root = 0; root < Math.max(before.roots.length, after.roots.length); root++) {
    const found = matcher.find(before.roots[root], after.roots[root], "");
    if (found) return { root, ...found };
  }
  return undefined;
}
