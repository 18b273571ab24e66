// Follows a dotted path, such as `limits.max`, through plain data.
import type { Location } from "../../base/findings/finding.js";
import { closest } from "../../base/text/suggest.js";
import { Missing } from "./reading.js";

/** Throws `Missing` if the path leads nowhere. `at(n)` gives the location of the path's first `n` steps. */
export function follow(data: unknown, path: readonly string[], at: (steps: number) => Location): unknown {
  let value = data;
  for (const [index, key] of path.entries()) {
    const holder = Object(value) === value ? (value as Record<string, unknown>) : {};
    if (!Object.hasOwn(holder, key)) throw missing(path.slice(0, index + 1), Object.keys(holder), at(index));
    value = holder[key];
  }
  return value;
}

export function missing(path: readonly string[], others: Iterable<string>, location: Location): Missing {
  const likely = closest(path.at(-1) ?? "", others);
  const help = likely && `Did you mean \`${[...path.slice(0, -1), likely].join(".")}\`?`;
  return new Missing(`\`${location.file}\` has no \`${path.join(".")}\``, location, help);
}
