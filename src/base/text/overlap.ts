// Finds an example of a path that two globs both match, by walking the two side by side. For `src/**` and `**/*.ts` it
// gives `src/x.ts`.
import { spellingsOf } from "./glob.js";

const MAX_ALTERNATIVES = 256;

const alternatives = (glob: string): string[] => spellingsOf(glob).slice(0, MAX_ALTERNATIVES);

/**
 * A short sequence that fits both patterns. `many` matches any run of items, `any` matches one, and `meet` gives an
 * item that two items both match. It is used for the characters of a name, and for the segments of a path.
 */
function unify(
  a: string[],
  b: string[],
  many: string,
  any: string,
  meet: (x: string, y: string) => string | undefined,
): string[] | undefined {
  const tried = new Set<number>();
  const from = (i: number, j: number): string[] | undefined => {
    if (tried.has(i * (b.length + 1) + j)) return undefined;
    tried.add(i * (b.length + 1) + j);
    const x = a[i];
    const y = b[j];
    if (x === undefined && y === undefined) return [];
    // A wildcard for many items may match none.
    const withoutX = x === many ? from(i + 1, j) : undefined;
    if (withoutX) return withoutX;
    const withoutY = y === many ? from(i, j + 1) : undefined;
    if (withoutY) return withoutY;
    if (x === undefined || y === undefined) return undefined;
    if (x === many && y === many) return undefined;
    // Both take one item. A wildcard for many stays in place, to take more.
    const item = meet(x === many ? any : x, y === many ? any : y);
    if (item === undefined) return undefined;
    const rest = from(x === many ? i : i + 1, y === many ? j : j + 1);
    return rest && [item, ...rest];
  };
  return from(0, 0);
}

function commonCharacter(x: string, y: string): string | undefined {
  if (x === "?") return y === "?" ? "x" : y;
  return y === "?" || x === y ? x : undefined;
}

function commonName(a: string, b: string): string | undefined {
  const name = unify([...a], [...b], "*", "?", commonCharacter)?.join("");
  return name === "" ? "x" : name;
}

/** One example for each pair of brace alternatives that have a path in common. */
export function commonPaths(a: string, b: string): string[] {
  const segments = (glob: string): string[] => glob.replace(/(^|\/)\*\*$/, "$1**/*").split("/");
  return alternatives(a).flatMap((one) =>
    alternatives(b).flatMap((other) => unify(segments(one), segments(other), "**", "*", commonName)?.join("/") ?? []),
  );
}

/** Paths that a glob matches; a source file's, where the glob leaves that open. */
export function examplesOf(glob: string): string[] {
  const sources = commonPaths(glob, "**/?*.ts");
  return sources.length > 0 ? sources : commonPaths(glob, "**");
}
