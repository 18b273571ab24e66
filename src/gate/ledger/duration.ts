// Parses lengths of time, as in `--for 2h`.
import { ProvisoError } from "../../base/findings/finding.js";

const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** `90s`, `30m`, `1h30m`, `7d` or `2w`, in milliseconds. */
export function parseDuration(text: string): number {
  if (!/^(\d{1,6}[smhdw])+$/.test(text))
    throw new ProvisoError("usage", `\`${text}\` is not a length of time`, "Write it as `90s`, `30m`, `2h` or `7d`.");
  return [...text.matchAll(/(\d+)(\w)/g)].reduce(
    (sum, [, count, unit = ""]) => sum + Number(count) * (UNITS[unit] ?? 0),
    0,
  );
}
