// Parses a workflow or action file into a tree of `YamlNode`s, each of which remembers where it was written.
import { isAlias, isMap, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import type { Location } from "../../base/findings/finding.js";
import { asClause } from "../../base/text/plain.js";
import type { Snapshot } from "../../repo/snapshot.js";

const MAX_BYTES = 1 << 20;
const MAX_NESTING = 100;

/** Why a workflow cannot be analysed. */
export class Unreadable extends Error {
  constructor(
    message: string,
    readonly at: Location,
  ) {
    super(message);
  }
}

interface Source {
  text: string;
  locate(offset: number): Location;
}

export class YamlNode {
  scalar: string | number | boolean | null = null;
  items: YamlNode[] | undefined;
  entries: Map<string, YamlNode> | undefined;

  constructor(
    private readonly source: Source,
    private readonly start: number,
    private readonly end: number,
  ) {}

  get at(): Location {
    return this.source.locate(this.start);
  }

  get text(): string {
    return String(this.scalar ?? "");
  }

  get(...keys: string[]): YamlNode | undefined {
    return keys.reduce<YamlNode | undefined>((part, key) => part?.entries?.get(key), this);
  }

  /** A piece of this scalar as a scalar of its own, such as a program that a script spells out. */
  holding(text: string): YamlNode {
    const part = new YamlNode(this.source, this.start, this.end);
    part.scalar = text;
    return part;
  }

  /** GitHub takes one value wherever it takes a list. */
  get list(): YamlNode[] {
    return this.items ?? (this.scalar === null ? [] : [this]);
  }

  /** Where a piece of this scalar stands. Folding and indentation shift offsets, so the piece is searched for. */
  place(piece: string, offset: number = this.text.indexOf(piece)): Location {
    const line = piece.split("\n")[0] ?? "";
    if (line === "" || offset < 0) return this.at;
    const written = this.source.text.slice(this.start, this.end);
    let found = written.indexOf(line);
    for (let at = this.text.indexOf(line); at >= 0 && at < offset && found >= 0; at = this.text.indexOf(line, at + 1)) {
      found = written.indexOf(line, found + 1);
    }
    if (found < 0) return this.at;
    const place = this.source.locate(this.start + found);
    return { ...place, endLine: place.line, endColumn: place.column + line.length };
  }
}

/** A script file, as one scalar. */
export function scriptPart(file: string, written: string): YamlNode {
  const text = written.replace(/\r\n?/g, "\n");
  const locate = (offset: number): Location => {
    const lines = text.slice(0, offset).split("\n");
    return { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
  };
  const part = new YamlNode({ text, locate }, 0, text.length);
  part.scalar = text;
  return part;
}

export function readDocument(snapshot: Snapshot, file: string): YamlNode {
  const top = { file, line: 1, column: 1 };
  if (snapshot.entry(file)?.kind !== "file") throw new Unreadable(`\`${file}\` is not an ordinary file`, top);
  if ((snapshot.size(file) ?? 0) > MAX_BYTES) throw new Unreadable(`\`${file}\` is over the limit of 1 MiB`, top);
  const text = (snapshot.text(file) ?? "").replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  const locate = (offset: number): Location => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line: Math.max(line, 1), column: Math.max(col, 1) };
  };
  // The library's own search for repeated keys is quadratic.
  const options = { lineCounter, uniqueKeys: false, prettyErrors: false, logLevel: "error" } as const;
  const invalid = (cause: string, offset: number): Unreadable =>
    new Unreadable(`\`${file}\` is not valid YAML: ${cause}`, locate(offset));
  const { contents, errors } = parseDocument(text, options);
  const [fault] = errors;
  const tooDeep = (at: Location) => new Unreadable(`\`${file}\` nests deeper than the limit of ${MAX_NESTING}`, at);
  if (fault?.code === "RESOURCE_EXHAUSTION") throw tooDeep(locate(fault.pos[0]));
  if (fault) {
    throw invalid(
      fault.code === "MULTIPLE_DOCS" ? "it holds several documents" : asClause(fault.message),
      fault.pos[0],
    );
  }

  // An alias shares its anchor's part, so nothing is expanded. An anchor is known only once it ends, so there is no cycle.
  const anchors = new Map<string, YamlNode>();
  const convert = (node: unknown, depth: number): YamlNode => {
    const { range = [0, 0], anchor } = (node ?? {}) as { range?: [number, number]; anchor?: string };
    const part = new YamlNode({ text, locate }, range[0], range[1]);
    if (depth > MAX_NESTING) throw tooDeep(part.at);
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (!target) throw invalid(`no anchor \`${node.source}\` ends before its alias`, range[0]);
      return target;
    }
    if (isScalar(node)) part.scalar = typeof node.value === "object" ? null : (node.value as YamlNode["scalar"]);
    if (isSeq(node)) part.items = node.items.map((item) => convert(item, depth + 1));
    if (isMap(node)) {
      part.entries = new Map();
      for (const { key, value } of node.items) {
        const name = isScalar(key) ? (key.source ?? String(key.value)) : convert(key, depth + 1).text;
        const offset = (key as { range?: number[] } | null)?.range?.[0] ?? range[0];
        if (name === "<<") throw invalid("GitHub does not merge keys with `<<`", offset);
        if (part.entries.has(name)) throw invalid(`the key \`${name}\` is repeated`, offset);
        if (isScalar(key) && key.anchor) convert(key, depth + 1);
        part.entries.set(name, convert(value, depth + 1));
      }
    }
    if (anchor) anchors.set(anchor, part);
    return part;
  };
  return convert(contents, 0);
}
