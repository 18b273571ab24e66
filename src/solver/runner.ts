// The interface through which engines ask the solver. Importing this file is cheap: Z3 is loaded at the first query.
import type { Constant, Term } from "./term.js";

export interface Budget {
  /** Names the script that `--emit-smt` writes. */
  label?: string;
  /** Z3's count of work, which is the same on every machine. */
  rlimit?: number;
  /** How many units of our work budget one unit of `rlimit` costs. Z3's speed per unit depends on the theory. */
  price?: number;
  /** The watchdog's wall-clock limit. */
  seconds?: number;
}

export interface Query extends Budget {
  assertions: readonly Term[];
  /** Terms whose values are wanted if the assertions can hold together. */
  values?: readonly Term[];
  /** A Z3 tactic to use instead of its own choice. */
  tactic?: string;
}

/**
 * `transient` means that another run might get an answer (after a timeout or a crash), so this must never be cached.
 */
export interface Undecided {
  status: "unknown";
  reason: string;
  transient?: boolean;
  /** The proof has used up its allowance of queries, so every further answer would be `unknown` too. */
  isFinal?: boolean;
  /** The work spent on this undecided query. A repeat of the query has the same digest. */
  wasted?: { digest: string; work: number };
}

export type Answer = { status: "unsat" } | { status: "sat"; values: (Constant | undefined)[] } | Undecided;
export type ScriptAnswer = ({ status: "sat" | "unsat" } | Undecided) & { output: string };

export interface Solver {
  check(query: Query): Promise<Answer>;
  /** Runs a whole script with one `check-sat`, and then `ifSat` (such as `(get-model)`) if that is the answer. */
  run(script: string, options?: Budget & { ifSat?: string }): Promise<ScriptAnswer>;
  /** Starts loading Z3 on another thread. Await it before blocking this one. */
  warm(): Promise<void> | void;
  /** Ends the workers that are busy for this solver. Idle ones end by themselves and never keep a process alive. */
  close(): Promise<void>;
}

export { USUAL_PRICE } from "./price.js";

/** Sets up in a third of the time of Z3's own choice, and is as good for linear arithmetic, strings and functions. */
export const QUICK_TACTIC = "(then simplify solve-eqs smt)";

export function createSolver({ emitSmt }: { emitSmt?: string } = {}): Solver {
  let session: Promise<Solver> | undefined;
  const open = (): Promise<Solver> => {
    session ??= import("./session.js").then(({ openSession }) => openSession(emitSmt));
    return session;
  };
  return {
    check: async (query) => (await open()).check(query),
    run: async (script, options) => (await open()).run(script, options),
    warm: async () => (await open()).warm(),
    close: async () => (await session)?.close(),
  };
}
