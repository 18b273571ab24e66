// Reads the report of evidence with `report json`, and compares two of them.
import { UnreadableReport } from "./result.js";

const MAX_JSON_DEPTH = 200;
const DIFFERENCES_SHOWN = 5;

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

export function readJsonReport(text: string): unknown {
  let report: unknown;
  try {
    report = JSON.parse(text);
  } catch (error) {
    // The engine's message quotes a few characters of the text, which may be part of a secret.
    const cause = (error as Error).message.replace(/, (?:\.{3})?".*/s, "").slice(0, 120);
    throw new UnreadableReport(`is cut short or is not JSON (${cause})`);
  }
  let level = [report];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > MAX_JSON_DEPTH) throw new UnreadableReport(`is nested beyond the limit of ${MAX_JSON_DEPTH}`);
    // The cache would store an infinity as `null`, which compares like 0.
    if (level.some((value) => typeof value === "number" && !Number.isFinite(value)))
      throw new UnreadableReport("holds a number that is too large for JSON");
    level = level.flatMap((value) => (isObject(value) ? Object.values(value) : []));
  }
  return report;
}

/** The first few places at which two reports differ. The order of keys is no difference. */
export function jsonDifferences(first: unknown, second: unknown, place = "report", found: string[] = []): string[] {
  if (found.length >= DIFFERENCES_SHOWN) return found;
  if (isObject(first) && isObject(second) && Array.isArray(first) === Array.isArray(second)) {
    for (const key of new Set([...Object.keys(first), ...Object.keys(second)])) {
      const own = (object: Record<string, unknown>): unknown => (Object.hasOwn(object, key) ? object[key] : undefined);
      jsonDifferences(own(first), own(second), Array.isArray(first) ? `${place}[${key}]` : `${place}.${key}`, found);
    }
  } else if (first !== second) found.push(`${place} was ${briefly(first)}, then ${briefly(second)}`);
  return found;
}

export function briefly(value: unknown): string {
  const text = JSON.stringify(value) ?? "absent";
  return text.length > 80 ? `${text.slice(0, 79)}…` : text;
}
