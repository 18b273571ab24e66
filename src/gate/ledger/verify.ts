// Checks the ledger's hash chain for entries that were edited, removed or reordered.
import { hashOfEntry, parseEntry } from "./entry.js";
import type { Ends } from "./log.js";

function missing(from: number, to: number): string {
  return from === to ? `entry ${from} is missing` : `entries ${from} to ${to} are missing`;
}

/** Each place at which the log is not as it was written. */
export function breaksIn(lines: string[], ends: Ends | undefined): string[] {
  const breaks: string[] = [];
  let before: { number: number; hash?: string } | undefined;
  const expected = (): number => (before ? before.number + 1 : (ends?.first ?? 1));
  for (const [index, line] of lines.entries()) {
    const entry = parseEntry(line);
    if (!entry) {
      breaks.push(`line ${index + 1} is not an entry`);
      before = { number: expected() };
      continue;
    }
    const { number, hash, previous } = entry;
    if (entry.format !== 1) breaks.push(`entry ${number} has a format that this Proviso does not know`);
    else if (hashOfEntry(entry) !== hash || (number === ends?.last && hash !== ends.hash))
      breaks.push(`entry ${number} was edited`);
    else if (number > expected()) breaks.push(missing(expected(), number - 1));
    else if (before && number < expected()) breaks.push(`entry ${number} is out of order`);
    else if (before?.hash !== undefined && previous !== before.hash) breaks.push(`entry ${before.number} was edited`);
    before = { number, hash };
  }
  if (ends && ends.last >= expected()) breaks.push(missing(expected(), ends.last));
  // A crash can leave the very first entry without `ends.json`, but no later one.
  if (!ends && lines.length > 1) breaks.push("the record of the ledger's ends is missing");
  return [...new Set(breaks)];
}
