// Rebuilds, on the host, values that were sent out of the sandbox, and prints them for messages.
//
// Data is copied. A function or a getter becomes a wrapper that runs the original inside the sandbox, so a contract's
// clause can still call a method of the result.
import { printKey, printValue } from "../../ir/print.js";
import type { Graph, WireObject, WireValue } from "./wire.js";

const MAX_SHOWN_LENGTH = 200;

function primitiveOf(value: Exclude<WireValue, number>): unknown {
  if (!Array.isArray(value)) return value;
  const [type, text] = value;
  if (type === "number") return Number(text);
  if (type === "bigint") return BigInt(text);
  return type === "symbol" ? Symbol(text) : undefined;
}

/** Copies of one graph's objects. `probe` evaluates source in the guest, for calls and accessors. */
export class Values {
  readonly #objects: Graph["objects"];
  readonly #copies = new Map<number, object>();
  readonly #ids = new Map<unknown, number>();

  constructor(
    graph: Graph,
    readonly probe: (source: string) => Graph,
  ) {
    this.#objects = { ...graph.objects };
  }

  idOf(copy: unknown): number | undefined {
    return this.#ids.get(copy);
  }

  get(value: WireValue | undefined): unknown {
    const unfilled: number[] = [];
    const shallow = (inner: WireValue): unknown => {
      if (typeof inner !== "number") return primitiveOf(inner);
      if (!this.#copies.has(inner)) {
        const copy = this.#emptyCopy(inner, this.#objects[inner] as WireObject);
        this.#copies.set(inner, copy);
        this.#ids.set(copy, inner);
        unfilled.push(inner);
      }
      return this.#copies.get(inner);
    };
    const result = value === undefined ? undefined : shallow(value);
    for (const id of unfilled) this.#fill(id, shallow);
    return result;
  }

  #emptyCopy(id: number, { type, label, length, items }: WireObject): object {
    if (type === "array") return new Array(length);
    if (type === "bytes") return new Uint8Array(items.length);
    if (type === "map") return new Map();
    if (type === "set") return new Set();
    if (type === "date") return new Date(Number(label));
    if (type === "promise") return new Promise(() => {});
    if (type !== "function") return {};
    const read = this.evaluate.bind(this);
    const source = this.#source.bind(this);
    return function (this: unknown, ...args: unknown[]) {
      return read(`$object(${id}).call(${[this, ...args].map(source).join(", ")})`);
    };
  }

  #fill(id: number, get: (value: WireValue) => unknown): void {
    const { items, properties, lazy } = this.#objects[id] as WireObject;
    const copy = this.#copies.get(id) as object;
    const contents = items.map(get);
    if (copy instanceof Uint8Array) copy.set(contents as number[]);
    if (copy instanceof Set) for (const item of contents) copy.add(item);
    if (copy instanceof Map) for (let i = 0; i < contents.length; i += 2) copy.set(contents[i], contents[i + 1]);
    for (const [key, value] of properties)
      Object.defineProperty(copy, key, { value: get(value), enumerable: true, writable: true, configurable: true });
    for (const key of lazy)
      if (!Object.hasOwn(copy, key) && key !== "constructor")
        Object.defineProperty(copy, key, { get: () => this.evaluate(`$object(${id})[${JSON.stringify(key)}]`) });
  }

  #source(value: unknown): string {
    const id = this.#ids.get(value);
    return id === undefined ? printValue(value) : `$object(${id})`;
  }

  /** The value of an expression in the guest. */
  evaluate(source: string): unknown {
    const graph = this.probe(source);
    for (const [id, object] of Object.entries(graph.objects)) this.#objects[Number(id)] ??= object;
    return this.get(graph.roots[0]);
  }
}

/** A value as a message shows it, cut short if it is long. */
export function show(graph: Graph, value: WireValue | undefined): string {
  let budget = MAX_SHOWN_LENGTH;
  const text = (inner: WireValue, ancestors: number[]): string => {
    if (--budget < 0) return "…";
    if (typeof inner !== "number") return printValue(primitiveOf(inner));
    if (ancestors.includes(inner)) return "[circular]";
    const { type, label, length = 0, properties, items } = graph.objects[inner] as WireObject;
    const part = (item: WireValue): string => text(item, [...ancestors, inner]);
    const named = new Map(properties);
    const list = (parts: string[]): string => `[${parts.join(", ")}]`;
    const record = (fields: typeof properties): string => {
      const members = fields.slice(0, MAX_SHOWN_LENGTH).map(([key, item]) => `${printKey(key)}: ${part(item)}`);
      return members.length > 0 ? `{ ${members.join(", ")} }` : "{}";
    };
    const shownItems = items.slice(0, MAX_SHOWN_LENGTH).map(part);
    switch (type) {
      case "function":
        return label?.includes("#") ? label.replace(/^.*#/, "") : "a function";
      case "outside":
        return `${graph.objects[inner]?.name}`;
      case "promise":
        return "a promise";
      case "regexp":
        return `${label}`;
      case "date":
        return `new Date(${label})`;
      case "error": {
        const made = `${label}(${named.has("message") ? part(named.get("message") as WireValue) : ""})`;
        const fields = properties.filter(([key]) => key !== "message" && key !== "name");
        return fields.length > 0 ? `${made} with ${record(fields)}` : made;
      }
      case "set":
      case "bytes":
        return `new ${type === "set" ? "Set" : "Uint8Array"}(${list(shownItems)})`;
      case "map":
        return `new Map(${list(shownItems.flatMap((key, i) => (i % 2 ? [] : list([key, shownItems[i + 1] as string]))))})`;
      case "array": {
        const indices = Array.from({ length: Math.min(length, MAX_SHOWN_LENGTH) }, (_, i) => `${i}`);
        return list(indices.map((key) => (named.has(key) ? part(named.get(key) as WireValue) : "")));
      }
      default:
        return `${label ? `${label} ` : ""}${record(properties)}`;
    }
  };
  const whole = value === undefined ? "undefined" : text(value, []);
  return whole.length > MAX_SHOWN_LENGTH ? `${whole.slice(0, MAX_SHOWN_LENGTH)}…` : whole;
}

/** The ids of the objects that these values are or hold. */
export function reachable(graph: Graph, values: (WireValue | undefined)[]): Set<number> {
  const ids = new Set(values.filter((value) => typeof value === "number"));
  for (const id of ids) {
    const { properties = [], items = [] } = graph.objects[id] ?? {};
    for (const inner of [...properties.map(([, value]) => value), ...items])
      if (typeof inner === "number") ids.add(inner);
  }
  return ids;
}
