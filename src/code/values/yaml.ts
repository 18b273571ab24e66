// Reads the value at a dotted path in a YAML file, and the place where it is written.
import { type Document, isAlias, isMap, isNode, isPair, isScalar, isSeq, type Pair, parseAllDocuments } from "yaml";
import { asClause } from "../../base/text/plain.js";
import { follow, missing } from "./path.js";
import { locate, type Reading, type Source, tooDeep, Unreadable } from "./reading.js";

/** The parser takes some hundred times a text's size in memory. */
const MAX_YAML_LENGTH = 2_000_000;
const MAX_MERGED_KEYS = 1_000_000;

/** Aliases and `<<` merges are followed. Of several documents, exactly one must hold the path. */
export function readYaml(source: Source, path: readonly string[]): Reading {
  const readings: Reading[] = [];
  let absence: Unreadable | undefined;
  const reader = new DataReader(source);
  for (const document of documentsOf(source)) {
    const data = reader.dataOf(document);
    const at = (steps: number) => locate(source, offsetOf(document, path.slice(0, steps)));
    try {
      readings.push({ value: follow(data, path, at), location: at(path.length) });
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      absence ??= error;
    }
  }
  const [first, second] = readings;
  if (!first) throw absence ?? missing(path, [], locate(source, 0));
  if (second) throw new Unreadable(`two documents of \`${source.file}\` give \`${path.join(".")}\``, second.location);
  return first;
}

function documentsOf(source: Source): Document[] {
  if (source.text.length > MAX_YAML_LENGTH) {
    const message = `\`${source.file}\` is longer than the limit of ${MAX_YAML_LENGTH} characters for YAML`;
    throw new Unreadable(message, locate(source, 0));
  }
  // The library makes an `Error` of every stray character, and their stacks would cost more than all the parsing.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    const options = { merge: true, uniqueKeys: false, prettyErrors: false, logLevel: "silent" } as const;
    const documents = parseAllDocuments(source.text.replace(/\r(?!\n)/g, "\n"), options);
    const fault = documents.find(({ errors }) => errors.length > 0)?.errors[0];
    if (fault?.code === "RESOURCE_EXHAUSTION") throw tooDeep(locate(source, fault.pos[0]));
    if (fault) throw invalid(source, fault.message, fault.pos[0]);
    return documents;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

function invalid(source: Source, cause: string, offset: number): Unreadable {
  return new Unreadable(`\`${source.file}\` is not valid YAML: ${asClause(cause)}`, locate(source, offset));
}

/**
 * Turns a YAML document into plain data. The library can do that too, but takes quadratic time over aliases and keys.
 */
class DataReader {
  readonly #source: Source;
  readonly #anchors = new Map<string, unknown>();
  #merged = 0;

  constructor(source: Source) {
    this.#source = source;
  }

  dataOf(document: Document): unknown {
    this.#anchors.clear();
    return this.#read(document.contents);
  }

  #read(node: unknown): unknown {
    if (isPair(node)) return this.#fill(Object.create(null), [node]);
    if (isAlias(node)) {
      if (this.#anchors.has(node.source)) return this.#anchors.get(node.source);
      throw invalid(this.#source, `no anchor \`${node.source}\` comes before its alias`, startOf(node));
    }
    if (!isNode(node)) return null;
    const emptyCollection = isSeq(node) ? [] : Object.create(null);
    const data = isScalar(node) ? node.value : emptyCollection;
    if (node.anchor) this.#anchors.set(node.anchor, data);
    if (isSeq(node)) for (const item of node.items) data.push(this.#read(item));
    return isMap(node) ? this.#fill(data, node.items) : data;
  }

  /** A key that is written out wins over one that is merged in, and an earlier merge over a later. */
  #fill(data: Record<string, unknown>, pairs: Pair[]): unknown {
    const written = new Set<unknown>();
    for (const pair of pairs) {
      const key = this.#read(pair.key);
      const value = this.#read(pair.value);
      if (typeof key === "symbol") {
        for (const other of Array.isArray(value) ? value : [value]) this.#merge(data, other, startOf(pair.key));
        continue;
      }
      if (written.has(key)) throw invalid(this.#source, `the key \`${pair.key}\` is repeated`, startOf(pair.key));
      written.add(key);
      data[typeof key === "object" && key !== null ? String(pair.key) : String(key ?? "")] = value;
    }
    return data;
  }

  #merge(data: Record<string, unknown>, other: unknown, offset: number): void {
    if (typeof other !== "object" || other === null || Array.isArray(other))
      throw invalid(this.#source, "only a mapping can be merged with `<<`", offset);
    const entries = Object.entries(other);
    this.#merged += entries.length;
    if (this.#merged > MAX_MERGED_KEYS) {
      const message = `\`${this.#source.file}\` merges more than the limit of ${MAX_MERGED_KEYS} keys`;
      throw new Unreadable(message, locate(this.#source, offset));
    }
    for (const [key, value] of entries) if (!(key in data)) data[key] = value;
  }
}

const startOf = (node: unknown): number => (isNode(node) ? (node.range?.[0] ?? 0) : 0);

/** Where the path ends, or the last of its steps that is written out rather than merged in. */
function offsetOf(document: Document, path: readonly string[]): number {
  const node = path.length === 0 ? document.contents : document.getIn(path, true);
  return isNode(node) || path.length === 0 ? startOf(node) : offsetOf(document, path.slice(0, -1));
}
