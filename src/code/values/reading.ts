// What the readers of values share: their result, their errors, and how they open a file.
import path from "node:path";
import type { Location } from "../../base/findings/finding.js";
import type { Snapshot } from "../../repo/snapshot.js";

const MAX_VALUE_FILE_BYTES = 8_000_000;
export const MAX_VALUE_DEPTH = 100;
const MAX_LINKS = 16;

/** A value, and the place where it is written. */
export interface Reading {
  value: unknown;
  location: Location;
}

/** Why a value cannot be read. The message completes "`name` cannot be read: …". */
export class Unreadable extends Error {
  readonly location: Location;
  readonly help: string | undefined;

  constructor(message: string, location: Location, help?: string) {
    super(message);
    this.location = location;
    this.help = help;
  }
}

/** The file, or the path in it, is not there. */
export class Missing extends Unreadable {}

export function tooDeep(location: Location): Unreadable {
  return new Unreadable(`\`${location.file}\` nests past the limit of ${MAX_VALUE_DEPTH} levels`, location);
}

export interface Source {
  file: string;
  text: string;
}

/** Symbolic links are followed within the repository, as the program that reads the file would. */
export function sourceOf(snapshot: Snapshot, named: string): Source {
  let file = named;
  for (let links = 0; links < MAX_LINKS && snapshot.entry(file)?.kind === "symlink"; links++) {
    const target = snapshot.text(file) ?? "";
    file = path.posix.isAbsolute(target) ? "" : path.posix.join(path.posix.dirname(file), target);
  }
  const top = { file: named, line: 1, column: 1 };
  if (snapshot.entry(file)?.kind !== "file") throw new Missing(`\`${named}\` is not a tracked file`, top);
  if ((snapshot.size(file) ?? 0) > MAX_VALUE_FILE_BYTES)
    throw new Unreadable(`\`${named}\` is larger than the limit of ${MAX_VALUE_FILE_BYTES} bytes`, top);
  return { file, text: snapshot.text(file) ?? "" };
}

const lineStarts = new WeakMap<Source, number[]>();

export function locate(source: Source, offset: number): Location {
  const starts = lineStarts.get(source) ?? [
    0,
    ...Array.from(source.text.matchAll(/\r\n|\n|\r/g), (end) => end.index + end[0].length),
  ];
  lineStarts.set(source, starts);
  let low = 0;
  let high = starts.length - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((starts[middle] as number) <= offset) low = middle;
    else high = middle - 1;
  }
  return { file: source.file, line: low + 1, column: offset - (starts[low] as number) + 1 };
}
