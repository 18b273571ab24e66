// Turns the sandbox's values into the graphs of `wire.ts`. Each object gets an id, which it keeps for the whole run.
//
// This function is sent into the sandbox as source text, so it may use nothing from outside its own body.
import type { Graph, WireObject, WireValue } from "../wire.js";
import type { Recorder } from "./recorder.js";

export interface Encoder {
  encode(roots: unknown[]): Graph;
  objectOf(id: number): unknown;
}

/** `describe` names the objects whose contents must not be read, such as stand-ins. */
export function createEncoder(maxValues: number, describe?: Recorder["describe"]): Encoder {
  const { getOwnPropertyDescriptor, getOwnPropertyNames, getPrototypeOf, is } = Object;
  const ids = new Map<unknown, number>();
  const objectsById: unknown[] = [];
  const errors = [TypeError, RangeError, SyntaxError, ReferenceError, URIError, EvalError, Error];

  function classify(value: object): Pick<WireObject, "type" | "label" | "length"> {
    if (typeof value === "function") return { type: "function" };
    if (Array.isArray(value)) return { type: "array", length: value.length };
    const parent = getPrototypeOf(value);
    if (parent === Object.prototype || parent === null) return { type: "object" };
    if (value instanceof Map) return { type: "map" };
    if (value instanceof Set) return { type: "set" };
    if (value instanceof Uint8Array) return { type: "bytes" };
    if (value instanceof Promise) return { type: "promise" };
    if (value instanceof Date) return { type: "date", label: `${value.getTime()}` };
    if (value instanceof RegExp) return { type: "regexp", label: `${value}` };
    if (value instanceof Error) return { type: "error", label: errors.find((kind) => value instanceof kind)?.name };
    const isPlain = Object.prototype.toString.call(value) === "[object Object]";
    return { type: isPlain ? "object" : "other", label: `${parent.constructor?.name}` };
  }

  function encode(roots: unknown[]): Graph {
    const pending = new Set<object>();
    let count = 0;
    const encodeValue = (value: unknown): WireValue => {
      if (++count > maxValues) throw new RangeError(`a value has more parts than the limit of ${maxValues}`);
      if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
      if (typeof value !== "object" && typeof value !== "function")
        return [typeof value as "number", is(value, -0) ? "-0" : String(value)];
      if (!ids.has(value)) ids.set(value, objectsById.push(value) - 1);
      pending.add(value);
      return ids.get(value) as number;
    };
    const graph: Graph = { roots: roots.map(encodeValue), objects: {} };
    for (const value of pending) {
      const object: WireObject = { ...(describe?.(value) ?? classify(value)), properties: [], lazy: [], items: [] };
      graph.objects[ids.get(value) as number] = object;
      if (object.type === "map")
        for (const pair of value as Map<0, 0>) object.items.push(encodeValue(pair[0]), encodeValue(pair[1]));
      if (object.type === "set" || object.type === "bytes")
        for (const item of value as Set<0>) object.items.push(encodeValue(item));
      if (object.type === "bytes" || object.type === "function" || object.type === "outside") continue;
      for (const key of getOwnPropertyNames(value)) {
        const slot = getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
        const shown = slot.enumerable || (object.type === "error" && key === "message");
        if (shown && !slot.get) object.properties.push([key, encodeValue(slot.value)]);
        else if (object.type === "object") object.lazy.push(key);
      }
      let parent = object.type === "object" ? getPrototypeOf(value) : null;
      for (; parent && parent !== Object.prototype; parent = getPrototypeOf(parent))
        object.lazy.push(...getOwnPropertyNames(parent).filter((key) => !getOwnPropertyDescriptor(value, key)));
    }
    return graph;
  }

  return { encode, objectOf: (id) => objectsById[id] };
}
