// Reads a `value` of the spec: what stands at a path in a TypeScript, JavaScript, JSON or YAML file.
//
// Results are cached, and a parser is loaded only when the cache has no answer.
import type { Location } from "../../base/findings/finding.js";
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { type Footprint, type Reader, Results, readerOf } from "../functions/footprint.js";
import { MAX_VALUE_DEPTH, Missing, type Reading, sourceOf, tooDeep, Unreadable } from "./reading.js";

const MAX_VALUE_PARTS = 100_000;

export interface Fault {
  /** Completes "`name` cannot be read: …". */
  fault: string;
  location: Location;
  help?: string;
  /** The file, or the path in it, is not there. */
  missing?: boolean;
}

/** JSON cannot hold NaN, -0 or a bigint, so the cache keeps every value tagged. */
type Packed = [tag: string, content?: string | boolean | Packed[] | [string, Packed][]];

type Stored = { packed: Packed; location: Location } | Fault;

/** The result holds for any snapshot in which its footprint does. */
export async function readValue(
  cache: Cache,
  snapshot: Snapshot,
  file: string,
  path: readonly string[],
): Promise<(Reading | Fault) & { footprint: Footprint }> {
  const results = new Results<Stored>(cache, "value", snapshot.prefix, file, path);
  let known = results.find(snapshot);
  if (!known) {
    const reader = readerOf(snapshot, cache);
    known = { value: await storable(reader, file, path), footprint: reader.footprint };
    results.add(known.footprint, known.value);
  }
  const { value, footprint } = known;
  if ("fault" in value) return { ...value, footprint };
  return { value: unpack(value.packed), location: value.location, footprint };
}

async function storable(reader: Reader, file: string, path: readonly string[]): Promise<Stored> {
  try {
    const { value, location } = await readFresh(reader, file, path);
    return { packed: pack(value, location, { parts: 0 }, 0), location };
  } catch (error) {
    const refusal = error instanceof RangeError ? tooDeep({ file, line: 1, column: 1 }) : error;
    if (!(refusal instanceof Unreadable)) throw refusal;
    const { message, location, help } = refusal;
    return { fault: message, location, help, missing: refusal instanceof Missing };
  }
}

async function readFresh({ snapshot, mentioning }: Reader, file: string, path: readonly string[]): Promise<Reading> {
  const source = sourceOf(snapshot, file);
  if (/\.(?:[cm]?[jt]sx?|prisma)$/i.test(file)) {
    const { readScript } = await import("./script.js");
    return readScript(snapshot, mentioning, source.file, path);
  }
  const isJson = /\.json[c5]?$/i.test(file) || (!/\.ya?ml$/i.test(file) && /^\s*[{/]/.test(source.text));
  if (isJson) return (await import("./json.js")).readJson(source, path);
  if (/\.ya?ml$|(^|\/)\.?[^./]+$/i.test(file)) return (await import("./yaml.js")).readYaml(source, path);
  throw new Unreadable(`\`${file}\` is not TypeScript, JavaScript, JSON or YAML`, { file, line: 1, column: 1 });
}

function pack(value: unknown, location: Location, count: { parts: number }, depth: number): Packed {
  if (++count.parts > MAX_VALUE_PARTS)
    throw new Unreadable(`it has more than the limit of ${MAX_VALUE_PARTS} parts`, location);
  if (depth > MAX_VALUE_DEPTH) throw tooDeep(location);
  const part = (item: unknown): Packed => pack(item, location, count, depth + 1);
  if (typeof value === "function") throw new Unreadable("it is a function", location);
  if (value === null || value === undefined) return [String(value)];
  if (Array.isArray(value)) return ["array", value.map(part)];
  if (typeof value === "object")
    return ["object", Object.entries(value).map(([key, item]): [string, Packed] => [key, part(item)])];
  if (typeof value === "boolean") return ["boolean", value];
  return [typeof value, Object.is(value, -0) ? "-0" : String(value)];
}

function unpack([tag, content]: Packed): unknown {
  if (tag === "array") return (content as Packed[]).map(unpack);
  if (tag === "object")
    return Object.fromEntries((content as [string, Packed][]).map(([key, item]) => [key, unpack(item)]));
  if (tag === "number") return Number(content);
  if (tag === "bigint") return BigInt(content as string);
  return tag === "null" ? null : content;
}
