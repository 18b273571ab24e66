// The state of one path through a script that checks the actor's permission. `script.ts` and `shell.ts` both run such a
// script for an outsider, along every path.

/** Stands for the outsider's login in a script's text. */
export const ACTOR = "__actor__";
/** Stands for any other value that GitHub pastes in. */
export const PASTED = "__unknown__";
/** What GitHub answers for an account that cannot write. */
export const OUTSIDER_PERMISSIONS: string[] = ["read", "none", "triage"];

const MAX_PATHS = 200;

export interface Path<T> {
  /** A variable that is absent is not known. */
  variables: ReadonlyMap<string, T>;
  /** `undefined`: it was set to something that is not known. */
  outputs: ReadonlyMap<string, string | undefined>;
  failed: boolean;
  ended: boolean;
}

/** The script does something that is not modelled, so nothing is concluded from it. */
export class NotFollowed extends Error {}

export function startOf<T>(variables: ReadonlyMap<string, T>): Path<T> {
  return { variables, outputs: new Map(), failed: false, ended: false };
}

export function withVariable<T, P extends Path<T>>(path: P, name: string, value: T): P {
  return { ...path, variables: new Map(path.variables).set(name, value) };
}

export function withOutput<P extends Path<unknown>>(path: P, name: string, value: string | undefined): P {
  return { ...path, outputs: new Map(path.outputs).set(name.toLowerCase(), value) };
}

/** Runs the parts one after another, on each path that has not ended. */
export function inSequence<P extends Path<unknown>, S>(
  start: P,
  parts: readonly S[],
  run: (part: S, path: P) => P[],
): P[] {
  let paths = [start];
  for (const part of parts) {
    paths = paths.flatMap((path) => (path.ended ? path : run(part, path)));
    if (paths.length > MAX_PATHS) throw new NotFollowed();
  }
  return paths;
}
