// Turns a run that shows a difference into the parts of a unit test: the call, and what the old version did.
//
// That is possible only if everything which must be mocked is passed in as an argument.

import type { TestCase } from "../../../base/findings/behaviour.js";
import type { Inputs } from "../../../engines/javascript/index.js";
import { type Graph, type Step, Values, type WireValue } from "../../../engines/sandbox/index.js";
import type { Param } from "../../../ir/type.js";
import { callOf, SourceValue, sourceOf } from "../../contract/inputs/source.js";

const WRITABLE = /^(object|array|map|set|date|bytes)$/;

const UNWRITABLE = "$unwritable";

type Mocks = Record<string, string>;

/** The graph with each stand-in replaced by the text `$mock <id>`. */
function withMarks({ roots, objects }: Graph): Graph {
  const marked = (value: WireValue): WireValue =>
    typeof value === "number" && objects[value]?.type === "outside" ? `$mock ${value}` : value;
  const entries = Object.entries(objects).map(([id, { properties, items, ...rest }]) => [
    id,
    { ...rest, properties: properties.map(([key, value]) => [key, marked(value)]), items: items.map(marked) },
  ]);
  return { roots: roots.map(marked), objects: Object.fromEntries(entries) };
}

/** An argument's source, with a mock in the place of each `$outside(name, position, ...keys)`. */
function withMocks(source: string, mocks: Mocks): string {
  return source.replace(/\$outside\(((?:"[^"]*"(?:, )?)*)\)/g, (_, words: string) => {
    const [, position, ...keys]: string[] = JSON.parse(`[${words}]`);
    const path = keys.map((key) => (/^\d+$/.test(key) ? `[${key}]` : `.${key}`));
    return mocks[`argument:${position}${path.join("")}`] ?? UNWRITABLE;
  });
}

/** The source of some roots of a graph. Nothing if they hold what source cannot make. */
function sourcesOf(original: Graph, count: number, mocks: Mocks): string[] | undefined {
  const graph = withMarks(original);
  const values = new Values(graph, () => graph);
  const roots = graph.roots.slice(0, count);
  const isWritable = (id: unknown, around: unknown[]): boolean => {
    const object = typeof id === "number" ? graph.objects[id] : undefined;
    if (!object) return true;
    const isData = WRITABLE.test(object.type) && (object.type !== "object" || !object.label) && !around.includes(id);
    const held = [...object.properties.map(([, value]) => value), ...object.items];
    return isData && held.every((each) => isWritable(each, [...around, id]));
  };
  if (!roots.every((root) => isWritable(root, []))) return undefined;
  const mockAt = (_: string, id: string): string => mocks[original.objects[Number(id)]?.label ?? ""] ?? UNWRITABLE;
  const sources = roots.map((root) => sourceOf(values.get(root)).replace(/"\$mock (\d+)"/g, mockAt));
  // Two spies are never equal.
  return sources.some((source) => source.includes(UNWRITABLE) || source.includes("spy(")) ? undefined : sources;
}

/** The same arguments, in which each function notes its calls. */
function spied(value: unknown, path: string): unknown {
  if (value instanceof SourceValue && value.text.includes("=>"))
    return new SourceValue(`(...args) => (calls.push([${JSON.stringify(path)}, ...args]), (${value.text})(...args))`);
  if (Array.isArray(value)) return value.map((item, index) => spied(item, `${path}.${index}`));
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, held]) => [key, spied(held, `${path}.${key}`)]));
}

/** `steps` are the old version's. `values` are the arguments, unless only their source is known. */
export function testCaseOf(
  name: string,
  params: Param[],
  inputs: Inputs,
  steps: Step[],
  mocks: Mocks,
  values?: unknown[],
): TestCase | undefined {
  const end = steps.find((step) => step.kind === "end");
  if (!end || !/^[\w$]+(\.[\w$]+)?$/.test(name)) return undefined;
  if (steps.slice(0, steps.indexOf(end)).some(({ kind }) => kind === "write")) return undefined;
  const made = steps.slice(0, steps.indexOf(end)).filter((step) => step.kind === "call");
  const logged = made.map((step) =>
    sourcesOf(step.args, step.args.roots.length, mocks)?.toSpliced(0, 0, JSON.stringify(step.name)),
  );
  const hasFunctions = Object.values(inputs).some((source) => source.includes("=>"));
  if (logged.includes(undefined) || (hasFunctions && !values)) return undefined;
  const sources = hasFunctions
    ? Object.fromEntries(params.map((param, index) => [param.name, sourceOf(spied(values?.[index], param.name))]))
    : { ...inputs };
  for (const [key, source] of Object.entries(sources)) sources[key] = withMocks(source, mocks);
  const written = Object.values(sources).join();
  if (written.includes(UNWRITABLE)) return undefined;
  if (params[0]?.name === "this")
    sources.this = `Object.assign(Object.create(${name.replace(/\..*/, "")}.prototype), ${sources.this})`;
  const hasSpies = hasFunctions || written.includes("spy(");
  const calls = hasSpies ? `[${logged.map((call) => `[${call?.join(", ")}]`).join(", ")}]` : undefined;
  const call = callOf(name, params, sources);
  const common = { call, awaited: end.awaited, calls };
  if (end.ending === "threw") {
    const error = end.args.objects[end.args.roots[0] as number];
    return error?.type === "error" ? { ...common, throws: error.label } : undefined;
  }
  const [returns] = sourcesOf(end.args, 1, mocks) ?? [];
  return returns === undefined ? undefined : { ...common, returns };
}
