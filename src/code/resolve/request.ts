// The input and the result of one step of resolution.
import type { AliasTable } from "./aliases.js";
import type { Target } from "./lookup.js";
import type { Condition } from "./manifest.js";
import type { Project } from "./tsconfig.js";

export interface Request {
  folder: string;
  project: Project | undefined;
  aliases: AliasTable[];
  condition: Condition;
  redirects: number;
  /** For an import by pattern: the specifier then names a place in a folder, and this glob is matched in that folder. */
  glob?: string;
}

export interface Outcome {
  /** All that the import may lead to, in some build. It is empty where there is a `problem`. */
  targets: Target[];
  /** Why it leads nowhere, as the end of a sentence. */
  problem?: string;
  /** The name of the workspace package that it goes through. */
  workspace?: string;
  /** Convention alone chose the target. */
  guessed?: boolean;
  /** The package's name, if the import was taken for a package only because nothing else claims it. */
  assumedPackage?: string;
}

export function unresolved(problem: string): Outcome {
  return { targets: [], problem };
}

export function externalPackage(name: string): Outcome {
  return { targets: [{ kind: "package", name }] };
}

/** All that any of these leads to. If none leads anywhere, the first one's problem stands. */
export function merged(outcomes: Outcome[]): Outcome | undefined {
  const leading = outcomes.filter(({ targets }) => targets.length > 0);
  if (leading.length <= 1) return leading[0] ?? outcomes[0];
  return Object.assign({}, ...leading, { targets: leading.flatMap(({ targets }) => targets) });
}
